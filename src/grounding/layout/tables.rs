//! The headers of tables. Without its header, a model could not tell the columns of a later piece apart.
//!
//! A row that is taken for a header would be shown, and so answered, twice. So a first line is a header only if it says so, as
//! by `<th>` or a rule under it, or if it has no figures while the next line does.

use super::lines::is_tag;
use super::{Line, Separator, Table};
use crate::base::{limits, work};
use crate::grounding::digest_of;

/// Lines of another layout, such as a blank or a section's heading, that a table may run across.
const INTERRUPTING_LINES: usize = 3;

/// The lines with one separator that are under way.
#[derive(Default)]
struct Run {
    separator: Option<Separator>,
    /// The last table is its.
    has_header: bool,
    interrupting: usize,
    start: usize,
}

/// Also gives each line its block.
pub fn of(text: &str, lines: &mut [Line]) -> Vec<Table> {
    let (mut tables, mut run) = (Vec::<Table>::new(), Run::default());
    for number in 0..lines.len() {
        work::charge(2);
        let line = &lines[number];
        if line.is_rule {
            continue;
        }
        run.interrupting += usize::from(line.blanks_before);
        let ends_table = text[line.bytes()].strip_prefix('<').is_some_and(|tag| is_tag(tag, "/table"));
        if run.interrupting > INTERRUPTING_LINES || ends_table {
            run = Run::default();
        }
        let goes_on = line.separator.is_some() && line.separator == run.separator;
        let may_start_table = line.separator.is_some() && (!goes_on || run.interrupting > 0);
        if let Some(end) = may_start_table.then(|| header_end(text, line, &lines[number + 1..])).flatten() {
            let has_header = end - line.whole().start <= limits::TABLE_HEADER_BYTES;
            let digest = text[line.bytes()].split_whitespace().fold(0, |digest, word| digest_of((digest, word)));
            tables.extend(has_header.then_some(Table { names: number, header: line.whole().start..end, digest, end }));
            run = Run { separator: line.separator, has_header, interrupting: 0, start: number };
        } else if goes_on {
            run.interrupting = 0;
            if let (true, Some(table)) = (run.has_header, tables.last_mut()) {
                table.end = line.bytes().end;
            }
        } else if run.separator.is_some() && run.interrupting < INTERRUPTING_LINES {
            run.interrupting += 1;
        } else {
            run = Run { separator: line.separator, start: number, ..Run::default() };
        }
        lines[number].block = run.start as u32;
    }
    tables
}

/// None if the line is no header.
fn header_end(text: &str, line: &Line, following: &[Line]) -> Option<usize> {
    let written = &text[line.bytes()];
    work::scan(2 * written.len());
    if line.separator == Some(Separator::Tag) {
        let has = |name| written.split('<').any(|tag| is_tag(tag, name));
        return (has("th") && !has("td")).then_some(line.bytes().end);
    }
    let next = following.first().filter(|next| !next.follows_blank())?;
    if next.is_rule {
        let is_markdown = line.separator == Some(Separator::Bar) && text[next.bytes()].contains("---");
        return (is_markdown || !has_figures(written)).then_some(next.bytes().end);
    }
    let heads_figures = !has_figures(written) && next.separator == line.separator && has_figures(&text[next.bytes()]);
    heads_figures.then_some(line.bytes().end)
}

/// A year is no figure, since it heads many a column, and nor is a digit in a name such as `Q1`.
fn has_figures(line: &str) -> bool {
    let is_year = |word: &str| word.len() == 4 && (word.starts_with("19") || word.starts_with("20"));
    let mut words = line.split(|c: char| !c.is_alphanumeric());
    words.any(|word| word.starts_with(|c: char| c.is_ascii_digit()) && !is_year(word))
}
