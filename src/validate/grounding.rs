//! The refusals and warnings that follow from where an answer's values stand in the source.

use super::answer::Answer;
use super::options::{Validation, Wanted};
use crate::ground::{Grounded, Grounding};
use crate::json::Json;
use crate::problem::{Code, ErrorKind, Problem, Problems, Refusal, shown};

/// Refuses the values that the source lacks, if the caller asked for that.
pub fn require(answer: &Answer<'_>, options: &Validation<'_>) -> Result<(), Refusal> {
    let required = answer.grounding.iter().flatten().filter(|_| options.grounding == Grounding::Require);
    let mut missing = Problems::default();
    missing.extend(required.filter(|one| one.found.is_none()).map(|one| {
        let hint = one.near.as_ref().map(|near| format!(" It has {}.", Json::from(near.excerpt.as_str())));
        let msg = format!("{} is not in the source text.{}", shown_in(&answer.value, one), hint.unwrap_or_default());
        Problem::new(one.loc.clone(), Code::NotInContext, msg)
    }));
    missing.into_result().map_err(|detail| Refusal::new(ErrorKind::UngroundedOutput, detail))
}

pub fn warn(Answer { value, grounding, warnings, .. }: &mut Answer<'_>, options: &Validation<'_>) {
    let Some(grounded) = grounding else { return };
    // This explains an empty list, which a bare value does not come with.
    if grounded.is_empty() && options.wanted == Wanted::Report {
        let msg = "No value stands at an extracted field, so nothing was looked for in the context.";
        warnings.push(Problem::new("context", Code::NothingToGround, msg));
    }
    let misplaced = grounded.iter().filter(|one| one.found.as_ref().is_some_and(|found| found.is_out_of_place));
    warnings.extend(misplaced.map(|one| {
        let msg = format!("{} stands in the source only among the values of another item.", shown_in(value, one));
        Problem::new(one.loc.clone(), Code::OutOfPlace, msg)
    }));
}

fn shown_in(value: &Json<'_>, grounded: &Grounded) -> String {
    value.at(&grounded.loc.pointer()).map(shown).unwrap_or_default()
}
