//! The three keywords that fillplan adds. A misuse is a refusal in the strict profile and a warning
//! in the extended one.

use crate::base::json::{Decimal, Json, is_written_as_integer};
use crate::base::limits;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, listed, quoted};
use crate::schema::load::keywords::{GENERATE, LEVELS, MAX_TOKENS};

/// An extension's value and the place of the schema that has it.
pub type ExtensionValue<'w, 'a> = Option<(&'a Json<'a>, &'w Trail<'a>)>;

/// A request to generate, which an array hands down to its items.
#[derive(Clone)]
pub struct Generation<'a> {
    /// The schema that asked.
    trail: Trail<'a>,
    pub max_tokens: Option<&'a str>,
}

fn misuse(trail: &Trail<'_>, keyword: &str, msg: impl Into<String>) -> Problem {
    Problem::new(&trail.name(keyword), Code::InvalidExtension, msg)
}

impl<'a> Generation<'a> {
    pub fn read(inherited: Option<&Self>, flag: ExtensionValue<'_, 'a>) -> Result<Option<Self>, Problem> {
        match flag {
            Some((Json::Bool(true), trail)) if inherited.is_none() => {
                Ok(Some(Self { trail: trail.clone(), max_tokens: None }))
            }
            None | Some((Json::Bool(_), _)) => Ok(inherited.cloned()),
            Some((_, trail)) => Err(misuse(trail, GENERATE, "x-generate must be true or false.")),
        }
    }

    pub fn read_budget(generation: Option<&mut Self>, budget: ExtensionValue<'_, 'a>) -> Result<(), Problem> {
        let Some((budget, trail)) = budget.filter(|(budget, _)| !budget.is_null()) else { return Ok(()) };
        let generation =
            generation.ok_or_else(|| misuse(trail, MAX_TOKENS, "x-max-tokens needs \"x-generate\": true."))?;
        let tokens =
            budget.as_number().filter(|tokens| is_written_as_integer(tokens) && Decimal::new(tokens).is_positive());
        generation.max_tokens =
            Some(tokens.ok_or_else(|| misuse(trail, MAX_TOKENS, "x-max-tokens must be a whole number above 0."))?);
        Ok(())
    }

    pub fn misplaced(&self) -> Problem {
        let msg = "x-generate applies only to a string without enum or format, or an array of such strings. Remove it.";
        misuse(&self.trail, GENERATE, msg)
    }
}

pub fn misplaced_levels(trail: &Trail<'_>) -> Problem {
    misuse(
        trail,
        LEVELS,
        format!("x-levels applies only to an integer with 2 to {} possible values. Remove it.", limits::SCORE_LEVELS),
    )
}

/// One label, or none, for each level.
pub fn level_labels<'a>(
    levels: &[String],
    labels: &'a Json<'a>,
    trail: &Trail<'a>,
) -> Result<Vec<Option<&'a str>>, Problem> {
    let written = labels.as_object().filter(|written| !written.is_empty());
    let written =
        written.ok_or_else(|| misuse(trail, LEVELS, "x-levels must be an object such as {\"1\": \"poor\"}."))?;
    for (level, label) in written.iter() {
        if !levels.iter().any(|known| known == level) {
            return Err(misuse(
                &trail.name(LEVELS),
                level,
                format!("{} is not one of the levels {}.", quoted(level), listed(levels)),
            ));
        }
        if label.as_str().is_none_or(|label| label.trim().is_empty()) {
            return Err(misuse(&trail.name(LEVELS), level, "A level's label must be a string that is not blank."));
        }
    }
    Ok(levels.iter().map(|level| labels.text(level)).collect())
}
