//! Schemas as users send them: envelopes, drafts, references, patterns and validation.
//! The only module that imports the `jsonschema` crate and its companions.

mod assertions;
mod checker;
mod dialect;
mod envelope;
mod expansion;
mod format;
pub mod keywords;
mod linked;
mod meta;
mod metered;
mod pattern;
mod resolver;
mod spelling;
mod types;
mod violations;

pub use checker::{Checker, Formats};
pub use envelope::{Descriptions, Part, Unwrapped};
pub use expansion::{chain_too_long, circular};
pub use format::{Format, LOCAL_DATE_TIME, LOCAL_TIME};
pub use jsonschema::Draft;
pub use meta::Idioms;
pub use pattern::{Pattern, Patterns, check_pattern};
pub use resolver::Resolver;
pub use types::Types;

use crate::base::json::{Decimal, Json};
use crate::base::limits;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem};
use crate::base::work::{self, Budget, Exhausted};
use crate::syntax::parse;

/// A schema, out of its envelope.
pub struct Document<'a> {
    pub root: &'a Json<'a>,
    /// The root as it was sent, before its dialect was respelled.
    pub original: &'a Json<'a>,
    /// Where the root stands in the request.
    pub trail: Trail<'a>,
    pub draft: Draft,
}

impl<'a> Document<'a> {
    pub fn new(part: &'a Part<'a>) -> Self {
        let draft = draft_named(&part.schema).unwrap_or(Draft::Draft202012);
        Self {
            root: &part.schema,
            original: part.original.as_ref().unwrap_or(&part.schema),
            trail: Trail::from(&part.loc),
            draft,
        }
    }

    /// A warning for a sketch such as `{"name": "string"}`, which any value satisfies.
    pub fn checks_nothing(&self) -> Option<Problem> {
        let keywords = self.root.as_object().filter(|keywords| !keywords.is_empty())?;
        let msg =
            "This schema has no keyword that checks anything, so any value passes. Use \"type\" and \"properties\".";
        let asserts = keywords::asserts_something(self.root) || keywords.has("format");
        let meant_more = |name| {
            !self.draft.is_known_keyword(name) && !keywords::is_note(name) || matches!(name, "$defs" | "definitions")
        };
        (!asserts && keywords.names().any(meant_more)).then(|| Problem::new(&self.trail, Code::UnknownKeyword, msg))
    }
}

fn draft_named(schema: &Json<'_>) -> Option<Draft> {
    schema.text("$schema").map(Draft::from_schema_uri).filter(|draft| *draft != Draft::Unknown)
}

/// In drafts 4 to 7, `$ref` hides the keywords beside it.
pub fn ref_hides_siblings(draft: Draft) -> bool {
    matches!(draft, Draft::Draft4 | Draft::Draft6 | Draft::Draft7)
}

/// Runs work on a schema within a budget of its own.
pub fn budgeted<T>(work: impl FnOnce() -> Result<T, Vec<Problem>>) -> Result<T, Vec<Problem>> {
    work::within(Budget::Full, work).map_err(too_much_work)?
}

fn too_much_work(_: Exhausted) -> Vec<Problem> {
    let msg = format!("Reading this schema takes more than {} steps of work. Simplify it.", limits::WORK_STEPS);
    vec![Problem::new("schema", Code::TooMuchWork, msg)]
}

/// Reads the text of a request's `schema` member.
fn read(text: &str) -> Result<Json<'_>, Vec<Problem>> {
    work::charge(text.len() as u64);
    let parsed = parse::document(text, limits::SCHEMA_VALUES).map_err(|failure| {
        let problem = failure.fault.problem("schema", text, failure.at);
        vec![if failure.fault.is_limit() { problem } else { Problem { code: Code::NotASchema, ..problem } }]
    })?;
    if has_oversized_number(&parsed.value) {
        let msg =
            format!("A number in a schema is limited to {} digits, written out in full.", limits::SCHEMA_NUMBER_DIGITS);
        return Err(vec![Problem::new("schema", Code::NumberTooLarge, msg)]);
    }
    // A member takes at least four bytes, and no path is longer than the text, so a usual schema needs no count.
    let most_path_bytes = (text.len() / 4).saturating_mul(text.len());
    if most_path_bytes > limits::SCHEMA_PATH_BYTES && path_bytes(&parsed.value, 0) > limits::SCHEMA_PATH_BYTES {
        let most = limits::SCHEMA_PATH_BYTES / limits::MIB;
        let msg = format!(
            "Written out, the paths of a schema's members are limited to {most} MiB. Shorten its names and $id."
        );
        return Err(vec![Problem::new("schema", Code::PathsTooLong, msg)]);
    }
    Ok(parsed.value)
}

fn path_bytes(value: &Json<'_>, above: usize) -> usize {
    let Some(object) = value.as_object() else { return value.children().map(|item| path_bytes(item, above)).sum() };
    let above =
        above + ["$id", "id"].into_iter().filter_map(|keyword| value.text(keyword)).map(str::len).sum::<usize>();
    object.iter().map(|(name, member)| above + name.len() + path_bytes(member, above + name.len())).sum()
}

fn has_oversized_number(value: &Json<'_>) -> bool {
    match value {
        Json::Number(digits) => {
            let most = limits::SCHEMA_NUMBER_DIGITS;
            digits.len() as u64 > most || digits.contains(['e', 'E']) && Decimal::new(digits).width() > most
        }
        _ => value.children().any(has_oversized_number),
    }
}
