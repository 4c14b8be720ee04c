//! A labelled document as it is learned from: its places, and at each the candidate that the label agrees with.

use foldhash::HashMap;

use super::model;
use super::places::{Place, PlaceKind, Reading, Reasons, Voters, is_blank};
use super::signals::{Observer, Signal, Signals, Traces};
use super::wording::text_of;
use crate::base::json::Json;
use crate::base::lessons::{Key, Seen};
use crate::base::work;
use crate::evidence::alignment::{Alignment, Counterpart};
use crate::evidence::labelled::Labelled;
use crate::evidence::node::{Node, NodeBuilder, NodeKind, Purpose};
use crate::evidence::pairing::Features;

pub struct Example {
    pub kind: PlaceKind,
    pub pointer: String,
    pub field: Key,
    /// Its position among the result's doubts.
    pub doubt: Option<usize>,
    pub reasons: Reasons,
    pub offers: Vec<Offer>,
    /// None where the label does not tell.
    pub outcome: Option<Outcome>,
}

/// A candidate.
pub struct Offer {
    pub signals: Box<[Signal]>,
    pub traces: Traces,
    pub record: Key,
    pub voters: Voters,
    /// None for the result's own, and for one that cannot be taken.
    pub replacement: Option<Json<'static>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Right(usize),
    AllWrong,
}

/// What one document teaches.
#[derive(Default)]
pub struct Examples {
    pub places: Vec<Example>,
    /// Each count is 0 or 1.
    pub seen: HashMap<Key, Seen>,
}

impl Examples {
    pub fn of(reading: Reading<'_>, document: &Labelled<'_>) -> Self {
        let label = NodeBuilder::new(reading.walker, Purpose::Label).of_value(&document.label);
        let value = NodeBuilder::new(reading.walker, Purpose::Score).of_value(&reading.answer.value);
        let alignment = Alignment::new(&value, reading.doubts, &label, document.checked.as_deref());
        let (observer, mut signals, mut examples) = (Observer::new(reading), Signals::default(), Self::default());
        reading.for_each_place(&mut |place| {
            work::charge(300);
            let mut offers = Vec::with_capacity(place.candidates.len());
            for (index, candidate) in place.candidates.iter().enumerate() {
                let mut traces = Traces::default();
                observer.observe(place, candidate, &mut signals, &mut traces);
                offers.push(Offer {
                    signals: signals.0.as_slice().into(),
                    traces,
                    record: model::record_key(place.field, place.kind, is_blank(candidate.value)),
                    voters: candidate.voters,
                    replacement: (index > 0 && candidate.can_be_taken).then(|| candidate.value.clone().into_owned()),
                });
            }
            // To settle the doubt on a whole list, such as a sum that is off, is not to have read each of its fields.
            let is_passed_over = document.checked.is_some()
                && !place.around.is_empty()
                && !alignment.names(&alignment.at(place.pointer));
            let outcome = outcome_at(place, &alignment, reading).filter(|_| !is_passed_over);
            if outcome.is_some() && place.kind == PlaceKind::Field {
                examples.remember(place, &offers, outcome, alignment.at(place.pointer).label);
            }
            let (pointer, reasons) = (place.pointer.to_owned(), place.candidates[0].reasons);
            examples.places.push(Example {
                kind: place.kind,
                pointer,
                field: place.field,
                doubt: place.doubt,
                reasons,
                offers,
                outcome,
            });
        });
        examples
    }

    fn remember(&mut self, place: &Place<'_>, offers: &[Offer], outcome: Option<Outcome>, label: Option<&Node<'_>>) {
        // The model's spelling is the one that will come again.
        let mut right = Traces::default();
        match outcome {
            Some(Outcome::Right(index)) => right.clone_from(&offers[index].traces),
            _ => right.set(place.field, &label.map(|label| text_of(label.value)).unwrap_or_default()),
        }
        for key in right.own() {
            self.seen.entry(key).or_default().right = 1;
        }
        for key in offers.iter().flat_map(|offer| offer.traces.own()).filter(|key| right.own().all(|own| own != *key)) {
            self.seen.entry(key).or_default().wrong = 1;
        }
    }
}

fn outcome_at<'a>(place: &Place<'a>, alignment: &Alignment<'a>, reading: Reading<'a>) -> Option<Outcome> {
    let verdict = |is_right: bool| if is_right { Outcome::Right(0) } else { Outcome::AllWrong };
    if place.kind == PlaceKind::Row && place.doubt.is_some() {
        let list = alignment.at(place.pointer.rsplit_once('/')?.0);
        let is_missed = place.candidates.get(1).is_some_and(|row| is_among_missed(row.value, &list, reading));
        return list.are_rows_checked.then_some(Outcome::Right(is_missed.into()));
    }
    let own = alignment.at(place.pointer);
    let is_checked = if place.kind == PlaceKind::List { own.are_rows_checked } else { own.is_checked };
    if !is_checked || own.label.is_some_and(|label| label.kind == NodeKind::Unreadable) {
        return None;
    }
    let label = own.label.filter(|label| label.fields > 0 && !label.is_default);
    let value = own.value.filter(|value| value.fields > 0 && !value.is_default);
    let is_right = match (value, label) {
        (Some(value), Some(label)) => value.is_same(label),
        (value, label) => value.is_none() && label.is_none(),
    };
    Some(match place.kind {
        PlaceKind::Row => Outcome::Right(own.is_in_invented_row().into()),
        PlaceKind::List => {
            // A row that was voted out has a doubt of its own.
            let lost = reading.doubts.iter().filter(|doubt| doubt.is_absent && !own.missed_rows.is_empty());
            let lost = lost
                .inspect(|_| work::charge(1))
                .filter(|doubt| doubt.pointer.rsplit_once('/').is_some_and(|(list, _)| list == place.pointer));
            verdict(own.missed_rows.len() <= lost.count())
        }
        PlaceKind::Field if !is_right => {
            let agrees = |rival: &'a Json<'a>| match label {
                Some(label) => {
                    NodeBuilder::new(reading.walker, Purpose::Score).in_place_of(label, rival).is_same(label)
                }
                None => is_blank(rival),
            };
            (1..place.candidates.len())
                .find(|index| agrees(place.candidates[*index].value))
                .map_or(Outcome::AllWrong, Outcome::Right)
        }
        PlaceKind::Field | PlaceKind::Whole => verdict(is_right),
    })
}

fn is_among_missed<'a>(row: &'a Json<'a>, list: &Counterpart<'a>, reading: Reading<'a>) -> bool {
    let Some(labels) = list.label else { return false };
    let own = Features::of(&NodeBuilder::new(reading.walker, Purpose::Score).of_item(labels, row));
    list.missed_rows.iter().any(|missed| 2 * Features::of(missed).shared(&own) >= own.weight().max(1))
}
