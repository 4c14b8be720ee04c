//! Walks the answers side by side, takes the winner at each place, and notes the others as its rivals.

use super::ballots::{self, Ballot};
use super::contests::Contests;
use super::rows::{self, AlignedRow};
use crate::base::json::Json;
use crate::base::path::{Link, Trail};
use crate::base::work;
use crate::evidence::assembly::{Assembly, container};
use crate::evidence::lessons::apply::Subject;
use crate::evidence::node::{Node, NodeKind, SharedMember, side_by_side};
use crate::reply::check::{Finding, Reason, Rival};

pub struct Tally {
    pub assembly: Assembly,
    /// The answers that are refused for some of their fields.
    pub refused: Vec<usize>,
    /// At some place every answer was refused.
    pub lacks_value: bool,
    pub contests: Contests,
}

impl Tally {
    /// None for an absent member.
    pub fn part<'a>(&mut self, ballots: &[Ballot<'a>], trail: &Trail<'a>) -> Option<Json<'static>> {
        work::charge(10);
        let Some(first) = ballots.iter().copied().find(|ballot| ballot.counts) else {
            self.lacks_value = true;
            return None;
        };
        let stated = || ballots.iter().filter_map(|ballot| ballot.stated());
        // Generated text is the first answer's, of those that have the object around it.
        let is_generated = stated().all(|node| node.fields == 0);
        let is_unanimous = || self.refused.is_empty() && ballots.iter().all(|ballot| ballot.is_spelt_as(first));
        if is_generated || is_unanimous() {
            for other in ballots.iter().filter(|ballot| ballot.answer != first.answer).filter_map(|ballot| ballot.node)
            {
                self.assembly.keep_all_findings(other, trail);
            }
            return first.node.map(|node| self.assembly.take(node, trail));
        }
        // An empty container takes no side on the kind of value. It votes against each thing that the others have in theirs.
        let has_scalars =
            ballots.iter().any(|ballot| ballot.counts && ballot.stated().is_some_and(|node| !node.is_container()));
        let candidates: Vec<_> =
            ballots.iter().map(|ballot| ballot.counting_if(has_scalars || ballot.stated().is_some())).collect();
        let winner = ballots::winning_value(&candidates).unwrap_or(first);
        let of_others = || stated().find(|node| !has_scalars && node.is_container());
        match winner.stated().or_else(of_others).filter(|node| node.is_container()) {
            Some(model) => self.container(ballots, Ballot { node: Some(model), ..winner }, trail),
            None => self.scalar(ballots, winner, trail),
        }
    }

    fn scalar<'a>(&mut self, ballots: &[Ballot<'a>], winner: Ballot<'a>, trail: &Trail<'a>) -> Option<Json<'static>> {
        self.contests.note(ballots, trail, Subject::Field);
        let winner = self.contests.favourite(ballots, false).filter(|ballot| ballot.counts).unwrap_or(winner);
        let losers: Vec<_> = ballots.iter().copied().filter(|ballot| !winner.agrees(*ballot)).collect();
        self.dispute(&losers, trail, false);
        for other in ballots.iter().filter(|ballot| ballot.answer != winner.answer) {
            // What speaks against a loser's own value is no finding on the winner's.
            if let Some(node) = other.node.filter(|node| !node.is_container() || winner.agrees(*other)) {
                self.assembly.keep_findings(node, trail, |reason| reason == Reason::Disputed || winner.agrees(*other));
            }
        }
        winner.node.map(|node| self.assembly.take(node, trail))
    }

    fn container<'a>(
        &mut self,
        ballots: &[Ballot<'a>],
        winner: Ballot<'a>,
        trail: &Trail<'a>,
    ) -> Option<Json<'static>> {
        let model = winner.node?;
        let (mut inner, mut of_other_kind) = (Vec::new(), Vec::new());
        for ballot in ballots {
            let is_blank = ballot.stated().is_none();
            let node = ballot.node.filter(|node| node.kind == model.kind);
            if node.is_none() && !is_blank {
                of_other_kind.push(*ballot);
            } else if let Some(own) = ballot.node {
                self.assembly.keep_findings(own, trail, |_| true);
            }
            inner.push(Ballot { node, ..ballot.counting_if(is_blank || winner.agrees(*ballot)) });
        }
        self.dispute(&of_other_kind, trail, false);
        let value =
            if model.kind == NodeKind::List { self.rows(&inner, trail) } else { self.members(&inner, model, trail) };
        match ballots.iter().find(|ballot| ballot.counts && ballot.stated().is_none()) {
            // All was voted out, so it is spelled as those spell it who had nothing.
            Some(blank) if is_empty(&value) => blank.node.map(|node| node.value.clone().into_owned()),
            _ => Some(value),
        }
    }

    fn members<'a>(&mut self, ballots: &[Ballot<'a>], model: &Node<'a>, trail: &Trail<'a>) -> Json<'static> {
        let length = (model.kind == NodeKind::Tuple).then(|| tuple_length(ballots));
        let holders: Vec<_> = ballots.iter().map(|ballot| ballot.node).collect();
        let mut members = Vec::new();
        for SharedMember { link, nodes } in side_by_side(&holders) {
            // As a member that the schema forbids.
            if nodes.iter().flatten().all(|node| node.is_refused && node.shape.is_none()) {
                continue;
            }
            let is_generated = nodes.iter().flatten().all(|node| node.fields == 0);
            let is_required = match (link, model.shape) {
                (Link::Name(name), Some(shape)) => shape.property(name).is_some_and(|property| property.required),
                _ => false,
            };
            let mut inner = Vec::with_capacity(ballots.len());
            for (ballot, node) in ballots.iter().zip(nodes) {
                let has_say = match (link, length) {
                    // A gap would move the later items.
                    (Link::Index(index), Some(length)) => node.is_some() == (index < length),
                    _ if node.is_none() && is_required && self.refused.contains(&ballot.answer) => false,
                    _ => !is_generated || ballot.node.is_some(),
                };
                inner.push(ballot.on(node).counting_if(has_say));
            }
            let is_in_no_valid_answer = !is_required
                && length.is_none()
                && inner.iter().all(|ballot| !ballot.counts && ballot.stated().is_none());
            if !is_in_no_valid_answer {
                members.extend(self.part(&inner, &trail.step(link)).map(|member| (link, member)));
            }
        }
        container(members, model)
    }

    fn rows<'a>(&mut self, ballots: &[Ballot<'a>], trail: &Trail<'a>) -> Json<'static> {
        let whole = ballots::majority_list(ballots).map(|ballot| ballot.answer);
        // The order is the leading list's, and a tie on a row is decided by it.
        let mut by_say = ballots.to_vec();
        by_say.sort_by_key(|ballot| (!ballot.counts, Some(ballot.answer) != whole));
        let lists: Vec<_> = by_say.iter().map(|ballot| ballot.node.map_or(&[][..], |list| &list.children)).collect();
        let voters = by_say.iter().filter(|ballot| ballot.counts).count();
        let (mut items, mut lost_here) = (Vec::new(), 0);
        for AlignedRow { readings } in rows::aligned(&lists) {
            let holders = readings[..voters].iter().flatten().count();
            let is_in_leading_list = voters > 0 && readings[0].is_some();
            // A row without a field cannot be paired.
            let has_fields = readings.iter().flatten().any(|row| row.fields > 0);
            let is_tie = 2 * holders == voters || !has_fields;
            let stays = if is_tie { is_in_leading_list } else { 2 * holders > voters };
            let mut inner: Vec<_> =
                by_say.iter().zip(readings).map(|(ballot, row)| ballot.on(row).counting_if(row.is_some())).collect();
            inner.sort_by_key(|ballot| ballot.answer);
            let trail = trail.index(items.len());
            let stays = self.contests.favourite(&inner, true).map_or(stays, |favourite| favourite.node.is_some());
            if stays && inner.iter().any(|ballot| ballot.counts) {
                if holders < voters {
                    self.contests.note(&inner, &trail, Subject::KeptRow);
                }
                items.extend(self.row(&mut inner, &trail));
                lost_here = 0;
            } else if has_fields {
                self.contests.note(&inner, &trail, Subject::LostRow(lost_here));
                lost_here += 1;
                inner.retain(|ballot| ballot.node.is_some());
                self.dispute(&inner, &trail, true);
            }
        }
        Json::Array(items)
    }

    fn row<'a>(&mut self, ballots: &mut [Ballot<'a>], trail: &Trail<'a>) -> Option<Json<'static>> {
        let mut readings = ballots.iter().filter_map(|ballot| ballot.node);
        let first = readings.next()?;
        if first.has_members() && readings.any(|other| other.digest != first.digest) {
            ballots::keep_alike_readings(ballots);
        }
        self.part(ballots, trail)
    }

    fn dispute(&mut self, losers: &[Ballot<'_>], trail: &Trail<'_>, is_lost_row: bool) {
        let mut rivals: Vec<(Option<&Node<'_>>, Rival)> = Vec::new();
        for loser in losers {
            let is_same = |other: Option<&Node<'_>>| match (other, loser.stated()) {
                // The readings of a lost row are one row.
                _ if is_lost_row => true,
                (Some(other), Some(own)) => other.is_same(own),
                (other, own) => other.is_none() && own.is_none(),
            };
            let position = rivals.iter().position(|(node, _)| is_same(*node)).unwrap_or_else(|| {
                let is_refused = loser.node.is_some_and(|node| node.is_refused);
                let rival = loser.stated().map_or_else(|| Rival { is_refused, ..Rival::default() }, Node::as_rival);
                rivals.push((loser.stated(), rival));
                rivals.len() - 1
            });
            rivals[position].1.answers.push(loser.answer);
        }
        for (_, rival) in rivals {
            self.assembly.answer.findings.push(Finding { is_lost_row, ..Finding::disputed(trail.pointer(), rival) });
        }
    }
}

/// The length that most answers give.
fn tuple_length(ballots: &[Ballot<'_>]) -> usize {
    let length = |ballot: Ballot<'_>| ballot.node.map_or(0, |tuple| tuple.children.len());
    ballots::plurality(ballots.iter().copied(), |ours, theirs| length(ours) == length(theirs), |_| ()).map_or(0, length)
}

fn is_empty(value: &Json<'_>) -> bool {
    value.is_null() || value.is_container() && value.children().all(is_empty)
}
