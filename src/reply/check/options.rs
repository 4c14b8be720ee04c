//! What steers the verdict: the members of a request to /validate, apart from the schema and the output.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;
use strum::{EnumString, VariantNames};

use crate::base::document::{Context, Pages};
use crate::base::lessons::Lessons;
use crate::base::problem::{Code, Refusal, WarningKind};
use crate::base::span::Offsets;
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
    /// The first. To pass over another is a guess.
    #[default]
    First,
    /// The last. To pass over another is a guess.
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

/// What the caller hands on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delivery {
    /// The value, with its warnings and doubts.
    #[default]
    Report,
    /// The value alone.
    BareValue,
}

/// What an output is read for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// It is the answer, so a fault in one field refuses it.
    #[default]
    Final,
    /// It goes into a vote or a conversation. If some of its fields are refused, the others are still evidence.
    Part,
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
    /// Set if the source is a document.
    pub(crate) pages: Option<Arc<Pages>>,
    /// None for the default.
    pub(crate) grounding: Option<Grounding>,
    pub(crate) target: Option<Target>,
    /// The caller's word for how the model stopped, which counts over the provider's.
    pub(crate) finish_reason: Option<FinishReason>,
    pub(crate) delivery: Delivery,
    pub(crate) role: Role,
    /// The doubt from which a field is to be checked.
    pub(crate) threshold: Option<f64>,
    pub(crate) lessons: Option<Lessons>,
    pub(crate) offsets: Offsets,
    /// The request had the caller's own turns, which may hold a source that is no text.
    pub(crate) had_messages: bool,
    /// The value is put together from answers that were each judged before.
    pub(crate) is_assembled: bool,
    /// We wrote the request, and it asks for a format, not for a tool of the caller's.
    pub(crate) is_in_conversation: bool,
    /// The server held the model to a schema or a grammar.
    pub(crate) is_constrained: bool,
    /// The size of the model's context, where the request set it.
    pub(crate) context_tokens: Option<usize>,
    /// The caller's language reads each fraction as a float.
    pub(crate) has_floats: bool,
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
            pages: None,
            grounding: None,
            target: None,
            finish_reason: None,
            delivery: Delivery::default(),
            role: Role::default(),
            threshold: None,
            lessons: None,
            offsets: Offsets::default(),
            had_messages: false,
            is_assembled: false,
            is_in_conversation: false,
            is_constrained: false,
            context_tokens: None,
            has_floats: false,
        }
    }
}

impl<'r> Validation<'r> {
    pub(crate) fn set_context(&mut self, Context { text, pages }: Context<'r>) {
        (self.context, self.pages) = (Some(text), pages);
    }

    /// The source is a scan that nobody has read, so nothing can be looked for in it.
    pub(crate) fn lacks_words(&self) -> bool {
        self.pages.as_ref().is_some_and(|pages| !pages.has_words())
    }

    pub(crate) fn check_source(&self, has_source: bool) -> Result<(), Refusal> {
        if self.grounding == Some(Grounding::Require) && !has_source {
            let msg = "\"grounding\": \"require\" needs the source text as \"context\", or a document that has words.";
            return Err(Refusal::invalid_request("context", Code::MissingMember, msg));
        }
        Ok(())
    }

    /// Refuses `"pick": "all"` beside a member that puts several answers together.
    pub(crate) fn check_one_value(&self, member: &str) -> Result<(), Refusal> {
        if self.pick == Pick::All {
            let msg = format!(
                "Lists of tool calls cannot be put together. Send \"{member}\" or \"pick\": \"all\", not both."
            );
            return Err(Refusal::invalid_request("pick", Code::ConflictingMembers, msg));
        }
        Ok(())
    }

    pub(crate) fn bytes(&self) -> usize {
        self.context.as_deref().map_or(0, str::len)
    }

    pub(crate) fn without_source(&self) -> Validation<'static> {
        Validation {
            context: None,
            pages: self.pages.clone(),
            lessons: self.lessons.clone(),
            salvage: self.salvage.clone(),
            ..*self
        }
    }

    pub(crate) fn salvages(&self, name: &str) -> bool {
        match &self.salvage {
            Some(names) => names.contains(name),
            None => self.warnings == Warnings::Report && name == "code",
        }
    }

    /// Lessons bring their own.
    pub(crate) fn has_threshold(&self) -> bool {
        self.threshold.is_some() || self.lessons.is_some()
    }

    /// A bare value has nowhere to say that the source lacks it, so by default that is a refusal. With a threshold,
    /// that decides.
    pub(crate) fn requires_grounding(&self) -> bool {
        match self.grounding {
            Some(chosen) => chosen == Grounding::Require,
            None => self.delivery == Delivery::BareValue && !self.has_threshold(),
        }
    }
}
