//! Long sources: `split` cuts one into pieces, `header` finds the table that a piece begins in, `join` puts the answers
//! together, and `closing` asks about what they leave in dispute.

pub mod closing;
pub mod estimate;
mod header;
pub mod join;
pub mod split;

use crate::base::problem::{Code, Refusal};
use crate::base::span::Span;
use crate::grounding::Source;
use crate::request::{Passage, Preparation, Use};

/// A stretch of a long source that gets a request of its own.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub span: Span,
    /// Of the table that it begins in.
    pub header: Option<Span>,
}

impl Piece {
    pub fn all(source: &Source<'_>, spans: &[Span]) -> Vec<Self> {
        spans
            .iter()
            .zip(header::headers(source.text, spans))
            .map(|(span, header)| Self { span: *span, header })
            .collect()
    }

    /// None without `split`.
    pub fn asked_for(asked: &Preparation<'_>) -> Result<Vec<Self>, Refusal> {
        let Some(size) = asked.split else { return Ok(Vec::new()) };
        let Some(source) = asked.context.as_deref() else {
            return Err(Refusal::invalid_request(
                "context",
                Code::MissingMember,
                "\"split\" needs the source text as \"context\".",
            ));
        };
        if size == 0 {
            return Err(Refusal::invalid_request(
                "split",
                Code::InvalidMember,
                "\"split\" must be at least 1. Usual is 8000.",
            ));
        }
        if asked.using == Use::Tools {
            let msg = "Tool calls cannot be joined. Send \"split\" or \"use\": \"tools\", not both.";
            return Err(Refusal::invalid_request("split", Code::ConflictingMembers, msg));
        }
        Ok(Self::all(&Source::new(source), &split::cuts(source, size)?))
    }

    /// Smaller pieces in its place.
    pub fn halves(self, source: &str) -> Vec<Self> {
        let (text, start) = (&source[self.span.bytes()], self.span.start);
        // With room for the overlap and an early end, these are two as a rule.
        let size = (self.span.code_points().len() * 2 / 3).max(1);
        let mut halves = Self::all(&Source::new(text), &split::cuts(text, size).unwrap_or_default());
        for half in &mut halves {
            half.span = half.span.after(start);
            half.header = self.header.or(half.header.map(|header| header.after(start)));
        }
        halves
    }

    pub fn passage(self, source: &str) -> Passage<'_> {
        Passage { text: &source[self.span.bytes()], header: self.header.map(|header| &source[header.bytes()]) }
    }
}
