//! From a plan to the request for a model, and from the model's answer back to the caller's shape.

mod body;
mod constraints;
mod form;
mod grammar;
mod prompt;
mod rewrite;
mod samples;
mod schema;
mod target;

use std::borrow::Cow;

pub use body::Role;
pub use form::Form;
pub use rewrite::Restored;
pub use target::Target;

use crate::compiler::{Compiled, Loaded, Tools};
use crate::json::{Json, Style};
use crate::problem::{Code, ErrorKind, Loc, Problem, Problems, Refusal, Step};
use crate::schema::{Formats, budgeted};
use crate::{limits, parse, work};
use body::Body;
use form::Rewrites;
use prompt::Task;
use target::WHOLE;

/// All that depends only on a schema and a target.
pub struct Adapted {
    loaded: Loaded,
    target: Target,
    fitted: Fitted,
}

struct Fitted {
    rewrites: Rewrites,
    /// As JSON text. None for a grammar, and past the provider's limits.
    schema: Option<String>,
    to_extract: String,
    to_write: String,
    /// The turns of the made-up examples.
    samples: Vec<(Role, String)>,
    warning: Option<Problem>,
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
    pub(crate) logprobs: Option<bool>,
}

pub struct Example<'r> {
    pub context: String,
    pub value: Json<'r>,
}

/// The request for a model: the success of `POST /prepare`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// As JSON text.
    pub(crate) body: String,
    pub(crate) warnings: Problems,
}

impl Adapted {
    pub fn new(schema: &str, formats: Formats, target: Target) -> Result<Self, Vec<Problem>> {
        let loaded = Loaded::load(schema, formats, Tools::AsOne)?;
        let fitted = budgeted(|| Fitted::new(&loaded.parts()[0], target))?;
        Ok(Self { loaded, target, fitted })
    }

    pub fn loaded(&self) -> &Loaded {
        &self.loaded
    }

    /// Always some: a schema without a plan is not prepared.
    pub fn form(&self) -> Option<Form<'_>> {
        Some(Form { walker: self.loaded.parts()[0].walker().ok()?, rewrites: &self.fitted.rewrites })
    }

    pub fn memory(&self) -> usize {
        let Fitted { schema, to_extract, to_write, samples, .. } = &self.fitted;
        let texts = samples.iter().map(|(_, text)| text).chain(schema).chain([to_extract, to_write]);
        self.loaded.memory() + 2 * texts.map(String::len).sum::<usize>()
    }

    /// `retries` are the turns that follow the first: each refused answer, and what the model was told of it.
    pub fn request(&self, asked: &Preparation<'_>, retries: &[(Role, String)]) -> Result<Prepared, Refusal> {
        let examples = asked.examples.as_deref().map(examples).transpose()?;
        let mut warnings = Problems::default();
        warnings.extend(self.loaded.parts()[0].warning.iter().chain(&self.fitted.warning).cloned());
        let grammar = self.form().filter(|_| self.target.subset().is_none()).map(|form| {
            let context = asked.context.as_deref();
            let short = context.filter(|context| context.len() <= limits::GRAMMAR_SOURCE_BYTES);
            if short != context {
                let msg = format!(
                    "The source is longer than {} KiB, so the grammar keeps only the shape and values can be invented. Split the source, or validate with \"grounding\": \"require\".",
                    limits::GRAMMAR_SOURCE_BYTES / limits::KIB
                );
                warnings.push(Problem::new("context", Code::SourceTooLong, msg));
            }
            grammar::write(form, short, &mut warnings)
        });
        let mut turns =
            self.form().map(|form| self.turns(form, asked, examples.as_deref(), &mut warnings)).unwrap_or_default();
        turns.extend_from_slice(retries);
        let body = Body {
            turns,
            constraint: grammar.as_deref().or(self.fitted.schema.as_deref()),
            logprobs: asked.logprobs.unwrap_or(true),
        };
        let body = body.write(self.target);
        work::scan(body.len());
        Ok(Prepared { body, warnings })
    }

    /// What is the same from one source to the next comes first, for the server's prefix cache.
    fn turns(
        &self,
        form: Form<'_>,
        asked: &Preparation<'_>,
        examples: Option<&[Example<'_>]>,
        warnings: &mut Problems,
    ) -> Vec<(Role, String)> {
        let examples = examples.unwrap_or_default();
        let has_source = asked.context.is_some() || !examples.is_empty();
        let mut system = if has_source { &self.fitted.to_extract } else { &self.fitted.to_write }.clone();
        if let Some(instructions) = asked.instructions.as_deref().map(str::trim).filter(|text| !text.is_empty()) {
            system.extend(["\n\n", instructions]);
        }
        let mut turns = vec![(Role::System, system)];
        for (index, Example { context, value }) in examples.iter().enumerate() {
            work::charge(100);
            let written = form.written(value);
            turns.extend(shown(context, &written));
            warnings.extend(self.change(form, value, written).map(|msg| {
                Problem::new(
                    Loc(vec![Step::Name("examples".into()), Step::Index(index)]).name("value"),
                    Code::ExampleChanged,
                    msg,
                )
            }));
        }
        if has_source && asked.examples.is_none() {
            turns.extend_from_slice(&self.fitted.samples);
        }
        turns.push((
            Role::User,
            asked.context.as_deref().map_or_else(|| prompt::WITHOUT_SOURCE.to_owned(), prompt::source),
        ));
        for (_, text) in turns.iter_mut().filter(|_| self.target.is_self_hosted()) {
            if let Cow::Owned(safe) = prompt::without_marks(text) {
                *text = safe;
            }
        }
        turns
    }

    /// Why a model that imitates `written` would not give `value` back.
    fn change(&self, form: Form<'_>, value: &Json<'_>, mut written: Json<'_>) -> Option<&'static str> {
        let checker = &self.loaded.parts()[0].checker;
        form.restore(&mut written);
        if !checker.accepts(value) {
            return Some(
                "This example does not satisfy the schema, so it teaches the model an answer that is refused.",
            );
        }
        (!has_all_of(&written, value) || !checker.accepts(&written))
            .then_some("This example cannot be written whole for this target, as when it has a member that the schema does not declare.")
    }
}

/// The member `examples`, from its JSON text.
fn examples(text: &str) -> Result<Vec<Example<'_>>, Refusal> {
    let refuse = |what: String| {
        let msg = format!("{what} must be {{\"context\": text, \"value\": answer}}, with no other member.");
        Refusal::one(ErrorKind::InvalidRequest, "examples", Code::InvalidMember, msg)
    };
    let Json::Array(items) = parse::member("examples", text)? else {
        return Err(refuse("\"examples\" must be an array, and each item".to_owned()));
    };
    let example = |(index, item): (usize, &Json<'_>)| {
        let parts = item.text("context").zip(item.get("value")).filter(|_| item.members().count() == 2);
        let (context, value) = parts.ok_or_else(|| refuse(format!("Item {index} of \"examples\"")))?;
        Ok(Example { context: context.to_owned(), value: value.clone().into_owned() })
    };
    items.iter().enumerate().map(example).collect()
}

fn shown(source: &str, answer: &Json<'_>) -> [(Role, String); 2] {
    [(Role::User, prompt::source(source)), (Role::Assistant, answer.to_text(Style::Spaced))]
}

/// Equal, but for nulls that `restored` has in place of absent members.
fn has_all_of(restored: &Json<'_>, value: &Json<'_>) -> bool {
    match (restored, value) {
        (Json::Object(members), Json::Object(wanted)) => {
            members.iter().all(|(name, member)| wanted.has(name) || member.is_null())
                && wanted
                    .iter()
                    .all(|(name, wanted)| members.get(name).is_some_and(|member| has_all_of(member, wanted)))
        }
        (Json::Array(items), Json::Array(wanted)) => {
            items.len() == wanted.len() && items.iter().zip(wanted).all(|(item, wanted)| has_all_of(item, wanted))
        }
        _ => restored == value,
    }
}

impl Fitted {
    fn new(compiled: &Compiled<'_>, target: Target) -> Result<Self, Vec<Problem>> {
        let walker = compiled.walker().map_err(<[Problem]>::to_vec)?;
        let (mut rewrites, mut schema, mut warning) = (Rewrites::new(walker, &WHOLE, 0), None, None);
        if let Some(subset) = target.subset() {
            let size_with = |rewrites: &Rewrites| schema::write(Form { walker, rewrites }).1;
            let unions = (subset.most.union_properties < usize::MAX)
                .then(|| size_with(&Rewrites::new(walker, subset, 0)).union_properties);
            let within =
                Rewrites::new(walker, subset, subset.most.union_properties.saturating_sub(unions.unwrap_or_default()));
            let (written, size) = schema::write(Form { walker, rewrites: &within });
            match size.excess(&subset.most) {
                None => (schema, rewrites) = (Some(written.to_string()), within),
                Some(excess) => {
                    let msg = format!(
                        "The schema has {excess}. It is only in the prompt, and nothing holds the model to it before /validate."
                    );
                    warning = Some(Problem::new("schema", Code::Unconstrained, msg));
                }
            }
        }
        let appendix =
            warning.as_ref().map(|_| format!("\n\nThe answer must satisfy this JSON Schema:\n{}", compiled.root));
        let prompt =
            |task| prompt::system(Form { walker, rewrites: &rewrites }, task) + appendix.as_deref().unwrap_or_default();
        let samples = if target.is_self_hosted() { samples::of(walker) } else { Vec::new() };
        let samples = samples.iter().flat_map(|(source, answer)| shown(source, answer)).collect();
        Ok(Self {
            samples,
            to_extract: prompt(Task::Extract),
            to_write: prompt(Task::Write),
            rewrites,
            schema,
            warning,
        })
    }
}
