//! One request for a model: what is asked for, and the turns and the constraint that it comes to.

use std::borrow::Cow;

use strum::{EnumString, VariantNames};

use super::body::{Body, Enforcement, Speaker, Turn};
use super::prompt::{self, Task};
use super::target::Enforcer;
use super::{Adapted, Audience, Form, Target, examples, grammar};
use crate::base::json::Json;
use crate::base::problem::{Code, Problem, Problems, Refusal};
use crate::base::{limits, work};
use crate::grounding::{Contents, Grounding};
use crate::pieces::split::{self, Cut};
use crate::schema::plan::Extent;
use crate::syntax::parse;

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
    pub(crate) instructions: Option<Cow<'r, str>>,
    /// As JSON text. None asks for made-up ones where they help.
    pub(crate) examples: Option<Cow<'r, str>>,
    /// As JSON text.
    pub(crate) messages: Option<Cow<'r, str>>,
    pub(crate) using: Use,
    pub(crate) grounding: Option<Grounding>,
    pub(crate) split: Option<usize>,
    pub(crate) logprobs: Option<bool>,
}

/// The request for a model: the success of `POST /prepare`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// As JSON text. Empty if there are pieces.
    pub(crate) body: String,
    pub(crate) pieces: Vec<PreparedPiece>,
    pub(crate) warnings: Problems,
}

/// The request for one piece of a long source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PreparedPiece {
    pub(crate) cut: Cut,
    pub(crate) body: String,
}

/// An answer that was refused, and what the model was told of it.
#[derive(Clone, Debug)]
pub struct Retry {
    pub answer: String,
    pub prompt: String,
}

/// What the requests for all sources have in common. It comes first in each, for the server's prefix cache.
struct Opening<'r> {
    system: Option<String>,
    /// The source and the answer of each example.
    examples: Vec<(String, String)>,
    messages: Vec<Json<'r>>,
}

impl Preparation<'_> {
    pub(crate) fn asks_for_logprobs(&self) -> bool {
        // Many hosted models refuse a request for them.
        self.logprobs.unwrap_or(self.target.is_self_hosted())
    }

    /// The caller's turns may hold a source, such as an image. Beside tools they are a chat, and none.
    pub(crate) fn audience(&self) -> Audience {
        let has_source = self.context.is_some() || self.messages.is_some() && self.using == Use::Format;
        Audience { target: self.target, has_source }
    }

    pub(crate) fn extent(&self) -> Extent {
        if self.split.is_some() { Extent::Piece } else { Extent::Whole }
    }

    /// The pieces of the source. None are made without `split`.
    pub(crate) fn cuts(&self) -> Result<Vec<Cut>, Refusal> {
        match (self.split, self.context.as_deref()) {
            (None, _) => Ok(Vec::new()),
            (Some(0), _) => Err(Refusal::invalid_request(
                "split",
                Code::InvalidMember,
                "\"split\" is the most characters in a piece, such as 8000.",
            )),
            (_, None) => Err(Refusal::invalid_request(
                "context",
                Code::MissingMember,
                "\"split\" needs the source text as \"context\".",
            )),
            _ if self.using == Use::Tools => Err(Refusal::invalid_request(
                "split",
                Code::ConflictingMembers,
                "Tool calls cannot be joined. Send \"split\" or \"use\": \"tools\", not both.",
            )),
            (Some(size), Some(source)) => split::cuts(source, size),
        }
    }
}

impl Adapted {
    /// The request for the source, or one for each of its pieces.
    pub fn prepare(&self, asked: &Preparation<'_>) -> Result<Prepared, Refusal> {
        let cuts = asked.cuts()?;
        let Some(source) = asked.context.as_deref().filter(|_| !cuts.is_empty()) else {
            return self.request(asked, asked.context.as_deref(), &[]);
        };
        let mut warnings = Problems::default();
        let opening = self.opening(asked, &mut warnings)?;
        let mut pieces = Vec::new();
        for cut in cuts {
            let mut own = Problems::default();
            let body = self.body(asked, &opening, Some(&source[cut.bytes.clone()]), &[], &mut own);
            warnings.extend_with_new(own.into_vec());
            pieces.push(PreparedPiece { cut, body });
        }
        Ok(Prepared { body: String::new(), pieces, warnings })
    }

    /// One request, about the whole source or a piece of it.
    pub fn request(
        &self,
        asked: &Preparation<'_>,
        source: Option<&str>,
        retries: &[Retry],
    ) -> Result<Prepared, Refusal> {
        let mut warnings = Problems::default();
        let opening = self.opening(asked, &mut warnings)?;
        let body = self.body(asked, &opening, source, retries, &mut warnings);
        Ok(Prepared { body, pieces: Vec::new(), warnings })
    }

    fn opening<'r>(&self, asked: &'r Preparation<'_>, warnings: &mut Problems) -> Result<Opening<'r>, Refusal> {
        let messages = asked.messages.as_deref().map(messages).transpose()?.unwrap_or_default();
        let instructions = asked.instructions.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let part = self.loaded().for_text().filter(|_| asked.using == Use::Format);
        let Some((part, form)) = part.and_then(|part| Some((part, self.form(part)?))) else {
            if self.tools.is_empty() {
                return Err(Refusal::invalid_request(
                    "use",
                    Code::InvalidMember,
                    "\"use\": \"tools\" needs a tool or a list of tools as \"schema\".",
                ));
            }
            if asked.examples.is_some() {
                let msg = "Tools take no \"examples\". Show calls in \"messages\", as the provider writes them.";
                return Err(Refusal::invalid_request("examples", Code::ConflictingMembers, msg));
            }
            warnings.extend(self.loaded().parts().iter().flat_map(|part| part.warnings.iter().cloned()));
            warnings.extend(self.tool_warnings.as_slice().iter().cloned());
            return Ok(Opening { system: instructions.map(str::to_owned), examples: Vec::new(), messages });
        };

        warnings.extend(part.warnings.iter().cloned());
        if let Some(excess) = self.fitted(part).and_then(|fitted| fitted.excess.as_ref()) {
            let msg = format!(
                "The schema has {excess}. It is only in the prompt, and nothing holds the model to it before /validate."
            );
            warnings.push(Problem::new("schema", Code::Unconstrained, msg));
        }
        let examples = match &asked.examples {
            Some(text) => examples::shown(text, part, form, warnings)?,
            None if asked.context.is_some() => self.wording.samples.clone(),
            None => Vec::new(),
        };
        let task = match (asked.context.is_some() || !examples.is_empty(), messages.is_empty()) {
            (true, _) => Task::Extract,
            (false, false) => Task::Converse,
            (false, true) => Task::Write,
        };
        let extent = if asked.extent() == Extent::Piece { prompt::OF_A_PIECE } else { "" };
        let mut system = [task.in_words(), extent, &self.wording.fields].concat();
        system.extend(instructions.into_iter().flat_map(|words| ["\n\n", words]));
        Ok(Opening { system: Some(system), examples, messages })
    }

    fn body(
        &self,
        asked: &Preparation<'_>,
        opening: &Opening<'_>,
        source: Option<&str>,
        retries: &[Retry],
        warnings: &mut Problems,
    ) -> String {
        let ours = |role, text: String| Turn::Ours(role, self.as_text(text));
        let mut turns = Vec::new();
        for (source, answer) in &opening.examples {
            turns.extend([ours(Speaker::User, prompt::source(source)), ours(Speaker::Assistant, answer.clone())]);
        }
        turns.extend(opening.messages.iter().map(Turn::Theirs));
        match source {
            Some(source) => turns.push(ours(Speaker::User, prompt::source(source))),
            None if opening.messages.is_empty() && asked.using == Use::Format => {
                turns.push(ours(Speaker::User, prompt::WITHOUT_SOURCE.to_owned()));
            }
            None => {}
        }
        for Retry { answer, prompt } in retries {
            turns.extend([ours(Speaker::Assistant, answer.clone()), ours(Speaker::User, prompt.clone())]);
        }

        let part = self.loaded().for_text().filter(|_| asked.using == Use::Format);
        let form = part.and_then(|part| self.form(part)).filter(|_| self.target.subset().enforcer == Enforcer::Grammar);
        let held = if asked.grounding == Some(Grounding::Require) { source } else { None };
        let grammar = form.map(|form| grammar_for(form, self.target, held, warnings));
        let constraint = match part {
            Some(part) => {
                let schema = self.fitted(part).and_then(|fitted| fitted.schema.as_deref());
                grammar.as_deref().or(schema).map_or(Enforcement::None, Enforcement::Format)
            }
            None => Enforcement::Tools(&self.tools),
        };
        let system = opening.system.clone().map(|text| self.as_text(text));
        let body = Body { system, turns, constraint, logprobs: asked.asks_for_logprobs() }.write(self.target);
        work::charge(body.len() as u64 / 2);
        body
    }

    fn as_text(&self, text: String) -> String {
        match self.target.is_self_hosted().then(|| prompt::without_marks(&text)) {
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
            "The source has more than {excess}, so the grammar keeps only the shape and values can be invented. Send \"split\" to take it in pieces, or validate with \"grounding\": \"require\".",
        );
        warnings.push(Problem::new("context", Code::SourceTooLong, msg));
    }
    grammar::write(form, source.filter(|_| excess.is_none()), warnings)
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

/// The member `messages`, from its JSON text.
fn messages(text: &str) -> Result<Vec<Json<'_>>, Refusal> {
    match parse::member("messages", text)? {
        Json::Array(turns) if turns.iter().all(|turn| turn.as_object().is_some()) => Ok(turns),
        _ => Err(Refusal::invalid_request(
            "messages",
            Code::InvalidMember,
            "\"messages\" must be an array of objects: the turns, as the target writes them.",
        )),
    }
}
