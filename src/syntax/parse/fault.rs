//! Why a parse stops, and how to say so.

use crate::base::limits;
use crate::base::path::Position;
use crate::base::problem::{Code, Problem};
use crate::base::repair::RepairKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The text ends inside the value.
    Cut,
    /// Only in the exact reading.
    NeedsRepair(RepairKind),
    Expected(&'static str),
    MissingValue,
    Placeholder,
    NotANumber,
    Expression,
    UnclosedString,
    AmbiguousQuotes,
    LoneSurrogate,
    MismatchedBracket,
    /// Members stand outside the braces of their object.
    StrayMember,
    /// One argument of a tool call that is not written in JSON.
    Argument,
    /// The broken structure can be mended in ways that give different values.
    SeveralReadings,
    TooDeep,
    TooManyValues,
}

impl Fault {
    pub fn is_limit(self) -> bool {
        matches!(self, Self::TooDeep | Self::TooManyValues)
    }

    /// The fault as a problem with the request's `member`, at offset `at` of its text.
    pub fn problem(self, member: &str, text: &str, at: usize) -> Problem {
        let (code, msg) = self.explain();
        Problem::new(member, code, msg).at(Position::of(text, at))
    }

    fn explain(self) -> (Code, String) {
        let (code, msg) = match self {
            Self::Cut => (Code::CutOff, "the text ends inside the JSON. Allow more tokens, or ask for less."),
            Self::NeedsRepair(kind) => {
                let kind = <&str>::from(kind).replace('_', " ");
                return (Code::UnexpectedText, format!("this is not standard JSON ({kind})."));
            }
            Self::Expected(what) => return (Code::UnexpectedText, format!("expected {what}.")),
            Self::MissingValue => (Code::MissingValue, "a value is missing. Write one, or leave the member out."),
            Self::Placeholder => (Code::Placeholder, "\"...\" stands for missing data. Write all of it out."),
            Self::NotANumber => (Code::NotANumber, "this is not a JSON number. Write one like 1284.5, or a string."),
            Self::Expression => {
                (Code::Expression, "this is an expression, or text without quotes. Write a single JSON value.")
            }
            Self::UnclosedString => (Code::UnclosedString, "this string is never closed. End it with a quote."),
            Self::AmbiguousQuotes => (
                Code::AmbiguousQuotes,
                "it is unclear where this string ends. Close it, and write inner quotes as \\\".",
            ),
            Self::LoneSurrogate => {
                (Code::UnexpectedText, "this string has half of a \\u pair. Write the character itself.")
            }
            Self::MismatchedBracket => (Code::MismatchedBracket, "this bracket does not match the one that is open."),
            Self::StrayMember => (Code::MismatchedBracket, "members stand outside their object. Check the braces."),
            Self::Argument => {
                (Code::UnexpectedText, "this is one argument of a call. Write all arguments as one JSON object.")
            }
            Self::SeveralReadings => (
                Code::SeveralReadings,
                "a quote, bracket or colon is missing, surplus or mistyped near here, and there are several ways to mend it.",
            ),
            Self::TooDeep => return (Code::TooDeep, format!("nesting is limited to {} levels.", limits::NESTING)),
            Self::TooManyValues => {
                let (output, schema) = (limits::OUTPUT_VALUES, limits::SCHEMA_VALUES);
                return (
                    Code::TooManyValues,
                    format!("an output is limited to {output} values, a schema to {schema}."),
                );
            }
        };
        (code, msg.to_owned())
    }
}
