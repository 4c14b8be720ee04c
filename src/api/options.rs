//! The builders of a validation and of a preparation.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::problem::Problem;
use crate::grounding::Grounding;
use crate::reply::check::{CallersType, Coerce, Decimals, Delivery, Pick, Validation, Warnings};
use crate::reply::providers::FinishReason;
use crate::request::{Preparation, Prepared, PreparedPiece, Target, Use};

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

    /// Says that the schema was made from a type of the caller's, which will check the value too. `tolerated` is a
    /// wider schema, of what the type takes through the caller's own validators and aliases.
    pub fn judged_by_type(self, tolerated: std::sync::Arc<str>, decimals: Decimals) -> Self {
        Self { callers_type: Some(CallersType { tolerated, decimals }), ..self }
    }

    /// With false, the whole text must be one JSON value.
    pub fn repair(self, repair: bool) -> Self {
        Self { repair, ..self }
    }

    /// How far a value's form may be changed to fit the schema.
    pub fn coerce(self, coerce: Coerce) -> Self {
        Self { coerce, ..self }
    }

    /// The top-level string properties that are worth having even when cut off. By default that is `code`.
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
        Self { context: Some(source.into()), ..self }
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

    pub(crate) fn into_owned(self) -> Validation<'static> {
        self.map_context(owned)
    }

    fn map_context<'c>(self, map: impl FnOnce(Option<Cow<'r, str>>) -> Option<Cow<'c, str>>) -> Validation<'c> {
        Validation {
            repair: self.repair,
            coerce: self.coerce,
            salvage: self.salvage,
            pick: self.pick,
            warnings: self.warnings,
            formats: self.formats,
            context: map(self.context),
            grounding: self.grounding,
            target: self.target,
            finish_reason: self.finish_reason,
            delivery: self.delivery,
            callers_type: self.callers_type,
            had_messages: self.had_messages,
        }
    }
}

impl<'r> Preparation<'r> {
    /// The defaults of `POST /prepare`.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            context: None,
            instructions: None,
            examples: None,
            messages: None,
            using: Use::default(),
            grounding: None,
            split: None,
            logprobs: None,
        }
    }

    /// The source to extract from.
    pub fn context(self, source: impl Into<Cow<'r, str>>) -> Self {
        Self { context: Some(source.into()), ..self }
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

    pub(crate) fn into_owned(self) -> Preparation<'static> {
        Preparation {
            target: self.target,
            context: owned(self.context),
            instructions: owned(self.instructions),
            examples: owned(self.examples),
            messages: owned(self.messages),
            using: self.using,
            grounding: self.grounding,
            split: self.split,
            logprobs: self.logprobs,
        }
    }
}

impl Prepared {
    /// The body to send, as JSON text. The caller adds `model`. With [`split`](Preparation::split) it is empty.
    pub fn request(&self) -> &str {
        &self.body
    }

    /// With [`split`](Preparation::split), the request for each piece of the source.
    pub fn pieces(&self) -> &[PreparedPiece] {
        &self.pieces
    }

    /// What the request cannot do for this schema or source.
    pub fn warnings(&self) -> &[Problem] {
        self.warnings.as_slice()
    }
}

impl PreparedPiece {
    /// Its place in the source, in code points.
    pub fn span(&self) -> Range<usize> {
        self.cut.code_points.clone()
    }

    /// The body to send, as JSON text. The caller adds `model`.
    pub fn request(&self) -> &str {
        &self.body
    }
}
