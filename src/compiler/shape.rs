//! The typed form between a schema and its plan: references followed, `allOf` merged, nulls hoisted.

use super::range::{Counts, Range};
use super::types::Types;
use crate::json::Json;

pub struct Shape<'a> {
    pub kind: Kind<'a>,
    pub nullable: bool,
    pub notes: Notes<'a>,
    /// The recursions that lead back to this shape.
    pub anchors: Vec<Anchor>,
    /// Its type was guessed from its keywords, so its schema also takes values of every other type.
    pub type_is_implied: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Anchor(pub usize);

#[derive(Clone, Copy, Default)]
pub struct Notes<'a> {
    pub title: Option<&'a str>,
    pub description: Option<&'a str>,
    pub default: Option<&'a Json<'a>>,
}

pub enum Kind<'a> {
    /// `"type": "null"`, which makes a union nullable and is no variant.
    Null,
    Values(Values<'a>),
    Scalar(Box<Scalar<'a>>),
    /// The schema leaves the value free, among these types.
    Free(Types),
    Object(Object<'a>),
    Array(Box<Array<'a>>),
    Union(Vec<Shape<'a>>),
    Ref(Anchor),
}

/// One of a list of distinct values: an enum, a constant or a union of constants.
pub struct Values<'a> {
    pub options: Vec<Choice<'a>>,
    /// What the `type` keywords allow.
    pub declared: Types,
}

pub struct Choice<'a> {
    pub value: Json<'a>,
    pub description: Option<&'a str>,
}

#[derive(PartialEq)]
pub enum Scalar<'a> {
    Boolean,
    Score {
        levels: Vec<String>,
        labels: Option<Vec<Option<&'a str>>>,
        range: Range<'a>,
    },
    /// `as_text`: the schema also takes the number in a string, as for Pydantic's `Decimal`.
    Number {
        types: Types,
        range: Range<'a>,
        as_text: bool,
    },
    Extracted(Text<'a>),
    Generated {
        text: Text<'a>,
        max_tokens: Option<&'a str>,
    },
}

#[derive(Default, PartialEq)]
pub struct Text<'a> {
    pub length: Counts,
    pub pattern: Option<&'a str>,
    pub format: Option<&'a str>,
}

#[derive(Default)]
pub struct Object<'a> {
    pub properties: Vec<Property<'a>>,
    pub entries: Vec<Entry<'a>>,
    /// No other names are allowed.
    pub closed: bool,
}

pub struct Property<'a> {
    pub name: &'a str,
    pub required: bool,
    pub shape: Shape<'a>,
}

/// The members whose names match a pattern or, without one, all that nothing else covers.
pub struct Entry<'a> {
    pub pattern: Option<&'a str>,
    pub key: Shape<'a>,
    pub value: Shape<'a>,
}

pub struct Array<'a> {
    pub prefix: Vec<Shape<'a>>,
    pub item: Option<Shape<'a>>,
    pub count: Counts,
    pub unique: bool,
}

impl<'a> Notes<'a> {
    pub fn or(self, other: Self) -> Self {
        Self {
            title: self.title.or(other.title),
            description: self.description.or(other.description),
            default: self.default.or(other.default),
        }
    }
}

impl Text<'_> {
    pub fn is_date(&self) -> bool {
        matches!(self.format, Some("date" | "date-time"))
    }
}

impl<'a> From<Kind<'a>> for Shape<'a> {
    fn from(kind: Kind<'a>) -> Self {
        let nullable = match &kind {
            Kind::Null => true,
            Kind::Values(values) => values.options.iter().any(|option| option.value.is_null()),
            Kind::Free(types) => types.overlaps(Types::NULL),
            _ => false,
        };
        Self { kind, nullable, notes: Notes::default(), anchors: Vec::new(), type_is_implied: false }
    }
}

impl<'a> From<Scalar<'a>> for Shape<'a> {
    fn from(scalar: Scalar<'a>) -> Self {
        Kind::Scalar(Box::new(scalar)).into()
    }
}

impl<'a> Shape<'a> {
    /// The types of its values, null aside. A reference may be of any.
    pub fn types(&self) -> Types {
        let types = match &self.kind {
            Kind::Null => Types::NONE,
            Kind::Values(values) => {
                values.options.iter().fold(Types::NONE, |all, option| all | Types::of(&option.value))
            }
            Kind::Scalar(scalar) => match **scalar {
                Scalar::Boolean => Types::BOOLEAN,
                Scalar::Score { .. } => Types::INTEGER,
                Scalar::Number { types, .. } => types,
                Scalar::Extracted(_) | Scalar::Generated { .. } => Types::STRING,
            },
            Kind::Free(types) => *types,
            Kind::Object(_) => Types::OBJECT,
            Kind::Array(_) => Types::ARRAY,
            Kind::Union(variants) => variants.iter().fold(Types::NONE, |all, variant| all | variant.types()),
            Kind::Ref(_) => Types::ANY,
        };
        types.without_null()
    }

    /// Its value, if it has only one.
    pub fn constant(&self) -> Option<&Json<'a>> {
        match &self.kind {
            Kind::Null => Some(&Json::Null),
            Kind::Values(Values { options, .. }) if options.len() == 1 => {
                Some(&options[0].value).filter(|value| value.is_null() || !self.nullable)
            }
            _ => None,
        }
    }
}
