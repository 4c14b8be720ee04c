//! Where a path through the text stands. Paths with equal states have the same future, and are merged.

use super::nesting::Stack;
use crate::syntax::parse::lookahead::fits_value;
use crate::syntax::parse::tokens::{self, Quote};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    Value,
    /// An item or a key, or the closer.
    FirstEntry,
    NextEntry,
    Colon,
    /// A comma or the closer.
    Separator,
    StringText(OpenString),
}

/// The edits so far that are not conventional.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breaks {
    Count(u8),
    /// An opener or a first quote was added. With more edits beside it, any prose could be made a value.
    Exclusive,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SearchState {
    /// The end of the last token.
    pub at: usize,
    pub expect: Expect,
    pub stack: Stack,
    pub breaks: Breaks,
    /// The indentation agrees so far.
    pub fits_layout: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StringRole {
    Key,
    Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quotes {
    /// It may hold no quote and no line break: a key, or a string whose first quote was lost.
    Forbidden,
    NoneYet,
    /// An inner quotation has opened and not yet closed.
    InQuotation,
    /// It has had inner quotes, and none is open.
    Kept,
}

/// What has been read of a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OpenString {
    pub quote: Quote,
    pub role: StringRole,
    pub quotes: Quotes,
    /// Where its text goes on after its first quote, or after the last one that it kept.
    pub since: usize,
    /// Brackets that have opened in it, outside quotations.
    pub depth: u8,
    /// How many were open at a `"key": value`. If they stay open, that was a real member.
    pub member_depth: Option<u8>,
}

impl StringRole {
    /// What follows such a string.
    pub fn then(self) -> Expect {
        if self == Self::Key { Expect::Colon } else { Expect::Separator }
    }
}

impl OpenString {
    pub fn new(quote: Quote, role: StringRole, since: usize) -> Self {
        let quotes = if role == StringRole::Key { Quotes::Forbidden } else { Quotes::NoneYet };
        Self { quote, role, quotes, since, depth: 0, member_depth: None }
    }

    pub fn on_one_line(self) -> Self {
        Self { quotes: Quotes::Forbidden, ..self }
    }

    /// None if the string cannot go on past this byte.
    pub fn after(mut self, byte: u8) -> Option<Self> {
        match (byte, self.quotes) {
            (b'\n', Quotes::Forbidden) => return None,
            (_, Quotes::InQuotation | Quotes::Forbidden) => {}
            (b'(' | b'[' | b'{', _) => self.depth = self.depth.saturating_add(1),
            // After a quote that might have been the last, this is the container's own.
            (b']' | b'}', Quotes::Kept) if self.depth == 0 => return None,
            (b')' | b']' | b'}', _) => {
                self.depth = self.depth.saturating_sub(1);
                self.member_depth = self.member_depth.filter(|depth| *depth <= self.depth);
            }
            _ => {}
        }
        Some(self)
    }

    /// Whether its last quote may have been lost before `rest`.
    pub fn may_end_before(self, rest: &str) -> bool {
        let is_next = |text: &str| fits_value(text) || tokens::closer(text).is_some();
        match (self.role, rest.as_bytes()[0]) {
            (StringRole::Key, byte) => byte == b':',
            _ if self.quotes != Quotes::NoneYet => false,
            (_, b',' | b'\r' | b'\n') => is_next(tokens::after_space(&rest[1..])),
            (_, byte) => matches!(byte, b'}' | b']'),
        }
    }
}
