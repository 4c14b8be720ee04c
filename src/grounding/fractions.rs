//! Fractions such as `1 1/2`, `1½` and `¾`.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::base::work;

/// Those that measures are given in. With any other, a slash is rather that of a date or a count of pages.
const DENOMINATORS: [u32; 10] = [2, 3, 4, 5, 6, 8, 10, 16, 32, 64];
/// The decimals that a third or a sixth is written with.
const ROUNDINGS: [usize; 4] = [2, 3, 4, 6];

pub struct Fraction {
    /// As decimal text.
    pub readings: Vec<String>,
    pub span: Range<usize>,
    /// It has a whole part. A lone `1/2` may also be two numerals.
    pub is_mixed: bool,
}

/// From left to right.
pub fn all(source: &str) -> Vec<Fraction> {
    work::charge(source.len() as u64 / 32);
    // The first bytes of `½`, and of `⅛` and the fraction slash.
    let marks = memchr::memchr3_iter(b'/', 0xC2, 0xE2, source.as_bytes());
    marks.inspect(|_| work::charge(2)).filter_map(|at| fraction_at(source, at)).collect()
}

fn fraction_at(source: &str, at: usize) -> Option<Fraction> {
    let mark = source[at..].chars().next()?;
    let (before, after) = (&source[..at], &source[at + mark.len_utf8()..]);
    let (numerator, denominator, before, end) = match mark {
        '¼'..='¾' | '⅐'..='⅞' => {
            let spelt: String = [mark].into_iter().nfkd().collect();
            let (numerator, denominator) = spelt.split_once('⁄')?;
            (numerator.parse().ok()?, denominator.parse().ok()?, before, at + mark.len_utf8())
        }
        '/' | '⁄' => {
            let (before, numerator) = last_figure(before)?;
            let digits = &after[..after.bytes().take(3).take_while(u8::is_ascii_digit).count()];
            let goes_on = matches!(after.as_bytes()[digits.len()..], [b'/', ..] | [b'.' | b',', b'0'..=b'9', ..]);
            let denominator =
                digits.parse().ok().filter(|own| DENOMINATORS.contains(own) && !digits.starts_with('0') && !goes_on)?;
            (numerator, denominator, before, at + mark.len_utf8() + digits.len())
        }
        _ => return None,
    };
    if numerator >= denominator {
        return None;
    }
    let whole = last_figure(before.strip_suffix([' ', '\u{A0}', '-']).unwrap_or(before));
    let value = f64::from(whole.map_or(0, |(_, whole)| whole)) + f64::from(numerator) / f64::from(denominator);
    let mut readings = vec![value.to_string()];
    if denominator % 3 == 0 {
        readings.extend(ROUNDINGS.map(|decimals| format!("{value:.decimals$}")));
    }
    Some(Fraction { readings, span: whole.map_or(before, |(rest, _)| rest).len()..end, is_mixed: whole.is_some() })
}

/// The whole number of up to three digits that a text ends in, and the text before it.
fn last_figure(text: &str) -> Option<(&str, u32)> {
    let (rest, digits) = text.split_at(text.len() - text.bytes().rev().take(3).take_while(u8::is_ascii_digit).count());
    let is_part = rest.ends_with(|c: char| c.is_alphanumeric() || c == '/')
        || matches!(rest.as_bytes(), [.., b'0'..=b'9', b'.' | b',' | b':']);
    Some((rest, digits.parse().ok().filter(|_| !is_part && !digits.starts_with('0'))?))
}
