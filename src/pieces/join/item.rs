//! One item of a joined list, and the ways in which two readings can be of the same item.

use std::ops::Range;

use crate::base::work;
use crate::evidence::node::{Node, NodeKind, side_by_side};

/// The place of one of an item's values.
#[derive(Clone, PartialEq, Eq)]
pub struct Landmark {
    pub bytes: Range<usize>,
    /// The value is in one of the item's own lists.
    pub is_in_rows: bool,
}

pub struct JoinedItem<'a> {
    pub readings: Vec<&'a Node<'a>>,
    /// Members from a heading that stood in an earlier piece.
    pub inherited: Vec<&'a Node<'a>>,
    /// Not those that it shares with other items, such as a heading's.
    pub landmarks: Vec<Landmark>,
    /// From the first landmark to the last. None if the source lacks all its values, or none is extracted.
    pub place: Option<Range<usize>>,
    /// The bytes of the landmarks of its fullest reading.
    pub length: usize,
    /// The end of the last piece that gave it.
    pub reach: usize,
    /// Its readings are of different stretches of the source.
    pub is_stitched: bool,
    /// It has no place, and an equal item may be the same one in the overlap.
    pub may_be_in_overlap: bool,
    pub is_repeated: bool,
    /// It is a group whose parts were taken as one only because they have the same heading.
    pub has_restated_heading: bool,
}

impl<'a> JoinedItem<'a> {
    pub fn new(reading: &'a Node<'a>, landmarks: Vec<Landmark>, reach: usize) -> Self {
        work::charge(30);
        Self {
            readings: vec![reading],
            inherited: Vec::new(),
            place: landmarks.iter().map(|landmark| landmark.bytes.clone()).reduce(hull),
            length: landmarks.iter().map(|landmark| landmark.bytes.len()).sum(),
            landmarks,
            reach,
            is_stitched: false,
            may_be_in_overlap: false,
            is_repeated: false,
            has_restated_heading: false,
        }
    }

    pub fn absorb(&mut self, mut other: Self) {
        self.readings.append(&mut other.readings);
        self.inherited.append(&mut other.inherited);
        self.landmarks.append(&mut other.landmarks);
        self.place = self.place.take().into_iter().chain(other.place).reduce(hull);
        (self.length, self.reach) = (self.length.max(other.length), self.reach.max(other.reach));
        self.is_stitched |= other.is_stitched;
        self.has_restated_heading |= other.has_restated_heading;
    }

    /// The first of the readings with the most fields.
    pub fn fullest(&self) -> &'a Node<'a> {
        work::charge(self.readings.len() as u64);
        self.readings.iter().rev().max_by_key(|reading| reading.fields).unwrap_or(&self.readings[0])
    }

    pub fn is_given_by(&self, piece: usize) -> bool {
        self.readings.last().is_some_and(|reading| reading.witness == piece)
    }

    pub fn agrees_with(&self, reading: &Node<'a>) -> bool {
        self.readings.iter().all(|own| agree(own, reading))
    }

    pub fn has_rows(&self) -> bool {
        self.readings.iter().any(|reading| has_rows(reading))
    }
}

fn hull(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}

pub fn add_landmarks(node: &Node<'_>, is_in_rows: bool, landmarks: &mut Vec<Landmark>) {
    work::charge(2);
    landmarks.extend(node.place().map(|bytes| Landmark { bytes, is_in_rows }));
    for child in &node.children {
        add_landmarks(child, is_in_rows || node.has_members() && child.kind == NodeKind::List, landmarks);
    }
}

/// Whether it is a group: an object with a list that is not empty.
pub fn has_rows(node: &Node<'_>) -> bool {
    work::charge(1);
    node.has_members()
        && node.children.iter().any(|child| child.kind == NodeKind::List && child.digest != 0 || has_rows(child))
}

/// The fields of an item that are in none of its lists. A constant is none: the model writes it without the source.
pub fn own_fields<'a>(node: &'a Node<'a>) -> Vec<&'a Node<'a>> {
    work::charge(3);
    match node.kind {
        NodeKind::Field if node.shape.is_none_or(|shape| shape.constant().is_none()) => vec![node],
        NodeKind::Object | NodeKind::Tuple => node.children.iter().flat_map(own_fields).collect(),
        _ => Vec::new(),
    }
}

/// Whether the place of `whole` holds that of `part` and more, as when a piece's edge cuts a name.
pub fn is_part_of(part: &Node<'_>, whole: &Node<'_>) -> bool {
    part.place()
        .zip(whole.place())
        .is_some_and(|(part, whole)| whole.start <= part.start && part.end <= whole.end && part.len() < whole.len())
}

/// Whether two readings could be of one item: they differ in no field that both state. Their lists are joined later.
pub fn agree<'a>(a: &Node<'a>, b: &Node<'a>) -> bool {
    work::charge(2);
    match (a.kind, b.kind) {
        _ if a.fields == 0 || b.fields == 0 => true,
        (NodeKind::Field, NodeKind::Field) => a.is_same(b) || is_part_of(a, b) || is_part_of(b, a),
        (NodeKind::List, NodeKind::List) => true,
        (ours, theirs) if ours != theirs => false,
        _ => {
            let members = side_by_side(&[Some(a), Some(b)]);
            members.iter().all(|member| member.nodes[0].zip(member.nodes[1]).is_none_or(|(a, b)| agree(a, b)))
        }
    }
}
