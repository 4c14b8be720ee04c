//! What the text ahead looks like. Text that ends before it could contradict counts as fitting: the
//! parser then reports the cut.

use super::scalars::{is_start_of_literal, literal};
use super::tokens::{self, Bracket, after_space};
use crate::base::work;

/// Whether `rest` is the next entry of a container although only `gap` stands before it.
pub fn follows_without_comma(bracket: Bracket, gap: &str, rest: &str) -> bool {
    match bracket {
        Bracket::Curly => fits_key(rest, !gap.is_empty()),
        // Python joins strings that follow one another in parentheses.
        Bracket::Round => false,
        Bracket::Square if gap.contains('\n') || rest.starts_with('{') => fits_value(rest),
        // On one line, `1 -2` is a sum, `1 000` a thousand and `[1][0]` an index.
        Bracket::Square => {
            let digits = rest.bytes().take(4).take_while(u8::is_ascii_digit).count();
            !gap.is_empty() && digits != 3 && !rest.starts_with(['-', '+', '.']) && fits_value(rest)
        }
    }
}

/// Whether the comma that is missing between these texts stands just inside a string, as in `"x," "b"`.
pub(super) fn has_comma_in_quotes(before: &str, rest: &str) -> bool {
    let is_quote = |c: char| tokens::quote(c.encode_utf8(&mut [0; 4])).is_some();
    before.strip_suffix(is_quote).is_some_and(|string| string.trim_end_matches(' ').ends_with([',', '，']))
        || rest.strip_prefix(is_quote).is_some_and(|string| tokens::comma(string).is_some())
}

/// Whether a comment may be the rest of a string, as in `"Join "#garden" now"`, or one that lost its first quote.
pub fn is_doubtful_comment(before: &str, comment: &str) -> bool {
    let last = before.trim_end_matches(' ').chars().next_back();
    comment.matches('"').count() % 2 == 1
        || last.is_some_and(|last| matches!(last, '"' | '\'') && comment.contains(last))
}

/// Whether the `#` of a comment rather stands for a bracket, as in `[#}, 1]`.
pub(super) fn is_mistyped_hash(comment: &str) -> bool {
    comment.strip_prefix('#').is_some_and(|text| text.starts_with([',', ']', '}']))
}

/// Whether a comment in an array is rather an item without quotes, such as `#spring,`.
pub(super) fn is_bare_hash_item(before: &str, comment: &str) -> bool {
    let Some(text) = comment.strip_prefix('#') else { return false };
    let word = tokens::word(text);
    let after = text[word.len()..].trim();
    !word.is_empty() && (after.is_empty() || after.starts_with([',', ']'])) && before.trim_end().ends_with([',', '['])
}

/// The text after a quoted key that stays on one line; empty if the text ends inside the key.
fn after_quoted_key(text: &str) -> Option<&str> {
    let quote = tokens::quote(text)?;
    let end = quote.find(text, quote.width());
    let key = &text[..end.unwrap_or(text.len())];
    work::scan(key.len());
    (!key.contains('\n')).then(|| end.map_or("", |end| &text[end + quote.width()..]))
}

/// Whether the text starts with `"key":`.
pub fn starts_member(text: &str) -> bool {
    after_quoted_key(text).is_some_and(|rest| tokens::colon(after_space(rest)).is_some())
}

/// `set_apart`: a comma or white space stands before it, so that a fragment can be trusted.
fn fits_key(text: &str, set_apart: bool) -> bool {
    if let Some(rest) = after_quoted_key(text).map(after_space) {
        return tokens::colon(rest).is_some() || rest.is_empty() && set_apart;
    }
    let word = tokens::word(text);
    work::scan(word.len());
    let rest = text[word.len()..].trim_start_matches(' ');
    let has_value = |width: usize| fits_value(after_space(&rest[width..]));
    set_apart && !word.is_empty() && (rest.is_empty() || tokens::colon(rest).is_some_and(has_value))
}

pub fn fits_value(text: &str) -> bool {
    let unsigned = text.strip_prefix(['-', '+', '−']).unwrap_or(text);
    let word = &text[..text.bytes().take(6).take_while(u8::is_ascii_alphanumeric).count()];
    tokens::quote(text).is_some()
        || tokens::opener(text).is_some()
        || unsigned.strip_prefix('.').unwrap_or(unsigned).chars().next().is_none_or(|c| c.is_ascii_digit())
        || literal(word).is_some()
        || is_start_of_literal(text)
}

/// Where a comment stands in the place of a list's last item, as in `[1, 2, // more⏎]`. `gap` is the text between the
/// list's `count` items and its closer. A comment right behind an item is about that item.
pub fn comment_as_item(gap: &str, count: usize) -> Option<usize> {
    let (mut rest, mut is_after_item) = (gap, count > 0);
    while let Some(next) = rest.chars().next() {
        let comment = tokens::comment(rest);
        if comment.is_some() && !is_after_item {
            return Some(gap.len() - rest.len());
        }
        is_after_item &= next != '\n' && tokens::comma(rest).is_none();
        rest = &rest[comment.unwrap_or(next.len_utf8())..];
    }
    None
}
