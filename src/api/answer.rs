//! What a caller can ask of an answer.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use super::{Error, Value};
use crate::base::path::{Path, Step};
use crate::base::problem::{Code, ErrorKind, Problem, Problems, Refusal};
use crate::grounding::Grounded;
use crate::reply::check::{Answer, Call, Confidence};

impl<'t> Answer<'t> {
    /// The value. It is null under [`Pick::All`](crate::Pick::All), which gives [`calls`](Self::calls).
    pub fn value(&self) -> Value<'_> {
        Value::of(&self.value)
    }

    /// The value as JSON text.
    pub fn value_json(&self) -> Cow<'_, str> {
        self.verbatim().map_or_else(|| self.value.to_string().into(), Cow::Borrowed)
    }

    /// The value as a `T`. If `T` refuses it, that is a violation like any other, with a retry prompt.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let text = self.value_json();
        serde_json::from_str(&text).or_else(|_| {
            // To track the path is slower, so it is done only for a failure.
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text)).map_err(|error| {
                let path = error.path().iter().filter_map(|segment| match segment {
                    Segment::Seq { index } => Some(Step::Index(*index)),
                    Segment::Map { key } | Segment::Enum { variant: key } => Some(Step::Name(key.clone())),
                    Segment::Unknown => None,
                });
                let cause = error.inner().to_string();
                let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
                self.reject([(path.collect(), cause.to_owned())])
            })
        })
    }

    /// The refusal of this answer for faults that the caller's own checks found: each a path into the value, and a
    /// message for the model.
    pub fn reject(&self, faults: impl IntoIterator<Item = (Vec<Step>, String)>) -> Error {
        let mut problems = Problems::default();
        problems.extend(faults.into_iter().map(|(path, msg)| {
            Problem::new(Path([Path::from("output").0, path].concat()), Code::FailedValidator, msg)
        }));
        let own = || Refusal::new(ErrorKind::SchemaViolation, problems.into_vec());
        self.schema_refusal().unwrap_or_else(own).of_text(&self.raw_text).into()
    }

    /// What was a guess. Without any, the value is exactly what the model wrote.
    pub fn warnings(&self) -> &[Problem] {
        self.warnings.as_slice()
    }

    /// The kind of each change that was made, such as `extra_comma`.
    pub fn repairs(&self) -> impl Iterator<Item = &'static str> {
        self.repairs.0.iter().map(|repair| repair.kind.into())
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
        self.callee.as_ref().map(|callee| callee.name.as_str())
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

    /// Where it stands in the source, in code points. None if it is missing.
    pub fn span(&self) -> Option<Range<usize>> {
        self.found.as_ref().map(|found| found.span.clone())
    }

    /// For a missing string, the passage that it almost is, if there is one.
    pub fn near(&self) -> Option<Range<usize>> {
        self.near.as_ref().map(|near| near.span.clone())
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
