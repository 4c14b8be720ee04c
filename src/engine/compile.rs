//! The request of /compile.

use super::cache::Cache;
use super::{Members, Reply};
use crate::compiler::Profile;
use crate::problem::{Code, Refusal};

const MEMBERS: [&str; 2] = ["schema", "profile"];
/// A body with one of these and no `schema` is itself the schema.
const BARE_SCHEMA: [&str; 4] = ["type", "properties", "$ref", "$schema"];

pub fn reply(cache: &Cache, body: &str, mut members: Members<'_>) -> Result<Reply, Refusal> {
    let schema = members.text("schema");
    if schema.is_none() {
        if BARE_SCHEMA.iter().any(|keyword| members.text(keyword).is_some()) {
            return Ok(cache.plan(body, Profile::default()));
        }
        members.report("schema", Code::MissingMember, "The member \"schema\" is missing. Send {\"schema\": …}.");
    }
    let profile = members.choice("profile").unwrap_or_default();
    members.finish(&MEMBERS)?;
    Ok(cache.plan(schema.unwrap_or_default(), profile))
}
