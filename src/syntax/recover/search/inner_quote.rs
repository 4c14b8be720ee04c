//! What the text around a quote says about it: whether it opens a quotation, is an apostrophe, or ends the string.

use crate::base::work;
use crate::syntax::parse::lookahead::fits_value;
use crate::syntax::parse::tokens;

/// A quote in a string, and the text around it.
pub struct InnerQuote<'t> {
    pub before: &'t str,
    pub sign: &'t str,
    pub after: &'t str,
}

impl InnerQuote<'_> {
    fn next(&self) -> &str {
        let next = self.after.trim_start();
        work::scan(self.after.len() - next.len());
        next
    }

    fn precedes_word(&self) -> bool {
        self.after.starts_with(char::is_alphanumeric)
    }

    pub fn may_open(&self) -> bool {
        match self.before.chars().next_back() {
            _ if self.sign.len() > 1 => matches!(self.sign, "“" | "‘"),
            Some('(' | '[' | '{' | '=' | '"' | ' ') => true,
            Some(c) if c.is_alphanumeric() || matches!(c, '.' | '!' | '?' | ')' | ']' | '}') => {
                self.precedes_word() && !self.is_apostrophe() || self.after.starts_with(['{', '\\', '^', '/', '%', '<'])
            }
            _ => !self.after.starts_with(char::is_whitespace),
        }
    }

    pub fn only_opens(&self) -> bool {
        self.before.ends_with(char::is_whitespace) && self.precedes_word()
    }

    pub fn is_apostrophe(&self) -> bool {
        let is_plural = self.before.ends_with('s')
            && self.after.strip_prefix(' ').is_some_and(|word| word.starts_with(char::is_alphabetic));
        matches!(self.sign, "'" | "’")
            && self.before.ends_with(char::is_alphanumeric)
            && (self.precedes_word() || is_plural)
    }

    /// After a measure such as `5`, `3/4` or `6'2`; not after a date or a code.
    pub fn is_inch_mark(&self) -> bool {
        let near = &self.before[self.before.ceil_char_boundary(self.before.len().saturating_sub(8))..];
        let lead = near.trim_end_matches(|c: char| c.is_numeric() || matches!(c, '.' | '/'));
        let measure = &near[lead.len()..];
        let stands_alone = !lead.ends_with(|c: char| c != 'x' && c.is_alphanumeric() || matches!(c, '_' | ':'));
        let is_short = measure.len() <= 5 && measure.split(['.', '/']).all(|digits| (1..=3).contains(&digits.len()));
        is_short && stands_alone && !self.ends_line()
    }

    pub fn could_be_last(&self) -> bool {
        self.next().starts_with([',', '}', ']', '"'])
    }

    pub fn ends_container(&self) -> bool {
        tokens::closer(self.after).is_some() && tokens::after_closers(self.after).starts_with(',')
    }

    /// As in `"a ", "b"`, where the space makes a last quote look like a first.
    pub fn parts_strings(&self) -> bool {
        let is_sign = |byte: &u8| byte.is_ascii_punctuation() && !b"\"'".contains(byte);
        let (signs, rest) = self.after.split_at(self.after.bytes().take(2).take_while(is_sign).count());
        let is_set_apart = rest.starts_with(char::is_whitespace) || self.before.ends_with(char::is_alphanumeric);
        let may_be_comma = signs.contains([',', ';']) || !signs.is_empty() && is_set_apart;
        may_be_comma && rest.trim_start().starts_with(self.sign)
    }

    /// As in `"a, ""b"` or `"a"; "/b"`, where it looks like the first quote of the next string.
    pub fn may_start_string(&self) -> bool {
        let after = self.after.trim_start_matches('.');
        let precedes_text = after.starts_with(|c: char| !c.is_whitespace() && !"\",;:)]}".contains(c));
        precedes_text
            && (self.before.ends_with(self.sign) || self.before.ends_with(|c: char| c == ',' || c.is_whitespace()))
    }

    pub fn ends_line(&self) -> bool {
        self.after.strip_prefix(',').is_some_and(|rest| rest.starts_with(['\r', '\n']))
    }

    pub fn ends_key(&self) -> bool {
        let next = self.next();
        !self.before.ends_with(['(', '[', '='])
            && tokens::colon(next).is_some_and(|width| fits_value(next[width..].trim_start()))
    }

    /// As in `"a" + b` or `"one " "two"`, which are expressions.
    pub fn joins_strings(&self, depth: u8) -> bool {
        let next = self.next();
        let gap = &self.after[..self.after.len() - next.len()];
        let is_operation = next.strip_prefix(['+', '*']).is_some_and(|operand| {
            !gap.is_empty() && operand.starts_with(char::is_whitespace)
                || next.starts_with('+') && operand.starts_with(self.sign)
        });
        let is_adjacent = next
            .strip_prefix(self.sign)
            .is_some_and(|other| gap.contains('\n') || !gap.is_empty() && other.starts_with(char::is_alphanumeric));
        depth == 0 && (is_operation || is_adjacent)
    }
}
