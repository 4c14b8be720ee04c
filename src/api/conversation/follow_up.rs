//! An inquiry asks about the rows that its answer leaves out, for as long as that finds some.

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::thread::{ThreadState, Topic};
use super::{Inquiry, Task};
use crate::base::limits;
use crate::base::path::Path;
use crate::base::problem::{Code, Problem, Refusal};
use crate::grounding::{Omission, Source, number_pages, omissions};
use crate::pieces::follow_up::{self, FollowUp, Merged, Portion};
use crate::reply::check::{Answer, Judge};
use crate::request::Use;
use crate::schema::plan::Walker;

/// An answer with the rows that have been found so far.
pub struct Completed {
    pub answer: Answer<'static>,
    /// What is to be asked next.
    pub requests: Vec<FollowUp>,
    pub origins: RowOrigins,
}

/// For each item of a list that has got rows: the thread that gave it, unless the first answer did, and its place there.
#[derive(Default)]
pub struct RowOrigins(HashMap<Path, (Option<usize>, Path)>);

impl RowOrigins {
    /// The problems of the first answer, and those of each follow-up thread. Each is at its place in that answer.
    pub fn sort(&self, problems: &[Problem]) -> (Vec<Problem>, BTreeMap<usize, Vec<Problem>>) {
        let (mut of_first, mut by_thread) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for problem in problems {
            let steps = &problem.loc.0;
            let item =
                (1..=steps.len()).rev().find_map(|length| Some((self.0.get(&Path(steps[..length].to_vec()))?, length)));
            let Some(((thread, place), length)) = item else {
                of_first.push(problem.clone());
                continue;
            };
            let moved = Problem { loc: Path([&place.0, &steps[length..]].concat()), ..problem.clone() };
            thread.map_or(&mut of_first, |thread| by_thread.entry(thread).or_default()).push(moved);
        }
        (of_first, by_thread)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What one request has come to.
struct Outcome<'i> {
    request: &'i FollowUp,
    added: usize,
}

impl Inquiry {
    pub fn completed(&self, answer: Answer<'static>, task: &Task) -> Result<Completed, Refusal> {
        let may_ask =
            task.may_ask_for_rows && task.retries > 0 && self.asked.using == Use::Format && !answer.is_refused();
        // Fewer values cannot be more than a selection.
        let Some(text) = task.source().filter(|_| may_ask && answer.grounding().len() > limits::SELECTION_ITEMS) else {
            return Ok(Completed { answer, requests: Vec::new(), origins: RowOrigins::default() });
        };
        let replies = self.threads.iter().filter_map(|thread| thread.answer.as_ref());
        let bytes = text.len() + replies.map(|answer| answer.raw_text.len()).sum::<usize>();
        task.budget.step(bytes, || {
            let source = Source::new(text);
            task.schema
                .with_judge_of_whole(&self.options, Some(&source), |judge| self.complete(&judge, &answer, &source))
        })
    }

    fn complete(&self, judge: &Judge<'_>, first: &Answer<'static>, source: &Source<'_>) -> Result<Completed, Refusal> {
        let unchanged = || Completed { answer: first.clone(), requests: Vec::new(), origins: RowOrigins::default() };
        let Some((schema, Ok(walker))) = judge.schema_for(first)?.map(|schema| (schema, schema.walker())) else {
            return Ok(unchanged());
        };
        let (mut positions, mut answered, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
        for (position, thread) in
            self.threads.iter().enumerate().filter(|(_, thread)| thread.state != ThreadState::Dropped)
        {
            match (&thread.topic, &thread.answer) {
                (Topic::FollowUp { request, .. }, Some(answer)) => {
                    positions.push(position);
                    answered.push((&**request, answer));
                }
                (Topic::FollowUp { request, .. }, None) => outcomes.push(Outcome { request, added: 0 }),
                _ => {}
            }
        }
        let mut completed = unchanged();
        if !answered.is_empty() {
            let Merged { mut answer, added, has_rows, origins } = follow_up::merge(walker, first, &answered);
            for (position, (request, _)) in answered.iter().enumerate() {
                answer.rowless.extend(request.stretches.iter().filter(|_| !has_rows[position]).cloned());
                outcomes.push(Outcome { request, added: added[position] });
            }
            number_pages(answer.grounding.get_or_insert_default(), source.text);
            // Where the rows make the whole invalid, the first answer stands with its doubt.
            completed.answer = match judge.composed(answer, Some(schema)) {
                Ok(answer) if !answer.is_refused() => with_note(answer, added.iter().sum()),
                _ => return Ok(completed),
            };
            let of_thread = |(item, (number, place)): (Path, (Option<usize>, Path))| {
                (item, (number.map(|number| positions[number]), place))
            };
            completed.origins = RowOrigins(origins.into_iter().map(of_thread).collect());
        }
        if self.follow_up_rounds < limits::FOLLOW_UP_ROUNDS {
            completed.requests = self.next_requests(walker, &completed.answer, &outcomes, source);
        }
        Ok(completed)
    }

    fn next_requests(
        &self,
        walker: Walker<'_>,
        answer: &Answer<'_>,
        outcomes: &[Outcome<'_>],
        source: &Source<'_>,
    ) -> Vec<FollowUp> {
        let in_vain = outcomes.iter().filter(|outcome| outcome.added == 0);
        let spent: Vec<_> = in_vain.flat_map(|outcome| outcome.request.stretches.iter().cloned()).collect();
        let mut by_place = IndexMap::<_, Vec<Omission>>::new();
        for omission in omissions(walker, &answer.value, answer.grounding(), source, &spent) {
            if omission.items > limits::SELECTION_ITEMS {
                by_place.entry(follow_up::names_of(&omission.list)).or_default().push(omission);
            }
        }
        // A model that stopped early would do so again, so it is given no more rows at once than it has written.
        let stopped_early = outcomes
            .iter()
            .filter(|outcome| outcome.added > limits::SELECTION_ITEMS && outcome.added < outcome.request.rows());
        let rows = stopped_early.map(|outcome| outcome.added).max().unwrap_or(usize::MAX);
        let portion = Portion { bytes: self.asked.split.unwrap_or(usize::MAX), rows };
        by_place.values().flat_map(|omissions| FollowUp::all(omissions, portion, source)).collect()
    }
}

fn with_note(mut answer: Answer<'static>, added: usize) -> Answer<'static> {
    if added > 0 {
        let msg =
            format!("The model left out {added} rows at first, and gave them when it was asked about their passages.");
        answer.warnings.push(Problem::new("output", Code::RowsAdded, msg));
    }
    answer
}
