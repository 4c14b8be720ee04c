//! The fields that a person should check, the most doubtful first.
//!
//! A field's doubt is the share of its witnesses that speak against it. Each answer is a witness. So is the source, when
//! it objects: that it holds a value proves little, since it holds most wrong values too. Where the model gave the value a
//! probability, the rest of the trust is multiplied by that. Nothing here is fitted to data.

use indexmap::IndexMap;
use strum::IntoStaticStr;

use crate::base::{limits, work};
use crate::reply::check::{Answer, Rival};

/// Why a field is doubted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Another answer differs.
    Disputed,
    /// The source lacks the value.
    Missing,
    /// The source has it only in another row.
    OutOfPlace,
    /// It is a row that may have been given twice.
    Repeated,
    /// The model gave it a low probability.
    Unlikely,
}

/// A field that a person should check.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Doubt<'a> {
    /// RFC 6901.
    pub pointer: String,
    /// Above 0 and at most 1. It ranks fields, and is no probability.
    pub doubt: f64,
    /// Never empty.
    pub reasons: Vec<Reason>,
    /// What the answers that differ have.
    pub rivals: &'a [Rival],
    /// The field or row was voted out, and `pointer` is where it would stand.
    pub is_absent: bool,
}

/// None if nothing could have raised a doubt: there was no source, no other answer and no probability.
pub fn of<'a>(answer: &'a Answer<'_>) -> Option<Vec<Doubt<'a>>> {
    if answer.grounding.is_none() && answer.confidence.is_none() && answer.voters.is_empty() {
        return None;
    }
    let mut present = IndexMap::<String, Doubt<'a>>::new();
    let mut absent = Vec::new();
    for dispute in &answer.disputes {
        let doubt = Doubt {
            pointer: dispute.pointer.clone(),
            doubt: 0.0,
            reasons: vec![Reason::Disputed],
            rivals: &dispute.rivals,
            is_absent: dispute.is_absent,
        };
        if dispute.is_absent { absent.push(doubt) } else { _ = present.insert(dispute.pointer.clone(), doubt) }
    }
    let mut raise = |pointer: String, reason| {
        work::charge(30);
        present
            .entry(pointer)
            .or_insert_with_key(|pointer| Doubt { pointer: pointer.clone(), ..Doubt::default() })
            .reasons
            .push(reason);
    };
    for grounded in answer.grounding.iter().flatten() {
        match &grounded.found {
            None => raise(grounded.loc.pointer(), Reason::Missing),
            Some(found) if found.is_out_of_place => raise(grounded.loc.pointer(), Reason::OutOfPlace),
            Some(_) => {}
        }
    }
    for item in &answer.repeated_items {
        raise(item.pointer(), Reason::Repeated);
    }
    let probabilities = || answer.confidence.iter().flatten().filter(|confidence| !confidence.is_generated);
    for confidence in probabilities().filter(|confidence| confidence.probability < limits::UNLIKELY_BELOW) {
        raise(confidence.pointer.clone(), Reason::Unlikely);
    }

    for doubt in present.values_mut().chain(&mut absent) {
        doubt.doubt = share_against(doubt, answer.voters.len().max(1));
    }
    for confidence in probabilities() {
        if let Some(doubt) = present.get_mut(&confidence.pointer) {
            doubt.doubt = 1.0 - (1.0 - doubt.doubt) * confidence.probability;
        }
    }
    let mut doubts: Vec<_> = present.into_values().chain(absent).collect();
    for doubt in &mut doubts {
        doubt.doubt = (doubt.doubt * 1000.0).round() / 1000.0;
    }
    doubts.sort_by(|a, b| b.doubt.total_cmp(&a.doubt));
    Some(doubts)
}

fn share_against(doubt: &Doubt<'_>, answers: usize) -> f64 {
    let source = usize::from(
        doubt.reasons.iter().any(|reason| matches!(reason, Reason::Missing | Reason::OutOfPlace | Reason::Repeated)),
    );
    let dissenters: usize = doubt.rivals.iter().map(|rival| rival.answers.len()).sum();
    (dissenters + source) as f64 / (answers + source) as f64
}
