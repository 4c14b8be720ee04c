//! Keys that an open schema lets through although they show a mistake: the caller would then read a default, or our own
//! wrapper, in place of the model's value.

use super::coerce::spelling;
use super::judge::Judge;
use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, Problems, quoted};
use crate::base::work;
use crate::request::{is_wrapped_root, is_wrapper_member};
use crate::schema::plan::{Kind, Object, Property, Shape, Slot, Walker};

/// Letters of the shortest name that one slip is unlikely to turn into another name.
const SHORTEST_MISTYPED: usize = 6;

pub fn warn(warnings: &mut Problems, judge: &Judge<'_>, walker: Walker<'_>, value: &Json<'_>) {
    if !walker.plan.takes_unknown_keys {
        return;
    }
    let root = Trail::new("output");
    let is_restored = judge.adapted.is_some();
    if !is_restored && is_wrapped_root(walker, value) {
        return warnings.push(missing_target(&root));
    }
    let has_type = judge.has_type();
    KeyCheck { warnings, walker, is_restored, has_type }.container(walker.root(), value, &root);
}

struct KeyCheck<'k, 'p> {
    warnings: &'k mut Problems,
    walker: Walker<'p>,
    /// The caller sent `target`, so the wrappers of /prepare are gone.
    is_restored: bool,
    /// The caller's type will drop the keys that it does not know.
    has_type: bool,
}

impl<'p> KeyCheck<'_, 'p> {
    fn container<'v>(&mut self, slot: &'p Shape<'p>, value: &'v Json<'v>, trail: &Trail<'v>) {
        work::charge(4);
        let shape = self.walker.shape_of(slot, value);
        if let (Kind::Array(array), Json::Array(items)) = (&shape.kind, value) {
            for (index, item) in items.iter().enumerate().filter(|(_, item)| item.is_container()) {
                if let Some(slot) = array.slot(index).shape() {
                    self.container(slot, item, &trail.index(index));
                }
            }
        }
        let mut unknown = Vec::new();
        for (name, member) in value.members() {
            let slot = self.walker.member(shape, name);
            let is_declared = matches!(slot, Slot::Property(_));
            if !self.is_restored && !is_declared && is_wrapper_member(value, name, member) {
                return self.warnings.push(missing_target(trail));
            }
            match slot.shape() {
                Some(slot) if member.is_container() => self.container(slot, member, &trail.name(name)),
                Some(_) => {}
                None => unknown.push(name),
            }
        }
        if let Some(object) = shape.as_object() {
            self.unknown_keys(object, value, &unknown, trail);
        }
    }

    fn unknown_keys<'v>(&mut self, object: &Object<'_>, value: &Json<'_>, unknown: &[&'v str], trail: &Trail<'v>) {
        let Some(first) = unknown.first() else { return };
        work::charge(object.properties.len() as u64);
        let absent = object.properties.iter().filter(|property| value.get(property.name).is_none());
        let absent: Vec<_> = absent.map(|property| (spelling(property.name), property)).collect();
        let mut is_misnamed = false;
        for name in unknown {
            let spelled = spelling(name);
            // A piece may lack any list, so one under another name would pass for a piece without rows.
            let is_stray_list = object.is_partial && !value.list(name).is_empty();
            let meant = absent.iter().find(|(declared, property)| {
                let is_respelt = spelled == *declared && name.trim() == *name;
                // A stray space or letter is weaker evidence. It counts where a default would hide the slip.
                let has_default = self.has_type || property.shape.annotations.default.is_some();
                is_respelt
                    || has_default && is_within_one_slip(&spelled, declared)
                    || is_stray_list && matches!(property.shape.kind, Kind::Array(_))
            });
            if let Some((_, property)) = meant {
                let msg = format!(
                    "The schema does not know {}, and {} is absent. Use that name.",
                    quoted(name),
                    quoted(property.name)
                );
                self.warnings.push(Problem::new(&trail.name(name), Code::MisnamedProperty, msg));
                is_misnamed = true;
            }
        }
        if let Some(list) = list_of_stray_row(object, value, unknown).filter(|_| !is_misnamed) {
            let msg = format!("{} is a member of a row. Put the row into the list {}.", quoted(first), quoted(list));
            return self.warnings.push(Problem::new(&trail.name(first), Code::MisnamedProperty, msg));
        }
        if !is_misnamed && object.is_lax() && unknown.len() == value.members().count() {
            let msg =
                format!("The schema knows no key of this object, such as {}. Use the schema's names.", quoted(first));
            self.warnings.push(Problem::new(trail, Code::NoKnownProperty, msg));
        }
    }
}

/// The list that a piece's only row belongs in, if the model wrote its members beside that list. The row would be lost.
fn list_of_stray_row<'p>(object: &Object<'p>, value: &Json<'_>, unknown: &[&str]) -> Option<&'p str> {
    let is_row_of = |property: &&Property<'_>| {
        let item = property.shape.as_array().and_then(|array| array.item.as_ref());
        item.is_some_and(|item| unknown.iter().all(|name| item.property(name).is_some()))
            && value.list(property.name).is_empty()
    };
    let states_something = unknown.iter().any(|name| value.get(name).is_some_and(|member| !member.is_null()));
    object.properties.iter().filter(|_| object.is_partial && states_something).find(is_row_of).map(|list| list.name)
}

/// Both are without their case and separators. `line1` and `line2` are two names, however long.
fn is_within_one_slip(written: &str, declared: &str) -> bool {
    work::charge(1);
    let may_be_mistyped = (SHORTEST_MISTYPED..=crate::base::limits::QUOTED_CHARS).contains(&declared.len())
        && written.len().abs_diff(declared.len()) <= 1
        && written.matches(char::is_numeric).eq(declared.matches(char::is_numeric));
    if !may_be_mistyped {
        return written == declared;
    }
    work::charge((written.len() * declared.len()) as u64);
    // Another letter in the same place makes another word more often than a slip: `buyer_a`, `offset_x`.
    let replaces_letter = strsim::hamming(written, declared) == Ok(1);
    !replaces_letter && strsim::osa_distance(written, declared) <= 1
}

fn missing_target(trail: &Trail<'_>) -> Problem {
    let msg = "This has the form that /prepare asks a model to write. Send the same \"target\" to have it restored.";
    Problem::new(trail, Code::MissingTarget, msg)
}
