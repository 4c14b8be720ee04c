//! The verdict on a whole reply: its tool calls if it has any, and else its messages, each read alone.

use super::answer::Answer;
use super::calls;
use super::confidence::TokenText;
use super::judge::{Judge, Message, Outcome};
use super::options::Pick;
use crate::base::json::Json;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal, quoted};
use crate::base::repair::RepairKind;
use crate::reply::providers::{Completion, FinishReason, ToolCall};
use crate::request::FORMAT_NAME;
use crate::schema::compile::Loaded;
use crate::syntax::parse::Ending;

impl<'r> Judge<'r> {
    pub fn text<'t>(&self, text: &'t str) -> Outcome<'t> {
        self.stopped_by(FinishReason::default(), &[text], &[])
    }

    pub fn completion(&self, completion: &Completion<'_>) -> Outcome<'static> {
        let texts: Vec<&str> = completion.texts.iter().map(AsRef::as_ref).collect();
        let spelling = TokenText::of(&completion.tokens);
        let judge = self.with_spelling(spelling.as_ref());
        let outcome = judge.stopped_by(completion.stop, &texts, &completion.calls);
        outcome.map(Answer::into_owned).map_err(|refusal| with_cause(refusal, completion))
    }

    fn stopped_by<'t>(&self, reported: FinishReason, texts: &[&'t str], calls: &'t [ToolCall<'t>]) -> Outcome<'t> {
        let refused = || {
            let msg = "The model refused to answer, or a filter stopped it. Its words are in raw_text.";
            Refusal::one(ErrorKind::Refused, "output", Code::ModelRefused, msg).of_text(&texts.concat())
        };
        let overriding = if reported == FinishReason::Refused { None } else { self.options.finish_reason };
        let reply = |ending, met_stop_sequence| {
            // Only the last message can have been cut off.
            let (last, earlier) = texts.split_last().unwrap_or((&"", &[]));
            let earlier: Vec<_> = earlier
                .iter()
                .map(|text| Message { text, ending: Ending::Unknown, met_stop_sequence: false })
                .collect();
            self.reply(&earlier, Message { text: last, ending, met_stop_sequence }, calls)
        };
        match overriding.unwrap_or(reported) {
            FinishReason::Ended(Ending::Finished) | FinishReason::StopSequence if self.options.is_constrained => {
                // Its grammar lets a model finish only after the last closer. Some gateways say "stop" whatever happened.
                reply(Ending::Unknown, false)
            }
            FinishReason::INTERRUPTED if self.options.is_constrained && calls.is_empty() => {
                reply(Ending::Interrupted, false).and_then(unless_closed_by_gateway)
            }
            FinishReason::Ended(ending) => reply(ending, false),
            FinishReason::Failed => reply(Ending::Interrupted, false),
            FinishReason::Void => {
                let msg = "The provider broke the answer off, and says to discard it. Send the request again.";
                Err(Refusal::one(ErrorKind::TruncatedOutput, "output", Code::CutOff, msg).of_text(&texts.concat()))
            }
            FinishReason::StopSequence => reply(Ending::Finished, true),
            FinishReason::Refused => Err(refused()),
            FinishReason::Filtered => match reply(Ending::Interrupted, false) {
                Err(refusal) if refusal.partial.is_some() => {
                    Err(cut_by("the provider's content filter cut the answer off.", refusal))
                }
                _ => Err(refused()),
            },
        }
    }

    fn reply<'t>(&self, earlier: &[Message<'t>], last: Message<'t>, made: &'t [ToolCall<'t>]) -> Outcome<'t> {
        let has_tools = self.loaded.is_some_and(|loaded| loaded.tools().next().is_some());
        let wants_all_calls = self.options.pick == Pick::All;
        let mut calls = Vec::new();
        if let Some(call) =
            made.iter().find(|call| self.options.is_in_conversation && !has_tools && !stands_for_format(call))
        {
            let msg = format!(
                "The reply calls the tool {}, and gives no answer.",
                quoted(call.name.as_deref().unwrap_or_default())
            );
            return Err(Refusal::one(ErrorKind::NoJson, "response", Code::NoJsonFound, msg).of_text(last.text));
        }
        if !made.is_empty() {
            // Text beside the provider's own calls only talks about them.
            calls = self.calls_made(made, last.ending);
        } else if has_tools || wants_all_calls {
            for text in earlier.iter().chain([&last]) {
                calls.append(&mut self.calls_written(*text)?);
            }
        }
        if wants_all_calls {
            self.all_calls(calls, last)
        } else if calls.is_empty() {
            self.messages(earlier, last)
        } else {
            self.one_call(calls)
        }
    }

    /// A message without JSON, such as "Let me look that up", is no rival of one that has some.
    fn messages<'t>(&self, earlier: &[Message<'t>], last: Message<'t>) -> Outcome<'t> {
        let of_last = self.message(last);
        if earlier.is_empty() {
            return of_last;
        }
        let mut outcomes: Vec<_> = earlier.iter().map(|text| self.message(*text)).filter(holds_json).collect();
        if holds_json(&of_last) || outcomes.is_empty() {
            outcomes.push(of_last);
        }
        self.one_of(outcomes)
    }

    fn message<'t>(&self, text: Message<'t>) -> Outcome<'t> {
        let schema = self.loaded.map(Loaded::for_text).map(|schema| schema.ok_or_else(|| no_call(text))).transpose()?;
        let findings = self.find(text, &|value| self.fit(schema, value))?;
        let is_in_prose = findings.surroundings.iter().any(|(kind, _)| *kind == RepairKind::SurroundingText);
        let doubt = (is_in_prose && schema.is_some_and(|schema| schema.tool.is_some())).then(calls::in_prose);
        self.answer(text, findings, schema, doubt)
    }
}

/// A constrained model that has closed its value can only go on with white space. If it has not and was still interrupted, then
/// a gateway closed what was cut off.
fn unless_closed_by_gateway(answer: Answer<'_>) -> Outcome<'_> {
    let trailing = answer.raw_text.len() - answer.raw_text.trim_end().len();
    if answer.truncated || trailing > 1 {
        return Ok(answer);
    }
    let msg = "The reply was cut off, and a gateway may have closed its value. Allow more tokens.";
    Err(Refusal::one(ErrorKind::TruncatedOutput, "output", Code::CutOff, msg).of_text(&answer.raw_text))
}

/// A gateway may ask for a format by a tool of its own. Any other tool is the caller's, and its arguments are no answer.
fn stands_for_format(call: &ToolCall<'_>) -> bool {
    matches!(call.name.as_deref(), Some("json_tool_call" | "json" | "json_output" | FORMAT_NAME))
}

fn holds_json(outcome: &Outcome<'_>) -> bool {
    !matches!(outcome, Err(Refusal { kind: ErrorKind::NoJson, .. }))
}

fn no_call(Message { text, ending, .. }: Message<'_>) -> Refusal {
    let refusal = if ending == Ending::Interrupted {
        Refusal::one(
            ErrorKind::TruncatedOutput,
            "output",
            Code::CutOff,
            "The text ends before any call. Allow more tokens.",
        )
    } else {
        Refusal::one(ErrorKind::NoJson, "output", Code::MissingToolCall, "The reply calls none of the tools.")
    };
    refusal.of_text(text)
}

/// Says what the reply shows beside its text.
fn with_cause(mut refusal: Refusal, completion: &Completion<'_>) -> Refusal {
    if let Some(message) = &completion.failure {
        refusal = cut_by("the provider's error ended the stream. Send the request again.", refusal);
        let msg = format!("The provider's error was {}.", Json::from(message.as_str()));
        refusal.detail.push(Problem::new("response", Code::ProviderError, msg));
    }
    for problem in &mut refusal.detail {
        if problem.code == Code::EmptyOutput && completion.has_reasoning {
            let msg = "The reply has reasoning and no answer. \
                Some servers, such as LM Studio, put a constrained answer there: turn the model's thinking off.";
            *problem = Problem::new("output", Code::EmptyOutput, msg);
        }
    }
    refusal
}

/// The usual advice on a cut, to allow more tokens, would send the caller the wrong way.
fn cut_by(cause: &str, mut refusal: Refusal) -> Refusal {
    for problem in refusal.detail.iter_mut().filter(|problem| problem.code == Code::CutOff) {
        let cut = Problem::new(problem.loc.clone(), Code::CutOff, cause);
        *problem = match problem.position {
            Some(position) => cut.at(position),
            None => cut,
        };
    }
    refusal
}
