//! Schema to fill plan: `lower` turns a schema into a typed `shape`, and `plan` writes that out.
//! The strict profile is a gate in front of the same two steps.

mod extensions;
pub mod guide;
mod leaf;
mod lower;
mod path;
mod plan;
mod range;
mod selector;
mod shape;
mod strict;
mod types;
mod vocabulary;

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::limits;
use crate::problem::{Problem, Problems, shorten};
use crate::schema::{self, Document, Idioms, Resolver};
use guide::Guide;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Profile {
    #[default]
    Strict,
    Extended,
}

const TRY_EXTENDED: &str = " The \"extended\" profile compiles this schema.";

/// The plan, as JSON.
pub fn compile(document: &Document<'_>, profile: Profile) -> Result<String, Vec<Problem>> {
    let compile_as = |profile| schema::budgeted(|| plan::write(document, profile, lowered(document, profile)?));
    compile_as(profile).map_err(|mut problems| {
        if profile == Profile::Strict && compile_as(Profile::Extended).is_ok() {
            for Problem { msg, .. } in &mut problems {
                *msg = shorten(std::mem::take(msg), limits::MESSAGE_CHARS - TRY_EXTENDED.len()) + TRY_EXTENDED;
            }
        }
        problems
    })
}

/// The extended plan in the form that /validate walks.
pub fn guide(document: &Document<'_>) -> Result<Guide, Vec<Problem>> {
    Guide::new(&lowered(document, Profile::Extended)?).map_err(|fault| vec![fault.at(&document.trail)])
}

fn lowered<'a>(document: &Document<'a>, profile: Profile) -> Result<lower::Lowered<'a>, Vec<Problem>> {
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
    lower::lower(document, resolver, profile)
}
