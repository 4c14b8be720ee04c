//! Schema to plan. The strict profile is a gate in front of the one lowering.

mod extensions;
mod loaded;
mod lower;
mod strict;

pub use loaded::{Compiled, Loaded, Loading, Tools};

use crate::base::limits;
use crate::base::problem::{Problem, Problems, shorten};
use crate::schema::load::{self, Descriptions, Document, Idioms, Resolver, Unwrapped};
use crate::schema::plan::{self, FieldEntry, Plan, PlanText, Profile};
use crate::schema::rules::Rules;

const TRY_EXTENDED: &str = " The \"extended\" profile compiles this schema.";

/// The plan for a request's `schema`, written out. `each_field` sees the fields on the way.
pub fn compile(
    text: &str,
    profile: Profile,
    each_field: &mut dyn FnMut(&FieldEntry<'_>),
) -> Result<PlanText, Vec<Problem>> {
    let compile_as = |profile, each_field: &mut dyn FnMut(&FieldEntry<'_>)| {
        load::budgeted(|| {
            let mut unwrapped = Unwrapped::read(text)?;
            let (warning, part) = (unwrapped.warning.take(), unwrapped.into_one(Descriptions::Dropped));
            let part = match (profile, &warning) {
                (Profile::Extended, _) => part.in_standard_dialect(),
                (Profile::Strict, None) => part,
                (Profile::Strict, Some(wrapped)) => {
                    let msg = "This is no object's schema, but an unknown wrapper around one. Send the schema alone.";
                    return Err(vec![Problem::new(wrapped.loc.root().name("type"), wrapped.code, msg)]);
                }
            };
            let document = Document::new(&part);
            let mut plan = planned(&document, profile)?;
            Rules::of(&document, Ok(&plan))?;
            plan.warnings.splice(..0, warning);
            plan::write(plan, &document, profile, each_field)
        })
    };
    compile_as(profile, each_field).map_err(|mut problems| {
        if profile == Profile::Strict && compile_as(Profile::Extended, &mut |_| {}).is_ok() {
            for Problem { msg, .. } in &mut problems {
                *msg = shorten(std::mem::take(msg), limits::MESSAGE_CHARS - TRY_EXTENDED.len()) + TRY_EXTENDED;
            }
        }
        problems
    })
}

fn planned<'a>(document: &Document<'a>, profile: Profile) -> Result<Plan<'a>, Vec<Problem>> {
    let resolver = Resolver::new(document);
    match profile {
        Profile::Extended => document.check(Idioms::Accepted)?,
        Profile::Strict => {
            let invalid = document.check(Idioms::Refused).err().unwrap_or_default();
            let is_new = |refused: &Problem| {
                !invalid.iter().any(|known| {
                    known.loc.0.starts_with(&refused.loc.0) && known.loc.0.len() <= refused.loc.0.len() + 1
                })
            };
            let mut problems = Problems::default();
            problems.extend(
                invalid.iter().cloned().chain(strict::refusals(document, &resolver).into_iter().filter(is_new)),
            );
            problems.into_result()?;
        }
    }
    lower::lower(document, &resolver, profile)
}
