//! A folded text that is one number, with its sign and its currency on either side.

use super::Meaning;
use crate::base::json::is_number;
use crate::grounding::folded::Folded;
use crate::grounding::markup::MarkupMode;
use crate::grounding::{currencies, numbers};

struct Amount<'t> {
    digits: String,
    /// A currency, a percent sign, or nothing.
    unit: &'t str,
}

/// None for a plain numeral too, whose decimals may matter.
pub fn read(text: &str) -> Option<Meaning> {
    if is_number(text) {
        return None;
    }
    let Amount { digits, unit } = amount(text)?;
    // It may be a footnote or a loss, so it is the same as neither number.
    if text.starts_with('(') && !digits.starts_with('-') {
        return Some(Meaning::new(("()", digits)));
    }
    let number = Meaning::of_number(&digits);
    Some(if unit.is_empty() { number } else { Meaning::new((number.digest, unit)) })
}

/// For a field that holds the number alone, such as a label of "$1,284.50" from a spreadsheet.
pub fn number(text: &str) -> Option<Meaning> {
    if is_number(text) {
        return Some(Meaning::of_number(text));
    }
    // 20 % may be 20 or 0.2.
    amount(text).filter(|amount| amount.unit != "%").map(|amount| Meaning::of_number(&amount.digits))
}

fn amount(text: &str) -> Option<Amount<'_>> {
    let in_brackets = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
    let (mut minuses, mut unit) = (0, "");
    let mut numeral = without_minus(in_brackets.unwrap_or(text), &mut minuses);
    if let Some((currency, rest)) = currencies::leading(numeral) {
        (unit, numeral) = (currency, rest);
    } else if let Some((rest, currency)) = currencies::trailing(numeral) {
        (unit, numeral) = (currency, rest);
    } else if let Some(rest) = numeral.strip_suffix('%') {
        (unit, numeral) = ("%", rest);
    }
    let digits = only_reading(without_minus(numeral.trim(), &mut minuses))?;
    // Around a bare integer, brackets are as often those of a footnote.
    if in_brackets.is_some() && (digits.contains('.') || !unit.is_empty()) {
        minuses += 1;
    }
    match minuses {
        0 => Some(Amount { digits, unit }),
        1 => Some(Amount { digits: format!("-{digits}"), unit }),
        _ => None,
    }
}

fn without_minus<'t>(text: &'t str, minuses: &mut usize) -> &'t str {
    let Some(rest) = text.strip_prefix('-').or(text.strip_suffix('-')) else { return text };
    *minuses += 1;
    rest.trim()
}

/// The number that the whole text is, unless it has two readings, as `165,000` has.
fn only_reading(numeral: &str) -> Option<String> {
    // "007" is a code.
    let is_padded = matches!(numeral.as_bytes(), [b'0', b'0'..=b'9', ..]);
    if is_padded || numeral.contains(['-', '%']) && numeral.starts_with(char::is_numeric) {
        return None;
    }
    let mut readings = Vec::new();
    numbers::each(&Folded::new(numeral, MarkupMode::Kept), &mut |digits, span| {
        if span.len() == numeral.len() {
            readings.push(digits.to_owned());
        }
    });
    // A scale of one letter may be a part of a name, as in "3M" and "4K".
    let has_letter_as_scale = matches!(numeral.as_bytes(), [.., b'0'..=b'9', b'a'..=b'z']);
    readings.pop().filter(|digits| readings.is_empty() && !digits.starts_with('-') && !has_letter_as_scale)
}
