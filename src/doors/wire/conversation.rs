//! A conversation's settings as one JSON object, which is how the packages pass them.

use super::{RequestMembers, prepare, validate};
use crate::api::{Conversation, Error, Schema};
use crate::base::limits;
use crate::reply::check::Validation;

impl Conversation {
    /// The members that [`from_members`](Self::from_members) reads. A package passes all others to the caller's client.
    pub const MEMBERS: &[&str] = &[
        "target",
        "context",
        "retries",
        "instructions",
        "examples",
        "messages",
        "split",
        "logprobs",
        "grounding",
        "warnings",
        "coerce",
        "formats",
        "repair",
    ];

    /// A conversation from a JSON object with members of the routes, and `retries`. `defaults` stand in for absent ones.
    pub fn from_members(schema: &Schema, json: &str, defaults: Validation<'_>) -> Result<Self, Error> {
        let (_, mut members) = RequestMembers::of_body(json.as_bytes())?;
        let asked = prepare::preparation(&mut members);
        members.retain(|name| !matches!(name, "target" | "context" | "grounding"));
        let mut options = validate::options(&mut members, defaults);
        options.grounding = asked.grounding.or(options.grounding);
        let retries = members.count("retries").unwrap_or(limits::RETRIES);
        members.finish(Self::MEMBERS)?;
        Ok(Self::new(schema, asked, options)?.retries(retries))
    }
}
