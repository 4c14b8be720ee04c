//! JSON as text.

use std::fmt::{self, Write};

use super::{Decimal, Json, python_number};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// No white space; members and numbers as they were written.
    Compact,
    /// What fingerprints hash: no white space, members sorted by name.
    Sorted,
    /// Python's `json.dumps` with its defaults: spaces after `,` and `:`, and ASCII only.
    Python,
}

impl Json<'_> {
    pub fn write(&self, out: &mut String, style: Style) {
        let (comma, colon) = if style == Style::Python { (", ", ": ") } else { (",", ":") };
        let string = if style == Style::Python { write_ascii_string } else { write_string };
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
            Self::String(text) => string(out, text),
            Self::Array(items) => enclose(out, ['[', ']'], comma, items, |out, item| item.write(out, style)),
            Self::Object(object) => {
                let member = |out: &mut String, (name, value): (&str, &Json<'_>)| {
                    string(out, name);
                    out.push_str(colon);
                    value.write(out, style);
                };
                if style == Style::Sorted {
                    let mut members: Vec<_> = object.iter().collect();
                    members.sort_unstable_by_key(|(name, _)| *name);
                    enclose(out, ['{', '}'], comma, members, member);
                } else {
                    enclose(out, ['{', '}'], comma, object.iter(), member);
                }
            }
        }
    }

    pub fn to_text(&self, style: Style) -> String {
        let mut out = String::new();
        self.write(&mut out, style);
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
    comma: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(comma);
        }
        write(out, item);
    }
    out.push(close);
}

pub fn write_list<T>(out: &mut String, items: impl IntoIterator<Item = T>, write: impl FnMut(&mut String, T)) {
    enclose(out, ['[', ']'], ",", items, write);
}

pub fn write_string(out: &mut String, text: &str) {
    out.push('"');
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        out.push_str(&rest[..at]);
        write_escape(out, u16::from(rest.as_bytes()[at]));
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.push('"');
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
    pub fn member(&mut self, name: &'static str) -> &mut String {
        self.out.push_str(if std::mem::take(&mut self.empty) { "\"" } else { ",\"" });
        self.out.push_str(name);
        self.out.push_str("\":");
        self.out
    }

    pub fn string(&mut self, name: &'static str, text: &str) {
        write_string(self.member(name), text);
    }

    /// For a number or a boolean.
    pub fn literal(&mut self, name: &'static str, value: impl fmt::Display) {
        _ = write!(self.member(name), "{value}");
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
