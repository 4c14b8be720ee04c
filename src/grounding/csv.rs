//! Lines of CSV, whose commas separate values. In prose `1995,11` is one numeral, and in such a line it is two.

use std::borrow::Cow;

use crate::base::work;

/// What a separator is replaced by: a mark of one byte that parts words and numerals alike.
const SEPARATOR: u8 = b'|';

/// A line's commas outside quotes.
#[derive(Default)]
struct Commas {
    offsets: Vec<usize>,
    /// Those that can only separate: in prose a comma has a space after it, and in a numeral a digit on each side.
    certain: usize,
}

/// The same text, with the same offsets, but another mark in place of each comma that separates two cells.
pub fn with_cells_apart(text: &str) -> Cow<'_, str> {
    work::charge(text.len() as u64 / 16);
    let (mut separators, mut table, mut start) = (Vec::<usize>::new(), Vec::<Commas>::new(), 0);
    for line in text.split_inclusive('\n').chain([""]) {
        let commas = Commas::of(line, start);
        start += line.len();
        if table.last().is_some_and(|last| last.offsets.len() != commas.offsets.len()) {
            if is_csv(&table) {
                separators.extend(table.iter().flat_map(|commas| &commas.offsets));
            }
            table.clear();
        }
        if !commas.offsets.is_empty() {
            table.push(commas);
        }
    }
    if separators.is_empty() {
        return text.into();
    }
    let mut bytes = text.as_bytes().to_vec();
    for at in separators {
        bytes[at] = SEPARATOR;
    }
    String::from_utf8(bytes).map_or(text.into(), Cow::Owned)
}

/// `lines` follow each other, and have the same number of commas.
fn is_csv(lines: &[Commas]) -> bool {
    let has_header = lines[0].certain == lines[0].offsets.len();
    // A piece of a long file has no header.
    let has_cells_in_each = lines.iter().all(|line| line.certain > 0 && line.offsets.len() > 1);
    lines.len() > 1 && (has_header || has_cells_in_each)
}

impl Commas {
    fn of(line: &str, start: usize) -> Self {
        let (bytes, mut commas, mut is_quoted) = (line.as_bytes(), Self::default(), false);
        for at in memchr::memchr2_iter(b',', b'"', bytes) {
            work::charge(1);
            if bytes[at] == b'"' {
                is_quoted = !is_quoted;
            } else if !is_quoted {
                let may_be_in_numeral =
                    line[..at].ends_with(char::is_numeric) && line[at + 1..].starts_with(char::is_numeric);
                let may_be_in_prose = line[at + 1..].chars().next().is_none_or(char::is_whitespace);
                commas.offsets.push(start + at);
                commas.certain += usize::from(!may_be_in_numeral && !may_be_in_prose);
            }
        }
        commas
    }
}
