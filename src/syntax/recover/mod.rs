//! Finds the JSON values in a model's text. It proposes; the schema chooses elsewhere.
//!
//! One scan from left to right tries a parse at each bracket. Whatever parses is stepped over, so
//! fences and tags inside a string are never seen as markup.

pub mod calls;
mod container;
mod enclosure;
mod escaped;
mod extent;
mod leftover;
mod marks;
mod markup;
mod reasoning;
mod scan;
mod search;
mod watch;

use crate::base::json::{Json, Member};
use crate::base::limits;
use crate::base::repair::RepairKind;
use crate::syntax::parse::{self, Ending, Failure, Fault, Notes};

/// A top-level value, or an attempt at one.
pub struct Candidate<'t> {
    pub start: usize,
    pub end: usize,
    pub setting: Framing,
    pub state: State<'t>,
    pub notes: Notes,
}

/// Where a candidate stands.
#[derive(Clone, Copy, Default)]
pub struct Framing {
    /// In a fence, or in a tag that announces the answer.
    pub fenced: bool,
    /// Nothing else stands in its text, fence or tag.
    pub alone: bool,
    /// Prose stands before it, since the text began or reasoning ended.
    pub after_prose: bool,
    /// It is a part of a statement, in backticks or in a fence of a programming language.
    pub in_code: bool,
    /// Brackets that did not parse stand around it.
    pub enclosed: bool,
    /// Other text stands on its first or last line.
    pub shares_line: bool,
}

/// How well a value suits the caller. Of several readings of broken text, those that suit best are kept.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// This counts first, so that an invalid member is refused and not hidden where nothing checks it.
    pub declared_members: usize,
    pub is_valid: bool,
}

pub type FitTest<'j> = &'j dyn Fn(&Json<'_>) -> Fit;

pub enum State<'t> {
    Complete(Json<'t>),
    Cut { partial: Json<'t>, open_member: Option<Member<'t>> },
    Malformed { fault: Fault, at: usize },
}

#[derive(Default)]
pub struct Recovered<'t> {
    pub candidates: Vec<Candidate<'t>>,
    /// The first of each kind of thing that surrounds the candidates, with its offset.
    pub surroundings: Vec<(RepairKind, usize)>,
    /// The text ends inside a fence or tag that has nothing in it yet.
    pub ends_in_opening: bool,
}

/// Why a text has no candidates to choose from.
pub enum Abort {
    UnclosedReasoning { at: usize },
    Limit { fault: Fault, at: usize },
    TooManyCandidates,
}

pub use marks::starts_template_mark;
pub use markup::{has_fence_restart, has_leaked_tag};
pub use scan::find;
pub use search::is_quote;
pub use watch::{Offer, Viewer, Watch};

/// The one candidate of a text that must be exactly a JSON value.
pub fn whole(text: &str, ending: Ending) -> Result<Recovered<'_>, Abort> {
    if text.trim().is_empty() {
        return Ok(Recovered::default());
    }
    let setting = Framing { alone: true, ..Framing::default() };
    let candidate = match parse::document(text, limits::OUTPUT_VALUES) {
        Ok(parsed) if may_be_cut_number(&parsed.value, text, ending) => Candidate::cut_scalar(0, text.len(), setting),
        Ok(parsed) => {
            Candidate { start: 0, end: parsed.end, setting, state: State::Complete(parsed.value), notes: parsed.notes }
        }
        Err(mut failure) => {
            if failure.fault == Fault::Cut && ending == Ending::Finished {
                failure.fault = Fault::Expected("the rest of the value");
            }
            Candidate::failed(*failure, 0, text.len(), setting)?
        }
    };
    Ok(Recovered { candidates: vec![candidate], ..Recovered::default() })
}

/// The object or array that a string holds, if it holds that and nothing else.
pub fn embedded(text: &str) -> Option<(Json<'static>, Notes)> {
    parse::tokens::opener(text.trim_start())?;
    let Recovered { mut candidates, surroundings, .. } = find(text, Ending::Unknown, &|_| Fit::default()).ok()?;
    if candidates.len() > 1 || !surroundings.is_empty() {
        return None;
    }
    match candidates.pop()? {
        Candidate { state: State::Complete(value), notes, .. } if notes.guess.is_none() => {
            Some((value.into_owned(), notes))
        }
        _ => None,
    }
}

/// A bare number gives no sign of a cut, so the provider's word decides.
fn may_be_cut_number(value: &Json<'_>, text: &str, ending: Ending) -> bool {
    matches!(ending, Ending::Interrupted | Ending::Called)
        && value.as_number().is_some()
        && text.ends_with(|c: char| c.is_ascii_digit() || c == '.')
}

impl<'t> State<'t> {
    fn value(&self) -> Option<&Json<'t>> {
        if let Self::Complete(value) = self { Some(value) } else { None }
    }
}

impl<'t> Candidate<'t> {
    pub fn value(&self) -> Option<&Json<'t>> {
        self.state.value()
    }

    fn failed(failure: Failure<'t>, start: usize, end: usize, setting: Framing) -> Result<Self, Abort> {
        let Failure { fault, at, partial, open_member, notes, .. } = failure;
        let state = match fault {
            Fault::Cut => State::Cut { partial, open_member },
            _ if fault.is_limit() => return Err(Abort::Limit { fault, at }),
            _ => State::Malformed { fault, at },
        };
        Ok(Self { start, end, setting, state, notes })
    }

    fn cut_scalar(start: usize, end: usize, setting: Framing) -> Self {
        let state = State::Cut { partial: Json::Null, open_member: None };
        Self { start, end, setting, state, notes: Notes::default() }
    }
}
