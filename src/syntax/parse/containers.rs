//! Objects and arrays: their brackets, commas and keys.

use std::borrow::Cow;

use super::tokens::{self, Bracket, Quote};
use super::{Ending, Fault, Open, Parser, lookahead};
use crate::base::limits;
use crate::base::repair::RepairKind;

impl<'t> Parser<'t> {
    /// Steps over an opening bracket of `width` bytes.
    #[inline(always)]
    pub(super) fn enter(&mut self, bracket: Bracket, width: usize) -> Result<Open, Fault> {
        if self.open.len() == limits::NESTING {
            return Err(Fault::TooDeep);
        }
        let doubled = self.rest().starts_with("{{");
        let (first_item, first_member) = (self.items.len(), self.members.len());
        let open = Open { bracket, doubled, start: self.at, first_item, first_member };
        self.open.push(open);
        if doubled {
            self.repair(RepairKind::DoubledBraces)?;
            self.at += 1;
        }
        self.punctuation(width)?;
        Ok(open)
    }

    /// Ends a container whose closer has been read. Python's `(3, 4)` is a tuple, but without a comma parentheses only group.
    #[inline(always)]
    pub(super) fn leave(&mut self, open: &Open, count: usize) -> Result<(), Fault> {
        if open.bracket == Bracket::Round && count == 1 && !self.text[..self.at - 1].trim_end().ends_with(',') {
            self.at = open.start;
            return Err(Fault::Expression);
        }
        self.open.pop();
        Ok(())
    }

    /// Reads a key and its colon.
    #[inline(always)]
    pub(super) fn member_name(&mut self) -> Result<Cow<'t, str>, Fault> {
        let (name, is_quoted) = match self.peek() {
            Some(b'"') => (self.key(Quote::Double)?, true),
            Some(b'\'') => (self.key(Quote::Single)?, true),
            _ => match tokens::quote(self.rest()) {
                Some(quote) => (self.any_key(quote)?, true),
                None => (self.bare_key()?, false),
            },
        };
        if self.peek() == Some(b':') {
            self.at += 1;
        } else {
            self.skip_space()?;
            let width = tokens::colon(self.rest()).ok_or_else(|| self.unexpected("a colon after the key"))?;
            self.punctuation(width)?;
        }
        // Prose and code have `{word: ...` too, so a bare key counts only with its value.
        self.evidently_json |= is_quoted;
        Ok(name)
    }

    fn bare_key(&mut self) -> Result<Cow<'t, str>, Fault> {
        let word = tokens::word(self.rest());
        if word.is_empty() || word.starts_with(['.', '-']) {
            return Err(self.unexpected("a key in quotes"));
        }
        // In `{"total": 1,284.50}` what looks like a key is the rest of a number.
        let is_digit = |c: char| c.is_ascii_digit();
        let follows_digits = self.text[..self.at].strip_suffix(',').is_some_and(|before| before.ends_with(is_digit));
        let after = self.rest()[word.len()..].trim_start();
        if follows_digits && word.starts_with(is_digit) && !after.is_empty() && tokens::colon(after).is_none() {
            return Err(Fault::NotANumber);
        }
        self.repair(RepairKind::BareKey)?;
        self.at += word.len();
        Ok(word.into())
    }

    /// Steps over what stands after `count` entries: to the next entry, or past the closing bracket.
    #[inline(always)]
    pub(super) fn has_next(&mut self, open: &Open, count: usize) -> Result<bool, Fault> {
        let bytes = self.text.as_bytes();
        let has_comma = count > 0 && bytes.get(self.at) == Some(&b',');
        let mut next = self.at + usize::from(has_comma);
        while let Some(b' ' | b'\n') = bytes.get(next) {
            next += 1;
        }
        match (bytes.get(next), open.bracket) {
            (Some(b'"' | b'\'' | b'{' | b'0'..=b'9'), _) if has_comma || count == 0 => {
                self.at = next;
                Ok(true)
            }
            (Some(b'}'), Bracket::Curly) | (Some(b']'), Bracket::Square) if !has_comma && !open.doubled => {
                self.at = next + 1;
                Ok(false)
            }
            _ => self.has_next_with_care(open, count),
        }
    }

    #[inline(never)]
    fn has_next_with_care(&mut self, open: &Open, count: usize) -> Result<bool, Fault> {
        let entry_end = self.at;
        let mut comma_at = None;
        loop {
            self.skip_space()?;
            if let Some(width) = tokens::comma(self.rest()) {
                if count == 0 {
                    return Err(Fault::MissingValue);
                }
                if comma_at.replace(self.at).is_some() {
                    self.repair(RepairKind::ExtraComma)?;
                }
                self.punctuation(width)?;
            } else {
                break;
            }
        }
        // A closing fence does not outweigh the provider's word.
        if self.options.ending == Ending::Interrupted && self.at_boundary() {
            return Err(Fault::Cut);
        }
        let gap = &self.text[entry_end..self.at];
        if self.close(open)? {
            if open.bracket != Bracket::Curly
                && let Some(comment) = lookahead::comment_as_item(gap, count)
            {
                self.notes.elision.get_or_insert(entry_end + comment);
            }
            if let Some(offset) = comma_at {
                self.repair_at(RepairKind::ExtraComma, offset)?;
            }
            return Ok(false);
        }
        if count > 0 && comma_at.is_none() {
            if !lookahead::follows_without_comma(open.bracket, &self.text[entry_end..self.at], self.rest()) {
                let fault = self.unexpected("a comma or a closing bracket");
                let follows_string = self.text[..entry_end].ends_with(['"', '\'', '”', '’']) && !self.is_exact();
                return Err(if follows_string && matches!(fault, Fault::Expected(_)) {
                    Fault::AmbiguousQuotes
                } else {
                    fault
                });
            }
            if !self.is_exact() && lookahead::has_comma_in_quotes(&self.text[..entry_end], self.rest()) {
                return Err(Fault::AmbiguousQuotes);
            }
            self.repair_at(RepairKind::MissingComma, entry_end)?;
        }
        Ok(true)
    }

    /// Closes the container if it ends here.
    fn close(&mut self, open: &Open) -> Result<bool, Fault> {
        match tokens::closer_in(open.bracket, self.rest()) {
            Some((bracket, width)) if bracket == open.bracket => {
                self.punctuation(width)?;
                if open.doubled {
                    self.skip_json_space();
                    if self.peek() != Some(b'}') {
                        return Err(self.unexpected("a second closing brace"));
                    }
                    self.at += 1;
                }
                Ok(true)
            }
            Some(_) => Err(Fault::MismatchedBracket),
            None if self.at_boundary() => Err(self.unexpected("a value or a closing bracket")),
            None => Ok(false),
        }
    }
}
