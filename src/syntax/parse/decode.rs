//! The text of a string. One invalid escape shows that the writer was not escaping, so in that string LaTeX
//! commands and Windows paths keep their backslashes even where they spell a valid escape.

use std::borrow::Cow;

use super::escapes::{code_unit, escaped_quote, escapes, is_valid_escape, short_escape};
use super::latex::spells_command;
use super::tokens::Quote;
use super::{Fault, Parser, paths};
use crate::base::json::first_special;
use crate::base::repair::RepairKind;
use crate::base::work;

impl<'t> Parser<'t> {
    /// The text of the string between `start` and `end`.
    pub(super) fn decode(&mut self, start: usize, end: usize, quote: Quote) -> Result<Cow<'t, str>, Fault> {
        let written = &self.text[start..end];
        if first_special(written.as_bytes(), b'\\').is_none() {
            return Ok(written.into());
        }
        if let Some(at) = written.bytes().position(|byte| byte < b' ') {
            self.repair_at(RepairKind::ControlCharacter, start + at)?;
            self.notes.has_controls = true;
        }
        let unescaped =
            escapes(written).any(|escape| !is_valid_escape(escape) && escaped_quote(escape, quote).is_none());
        let mut text = String::with_capacity(written.len());
        let (mut done, mut path_end) = (0, 0);
        while let Some(found) = memchr::memchr(b'\\', &written.as_bytes()[done..]) {
            work::charge(3);
            let at = done + found;
            text.push_str(&written[done..at]);
            if unescaped && at >= path_end {
                path_end = at + paths::length(written, at).unwrap_or(0);
            }
            let escape = &written[at..];
            let literal = unescaped
                && match escape.as_bytes().get(1) {
                    _ if at < path_end => true,
                    Some(b'b' | b'f') => true,
                    Some(&letter @ (b'n' | b'r' | b't')) => spells_command(&written[..at], letter, &escape[2..]),
                    _ => false,
                };
            let (decoded, length) = self.escape(escape, start + at, quote, literal)?;
            self.notes.has_controls |= decoded < ' ';
            text.push(decoded);
            done = at + length;
        }
        text.push_str(&written[done..]);
        Ok(text.into())
    }

    /// The character that an escape stands for, and how many bytes it takes.
    fn escape(&mut self, escape: &str, offset: usize, quote: Quote, literal: bool) -> Result<(char, usize), Fault> {
        if !literal {
            if let Some(decoded) = short_escape(escape) {
                return Ok((decoded, 2));
            }
            if let Some(first) = code_unit(escape) {
                let units = [Some(first), code_unit(&escape[6..])];
                let decoded = char::decode_utf16(units.into_iter().flatten()).next().and_then(Result::ok);
                return decoded.map(|c| (c, 6 * c.len_utf16())).ok_or(Fault::LoneSurrogate);
            }
        }
        match escaped_quote(escape, quote) {
            Some(mark) if mark != '\'' || quote == Quote::Single => Ok((mark, 1 + mark.len_utf8())),
            mark => {
                self.repair_at(RepairKind::InvalidEscape, offset)?;
                Ok(mark.map_or(('\\', 1), |mark| (mark, 2)))
            }
        }
    }
}
