//! From a model's text to a verdict: find candidates, choose and coerce, check, ground.

mod choose;
mod coerce;
mod decoys;
pub mod provider;
pub mod retry;
mod warnings;

use strum::{EnumString, VariantNames};

use crate::compiler::guide::Guide;
use crate::json::Json;
use crate::parse::Ending;
use crate::problem::{Code, ErrorType, Position, Problem, Problems, Refusal, shown};
use crate::recover::{self, Stop};
use crate::repair::Repairs;
use crate::schema::Checker;
use crate::{ground, limits};

#[derive(Clone, Copy, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Coerce {
    None,
    #[default]
    Default,
    Lenient,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Pick {
    #[default]
    First,
    Last,
    Only,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Grounding {
    #[default]
    Report,
    Require,
}

pub struct Options {
    pub repair: bool,
    pub coerce: Coerce,
    /// None for the default.
    pub salvage: Option<Vec<String>>,
    pub pick: Pick,
}

impl Options {
    fn salvages(&self, name: &str) -> bool {
        self.salvage.as_ref().map_or(name == "code", |names| names.iter().any(|known| known == name))
    }
}

/// A schema, prepared as far as each request needs it.
pub trait Schema {
    /// As it was sent, envelope and all.
    fn text(&self) -> &str;
    fn checker(&self) -> &Checker;
    fn guide(&self) -> Result<&Guide, &[Problem]>;
}

pub struct Answer<'t> {
    pub value: Json<'t>,
    /// The value's own text, when that is compact enough to stand in a reply as it is.
    pub verbatim: Option<&'t str>,
    pub truncated: bool,
    pub repairs: Repairs,
    pub warnings: Problems,
}

pub fn answer<'t>(
    text: &'t str,
    ending: Ending,
    schema: Option<&dyn Schema>,
    options: &Options,
) -> Result<Answer<'t>, Refusal> {
    let findings = if options.repair { recover::find(text, ending) } else { recover::whole(text, ending) };
    let findings = findings.map_err(|stop| stopped(&stop, text))?;
    choose::Chooser { text, ending, schema, options }.choose(findings)
}

fn stopped(stop: &Stop, text: &str) -> Refusal {
    let (kind, problem) = match *stop {
        Stop::UnclosedReasoning { at } => {
            let msg = "the reasoning that starts here never ends, so no answer follows. Allow more tokens.";
            (
                ErrorType::TruncatedOutput,
                Problem::new("output", Code::UnclosedReasoning, msg).at(Position::of(text, at)),
            )
        }
        Stop::Limit { fault, at } => (ErrorType::LimitExceeded, fault.problem("output", text, at)),
        Stop::TooManyCandidates => {
            let msg =
                format!("An output is limited to {} separate JSON values. Ask for one array.", limits::CANDIDATES);
            (ErrorType::LimitExceeded, Problem::new("output", Code::TooManyCandidates, msg))
        }
    };
    Refusal::new(kind, vec![problem])
}

/// Where the value's extracted fields stand in `context`.
pub fn grounded<'v>(
    value: &'v Json<'v>,
    guide: &Guide,
    context: &str,
    mode: Grounding,
    warnings: &mut Problems,
) -> Result<Vec<ground::Grounded<'v>>, Refusal> {
    let grounded = ground::ground(guide, value, context);
    if grounded.is_empty() {
        let msg = "No value stands at an extracted field, so nothing was looked for in the context.";
        warnings.push(Problem::new("context", Code::NothingToGround, msg));
    }
    let mut missing = Problems::default();
    missing.extend(grounded.iter().filter(|value| mode == Grounding::Require && value.found.is_none()).map(|value| {
        Problem::new(
            value.loc.clone(),
            Code::NotInContext,
            format!("{} is not in the source text.", shown(value.value)),
        )
    }));
    missing.into_result().map(|()| grounded).map_err(|detail| Refusal::new(ErrorType::UngroundedOutput, detail))
}
