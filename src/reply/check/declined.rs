//! What a model writes where the source lacks a value: null, or a value from our made-up examples.

use super::answer::Answer;
use crate::base::json::Json;
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, ErrorKind, Problem, Problems, Refusal, shown};
use crate::base::work;
use crate::request::MadeUp;
use crate::schema::plan::{Kind, Shape, Slot, Walker};

/// The violations, with `not_in_source` in place of those that the model's honest "not there" caused.
pub fn explain(walker: Walker<'_>, value: &Json<'_>, violations: Vec<Problem>) -> Vec<Problem> {
    let mut declined = Problems::default();
    find_declined(walker, walker.root(), value, &Trail::new("output"), &mut declined);
    let places: Vec<Path> = declined.as_slice().iter().map(|problem| problem.loc.clone()).collect();
    for violation in violations {
        work::charge(places.len() as u64);
        // A union reports the fault of a member at its own place.
        let is_of_union = violation.code == Code::NoMatchingVariant;
        let is_explained =
            |place: &Path| *place == violation.loc || is_of_union && place.0.starts_with(&violation.loc.0);
        if !places.iter().any(is_explained) {
            declined.push(violation);
        }
    }
    declined.into_vec()
}

/// `slot` must have a value.
fn find_declined<'p, 'v>(
    walker: Walker<'p>,
    slot: &'p Shape<'p>,
    value: &'v Json<'v>,
    trail: &Trail<'v>,
    found: &mut Problems,
) {
    work::charge(4);
    if slot.annotations.is_computed {
        return;
    }
    let shape = walker.shape_of(slot, value);
    let is_declined = match (&shape.kind, value) {
        (_, Json::Null) => !slot.nullable && slot.may_be_extracted(),
        (Kind::Array(array), Json::Array(items)) => items.is_empty() && !array.lengths().contains(&0),
        _ => false,
    };
    if is_declined {
        let msg =
            "The model found no value for this required field in the source. If sources may lack it, make it optional.";
        found.push(Problem::new(trail, Code::NotInSource, msg));
    }
    if let (Kind::Array(array), Json::Array(items)) = (&shape.kind, value) {
        for (index, item) in items.iter().enumerate() {
            // A null in a plain list could have been left out, and the model can be told so.
            let is_needed = index < array.prefix.len() || !item.is_null();
            if is_needed && let Some(slot) = array.slot(index).shape() {
                find_declined(walker, slot, item, &trail.index(index), found);
            }
        }
    }
    for (name, member) in value.members() {
        let slot = walker.member(shape, name);
        let is_needed = matches!(slot, Slot::Property(property) if property.required) || !member.is_null();
        if is_needed && let Some(slot) = slot.shape() {
            find_declined(walker, slot, member, &trail.name(name), found);
        }
    }
}

/// A small model copies an example where its own source has nothing. `answer` has been grounded.
pub fn refuse_example_values(answer: &Answer<'_>, made_up: &[MadeUp]) -> Result<(), Refusal> {
    let mut copied = Problems::default();
    let mut check = |loc: &Path| {
        work::charge(made_up.len() as u64);
        let Some(value) = answer.value.at_path(loc) else { return };
        if made_up.iter().any(|example| example.is_copied(loc, value)) {
            let msg = format!(
                "{} is from an example, and not from this source. Write null if it has no value.",
                shown(value)
            );
            copied.push(Problem::new(loc.clone(), Code::ExampleValue, msg));
        }
    };
    if !made_up.is_empty() {
        for missing in answer.grounding.iter().flatten().filter(|grounded| grounded.found.is_none()) {
            check(&missing.loc);
        }
    }
    // A generated field is never looked for in the source.
    for example in made_up.iter().filter(|example| example.is_composed()) {
        check(&example.loc);
    }
    copied.into_result().map_err(|detail| Refusal::new(ErrorKind::SchemaViolation, detail))
}
