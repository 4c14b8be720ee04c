//! The verdict on one text, and the choice among the verdicts on several.

use super::answer::Answer;
use super::choose::{self, Chooser};
use super::coerce::Tolerance;
use super::confidence::TokenText;
use super::options::{Delivery, Pick, Role, Validation};
use super::{confidence, declined, grounding};
use crate::base::json::Json;
use crate::base::lessons::Questions;
use crate::base::limits;
use crate::base::path::Position;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal};
use crate::grounding::{Search, Source};
use crate::request::{Adapted, Form};
use crate::schema::compile::{Compiled, Loaded};
use crate::schema::plan::{Extent, Walker};
use crate::syntax::parse::Ending;
use crate::syntax::recover::{self, Abort, Fit, Recovered};

/// Looks for a value's extracted fields in the request's source.
pub type Grounder<'s> = &'s dyn Fn(Walker<'_>, &Json<'_>) -> Search;

/// Whether the caller's type may take a value that the schema refuses.
pub type TypeCheck<'s> = &'s dyn Fn(&Json<'_>) -> Tolerance;

/// What an answer is checked against.
#[derive(Clone, Copy, Default)]
pub struct Against<'s> {
    pub loaded: Option<&'s Loaded>,
    /// Has the forms that /prepare asked the model to write it in.
    pub adapted: Option<&'s Adapted>,
    pub source: Option<Grounder<'s>>,
    /// The text that `source` looks in.
    pub searched: Option<&'s Source<'s>>,
    pub tolerates: Option<TypeCheck<'s>>,
    /// Set if there are lessons.
    pub questions: Option<&'s Questions>,
}

#[derive(Clone, Copy)]
pub struct Judge<'r> {
    pub loaded: Option<&'r Loaded>,
    pub adapted: Option<&'r Adapted>,
    source: Option<Grounder<'r>>,
    pub searched: Option<&'r Source<'r>>,
    tolerates: Option<TypeCheck<'r>>,
    pub questions: Option<&'r Questions>,
    pub options: &'r Validation<'r>,
    pub spelling: Option<&'r TokenText>,
}

/// One message, or the arguments of one call.
#[derive(Clone, Copy)]
pub struct Message<'t> {
    pub text: &'t str,
    pub ending: Ending,
    /// A stop sequence ended it, which may as well have matched inside the value.
    pub met_stop_sequence: bool,
}

pub type Outcome<'t> = Result<Answer<'t>, Refusal>;

impl<'r> Judge<'r> {
    /// Refuses options that do not go together.
    pub fn new(
        Against { loaded, adapted, source, searched, tolerates, questions }: Against<'r>,
        options: &'r Validation<'r>,
    ) -> Result<Self, Refusal> {
        if options.delivery == Delivery::BareValue && options.pick == Pick::All {
            let msg = "\"pick\": \"all\" gives calls and no one value. Use validate().";
            return Err(Refusal::invalid_request("pick", Code::InvalidMember, msg));
        }
        options.check_source(source.is_some())?;
        let is_empty = |loaded: &Loaded| matches!(loaded.parts(), [only] if only.is_empty() && only.tool.is_none());
        // `{}` stands for no schema, unless a model was asked with it.
        let keeps_empty = adapted.is_some() || options.is_assembled;
        let loaded = loaded.filter(|loaded| keeps_empty || !is_empty(loaded));
        if source.is_some() {
            let Some(loaded) = loaded else {
                let msg = "\"context\" needs a schema, which says what is extracted from it.";
                return Err(Refusal::invalid_request("schema", Code::MissingMember, msg));
            };
            if let Some(problems) = loaded.parts().iter().find_map(|part| part.walker().err()) {
                return Err(Refusal::new(ErrorKind::InvalidSchema, problems.to_vec()));
            }
        }
        let on_schema = loaded.iter().flat_map(|loaded| loaded.parts()).flat_map(|part| &part.warnings);
        let guesses: Vec<_> = on_schema.filter(|warning| options.warnings.refuses(warning.code)).cloned().collect();
        if !guesses.is_empty() {
            return Err(Refusal::new(ErrorKind::InvalidSchema, guesses));
        }
        Ok(Self { loaded, adapted, source, searched, tolerates, questions, options, spelling: None })
    }

    /// The schema that an answer is for: its tool's, if it is a call.
    pub fn schema_for(&self, answer: &Answer<'_>) -> Result<Option<&'r Compiled<'r>>, Refusal> {
        match answer.tool_name() {
            Some(name) => self.schema_of(name),
            None => Ok(self.loaded.and_then(Loaded::for_text)),
        }
    }

    pub fn has_type(&self) -> bool {
        self.tolerates.is_some()
    }

    pub fn type_tolerates(&self, value: &Json<'_>) -> bool {
        self.tolerance(value) != Tolerance::None
    }

    pub(super) fn tolerance(&self, value: &Json<'_>) -> Tolerance {
        self.tolerates.map_or(Tolerance::None, |tolerates| tolerates(value))
    }

    /// Why the schema refuses a value.
    pub fn violations(&self, schema: &Compiled<'_>, value: &Json<'_>) -> Vec<Problem> {
        let violations = schema.violations(value);
        let could_decline = self.adapted.is_some()
            && (self.source.is_some() || self.options.had_messages || self.options.lacks_words());
        match schema.walker() {
            Ok(walker) if could_decline => declined::explain(walker, value, violations),
            _ => violations,
        }
    }

    pub fn with_spelling(self, spelling: Option<&'r TokenText>) -> Self {
        Self { spelling, ..self }
    }

    pub fn form(&self, schema: Option<&'r Compiled<'r>>) -> Option<Form<'r>> {
        self.adapted?.form(schema?)
    }

    /// How well a reading of broken text suits the schema.
    pub fn fit(&self, schema: Option<&'r Compiled<'r>>, value: &Json<'_>) -> Fit {
        schema.map(|known| choose::fit(known, self.form(schema), value)).unwrap_or_default()
    }

    pub fn find<'t>(
        &self,
        Message { text, ending, .. }: Message<'t>,
        fit: &dyn Fn(&Json<'_>) -> Fit,
    ) -> Result<Recovered<'t>, Refusal> {
        let recovered =
            if self.options.repair { recover::find(text, ending, fit) } else { recover::whole(text, ending) };
        recovered.map_err(|abort| aborted(&abort, text).of_text(text))
    }

    /// The answer among the recovered, checked and grounded. `guess` is a warning on where it was found.
    pub fn answer<'t>(
        &self,
        text: Message<'t>,
        recovered: Recovered<'t>,
        schema: Option<&'r Compiled<'r>>,
        guess: Option<Problem>,
    ) -> Outcome<'t> {
        let chosen = Chooser { judge: self, text, schema }.choose(recovered);
        chosen.and_then(|answer| self.checked(answer, schema, guess)).map_err(|refusal| refusal.of_text(text.text))
    }

    /// Holds a value that was put together, and not written as it stands, to the schema.
    pub(super) fn check_schema(&self, answer: &mut Answer<'static>, schema: &Compiled<'_>) -> Result<(), Refusal> {
        answer.raw_text = answer.value.to_string().into();
        answer.violations = None;
        if schema.accepts(&answer.value) {
            return Ok(());
        }
        let mut violations = schema.violations(&answer.value);
        if let Ok(walker) = schema.walker() {
            violations = declined::explain(walker, &answer.value, violations);
        }
        if self.type_tolerates(&answer.value) {
            answer.violations = Some(violations);
            return Ok(());
        }
        self.refuse_fields(answer, Refusal::new(ErrorKind::SchemaViolation, violations))
    }

    /// The verdict on a value that was joined or voted. Its parts have brought their places in the source along.
    pub fn composed(&self, mut answer: Answer<'static>, schema: Option<&Compiled<'_>>) -> Outcome<'static> {
        match schema {
            Some(schema) => {
                self.check_schema(&mut answer, schema)?;
                if let (Some(_), Ok(walker)) = (self.source, schema.walker()) {
                    self.check_grounding(&mut answer, walker, Extent::Whole)?;
                }
            }
            None => answer.raw_text = answer.value.to_string().into(),
        }
        self.heed(answer)
    }

    pub(super) fn checked<'t>(
        &self,
        mut answer: Answer<'t>,
        schema: Option<&'r Compiled<'r>>,
        guess: Option<Problem>,
    ) -> Outcome<'t> {
        answer.repairs.locate(&answer.raw_text);
        if let Some(spelling) = self.spelling {
            answer.confidence = confidence::of(&answer, &answer.raw_text, spelling);
            if answer.confidence.is_none() {
                let msg = "The tokens of the log-probabilities do not spell this answer, so it has no confidence.";
                answer.warnings.push(Problem::new("response", Code::UnmatchedTokens, msg));
            }
        }
        answer.warnings.extend(guess);
        if let Some(schema) = schema {
            answer.warnings.extend(schema.warnings.iter().cloned());
            if let Ok(walker) = schema.walker() {
                self.ground(&mut answer, walker, schema.extent)?;
                confidence::mark_generated(&mut answer, walker);
            }
        }
        confidence::note_unlikely(&mut answer);
        self.heed(answer)
    }

    fn ground(&self, answer: &mut Answer<'_>, walker: Walker<'_>, extent: Extent) -> Result<(), Refusal> {
        let Some(ground) = self.source else { return Ok(()) };
        grounding::add(answer, ground(walker, &answer.value));
        if let Some(adapted) = self.adapted
            && let Err(refusal) = declined::refuse_example_values(answer, adapted.made_up_values())
        {
            self.refuse_fields(answer, refusal)?;
        }
        self.check_grounding(answer, walker, extent)
    }

    fn check_grounding(&self, answer: &mut Answer<'_>, walker: Walker<'_>, extent: Extent) -> Result<(), Refusal> {
        if let Err(refusal) = grounding::require(answer, self.options) {
            self.refuse_fields(answer, refusal)?;
        }
        if let Err(refusal) = grounding::note_unlisted(answer, walker, self.options) {
            self.refuse_fields(answer, refusal)?;
        }
        // Of a piece it is too early to say.
        if extent == Extent::Whole {
            grounding::warn(answer);
        }
        Ok(())
    }

    /// Refuses the answer. One that is only a part keeps the refusal, and goes on.
    pub(super) fn refuse_fields(&self, answer: &mut Answer<'_>, refusal: Refusal) -> Result<(), Refusal> {
        let refusal = refusal.of_text(&answer.raw_text);
        if self.options.role == Role::Final {
            return Err(refusal);
        }
        answer.refusals.push(refusal);
        Ok(())
    }

    /// Refuses the answer if it has a warning that the caller does not take.
    pub fn heed<'t>(&self, mut answer: Answer<'t>) -> Outcome<'t> {
        let is_refused = |warning: &&Problem| self.options.warnings.refuses(warning.code);
        let refused: Vec<_> = answer.warnings.as_slice().iter().filter(is_refused).cloned().collect();
        if refused.is_empty() {
            return Ok(answer);
        }
        let is_about_fields = refused.iter().all(|warning| warning.loc.is_inside_output());
        let guess = answer.calls.is_none().then(|| answer.value.clone().into_owned().into());
        let refusal = Refusal { guess, ..Refusal::new(ErrorKind::AmbiguousOutput, refused) };
        if !is_about_fields {
            return Err(answer.refusals.into_iter().next().unwrap_or_else(|| refusal.of_text(&answer.raw_text)));
        }
        self.refuse_fields(&mut answer, refusal)?;
        Ok(answer)
    }

    /// The answer that `pick` asks for, among those of separate messages or calls.
    pub fn one_of<'t>(&self, mut outcomes: Vec<Outcome<'t>>) -> Outcome<'t> {
        if outcomes.len() > 1 {
            outcomes = outcomes.into_iter().map(|outcome| outcome.and_then(Answer::unless_refused)).collect();
        }
        let is_cut =
            |outcome: &Outcome<'_>| outcome.as_ref().is_err_and(|refusal| refusal.kind == ErrorKind::TruncatedOutput);
        let cut = outcomes.iter().position(is_cut);
        let chosen = match self.options.pick {
            Pick::First | Pick::All => outcomes.iter().position(Result::is_ok).or(cut),
            Pick::Last | Pick::Only => cut.or_else(|| outcomes.iter().rposition(Result::is_ok)),
        };
        let mut answer = outcomes.swap_remove(chosen.unwrap_or_default())?;
        // A message may be repeated, but a call that is made twice is meant to run twice.
        let is_repeat = |other: &Outcome<'_>| {
            other.as_ref().is_ok_and(|other| other.callee.is_none() && other.value == answer.value)
        };
        if outcomes.iter().all(is_repeat) {
            return Ok(answer);
        }
        let msg =
            "The reply has another answer or tool call, which was passed over. \"pick\": \"all\" gives every call.";
        let problem = Problem::new("output", Code::SeveralAnswers, msg);
        let written = answer.value.to_string();
        if self.options.pick == Pick::Only {
            return Err(Refusal::new(ErrorKind::AmbiguousOutput, vec![problem]).of_text(&written));
        }
        answer.warnings.push(problem);
        self.heed(answer).map_err(|refusal| refusal.of_text(&written))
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
