//! An answer that the schema has accepted, and that the caller's own type has yet to see.

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use super::{Error, Output, Schema, Value};
use crate::base::json::{Json, is_in_float_range, is_written_as_integer};
use crate::base::path::{Path, Step};
use crate::base::problem::{Code, ErrorKind, Problem, Problems, Refusal, cause_of};
use crate::base::work;
use crate::reply::check::decimals::{self, Decimals};
use crate::reply::check::{Answer, Validation};
use crate::schema::plan::Extent;

/// A type of another language, from which a schema was made.
pub struct CallersType {
    /// A wider schema, of what the type takes through the caller's own validators and aliases.
    pub tolerated: Schema,
    pub decimals: Decimals,
}

/// What the caller's own checks have against a value.
#[derive(Clone, Debug)]
pub struct Objection {
    path: Vec<Step>,
    message: String,
}

impl Objection {
    /// `path` leads into the value. `message` is for the model.
    pub fn new(path: Vec<Step>, message: impl Into<String>) -> Self {
        Self { path, message: message.into() }
    }

    /// A `T`, or why the JSON text is none.
    pub(super) fn parsing<T: DeserializeOwned>(text: &str) -> Result<T, Self> {
        if let Ok(parsed) = serde_json::from_str(text) {
            return Ok(parsed);
        }
        // To track the path is slower, so it is done only for a failure.
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| {
            let path = error.path().iter().filter_map(|segment| match segment {
                Segment::Seq { index } => Some(Step::Index(*index)),
                Segment::Map { key } | Segment::Enum { variant: key } => Some(Step::Name(key.clone())),
                Segment::Unknown => None,
            });
            Self::new(path.collect(), cause_of(error.inner()))
        })
    }
}

/// It becomes an [`Answer`] only through [`settle`](Self::settle).
#[derive(Debug)]
pub struct Pending<'t> {
    answer: Answer<'t>,
    /// For each of the values, if the type is given decimals in quotes.
    quoted: Vec<String>,
}

impl<'t> Pending<'t> {
    /// The one value, as plain data. Null if the answer is a list of calls.
    pub fn value(&self) -> Value<'_> {
        self.answer.value()
    }

    /// What the type is to check, as JSON text: the value, or the arguments of each call that is accepted so far.
    pub fn texts(&self) -> Vec<Cow<'_, str>> {
        if self.quoted.is_empty() {
            return self.answer.values().map(Answer::value_json).collect();
        }
        self.quoted.iter().map(Into::into).collect()
    }

    /// `objections` has a list for each of the [`texts`](Self::texts). One that is left out counts as empty.
    pub fn settle(self, objections: Vec<Vec<Objection>>) -> Result<Answer<'t>, Error> {
        Ok(self.with_objections(objections).unless_refused()?)
    }

    /// The answer, which has the objections as its refusal.
    pub(super) fn with_objections(self, objections: Vec<Vec<Objection>>) -> Answer<'t> {
        let mut answer = self.answer;
        let mut objections = objections.into_iter();
        let Some(calls) = &mut answer.calls else {
            if let Some(own) = objections.next().filter(|own| !own.is_empty()) {
                answer.refusals.push(answer.refusal_for(own));
            }
            return answer;
        };
        for (call, own) in calls.iter_mut().filter(|call| call.outcome.is_ok()).zip(objections) {
            if let (Ok(arguments), false) = (&call.outcome, own.is_empty()) {
                call.outcome = Err(arguments.refusal_for(own));
            }
        }
        answer
    }

    /// Whether the schema refuses a value that the type is given, so that only a validator of the caller's own may take it.
    pub fn is_left_to_type(&self) -> bool {
        self.answer.values().any(|answer| answer.violations.is_some())
    }

    /// The same, no longer tied to the model's text.
    pub fn into_owned(self) -> Pending<'static> {
        Pending { answer: self.answer.into_owned(), quoted: self.quoted }
    }
}

impl Answer<'_> {
    pub(super) fn refusal_for(&self, objections: Vec<Objection>) -> Refusal {
        // Where the schema objects too, its words are the clearer.
        let refusal = self.schema_refusal().unwrap_or_else(|| {
            let mut problems = Problems::default();
            for Objection { path, message } in objections {
                problems.push(Problem::new(
                    Path([Path::from("output").0, path].concat()),
                    Code::FailedValidator,
                    message,
                ));
            }
            Refusal::new(ErrorKind::SchemaViolation, problems.into_vec())
        });
        refusal.of_text(&self.raw_text)
    }

    /// Those that hold a value: this answer, or else those of its calls.
    fn values(&self) -> impl Iterator<Item = &Self> {
        self.with_calls().filter(|answer| answer.calls.is_none())
    }
}

impl Schema {
    pub(crate) fn with_type(self, callers_type: CallersType) -> Self {
        Self { callers_type: Some(Arc::new(callers_type)), ..self }
    }

    /// [`validate`](Self::validate) for a language whose fractions are floats, and whose type has yet to speak.
    pub(crate) fn validate_for_package<'t>(
        &self,
        output: Output<'t>,
        options: &Validation<'_>,
    ) -> Result<Pending<'t>, Error> {
        self.run(output.bytes() + options.bytes(), || self.pending(self.answer(output, options)?, options))
    }

    pub(super) fn pending<'t>(&self, answer: Answer<'t>, options: &Validation<'_>) -> Result<Pending<'t>, Refusal> {
        let decimals = self.callers_type.as_ref().map_or(Decimals::AsWritten, |callers| callers.decimals);
        let mut quoted = Vec::new();
        for part in answer.values() {
            let mut value = Cow::Borrowed(&part.value);
            if decimals != Decimals::AsWritten {
                let loaded = self.products()?.loaded(options.formats, Extent::Whole)?;
                if let Some(walker) = loaded.text_walker() {
                    decimals::quote(walker, value.to_mut(), decimals);
                }
                quoted.push(value.to_string());
            }
            if options.has_floats
                && let Some(steps) = beyond_floats(&value)
            {
                let place = Path(Path::from("output").0.into_iter().chain(steps.into_iter().rev()).collect());
                let msg = "This number is past the range of a float, so it would become infinity or zero.";
                return Err(Refusal::one(ErrorKind::LimitExceeded, place, Code::NumberTooLarge, msg));
            }
        }
        Ok(Pending { answer, quoted })
    }
}

/// The steps to the first number that no float holds, from the last step to the first.
fn beyond_floats(value: &Json<'_>) -> Option<Vec<Step>> {
    let (mut steps, step) = match value {
        Json::Number(digits) if !is_in_float_range(digits) && !is_written_as_integer(digits) => return Some(Vec::new()),
        Json::Array(items) => {
            work::charge(1);
            items.iter().enumerate().find_map(|(index, item)| Some((beyond_floats(item)?, Step::Index(index))))?
        }
        Json::Object(members) => {
            members.iter().find_map(|(name, member)| Some((beyond_floats(member)?, Step::Name(name.to_owned()))))?
        }
        _ => return None,
    };
    steps.push(step);
    Some(steps)
}
