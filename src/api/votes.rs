//! The member `answers`: each is read as usual, and then they vote.

use serde::Deserialize;
use serde_json::value::RawValue;
use strum::VariantNames;

use super::{Output, Schema, given};
use crate::base::path::Path;
use crate::base::problem::{Code, Problem, Refusal, listed};
use crate::base::{limits, work};
use crate::evidence::vote::Franchise;
use crate::reply::check::{Answer, Validation};
use crate::reply::providers::FinishReason;
use crate::request::Target;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GivenAnswer<'t> {
    output: Option<String>,
    #[serde(borrow)]
    response: Option<&'t RawValue>,
    #[serde(borrow)]
    pieces: Option<&'t RawValue>,
    finish_reason: Option<String>,
    target: Option<String>,
}

impl Schema {
    pub(super) fn answer_by_vote(&self, json: &str, options: &Validation<'_>) -> Result<Answer<'static>, Refusal> {
        options.check_one_value("answers")?;
        work::grant(limits::JOINING_STEPS);
        let given: Vec<GivenAnswer<'_>> = given::items("answers", json, r#"{"output", "response" or "pieces"}"#)?;
        check_count("answers", given.len())?;
        let mut own_options = options.clone();
        let mut outcomes = Vec::new();
        for (index, item) in given.iter().enumerate() {
            let place = Path::from("answers").index(index);
            own_options.finish_reason =
                item.finish_reason.as_deref().map(FinishReason::named).or(options.finish_reason);
            own_options.target =
                item.target.as_deref().map(|name| target_named(name, &place)).transpose()?.or(options.target);
            let output = match item.pieces {
                Some(pieces) if item.output.is_none() && item.response.is_none() => Output::Pieces(pieces.get()),
                Some(_) => {
                    return Err(Refusal::invalid_request(
                        place,
                        Code::ConflictingMembers,
                        "\"pieces\" stands in place of \"output\" and \"response\".",
                    ));
                }
                None => given::output_in(item.output.as_deref(), item.response, place)?,
            };
            match self.answer(output, &own_options) {
                Err(refusal) if !refusal.is_of_reply() => return Err(refusal.inside("answers", index)),
                outcome => outcomes.push(outcome),
            }
        }
        let outcomes: Vec<_> = outcomes.iter().map(Result::as_ref).collect();
        self.vote(&outcomes, options, options.context.as_deref(), Franchise::All)
    }

    /// An answer that was refused is left out with a note, unless all were.
    pub(super) fn vote(
        &self,
        outcomes: &[Result<&Answer<'_>, &Refusal>],
        options: &Validation<'_>,
        source: Option<&str>,
        franchise: Franchise,
    ) -> Result<Answer<'static>, Refusal> {
        let (mut accepted, mut refusals, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, outcome) in outcomes.iter().enumerate() {
            match outcome {
                Ok(answer) => accepted.push((index, *answer)),
                Err(refusal) => {
                    let cause = refusal.detail.first().map_or("", |problem| &problem.msg);
                    let msg =
                        format!("This answer was left out of the vote, as {}: {cause}", <&str>::from(refusal.kind));
                    notes.push(Problem::new(Path::from("answers").index(index), Code::AnswerLeftOut, msg));
                    refusals.push((*refusal).clone().inside("answers", index));
                }
            }
        }
        if accepted.is_empty() {
            return Err(given::as_one(refusals).unwrap_or_else(Refusal::internal));
        }
        self.with_judge_of_whole(options, source, |judge| judge.voted(&accepted, &notes, franchise))
    }
}

pub(super) fn check_count(member: &str, count: usize) -> Result<(), Refusal> {
    if count == 0 {
        return Err(Refusal::invalid_request(
            member,
            Code::InvalidMember,
            format!("\"{member}\" must come to one or more."),
        ));
    }
    if count > limits::ANSWERS {
        let msg =
            format!("A vote is limited to {} answers. A second or third gives most of the gain.", limits::ANSWERS);
        return Err(Refusal::invalid_request(member, Code::TooManyAnswers, msg));
    }
    Ok(())
}

/// The `target` of the item at `place`.
pub fn target_named(name: &str, place: &Path) -> Result<Target, Refusal> {
    name.parse().map_err(|_| {
        Refusal::invalid_request(
            place.clone().name("target"),
            Code::InvalidMember,
            format!("\"target\" must be one of {}.", listed(Target::VARIANTS)),
        )
    })
}
