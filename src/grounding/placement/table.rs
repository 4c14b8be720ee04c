//! Places the rows of a table: each row's anchor, then its cells, then what is stated once for several rows.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::groups::RowsStand;
use super::rows::{self, Coverage, Row, RowBounds};
use super::{NEAREST, Placer, SIBLINGS};
use crate::base::path::Path;
use crate::base::{limits, work};
use crate::grounding::layout::Separator;
use crate::grounding::occurrences::{Occurrence, around, within};
use crate::grounding::targets::{Column, Group, Sought};

/// Sections that a wide table may be printed in.
const SECTIONS: usize = 3;

/// A row of a table, and the occurrence that it is found by.
pub(super) struct Anchored<'p> {
    pub group: &'p Group,
    /// The target that the anchor is of.
    pub key: usize,
    pub anchor: &'p Occurrence,
}

/// What speaks against an occurrence for a field of a row, the weightiest first. It counts from the row's anchor.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CellCost {
    is_taken: bool,
    units_outside_row: usize,
    /// A blank line parts two records, also where the answer has no row for one of them.
    is_past_blank_line: bool,
    /// The other rows have this column on the other side of their anchor.
    is_on_other_side: bool,
    /// In a record of several lines, "None" may stand behind several names.
    lacks_name: bool,
    is_inexact: bool,
    bytes_away: usize,
}

/// For each column, how many more rows have it after their anchor than before it.
type Sides = HashMap<Column, isize>;

impl<'p> Placer<'p> {
    pub(super) fn table(&mut self, groups: &'p [Group], window: &Range<usize>) {
        let (headless, groups) = self.split_headless(groups, window);
        let (groups, footless) = self.split_footless(groups, window);
        let (anchored, unanchored) = self.anchor_rows(&groups.iter().collect::<Vec<_>>(), window);
        let mut window = window.clone();
        if let Some(group) = headless {
            let heading = anchored.first().map(|row| row.anchor.span.start).filter(|start| window.contains(start));
            self.lone_object(group, &(window.start..heading.unwrap_or(window.end)));
            window.start = heading.unwrap_or(window.start);
        }
        let footer = anchored.last().map(|row| row.anchor.span.end).filter(|end| window.contains(end));
        if let Some(group) = footless {
            self.lone_object(group, &(footer.unwrap_or(window.start)..window.end));
        }
        let window = &window;
        match anchored.as_slice() {
            [] => {}
            [only] => {
                self.cells(only, &Row { whole: window.clone(), core: only.anchor.span.clone() }, &Sides::default());
                self.lone_object(only.group, window);
            }
            _ => {
                let bounds = self.rows(&anchored, window, SECTIONS);
                for (anchored, row) in anchored.iter().zip(&bounds.rows) {
                    self.note_missing(anchored.group, row);
                }
                let side = if footless.is_some() {
                    RowsStand::Above
                } else {
                    self.where_rows_stand(&anchored, &bounds, window)
                };
                for (index, row) in anchored.iter().enumerate() {
                    let (wide, own) = (side.window(index, &anchored, &bounds, window), &bounds.rows[index].core);
                    // Records that the answer leaves out lie in the wide window too.
                    let mut items = row.group.lists.iter().flatten();
                    let is_all_in_row =
                        row.group.tables.is_empty() && items.all(|item| !within(self.all(*item), own).is_empty());
                    self.nested(row.group, if is_all_in_row && matches!(side, RowsStand::Above) { own } else { &wide });
                }
                self.check_groups(&anchored, side);
            }
        }
        for row in &anchored {
            self.note_restated(row, window);
        }
        self.note_repeated(&anchored, &unanchored);
        for group in unanchored {
            self.lone_object(group, window);
        }
    }

    /// The rows that have an anchor among their unplaced fields, in the order of the source, and the others.
    fn anchor_rows(&mut self, groups: &[&'p Group], window: &Range<usize>) -> (Vec<Anchored<'p>>, Vec<&'p Group>) {
        let key_column = self.key_column(groups, window);
        let (mut anchored, mut unanchored) = (Vec::<Anchored<'p>>::new(), Vec::new());
        for &group in groups {
            work::charge(20);
            let after = anchored.last().map_or(window.start, |previous| previous.anchor.span.end);
            match self.anchored(group, key_column, window, after) {
                Some(row) => {
                    self.give(row.key, row.anchor);
                    anchored.push(row);
                }
                None => unanchored.push(group),
            }
        }
        anchored.sort_by_key(|row| row.anchor.span.start);
        (anchored, unanchored)
    }

    /// The column that tells the rows apart best. Text does so better than a number.
    pub(super) fn key_column(&self, groups: &[&Group], window: &Range<usize>) -> Option<Column> {
        let fields = || groups.iter().flat_map(|group| self.open_fields(group));
        let mut sharing = HashMap::<(Column, usize), usize>::default();
        for field in fields() {
            *sharing.entry((self.column(field), self.value(field))).or_default() += 1;
        }
        let mut merits = indexmap::IndexMap::<Column, usize>::new();
        for field in fields() {
            let is_text = matches!(self.collected.values[self.value(field)], Sought::Text(_));
            let (places, rows) =
                (self.candidates(field, window).len(), sharing[&(self.column(field), self.value(field))]);
            // A heading has fewer places than rows, so it tells them apart least, however rare it is.
            let merit = if is_text { 1000 } else { 400 } * places.min(rows) / rows / places.max(rows);
            *merits.entry(self.column(field)).or_default() += merit;
        }
        merits.into_iter().rev().max_by_key(|(_, merit)| *merit).map(|(column, _)| column)
    }

    fn anchored(
        &self,
        group: &'p Group,
        key_column: Option<Column>,
        window: &Range<usize>,
        after: usize,
    ) -> Option<Anchored<'p>> {
        let fields = self.unplaced(group, window);
        let key = match fields.iter().find(|field| Some(self.column(**field)) == key_column) {
            Some(key) => *key,
            // Without its key, a row is found only by a value that occurs once.
            None => *fields.first().filter(|rarest| self.candidates(**rarest, window).len() == 1)?,
        };
        let anchor = self.anchor(key, &fields, window, after)?;
        (!self.is_taken(anchor)).then_some(Anchored { group, key, anchor })
    }

    /// The fields of a row that occur somewhere, and have no place yet.
    pub(super) fn open_fields(&self, group: &Group) -> impl Iterator<Item = usize> {
        group
            .fields
            .iter()
            .copied()
            .filter(|field| self.placed.places[*field].is_none() && !self.all(*field).is_empty())
    }

    /// Places the rows' other fields, in this section of the table and in up to `sections` in all.
    fn rows(&mut self, anchored: &[Anchored<'p>], window: &Range<usize>, sections: usize) -> RowBounds {
        let anchors: Vec<_> = anchored.iter().map(|row| row.anchor.span.clone()).collect();
        let bounds = rows::bounds(self.context, &anchors, |row, range| {
            let mut coverage = Coverage::default();
            let group = anchored[row].group;
            // A list such as "Allergies: None" is a line of its record too.
            let first_items =
                group.lists.iter().filter_map(|list| list.first().copied()).filter(|item| !self.all(*item).is_empty());
            for field in self.open_fields(group).chain(first_items) {
                coverage.values += 1;
                coverage.in_row += usize::from(!within(self.all(field), range).is_empty());
            }
            coverage
        });
        let mut sides = Sides::default();
        for (anchored, row) in anchored.iter().zip(&bounds.rows) {
            for field in self.open_fields(anchored.group) {
                if let [only] = within(self.all(field), &row.core) {
                    *sides.entry(self.column(field)).or_default() +=
                        if only.span.start > anchored.anchor.span.start { 1 } else { -1 };
                }
            }
        }
        for (anchored, row) in anchored.iter().zip(&bounds.rows) {
            self.cells(anchored, row, &sides);
        }
        let elsewhere = if sections > 1 { self.columns_elsewhere(anchored, &bounds) } else { HashSet::default() };
        self.strays(anchored, &bounds, &elsewhere);
        if !elsewhere.is_empty() {
            let (in_next_section, _) =
                self.anchor_rows(&anchored.iter().map(|row| row.group).collect::<Vec<_>>(), window);
            if in_next_section.len() > 1 {
                self.rows(&in_next_section, window, sections - 1);
            }
            self.strays(anchored, &bounds, &HashSet::default());
        }
        bounds
    }

    /// A wide table is often printed in sections, each with some columns of every row. These are the columns of the other
    /// sections: most of their values stand outside the rows of this one, and unlike a heading's they vary.
    fn columns_elsewhere(&self, anchored: &[Anchored<'p>], bounds: &RowBounds) -> HashSet<Column> {
        let mut outside = HashMap::<Column, HashSet<usize>>::default();
        for field in anchored.iter().flat_map(|row| self.open_fields(row.group)) {
            work::charge(10);
            if self.all(field).iter().take(NEAREST).any(|occurrence| !bounds.has_row_at(occurrence.span.start)) {
                outside.entry(self.column(field)).or_default().insert(self.value(field));
            }
        }
        outside.retain(|_, values| 2 * values.len() > anchored.len());
        // One column alone has no rows to be in.
        if outside.len() > 1 { outside.into_keys().collect() } else { HashSet::default() }
    }

    /// A missing value's near passage is looked for in its row.
    fn note_missing(&mut self, group: &Group, row: &Row) {
        for &field in &group.fields {
            if self.all(field).is_empty() {
                self.placed.rows.insert(field, row.whole.clone());
            }
        }
    }

    /// Places the fields that occur in their own row.
    fn cells(&mut self, Anchored { group, anchor, .. }: &Anchored<'p>, row: &Row, sides: &Sides) {
        for field in self.unplaced(group, &row.whole) {
            let side = sides.get(&self.column(field)).copied().unwrap_or_default();
            let candidates = around(within(self.all(field), &row.whole), anchor.span.start, NEAREST);
            let is_record = candidates.len() > 1 && candidates.iter().any(|occurrence| occurrence.unit != anchor.unit);
            let label = is_record.then(|| self.label_of(field)).flatten();
            let best = candidates.iter().min_by_key(|occurrence| {
                let start = occurrence.span.start;
                CellCost {
                    is_taken: self.is_taken(occurrence),
                    units_outside_row: if row.core.contains(&start) {
                        0
                    } else {
                        1 + occurrence.unit.abs_diff(anchor.unit)
                    },
                    is_past_blank_line: is_record
                        && has_blank_line(&self.context[start.min(anchor.span.start)..start.max(anchor.span.start)]),
                    lacks_name: label.as_ref().is_some_and(|label| label.distance(self.context, start) != Some(0)),
                    is_on_other_side: side != 0 && (side > 0) != (start > anchor.span.start),
                    is_inexact: !occurrence.exact,
                    bytes_away: start.abs_diff(anchor.span.start),
                }
            });
            if let Some(best) = best {
                let in_core = candidates.iter().filter(|occurrence| row.core.contains(&occurrence.span.start));
                self.give(field, best).others = in_core.count().saturating_sub(1);
            }
        }
    }

    /// Places the fields that do not occur in their own row. They are from a heading, or out of place.
    /// The columns that are `elsewhere` are left for their own section.
    fn strays(&mut self, anchored: &[Anchored<'p>], bounds: &RowBounds, elsewhere: &HashSet<Column>) {
        let carried_down = self.carried_down_columns(anchored);
        // For each value, its occurrences outside all rows: in a heading, or stated once for all, as a currency is.
        let mut outside = HashMap::<usize, Vec<&Occurrence>>::default();
        let mut above = HashMap::<Column, usize>::default();
        for row in anchored {
            let start = row.anchor.span.start;
            for field in self
                .open_fields(row.group)
                .filter(|field| !elsewhere.contains(&self.column(*field)))
                .collect::<Vec<_>>()
            {
                let all = self.all(field);
                let shared = outside.entry(self.value(field)).or_insert_with(|| {
                    work::charge(4 * all.len() as u64);
                    all.iter().filter(|occurrence| !bounds.has_row_at(occurrence.span.start)).collect()
                });
                let heading =
                    shared.get(shared.partition_point(|heading| heading.span.start < start).saturating_sub(1));
                let same_above =
                    above.get(&self.column(field)).filter(|above| self.value(**above) == self.value(field));
                let nearest = around(all, start, 1).iter().min_by_key(|near| near.span.start.abs_diff(start));
                match (same_above.and_then(|above| self.placed.places[*above]), heading, nearest) {
                    (Some(place), ..)
                        if carried_down.contains(&self.column(field))
                            || self.is_left_blank(field, place.occurrence, start) =>
                    {
                        self.placed.places[field] = Some(place)
                    }
                    (_, Some(heading), _) if bounds.is_clear => _ = self.give(field, heading),
                    (.., Some(nearest)) => self.give(field, nearest).is_out_of_place = bounds.is_clear,
                    _ => {}
                }
            }
            above.extend(row.group.fields.iter().map(|field| (self.column(*field), *field)));
        }
    }

    /// The columns that are printed only where their value changes. In any other, a value that only the row above has was
    /// copied by mistake.
    fn carried_down_columns(&self, anchored: &[Anchored<'p>]) -> HashSet<Column> {
        let (mut above, mut carried) = (HashMap::default(), HashMap::<Column, usize>::default());
        for field in anchored.iter().flat_map(|row| &row.group.fields).copied() {
            let is_as_above = above.insert(self.column(field), self.value(field)) == Some(self.value(field));
            if is_as_above && self.placed.places[field].is_none() {
                *carried.entry(self.column(field)).or_default() += 1;
            }
        }
        carried
            .into_iter()
            .filter(|(_, rows)| *rows > 1 && 3 * rows >= anchored.len())
            .map(|(column, _)| column)
            .collect()
    }

    /// Whether a value starts its line, and the row at `offset` has nothing there. A statement prints each day's date once.
    fn is_left_blank(&self, field: usize, above: &Occurrence, offset: usize) -> bool {
        let first_cell = |offset: usize| {
            let line = self
                .layout
                .lines
                .get(self.layout.line_at(offset))
                .filter(|line| line.bytes().len() <= limits::ROW_BYTES)?;
            Some((line.separator?, line.cells(self.context).into_iter().next()?))
        };
        let is_number = matches!(self.collected.values[self.value(field)], Sought::Number(_));
        let (Some((_, stated)), Some((separator, own))) = (first_cell(above.span.start), first_cell(offset)) else {
            return false;
        };
        let is_blank =
            if separator == Separator::Spaces { own.columns.start >= stated.columns.end } else { own.bytes.is_empty() };
        !is_number && stated.bytes.contains(&above.span.start) && is_blank
    }

    /// Counts the other places where the row's key stands among its other values, and that no equal row has taken.
    fn note_restated(&mut self, Anchored { group, key, anchor }: &Anchored<'p>, window: &Range<usize>) {
        let candidates = self.candidates(*key, window);
        if candidates.len() < 2 {
            return;
        }
        let fits_as_well = |other: &&Occurrence| {
            let mut siblings = group.fields.iter().take(SIBLINGS).filter(|field| *field != key);
            !self.is_taken(other)
                && siblings.all(|field| {
                    let Some(place) = self.placed.places[*field] else { return true };
                    let reach = place.occurrence.unit.abs_diff(anchor.unit);
                    around(self.all(*field), other.span.start, 1)
                        .iter()
                        .any(|near| near.unit.abs_diff(other.unit) <= reach)
                })
        };
        let others = around(candidates, anchor.span.start, NEAREST).iter().filter(fits_as_well).count();
        if let Some(place) = &mut self.placed.places[*key] {
            (place.others, place.is_restated) = (others, others > 0);
        }
    }

    /// A row that found no place of its own, and has the values of one that did, may have been given twice.
    fn note_repeated(&mut self, anchored: &[Anchored<'p>], unanchored: &[&'p Group]) {
        if unanchored.is_empty() {
            return;
        }
        let values = |group: &Group| group.fields.iter().map(|field| self.value(*field)).collect::<Vec<_>>();
        let placed: HashSet<_> = anchored.iter().map(|row| values(row.group)).collect();
        let mut repeated = Vec::new();
        // The entries of a map differ by their keys.
        for group in unanchored.iter().filter(|group| group.depth > 0 && placed.contains(&values(group))) {
            repeated.push(Path(self.collected.targets[group.fields[0]].loc.0[..group.depth].to_vec()));
        }
        self.placed.repeated_items.append(&mut repeated);
    }
}

fn has_blank_line(text: &str) -> bool {
    let near = &text[..text.floor_char_boundary(limits::ROW_BYTES)];
    work::scan(near.len());
    near.split('\n')
        .skip(1)
        .collect::<Vec<_>>()
        .split_last()
        .is_some_and(|(_, between)| between.iter().any(|line| line.trim().is_empty()))
}
