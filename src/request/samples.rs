//! Two examples that are made up from the plan, for a caller who has none.
//!
//! A small model fills every field, whatever its instructions say. Each sample's source states every other field, so
//! its answer shows that the rest stay empty. `docs/prepare.md` has what that gains.

use super::prompt::one_line;
use crate::base::json::{Json, Object};
use crate::base::limits;
use crate::base::path::{Path, Trail};
use crate::schema::plan::{Kind, Scalar, Shape, Walker};

const NAMES: [&str; 4] = ["Alpha Beta", "Gamma", "Delta", "Omega Sigma"];
const COMPOSED: &str = "The source states a few facts.";
const FORMATTED: [&str; 4] = ["2031-03-05", "2031-03-05T09:30:00Z", "gamma@example.org", "https://example.org/delta"];

/// Each is a source and its answer. There are none if no field may be left empty, the plan is large, or no valid
/// answer can be made up.
pub fn of(walker: Walker<'_>, is_valid: impl Fn(&Json<'_>) -> bool) -> Vec<(String, Json<'static>)> {
    let sample = |turn| {
        let mut writer = SampleWriter { walker, turn, nodes: 0, fields: 0, statements: Vec::new(), has_gap: false };
        let value = writer.value(walker.root(), "the answer", Obligation::Required)?.into_owned();
        let is_of_use = writer.nodes <= limits::SAMPLE_NODES && value.is_container() && is_valid(&value);
        is_of_use.then(|| (writer.has_gap, (writer.statements.join(", and ") + ".", value)))
    };
    let (gaps, samples): (Vec<_>, Vec<_>) = [0, 1].into_iter().filter_map(sample).unzip();
    if gaps.contains(&true) { samples } else { Vec::new() }
}

/// A value that we made up for a sample, and its place there.
pub struct MadeUp {
    pub loc: Path,
    value: Json<'static>,
}

impl MadeUp {
    /// Those of a sample's answer. An option of an enum is the schema's own.
    pub fn all_in(walker: Walker<'_>, answer: &Json<'_>) -> Vec<Self> {
        let mut found = Vec::new();
        walker.visit(walker.root(), answer, &Trail::new("output"), &mut |shape, value, trail| {
            if shape.extraction().is_some() && !value.is_null() || value.as_str() == Some(COMPOSED) {
                found.push(Self { loc: trail.into(), value: value.clone().into_owned() });
            }
        });
        found
    }

    pub fn is_composed(&self) -> bool {
        self.value.as_str() == Some(COMPOSED)
    }

    /// Whether a value that the source lacks is this one. A small number can be worked out too, as 7 of "a week", so
    /// it counts only in the same field.
    pub fn is_copied(&self, loc: &Path, value: &Json<'_>) -> bool {
        *value == self.value && (value.as_number().is_none() || loc.names().eq(self.loc.names()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Obligation {
    Required,
    Optional,
}

struct SampleWriter<'p> {
    walker: Walker<'p>,
    /// Which of the two samples this is.
    turn: usize,
    nodes: usize,
    fields: usize,
    statements: Vec<String>,
    has_gap: bool,
}

impl<'p> SampleWriter<'p> {
    /// None if the value is left out.
    fn value(&mut self, shape: &'p Shape<'p>, name: &str, need: Obligation) -> Option<Json<'p>> {
        self.nodes += 1;
        let description = shape.annotations.description.filter(|words| words.len() <= 2 * limits::QUOTED_CHARS);
        let name = description.map_or(name, |words| words.trim_end_matches('.'));
        let value = match &shape.kind {
            _ if self.nodes > limits::SAMPLE_NODES || shape.annotations.is_computed => None,
            _ if shape.constant().is_some() => shape.constant().cloned(),
            Kind::Object(object) => {
                let members = object.properties.iter().filter_map(|property| {
                    let need = if property.required { Obligation::Required } else { Obligation::Optional };
                    Some((property.name.into(), self.value(&property.shape, property.name, need)?))
                });
                Some(Json::Object(Object::new(members.collect())))
            }
            Kind::Array(array) => {
                let need = if array.count.range().contains(&0) { Obligation::Optional } else { Obligation::Required };
                let mut items: Vec<_> =
                    array.prefix.iter().map_while(|slot| self.value(slot, name, Obligation::Required)).collect();
                let item = if array.prefix.is_empty() { array.item.as_ref() } else { None };
                items.extend(item.and_then(|item| self.value(item, name, need)).filter(|item| !item.is_null()));
                Some(Json::Array(items))
            }
            Kind::Union(variants) => {
                let need = if shape.nullable { Obligation::Optional } else { need };
                variants.iter().cycle().nth(self.turn).and_then(|variant| self.value(variant, name, need))
            }
            Kind::Scalar(scalar) if matches!(**scalar, Scalar::Generated { .. }) => {
                (need == Obligation::Required && !shape.nullable).then(|| COMPOSED.into())
            }
            _ => self.field(shape, name, need),
        };
        value.or(shape.nullable.then_some(Json::Null))
    }

    fn field(&mut self, shape: &'p Shape<'p>, name: &str, need: Obligation) -> Option<Json<'p>> {
        let index = self.fields;
        self.fields += 1;
        if index % 2 != self.turn && (shape.nullable || need == Obligation::Optional) {
            self.has_gap = true;
            return None;
        }
        let candidates: Vec<Json<'p>> = match (&shape.kind, shape.as_scalar()) {
            (Kind::Values(values), _) => {
                values.options.iter().cycle().skip(self.turn).take(2).map(|option| option.value.clone()).collect()
            }
            (_, Some(Scalar::Boolean)) => vec![Json::Bool(true)],
            (_, Some(Scalar::Score { levels, .. })) => levels.iter().skip(self.turn).map(Json::integer).collect(),
            (_, Some(Scalar::Number { range, .. })) => {
                [Json::integer(7 + index)].into_iter().chain(range.keywords().map(|(_, bound)| bound)).collect()
            }
            (_, Some(Scalar::Extracted(text))) if text.format.is_some() => FORMATTED.map(Json::from).into(),
            (_, Some(Scalar::Extracted(_))) => vec![NAMES[(index + self.turn) % NAMES.len()].into()],
            _ => Vec::new(),
        };
        let value = candidates.into_iter().find(|value| !value.is_null() && self.walker.admits(shape, value))?;
        let stated = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.statements.push(format!("{} is {stated}", one_line(name)));
        Some(value)
    }
}
