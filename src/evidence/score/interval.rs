//! 95 % intervals by resampling documents, since the fields of one document fail together.
//!
//! Resampling alone would call three right documents a sure 100 %. So two documents of the mean size are added, one all right and
//! one all wrong. They widen the interval of a few labels, and are lost among many.

use foldhash::HashMap;

use super::Estimate;
use crate::base::{limits, work};

/// The same counts always get the same interval.
const SEED: u64 = 1;

/// Remembers its intervals: the keys of a map can be thousands of fields with the same few counts.
#[derive(Default)]
pub struct Resampler(HashMap<Vec<[usize; 2]>, Estimate>);

impl Resampler {
    /// From each document's right fields and all its fields.
    pub fn share(&mut self, mut documents: Vec<[usize; 2]>) -> Estimate {
        work::charge(20 + 5 * documents.len() as u64);
        documents.retain(|[_, total]| *total > 0);
        documents.sort_unstable();
        let resample =
            |documents: &Vec<_>| estimate(documents, [[1.0, 1.0], [0.0, 1.0]], |[right, total]| right / total, 0.0);
        *self.0.entry(documents).or_insert_with_key(resample)
    }
}

/// From each document's right fields and all its fields, first in the run and then in the baseline.
pub fn difference(mut documents: Vec<[usize; 4]>) -> Estimate {
    documents.retain(|[_, total, _, before]| total + before > 0);
    documents.sort_unstable();
    let share = |right: f64, total: f64| if total > 0.0 { right / total } else { 1.0 };
    let gain =
        |[right, total, right_before, total_before]: [f64; 4]| share(right, total) - share(right_before, total_before);
    estimate(&documents, [[1.0, 1.0, 0.0, 1.0], [0.0, 1.0, 1.0, 1.0]], gain, -1.0)
}

fn add<const N: usize>(sum: [f64; N], more: &[f64; N]) -> [f64; N] {
    std::array::from_fn(|column| sum[column] + more[column])
}

/// `extremes` are the two added documents, for a size of one field. `least` is the lowest that the statistic can be.
fn estimate<const N: usize>(
    documents: &[[usize; N]],
    extremes: [[f64; N]; 2],
    statistic: impl Fn([f64; N]) -> f64,
    least: f64,
) -> Estimate {
    if documents.is_empty() {
        return Estimate { value: None, interval: [least, 1.0] };
    }
    let mut units: Vec<_> = documents.iter().map(|counts| counts.map(|count| count as f64)).collect();
    let sums = units.iter().fold([0.0; N], add);
    let mean_size = (sums[1] / units.len() as f64).max(1.0);
    units.extend(extremes.map(|extreme| extreme.map(|count| count * mean_size)));

    let mut dice = fastrand::Rng::with_seed(SEED);
    if units.len() > limits::RESAMPLED_BATCHES {
        dice.shuffle(&mut units);
        let batch = |first: usize| units[first..].iter().step_by(limits::RESAMPLED_BATCHES).fold([0.0; N], add);
        units = (0..limits::RESAMPLED_BATCHES).map(batch).collect();
    }
    work::charge((limits::RESAMPLES * (12 + units.len()) / 4) as u64);
    let mut resampled = Vec::with_capacity(limits::RESAMPLES);
    for _ in 0..limits::RESAMPLES {
        let drawn = (0..units.len()).map(|_| &units[dice.u32(..units.len() as u32) as usize]);
        resampled.push(statistic(drawn.fold([0.0; N], add)));
    }
    resampled.sort_by(f64::total_cmp);
    let (value, tail) = (statistic(sums), limits::RESAMPLES / 40);
    Estimate {
        value: Some(value),
        interval: [resampled[tail].min(value), resampled[limits::RESAMPLES - 1 - tail].max(value)],
    }
}
