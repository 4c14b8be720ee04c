//! What speaks against a value. A finding stays with its value through every join, vote and retry. At the end, the findings
//! on one field become one [`Doubt`].

use strum::{EnumString, IntoStaticStr};

use crate::base::json::Json;
use crate::base::span::Span;
use crate::grounding::Found;

/// Why a field is doubted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr, EnumString, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Another answer, piece or attempt differs.
    Disputed,
    /// The source lacks the value.
    Missing,
    /// The source has it only in another row or column.
    OutOfPlace,
    /// It is a row that may have been given twice, or a group that may be two.
    Repeated,
    /// It is a list that lacks rows which the source has.
    Omitted,
    /// A rule of `x-check` reads it, and does not hold.
    BrokenRule,
    /// The model gave it a low probability.
    Unlikely,
    /// The caller's labels show that such values are often wrong.
    Unusual,
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// RFC 6901.
    pub pointer: String,
    pub reason: Reason,
    /// It is about a row that the list lacks, and that would stand at `pointer`.
    pub is_lost_row: bool,
    pub detail: Detail,
}

#[derive(Clone, Debug)]
pub enum Detail {
    None,
    Rival(Box<Rival>),
    Probability(f64),
    Passages(Vec<Span>),
    Message(String),
}

impl Finding {
    pub fn new(pointer: String, reason: Reason, detail: Detail) -> Self {
        crate::base::work::charge(30 + pointer.len() as u64 / 2);
        Self { pointer, reason, is_lost_row: false, detail }
    }

    pub fn disputed(pointer: String, rival: Rival) -> Self {
        Self::new(pointer, Reason::Disputed, Detail::Rival(rival.into()))
    }
}

/// What some answers have in place of the value that was taken.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rival {
    /// Null for none.
    pub(crate) value: Json<'static>,
    pub(crate) answers: Vec<usize>,
    pub(crate) witness: Witness,
    pub(crate) found: Option<Found>,
    /// What speaks against the rival itself.
    pub(crate) reasons: Vec<Reason>,
    pub(crate) probability: Option<f64>,
    /// The schema or the caller's type refused it, so it cannot be taken.
    pub(crate) is_refused: bool,
}

/// Which part of an answer gave a rival.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Witness {
    /// Its final value.
    #[default]
    Answer,
    Piece(usize),
    ClosingAnswer,
    /// An earlier attempt, from 0.
    Attempt(usize),
}

/// A field that a person should check.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Doubt {
    /// RFC 6901.
    pub pointer: String,
    /// Above 0 and at most 1. With lessons it is the probability that the field is wrong. Without, it only ranks fields.
    pub doubt: f64,
    /// Never empty.
    pub reasons: Vec<Reason>,
    /// What other answers, pieces or attempts have.
    pub rivals: Vec<Rival>,
    /// The value lacks something here: a field or row that was voted out, or omitted rows.
    pub is_absent: bool,
    /// Where the omitted rows stand in the source.
    pub passages: Vec<Span>,
    /// The messages of the rules that do not hold.
    pub rules: Vec<String>,
    /// What the caller's labels have against it, in words.
    pub why: Vec<String>,
}

impl Doubt {
    pub(crate) fn has(&self, reason: Reason) -> bool {
        self.reasons.contains(&reason)
    }
}
