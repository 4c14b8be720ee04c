//! What generators, OpenAPI and Gemini write whatever their `$schema` says, respelled as the draft has it.

use jsonschema::Draft;

use super::Types;
use super::keywords::{Holds, keyword};
use crate::base::json::{Json, Member, Object};

/// Applies `change` to the members of every object that is or may be a schema.
fn rewrite<'a>(schema: Json<'a>, change: &impl Fn(&mut Vec<Member<'a>>)) -> Json<'a> {
    let mut members = match schema {
        Json::Object(object) => object.into_members(),
        Json::Array(items) => return Json::Array(items.into_iter().map(|item| rewrite(item, change)).collect()),
        scalar => return scalar,
    };
    change(&mut members);
    for (name, value) in &mut members {
        match (keyword(name).holds, value) {
            (holds, Json::Object(named)) if holds.is_named_schemas() => {
                named.values_mut().for_each(|(_, child)| *child = rewrite(std::mem::take(child), change));
            }
            (holds, value) if holds.is_schemas() || holds == Holds::Unknown => {
                *value = rewrite(std::mem::take(value), change);
            }
            _ => {}
        }
    }
    Json::Object(Object::new(members))
}

fn position(members: &[Member<'_>], keyword: &str) -> Option<usize> {
    members.iter().position(|(name, _)| name == keyword)
}

/// A copy for the meta-schema's eyes, without a tuple as a list in `items` or a boolean exclusive
/// bound. All else reads these as they stand, so that a `$ref` into them keeps its target.
pub fn with_standard_idioms<'a>(schema: &Json<'a>, draft: Draft) -> Json<'a> {
    rewrite(schema.clone(), &|members| {
        let tuple = position(members, "items").filter(|&at| members[at].1.as_array().is_some());
        if let Some(at) = tuple
            && draft == Draft::Draft202012
            && position(members, "prefixItems").is_none()
        {
            members[at].0 = "prefixItems".into();
            if let Some(rest) = position(members, "additionalItems") {
                members[rest].0 = "items".into();
            }
        }
        if draft != Draft::Draft4 {
            members.retain(|(name, value)| keyword(name).holds != Holds::ExclusiveBound || value.as_bool().is_none());
        }
    })
}

/// The names of Gemini's SDK for keywords, and what it has that JSON Schema does not.
const SDK_NAMES: [(&str, Option<&str>); 11] = [
    ("any_of", Some("anyOf")),
    ("additional_properties", Some("additionalProperties")),
    ("min_items", Some("minItems")),
    ("max_items", Some("maxItems")),
    ("min_length", Some("minLength")),
    ("max_length", Some("maxLength")),
    ("min_properties", Some("minProperties")),
    ("max_properties", Some("maxProperties")),
    ("ref", Some("$ref")),
    ("property_ordering", None),
    ("propertyOrdering", None),
];

fn is_upper_case_type(value: &Json<'_>) -> bool {
    let is_one =
        |name: &str| name.starts_with(char::is_uppercase) && Types::named(&name.to_ascii_lowercase()).is_some();
    value.as_str().is_some_and(is_one) || value.as_array().is_some_and(|names| names.iter().any(is_upper_case_type))
}

/// A quick test that spares most schemas a copy. It may say yes in vain.
fn may_have_dialect(value: &Json<'_>) -> bool {
    let is_sign = |(name, value): (&str, &Json<'_>)| match name {
        "nullable" | "required" => value.as_bool().is_some(),
        _ => name == "type" && is_upper_case_type(value),
    };
    value.members().any(is_sign) || value.children().any(|child| child.is_container() && may_have_dialect(child))
}

/// The schema as its author meant it, if that differs: OpenAPI's `nullable`, Gemini's types, a boolean `required`.
pub fn standardized<'a>(schema: &Json<'a>) -> Option<Json<'a>> {
    let respell = |members: &mut Vec<Member<'a>>| {
        respell_gemini(members);
        gather_required(members);
        admit_null(members);
    };
    may_have_dialect(schema).then(|| rewrite(schema.clone(), &respell)).filter(|standard| standard != schema)
}

fn respell_gemini(members: &mut Vec<Member<'_>>) {
    let is_sign = |(name, value): &Member<'_>| name == "any_of" || name == "type" && is_upper_case_type(value);
    if !members.iter().any(is_sign) {
        return;
    }
    members.retain_mut(|(name, value)| {
        match SDK_NAMES.iter().find(|(written, _)| written == name) {
            Some((_, Some(standard))) => *name = (*standard).into(),
            Some((_, None)) => return false,
            None => {}
        }
        let lower = |name: &Json<'_>| Json::String(name.as_str().unwrap_or_default().to_ascii_lowercase().into());
        match (keyword(name).holds, &*value) {
            (Holds::TypeNames, Json::String(_)) => *value = lower(value),
            (Holds::TypeNames, Json::Array(names)) => *value = Json::Array(names.iter().map(lower).collect()),
            // Protocol buffers write a 64-bit count as a string.
            (Holds::Count, Json::String(count)) if crate::base::json::is_number(count) => {
                *value = Json::Number(count.clone())
            }
            _ => {}
        }
        !value.is_null() || name == "const"
    });
}

/// Runs on an object before its properties, which then drop their flags.
fn gather_required(members: &mut Vec<Member<'_>>) {
    members.retain(|(name, value)| name != "required" || value.as_bool().is_none());
    let Some(at) = position(members, "properties") else { return };
    let flagged = members[at].1.members().filter(|(_, property)| property.get("required") == Some(&Json::Bool(true)));
    let mut names: Vec<_> = flagged.map(|(name, _)| Json::String(name.to_owned().into())).collect();
    match position(members, "required").map(|at| &mut members[at].1) {
        Some(Json::Array(listed)) => {
            names.retain(|name| !listed.contains(name));
            listed.append(&mut names);
        }
        None if !names.is_empty() => members.push(("required".into(), Json::Array(names))),
        _ => {}
    }
}

fn admit_null(members: &mut Vec<Member<'_>>) {
    let Some(at) = position(members, "nullable").filter(|&at| members[at].1 == Json::Bool(true)) else { return };
    members.remove(at);
    let null = || Json::object([("type", "null".into())]);
    let is_indirect = |(name, _): &mut Member<'_>| matches!(&**name, "$ref" | "allOf" | "oneOf" | "const");
    let mut indirect: Vec<_> = members.extract_if(.., is_indirect).collect();
    if !indirect.is_empty() {
        indirect.extend(position(members, "anyOf").map(|at| members.remove(at)));
        members.push(("anyOf".into(), Json::Array(vec![Json::Object(Object::new(indirect))])));
    }
    for (name, value) in members {
        match (&**name, &mut *value) {
            ("type", Json::String(kind)) if kind != "null" => {
                *value = Json::Array(vec![std::mem::take(value), "null".into()])
            }
            ("type", Json::Array(kinds)) if !kinds.contains(&"null".into()) => kinds.push("null".into()),
            ("enum", Json::Array(options)) if !options.contains(&Json::Null) => options.push(Json::Null),
            ("anyOf", Json::Array(variants)) if !variants.contains(&null()) => variants.push(null()),
            _ => {}
        }
    }
}
