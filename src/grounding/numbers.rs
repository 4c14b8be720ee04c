//! Reads every number in the source: a numeral or English words, with the sign and the scale around them.

use std::borrow::Cow;
use std::ops::Range;

use super::folded::Folded;
use super::fractions::{self, Fraction};
use super::ledger::MARK_REACH;
use super::scales::{is_later_term, with_scale};
use super::{currencies, markup, number_words, numerals};

const DASHES: [char; 8] = ['-', '−', '–', '－', '‐', '‑', '‒', '﹣'];
/// What a statement prints beside an amount that is owed. A card's statement counts a credit so.
const DEBIT_MARKS: [&str; 6] = ["dr", "db", "od", "debit", "soll", "cr"];
/// The same for debit and Soll, which count only right behind an amount with decimals.
const DEBIT_LETTERS: [char; 2] = ['D', 'S'];

/// Offers each reading of each numeral, as decimal text, with its span in the source.
pub fn each(context: &Folded, offer: &mut impl FnMut(&str, Range<usize>)) {
    let (source, mut mixed) = (context.source.as_str(), Vec::new());
    for Fraction { readings, span, is_mixed } in fractions::all(source) {
        readings.iter().for_each(|value| in_setting(source, value, span.clone(), offer));
        mixed.extend(is_mixed.then_some(span));
    }
    numerals::each(source, &mut |value, span| {
        let before = &mixed[..mixed.partition_point(|fraction| fraction.start < span.end)];
        if before.last().is_none_or(|fraction| fraction.end <= span.start) {
            in_setting(source, value, span, offer);
        }
    });
    number_words::each(context, &mut |value, span| with_scale(&context.source, value, span, offer));
}

/// Applies what stands around a numeral: a sign, a leading point, or letters that make it a word.
fn in_setting(source: &str, value: &str, mut span: Range<usize>, offer: &mut impl FnMut(&str, Range<usize>)) {
    let mut before = &source[..span.start];
    let stem = before.trim_end_matches(is_letter);
    let (prefix, after) = (&before[stem.len()..], &source[span.end..]);
    let unit = &after[..after.len() - after.trim_start_matches(is_letter).len()];
    let is_code =
        !unit.is_empty() && unit != "x" && unit != "m" && after[unit.len()..].starts_with(|c: char| c.is_ascii_digit());
    // Other letters than these make it a part of a word, as in "A100".
    let is_in_word = !matches!(prefix, "" | "x" | "X") && !currencies::is_code(prefix);
    if is_code || is_later_term(before, &source[span.start..]) || is_in_word {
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
    let negative = || format!("-{value}");
    let dash = markup::last_character(before_currency).filter(|(c, _)| DASHES.contains(c)).map(|(_, rest)| rest);
    if let Some(rest) = dash.filter(|rest| !is_joined_by_dash(rest)) {
        let start = if before_currency.len() == before.len() { rest.len() } else { span.start };
        return with_scale(source, &negative(), start..span.end, offer);
    }
    // Each of these may mean a minus or something else, so both readings count.
    if let Some(start) = possible_minus_before(before, before_currency) {
        with_scale(source, &negative(), start..span.end, offer);
    }
    if let Some(end) = possible_minus_after(after, value.contains('.')) {
        offer(&negative(), span.start..span.end + end);
    }
    if let Some(opening) = before_currency.trim_end_matches(' ').strip_suffix('(') {
        in_brackets(source, &negative(), opening.len(), span.clone(), offer);
    }
    if let Some(rest) = without_leading_currency(after).strip_prefix(DASHES).filter(|rest| !joins_next(rest, &value)) {
        offer(&negative(), span.start..source.len() - rest.len());
        // After a whole number the dash may be as in "10- or 12-inch".
        if value.contains('.') && after.starts_with(DASHES) {
            return;
        }
    }
    with_scale(source, &value, span, offer);
}

/// Scripts without capitals attach words to a numeral, and write no codes such as "A100".
fn is_letter(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

/// After a word or another amount, a dash joins the two: "10-15", "5%-8%", "INV-7".
fn is_joined_by_dash(before: &str) -> bool {
    before.trim_end_matches(currencies::SIGNS).ends_with(|c: char| is_letter(c) || c.is_numeric() || "%)°-".contains(c))
}

/// Whether a dash behind a numeral joins it to what follows. If not, it is a minus.
fn joins_next(rest: &str, value: &str) -> bool {
    // A till prints the letter of a tax rate right behind the minus: "3.00-A".
    let has_cents = value.rsplit_once('.').is_some_and(|(_, decimals)| decimals.len() == 2);
    if has_cents
        && matches!(
            rest.as_bytes(),
            [b'A'..=b'Z']
                | [b'A'..=b'Z', b'\n' | b'\r' | b'\t' | b'|', ..]
                | [b'A'..=b'Z', b' ', b' ' | b'\n' | b'|', ..]
        )
    {
        return false;
    }
    let amount = rest.trim_start_matches(' ').trim_start_matches(currencies::SIGNS);
    rest.starts_with(|c: char| is_letter(c) || c.is_numeric() || c == '-')
        || amount.starts_with(|c: char| c.is_ascii_digit()) && !rest.starts_with("  ")
}

/// Where the mark starts that may make a numeral negative: a Japanese triangle, "minus", "DR", a dash set apart, or "EUR-".
fn possible_minus_before(before: &str, before_currency: &str) -> Option<usize> {
    if let Some(rest) = before.trim_end_matches(' ').strip_suffix(['▲', '△']).or(before.strip_suffix("minus ")) {
        return Some(rest.len());
    }
    if let Some(rest) = before.strip_suffix(DASHES).filter(|rest| currencies::trailing(rest).is_some()) {
        return Some(rest.len());
    }
    let apart = before_currency.strip_suffix(' ')?;
    let is_own_word = |rest: &&str| rest.is_empty() || rest.ends_with(|c: char| c.is_whitespace() || c == '|');
    let rest = apart.strip_suffix(DASHES).or(apart.strip_suffix("DR")).filter(is_own_word)?;
    Some(if before_currency.len() == before.len() { rest.len() } else { before.len() })
}

/// The length of the text behind a numeral, up to the end of a mark that may make it negative.
fn possible_minus_after(after: &str, has_decimals: bool) -> Option<usize> {
    let beside = without_leading_currency(after);
    let gap = beside.bytes().take(MARK_REACH).take_while(|byte| b" \t|;".contains(byte)).count();
    let mark = &beside[gap..];
    let (word, rest) = mark.split_at(mark.bytes().take("debit".len() + 1).take_while(u8::is_ascii_alphabetic).count());
    let is_letter = word.len() == 1 && word.starts_with(DEBIT_LETTERS) && has_decimals;
    if is_letter || DEBIT_MARKS.iter().any(|known| known.eq_ignore_ascii_case(word)) {
        return Some(after.len() - rest.len());
    }
    let ends_cell = |rest: &&str| {
        rest.is_empty() || rest.starts_with(['\n', '\r']) || rest.starts_with("  ") || rest.starts_with(" |")
    };
    mark.strip_prefix(DASHES).filter(|rest| gap == 1 && ends_cell(rest)).map(|rest| after.len() - rest.len())
}

/// Brackets may be an accountant's minus or only an aside. The scale may stand inside them or behind: "$(3.5) million".
fn in_brackets(
    source: &str,
    negative: &str,
    opening: usize,
    span: Range<usize>,
    offer: &mut impl FnMut(&str, Range<usize>),
) {
    with_scale(source, negative, span, &mut |negative, inner| {
        let rest = without_leading_currency(source[inner.end..].trim_start_matches([' ', '%']));
        if let Some(after) = rest.trim_start_matches(' ').strip_prefix(')') {
            with_scale(source, negative, opening..source.len() - after.len(), offer);
        }
    });
}

fn without_leading_currency(text: &str) -> &str {
    currencies::leading(text.strip_prefix([' ', '\u{A0}']).unwrap_or(text)).map_or(text, |(_, rest)| rest)
}

/// Without the currency that it ends in, as "-US$" and "-EUR " do.
fn without_currency(text: &str) -> &str {
    match currencies::trailing(text.strip_suffix([' ', '\u{A0}']).unwrap_or(text)) {
        // Markdown escapes a dollar.
        Some((rest, _)) => rest.strip_suffix('\\').unwrap_or(rest),
        None => text,
    }
}
