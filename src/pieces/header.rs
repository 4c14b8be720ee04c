//! The header of the table that a piece begins in. Without it, the model could not tell the columns apart.
//!
//! A row that is taken for a header would be shown, and so answered, twice. So a first line is a header only if a rule of
//! dashes follows it, or it has no figures while the next line does.

use std::ops::Range;

use crate::base::span::{Offsets, Ruler, Span};
use crate::base::{limits, work};

/// Lines of another layout, such as a blank or a section's heading, that a table may run across.
const INTERRUPTING_LINES: usize = 3;

/// What separates a line's cells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    Pipe,
    Tab,
    Semicolon,
    Comma,
    Spaces,
}

struct SourceTable {
    /// In bytes. The body runs from its end.
    header: Range<usize>,
    end: usize,
}

/// For each piece, in any order.
pub fn headers(source: &str, pieces: &[Span]) -> Vec<Option<Span>> {
    work::scan(2 * source.len());
    let mut tables = in_lines(source);
    tables.append(&mut in_html(source));
    tables.retain(|table| table.header.len() <= limits::TABLE_HEADER_BYTES);
    tables.sort_by_key(|table| table.header.start);
    let header_of = |piece: &Span| {
        let start = piece.bytes().start;
        let table = tables[..tables.partition_point(|table| table.header.start < start)].last()?;
        (start < table.end).then(|| table.header.clone())
    };
    let headers: Vec<_> = pieces.iter().map(header_of).collect();
    let ruler = Ruler::new(
        source,
        Offsets::Bytes,
        headers.iter().flatten().flat_map(|header| [header.start, header.end]).collect(),
    );
    headers.iter().map(|header| ruler.span(header.as_ref()?)).collect()
}

fn separator(line: &str) -> Option<Separator> {
    let line = line.trim();
    let has_bare = |mark: char| line.split(mark).skip(1).any(|rest| !rest.starts_with(' '));
    Some(match line {
        _ if line.contains('|') => Separator::Pipe,
        _ if line.contains('\t') => Separator::Tab,
        _ if line.contains("  ") => Separator::Spaces,
        _ if has_bare(';') => Separator::Semicolon,
        _ if has_bare(',') => Separator::Comma,
        _ => return None,
    })
}

fn is_rule(line: &str) -> bool {
    (line.contains("---") || line.contains("===")) && line.chars().all(|c| c.is_whitespace() || "-=+|:".contains(c))
}

/// A year is no figure, since it heads many a column, and nor is a digit in a name such as `Q1`.
fn has_figures(line: &str) -> bool {
    let is_year = |word: &str| word.len() == 4 && (word.starts_with("19") || word.starts_with("20"));
    line.split(|c: char| !c.is_alphanumeric())
        .any(|word| word.starts_with(|c: char| c.is_ascii_digit()) && !is_year(word))
}

fn in_lines(source: &str) -> Vec<SourceTable> {
    let mut tables: Vec<SourceTable> = Vec::new();
    // The layout of the run of lines under way, and whether the last table is its.
    let (mut run, mut has_header, mut interrupting) = (None, false, 0);
    let (mut lines, mut at) = (source.split_inclusive('\n').peekable(), 0);
    while let Some(line) = lines.next() {
        work::charge(10);
        let (start, own, next) = (at, separator(line), lines.peek().copied().unwrap_or_default());
        at += line.len();
        if is_rule(line) {
            continue;
        }
        let starts_run = own.is_some() && (own != run || interrupting > 0);
        let heads_figures = || !has_figures(line) && separator(next) == own && has_figures(next);
        let has_rule = is_rule(next) && (own == Some(Separator::Pipe) && starts_run || !has_figures(line));
        if starts_run && (has_rule || heads_figures()) {
            let end = if has_rule { at + next.trim_end().len() } else { start + line.trim_end().len() };
            tables.push(SourceTable { header: start..end, end });
            (run, has_header, interrupting) = (own, true, 0);
        } else if own.is_some() && own == run {
            interrupting = 0;
            if let (true, Some(table)) = (has_header, tables.last_mut()) {
                table.end = start + line.trim_end().len();
            }
        } else if run.is_some() && interrupting < INTERRUPTING_LINES {
            interrupting += 1;
        } else {
            (run, has_header, interrupting) = (own, false, 0);
        }
    }
    tables
}

/// The first row of each table, if it has header cells.
fn in_html(source: &str) -> Vec<SourceTable> {
    let (mut tables, mut open) = (Vec::<SourceTable>::new(), None);
    let (mut row_start, mut has_header_cell, mut is_first_row) = (0, false, false);
    for at in memchr::memchr_iter(b'<', source.as_bytes()) {
        work::charge(3);
        let is = |tag: &str| source[at + 1..].get(..tag.len()).is_some_and(|name| name.eq_ignore_ascii_case(tag));
        if is("table") {
            (open, has_header_cell, is_first_row) = (None, false, true);
        } else if is("tr") {
            row_start = at;
        } else if is("th>") || is("th ") {
            has_header_cell = true;
        } else if is("/tr>") && std::mem::take(&mut is_first_row) && has_header_cell {
            open = Some(tables.len());
            tables.push(SourceTable { header: row_start..at + "</tr>".len(), end: at });
        } else if let (true, Some(table)) = (is("/tr>"), open) {
            tables[table].end = at;
        } else if is("/table") {
            open = None;
        }
    }
    tables
}
