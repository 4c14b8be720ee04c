//! The keywords that we check in the validator crate's place, so that they are exact and paid for.

use std::cmp::Ordering;
use std::sync::Arc;

use jsonschema::{Keyword, Retrieve, ValidationError, ValidationOptions};
use serde_json::{Map, Value};

use super::Pattern;
use super::metered::{self, Metered, Node};
use crate::base::json::{Json, compare_numbers, is_multiple};
use crate::base::limits;
use crate::base::problem::{Code, listed, quoted, shorten, shown};
use crate::syntax::parse;

/// Stands for a `const` or `enum` that has a number which the crate would round. It holds the options as JSON text.
pub const EXACT_OPTIONS: &str = "x-fillplan-options";
pub const NUMERIC: [&str; 5] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];

type ValidatorOptions<'r> = ValidationOptions<'r, Arc<dyn Retrieve>, Metered>;

pub enum Assertion {
    /// With the schema's `format`, if it has one too.
    Pattern(Arc<Pattern>, Option<String>),
    /// `allows` is given the value's order against `limit`.
    Bound {
        limit: String,
        relation: &'static str,
        allows: fn(Ordering) -> bool,
    },
    MultipleOf(String),
    OneOf(Json<'static>),
    /// A boolean exclusive bound, which only changes the plain one beside it.
    Nothing,
}

impl Assertion {
    /// Has the crate leave numbers to us.
    pub fn for_numbers(options: ValidatorOptions<'_>) -> ValidatorOptions<'_> {
        let options = options.with_keyword(EXACT_OPTIONS, |_, listed, _| {
            let listed = parse::document(listed.as_str().unwrap_or_default(), usize::MAX);
            Ok(Box::new(Self::OneOf(listed.map(|parsed| parsed.value.into_owned()).unwrap_or_default())))
        });
        NUMERIC.into_iter().fold(options, |options, name| {
            options.with_keyword(name, move |schema, value, _| Ok(Box::new(Self::numeric(name, value, schema))))
        })
    }

    /// `name` is one of [`NUMERIC`], and has `value` in `schema`: a number, or its digits in a string.
    fn numeric(name: &str, value: &Value, schema: &Map<String, Value>) -> Self {
        let limit = match value {
            Value::Number(number) => number.to_string(),
            Value::String(digits) => digits.clone(),
            _ => return Self::Nothing,
        };
        let is_flagged = |exclusive| schema.get(exclusive) == Some(&Value::Bool(true));
        let (relation, allows): (_, fn(_) -> _) = match name {
            "multipleOf" => return Self::MultipleOf(limit),
            "minimum" if !is_flagged("exclusiveMinimum") => ("of at least", Ordering::is_ge),
            "maximum" if !is_flagged("exclusiveMaximum") => ("of at most", Ordering::is_le),
            "minimum" | "exclusiveMinimum" => ("above", Ordering::is_gt),
            _ => ("below", Ordering::is_lt),
        };
        Self::Bound { limit, relation, allows }
    }

    /// The code for a violation of one of these keywords.
    pub fn code(name: &str) -> Code {
        match name {
            "pattern" => Code::PatternMismatch,
            "multipleOf" => Code::NotAMultiple,
            EXACT_OPTIONS => Code::NotInEnum,
            _ => Code::OutOfRange,
        }
    }
}

impl<'i> Keyword<'i, Metered> for Assertion {
    fn validate(&self, instance: Node<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) {
            return Ok(());
        }
        let got = shown(instance.0);
        let msg = match self {
            // Zod spells each format out as a long pattern, which tells a model less than the name.
            Self::Pattern(pattern, Some(format)) if pattern.source().len() > limits::QUOTED_CHARS => {
                let example = match format.as_str() {
                    "date" => ", such as 2031-03-05",
                    "date-time" => ", such as 2031-03-05T09:30:00Z",
                    _ => "",
                };
                format!("Got {got}; expected a string in the format {}{example}.", quoted(format))
            }
            Self::Pattern(pattern, _) => {
                let source = pattern.source();
                let source = source[..source.floor_char_boundary(limits::KIB)].replace(char::is_control, " ");
                format!("Got {got}; expected a string that matches the pattern {source}")
            }
            Self::Bound { limit, relation, .. } => format!("Expected a number {relation} {limit}, got {got}."),
            Self::MultipleOf(step) => format!("Expected a multiple of {step}, got {got}."),
            Self::OneOf(options) => {
                format!("Got {got}; expected one of {}.", listed(options.children().take(12).map(shown)))
            }
            Self::Nothing => String::new(),
        };
        Err(ValidationError::custom(shorten(msg, limits::MESSAGE_CHARS)))
    }

    fn is_valid(&self, instance: Node<'i>) -> bool {
        metered::look();
        match (self, instance.0) {
            (Self::Pattern(pattern, _), Json::String(text)) => pattern.is_match(text),
            (Self::Bound { limit, allows, .. }, Json::Number(number)) => allows(compare_numbers(number, limit)),
            (Self::MultipleOf(step), Json::Number(number)) => is_multiple(number, step),
            (Self::OneOf(options), value) => options.children().any(|option| option == value),
            _ => true,
        }
    }
}
