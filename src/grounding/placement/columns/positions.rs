//! Where a value stands in its line, in terms that compare with other lines.

use std::ops::Range;

use crate::base::work;
use crate::grounding::layout::{Cell, Layout, Separator, Table};
use crate::grounding::{currencies, digest_of, labels, ledger};

/// Bytes of the longest line that may be a row.
const LONGEST_ROW: usize = 4000;
/// Of a unit or a currency, which a cell may have beside its value.
const UNIT_BYTES: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Position {
    /// Which of how many cells, under a header with this digest or else in this block.
    Cell {
        index: usize,
        count: usize,
        header: u64,
    },
    /// Where a cell is seen to start or to end, in one table.
    LeftEdge {
        column: usize,
        table: u64,
    },
    RightEdge {
        column: usize,
        table: u64,
    },
    /// Which of how many numerals, in a line that has no cells.
    Numeral {
        index: usize,
        count: usize,
    },
    /// Behind a label with this digest, as in `Price: 3.50`.
    Labelled(u64),
}

/// The positions of one value. Each can speak for it, but only the telling ones against it.
#[derive(Clone, Copy, Default)]
pub struct Positions {
    telling: [Option<Position>; 2],
    others: [Option<Position>; 2],
}

impl Positions {
    fn only(position: Option<Position>) -> Self {
        Self { telling: [position, None], others: [None; 2] }
    }

    pub fn telling(self) -> impl Iterator<Item = Position> {
        self.telling.into_iter().flatten()
    }

    pub fn all(self) -> impl Iterator<Item = Position> {
        self.telling().chain(self.others.into_iter().flatten())
    }
}

/// A line, read once for all the values in it.
pub struct ReadLine<'l> {
    text: &'l str,
    pub bytes: Range<usize>,
    separator: Option<Separator>,
    block: u32,
    cells: Vec<Cell>,
    pub table: Option<&'l Table>,
}

impl<'l> ReadLine<'l> {
    pub fn at(offset: usize, text: &'l str, layout: &'l Layout) -> Self {
        let line = &layout.lines[layout.line_at(offset)];
        let cells = if line.bytes().len() <= LONGEST_ROW { line.cells(text) } else { Vec::new() };
        Self {
            text,
            bytes: line.bytes(),
            separator: line.separator,
            block: line.block,
            cells,
            table: layout.table_at(offset),
        }
    }

    pub fn positions(&self, span: &Range<usize>, is_number: bool, is_in_full_row: bool) -> Positions {
        let start = span.start;
        let index = self.cells.partition_point(|cell| cell.bytes.end <= start);
        let Some(Cell { bytes, columns }) = self.cells.get(index).filter(|cell| cell.bytes.start <= start) else {
            return Positions::default();
        };
        // One column with DR and CR is two, if the answer has a field for each.
        let side = is_number.then(|| ledger::side_by_mark(self.text, span)).flatten();
        let header = self.table.map_or(self.block.into(), |table| table.digest);
        let (header, table) = match side {
            Some(side) => (digest_of((header, side)), digest_of((header, side))),
            None => (header, self.block.into()),
        };
        let cell = Some(Position::Cell { index, count: self.cells.len(), header });
        let edges =
            [Position::LeftEdge { column: columns.start, table }, Position::RightEdge { column: columns.end, table }]
                .map(Some);
        match self.separator {
            // Two cells have run into each other, or the value is a part of a longer text.
            Some(Separator::Spaces) if bytes.len() > span.len() + UNIT_BYTES => {
                Positions::only(behind_word(&self.text[bytes.start..start]).filter(|_| is_number))
            }
            // Cells can be counted only where none is empty. Edges say little where the columns are ragged.
            Some(Separator::Spaces) if is_in_full_row => Positions { others: edges, ..Positions::only(cell) },
            Some(Separator::Spaces) => Positions { telling: edges, others: [None; 2] },
            Some(_) => Positions::only(cell),
            None if is_number => Positions::only(among_numerals(&self.text[bytes.clone()], start - bytes.start)),
            None => Positions::default(),
        }
    }
}

/// In `Tea 2 3.50`, or in `Price: 3.50`. The figures of a sentence may come in any order, so there it is the word before.
fn among_numerals(line: &str, at: usize) -> Option<Position> {
    work::charge(line.len() as u64 / 4);
    let numerals = |text: &str| text.split(' ').filter(|word| word.contains(|c: char| c.is_ascii_digit())).count();
    let (before, rest) = line.split_at(line[..at].rfind(' ').map_or(0, |space| space + 1));
    if let Some(label) = before.trim_end().strip_suffix(':').and_then(|before| before.rsplit([',', ';']).next()) {
        return Some(Position::Labelled(labels::digest(label)));
    }
    let is_wordy = |word: &str| word.chars().filter(|c| c.is_alphabetic()).count() > 1;
    let ends_in_figures = !rest.split(' ').any(is_wordy) && !line.contains(", ");
    if ends_in_figures && !line.contains("; ") {
        Some(Position::Numeral { index: numerals(rest), count: numerals(line) })
    } else {
        behind_word(before)
    }
}

/// As in `reserve $70.00; paid $5.00`. A shorter word is rather a preposition.
fn behind_word(before: &str) -> Option<Position> {
    let word = before.trim_end_matches(currencies::SIGNS).trim_end().rsplit(' ').next()?.trim_end_matches(':');
    (word.chars().count() > 3 && word.chars().all(char::is_alphabetic))
        .then(|| Position::Labelled(labels::digest(word)))
}
