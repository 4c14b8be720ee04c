//! An answer that is put together from parts of others. Each part brings along its place in the source, its confidence, and
//! all that was found against it.

use super::node::{Attached, Node};
use crate::base::json::{Json, Object};
use crate::base::path::{Link, Path, Trail};
use crate::base::problem::Code;
use crate::base::work;
use crate::grounding::Grounded;
use crate::reply::check::{Answer, Confidence, Detail, Finding, Reason, RepairSource};

/// All of the new answer but its value, which the caller builds in order from what [`take`](Self::take) gives.
#[derive(Default)]
pub struct Assembly {
    pub answer: Answer<'static>,
    /// The parts are of whole answers, and a rival from one of their pieces or attempts is to name its answer.
    pub is_of_answers: bool,
    /// Where a part was taken that its own answer was refused for.
    pub refused_places: Vec<Path>,
}

impl Assembly {
    /// A copy of a part, which will stand at `trail`.
    pub fn take<'a>(&mut self, node: &Node<'a>, trail: &Trail<'a>) -> Json<'static> {
        self.note_places(node, trail);
        self.keep_all_findings(node, trail);
        node.value.clone().into_owned()
    }

    fn note_places<'a>(&mut self, node: &Node<'a>, trail: &Trail<'a>) {
        work::charge(5);
        if node.is_refused {
            self.refused_places.push(trail.into());
        }
        if let Some(grounded) = node.grounded {
            work::charge(40);
            let moved = Grounded {
                loc: trail.into(),
                found: grounded.found.clone(),
                near: grounded.near.clone(),
                page: grounded.page,
            };
            self.answer.grounding.get_or_insert_default().push(moved);
        }
        if let Some(confidence) = node.confidence {
            self.answer.confidence.get_or_insert_default().push(Confidence { pointer: trail.pointer(), ..*confidence });
        }
        for child in &node.children {
            self.note_places(child, &trail.step(child.link));
        }
    }

    /// For a reading whose parts stand where those of the taken one do.
    pub fn keep_all_findings<'a>(&mut self, node: &Node<'a>, trail: &Trail<'a>) {
        if !node.has_findings {
            return;
        }
        self.keep_findings(node, trail, |_| true);
        work::charge(node.children.len() as u64);
        for child in node.children.iter().filter(|child| child.has_findings) {
            self.keep_all_findings(child, &trail.step(child.link));
        }
    }

    /// Those of a reading itself, and not of its parts.
    pub fn keep_findings(&mut self, node: &Node<'_>, trail: &Trail<'_>, is_kept: impl Fn(Reason) -> bool) {
        for Attached { finding, rest } in node.findings.iter().filter(|attached| is_kept(attached.finding.reason)) {
            let mut detail = finding.detail.clone();
            if let (Detail::Rival(rival), true) = (&mut detail, self.is_of_answers) {
                rival.answers = vec![node.witness];
            }
            let moved = Finding::new(trail.pointer() + rest, finding.reason, detail);
            self.answer.findings.push(Finding { is_lost_row: finding.is_lost_row, ..moved });
        }
    }

    pub fn note(&mut self, trail: &Trail<'_>, reason: Reason) {
        self.answer.findings.push(Finding::new(trail.pointer(), reason, Detail::None));
    }

    /// What one of the answers says of itself holds for the whole too: its repairs and its warnings. `source` says which it is.
    pub fn add_notes(&mut self, other: &Answer<'_>, source: RepairSource) {
        self.answer.truncated |= other.truncated;
        self.answer.rowless.extend(other.rowless.iter().cloned());
        for (index, repair) in other.repairs.0.iter().enumerate() {
            let piece = source.piece.or(other.repair_sources.get(index).and_then(|own| own.piece));
            self.answer.repairs.0.push(repair.clone());
            self.answer.repair_sources.push(RepairSource { piece, ..source });
        }
        let is_refused = |code| other.refusals.iter().any(|refusal| refusal.has(code));
        for warning in other.warnings.as_slice() {
            // Those on the source are given anew, for the whole. A refused guess is not taken.
            if matches!(warning.code, Code::OutOfPlace | Code::NothingToGround | Code::NotLookedFor)
                || is_refused(warning.code)
            {
                continue;
            }
            let moved = match source {
                RepairSource { answer: Some(index), .. } => warning.clone().inside("answers", index),
                RepairSource { piece: Some(index), .. } => warning.clone().inside("pieces", index),
                _ => warning.clone(),
            };
            self.answer.warnings.extend_with_new([moved]);
        }
    }
}

/// An object of these members, or for indices a tuple.
pub fn container(members: Vec<(Link<'_>, Json<'static>)>, like: &Node<'_>) -> Json<'static> {
    if like.value.as_array().is_some() {
        return Json::Array(members.into_iter().map(|(_, item)| item).collect());
    }
    let named = members.into_iter().filter_map(|(link, member)| match link {
        Link::Name(name) => Some((name.to_owned().into(), member)),
        Link::Index(_) => None,
    });
    Json::Object(Object::new(named.collect()))
}
