//! One request for a model: what is asked for, and the turns and the constraint that it comes to.

use std::borrow::Cow;
use std::sync::Arc;

use strum::{EnumString, VariantNames};

use super::body::{Body, Enforcement, Speaker, Turn};
use super::images::{self, PageImage, Show};
use super::prompt::{self, Task};
use super::target::Enforcer;
use super::turns::{self, Messages};
use super::{Adapted, Form, RequestKind, Target, examples, grammar, questions};
use crate::base::document::Pages;
use crate::base::json::Json;
use crate::base::problem::{Code, Problem, Problems, Refusal};
use crate::base::span::Offsets;
use crate::base::{limits, work};
use crate::grounding::{Contents, Grounding};
use crate::schema::compile::Compiled;
use crate::schema::plan::Extent;

/// How the model is to give its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Use {
    /// As text in the schema's format.
    #[default]
    Format,
    /// As calls of the schema's tools.
    Tools,
}

/// What a request for a model is made from. Each setting is the member of `POST /prepare` with the same name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preparation<'r> {
    pub(crate) target: Target,
    pub(crate) context: Option<Cow<'r, str>>,
    /// Set if the source is a document.
    pub(crate) pages: Option<Arc<Pages>>,
    pub(crate) show: Option<Show>,
    pub(crate) instructions: Option<Cow<'r, str>>,
    /// As JSON text. None asks for made-up ones where they help.
    pub(crate) examples: Option<Cow<'r, str>>,
    /// As JSON text.
    pub(crate) messages: Option<Cow<'r, str>>,
    pub(crate) using: Use,
    pub(crate) grounding: Option<Grounding>,
    pub(crate) split: Option<usize>,
    pub(crate) logprobs: Option<bool>,
    pub(crate) offsets: Offsets,
    /// It asks about rows that an earlier answer left out.
    pub(crate) is_follow_up: bool,
}

/// The text that one request shows: the whole source, or a piece of it.
#[derive(Clone, Copy)]
pub struct Passage<'s> {
    pub text: &'s str,
    /// The header of the table that a piece begins in.
    pub header: Option<&'s str>,
    /// Dates from before it, which give their year to its own.
    pub dates: Option<&'s str>,
}

impl<'s> From<&'s str> for Passage<'s> {
    fn from(text: &'s str) -> Self {
        Self { text, header: None, dates: None }
    }
}

/// An answer that was refused, and what the model was told of it.
#[derive(Clone, Debug)]
pub struct Retry {
    pub answer: String,
    pub prompt: String,
}

/// Writes the requests of one preparation. It holds what they have in common, which comes first in each, for the
/// server's prefix cache.
pub struct RequestWriter<'r> {
    adapted: &'r Adapted,
    asked: &'r Preparation<'r>,
    system: Option<String>,
    /// The source and the answer of each example.
    examples: Vec<(String, String)>,
    turns: Vec<Json<'r>>,
    pub warnings: Problems,
    /// The size of the context that the last request asked for.
    pub context_tokens: Option<usize>,
}

impl Preparation<'_> {
    pub(crate) fn asks_for_logprobs(&self) -> bool {
        // Many hosted models refuse a request for them.
        self.logprobs.unwrap_or(self.target.is_self_hosted())
    }

    /// The caller's turns may hold a source, such as an image. Beside tools they are a chat, and none.
    pub(crate) fn request_kind(&self) -> RequestKind {
        let has_source = self.context.is_some() || self.messages.is_some() && self.using == Use::Format;
        RequestKind { target: self.target, has_source }
    }

    pub(crate) fn extent(&self) -> Extent {
        if self.split.is_some() || self.is_follow_up { Extent::Partial } else { Extent::Whole }
    }
}

impl<'r> RequestWriter<'r> {
    pub fn new(adapted: &'r Adapted, asked: &'r Preparation<'r>) -> Result<Self, Refusal> {
        let Messages { system: their_system, turns } =
            asked.messages.as_deref().map(Messages::read).transpose()?.unwrap_or_default();
        let mut writer = Self {
            adapted,
            asked,
            system: None,
            examples: Vec::new(),
            turns,
            warnings: Problems::default(),
            context_tokens: None,
        };
        let ours = match writer.answer_schema() {
            _ if asked.target == Target::SystemOne => questions::check(asked).map(|()| None)?,
            Some((part, form)) => Some(writer.ask_for_format(part, form)?),
            None => writer.ask_for_calls().map(|()| None)?,
        };
        let instructions = asked.instructions.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let paragraphs: Vec<_> = ours.iter().chain(&their_system).map(String::as_str).chain(instructions).collect();
        writer.system = (!paragraphs.is_empty()).then(|| writer.as_text(paragraphs.join("\n\n")));
        Ok(writer)
    }

    /// None if the model is to call tools.
    fn answer_schema(&self) -> Option<(&'r Compiled<'r>, Form<'r>)> {
        if self.asked.using == Use::Tools {
            return None;
        }
        let part = self.adapted.loaded().for_text()?;
        Some((part, self.adapted.form(part)?))
    }

    fn ask_for_calls(&mut self) -> Result<(), Refusal> {
        if self.adapted.loaded().tools().next().is_none() {
            let msg = "\"use\": \"tools\" needs a tool or a list of tools as \"schema\".";
            return Err(Refusal::invalid_request("use", Code::InvalidMember, msg));
        }
        if self.asked.examples.is_some() {
            let msg = "Tools take no \"examples\". Show calls in \"messages\", as the provider writes them.";
            return Err(Refusal::invalid_request("examples", Code::ConflictingMembers, msg));
        }
        self.warnings.extend(self.adapted.loaded().parts().iter().flat_map(|part| part.warnings.iter().cloned()));
        self.warnings.extend(self.adapted.tool_warnings.as_slice().iter().cloned());
        Ok(())
    }

    /// Returns our part of the system prompt.
    fn ask_for_format(&mut self, part: &Compiled<'_>, form: Form<'_>) -> Result<String, Refusal> {
        let (adapted, asked) = (self.adapted, self.asked);
        self.warnings.extend(part.warnings.iter().cloned());
        if let Some(excess) = adapted.fitted(part).and_then(|fitted| fitted.excess.as_ref()) {
            let msg = format!(
                "The schema has {excess}. It is only in the prompt, and nothing holds the model to it before /validate."
            );
            self.warnings.push(Problem::new("schema", Code::Unconstrained, msg));
        }
        self.examples = match &asked.examples {
            Some(text) => examples::shown(text, part, form, &mut self.warnings)?,
            // Nothing would show that a value was copied from a made-up example.
            None if asked.pages.as_ref().is_some_and(|pages| !pages.has_words()) => Vec::new(),
            None if asked.context.is_some() => adapted.wording.samples.clone(),
            None => Vec::new(),
        };
        let task = match (asked.context.is_some() || !self.examples.is_empty(), self.turns.is_empty()) {
            (true, _) => Task::Extract,
            (false, false) => Task::Converse,
            (false, true) => Task::Write,
        };
        let extent = if asked.split.is_some() && !asked.is_follow_up { prompt::OF_A_PIECE } else { "" };
        Ok([task.in_words(), extent, &adapted.wording.fields].concat())
    }

    /// The body of one request, as JSON text.
    pub fn write(
        &mut self,
        passage: Option<Passage<'_>>,
        images: &[PageImage<'_>],
        retries: &[Retry],
    ) -> Result<String, Refusal> {
        let (target, schema) = (self.asked.target, self.answer_schema());
        images::check_limits(images, target)?;
        if let (Target::SystemOne, Some((part, _)), Some(passage)) = (target, schema, passage) {
            return questions::request(part, passage.text, self.system.as_deref(), &mut self.warnings);
        }
        let mut grammar = None;
        if let Some((_, form)) = schema
            && target.subset().enforcer == Enforcer::Grammar
        {
            // What the model reads in an image need not stand in the text.
            let held = passage.filter(|_| self.asked.grounding == Some(Grounding::Require) && images.is_empty());
            let mut warnings = Problems::default();
            grammar = Some(grammar_for(form, target, held.map(|passage| passage.text), &mut warnings));
            self.warnings.extend_with_new(warnings.into_vec());
        }
        let constraint = match schema {
            Some((part, _)) => {
                let schema = self.adapted.fitted(part).and_then(|fitted| fitted.schema.as_deref());
                grammar.as_deref().or(schema).map_or(Enforcement::None, Enforcement::Format)
            }
            None => Enforcement::Tools(&self.adapted.tools),
        };
        let (system, turns) = (self.system.clone(), self.turns(passage, images, retries));
        let body = Body { system, turns, constraint, logprobs: self.asked.asks_for_logprobs() };
        let (body, context_tokens) = (body.write(target), body.context_tokens(target));
        self.context_tokens = context_tokens;
        work::charge(body.len() as u64 / 2);
        Ok(body)
    }

    fn turns<'t>(&'t self, passage: Option<Passage<'_>>, images: &[PageImage<'t>], retries: &[Retry]) -> Vec<Turn<'t>> {
        let mut turns = Vec::new();
        for (source, answer) in &self.examples {
            turns.push(self.ours(Speaker::User, prompt::source(source)));
            turns.push(self.ours(Speaker::Assistant, answer.clone()));
        }
        turns.extend(self.turns.iter().map(Turn::Theirs));
        match passage {
            Some(passage) => {
                let shows_text = self.asked.show != Some(Show::Images) || images.is_empty() || self.asked.is_follow_up;
                let (source, target) = (self.as_text(prompt::passage(passage, images, shows_text)), self.asked.target);
                let with_source = |turn: &Json<'t>| turns::with_source(turn, images, &source, target).map(Turn::Joined);
                if let Some(joined) = self.turns.last().and_then(with_source) {
                    turns.splice(turns.len() - 1.., [joined]);
                } else if images.is_empty() {
                    turns.push(Turn::Ours(Speaker::User, source));
                } else {
                    turns.extend(with_source(&turns::blank(target)));
                }
            }
            None if self.turns.is_empty() && self.asked.using == Use::Format => {
                turns.push(self.ours(Speaker::User, prompt::WITHOUT_SOURCE.to_owned()));
            }
            None => {}
        }
        for Retry { answer, prompt } in retries {
            turns.push(self.ours(Speaker::Assistant, answer.clone()));
            turns.push(self.ours(Speaker::User, prompt.clone()));
        }
        turns
    }

    fn ours(&self, speaker: Speaker, text: String) -> Turn<'static> {
        Turn::Ours(speaker, self.as_text(text))
    }

    fn as_text(&self, text: String) -> String {
        match self.asked.target.is_self_hosted().then(|| prompt::without_marks(&text)) {
            Some(Cow::Owned(safe)) => safe,
            _ => text,
        }
    }
}

/// A grammar in which extracted fields are what `source` holds, if it is short enough for that.
fn grammar_for(form: Form<'_>, target: Target, source: Option<&str>, warnings: &mut Problems) -> String {
    let excess = source.and_then(|source| excess_for_spans(target, source));
    if let Some(excess) = &excess {
        let msg = format!(
            "The source has more than {excess}, so the grammar keeps only the shape and values can be invented. \
                Send \"split\" to take it in pieces, or validate with \"grounding\": \"require\".",
        );
        warnings.push(Problem::new("context", Code::SourceTooLong, msg));
    }
    grammar::write(form, if excess.is_none() { source } else { None }, warnings)
}

/// The limit that a source is past, in words.
fn excess_for_spans(target: Target, source: &str) -> Option<String> {
    if source.len() > limits::GRAMMAR_SOURCE_BYTES {
        return Some(format!("{} KiB", limits::GRAMMAR_SOURCE_BYTES / limits::KIB));
    }
    let (may_run_llguidance, most) = (target != Target::LlamaCpp, limits::LLGUIDANCE_SOURCE_TOKENS);
    let is_past = may_run_llguidance && source.len() > most && Contents::new(source).tokens().len() > most;
    is_past.then(|| format!("{most} words and marks"))
}
