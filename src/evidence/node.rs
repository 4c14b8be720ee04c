//! A value made ready for comparing: each part with its shape, a digest of its meaning, and what is known about it.
//!
//! Strings are the same as grounding's `normalized` has it, numbers by value, and a date by its day. Null, blank text and
//! an absent member are the same. Nothing goes by likeness.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::base::json::{Decimal, Json, is_number};
use crate::base::path::Link;
use crate::base::work;
use crate::grounding::{Canonical, Grounded};
use crate::reply::check::{Answer, Confidence};
use crate::schema::plan::{Kind, Scalar, Shape, Walker};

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
    /// Values that are the same have the same digest, if they stand at the same field. That of an object is the sum of its members'.
    pub digest: u64,
    /// Equal for the same field of every row.
    pub column: u64,
    /// The answer or piece that it is from.
    pub witness: usize,
    pub grounded: Option<&'a Grounded>,
    pub confidence: Option<&'a Confidence>,
    /// Its answer has it more often than the source.
    pub is_repeated: bool,
}

/// The members of several objects or tuples: for each name, what each of them has.
pub type SideBySide<'a> = IndexMap<Link<'a>, Vec<Option<&'a Node<'a>>>, foldhash::fast::RandomState>;

impl<'a> Node<'a> {
    pub fn of_value(walker: Option<Walker<'a>>, value: &'a Json<'a>) -> Self {
        NodeBuilder { walker, ..NodeBuilder::default() }.root(value)
    }

    pub fn of_answer(walker: Option<Walker<'a>>, answer: &'a Answer<'a>, witness: usize) -> Self {
        let value = &answer.value;
        let mut builder = NodeBuilder { walker, witness, ..NodeBuilder::default() };
        for grounded in answer.grounding.iter().flatten() {
            builder.grounded.extend(value.at_path(&grounded.loc).map(|part| (part.address(), grounded)));
        }
        for confidence in answer.confidence.iter().flatten() {
            work::charge(10);
            builder.confidence.extend(value.at(&confidence.pointer).map(|part| (part.address(), confidence)));
        }
        builder.repeated =
            answer.repeated_items.iter().filter_map(|path| Some(value.at_path(path)?.address())).collect();
        builder.root(value)
    }

    /// A value read as one more item of this list.
    pub fn as_item(&self, walker: Option<Walker<'a>>, value: &'a Json<'a>) -> Self {
        let builder = NodeBuilder { walker, ..NodeBuilder::default() };
        builder.node(value, Link::Index(0), self.item_slot(), digest_of(self.column))
    }

    /// The shape that this list's items are declared with.
    pub fn item_slot(&self) -> Option<&'a Shape<'a>> {
        self.shape?.as_array()?.item.as_ref()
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

    /// Where this scalar stands in the source, in bytes.
    pub fn place(&self) -> Option<Range<usize>> {
        Some(self.grounded?.found.as_ref()?.span.bytes())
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
            (NodeKind::Field, NodeKind::Field) => self.value == other.value || self.is_other_spelling(other),
            _ if self.fields == 0 => true,
            (NodeKind::List, NodeKind::List) => {
                let [ours, theirs] = [self, other].map(|list| {
                    let mut items: Vec<_> = list.children.iter().filter(|item| item.fields > 0).collect();
                    items.sort_by_key(|item| item.digest);
                    items
                });
                ours.iter().zip(theirs).all(|(ours, theirs)| ours.is_same(theirs))
            }
            _ => side_by_side([Some(self), Some(other)]).values().all(|pair| match pair[..] {
                [Some(ours), Some(theirs)] if ours.fields > 0 => ours.is_same(theirs),
                _ => true,
            }),
        }
    }

    /// The digest is coarser than sameness, since sameness is not transitive: a date is any time on its day, and 1.5 is
    /// both "1.5" and "1.50". This tells apart two strings with one digest.
    fn is_other_spelling(&self, other: &Self) -> bool {
        let (Json::String(ours), Json::String(theirs)) = (self.value, other.value) else { return true };
        match self.shape.map(|shape| &shape.kind) {
            Some(Kind::Scalar(scalar)) if matches!(**scalar, Scalar::Number { .. }) => true,
            // Two options are two, however alike.
            Some(Kind::Values(values))
                if [self, other].iter().all(|node| values.options.iter().any(|option| option.value == *node.value)) =>
            {
                false
            }
            _ => Canonical::of(ours).zip(Canonical::of(theirs)).is_some_and(|(ours, theirs)| ours.is_same(&theirs)),
        }
    }
}

/// In the order in which the names first come. What is no object or tuple has no members.
pub fn side_by_side<'n>(
    nodes: impl IntoIterator<Item = Option<&'n Node<'n>>, IntoIter: ExactSizeIterator>,
) -> SideBySide<'n> {
    let nodes = nodes.into_iter();
    let (count, mut members) = (nodes.len(), SideBySide::default());
    for (position, node) in nodes.enumerate() {
        for child in node.iter().filter(|node| node.has_members()).flat_map(|node| &node.children) {
            work::charge(6 + count as u64 / 8);
            members.entry(child.link).or_insert_with(|| vec![None; count])[position] = Some(child);
        }
    }
    members
}

fn digest_of(parts: impl Hash) -> u64 {
    FixedState::default().hash_one(parts)
}

#[derive(Default)]
struct NodeBuilder<'a> {
    walker: Option<Walker<'a>>,
    witness: usize,
    /// Each by the address of its part of the value.
    grounded: HashMap<usize, &'a Grounded>,
    confidence: HashMap<usize, &'a Confidence>,
    repeated: HashSet<usize>,
}

impl<'a> NodeBuilder<'a> {
    fn root(&self, value: &'a Json<'a>) -> Node<'a> {
        self.node(value, Link::Index(0), self.walker.map(Walker::root), 0)
    }

    fn node(&self, value: &'a Json<'a>, link: Link<'a>, slot: Option<&'a Shape<'a>>, column: u64) -> Node<'a> {
        work::charge(25);
        let shape = self.walker.zip(slot).map(|(walker, slot)| walker.shape_of(slot, value));
        let mut node = Node {
            value,
            kind: NodeKind::Blank,
            link,
            shape,
            children: Vec::new(),
            fields: 0,
            digest: 0,
            column,
            witness: self.witness,
            grounded: self.grounded.get(&value.address()).copied(),
            confidence: self.confidence.get(&value.address()).copied(),
            is_repeated: self.repeated.contains(&value.address()),
        };
        if value.is_container() {
            self.add_children(&mut node);
        } else if let Some(meaning) = meaning(value) {
            let is_generated = shape.is_some_and(Shape::is_generated);
            node.kind = if is_generated { NodeKind::Generated } else { NodeKind::Field };
            (node.fields, node.digest) = (usize::from(!is_generated), digest_of((column, meaning)));
        }
        node
    }

    fn add_children(&self, node: &mut Node<'a>) {
        if let Json::Array(items) = node.value {
            let array = node.shape.and_then(Shape::as_array);
            let is_tuple = array.is_some_and(|array| !array.prefix.is_empty());
            node.kind = if is_tuple { NodeKind::Tuple } else { NodeKind::List };
            for (index, item) in items.iter().enumerate() {
                let column = if is_tuple { digest_of((node.column, index)) } else { digest_of(node.column) };
                node.children.push(self.node(
                    item,
                    Link::Index(index),
                    array.and_then(|array| array.slot(index).shape()),
                    column,
                ));
            }
        } else {
            node.kind = NodeKind::Object;
            for (name, member) in node.value.members() {
                let slot = self.walker.zip(node.shape).and_then(|(walker, shape)| walker.member(shape, name).shape());
                node.children.push(self.node(member, Link::Name(name), slot, digest_of((node.column, name))));
            }
        }
        node.fields = node.children.iter().map(|child| child.fields).sum();
        // Generated text counts only where there is nothing else to tell two rows apart.
        for child in node.children.iter().filter(|child| child.digest != 0 && (child.fields > 0 || node.fields == 0)) {
            // Without the mixing, two rows could trade values and leave the sum as it was.
            let part = if node.kind == NodeKind::List { digest_of(child.digest) } else { child.digest };
            node.digest = node.digest.wrapping_add(part);
        }
    }
}

/// None for a blank.
fn meaning(scalar: &Json<'_>) -> Option<u64> {
    Some(match scalar {
        Json::Bool(flag) => digest_of(flag),
        Json::Number(digits) => digest_of(Decimal::new(digits)),
        Json::String(text) if is_number(text.trim()) => digest_of(Decimal::new(text.trim())),
        Json::String(text) => match Canonical::of(text)? {
            Canonical::DateTime(day, ..) => digest_of(Canonical::Date(day)),
            other => digest_of(other),
        },
        _ => return None,
    })
}
