//! What steers the verdict: the members of a request to /validate, apart from the schema and the output.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;
use strum::{EnumString, VariantNames};

use crate::base::problem::{Code, Refusal, WarningKind};
use crate::grounding::Grounding;
use crate::reply::providers::FinishReason;
use crate::request::Target;
use crate::schema::load::Formats;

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
    /// A guess is refused. A doubt or a note is returned.
    #[default]
    Safe,
    /// It is returned with the warning.
    Report,
    /// A guess or a doubt is refused.
    Refuse,
}

impl Warnings {
    pub(crate) fn refuses(self, code: Code) -> bool {
        match (self, code.warning_kind()) {
            (Self::Report, _) | (_, WarningKind::Note) | (Self::Safe, WarningKind::Doubt) => false,
            // Here nothing is salvaged unless the caller sent `salvage`, and so asked for this guess.
            (Self::Safe, WarningKind::Guess) => code != Code::Salvaged,
            (Self::Refuse, _) => true,
        }
    }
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
pub enum Delivery {
    #[default]
    Report,
    BareValue,
}

/// A type of the caller's, such as a Pydantic model, from which the schema was made and which checks the value too.
#[derive(Clone, Debug)]
pub struct CallersType {
    /// A wider schema, as JSON text: what the type takes through the caller's own validators and aliases.
    pub tolerated: Arc<str>,
    pub decimals: Decimals,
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
    /// None for the default.
    pub(crate) grounding: Option<Grounding>,
    pub(crate) target: Option<Target>,
    /// The caller's word for how the model stopped, which counts over the provider's.
    pub(crate) finish_reason: Option<FinishReason>,
    pub(crate) delivery: Delivery,
    pub(crate) callers_type: Option<CallersType>,
    /// The request had the caller's own turns, which may hold a source that is no text.
    pub(crate) had_messages: bool,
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
            grounding: None,
            target: None,
            finish_reason: None,
            delivery: Delivery::default(),
            callers_type: None,
            had_messages: false,
        }
    }
}

impl Validation<'_> {
    pub(crate) fn check_source(&self, has_source: bool) -> Result<(), Refusal> {
        if self.grounding == Some(Grounding::Require) && !has_source {
            let msg = "\"grounding\": \"require\" needs the source text as \"context\".";
            return Err(Refusal::invalid_request("context", Code::MissingMember, msg));
        }
        Ok(())
    }

    pub(crate) fn salvages(&self, name: &str) -> bool {
        match &self.salvage {
            Some(names) => names.contains(name),
            None => self.warnings == Warnings::Report && name == "code",
        }
    }

    /// A bare value has nowhere to say that the source lacks it, so by default that is a refusal.
    pub(crate) fn requires_grounding(&self) -> bool {
        match self.grounding {
            Some(chosen) => chosen == Grounding::Require,
            None => self.delivery == Delivery::BareValue,
        }
    }

    pub(crate) fn decimals(&self) -> Decimals {
        self.callers_type.as_ref().map(|callers| callers.decimals).unwrap_or_default()
    }
}
