//! The one table of keywords, and a walk over the subschemas that they hold.

use jsonschema::Draft;

use super::Types;
use crate::base::json::{Decimal, Json};
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, likely_meant, quoted};

/// What a keyword's value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Schema,
    SchemaList,
    /// A schema, or the list of a tuple.
    Items,
    NamedSchemas,
    /// Schemas by name, which are only there to be referred to.
    Definitions,
    /// For each name a schema or a list of names.
    Dependencies,
    Reference,
    Text,
    TypeNames,
    Values,
    Names,
    Flag,
    Count,
    Bound,
    /// A number, or a flag that makes the plain bound exclusive.
    ExclusiveBound,
    Step,
    /// Anything, in which `$ref` and `$id` mean nothing.
    Data,
    /// Not known to be a schema, though a `$ref` may point into it.
    Unknown,
}

/// What the compiler makes of a keyword.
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

#[derive(Clone, Copy)]
pub struct Keyword {
    pub holds: Holds,
    pub role: Role,
    /// The type that a schema with this keyword and no `type` is evidently about.
    pub implies: Types,
    /// Its subschemas apply to the same value as the schema that has it.
    pub in_place: bool,
}

pub const GENERATE: &str = "x-generate";
pub const MAX_TOKENS: &str = "x-max-tokens";
pub const LEVELS: &str = "x-levels";
pub const GROUND: &str = "x-ground";
pub const KEY: &str = "x-key";
pub const COMPLETE: &str = "x-complete";
pub const CHECK: &str = "x-check";

#[inline]
pub fn keyword(name: &str) -> Keyword {
    use Role::{Annotation, Core, Extended, Extension, Unplanned};
    let plain = |holds, role| Keyword { holds, role, implies: Types::NONE, in_place: false };
    let about = |implies, holds, role| Keyword { implies, ..plain(holds, role) };
    let constraint = |types, holds| about(types, holds, Role::Constraint(types));
    let in_place = |holds, role| Keyword { in_place: true, ..plain(holds, role) };
    match name {
        "type" => plain(Holds::TypeNames, Core),
        "enum" => plain(Holds::Values, Core),
        "const" => plain(Holds::Data, Extended),
        "title" | "description" => plain(Holds::Text, Annotation),
        "default" | "examples" | "$comment" | "$schema" | "$id" | "$anchor" | "readOnly" | "writeOnly"
        | "deprecated" => plain(Holds::Data, Annotation),
        "$defs" | "definitions" => plain(Holds::Definitions, Annotation),
        GENERATE | MAX_TOKENS | LEVELS | GROUND | KEY | COMPLETE | CHECK => plain(Holds::Data, Extension),

        "$ref" => plain(Holds::Reference, Core),
        "$dynamicRef" | "$recursiveRef" => plain(Holds::Reference, Unplanned),
        "$dynamicAnchor" | "$recursiveAnchor" => plain(Holds::Data, Extended),
        "anyOf" | "oneOf" => in_place(Holds::SchemaList, Core),
        "allOf" => in_place(Holds::SchemaList, Extended),
        "not" | "if" | "then" | "else" => in_place(Holds::Schema, Unplanned),

        "minLength" | "maxLength" => constraint(Types::STRING, Holds::Count),
        "pattern" | "format" => constraint(Types::STRING, Holds::Text),
        "contentEncoding" | "contentMediaType" => plain(Holds::Data, Unplanned),
        "contentSchema" => plain(Holds::Schema, Unplanned),

        "minimum" | "maximum" => constraint(Types::NUMBER, Holds::Bound),
        "exclusiveMinimum" | "exclusiveMaximum" => constraint(Types::NUMBER, Holds::ExclusiveBound),
        "multipleOf" => constraint(Types::NUMBER, Holds::Step),

        "properties" => constraint(Types::OBJECT, Holds::NamedSchemas),
        "required" => constraint(Types::OBJECT, Holds::Names),
        "additionalProperties" => constraint(Types::OBJECT, Holds::Schema),
        "patternProperties" => about(Types::OBJECT, Holds::NamedSchemas, Extended),
        "propertyNames" => about(Types::OBJECT, Holds::Schema, Extended),
        "minProperties" | "maxProperties" => about(Types::OBJECT, Holds::Count, Unplanned),
        "dependentSchemas" => in_place(Holds::NamedSchemas, Unplanned),
        "dependencies" => in_place(Holds::Dependencies, Unplanned),
        "dependentRequired" => plain(Holds::Data, Unplanned),
        "unevaluatedProperties" | "unevaluatedItems" => plain(Holds::Schema, Unplanned),

        "items" => constraint(Types::ARRAY, Holds::Items),
        "minItems" | "maxItems" => constraint(Types::ARRAY, Holds::Count),
        "uniqueItems" => constraint(Types::ARRAY, Holds::Flag),
        "prefixItems" => about(Types::ARRAY, Holds::SchemaList, Extended),
        "additionalItems" => plain(Holds::Schema, Extended),
        "contains" => about(Types::ARRAY, Holds::Schema, Unplanned),
        "minContains" | "maxContains" => plain(Holds::Count, Unplanned),
        _ => plain(Holds::Unknown, Role::Unknown),
    }
}

#[inline]
pub fn role(name: &str) -> Role {
    keyword(name).role
}

/// Whether it only says something about the schema.
pub fn is_note(name: &str) -> bool {
    matches!(role(name), Role::Annotation | Role::Extension)
}

impl Holds {
    /// A schema, or a list of them.
    pub fn is_schemas(self) -> bool {
        matches!(self, Self::Schema | Self::SchemaList | Self::Items)
    }

    pub fn is_named_schemas(self) -> bool {
        matches!(self, Self::NamedSchemas | Self::Definitions | Self::Dependencies)
    }

    /// What the value should be, unless it is that.
    pub fn expected(self, value: &Json<'_>) -> Option<&'static str> {
        let list_of = |fits: &dyn Fn(&Json<'_>) -> bool| value.as_array().is_some_and(|items| items.iter().all(fits));
        let filled = || value.children().next().is_some();
        let number = || value.as_number().map(Decimal::new);
        let (well_formed, expected) = match self {
            Self::Reference | Self::Text => (value.as_str().is_some(), "a string"),
            Self::TypeNames => {
                let is_type = |name: &Json<'_>| name.as_str().and_then(Types::named).is_some();
                (is_type(value) || filled() && list_of(&is_type), "a JSON type or a list of them")
            }
            Self::Values => (value.as_array().is_some(), "an array"),
            Self::Names => (list_of(&|name| name.as_str().is_some()), "an array of names"),
            Self::SchemaList => (filled() && list_of(&is_schema), "an array of schemas"),
            Self::NamedSchemas => {
                (value.as_object().is_some() && value.children().all(is_schema), "an object of schemas")
            }
            Self::Schema => (is_schema(value), "a schema"),
            Self::Items => (is_schema(value) || list_of(&is_schema), "a schema"),
            Self::Flag => (value.as_bool().is_some(), "true or false"),
            Self::Count => {
                (number().is_some_and(|count| count.is_integer() && count >= Decimal::default()), "a whole number")
            }
            Self::Bound => (value.as_number().is_some(), "a number"),
            Self::ExclusiveBound => (matches!(value, Json::Number(_) | Json::Bool(_)), "a number"),
            Self::Step => (number().is_some_and(|step| step.is_positive()), "a number above 0"),
            Self::Definitions | Self::Dependencies | Self::Data | Self::Unknown => return None,
        };
        (!well_formed).then_some(expected)
    }
}

pub fn is_schema(value: &Json<'_>) -> bool {
    matches!(value, Json::Object(_) | Json::Bool(_))
}

/// Whether some keyword of this object can refuse a value. `format` does not count, since requests have one too.
pub fn asserts_something(schema: &Json<'_>) -> bool {
    schema.members().any(|(name, value)| match (name, keyword(name)) {
        ("format", _) | (_, Keyword { role: Role::Annotation | Role::Extension | Role::Unknown, .. }) => false,
        ("type", _) if let Some(name) = value.as_str() => Types::named(&name.to_ascii_lowercase()).is_some(),
        ("properties", _) => value.as_object().is_some(),
        (_, Keyword { holds, .. }) => holds.expected(value).is_none(),
    })
}

/// A `$ref` can lead where the meta-schema did not look, so whoever reads a keyword checks it.
pub fn malformed(name: &str, value: &Json<'_>, trail: &Trail<'_>) -> Option<Problem> {
    let expected = keyword(name).holds.expected(value)?;
    Some(Problem::new(&trail.name(name), Code::InvalidKeyword, format!("\"{name}\" must be {expected}.")))
}

/// "The keyword "x_generate" is unknown; did you mean "x-generate"?"
pub fn unknown(name: &str) -> String {
    const COMMON: &str = "type enum const title description default format pattern minLength maxLength minimum maximum \
        multipleOf properties required additionalProperties items minItems maxItems uniqueItems anyOf oneOf allOf";
    match likely_meant(
        name,
        [GENERATE, MAX_TOKENS, LEVELS, GROUND, KEY, COMPLETE, CHECK].into_iter().chain(COMMON.split(' ')),
    ) {
        Some(meant) => format!("The keyword {} is unknown; did you mean \"{meant}\"?", quoted(name)),
        None => format!("The keyword {} is unknown.", quoted(name)),
    }
}

/// Calls `visit` for each object under one of the schema's keywords that is or may be a schema.
pub fn each_child<'a>(
    schema: &'a Json<'a>,
    trail: &Trail<'a>,
    mut visit: impl FnMut(&'a str, &'a Json<'a>, Trail<'a>),
) {
    let is_object = |value: &Json<'_>| value.as_object().is_some();
    for (name, value) in schema.members().filter(|(_, value)| value.is_container()) {
        let holds = keyword(name).holds;
        if holds.is_named_schemas() {
            let trail = trail.name(name);
            for (member, child) in value.members().filter(|(_, child)| is_object(child)) {
                visit(name, child, trail.name(member));
            }
        } else if holds.is_schemas() || holds == Holds::Unknown {
            let Json::Array(items) = value else {
                visit(name, value, trail.name(name));
                continue;
            };
            for (index, child) in items.iter().enumerate().filter(|(_, child)| is_object(child)) {
                visit(name, child, trail.name(name).index(index));
            }
        }
    }
}

/// Whether the draft's rules make an object a schema, or only a `$ref` to it could.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Schema,
    Possible,
}

pub fn standing(name: &str, draft: Draft) -> Standing {
    let known = keyword(name).holds != Holds::Unknown && (name == "definitions" || draft.is_known_keyword(name));
    if known { Standing::Schema } else { Standing::Possible }
}

/// Visits `schema` and every object under it that the draft's rules make a schema.
pub fn walk<'a>(
    schema: &'a Json<'a>,
    trail: &Trail<'a>,
    draft: Draft,
    visit: &mut impl FnMut(&'a Json<'a>, &Trail<'a>),
) {
    visit(schema, trail);
    each_child(schema, trail, |name, child, trail| {
        if standing(name, draft) == Standing::Schema {
            walk(child, &trail, draft, visit);
        }
    });
}
