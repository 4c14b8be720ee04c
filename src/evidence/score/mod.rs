//! How right a run is, against labels. `document` compares one document, `Scorecard` adds the documents up, and `interval`
//! says how far the sums can be trusted.

mod comparison;
mod document;
mod interval;
mod table;

use indexmap::IndexMap;

pub use document::{Mistake, ScoredDocument, Verdict};
pub use table::{Table, percent, routing_in_words};

use crate::base::problem::{Problem, Problems};
use crate::base::{limits, work};
use crate::evidence::doubts::rounded;
use interval::Resampler;

/// The fields of each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Both sides have the same.
    pub right: usize,
    /// They differ.
    pub wrong: usize,
    /// Only the label has it.
    pub missed: usize,
    /// Only the value has it.
    pub invented: usize,
}

/// A share, and its 95 % interval by resampling documents.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// None if there is no field to count.
    pub value: Option<f64>,
    /// The low and the high end.
    pub interval: [f64; 2],
}

/// How right some fields are.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Accuracy {
    /// The counts.
    pub tally: Tally,
    /// The right ones, of all four.
    pub estimate: Estimate,
}

/// What it gains to check each field with at least some doubt.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ReviewStep {
    /// The threshold.
    pub doubt: f64,
    /// The share of all fields that is checked.
    pub reviewed: f64,
    /// The share of the documents that have such a field.
    pub documents: f64,
    /// The share of all mistakes that is among them.
    pub caught: f64,
    /// The accuracy of the other fields.
    pub rest: Estimate,
}

/// A run against its baseline.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Gain {
    /// The difference in accuracy.
    pub accuracy: Estimate,
    /// Mistakes of the baseline that the run does not have.
    pub fixed: usize,
    /// Mistakes of the run that the baseline does not have.
    pub broken: usize,
}

/// The success of `POST /score`. It prints as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Score {
    /// How many were scored.
    pub documents: usize,
    /// How many were left out, because a person checked only a part of their label.
    pub partly_checked: usize,
    /// Of all fields.
    pub totals: Accuracy,
    /// By a pointer with `*` for items, the worst first.
    pub fields: Vec<(String, Accuracy)>,
    /// In the order of the documents.
    pub mistakes: Vec<Mistake>,
    /// From the highest threshold. None unless documents have `doubts`.
    pub review: Option<Vec<ReviewStep>>,
    /// The least checking that leaves the rest 99 % right. None if no threshold does.
    pub(crate) for_goal: Option<ReviewStep>,
    /// None unless documents have a `baseline`.
    pub change: Option<Gain>,
    /// The labels that could not be read, and so are not counted. For lessons, also where the labels fall short.
    pub warnings: Vec<Problem>,
}

impl Tally {
    /// Of all four verdicts.
    pub fn total(self) -> usize {
        self.right + self.wrong + self.missed + self.invented
    }

    fn count(&mut self, verdict: Option<Verdict>) {
        *match verdict {
            None => &mut self.right,
            Some(Verdict::Wrong) => &mut self.wrong,
            Some(Verdict::Missed) => &mut self.missed,
            Some(Verdict::Invented) => &mut self.invented,
        } += 1;
    }

    fn plus(self, other: &Self) -> Self {
        Self {
            right: self.right + other.right,
            wrong: self.wrong + other.wrong,
            missed: self.missed + other.missed,
            invented: self.invented + other.invented,
        }
    }

    fn right_of_total(&self) -> [usize; 2] {
        [self.right, self.total()]
    }
}

/// Each threshold between these two checks the same fields.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub lowest: f64,
    pub highest: f64,
}

/// The documents so far. It keeps their counts and mistakes, and not their values.
#[derive(Default)]
pub struct Scorecard {
    documents: Vec<ScoredDocument>,
    /// For each field, its counts in each document that has it.
    fields: IndexMap<String, Vec<Tally>>,
    mistakes: Vec<Mistake>,
    warnings: Problems,
    partly_checked: usize,
}

impl Scorecard {
    pub fn documents(&self) -> usize {
        self.documents.len()
    }

    /// Those that were left out too.
    pub fn given(&self) -> usize {
        self.documents.len() + self.partly_checked
    }

    /// None for a document whose label was checked only in part.
    pub fn add(&mut self, document: Option<ScoredDocument>) {
        let Some(mut document) = document else {
            self.partly_checked += 1;
            return;
        };
        for (field, tally) in std::mem::take(&mut document.fields) {
            self.fields.entry(field).or_default().push(tally);
        }
        self.mistakes.extend(std::mem::take(&mut document.mistakes));
        self.warnings.extend(std::mem::take(&mut document.warnings).into_vec());
        self.documents.push(document);
    }

    pub fn score(&self) -> Score {
        let mut resampler = Resampler::default();
        let mut accuracy = |tallies: &[Tally]| Accuracy {
            tally: tallies.iter().fold(Tally::default(), Tally::plus),
            estimate: resampler.share(tallies.iter().map(Tally::right_of_total).collect()),
        };
        let totals = accuracy(&self.documents.iter().map(|document| document.tally).collect::<Vec<_>>());
        let mut fields: Vec<_> =
            self.fields.iter().map(|(field, tallies)| (field.clone(), accuracy(tallies))).collect();
        fields.sort_by(|(a_name, a), (b_name, b)| {
            let by_accuracy = a.estimate.value.unwrap_or(1.0).total_cmp(&b.estimate.value.unwrap_or(1.0));
            by_accuracy.then(b.tally.total().cmp(&a.tally.total())).then(a_name.cmp(b_name))
        });
        let has_doubts = self.documents.iter().any(|document| document.has_doubts);
        let has_baseline = self.documents.iter().any(|document| document.baseline.is_some());
        Score {
            documents: self.documents.len(),
            partly_checked: self.partly_checked,
            warnings: self.warnings.as_slice().to_vec(),
            totals,
            fields,
            mistakes: self.mistakes.clone(),
            review: has_doubts.then(|| self.review(&mut resampler)),
            for_goal: self
                .threshold_for(limits::lessons::ACCURACY)
                .and_then(|thresholds| self.step(thresholds.highest, &mut resampler)),
            change: has_baseline.then(|| self.change()),
        }
    }

    fn review(&self, resampler: &mut Resampler) -> Vec<ReviewStep> {
        self.thresholds().into_iter().filter_map(|threshold| self.step(threshold, resampler)).collect()
    }

    pub fn review_at(&self, threshold: f64) -> Option<ReviewStep> {
        self.step(threshold, &mut Resampler::default())
    }

    /// None if no field is left unchecked.
    fn step(&self, threshold: f64, resampler: &mut Resampler) -> Option<ReviewStep> {
        let (mut rests, mut all) = (Vec::new(), Tally::default());
        for document in &self.documents {
            work::charge(1 + document.doubted.len() as u64);
            let [mut right, mut total] = document.tally.right_of_total();
            for (_, is_right) in document.doubted.iter().filter(|(doubt, _)| *doubt >= threshold) {
                right -= usize::from(*is_right);
                total -= 1;
            }
            rests.push([right, total]);
            all = all.plus(&document.tally);
        }
        let [right, total] = [0, 1].map(|column| rests.iter().map(|rest| rest[column]).sum::<usize>());
        let mistakes = all.total() - all.right;
        let opened = self.documents.iter().filter(|document| document.highest_doubt >= threshold).count();
        (total > 0).then(|| ReviewStep {
            documents: opened as f64 / self.documents.len() as f64,
            doubt: threshold,
            reviewed: 1.0 - total as f64 / all.total() as f64,
            caught: if mistakes == 0 { 1.0 } else { 1.0 - (total - right) as f64 / mistakes as f64 },
            rest: resampler.share(rests),
        })
    }

    /// The highest thresholds at which the unchecked fields reach an accuracy. None if none does.
    pub fn threshold_for(&self, accuracy: f64) -> Option<Thresholds> {
        let mut doubted: Vec<_> = self.documents.iter().flat_map(|document| &document.doubted).copied().collect();
        work::charge(5 * doubted.len() as u64);
        doubted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let [mut right, mut total] =
            self.documents.iter().fold(Tally::default(), |all, document| all.plus(&document.tally)).right_of_total();
        let (mut levels, mut highest) = (doubted.chunk_by(|a, b| a.0 == b.0), 1.0);
        // A handful of fields can all be right by chance. To show 99 % takes a hundred, or half of a small run.
        let fewest = (1.0 / (1.0 - accuracy)).round().min(total as f64 / 2.0).max(1.0);
        while total as f64 >= fewest {
            let next = levels.next().unwrap_or_default();
            let below = next.first().map_or(0.0, |(doubt, _)| *doubt);
            if below < highest && right as f64 >= accuracy * total as f64 {
                return Some(Thresholds { highest, lowest: rounded(below + 0.001).min(highest) });
            }
            if next.is_empty() {
                break;
            }
            (right, total, highest) =
                (right - next.iter().filter(|(_, is_right)| *is_right).count(), total - next.len(), below);
        }
        None
    }

    /// Each doubt that occurs, or of many a spread that is closest at the top, where a threshold will lie.
    fn thresholds(&self) -> Vec<f64> {
        let mut doubts: Vec<f64> =
            self.documents.iter().flat_map(|document| &document.doubted).map(|(doubt, _)| *doubt).collect();
        work::charge(5 * doubts.len() as u64);
        doubts.sort_by(|a, b| b.total_cmp(a));
        let mut thresholds = doubts.clone();
        thresholds.dedup();
        if thresholds.len() > limits::REVIEW_THRESHOLDS {
            thresholds = (1..=limits::REVIEW_THRESHOLDS)
                .map(|step| doubts[(step.pow(2) * doubts.len()).div_ceil(limits::REVIEW_THRESHOLDS.pow(2)) - 1])
                .collect();
            thresholds.dedup();
        }
        thresholds
    }

    /// Of the documents that have a baseline.
    fn change(&self) -> Gain {
        let (mut both, mut fixed, mut broken) = (Vec::new(), 0, 0);
        for ScoredDocument { tally, baseline, .. } in &self.documents {
            let Some(baseline) = baseline else { continue };
            both.push([tally.right, tally.total(), baseline.tally.right, baseline.tally.total()]);
            fixed += baseline.fixed;
            broken += baseline.broken;
        }
        Gain { accuracy: interval::difference(both), fixed, broken }
    }
}
