//! Reads each run of digits and marks in the source, in each way that its marks allow.
//!
//! Alone, `165,000` may be 165000 or 165.000. Beside `500.00` it is the first, since the source has shown its decimal mark.

use std::borrow::Cow;
use std::ops::Range;

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

use super::markup::character;
use super::scales::is_currency;
use crate::base::work;

/// How many times as often one decimal mark must be shown as the other, to be the source's.
const CLEAR_MAJORITY: usize = 4;

/// The ASCII digit that a decimal digit of any script stands for.
#[inline]
pub fn digit(c: char) -> Option<char> {
    // No other script's digits come before Arabic's.
    if c < '٠' {
        return c.is_ascii_digit().then_some(c);
    }
    // Unicode has each script's digits in one run from zero. Some runs follow each other.
    let is_digit =
        |code: &u32| CodePointMapData::<GeneralCategory>::new().get32(*code) == GeneralCategory::DecimalNumber;
    let in_run = (0..=c as u32).rev().take_while(is_digit).count() as u32;
    char::from_digit(in_run.checked_sub(1)? % 10, 10)
}

/// A mark between digits. A plain space may group digits, or part two numerals.
fn mark(c: char) -> Option<char> {
    match c {
        '.' | '．' | '٫' => Some('.'),
        ',' | '，' => Some(','),
        '\'' | '’' | '\u{A0}' | '\u{2009}' | '\u{202F}' | '_' | '٬' => Some('\''),
        ' ' => Some(' '),
        _ => None,
    }
}

/// TeX writes `12{,}500` and `12\,500`.
fn mark_in_tex(text: &str) -> Option<(char, usize)> {
    match text.as_bytes() {
        [b'{', mark @ (b',' | b'.'), b'}', ..] => Some((char::from(*mark), 3)),
        [b'\\', b',', ..] => Some(('\'', 2)),
        _ => None,
    }
}

/// A run of digits, and the mark before it.
struct DigitGroup<'s> {
    mark: char,
    digits: Cow<'s, str>,
    span: Range<usize>,
}

/// One reading of some groups.
struct NumeralReading<'g> {
    digits: Cow<'g, str>,
    groups: &'g [DigitGroup<'g>],
    /// The mark that it takes to be the source's decimal mark, if the numeral has a say in that.
    decimal_mark: Option<char>,
    /// It has a rival that takes the other mark.
    is_ambiguous: bool,
}

/// Offers each reading as decimal text, with its span.
pub fn each(source: &str, offer: &mut impl FnMut(&str, Range<usize>)) {
    work::charge(source.len() as u64 / 8);
    let (mut groups, mut ambiguous, mut at) = (Vec::new(), Vec::new(), 0);
    let (mut points, mut commas) = (0, 0);
    while let Some(start) = next_digit(source, at) {
        let groups_end = read_groups(source, start, &mut groups);
        let exponent = exponent(&source[groups_end..]);
        at = groups_end + exponent.len();
        if source[..start].ends_with("&#") {
            continue;
        }
        // In a lone line of CSV, which `csv` cannot tell from prose, a comma may part two cells.
        let is_in_cells = source[..start].ends_with(',')
            || source[at..].strip_prefix(',').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let cells = groups.chunk_by(|_, next| next.mark != ',').filter(|cell| is_in_cells && cell.len() < groups.len());
        let mut take = |NumeralReading { mut digits, groups, decimal_mark, is_ambiguous }: NumeralReading<'_>| {
            let mut span = groups[0].span.start..groups[groups.len() - 1].span.end;
            if span.end == groups_end && !exponent.is_empty() {
                digits.to_mut().push_str(exponent);
                span.end = at;
            }
            if is_ambiguous {
                return ambiguous.push((digits.into_owned(), span, decimal_mark));
            }
            points += usize::from(decimal_mark == Some('.') && !may_be_time(source, span.clone()));
            commas += usize::from(decimal_mark == Some(','));
            offer(&digits, span);
        };
        cells.chain([groups.as_slice()]).for_each(|part| read(part, &[' ', ',', '\''], &mut take));
    }
    for (digits, span, decimal_mark) in ambiguous {
        let (own, other) = if decimal_mark == Some('.') { (points, commas) } else { (commas, points) };
        if other <= CLEAR_MAJORITY * own {
            offer(&digits, span);
        }
    }
}

/// "10.30" shows no decimal point, unless a currency stands beside it.
fn may_be_time(source: &str, span: Range<usize>) -> bool {
    let is_time =
        matches!(source[span.clone()].as_bytes(), [_, b'.', b'0'..=b'5', _] | [b'0'..=b'2', _, b'.', b'0'..=b'5', _]);
    let (before, after) = (source[..span.start].trim_end_matches(' '), source[span.end..].trim_start_matches(' '));
    is_time && !is_currency(before.chars().rev()) && !is_currency(after.chars())
}

fn next_digit(source: &str, from: usize) -> Option<usize> {
    let mut at = from;
    loop {
        at += source.as_bytes()[at..].iter().position(|byte| matches!(byte, b'0'..=b'9' | 0xC0..))?;
        if source[at..].starts_with(|c| digit(c).is_some()) {
            return Some(at);
        }
        at += 1;
    }
}

/// Fills `groups` with those that start at `at`, and returns their end.
fn read_groups<'s>(source: &'s str, mut at: usize, groups: &mut Vec<DigitGroup<'s>>) -> usize {
    groups.clear();
    let mut next_mark = ' ';
    loop {
        let rest = source[at..].trim_start_matches(|c| digit(c).is_some());
        let span = at..source.len() - rest.len();
        work::charge(10 + span.len() as u64 / 2);
        let written = &source[span.clone()];
        let digits = if written.is_ascii() { written.into() } else { written.chars().filter_map(digit).collect() };
        groups.push(DigitGroup { mark: next_mark, digits, span: span.clone() });
        let marked = mark_in_tex(rest).or_else(|| character(rest).and_then(|(c, length)| Some((mark(c)?, length))));
        match marked.filter(|(_, length)| rest[*length..].starts_with(|c| digit(c).is_some())) {
            Some((found, length)) => (next_mark, at) = (found, span.end + length),
            None => return span.end,
        }
    }
}

fn exponent(text: &str) -> &str {
    let digits = text.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['-', '+']).unwrap_or(rest));
    let rest = digits.map(|digits| (digits, digits.trim_start_matches(|c: char| c.is_ascii_digit())));
    rest.filter(|(digits, rest)| rest.len() < digits.len()).map_or("", |(_, rest)| &text[..text.len() - rest.len()])
}

/// Offers each reading of the groups as one numeral. Where there is none, or a plain space leaves
/// doubt, it reads them as a list parted by the first of `separators`.
fn read<'g>(groups: &'g [DigitGroup<'g>], separators: &[char], offer: &mut impl FnMut(NumeralReading<'g>)) {
    let [whole @ .., last] = groups else { return };
    if whole.is_empty() {
        return offer(NumeralReading {
            digits: last.digits.as_ref().into(),
            groups,
            decimal_mark: None,
            is_ambiguous: false,
        });
    }
    let joined = |groups: &[DigitGroup<'_>]| groups.iter().map(|group| group.digits.as_ref()).collect::<String>();
    let is_integer = is_whole(groups);
    let has_fraction =
        matches!(last.mark, '.' | ',') && is_whole(whole) && whole[1..].iter().all(|group| group.mark != last.mark);
    let is_ambiguous = is_integer && has_fraction;
    if is_integer {
        let decimal_mark = match last.mark {
            ',' => Some('.'),
            '.' => Some(','),
            _ => None,
        };
        offer(NumeralReading { digits: joined(groups).into(), groups, decimal_mark, is_ambiguous });
    }
    if has_fraction {
        let digits = (joined(whole) + "." + &last.digits).into();
        // With one digit after it, the mark may be that of a section's number or of a list.
        let decimal_mark = (last.digits.len() > 1).then_some(last.mark);
        offer(NumeralReading { digits, groups, decimal_mark, is_ambiguous });
    }
    // Those who group by spaces write a decimal comma, so "2 150.00" may well be two columns of a table.
    let has_mark = |mark| groups[1..].iter().any(|group| group.mark == mark);
    let is_list = !is_integer && !has_fraction || has_mark(' ') && has_mark('.');
    match separators.split_first().filter(|_| is_list) {
        // "in 2026 1 284,50": only a space before three digits can be a grouping mark.
        Some((' ', _)) if groups[1..].iter().any(parts_numerals) => {
            groups.chunk_by(|_, next| !parts_numerals(next)).for_each(|part| read(part, separators, offer));
        }
        Some((separator, others)) => {
            groups.chunk_by(|_, next| next.mark != *separator).for_each(|part| read(part, others, offer))
        }
        None => {}
    }
}

fn parts_numerals(group: &DigitGroup<'_>) -> bool {
    group.mark == ' ' && group.digits.len() != 3
}

/// Digits alone, or grouped by one mark in threes, or in twos and then a three as in India.
fn is_whole(groups: &[DigitGroup<'_>]) -> bool {
    match groups {
        [] => false,
        [_] => true,
        [first, middle @ .., last] => {
            let all_of = |length| middle.iter().all(|group| group.mark == last.mark && group.digits.len() == length);
            first.digits.len() <= 3
                && !first.digits.starts_with('0')
                && last.digits.len() == 3
                && (all_of(3) || last.mark == ',' && all_of(2))
        }
    }
}
