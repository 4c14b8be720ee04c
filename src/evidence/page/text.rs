//! Users' text as text.

/// A control character is replaced too: HTML has none, and the page may be printed on a terminal.
pub fn escaped(text: &str) -> String {
    let is_control = |c: char| c.is_control() && !c.is_ascii_whitespace();
    html_escape::encode_quoted_attribute(text).replace(is_control, "\u{FFFD}")
}
