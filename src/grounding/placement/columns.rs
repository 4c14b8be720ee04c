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
//! The other rows show which field a position is of. Where a header has the fields' names, it shows that too.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::Placer;
use crate::base::path::Step;
use crate::base::work;
use crate::grounding::digest_of;
use crate::grounding::labels::Label;
use crate::grounding::layout::{Cell, Layout, Line, Separator, Table};
use crate::grounding::occurrences::{Occurrence, within};
use crate::grounding::targets::{Column, Group, Sought};

/// Other rows that must have another field at a position.
const WITNESSES: usize = 2;
/// Bytes of the longest line that may be a row.
const LONGEST_ROW: usize = 4000;
/// Fields that are told apart at one position.
const FIELDS_AT_POSITION: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    /// Which of how many cells, under a header with this digest.
    Cell {
        index: usize,
        count: usize,
        header: u64,
    },
    /// Where a cell is seen to start or to end, in one table.
    LeftEdge {
        column: usize,
        table: usize,
    },
    RightEdge {
        column: usize,
        table: usize,
    },
    /// Which of how many numerals, in a line that has no cells and starts with the same label.
    Numeral {
        index: usize,
        count: usize,
        label: u64,
    },
}

/// A line, read once for all the values in it.
struct ReadLine<'l> {
    number: usize,
    line: &'l Line,
    cells: Vec<Cell>,
    table: Option<&'l Table>,
    header: u64,
}

/// The positions of one value. Each can speak for it, but not each against it.
#[derive(Clone, Copy, Default)]
struct Positions {
    telling: [Option<Position>; 2],
    others: [Option<Position>; 2],
}

impl Positions {
    fn all(self) -> impl Iterator<Item = Position> {
        self.telling.into_iter().chain(self.others).flatten()
    }
}

/// A value of a row.
struct Entry {
    target: usize,
    line: usize,
    positions: Positions,
    /// Its row has a value for every field.
    is_in_full_row: bool,
    /// It occurs once in its line, and so shows where its field stands.
    is_witness: bool,
}

/// How many rows have each field at each position.
#[derive(Default)]
struct Census {
    at: HashMap<Position, Vec<(Column, usize)>>,
    anywhere: HashMap<Column, usize>,
}

impl Census {
    fn add(&mut self, column: Column, positions: Positions) {
        *self.anywhere.entry(column).or_default() += 1;
        for position in positions.all() {
            work::charge(4);
            let fields = self.at.entry(position).or_default();
            match fields.iter().position(|(known, _)| *known == column) {
                Some(known) => fields[known].1 += 1,
                None if fields.len() < FIELDS_AT_POSITION => fields.push((column, 1)),
                None => {}
            }
        }
    }

    fn fields_at(&self, position: Position) -> impl Iterator<Item = (Column, usize)> {
        work::charge(2);
        self.at.get(&position).into_iter().flatten().copied()
    }

    /// `counted` is 1 if the value itself is in the census.
    fn is_foreign(&self, column: Column, positions: Positions, counted: usize) -> bool {
        let at_any = positions.all().flat_map(|position| self.fields_at(position));
        let own = at_any.filter(|(field, _)| *field == column).map(|(_, rows)| rows).max().unwrap_or(0);
        let elsewhere = self.anywhere.get(&column).map_or(0, |rows| rows - own);
        let own = own.saturating_sub(counted);
        if elsewhere <= own {
            return false;
        }
        let at_telling = positions.telling.into_iter().flatten().flat_map(|position| self.fields_at(position));
        let of_other = at_telling.filter(|(field, _)| *field != column).map(|(_, rows)| rows).max().unwrap_or(0);
        of_other >= WITNESSES && of_other > 2 * own
    }
}

impl<'p> Placer<'p> {
    pub(super) fn check_columns(&mut self, layout: &Layout) {
        let mut by_list = IndexMap::new();
        collect_rows(&self.collected.root, &mut by_list);
        for rows in by_list.values() {
            self.check_rows(rows, layout);
        }
    }

    /// `rows` are of one list of the schema, in all its groups.
    fn check_rows(&mut self, rows: &[&Group], layout: &Layout) {
        let fields = || rows.iter().flat_map(|row| &row.fields);
        let columns: HashSet<_> = fields().map(|field| self.column(*field)).collect();
        if columns.len() < 2 {
            return;
        }
        let (mut census, mut entries, mut read) = (Census::default(), Vec::new(), None::<ReadLine<'_>>);
        for row in rows {
            let placed = || row.fields.iter().filter_map(|field| Some((*field, self.placed.places[*field]?)));
            let is_in_full_row = placed().count() == columns.len();
            for (target, place) in placed().filter(|(_, place)| !place.is_out_of_place) {
                let start = place.occurrence.span.start;
                let line = match read.take().filter(|read| read.line.bytes().contains(&start)) {
                    Some(same) => read.insert(same),
                    None => read.insert(self.read_line(layout, layout.line_at(start))),
                };
                let positions = self.positions(line, target, place.occurrence, is_in_full_row);
                let is_witness = within(self.all(target), &line.line.bytes()).len() == 1;
                if is_witness {
                    census.add(self.column(target), positions);
                }
                entries.push(Entry { target, line: line.number, positions, is_in_full_row, is_witness });
            }
        }
        let mut names = ColumnNames::of(self, fields().copied());
        for entry in entries {
            let (column, counted) = (self.column(entry.target), usize::from(entry.is_witness));
            let mut is_foreign = |positions: Positions, counted| match names.says_foreign(
                self.context,
                layout,
                entry.line,
                column,
                positions,
            ) {
                Some(verdict) => verdict,
                None => census.is_foreign(column, positions, counted),
            };
            if !is_foreign(entry.positions, counted) {
                continue;
            }
            let line = self.read_line(layout, entry.line);
            let mut in_line = within(self.all(entry.target), &line.line.bytes())
                .iter()
                .take(super::SIBLINGS)
                .filter(|_| !entry.is_witness);
            let in_own_column =
                in_line.find(|other| !is_foreign(self.positions(&line, entry.target, other, entry.is_in_full_row), 0));
            if let Some(place) = &mut self.placed.places[entry.target] {
                place.is_out_of_place = in_own_column.is_none();
                place.occurrence = in_own_column.unwrap_or(place.occurrence);
            }
        }
    }

    fn read_line<'l>(&self, layout: &'l Layout, number: usize) -> ReadLine<'l> {
        let line = &layout.lines[number];
        let table = layout.table_at(line.bytes().start);
        let words = table
            .into_iter()
            .flat_map(|table| self.context[layout.lines[table.names].bytes()].split_ascii_whitespace());
        let header = words.fold(0, |digest, word| digest_of((digest, word)));
        let cells = if line.bytes().len() <= LONGEST_ROW { line.cells(self.context) } else { Vec::new() };
        ReadLine { number, line, cells, table, header }
    }

    fn positions(
        &self,
        read: &ReadLine<'_>,
        target: usize,
        occurrence: &Occurrence,
        is_in_full_row: bool,
    ) -> Positions {
        let start = occurrence.span.start;
        let Some(index) = read.cells.iter().position(|cell| cell.bytes.contains(&start)) else {
            return Positions::default();
        };
        let cell = Some(Position::Cell { index, count: read.cells.len(), header: read.header });
        match read.line.separator {
            Some(Separator::Spaces) => {
                let (columns, table) = (&read.cells[index].columns, read.table.map_or(0, |table| table.names + 1));
                let edges = [
                    Position::LeftEdge { column: columns.start, table },
                    Position::RightEdge { column: columns.end, table },
                ]
                .map(Some);
                // Cells can be counted only where none is empty. Edges say little where the columns are ragged.
                if is_in_full_row {
                    Positions { telling: [cell, None], others: edges }
                } else {
                    Positions { telling: edges, others: [None; 2] }
                }
            }
            Some(_) => Positions { telling: [cell, None], others: [None; 2] },
            None if matches!(self.collected.values[self.value(target)], Sought::Number(_)) => {
                let line = read.cells[index].bytes.clone();
                Positions {
                    telling: [among_numerals(&self.context[line.clone()], start - line.start), None],
                    others: [None; 2],
                }
            }
            None => Positions::default(),
        }
    }
}

fn collect_rows<'g>(group: &'g Group, by_list: &mut IndexMap<usize, Vec<&'g Group>>) {
    for row in group.tables.iter().flatten() {
        if let Some(list) = row.list {
            by_list.entry(list).or_default().push(row);
        }
        collect_rows(row, by_list);
    }
}

/// In `Tea 2 3.50`, or in `Price: 3.50`. None in a sentence, whose figures may come in any order.
fn among_numerals(line: &str, at: usize) -> Option<Position> {
    work::scan(2 * line.len());
    let numerals = |text: &str| text.split(' ').filter(|word| word.contains(|c: char| c.is_ascii_digit())).count();
    let word_start = line[..at].rfind(' ').map_or(0, |space| space + 1);
    let (before, rest) = line.split_at(word_start);
    let label = before.trim_end().strip_suffix(':').map(|label| label.rsplit([',', ';']).next().unwrap_or(label));
    if let Some(label) = label {
        return Some(Position::Numeral { index: 0, count: 0, label: digest_of(label.trim()) });
    }
    let is_wordy = |word: &str| word.chars().filter(|c| c.is_alphabetic()).count() > 1;
    let after_first = line.find(|c: char| c.is_ascii_digit()).map_or("", |first| &line[first.min(word_start)..]);
    let ends_in_figures = !rest.split(' ').any(is_wordy) && !after_first.contains(", ");
    ends_in_figures.then(|| Position::Numeral { index: numerals(rest), count: numerals(line), label: 0 })
}

/// The columns of the source's headers that have a field's name.
struct ColumnNames {
    labels: Vec<(Column, Label)>,
    /// By the header's line.
    headers: HashMap<usize, NamedHeader>,
}

struct NamedHeader {
    cells: usize,
    /// Each with its index and its field.
    named: Vec<(usize, Cell, Column)>,
}

impl ColumnNames {
    fn of(placer: &Placer<'_>, fields: impl Iterator<Item = usize>) -> Self {
        let (mut labels, mut seen) = (Vec::new(), HashSet::default());
        for field in fields.filter(|field| seen.insert(placer.column(*field))).take(super::SIBLINGS * 4) {
            if let Some(Step::Name(name)) = placer.collected.targets[field].loc.0.last() {
                labels.push((placer.column(field), Label::of(name)));
            }
        }
        Self { labels, headers: HashMap::default() }
    }

    /// None unless the header names both this field, and the column of this position.
    fn says_foreign(
        &mut self,
        text: &str,
        layout: &Layout,
        line: usize,
        column: Column,
        positions: Positions,
    ) -> Option<bool> {
        let table = layout.table_at(layout.lines[line].bytes().start)?;
        let header = self.headers.entry(table.names).or_insert_with(|| {
            let cells = layout.lines[table.names].cells(text);
            let field_of = |cell: &Cell| self.labels.iter().find(|(_, label)| label.is(&text[cell.bytes.clone()]));
            NamedHeader {
                cells: cells.len(),
                named: cells
                    .into_iter()
                    .enumerate()
                    .filter_map(|(index, cell)| field_of(&cell).map(|(field, _)| (index, cell, *field)))
                    .collect(),
            }
        });
        header.named.iter().find(|(.., field)| *field == column)?;
        let is_under = |(own, cell, _): &&(usize, Cell, Column)| {
            positions.telling.into_iter().flatten().any(|position| match position {
                Position::Cell { index, count, .. } => index == *own && count == header.cells,
                Position::LeftEdge { column, .. } => column == cell.columns.start,
                Position::RightEdge { column, .. } => column == cell.columns.end,
                Position::Numeral { .. } => false,
            })
        };
        let mut above = header.named.iter().filter(is_under).peekable();
        above.peek()?;
        Some(above.all(|(.., field)| *field != column))
    }
}
