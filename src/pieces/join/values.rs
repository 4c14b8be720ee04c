//! Joins the readings of one place: objects member by member, and scalars by what most pieces give.

use std::cmp::Reverse;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::Joiner;
use super::item::{is_part_of, own_fields};
use crate::base::json::Json;
use crate::base::path::{Link, Path, Step, Trail};
use crate::base::problem::{Code, Problem, listed, shown};
use crate::base::{limits, work};
use crate::evidence::assembly::container;
use crate::evidence::node::{Node, NodeKind};
use crate::pieces::closing::Disagreement;
use crate::reply::check::{Dispute, Rival};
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
        if let Some(first) = readings.first() {
            let is_alone = readings.len() == 1 && level != Level::OutsideItems && !self.is_worked_out(slot, level);
            let are_equal = level == Level::ItemSeenWhole
                && readings.iter().all(|other| first.fields == other.fields && first.is_same(other));
            if (is_alone || are_equal) && self.admits(slot, first) {
                return self.assembly.take(first, trail);
            }
        }
        let slot = slot.map(|slot| (slot, self.walker.plan.target(slot)));
        let (declared, shape) = (slot.map(|(slot, _)| slot), slot.map(|(_, shape)| shape));
        let (telling, blank): (Vec<_>, Vec<_>) =
            readings.into_iter().partition(|reading| self.tells_something(shape, reading));
        if telling.is_empty() {
            return self.unstated(declared, blank, trail, level);
        }
        let mut camps = self.camps(shape, telling);
        let is_worked_out = !camps[0][0].is_container() && self.is_worked_out(declared, level);
        if let (false, Some(affirming)) =
            (is_worked_out, camps.iter().position(|camp| *camp[0].value == Json::Bool(true)))
        {
            // A piece that says false has only not seen it.
            camps.swap(0, affirming);
            camps.retain(|camp| *camp[0].value != Json::Bool(false));
        }
        if level == Level::ItemSeenWhole && camps[0][0].kind == NodeKind::Generated {
            camps.truncate(1);
        }
        if camps.len() > 1 || is_worked_out {
            let rivals: Vec<_> = camps
                .iter()
                .flat_map(|camp| if is_worked_out { camp.clone() } else { vec![spokesman(camp)] })
                .collect();
            if let Some(settled) = self.settled(&rivals, declared, trail) {
                return settled;
            }
            self.disagree(declared, rivals, is_worked_out, trail);
        }
        let mut camp = camps.swap_remove(0);
        match camp[0].kind {
            NodeKind::List => self.list(camp[0].shape, &camp, trail),
            NodeKind::Object | NodeKind::Tuple => {
                // Their nulls may be entries of a map.
                let has_variants = shape.is_some_and(|shape| shape.variants().len() > 1);
                camp.extend(blank.into_iter().filter(|reading| !has_variants && reading.has_members()));
                self.object(declared, &camp, &[], trail, level)
            }
            _ => {
                self.note_readings(&camp, trail);
                self.assembly.take(spokesman(&camp), trail)
            }
        }
    }

    pub(super) fn admits(&self, slot: Option<&'a Shape<'a>>, reading: &Node<'_>) -> bool {
        slot.is_none_or(|slot| self.walker.admits(slot, reading.value))
    }

    pub(super) fn note_readings(&mut self, readings: &[&'a Node<'a>], trail: &Trail<'_>) {
        if let Some(known) = &mut self.readings {
            known.insert(trail.into(), readings.to_vec());
        }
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
            NodeKind::Blank => false,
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
    fn camps(&self, shape: Option<&'a Shape<'a>>, readings: Vec<&'a Node<'a>>) -> Vec<Vec<&'a Node<'a>>> {
        let mixes_variants = shape.is_some_and(|shape| self.mixes_variants(shape, &readings));
        let (mut camps, mut alike) = (Vec::<Vec<&'a Node<'a>>>::new(), HashMap::<_, Vec<usize>>::default());
        for (position, reading) in readings.iter().copied().enumerate() {
            let neighbours = &readings[position.saturating_sub(1)..readings.len().min(position + 2)];
            if neighbours.iter().any(|other| is_part_of(reading, other) && !reading.is_same(other)) {
                continue;
            }
            // A variant is known by its tag. Without one it is judged by its members, but only if they cannot be of one.
            let has_variant = mixes_variants || shape.is_some_and(|shape| self.has_tag(shape, reading));
            let variant = if has_variant {
                reading.shape.map_or(0, |variant| std::ptr::from_ref(variant).addr() as u64)
            } else {
                0
            };
            let known =
                alike.entry((reading.kind, if reading.is_container() { variant } else { reading.digest })).or_default();
            match known.iter().find(|camp| reading.is_container() || camps[**camp][0].is_same(reading)) {
                Some(camp) => camps[*camp].push(reading),
                None => {
                    known.push(camps.len());
                    camps.push(vec![reading]);
                }
            }
        }
        camps.sort_by_cached_key(|camp| Reverse((camp.iter().any(|reading| reading.place().is_some()), camp.len())));
        camps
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
        if let Some(admitted) = readings.iter().find(|reading| self.admits(slot, reading)) {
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
        // In the schema's order.
        let mut by_link: IndexMap<_, Vec<_>> =
            properties.iter().map(|property| (Link::Name(property.name), Vec::new())).collect();
        for member in readings.iter().flat_map(|reading| &reading.children).chain(inherited.iter().copied()) {
            by_link.entry(member.link).or_default().push(member);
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
            if is_given || is_needed {
                let member = self.join(slot.shape(), readings, &trail.step(link), level);
                if !(member.is_null()
                    && slot.shape().is_some_and(|slot| !slot.nullable)
                    && (is_forgotten || !is_needed))
                {
                    members.push((link, member));
                }
            }
        }
        self.is_in_computed = was_in_computed;
        container(members, readings[0])
    }

    /// What the closing answer says of this place, if it was asked.
    fn settled(
        &mut self,
        rivals: &[&'a Node<'a>],
        slot: Option<&'a Shape<'a>>,
        trail: &Trail<'a>,
    ) -> Option<Json<'static>> {
        let path = Path::from(trail);
        let mut closing = self.closing?;
        for step in &path.0[1..] {
            closing = match step {
                Step::Name(name) => closing.member(Link::Name(name))?,
                Step::Index(index) => closing.member(Link::Name(&index.to_string()))?,
            };
        }
        // No piece saw all that a count or a sum is made from, and nor did the closing question.
        let is_computed = slot.is_some_and(|slot| slot.annotations.is_computed || self.is_in_computed);
        if is_computed && rivals[0].kind == NodeKind::Field {
            let differing = rivals.iter().find(|rival| rival.value != closing.value);
            // Two pieces that each count 3 may make 6.
            let second_number = rivals.get(1).filter(|rival| rival.value.as_number().is_some());
            if let Some(other) = differing.or(second_number) {
                let rivals = vec![Rival { value: other.value.clone().into_owned(), answers: vec![0] }];
                self.assembly.answer.disputes.push(Dispute { pointer: path.pointer(), rivals, is_absent: false });
            }
        }
        Some(self.assembly.take(rivals.iter().find(|rival| rival.value == closing.value).unwrap_or(&closing), trail))
    }

    fn disagree(
        &mut self,
        slot: Option<&'a Shape<'a>>,
        rivals: Vec<&'a Node<'a>>,
        is_worked_out: bool,
        trail: &Trail<'a>,
    ) {
        let more = if rivals.len() > limits::RIVALS { ", and more" } else { "" };
        let opening = if is_worked_out { "No piece saw all that this is made from" } else { "The pieces disagree" };
        let msg =
            format!("{opening}: {}{more}.", listed(rivals.iter().take(limits::RIVALS).map(|rival| described(rival))));
        self.assembly.answer.warnings.push(Problem::new(trail, Code::PiecesDisagree, msg));
        self.disagreements.push(Disagreement {
            path: trail.into(),
            shape: slot.map(|slot| self.walker.plan.target(slot)),
            rivals,
            is_worked_out,
        });
    }
}

/// Of readings that agree, the first that stands in its piece.
fn spokesman<'a>(camp: &[&'a Node<'a>]) -> &'a Node<'a> {
    camp.iter().find(|reading| reading.place().is_some()).unwrap_or(&camp[0])
}

/// A reading for a message. A row is named by its first field.
pub fn described<'a>(reading: &'a Node<'a>) -> String {
    let field = own_fields(reading).first().copied().unwrap_or(reading);
    let span = field.grounded.and_then(|grounded| grounded.found.as_ref()).map(|found| found.span.code_points());
    format!(
        "{}{} (piece {})",
        shown(field.value),
        span.map(|span| format!(" at {}", span.start)).unwrap_or_default(),
        reading.witness
    )
}
