//! The verdict on a whole reply: its tool calls if it has any, and else its messages, each read alone.

use super::answer::Answer;
use super::calls;
use super::confidence::Spelling;
use super::judge::{Judge, Outcome, Text};
use super::options::Pick;
use crate::compiler::Loaded;
use crate::parse::Ending;
use crate::problem::{Code, ErrorKind, Problem, Refusal};
use crate::providers::{Completion, FinishReason, ToolCall};
use crate::repair::RepairKind;

impl<'r> Judge<'r> {
    pub fn text<'t>(&self, text: &'t str) -> Outcome<'t> {
        self.stopped_by(FinishReason::default(), &[text], &[])
    }

    pub fn completion(&self, completion: &Completion<'_>) -> Outcome<'static> {
        let texts: Vec<&str> = completion.texts.iter().map(AsRef::as_ref).collect();
        let spelling = Spelling::of(&completion.tokens);
        let judge = self.with_spelling(spelling.as_ref());
        judge.stopped_by(completion.stop, &texts, &completion.calls).map(Answer::into_owned)
    }

    fn stopped_by<'t>(&self, reported: FinishReason, texts: &[&'t str], calls: &'t [ToolCall<'t>]) -> Outcome<'t> {
        let refused = || {
            let msg = "The model refused to answer, or a filter stopped it. Its words are in raw_text.";
            Refusal::one(ErrorKind::Refused, "output", Code::ModelRefused, msg).of_text(&texts.concat())
        };
        let overriding = self.options.finish_reason.filter(|_| reported != FinishReason::Refused);
        match overriding.unwrap_or(reported) {
            FinishReason::Ended(ending) => self.reply(texts, calls, ending),
            FinishReason::Refused => Err(refused()),
            FinishReason::Filtered => {
                let refusal = self.reply(texts, calls, Ending::Interrupted).err();
                Err(refusal.filter(|refusal| refusal.partial.is_some()).map_or_else(refused, cut_by_filter))
            }
        }
    }

    fn reply<'t>(&self, texts: &[&'t str], made: &'t [ToolCall<'t>], ending: Ending) -> Outcome<'t> {
        // Only the last message can have been cut off.
        let (last, earlier) = texts.split_last().unwrap_or((&"", &[]));
        let last = Text { text: last, ending };
        let earlier = earlier.iter().map(|text| Text { text, ending: Ending::Unknown });
        let has_tools = self.loaded.is_some_and(|loaded| loaded.tools().next().is_some());
        if has_tools || !made.is_empty() || self.options.pick == Pick::All {
            let mut calls = self.calls_made(made, ending);
            for text in earlier.clone().chain([last]).filter(|_| made.is_empty()) {
                calls.append(&mut self.calls_written(text)?);
            }
            if self.options.pick == Pick::All {
                return self.all_calls(calls, last);
            }
            if !calls.is_empty() {
                return self.one_call(calls);
            }
        }
        let answer = self.message(last);
        if texts.len() < 2 {
            return answer;
        }
        let holds_json =
            |outcome: &Outcome<'_>| outcome.as_ref().err().is_none_or(|refusal| refusal.kind != ErrorKind::NoJson);
        let mut outcomes: Vec<_> = earlier.map(|text| self.message(text)).filter(holds_json).collect();
        if holds_json(&answer) || outcomes.is_empty() {
            outcomes.push(answer);
        }
        self.one_of(outcomes)
    }

    fn message<'t>(&self, text: Text<'t>) -> Outcome<'t> {
        let schema = self.loaded.map(Loaded::for_text).map(|schema| schema.ok_or_else(|| no_call(text))).transpose()?;
        let findings = self.find(text, &|value| self.fit(schema, value))?;
        let is_in_prose = findings.surroundings.iter().any(|(kind, _)| *kind == RepairKind::SurroundingText);
        let doubt = (is_in_prose && schema.is_some_and(|schema| schema.tool.is_some())).then(calls::in_prose);
        self.answer(text, findings, schema, doubt)
    }
}

fn no_call(Text { text, ending }: Text<'_>) -> Refusal {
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

/// The usual advice on a cut, to allow more tokens, would send the caller the wrong way.
fn cut_by_filter(mut refusal: Refusal) -> Refusal {
    for problem in refusal.detail.iter_mut().filter(|problem| problem.code == Code::CutOff) {
        let cut = |msg| Problem::new(problem.loc.clone(), Code::CutOff, msg);
        *problem = match problem.position {
            Some(position) => cut("the provider's content filter cut the answer off.").at(position),
            None => cut("The provider's content filter cut the answer off."),
        };
    }
    refusal
}
