//! Long sources: `split` cuts one into pieces, `join` puts the answers together, and `closing` asks about what they leave in
//! dispute. `follow_up` asks about the rows that an answer leaves out.

pub mod closing;
pub mod estimate;
pub mod follow_up;
pub mod join;
mod pages;
pub mod split;

use crate::base::problem::{Code, Refusal};
use crate::base::span::{Offsets, Ruler, Span};
use crate::grounding::Source;
use crate::request::{Passage, Preparation, Use};

/// A stretch of a long source that gets a request of its own.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub span: Span,
    /// Of the table that it begins in.
    pub header: Option<Span>,
    /// The last dates before it that have a year, if its own have none.
    pub dates: Option<Span>,
}

impl Piece {
    pub fn all(source: &Source<'_>, spans: &[Span]) -> Vec<Self> {
        let header_of = |span: &Span| Some(source.layout().table_at(span.bytes().start)?.header.clone());
        let dates_of = |span: &Span| {
            Some(span.bytes()).filter(|bytes| bytes.start > 0).and_then(|bytes| source.dates_before(&bytes))
        };
        let earlier: Vec<_> = spans.iter().map(|span| [header_of(span), dates_of(span)]).collect();
        let ends = earlier.iter().flatten().flatten().flat_map(|bytes| [bytes.start, bytes.end]);
        let ruler = Ruler::new(source.text, Offsets::Bytes, ends.collect());
        let piece = |(span, earlier): (&Span, [Option<_>; 2])| {
            let [header, dates] = earlier.map(|bytes| ruler.span(&bytes?));
            Self { span: *span, header, dates }
        };
        spans.iter().zip(earlier).map(piece).collect()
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
        Ok(Self::all(&Source::new(source), &pages::cuts(source, 0..source.len(), size, asked)?))
    }

    /// Smaller pieces in its place.
    pub fn halves(self, source: &str, asked: &Preparation<'_>) -> Vec<Self> {
        let (text, start) = (&source[self.span.bytes()], self.span.start);
        // With room for the overlap and an early end, these are two as a rule.
        let size = (pages::size_of(self.span, asked) * 2 / 3).max(1);
        let mut halves =
            Self::all(&Source::new(text), &pages::cuts(source, self.span.bytes(), size, asked).unwrap_or_default());
        for half in &mut halves {
            half.span = half.span.after(start);
            half.header = self.header.or(half.header.map(|header| header.after(start)));
            half.dates = half.dates.map(|dates| dates.after(start)).or(self.dates);
        }
        halves
    }
    pub fn passage(self, source: &str) -> Passage<'_> {
        let [header, dates] = [self.header, self.dates].map(|span| Some(&source[span?.bytes()]));
        Passage { text: &source[self.span.bytes()], header, dates }
    }
}
