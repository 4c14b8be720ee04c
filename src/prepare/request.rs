//! One request for a model: what is asked for, and the turns and the constraint that it comes to.

use std::borrow::Cow;

use strum::{EnumString, VariantNames};

use super::body::{Body, Constraint, Role, Turn};
use super::prompt::{self, Task};
use super::target::Enforcer;
use super::{Adapted, Form, Target, examples, grammar};
use crate::ground::Grounding;
use crate::json::Json;
use crate::problem::{Code, ErrorKind, Problem, Problems, Refusal};
use crate::{limits, parse, work};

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
    pub(crate) logprobs: Option<bool>,
}

/// The request for a model: the success of `POST /prepare`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// As JSON text.
    pub(crate) body: String,
    pub(crate) warnings: Problems,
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
        self.logprobs.unwrap_or(!self.target.refuses_logprobs())
    }
}

fn invalid(member: &str, code: Code, msg: &str) -> Refusal {
    Refusal::one(ErrorKind::InvalidRequest, member, code, msg)
}

impl Adapted {
    pub fn request(&self, asked: &Preparation<'_>, retries: &[Retry]) -> Result<Prepared, Refusal> {
        let mut warnings = Problems::default();
        let opening = self.opening(asked, &mut warnings)?;
        let body = self.body(asked, &opening, asked.context.as_deref(), retries, &mut warnings);
        Ok(Prepared { body, warnings })
    }

    fn opening<'r>(&self, asked: &'r Preparation<'_>, warnings: &mut Problems) -> Result<Opening<'r>, Refusal> {
        let messages = asked.messages.as_deref().map(messages).transpose()?.unwrap_or_default();
        let instructions = asked.instructions.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let part = self.loaded().for_text().filter(|_| asked.using == Use::Format);
        let Some((part, form)) = part.and_then(|part| Some((part, self.form(part)?))) else {
            if self.tools.is_empty() {
                return Err(invalid(
                    "use",
                    Code::InvalidMember,
                    "\"use\": \"tools\" needs a tool or a list of tools as \"schema\".",
                ));
            }
            if asked.examples.is_some() {
                let msg = "Tools take no \"examples\". Show calls in \"messages\", as the provider writes them.";
                return Err(invalid("examples", Code::ConflictingMembers, msg));
            }
            warnings.extend(self.tool_warnings.as_slice().iter().cloned());
            return Ok(Opening { system: instructions.map(str::to_owned), examples: Vec::new(), messages });
        };

        warnings.extend(part.warning.clone());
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
        let mut system = [task.in_words(), &self.wording.fields].concat();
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
            turns.extend([ours(Role::User, prompt::source(source)), ours(Role::Assistant, answer.clone())]);
        }
        turns.extend(opening.messages.iter().map(Turn::Theirs));
        match source {
            Some(source) => turns.push(ours(Role::User, prompt::source(source))),
            None if opening.messages.is_empty() && asked.using == Use::Format => {
                turns.push(ours(Role::User, prompt::WITHOUT_SOURCE.to_owned()));
            }
            None => {}
        }
        for Retry { answer, prompt } in retries {
            turns.extend([ours(Role::Assistant, answer.clone()), ours(Role::User, prompt.clone())]);
        }

        let part = self.loaded().for_text().filter(|_| asked.using == Use::Format);
        let form = part.and_then(|part| self.form(part)).filter(|_| self.target.subset().enforcer == Enforcer::Grammar);
        let held = source.filter(|_| asked.grounding != Some(Grounding::Report));
        let grammar = form.map(|form| grammar_for(form, held, warnings));
        let constraint = match part {
            Some(part) => {
                let schema = self.fitted(part).and_then(|fitted| fitted.schema.as_deref());
                grammar.as_deref().or(schema).map_or(Constraint::None, Constraint::Format)
            }
            None => Constraint::Tools(&self.tools),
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
fn grammar_for(form: Form<'_>, source: Option<&str>, warnings: &mut Problems) -> String {
    let short = source.filter(|source| source.len() <= limits::GRAMMAR_SOURCE_BYTES);
    if short != source {
        let msg = format!(
            "The source is longer than {} KiB, so the grammar keeps only the shape and values can be invented. Send \"split\" to take it in pieces, or validate with \"grounding\": \"require\".",
            limits::GRAMMAR_SOURCE_BYTES / limits::KIB
        );
        warnings.push(Problem::new("context", Code::SourceTooLong, msg));
    }
    grammar::write(form, short, warnings)
}

/// The member `messages`, from its JSON text.
fn messages(text: &str) -> Result<Vec<Json<'_>>, Refusal> {
    match parse::member("messages", text)? {
        Json::Array(turns) if turns.iter().all(|turn| turn.as_object().is_some()) => Ok(turns),
        _ => Err(invalid(
            "messages",
            Code::InvalidMember,
            "\"messages\" must be an array of objects: the turns, as the target writes them.",
        )),
    }
}
