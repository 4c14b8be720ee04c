//! Chooses the answer among the candidates, or says why none will do.

use super::answer::{Answer, Origin};
use super::options::{Coerce, LastWord, Pick, Validation};
use super::{coerce, decoys, markdown, warnings};
use crate::compiler::Compiled;
use crate::json::{Json, Object};
use crate::limits;
use crate::parse::{Ending, Fault};
use crate::plan::Walker;
use crate::prepare::{Form, Restored};
use crate::problem::{Code, ErrorKind, Loc, Partial, Position, Problem, Problems, Refusal, Trail};
use crate::recover::{self, Candidate, Findings, Fit, State};
use crate::repair::{RepairKind, Repairs};

pub struct Chooser<'r, 't> {
    pub text: &'t str,
    pub ending: Ending,
    pub schema: Option<&'r Compiled<'r>>,
    pub envelope: Option<&'r Json<'r>>,
    pub form: Option<Form<'r>>,
    pub options: &'r Validation<'r>,
}

/// A candidate that satisfies the schema, ordered by its claim to be the answer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    fenced: bool,
    has_own_brackets: bool,
    as_written: bool,
}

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

/// Turns a candidate back from a target's form. Returns the values that moved.
fn restore(form: Form<'_>, candidate: &mut Candidate<'_>) -> Vec<(String, String)> {
    let Restored { places, moves, notes, has_broken_text, lost_variants } = match &mut candidate.state {
        State::Complete(value) => form.restore(value),
        _ => return Vec::new(),
    };
    places.into_iter().for_each(|pointer| candidate.notes.repairs.in_value(RepairKind::Restored, pointer));
    notes.into_iter().for_each(|notes| candidate.notes.absorb(notes, candidate.start));
    if let Some(value) = candidate.value() {
        let msg = "The model chose one variant of this union, but without its absent members the value reads as another. Give the variants a tag, or those members defaults.";
        let lost = lost_variants
            .iter()
            .take(limits::PROBLEMS)
            .map(|pointer| Problem::new(Loc::in_output(value, pointer), Code::VariantLost, msg));
        let lost: Vec<_> = lost.collect();
        candidate.notes.doubts.extend(lost);
    }
    if has_broken_text {
        candidate.state =
            State::Malformed { fault: Fault::Expected("JSON in each \"json_text\""), at: candidate.start };
    }
    moves
}

/// Of candidates that all fail, the one that was most likely meant as the answer.
fn likeliest(candidates: &[Candidate<'_>]) -> Option<usize> {
    let claim = |index: &usize| {
        let Candidate { state, setting, start, end, .. } = &candidates[*index];
        (matches!(state, State::Cut { .. }), setting.fenced, end - start)
    };
    (0..candidates.len()).rev().max_by_key(claim)
}

impl<'t> Chooser<'_, 't> {
    pub fn choose(&self, findings: Findings<'t>) -> Result<Answer<'t>, Refusal> {
        let Findings { mut candidates, surroundings, ends_in_opening } = findings;
        let first_start = candidates.first().map(|candidate| candidate.start);
        let found = candidates.len();
        let echoed = self.options.repair && decoys::remove(&mut candidates, self.schema, self.envelope);
        let mut moves: Vec<_> = self
            .form
            .iter()
            .flat_map(|form| candidates.iter_mut().map(|candidate| restore(*form, candidate)).collect::<Vec<_>>())
            .collect();
        let mut ranks: Vec<_> = candidates.iter_mut().map(|candidate| self.settle(candidate)).collect();
        let mut warnings = Problems::default();
        let mut violations = None;
        let (chosen, truncated) = if let Some(index) = self.pick(&candidates, &ranks)? {
            (index, false)
        } else if let Some(index) = self.salvage(&mut candidates) {
            (index, true)
        } else {
            let refusal = self.refusal(&candidates, echoed, ends_in_opening);
            let index = self.for_type_to_judge(&candidates).ok_or_else(|| refusal.clone())?;
            // The type may take any of them, so each is a rival.
            ranks.fill(Some(Rank { fenced: false, has_own_brackets: false, as_written: false }));
            violations = Some(refusal.detail);
            (index, false)
        };
        if truncated {
            let msg =
                "The output was cut off, and this is what could be salvaged. Send \"salvage\": [] to have it refused.";
            warnings.push(Problem::new("output", Code::Salvaged, msg));
        } else {
            warnings.extend(self.doubt_as_draft(&candidates[chosen])?);
        }
        warnings.extend(self.doubt_as_incidental(&candidates[chosen]));
        warnings.extend(self.rival(&candidates, &ranks, chosen)?);

        let Candidate { start, end, state, mut notes, .. } = candidates.swap_remove(chosen);
        let value = if let State::Complete(value) = state { value } else { Json::Null };
        let mut repairs = Repairs::default();
        surroundings.into_iter().for_each(|(kind, offset)| repairs.in_text(kind, offset));
        if found > 1 && !repairs.has(RepairKind::SurroundingText) {
            repairs.in_text(RepairKind::SurroundingText, first_start.filter(|first| *first < start).unwrap_or(end));
        }
        let is_untouched = notes.repairs.0.is_empty() && notes.repeated_keys.is_empty();
        let is_one_line = |text: &str| memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none();
        let is_verbatim = is_untouched && is_one_line(self.text[start..end].trim_ascii());
        warnings::add(&mut warnings, &value, &notes, self.text, start..end);
        repairs.0.append(&mut notes.repairs.0);
        if let Some(walker) = self.walker().filter(|walker| walker.plan.has_lax_object) {
            warnings::unknown_objects(&mut warnings, walker, &value);
        }
        let origin = Origin {
            span: start..end,
            is_verbatim,
            moves: moves.get_mut(chosen).map(std::mem::take).unwrap_or_default(),
        };
        Ok(Answer {
            value,
            raw_text: self.text.into(),
            origin,
            truncated,
            repairs,
            warnings,
            violations,
            ..Answer::default()
        })
    }

    fn walker(&self) -> Option<Walker<'_>> {
        self.schema?.walker().ok()
    }

    /// When the model was interrupted, a value after prose may be a draft that it was still weighing.
    fn doubt_as_draft(&self, candidate: &Candidate<'t>) -> Result<Option<Problem>, Refusal> {
        if self.ending != Ending::Interrupted || !candidate.setting.after_prose {
            return Ok(None);
        }
        let msg = "the text was cut off, and this value follows prose, so it may be a draft. Allow more tokens.";
        let problem = Problem::new("output", Code::PossibleDraft, msg).at(Position::of(self.text, candidate.start));
        if candidate.setting.fenced {
            Ok(Some(problem))
        } else {
            Err(Refusal::new(ErrorKind::TruncatedOutput, vec![problem]))
        }
    }

    fn doubt_as_incidental(&self, candidate: &Candidate<'t>) -> Option<Problem> {
        let msg =
            "this value is a part of code, of a sentence or of a broken value, so it may not be meant as the answer.";
        let is_call = candidate.notes.repairs.has(RepairKind::ToolCall);
        let is_incidental = if is_call { candidate.setting.in_code } else { decoys::may_be_incidental(candidate) };
        is_incidental
            .then(|| Problem::new("output", Code::IncidentalValue, msg).at(Position::of(self.text, candidate.start)))
    }

    /// A warning if the model may have meant another candidate than the `chosen` one.
    fn rival(
        &self,
        candidates: &[Candidate<'t>],
        ranks: &[Option<Rank>],
        chosen: usize,
    ) -> Result<Option<Problem>, Refusal> {
        let answer = &candidates[chosen];
        let is_rival = |&index: &usize| match (candidates[index].value(), ranks[index]) {
            _ if index == chosen => false,
            (None, _) => true,
            (value, Some(_)) => value != answer.value(),
            // It broke off, so what follows may be its rest.
            (_, None) if candidates[index].notes.repairs.has(RepairKind::MissingBracket) => true,
            (_, None) => index > chosen || candidates[index].setting.fenced && !answer.setting.fenced,
        };
        let mut rivals = (0..candidates.len()).filter(is_rival);
        let at = |index: usize, msg| {
            Problem::new("output", Code::SeveralAnswers, msg).at(Position::of(self.text, candidates[index].start))
        };
        if self.options.pick == Pick::Only
            && let Some(invalid) = rivals.clone().find(|&index| ranks[index].is_none())
        {
            let msg = "a second answer starts here, and it is not valid. Give exactly one.";
            return Err(Refusal::new(ErrorKind::AmbiguousOutput, vec![at(invalid, msg)]));
        }
        let msg = "another answer starts here and was passed over. Use \"pick\" to choose, or to refuse such output.";
        Ok(rivals.next().map(|index| at(index, msg)))
    }

    /// Brings a complete candidate to satisfy the schema, if the options allow what that takes.
    fn settle(&self, candidate: &mut Candidate<'t>) -> Option<Rank> {
        let has_own_brackets = !candidate.notes.repairs.has(RepairKind::MissingBracket);
        let rank = |as_written| Some(Rank { fenced: candidate.setting.fenced, has_own_brackets, as_written });
        let (as_written, coerced) = (rank(true), rank(false));
        if candidate.notes.repairs.has(RepairKind::InvalidEscape)
            && let (State::Complete(value), Some(walker)) = (&mut candidate.state, self.walker())
            && markdown::unescape(walker, walker.root(), value)
        {
            let first = self.text[candidate.start..].find("\\_").unwrap_or_default();
            candidate.notes.repairs.in_text(RepairKind::MarkdownEscape, candidate.start + first);
        }
        let value = candidate.value()?;
        let Some(schema) = self.schema.filter(|schema| !schema.accepts(value)) else { return as_written };
        if self.options.repair && self.decode_again(candidate) && schema.accepts(candidate.value()?) {
            return as_written;
        }
        let State::Complete(value) = &mut candidate.state else { return None };
        let changed = self.options.coerce != Coerce::None
            && schema
                .walker()
                .is_ok_and(|walker| coerce::apply(walker, self.options.coerce, value, &mut candidate.notes.repairs));
        coerced.filter(|_| changed && schema.accepts(value))
    }

    /// Replaces a string that is itself a JSON document with that document.
    fn decode_again(&self, candidate: &mut Candidate<'t>) -> bool {
        let Some((value, notes)) = candidate.value().and_then(Json::as_str).and_then(recover::embedded) else {
            return false;
        };
        candidate.state = State::Complete(value);
        candidate.notes.repairs.in_text(RepairKind::DoubleEncoded, candidate.start);
        candidate.notes.absorb(notes, candidate.start);
        true
    }

    fn pick(&self, candidates: &[Candidate<'t>], ranks: &[Option<Rank>]) -> Result<Option<usize>, Refusal> {
        let Some(best) = ranks.iter().flatten().max() else { return Ok(None) };
        let mut leaders = (0..ranks.len()).filter(|&index| ranks[index] == Some(*best));
        if matches!(self.options.pick, Pick::First | Pick::All) {
            return Ok(leaders.next());
        }
        if let Some(cut) = candidates.iter().find(|candidate| matches!(candidate.state, State::Cut { .. })) {
            return Err(self.refuse(cut));
        }
        let last = leaders.next_back();
        let differs = |index: usize| {
            ranks[index].is_some_and(|rank| rank.fenced == best.fenced)
                && last.is_some_and(|last| candidates[index].value() != candidates[last].value())
        };
        match (0..ranks.len()).find(|&index| self.options.pick == Pick::Only && differs(index)) {
            Some(other) => {
                let msg = "this answer differs from another, and both satisfy the schema. Give exactly one.";
                let problem = Problem::new("output", Code::SeveralAnswers, msg)
                    .at(Position::of(self.text, candidates[other].start));
                Err(Refusal::new(ErrorKind::AmbiguousOutput, vec![problem]))
            }
            None => Ok(last),
        }
    }

    /// Completes a cut-off candidate from what it has so far, and returns its index.
    fn salvage(&self, candidates: &mut [Candidate<'t>]) -> Option<usize> {
        let last = candidates.last().filter(|_| self.options.repair)?;
        let State::Cut { partial: Json::Object(partial), open_member } = &last.state else { return None };
        let mut members = partial.members().to_vec();
        members
            .extend(open_member.clone().filter(|(name, value)| self.options.salvages(name) && !value.is_container()));
        let object = Object::new(members);
        if !object.iter().any(|(name, value)| {
            self.options.salvages(name) && value.as_str().is_some_and(|text| !text.trim().is_empty())
        }) {
            return None;
        }
        let mut salvaged =
            Candidate { state: State::Complete(Json::Object(object)), notes: last.notes.clone(), ..*last };
        salvaged.notes.repairs.in_text(RepairKind::Salvaged, self.text.len());
        if let Some(form) = self.form {
            restore(form, &mut salvaged);
        }
        self.settle(&mut salvaged)?;
        let index = candidates.len() - 1;
        candidates[index] = salvaged;
        Some(index)
    }

    /// The candidate that the caller's type may take, although its schema does not.
    fn for_type_to_judge(&self, candidates: &[Candidate<'t>]) -> Option<usize> {
        let has_say = self.options.last_word == LastWord::Type && self.options.pick != Pick::All;
        likeliest(candidates).filter(|index| has_say && candidates[*index].value().is_some())
    }

    fn refusal(&self, candidates: &[Candidate<'t>], echoed: bool, ends_in_opening: bool) -> Refusal {
        let interrupted = self.ending == Ending::Interrupted || ends_in_opening && self.ending == Ending::Unknown;
        match likeliest(candidates) {
            Some(index) => self.refuse(&candidates[index]),
            None if interrupted => Refusal::one(
                ErrorKind::TruncatedOutput,
                "output",
                Code::CutOff,
                "The text ends before any answer. Allow more tokens.",
            ),
            None if echoed => {
                let msg = "The output repeats the schema. Write a value that satisfies it instead.";
                Refusal::one(ErrorKind::SchemaViolation, "output", Code::SchemaEcho, msg)
            }
            None if self.text.trim().is_empty() => Refusal::one(
                ErrorKind::NoJson,
                "output",
                Code::EmptyOutput,
                "The reply is empty. Reasoning, if there is any, does not count as the answer.",
            ),
            None => Refusal::one(
                ErrorKind::NoJson,
                "output",
                Code::NoJsonFound,
                "The reply holds no JSON answer. Reasoning, if there is any, does not count as one.",
            ),
        }
    }

    fn refuse(&self, candidate: &Candidate<'t>) -> Refusal {
        match &candidate.state {
            State::Cut { partial, open_member } => Refusal {
                partial: partial.is_container().then(|| {
                    let mut so_far = match (partial, open_member) {
                        (Json::Object(members), Some(rows)) if rows.1.is_container() => {
                            Json::Object(Object::new([members.members(), std::slice::from_ref(rows)].concat()))
                        }
                        _ => partial.clone(),
                    };
                    let mut complete = partial.clone();
                    if let Some(form) = self.form {
                        _ = (form.restore(&mut complete), form.restore(&mut so_far));
                    }
                    Box::new(Partial { complete: complete.into_owned(), so_far: so_far.into_owned() })
                }),
                ..Refusal::new(
                    ErrorKind::TruncatedOutput,
                    vec![Fault::Cut.problem("output", self.text, self.text.len())],
                )
            },
            State::Malformed { fault, at } => {
                let kind = if *fault == Fault::SeveralReadings {
                    ErrorKind::AmbiguousOutput
                } else {
                    ErrorKind::MalformedJson
                };
                Refusal::new(kind, vec![fault.problem("output", self.text, *at)])
            }
            State::Complete(value) => Refusal::new(
                ErrorKind::SchemaViolation,
                self.schema.map(|schema| schema.violations(value)).unwrap_or_default(),
            ),
        }
    }
}
