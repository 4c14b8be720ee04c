//! The verdict on one text, and the choice among the verdicts on several.

use super::answer::Answer;
use super::choose::{self, Chooser};
use super::confidence::Spelling;
use super::options::{Decimals, Pick, Validation, Wanted, Warnings};
use super::{confidence, decimals, grounding};
use crate::compiler::{Compiled, Loaded};
use crate::ground::Grounded;
use crate::json::Json;
use crate::limits;
use crate::parse::Ending;
use crate::plan::{Extent, Walker};
use crate::prepare::{Adapted, Form};
use crate::problem::{Code, ErrorKind, Position, Problem, Problems, Refusal};
use crate::recover::{self, Abort, Findings, Fit};

/// Looks for a value's extracted fields in the request's source.
pub type Grounder<'s> = &'s dyn Fn(Walker<'_>, &Json<'_>) -> Vec<Grounded>;

/// What an answer is checked against.
#[derive(Clone, Copy, Default)]
pub struct Against<'s> {
    pub loaded: Option<&'s Loaded>,
    /// Has the forms that /prepare asked the model to write it in.
    pub adapted: Option<&'s Adapted>,
    pub source: Option<Grounder<'s>>,
}

#[derive(Clone, Copy)]
pub struct Judge<'r> {
    pub(super) loaded: Option<&'r Loaded>,
    adapted: Option<&'r Adapted>,
    source: Option<Grounder<'r>>,
    pub(super) options: &'r Validation<'r>,
    pub(super) spelling: Option<&'r Spelling>,
}

/// One message, or the arguments of one call.
#[derive(Clone, Copy)]
pub struct Text<'t> {
    pub text: &'t str,
    pub ending: Ending,
}

pub type Outcome<'t> = Result<Answer<'t>, Refusal>;

impl<'r> Judge<'r> {
    /// Refuses options that do not go together.
    pub fn new(Against { loaded, adapted, source }: Against<'r>, options: &'r Validation<'r>) -> Result<Self, Refusal> {
        if options.wanted == Wanted::BareValue && options.pick == Pick::All {
            let msg = "\"pick\": \"all\" gives calls and no one value. Use validate().";
            return Err(Refusal::invalid_request("pick", Code::InvalidMember, msg));
        }
        options.check_source(source.is_some())?;
        let is_empty = |loaded: &Loaded| matches!(loaded.parts(), [only] if only.is_empty() && only.tool.is_none());
        let loaded = loaded.filter(|loaded| adapted.is_some() || !is_empty(loaded));
        if source.is_some() {
            let Some(loaded) = loaded else {
                let msg = "\"context\" needs a schema, which says what is extracted from it.";
                return Err(Refusal::invalid_request("schema", Code::MissingMember, msg));
            };
            if let Some(problems) = loaded.parts().iter().find_map(|part| part.walker().err()) {
                return Err(Refusal::new(ErrorKind::InvalidSchema, problems.to_vec()));
            }
        }
        Ok(Self { loaded, adapted, source, options, spelling: None })
    }

    pub(super) fn with_spelling(self, spelling: Option<&'r Spelling>) -> Self {
        Self { spelling, ..self }
    }

    fn form(&self, schema: Option<&'r Compiled<'r>>) -> Option<Form<'r>> {
        self.adapted?.form(schema?)
    }

    /// How well a reading of broken text suits the schema.
    pub fn fit(&self, schema: Option<&'r Compiled<'r>>, value: &Json<'_>) -> Fit {
        schema.map(|known| choose::fit(known, self.form(schema), value)).unwrap_or_default()
    }

    pub fn find<'t>(
        &self,
        Text { text, ending }: Text<'t>,
        fit: &dyn Fn(&Json<'_>) -> Fit,
    ) -> Result<Findings<'t>, Refusal> {
        let findings =
            if self.options.repair { recover::find(text, ending, fit) } else { recover::whole(text, ending) };
        findings.map_err(|abort| aborted(&abort, text).of_text(text))
    }

    /// The answer among the findings, checked and grounded.
    pub fn answer<'t>(
        &self,
        text: Text<'t>,
        findings: Findings<'t>,
        schema: Option<&'r Compiled<'r>>,
        doubt: Option<Problem>,
    ) -> Outcome<'t> {
        let (Text { text, ending }, options) = (text, self.options);
        let envelope = self.loaded.and_then(Loaded::envelope);
        let answer = || {
            let mut answer =
                Chooser { text, ending, schema, envelope, form: self.form(schema), options }.choose(findings)?;
            answer.repairs.locate(text);
            if let Some(spelling) = self.spelling {
                answer.confidence = confidence::of(&answer, text, spelling);
                // A bare value does not come with its confidence.
                if answer.confidence.is_none() && options.wanted == Wanted::Report {
                    let msg = "The tokens of the log-probabilities do not spell this answer, so it has no confidence.";
                    answer.warnings.push(Problem::new("response", Code::UnmatchedTokens, msg));
                }
            }
            answer.warnings.extend(doubt.into_iter().chain(schema.and_then(|schema| schema.warning.clone())));
            if let Some(walker) = schema.and_then(|schema| schema.walker().ok()) {
                answer.grounding = self.source.map(|ground| ground(walker, &answer.value));
                grounding::require(&answer, options).map_err(|missing| answer.schema_refusal().unwrap_or(missing))?;
                grounding::doubt_unlisted(&mut answer, walker, options)?;
                // Of a piece it is too early to say.
                if schema.is_some_and(|schema| schema.extent == Extent::Whole) {
                    grounding::warn(&mut answer, options);
                }
                if options.decimals != Decimals::AsWritten {
                    decimals::quote(walker, walker.root(), &mut answer.value, options.decimals);
                    answer.origin.is_verbatim = false;
                }
            }
            // With a doubt beside it, the schema's refusal stands.
            self.heed(&answer.warnings).map_err(|doubt| answer.schema_refusal().unwrap_or(doubt)).map(|()| answer)
        };
        answer().map_err(|refusal| refusal.of_text(text))
    }

    /// Refuses the warnings if the caller asked for that.
    pub fn heed(&self, warnings: &Problems) -> Result<(), Refusal> {
        match warnings.as_slice() {
            listed @ [_, ..] if self.options.warnings == Warnings::Refuse => {
                Err(Refusal::new(ErrorKind::AmbiguousOutput, listed.to_vec()))
            }
            _ => Ok(()),
        }
    }

    /// The answer that `pick` asks for, among those of separate messages or calls.
    pub fn one_of<'t>(&self, mut outcomes: Vec<Outcome<'t>>) -> Outcome<'t> {
        let is_cut =
            |outcome: &Outcome<'_>| outcome.as_ref().is_err_and(|refusal| refusal.kind == ErrorKind::TruncatedOutput);
        let cut = outcomes.iter().position(is_cut);
        let chosen = match self.options.pick {
            Pick::First | Pick::All => outcomes.iter().position(Result::is_ok).or(cut),
            Pick::Last | Pick::Only => cut.or_else(|| outcomes.iter().rposition(Result::is_ok)),
        };
        let mut answer = outcomes.swap_remove(chosen.unwrap_or_default())?;
        let name = |answer: &Answer<'_>| answer.callee.as_ref().map(|callee| callee.name.clone());
        let is_same = |other: &Outcome<'_>| {
            other.as_ref().is_ok_and(|other| other.value == answer.value && name(other) == name(&answer))
        };
        if !outcomes.iter().all(is_same) {
            let msg =
                "The reply has another answer or tool call, which was passed over. \"pick\": \"all\" gives every call.";
            let problem = Problem::new("output", Code::SeveralAnswers, msg);
            if self.options.pick == Pick::Only || self.options.warnings == Warnings::Refuse {
                return Err(Refusal::new(ErrorKind::AmbiguousOutput, vec![problem]).of_text(&answer.value.to_string()));
            }
            answer.warnings.push(problem);
        }
        Ok(answer)
    }
}

fn aborted(abort: &Abort, text: &str) -> Refusal {
    let (kind, problem) = match *abort {
        Abort::UnclosedReasoning { at } => {
            let msg = "the reasoning that starts here never ends, so no answer follows. Allow more tokens.";
            (
                ErrorKind::TruncatedOutput,
                Problem::new("output", Code::UnclosedReasoning, msg).at(Position::of(text, at)),
            )
        }
        Abort::Limit { fault, at } => (ErrorKind::LimitExceeded, fault.problem("output", text, at)),
        Abort::TooManyCandidates => {
            let msg =
                format!("An output is limited to {} separate JSON values. Ask for one array.", limits::CANDIDATES);
            (ErrorKind::LimitExceeded, Problem::new("output", Code::TooManyCandidates, msg))
        }
    };
    Refusal::new(kind, vec![problem])
}
