//! What a model gave: one reply, the replies to the pieces of a source, or those of several opinions.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::json::Json;
use crate::base::problem::Refusal;
use crate::reply::providers::{self, Completion, FinishReason};
use crate::request::Target;

/// What [`Schema::validate`](super::Schema::validate) reads.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Output<'t> {
    /// The model's text.
    Text(&'t str),
    /// A provider's whole reply or the list of its chunks, as JSON text. For a [`Stream`](super::Stream), one chunk.
    Response(&'t str),
    /// The replies to the pieces of a long source.
    Pieces(&'t [PieceReply<'t>]),
    /// Several answers to the same question.
    Answers(&'t [OpinionReply<'t>]),
}

/// The reply to one request.
#[derive(Clone, Debug)]
pub struct Reply<'t> {
    /// The model's text, or the provider's reply as JSON.
    pub(crate) text: Cow<'t, str>,
    pub(crate) is_response: bool,
    /// The caller's word for why the model stopped.
    pub(crate) stop_word: Option<String>,
}

/// The reply to one piece of a long source.
#[derive(Clone, Debug)]
pub struct PieceReply<'t> {
    pub(crate) range: Range<usize>,
    pub(crate) reply: Reply<'t>,
}

/// One of several answers to the same question.
#[derive(Clone, Debug)]
pub struct OpinionReply<'t> {
    pub(crate) replies: OpinionReplies<'t>,
    pub(crate) target: Option<Target>,
}

#[derive(Clone, Debug)]
pub(crate) enum OpinionReplies<'t> {
    Whole(Reply<'t>),
    Pieces(Vec<PieceReply<'t>>),
}

/// What a reply says, once its provider's form is off.
pub(super) enum Content<'r> {
    Text(&'r str),
    Completion(Box<Completion<'r>>),
    /// A decision model's reply.
    Decisions(&'r Json<'r>),
}

impl<'t, S: AsRef<str> + ?Sized> From<&'t S> for Output<'t> {
    fn from(text: &'t S) -> Self {
        Self::Text(text.as_ref())
    }
}

impl Output<'_> {
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Text(text) | Self::Response(text) => text.len(),
            Self::Pieces(pieces) => pieces.iter().map(|piece| piece.reply.text.len()).sum(),
            Self::Answers(opinions) => opinions.iter().map(|opinion| opinion.output().bytes()).sum(),
        }
    }
}

impl<'t> Reply<'t> {
    /// The model's text.
    pub fn text(text: impl Into<Cow<'t, str>>) -> Self {
        Self { text: text.into(), is_response: false, stop_word: None }
    }

    /// A provider's whole reply or the list of its chunks, as JSON text.
    pub fn response(json: impl Into<Cow<'t, str>>) -> Self {
        Self { is_response: true, ..Self::text(json) }
    }

    /// The provider's word for why the model stopped, such as `stop` or `length`.
    pub fn finish_reason(self, word: impl Into<String>) -> Self {
        Self { stop_word: Some(word.into()), ..self }
    }

    pub(crate) fn stop(&self) -> Option<FinishReason> {
        self.stop_word.as_deref().map(FinishReason::named)
    }

    pub(crate) fn output(&self) -> Output<'_> {
        if self.is_response { Output::Response(&self.text) } else { Output::Text(&self.text) }
    }

    pub(crate) fn into_owned(self) -> Reply<'static> {
        Reply { text: self.text.into_owned().into(), is_response: self.is_response, stop_word: self.stop_word }
    }
}

impl<'t> PieceReply<'t> {
    /// `range` is the piece's place in the source, counted as [`Validation::offsets`](crate::Validation::offsets) says.
    pub fn new(range: Range<usize>, reply: Reply<'t>) -> Self {
        Self { range, reply }
    }
}

impl<'t> OpinionReply<'t> {
    /// One that was given in one reply.
    pub fn whole(reply: Reply<'t>) -> Self {
        Self { replies: OpinionReplies::Whole(reply), target: None }
    }

    /// One that was given piece by piece.
    pub fn in_pieces(pieces: Vec<PieceReply<'t>>) -> Self {
        Self { replies: OpinionReplies::Pieces(pieces), target: None }
    }

    /// Says that it answers a request that was prepared for another target than the validation's.
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    pub(super) fn output(&self) -> Output<'_> {
        match &self.replies {
            OpinionReplies::Whole(reply) => reply.output(),
            OpinionReplies::Pieces(pieces) => Output::Pieces(pieces),
        }
    }
}

impl<'r> Content<'r> {
    /// Refuses what is no model's reply.
    pub fn of_response(response: &'r Json<'r>, target: Option<Target>) -> Result<Self, Refusal> {
        if target == Some(Target::SystemOne) {
            providers::refuse_error(response)?;
            return Ok(Self::Decisions(response));
        }
        Ok(Self::Completion(providers::read(response)?.into()))
    }
}
