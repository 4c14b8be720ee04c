//! The markup that may stand between or inside the words of a value: HTML's tags and entities, and Markdown's links and
//! line prefixes. Markdown's emphasis is only punctuation.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;

use std::borrow::Cow;

use crate::base::work;

/// Bytes of the longest tag or link target.
const LONGEST: usize = 2000;
/// Bytes of the longest entity, `&CounterClockwiseContourIntegral;`.
const LONGEST_ENTITY: usize = 33;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MarkupMode {
    Kept,
    Skipped,
}

pub fn is_in(text: &str) -> bool {
    work::charge(text.len() as u64 / 16);
    let mut starts = memchr::memchr3_iter(b'<', b']', b'\n', text.as_bytes());
    // The first bytes of a backslash and of the accents that stand alone.
    let mut parts = memchr::memchr3_iter(b'\\', 0xC2, 0xCB, text.as_bytes()).inspect(|_| work::charge(4));
    starts.any(|at| length_at(text, at + usize::from(text.as_bytes()[at] == b'\n')).is_some())
        || parts.any(|at| in_two_parts(&text[at..]).is_some())
}

/// One character that is written as two, and their length: Markdown's `\_`, or the `´e` that a PDF made by TeX has for `é`.
pub fn in_two_parts(text: &str) -> Option<(char, usize)> {
    let mut characters = text.chars();
    let (first, second) = (characters.next()?, characters.next()?);
    let meant = match first {
        '\\' => second.is_ascii_punctuation().then_some(second),
        'ˆ' => compose(second, '\u{302}'),
        'ˇ' => compose(second, '\u{30C}'),
        '\u{A0}'..='\u{2FF}' => match first.nfkd().collect::<Vec<_>>()[..] {
            // TeX puts an accent on a dotless i.
            [' ', accent] => compose(if second == 'ı' { 'i' } else { second }, accent),
            _ => None,
        },
        _ => None,
    };
    Some((meant?, first.len_utf8() + second.len_utf8()))
}

/// The length of the markup that starts at this offset, if any does.
pub fn length_at(text: &str, at: usize) -> Option<usize> {
    let rest = &text.as_bytes()[at..];
    match rest {
        [b'<', ..] => tag_length(rest),
        [b']', b'(', ..] => link_target_length(rest),
        [b'>' | b'+', ..] if text[..at].ends_with('\n') => {
            let marks = rest.iter().take_while(|byte| b">+ ".contains(byte)).count();
            work::scan(marks);
            // A quotation or a bullet. In ">5" and "+44" the mark is a sign.
            rest[..marks].iter().rposition(|byte| *byte == b' ')
        }
        _ => None,
    }
}

/// In "a <b and c> d" there is no tag: what follows a tag's name has an `=`.
fn tag_length(text: &[u8]) -> Option<usize> {
    let end = 1 + memchr::memchr2(b'<', b'>', &text[1..text.len().min(LONGEST)])?;
    work::charge(2 + end as u64 / 8);
    let inside = text[1..end].strip_prefix(b"/").unwrap_or(&text[1..end]);
    let name = inside.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-:".contains(byte)).count();
    let has_attributes_or_none = match inside[name..].trim_ascii() {
        [] | [b'/'] => true,
        attributes => inside[name].is_ascii_whitespace() && attributes.contains(&b'='),
    };
    let is_tag = text[end] == b'>' && inside.first().is_some_and(u8::is_ascii_alphabetic) && has_attributes_or_none;
    is_tag.then_some(end + 1)
}

/// From the `]` of `[text](target "title")`. A target may have one level of parentheses of its own.
fn link_target_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    for (at, byte) in text.iter().enumerate().take(LONGEST).skip(1) {
        work::charge(1);
        match (byte, depth) {
            (b'\n' | b']', _) => break,
            (b'(', _) => depth += 1,
            (b')', 1) => return Some(at + 1),
            (b')', _) => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The first character, which may be written as an entity, and its length.
pub fn character(text: &str) -> Option<(char, usize)> {
    let first = text.chars().next()?;
    (first == '&').then(|| entity(text)).flatten().or(Some((first, first.len_utf8())))
}

/// The last character, read in the same way, and the text before it.
pub fn last_character(text: &str) -> Option<(char, &str)> {
    let last = text.chars().next_back()?;
    let opening = text.bytes().rev().take(if last == ';' { LONGEST_ENTITY } else { 0 }).position(|byte| byte == b'&');
    let written =
        opening.and_then(|back| entity(&text[text.len() - 1 - back..]).filter(|(_, length)| *length == back + 1));
    let (c, length) = written.unwrap_or((last, last.len_utf8()));
    Some((c, &text[..text.len() - length]))
}

/// Without the emphasis or the opening tag that it ends in, as `-<b>` does.
pub fn before_emphasis(text: &str) -> &str {
    const SHORT_TAG: usize = "<strong>".len();
    let opening =
        text.bytes().rev().take(if text.ends_with('>') { SHORT_TAG } else { 0 }).position(|byte| byte == b'<');
    match opening.map(|back| text.split_at(text.len() - 1 - back)) {
        Some((before, "<b>" | "<i>" | "<em>" | "<strong>")) => before,
        _ => text.strip_suffix("**").unwrap_or(text),
    }
}

fn entity(text: &str) -> Option<(char, usize)> {
    let name =
        text.bytes().skip(1).take(LONGEST_ENTITY).take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#');
    let written = text.get(..name.count() + 2).filter(|written| written.ends_with(';'))?;
    work::charge(10);
    match html_escape::decode_html_entities(written) {
        Cow::Owned(decoded) if decoded != written => Some((decoded.chars().next()?, written.len())),
        _ => None,
    }
}
