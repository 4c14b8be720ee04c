//! The edits that a reading makes to the text, and what each costs.

use crate::base::repair::RepairKind;
use crate::syntax::parse::tokens::{Bracket, Quote};

/// Only the order of the costs matters: a quotation is likelier than a break, and a break than a quote
/// that belongs to nothing.
pub mod cost {
    /// A quotation or an apostrophe in a string; a missing or doubled comma.
    pub const SLIP: u32 = 1;
    pub const INCH_MARK: u32 = 2;
    /// A sign that stands where the mark belongs is evidence for the edit.
    pub const MISTYPE: u32 = 3;
    /// A lost or surplus quote, bracket or colon.
    pub const BREAK: u32 = 4;
    /// A lone quote in a string; a comment that looks like part of one; a cut in text that ends as JSON does.
    pub const UNLIKELY: u32 = 5;
    /// One of JSON's brackets for another: a little less than to lose one and add the other.
    pub const WRONG_BRACKET: u32 = 7;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EditKind {
    KeepQuote,
    AddQuote(Quote),
    AddOpener(Bracket),
    AddCloser(Bracket),
    AddColon,
    /// Of the character at the edit's place.
    Remove(RepairKind),
    /// One of JSON's brackets by this one.
    ReplaceBracket(&'static str),
    /// The `length` bytes at the edit's place were `meant` as this mark.
    Retype {
        length: usize,
        meant: &'static str,
    },
    /// The backslash before a last quote is text.
    KeepBackslash,
    /// The quote that ends these bytes belongs before them.
    MoveQuoteBack {
        length: usize,
    },
    /// The quote that starts these bytes belongs after them.
    MoveQuoteOn {
        length: usize,
    },
    SkipFence {
        length: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    Firm,
    /// Even the only reading is a guess if it has this edit.
    Weak,
}

#[derive(Clone, Copy)]
pub struct Edit {
    pub at: usize,
    pub change: EditKind,
    pub support: Support,
}

impl EditKind {
    pub fn at(self, at: usize) -> Edit {
        Edit { at, change: self, support: Support::Firm }
    }

    pub fn kind(self) -> RepairKind {
        match self {
            Self::KeepQuote => RepairKind::InnerQuote,
            Self::AddQuote(_) => RepairKind::MissingQuote,
            Self::AddOpener(_) | Self::AddCloser(_) | Self::ReplaceBracket(_) => RepairKind::MissingBracket,
            Self::AddColon => RepairKind::MissingColon,
            Self::Remove(kind) => kind,
            Self::Retype { .. } => RepairKind::MistypedMark,
            Self::KeepBackslash => RepairKind::InvalidEscape,
            Self::MoveQuoteBack { .. } | Self::MoveQuoteOn { .. } => RepairKind::SwappedMarks,
            Self::SkipFence { .. } => RepairKind::Fence,
        }
    }

    /// What it costs as the repair of a break.
    pub fn cost(self) -> u32 {
        match self {
            Self::ReplaceBracket(_) => cost::WRONG_BRACKET,
            Self::Retype { .. } | Self::KeepBackslash | Self::SkipFence { .. } => cost::MISTYPE,
            Self::MoveQuoteBack { .. } | Self::MoveQuoteOn { .. } => cost::MISTYPE,
            _ => cost::BREAK,
        }
    }

    /// Writes what takes the place of the first bytes of `rest`, and returns how many those are.
    fn apply(self, rest: &str, out: &mut String) -> usize {
        let first = rest.ceil_char_boundary(1);
        let (parts, length) = match self {
            Self::KeepQuote | Self::KeepBackslash => (["\\", ""], 0),
            Self::AddQuote(quote) => ([quote.closing(), ""], 0),
            Self::AddOpener(bracket) => ([bracket.opening(), ""], 0),
            Self::AddCloser(bracket) => ([bracket.closing(), ""], 0),
            Self::AddColon => ([":", ""], 0),
            Self::Remove(_) => (["", ""], first),
            Self::ReplaceBracket(meant) => ([meant, ""], first),
            Self::Retype { length, meant } => ([meant, ""], length),
            Self::SkipFence { length } => (["", ""], length),
            Self::MoveQuoteOn { length } => ([&rest[first..length], &rest[..first]], length),
            Self::MoveQuoteBack { length } => {
                let (marks, quote) = rest[..length].split_at(rest.floor_char_boundary(length - 1));
                ([quote, marks], length)
            }
        };
        out.extend(parts);
        length
    }
}

impl Edit {
    pub fn weak_if(self, is_weak: bool) -> Self {
        Self { support: if is_weak { Support::Weak } else { self.support }, ..self }
    }
}

/// A part of a text, edited.
pub struct Patched {
    pub text: String,
    /// From each of these offsets in the copy on, it follows the original from the offset beside it.
    seams: Vec<(usize, usize)>,
}

impl Patched {
    /// `edits` are in the order of their places. None if two of them claim the same characters.
    pub fn new(original: &str, span: std::ops::Range<usize>, edits: &[Edit]) -> Option<Self> {
        let mut patched = Self { text: String::with_capacity(span.len() + edits.len()), seams: vec![(0, span.start)] };
        let mut done = span.start;
        for Edit { at, change, .. } in edits {
            patched.text.push_str(original.get(done..*at)?);
            done = at + change.apply(&original[*at..], &mut patched.text);
            patched.seams.push((patched.text.len(), done));
        }
        patched.text.push_str(original.get(done..span.end)?);
        Some(patched)
    }

    pub fn original_offset(&self, offset: usize) -> usize {
        let (from, original) = self.seams[self.seams.partition_point(|(from, _)| *from <= offset) - 1];
        original + offset - from
    }
}
