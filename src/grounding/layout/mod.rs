//! How a source is laid out: its pages, its lines, their cells, and the headers of its tables. It is read once. Splitting,
//! placing and the search for omitted rows all go by it.

mod cells;
mod csv;
mod excerpt;
mod lines;
mod tables;
mod wrapped;

use std::ops::Range;

pub use cells::{Cell, Separator};
pub use excerpt::Excerpt;
pub use wrapped::wrapped_cells;

use crate::base::work;

/// A line that is not blank. In HTML it is a row of a table or another block, however its text is broken.
#[derive(Clone)]
pub struct Line {
    /// Where its columns are counted from.
    margin: u32,
    start: u32,
    end: u32,
    /// None for running text.
    pub separator: Option<Separator>,
    /// It has only dashes or the like.
    pub is_rule: bool,
    /// Its commas surely separate cells, so `1995,11` is two numerals.
    is_csv: bool,
    blanks_before: u8,
    /// The same for the lines of one table, whether or not that has a header.
    pub block: u32,
}

impl Line {
    /// Without the white space around it.
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// With its indentation.
    pub fn whole(&self) -> Range<usize> {
        self.margin as usize..self.end as usize
    }

    pub fn follows_blank(&self) -> bool {
        self.blanks_before > 0
    }
}

/// A table whose header is known.
pub struct Table {
    /// The line that names its columns.
    pub names: usize,
    /// In bytes, with the rule under it.
    pub header: Range<usize>,
    /// Of its words. It is the same where the header is repeated.
    pub digest: u64,
    /// Of its last row.
    end: usize,
}

pub struct Layout {
    pub lines: Vec<Line>,
    tables: Vec<Table>,
}

impl Layout {
    pub fn of(text: &str) -> Self {
        let mut lines = lines::of(text);
        csv::mark(text, &mut lines);
        Self { tables: tables::of(text, &mut lines), lines }
    }

    /// The line that an offset is in, or else the one before it.
    pub fn line_at(&self, offset: usize) -> usize {
        work::charge(2);
        self.lines.partition_point(|line| line.margin as usize <= offset).saturating_sub(1)
    }

    /// The table that an offset is in, past the start of its header.
    pub fn table_at(&self, offset: usize) -> Option<&Table> {
        let before = &self.tables[..self.tables.partition_point(|table| table.header.start < offset)];
        before.last().filter(|table| offset < table.end)
    }

    pub fn is_header(&self, line: usize) -> bool {
        self.tables.binary_search_by_key(&line, |table| table.names).is_ok()
    }

    /// The same text, with the same offsets, but a bar in place of each comma that separates two cells.
    pub fn with_cells_apart(&self, text: &str) -> String {
        csv::with_bars(text, &self.lines)
    }
}

/// A form feed ends a page, as in the text of a PDF.
pub struct PageEnds(Vec<usize>);

impl PageEnds {
    pub fn of(text: &str) -> Self {
        work::charge(text.len() as u64 / 256);
        Self(memchr::memchr_iter(b'\x0c', text.as_bytes()).inspect(|_| work::charge(1)).collect())
    }

    /// From 1. None if the text has no pages.
    pub fn page_at(&self, offset: usize) -> Option<usize> {
        (!self.0.is_empty()).then(|| 1 + self.0.partition_point(|end| *end < offset))
    }
}
