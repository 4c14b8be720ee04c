//! What each answer has at one place, and which of them wins.

use crate::base::work;
use crate::evidence::node::{Node, NodeKind};
use crate::evidence::pairing::Features;

#[derive(Clone, Copy)]
pub struct Ballot<'a> {
    pub answer: usize,
    pub node: Option<&'a Node<'a>>,
    /// An answer that lacks a row, or has another variant, has no say on what is in it. Nor has one on a field that it was
    /// refused for. It still disputes it.
    pub counts: bool,
}

impl<'a> Ballot<'a> {
    /// The same answer's ballot on a part.
    pub fn on(self, node: Option<&'a Node<'a>>) -> Self {
        Self { node, counts: self.counts && !node.is_some_and(|node| node.is_refused), ..self }
    }

    pub fn counting_if(self, has_say: bool) -> Self {
        Self { counts: self.counts && has_say, ..self }
    }

    /// None if it says nothing here.
    pub fn stated(self) -> Option<&'a Node<'a>> {
        self.node.filter(|node| node.digest != 0)
    }

    /// Whether the two say the same of this place. For containers that is only their kind: what is in them is voted on later.
    pub fn agrees(self, other: Self) -> bool {
        match (self.stated(), other.stated()) {
            (None, None) => true,
            (Some(ours), Some(theirs)) if ours.kind != theirs.kind => false,
            (Some(ours), Some(theirs)) if ours.is_container() => {
                ours.shape.map(std::ptr::from_ref) == theirs.shape.map(std::ptr::from_ref)
            }
            (Some(ours), Some(theirs)) => ours.kind == NodeKind::Generated || ours.is_same(theirs),
            _ => false,
        }
    }

    /// Whether the two are written alike, letter for letter.
    pub fn is_spelt_as(self, other: Self) -> bool {
        self.node.map(|node| node.value) == other.node.map(|node| node.value)
    }

    fn support_in_source(self, may_be_blank: bool) -> SourceSupport {
        match self.node.and_then(Node::found) {
            None => SourceSupport::None,
            // Else a debit that one answer gives as a credit would stand in both fields of the row.
            Some(found) if found.is_out_of_place && may_be_blank => SourceSupport::OfAnotherField,
            Some(found) if found.is_out_of_place => SourceSupport::Elsewhere,
            Some(_) => SourceSupport::InPlace,
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SourceSupport {
    OfAnotherField,
    None,
    Elsewhere,
    InPlace,
}

/// Of the candidates that count, the one that the most are `alike` with. Of those the best by `merit`, and then the earliest.
pub fn plurality<'a, M: Ord>(
    candidates: impl DoubleEndedIterator<Item = Ballot<'a>> + Clone,
    alike: impl Fn(Ballot<'a>, Ballot<'a>) -> bool,
    merit: impl Fn(Ballot<'a>) -> M,
) -> Option<Ballot<'a>> {
    let voters = candidates.filter(|ballot| ballot.counts);
    let support = |candidate: Ballot<'a>| {
        voters.clone().inspect(|_| work::charge(1)).filter(|other| alike(candidate, *other)).count()
    };
    voters.clone().rev().max_by_key(|candidate| (support(*candidate), merit(*candidate)))
}

/// The value that most give. A tie goes to one that the source holds. Equal values then vote on their spelling.
pub fn winning_value<'a>(ballots: &[Ballot<'a>]) -> Option<Ballot<'a>> {
    let may_be_blank = ballots.iter().any(|ballot| ballot.counts && ballot.stated().is_none());
    let winner = plurality(ballots.iter().copied(), Ballot::agrees, |ballot| ballot.support_in_source(may_be_blank))?;
    if winner.stated().is_none_or(|node| node.kind != NodeKind::Field) {
        return Some(winner);
    }
    let equals = ballots.iter().copied().filter(|ballot| winner.agrees(*ballot));
    plurality(equals, Ballot::is_spelt_as, |ballot| ballot.node.and_then(Node::found).map(|found| found.exact))
}

/// The list that more than half of the answers give whole, in the order that most of those give.
pub fn majority_list<'a>(ballots: &[Ballot<'a>]) -> Option<Ballot<'a>> {
    let has_same_rows = |ours: Ballot<'a>, theirs: Ballot<'a>| match (ours.stated(), theirs.stated()) {
        (Some(ours), Some(theirs)) => ours.is_same(theirs),
        (ours, theirs) => ours.is_none() && theirs.is_none(),
    };
    let has_same_order = |ours: Ballot<'a>, theirs: Ballot<'a>| {
        let digests =
            |ballot: Ballot<'a>| ballot.node.into_iter().flat_map(|list| &list.children).map(|row| row.digest);
        digests(ours).inspect(|_| work::charge(1)).eq(digests(theirs))
    };
    let voters = ballots.iter().copied().filter(|ballot| ballot.counts);
    let leader = plurality(voters.clone(), has_same_rows, |_| ())?;
    let equals: Vec<_> = voters.clone().filter(|ballot| has_same_rows(leader, *ballot)).collect();
    if 2 * equals.len() <= voters.count() {
        return None;
    }
    plurality(equals.into_iter(), has_same_order, |_| ())
}

/// Leaves a say on a row's fields to the readings that mostly agree with its likeliest one. To mix the others in would build a
/// row that nobody wrote.
pub fn keep_alike_readings(ballots: &mut [Ballot<'_>]) {
    let features: Vec<_> = ballots
        .iter()
        .map(|ballot| ballot.node.filter(|_| ballot.counts).map(Features::of).unwrap_or_default())
        .collect();
    let merit = |position: &usize| {
        let others = (0..ballots.len()).filter(|other| other != position);
        let agreement: usize = others.map(|other| features[*position].shared(&features[other])).sum();
        let missing =
            ballots[*position].node.map_or(0, |row| row.children.iter().filter(|field| field.is_missing()).count());
        (ballots[*position].counts, agreement, std::cmp::Reverse(missing))
    };
    let Some(likeliest) = (0..ballots.len()).rev().max_by_key(merit) else { return };
    for (ballot, own) in ballots.iter_mut().zip(&features) {
        ballot.counts &= 2 * own.shared(&features[likeliest]) >= own.weight().min(features[likeliest].weight());
    }
}
