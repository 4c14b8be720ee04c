//! The cells of a line.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::lines::is_tag;
use super::{Line, csv};
use crate::base::work;

const BARS: [char; 4] = ['|', '│', '┃', '║'];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Separator {
    Bar,
    Tab,
    Semicolon,
    Comma,
    /// HTML's `<td>`.
    Tag,
    /// Two or more. An empty cell then leaves no trace but in the columns of the others.
    Spaces,
}

impl Separator {
    /// Of a line without the white space around it.
    pub(super) fn of(line: &str) -> Option<Self> {
        let has_bare = |mark: char| line.split(mark).skip(1).any(|rest| !rest.is_empty() && !rest.starts_with(' '));
        Some(match line {
            _ if line.contains('|') || !line.is_ascii() && line.contains(BARS) => Self::Bar,
            _ if line.contains('\t') => Self::Tab,
            _ if line.contains("  ") => Self::Spaces,
            _ if has_bare(';') && !line.contains('&') => Self::Semicolon,
            _ if csv::Commas::of(line).certain > 0 => Self::Comma,
            _ => return None,
        })
    }
}

pub struct Cell {
    /// Without the white space around it.
    pub bytes: Range<usize>,
    /// Where it is seen in a font of fixed width.
    pub columns: Range<usize>,
}

impl Line {
    /// A line of running text is one cell.
    pub fn cells(&self, text: &str) -> Vec<Cell> {
        // The first cell may be empty.
        let start = if self.separator == Some(Separator::Tab) { self.whole().start } else { self.bytes().start };
        let line = &text[start..self.bytes().end];
        work::charge(10 + line.len() as u64 / 8);
        let parts = match self.separator {
            None => vec![without_outer_tags(line)],
            Some(Separator::Bar) => {
                let inner = line.strip_prefix(BARS).unwrap_or(line);
                inner.strip_suffix(BARS).unwrap_or(inner).split(BARS).collect()
            }
            Some(Separator::Tab) => line.split('\t').collect(),
            Some(Separator::Semicolon) => outside_quotes(line, ';'),
            Some(Separator::Comma) => outside_quotes(line, ','),
            Some(Separator::Tag) => between_tags(line),
            Some(Separator::Spaces) => between_spaces(line),
        };
        let (mut cells, mut at, mut column) = (Vec::with_capacity(parts.len()), self.whole().start, 0);
        for part in parts.into_iter().map(str::trim) {
            work::charge(4);
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            let left = column + width(&text[at..start]);
            (at, column) = (start + part.len(), left + width(part));
            cells.push(Cell { bytes: start..at, columns: left..column });
        }
        cells
    }
}

fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

fn outside_quotes(line: &str, separator: char) -> Vec<&str> {
    let mut is_quoted = false;
    let separates = |c: char| {
        is_quoted ^= c == '"';
        c == separator && !is_quoted
    };
    line.split(separates).collect()
}

fn between_spaces(line: &str) -> Vec<&str> {
    let (mut parts, mut rest) = (Vec::new(), line);
    while let Some(end) = rest.as_bytes().windows(2).position(|pair| pair == b"  ") {
        parts.push(&rest[..end]);
        rest = rest[end..].trim_ascii_start();
    }
    parts.push(rest);
    parts
}

/// What stands in each `<td>` or `<th>`, without the tags around it.
fn between_tags(row: &str) -> Vec<&str> {
    let opens_cell = |at: &usize| is_tag(&row[at + 1..], "td") || is_tag(&row[at + 1..], "th");
    let starts: Vec<_> = memchr::memchr_iter(b'<', row.as_bytes()).filter(opens_cell).chain([row.len()]).collect();
    starts.windows(2).map(|ends| without_outer_tags(&row[ends[0]..ends[1]])).collect()
}

fn without_outer_tags(mut text: &str) -> &str {
    while let Some((_, rest)) = text.trim_start().strip_prefix('<').and_then(|tag| tag.split_once('>')) {
        text = rest;
    }
    while let Some((rest, _)) = text.trim_end().strip_suffix('>').and_then(|tag| tag.rsplit_once('<')) {
        text = rest;
    }
    text
}
