//! The fill plan as a typed value. Coercion, grounding and /prepare walk it; JSON is one way to write it.

mod field;
mod partial;
mod pointer;
mod range;
pub mod selector;
mod shape;
mod walker;
mod write;

use foldhash::{HashMap, HashSet};
use strum::{EnumString, IntoStaticStr, VariantNames};

pub use field::Extraction;
#[cfg(feature = "cli")]
pub use field::{FieldPlan, Mode};
pub use partial::Extent;
pub use range::{Counts, Integers, Range};
pub use shape::{Anchor, Annotations, Array, Choice, Entry, Kind, Object, Property, Rest, Scalar, Shape, Text, Values};
pub use walker::{Slot, Walker};
pub use write::{FieldEntry, PlanText, too_large, write};

use crate::base::json::Json;
use crate::base::problem::Problem;
use shape::Index;

/// Which schemas compile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantNames)]
#[non_exhaustive]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Profile {
    /// Objects of plain fields and lists.
    #[default]
    Strict,
    /// Every satisfiable schema within the limits.
    Extended,
}

/// A list of up to this many names or options is searched from end to end.
const UNINDEXED: usize = 12;
/// About what a shape takes, with what it points to.
const SHAPE_BYTES: usize = 320;

pub struct Plan<'a> {
    pub root: Shape<'a>,
    pub warnings: Vec<Problem>,
    /// Some object may have a key that no property declares.
    pub takes_unknown_keys: bool,
    /// The way from the root to each shape that recurs, as positions among [`Shape::children`].
    recurring: HashMap<Anchor, Vec<usize>>,
    memory: usize,
}

impl<'a> Plan<'a> {
    /// `nullable` has the anchors whose own schema allows null, wherever it recurs.
    pub fn new(mut root: Shape<'a>, nullable: &HashSet<Anchor>, warnings: Vec<Problem>) -> Self {
        let (mut recurring, mut memory) = (HashMap::default(), warnings.iter().map(Problem::size).sum());
        let mut takes_unknown_keys = false;
        root.visit_mut(&mut Vec::new(), &mut |shape, way| {
            recurring.extend(shape.anchors.iter().map(|anchor| (*anchor, way.to_vec())));
            memory += SHAPE_BYTES + 8 * way.len() * shape.anchors.len();
            match &shape.kind {
                Kind::Ref(anchor) => shape.nullable |= nullable.contains(anchor),
                Kind::Values(values) => memory += 3 * size_of_val(values.options.as_slice()),
                Kind::Object(object) => takes_unknown_keys |= !object.closed || !object.entries.is_empty(),
                Kind::Free(_) => takes_unknown_keys = true,
                _ => {}
            }
        });
        Self { root, warnings, takes_unknown_keys, recurring, memory }
    }

    /// Makes long lists of names, options and tagged variants quick to search.
    pub fn indexed(mut self) -> Self {
        self.root.visit_mut(&mut Vec::new(), &mut |shape, _| {
            let (tag, keys): (_, Vec<Json<'a>>) = match &shape.kind {
                Kind::Object(object) if object.properties.len() > UNINDEXED => {
                    (None, object.properties.iter().map(|property| property.name.into()).collect())
                }
                Kind::Values(values) if values.options.len() > UNINDEXED => {
                    (None, values.options.iter().map(|option| option.value.clone()).collect())
                }
                Kind::Union(variants) => {
                    let Some(tags) = selector::tags(&variants.iter().collect::<Vec<_>>()) else { return };
                    (Some(tags[0].name), tags.iter().filter_map(|tag| tag.shape.constant().cloned()).collect())
                }
                _ => return,
            };
            shape.index = Some(Box::new(Index { tag, positions: keys.into_iter().zip(0..).collect() }));
        });
        self
    }

    /// The shape that a reference leads back to; any other shape itself.
    pub fn target<'p>(&'p self, shape: &'p Shape<'a>) -> &'p Shape<'a> {
        let Kind::Ref(anchor) = &shape.kind else { return shape };
        let way = self.recurring.get(anchor).map_or(&[][..], Vec::as_slice);
        crate::base::work::charge(way.len() as u64);
        way.iter().fold(&self.root, |shape, &position| shape.children().nth(position).unwrap_or(shape))
    }

    pub fn memory(&self) -> usize {
        self.memory
    }
}
