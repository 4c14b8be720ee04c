//! The refusals and warnings that follow from where an answer's values stand in the source.

use foldhash::HashSet;

use super::answer::Answer;
use super::finding::{Detail, Finding, Reason};
use super::options::Validation;
use crate::base::json::Json;
use crate::base::limits;
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, ErrorKind, Problem, Problems, Refusal, shown};
use crate::grounding::{Grounded, Search};
use crate::schema::plan::Walker;

/// That the source lacks a value is no finding yet. It is true of one spelling, and a vote may take another.
pub fn add(answer: &mut Answer<'_>, Search { values, repeated_items }: Search) {
    for misplaced in values.iter().filter(|value| value.found.as_ref().is_some_and(|found| found.is_out_of_place)) {
        answer.findings.push(Finding::new(misplaced.loc.pointer(), Reason::OutOfPlace, Detail::None));
    }
    for item in repeated_items {
        answer.findings.push(Finding::new(item.pointer(), Reason::Repeated, Detail::None));
    }
    answer.grounding = Some(values);
}

/// Refuses the values that the source lacks, if the caller asked for that.
pub fn require(answer: &Answer<'_>, options: &Validation<'_>) -> Result<(), Refusal> {
    if !options.requires_grounding() {
        return Ok(());
    }
    let mut missing = Problems::default();
    missing.extend(answer.grounding.iter().flatten().filter(|one| one.found.is_none()).map(|one| {
        let hint = one.near.as_ref().map(|near| format!(" It has {}.", Json::from(near.excerpt.as_str())));
        let msg = format!("{} is not in the source text.{}", shown_in(&answer.value, one), hint.unwrap_or_default());
        Problem::new(one.loc.clone(), Code::NotInContext, msg)
    }));
    missing.into_result().map_err(|detail| Refusal::new(ErrorKind::UngroundedOutput, detail))
}

/// The caller's own validator may make a value of what the schema refuses, such as null.
/// Such a value was not looked for in the source.
pub fn note_unlisted(answer: &mut Answer<'_>, walker: Walker<'_>, options: &Validation<'_>) -> Result<(), Refusal> {
    let Some(refusal) = answer.schema_refusal() else { return Ok(()) };
    let mut unlisted: Option<Path> = None;
    walker.visit(walker.root(), &answer.value, &Trail::new("output"), &mut |shape, value, trail| {
        let is_sought = value.as_number().is_some() || value.as_str().is_some_and(|text| !text.trim().is_empty());
        if unlisted.is_none() && shape.extraction().is_some() && !is_sought && !walker.admits(shape, value) {
            unlisted = Some(trail.into());
        }
    });
    match unlisted {
        Some(_) if options.requires_grounding() => return Err(refusal),
        Some(loc) => {
            let msg = "The schema refuses what the model wrote here, and your type made a value of it. \
                That was not looked for in the source.";
            answer.warnings.push(Problem::new(loc, Code::NotLookedFor, msg));
        }
        None => {}
    }
    Ok(())
}

pub fn warn(Answer { value, grounding, warnings, findings, .. }: &mut Answer<'_>) {
    if grounding.as_ref().is_some_and(Vec::is_empty) {
        let msg = "No value stands at an extracted field, so nothing was looked for in the context.";
        warnings.push(Problem::new("context", Code::NothingToGround, msg));
    }
    let mut warned = HashSet::default();
    for Finding { pointer, reason, .. } in findings.iter() {
        if *reason == Reason::OutOfPlace && warned.len() < limits::MISPLACED_WARNINGS && warned.insert(pointer) {
            let misplaced = value.at(pointer).map(shown).unwrap_or_default();
            let msg = format!("{misplaced} stands in the source only in another row or column.");
            warnings.push(Problem::new(Path::in_output(value, pointer), Code::OutOfPlace, msg));
        }
    }
}

fn shown_in(value: &Json<'_>, grounded: &Grounded) -> String {
    value.at_path(&grounded.loc).map(shown).unwrap_or_default()
}
