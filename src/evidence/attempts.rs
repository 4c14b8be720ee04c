//! What a retry changed. Told that its total does not add up, a model may write the subtotal in its place. So the earlier
//! value stays as a rival, unless the source lacks it or the retry was about that very field.

use foldhash::HashSet;

use super::node::{Node, NodeBuilder, NodeKind, Purpose, side_by_side};
use super::vote::rows::{self, AlignedRow};
use crate::base::json::Json;
use crate::base::path::Trail;
use crate::reply::check::{Answer, Detail, Finding, Rival, Witness};
use crate::schema::plan::Walker;

/// `attempts` are the refused answers that had a value, each with its number.
pub fn changes(walker: Option<Walker<'_>>, latest: &Answer<'_>, attempts: &[(usize, Answer<'_>)]) -> Vec<Finding> {
    let mut findings = Vec::new();
    if attempts.is_empty() {
        return findings;
    }
    let root = NodeBuilder::new(walker, Purpose::Vote).of_answer(latest, 0);
    for (number, attempt) in attempts.iter().filter(|(_, attempt)| attempt.tool_name() == latest.tool_name()) {
        let earlier = NodeBuilder::new(walker, Purpose::Vote).of_answer(attempt, *number);
        compare(&earlier, Some(&root), &Trail::new("output"), &mut findings);
    }
    findings
}

/// Where the remnant of an answer that was left out of the vote says something else. What it lacks says nothing.
pub fn objections(walker: Option<Walker<'_>>, voted: &Answer<'_>, number: usize, remnant: &Json<'_>) -> Vec<Finding> {
    let remnant = Answer { value: remnant.clone(), callee: voted.callee.clone(), ..Answer::default() };
    let mut findings = changes(walker, voted, &[(number, remnant)]);
    for finding in &mut findings {
        if let Detail::Rival(rival) = &mut finding.detail {
            (rival.answers, rival.witness) = (vec![number], Witness::Answer);
        }
    }
    findings
}

fn compare<'a>(earlier: &'a Node<'a>, latest: Option<&'a Node<'a>>, trail: &Trail<'a>, findings: &mut Vec<Finding>) {
    if earlier.fields == 0 || latest.is_some_and(|latest| latest.is_same(earlier)) {
        return;
    }
    let latest_of_kind = latest.filter(|latest| latest.kind == earlier.kind);
    match (earlier.kind, latest_of_kind) {
        (NodeKind::List, Some(latest)) => compare_rows(earlier, latest, trail, findings),
        (NodeKind::Object | NodeKind::Tuple, Some(latest)) => {
            for member in side_by_side(&[Some(latest), Some(earlier)]) {
                // A name that the schema does not know is no field.
                if let Some(part) = member.nodes[1].filter(|part| part.shape.is_some() || earlier.shape.is_none()) {
                    compare(part, member.nodes[0], &trail.step(member.link), findings);
                }
            }
        }
        // Another wrapping of the same value, such as a list of one item, changes nothing.
        (_, None) if latest.is_some_and(|latest| latest.fields > 0) && earlier.is_refused => {}
        // A closing answer names rows by their positions, and those may have changed.
        (NodeKind::Object, None) if latest.is_some_and(|latest| latest.kind == NodeKind::List) => {}
        _ if still_stands(earlier) => findings.push(dispute(earlier, trail)),
        _ => {}
    }
}

fn compare_rows<'a>(earlier: &'a Node<'a>, latest: &'a Node<'a>, trail: &Trail<'a>, findings: &mut Vec<Finding>) {
    let kept: HashSet<_> = latest.children.iter().map(|row| row.digest).collect();
    let mut next_index = 0;
    for AlignedRow { readings } in rows::aligned(&[&latest.children, &earlier.children]) {
        match readings[..] {
            [Some(row), Some(before)] => compare(before, Some(row), &trail.step(row.link), findings),
            // To drop the second of two equal rows, as `uniqueItems` asks, changes nothing.
            [None, Some(dropped)]
                if still_stands(dropped) && !(earlier.is_refused && kept.contains(&dropped.digest)) =>
            {
                findings.push(Finding { is_lost_row: true, ..dispute(dropped, &trail.index(next_index)) });
            }
            _ => {}
        }
        next_index += usize::from(readings[0].is_some());
    }
}

/// Whether an earlier value is still evidence: the source holds it, or could not be asked and the value itself was not refused.
fn still_stands<'a>(earlier: &'a Node<'a>) -> bool {
    let mut stands = false;
    earlier.for_each_scalar(&mut |scalar| {
        let is_unchallenged = scalar.grounded.is_none() && !scalar.is_refused && !earlier.is_refused;
        stands |= scalar.fields > 0 && (scalar.found().is_some_and(|found| !found.is_out_of_place) || is_unchallenged);
    });
    stands
}

fn dispute(earlier: &Node<'_>, trail: &Trail<'_>) -> Finding {
    Finding::disputed(
        trail.pointer(),
        Rival { answers: vec![0], witness: Witness::Attempt(earlier.witness), ..earlier.as_rival() },
    )
}
