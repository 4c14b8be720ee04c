//! A request, and the id that its reply is kept under.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::base::problem::{Code, Refusal};
use crate::base::work;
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
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) cause: Cause,
}

/// Why a request is to be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    FirstTime,
    ProviderFailed,
    AnswerRefused,
    AnswerCutOff,
    PiecesDisagree,
    RowsOmitted,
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
