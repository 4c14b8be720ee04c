//! Several answers to one question become one, field by field.
//!
//! ```text
//! answer 0   total 7     rows oak 2, elm 5
//! answer 1   total 12    rows elm 5, oak 2
//! answer 2   total 12    rows oak 2, ash 1
//! voted      total 12    rows oak 2, elm 5     disputed: the total, the row of elm, and that of ash, which is left out
//! ```

use super::assembly::{Assembly, container};
use super::node::{Node, NodeKind, side_by_side};
use super::pairing::{self, Features};
use crate::base::json::Json;
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, Problem};
use crate::base::work;
use crate::reply::check::judge::{Judge, Outcome};
use crate::reply::check::{Answer, Dispute, RepairSource, Rival, grounding};
use crate::schema::compile::{Compiled, Loaded};

/// Whose say decides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Franchise {
    All,
    /// For when the voted value is refused. The others still raise their disputes.
    FirstAnswer,
}

/// What one answer has at one place.
#[derive(Clone, Copy)]
struct Ballot<'a> {
    answer: usize,
    node: Option<&'a Node<'a>>,
    /// An answer that lacks a row, or has another variant, has no say on what is in it. It still disputes it.
    counts: bool,
}

impl Judge<'_> {
    /// `accepted` has each answer's number, and is not empty. `notes` are on those that were left out.
    pub fn voted(
        &self,
        accepted: &[(usize, &Answer<'_>)],
        notes: &[Problem],
        franchise: Franchise,
    ) -> Outcome<'static> {
        let (_, first) = accepted[0];
        let schema = match &first.callee {
            Some(callee) => self.schema_of(&callee.name)?,
            None => self.loaded.and_then(Loaded::for_text),
        };
        let answer = tally(schema, accepted, notes, franchise);
        let outcome = match schema {
            Some(schema) => self.satisfying(schema, answer),
            None => Ok(answer),
        };
        if outcome.is_err() && franchise == Franchise::All {
            return self.voted(accepted, notes, Franchise::FirstAnswer);
        }
        let mut answer = outcome?;
        grounding::warn(&mut answer);
        Ok(answer)
    }
}

fn tally(
    schema: Option<&Compiled<'_>>,
    accepted: &[(usize, &Answer<'_>)],
    notes: &[Problem],
    franchise: Franchise,
) -> Answer<'static> {
    let (first_number, first) = accepted[0];
    let mut assembly = Assembly::default();
    assembly.answer.warnings.extend(notes.iter().cloned());
    (assembly.answer.callee, assembly.answer.grounding) =
        (first.callee.clone(), first.grounding.as_ref().map(|_| Vec::new()));

    let walker = schema.and_then(|schema| schema.walker().ok());
    let mut roots = Vec::new();
    for (number, answer) in accepted.iter().copied() {
        if answer.callee.as_ref().map(|callee| &callee.name) != first.callee.as_ref().map(|callee| &callee.name) {
            let msg = "This answer calls another tool than the first, so it was left out of the vote.";
            assembly.answer.warnings.push(Problem::new(Path::from("answers").index(number), Code::AnswerLeftOut, msg));
            continue;
        }
        assembly.add_repairs(answer, RepairSource { answer: Some(number), piece: None });
        // Those on the source are given anew, for the voted value.
        let own = answer
            .warnings
            .as_slice()
            .iter()
            .filter(|warning| !matches!(warning.code, Code::OutOfPlace | Code::NothingToGround));
        assembly.answer.warnings.extend_with_new(own.map(|warning| warning.clone().inside("answers", number)));
        assembly.answer.voters.push(number);
        roots.push(Node::of_answer(walker, answer, number));
    }
    let counts = |root: &Node<'_>| franchise == Franchise::All || root.witness == first_number;
    let ballots: Vec<_> =
        roots.iter().map(|root| Ballot { answer: root.witness, node: Some(root), counts: counts(root) }).collect();
    let value = Vote { assembly: &mut assembly }.part(&ballots, &Trail::new("output")).unwrap_or_default();
    Answer { value, ..assembly.answer }
}

impl<'a> Ballot<'a> {
    /// None if it says nothing here.
    fn stated(self) -> Option<&'a Node<'a>> {
        self.node.filter(|node| node.digest != 0)
    }

    /// Whether the two say the same of this place. For containers that is only their kind: what is in them is voted on later.
    fn agrees(self, other: Self) -> bool {
        match (self.stated(), other.stated()) {
            (Some(a), Some(b)) if a.is_container() => {
                a.kind == b.kind && a.shape.map(std::ptr::from_ref) == b.shape.map(std::ptr::from_ref)
            }
            (Some(a), Some(b)) => a.kind == b.kind && (a.kind == NodeKind::Generated || a.is_same(b)),
            (a, b) => a.is_none() && b.is_none(),
        }
    }
}

/// The earliest of the ballots that the most agree with.
fn plurality<'a>(ballots: &[Ballot<'a>], is_eligible: impl Fn(&Ballot<'a>) -> bool) -> Option<Ballot<'a>> {
    work::charge((ballots.len() * ballots.len()) as u64);
    let voters = || ballots.iter().filter(|ballot| ballot.counts);
    let support = |candidate: &&Ballot<'a>| voters().filter(|ballot| candidate.agrees(**ballot)).count();
    voters().rev().filter(|ballot| is_eligible(ballot)).max_by_key(support).copied()
}

struct Vote<'v> {
    assembly: &'v mut Assembly,
}

/// One row, as each answer has it.
struct BallotRow<'a> {
    readings: Vec<Option<&'a Node<'a>>>,
    features: Features,
}

impl Vote<'_> {
    /// None for an absent member.
    fn part<'a>(&mut self, ballots: &[Ballot<'a>], trail: &Trail<'a>) -> Option<Json<'static>> {
        work::charge(10);
        let first = ballots.iter().find(|ballot| ballot.counts)?;
        let stated = || ballots.iter().filter_map(|ballot| ballot.stated());
        let is_unanimous = || {
            first.node.is_some_and(|own| ballots.iter().all(|ballot| ballot.node.is_some_and(|node| own.is_same(node))))
        };
        if stated().all(|node| node.fields == 0) || is_unanimous() {
            // Generated text is the first answer's, of those that have the object around it.
            return first.node.map(|node| self.assembly.take(node, trail));
        }
        // An empty container takes no side on the kind of value. It votes against each thing that the others have in theirs.
        let has_scalars = stated().any(|node| !node.is_container());
        let winner = plurality(ballots, |ballot| has_scalars || ballot.stated().is_some()).unwrap_or(*first);
        let Some(model) =
            winner.stated().or_else(|| stated().find(|_| !has_scalars)).filter(|node| node.is_container())
        else {
            self.dispute(ballots.iter().filter(|ballot| !winner.agrees(**ballot)), trail, winner.node.is_none());
            return winner.node.map(|node| self.assembly.take(node, trail));
        };
        let winner = Ballot { node: Some(model), ..winner };
        let is_of_other_kind = |ballot: &&Ballot<'a>| ballot.stated().is_some_and(|node| node.kind != model.kind);
        self.dispute(ballots.iter().filter(is_of_other_kind), trail, false);
        let inner = |ballot: &Ballot<'a>| Ballot {
            node: ballot.node.filter(|node| node.kind == model.kind),
            counts: ballot.counts && (ballot.stated().is_none() || winner.agrees(*ballot)),
            ..*ballot
        };
        let inner: Vec<_> = ballots.iter().map(inner).collect();
        let value =
            if model.kind == NodeKind::List { self.rows(&inner, trail) } else { self.members(&inner, model, trail) };
        match ballots.iter().find(|ballot| ballot.counts && ballot.stated().is_none()) {
            // All was voted out, so it is spelled as those spell it who had nothing.
            Some(blank) if is_empty(&value) => blank.node.map(|node| node.value.clone().into_owned()),
            _ => Some(value),
        }
    }

    fn members<'a>(&mut self, ballots: &[Ballot<'a>], model: &Node<'a>, trail: &Trail<'a>) -> Json<'static> {
        let mut members = Vec::new();
        for (link, nodes) in side_by_side(ballots.iter().map(|ballot| ballot.node)) {
            let is_generated = nodes.iter().flatten().all(|node| node.fields == 0);
            let of_member = |(ballot, node): (&Ballot<'a>, _)| Ballot {
                node,
                counts: ballot.counts && !(is_generated && ballot.node.is_none()),
                ..*ballot
            };
            let inner: Vec<_> = ballots.iter().zip(nodes).map(of_member).collect();
            members.extend(self.part(&inner, &trail.step(link)).map(|member| (link, member)));
        }
        container(members, model)
    }

    fn rows<'a>(&mut self, ballots: &[Ballot<'a>], trail: &Trail<'a>) -> Json<'static> {
        let voters: Vec<_> = (0..ballots.len()).filter(|position| ballots[*position].counts).collect();
        let mut items = Vec::new();
        for BallotRow { readings, .. } in aligned(ballots) {
            let has_it = voters.iter().filter(|position| readings[**position].is_some()).count();
            let first_has_it = voters.first().is_some_and(|position| readings[*position].is_some());
            let has_fields = readings.iter().flatten().any(|node| node.fields > 0);
            let stays = match has_fields {
                true => 2 * has_it > voters.len() || 2 * has_it == voters.len() && first_has_it,
                // A row without a field cannot be paired.
                false => first_has_it,
            };
            let of_row = |(ballot, node): (&Ballot<'a>, Option<_>)| Ballot {
                node,
                counts: ballot.counts && node.is_some(),
                ..*ballot
            };
            let inner: Vec<_> = ballots.iter().zip(readings).map(of_row).collect();
            let trail = trail.index(items.len());
            if stays {
                if inner
                    .iter()
                    .find(|ballot| ballot.counts)
                    .and_then(|ballot| ballot.node)
                    .is_some_and(|node| node.is_repeated)
                {
                    self.assembly.note_repeated(&trail);
                }
                items.extend(self.part(&inner, &trail));
            } else if has_fields {
                self.dispute(inner.iter().filter(|ballot| ballot.node.is_some()), &trail, true);
            }
        }
        Json::Array(items)
    }

    fn dispute<'b, 'a: 'b>(
        &mut self,
        losers: impl Iterator<Item = &'b Ballot<'a>>,
        trail: &Trail<'_>,
        is_absent: bool,
    ) {
        let mut camps: Vec<(Option<&Node<'a>>, Vec<usize>)> = Vec::new();
        for loser in losers {
            let is_same = |other: Option<&Node<'a>>| match (other, loser.stated()) {
                (Some(other), Some(own)) => other.is_same(own),
                (other, own) => other.is_none() && own.is_none(),
            };
            match camps.iter_mut().find(|(node, _)| is_same(*node)) {
                Some((_, answers)) => answers.push(loser.answer),
                None => camps.push((loser.stated(), vec![loser.answer])),
            }
        }
        if !camps.is_empty() {
            work::charge(60);
            let rival = |(node, answers): (Option<&Node<'_>>, _)| Rival {
                value: node.map_or(Json::Null, |node| node.value.clone().into_owned()),
                answers,
            };
            let dispute = Dispute {
                pointer: Path::from(trail).pointer(),
                rivals: camps.into_iter().map(rival).collect(),
                is_absent,
            };
            self.assembly.answer.disputes.push(dispute);
        }
    }
}

fn is_empty(value: &Json<'_>) -> bool {
    value.is_null() || value.is_container() && value.children().all(is_empty)
}

/// The rows of all the lists, in the order of the earliest. A row that it lacks follows the one that it follows in its own list.
fn aligned<'a>(ballots: &[Ballot<'a>]) -> Vec<BallotRow<'a>> {
    let mut rows: Vec<BallotRow<'a>> = Vec::new();
    let mut by_say: Vec<_> = (0..ballots.len()).collect();
    by_say.sort_by_key(|position| !ballots[*position].counts);
    for position in by_say {
        let items = ballots[position].node.map_or(&[][..], |list| &list.children);
        let features: Vec<_> = items.iter().map(Features::of).collect();
        let known: Vec<_> = rows.iter_mut().map(|row| std::mem::take(&mut row.features)).collect();
        let partners = pairing::pair(&features, &known);
        for (row, features) in rows.iter_mut().zip(known) {
            row.features = features;
        }
        // The new rows that go before the first known row, and those after each.
        let mut inserted: Vec<Vec<BallotRow<'a>>> = (0..=rows.len()).map(|_| Vec::new()).collect();
        let mut gap = if partners.iter().any(Option::is_some) { 0 } else { rows.len() };
        for ((item, features), partner) in items.iter().zip(features).zip(partners) {
            if let Some(partner) = partner {
                rows[partner].readings[position] = Some(item);
                rows[partner].features.absorb(&features);
                gap = partner + 1;
            } else {
                let mut readings = vec![None; ballots.len()];
                readings[position] = Some(item);
                inserted[gap].push(BallotRow { readings, features });
            }
        }
        let mut known = rows.into_iter();
        rows = inserted.into_iter().flat_map(|new| new.into_iter().chain(known.next())).collect();
    }
    rows
}
