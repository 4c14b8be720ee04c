//! A request, its id, and the reply that is kept under that id.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::api::Output;
use crate::base::problem::{Code, Refusal};
use crate::base::work;
use crate::reply::providers::{self, FinishReason, Usage};
use crate::request::Target;

/// A digest of a request, its opinion and its model. It prints as 32 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RequestId([u8; 16]);

/// A request that a [`Conversation`](super::Conversation) wants sent.
#[derive(Clone, Debug)]
pub struct Request {
    pub(super) id: RequestId,
    pub(super) opinion: usize,
    pub(super) target: Target,
    pub(super) body: String,
}

#[derive(Clone, Debug)]
pub struct StoredReply {
    /// The model's text, or the provider's reply as JSON.
    pub text: String,
    pub is_response: bool,
    pub finish_reason: Option<FinishReason>,
}

impl RequestId {
    pub(super) fn new(opinion: usize, model: &str, body: &str) -> Self {
        work::scan(body.len());
        // With its length, the model's name cannot run into the body.
        let head = format!("{opinion} {} {model}", model.len());
        let digest = Sha256::new().chain_update(head).chain_update(body).finalize();
        Self(std::array::from_fn(|index| digest[index]))
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex::encode(self.0))
    }
}

impl FromStr for RequestId {
    type Err = crate::api::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 16];
        hex::decode_to_slice(text.trim(), &mut bytes).map_err(|_| unknown_id())?;
        Ok(Self(bytes))
    }
}

pub(super) fn unknown_id() -> Refusal {
    Refusal::invalid_request("id", Code::InvalidMember, "No request that waits for its reply has this id.")
}

impl Request {
    /// What its reply is handed back under.
    pub fn id(&self) -> RequestId {
        self.id
    }

    /// Which opinion it is for, from 0.
    pub fn opinion(&self) -> usize {
        self.opinion
    }

    /// The kind of server that it is for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The body to send, as JSON text. The caller adds `model`.
    pub fn body(&self) -> &str {
        &self.body
    }
}

impl StoredReply {
    pub fn new(output: Output<'_>) -> Result<Self, Refusal> {
        match output {
            Output::Text(text) | Output::Response(text) => Ok(Self {
                text: text.to_owned(),
                is_response: matches!(output, Output::Response(_)),
                finish_reason: None,
            }),
            _ => Err(Refusal::invalid_request(
                "response",
                Code::InvalidMember,
                "A reply is the model's text or the provider's response.",
            )),
        }
    }

    /// Its tokens. Fails for what is no model's reply, such as an error body: to keep that would fail each later run too.
    pub fn examine(&self, target: Target) -> Result<Usage, Refusal> {
        if !self.is_response {
            return Ok(Usage::default());
        }
        let response = providers::parsed(&self.text)?;
        if target == Target::SystemOne {
            providers::refuse_error(&response)?;
        } else if providers::rejected_answer(&response).is_none()
            && let Some(message) = providers::read(&response)?.failure
        {
            return Err(providers::provider_error(&message));
        }
        Ok(Usage::of(&response))
    }

    /// The answer that a provider refused and put into its error, if this is such an error.
    pub(super) fn rejected_answer(&self) -> Option<String> {
        if !self.is_response || !self.text.contains("failed_generation") {
            return None;
        }
        providers::rejected_answer(&providers::parsed(&self.text).ok()?).map(str::to_owned)
    }

    pub(super) fn output(&self) -> Output<'_> {
        if self.is_response { Output::Response(&self.text) } else { Output::Text(&self.text) }
    }
}
