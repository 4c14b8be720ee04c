//! From weights to probabilities, and from those to a choice and a doubt. Learning and applying share these rules.

use foldhash::HashMap;

use super::places::PlaceKind;
use super::signals::Signal;
use crate::base::lessons::{Key, Record, ShortKey, WEIGHT_UNIT};

/// The doubt of what the labels say nothing about.
pub const UNKNOWN: f64 = 0.5;

/// In place. What is left of 1 is the probability that no candidate is right.
pub fn to_probabilities(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(0.0, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let sum = scores.iter().sum::<f32>() + (-highest).exp();
    scores.iter_mut().for_each(|score| *score /= sum);
}

/// Of equals, the earliest.
pub fn likeliest(probabilities: &[f32], can_be_taken: impl Fn(usize) -> bool) -> usize {
    let takeable = (1..probabilities.len()).filter(|index| can_be_taken(*index));
    takeable.fold(0, |best, index| if probabilities[index] > probabilities[best] { index } else { best })
}

/// A field that was always empty in the labels says nothing about its values, and the other way round.
pub fn record_key(field: Key, kind: PlaceKind, is_empty: bool) -> Key {
    field.with(u64::from(is_empty && kind != PlaceKind::Row))
}

/// The least doubt that so many labels warrant.
pub fn least_doubt(record: Record) -> f64 {
    UNKNOWN / (f64::from(record.labels) + 1.0)
}

/// That for all fields, and that for this one.
pub fn weight_keys(field: Key, signal: &Signal) -> [ShortKey; 2] {
    [signal.key.short(), signal.key.and(field).short()]
}

/// What a signal adds to a candidate's score.
pub fn weighed(weights: &HashMap<ShortKey, f32>, field: Key, signal: &Signal) -> f32 {
    let learned: f32 = weight_keys(field, signal).iter().filter_map(|key| weights.get(key)).sum();
    signal.strength * (signal.sign.prior() + learned)
}

/// Lessons must do the same before and after they are stored.
pub fn as_stored(weight: f32) -> f32 {
    f32::from((weight / WEIGHT_UNIT).round() as i16) * WEIGHT_UNIT
}
