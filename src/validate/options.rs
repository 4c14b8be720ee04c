//! What steers the verdict: the members of a request to /validate, apart from the schema and the output.

use std::borrow::Cow;

use foldhash::HashSet;
use strum::{EnumString, VariantNames};

use crate::ground::Grounding;
use crate::prepare::Target;
use crate::problem::{Code, Refusal};
use crate::providers::FinishReason;
use crate::schema::Formats;

/// How far a value's form may be changed to fit the schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Coerce {
    /// Not at all.
    None,
    /// An object or array given for a required top-level string becomes its JSON text.
    #[default]
    Default,
    /// Also exact conversions at any depth, such as `"12"` to `12`.
    Lenient,
}

/// Which of several valid answers counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Pick {
    /// The first, with a warning.
    #[default]
    First,
    /// The last, with a warning.
    Last,
    /// None: the output is refused.
    Only,
    /// Every tool call.
    All,
}

/// What becomes of an answer that has a warning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Warnings {
    /// It is returned with the warning.
    #[default]
    Report,
    /// It is refused.
    Refuse,
}

/// Which numbers at a decimal field (one that takes a number or its text) are given in quotes. Some libraries read a
/// bare number as a float first, and so lose digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimals {
    /// None.
    #[default]
    AsWritten,
    /// The fractions that a float would round.
    QuotedIfLong,
    /// All.
    Quoted,
}

/// What the caller hands on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wanted {
    #[default]
    Report,
    BareValue,
}

/// Who decides on a value that the schema refuses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LastWord {
    #[default]
    Schema,
    /// The caller's type, from which the schema was made.
    Type,
}

/// How an output is read and checked. Each setting is the member of `POST /validate` with the same name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation<'r> {
    pub(crate) repair: bool,
    pub(crate) coerce: Coerce,
    /// None for the default.
    pub(crate) salvage: Option<HashSet<String>>,
    pub(crate) pick: Pick,
    pub(crate) warnings: Warnings,
    pub(crate) formats: Formats,
    pub(crate) context: Option<Cow<'r, str>>,
    pub(crate) grounding: Grounding,
    pub(crate) target: Option<Target>,
    /// The caller's word for how the model stopped, which counts over the provider's.
    pub(crate) finish_reason: Option<FinishReason>,
    pub(crate) decimals: Decimals,
    pub(crate) wanted: Wanted,
    pub(crate) last_word: LastWord,
}

impl Default for Validation<'_> {
    fn default() -> Self {
        Self {
            repair: true,
            coerce: Coerce::default(),
            salvage: None,
            pick: Pick::default(),
            warnings: Warnings::default(),
            formats: Formats::default(),
            context: None,
            grounding: Grounding::Report,
            target: None,
            finish_reason: None,
            decimals: Decimals::default(),
            wanted: Wanted::default(),
            last_word: LastWord::default(),
        }
    }
}

impl Validation<'_> {
    pub(crate) fn check_source(&self, has_source: bool) -> Result<(), Refusal> {
        if self.grounding == Grounding::Require && !has_source {
            let msg = "\"grounding\": \"require\" needs the source text as \"context\".";
            return Err(Refusal::invalid_request("context", Code::MissingMember, msg));
        }
        Ok(())
    }

    pub(crate) fn salvages(&self, name: &str) -> bool {
        self.salvage.as_ref().map_or(name == "code", |names| names.contains(name))
    }
}
