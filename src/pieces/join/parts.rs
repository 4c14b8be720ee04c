//! The pieces' answers, and their parts.

use std::ops::Range;

use foldhash::HashMap;

use crate::base::json::{Json, escape_pointer_step};
use crate::base::path::Trail;
use crate::base::work;
use crate::grounding::Grounded;
use crate::reply::check::answer::Answer;

/// The accepted answer to one piece. Its offsets count in that piece.
#[derive(Debug)]
pub struct PieceAnswer {
    /// In the whole source, in code points.
    pub span: Range<usize>,
    pub answer: Answer<'static>,
}

/// The same, with what is known of each value by its pointer.
pub struct Piece<'p> {
    /// Among the pieces as the caller listed them.
    pub index: usize,
    pub span: Range<usize>,
    answer: &'p Answer<'static>,
    grounded: HashMap<String, &'p Grounded>,
    probabilities: HashMap<&'p str, f64>,
}

/// What one piece wrote at one place.
#[derive(Clone)]
pub struct Part<'p> {
    pub piece: &'p Piece<'p>,
    pub value: &'p Json<'static>,
    pub trail: Trail<'p>,
    pointer: String,
}

/// What stands at one place of the joined value.
pub enum Joined<'p> {
    Taken(Part<'p>),
    Object(Vec<(&'p str, Joined<'p>)>),
    Array(Vec<Part<'p>>),
    Null,
}

impl<'p> Piece<'p> {
    pub fn new(index: usize, PieceAnswer { span, answer }: &'p PieceAnswer) -> Self {
        let (grounded, confidence) = (answer.grounding.iter().flatten(), answer.confidence.iter().flatten());
        Self {
            index,
            span: span.clone(),
            answer,
            grounded: grounded.map(|one| (one.loc.pointer(), one)).collect(),
            probabilities: confidence.map(|one| (one.pointer.as_str(), one.probability)).collect(),
        }
    }

    pub fn root(&'p self) -> Part<'p> {
        Part { piece: self, value: &self.answer.value, trail: Trail::new("output"), pointer: String::new() }
    }

    /// Its repairs and warnings are those of the whole too.
    pub fn add_notes_to(&self, whole: &mut Answer<'_>) {
        whole.truncated |= self.answer.truncated;
        whole.repairs.0.extend_from_slice(&self.answer.repairs.0);
        whole.repaired_pieces.resize(whole.repairs.0.len(), self.index);
        let warnings = self.answer.warnings.as_slice().iter();
        whole.warnings.extend_with_new(warnings.map(|warning| warning.clone().in_piece(self.index)));
    }
}

impl<'p> Part<'p> {
    fn inner(&self, step: &str, trail: Trail<'p>, value: &'p Json<'static>) -> Self {
        work::charge(12 + (self.pointer.len() + step.len()) as u64 / 2);
        Self { piece: self.piece, value, trail, pointer: [&self.pointer, "/", step].concat() }
    }

    pub fn items(&self) -> impl Iterator<Item = Self> {
        let items = self.value.as_array().unwrap_or_default().iter().enumerate();
        items.map(|(index, item)| self.inner(itoa::Buffer::new().format(index), self.trail.index(index), item))
    }

    pub fn members(&self) -> impl Iterator<Item = (&'p str, Self)> {
        self.value
            .members()
            .map(|(name, member)| (name, self.inner(&escape_pointer_step(name), self.trail.name(name), member)))
    }

    /// Where this scalar stands in the whole source.
    pub fn span(&self) -> Option<Range<usize>> {
        let span = &self.piece.grounded.get(&self.pointer)?.found.as_ref()?.span;
        Some(self.piece.span.start + span.start..self.piece.span.start + span.end)
    }

    /// The same for all the scalars in it.
    pub fn add_spans(&self, spans: &mut Vec<Range<usize>>) {
        spans.extend(self.span());
        self.items().chain(self.members().map(|(_, member)| member)).for_each(|inner| inner.add_spans(spans));
    }

    /// Its entry for the joined value, where it stands at `trail`.
    pub fn grounded(&self, trail: &Trail<'_>) -> Option<Grounded> {
        let Grounded { found, near, .. } = self.piece.grounded.get(&self.pointer)?;
        let mut grounded = Grounded { loc: trail.into(), found: found.clone(), near: near.clone() };
        grounded.offsets_mut().for_each(|offset| *offset += self.piece.span.start);
        Some(grounded)
    }

    pub fn probability(&self) -> Option<f64> {
        self.piece.probabilities.get(self.pointer.as_str()).copied()
    }
}
