//! The characters that could have been meant as one of JSON's marks. Unicode's properties say which they are.

use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, QuotationMark, TerminalPunctuation};
use icu_properties::{CodePointMapData, CodePointSetData};

use super::edit::Support;

/// Accents and primes. Unicode does not count them as quotes, and writers use them so.
const USED_AS_QUOTES: &str = "`´′″‵‶ʹʺʼ˝〃";
const SINGLE_QUOTES: &str = "'‘’‚‛‹›＇´′‵ʹʼ";
/// A double quote as HTML and URLs escape it.
const ENCODED_QUOTES: [&str; 4] = ["&quot;", "&#34;", "&#x22;", "%22"];
/// What other languages write between a key and its value.
const ASSIGNMENTS: [&str; 7] = ["=>", "->", ":=", "=", "＝", "→", ";"];

/// A quote, however it is spelt.
#[derive(Clone, Copy)]
pub struct AnyQuote {
    pub sign: char,
    /// In bytes, with the backslash if it has one.
    pub length: usize,
}

fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}

pub fn is_quote(c: char) -> bool {
    match c {
        '"' | '\'' | '`' => true,
        _ => !c.is_ascii() && (CodePointSetData::new::<QuotationMark>().contains(c) || USED_AS_QUOTES.contains(c)),
    }
}

/// Whether one of these quotes can close the other: `„` and `"` can, `'` and `”` cannot.
pub fn are_partners(one: char, other: char) -> bool {
    is_single(one) == is_single(other) && (one == '`') == (other == '`')
}

pub fn is_single(quote: char) -> bool {
    SINGLE_QUOTES.contains(quote)
}

/// Whether its shape says that it opens a quotation, as that of `„` and `«` does.
pub fn is_opening(quote: char) -> bool {
    matches!(category(quote), GeneralCategory::OpenPunctuation | GeneralCategory::InitialPunctuation)
}

pub fn is_punctuation(c: char) -> bool {
    let is_sign = || matches!(category(c), GeneralCategory::MathSymbol | GeneralCategory::ModifierSymbol);
    c.is_ascii_punctuation() || !c.is_ascii() && (GeneralCategoryGroup::Punctuation.contains(category(c)) || is_sign())
}

pub fn leading_quote(text: &str) -> Option<AnyQuote> {
    if let Some(encoded) = ENCODED_QUOTES.iter().find(|encoded| text.starts_with(**encoded)) {
        return Some(AnyQuote { sign: '"', length: encoded.len() });
    }
    let unescaped = text.trim_start_matches('\\');
    let sign = unescaped.chars().next().filter(|c| is_quote(*c))?;
    Some(AnyQuote { sign, length: text.len() - unescaped.len() + sign.len_utf8() })
}

pub fn trailing_quote(text: &str) -> Option<AnyQuote> {
    if let Some(encoded) = ENCODED_QUOTES.iter().find(|encoded| text.ends_with(**encoded)) {
        return Some(AnyQuote { sign: '"', length: encoded.len() });
    }
    let sign = text.chars().next_back().filter(|c| is_quote(*c))?;
    let is_escaped = ends_in_escape(&text[..text.len() - sign.len_utf8()]);
    Some(AnyQuote { sign, length: sign.len_utf8() + usize::from(is_escaped) })
}

/// Whether a backslash escapes the character after `text`.
pub fn ends_in_escape(text: &str) -> bool {
    text.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1
}

/// The punctuation that `text` starts with, unless it is a quote or a bracket of JSON.
fn stray_sign(text: &str) -> Option<char> {
    text.chars().next().filter(|&c| is_punctuation(c) && !is_quote(c) && !"{}[]\\".contains(c))
}

/// The length of what stands in place of a colon.
pub fn colon(text: &str) -> Option<(usize, Support)> {
    if let Some(sign) = ASSIGNMENTS.iter().find(|sign| text.starts_with(**sign)) {
        return Some((sign.len(), Support::Firm));
    }
    let sign = stray_sign(text)?;
    let starts_number = "-−+.".contains(sign) && text[sign.len_utf8()..].starts_with(|c: char| c.is_ascii_digit());
    (!starts_number).then_some((sign.len_utf8(), Support::Weak))
}

/// The length of what stands in place of a comma. Only a sign that ends a clause is no guess.
pub fn comma(text: &str) -> Option<(usize, Support)> {
    let sign = stray_sign(text)?;
    let ends_clause = CodePointSetData::new::<TerminalPunctuation>().contains(sign) && !":：!?".contains(sign);
    Some((sign.len_utf8(), if ends_clause { Support::Firm } else { Support::Weak }))
}

/// The length of an opening bracket that is not JSON's.
pub fn opener(text: &str) -> Option<usize> {
    stray_sign(text).filter(|&c| c == '<' || category(c) == GeneralCategory::OpenPunctuation).map(char::len_utf8)
}

/// The length of a closing bracket that is not JSON's.
pub fn closer(text: &str) -> Option<usize> {
    stray_sign(text).filter(|&c| c == '>' || category(c) == GeneralCategory::ClosePunctuation).map(char::len_utf8)
}
