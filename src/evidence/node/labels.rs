//! Reads a label as its field's type. People and spreadsheets write `"$1,284.50"` for a number, and `"yes"` for true.

use super::build::{declares_all, read_as};
use crate::base::json::Json;
use crate::base::problem::likely_meant;
use crate::base::work;
use crate::grounding::{Meaning, ReadAs};
use crate::schema::plan::{Kind, Scalar, Shape};

/// `shape` is past references, and past a union that has a variant of the label's type.
pub fn is_readable(shape: &Shape<'_>, label: &Json<'_>) -> bool {
    let is_blank = label.is_null() || label.as_str().is_some_and(|text| text.trim().is_empty());
    if is_blank || shape.type_is_implied && !shape.takes_type_of(label) && shape.as_object().is_none() {
        return true;
    }
    match (&shape.kind, label) {
        (Kind::Object(_), Json::Object(members)) => {
            let has_entries = shape.as_object().is_some_and(|object| !object.entries.is_empty());
            let is_known = |name| shape.property(name).is_some() || meant_property(shape, label, name).is_some();
            members.is_empty() || has_entries || !declares_all(shape) || members.names().any(is_known)
        }
        (Kind::Array(_), Json::Array(_)) => true,
        (Kind::Object(_) | Kind::Array(_), _) => false,
        (Kind::Values(_), _) => option_for(shape, label).is_some(),
        (Kind::Scalar(_), Json::Array(_) | Json::Object(_)) => false,
        (Kind::Scalar(scalar), _) if **scalar == Scalar::Boolean => flag_in(label).is_some(),
        (Kind::Scalar(_), _) => match (read_as(shape), label) {
            (ReadAs::Anything, _) | (ReadAs::Number, Json::Number(_)) => true,
            (wanted, Json::String(text)) => Meaning::in_own_type(text, wanted).is_some(),
            _ => false,
        },
        _ => true,
    }
}

/// What a field's label must be, in words.
pub fn wanted_by(shape: &Shape<'_>) -> &'static str {
    match (&shape.kind, read_as(shape)) {
        (Kind::Object(_), _) => "an object with the schema's members",
        (Kind::Array(_), _) => "a list",
        (Kind::Values(_), _) => "one of the field's options",
        (_, ReadAs::Number) => "one number, such as 1284.5",
        (_, ReadAs::Date) => "one date, such as 2031-03-05",
        _ if shape.as_scalar() == Some(&Scalar::Boolean) => "true or false",
        _ => "text",
    }
}

pub fn flag_in(label: &Json<'_>) -> Option<bool> {
    let written = label.as_str().or(label.as_number()).filter(|text| text.len() < 16);
    match written.map(|text| text.trim().to_ascii_lowercase()).as_deref() {
        Some("true" | "yes" | "1") => Some(true),
        Some("false" | "no" | "0") => Some(false),
        _ => label.as_bool(),
    }
}

/// The option that a value is, or else the only one that it is another spelling of. Two options are two, however alike.
pub fn option_for<'s>(shape: &'s Shape<'s>, value: &Json<'_>) -> Option<&'s Json<'s>> {
    let Kind::Values(values) = &shape.kind else { return None };
    if let Some(position) = shape.option_position(value) {
        return Some(&values.options[position].value);
    }
    let written = Meaning::of(value, ReadAs::Anything);
    let options = values.options.iter().map(|option| &option.value);
    let mut alike =
        options.filter(|option| !written.is_blank() && Meaning::of(option, ReadAs::Anything).is_same(written));
    alike.next().filter(|_| alike.next().is_none())
}

/// The property that the label lacks, and that `name` is a misspelling of.
pub fn meant_property<'s>(holder: &'s Shape<'s>, label: &Json<'_>, name: &str) -> Option<&'s str> {
    let properties = &holder.as_object()?.properties;
    work::charge(30 * properties.len() as u64);
    let absent = properties.iter().map(|property| property.name).filter(|own| label.get(own).is_none());
    // In a short name, one letter makes another word.
    let is_respelt = |meant: &&str| name.len() > 4 || name.eq_ignore_ascii_case(meant);
    likely_meant(&name.replace(' ', "_"), absent).filter(is_respelt)
}
