//! A refusal as a Rust error.

use std::fmt;

use crate::base::limits;
use crate::base::path::Step;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal, printable};
use crate::reply::check::retry;
use crate::reply::providers::Usage;

use super::Value;

/// A refusal: the `error` that a route would answer with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error {
    pub(crate) refusal: Box<Refusal>,
    pub(crate) attempts: Vec<Error>,
    pub(crate) usage: Option<Usage>,
}

impl Error {
    /// Why the request was refused, and so whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.refusal.kind
    }

    /// What is wrong, and where.
    pub fn problems(&self) -> &[Problem] {
        &self.refusal.detail
    }

    /// A few lines to send back to the model. None where the fault is not the model's, or asking again does not help.
    pub fn retry_prompt(&self) -> Option<String> {
        retry::prompt(&self.refusal)
    }

    /// The model's text, where the fault is the model's.
    pub fn raw_text(&self) -> Option<&str> {
        self.refusal.raw_text.as_deref()
    }

    /// What is complete of an answer that was cut off. It has not been checked.
    pub fn so_far(&self) -> Option<Value<'_>> {
        self.refusal.partial.as_ref().map(|partial| Value::of(&partial.so_far))
    }

    /// The value that was refused because it is a guess.
    pub fn guess(&self) -> Option<Value<'_>> {
        self.refusal.guess.as_deref().map(Value::of)
    }

    /// From a [`Conversation`](super::Conversation): the refusal of each reply, this one last.
    pub fn attempts(&self) -> &[Error] {
        &self.attempts
    }

    /// From a [`Conversation`](super::Conversation): the tokens of all its replies.
    pub fn usage(&self) -> Option<Usage> {
        self.usage
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self { refusal: refusal.into(), attempts: Vec::new(), usage: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:", <&str>::from(self.kind()))?;
        let (shown, more) = self.problems().split_at(self.problems().len().min(limits::RETRY_PROBLEMS));
        for (index, problem) in shown.iter().enumerate() {
            write!(formatter, "{}{problem}", if index == 0 { " " } else { "\n  " })?;
        }
        if !more.is_empty() {
            write!(formatter, "\n  and {} more", more.len())?;
        }
        for (index, earlier) in self.attempts.iter().rev().skip(1).rev().enumerate() {
            write!(formatter, "\nattempt {}: {earlier}", index + 1)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

impl Problem {
    /// Which problem it is. It prints as its stable name, such as `missing_property`.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What is wrong, and what to do.
    pub fn message(&self) -> &str {
        &self.msg
    }

    /// The path into the request. It starts with a member's name, such as `output` or `schema`.
    pub fn path(&self) -> &[Step] {
        &self.loc.0
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = match self.path().first() {
            Some(Step::Name(member)) => format!("at {member}{}: {}", self.loc.pointer(), self.msg),
            _ => self.msg.clone(),
        };
        // A key that the model wrote must not steer the terminal.
        formatter.write_str(&printable(&line))
    }
}
