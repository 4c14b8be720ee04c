//! Values that stand in their own row, but in another field's column.
//!
//! ```text
//! Text      Debit   Credit
//! Rent     900.00              {"debit": 900}
//! Books     14.90              {"credit": 14.9}     is out of place
//! Fuel      51.20              {"debit": 51.2}
//! Wages            2100.00     {"credit": 2100}
//! ```
//!
//! `positions` says where a value stands, and `evidence` whose position that is.

mod evidence;
mod positions;

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{Placer, SIBLINGS};
use crate::base::path::Step;
use crate::base::work;
use crate::grounding::labels::Label;
use crate::grounding::layout::{Layout, Table};
use crate::grounding::occurrences::{Occurrence, within};
use crate::grounding::targets::{Group, Sought};
use evidence::{Census, ColumnNames, Field, Standing};
use positions::{Position, Positions, ReadLine};

/// Fields whose names are looked for in the headers.
const NAMED_FIELDS: usize = 64;
/// Occurrences of a value whose place is sure, even in a row that is spread over several lines.
const RARE: usize = 2;

/// A value that only its own row has at its place.
struct RowValue<'l> {
    target: usize,
    field: Field,
    line: Range<usize>,
    table: Option<&'l Table>,
    positions: Positions,
    /// It occurs once in its line, and so shows where its field stands.
    is_witness: bool,
}

struct ReadRow<'l> {
    values: Vec<RowValue<'l>>,
    /// It has a value for every field.
    is_full: bool,
}

struct Evidence<'l> {
    layout: &'l Layout,
    census: Census,
    names: ColumnNames<'l>,
}

impl Evidence<'_> {
    fn standing(&mut self, field: Field, table: Option<&Table>, positions: Positions, is_counted: bool) -> Standing {
        if self.names.is_behind_other_name(field.column, positions, &self.census) {
            return Standing::Foreign;
        }
        match table.map(|table| self.names.standing(table, field.column, positions)) {
            None | Some(Standing::Unknown) => self.census.standing(field, positions, is_counted),
            Some(by_name) => by_name,
        }
    }
}

impl<'p> Placer<'p> {
    /// `rows` are of one list of the schema, in all its groups.
    pub(super) fn check_columns(&mut self, rows: &[&Group]) {
        let layout = self.layout;
        let (mut columns, mut labels, mut users) =
            (HashSet::default(), Vec::new(), HashMap::<usize, (usize, bool)>::default());
        for (number, target) in
            rows.iter().enumerate().flat_map(|(number, row)| row.fields.iter().map(move |target| (number, *target)))
        {
            work::charge(4);
            if columns.insert(self.column(target))
                && labels.len() < NAMED_FIELDS
                && let Some(Step::Name(name)) = self.collected.targets[target].loc.0.last()
            {
                labels.push((self.column(target), Label::of(name)));
            }
            if let Some(place) = self.placed.places[target] {
                let (first, is_shared) = users.entry(place.occurrence.span.start).or_insert((number, false));
                *is_shared |= *first != number;
            }
        }
        if columns.len() < 2 {
            return;
        }
        let is_own = |start: usize| !users[&start].1;
        let read: Vec<_> = rows.iter().map(|row| self.read_row(row, columns.len(), is_own, layout)).collect();
        let mut evidence =
            Evidence { layout, census: Census::default(), names: ColumnNames::new(self.context, layout, labels) };
        for value in read.iter().flat_map(|row| &row.values).filter(|value| value.is_witness) {
            evidence.census.add(value.field, value.positions);
        }
        read.iter().for_each(|row| self.check_row(row, &mut evidence));
    }

    fn read_row<'l>(
        &self,
        row: &Group,
        fields: usize,
        is_own: impl Fn(usize) -> bool,
        layout: &'l Layout,
    ) -> ReadRow<'l>
    where
        'p: 'l,
    {
        let placed = row.fields.iter().filter_map(|target| Some((*target, self.placed.places[*target]?)));
        let is_full = placed.clone().count() == fields;
        let mut spans: Vec<_> = placed
            .filter(|(_, place)| !place.is_out_of_place)
            .map(|(target, place)| (&place.occurrence.span, target))
            .collect();
        spans.sort_by_key(|(span, _)| span.start);
        let (mut values, mut last) = (Vec::with_capacity(spans.len()), None::<ReadLine<'l>>);
        for (span, target) in spans.into_iter().filter(|(span, _)| is_own(span.start)) {
            let start = span.start;
            let same = last.take().filter(|line| line.bytes.contains(&start));
            let line = last.insert(same.unwrap_or_else(|| ReadLine::at(start, self.context, layout)));
            let is_number = matches!(self.collected.values[self.value(target)], Sought::Number(_));
            values.push(RowValue {
                target,
                field: Field { column: self.column(target), is_number },
                line: line.bytes.clone(),
                table: line.table,
                positions: line.positions(span, is_number, is_full),
                is_witness: self.all(target).len() == 1 || within(self.all(target), &line.bytes).len() == 1,
            });
        }
        ReadRow { values, is_full }
    }

    fn check_row(&mut self, row: &ReadRow<'_>, evidence: &mut Evidence<'_>) {
        let lines = || row.values.chunk_by(|a, b| a.line == b.line);
        for values in lines() {
            let (mut foreign, mut own, mut unknown) = (Vec::new(), 0, 0);
            for value in values {
                match evidence.standing(value.field, value.table, value.positions, value.is_witness) {
                    Standing::Own => own += 1,
                    Standing::Unknown => unknown += usize::from(value.positions.all().next().is_some()),
                    Standing::Foreign => match self.in_own_column(value, row, evidence) {
                        Some(occurrence) => {
                            self.placed.places[value.target].iter_mut().for_each(|place| place.occurrence = occurrence)
                        }
                        None => foreign.push(value),
                    },
                }
            }
            // Where the rest of a line is not where it should be either, it is the line that differs from the others.
            let is_in_step = 2 * unknown <= own && foreign.len() <= own.max(2);
            for value in foreign.into_iter().filter(|_| is_in_step) {
                let is_labelled = value.positions.telling().any(|position| matches!(position, Position::Labelled(_)));
                let is_sure = lines().count() == 1 || self.all(value.target).len() <= RARE;
                if let Some(place) =
                    self.placed.places[value.target].as_mut().filter(|_| is_sure && (values.len() > 1 || is_labelled))
                {
                    place.is_out_of_place = true;
                }
            }
        }
    }

    /// Another occurrence in one of its row's lines, as where two of its cells are equal.
    fn in_own_column(
        &self,
        value: &RowValue<'_>,
        row: &ReadRow<'_>,
        evidence: &mut Evidence<'_>,
    ) -> Option<&'p Occurrence> {
        let lines = row.values.chunk_by(|a, b| a.line == b.line).take(SIBLINGS);
        let mut others = lines.flat_map(|values| within(self.all(value.target), &values[0].line).iter().take(SIBLINGS));
        let placed = self.placed.places[value.target]?.occurrence.span.start;
        others.find(|other| {
            let line = ReadLine::at(other.span.start, self.context, evidence.layout);
            let positions = line.positions(&other.span, value.field.is_number, row.is_full);
            other.span.start != placed
                && evidence.standing(value.field, line.table, positions, false) != Standing::Foreign
        })
    }
}
