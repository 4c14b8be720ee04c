//! Cells that wrap onto the next lines of their column.
//!
//! ```text
//! Laying of the garden     14     310.00
//! path in stone
//! ```
//!
//! Read by lines, `14` and `310.00` stand inside the item's name. So each wrapped cell is put together, and values are
//! looked for there too.

use std::ops::Range;

use crate::base::work;

/// Stands between two cells that are put together, so that no value is found across it.
const BARRIER: &str = "\n\u{FFFC}\u{FFFC}\n";
/// Characters by which a cell's next line may be indented.
const HANGING_INDENT: usize = 2;

/// The text of all wrapped cells.
#[derive(Default)]
pub struct WrappedCells {
    pub text: String,
    /// Where each line of a cell starts, in `text` and in the source.
    origins: Vec<(usize, usize)>,
}

/// A cell, and the lines of it so far.
struct TableCell {
    column: usize,
    lines: Vec<Range<usize>>,
}

impl WrappedCells {
    pub fn of(source: &str) -> Self {
        let (mut unwrapped, mut row, mut start) = (Self::default(), Vec::<TableCell>::new(), 0);
        for line in source.split_inclusive('\n').chain([""]) {
            // Most lines are prose under prose.
            let is_in_table = row.len() > 1 || has_columns(line);
            let cells = if is_in_table { cells_in(line, start) } else { Vec::new() };
            start += line.len();
            // A line with every column filled is the next row.
            if cells.is_empty() || cells.len() >= row.len() || !extend(&mut row, &cells) {
                unwrapped.add(source, std::mem::replace(&mut row, cells));
            }
        }
        unwrapped
    }

    fn add(&mut self, source: &str, row: Vec<TableCell>) {
        for cell in row.into_iter().filter(|cell| cell.lines.len() > 1) {
            for line in cell.lines {
                self.origins.push((self.text.len(), line.start));
                self.text.extend([&source[line], "\n"]);
            }
            self.text.push_str(BARRIER);
        }
    }

    /// From its first character in the source to its last.
    pub fn source_span(&self, range: Range<usize>) -> Range<usize> {
        let in_source = |at: usize| {
            let (here, there) = self.origins[self.origins.partition_point(|(start, _)| *start <= at) - 1];
            there + at - here
        };
        in_source(range.start)..in_source(range.end - 1) + 1
    }
}

/// Adds each cell to the one above it. Does nothing, and returns false, unless each has one.
fn extend(row: &mut [TableCell], cells: &[TableCell]) -> bool {
    let above = |cell: &TableCell| {
        let position = row.partition_point(|above| above.column <= cell.column).checked_sub(1)?;
        (cell.column - row[position].column <= HANGING_INDENT).then_some(position)
    };
    let Some(positions) = cells.iter().map(above).collect::<Option<Vec<_>>>() else { return false };
    for (position, cell) in positions.into_iter().zip(cells) {
        row[position].lines.extend(cell.lines.clone());
    }
    true
}

fn has_columns(line: &str) -> bool {
    work::charge(2 + line.len() as u64 / 32);
    let line = line.trim();
    line.contains("  ") || line.contains('│') || memchr::memchr2(b'\t', b'|', line.as_bytes()).is_some()
}

/// A tab, a bar or two spaces part two cells.
fn cells_in(line: &str, start: usize) -> Vec<TableCell> {
    let (mut cells, mut gap) = (Vec::<TableCell>::new(), 2);
    work::charge(line.len() as u64 / 4);
    for (column, (at, character)) in line.char_indices().enumerate() {
        let end = start + at + character.len_utf8();
        if matches!(character, '\t' | '|' | '│') {
            gap += 2;
        } else if character.is_whitespace() {
            gap += 1;
        } else {
            match cells.last_mut() {
                Some(cell) if gap < 2 => cell.lines[0].end = end,
                _ => {
                    work::charge(10);
                    cells.push(TableCell { column, lines: Vec::from_iter(std::iter::once(start + at..end)) });
                }
            }
            gap = 0;
        }
    }
    cells
}
