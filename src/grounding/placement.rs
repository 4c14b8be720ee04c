//! Chooses among a value's occurrences: the one among the other values of its object, then an exact one.
//!
//! For `[{"item": "oak", "boxes": 2}, {"item": "elm", "boxes": 2}]` in `elm 2⏎oak 2`:
//!
//! 1. `item` tells the rows apart best, so it is the *key column*. Each row's key is placed first, as its *anchor*.
//! 2. `rows` works out from the anchors that a row is a line.
//! 3. Each other value takes an occurrence in its own row, so oak gets the second 2.
//!
//! An object that is no row places its rarest value first, and the others near it. A *window* is the part of the source
//! where a group's values are expected; a value that is not in it is looked for everywhere.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::Found;
use super::occurrences::{Occurrence, around, within};
use super::rows::{self, Coverage, Row};
use super::targets::{Collected, Column, Group, Sought};
use crate::base::work;

/// Occurrences on each side of a place that are weighed. This keeps the time linear.
const NEAREST: usize = 6;
/// Values of one object that are weighed to place another.
const SIBLINGS: usize = 12;
/// Lines or sentences that the values of one object are expected to spread over.
const SPREAD: usize = 4;

pub fn place(collected: &Collected<'_>, occurrences: &[Vec<Occurrence>], context: &str) -> Vec<Option<Found>> {
    let mut placer = Placer {
        collected,
        occurrences,
        context,
        taken: BTreeMap::new(),
        exact_first: HashMap::default(),
        found: vec![None; collected.targets.len()],
    };
    placer.lone_object(&collected.root, &(0..context.len()));
    placer.found
}

struct Placer<'p> {
    collected: &'p Collected<'p>,
    occurrences: &'p [Vec<Occurrence>],
    context: &'p str,
    /// The end of each span that some value has been given, by its start.
    taken: BTreeMap<usize, usize>,
    /// The candidates of a list's value in a window. Many lists may share them.
    exact_first: HashMap<(usize, Range<usize>), Vec<&'p Occurrence>>,
    found: Vec<Option<Found>>,
}

/// A row of a table, and the occurrence that it is found by.
struct Anchored<'p> {
    group: &'p Group,
    anchor: &'p Occurrence,
}

// What speaks against an occurrence, the weightiest first. The least is taken. A unit is a line or a sentence.

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AnchorCost {
    is_taken: bool,
    far_siblings: usize,
    siblings_in_other_units: usize,
    is_inexact: bool,
    /// It stands before the previous row's.
    goes_back: bool,
    start: usize,
}

/// For a field of an object that is no row, counted from the nearest field that has its place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FieldCost {
    is_taken: bool,
    units_away: Option<usize>,
    is_inexact: bool,
    bytes_away: Option<usize>,
}

/// For a field of a row, counted from its anchor.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CellCost {
    is_taken: bool,
    units_outside_row: usize,
    /// The other rows have this column on the other side of their anchor.
    is_on_other_side: bool,
    is_inexact: bool,
    bytes_away: usize,
}

impl<'p> Placer<'p> {
    fn all(&self, target: usize) -> &'p [Occurrence] {
        &self.occurrences[self.collected.targets[target].value]
    }

    /// Those in the window, if it has any.
    fn candidates(&self, target: usize, window: &Range<usize>) -> &'p [Occurrence] {
        Some(within(self.all(target), window)).filter(|inside| !inside.is_empty()).unwrap_or(self.all(target))
    }

    fn column(&self, target: usize) -> Column {
        self.collected.targets[target].column
    }

    fn is_taken(&self, occurrence: &Occurrence) -> bool {
        work::charge(6);
        self.taken.range(..occurrence.span.end).next_back().is_some_and(|(_, end)| *end > occurrence.span.start)
    }

    fn give(&mut self, target: usize, Occurrence { span, exact, .. }: &Occurrence, is_out_of_place: bool) {
        self.taken.entry(span.start).and_modify(|end| *end = span.end.max(*end)).or_insert(span.end);
        self.found[target] = Some(Found { exact: *exact, span: span.clone(), is_out_of_place });
    }

    /// The fields that occur and have no place yet, the rarest first.
    fn unplaced(&self, group: &Group, window: &Range<usize>) -> Vec<usize> {
        let is_open = |field: &usize| self.found[*field].is_none() && !self.all(*field).is_empty();
        let mut fields: Vec<_> = group.fields.iter().copied().filter(is_open).collect();
        fields.sort_by_cached_key(|field| self.candidates(*field, window).len());
        fields
    }

    fn nested(&mut self, group: &'p Group, window: &Range<usize>) {
        for table in group.tables.iter() {
            match table.as_slice() {
                [only] => self.lone_object(only, window),
                rows => self.table(rows, window),
            }
        }
        group.lists.iter().for_each(|list| self.list(list, window));
    }

    /// Equal values take successive occurrences, exact ones first. When those run out, they start over.
    fn list(&mut self, targets: &[usize], window: &Range<usize>) {
        let mut turns = HashMap::<usize, usize>::default();
        for &target in targets {
            let (value, candidates) = (self.collected.targets[target].value, self.candidates(target, window));
            let ordered = self.exact_first.entry((value, window.clone())).or_insert_with(|| {
                work::charge(2 * candidates.len() as u64);
                let mut ordered: Vec<_> = candidates.iter().collect();
                ordered.sort_by_key(|occurrence| !occurrence.exact);
                ordered
            });
            let turn = turns.entry(value).or_default();
            if let Some(occurrence) = turn.checked_rem(ordered.len()).map(|index| ordered[index]) {
                self.give(target, occurrence, false);
            }
            *turn += 1;
        }
    }

    /// Its tables go first, so that a total does not take the amount of a row.
    fn lone_object(&mut self, group: &'p Group, window: &Range<usize>) {
        self.nested(group, window);
        let fields = self.unplaced(group, window);
        let mut placed: Vec<&Occurrence> = Vec::new();
        for &field in fields.iter() {
            let candidates = self.candidates(field, window);
            let best = if placed.is_empty() {
                self.anchor(field, &fields, window, window.start)
            } else {
                let near = placed.iter().flat_map(|sibling| around(candidates, sibling.span.start, NEAREST));
                near.min_by_key(|occurrence| {
                    let units = placed.iter().map(|sibling| sibling.unit.abs_diff(occurrence.unit)).min();
                    let bytes = placed.iter().map(|sibling| sibling.span.start.abs_diff(occurrence.span.start)).min();
                    FieldCost {
                        is_taken: self.is_taken(occurrence),
                        units_away: units.min(Some(SPREAD)),
                        is_inexact: !occurrence.exact,
                        bytes_away: bytes,
                    }
                })
            };
            if let Some(best) = best {
                self.give(field, best, false);
            }
            placed.extend(best.filter(|_| placed.len() < SIBLINGS));
        }
    }

    /// The occurrence of `field` that has the most `siblings` near it; of equal ones, the next from `after` on.
    fn anchor(&self, field: usize, siblings: &[usize], window: &Range<usize>, after: usize) -> Option<&'p Occurrence> {
        let candidates = self.candidates(field, window);
        if candidates.len() < 2 {
            return candidates.first();
        }
        let others = || {
            siblings
                .iter()
                .filter(|sibling| **sibling != field)
                .take(SIBLINGS)
                .map(|sibling| self.candidates(*sibling, window))
        };
        let rarest = others().next().unwrap_or_default().iter().take(NEAREST);
        let by_rarest = rarest.flat_map(|sibling| around(candidates, sibling.span.start, 1));
        let next = &candidates[candidates.partition_point(|occurrence| occurrence.span.start < after)..];
        next.iter().take(NEAREST).chain(candidates.iter().take(NEAREST)).chain(by_rarest).min_by_key(|occurrence| {
            let distance = |other| {
                around(other, occurrence.span.start, 1).iter().map(|near| near.unit.abs_diff(occurrence.unit)).min()
            };
            let (apart, far) = others().filter_map(distance).fold((0, 0), |(apart, far), units| {
                (apart + usize::from(units > 0), far + usize::from(units > SPREAD))
            });
            AnchorCost {
                is_taken: self.is_taken(occurrence),
                far_siblings: far,
                siblings_in_other_units: apart,
                is_inexact: !occurrence.exact,
                goes_back: occurrence.span.start < after,
                start: occurrence.span.start,
            }
        })
    }

    /// The column that tells the rows apart best. Text does so better than a number.
    fn key_column(&self, groups: &[Group], window: &Range<usize>) -> Option<Column> {
        let mut merits = indexmap::IndexMap::<Column, usize>::new();
        for &field in groups.iter().flat_map(|group| &group.fields) {
            let is_text = matches!(self.collected.values[self.collected.targets[field].value], Sought::Text(_));
            let merit: usize = if is_text { 1000 } else { 400 };
            *merits.entry(self.column(field)).or_default() +=
                merit.checked_div(self.candidates(field, window).len()).unwrap_or(0);
        }
        merits.into_iter().rev().max_by_key(|(_, merit)| *merit).map(|(column, _)| column)
    }

    fn table(&mut self, groups: &'p [Group], window: &Range<usize>) {
        let key = self.key_column(groups, window);
        let (mut anchored, mut unanchored) = (Vec::<Anchored<'p>>::new(), Vec::new());
        for group in groups {
            work::charge(20);
            let fields = self.unplaced(group, window);
            let after = anchored.last().map_or(window.start, |previous| previous.anchor.span.end);
            // Without its key, a row is found only by a value that occurs once.
            let is_unique = |field: &&usize| self.candidates(**field, window).len() == 1;
            let field =
                fields.iter().find(|field| Some(self.column(**field)) == key).or(fields.first().filter(is_unique));
            let anchor = field.and_then(|field| Some((*field, self.anchor(*field, &fields, window, after)?)));
            match anchor.filter(|(_, anchor)| !self.is_taken(anchor)) {
                Some((field, anchor)) => {
                    self.give(field, anchor, false);
                    anchored.push(Anchored { group, anchor });
                }
                None => unanchored.push(group),
            }
        }
        anchored.sort_by_key(|row| row.anchor.span.start);
        match anchored.as_slice() {
            [] => {}
            [Anchored { group, anchor }] => {
                self.cells(
                    &anchored[0],
                    &Row { whole: window.clone(), core: anchor.span.clone() },
                    &HashMap::default(),
                );
                self.lone_object(group, window);
            }
            _ => self.rows(&anchored),
        }
        unanchored.into_iter().for_each(|group| self.lone_object(group, window));
    }

    fn rows(&mut self, anchored: &[Anchored<'p>]) {
        let anchors: Vec<_> = anchored.iter().map(|row| row.anchor.span.clone()).collect();
        let open = |row: usize| {
            anchored[row]
                .group
                .fields
                .iter()
                .filter(|field| self.found[**field].is_none() && !self.all(**field).is_empty())
        };
        let coverage = |row, range: &Range<usize>| Coverage {
            in_row: open(row).filter(|field| !within(self.all(**field), range).is_empty()).count(),
            values: open(row).count(),
        };
        let layout = rows::layout(self.context, &anchors, coverage);
        // How many more rows have a column after their anchor than before it.
        let mut sides = HashMap::<Column, isize>::default();
        for (index, row) in layout.rows.iter().enumerate() {
            for &field in open(index) {
                if let [only] = within(self.all(field), &row.core) {
                    *sides.entry(self.column(field)).or_default() +=
                        if only.span.start > anchors[index].start { 1 } else { -1 };
                }
            }
        }
        anchored.iter().zip(&layout.rows).for_each(|(anchored, row)| self.cells(anchored, row, &sides));
        self.strays(anchored, &layout);
    }

    /// Places the fields that do not occur in their own row, and then what each row holds in turn.
    fn strays(&mut self, anchored: &[Anchored<'p>], layout: &rows::TableLayout) {
        let is_in_a_row = |occurrence: &&Occurrence| {
            work::charge(4);
            let before = &layout.rows[..layout.rows.partition_point(|row| row.core.start <= occurrence.span.start)];
            before.last().is_some_and(|row| row.core.contains(&occurrence.span.start))
        };
        // A value may be stated once for all rows, as a currency is.
        let mut outside = HashMap::default();
        for (Anchored { group, anchor }, row) in anchored.iter().zip(&layout.rows) {
            for field in self.unplaced(group, &row.whole) {
                let all = self.all(field);
                let shared = *outside
                    .entry(self.collected.targets[field].value)
                    .or_insert_with(|| all.iter().find(|one| !is_in_a_row(one)));
                let nearest = around(all, anchor.span.start, 1)
                    .iter()
                    .min_by_key(|near| near.span.start.abs_diff(anchor.span.start));
                let best = if layout.is_clear { shared.or(nearest) } else { nearest };
                if let Some(best) = best {
                    self.give(field, best, layout.is_clear && shared.is_none());
                }
            }
            self.nested(group, &row.whole);
        }
    }

    /// Places the fields that occur in their own row.
    fn cells(&mut self, Anchored { group, anchor }: &Anchored<'p>, row: &Row, sides: &HashMap<Column, isize>) {
        for field in self.unplaced(group, &row.whole) {
            let side = sides.get(&self.column(field)).copied().unwrap_or_default();
            let best = around(within(self.all(field), &row.whole), anchor.span.start, NEAREST).iter().min_by_key(
                |occurrence| {
                    let start = occurrence.span.start;
                    let is_on_other_side = side != 0 && (side > 0) != (start > anchor.span.start);
                    let units = if row.core.contains(&start) { 0 } else { 1 + occurrence.unit.abs_diff(anchor.unit) };
                    CellCost {
                        is_taken: self.is_taken(occurrence),
                        units_outside_row: units,
                        is_on_other_side,
                        is_inexact: !occurrence.exact,
                        bytes_away: start.abs_diff(anchor.span.start),
                    }
                },
            );
            if let Some(best) = best {
                self.give(field, best, false);
            }
        }
    }
}
