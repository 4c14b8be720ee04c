//! What multiplies the numeral before it: "2.5 million", "4.5 lakh", "20%", "12万".

use std::ops::Range;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::currencies;

/// Whether the characters, read away from a numeral, are a currency's sign or its code of three capitals.
pub fn is_currency(characters: impl Iterator<Item = char> + Clone) -> bool {
    let is_sign = characters.clone().next().is_some_and(|c| currencies::SIGNS.contains(&c));
    is_sign || characters.take(4).take_while(char::is_ascii_uppercase).count() == 3
}

/// Whether the numeral that `rest` starts with is a later term of a sum, as in "1億2500万".
pub fn is_later_term(before: &str, rest: &str) -> bool {
    let signs_end = before.strip_suffix(' ').unwrap_or(before);
    let digits_end = signs_end.trim_end_matches(|c| ideograph(c).is_some());
    let Some((ceiling, _)) = ideographs(&signs_end[digits_end.len()..]) else { return false };
    digits_end.ends_with(|c: char| c.is_ascii_digit())
        && Term::at(&[&before[signs_end.len()..], head(rest)].concat(), ceiling).is_some()
}

/// Enough of a text to hold a term.
fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(16)]
}

/// A later term of a sum.
struct Term {
    value: u64,
    exponent: u32,
    length: usize,
}

impl Term {
    /// The one that `text` starts with, after a term whose signs stand for ten to the power of `ceiling`.
    fn at(text: &str, ceiling: u32) -> Option<Self> {
        let rest = text.strip_prefix(' ').unwrap_or(text);
        let digits = &rest[..rest.bytes().take(4).take_while(u8::is_ascii_digit).count()];
        let (exponent, signs) = ideographs(&rest[digits.len()..]).unwrap_or_default();
        // Korean parts the terms by a space. A far smaller number after one counts something else: "제3조 5항".
        let is_apart = rest.len() < text.len() && exponent + (digits.len() as u32) + 2 < ceiling;
        let value = scaled(digits, exponent)?;
        (exponent < ceiling && !is_apart).then_some(Self {
            value,
            exponent,
            length: text.len() - rest.len() + digits.len() + signs,
        })
    }
}

fn scaled(digits: &str, exponent: u32) -> Option<u64> {
    digits.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(exponent)?)
}

/// What may follow a numeral, and the power of ten that it stands for.
const SCALES: [(&str, i8); 35] = [
    ("٪", -2),
    ("tsd", 3),
    ("T", 3),
    ("mm", 6),
    ("mln", 6),
    ("mill", 6),
    ("mld", 9),
    ("%", -2),
    ("％", -2),
    ("percent", -2),
    ("per cent", -2),
    ("thousand", 3),
    ("k", 3),
    ("K", 3),
    ("million", 6),
    ("mn", 6),
    ("M", 6),
    ("m", 6),
    ("billion", 9),
    ("bn", 9),
    ("B", 9),
    ("trillion", 12),
    ("mio", 6),
    ("millionen", 6),
    ("millions", 6),
    ("millones", 6),
    ("mrd", 9),
    ("milliarden", 9),
    ("milliards", 9),
    ("lakh", 5),
    ("lakhs", 5),
    ("lac", 5),
    ("lacs", 5),
    ("crore", 7),
    ("crores", 7),
];

/// Most words after a numeral are ruled out by their first letter.
fn may_start_scale(byte: u8) -> bool {
    static FIRST_BYTES: LazyLock<[bool; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| {
            SCALES.iter().any(|(name, _)| name.as_bytes()[0].eq_ignore_ascii_case(&(byte as u8)))
        })
    });
    FIRST_BYTES[usize::from(byte)]
}

/// The same in Chinese, Japanese and Korean. They multiply each other, as in 千万.
fn ideograph(c: char) -> Option<u32> {
    match c {
        '百' | '백' => Some(2),
        '千' | '천' => Some(3),
        '万' | '萬' | '만' => Some(4),
        '亿' | '億' | '억' => Some(8),
        '兆' | '조' => Some(12),
        _ => None,
    }
}

/// Offers the number, and what it comes to with a percent sign or a word such as "million" after it.
pub fn with_scale(source: &str, value: &str, span: Range<usize>, offer: &mut impl FnMut(&str, Range<usize>)) {
    let after = &source[span.end..];
    let rest = after.strip_prefix([' ', '\u{A0}', '\u{202F}']).unwrap_or(after);
    if let Some((number, length)) = with_ideographs(value, rest) {
        // A lone sign may be a word, and a table may count in tens of thousands. The first term of a sum is only a part.
        if ideographs(rest).is_some_and(|(_, signs)| signs == length) {
            offer(value, span.clone());
        }
        return offer(&number, span.start..source.len() - rest.len() + length);
    }
    offer(value, span.clone());
    if value.contains(['e', 'E']) {
        return;
    }
    if let Some((exponent, length)) = power_of_ten(rest) {
        return offer(&format!("{value}e{exponent}"), span.start..source.len() - rest.len() + length);
    }
    if !rest.bytes().next().is_some_and(may_start_scale) {
        return;
    }
    let follows_currency = currencies::trailing(source[..span.start].trim_end_matches(' ')).is_some();
    for (name, exponent) in SCALES {
        let is_same =
            |written: &&str| if name.len() == 1 { *written == name } else { written.eq_ignore_ascii_case(name) };
        let Some(beyond) = rest.get(..name.len()).filter(is_same).map(|_| &rest[name.len()..]) else { continue };
        let precedes_currency = currencies::leading(beyond).is_some();
        let is_money = follows_currency || precedes_currency;
        let is_meant = match name {
            // As in "35 TEUR".
            "T" => precedes_currency,
            // Without a currency, these are rather metres and millimetres.
            "m" | "mm" => is_money,
            "k" | "K" | "M" | "B" => is_money || rest.len() == after.len(),
            _ => true,
        };
        if is_meant && (precedes_currency || !beyond.starts_with(char::is_alphanumeric)) {
            return offer(&format!("{value}e{exponent}"), span.start..source.len() - beyond.len());
        }
    }
}

/// The exponent of the `×10³` or `x 10^-3` that a text starts with, and the length of all that.
fn power_of_ten(text: &str) -> Option<(i16, usize)> {
    let power = text.strip_prefix(['×', 'x', '·', '*'])?.trim_start_matches(' ').strip_prefix("10")?;
    let is_raised = |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".contains(c);
    let rest = match power.strip_prefix('^') {
        Some(plain) => plain.trim_start_matches(['-', '−']).trim_start_matches(|c: char| c.is_ascii_digit()),
        None => power.trim_start_matches(is_raised),
    };
    let exponent: String = power[..power.len() - rest.len()].trim_start_matches('^').nfkd().collect();
    Some((exponent.replace('−', "-").parse().ok()?, text.len() - rest.len()))
}

/// What `value` comes to with the ideographs that `text` starts with, and the length of all that belongs to it.
/// In "1億2500万" each further term is added.
fn with_ideographs(value: &str, text: &str) -> Option<(String, usize)> {
    if value.contains(['e', 'E']) {
        return None;
    }
    let (exponent, mut length) = ideographs(text)?;
    let Some(mut total) = scaled(value, exponent) else { return Some((format!("{value}e{exponent}"), length)) };
    let mut ceiling = exponent;
    while let Some(term) = Term::at(&text[length..], ceiling) {
        (total, length, ceiling) = (total.checked_add(term.value)?, length + term.length, term.exponent);
    }
    Some((total.to_string(), length))
}

/// The power of ten of the one or two ideographs that `text` starts with, and their length.
fn ideographs(text: &str) -> Option<(u32, usize)> {
    let signs = text.chars().take(2).map_while(|c| Some((ideograph(c)?, c.len_utf8())));
    signs.reduce(|first, second| (first.0 + second.0, first.1 + second.1))
}
