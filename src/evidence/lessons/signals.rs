//! What can be said about a candidate without its label.
//!
//! Stored weights are found by these numbers, and by how each signal is computed. To change one takes a new number.

use super::places::{Candidate, Place, PlaceKind, Reading, Reasons, Voters, is_blank};
use super::wording::{form, key_of_word, magnitude, text_of, words};
use crate::base::lessons::{Key, Seen};
use crate::base::{limits, work};
use crate::reply::check::{Reason, Witness};

/// Bytes of the source that are looked at on each side of a value.
const REACH: usize = 48;
/// Members of an object whose being empty is a signal for the others.
const SIBLINGS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Bias = 1,
    /// The doubt that it has without lessons.
    Against = 2,
    Empty = 3,
    Reason = 4,
    ReasonAround = 5,
    GivenBy = 6,
    RowLackedBy = 7,
    BesideRival = 8,
    OtherDoubts = 9,
    Improbability = 10,
    Value = 11,
    Form = 12,
    Length = 13,
    Mark = 14,
    Ends = 15,
    Grounding = 16,
    WordBefore = 17,
    WordAfter = 18,
    InLine = 19,
    Depth = 20,
    Sibling = 21,
    ValueSeen = 22,
    ValueCorrected = 23,
    FormSeen = 24,
    WordsSeen = 25,
    WordCorrected = 26,
    NeighbourSeen = 27,
    Earliest = 28,
}

#[derive(Clone, Copy)]
pub struct Signal {
    pub sign: Sign,
    pub key: Key,
    pub strength: f32,
}

impl Sign {
    /// The weight that it starts with. These alone rank as the doubts without lessons do.
    pub fn prior(self) -> f32 {
        match self {
            Self::Bias => 3.0,
            Self::Against => -5.0,
            Self::Earliest => 0.1,
            _ => 0.0,
        }
    }
}

#[derive(Default)]
pub struct Signals(pub Vec<Signal>);

impl Signals {
    fn add(&mut self, sign: Sign, detail: Key) {
        self.graded(sign, detail, 1.0);
    }

    fn count(&mut self, sign: Sign, number: u64) {
        self.add(sign, Key::default().with(number));
    }

    fn graded(&mut self, sign: Sign, detail: Key, strength: f32) {
        self.0.push(Signal { sign, key: detail.with(sign as u64), strength });
    }
}

/// What of a candidate is looked up among the earlier labels of its field.
#[derive(Clone, Default)]
pub struct Traces {
    pub value: Option<Key>,
    pub form: Option<Key>,
    pub words: Vec<Key>,
    /// The words before and after it in the source.
    pub neighbours: [Option<Key>; 2],
}

impl Traces {
    /// `field` is that of the place.
    pub fn set(&mut self, field: Key, text: &str) {
        self.words.clear();
        self.words.extend(words(text).take(limits::lessons::WORDS).map(|word| field.and(key_of_word(word))));
        self.value = (!text.is_empty())
            .then(|| self.words.iter().fold(field.with(text.starts_with('-').into()), |all, word| all.and(*word)));
        self.form = self.value.map(|_| field.and(form(text)));
        self.neighbours = [None; 2];
    }

    pub fn own(&self) -> impl Iterator<Item = Key> {
        self.value.into_iter().chain(self.form).chain(self.words.iter().copied())
    }

    pub fn recall(&self, seen: impl Fn(Key) -> Seen, signals: &mut Signals) {
        let Some((value, form)) = self.value.zip(self.form) else { return };
        work::charge(4 + self.words.len() as u64);
        let level = |count: u32| magnitude(count as usize).min(4);
        let whole = seen(value);
        signals.count(Sign::ValueSeen, level(whole.right));
        if whole.wrong > 0 {
            signals.count(Sign::ValueCorrected, u64::from(whole.wrong > whole.right) + 2 * u64::from(whole.wrong > 1));
        }
        let of_form = seen(form);
        signals.count(Sign::FormSeen, level(of_form.right));
        if of_form.wrong > of_form.right {
            signals.count(Sign::FormSeen, 8);
        }
        let (mut unknown, mut corrected) = (0, 0);
        for word in self.words.iter().map(|word| seen(*word)) {
            unknown += usize::from(word.right == 0);
            corrected += usize::from(word.wrong > word.right);
        }
        if whole.right == 0 && self.words.len() > 1 {
            signals.count(Sign::WordsSeen, (4 * unknown).div_ceil(self.words.len()) as u64);
        }
        if corrected > 0 {
            signals.count(Sign::WordCorrected, magnitude(corrected).min(2));
        }
        for (side, word) in self.neighbours.iter().enumerate() {
            if word.is_some_and(|word| seen(word).right > 0) {
                signals.count(Sign::NeighbourSeen, side as u64 + 2 * u64::from(whole.right > 0));
            }
        }
    }
}

/// What all places of a result share.
pub struct Observer<'a> {
    reading: Reading<'a>,
    voters: Voters,
    doubts: usize,
}

const REASONS: [Reason; 6] =
    [Reason::Missing, Reason::OutOfPlace, Reason::Repeated, Reason::Omitted, Reason::BrokenRule, Reason::Disputed];

impl<'a> Observer<'a> {
    pub fn new(reading: Reading<'a>) -> Self {
        let doubts = reading.doubts.iter().filter(|doubt| !Reasons::of(&doubt.reasons).is_empty()).count();
        Self { reading, voters: Voters::of_answer(reading.answer), doubts }
    }

    /// All signals but those that [`Traces::recall`] adds.
    pub fn observe(&self, place: &Place<'_>, candidate: &Candidate<'_>, signals: &mut Signals, traces: &mut Traces) {
        work::charge(40);
        signals.0.clear();
        signals.count(Sign::Bias, place.kind as u64);
        self.of_witnesses(place, candidate, signals);
        let text = text_of(candidate.value);
        traces.set(place.field, if place.kind == PlaceKind::Field { &text } else { "" });
        if is_blank(candidate.value) {
            signals.count(Sign::Empty, place.kind as u64);
        }
        match place.kind {
            PlaceKind::Field => {
                of_text(&text, traces, signals);
                self.of_source(place, candidate, &text, signals, traces);
                of_siblings(place, text.is_empty(), signals);
            }
            PlaceKind::Row if candidate.span.is_some() => signals.count(Sign::Grounding, 9),
            PlaceKind::List => signals.count(Sign::Length, 64 + magnitude(candidate.value.children().count())),
            PlaceKind::Row | PlaceKind::Whole => {}
        }
    }

    fn of_witnesses(&self, place: &Place<'_>, candidate: &Candidate<'_>, signals: &mut Signals) {
        let rivals = place.doubt.map_or(&[][..], |doubt| &self.reading.doubts[doubt].rivals);
        let is_disputed_within =
            rivals.iter().any(|rival| rival.witness != Witness::Answer && rival.value != *candidate.value);
        let mut objectors = usize::from(is_disputed_within);
        for reason in REASONS {
            let holds = if reason == Reason::Disputed { is_disputed_within } else { candidate.reasons.has(reason) };
            if holds {
                signals.add(Sign::Reason, Key::default().with_text(reason.into()));
                objectors = objectors.max(1);
            }
            if place.around.has(reason) {
                signals.add(Sign::ReasonAround, Key::default().with_text(reason.into()));
            }
        }
        let trust = candidate.voters.count() as f64 / (self.voters.count() + objectors) as f64
            * candidate.probability.unwrap_or(1.0);
        if trust < 1.0 {
            signals.graded(Sign::Against, Key::default(), (1.0 - trust) as f32);
        }
        if let Some(probability) = candidate.probability {
            signals.graded(
                Sign::Improbability,
                Key::default(),
                (1.0 - probability).max(1e-4).log10() as f32 / 2.0 + 1.0,
            );
        }
        signals.count(Sign::OtherDoubts, magnitude(self.doubts - usize::from(place.doubt.is_some())).min(4));
        for answer in place.without_row.numbers() {
            signals.count(Sign::RowLackedBy, 2 * answer as u64 + u64::from(candidate.value.is_null()));
        }
        if candidate.voters == self.voters {
            return;
        }
        for answer in candidate.voters.numbers() {
            signals.count(Sign::GivenBy, answer as u64);
        }
        if candidate.voters.numbers().next() == self.voters.numbers().next() {
            signals.add(Sign::Earliest, Key::default());
        }
        for other in
            place.candidates.iter().filter(|other| !std::ptr::eq(*other, candidate) && place.kind == PlaceKind::Field)
        {
            beside_rival(&text_of(candidate.value), &text_of(other.value), signals);
        }
    }

    fn of_source(
        &self,
        place: &Place<'_>,
        candidate: &Candidate<'_>,
        text: &str,
        signals: &mut Signals,
        traces: &mut Traces,
    ) {
        if let Some(grounded) = candidate.grounded {
            match &grounded.found {
                Some(found) => signals.count(Sign::Grounding, 2 + magnitude(found.others).min(3)),
                None if grounded.near.is_some() => signals.count(Sign::Grounding, 8),
                None => {}
            }
        }
        let Some((source, span)) = self.reading.source.zip(candidate.span.clone()).filter(|(_, span)| !span.is_empty())
        else {
            return;
        };
        work::charge(30);
        let before = &source[source.ceil_char_boundary(span.start.saturating_sub(REACH))..span.start];
        let after = &source[span.end..source.floor_char_boundary(span.end + REACH)];
        signals.count(Sign::Grounding, u64::from(source[span.clone()] == *text));
        let is_name = |word: &&str| word.starts_with(char::is_alphabetic);
        for (distance, word) in words(before).rev().filter(is_name).take(2).enumerate() {
            signals.add(Sign::WordBefore, key_of_word(word).with(distance as u64));
        }
        if let Some(word) = words(after).find(is_name) {
            signals.add(Sign::WordAfter, key_of_word(word));
        }
        traces.neighbours =
            [words(before).next_back(), words(after).next()].map(|word| Some(place.field.and(key_of_word(word?))));
        let starts_line = before.trim_end_matches(' ').chars().next_back().is_none_or(char::is_control);
        let ends_line = after.trim_start_matches([' ', '.', ',']).chars().next().is_none_or(char::is_control);
        signals.count(Sign::InLine, u64::from(starts_line) + 2 * u64::from(ends_line));
        signals.count(
            Sign::InLine,
            4 + source[span.clone()]
                .bytes()
                .take(limits::lessons::VALUE_BYTES)
                .filter(|byte| *byte == b'\n')
                .count()
                .min(4) as u64,
        );
        signals.count(Sign::Depth, if span.start == 0 { 0 } else { 1 + (5 * span.start / source.len()) as u64 });
    }
}

fn of_text(text: &str, traces: &Traces, signals: &mut Signals) {
    let Some((value, whole_form)) = traces.value.zip(traces.form) else { return };
    signals.add(Sign::Value, value);
    signals.add(Sign::Form, whole_form);
    signals.count(Sign::Length, magnitude(text.len()));
    signals.count(Sign::Length, 32 + magnitude(traces.words.len()));
    let mut marks = 0_u128;
    for mark in text.bytes().filter(|byte| byte.is_ascii_punctuation() || byte.is_ascii_digit()) {
        let mark = if mark.is_ascii_digit() { b'9' } else { mark };
        if marks & 1 << mark == 0 {
            marks |= 1 << mark;
            signals.count(Sign::Mark, mark.into());
        }
    }
    if let [first, .., last] = traces.words[..] {
        signals.add(Sign::Ends, first.with(0));
        signals.add(Sign::Ends, last.with(1));
        signals.add(Sign::Ends, form(text.rsplit(' ').next().unwrap_or(text)));
    }
}

fn of_siblings(place: &Place<'_>, is_empty: bool, signals: &mut Signals) {
    let siblings = place.holder.into_iter().flat_map(|holder| holder.members()).take(SIBLINGS);
    for (name, _) in siblings.filter(|(_, sibling)| !sibling.is_container() && is_blank(sibling) != is_empty) {
        signals.add(Sign::Sibling, place.field.with_text(name).with(is_empty.into()));
    }
}

fn beside_rival(own: &str, other: &str, signals: &mut Signals) {
    signals.add(Sign::BesideRival, Key::default().with_text(relation(own, other)));
    signals.add(Sign::BesideRival, form(other).with(1));
    work::charge((own.len() * other.len() / 16) as u64);
    for extra in words(own).filter(|word| !words(other).any(|theirs| theirs.eq_ignore_ascii_case(word))).take(3) {
        signals.add(Sign::BesideRival, key_of_word(extra));
        signals.add(Sign::BesideRival, form(extra).with(2 + magnitude(extra.len())));
    }
}

/// How a value stands to another.
fn relation(own: &str, other: &str) -> &'static str {
    work::charge((own.len() + other.len()) as u64);
    if let (Ok(own), Ok(other)) = (own.parse::<f64>(), other.parse::<f64>()) {
        return if own < other { "less" } else { "greater" };
    }
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    let (own, other) = (letters(own), letters(other));
    match (own.as_str(), other.as_str()) {
        ("", _) => "nothing",
        (_, "") => "something",
        (own, other) if own == other => "the same letters",
        (own, other) if other.starts_with(own) => "its start",
        (own, other) if other.contains(own) => "a part of it",
        (own, other) if own.starts_with(other) => "goes on",
        (own, other) if own.contains(other) => "holds it",
        (own, other) if own.len().abs_diff(other.len()) < 3 => "as long",
        (own, other) if own.len() < other.len() => "shorter",
        _ => "longer",
    }
}
