//! An accepted answer, and all that is known about it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::finding::{Doubt, Finding};
use super::options::Validation;
use crate::base::document::Pages;
use crate::base::json::Json;
use crate::base::problem::{ErrorKind, Problem, Problems, Refusal};
use crate::base::repair::Repairs;
use crate::base::span::Offsets;
use crate::base::work;
use crate::grounding::Grounded;
use crate::reply::providers::Usage;

/// An accepted output: the success of `POST /validate`. It borrows from the model's text where it can.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Answer<'t> {
    pub(crate) value: Json<'t>,
    /// The message, or the arguments of the call, that it was found in.
    pub(crate) raw_text: Cow<'t, str>,
    pub(crate) origin: Origin,
    /// Set if the value is the arguments of a tool call.
    pub(crate) callee: Option<Callee>,
    /// For `"pick": "all"`, in place of the value.
    pub(crate) calls: Option<Vec<Call<'t>>>,
    pub(crate) truncated: bool,
    pub(crate) repairs: Repairs,
    /// For a long source or a vote: where each repair was made.
    pub(crate) repair_sources: Vec<RepairSource>,
    pub(crate) warnings: Problems,
    pub(crate) grounding: Option<Vec<Grounded>>,
    pub(crate) confidence: Option<Vec<Confidence>>,
    /// The answers that took part, if it comes from a vote.
    pub(crate) voters: Vec<usize>,
    pub(crate) findings: Vec<Finding>,
    /// What the findings come to at the end. None before that, and if nothing could have raised a doubt.
    pub(crate) doubts: Option<Vec<Doubt>>,
    /// The pointers of the doubts at or above the threshold, if there is one.
    pub(crate) to_check: Option<Vec<String>>,
    /// Why some of its fields are refused. Only an answer in the role of a part has any.
    pub(crate) refusals: Vec<Refusal>,
    /// Stretches of the source that look like omitted rows, and in which the model found none when it was asked.
    pub(crate) rowless: Vec<Range<usize>>,
    /// Set if it ends a conversation.
    pub(crate) usage: Option<Usage>,
    /// The unit in which its JSON counts places.
    pub(crate) offsets: Offsets,
    /// Of the source, if that is a document.
    pub(crate) pages: Option<Arc<Pages>>,
    /// What the schema has against it, if the caller's type has the last word.
    pub(crate) violations: Option<Vec<Problem>>,
}

#[derive(Clone, Debug)]
pub struct Callee {
    pub id: Option<String>,
    /// Empty if the call broke off before its name.
    pub name: String,
}

/// One tool call of a reply, with its own verdict.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call<'t> {
    pub(crate) callee: Callee,
    pub(crate) outcome: Result<Answer<'t>, Refusal>,
}

/// The probability that the model gave to the tokens of one value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Confidence {
    pub(crate) pointer: String,
    pub(crate) probability: f64,
    /// Free text has many right wordings, so each of them is unlikely.
    pub(crate) is_generated: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RepairSource {
    pub answer: Option<usize>,
    pub piece: Option<usize>,
}

/// Where an answer came from.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// In the model's text.
    pub span: Range<usize>,
    /// That span is the value as it stands, and on one line.
    pub is_verbatim: bool,
    /// The pointer of each value that has moved since, and the pointer that it was written at.
    pub moves: Vec<(String, String)>,
}

impl<'t> Answer<'t> {
    /// The value's own text, if it can stand in a reply as it is.
    pub(crate) fn verbatim(&self) -> Option<&str> {
        self.origin.is_verbatim.then(|| self.raw_text[self.origin.span.clone()].trim_ascii())
    }

    /// Says how its places are to be written.
    pub(crate) fn count_in(&mut self, options: &Validation<'_>) {
        (self.offsets, self.pages) = (options.offsets, options.pages.clone());
        for arguments in self.calls.iter_mut().flatten().filter_map(|call| call.outcome.as_mut().ok()) {
            arguments.count_in(options);
        }
    }

    pub(crate) fn schema_refusal(&self) -> Option<Refusal> {
        self.violations.clone().map(|detail| Refusal::new(ErrorKind::SchemaViolation, detail))
    }

    pub(crate) fn tool_name(&self) -> Option<&str> {
        self.callee.as_ref().map(|callee| callee.name.as_str())
    }

    pub(crate) fn is_refused(&self) -> bool {
        !self.refusals.is_empty()
    }

    pub(crate) fn unless_refused(mut self) -> Result<Self, Refusal> {
        if self.is_refused() { Err(self.refusals.swap_remove(0)) } else { Ok(self) }
    }

    /// This answer, and those of its calls.
    pub(crate) fn with_calls(&self) -> impl Iterator<Item = &Self> {
        let of_calls = self.calls.iter().flatten().filter_map(|call| call.outcome.as_ref().ok());
        std::iter::once(self).chain(of_calls)
    }

    /// Keeps only the value's own part of the text. Calls that share a text would otherwise each have a copy.
    pub(crate) fn narrow_raw_text(&mut self) {
        let span = std::mem::take(&mut self.origin.span);
        self.origin.span = 0..span.len();
        self.raw_text = match &self.raw_text {
            Cow::Borrowed(text) => text[span].into(),
            Cow::Owned(text) => text[span].to_owned().into(),
        };
    }

    /// The same answer, no longer tied to the model's text.
    pub fn into_owned(self) -> Answer<'static> {
        let own = |Call { callee, outcome }| Call { callee, outcome: outcome.map(Answer::into_owned) };
        Answer {
            value: work::with_room(|| self.value.into_owned()),
            raw_text: self.raw_text.into_owned().into(),
            origin: self.origin,
            callee: self.callee,
            calls: self.calls.map(|calls| calls.into_iter().map(own).collect()),
            truncated: self.truncated,
            repairs: self.repairs,
            repair_sources: self.repair_sources,
            voters: self.voters,
            findings: self.findings,
            doubts: self.doubts,
            to_check: self.to_check,
            refusals: self.refusals,
            rowless: self.rowless,
            pages: self.pages,
            usage: self.usage,
            offsets: self.offsets,
            warnings: self.warnings,
            grounding: self.grounding,
            confidence: self.confidence,
            violations: self.violations,
        }
    }
}
