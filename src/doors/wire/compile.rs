//! The request of /compile.

use super::RequestMembers;
use crate::base::problem::{Code, Refusal};
use crate::schema::plan::Profile;

const MEMBERS: [&str; 2] = ["schema", "profile"];
/// A body with one of these and no `schema` is itself the schema.
const BARE_SCHEMA: [&str; 4] = ["type", "properties", "$ref", "$schema"];

/// The schema's text, and the profile.
pub fn request<'b>(body: &'b str, mut members: RequestMembers<'b>) -> Result<(&'b str, Profile), Refusal> {
    let schema = members.text("schema");
    if schema.is_none() {
        if BARE_SCHEMA.iter().any(|keyword| members.text(keyword).is_some()) {
            return Ok((body, Profile::default()));
        }
        members.report("schema", Code::MissingMember, "The member \"schema\" is missing. Send {\"schema\": …}.");
    }
    let profile = members.choice("profile").unwrap_or_default();
    members.finish(&MEMBERS)?;
    Ok((schema.unwrap_or_default(), profile))
}
