//! What the compiler makes of each keyword.

use super::extensions::EXTENSIONS;
use super::types::Types;
use crate::json::{Decimal, Json};
use crate::problem::{Code, Problem, Trail, likely_meant, quoted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Annotation,
    Extension,
    /// `type`, `enum`, `$ref` and the unions, which both profiles read on any schema.
    Core,
    /// A constraint on values of these types, in both profiles.
    Constraint(Types),
    /// Only the extended profile compiles it.
    Extended,
    /// No plan enforces it.
    Unplanned,
    Unknown,
}

pub fn role(keyword: &str) -> Role {
    match keyword {
        "title" | "description" | "default" | "examples" | "$comment" | "$schema" | "$id" | "$anchor" | "$defs"
        | "definitions" | "readOnly" | "writeOnly" | "deprecated" => Role::Annotation,
        "type" | "enum" | "$ref" | "anyOf" | "oneOf" => Role::Core,
        "minLength" | "maxLength" | "pattern" | "format" => Role::Constraint(Types::STRING),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            Role::Constraint(Types::NUMBER)
        }
        "properties" | "required" | "additionalProperties" => Role::Constraint(Types::OBJECT),
        "items" | "minItems" | "maxItems" | "uniqueItems" => Role::Constraint(Types::ARRAY),
        "allOf" | "const" | "patternProperties" | "propertyNames" | "prefixItems" | "additionalItems"
        | "$dynamicAnchor" | "$recursiveAnchor" => Role::Extended,
        "not"
        | "if"
        | "then"
        | "else"
        | "dependentSchemas"
        | "dependentRequired"
        | "dependencies"
        | "minProperties"
        | "maxProperties"
        | "unevaluatedProperties"
        | "unevaluatedItems"
        | "contains"
        | "minContains"
        | "maxContains"
        | "$dynamicRef"
        | "$recursiveRef"
        | "contentEncoding"
        | "contentMediaType"
        | "contentSchema" => Role::Unplanned,
        _ if EXTENSIONS.contains(&keyword) => Role::Extension,
        _ => Role::Unknown,
    }
}

/// "The keyword "x_generate" is unknown; did you mean "x-generate"?"
pub fn unknown(keyword: &str) -> String {
    const COMMON: &str = "type enum const title description default format pattern minLength maxLength minimum maximum \
        multipleOf properties required additionalProperties items minItems maxItems uniqueItems anyOf oneOf allOf";
    match likely_meant(keyword, EXTENSIONS.into_iter().chain(COMMON.split(' '))) {
        Some(meant) => format!("The keyword {} is unknown; did you mean \"{meant}\"?", quoted(keyword)),
        None => format!("The keyword {} is unknown.", quoted(keyword)),
    }
}

/// A `$ref` can lead where the meta-schema did not look, so the compiler checks what it reads.
pub fn malformed(keyword: &str, value: &Json<'_>, trail: &Trail<'_>) -> Option<Problem> {
    let is_schema = |value: &Json<'_>| matches!(value, Json::Object(_) | Json::Bool(_));
    let list_of = |fits: &dyn Fn(&Json<'_>) -> bool| value.as_array().is_some_and(|items| items.iter().all(fits));
    let filled = value.children().next().is_some();
    let number = || value.as_number().map(Decimal::new);
    let (well_formed, expected) = match keyword {
        "$ref" | "title" | "description" | "pattern" | "format" => (value.as_str().is_some(), "a string"),
        "type" => {
            let is_type = |name: &Json<'_>| name.as_str().and_then(Types::named).is_some();
            (is_type(value) || filled && list_of(&is_type), "a JSON type or a list of them")
        }
        "enum" => (value.as_array().is_some(), "an array"),
        "required" => (list_of(&|name| name.as_str().is_some()), "an array of names"),
        "anyOf" | "oneOf" | "allOf" | "prefixItems" => (filled && list_of(&is_schema), "an array of schemas"),
        "properties" | "patternProperties" => {
            (value.as_object().is_some() && value.children().all(is_schema), "an object of schemas")
        }
        "additionalProperties" | "additionalItems" | "propertyNames" => (is_schema(value), "a schema"),
        "items" => (is_schema(value) || list_of(&is_schema), "a schema"),
        "uniqueItems" => (value.as_bool().is_some(), "true or false"),
        "minLength" | "maxLength" | "minItems" | "maxItems" => {
            (number().is_some_and(|count| count.is_integer() && count >= Decimal::default()), "a whole number")
        }
        "minimum" | "maximum" => (value.as_number().is_some(), "a number"),
        "exclusiveMinimum" | "exclusiveMaximum" => (matches!(value, Json::Number(_) | Json::Bool(_)), "a number"),
        "multipleOf" => (number().is_some_and(|step| step.is_positive()), "a number above 0"),
        _ => return None,
    };
    (!well_formed)
        .then(|| Problem::new(&trail.name(keyword), Code::InvalidKeyword, format!("\"{keyword}\" must be {expected}.")))
}
