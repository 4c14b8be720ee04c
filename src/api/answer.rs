//! What a caller can ask of an answer.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::{Error, Objection, Value};
use crate::base::problem::Problem;
use crate::base::repair::RepairKind;
use crate::base::span::Span;
use crate::evidence::score::Mistake;
use crate::grounding::Grounded;
use crate::reply::check::{Answer, Call, Confidence, Doubt, Rival};
use crate::reply::providers::Usage;

impl<'t> Answer<'t> {
    /// The value. It is null under [`Pick::All`](crate::Pick::All), which gives [`calls`](Self::calls).
    pub fn value(&self) -> Value<'_> {
        Value::of(&self.value)
    }

    /// The value as JSON text.
    pub fn value_json(&self) -> Cow<'_, str> {
        if let Some(text) = self.verbatim() {
            return text.into();
        }
        // What was repaired is about as long as what was written.
        let mut text = String::with_capacity(self.origin.span.len() + self.origin.span.len() / 4);
        self.value.write(&mut text, crate::base::json::Style::Compact);
        text.into()
    }

    /// The value as a `T`. If `T` refuses it, that is a violation like any other, with a retry prompt.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        Objection::parsing(&self.value_json()).map_err(|objection| self.refusal_for(vec![objection]).into())
    }

    /// The fields that a person should check, the most doubtful first.
    pub fn doubts(&self) -> &[Doubt] {
        self.doubts.as_deref().unwrap_or_default()
    }

    /// With lessons or a threshold, the pointers of the doubts at or above it. If there are none, nobody need open the document.
    pub fn to_check(&self) -> Option<&[String]> {
        self.to_check.as_deref()
    }

    /// The tokens of all replies, if it ends a [`Conversation`](super::Conversation).
    pub fn usage(&self) -> Option<Usage> {
        self.usage
    }

    /// Notes and doubts, and the guesses that were asked for.
    pub fn warnings(&self) -> &[Problem] {
        self.warnings.as_slice()
    }

    /// The kind of each change that was made.
    pub fn repairs(&self) -> impl Iterator<Item = RepairKind> {
        self.repairs.0.iter().map(|repair| repair.kind)
    }

    /// Whether this is what could be salvaged of an output that was cut off.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }

    /// Where each extracted value stands in the source. Empty without a source.
    pub fn grounding(&self) -> &[Grounded] {
        self.grounding.as_deref().unwrap_or_default()
    }

    /// One for each scalar and null. Empty unless the provider's reply has log-probabilities.
    pub fn confidence(&self) -> &[Confidence] {
        self.confidence.as_deref().unwrap_or_default()
    }

    /// The name of the tool whose arguments the value is, if it is.
    pub fn tool(&self) -> Option<&str> {
        self.tool_name()
    }

    /// Under [`Pick::All`](crate::Pick::All), the reply's tool calls in order.
    pub fn calls(&self) -> &[Call<'t>] {
        self.calls.as_deref().unwrap_or_default()
    }

    /// False if one of its calls is refused.
    pub fn is_valid(&self) -> bool {
        self.calls().iter().all(|call| call.outcome.is_ok())
    }
}

impl<'t> Call<'t> {
    /// The provider's id for the call.
    pub fn id(&self) -> Option<&str> {
        self.callee.id.as_deref()
    }

    /// The tool's name. Empty if the call broke off before it.
    pub fn name(&self) -> &str {
        &self.callee.name
    }

    /// The arguments, or why they are refused.
    pub fn arguments(&self) -> Result<&Answer<'t>, Error> {
        self.outcome.as_ref().map_err(|refusal| refusal.clone().into())
    }
}

impl Grounded {
    /// The value's RFC 6901 pointer.
    pub fn pointer(&self) -> String {
        self.loc.pointer()
    }

    /// Where it stands in the source. None if it is missing.
    pub fn span(&self) -> Option<Span> {
        self.found.as_ref().map(|found| found.span)
    }

    /// For a missing string, the passage that it almost is, if there is one.
    pub fn near(&self) -> Option<Span> {
        self.near.as_ref().map(|near| near.span)
    }

    /// Its page, from 1, if the source has form feeds.
    pub fn page(&self) -> Option<usize> {
        self.page
    }
}

impl Rival {
    /// Null if these answers gave none.
    pub fn value(&self) -> Value<'_> {
        Value::of(&self.value)
    }

    /// The positions of the answers that gave it.
    pub fn answers(&self) -> &[usize] {
        &self.answers
    }

    /// Where it stands in the source, if it does.
    pub fn span(&self) -> Option<Span> {
        self.found.as_ref().map(|found| found.span)
    }
}

impl Mistake {
    /// The document's `id`, or null.
    pub fn id(&self) -> Value<'_> {
        Value::of(&self.id)
    }

    /// What the run has, or null.
    pub fn value(&self) -> Value<'_> {
        Value::of(&self.value)
    }

    /// What the label has, or null.
    pub fn label(&self) -> Value<'_> {
        Value::of(&self.label)
    }
}

impl Confidence {
    /// The value's RFC 6901 pointer.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// It ranks values for review, and is not calibrated.
    pub fn probability(&self) -> f64 {
        self.probability
    }
}
