//! The plan for one piece of a long source. A piece states only some of the values, so outside arrays any property may be
//! null and any array short. The items of an array stay as they are, since each stands whole in some piece.

use super::{Kind, Plan, Shape};
use crate::base::json::Json;
use crate::base::work;

/// How much of the source an answer is about.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Extent {
    #[default]
    Whole,
    Piece,
}

impl Plan<'_> {
    pub fn covering(mut self, extent: Extent) -> Self {
        if extent == Extent::Piece {
            relax(&mut self.root);
            let is_container = |shape: &Shape<'_>| matches!(shape.kind, Kind::Object(_) | Kind::Array(_));
            self.root.nullable |= !is_container(&self.root);
        }
        self
    }
}

fn relax(shape: &mut Shape<'_>) {
    work::charge(4);
    match &mut shape.kind {
        Kind::Object(object) => {
            object.is_partial = true;
            // A constant is known without the source, and may be a union's tag.
            for property in object.properties.iter_mut().filter(|property| property.shape.constant().is_none()) {
                property.shape.nullable = true;
                // So null and absence are the same, and the model need not tell them apart.
                property.shape.annotations.default = Some(&Json::Null);
                relax(&mut property.shape);
            }
            for entry in &mut object.entries {
                entry.value.nullable = true;
                relax(&mut entry.value);
            }
        }
        Kind::Array(array) => array.count.least = None,
        Kind::Union(variants) => variants.iter_mut().for_each(relax),
        _ => {}
    }
}
