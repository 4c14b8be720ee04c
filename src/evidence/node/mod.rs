//! A value made ready for comparing: each part with its shape, a digest of its meaning, and what is known about it.
//!
//! Scalars are the same if their [`Meaning`] is. Null, blank text and an absent member are the same.

mod build;
mod labels;

use std::ops::Range;

use indexmap::IndexMap;

pub use build::{NodeBuilder, Purpose};
pub use labels::wanted_by;

use crate::base::json::{Json, unescape_pointer_step};
use crate::base::path::{Link, Step};
use crate::base::span::Span;
use crate::base::{limits, work};
use crate::grounding::{Found, Grounded, Meaning};
use crate::reply::check::{Answer, Confidence, Finding, Reason, Rival};
use crate::schema::plan::Shape;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// Null, or blank text.
    Blank,
    /// Any other scalar, but for generated text.
    Field,
    Generated,
    Object,
    /// An array whose items are told apart by their position.
    Tuple,
    /// An array whose order does not count.
    List,
    /// A label that cannot be read as its field's type.
    Unreadable,
}

pub struct Node<'a> {
    pub value: &'a Json<'a>,
    pub kind: NodeKind,
    /// In its container.
    pub link: Link<'a>,
    /// Past references and unions. None where the schema says nothing.
    pub shape: Option<&'a Shape<'a>>,
    pub children: Vec<Node<'a>>,
    /// The fields that it fills, itself included.
    pub fields: usize,
    meaning: Meaning,
    /// Values that are the same have the same digest, if they stand at the same field. That of an object is the sum of its members'.
    pub digest: u64,
    /// Equal for the same field of every row.
    pub column: u64,
    /// The answer or piece that it is from.
    pub witness: usize,
    /// Its position among the parts of its value, in the order in which they start.
    pub ordinal: u32,
    pub grounded: Option<&'a Grounded>,
    pub confidence: Option<&'a Confidence>,
    pub findings: Vec<Attached<'a>>,
    /// It or a part of it has a finding.
    pub has_findings: bool,
    /// The schema, the source or the caller's type refused it.
    pub is_refused: bool,
    /// It is what the schema gives an absent member.
    pub is_default: bool,
}

/// A finding at the node that it is about. One about what the value lacks is at the container.
#[derive(Clone, Copy)]
pub struct Attached<'a> {
    pub finding: &'a Finding,
    /// The pointer from the node on.
    pub rest: &'a str,
}

impl<'a> Node<'a> {
    /// Puts all that is known about an answer at the parts of its value.
    fn attach(&mut self, answer: &'a Answer<'a>) {
        for grounded in answer.grounding.iter().flatten() {
            if let Some(part) = self.part_mut(&grounded.loc.0[1..]) {
                part.grounded = Some(grounded);
            }
        }
        for problem in answer.refusals.iter().flat_map(|refusal| &refusal.detail) {
            // What is said of the whole, as by a rule between fields, is said of no one field.
            let is_of_part = problem.loc.is_inside_output() || !self.is_container();
            if is_of_part && let Some(part) = self.part_mut(problem.loc.0.get(1..).unwrap_or_default()) {
                part.is_refused = true;
            }
        }
        for confidence in answer.confidence.iter().flatten() {
            if let (part, "") = self.nearest_mut(&confidence.pointer, |_| {}) {
                part.confidence = Some(confidence);
            }
        }
        for finding in &answer.findings {
            // Another row stands at the index of a lost one.
            let container = finding.pointer.rfind('/').filter(|_| finding.is_lost_row);
            let reached = &finding.pointer[..container.unwrap_or(finding.pointer.len())];
            let (part, rest) = self.nearest_mut(reached, |passed| passed.has_findings = true);
            part.findings.push(Attached { finding, rest: &finding.pointer[reached.len() - rest.len()..] });
        }
    }

    fn part_mut(&mut self, steps: &[Step]) -> Option<&mut Self> {
        work::charge(4 * steps.len() as u64);
        steps.iter().try_fold(self, |node, step| {
            let position = match step {
                Step::Name(name) => node.value.as_object()?.position(name)?,
                Step::Index(index) => *index,
            };
            node.children.get_mut(position)
        })
    }

    /// The deepest part on the way of a pointer, and what is left of that. `pass` sees each part on the way.
    fn nearest_mut<'p>(&mut self, pointer: &'p str, pass: impl Fn(&mut Self)) -> (&mut Self, &'p str) {
        work::charge(10);
        pass(self);
        let step = pointer.split('/').nth(1);
        let position = step.and_then(|step| match self.value {
            Json::Object(members) => members.position(&unescape_pointer_step(step)),
            _ => step.parse().ok().filter(|index| *index < self.children.len()),
        });
        match step.zip(position) {
            Some((step, position)) => self.children[position].nearest_mut(&pointer[1 + step.len()..], pass),
            None => (self, pointer),
        }
    }

    /// The shape that this list's items are declared with.
    pub fn item_slot(&self) -> Option<&'a Shape<'a>> {
        self.shape?.as_array()?.item.as_ref()
    }

    /// Of an item, in its list.
    pub fn index(&self) -> usize {
        if let Link::Index(index) = self.link { index } else { 0 }
    }

    pub fn is_container(&self) -> bool {
        matches!(self.kind, NodeKind::Object | NodeKind::Tuple | NodeKind::List)
    }

    /// An object or a tuple.
    pub fn has_members(&self) -> bool {
        matches!(self.kind, NodeKind::Object | NodeKind::Tuple)
    }

    pub fn member(&self, link: Link<'_>) -> Option<&Self> {
        work::charge(1 + self.children.len() as u64 / 4);
        self.children.iter().find(|child| child.link == link)
    }

    pub fn found(&self) -> Option<&'a Found> {
        self.grounded?.found.as_ref()
    }

    /// Where this scalar stands in the source, in bytes.
    pub fn place(&self) -> Option<Range<usize>> {
        Some(self.found()?.span.bytes())
    }

    /// It was looked for in the source, and is not there.
    pub fn is_missing(&self) -> bool {
        self.grounded.is_some_and(|grounded| grounded.found.is_none())
    }

    pub fn has_unreadable_part(&self) -> bool {
        work::charge(1);
        self.kind == NodeKind::Unreadable || self.children.iter().any(Self::has_unreadable_part)
    }

    pub fn has_finding(&self, reason: Reason) -> bool {
        self.findings.iter().any(|attached| attached.rest.is_empty() && attached.finding.reason == reason)
    }

    /// Calls `visit` for each scalar in it that is not blank.
    pub fn for_each_scalar(&'a self, visit: &mut impl FnMut(&'a Self)) {
        work::charge(1);
        match self.kind {
            NodeKind::Field | NodeKind::Generated => visit(self),
            _ => self.children.iter().for_each(|child| child.for_each_scalar(visit)),
        }
    }

    /// Whether two values of the same field are the same. The order of a list's items does not count.
    pub fn is_same(&self, other: &Self) -> bool {
        work::charge(1);
        if self.digest != other.digest || self.fields != other.fields {
            return false;
        }
        match (self.kind, other.kind) {
            (NodeKind::Field, NodeKind::Field) => self.meaning.is_same(other.meaning),
            _ if self.fields == 0 => true,
            (NodeKind::List, NodeKind::List) => {
                self.items_by_digest().iter().zip(other.items_by_digest()).all(|(ours, theirs)| ours.is_same(theirs))
            }
            _ => side_by_side(&[Some(self), Some(other)]).iter().all(|member| match member.nodes[..] {
                [Some(ours), Some(theirs)] if ours.fields > 0 => ours.is_same(theirs),
                _ => true,
            }),
        }
    }

    fn items_by_digest(&self) -> Vec<&Self> {
        work::charge(4 * self.children.len() as u64);
        let mut items: Vec<_> = self.children.iter().filter(|item| item.fields > 0).collect();
        items.sort_by_key(|item| item.digest);
        items
    }

    /// This value as what some answer has in place of another.
    pub fn as_rival(&self) -> Rival {
        let mut reasons: Vec<_> = [Reason::OutOfPlace, Reason::Repeated, Reason::Unlikely]
            .into_iter()
            .filter(|reason| self.has_finding(*reason))
            .collect();
        if self.is_missing() {
            reasons.insert(0, Reason::Missing);
        }
        Rival {
            value: self.value.clone().into_owned(),
            found: self.found().cloned().or_else(|| self.found_as_row()),
            reasons,
            probability: self.confidence.map(|confidence| confidence.probability),
            is_refused: self.is_refused,
            ..Rival::default()
        }
    }

    /// From the first to the last of its values that stand together, leaving out those from a heading.
    fn found_as_row(&self) -> Option<Found> {
        let mut places: Vec<_> =
            self.children.iter().filter_map(Node::found).filter(|found| !found.is_out_of_place).collect();
        places.sort_by_key(|found| found.span.start);
        let last = *places.last()?;
        let is_near = |found: &&&Found| last.span.bytes().start - found.span.bytes().start < limits::ROW_BYTES;
        let first = places.iter().find(is_near)?;
        Some(Found { span: Span { start: first.span.start, end: last.span.end }, exact: false, ..last.clone() })
    }
}

/// One member, as each of several objects or tuples has it.
pub struct SharedMember<'a> {
    /// As the first of them names it.
    pub link: Link<'a>,
    pub nodes: Vec<Option<&'a Node<'a>>>,
}

/// In the order in which the members first come. What is no object or tuple has none.
pub fn side_by_side<'n>(holders: &[Option<&'n Node<'n>>]) -> Vec<SharedMember<'n>> {
    let mut members = IndexMap::<u64, SharedMember<'n>, foldhash::fast::RandomState>::default();
    for (position, holder) in holders.iter().enumerate() {
        for child in holder.iter().filter(|holder| holder.has_members()).flat_map(|holder| &holder.children) {
            work::charge(8 + holders.len() as u64 / 4);
            let new = || SharedMember { link: child.link, nodes: vec![None; holders.len()] };
            members.entry(child.column).or_insert_with(new).nodes[position] = Some(child);
        }
    }
    members.into_values().collect()
}
