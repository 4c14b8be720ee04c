//! How large the answer to a source may be, before any model is asked.

use crate::base::work;
use crate::schema::plan::{Kind, Shape};

/// The values in its rows, if each line with a figure is a row: its figures and a name, or as many as a row has fields.
pub fn row_values(root: &Shape<'_>, source: &str) -> usize {
    let fields = widest_row(root);
    work::scan(source.len());
    let mut values = 0;
    for line in source.lines() {
        let cells = line.split(|c: char| c.is_whitespace() || "|;,\"<>".contains(c));
        let figures = cells.filter(|cell| cell.contains(char::is_numeric)).count();
        if figures > 0 {
            values += fields.min(figures + 1);
        }
    }
    values
}

/// Zero if the schema has no list.
fn widest_row(shape: &Shape<'_>) -> usize {
    work::charge(2);
    let own = match &shape.kind {
        Kind::Array(array) => array.item.as_ref().map_or(0, |item| item.children().count().max(1)),
        _ => 0,
    };
    shape.children().map(widest_row).fold(own, usize::max)
}
