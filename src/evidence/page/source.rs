//! The source with its marks. Spans may overlap and marks may not, so the text is cut wherever a span starts or ends.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::rows::Row;
use super::text::escaped;
use crate::base::work;

/// What happens at one offset, by the rows' indices.
#[derive(Default)]
struct Edge {
    starting: Vec<usize>,
    ending: Vec<usize>,
}

/// `rows` have the gravest first, and the first that covers a stretch gives it its colour and its title.
pub fn write(out: &mut String, source: &str, rows: &[Row<'_>]) {
    work::charge(source.len() as u64);
    let mut edges = BTreeMap::<usize, Edge>::from([(usize::MAX, Edge::default())]);
    for (index, span) in rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.span.as_ref()?))) {
        edges.entry(span.start).or_default().starting.push(index);
        edges.entry(span.end).or_default().ending.push(index);
    }
    let (mut rest, mut written, mut open) = (source, 0, std::collections::BTreeSet::<usize>::new());
    for (offset, Edge { starting, ending }) in edges {
        let length = rest.char_indices().nth(offset - written).map_or(rest.len(), |(length, _)| length);
        let (stretch, later) = rest.split_at(length);
        match open.first().map(|index| &rows[*index]) {
            None => out.push_str(&escaped(stretch)),
            Some(row) => {
                work::charge(row.pointer.len() as u64);
                let (concern, title) = (<&str>::from(row.concern), escaped(&row.pointer));
                _ = write!(
                    out,
                    "<mark id=\"at{written}\" class=\"{concern}\" title=\"{title}\">{}</mark>",
                    escaped(stretch)
                );
            }
        }
        open.extend(starting);
        ending.iter().for_each(|index| _ = open.remove(index));
        (rest, written) = (later, offset);
    }
}
