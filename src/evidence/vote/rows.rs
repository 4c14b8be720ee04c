//! Which rows of several answers' lists are one row.
//!
//! ```text
//! answer 0   oak 2 EUR   elm 5 EUR
//! answer 1   oak 2 EUR               ash 7 EUR
//! answer 2   oak 3 EUR   elm 5 EUR   ash 7 EUR
//! ```
//!
//! Equal rows are one. Of the others, those are one that share a rare value, as `oak 2` and `oak 3` do. `elm` and `ash` share
//! only what every row has. They could not be one in any case, since one answer lists both.

use std::ops::Range;

use foldhash::HashMap;

use crate::base::work;
use crate::evidence::node::{Node, side_by_side};
use crate::evidence::pairing::{self, Feature, Features};
use crate::grounding::digest_of;

/// The weight of a value that one row of a list has. One that several have weighs their share of that.
const UNIQUE: u32 = 1 << 10;

/// One row, as each answer has it.
pub struct AlignedRow<'a> {
    pub readings: Vec<Option<&'a Node<'a>>>,
}

impl<'a> AlignedRow<'a> {
    fn first(&self) -> Option<&'a Node<'a>> {
        self.readings.iter().flatten().next().copied()
    }

    fn holders(&self) -> usize {
        self.readings.iter().flatten().count()
    }

    fn shares_an_answer_with(&self, other: &Self) -> bool {
        self.readings.iter().zip(&other.readings).any(|(ours, theirs)| ours.is_some() && theirs.is_some())
    }
}

struct Alignment<'l, 'a> {
    lists: &'l [&'a [Node<'a>]],
    /// One that has become a part of another has no readings.
    rows: Vec<AlignedRow<'a>>,
    /// For each list and item, its row.
    row_of: Vec<Vec<usize>>,
}

/// The rows of all the lists, in the order of the first. A row that it lacks follows the one that it follows in its own list.
pub fn aligned<'a>(lists: &[&'a [Node<'a>]]) -> Vec<AlignedRow<'a>> {
    let mut alignment = Alignment { lists, rows: Vec::new(), row_of: Vec::new() };
    alignment.add_equal_rows();
    if alignment.rows.iter().all(|row| row.holders() == lists.len()) {
        return alignment.rows;
    }
    let rarity = Rarity::of(lists);
    for later in 1..lists.len() {
        alignment.pair_similar_rows(later, &rarity);
    }
    with_rival_forms_as_one(alignment.in_order(), &rarity)
}

impl<'a> Alignment<'_, 'a> {
    fn add_equal_rows(&mut self) {
        let mut by_digest = HashMap::<u64, Vec<usize>>::default();
        for (answer, list) in self.lists.iter().enumerate() {
            // The second of two equal rows is the second in each answer.
            let mut seen = HashMap::<u64, usize>::default();
            let mut row_of = Vec::with_capacity(list.len());
            for item in *list {
                work::charge(40 + 4 * self.lists.len() as u64);
                let (equals, turn) = (by_digest.entry(item.digest).or_default(), seen.entry(item.digest).or_default());
                let is_same =
                    |row: &usize| item.fields > 0 && self.rows[*row].first().is_some_and(|first| first.is_same(item));
                let row = equals.get(*turn).copied().filter(is_same).unwrap_or_else(|| {
                    if *turn == equals.len() {
                        equals.push(self.rows.len());
                    }
                    self.rows.push(AlignedRow { readings: vec![None; self.lists.len()] });
                    self.rows.len() - 1
                });
                *turn += 1;
                self.rows[row].readings[answer] = Some(item);
                row_of.push(row);
            }
            self.row_of.push(row_of);
        }
    }

    /// Pairs the rows that first come in this list with those of earlier lists.
    fn pair_similar_rows(&mut self, later: usize, rarity: &Rarity) {
        work::charge(self.rows.len() as u64);
        let (mut earlier_rows, mut new_rows) = (Vec::new(), Vec::new());
        for (position, row) in self.rows.iter().enumerate() {
            match (row.readings[..later].iter().any(Option::is_some), row.readings[later]) {
                (true, None) => earlier_rows.push(position),
                (false, Some(_)) => new_rows.push(position),
                _ => {}
            }
        }
        let [new, earlier] = [&new_rows, &earlier_rows]
            .map(|rows| rows.iter().map(|row| rarity.features(&self.rows[*row])).collect::<Vec<_>>());
        let may_pair = |left: usize, right: usize, shared: usize| {
            let is_telling = 2 * shared >= (UNIQUE as usize).min(new[left].weight()).min(earlier[right].weight());
            is_telling && may_be_one(&self.rows[new_rows[left]], &self.rows[earlier_rows[right]], rarity)
        };
        for (row, partner) in new_rows.iter().zip(pairing::pair_where(&new, &earlier, &may_pair)) {
            let Some(partner) = partner.map(|partner| earlier_rows[partner]) else { continue };
            for answer in later..self.lists.len() {
                if let Some(item) = self.rows[*row].readings[answer].take() {
                    self.rows[partner].readings[answer] = Some(item);
                    self.row_of[answer][item.index()] = partner;
                }
            }
        }
    }

    fn in_order(mut self) -> Vec<AlignedRow<'a>> {
        let (mut order, mut position_of) = (Vec::<usize>::new(), vec![None; self.rows.len()]);
        // The longer a list, the more it says of which row follows which.
        self.row_of[1..].sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        for rows in &self.row_of {
            work::charge(4 * (order.len() + rows.len()) as u64);
            // The new rows that go before the first known row, and those after each.
            let mut inserted = vec![Vec::new(); order.len() + 1];
            let mut gap = if rows.iter().any(|row| position_of[*row].is_some()) { 0 } else { order.len() };
            for row in rows {
                match position_of[*row] {
                    Some(position) => gap = position + 1,
                    None => inserted[gap].push(*row),
                }
            }
            let mut known = order.into_iter();
            order = inserted.into_iter().flat_map(|new| new.into_iter().chain(known.next())).collect();
            for (position, row) in order.iter().enumerate() {
                position_of[*row] = Some(position);
            }
        }
        order.into_iter().map(|row| AlignedRow { readings: std::mem::take(&mut self.rows[row].readings) }).collect()
    }
}

fn may_be_one(ours: &AlignedRow<'_>, theirs: &AlignedRow<'_>, rarity: &Rarity) -> bool {
    let stand_apart = ours.first().zip(theirs.first()).is_some_and(|(ours, theirs)| rarity.stand_apart(ours, theirs));
    !ours.shares_an_answer_with(theirs) && !stand_apart
}

/// Where each answer has one row of its own between the same two rows, as `Kai Moe`, `K. Moe` and `Moe, Kai`, those are forms
/// of one row. Else a vote would drop what every answer gives.
fn with_rival_forms_as_one<'a>(rows: Vec<AlignedRow<'a>>, rarity: &Rarity) -> Vec<AlignedRow<'a>> {
    let answers = rows.first().map_or(0, |row| row.readings.len());
    let (mut aligned, mut run) = (Vec::with_capacity(rows.len()), Vec::new());
    for row in rows.into_iter().map(Some).chain([None]) {
        match row {
            Some(row) if 2 * row.holders() <= answers => run.push(row),
            row => {
                if are_rival_forms(&run, answers, rarity) {
                    let reading = |answer: usize| run.iter().find_map(|form: &AlignedRow<'a>| form.readings[answer]);
                    run = vec![AlignedRow { readings: (0..answers).map(reading).collect() }];
                }
                aligned.append(&mut run);
                aligned.extend(row);
            }
        }
    }
    aligned
}

fn are_rival_forms(run: &[AlignedRow<'_>], answers: usize, rarity: &Rarity) -> bool {
    let is_one_of_each = run.iter().map(AlignedRow::holders).sum::<usize>() == answers;
    if !is_one_of_each || run.iter().any(|form| form.first().is_none_or(|first| first.fields == 0)) {
        return false;
    }
    // Of two answers the first one's row stays in any case. The other's is its rival only if the source lacks one of them.
    let is_missing = |form: &AlignedRow<'_>| {
        form.first().is_some_and(|first| first.is_missing() || first.children.iter().any(Node::is_missing))
    };
    let may_all_be_one =
        (1..run.len()).all(|later| run[..later].iter().all(|form| may_be_one(form, &run[later], rarity)));
    may_all_be_one && (answers > 2 || run.iter().any(is_missing))
}

/// How well each value, and each place in the source, tells a row from the others.
struct Rarity {
    weights: HashMap<u64, u32>,
}

/// What a row can share: the digests of its fields, and of where each starts and ends in the source.
fn marks_of<'a>(row: &'a Node<'a>) -> Vec<u64> {
    let mut marks = Vec::new();
    row.for_each_scalar(&mut |scalar| {
        marks.extend((scalar.fields > 0).then_some(scalar.digest));
        if let Some(place) = own_place(scalar) {
            marks.extend([digest_of((scalar.column, place.start)), digest_of((place.end, scalar.column, "end"))]);
        }
    });
    work::charge(10 + 6 * marks.len() as u64);
    marks.sort_unstable();
    marks
}

fn own_place(scalar: &Node<'_>) -> Option<Range<usize>> {
    scalar.found().filter(|found| !found.is_out_of_place).map(|found| found.span.bytes())
}

impl Rarity {
    fn of<'a>(lists: &[&'a [Node<'a>]]) -> Self {
        let mut weights = HashMap::<u64, u32>::default();
        for list in lists {
            let mut rows_with = HashMap::<u64, u32>::default();
            for row in *list {
                let mut marks = marks_of(row);
                marks.dedup();
                marks.into_iter().for_each(|mark| *rows_with.entry(mark).or_default() += 1);
            }
            let differ = list.iter().any(|row| row.digest != list[0].digest);
            for (mark, rows) in rows_with {
                work::charge(10);
                let weight = if differ && rows as usize == list.len() { 0 } else { (UNIQUE / rows).max(1) };
                weights.entry(mark).and_modify(|known| *known = weight.min(*known)).or_insert(weight);
            }
        }
        Self { weights }
    }

    fn weight(&self, mark: u64) -> u32 {
        self.weights.get(&mark).copied().unwrap_or_default()
    }

    fn features(&self, row: &AlignedRow<'_>) -> Features {
        let mut features = Features::default();
        for reading in row.readings.iter().flatten() {
            let weighted = marks_of(reading).into_iter().map(|digest| Feature { digest, weight: self.weight(digest) });
            features.absorb(&Features(weighted.filter(|feature| feature.weight > 0).collect()));
        }
        features
    }

    /// From the first to the last of the places that only this row of its list has.
    fn stretch<'a>(&self, row: &'a Node<'a>) -> Option<Range<usize>> {
        let mut stretch: Option<Range<usize>> = None;
        row.for_each_scalar(&mut |scalar| {
            let is_its_own = |place: &Range<usize>| self.weight(digest_of((scalar.column, place.start))) == UNIQUE;
            if let Some(place) = own_place(scalar).filter(is_its_own) {
                let known = stretch.get_or_insert(place.clone());
                *known = known.start.min(place.start)..known.end.max(place.end);
            }
        });
        stretch
    }

    /// Whether the source has two rows at different places. Where they only differ in what one lacks, the same values may
    /// have been found at two of their occurrences.
    fn stand_apart<'a>(&self, ours: &'a Node<'a>, theirs: &'a Node<'a>) -> bool {
        let Some((own, other)) = self.stretch(ours).zip(self.stretch(theirs)) else { return false };
        (own.end <= other.start || other.end <= own.start) && differ_in_found_value(ours, theirs)
    }
}

fn differ_in_found_value<'a>(ours: &'a Node<'a>, theirs: &'a Node<'a>) -> bool {
    if !ours.is_container() {
        return own_place(ours).is_some() && own_place(theirs).is_some() && !ours.is_same(theirs);
    }
    side_by_side(&[Some(ours), Some(theirs)]).iter().any(|member| match member.nodes[..] {
        [Some(ours), Some(theirs)] => differ_in_found_value(ours, theirs),
        _ => false,
    })
}
