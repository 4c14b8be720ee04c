//! Reads every number in the source: a numeral or English words, with the sign and the scale around them.

use std::borrow::Cow;
use std::ops::Range;

use super::folded::Folded;
use super::scales::{is_later_term, with_scale};
use super::{currencies, markup, number_words, numerals};

/// Offers each reading of each numeral, as decimal text, with its span in the source.
pub fn each(context: &Folded, offer: &mut impl FnMut(&str, Range<usize>)) {
    numerals::each(&context.source, &mut |value, span| in_setting(&context.source, value, span, offer));
    number_words::each(context, &mut |value, span| with_scale(&context.source, value, span, offer));
}

/// Applies what stands around a numeral: a sign, a leading point, or letters that make it a word.
fn in_setting(source: &str, value: &str, mut span: Range<usize>, offer: &mut impl FnMut(&str, Range<usize>)) {
    // Scripts without capitals attach words to a numeral, and write no codes such as "A100".
    let is_letter = |c: char| c.is_lowercase() || c.is_uppercase();
    let is_word = |c: char| is_letter(c) || c.is_numeric();
    let mut before = &source[..span.start];
    let stem = before.trim_end_matches(is_letter);
    let (prefix, after) = (&before[stem.len()..], &source[span.end..]);
    let unit = &after[..after.len() - after.trim_start_matches(is_letter).len()];
    let is_code =
        !unit.is_empty() && unit != "x" && unit != "m" && after[unit.len()..].starts_with(|c: char| c.is_ascii_digit());
    let has_fraction = after.starts_with(|c| matches!(c, '¼'..='¾' | '⅐'..='⅞'));
    // Other letters than these make it a part of a word, as in "A100".
    let is_in_word = !matches!(prefix, "" | "x" | "X") && !currencies::is_code(prefix);
    if is_code || has_fraction || is_later_term(before, &source[span.start..]) || is_in_word {
        return;
    }
    let mut value = Cow::from(value);
    if let Some(rest) = before
        .strip_suffix('.')
        .filter(|rest| !value.contains('.') && !rest.ends_with(|c: char| c.is_alphanumeric() || ".)".contains(c)))
    {
        (before, span.start) = (rest, rest.len());
        value.to_mut().insert_str(0, "0.");
    }
    let before_currency = without_currency(markup::before_emphasis(before));
    // After a word or another amount, a dash joins the two: "10-15", "5%-8%", "INV-7".
    let joins = |rest: &str| rest.trim_end_matches(currencies::SIGNS).ends_with(|c| is_word(c) || "%)°-".contains(c));
    let dash = markup::last_character(before_currency).filter(|(c, _)| matches!(c, '-' | '−' | '–' | '－'));
    if let Some((_, rest)) = dash.filter(|(_, rest)| !joins(rest)) {
        value.to_mut().insert(0, '-');
        if before_currency.len() == before.len() {
            span.start = rest.len();
        }
        return with_scale(source, &value, span, offer);
    }
    // In Japanese accounts a triangle is a minus. Elsewhere it may mark a rise, so both readings count.
    if let Some(rest) = before.trim_end_matches(' ').strip_suffix(['▲', '△']) {
        with_scale(source, &format!("-{value}"), rest.len()..span.end, offer);
    }
    // "minus 5" may also be a subtraction, so both readings count.
    if let Some(rest) = before.strip_suffix("minus ") {
        with_scale(source, &format!("-{value}"), rest.len()..span.end, offer);
    }
    // Parentheses may be an accountant's minus or only an aside, so both readings count.
    if let Some(rest) = before_currency.strip_suffix('(') {
        with_scale(source, &format!("-{value}"), span.clone(), &mut |negative, span| {
            let closed = source[span.end..]
                .trim_start_matches([' ', '%'])
                .trim_start_matches(currencies::SIGNS)
                .strip_prefix(')');
            closed.into_iter().for_each(|after| offer(negative, rest.len()..source.len() - after.len()));
        });
    }
    // A dash that joins nothing is a minus. After a whole number it may be as in "10- or 12-inch".
    let joins_next = |rest: &&str| {
        rest.starts_with(|c| is_word(c) || c == '-')
            || rest
                .trim_start_matches(' ')
                .trim_start_matches(currencies::SIGNS)
                .starts_with(|c: char| c.is_ascii_digit())
                && !rest.starts_with("  ")
    };
    if let Some(rest) = after.strip_prefix(['-', '−']).filter(|rest| !joins_next(rest)) {
        offer(&format!("-{value}"), span.start..source.len() - rest.len());
        if value.contains('.') {
            return;
        }
    }
    with_scale(source, &value, span, offer);
}

/// Without the currency that it ends in, as "-US$" and "-EUR " do.
fn without_currency(text: &str) -> &str {
    match currencies::trailing(text.strip_suffix([' ', '\u{A0}']).unwrap_or(text)) {
        // Markdown escapes a dollar.
        Some((rest, _)) => rest.strip_suffix('\\').unwrap_or(rest),
        None => text,
    }
}
