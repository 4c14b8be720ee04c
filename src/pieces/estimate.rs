//! How large the answers to a source may be, before any model is asked.

use crate::base::work;
use crate::grounding::Source;
use crate::schema::plan::{Kind, Shape};

/// Of a value with its quotes and marks, beside its name.
const VALUE_BYTES: usize = 20;
const GENERATED_BYTES: usize = 1_000;

/// For one opinion.
pub struct Estimate {
    pub source_bytes: usize,
    pub requests: usize,
    /// In the rows of its lists.
    pub values: usize,
    /// Of the text of all its answers.
    pub bytes: usize,
}

impl Estimate {
    /// Each line that has cells or figures is taken for a row.
    pub fn new(root: Option<&Shape<'_>>, source: &Source<'_>, requests: usize) -> Self {
        let widest = root.map_or(Row::default(), widest_row);
        let mut values = 0;
        if widest.fields > 0 {
            work::scan(source.text.len());
            for line in source.text.lines() {
                let words = line.split(|c: char| c.is_whitespace() || "|;,\"<>".contains(c));
                let figures = words.filter(|word| word.contains(char::is_numeric)).count();
                let cells = 1 + line.trim().matches(['|', '\t', ',', ';']).count();
                if figures > 0 || cells > 1 {
                    values += widest.fields.min(cells.max(figures + 1));
                }
            }
        }
        let in_rows = values * (VALUE_BYTES + widest.name_bytes / widest.fields.max(1));
        Self {
            source_bytes: source.text.len(),
            requests,
            values,
            bytes: in_rows + requests * root.map_or(0, bytes_once),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    fields: usize,
    name_bytes: usize,
}

fn name_bytes(shape: &Shape<'_>) -> usize {
    shape.as_object().map_or(0, |object| object.properties.iter().map(|property| property.name.len()).sum())
}

/// It has no fields if the schema has no list.
fn widest_row(shape: &Shape<'_>) -> Row {
    work::charge(2);
    let own = match &shape.kind {
        Kind::Array(array) => {
            array.item.as_ref().map(|item| Row { fields: item.children().count().max(1), name_bytes: name_bytes(item) })
        }
        _ => None,
    };
    shape.children().map(widest_row).chain(own).max().unwrap_or_default()
}

/// Of an answer that has each field once.
fn bytes_once(shape: &Shape<'_>) -> usize {
    work::charge(2);
    let own = if shape.is_generated() { GENERATED_BYTES } else { VALUE_BYTES };
    own + name_bytes(shape) + shape.children().map(bytes_once).sum::<usize>()
}
