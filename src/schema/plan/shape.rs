//! The nodes of a plan: references followed, `allOf` merged, nulls hoisted.

use foldhash::HashMap;

use super::range::{Counts, Range};
use crate::base::json::Json;
use crate::schema::load::{LOCAL_DATE_TIME, Types};

pub struct Shape<'a> {
    pub kind: Kind<'a>,
    pub nullable: bool,
    pub annotations: Annotations<'a>,
    /// The recursions that lead back to this shape.
    pub anchors: Vec<Anchor>,
    /// Its type was guessed from its keywords, so its schema also takes values of every other type.
    pub type_is_implied: bool,
    pub index: Option<Box<Index<'a>>>,
}

/// The position of each property by its name, of each option, or of each variant by its value of `tag`.
pub struct Index<'a> {
    pub(super) tag: Option<&'a str>,
    pub(super) positions: HashMap<Json<'a>, usize>,
}

/// What is known of the members or items that a container's plan does not list one by one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Rest {
    #[default]
    Planned,
    /// The schema may allow more than the plan does.
    Uncertain,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Anchor(pub usize);

#[derive(Clone, Copy, Default)]
pub struct Annotations<'a> {
    pub title: Option<&'a str>,
    pub description: Option<&'a str>,
    pub default: Option<&'a Json<'a>>,
    /// `"x-ground": false`: it and all inside it need not stand in the source.
    pub is_computed: bool,
    /// `"contentMediaType": "application/json"`: the string is meant to be JSON text.
    pub holds_json: bool,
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
    pub rest: Rest,
    /// Subschemas that the plan leaves out, such as `then`, may name more properties.
    pub has_conditions: bool,
    /// Any property may be absent or null. See [`Extent::Partial`](super::Extent::Partial).
    pub is_partial: bool,
    /// Each `x-check` that applies to it, as it is written.
    pub checks: Vec<&'a Json<'a>>,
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
    /// `uniqueItems`, where the schema states it.
    pub unique: Option<bool>,
    /// `x-key`: the properties that tell one item from another.
    pub key: Vec<&'a str>,
    /// `"x-complete": false`: it need not have every row of the source.
    pub is_selection: bool,
    pub rest: Rest,
}

impl<'a> Annotations<'a> {
    pub fn or(self, other: Self) -> Self {
        Self {
            title: self.title.or(other.title),
            description: self.description.or(other.description),
            default: self.default.or(other.default),
            is_computed: self.is_computed || other.is_computed,
            holds_json: self.holds_json || other.holds_json,
        }
    }
}

impl Index<'_> {
    pub(super) fn position(&self, key: &Json<'_>) -> Option<usize> {
        let positions: &HashMap<Json<'_>, usize> = &self.positions;
        positions.get(key).copied()
    }
}

impl Object<'_> {
    /// It has properties, and yet takes an object with only other names.
    pub fn is_lax(&self) -> bool {
        let is_all_optional = !self.properties.is_empty()
            && (self.is_partial || self.properties.iter().all(|property| !property.required));
        is_all_optional && !self.closed && !self.has_conditions
    }
}

impl Text<'_> {
    pub fn is_date(&self) -> bool {
        matches!(self.format, Some("date" | "date-time"))
    }

    /// A date-time whose zone may be left out. Stored plans have it as a span, but a model is asked for it as for a date.
    pub fn is_local_date_time(&self) -> bool {
        self.format == Some(LOCAL_DATE_TIME)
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
        Self {
            kind,
            nullable,
            annotations: Annotations::default(),
            anchors: Vec::new(),
            type_is_implied: false,
            index: None,
        }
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

    /// The shapes directly inside it.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (properties, entries, listed, item): (&[_], &[_], &[_], _) = match &self.kind {
            Kind::Object(object) => (&object.properties, &object.entries, &[], None),
            Kind::Array(array) => (&[], &[], &array.prefix, array.item.as_ref()),
            Kind::Union(variants) => (&[], &[], variants, None),
            _ => (&[], &[], &[], None),
        };
        let values = entries.iter().map(|entry: &Entry<'a>| &entry.value);
        properties.iter().map(|property: &Property<'a>| &property.shape).chain(values).chain(listed).chain(item)
    }

    /// Visits it and all inside it. `way` has the positions among [`Self::children`] that lead to each.
    pub(super) fn visit_mut(&mut self, way: &mut Vec<usize>, visit: &mut impl FnMut(&mut Self, &[usize])) {
        visit(self, way);
        let descend = |(position, child): (usize, &mut Self)| {
            way.push(position);
            child.visit_mut(way, visit);
            way.pop();
        };
        match &mut self.kind {
            Kind::Object(Object { properties, entries, .. }) => {
                let values = entries.iter_mut().map(|entry| &mut entry.value);
                properties.iter_mut().map(|property| &mut property.shape).chain(values).enumerate().for_each(descend);
            }
            Kind::Array(array) => array.prefix.iter_mut().chain(&mut array.item).enumerate().for_each(descend),
            Kind::Union(variants) => variants.iter_mut().enumerate().for_each(descend),
            _ => {}
        }
    }

    /// A union's variants, or else the shape itself.
    pub fn variants(&self) -> &[Self] {
        if let Kind::Union(variants) = &self.kind { variants } else { std::slice::from_ref(self) }
    }

    pub fn as_object(&self) -> Option<&Object<'a>> {
        if let Kind::Object(object) = &self.kind { Some(object) } else { None }
    }

    pub fn as_array(&self) -> Option<&Array<'a>> {
        if let Kind::Array(array) = &self.kind { Some(array) } else { None }
    }

    pub fn as_scalar(&self) -> Option<&Scalar<'a>> {
        if let Kind::Scalar(scalar) = &self.kind { Some(scalar) } else { None }
    }

    /// Whether it is text that the model composes.
    pub fn is_generated(&self) -> bool {
        matches!(self.as_scalar(), Some(Scalar::Generated { .. }))
    }

    /// Its property of this name.
    pub fn property(&self, name: &str) -> Option<&Property<'a>> {
        let properties = &self.as_object()?.properties;
        match &self.index {
            Some(index) => properties.get(index.position(&name.into())?),
            None => properties.iter().find(|property| property.name == name),
        }
    }

    /// The position of a value among its options.
    pub fn option_position(&self, value: &Json<'_>) -> Option<usize> {
        match (&self.kind, &self.index) {
            (Kind::Values(_), Some(index)) => index.position(value),
            (Kind::Values(values), None) => values.options.iter().position(|option| option.value == *value),
            _ => None,
        }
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
