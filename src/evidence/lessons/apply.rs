//! Lessons at work: they choose among the values that answers gave, and say how likely each field is to be wrong.

use super::model::{self, UNKNOWN};
use super::places::{Candidate, Place, PlaceKind, Reading, Voters, is_blank};
use super::signals::{Observer, Sign, Signals, Traces};
use crate::base::lessons::{Key, Record, Seen, Taught};
use crate::base::work;
use crate::evidence::doubts::rounded;
use crate::reply::check::{Doubt, Reason};

/// A signal is named in `why` if it takes at least this much from a score.
const TELLING: f32 = 0.25;
const MOST_SENTENCES: usize = 3;

/// At this place, the answer is to be followed.
pub struct Choice {
    pub pointer: String,
    pub subject: Subject,
    pub answer: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Field,
    KeptRow,
    /// Several may be lost at one pointer. This is the position among them.
    LostRow(usize),
}

struct Rater<'a> {
    taught: &'a Taught,
    observer: Observer<'a>,
    signals: Signals,
    traces: Traces,
    probabilities: Vec<f32>,
}

impl<'a> Rater<'a> {
    fn new(taught: &'a Taught, reading: Reading<'a>) -> Self {
        Self {
            taught,
            observer: Observer::new(reading),
            signals: Signals::default(),
            traces: Traces::default(),
            probabilities: Vec::new(),
        }
    }

    /// Leaves the signals of the result's own candidate behind.
    fn rate(&mut self, place: &Place<'_>) {
        self.probabilities.clear();
        for candidate in place.candidates.iter().rev() {
            self.observer.observe(place, candidate, &mut self.signals, &mut self.traces);
            self.traces
                .recall(|key| self.taught.seen.get(&key.short()).copied().unwrap_or_default(), &mut self.signals);
            work::charge(2 * self.signals.0.len() as u64);
            self.probabilities.push(
                self.signals.0.iter().map(|signal| model::weighed(&self.taught.weights, place.field, signal)).sum(),
            );
        }
        self.probabilities.reverse();
        model::to_probabilities(&mut self.probabilities);
    }

    /// What the labels have against the place that was just rated.
    fn why(&self, place: &Place<'_>, record: Record) -> Vec<String> {
        let own = &place.candidates[0];
        let seen =
            |key: Option<Key>| key.and_then(|key| self.taught.seen.get(&key.short()).copied()).unwrap_or_default();
        let (value, form) = (seen(self.traces.value), seen(self.traces.form));
        let mut weighed: Vec<_> = self
            .signals
            .0
            .iter()
            .map(|signal| (model::weighed(&self.taught.weights, place.field, signal), signal.sign))
            .collect();
        weighed.retain(|(weight, _)| *weight < -TELLING);
        weighed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut sentences = Vec::new();
        // These two need no weight to be worth knowing.
        let known = [
            (value.wrong > value.right, Sign::ValueCorrected),
            (self.traces.form.is_some() && form.right == 0, Sign::FormSeen),
        ];
        for sign in known
            .into_iter()
            .filter_map(|(holds, sign)| holds.then_some(sign))
            .chain(weighed.into_iter().map(|(_, sign)| sign))
        {
            let sentence = sentence_for(sign, place, own, value, form).map(str::to_owned);
            sentences.extend(sentence.filter(|new| !sentences.contains(new) && sentences.len() < MOST_SENTENCES));
        }
        if sentences.is_empty() {
            sentences.push(format!(
                "An answer had this field wrong in {} of {} labelled cases.",
                record.mistakes, record.labels
            ));
        }
        sentences
    }
}

fn sentence_for(sign: Sign, place: &Place<'_>, own: &Candidate<'_>, value: Seen, form: Seen) -> Option<&'static str> {
    Some(match sign {
        _ if place.kind == PlaceKind::List => "This list has often lacked rows.",
        Sign::ValueCorrected | Sign::Value if value.wrong > 0 => "This value was corrected before.",
        Sign::ValueSeen if value.right == 0 => "No label has this value.",
        Sign::FormSeen if form.right == 0 => "No label has this form.",
        Sign::FormSeen | Sign::Form | Sign::Mark | Sign::Ends | Sign::Length => "Values of this form were often wrong.",
        Sign::WordCorrected => "It has a word that was corrected before.",
        Sign::WordsSeen if value.right == 0 => "It is like earlier labels, but is none of them.",
        Sign::Empty | Sign::Sibling if is_blank(own.value) => "This field was often empty where the label had a value.",
        Sign::WordBefore | Sign::WordAfter | Sign::InLine | Sign::Depth | Sign::NeighbourSeen => {
            "Values from such a place in the source were often wrong."
        }
        Sign::GivenBy => "The answer that gave it was often wrong in a dispute.",
        Sign::OtherDoubts => "Documents with as many doubts as this one often had more mistakes.",
        Sign::Improbability => "The model was less sure than it is of right values.",
        _ => return None,
    })
}

/// Where another answer's value is more likely to be right than the vote's.
pub fn choices(taught: &Taught, reading: Reading<'_>) -> Vec<Choice> {
    let (mut rater, mut choices) = (Rater::new(taught, reading), Vec::new());
    let mut lost_rows = foldhash::HashMap::<String, usize>::default();
    reading.for_each_place(&mut |place| {
        if place.candidates.len() == 1 {
            return;
        }
        let subject = match (place.kind, place.doubt) {
            (PlaceKind::Row, None) => Subject::KeptRow,
            (PlaceKind::Row, Some(_)) => Subject::LostRow(
                *lost_rows.entry(place.pointer.to_owned()).and_modify(|count| *count += 1).or_default(),
            ),
            _ => Subject::Field,
        };
        rater.rate(place);
        let best = model::likeliest(&rater.probabilities, |index| place.candidates[index].can_be_taken);
        if let Some(answer) =
            place.candidates[best].voters.without(place.without_row).numbers().next().filter(|_| best > 0)
        {
            choices.push(Choice { pointer: place.pointer.to_owned(), subject, answer });
        }
    });
    choices
}

/// Whether the result has fewer answers than the labelled ones had, or lacks the source that they had.
fn lacks_witnesses(taught: &Taught, reading: Reading<'_>) -> bool {
    Voters::of_answer(reading.answer).count() < taught.voters || taught.has_source && reading.answer.grounding.is_none()
}

/// The labels' threshold holds for results like theirs. In others, each field must reach the accuracy by itself.
pub fn default_threshold(taught: &Taught, reading: Reading<'_>) -> f64 {
    if lacks_witnesses(taught, reading) { taught.threshold.min(1.0 - taught.accuracy) } else { taught.threshold }
}

/// The result's doubts as probabilities, and a new one for each other place at or above the threshold.
pub fn doubts(taught: &Taught, reading: Reading<'_>, threshold: f64) -> Vec<Doubt> {
    let (mut rater, mut doubts) = (Rater::new(taught, reading), reading.doubts.to_vec());
    let lacks_witnesses = lacks_witnesses(taught, reading);
    reading.for_each_place(&mut |place| {
        // The fields of a row that was kept have the doubts.
        if place.kind == PlaceKind::Row && place.doubt.is_none() {
            return;
        }
        rater.rate(place);
        let is_empty = is_blank(place.candidates[0].value);
        let record = taught
            .records
            .get(&model::record_key(place.field, place.kind, is_empty).short())
            .copied()
            .unwrap_or_default();
        let rated = f64::from(1.0 - rater.probabilities[0]);
        let alone = if lacks_witnesses { f64::from(record.mistakes) / f64::from(record.labels.max(1)) } else { 0.0 };
        let mut doubt = rounded(rated.max(alone).max(model::least_doubt(record)));
        let is_known = |reason: &Reason| taught.reasons.iter().any(|known| known == <&str>::from(reason));
        let has_new_reason = place.doubt.is_some_and(|index| !doubts[index].reasons.iter().all(is_known));
        if has_new_reason {
            doubt = doubt.max(UNKNOWN).max(threshold);
        }
        let index = match place.doubt {
            Some(index) => index,
            None if doubt < threshold => return,
            None => {
                work::charge(100 + place.pointer.len() as u64);
                let is_absent = place.kind == PlaceKind::List || reading.answer.value.at(place.pointer).is_none();
                doubts.push(Doubt {
                    pointer: place.pointer.to_owned(),
                    reasons: vec![Reason::Unusual],
                    is_absent,
                    ..Doubt::default()
                });
                doubts.len() - 1
            }
        };
        doubts[index].doubt = doubt;
        doubts[index].why = match () {
            () if has_new_reason => vec!["No labelled document had a doubt of this kind.".to_owned()],
            () if record.labels == 0 && is_empty => {
                vec!["In no labelled document was this field empty, or it is new or has changed.".to_owned()]
            }
            () if record.labels == 0 => {
                vec!["No labelled document had this field, or its description has changed.".to_owned()]
            }
            () if doubt < threshold => Vec::new(),
            () if alone > rated => {
                vec!["The labelled documents had more answers or a source to check this against.".to_owned()]
            }
            () => rater.why(place, record),
        };
    });
    doubts
}
