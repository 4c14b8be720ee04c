//! JSON's escapes.

use super::tokens::Quote;

pub(super) fn code_unit(escape: &str) -> Option<u16> {
    let digits = escape.strip_prefix("\\u")?.get(..4).filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))?;
    u16::from_str_radix(digits, 16).ok()
}

/// The character of the escape that `text` starts with, unless it is `\u` or invalid.
pub(super) fn short_escape(text: &str) -> Option<char> {
    Some(match text.as_bytes().get(1)? {
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        byte @ (b'"' | b'\\' | b'/') => char::from(*byte),
        _ => return None,
    })
}

/// A quote that JSON does not escape, but that the writer had reason to.
pub(super) fn escaped_quote(escape: &str, quote: Quote) -> Option<char> {
    let next = &escape[1..];
    next.chars().next().filter(|&c| c == '\'' || super::tokens::quote(next) == Some(quote))
}

pub(super) fn is_valid_escape(escape: &str) -> bool {
    short_escape(escape).is_some() || code_unit(escape).is_some()
}

/// The text from each backslash that is not itself escaped.
pub(super) fn escapes(text: &str) -> impl Iterator<Item = &str> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let at = from + memchr::memchr(b'\\', text.as_bytes().get(from..)?)?;
        from = at + 2;
        Some(&text[at..])
    })
}

/// A cut-off string without the escape, or the half of a surrogate pair, that the cut fell in.
pub(super) fn without_cut_escape(text: &str) -> &str {
    let is_stub = |escape: &str| match escape.as_bytes() {
        [] | [b'\\'] => true,
        [b'\\', b'u', digits @ ..] => digits.len() < 4 && digits.iter().all(u8::is_ascii_hexdigit),
        _ => false,
    };
    let is_cut = |escape: &&str| {
        is_stub(escape)
            || code_unit(escape).is_some_and(|unit| (0xD800..0xDC00).contains(&unit) && is_stub(&escape[6..]))
    };
    &text[..text.len() - escapes(text).find(is_cut).map_or(0, str::len)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_takes_the_whole_escape_that_it_falls_in() {
        for (cut, kept) in [(r"a\", "a"), (r"a\u00", "a"), (r"a\ud83d\ud", "a"), (r"a\\", r"a\\"), (r"a\n", r"a\n")] {
            assert_eq!(without_cut_escape(cut), kept);
        }
    }
}
