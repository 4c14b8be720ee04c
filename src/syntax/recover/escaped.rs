//! A document that is escaped as a whole, as if it stood in a string: `{\"a\": \"x\"}`.

use crate::base::json::Json;
use crate::base::work;
use crate::syntax::parse::{self, Ending, Options, Syntax};

/// Where the escaped document at `start` ends.
pub enum DocumentEnd {
    At(usize),
    /// The text ends first.
    Never,
}

/// Counts the brackets outside its strings. None at a quote without a backslash: then only a part is escaped.
pub fn end(text: &str, start: usize) -> Option<DocumentEnd> {
    let (mut depth, mut in_string, mut follows_backslash) = (0usize, false, false);
    let mut bytes = text.bytes().enumerate().skip(start);
    while let Some((at, written)) = bytes.next() {
        work::charge(1);
        let byte = match written {
            b'"' => return None,
            b'\\' => bytes.next().map_or(written, |(_, escaped)| escaped),
            _ => written,
        };
        match byte {
            _ if std::mem::take(&mut follows_backslash) => {}
            b'\\' => follows_backslash = true,
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string && depth <= 1 => return Some(DocumentEnd::At(text.ceil_char_boundary(at + 1))),
            b'}' | b']' if !in_string => depth -= 1,
            _ => {}
        }
    }
    Some(DocumentEnd::Never)
}

/// The document with one level of escapes taken off.
pub fn unescaped(document: &str) -> Option<String> {
    let options = Options { syntax: Syntax::Tolerant, ending: Ending::Unknown, most_values: 1 };
    match parse::value_at(&format!("\"{document}\""), 0, options).ok()?.value {
        Json::String(text) => Some(text.into_owned()),
        _ => None,
    }
}

/// Whether more escaped text follows a document's last bracket, which then came too early.
pub fn goes_on(after: &str) -> bool {
    after.trim_start_matches([',', ' ']).trim_start_matches("\\n").trim_start_matches(' ').starts_with(['\\', '}', ']'])
}
