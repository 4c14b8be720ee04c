//! Finds the weights: a softmax regression that is held close to the weights it starts with.

use std::ops::Range;

use foldhash::HashMap;

use super::examples::{Example, Examples, Outcome};
use super::model;
use super::places::Reasons;
use super::signals::{Sign, Signal, Signals};
use crate::base::lessons::{Key, Record, Seen, ShortKey};
use crate::base::limits::lessons as limits;
use crate::base::work;

/// How far a weight is expected to move, as a variance: one for all fields, and one for a single field.
const SPREAD: [f32; 2] = [0.3, 0.3];
/// The same for signals that nearly every candidate has. They carry how often answers are right at all.
const BASIC_SPREAD: [f32; 2] = [3.0, 0.7];
const STEP: f32 = 0.15;
/// Each example is seen this often, and less often where there are many.
const ROUNDS: Range<usize> = 4..40;
const UPDATES: usize = 100_000;
const SEED: u64 = 1;

#[derive(Default)]
pub struct Fitted {
    pub weights: HashMap<ShortKey, f32>,
    pub seen: HashMap<Key, Seen>,
    pub records: HashMap<Key, Record>,
    pub reasons: Reasons,
    /// What fewer documents had is forgotten, so that lessons stay small.
    pub least_seen: u32,
}

/// The examples with numbers for their weights.
#[derive(Default)]
struct Table {
    columns: HashMap<ShortKey, u32>,
    weights: Vec<Weight>,
    /// The two weights of each signal, and its strength.
    cells: Vec<([u32; 2], f32)>,
    /// The cells of each candidate, and the score that it starts with.
    candidates: Vec<(Range<usize>, f32)>,
    rows: Vec<Row>,
}

struct Row {
    candidates: Range<usize>,
    outcome: Outcome,
    /// How many examples it stands for.
    count: f32,
}

#[derive(Clone, Default)]
struct Weight {
    value: f32,
    /// The pull towards zero, shared out among its examples.
    pull: f32,
    examples: u32,
    squared_slopes: f32,
}

pub fn fit(documents: &[&Examples]) -> Fitted {
    let mut fitted = Fitted::default();
    fitted.count(documents);
    let mut table = Table::default();
    let is_plain = |example: &Example| {
        example.offers.len() == 1 && example.doubt.is_none() && example.outcome == Some(Outcome::Right(0))
    };
    let mut totals = [0, 0];
    for example in documents.iter().flat_map(|document| &document.places).filter(|example| example.outcome.is_some()) {
        totals[usize::from(is_plain(example))] += 1;
    }
    // Of very many examples, a sample stands for the rest. Mistakes and doubts are sampled apart, since they teach the most.
    let counts = totals.map(|total: usize| (2.0 * total as f32 / limits::EXAMPLES as f32).max(1.0));
    let (mut dice, mut signals) = (fastrand::Rng::with_seed(SEED), Signals::default());
    for document in documents {
        for example in &document.places {
            let count = counts[usize::from(is_plain(example))];
            let Some(outcome) = example.outcome.filter(|_| dice.f32() * count < 1.0) else { continue };
            let first = table.candidates.len();
            for offer in &example.offers {
                signals.0.clear();
                // A document must not vouch for itself.
                offer.traces.recall(
                    |key| fitted.seen_apart_from(key, document.seen.get(&key).copied().unwrap_or_default()),
                    &mut signals,
                );
                table.add_candidate(example.field, offer.signals.iter().chain(&signals.0));
            }
            table.rows.push(Row { candidates: first..table.candidates.len(), outcome, count });
        }
    }
    fitted.weights = table.solve(&mut dice);
    fitted
}

impl Fitted {
    fn count(&mut self, documents: &[&Examples]) {
        let mut mistakes = HashMap::<(Key, usize), Record>::default();
        for document in documents {
            work::charge(4 * (document.seen.len() + document.places.len()) as u64);
            for (key, own) in &document.seen {
                let all = self.seen.entry(*key).or_default();
                (all.right, all.wrong) = (all.right + own.right, all.wrong + own.wrong);
            }
            for Example { offers, outcome, reasons, .. } in
                document.places.iter().filter(|example| example.outcome.is_some())
            {
                self.reasons = self.reasons.or(*reasons);
                for (index, offer) in offers.iter().enumerate() {
                    if offers[..index].iter().all(|earlier| earlier.record != offer.record) {
                        self.records.entry(offer.record).or_default().labels += 1;
                    }
                    for answer in offer.voters.numbers().filter(|_| *outcome != Some(Outcome::Right(index))) {
                        mistakes.entry((offer.record, answer)).or_default().mistakes += 1;
                    }
                }
            }
        }
        for ((key, _), of_answer) in mistakes {
            self.records.entry(key).and_modify(|record| record.mistakes = record.mistakes.max(of_answer.mistakes));
        }
        self.least_seen = least_to_keep(self.seen.values().map(|seen| seen.right + seen.wrong).collect(), limits::SEEN);
    }

    pub fn seen_apart_from(&self, key: Key, own: Seen) -> Seen {
        let all = self.seen.get(&key).copied().unwrap_or_default();
        let others = Seen { right: all.right - own.right, wrong: all.wrong - own.wrong };
        if others.right + others.wrong < self.least_seen { Seen::default() } else { others }
    }

    /// For an example that it has not seen.
    pub fn probabilities(&self, example: &Example) -> Vec<f32> {
        let mut recalled = Signals::default();
        let mut scores = Vec::with_capacity(example.offers.len());
        for offer in &example.offers {
            work::charge(2 * offer.signals.len() as u64);
            recalled.0.clear();
            offer.traces.recall(|key| self.seen_apart_from(key, Seen::default()), &mut recalled);
            scores.push(
                offer
                    .signals
                    .iter()
                    .chain(&recalled.0)
                    .map(|signal| model::weighed(&self.weights, example.field, signal))
                    .sum(),
            );
        }
        model::to_probabilities(&mut scores);
        scores
    }
}

/// The least count with which at most `most` are left.
pub fn least_to_keep(mut counts: Vec<u32>, most: usize) -> u32 {
    if counts.len() <= most { 1 } else { 1 + *counts.select_nth_unstable_by(most, |a, b| b.cmp(a)).1 }
}

impl Table {
    fn add_candidate<'s>(&mut self, field: Key, signals: impl Iterator<Item = &'s Signal>) {
        let (first, mut prior) = (self.cells.len(), 0.0);
        for signal in signals {
            work::charge(4);
            prior += signal.sign.prior() * signal.strength;
            let is_basic = matches!(signal.sign, Sign::Bias | Sign::Against | Sign::GivenBy);
            let spread = if is_basic { BASIC_SPREAD } else { SPREAD };
            let keys = model::weight_keys(field, signal);
            let columns = [0, 1].map(|scope| {
                let column = *self.columns.entry(keys[scope]).or_insert_with(|| {
                    self.weights.push(Weight { pull: 1.0 / spread[scope], ..Weight::default() });
                    self.weights.len() as u32 - 1
                });
                self.weights[column as usize].examples += 1;
                column
            });
            self.cells.push((columns, signal.strength));
        }
        self.candidates.push((first..self.cells.len(), prior));
    }

    /// AdaGrad, in a seeded order.
    fn solve(mut self, dice: &mut fastrand::Rng) -> HashMap<ShortKey, f32> {
        // A signal that one example alone has would only learn that example by heart.
        let least = least_to_keep(self.weights.iter().map(|weight| weight.examples).collect(), limits::WEIGHTS).max(2);
        for weight in &mut self.weights {
            (weight.pull, weight.squared_slopes) =
                (weight.pull / weight.examples as f32, if weight.examples < least { f32::INFINITY } else { 0.1 });
        }
        let rounds = (UPDATES / self.rows.len().max(1)).clamp(ROUNDS.start, ROUNDS.end);
        let mut scores = Vec::new();
        for round in 0..rounds {
            work::charge(self.cells.len() as u64 / 4);
            let step = STEP * (2.0 * (rounds - round) as f32 / rounds as f32).min(1.0);
            dice.shuffle(&mut self.rows);
            for row in &self.rows {
                let candidates = &self.candidates[row.candidates.clone()];
                let weighed = |(columns, strength): &([u32; 2], f32)| {
                    strength * columns.iter().map(|column| self.weights[*column as usize].value).sum::<f32>()
                };
                scores.clear();
                scores.extend(
                    candidates
                        .iter()
                        .map(|(cells, prior)| prior + self.cells[cells.clone()].iter().map(weighed).sum::<f32>()),
                );
                model::to_probabilities(&mut scores);
                for (index, ((cells, _), probability)) in candidates.iter().zip(&scores).enumerate() {
                    let error = row.count * (probability - f32::from(row.outcome == Outcome::Right(index)));
                    for (columns, strength) in &self.cells[cells.clone()] {
                        for column in columns {
                            let weight = &mut self.weights[*column as usize];
                            let slope = error * strength + weight.pull * weight.value;
                            weight.squared_slopes += slope * slope;
                            weight.value -= step * slope / weight.squared_slopes.sqrt();
                        }
                    }
                }
            }
        }
        let weights =
            self.columns.into_iter().map(|(key, column)| (key, model::as_stored(self.weights[column as usize].value)));
        weights.filter(|(_, weight)| *weight != 0.0).collect()
    }
}
