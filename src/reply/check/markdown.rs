//! Markdown's `\_`, which models write in names. It loses its backslash only where the schema wants that.

use crate::base::json::{Json, Object};
use crate::base::work;
use crate::schema::plan::{Shape, Walker};

/// Returns whether anything changed.
pub fn unescape<'p>(walker: Walker<'p>, shape: &'p Shape<'p>, value: &mut Json<'_>) -> bool {
    let plain = |text: &str| text.contains("\\_").then(|| text.replace("\\_", "_"));
    let variants = walker.plan.target(shape).variants();
    work::charge(4 + 2 * variants.len() as u64);
    let shapes = || variants.iter().map(|variant| walker.plan.target(variant));
    let mut changed = false;
    match value {
        Json::String(text) => {
            let option = plain(text).map(|text| Json::String(text.into()));
            if let Some(option) = option.filter(|option| !walker.admits(shape, value) && walker.admits(shape, option)) {
                (*value, changed) = (option, true);
            }
        }
        Json::Array(items) => {
            let array = shapes().find_map(Shape::as_array);
            for (index, item) in items.iter_mut().enumerate() {
                changed |= array
                    .and_then(|array| array.slot(index).shape())
                    .is_some_and(|shape| unescape(walker, shape, item));
            }
        }
        Json::Object(object) => {
            let is_declared = |name: &str| shapes().any(|shape| shape.property(name).is_some());
            let rename =
                |name: &str| plain(name).filter(|plain| !is_declared(name) && is_declared(plain) && !object.has(plain));
            let names: Vec<_> = object.names().map(rename).collect();
            let mut members = std::mem::take(object).into_members();
            for ((name, member), plain) in members.iter_mut().zip(names) {
                if let Some(plain) = plain {
                    (*name, changed) = (plain.into(), true);
                }
                let mut slots = shapes().filter_map(|shape| walker.member(shape, name).shape());
                changed |= slots.any(|shape| unescape(walker, shape, member));
            }
            *object = Object::new(members);
        }
        _ => {}
    }
    changed
}
