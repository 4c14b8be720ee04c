//! `anyOf`, `oneOf` and lists of types.

use foldhash::HashSet;

use super::conjunction::{Conjunction, Union};
use super::{Lowered, Lowering, NoShape, possible, unsatisfiable};
use crate::base::json::Json;
use crate::base::problem::Problem;
use crate::base::work;
use crate::schema::compile::extensions::Generation;
use crate::schema::load::Types;
use crate::schema::plan::selector;
use crate::schema::plan::{Choice, Kind, Scalar, Shape, Text, Values};

/// How Pydantic's pattern for a `Decimal` in a string begins.
const DECIMAL_PATTERN: &str = r"^(?!^[-+.]*$)[+-]?0*";

/// A branch's shape, or why no value satisfies it.
type Branch<'a> = Result<Shape<'a>, Box<Problem>>;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn union(
        &mut self,
        conjunction: &Conjunction<'a>,
        union: &Union<'a>,
        inherited: Option<&Generation<'a>>,
    ) -> Lowered<Shape<'a>> {
        let mut branches = Vec::new();
        for (index, branch) in union.branches.children().enumerate() {
            self.charge(conjunction.atoms.len() + conjunction.unions.len(), &union.trail)?;
            let mut chosen = conjunction.clone();
            chosen.unions.remove(0);
            chosen.trail = union.trail.index(index);
            branches.push(possible(self.narrowed(chosen, &[(branch, union.trail.index(index))], inherited))?);
        }
        if union.keyword == "oneOf" && !are_exclusive(&branches.iter().flatten().collect::<Vec<_>>()) {
            self.not_enforced(
                union.branches,
                &union.trail,
                "The plan does not keep a value from fitting several of these.",
            );
        }
        combine(branches, conjunction)
    }
}

/// Whether type, value or tag shows that no value fits two of the shapes.
fn are_exclusive(shapes: &[&Shape<'_>]) -> bool {
    let differs_from =
        |implied: &Shape<'_>| shapes.iter().any(|other| other.nullable || other.types() != implied.types());
    if shapes.iter().find(|shape| shape.type_is_implied).is_some_and(|implied| differs_from(implied)) {
        return false;
    }
    let (mut taken, mut listed_types) = (Types::NONE, Types::NONE);
    let mut values = HashSet::default();
    let mut objects = Vec::new();
    for &shape in shapes {
        match &shape.kind {
            Kind::Values(listed) if listed.options.iter().all(|option| values.insert(&option.value)) => {
                listed_types = listed_types | shape.types();
            }
            Kind::Object(_) => objects.push(shape),
            Kind::Values(_) => return false,
            _ if taken.overlaps(shape.types()) => return false,
            _ => taken = taken | shape.types(),
        }
    }
    let objects_differ =
        objects.len() < 2 || selector::tags(&objects).is_some_and(|tags| tags.iter().all(|tag| tag.required));
    shapes.iter().filter(|shape| shape.nullable).count() < 2
        && !taken.overlaps(listed_types)
        && (objects.is_empty() || objects_differ && !(taken | listed_types).overlaps(Types::OBJECT))
}

/// The shape of a value that fits one of the branches.
pub fn combine<'a>(branches: Vec<Branch<'a>>, conjunction: &Conjunction<'a>) -> Lowered<Shape<'a>> {
    let written = branches.len();
    let (mut shapes, mut first_reason) = (Vec::new(), None);
    for branch in branches {
        match branch {
            Ok(shape) => shapes.push(shape),
            Err(reason) => first_reason = first_reason.or(Some(reason)),
        }
    }
    if shapes.is_empty() {
        return Err(
            first_reason.map_or_else(|| unsatisfiable(&conjunction.trail, "it has no branch"), NoShape::Unsatisfiable)
        );
    }
    let nullable = shapes.iter().any(|shape| shape.nullable);
    let is_null = |shape: &Shape<'_>| matches!(shape.kind, Kind::Null);
    let type_is_implied = shapes.iter().any(|shape| shape.type_is_implied);
    let others = shapes.iter().filter(|shape| !is_null(shape)).count();
    // `[X, null]` is X, notes and all. In a list of constants, each branch's notes describe its options.
    let is_optional = others == 1 && written > 1;
    if others > 0 && !is_optional && shapes.iter().all(|shape| matches!(shape.kind, Kind::Values(_) | Kind::Null)) {
        return Ok(merged_values(shapes, conjunction.types));
    }
    let mut variants = Vec::new();
    for shape in shapes.into_iter().filter(|shape| shape.constant() != Some(&Json::Null)) {
        match shape.kind {
            Kind::Union(inner) if others > 1 && shape.anchors.is_empty() => variants.extend(inner),
            _ => variants.push(shape),
        }
    }
    drop_redundant(&mut variants);
    let mut shape = match variants.len() {
        0 => Kind::Null.into(),
        1 => variants.remove(0),
        _ => {
            variants.iter_mut().for_each(drop_null);
            Kind::Union(variants).into()
        }
    };
    (shape.nullable, shape.type_is_implied) = (nullable, type_is_implied);
    Ok(shape)
}

fn merged_values<'a>(shapes: Vec<Shape<'a>>, declared: Types) -> Shape<'a> {
    let mut options = Vec::new();
    for Shape { kind, nullable, annotations, .. } in shapes {
        let listed = if let Kind::Values(values) = kind { values.options } else { Vec::new() };
        let null = nullable.then_some(Choice { value: Json::Null, description: None });
        options.extend(listed.into_iter().chain(null).map(|option| Choice {
            description: option.description.or(annotations.description).or(annotations.title),
            ..option
        }));
    }
    work::charge(8 * options.len() as u64);
    let mut seen = HashSet::default();
    options.retain(|option| seen.insert(option.value.clone()));
    Kind::Values(Values { options, declared }).into()
}

fn drop_null(variant: &mut Shape<'_>) {
    variant.nullable = false;
    if let Kind::Values(values) = &mut variant.kind {
        values.options.retain(|option| !option.value.is_null());
    }
}

/// Drops a scalar that repeats the one before it, and the text form of a `Decimal`.
fn drop_redundant(variants: &mut Vec<Shape<'_>>) {
    variants.dedup_by(|a, b| {
        a.as_scalar().is_some()
            && a.as_scalar() == b.as_scalar()
            && (a.annotations.title, a.annotations.description) == (b.annotations.title, b.annotations.description)
    });
    let is_decimal_text = |shape: &Shape<'_>| matches!(shape.as_scalar(), Some(Scalar::Extracted(Text { pattern: Some(pattern), .. })) if pattern.starts_with(DECIMAL_PATTERN));
    if !variants.iter().any(is_decimal_text) {
        return;
    }
    let number = variants.iter_mut().find_map(|variant| match &mut variant.kind {
        Kind::Scalar(scalar) => match &mut **scalar {
            Scalar::Number { types: Types::NUMBER, as_text, .. } => Some(as_text),
            _ => None,
        },
        _ => None,
    });
    if let Some(as_text) = number {
        *as_text = true;
        variants.retain(|variant| !is_decimal_text(variant));
    }
}
