//! The strict profile's rules for scalars.

use foldhash::HashSet;

use super::view::View;
use super::{Admitted, check_counts};
use crate::base::json::{Json, is_written_as_integer};
use crate::base::limits;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, listed, quoted, shown};
use crate::schema::compile::extensions::{self, Generation};
use crate::schema::load::Types;
use crate::schema::load::keywords::{self, Role, role};
use crate::schema::plan::{Integers, Range};

const FORMATS: [&str; 5] = ["date", "date-time", "email", "uri", "uuid"];

pub fn check<'a>(
    view: &View<'a>,
    types: Types,
    trail: &Trail<'a>,
    generation: Option<&Generation<'a>>,
) -> Admitted<()> {
    let mut levels = None;
    if let Some(options) = &view.options {
        generation.map_or(Ok(()), |generation| Err(generation.misplaced()))?;
        choice(view, options, trail)?;
    } else if types.overlaps(Types::STRING) {
        string(view, trail, generation)?;
    } else if types.overlaps(Types::NUMBER) {
        levels = number(view, types.without_null(), trail)?;
    }
    match (view.get(keywords::LEVELS), levels) {
        (Some(labels), Some(levels)) => extensions::level_labels(&levels, labels, trail).map(drop),
        (Some(_), None) => Err(extensions::misplaced_levels(trail)),
        (None, _) => Ok(()),
    }
}

fn choice(view: &View<'_>, options: &[&Json<'_>], trail: &Trail<'_>) -> Admitted<()> {
    // The values of a union of constants stand in no one list.
    let is_written = view.get("enum").is_some();
    let list = if is_written { trail.name("enum") } else { trail.clone() };
    let mut seen = HashSet::default();
    for (index, &option) in options.iter().enumerate() {
        let reason = if option.is_container() {
            "is not a scalar"
        } else if !seen.insert(option) {
            "is listed twice"
        } else if !view.allowed_types().overlaps(Types::of(option)) {
            "is not of the schema's type"
        } else {
            continue;
        };
        let place = if is_written { list.index(index) } else { list };
        return Err(Problem::new(
            &place,
            Code::UnsupportedEnum,
            format!("This value ({}) {reason}. Remove it.", shown(option)),
        ));
    }
    if options.len() < 2 {
        return Err(Problem::new(
            &list,
            Code::NothingToDecide,
            "A choice needs at least two values. Add one, or remove the field.",
        ));
    }
    if options.len() > limits::CHOICE_OPTIONS {
        let msg = format!(
            "A choice is limited to {} values, and this has {}. Shorten it.",
            limits::CHOICE_OPTIONS,
            options.len()
        );
        return Err(Problem::new(&list, Code::UnsupportedEnum, msg));
    }
    let constraint = view
        .keywords
        .iter()
        .map(|(keyword, _)| *keyword)
        .filter(|keyword| matches!(role(keyword), Role::Constraint(_)))
        .min();
    constraint.map_or(Ok(()), |keyword| {
        let msg = format!("The strict profile has no \"{keyword}\" beside an enum. List only the allowed values.");
        Err(Problem::new(&trail.name(keyword), Code::UnsupportedKeyword, msg))
    })
}

fn string(view: &View<'_>, trail: &Trail<'_>, generation: Option<&Generation<'_>>) -> Admitted<()> {
    check_counts(view, trail, ["minLength", "maxLength"])?;
    match (view.get("format").and_then(Json::as_str), generation) {
        (Some(_), Some(generation)) => Err(generation.misplaced()),
        (Some(format), None) if !FORMATS.contains(&format) => {
            let msg = format!(
                "The strict profile has no format {}. Use one of {}, or none.",
                quoted(format),
                listed(FORMATS)
            );
            Err(Problem::new(&trail.name("format"), Code::UnsupportedFormat, msg))
        }
        _ => Ok(()),
    }
}

/// Returns the levels, if the number is a score.
fn number<'a>(view: &View<'a>, types: Types, trail: &Trail<'a>) -> Admitted<Option<Vec<String>>> {
    let is_finite = |digits: &str| is_written_as_integer(digits) || digits.parse().is_ok_and(f64::is_finite);
    let numeric = view.keywords.iter().filter(|(keyword, _)| role(keyword) == Role::Constraint(Types::NUMBER));
    let unusable: Vec<_> = numeric.filter(|(_, bound)| !bound.as_number().is_some_and(is_finite)).collect();
    if let Some((keyword, _)) = unusable.first() {
        return Err(Problem::new(
            &trail.name(keyword),
            Code::UnsupportedKeyword,
            "The strict profile needs the bound itself here, as a finite number.",
        ));
    }
    let mut range = Range::default();
    range.narrow(|keyword| view.get(keyword));
    match if types == Types::INTEGER { range.integers() } else { Integers::Many } {
        Integers::Many if !range.is_empty() => Ok(None),
        Integers::Few(levels) if levels.len() > 1 => Ok(Some(levels)),
        Integers::Few(levels) if levels.len() == 1 => Err(Problem::new(
            trail,
            Code::NothingToDecide,
            "These bounds leave a single value. Widen them, or remove the field.",
        )),
        _ => Err(Problem::new(trail, Code::Unsatisfiable, "These bounds leave no value. Widen them.")),
    }
}
