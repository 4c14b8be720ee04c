//! A character that is cut between two chunks: in the bytes of UTF-8, or between the two escapes of a surrogate pair.

use std::borrow::Cow;

use crate::base::problem::{Code, Refusal};
use crate::base::work;

/// The bytes of `\uXXXX`.
const ESCAPE: usize = 6;

/// Holds the start of a character back until its end comes.
#[derive(Default)]
pub struct CutCharacters {
    bytes: Vec<u8>,
    /// As an escape.
    first_half: Option<String>,
}

impl CutCharacters {
    /// The text of the next bytes, as far as it is whole.
    pub fn whole_in_bytes(&mut self, more: &[u8]) -> Result<String, Refusal> {
        self.bytes.extend(more);
        let whole = match str::from_utf8(&self.bytes) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => self.bytes.len(),
        };
        let rest = self.bytes.split_off(whole);
        String::from_utf8(std::mem::replace(&mut self.bytes, rest)).map_err(|_| Refusal::not_unicode())
    }

    /// The JSON text of one or more chunks. A first half at the end of a string moves to the start of the string that has the second.
    pub fn whole_in_json<'j>(&mut self, json: &'j str) -> Cow<'j, str> {
        work::scan(json.len());
        let (mut mended, mut copied, mut escaped) = (String::new(), 0, None);
        for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
            if escaped.replace(at + 1) == Some(at) {
                escaped = None;
                continue;
            }
            let Some(digits) = json.get(at + 1..at + ESCAPE).and_then(|escape| escape.strip_prefix('u')) else {
                continue;
            };
            match u16::from_str_radix(digits, 16) {
                Ok(0xD800..0xDC00) if json[at + ESCAPE..].starts_with('"') && self.first_half.is_none() => {
                    mended.push_str(&json[copied..at]);
                    copied = at + ESCAPE;
                    self.first_half = Some(json[at..copied].to_owned());
                }
                Ok(0xDC00..0xE000)
                    if json[..at].ends_with('"')
                        && let Some(first_half) = self.first_half.take() =>
                {
                    mended.extend([&json[copied..at], &first_half]);
                    copied = at;
                }
                _ => {}
            }
        }
        if copied == 0 { json.into() } else { (mended + &json[copied..]).into() }
    }

    /// Fails if half of a pair waits, where text comes that cannot be its other half.
    pub fn check_no_half(&self) -> Result<(), Refusal> {
        if self.first_half.is_some() { Err(Refusal::not_unicode()) } else { Ok(()) }
    }

    /// Fails if a character never got its end.
    pub fn finish(&self) -> Result<(), Refusal> {
        if self.bytes.is_empty() && self.first_half.is_none() {
            return Ok(());
        }
        Err(Refusal::invalid_request("output", Code::InvalidMember, "The text ends in the middle of a character."))
    }
}
