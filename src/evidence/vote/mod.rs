//! Several answers to one question become one, field by field.
//!
//! ```text
//! answer 0   total 7     rows oak 2, elm 5
//! answer 1   total 12    rows elm 5, oak 2
//! answer 2   total 12    rows oak 2, ash 1
//! voted      total 12    rows oak 2, elm 5     disputed: the total, the row of elm, and that of ash, which is left out
//! ```

mod ballots;
mod contests;
pub(super) mod rows;
mod tally;

use super::assembly::Assembly;
use super::node::{NodeBuilder, Purpose};
use super::{attempts, conclusion};
use crate::base::json::Json;
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, Problem, Refusal};
use crate::reply::check::judge::{Judge, Outcome};
use crate::reply::check::{Answer, RepairSource};
use crate::schema::compile::Compiled;
use ballots::Ballot;
use contests::Contests;
use tally::Tally;

/// Whose answer the value is taken from. The others dispute it in either case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deciding {
    Majority,
    /// For when the majority's value is refused. The fields of several right answers need not go together.
    FirstAccepted,
}

/// What one answer came to. One that has a value takes part, even if some of its fields are refused.
pub type Opinion<'o> = Result<&'o Answer<'o>, &'o Refusal>;

struct Voter<'o> {
    number: usize,
    answer: &'o Answer<'o>,
}

pub fn vote(judge: &Judge<'_>, opinions: &[Opinion<'_>], deciding: Deciding) -> Outcome<'static> {
    let mut voted = among_values(judge, opinions, deciding)?;
    let walker = judge.schema_for(&voted)?.and_then(|schema| schema.walker().ok());
    for (number, opinion) in opinions.iter().enumerate() {
        if let Some(remnant) = opinion.err().and_then(Refusal::remnant) {
            let objections = attempts::objections(walker, &voted, number, remnant);
            voted.findings.extend(objections);
        }
    }
    Ok(voted)
}

fn among_values(judge: &Judge<'_>, opinions: &[Opinion<'_>], deciding: Deciding) -> Outcome<'static> {
    let answers = || opinions.iter().flatten();
    let Some(leader) = answers().find(|answer| !answer.is_refused()).or(answers().next()) else {
        return Err(refusal_of_all(opinions));
    };
    let schema = judge.schema_for(leader)?;
    let (voters, notes) = voters(opinions, leader);
    let by_all = |contests| count(schema, &voters, &notes, contests, |_| true);
    if deciding == Deciding::Majority
        && let Some((voted, contests)) = by_all(Contests::new(judge.options.lessons.is_some()))
    {
        let choices = Some(conclusion::choices(judge, schema, &voted)).filter(|choices| !choices.is_empty());
        let overruled = choices.and_then(|choices| by_all(contests.decided_by(choices))).map(|(answer, _)| answer);
        if let Some(answer) =
            overruled.into_iter().chain([voted]).find_map(|answer| judge.composed(answer, schema).ok())
        {
            return Ok(answer);
        }
    }
    let is_leader = |voter: &Voter<'_>| std::ptr::eq(voter.answer, *leader);
    match count(schema, &voters, &notes, Contests::default(), is_leader).filter(|_| !leader.is_refused()) {
        Some((answer, _)) => judge.composed(answer, schema),
        None => Err(refusal_of_all(opinions)),
    }
}

/// The answers that take part, and a note on each of the others.
fn voters<'o>(opinions: &[Opinion<'o>], leader: &Answer<'_>) -> (Vec<Voter<'o>>, Vec<Problem>) {
    let (mut voters, mut notes) = (Vec::new(), Vec::new());
    for (number, opinion) in opinions.iter().enumerate() {
        let cause = match opinion {
            Ok(answer) if answer.tool_name() == leader.tool_name() => {
                voters.push(Voter { number, answer });
                continue;
            }
            Ok(_) => "since it calls another tool than the first.".to_owned(),
            Err(refusal) => {
                format!(
                    "as {}: {}",
                    <&str>::from(refusal.kind),
                    refusal.detail.first().map_or("", |problem| &problem.msg)
                )
            }
        };
        let msg = format!("This answer was left out of the vote, {cause}");
        notes.push(Problem::new(Path::from("answers").index(number), Code::AnswerLeftOut, msg));
    }
    (voters, notes)
}

fn refusal_of_all(opinions: &[Opinion<'_>]) -> Refusal {
    let mut refusals = Vec::new();
    for (number, opinion) in opinions.iter().enumerate() {
        let refusal = opinion.map_or_else(Some, |answer| answer.refusals.first());
        refusals.extend(refusal.map(|refusal| refusal.clone().inside("answers", number)));
    }
    Refusal::of_all(refusals).unwrap_or_else(Refusal::internal)
}

/// None if some field has no value that could be taken.
fn count(
    schema: Option<&Compiled<'_>>,
    voters: &[Voter<'_>],
    notes: &[Problem],
    contests: Contests,
    has_say: impl Fn(&Voter<'_>) -> bool,
) -> Option<(Answer<'static>, Contests)> {
    let walker = schema.and_then(|schema| schema.walker().ok());
    let mut assembly = Assembly { is_of_answers: true, ..Assembly::default() };
    assembly.answer.warnings.extend(notes.iter().cloned());
    assembly.answer.callee = voters.iter().find(|voter| has_say(voter))?.answer.callee.clone();
    assembly.answer.grounding = voters[0].answer.grounding.as_ref().map(|_| Vec::new());
    let mut roots = Vec::new();
    for Voter { number, answer } in voters {
        assembly.add_notes(answer, RepairSource { answer: Some(*number), piece: None });
        assembly.answer.voters.push(*number);
        roots.push(NodeBuilder::new(walker, Purpose::Vote).of_answer(answer, *number));
    }
    let mut ballots = Vec::new();
    for (voter, root) in voters.iter().zip(&roots) {
        // A list in place of an object has no field to vote with.
        let is_of_right_type =
            !voter.answer.is_refused() || root.shape.is_none_or(|shape| shape.takes_type_of(root.value));
        ballots.push(
            Ballot { answer: voter.number, node: None, counts: has_say(voter) && is_of_right_type }.on(Some(root)),
        );
    }
    let refused = voters.iter().filter(|voter| voter.answer.is_refused()).map(|voter| voter.number).collect();
    let mut tally = Tally { assembly, refused, lacks_value: false, contests };
    let value = tally.part(&ballots, &Trail::new("output")).unwrap_or(Json::Null);
    (!tally.lacks_value && tally.assembly.refused_places.is_empty())
        .then_some((Answer { value, ..tally.assembly.answer }, tally.contests))
}
