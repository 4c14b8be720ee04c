//! The mode of a leaf, and the members that go with it.

use super::shape::{Kind, Scalar, Shape, Text, Values};
use crate::base::json::{Json, is_written_as_integer, python_number};
use crate::base::limits;
use crate::schema::load::Types;

pub struct FieldPlan<'s> {
    pub mode: Mode<'s>,
    pub json_type: &'static str,
    pub format: Option<&'s str>,
    pub constraints: Vec<(&'static str, Json<'s>)>,
}

pub enum Mode<'s> {
    Choice { options: Vec<Json<'s>>, descriptions: Vec<Option<&'s str>> },
    Score { levels: &'s [String], labels: Option<&'s [Option<&'s str>]> },
    Noul,
    Span,
    Number,
    Date,
    Generate { max_tokens: Option<&'s str> },
}

/// How an extracted value stands in a source text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extraction {
    Span,
    Number,
    Date,
}

impl Shape<'_> {
    /// Whether it, or one of its variants, is in an `extract` mode.
    pub fn may_be_extracted(&self) -> bool {
        self.variants().iter().any(|variant| variant.extraction().is_some())
    }

    /// None unless it is a field in one of the `extract` modes.
    pub fn extraction(&self) -> Option<Extraction> {
        match (&self.kind, self.as_scalar()) {
            (Kind::Values(Values { options, .. }), _) => {
                let adds_null = || self.nullable && !options.iter().any(|option| option.value.is_null());
                let is_long =
                    options.len() > limits::CHOICE_OPTIONS || options.len() == limits::CHOICE_OPTIONS && adds_null();
                let is_numeric = || options[0].value.as_number().is_some();
                is_long.then(|| if is_numeric() { Extraction::Number } else { Extraction::Span })
            }
            (_, Some(Scalar::Number { .. })) => Some(Extraction::Number),
            (_, Some(Scalar::Extracted(text))) => {
                Some(if text.is_date() { Extraction::Date } else { Extraction::Span })
            }
            _ => None,
        }
    }
}

impl Mode<'_> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Choice { .. } => "decide.choice",
            Self::Score { .. } => "decide.score",
            Self::Noul => "decide.noul",
            Self::Span => "extract.span",
            Self::Number => "extract.number",
            Self::Date => "extract.date",
            Self::Generate { .. } => "generate",
        }
    }
}

impl<'s> FieldPlan<'s> {
    /// None for a container, a union or a reference.
    pub fn of(shape: &'s Shape<'s>) -> Option<Self> {
        match &shape.kind {
            Kind::Values(values) => Some(Self::listed(values, shape.nullable)),
            Kind::Scalar(scalar) => Some(Self::scalar(scalar, shape.nullable)),
            Kind::Free(types) => Some(Self::plain(Mode::Generate { max_tokens: None }, types.name().unwrap_or("any"))),
            _ => None,
        }
    }

    pub fn choice(options: Vec<Json<'s>>, descriptions: Vec<Option<&'s str>>) -> Self {
        let json_type = type_of_options(&options);
        Self::plain(Mode::Choice { options, descriptions }, json_type)
    }

    fn plain(mode: Mode<'s>, json_type: &'static str) -> Self {
        Self { mode, json_type, format: None, constraints: Vec::new() }
    }

    fn listed(values: &'s Values<'s>, nullable: bool) -> Self {
        let respelled = |value: &'s Json<'s>| {
            value.as_number().map_or_else(|| value.clone(), |digits| Json::Number(python_number(digits)))
        };
        let (mut options, mut descriptions): (Vec<_>, Vec<_>) =
            values.options.iter().map(|option| (respelled(&option.value), option.description)).unzip();
        if nullable && !options.contains(&Json::Null) {
            options.push(Json::Null);
            descriptions.push(None);
        }
        let json_type = values.declared.without_null().name().unwrap_or_else(|| type_of_options(&options));
        if options.len() <= limits::CHOICE_OPTIONS {
            return Self::plain(Mode::Choice { options, descriptions }, json_type);
        }
        options.retain(|option| !option.is_null());
        let numeric = options.iter().all(|option| option.as_number().is_some());
        let json_type = if numeric && json_type == "enum" { "number" } else { json_type };
        Self {
            constraints: vec![("enum", Json::Array(options))],
            ..Self::plain(if numeric { Mode::Number } else { Mode::Span }, json_type)
        }
    }

    fn scalar(scalar: &'s Scalar<'s>, nullable: bool) -> Self {
        match scalar {
            Scalar::Boolean if nullable => {
                Self::choice(vec![Json::Bool(true), Json::Bool(false), Json::Null], Vec::new())
            }
            Scalar::Boolean => Self::plain(Mode::Noul, "boolean"),
            Scalar::Score { levels, labels, range } => Self {
                constraints: range.keywords().collect(),
                ..Self::plain(Mode::Score { levels, labels: labels.as_deref() }, "integer")
            },
            Scalar::Number { types, range, .. } => Self {
                constraints: range.keywords().collect(),
                ..Self::plain(Mode::Number, types.name().unwrap_or("number"))
            },
            Scalar::Extracted(text) => Self::string(if text.is_date() { Mode::Date } else { Mode::Span }, text),
            Scalar::Generated { text, max_tokens } => Self::string(Mode::Generate { max_tokens: *max_tokens }, text),
        }
    }

    fn string(mode: Mode<'s>, text: &'s Text<'s>) -> Self {
        let count = |count: &'s Option<String>| count.as_deref().map(|digits| Json::Number(digits.into()));
        let written = [
            ("minLength", count(&text.length.least)),
            ("maxLength", count(&text.length.most)),
            ("pattern", text.pattern.map(Json::from)),
        ];
        let constraints = written.into_iter().filter_map(|(keyword, value)| Some((keyword, value?))).collect();
        Self { mode, json_type: "string", format: text.format, constraints }
    }
}

/// The one type that the options are written in, else "enum". `1.0` is written as a number.
fn type_of_options(options: &[Json<'_>]) -> &'static str {
    let mut names = options.iter().filter(|option| !option.is_null()).map(|option| match option {
        Json::Number(digits) if !is_written_as_integer(digits) => Some("number"),
        _ => Types::of(option).name(),
    });
    let first = names.next().flatten();
    match first {
        Some(name) if names.all(|other| other == first) => name,
        _ => "enum",
    }
}
