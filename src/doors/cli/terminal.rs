//! Keeps a user's or a model's control characters from acting on the terminal.

use std::borrow::Cow;

use crate::base::problem::acts_on_terminal;

/// One line of text with a picture in place of each control character, so that columns stay put.
pub fn visible(text: &str) -> String {
    let picture = |c: char| match char::from_u32(0x2400 + c as u32) {
        Some(picture) if c < ' ' => picture,
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(|c| if acts_on_terminal(c) { picture(c) } else { c }).collect()
}

/// The same JSON, with the control characters that JSON allows in strings escaped too.
pub fn safe_json(json: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c != '\n' && acts_on_terminal(c);
    // Of ASCII, JSON leaves only DEL unescaped.
    if json.is_ascii() && !json.contains('\x7f') || !json.contains(needs_escape) {
        return json.into();
    }
    json.chars().map(|c| if needs_escape(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() }).collect()
}
