//! The edits that a reading makes to the text, and what each costs.

use crate::parse::tokens::{Bracket, Quote};
use crate::repair::RepairKind;

/// Only the order of the costs matters: a quotation is likelier than a break, and a break than a quote
/// that belongs to nothing.
pub mod cost {
    /// A quotation or an apostrophe in a string; a missing or doubled comma.
    pub const SLIP: u32 = 1;
    pub const INCH_MARK: u32 = 2;
    /// A lost or surplus quote, bracket or colon.
    pub const BREAK: u32 = 4;
    /// A lone quote in a string; a comment that looks like part of one; a cut in text that ends as JSON does.
    pub const UNLIKELY: u32 = 5;
    /// One closer for another: a little less than to lose one and add the other.
    pub const WRONG_CLOSER: u32 = 7;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    KeepQuote,
    AddQuote(Quote),
    AddOpener(Bracket),
    AddCloser(Bracket),
    AddColon,
    /// Of the character at the edit's place.
    Remove(RepairKind),
    ReplaceCloser(Bracket),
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
    pub change: Change,
    pub support: Support,
}

impl Change {
    pub fn at(self, at: usize) -> Edit {
        Edit { at, change: self, support: Support::Firm }
    }

    pub fn kind(self) -> RepairKind {
        match self {
            Self::KeepQuote => RepairKind::InnerQuote,
            Self::AddQuote(_) => RepairKind::MissingQuote,
            Self::AddOpener(_) | Self::AddCloser(_) | Self::ReplaceCloser(_) => RepairKind::MissingBracket,
            Self::AddColon => RepairKind::MissingColon,
            Self::Remove(kind) => kind,
        }
    }

    fn inserted(self) -> &'static str {
        match self {
            Self::KeepQuote => "\\",
            Self::AddQuote(Quote::Double) => "\"",
            Self::AddQuote(Quote::Single) => "'",
            Self::AddQuote(Quote::Back) => "`",
            Self::AddQuote(Quote::CurlyDouble) => "”",
            Self::AddQuote(Quote::CurlySingle) => "’",
            Self::AddOpener(Bracket::Curly) => "{",
            Self::AddOpener(_) => "[",
            Self::AddCloser(Bracket::Curly) | Self::ReplaceCloser(Bracket::Curly) => "}",
            Self::AddCloser(_) | Self::ReplaceCloser(_) => "]",
            Self::AddColon => ":",
            Self::Remove(_) => "",
        }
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
    /// `edits` are in the order of their places.
    pub fn new(original: &str, span: std::ops::Range<usize>, edits: &[Edit]) -> Self {
        let mut patched = Self { text: String::with_capacity(span.len() + edits.len()), seams: vec![(0, span.start)] };
        let mut done = span.start;
        for Edit { at, change, .. } in edits {
            patched.text.push_str(&original[done..*at]);
            patched.text.push_str(change.inserted());
            let removes = matches!(change, Change::Remove(_) | Change::ReplaceCloser(_));
            done = if removes { original.ceil_char_boundary(at + 1) } else { *at };
            patched.seams.push((patched.text.len(), done));
        }
        patched.text.push_str(&original[done..span.end]);
        patched
    }

    pub fn original_offset(&self, offset: usize) -> usize {
        let (from, original) = self.seams[self.seams.partition_point(|(from, _)| *from <= offset) - 1];
        original + offset - from
    }
}
