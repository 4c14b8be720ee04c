//! Notices when a conjunction recurs inside itself.

use super::conjunction::Conjunction;
use super::{Lowered, Lowering, too_large, unsatisfiable};
use crate::base::{limits, work};
use crate::schema::load::Types;
use crate::schema::load::keywords::{Role, role};
use crate::schema::plan::{Anchor, Kind, Shape};

pub struct Ancestor {
    identity: (Types, Vec<usize>),
    anchor: Anchor,
    recurs: bool,
}

/// What decides a conjunction's shape. A schema that only points elsewhere or annotates does not.
fn identity(conjunction: &Conjunction<'_>) -> (Types, Vec<usize>) {
    let constrains = |keyword: &str| match role(keyword) {
        Role::Constraint(_) => true,
        Role::Core | Role::Extended => !matches!(keyword, "type" | "$ref" | "allOf" | "anyOf" | "oneOf"),
        _ => false,
    };
    let atoms = conjunction.atoms.iter().filter(|atom| atom.keywords().any(|(keyword, _)| constrains(keyword)));
    let unions = conjunction.unions.iter().map(|union| union.branches.address());
    let mut addresses: Vec<_> = atoms.map(|atom| atom.schema.address()).chain(unions).collect();
    addresses.sort_unstable();
    (conjunction.types, addresses)
}

impl<'a> Lowering<'_, 'a> {
    /// A reference if the conjunction is already being lowered, else what `lower` makes of it.
    pub(super) fn unless_recurring(
        &mut self,
        conjunction: &Conjunction<'a>,
        lower: impl FnOnce(&mut Self) -> Lowered<Shape<'a>>,
    ) -> Lowered<Shape<'a>> {
        if conjunction.unions.is_empty() && !conjunction.types.overlaps(Types::OBJECT | Types::ARRAY) {
            return lower(self);
        }
        self.charge(self.frames.len() / 16, &conjunction.trail)?;
        let identity = identity(conjunction);
        if let Some(frame) = self.frames.iter_mut().find(|frame| !identity.1.is_empty() && frame.identity == identity) {
            frame.recurs = true;
            self.nodes += 1;
            return Ok(Kind::Ref(frame.anchor).into());
        }
        if self.frames.len() == limits::PLAN_DEPTH {
            return Err(too_large(&conjunction.trail, limits::PLAN_DEPTH, "levels"));
        }
        let anchor = Anchor(self.anchors_made);
        self.anchors_made += 1;
        self.frames.push(Ancestor { identity, anchor, recurs: false });
        let shape = lower(self);
        let recurs = self.frames.pop().is_some_and(|frame| frame.recurs);
        let mut shape = shape?;
        if recurs {
            if !can_end(&shape, anchor) {
                return Err(unsatisfiable(&conjunction.trail, "it must contain itself without end"));
            }
            if shape.nullable {
                self.nullable_anchors.insert(anchor);
            }
            shape.anchors.push(anchor);
        }
        Ok(shape)
    }
}

/// Whether some value of the shape does without recurring to `anchor` or to anything inside it.
fn can_end(shape: &Shape<'_>, anchor: Anchor) -> bool {
    let ends = |shape| can_end(shape, anchor);
    work::charge(1);
    shape.nullable
        || match &shape.kind {
            Kind::Ref(target) => target.0 < anchor.0,
            Kind::Union(variants) => variants.iter().any(ends),
            Kind::Object(object) => {
                object.properties.iter().all(|property| !property.required || ends(&property.shape))
            }
            Kind::Array(array) => array.prefix.iter().chain(&array.item).take(*array.count.range().start()).all(ends),
            _ => true,
        }
}
