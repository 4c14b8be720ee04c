//! The request of /validate.

use std::borrow::Cow;
use std::sync::Arc;

use super::verdict;
use crate::api::{Cache, Error, Output};
use crate::base::problem::{Code, Refusal};
use crate::doors::settings::{Choices, Route};
use crate::doors::wire::page::Background;
use crate::doors::wire::replies::Several;
use crate::doors::wire::{Media, RequestMembers, RouteReply};
use crate::reply::check::Validation;

/// A request has one of these.
const OUTPUT_MEMBERS: [&str; 4] = ["output", "response", "pieces", "answers"];

pub struct ValidateRequest<'b> {
    text: Cow<'b, str>,
    /// If there is no text, one of these two.
    response: Option<&'b str>,
    several: Option<Several<'b>>,
    /// As JSON text.
    pub schema: Option<&'b str>,
    pub options: Validation<'b>,
}

impl<'b> ValidateRequest<'b> {
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        OUTPUT_MEMBERS.into_iter().chain(["schema"]).chain(Route::Validate.names())
    }

    /// `defaults` stand in for absent options.
    pub fn read(mut members: RequestMembers<'b>, defaults: Validation<'b>) -> Result<Self, Refusal> {
        let mut given = OUTPUT_MEMBERS.into_iter().filter(|name| members.given(name).is_some());
        match (given.next(), given.next()) {
            (None, _) => {
                let msg = "Send the model's text as \"output\", or the provider's whole reply as \"response\".";
                members.report("output", Code::MissingMember, msg);
            }
            (Some(first), Some(second)) => {
                members.report(second, Code::ConflictingMembers, format!("Send \"{first}\" or \"{second}\", not both."))
            }
            (Some(_), None) => {}
        }
        let text = members.string("output").unwrap_or_default();
        let [response, pieces, answers] = ["response", "pieces", "answers"].map(|name| members.given(name));
        let (schema, mut choices) = (members.text("schema"), Choices::new(defaults));
        members.choose(Route::Validate, &mut choices);
        members.finish(Self::names())?;
        let several = pieces.map(Several::pieces).or(answers.map(Several::answers)).transpose()?;
        Ok(Self { text, response, several, schema, options: choices.options })
    }

    pub fn output(&self) -> Output<'_> {
        self.response
            .map(Output::Response)
            .or(self.several.as_ref().map(Several::output))
            .unwrap_or(Output::Text(&self.text))
    }
}

pub fn route(cache: &Arc<Cache>, members: RequestMembers<'_>, media: Media) -> Result<RouteReply, Refusal> {
    let request = ValidateRequest::read(members, Validation::new())?;
    let (schema, options) = (&cache.schema(request.schema), &request.options);
    let outcome = schema.answer(request.output(), options).map_err(Error::from);
    verdict(outcome, schema, (media == Media::Html).then(|| Background::of(options)))
}
