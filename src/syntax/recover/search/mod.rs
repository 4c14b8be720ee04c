//! Repair by search, for a value whose quotes, brackets or colons are broken.
//!
//! A *break* is one lost, surplus, mistyped or swapped mark. An *edit* mends one, and a *reading* is a set of edits after which the whole
//! value parses. `lattice` finds the cheapest readings; indentation and the caller's test of fit rule some out.
//!
//! Take `{"a": [1, 2}, "b": 3}`. At the first `}` the path forks:
//!
//! | edit | cost | then |
//! |---|---|---|
//! | add `]` before it | 4 | the object closes, and `"b": 3}` is left over, so the path dies |
//! | remove it | 4 | `"b"` is an item, and the path dies at the colon |
//! | replace it by `]` | 7 | the text parses: `{"a": [1, 2], "b": 3}` |
//!
//! One value is left, and it is the answer. Of several, only the *conventional* one is returned, as a guess: the one
//! that just keeps quotes as inner quotes, and adds or drops closers at the end.

mod causes;
mod edit;
mod grammar;
mod inner_quote;
mod lattice;
mod lookalikes;
mod mistypes;
mod nesting;
mod state;
mod strings;

use foldhash::HashSet;

pub use lookalikes::is_quote;

use super::{Fit, FitTest, State};
use crate::base::json::Json;
use crate::base::repair::RepairKind;
use crate::base::{limits, work};
use crate::syntax::parse::{self, Ending, Fault, Notes, Options, Syntax};
use edit::{Edit, EditKind, Patched, Support};
use lattice::{End, Lattice, Reading, TooWide};
use state::Breaks;

pub struct BreakSearch<'s, 't> {
    pub text: &'t str,
    pub start: usize,
    pub ending: Ending,
    pub most_values: usize,
    pub fit: FitTest<'s>,
}

/// What the text at `start` is, once mended.
pub struct Mended {
    pub state: State<'static>,
    pub end: usize,
    pub values: usize,
    pub notes: Notes,
}

impl BreakSearch<'_, '_> {
    pub fn run(&self) -> Option<Mended> {
        for most_breaks in 1..=limits::BREAKS {
            let mut lattice = Lattice::new(self.text, self.start, self.ending, most_breaks);
            match lattice.readings(limits::SEARCH_STEPS) {
                Ok(readings) if readings.is_empty() && lattice.a_break_helped() => {}
                Ok(readings) => return self.choose(&readings),
                Err(TooWide) => {
                    let mut mended = self.conventional()?;
                    mended.notes.guess = Some(self.start);
                    return Some(mended);
                }
            }
        }
        None
    }

    pub fn conventional(&self) -> Option<Mended> {
        self.choose(&Lattice::new(self.text, self.start, self.ending, 0).readings(u64::MAX).ok()?)
    }

    fn choose(&self, readings: &[Reading]) -> Option<Mended> {
        if let Some(reading) = readings.first().filter(|first| first.end == End::Cut || readings.len() == 1) {
            return self.read(reading);
        }
        let ranked = self.one_for_each_value(readings);
        let best = ranked.iter().map(|(_, rank)| *rank).max()?;
        let mut leaders = ranked.iter().filter(|(_, rank)| *rank == best).map(|(reading, _)| *reading);
        let (reading, rival) = (leaders.next()?, leaders.next());
        let mut mended = self.read(reading)?;
        let at = reading.last_edit().unwrap_or(self.start);
        // A valid reading that only suits less well is not ruled out.
        let has_valid_runner_up = ranked.iter().any(|(_, rank)| rank.is_valid() && *rank != best);
        match rival {
            Some(rival) if reading.is_conventional() && !rival.is_conventional() => {
                mended.notes.guess = rival.last_edit()
            }
            Some(_) => mended.state = State::Malformed { fault: Fault::SeveralReadings, at },
            None if has_valid_runner_up => mended.notes.guess = Some(at),
            None => {}
        }
        Some(mended)
    }

    /// Of the readings that give the same value, the most conventional stands for all.
    fn one_for_each_value<'r>(&self, readings: &'r [Reading]) -> Vec<(&'r Reading, ReadingRank)> {
        let (mut ranked, mut seen) = (Vec::new(), HashSet::default());
        let (conventional, others): (Vec<_>, Vec<_>) = readings.iter().partition(|reading| reading.is_conventional());
        for reading in conventional.into_iter().chain(others) {
            let Some(mended) = self.read(reading) else { continue };
            let Some(value) = mended.state.value().filter(|value| seen.insert(value.to_string())) else { continue };
            let has_distinct_keys = mended.notes.repeated_keys.is_empty();
            ranked.push((reading, ReadingRank { has_distinct_keys, fit: (self.fit)(value) }));
        }
        ranked
    }

    /// Makes the reading's edits, and parses the result.
    fn read(&self, reading: &Reading) -> Option<Mended> {
        let end = reading.last.at;
        work::charge((end - self.start) as u64 / 2 + 8 * reading.edits.len() as u64);
        if reading.makes_members_of_a_set(&self.text[self.start..end]) {
            return None;
        }
        let patched = Patched::new(self.text, self.start..end, &reading.edits)?;
        let options = Options { syntax: Syntax::Tolerant, ending: self.ending, most_values: self.most_values };
        let (state, values, mut notes) = match parse::value_at(&patched.text, 0, options) {
            Ok(parsed) if patched.text[parsed.end..].trim().is_empty() => {
                (State::Complete(parsed.value.into_owned()), parsed.values, parsed.notes)
            }
            Err(failure) if failure.fault == Fault::Cut && reading.end == End::Cut => {
                let open_member =
                    failure.open_member.map(|(name, value)| (name.into_owned().into(), Json::into_owned(value)));
                (State::Cut { partial: failure.partial.into_owned(), open_member }, 0, failure.notes)
            }
            _ => return None,
        };
        notes.relocate(|offset| patched.original_offset(offset));
        reading.edits.iter().for_each(|edit| notes.repairs.in_text(edit.change.kind(), edit.at));
        notes.guess = self.doubtful_edit(reading, &notes).map(|edit| edit.at);
        Some(Mended { state, end, values, notes })
    }

    /// The edit that makes the reading a guess, even if it is the only one.
    fn doubtful_edit<'r>(&self, reading: &'r Reading, notes: &Notes) -> Option<&'r Edit> {
        if let Some(weak) = reading.edits.iter().find(|edit| edit.support == Support::Weak) {
            return Some(weak);
        }
        let mut structural = reading.structural_edits();
        let first = structural.next()?;
        // A doubled brace may be the break, and no template's.
        if notes.repairs.has(RepairKind::DoubledBraces) {
            return Some(first);
        }
        // In `[1, ]"b": 2}]}` the first closer may be a mistyped opener.
        let may_have_closed_early =
            matches!(first.change, EditKind::Remove(_)) && notes.repairs.has(RepairKind::MissingComma);
        if reading.is_conventional() && !may_have_closed_early && !self.drops_balanced_closers(reading) {
            return None;
        }
        let hints_at_second_break = SIGNS_OF_A_BREAK.into_iter().any(|sign| notes.repairs.has(sign));
        if hints_at_second_break { Some(first) } else { structural.next() }
    }

    /// Closers that balance brackets inside a string may show that it lost its quotes.
    fn drops_balanced_closers(&self, reading: &Reading) -> bool {
        let written = &self.text[self.start..reading.last.at];
        reading.structural_edits().all(|edit| matches!(edit.change, EditKind::Remove(_)))
            && written.matches(['{', '[']).count() == written.matches(['}', ']']).count()
    }
}

/// Beside a break, these repairs are as likely signs of a second one.
const SIGNS_OF_A_BREAK: [RepairKind; 4] =
    [RepairKind::MissingComma, RepairKind::ExtraComma, RepairKind::InnerQuote, RepairKind::ControlCharacter];

/// The claim of a reading's value to be the answer. The greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ReadingRank {
    has_distinct_keys: bool,
    fit: Fit,
}

impl ReadingRank {
    fn is_valid(self) -> bool {
        self.has_distinct_keys && self.fit.is_valid
    }
}

impl Reading {
    fn is_conventional(&self) -> bool {
        self.last.breaks == Breaks::Count(0)
    }

    /// With no colon anywhere, `{"a", "b"}` is a set.
    fn makes_members_of_a_set(&self, written: &str) -> bool {
        let guesses_colon =
            |edit: &Edit| matches!(edit.change, EditKind::Retype { meant: ":", .. }) && edit.support == Support::Weak;
        self.edits.iter().any(guesses_colon) && !written.contains("\":")
    }

    fn structural_edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.edits.iter().filter(|edit| edit.change != EditKind::KeepQuote)
    }

    fn last_edit(&self) -> Option<usize> {
        self.structural_edits().next_back().or(self.edits.last()).map(|edit| edit.at)
    }
}
