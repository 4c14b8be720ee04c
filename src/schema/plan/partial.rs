//! A plan for an answer that knows only a part of the value, as that to one piece of a long source does. Any property may
//! be null, and any array short.

use super::{Kind, Plan, Shape};
use crate::base::json::Json;
use crate::base::work;

/// How much of the value an answer must give.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Extent {
    #[default]
    Whole,
    Partial,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ArrayDepth {
    OutsideArrays,
    InItem,
}

impl Plan<'_> {
    pub fn covering(mut self, extent: Extent) -> Self {
        if extent == Extent::Partial {
            relax(&mut self.root, ArrayDepth::OutsideArrays);
            let is_container = matches!(self.root.kind, Kind::Object(_) | Kind::Array(_));
            self.root.nullable |= !is_container;
        }
        self
    }
}

fn relax(shape: &mut Shape<'_>, level: ArrayDepth) {
    work::charge(4);
    match &mut shape.kind {
        Kind::Object(object) => {
            object.is_partial = true;
            // A constant is known without the source, and may be a union's tag.
            for property in object.properties.iter_mut().filter(|property| property.shape.constant().is_none()) {
                // Here null and absence are the same, so the model need not tell them apart. An item keeps its own
                // nulls, and its form lets the model decline a required property.
                if level == ArrayDepth::OutsideArrays {
                    property.shape.nullable = true;
                    property.shape.annotations.default = Some(&Json::Null);
                }
                relax(&mut property.shape, level);
            }
            for entry in &mut object.entries {
                entry.value.nullable |= level == ArrayDepth::OutsideArrays;
                relax(&mut entry.value, level);
            }
        }
        Kind::Array(array) => {
            // The slots of a tuple in an item are its cells.
            if level == ArrayDepth::OutsideArrays || array.prefix.is_empty() {
                array.count.least = None;
            }
            if let Some(item) = &mut array.item {
                relax(item, ArrayDepth::InItem);
            }
        }
        Kind::Union(variants) => {
            for variant in variants {
                relax(variant, level);
            }
        }
        _ => {}
    }
}
