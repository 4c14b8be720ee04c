//! What a piece of text starts with, in every spelling that the tolerant reading accepts.
//! A token comes with its width in bytes; only the full-width forms are wider than one.

use crate::base::json::first_special;
use crate::base::work;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bracket {
    Curly,
    Square,
    /// Of a tuple, which stands only inside another container.
    Round,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quote {
    Double,
    Single,
    Back,
    CurlyDouble,
    CurlySingle,
}

impl Bracket {
    pub fn opening(self) -> &'static str {
        if self == Self::Curly { "{" } else { "[" }
    }

    pub fn closing(self) -> &'static str {
        if self == Self::Curly { "}" } else { "]" }
    }
}

impl Quote {
    pub fn closing(self) -> &'static str {
        match self {
            Self::Double => "\"",
            Self::Single => "'",
            Self::Back => "`",
            Self::CurlyDouble => "”",
            Self::CurlySingle => "’",
        }
    }

    pub fn width(self) -> usize {
        if matches!(self, Self::CurlyDouble | Self::CurlySingle) { 3 } else { 1 }
    }

    /// The first byte of its UTF-8 form.
    pub fn lead(self) -> u8 {
        match self {
            Self::Double => b'"',
            Self::Single => b'\'',
            Self::Back => b'`',
            Self::CurlyDouble | Self::CurlySingle => 0xE2,
        }
    }

    /// The offset of the next quote of this kind that no backslash escapes.
    pub fn find(self, text: &str, from: usize) -> Option<usize> {
        let bytes = text.as_bytes();
        let mut at = from;
        loop {
            at += memchr::memchr2(self.lead(), b'\\', bytes.get(at..)?)?;
            if bytes[at] == b'\\' {
                at += 2;
            } else if quote(&text[at..]) == Some(self) {
                return Some(at);
            } else {
                at += 1;
            }
        }
    }

    /// Whether `text` starts with three quotes of this kind.
    pub fn is_tripled(self, text: &str) -> bool {
        text.as_bytes().starts_with(&[self.lead(); 3])
    }

    /// The offset of the three quotes that end a string whose text starts at `from`.
    pub fn find_triple(self, text: &str, mut from: usize) -> Option<usize> {
        loop {
            let found = self.find(text, from);
            work::scan(found.unwrap_or(text.len()).saturating_sub(from));
            let at = found?;
            if self.is_tripled(&text[at..]) && !self.is_tripled(&text[at + 1..]) {
                return Some(at);
            }
            from = at + 1;
        }
    }
}

#[inline]
pub fn quote(text: &str) -> Option<Quote> {
    match text.chars().next()? {
        '"' => Some(Quote::Double),
        '\'' => Some(Quote::Single),
        '`' => Some(Quote::Back),
        '“' | '”' => Some(Quote::CurlyDouble),
        '‘' | '’' => Some(Quote::CurlySingle),
        _ => None,
    }
}

/// The text of a string in ASCII quotes that needs no decoding, as most do. `text` starts with `quote`.
#[inline(always)]
pub fn plain_string(text: &str, quote: Quote) -> Option<&str> {
    let inside = text.get(1..)?;
    let length = first_special(inside.as_bytes(), quote.lead())?;
    if inside.as_bytes()[length] == quote.lead() { Some(&inside[..length]) } else { None }
}

#[inline]
fn bracket(text: &str, curly: [char; 2], square: [char; 2]) -> Option<(Bracket, usize)> {
    match text.chars().next()? {
        c if c == curly[0] || c == curly[1] => Some((Bracket::Curly, c.len_utf8())),
        c if c == square[0] || c == square[1] => Some((Bracket::Square, c.len_utf8())),
        _ => None,
    }
}

#[inline]
pub fn opener(text: &str) -> Option<(Bracket, usize)> {
    bracket(text, ['{', '｛'], ['[', '［'])
}

#[inline]
pub fn closer(text: &str) -> Option<(Bracket, usize)> {
    bracket(text, ['}', '｝'], [']', '］'])
}

/// Like [`closer`], with the parenthesis that closes an open tuple.
pub fn closer_in(open: Bracket, text: &str) -> Option<(Bracket, usize)> {
    if open == Bracket::Round && text.starts_with(')') { Some((open, 1)) } else { closer(text) }
}

/// The text after any closing brackets and white space.
pub fn after_closers(text: &str) -> &str {
    let rest = text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '}' | ']' | '｝' | '］'));
    work::scan(text.len() - rest.len());
    rest
}

#[inline]
pub fn comma(text: &str) -> Option<usize> {
    text.chars().next().filter(|c| matches!(c, ',' | '，')).map(char::len_utf8)
}

#[inline]
pub fn colon(text: &str) -> Option<usize> {
    text.chars().next().filter(|c| matches!(c, ':' | '：')).map(char::len_utf8)
}

/// The length of a comment. One that is never closed runs to the end.
pub fn comment(text: &str) -> Option<usize> {
    let length = match text.as_bytes() {
        [b'/', b'*', rest @ ..] => memchr::memmem::find(rest, b"*/").map(|end| end + 4),
        [b'/', b'/', ..] | [b'#', ..] => text.find('\n'),
        _ => return None,
    };
    let length = length.unwrap_or(text.len());
    work::scan(length);
    Some(length)
}

/// An unquoted key or literal.
pub fn word(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$' | '-' | '.'));
    &text[..end.unwrap_or(text.len())]
}

pub fn is_ellipsis(text: &str) -> bool {
    text.starts_with("...") || text.starts_with('…')
}

/// A closing fence, a closing tag, a chat template's end token or DSPy's next section.
#[inline]
pub fn closes_wrapper(text: &str) -> bool {
    match text.as_bytes() {
        [b'`', b'`', b'`', rest @ ..] | [b'~', b'~', b'~', rest @ ..] => {
            // With a language after it, a fence opens.
            !rest.iter().take(16).find(|byte| !matches!(byte, b'`' | b'~')).is_some_and(u8::is_ascii_alphabetic)
        }
        [b'<', b'/' | b'|', rest @ ..] => rest.first().is_some_and(u8::is_ascii_alphabetic),
        [b'[', b'[', b' ', b'#', b'#', ..] => true,
        _ => false,
    }
}

/// Nothing, or the first characters of a comment or a closing wrapper at the end of the text.
pub fn is_stub(text: &str) -> bool {
    matches!(text, "" | "/" | "`" | "``" | "~" | "~~" | "<" | "</" | "<|")
}

/// The text after any white space and comments.
#[inline]
pub fn after_space(mut text: &str) -> &str {
    if text.as_bytes().first().is_some_and(|byte| byte.is_ascii_graphic() && !matches!(byte, b'/' | b'#')) {
        return text;
    }
    loop {
        let trimmed = text.trim_start();
        work::scan(text.len() - trimmed.len());
        match comment(trimmed) {
            Some(length) => text = &trimmed[length..],
            None => return trimmed,
        }
    }
}
