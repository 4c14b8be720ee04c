//! Which keywords hold subschemas, and a walk over them.

use jsonschema::Draft;

use crate::json::Json;
use crate::problem::Trail;

/// What a keyword's value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// A schema, or a list of them.
    Schemas,
    /// Schemas by name.
    NamedSchemas,
    /// Instance data, where `$ref` and `$id` mean nothing.
    Data,
    /// Not known to be a schema, though a `$ref` may point into it.
    Other,
}

pub fn holds(keyword: &str) -> Holds {
    match keyword {
        "allOf"
        | "anyOf"
        | "oneOf"
        | "not"
        | "if"
        | "then"
        | "else"
        | "items"
        | "prefixItems"
        | "additionalItems"
        | "contains"
        | "additionalProperties"
        | "propertyNames"
        | "unevaluatedItems"
        | "unevaluatedProperties"
        | "contentSchema" => Holds::Schemas,
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs" | "definitions" => {
            Holds::NamedSchemas
        }
        "enum" | "const" | "default" | "examples" | "required" => Holds::Data,
        _ => Holds::Other,
    }
}

/// Calls `visit` for each object that stands directly under one of the schema's keywords.
pub fn each_child<'a>(
    schema: &'a Json<'a>,
    trail: &Trail<'a>,
    mut visit: impl FnMut(&'a str, &'a Json<'a>, Trail<'a>),
) {
    let is_object = |value: &Json<'_>| value.as_object().is_some();
    let keywords = schema.as_object().into_iter().flat_map(|object| object.iter());
    for (keyword, value) in keywords.filter(|(_, value)| value.is_container()) {
        match (holds(keyword), value) {
            (Holds::Data, _) => {}
            (Holds::NamedSchemas, Json::Object(named)) => {
                let trail = trail.name(keyword);
                for (name, child) in named.iter().filter(|(_, child)| is_object(child)) {
                    visit(keyword, child, trail.name(name));
                }
            }
            (_, Json::Array(items)) => {
                for (index, child) in items.iter().enumerate().filter(|(_, child)| is_object(child)) {
                    visit(keyword, child, trail.name(keyword).index(index));
                }
            }
            _ => visit(keyword, value, trail.name(keyword)),
        }
    }
}

/// Whether the draft's rules make an object a schema, or only a `$ref` to it could.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Schema,
    Possible,
}

pub fn standing(keyword: &str, draft: Draft) -> Standing {
    let known = holds(keyword) != Holds::Other && (keyword == "definitions" || draft.is_known_keyword(keyword));
    if known { Standing::Schema } else { Standing::Possible }
}

/// Visits `root` and every object under it that is or may be a schema.
pub fn walk<'a>(
    root: &'a Json<'a>,
    trail: &Trail<'a>,
    draft: Draft,
    visit: &mut impl FnMut(&'a Json<'a>, &Trail<'a>, Standing),
) {
    fn descend<'a>(
        schema: &'a Json<'a>,
        trail: &Trail<'a>,
        (draft, standing): (Draft, Standing),
        visit: &mut impl FnMut(&'a Json<'a>, &Trail<'a>, Standing),
    ) {
        visit(schema, trail, standing);
        each_child(schema, trail, |keyword, child, trail| {
            let known = standing == Standing::Schema;
            descend(child, &trail, (draft, if known { self::standing(keyword, draft) } else { standing }), visit);
        });
    }
    descend(root, trail, (draft, Standing::Schema), visit);
}
