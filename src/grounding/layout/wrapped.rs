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

use super::{Excerpt, Layout, Separator};

/// Stands between two cells that are put together, so that no value is found across it.
const BARRIER: &str = "\n\u{FFFC}\u{FFFC}\n";
/// Characters by which a cell's next line may be indented.
const HANGING_INDENT: usize = 2;

/// A cell, and the lines of it so far.
struct TallCell {
    column: usize,
    lines: Vec<Range<usize>>,
}

/// The text of all wrapped cells.
pub fn wrapped_cells(source: &str, layout: &Layout) -> Excerpt {
    let (mut wrapped, mut row) = (Excerpt::default(), Vec::<TallCell>::new());
    for line in &layout.lines {
        let has_columns = matches!(line.separator, Some(Separator::Spaces | Separator::Bar | Separator::Tab));
        // Most lines are prose under prose.
        let mut cells = Vec::new();
        if !line.is_rule && (has_columns || row.len() > 1) {
            let filled = line.cells(source).into_iter().filter(|cell| !cell.bytes.is_empty());
            cells.extend(filled.map(|cell| TallCell { column: cell.columns.start, lines: vec![cell.bytes] }));
        }
        // A line with every column filled is the next row.
        if line.follows_blank() || cells.is_empty() || cells.len() >= row.len() || !extend(&mut row, &cells) {
            add(&mut wrapped, source, std::mem::replace(&mut row, cells));
        }
    }
    add(&mut wrapped, source, row);
    wrapped
}

fn add(wrapped: &mut Excerpt, source: &str, row: Vec<TallCell>) {
    for cell in row.into_iter().filter(|cell| cell.lines.len() > 1) {
        cell.lines.into_iter().for_each(|line| wrapped.push(source, line));
        wrapped.text.push_str(BARRIER);
    }
}

/// Adds each cell to the one above it. Does nothing, and returns false, unless each has one.
fn extend(row: &mut [TallCell], cells: &[TallCell]) -> bool {
    let above = |cell: &TallCell| {
        let position = row.partition_point(|above| above.column <= cell.column).checked_sub(1)?;
        (cell.column - row[position].column <= HANGING_INDENT).then_some(position)
    };
    let Some(positions) = cells.iter().map(above).collect::<Option<Vec<_>>>() else { return false };
    for (position, cell) in positions.into_iter().zip(cells) {
        row[position].lines.extend(cell.lines.clone());
    }
    true
}
