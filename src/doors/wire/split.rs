//! Splits a request into its members. This is half the work of a usual request, so a string is
//! decoded while its end is sought, and a schema that was sent lately is recognized, not read.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::VecDeque;

use serde_json::value::RawValue;

use crate::base::json::{BLOCK, first_special, special_bits};
use crate::base::limits;

const RECENT_SCHEMAS: usize = 16;
/// For a decoded string. It doubles when it is full.
const FIRST_BUFFER: usize = 2 * limits::KIB;
/// A block and what follows it, so that a whole block can be copied from any place in the first.
const WINDOW: usize = 2 * BLOCK;

#[derive(Clone)]
pub struct RawMember<'b> {
    pub name: Cow<'b, str>,
    /// The value as JSON text.
    pub text: &'b str,
    /// The value, if it is a string.
    pub decoded: Option<Cow<'b, str>>,
}

/// None unless `text` is one JSON object.
pub fn split(text: &str) -> Option<Vec<RawMember<'_>>> {
    let mut members = Vec::with_capacity(4);
    let mut rest = after(text, '{')?;
    while !(members.is_empty() && rest.starts_with('}')) {
        if members.len() > limits::SCHEMA_VALUES {
            return None;
        }
        let (name, length) = string(rest)?;
        rest = after(&rest[length..], ':')?;
        let (decoded, length) = match string(rest) {
            Some((decoded, length)) => (Some(decoded), length),
            None if name == "schema" && rest.starts_with('{') => (None, schema_length(rest)?),
            None => (None, value_length(rest)?),
        };
        members.push(RawMember { name, text: &rest[..length], decoded });
        rest = &rest[length..];
        let Some(next) = after(rest, ',') else { break };
        rest = next;
    }
    after(rest, '}')?.is_empty().then_some(members)
}

fn after(text: &str, mark: char) -> Option<&str> {
    const SPACE: [char; 4] = [' ', '\n', '\r', '\t'];
    Some(text.trim_start_matches(SPACE).strip_prefix(mark)?.trim_start_matches(SPACE))
}

fn value_length(text: &str) -> Option<usize> {
    let value = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().next()?.ok()?;
    Some(value.get().len())
}

/// An object ends itself, so a text that starts with a known one holds exactly that.
fn schema_length(text: &str) -> Option<usize> {
    thread_local! {
        static RECENT: RefCell<VecDeque<Box<str>>> = const { RefCell::new(VecDeque::new()) };
    }
    RECENT.with_borrow_mut(|recent| {
        if let Some(known) = recent.iter().find(|known| text.starts_with(&***known)) {
            return Some(known.len());
        }
        let length = value_length(text)?;
        if length <= limits::INLINE_BODY_BYTES {
            recent.truncate(RECENT_SCHEMAS - 1);
            recent.push_front(text[..length].into());
        }
        Some(length)
    })
}

/// The string that `text` starts with, and the length of its JSON form.
fn string(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let inside = text.strip_prefix('"')?;
    let plain = first_special(inside.as_bytes(), b'"')?;
    if inside.as_bytes()[plain] == b'"' {
        return Some((inside[..plain].into(), plain + 2));
    }
    let mut decoded = vec![0; (inside.len() + WINDOW).min(FIRST_BUFFER)];
    let (mut rest, mut filled) = (inside.as_bytes(), 0);
    let mut last_window;
    loop {
        let Some(room) = decoded[filled..].first_chunk_mut::<WINDOW>() else {
            decoded.resize(2 * decoded.len(), 0);
            continue;
        };
        let window: &[u8; WINDOW] = if let Some(window) = rest.first_chunk() {
            window
        } else {
            // Zeros are control characters, so they stop a string that never ends.
            last_window = [0; WINDOW];
            last_window[..rest.len()].copy_from_slice(rest);
            &last_window
        };
        // A model's JSON has an escape every few bytes. So the block is copied whole, and then each
        // backslash is covered by what follows it, which is several times quicker than to copy each short run.
        room[..BLOCK].copy_from_slice(&window[..BLOCK]);
        let mut special = special_bits(*window.first_chunk()?, b'"');
        let (mut read, mut backslashes) = (BLOCK, 0);
        while special != 0 {
            let at = special.trailing_zeros() as usize;
            let to = at - backslashes;
            room[to..][..BLOCK].copy_from_slice(&window[at + 1..][..BLOCK]);
            match [window[at], window[at + 1]] {
                [b'\\', b'"' | b'\\' | b'/'] => {}
                [b'\\', b'n'] => room[to] = b'\n',
                [b'"', _] => {
                    let decoded = simdutf8::basic::from_utf8(&decoded[..filled + to]).ok()?;
                    return Some((decoded.to_owned().into(), text.len() - rest.len() + at + 1));
                }
                _ => return any_string(text),
            }
            special &= !(0b11 << at);
            read = read.max(at + 2);
            backslashes += 1;
        }
        (rest, filled) = (&rest[read..], filled + read - backslashes);
    }
}

/// For the rarer escapes.
fn any_string(text: &str) -> Option<(Cow<'_, str>, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<String>();
    Some((values.next()?.ok()?.into(), values.byte_offset()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_decoded_wherever_its_blocks_and_its_buffer_end() {
        let lengths = (0..3 * BLOCK).chain(FIRST_BUFFER - 2 * BLOCK..FIRST_BUFFER + BLOCK);
        for (length, special) in lengths.flat_map(|length| ["\"", "\\", "\n", "\t", "é"].map(|text| (length, text))) {
            let text = format!("\n{}{special}{special}", "a".repeat(length));
            let written = serde_json::to_string(&text).unwrap();
            for after in ["", r#", "another": "member of the request"}"#] {
                assert_eq!(string(&format!("{written}{after}")), Some((text.as_str().into(), written.len())));
            }
            assert_eq!(string(&written[..written.len() - 1]), None);
        }
    }
}
