//! A copy of a schema in the form that the validator crate wants.

use std::borrow::Cow;

use jsonschema::Draft;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::keywords::{Holds, holds};
use super::pattern::engine_syntax;
use crate::json::{Json, Member, Object};
use crate::problem::{escape_pointer_step, unescape_pointer_step};

/// Applies `change` to the members of every object that may be a schema.
fn rewrite<'a>(schema: Json<'a>, change: &impl Fn(&mut Vec<Member<'a>>)) -> Json<'a> {
    let mut members = match schema {
        Json::Object(object) => object.into_members(),
        Json::Array(items) => return Json::Array(items.into_iter().map(|item| rewrite(item, change)).collect()),
        scalar => return scalar,
    };
    change(&mut members);
    for (keyword, value) in &mut members {
        match (holds(keyword), value) {
            (Holds::Data, _) => {}
            (Holds::NamedSchemas, Json::Object(named)) => {
                named.values_mut().for_each(|(_, child)| *child = rewrite(std::mem::take(child), change));
            }
            (_, value) => *value = rewrite(std::mem::take(value), change),
        }
    }
    Json::Object(Object::new(members))
}

fn position(members: &[Member<'_>], keyword: &str) -> Option<usize> {
    members.iter().position(|(name, _)| name == keyword)
}

/// Respells what generators write whatever their `$schema` says: a tuple as a list in `items`, and
/// a boolean exclusive bound.
pub fn with_standard_idioms<'a>(schema: &Json<'a>, draft: Draft) -> Json<'a> {
    rewrite(schema.clone(), &|members| {
        let tuple = position(members, "items").filter(|&at| members[at].1.as_array().is_some());
        if let Some(at) = tuple.filter(|_| draft == Draft::Draft202012 && position(members, "prefixItems").is_none()) {
            members[at].0 = "prefixItems".into();
            if let Some(rest) = position(members, "additionalItems") {
                members[rest].0 = "items".into();
            }
        }
        for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            let flag = position(members, exclusive).filter(|&at| members[at].1.as_bool().is_some());
            if let Some(at) = flag.filter(|_| draft != Draft::Draft4)
                && members.remove(at).1.as_bool() == Some(true)
                && let Some(at) = position(members, bound)
            {
                members[at].0 = exclusive.into();
            }
        }
    })
}

/// Drops each `$schema` that is unknown or does not begin a resource, and translates the keys of
/// `patternProperties`, which the crate matches itself.
pub fn for_validator(schema: Json<'_>) -> Json<'_> {
    rewrite(schema, &|members| {
        let is_resource = position(members, "$id").is_some();
        let is_known = |uri: &Json<'_>| uri.as_str().map(Draft::from_schema_uri) != Some(Draft::Unknown);
        members.retain(|(name, value)| name != "$schema" || is_resource && is_known(value));
        for (keyword, value) in members {
            match (keyword.as_ref(), value) {
                ("patternProperties", Json::Object(patterns)) => *patterns = translated_keys(std::mem::take(patterns)),
                ("$ref", Json::String(target)) if target.contains("/patternProperties/") => {
                    *target = translated_reference(target).into();
                }
                _ => {}
            }
        }
    })
}

fn translated_keys(patterns: Object<'_>) -> Object<'_> {
    let mut translated = indexmap::IndexMap::<Cow<'_, str>, _>::new();
    for (pattern, schema) in patterns.into_members() {
        let mut key = engine_syntax(&pattern);
        if translated.contains_key(key.as_str()) {
            // Two spellings of one pattern: both schemas must still apply.
            key.push_str(&format!("(?#{})", translated.len()));
        }
        translated.insert(key.into(), schema);
    }
    Object::new(translated.into_iter().collect())
}

fn translated_reference(target: &str) -> String {
    let steps: Vec<_> = target.split('/').collect();
    let translated = steps.iter().enumerate().map(|(index, step)| {
        if !matches!(steps[..index], [.., parent, "patternProperties"] if holds(parent) != Holds::NamedSchemas) {
            return (*step).to_owned();
        }
        let pattern = unescape_pointer_step(&percent_decode_str(step).decode_utf8_lossy());
        utf8_percent_encode(&escape_pointer_step(&engine_syntax(&pattern)), NON_ALPHANUMERIC).to_string()
    });
    translated.collect::<Vec<_>>().join("/")
}
