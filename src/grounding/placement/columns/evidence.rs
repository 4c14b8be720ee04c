//! What shows which field a position is of: the other rows, and a header that has the fields' names.

use foldhash::HashMap;

use super::positions::{Position, Positions};
use crate::base::work;
use crate::grounding::labels::Label;
use crate::grounding::layout::{Cell, Layout, Table};
use crate::grounding::targets::Column;

/// Other rows that must have another field at a position.
const WITNESSES: usize = 2;
/// How many times as many of them as have the value's own field there.
const CLEAR_MAJORITY: usize = 3;
/// Fields that are told apart at one position.
const FIELDS_AT_POSITION: usize = 8;

/// Only fields of one sort are taken for each other. A number among texts shows that the line is out of step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field {
    pub column: Column,
    pub is_number: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Own,
    Foreign,
    Unknown,
}

/// How many rows have each field at each position.
#[derive(Default)]
pub struct Census {
    at: HashMap<Position, Vec<(Field, usize)>>,
    anywhere: HashMap<Field, usize>,
}

impl Census {
    pub fn add(&mut self, field: Field, positions: Positions) {
        *self.anywhere.entry(field).or_default() += usize::from(positions.all().next().is_some());
        for position in positions.all() {
            work::charge(4);
            let fields = self.at.entry(position).or_default();
            match fields.iter().position(|(known, _)| *known == field) {
                Some(known) => fields[known].1 += 1,
                None if fields.len() < FIELDS_AT_POSITION => fields.push((field, 1)),
                None => {}
            }
        }
    }

    pub fn has(&self, position: Position) -> bool {
        self.at.contains_key(&position)
    }

    /// The most rows that have such a field at one of the positions.
    fn most(&self, positions: impl Iterator<Item = Position>, is_wanted: impl Fn(Field) -> bool) -> usize {
        work::charge(4);
        let counts = positions.filter_map(|position| self.at.get(&position)).flatten();
        counts.filter(|(field, _)| is_wanted(*field)).map(|(_, rows)| *rows).max().unwrap_or(0)
    }

    /// `is_counted` says whether the value itself is in the census.
    pub fn standing(&self, field: Field, positions: Positions, is_counted: bool) -> Standing {
        let here = self.most(positions.all(), |other| other == field);
        let elsewhere = self.anywhere.get(&field).map_or(0, |rows| rows.saturating_sub(here));
        let own = here.saturating_sub(usize::from(is_counted));
        if elsewhere > own {
            let rivals = self.most(positions.telling(), |other| other != field && other.is_number == field.is_number);
            if rivals >= WITNESSES && rivals >= CLEAR_MAJORITY * own {
                return Standing::Foreign;
            }
        }
        if own > 0 { Standing::Own } else { Standing::Unknown }
    }
}

/// The columns of the source's headers that have a field's name.
pub struct ColumnNames<'l> {
    text: &'l str,
    layout: &'l Layout,
    labels: Vec<(Column, Label)>,
    /// Of the labels.
    digests: Vec<(Column, u64)>,
    /// By the header's line: its cells, each with the field that it names.
    headers: HashMap<usize, Vec<(Cell, Option<Column>)>>,
}

impl<'l> ColumnNames<'l> {
    pub fn new(text: &'l str, layout: &'l Layout, labels: Vec<(Column, Label)>) -> Self {
        let digests = labels.iter().map(|(column, label)| (*column, label.digest())).collect();
        Self { text, layout, labels, digests, headers: HashMap::default() }
    }

    /// Whether a value stands behind the name of another field, as in `Debit: 12`, while the records have its own name too.
    pub fn is_behind_other_name(&self, field: Column, positions: Positions, census: &Census) -> bool {
        let Some(Position::Labelled(label)) = positions.telling().next() else { return false };
        work::charge(self.digests.len() as u64 / 4);
        let own = self.digests.iter().find(|(column, _)| *column == field).map(|(_, own)| *own);
        own.is_some_and(|own| own != label && census.has(Position::Labelled(own)))
            && self.digests.iter().any(|(_, other)| *other == label)
    }

    /// Unknown unless the header names both this field, and the column of these positions.
    pub fn standing(&mut self, table: &Table, field: Column, positions: Positions) -> Standing {
        let header = self.headers.entry(table.names).or_insert_with(|| {
            let field_of =
                |cell: &Cell| Some(self.labels.iter().find(|(_, label)| label.is(&self.text[cell.bytes.clone()]))?.0);
            let cells = self.layout.lines[table.names].cells(self.text);
            cells.into_iter().map(|cell| (field_of(&cell), cell)).map(|(field, cell)| (cell, field)).collect()
        });
        work::charge(1 + header.len() as u64 / 4);
        if !header.iter().any(|(_, named)| *named == Some(field)) {
            return Standing::Unknown;
        }
        let named_at = |position| match position {
            Position::Cell { index, count, .. } if count == header.len() => header[index].1,
            Position::LeftEdge { column, .. } => header.iter().find(|(cell, _)| cell.columns.start == column)?.1,
            Position::RightEdge { column, .. } => header.iter().find(|(cell, _)| cell.columns.end == column)?.1,
            _ => None,
        };
        if positions.all().any(|position| named_at(position) == Some(field)) {
            return Standing::Own;
        }
        if positions.telling().any(|position| named_at(position).is_some()) {
            Standing::Foreign
        } else {
            Standing::Unknown
        }
    }
}
