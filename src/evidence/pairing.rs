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

/// The digests of a row's fields, sorted. One that stands twice in the row's own lists is there twice.
#[derive(Clone, Default)]
pub struct Features(Vec<u64>);

impl Features {
    pub fn of<'a>(row: &'a Node<'a>) -> Self {
        let mut digests = Vec::with_capacity(row.fields);
        row.for_each_scalar(&mut |scalar| digests.extend((scalar.fields > 0).then_some(scalar.digest)));
        work::charge(10 + 2 * digests.len() as u64);
        digests.sort_unstable();
        Self(digests)
    }

    /// Adds those of another reading of the same row.
    pub fn absorb(&mut self, other: &Self) {
        work::charge((self.0.len() + other.0.len()) as u64);
        let new: Vec<_> = other.0.iter().filter(|digest| self.0.binary_search(digest).is_err()).copied().collect();
        self.0.extend(new);
        self.0.sort_unstable();
    }

    fn shared(&self, other: &Self) -> usize {
        work::charge(1 + (self.0.len() + other.0.len()) as u64 / 4);
        let (mut ours, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(ours), other.0.get(theirs)) {
            shared += usize::from(a == b);
            ours += usize::from(a <= b);
            theirs += usize::from(a >= b);
        }
        shared
    }
}

/// For each row of `left`, its row of `right`. Rows that share nothing are no pair.
pub fn pair(left: &[Features], right: &[Features]) -> Vec<Option<usize>> {
    let mut pairing = Pairing { left, right, partners: vec![None; left.len()], is_taken: vec![false; right.len()] };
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

    fn join(&mut self, left: usize, right: usize) {
        (self.partners[left], self.is_taken[right]) = (Some(right), true);
    }

    /// Pairs the rows that are equal in the features which count, in their order.
    fn pair_equal(&mut self, counts: impl Fn(&u64) -> bool) {
        let key = |features: &Features| -> Vec<u64> {
            work::charge(15 + 2 * features.0.len() as u64);
            features.0.iter().copied().filter(&counts).collect()
        };
        let [lefts, rights] = self.unpaired();
        let mut waiting = HashMap::<Vec<u64>, VecDeque<usize>>::default();
        for right in rights {
            waiting.entry(key(&self.right[right])).or_default().push_back(right);
        }
        waiting.remove(&Vec::new());
        for left in lefts {
            if let Some(right) = waiting.get_mut(&key(&self.left[left])).and_then(VecDeque::pop_front) {
                self.join(left, right);
            }
        }
    }

    /// A value that the other side has nowhere cannot be shared. Without those, a column that is wrong throughout leaves equal rows.
    fn pair_equal_where_comparable(&mut self, lefts: &[usize], rights: &[usize]) {
        let [ours, theirs] = [(lefts, self.left), (rights, self.right)].map(|(rows, features)| {
            rows.iter().flat_map(|row| &features[*row].0).inspect(|_| work::charge(3)).copied().collect::<HashSet<_>>()
        });
        self.pair_equal(|digest| ours.contains(digest) && theirs.contains(digest));
    }

    fn pair_by_rare_values(&mut self) {
        let [lefts, rights] = self.unpaired();
        let mut rows_with = HashMap::<u64, Vec<usize>>::default();
        for right in rights {
            work::charge(10 * self.right[right].0.len() as u64);
            for digest in &self.right[right].0 {
                rows_with.entry(*digest).or_default().push(right);
            }
        }
        let mut offers = Vec::new();
        for left in lefts {
            work::charge(20 + 4 * self.left[left].0.len() as u64);
            let mut postings: Vec<_> = self.left[left].0.iter().filter_map(|digest| rows_with.get(digest)).collect();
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
            let offer =
                |right: usize| (Reverse(self.left[left].shared(&self.right[right])), left.abs_diff(right), left, right);
            let mut own: Vec<_> = candidates.into_iter().map(offer).collect();
            // Only its best offers stand. A row that loses them all looks again in the next round.
            let most = own.iter().map(|offer| offer.0).min();
            own.retain(|offer| Some(offer.0) == most);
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
            match self.left[left].shared(&self.right[right]) {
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
