//! The builders of a validation and of a preparation.

use std::borrow::Cow;

use crate::base::document::{Context, Document, Pages};
use crate::base::span::Offsets;
use crate::grounding::Grounding;
use crate::reply::check::{Coerce, Delivery, Pick, Validation, Warnings};
use crate::reply::providers::FinishReason;
use crate::request::{Preparation, Show, Target, Use};

fn owned(text: Option<Cow<'_, str>>) -> Option<Cow<'static, str>> {
    text.map(|text| text.into_owned().into())
}

impl<'r> Validation<'r> {
    /// The defaults of `POST /validate`.
    pub fn new() -> Self {
        Self::default()
    }

    /// The defaults for a caller who hands on the value alone. That has nowhere to show a warning, so one is a refusal.
    pub fn for_bare_value() -> Self {
        Self { delivery: Delivery::BareValue, warnings: Warnings::Refuse, ..Self::default() }
    }

    /// With false, the whole text must be one JSON value.
    pub fn repair(self, repair: bool) -> Self {
        Self { repair, ..self }
    }

    /// How far a value's form may be changed to fit the schema.
    pub fn coerce(self, coerce: Coerce) -> Self {
        Self { coerce, ..self }
    }

    /// The top-level string properties that are worth having even when cut off.
    pub fn salvage<S: Into<String>>(self, names: impl IntoIterator<Item = S>) -> Self {
        Self { salvage: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Which of several valid answers counts.
    pub fn pick(self, pick: Pick) -> Self {
        Self { pick, ..self }
    }

    /// Whether a warning is a refusal.
    pub fn warnings(self, warnings: Warnings) -> Self {
        Self { warnings, ..self }
    }

    /// Whether `format` is asserted.
    pub fn formats(self, asserted: bool) -> Self {
        Self { formats: asserted.into(), ..self }
    }

    /// The source, in which the extracted values are looked for.
    pub fn context(self, source: impl Into<Cow<'r, str>>) -> Self {
        Self { context: Some(source.into()), pages: None, ..self }
    }

    /// The same for a source with pages. Each place in the answer's JSON then has its boxes.
    pub fn document(mut self, source: &'r Document) -> Self {
        self.set_context(source.into());
        self
    }

    /// Whether a value that the source lacks is a refusal.
    pub fn grounding(self, grounding: Grounding) -> Self {
        Self { grounding: Some(grounding), ..self }
    }

    /// Says that the output answers a request that was prepared for this target.
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    /// The provider's word for why the model stopped, such as `stop` or `length`.
    pub fn finish_reason(self, word: &str) -> Self {
        Self { finish_reason: Some(FinishReason::named(word)), ..self }
    }

    /// The doubt from which a field is [to be checked](crate::Answer::to_check).
    pub fn threshold(self, doubt: f64) -> Self {
        Self { threshold: Some(doubt), ..self }
    }

    /// What [a learner](crate::Learner) has made of your labels.
    pub fn lessons(self, lessons: &crate::Lessons) -> Self {
        Self { lessons: Some(lessons.clone()), ..self }
    }

    /// The unit of `start` and `end` in JSON. A [`Span`](crate::Span) knows all units.
    pub fn offsets(self, offsets: Offsets) -> Self {
        Self { offsets, ..self }
    }

    pub(crate) fn into_owned(self) -> Validation<'static> {
        let others = self.without_source();
        Validation { context: owned(self.context), ..others }
    }
}

impl<'r> Preparation<'r> {
    /// The defaults of `POST /prepare`.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            context: None,
            pages: None,
            show: None,
            instructions: None,
            examples: None,
            messages: None,
            using: Use::default(),
            grounding: None,
            split: None,
            logprobs: None,
            offsets: Offsets::default(),
            is_follow_up: false,
        }
    }

    /// The source to extract from.
    pub fn context(self, source: impl Into<Cow<'r, str>>) -> Self {
        Self { context: Some(source.into()), pages: None, ..self }
    }

    /// The same for a source with pages.
    pub fn document(self, source: &'r Document) -> Self {
        let Context { text, pages } = source.into();
        Self { context: Some(text), pages, ..self }
    }

    /// Whether the model sees the text of a document, the images of its pages, or both.
    pub fn show(self, show: Show) -> Self {
        Self { show: Some(show), ..self }
    }

    /// The caller's own words for the model.
    pub fn instructions(self, words: impl Into<Cow<'r, str>>) -> Self {
        Self { instructions: Some(words.into()), ..self }
    }

    /// A JSON array of `{"context": …, "value": …}`.
    pub fn examples(self, json: impl Into<Cow<'r, str>>) -> Self {
        Self { examples: Some(json.into()), ..self }
    }

    /// A JSON array of the caller's own turns, in the target's format.
    pub fn messages(self, json: impl Into<Cow<'r, str>>) -> Self {
        Self { messages: Some(json.into()), ..self }
    }

    /// Whether the model answers in a format or calls tools. It is the member `use`.
    pub fn using(self, using: Use) -> Self {
        Self { using, ..self }
    }

    /// Whether a grammar lets the model write only what the source holds.
    pub fn grounding(self, grounding: Grounding) -> Self {
        Self { grounding: Some(grounding), ..self }
    }

    /// Takes the source in pieces of at most this many characters, with a request for each.
    pub fn split(self, characters: usize) -> Self {
        Self { split: Some(characters), ..self }
    }

    /// Whether to ask for log-probabilities.
    pub fn logprobs(self, is_asked: bool) -> Self {
        Self { logprobs: Some(is_asked), ..self }
    }

    pub(crate) fn bytes(&self) -> usize {
        [&self.context, &self.instructions, &self.examples, &self.messages]
            .into_iter()
            .flatten()
            .map(|text| text.len())
            .sum()
    }

    /// They do not count toward the limit of a request.
    pub(crate) fn image_bytes(&self) -> usize {
        self.pages.as_deref().map_or(0, Pages::image_bytes)
    }

    pub(crate) fn into_owned(self) -> Preparation<'static> {
        Preparation {
            target: self.target,
            context: owned(self.context),
            pages: self.pages,
            show: self.show,
            instructions: owned(self.instructions),
            examples: owned(self.examples),
            messages: owned(self.messages),
            using: self.using,
            grounding: self.grounding,
            split: self.split,
            logprobs: self.logprobs,
            offsets: self.offsets,
            is_follow_up: self.is_follow_up,
        }
    }
}
