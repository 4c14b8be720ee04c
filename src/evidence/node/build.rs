//! Makes the nodes of a value, along its plan.

use foldhash::HashSet;

use super::{Node, NodeKind, labels};
use crate::base::json::Json;
use crate::base::path::Link;
use crate::base::work;
use crate::grounding::{Meaning, ReadAs, digest_of};
use crate::reply::check::Answer;
use crate::schema::plan::{Array, Kind, Rest, Scalar, Shape, Slot, Walker};

/// What a value is compared for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Vote,
    /// A piece has only a part of each list, so a position in it means less.
    Join,
    /// Only the schema's own fields count.
    Score,
    /// The same, and a person may have written it in any way.
    Label,
}

pub struct NodeBuilder<'a> {
    walker: Option<Walker<'a>>,
    purpose: Purpose,
    witness: usize,
    next_ordinal: u32,
}

/// Where a part stands.
#[derive(Clone, Copy)]
struct Position<'a> {
    link: Link<'a>,
    slot: Option<&'a Shape<'a>>,
    column: u64,
    is_item: bool,
}

impl<'a> NodeBuilder<'a> {
    pub fn new(walker: Option<Walker<'a>>, purpose: Purpose) -> Self {
        Self { walker, purpose, witness: 0, next_ordinal: 0 }
    }

    pub fn of_value(mut self, value: &'a Json<'a>) -> Node<'a> {
        let slot = self.walker.map(Walker::root);
        self.node(value, Position { link: Link::Index(0), slot, column: 0, is_item: false })
    }

    pub fn of_answer(self, answer: &'a Answer<'a>, witness: usize) -> Node<'a> {
        let mut root = Self { witness, ..self }.of_value(&answer.value);
        root.attach(answer);
        root
    }

    /// A value read as one more item of a list.
    pub fn of_item(mut self, list: &Node<'a>, value: &'a Json<'a>) -> Node<'a> {
        let position =
            Position { link: Link::Index(0), slot: list.item_slot(), column: digest_of(list.column), is_item: true };
        self.node(value, position)
    }

    /// A value read in the place of another.
    pub fn in_place_of(mut self, other: &Node<'a>, value: &'a Json<'a>) -> Node<'a> {
        self.node(value, Position { link: other.link, slot: other.shape, column: other.column, is_item: false })
    }

    fn node(&mut self, value: &'a Json<'a>, position: Position<'a>) -> Node<'a> {
        // Mostly a price on memory.
        work::charge(60);
        let shape = self.walker.zip(position.slot).map(|(walker, slot)| walker.shape_of(slot, value));
        let mut node = self.blank(value, position, shape);
        let is_label = self.purpose == Purpose::Label;
        if is_label && shape.is_some_and(|shape| !labels::is_readable(shape, value)) {
            node.kind = NodeKind::Unreadable;
            return node;
        }
        match value {
            Json::Array(items) => self.add_items(&mut node, items, position.is_item),
            Json::Object(_) => self.add_members(&mut node),
            _ => {
                node.meaning = meaning_at(shape, value);
                if !node.meaning.is_blank() {
                    let is_generated = shape.is_some_and(Shape::is_generated);
                    node.kind = if is_generated { NodeKind::Generated } else { NodeKind::Field };
                    node.fields = usize::from(!is_generated);
                    node.digest = digest_of((position.column, node.meaning.digest));
                }
                return node;
            }
        }
        node.fields = node.children.iter().map(|child| child.fields).sum();
        // Generated text counts only where there is nothing else to tell two rows apart.
        for child in node.children.iter().filter(|child| child.digest != 0 && (child.fields > 0 || node.fields == 0)) {
            // Without the mixing, two rows could trade values and leave the sum as it was.
            let part = if node.kind == NodeKind::List { digest_of(child.digest) } else { child.digest };
            node.digest = node.digest.wrapping_add(part);
        }
        node
    }

    fn blank(&mut self, value: &'a Json<'a>, position: Position<'a>, shape: Option<&'a Shape<'a>>) -> Node<'a> {
        self.next_ordinal += 1;
        let default = position.slot.and_then(|slot| slot.annotations.default);
        Node {
            value,
            kind: NodeKind::Blank,
            link: position.link,
            shape,
            children: Vec::new(),
            fields: 0,
            meaning: Meaning::default(),
            digest: 0,
            column: position.column,
            witness: self.witness,
            ordinal: self.next_ordinal - 1,
            grounded: None,
            confidence: None,
            findings: Vec::new(),
            has_findings: false,
            is_refused: false,
            is_default: default == Some(value),
        }
    }

    fn add_items(&mut self, node: &mut Node<'a>, items: &'a [Json<'a>], is_item: bool) {
        let array = node.shape.and_then(Shape::as_array);
        let is_tuple = self.counts_positions(array, items, is_item);
        node.kind = if is_tuple { NodeKind::Tuple } else { NodeKind::List };
        node.children.reserve_exact(items.len());
        for (index, item) in items.iter().enumerate() {
            let column = if is_tuple { digest_of((node.column, index)) } else { digest_of(node.column) };
            let slot = array.and_then(|array| array.slot(index).shape());
            node.children.push(self.node(item, Position { link: Link::Index(index), slot, column, is_item: true }));
        }
    }

    /// As in a tuple, a pair of coordinates, or a row of cells.
    fn counts_positions(&self, array: Option<&Array<'_>>, items: &[Json<'_>], is_item: bool) -> bool {
        let lengths = array.map(Array::lengths);
        let fixed_length = lengths.filter(|lengths| lengths.start() == lengths.end()).map(|lengths| *lengths.start());
        if array.is_some_and(|array| !array.prefix.is_empty()) {
            return true;
        }
        if self.purpose == Purpose::Join {
            let has_cells = !items.is_empty() && !items.iter().any(Json::is_container);
            return has_cells && (is_item || fixed_length == Some(items.len()));
        }
        is_item || fixed_length.is_some()
    }

    fn add_members(&mut self, node: &mut Node<'a>) {
        node.kind = NodeKind::Object;
        node.children.reserve_exact(node.value.members().count());
        let mut keys = HashSet::default();
        for (name, member) in node.value.members() {
            let slot =
                self.walker.zip(node.shape).map_or(Slot::Undescribed, |(walker, shape)| walker.member(shape, name));
            // A map's key is copied from the source, and so compared as text. Two in one map are two all the same.
            let as_text =
                matches!(slot, Slot::Entry(_)).then(|| Meaning::of_text(name).digest).filter(|key| keys.insert(*key));
            let column = digest_of((node.column, as_text.unwrap_or_else(|| digest_of(name))));
            let position = Position { link: Link::Name(name), slot: slot.shape(), column, is_item: false };
            let is_scored = matches!(self.purpose, Purpose::Score | Purpose::Label);
            let child = match node.shape.filter(|shape| is_scored && slot.shape().is_none() && declares_all(shape)) {
                Some(holder) => self.undeclared(node, holder, member, position),
                None => self.node(member, position),
            };
            node.children.push(child);
        }
    }

    /// It is no field. But a label's misspelt name must not make the model's right value look invented.
    fn undeclared(
        &mut self,
        node: &Node<'a>,
        holder: &'a Shape<'a>,
        member: &'a Json<'a>,
        position: Position<'a>,
    ) -> Node<'a> {
        let mut child = self.blank(member, position, None);
        if let (Purpose::Label, Link::Name(name)) = (self.purpose, position.link)
            && let Some(meant) = labels::meant_property(holder, node.value, name)
        {
            (child.kind, child.column) = (NodeKind::Unreadable, digest_of((node.column, digest_of(meant))));
        }
        child
    }
}

/// Whether an object's plan names all its members.
pub(super) fn declares_all(shape: &Shape<'_>) -> bool {
    shape
        .as_object()
        .is_some_and(|object| !object.properties.is_empty() && !object.has_conditions && object.rest == Rest::Planned)
}

pub(super) fn read_as(shape: &Shape<'_>) -> ReadAs {
    match shape.as_scalar() {
        Some(Scalar::Number { .. } | Scalar::Score { .. }) => ReadAs::Number,
        Some(Scalar::Extracted(text)) if text.is_date() || text.is_local_date_time() => ReadAs::Date,
        _ => ReadAs::Anything,
    }
}

fn meaning_at(shape: Option<&Shape<'_>>, scalar: &Json<'_>) -> Meaning {
    let Some(shape) = shape.filter(|_| !scalar.is_null()) else { return Meaning::of(scalar, ReadAs::Anything) };
    match &shape.kind {
        Kind::Values(_) => {
            labels::option_for(shape, scalar).map_or_else(|| Meaning::of(scalar, ReadAs::Anything), Meaning::exactly)
        }
        _ if shape.as_scalar() == Some(&Scalar::Boolean) => {
            Meaning::of(labels::flag_in(scalar).map(Json::Bool).as_ref().unwrap_or(scalar), ReadAs::Anything)
        }
        _ => Meaning::of(scalar, read_as(shape)),
    }
}
