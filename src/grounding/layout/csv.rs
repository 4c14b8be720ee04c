//! Lines of CSV, whose commas separate values. In prose `1995,11` is one numeral, and in such a line it is two.

use super::{Line, Separator};
use crate::base::work;

/// A line's commas outside quotes.
#[derive(Clone, Copy, Default)]
pub struct Commas {
    count: usize,
    /// Those that can only separate: in prose a comma has a space after it, and in a numeral a digit on each side.
    pub certain: usize,
}

/// Finds the runs of lines that are CSV.
pub fn mark(text: &str, lines: &mut [Line]) {
    if memchr::memchr(b',', text.as_bytes()).is_none() {
        return;
    }
    let mut run = Vec::<Commas>::new();
    for end in 0..=lines.len() {
        let next = lines.get(end).map(|line| (Commas::of(&text[line.bytes()]), line.follows_blank()));
        let (commas, follows_blank) = next.unwrap_or_default();
        if run.last().is_some_and(|last| last.count != commas.count || follows_blank) {
            if is_csv(&run) {
                for (line, commas) in lines[end - run.len()..end].iter_mut().zip(&run) {
                    line.is_csv = true;
                    // A cell may hold two spaces, or a bar.
                    if line.separator.is_none() || commas.certain > 2 {
                        line.separator = Some(Separator::Comma);
                    }
                }
            }
            run.clear();
        }
        run.extend((commas.count > 0).then_some(commas));
    }
}

/// `lines` follow each other, and have the same number of commas.
fn is_csv(lines: &[Commas]) -> bool {
    let has_header = lines[0].certain == lines[0].count;
    // A piece of a long file has no header.
    let has_cells_in_each = lines.iter().all(|line| line.certain > 0 && line.count > 1);
    lines.len() > 1 && (has_header || has_cells_in_each)
}

/// A bar has one byte too, and parts words and numerals alike.
pub fn with_bars(text: &str, lines: &[Line]) -> String {
    let mut barred = String::with_capacity(text.len());
    for line in lines.iter().filter(|line| line.is_csv) {
        for at in outside_quotes(&text[line.bytes()]) {
            barred.extend([&text[barred.len()..line.bytes().start + at], "|"]);
        }
    }
    barred.push_str(&text[barred.len()..]);
    barred
}

fn outside_quotes(line: &str) -> impl Iterator<Item = usize> {
    let mut is_quoted = false;
    memchr::memchr2_iter(b',', b'"', line.as_bytes()).filter(move |at| {
        work::charge(1);
        is_quoted ^= line.as_bytes()[*at] == b'"';
        line.as_bytes()[*at] == b',' && !is_quoted
    })
}

impl Commas {
    pub fn of(line: &str) -> Self {
        let mut commas = Self::default();
        for at in outside_quotes(line) {
            let may_be_in_numeral =
                line[..at].ends_with(char::is_numeric) && line[at + 1..].starts_with(char::is_numeric);
            let may_be_in_prose = line[at + 1..].chars().next().is_none_or(char::is_whitespace);
            commas.count += 1;
            commas.certain += usize::from(!may_be_in_numeral && !may_be_in_prose);
        }
        commas
    }
}
