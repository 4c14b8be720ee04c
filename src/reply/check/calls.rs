//! Tool calls, as the provider lists them or as the model wrote them in text. A call's name picks its
//! schema, and each call is checked alone.

use super::answer::{Answer, Call, Callee};
use super::confidence;
use super::judge::{Judge, Message, Outcome};
use super::options::Pick;
use crate::base::json::{Json, Object};
use crate::base::problem::{Code, ErrorKind, Problem, Problems, Refusal, listed, quoted};
use crate::base::repair::RepairKind;
use crate::base::{limits, work};
use crate::reply::providers::ToolCall;
use crate::schema::compile::{Compiled, Loaded};
use crate::syntax::parse::{Ending, Fault};
use crate::syntax::recover::{self, Candidate, Fit, Recovered, State};

pub const NAME_KEYS: [&str; 3] = ["name", "tool_name", "tool"];
pub const ARGUMENT_KEYS: [&str; 5] = ["arguments", "parameters", "args", "input", "tool_input"];
pub const OTHER_KEYS: [&str; 4] = ["id", "type", "call_id", "tool_call_id"];
/// Signs of a call in a form that is not read.
const CALL_MARKS: [&str; 5] = ["tool_call", "TOOL_CALL", "<|python_tag|>", "<function", "<invoke"];

pub fn in_prose() -> Problem {
    let msg =
        "The reply makes no tool call. This JSON stands in its prose, where the model may only be talking about it.";
    Problem::new("output", Code::MissingToolCall, msg)
}

/// A call written as JSON: `{"name": …, "arguments": …}`.
struct WrittenCall<'v, 't> {
    id: Option<&'v str>,
    name: &'v str,
    arguments: Option<&'v Json<'t>>,
    /// Of the arguments, within the call.
    pointer: String,
    /// A member that is no part of a call. It may be an argument that the model put outside the others.
    stray: Option<&'v str>,
}

/// One call of a candidate.
struct CandidateCall<'t> {
    callee: Callee,
    arguments: State<'t>,
    /// Of the arguments, within the candidate.
    pointer: String,
    doubt: Option<Problem>,
}

impl<'t> CandidateCall<'t> {
    fn named(name: &str, arguments: State<'t>) -> Self {
        Self { callee: Callee { id: None, name: name.to_owned() }, arguments, pointer: String::new(), doubt: None }
    }

    /// `pointer` is the call's own.
    fn of(call: WrittenCall<'_, 't>, pointer: &str) -> Self {
        let arguments = call.arguments.filter(|value| !value.is_null() && value.as_str() != Some(""));
        let doubt = call.stray.map(|name| {
            let msg = format!("The member {} stands beside the call's arguments, and was left out.", quoted(name));
            Problem::new("output", Code::MemberBesideArguments, msg)
        });
        Self {
            callee: Callee { id: call.id.map(str::to_owned), name: call.name.to_owned() },
            arguments: State::Complete(arguments.map_or(Json::Object(Object::default()), Json::clone)),
            pointer: format!("{pointer}{}", call.pointer),
            doubt,
        }
    }
}

impl<'r> Judge<'r> {
    /// Without tools, the one schema is for every call.
    pub fn schema_of(&self, name: &str) -> Result<Option<&'r Compiled<'r>>, Refusal> {
        let Some(loaded) = self.loaded else { return Ok(None) };
        work::charge(loaded.parts().len() as u64);
        match loaded.parts().iter().find(|part| part.tool == Some(name)) {
            None if loaded.tools().next().is_some() => {
                let msg = format!(
                    "There is no tool named {}. The tools are {}.",
                    quoted(name),
                    listed(loaded.tools().take(20).map(quoted))
                );
                Err(Refusal::one(ErrorKind::SchemaViolation, "output", Code::UnknownTool, msg))
            }
            found => Ok(found.or(loaded.for_text())),
        }
    }

    pub fn calls_made<'t>(&self, calls: &'t [ToolCall<'t>], ending: Ending) -> Vec<Call<'t>> {
        let check = |(index, call): (usize, &'t ToolCall<'t>)| {
            let callee = Callee {
                id: call.id.as_deref().map(str::to_owned),
                name: call.name.as_deref().unwrap_or_default().to_owned(),
            };
            let ending = match ending {
                Ending::Interrupted if index + 1 == calls.len() => Ending::Interrupted,
                Ending::Unknown => Ending::Unknown,
                _ => Ending::Called,
            };
            let text = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
            let text = Message { text, ending, met_stop_sequence: false };
            let schema = self.schema_of(&callee.name).map_err(|refusal| refusal.of_text(&call.arguments));
            let outcome = schema.and_then(|schema| {
                let recovered = self.find(text, &|value| self.fit(schema, value))?;
                self.answer(text, recovered, schema, None)
            });
            // The provider may have closed whatever was open.
            let is_whole = |outcome: &Outcome<'_>| match outcome {
                Ok(answer) => !answer.truncated,
                Err(refusal) => refusal.kind != ErrorKind::TruncatedOutput,
            };
            if ending == Ending::Interrupted && is_whole(&outcome) {
                let msg = "The reply was cut off at this tool call. Allow more tokens.";
                let cut = Refusal::one(ErrorKind::TruncatedOutput, "response", Code::CutOff, msg);
                return Call { callee, outcome: Err(cut.of_text(&call.arguments)) };
            }
            Call { callee, outcome }
        };
        work::charge(100 * calls.len() as u64);
        calls.iter().enumerate().map(check).collect()
    }

    pub fn calls_written<'t>(&self, text: Message<'t>) -> Result<Vec<Call<'t>>, Refusal> {
        let Recovered { candidates, surroundings, .. } = self.find(text, &|value| self.fit_as_call(value))?;
        let is_in_prose = surroundings.iter().any(|(kind, _)| *kind == RepairKind::SurroundingText);
        let mut calls = Vec::new();
        for candidate in candidates {
            work::charge(100);
            let marked = recover::calls::callee(&text.text[..candidate.start]);
            let is_announced = marked.is_some() || recover::calls::is_announced(&text.text[..candidate.start]);
            let written = &text.text[candidate.start..candidate.end];
            let spans = self.spelling.map(|_| confidence::spans(written)).unwrap_or_default();
            for CandidateCall { callee, arguments, pointer, doubt } in
                self.split(&candidate, marked, is_announced, text.text)
            {
                // Confidence must count the tokens of the arguments, and not those of the call around them.
                let span = spans.get(&pointer).cloned().unwrap_or(0..written.len());
                let (start, end) = (candidate.start + span.start, candidate.start + span.end);
                let mut notes = candidate.notes.clone();
                notes.guesses.extend(doubt);
                notes.repairs.in_text(RepairKind::ToolCall, candidate.start);
                let setting = recover::Framing {
                    after_prose: candidate.setting.after_prose && !is_announced,
                    in_code: candidate.setting.in_code && !is_announced,
                    ..candidate.setting
                };
                let recovered = Recovered {
                    candidates: vec![Candidate { start, end, setting, state: arguments, notes }],
                    ..Recovered::default()
                };
                let schema = match self.schema_of(&callee.name) {
                    Err(_) if callee.name.is_empty() => Ok(None),
                    schema => schema.map_err(|refusal| refusal.of_text(written)),
                };
                let doubt = (is_in_prose && !is_announced).then(in_prose);
                let outcome = schema.and_then(|schema| self.answer(text, recovered, schema, doubt));
                // Each of the listed calls would otherwise repeat the whole text.
                let narrowed =
                    |refusal: Refusal| if self.options.pick == Pick::All { refusal.of_text(written) } else { refusal };
                calls.push(Call { callee, outcome: outcome.map_err(narrowed) });
            }
        }
        Ok(calls)
    }

    /// The calls that a candidate holds, each with its arguments.
    fn split<'t>(
        &self,
        candidate: &Candidate<'t>,
        marked: Option<&str>,
        is_announced: bool,
        text: &str,
    ) -> Vec<CandidateCall<'t>> {
        let broken = |state| {
            let name = marked.or_else(|| {
                recover::calls::name_in(&text[candidate.start..candidate.end])
                    .filter(|name| is_announced || self.schema_of(name).is_ok())
            });
            let takes_text =
                self.loaded.is_none_or(|loaded| loaded.for_text().is_some()) && self.options.pick != Pick::All;
            name.or((is_announced && !takes_text).then_some(""))
                .map(|name| CandidateCall::named(name, state))
                .into_iter()
                .collect()
        };
        match (&candidate.state, marked) {
            (State::Complete(value), Some(name)) => vec![CandidateCall::named(name, State::Complete(value.clone()))],
            (State::Complete(value), None) => self.listed_in(value, candidate.start),
            (State::Cut { .. }, _) => broken(State::Cut { partial: Json::Null, open_member: None }),
            (&State::Malformed { fault, at }, _) => broken(State::Malformed { fault, at }),
        }
    }

    /// The calls in a value that is one call, or a list of them. `at` is where it starts.
    fn listed_in<'t>(&self, value: &Json<'t>, at: usize) -> Vec<CandidateCall<'t>> {
        let (list, pointer) = match (value.as_array(), value.get("tool_calls").and_then(Json::as_array)) {
            (Some(list), _) => (list, ""),
            (_, Some(list)) => (list, "/tool_calls"),
            _ => return self.written(value).map(|call| CandidateCall::of(call, "")).into_iter().collect(),
        };
        let part = |(index, item)| Some(CandidateCall::of(self.written(item)?, &format!("{pointer}/{index}")));
        let parts: Vec<_> = list.iter().enumerate().map(part).collect();
        if parts.iter().all(Option::is_none) {
            return Vec::new();
        }
        let nameless = || {
            CandidateCall::named("", State::Malformed { fault: Fault::Expected("a tool's name and its arguments"), at })
        };
        parts.into_iter().map(|part| part.unwrap_or_else(nameless)).collect()
    }

    fn written<'v, 't>(&self, value: &'v Json<'t>) -> Option<WrittenCall<'v, 't>> {
        let call = value.get("function").filter(|inner| inner.as_object().is_some()).unwrap_or(value);
        let (name_key, name) =
            NAME_KEYS.into_iter().chain(["function"]).find_map(|key| Some((key, call.text(key)?)))?;
        let arguments = ARGUMENT_KEYS.into_iter().find_map(|key| Some((key, call.get(key)?)));
        let is_part =
            |key| key == name_key || OTHER_KEYS.contains(&key) || arguments.is_some_and(|(name, _)| name == key);
        let is_tool = self.loaded.is_some_and(|loaded| loaded.tools().any(|tool| tool == name));
        // The bare arguments of a tool may have these very names.
        let is_declared = |key| {
            let walker = self.loaded.and_then(Loaded::text_walker);
            walker.is_some_and(|walker| walker.root().property(key).is_some())
        };
        let is_call = match arguments {
            Some((key, _)) => {
                is_tool || call.members().all(|(key, _)| is_part(key)) && !(is_declared(name_key) && is_declared(key))
            }
            None => is_tool && call.members().all(|(key, _)| is_part(key)) && !is_declared(name_key),
        };
        let id = ["id", "call_id", "tool_call_id"].into_iter().find_map(|key| value.text(key));
        let is_wrapped = !std::ptr::eq(call, value);
        let around = value.members().filter(|(key, _)| is_wrapped && !matches!(*key, "function" | "index"));
        is_call.then(|| WrittenCall {
            id,
            name,
            arguments: arguments.map(|(_, arguments)| arguments),
            pointer: format!("{}/{}", if is_wrapped { "/function" } else { "" }, arguments.map_or("", |(key, _)| key)),
            stray: call.members().chain(around).map(|(key, _)| key).find(|key| !is_part(*key)),
        })
    }

    fn fit_as_call(&self, value: &Json<'_>) -> Fit {
        let (schema, arguments) = match self.written(value) {
            Some(WrittenCall { name, arguments: Some(arguments), .. }) => {
                (self.schema_of(name).ok().flatten(), arguments)
            }
            _ => (self.loaded.and_then(Loaded::for_text), value),
        };
        self.fit(schema, arguments)
    }

    pub fn one_call<'t>(&self, calls: Vec<Call<'t>>) -> Outcome<'t> {
        let is_for_other_tool =
            |call: &Call<'_>| !call.callee.name.is_empty() && self.schema_of(&call.callee.name).is_err();
        // One tool says nothing about the others that the model was offered.
        let wanted = self.loaded.filter(|loaded| !loaded.lists_tools()).and_then(|loaded| loaded.tools().next());
        if let (Some(wanted), Some(other)) = (wanted, calls.last())
            && calls.iter().all(is_for_other_tool)
        {
            let msg = format!("The reply calls {} and not {}.", quoted(&other.callee.name), quoted(wanted));
            let raw_text = other.outcome.as_ref().err().and_then(|refusal| refusal.raw_text.as_deref());
            return Err(Refusal::one(ErrorKind::NoJson, "response", Code::MissingToolCall, msg)
                .of_text(raw_text.unwrap_or_default()));
        }
        // A call of another tool is never the answer, but it is passed over like any other.
        let (others, mut calls): (Vec<_>, Vec<_>) = calls.into_iter().partition(is_for_other_tool);
        calls.extend(others);
        let with_callee =
            |Call { callee, outcome }: Call<'t>| outcome.map(|answer| Answer { callee: Some(callee), ..answer });
        self.one_of(calls.into_iter().map(with_callee).collect())
    }

    pub fn all_calls<'t>(&self, mut calls: Vec<Call<'t>>, Message { text, ending, .. }: Message<'_>) -> Outcome<'t> {
        if calls.len() > limits::CANDIDATES {
            let msg = format!("A reply is limited to {} tool calls.", limits::CANDIDATES);
            return Err(Refusal::one(ErrorKind::LimitExceeded, "output", Code::TooManyCandidates, msg));
        }
        let mut warnings = Problems::default();
        let cut_off =
            Problem::new("output", Code::CutOff, "The reply was cut off, so a call may be missing. Allow more tokens.");
        let mut tools =
            self.loaded.into_iter().flat_map(Loaded::tools).inspect(|_| work::charge(text.len() as u64 / 16));
        match (calls.last(), ending) {
            (None, Ending::Interrupted) => {
                return Err(Refusal::new(ErrorKind::TruncatedOutput, vec![cut_off]).of_text(text));
            }
            (Some(last), Ending::Interrupted) if last.outcome.is_ok() => warnings.push(cut_off),
            (None, _)
                if ending == Ending::Called
                    || CALL_MARKS.iter().any(|mark| text.contains(mark))
                    || tools.any(|tool| text.contains(&format!("{tool}("))) =>
            {
                let msg = "The reply seems to call a tool, but not with a name and arguments in JSON.";
                warnings.push(Problem::new("output", Code::MissingToolCall, msg));
            }
            _ => {}
        }
        let mut truncated = false;
        for answer in calls.iter_mut().filter_map(|call| call.outcome.as_mut().ok()) {
            truncated |= answer.truncated;
            answer.narrow_raw_text();
        }
        let answer = Answer { calls: Some(calls), truncated, warnings, ..Answer::default() };
        self.heed(answer).map_err(|refusal| refusal.of_text(text))
    }
}
