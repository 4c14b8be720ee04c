//! An answer that is put together from parts of others. Each part brings its place in the source and its confidence along.

use super::node::Node;
use crate::base::json::{Json, Object};
use crate::base::path::{Link, Path, Trail};
use crate::base::work;
use crate::grounding::Grounded;
use crate::reply::check::{Answer, Confidence, RepairSource};

/// All of the new answer but its value, which the caller builds in order from what [`take`](Self::take) gives.
#[derive(Default)]
pub struct Assembly {
    pub answer: Answer<'static>,
}

impl Assembly {
    /// A copy of a part, which will stand at `trail`.
    pub fn take<'a>(&mut self, node: &Node<'a>, trail: &Trail<'a>) -> Json<'static> {
        self.note_evidence(node, trail);
        node.value.clone().into_owned()
    }

    fn note_evidence<'a>(&mut self, node: &Node<'a>, trail: &Trail<'a>) {
        work::charge(5);
        if node.is_repeated {
            self.note_repeated(trail);
        }
        if let Some(Grounded { found, near, page, .. }) = node.grounded {
            let grounded = Grounded { loc: trail.into(), found: found.clone(), near: near.clone(), page: *page };
            self.answer.grounding.get_or_insert_default().push(grounded);
        }
        if let Some(confidence) = node.confidence {
            self.answer
                .confidence
                .get_or_insert_default()
                .push(Confidence { pointer: Path::from(trail).pointer(), ..*confidence });
        }
        for child in &node.children {
            self.note_evidence(child, &trail.step(child.link));
        }
    }

    pub fn note_repeated(&mut self, trail: &Trail<'_>) {
        let path = Path::from(trail);
        if self.answer.repeated_items.last() != Some(&path) {
            self.answer.repeated_items.push(path);
        }
    }

    /// The repairs of one of the answers are those of the whole too. `source` says which it is.
    pub fn add_repairs(&mut self, other: &Answer<'_>, source: RepairSource) {
        self.answer.truncated |= other.truncated;
        for (index, repair) in other.repairs.0.iter().enumerate() {
            let piece = source.piece.or(other.repair_sources.get(index).and_then(|own| own.piece));
            self.answer.repairs.0.push(repair.clone());
            self.answer.repair_sources.push(RepairSource { piece, ..source });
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
