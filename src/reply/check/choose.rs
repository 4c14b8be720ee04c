//! Chooses the answer among the candidates of one text, or says why none will do.
//!
//! 1. Decoys, such as `[1]` in prose, are dropped.
//! 2. Each other candidate is turned back from the target's form, and coerced if it fails as written. It gets a
//!    [`Rank`] if it then satisfies the schema, or if the caller's type has a validator that may still take it.
//! 3. The best rank wins: valid before left to the type, then fenced (or in an answer tag), then with brackets of its
//!    own, then as written before coerced. `pick` decides among equals. With no rank, a cut-off candidate may be salvaged.
//! 4. What is uncertain about the choice becomes a warning, and by default the judge refuses those that are guesses.
//!    Two cases are refused here under any option: a bare value in prose that was cut off, and a rival under `only`.

use super::answer::{Answer, Origin};
use super::coerce::Tolerance;
use super::judge::{Judge, Message};
use super::options::{Coerce, Role};
use super::rivals::{Contest, Fitness, Rank};
use super::{coerce, decoys, keys, markdown, warnings};
use crate::base::json::{Json, Object};
use crate::base::limits;
use crate::base::path::{Path, Position, Trail};
use crate::base::problem::{Code, ErrorKind, Partial, Problem, Problems, Refusal};
use crate::base::repair::{RepairKind, Repairs};
use crate::request::{Form, Restored};
use crate::schema::compile::{Compiled, Loaded};
use crate::schema::plan::Walker;
use crate::syntax::parse::{Ending, Fault};
use crate::syntax::recover::{self, Candidate, Fit, Recovered, State};

pub struct Chooser<'c, 'r, 't> {
    pub judge: &'c Judge<'r>,
    pub text: Message<'t>,
    pub schema: Option<&'r Compiled<'r>>,
}

/// How well a value suits the schema. The search for the breaks of a damaged text compares its readings by this.
pub fn fit(schema: &Compiled<'_>, form: Option<Form<'_>>, value: &Json<'_>) -> Fit {
    if let Some(form) = form {
        let mut restored = value.clone();
        form.restore(&mut restored);
        return fit(schema, None, &restored);
    }
    let mut declared_members = 0;
    if let Ok(walker) = schema.walker() {
        walker.visit(walker.root(), value, &Trail::new("output"), &mut |shape, value, _| {
            declared_members += value.members().filter(|(name, _)| shape.property(name).is_some()).count();
        });
    }
    Fit { declared_members, is_valid: schema.accepts(value) }
}

impl<'r, 't> Chooser<'_, 'r, 't> {
    pub fn choose(&self, recovered: Recovered<'t>) -> Result<Answer<'t>, Refusal> {
        let Recovered { mut candidates, surroundings, ends_in_opening } = recovered;
        // Taken before the decoys go, since dropping one of them is a repair too.
        let first_of_several = candidates.get(1).and(candidates.first()).map(|first| first.start);
        let envelope = self.judge.loaded.and_then(Loaded::envelope);
        let mut had_echo = false;
        if self.judge.options.repair {
            had_echo = decoys::remove(&mut candidates, self.schema, envelope);
        }
        let mut ranks = Vec::with_capacity(candidates.len());
        for candidate in &mut candidates {
            ranks.push(self.mend_and_rank(candidate));
        }

        let winner = self.contest(&candidates, &ranks).winner(self.form())?;
        let Some(chosen) = winner.or_else(|| self.salvage(&mut candidates)) else {
            let refusal = self.refusal(&candidates, had_echo, ends_in_opening);
            return self.refused_part(candidates, refusal);
        };
        let mut warnings = Problems::default();
        self.check_setting(&candidates[chosen], &mut warnings)?;
        warnings.extend(self.contest(&candidates, &ranks).passed_over(chosen)?);

        let candidate = candidates.swap_remove(chosen);
        let mut repairs = Repairs::default();
        for (kind, offset) in surroundings {
            repairs.in_text(kind, offset);
        }
        // The other candidates were dropped too, and `repairs` is empty only if nothing was.
        if let Some(first) = first_of_several
            && !repairs.has(RepairKind::SurroundingText)
        {
            repairs.in_text(RepairKind::SurroundingText, if first < candidate.start { first } else { candidate.end });
        }
        let mut answer = self.answer(candidate, repairs, warnings);
        if let (Some(Rank { fitness: Fitness::LeftToType, .. }), Some(schema)) = (ranks[chosen], self.schema) {
            answer.violations = Some(self.judge.violations(schema, &answer.value));
        }
        Ok(answer)
    }

    /// A part whose only value fails the schema is still evidence on its other fields.
    fn refused_part(&self, mut candidates: Vec<Candidate<'t>>, refusal: Refusal) -> Result<Answer<'t>, Refusal> {
        let has_one_value = candidates.len() == 1 && refusal.kind == ErrorKind::SchemaViolation;
        let (true, Role::Part, Some(candidate)) = (has_one_value, self.judge.options.role, candidates.pop()) else {
            return Err(refusal);
        };
        let mut warnings = Problems::default();
        if self.check_setting(&candidate, &mut warnings).is_err() {
            return Err(refusal);
        }
        let mut answer = self.answer(candidate, Repairs::default(), warnings);
        self.judge.refuse_fields(&mut answer, refusal)?;
        Ok(answer)
    }

    fn contest<'a>(&'a self, candidates: &'a [Candidate<'t>], ranks: &'a [Option<Rank>]) -> Contest<'a, 't> {
        Contest { text: self.text.text, pick: self.judge.options.pick, candidates, ranks }
    }

    fn walker(&self) -> Option<Walker<'r>> {
        self.schema?.walker().ok()
    }

    fn form(&self) -> Option<Form<'r>> {
        self.judge.form(self.schema)
    }

    fn at(&self, offset: usize, code: Code, msg: &str) -> Problem {
        Problem::new("output", code, msg).at(Position::of(self.text.text, offset))
    }

    /// The chosen candidate as an answer. `repairs` and `warnings` are those on what surrounds it.
    fn answer(&self, candidate: Candidate<'t>, mut repairs: Repairs, mut warnings: Problems) -> Answer<'t> {
        let Candidate { start, end, state, mut notes, .. } = candidate;
        let text = self.text.text;
        let value = if let State::Complete(value) = state { value } else { Json::Null };
        let is_untouched = notes.repairs.0.is_empty() && notes.repeated_keys.is_empty();
        let is_one_line = memchr::memchr2(b'\n', b'\r', text[start..end].trim_ascii().as_bytes()).is_none();
        let truncated = notes.repairs.has(RepairKind::Salvaged);
        warnings::add(&mut warnings, &value, &notes, text, start..end);
        repairs.0.append(&mut notes.repairs.0);
        if let Some(walker) = self.walker() {
            keys::warn(&mut warnings, self.judge, walker, &value);
        }
        let origin = Origin { span: start..end, is_verbatim: is_untouched && is_one_line, moves: notes.moves };
        Answer { value, raw_text: text.into(), origin, truncated, repairs, warnings, ..Answer::default() }
    }

    /// Warns where the candidate's place in the text, or the way the text ends, shows that it may not be the answer.
    /// Refuses a likely draft.
    fn check_setting(&self, candidate: &Candidate<'t>, warnings: &mut Problems) -> Result<(), Refusal> {
        let Candidate { start, setting, notes, .. } = candidate;
        if notes.repairs.has(RepairKind::Salvaged) {
            let msg =
                "The output was cut off, and this is what could be salvaged. Send \"salvage\": [] to have it refused.";
            warnings.push(Problem::new("output", Code::Salvaged, msg));
        } else if self.text.ending == Ending::Interrupted && setting.after_prose {
            // The model was stopped while it talked, so it may still have been weighing this value.
            let msg = "the text was cut off, and this value follows prose, so it may be a draft. Allow more tokens.";
            let draft = self.at(*start, Code::PossibleDraft, msg);
            if !setting.fenced {
                return Err(Refusal::new(ErrorKind::TruncatedOutput, vec![draft]));
            }
            warnings.push(draft);
        }
        if self.text.met_stop_sequence && notes.repairs.has(RepairKind::MissingBracket) && notes.guess.is_none() {
            let msg = "a stop sequence ended the text while this value was open, so more of it may have followed.";
            warnings.push(self.at(*start, Code::GuessedStructure, msg));
        }
        // A call is meant wherever it stands in prose, and `{}` is a usual one.
        let is_call = notes.repairs.has(RepairKind::ToolCall);
        let is_incidental = if is_call { setting.in_code } else { decoys::may_be_incidental(candidate) };
        if is_incidental {
            let msg = "this value is a part of code, of a sentence or of a broken value, so it may not be meant as the answer.";
            warnings.push(self.at(*start, Code::IncidentalValue, msg));
        }
        Ok(())
    }

    /// Rewrites a candidate to satisfy the schema, as far as the options allow. None if it cannot be the answer.
    fn mend_and_rank(&self, candidate: &mut Candidate<'t>) -> Option<Rank> {
        if let Some(form) = self.form() {
            restore(form, candidate);
        }
        self.unescape_markdown(candidate);
        let fitness = self.make_fit(candidate)?;
        let has_own_brackets = !candidate.notes.repairs.has(RepairKind::MissingBracket);
        let is_valid = fitness != Fitness::LeftToType;
        Some(Rank { is_valid, fenced: candidate.setting.fenced, has_own_brackets, fitness })
    }

    /// Tries the candidate as written, decoded once more, and coerced, and leaves it in the last form that was tried.
    fn make_fit(&self, candidate: &mut Candidate<'t>) -> Option<Fitness> {
        let (options, value) = (self.judge.options, candidate.value()?);
        let Some(schema) = self.schema else { return Some(Fitness::AsWritten) };
        if schema.accepts(value) {
            return Some(Fitness::AsWritten);
        }
        if options.repair && decode_again(candidate) && schema.accepts(candidate.value()?) {
            return Some(Fitness::AsWritten);
        }
        let State::Complete(value) = &mut candidate.state else { return None };
        // The caller's own validator knows better what to make of a value than a coercion does.
        match self.judge.tolerance(value) {
            Tolerance::ByValidator => return Some(Fitness::LeftToType),
            // Not every type converts "5" itself.
            Tolerance::WithoutLoss if options.coerce != Coerce::Lenient => return Some(Fitness::LeftToType),
            _ => {}
        }
        if options.coerce == Coerce::None || !coerce::apply(self.walker()?, options.coerce, value, &mut candidate.notes)
        {
            return None;
        }
        if schema.accepts(value) {
            Some(Fitness::Coerced)
        } else {
            self.judge.type_tolerates(value).then_some(Fitness::LeftToType)
        }
    }

    fn unescape_markdown(&self, candidate: &mut Candidate<'t>) {
        if candidate.notes.repairs.has(RepairKind::InvalidEscape)
            && let (State::Complete(value), Some(walker)) = (&mut candidate.state, self.walker())
            && markdown::unescape(walker, walker.root(), value)
        {
            let first = self.text.text[candidate.start..].find("\\_").unwrap_or_default();
            candidate.notes.repairs.in_text(RepairKind::MarkdownEscape, candidate.start + first);
        }
    }

    /// Completes the last candidate from what it had when it was cut off, and returns its index.
    fn salvage(&self, candidates: &mut [Candidate<'t>]) -> Option<usize> {
        let options = self.judge.options;
        let last = candidates.last_mut()?;
        let State::Cut { partial: Json::Object(partial), open_member } = &last.state else { return None };
        let mut members = partial.members().to_vec();
        if let Some((name, text @ Json::String(_))) = open_member
            && options.salvages(name)
        {
            members.push((name.clone(), text.clone()));
        }
        let is_worth_having = members
            .iter()
            .any(|(name, value)| options.salvages(name) && value.as_str().is_some_and(|text| !text.trim().is_empty()));
        if !options.repair || !is_worth_having {
            return None;
        }
        let state = State::Complete(Json::Object(Object::new(members)));
        let mut salvaged = Candidate { state, notes: last.notes.clone(), ..*last };
        salvaged.notes.repairs.in_text(RepairKind::Salvaged, self.text.text.len());
        self.mend_and_rank(&mut salvaged).filter(|rank| rank.is_valid)?;
        *last = salvaged;
        Some(candidates.len() - 1)
    }

    /// Why there is no answer, told of the candidate that was most likely meant as one.
    fn refusal(&self, candidates: &[Candidate<'t>], had_echo: bool, ends_in_opening: bool) -> Refusal {
        // A cut explains all else. Of equal candidates the first counts, hence from the back.
        let likeliest = candidates.iter().rev().max_by_key(|candidate| {
            (matches!(candidate.state, State::Cut { .. }), candidate.setting.fenced, candidate.end - candidate.start)
        });
        if let Some(candidate) = likeliest {
            return self.refuse(candidate);
        }
        let Message { text, ending, .. } = self.text;
        let (kind, code, msg) = if ending == Ending::Interrupted || ends_in_opening && ending == Ending::Unknown {
            (ErrorKind::TruncatedOutput, Code::CutOff, "The text ends before any answer. Allow more tokens.")
        } else if had_echo {
            let msg = "The output repeats the schema. Write a value that satisfies it instead.";
            (ErrorKind::SchemaViolation, Code::SchemaEcho, msg)
        } else if text.trim().is_empty() {
            let msg = "The reply is empty. Reasoning, if there is any, does not count as the answer.";
            (ErrorKind::NoJson, Code::EmptyOutput, msg)
        } else {
            let msg = "The reply holds no JSON answer. Reasoning, if there is any, does not count as one.";
            (ErrorKind::NoJson, Code::NoJsonFound, msg)
        };
        Refusal::one(kind, "output", code, msg)
    }

    fn refuse(&self, candidate: &Candidate<'t>) -> Refusal {
        match &candidate.state {
            State::Cut { .. } => cut_off(candidate, self.text.text, self.form()),
            State::Malformed { fault, at } => {
                let is_ambiguous = *fault == Fault::SeveralReadings;
                let kind = if is_ambiguous { ErrorKind::AmbiguousOutput } else { ErrorKind::MalformedJson };
                Refusal::new(kind, vec![fault.problem("output", self.text.text, *at)])
            }
            State::Complete(value) => {
                let violations = self.schema.map(|schema| self.judge.violations(schema, value));
                Refusal::new(ErrorKind::SchemaViolation, violations.unwrap_or_default())
            }
        }
    }
}

/// The refusal of a candidate that the text ends in, with what there is of it.
pub fn cut_off(candidate: &Candidate<'_>, text: &str, form: Option<Form<'_>>) -> Refusal {
    let mut refusal = Refusal::new(ErrorKind::TruncatedOutput, vec![Fault::Cut.problem("output", text, text.len())]);
    if let State::Cut { partial, open_member } = &candidate.state
        && partial.is_container()
    {
        let (mut complete, mut so_far) = (partial.clone(), partial.clone());
        if let (Json::Object(members), Some((name, rows))) = (&mut so_far, open_member)
            && rows.is_container()
        {
            members.push(name.clone(), rows.clone());
        }
        if let Some(form) = form {
            form.restore(&mut complete);
            form.restore(&mut so_far);
        }
        refusal.partial = Some(Box::new(Partial { complete: complete.into_owned(), so_far: so_far.into_owned() }));
    }
    refusal
}

/// Turns a candidate back from a target's form.
fn restore(form: Form<'_>, candidate: &mut Candidate<'_>) {
    let Candidate { state: State::Complete(value), notes, start, .. } = candidate else { return };
    let Restored { places, moves, notes: on_inner_texts, has_broken_text, lost_variants } = form.restore(value);
    notes.moves = moves;
    for pointer in places {
        notes.repairs.in_value(RepairKind::Restored, pointer);
    }
    for inner in on_inner_texts {
        notes.absorb(inner, *start);
    }
    for pointer in lost_variants.iter().take(limits::PROBLEMS) {
        let msg = "The model chose one variant of this union, but without its absent members the value reads as \
            another. Give the variants a tag, or those members defaults.";
        notes.guesses.push(Problem::new(Path::in_output(value, pointer), Code::VariantLost, msg));
    }
    if has_broken_text {
        candidate.state =
            State::Malformed { fault: Fault::Expected("JSON in each \"json_text\""), at: candidate.start };
    }
}

/// Replaces a string that is itself a JSON document with that document.
fn decode_again(candidate: &mut Candidate<'_>) -> bool {
    let Some((value, notes)) = candidate.value().and_then(Json::as_str).and_then(recover::embedded) else {
        return false;
    };
    candidate.state = State::Complete(value);
    candidate.notes.repairs.in_text(RepairKind::DoubleEncoded, candidate.start);
    candidate.notes.absorb(notes, candidate.start);
    true
}
