//! Which row of one list is which of another, whatever their order: the pairs that share the most fields.
//!
//! The exact method takes cubic time. So equal rows are paired first, which an exact solution would do too. If many
//! are left, each is compared only with the few that have its rarest values.

use std::cmp::Reverse;
use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use super::node::Node;
use crate::base::{limits, work};

/// What a row can share with another, sorted. A value that stands twice in the row's own lists is there twice.
#[derive(Clone, Default)]
pub struct Features(pub Vec<Feature>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    pub digest: u64,
    /// The same wherever the digest stands.
    pub weight: u32,
}

impl Features {
    /// Its fields, which all weigh the same.
    pub fn of<'a>(row: &'a Node<'a>) -> Self {
        let mut features = Vec::with_capacity(row.fields);
        row.for_each_scalar(&mut |scalar| {
            if scalar.fields > 0 {
                features.push(Feature { digest: scalar.digest, weight: 1 });
            }
        });
        work::charge(10 + 4 * features.len() as u64);
        features.sort_unstable();
        Self(features)
    }

    /// Adds those of another reading of the same row.
    pub fn absorb(&mut self, other: &Self) {
        work::charge((self.0.len() + other.0.len()) as u64);
        let new: Vec<_> = other.0.iter().filter(|feature| self.0.binary_search(feature).is_err()).copied().collect();
        self.0.extend(new);
        self.0.sort_unstable();
    }

    pub fn weight(&self) -> usize {
        self.0.iter().map(|feature| feature.weight as usize).sum()
    }

    /// The weight of what both have.
    pub fn shared(&self, other: &Self) -> usize {
        work::charge(1 + (self.0.len() + other.0.len()) as u64 / 4);
        let (mut ours, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(ours), other.0.get(theirs)) {
            if a.digest == b.digest {
                shared += a.weight as usize;
            }
            ours += usize::from(a.digest <= b.digest);
            theirs += usize::from(a.digest >= b.digest);
        }
        shared
    }

    fn digests(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|feature| feature.digest)
    }
}

/// For each row of `left`, its row of `right`. Rows that share nothing are no pair.
pub fn pair(left: &[Features], right: &[Features]) -> Vec<Option<usize>> {
    pair_where(left, right, &|_, _, _| true)
}

/// The same for the rows of two lists, by their fields.
pub fn pair_rows<'a>(left: &'a [Node<'a>], right: &'a [Node<'a>]) -> Vec<Option<usize>> {
    if left.is_empty() || right.is_empty() {
        return vec![None; left.len()];
    }
    let [left, right] = [left, right].map(|rows| rows.iter().map(Features::of).collect::<Vec<_>>());
    pair(&left, &right)
}

/// The same, where `may_pair` allows it. That is given the two rows, and the weight that they share.
pub fn pair_where(
    left: &[Features],
    right: &[Features],
    may_pair: &dyn Fn(usize, usize, usize) -> bool,
) -> Vec<Option<usize>> {
    let mut pairing =
        Pairing { left, right, may_pair, partners: vec![None; left.len()], is_taken: vec![false; right.len()] };
    pairing.pair_equal(|_| true);
    loop {
        let [lefts, rights] = pairing.unpaired();
        if lefts.len() * rights.len() <= limits::EXACT_PAIRS {
            pairing.pair_exactly(&lefts, &rights);
            return pairing.partners;
        }
        pairing.pair_equal_where_comparable(&lefts, &rights);
        pairing.pair_by_rare_values();
        if pairing.unpaired()[0].len() == lefts.len() {
            return pairing.partners;
        }
    }
}

struct Pairing<'p> {
    left: &'p [Features],
    right: &'p [Features],
    may_pair: &'p dyn Fn(usize, usize, usize) -> bool,
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairing<'_> {
    fn unpaired(&self) -> [Vec<usize>; 2] {
        work::charge(10 + (self.left.len() + self.right.len()) as u64 / 2);
        let lefts = (0..self.left.len()).filter(|row| self.partners[*row].is_none() && !self.left[*row].0.is_empty());
        let rights = (0..self.right.len()).filter(|row| !self.is_taken[*row] && !self.right[*row].0.is_empty());
        [lefts.collect(), rights.collect()]
    }

    /// Zero for rows that are no pair.
    fn merit(&self, left: usize, right: usize) -> usize {
        match self.left[left].shared(&self.right[right]) {
            shared if shared > 0 && (self.may_pair)(left, right, shared) => shared,
            _ => 0,
        }
    }

    fn join(&mut self, left: usize, right: usize) {
        (self.partners[left], self.is_taken[right]) = (Some(right), true);
    }

    /// Pairs the rows that are equal in the features which count, in their order.
    fn pair_equal(&mut self, counts: impl Fn(&u64) -> bool) {
        let key = |features: &Features| -> Vec<u64> {
            work::charge(15 + 2 * features.0.len() as u64);
            features.digests().filter(&counts).collect()
        };
        let [lefts, rights] = self.unpaired();
        let mut waiting = HashMap::<Vec<u64>, VecDeque<usize>>::default();
        for right in rights {
            waiting.entry(key(&self.right[right])).or_default().push_back(right);
        }
        waiting.remove(&Vec::new());
        for left in lefts {
            let equals = waiting.get_mut(&key(&self.left[left]));
            if let Some(right) = equals.and_then(|rows| rows.pop_front_if(|right| self.merit(left, *right) > 0)) {
                self.join(left, right);
            }
        }
    }

    /// A value that the other side has nowhere cannot be shared. Without those, a column that is wrong throughout leaves equal rows.
    fn pair_equal_where_comparable(&mut self, lefts: &[usize], rights: &[usize]) {
        let [ours, theirs] = [(lefts, self.left), (rights, self.right)].map(|(rows, features)| {
            rows.iter().flat_map(|row| features[*row].digests()).inspect(|_| work::charge(3)).collect::<HashSet<_>>()
        });
        self.pair_equal(|digest| ours.contains(digest) && theirs.contains(digest));
    }

    fn pair_by_rare_values(&mut self) {
        let [lefts, rights] = self.unpaired();
        let mut rows_with = HashMap::<u64, Vec<usize>>::default();
        for right in rights {
            work::charge(10 * self.right[right].0.len() as u64);
            for digest in self.right[right].digests() {
                rows_with.entry(digest).or_default().push(right);
            }
        }
        let mut offers = Vec::new();
        for left in lefts {
            work::charge(20 + 4 * self.left[left].0.len() as u64);
            let mut postings: Vec<_> = self.left[left].digests().filter_map(|digest| rows_with.get(&digest)).collect();
            postings.sort_by_key(|rows| rows.len());
            let mut candidates = Vec::new();
            for rows in postings {
                // Of a common value, the rows that stand nearest.
                let room = limits::PAIRING_CANDIDATES - candidates.len();
                let start = rows
                    .partition_point(|row| *row < left)
                    .saturating_sub(room / 2)
                    .min(rows.len().saturating_sub(room));
                candidates.extend(rows[start..].iter().take(room));
            }
            let offer = |right: usize| (Reverse(self.merit(left, right)), left.abs_diff(right), left, right);
            let mut own: Vec<_> = candidates.into_iter().map(offer).collect();
            // Only its best offers stand. A row that loses them all looks again in the next round.
            let most = own.iter().map(|offer| offer.0).min();
            own.retain(|offer| Some(offer.0) == most && offer.0 != Reverse(0));
            offers.append(&mut own);
        }
        work::charge(5 * offers.len() as u64);
        offers.sort_unstable();
        for (_, _, left, right) in offers {
            if self.partners[left].is_none() && !self.is_taken[right] {
                self.join(left, right);
            }
        }
    }

    /// The Hungarian method. Of equally good pairings it takes the one that moves rows the least.
    fn pair_exactly(&mut self, lefts: &[usize], rights: &[usize]) {
        let (fewer, more) = (lefts.len().min(rights.len()), lefts.len().max(rights.len()));
        if fewer == 0 {
            return;
        }
        work::charge(50 + (fewer * fewer * more / 8) as u64);
        let longest = self.left.len().max(self.right.len());
        // The method wants no more rows than columns.
        let rows_at = |row: usize, column: usize| {
            if lefts.len() == fewer { (lefts[row], rights[column]) } else { (lefts[column], rights[row]) }
        };
        let weights = Matrix::from_fn(fewer, more, |(row, column)| {
            let (left, right) = rows_at(row, column);
            match self.merit(left, right) {
                0 => 0,
                shared => (shared * fewer * longest + longest - left.abs_diff(right)) as i64,
            }
        });
        for (row, column) in kuhn_munkres(&weights).1.into_iter().enumerate() {
            if weights[(row, column)] > 0 {
                let (left, right) = rows_at(row, column);
                self.join(left, right);
            }
        }
    }
}
