//! Joins the parts that the pieces wrote at one place outside any array.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::items;
use super::parts::{Joined, Part};
use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, Problems, listed, shown};
use crate::base::{limits, work};
use crate::schema::plan::{Kind, Property, Shape, Slot, Walker};

pub struct Joiner<'j, 'p> {
    /// Of the whole source's plan.
    pub walker: Walker<'p>,
    pub warnings: &'j mut Problems,
}

/// What a part says about its place. Parts with the same claim can be joined, and others are rivals.
#[derive(PartialEq, Eq, Hash)]
enum Claim<'p> {
    List,
    /// With the address of its variant, where the parts may be of different ones.
    Object(Option<usize>),
    Value(&'p Json<'static>),
}

impl<'p> Joiner<'_, 'p> {
    /// `parts` are in the order of the source.
    pub fn join(&mut self, shape: Option<&'p Shape<'p>>, parts: Vec<Part<'p>>, trail: &Trail<'p>) -> Joined<'p> {
        work::charge(20 * parts.len() as u64);
        let shape = shape.map(|shape| self.walker.plan.target(shape));
        let (telling, blank): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|part| self.tells_something(shape, part.value));
        if telling.is_empty() {
            return self.unstated(shape, blank, trail);
        }
        let mut by_claim = IndexMap::<Claim<'p>, Vec<Part<'p>>>::new();
        let mixed_union = shape.filter(|shape| self.mixes_variants(shape, &telling));
        for part in telling {
            // A variant is known by its tag. Without one it is judged by its members, but only if they cannot be of one.
            let by_members = || mixed_union.map(|union| self.walker.shape_of(union, part.value));
            let variant = shape.and_then(|shape| self.tagged(shape, part.value)).or_else(by_members);
            by_claim.entry(self.claim(shape, variant, part.value)).or_default().push(part);
        }
        by_claim.sort_by_cached_key(|_, parts| Reverse((parts.iter().any(|part| part.span().is_some()), parts.len())));
        if by_claim.len() > 1 {
            self.warnings.push(disagreement(by_claim.values().map(|parts| spokesman(parts)), trail));
        }
        match by_claim.swap_remove_index(0) {
            Some((Claim::List, parts)) => self.list(shape, &parts, trail),
            Some((Claim::Object(variant), mut parts)) => {
                // Their nulls may be entries of a map.
                parts.extend(blank.into_iter().filter(|_| variant.is_none()));
                self.object(shape, &parts, trail)
            }
            Some((Claim::Value(_), parts)) => Joined::Taken(spokesman(&parts).clone()),
            None => Joined::Null,
        }
    }

    fn shape_of(&self, shape: Option<&'p Shape<'p>>, value: &Json<'_>) -> Option<&'p Shape<'p>> {
        shape.map(|shape| self.walker.shape_of(shape, value))
    }

    /// Null, blank text, an empty list and a constant that is no tag are what a model writes where its piece states nothing.
    fn tells_something(&self, shape: Option<&'p Shape<'p>>, value: &Json<'_>) -> bool {
        work::charge(2);
        match value {
            Json::Null => false,
            Json::String(text) => !text.trim().is_empty(),
            Json::Array(items) => !items.is_empty(),
            Json::Object(_) if shape.is_some_and(|shape| self.tagged(shape, value).is_some()) => true,
            Json::Object(members) => members.iter().any(|(name, member)| {
                let slot = shape.and_then(|shape| self.walker.member(shape, name).shape());
                slot.is_none_or(|slot| slot.constant().is_none()) && self.tells_something(slot, member)
            }),
            Json::Bool(_) | Json::Number(_) => true,
        }
    }

    /// The variant of a union that the value's tag names.
    fn tagged(&self, shape: &'p Shape<'p>, value: &Json<'_>) -> Option<&'p Shape<'p>> {
        match self.walker.variants_for(shape, value) {
            [variant] if shape.variants().len() > 1 => Some(self.walker.plan.target(variant)),
            _ => None,
        }
    }

    /// Whether the parts are of a union, and no one variant knows all the members that they state.
    fn mixes_variants(&self, shape: &'p Shape<'p>, parts: &[Part<'p>]) -> bool {
        let stated = || parts.iter().flat_map(|part| part.value.members()).filter(|(_, member)| !member.is_null());
        let knows_all = |variant| {
            stated().all(|(name, _)| self.walker.member(self.walker.plan.target(variant), name).shape().is_some())
        };
        shape.variants().len() > 1 && !shape.variants().iter().any(knows_all)
    }

    fn claim(
        &self,
        shape: Option<&'p Shape<'p>>,
        variant: Option<&'p Shape<'p>>,
        value: &'p Json<'static>,
    ) -> Claim<'p> {
        let is_tuple = || matches!(self.shape_of(shape, value).map(|shape| &shape.kind), Some(Kind::Array(array)) if !array.prefix.is_empty());
        match value {
            Json::Array(_) if !is_tuple() => Claim::List,
            Json::Object(_) => Claim::Object(variant.map(|variant| std::ptr::from_ref(variant).addr())),
            _ => Claim::Value(value),
        }
    }

    /// Where no piece states anything: what the schema takes of what they wrote, and else null.
    fn unstated(&mut self, shape: Option<&'p Shape<'p>>, mut parts: Vec<Part<'p>>, trail: &Trail<'p>) -> Joined<'p> {
        let is_taken = |part: &Part<'p>| shape.is_none_or(|shape| self.walker.admits(shape, part.value));
        if let Some(position) = parts.iter().position(is_taken) {
            return Joined::Taken(parts.swap_remove(position));
        }
        parts.retain(|part| part.value.as_object().is_some());
        match shape.filter(|shape| !shape.nullable).map(|shape| &shape.kind) {
            Some(Kind::Array(_)) => Joined::Array(Vec::new()),
            Some(Kind::Object(_) | Kind::Union(_)) if !parts.is_empty() => self.object(shape, &parts, trail),
            _ => Joined::Null,
        }
    }

    fn list(&mut self, shape: Option<&'p Shape<'p>>, parts: &[Part<'p>], trail: &Trail<'p>) -> Joined<'p> {
        let kind = self.shape_of(shape, parts[0].value).map(|shape| &shape.kind);
        let repeats = match kind {
            Some(Kind::Array(array)) if array.unique => items::Repeats::Never,
            _ => items::Repeats::AtOtherPlaces,
        };
        let items::List { items, clashes, guess } = items::join(parts, repeats);
        self.warnings.extend(guess.map(|part| {
            let msg = format!(
                "Equal items of different pieces were taken as one, first {} of piece {}. If they truly repeat, give each item a field that is copied from the source.",
                shown(part.value),
                part.piece.index
            );
            Problem::new(trail, Code::ItemsMerged, msg)
        }));
        self.warnings.extend(clashes.iter().map(|rivals| disagreement(rivals.iter(), trail)));
        Joined::Array(items)
    }

    fn object(&mut self, shape: Option<&'p Shape<'p>>, parts: &[Part<'p>], trail: &Trail<'p>) -> Joined<'p> {
        let shape = self.shape_of(shape, parts[0].value);
        let properties = shape.and_then(Shape::as_object).map_or(&[][..], |object| &object.properties);
        work::charge(10 * properties.len() as u64);
        // In the schema's order. A required list is empty where no piece names it.
        let mut by_name: IndexMap<&'p str, Vec<Part<'p>>> =
            properties.iter().map(|property| (property.name, Vec::new())).collect();
        parts.iter().flat_map(Part::members).for_each(|(name, member)| by_name.entry(name).or_default().push(member));
        let mut members = Vec::new();
        for (name, parts) in by_name {
            let slot = shape.map_or(Slot::Undescribed, |shape| self.walker.member(shape, name));
            if !matches!(slot, Slot::Property(property) if self.is_left_out(property, &parts)) {
                members.push((name, self.join(slot.shape(), parts, &trail.name(name))));
            }
        }
        let is_missing = |name: &str| {
            shape.and_then(|shape| self.walker.member(shape, name).shape()).is_some_and(|slot| !slot.nullable)
        };
        members.retain(|(name, joined)| !(matches!(joined, Joined::Null) && is_missing(name)));
        Joined::Object(members)
    }

    /// Whether it is optional, and no piece wrote anything for it that the schema takes.
    fn is_left_out(&self, Property { required, shape, .. }: &'p Property<'p>, parts: &[Part<'p>]) -> bool {
        let stands =
            |part: &Part<'p>| self.tells_something(Some(shape), part.value) || self.walker.admits(shape, part.value);
        !required && !parts.iter().any(stands)
    }
}

/// Of parts that agree, the first that stands in its piece.
fn spokesman<'s, 'p>(parts: &'s [Part<'p>]) -> &'s Part<'p> {
    parts.iter().find(|part| part.span().is_some()).unwrap_or(&parts[0])
}

fn disagreement<'s, 'p: 's>(rivals: impl ExactSizeIterator<Item = &'s Part<'p>>, trail: &Trail<'_>) -> Problem {
    let more = if rivals.len() > limits::RIVALS { ", and more" } else { "" };
    let described = |part: &Part<'_>| {
        let mut spans = Vec::new();
        part.add_spans(&mut spans);
        let place = spans.first().map(|span| format!(" at {}", span.start)).unwrap_or_default();
        format!("{}{place} (piece {})", shown(part.value), part.piece.index)
    };
    let msg = format!("The pieces disagree: {}{more}.", listed(rivals.take(limits::RIVALS).map(described)));
    Problem::new(trail, Code::PiecesDisagree, msg)
}
