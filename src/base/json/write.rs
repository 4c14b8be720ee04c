//! JSON as text.

use std::fmt::{self, Write};

use super::special::{first_special, needs_escapes};
use super::{Decimal, Json, Member, python_number};
use crate::base::work;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// No white space; members and numbers as they were written.
    Compact,
    /// As models write it: spaces after `,` and `:`.
    Spaced,
    /// What fingerprints hash: no white space, members sorted by name.
    Sorted,
    /// Python's `json.dumps` with its defaults: spaces after `,` and `:`, and ASCII only.
    Python,
    /// For people: an entry a line, at this depth.
    Indented(usize),
}

impl Style {
    #[inline]
    fn string(self, out: &mut String, text: &str) {
        if self == Self::Python { write_ascii_string(out, text) } else { write_string(out, text) }
    }

    #[inline]
    fn separator(self, out: &mut String, mark: char) {
        out.push(mark);
        if matches!((self, mark), (Self::Python | Self::Spaced, _) | (Self::Indented(_), ':')) {
            out.push(' ');
        }
    }

    /// The style of a container's entries.
    #[inline]
    fn inner(self) -> Self {
        if let Self::Indented(depth) = self { Self::Indented(depth + 1) } else { self }
    }

    #[inline]
    fn start_line(self, out: &mut String) {
        if let Self::Indented(depth) = self {
            out.extend(["\n", &"  ".repeat(depth)]);
        }
    }
}

impl Json<'_> {
    pub fn write(&self, out: &mut String, style: Style) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
            Self::Number(digits) if style == Style::Python => {
                // Respelling must not round: the model wrote these digits.
                let respelled = python_number(digits);
                let exact = Decimal::new(&respelled) == Decimal::new(digits);
                out.push_str(if exact { &respelled } else { digits });
            }
            Self::Number(digits) => out.push_str(digits),
            Self::String(text) => style.string(out, text),
            Self::Array(items) => enclose(out, ['[', ']'], style, items, |out, item| item.write(out, style.inner())),
            Self::Object(object) => {
                let member = |out: &mut String, (name, value): (&str, &Json<'_>)| {
                    style.string(out, name);
                    style.separator(out, ':');
                    value.write(out, style.inner());
                };
                if style == Style::Sorted {
                    let mut members: Vec<_> = object.iter().collect();
                    members.sort_unstable_by_key(|(name, _)| *name);
                    enclose(out, ['{', '}'], style, members, member);
                } else {
                    enclose(out, ['{', '}'], style, object.iter(), member);
                }
            }
        }
    }

    pub fn to_text(&self, style: Style) -> String {
        let mut out = String::new();
        self.write(&mut out, style);
        work::scan(out.len());
        out
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.to_text(Style::Compact))
    }
}

#[inline]
fn enclose<T>(
    out: &mut String,
    [open, close]: [char; 2],
    style: Style,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    out.push(open);
    let mut is_empty = true;
    for item in items {
        if !std::mem::take(&mut is_empty) {
            style.separator(out, ',');
        }
        style.inner().start_line(out);
        write(out, item);
    }
    if !is_empty {
        style.start_line(out);
    }
    out.push(close);
}

pub fn write_list<T>(out: &mut String, items: impl IntoIterator<Item = T>, write: impl FnMut(&mut String, T)) {
    enclose(out, ['[', ']'], Style::Compact, items, write);
}

#[inline]
pub fn write_string(out: &mut String, text: &str) {
    out.push('"');
    if needs_escapes(text.as_bytes()) {
        write_escaped(out, text)
    } else {
        out.push_str(text)
    }
    out.push('"');
}

fn write_escaped(out: &mut String, mut rest: &str) {
    while let Some(at) = first_special(rest.as_bytes(), b'"') {
        out.push_str(&rest[..at]);
        write_escape(out, u16::from(rest.as_bytes()[at]));
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
}

fn write_ascii_string(out: &mut String, text: &str) {
    out.push('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if byte != b'"' && byte != b'\\' => out.push(char::from(byte)),
            _ => write_escape(out, unit),
        }
    }
    out.push('"');
}

fn write_escape(out: &mut String, unit: u16) {
    match u8::try_from(unit) {
        Ok(b'"') => out.push_str("\\\""),
        Ok(b'\\') => out.push_str("\\\\"),
        Ok(b'\n') => out.push_str("\\n"),
        Ok(b'\r') => out.push_str("\\r"),
        Ok(b'\t') => out.push_str("\\t"),
        Ok(0x08) => out.push_str("\\b"),
        Ok(0x0c) => out.push_str("\\f"),
        _ => _ = write!(out, "\\u{unit:04x}"),
    }
}

/// Writes an object member by member, without building it first. Dropping it closes the object.
pub struct ObjectWriter<'w> {
    out: &'w mut String,
    empty: bool,
}

impl<'w> ObjectWriter<'w> {
    pub fn new(out: &'w mut String) -> Self {
        out.push('{');
        Self { out, empty: true }
    }

    /// Starts a member. The caller appends its value to the returned text.
    #[inline]
    pub fn member(&mut self, name: &'static str) -> &mut String {
        self.out.push_str(if std::mem::take(&mut self.empty) { "\"" } else { ",\"" });
        self.out.push_str(name);
        self.out.push_str("\":");
        self.out
    }

    #[inline]
    pub fn string(&mut self, name: &'static str, text: &str) {
        write_string(self.member(name), text);
    }

    #[inline]
    pub fn number(&mut self, name: &'static str, value: impl itoa::Integer) {
        self.member(name).push_str(itoa::Buffer::new().format(value));
    }

    /// Members whose names are not ours, and so may need escapes.
    pub fn members(&mut self, members: &[Member<'_>]) {
        for (name, value) in members {
            self.out.push_str(if std::mem::take(&mut self.empty) { "" } else { "," });
            write_string(self.out, name);
            self.out.push(':');
            value.write(self.out, Style::Compact);
        }
    }

    /// Null if it is not finite.
    pub fn float(&mut self, name: &'static str, value: f64) {
        self.member(name).push_str(&serde_json::Value::from(value).to_string());
    }

    pub fn value(&mut self, name: &'static str, value: &Json<'_>) {
        value.write(self.member(name), Style::Compact);
    }
}

impl Drop for ObjectWriter<'_> {
    fn drop(&mut self) {
        self.out.push('}');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_is_escaped_wherever_it_stands() {
        for special in ['"', '\\', '\n', '\u{1f}', 'é'] {
            for (before, after) in (0..40).flat_map(|before| (0..40).map(move |after| (before, after))) {
                let text = format!("{}{special}{}", "a".repeat(before), "a".repeat(after));
                assert_eq!(Json::from(text.as_str()).to_string(), serde_json::to_string(&text).unwrap());
            }
        }
    }
}
