//! Joins the readings of one place: objects member by member, and all else by what most pieces give.

use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::Joiner;
use super::item::is_part_of;
use super::scalars::{Group, Verdict};
use crate::base::json::Json;
use crate::base::path::{Link, Trail};
use crate::base::work;
use crate::evidence::assembly::container;
use crate::evidence::node::{Node, NodeKind};
use crate::reply::check::Reason;
use crate::schema::plan::{Kind, Shape, Slot};

/// What each reading of a place has seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// One piece of the whole source.
    OutsideItems,
    /// The same item, in the overlap.
    ItemSeenWhole,
    /// One part of an item.
    ItemInParts,
}

impl<'a> Joiner<'a> {
    /// `readings` are in the order of the source.
    pub(super) fn join(
        &mut self,
        slot: Option<&'a Shape<'a>>,
        readings: Vec<&'a Node<'a>>,
        trail: &Trail<'a>,
        level: Level,
    ) -> Json<'static> {
        work::charge(10 * readings.len() as u64);
        if let [first, others @ ..] = &readings[..] {
            let is_alone = others.is_empty() && level != Level::OutsideItems && !self.is_worked_out(slot, level);
            let are_equal = level == Level::ItemSeenWhole && others.iter().all(|other| first.value == other.value);
            if (is_alone || are_equal) && self.admits(slot, first) {
                others.iter().for_each(|other| self.keep_disputes(other, trail));
                return self.assembly.take(first, trail);
            }
        }
        let shape = slot.map(|slot| self.walker.plan.target(slot));
        let (telling, blank): (Vec<_>, Vec<_>) =
            readings.into_iter().partition(|reading| self.tells_something(shape, reading));
        if telling.is_empty() {
            return self.unstated(slot, blank, trail, level);
        }
        let groups = self.groups(shape, telling);
        let is_worked_out = !groups[0].best().is_container() && self.is_worked_out(slot, level);
        let mut readings = match self.decide(groups, slot, trail, level, is_worked_out) {
            Verdict::Settled(value) => return value,
            Verdict::Won(group) => group,
        };
        let best = readings.best();
        for blank in &blank {
            self.keep_disputes(blank, trail);
        }
        if !best.is_container() {
            self.origins.note(trail, &readings.0);
            readings
                .0
                .iter()
                .filter(|other| !std::ptr::eq(**other, best))
                .for_each(|other| self.keep_disputes(other, trail));
            return self.assembly.take(best, trail);
        }
        for reading in &readings.0 {
            self.assembly.keep_findings(reading, trail, |reason| reason != Reason::Repeated);
        }
        if best.kind == NodeKind::List {
            return self.list(best.shape, &readings.0, trail);
        }
        // Their nulls may be entries of a map.
        let has_variants = shape.is_some_and(|shape| shape.variants().len() > 1);
        readings.0.extend(blank.into_iter().filter(|reading| !has_variants && reading.has_members()));
        self.object(slot, &readings.0, &[], trail, level)
    }

    /// Of a reading that is not taken. Where it stands in its own piece says nothing of the one that is, but what its
    /// earlier attempts or its probability say still holds.
    pub(super) fn keep_disputes(&mut self, reading: &Node<'a>, trail: &Trail<'a>) {
        if reading.has_findings {
            self.assembly.keep_findings(reading, trail, |reason| matches!(reason, Reason::Disputed | Reason::Unlikely));
            reading.children.iter().for_each(|child| self.keep_disputes(child, &trail.step(child.link)));
        }
    }

    pub(super) fn admits(&self, slot: Option<&'a Shape<'a>>, reading: &Node<'_>) -> bool {
        slot.is_none_or(|slot| self.walker.admits(slot, reading.value))
    }

    /// Whether the model makes the value from all that it sees, of which each piece showed only a part.
    fn is_worked_out(&self, slot: Option<&'a Shape<'a>>, level: Level) -> bool {
        let has_parts = level == Level::ItemInParts || level == Level::OutsideItems && self.source.pieces.len() > 1;
        has_parts
            && slot.is_some_and(|slot| {
                let shape = self.walker.plan.target(slot);
                shape.constant().is_none()
                    && (self.is_in_computed
                        || slot.annotations.is_computed
                        || shape
                            .variants()
                            .iter()
                            .any(|variant| variant.annotations.is_computed || variant.is_generated()))
            })
    }

    /// Null, blank text, an empty list and a constant that is no tag are what a model writes where its piece states nothing.
    fn tells_something(&self, shape: Option<&'a Shape<'a>>, reading: &Node<'a>) -> bool {
        work::charge(2);
        match reading.kind {
            NodeKind::Blank | NodeKind::Unreadable => false,
            NodeKind::Field | NodeKind::Generated => true,
            NodeKind::List => !reading.children.is_empty(),
            NodeKind::Object if shape.is_some_and(|shape| self.has_tag(shape, reading)) => true,
            NodeKind::Object | NodeKind::Tuple => reading.children.iter().any(|member| {
                let slot = self.slot(reading.shape, member.link).shape().map(|slot| self.walker.plan.target(slot));
                slot.is_none_or(|slot| slot.constant().is_none()) && self.tells_something(slot, member)
            }),
        }
    }

    fn has_tag(&self, shape: &'a Shape<'a>, reading: &Node<'_>) -> bool {
        shape.variants().len() > 1 && self.walker.variants_for(shape, reading.value).len() == 1
    }

    fn slot(&self, shape: Option<&'a Shape<'a>>, link: Link<'_>) -> Slot<'a> {
        match (shape, link) {
            (Some(shape), Link::Name(name)) => self.walker.member(shape, name),
            (Some(Shape { kind: Kind::Array(array), .. }), Link::Index(index)) => array.slot(index),
            _ => Slot::Undescribed,
        }
    }

    /// The readings that can be joined with each other, the best supported first.
    fn groups(&self, shape: Option<&'a Shape<'a>>, readings: Vec<&'a Node<'a>>) -> Vec<Group<'a>> {
        let mixes_variants = shape.is_some_and(|shape| self.mixes_variants(shape, &readings));
        let (mut groups, mut alike) = (Vec::<Group<'a>>::new(), HashMap::<_, Vec<usize>>::default());
        for (position, reading) in readings.iter().copied().enumerate() {
            let neighbours = &readings[position.saturating_sub(1)..readings.len().min(position + 2)];
            if neighbours.iter().any(|other| is_part_of(reading, other) && !reading.is_same(other)) {
                continue;
            }
            // A variant is known by its tag. Without one it is judged by its members, but only if they cannot be of one.
            let has_variant = mixes_variants || shape.is_some_and(|shape| self.has_tag(shape, reading));
            let variant = reading.shape.filter(|_| has_variant && reading.is_container()).map(std::ptr::from_ref);
            let digest = if reading.is_container() { 0 } else { reading.digest };
            let known = alike.entry((reading.kind, variant, digest)).or_default();
            match known.iter().find(|group| reading.is_container() || groups[**group].0[0].is_same(reading)) {
                Some(group) => groups[*group].0.push(reading),
                None => {
                    known.push(groups.len());
                    groups.push(Group(vec![reading]));
                }
            }
        }
        groups.sort_by_cached_key(|group| Reverse((group.best().place().is_some(), group.0.len())));
        groups
    }

    /// Whether the readings are of a union, and no one variant knows all the members that they state.
    fn mixes_variants(&self, shape: &'a Shape<'a>, readings: &[&'a Node<'a>]) -> bool {
        let stated =
            || readings.iter().flat_map(|reading| reading.value.members()).filter(|(_, member)| !member.is_null());
        let knows_all = |variant| {
            stated().all(|(name, _)| self.walker.member(self.walker.plan.target(variant), name).shape().is_some())
        };
        shape.variants().len() > 1 && !shape.variants().iter().any(knows_all)
    }

    /// Where no piece states anything: what the schema takes of what they wrote, and else null.
    fn unstated(
        &mut self,
        slot: Option<&'a Shape<'a>>,
        mut readings: Vec<&'a Node<'a>>,
        trail: &Trail<'a>,
        level: Level,
    ) -> Json<'static> {
        let admitted =
            readings.iter().position(|reading| self.admits(slot, reading)).map(|position| readings.remove(position));
        readings.iter().for_each(|reading| self.keep_disputes(reading, trail));
        if let Some(admitted) = admitted {
            return self.assembly.take(admitted, trail);
        }
        readings.retain(|reading| reading.kind == NodeKind::Object);
        match slot.filter(|slot| !slot.nullable).map(|slot| &self.walker.plan.target(slot).kind) {
            Some(Kind::Array(_)) => Json::Array(Vec::new()),
            Some(Kind::Object(_) | Kind::Union(_)) if !readings.is_empty() => {
                self.object(slot, &readings, &[], trail, level)
            }
            _ => Json::Null,
        }
    }

    /// `inherited` are further readings of its members.
    pub(super) fn object(
        &mut self,
        slot: Option<&'a Shape<'a>>,
        readings: &[&'a Node<'a>],
        inherited: &[&'a Node<'a>],
        trail: &Trail<'a>,
        level: Level,
    ) -> Json<'static> {
        let shape = readings[0].shape;
        let properties = shape.and_then(Shape::as_object).map_or(&[][..], |object| &object.properties);
        work::charge(10 * properties.len() as u64);
        // In the schema's order. A map's keys are one if they are the same text.
        let mut by_link: IndexMap<_, Vec<_>> =
            properties.iter().map(|property| (Link::Name(property.name), Vec::new())).collect();
        let mut first_spellings = HashMap::default();
        for member in readings.iter().flat_map(|reading| &reading.children).chain(inherited.iter().copied()) {
            by_link.entry(*first_spellings.entry(member.column).or_insert(member.link)).or_default().push(member);
        }
        let is_computed =
            self.is_in_computed || slot.into_iter().chain(shape).any(|shape| shape.annotations.is_computed);
        let was_in_computed = std::mem::replace(&mut self.is_in_computed, is_computed);
        let mut members = Vec::new();
        for (link, readings) in by_link {
            let slot = self.slot(shape, link);
            let is_given = readings
                .iter()
                .any(|reading| self.tells_something(slot.shape(), reading) || self.admits(slot.shape(), reading));
            let is_needed =
                matches!(slot, Slot::Item(_)) || matches!(slot, Slot::Property(property) if property.required);
            // A row that leaves out a member, and does not say null, has only forgotten it. That can be asked for again.
            let is_forgotten = readings.is_empty() && level != Level::OutsideItems;
            if !is_given && !is_needed {
                readings.iter().for_each(|reading| self.keep_disputes(reading, &trail.step(link)));
                continue;
            }
            let member = self.join(slot.shape(), readings, &trail.step(link), level);
            let is_forbidden_null = member.is_null() && slot.shape().is_some_and(|slot| !slot.nullable);
            if !is_forbidden_null || is_needed && !is_forgotten {
                members.push((link, member));
            }
        }
        self.is_in_computed = was_in_computed;
        container(members, readings[0])
    }
}
