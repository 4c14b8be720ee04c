//! What every refusal and warning is made of: a place, a stable code and a message.

mod code;

use std::fmt::Display;

pub use code::{Code, ErrorKind, WarningKind};

use crate::base::json::{Json, ObjectWriter, write_list};
use crate::base::path::{Path, Position};
use crate::base::{limits, work};

/// One cause of a refusal, or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    pub(crate) loc: Path,
    pub(crate) code: Code,
    pub(crate) msg: String,
    /// Where it stands in the text, for a problem of syntax.
    pub(crate) position: Option<Position>,
}

impl Problem {
    pub(crate) fn new(loc: impl Into<Path>, code: Code, msg: impl Into<String>) -> Self {
        work::charge(50);
        Self { loc: loc.into(), code, msg: shorten(msg.into(), limits::MESSAGE_CHARS), position: None }
    }

    pub(crate) fn at(self, position: Position) -> Self {
        let msg = format!("Line {}, column {}: {}", position.line, position.column, self.msg);
        Self { position: Some(position), ..Self::new(self.loc, self.code, msg) }
    }

    /// Moves it into one item of `pieces` or `answers`, unless it is about what they all share, such as the schema.
    pub(crate) fn inside(self, member: &str, index: usize) -> Self {
        let is_in_answer = self.loc.names().next().is_some_and(|own| ["output", "response", "pieces"].contains(&own));
        if is_in_answer { Self { loc: self.loc.inside(member, index), ..self } } else { self }
    }

    /// Roughly its memory.
    pub(crate) fn size(&self) -> usize {
        256 + self.msg.len() + 8 * self.loc.size()
    }

    pub(crate) fn write_all(out: &mut String, problems: &[Self]) {
        write_list(out, problems, |out, problem| {
            let mut object = ObjectWriter::new(out);
            problem.loc.write(object.member("loc"));
            object.string("code", problem.code.into());
            object.string("msg", &problem.msg);
            if let Some(position) = problem.position {
                position.write(&mut object);
            }
        });
    }
}

/// Problems in the order found, up to the limit. The last one says so when there were more.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    listed: Vec<Problem>,
    place_bytes: usize,
}

impl Problems {
    pub fn push(&mut self, problem: Problem) {
        if self.is_full() {
            return;
        }
        self.place_bytes += problem.loc.size();
        let crowded = self.listed.len() + 1 == limits::PROBLEMS || self.place_bytes > limits::PLACE_BYTES;
        self.listed.push(if crowded { Self::more(problem.loc.root()) } else { problem });
    }

    /// Adds those that it does not have yet.
    pub fn extend_with_new(&mut self, problems: impl IntoIterator<Item = Problem>) {
        for problem in problems {
            work::charge((self.listed.len() * (1 + problem.loc.size() / 64)) as u64);
            if !self.listed.contains(&problem) {
                self.push(problem);
            }
        }
    }

    /// The entry that ends an incomplete list.
    pub fn more(loc: Path) -> Problem {
        let msg =
            format!("There may be more: a reply lists at most {} problems. Fix those above first.", limits::PROBLEMS);
        Problem::new(loc, Code::TooManyProblems, msg)
    }

    pub fn is_full(&self) -> bool {
        self.listed.last().is_some_and(|last| last.code == Code::TooManyProblems)
    }

    pub fn as_slice(&self) -> &[Problem] {
        &self.listed
    }

    pub fn into_vec(self) -> Vec<Problem> {
        self.listed
    }

    pub fn into_result(self) -> Result<(), Vec<Problem>> {
        if self.listed.is_empty() { Ok(()) } else { Err(self.listed) }
    }
}

impl Extend<Problem> for Problems {
    fn extend<I: IntoIterator<Item = Problem>>(&mut self, problems: I) {
        for problem in problems {
            if self.is_full() {
                break;
            }
            self.push(problem);
        }
    }
}

/// A refused request.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub kind: ErrorKind,
    pub detail: Vec<Problem>,
    /// The model's text, when the fault is the model's.
    pub raw_text: Option<String>,
    pub partial: Option<Box<Partial>>,
    /// The value that would have been returned, had guesses been asked for.
    pub guess: Option<Box<Json<'static>>>,
    /// Where some pieces are refused, what the others come to. It is never returned, but in a vote it still disputes.
    pub of_other_pieces: Option<Box<Json<'static>>>,
}

/// What there is of an answer that was cut off. It has not been checked.
#[derive(Clone, Debug)]
pub struct Partial {
    /// The complete top-level members.
    pub complete: Json<'static>,
    /// Those, and the complete rows of the array that the text ends in.
    pub so_far: Json<'static>,
}

impl Refusal {
    pub fn new(kind: ErrorKind, detail: Vec<Problem>) -> Self {
        Self { kind, detail, raw_text: None, partial: None, guess: None, of_other_pieces: None }
    }

    pub fn one(kind: ErrorKind, loc: impl Into<Path>, code: Code, msg: impl Into<String>) -> Self {
        Self::new(kind, vec![Problem::new(loc, code, msg)])
    }

    /// The caller's fault, in the member at `loc`.
    pub fn invalid_request(loc: impl Into<Path>, code: Code, msg: impl Into<String>) -> Self {
        Self::one(ErrorKind::InvalidRequest, loc, code, msg)
    }

    /// With the text that it is about, where the fault is the model's.
    pub fn of_text(self, text: &str) -> Self {
        work::scan(text.len());
        Self { raw_text: (self.kind != ErrorKind::LimitExceeded).then(|| text.to_owned()), ..self }
    }

    /// As the refusal of the whole, where it is about one item of `pieces` or `answers`.
    pub fn inside(self, member: &str, index: usize) -> Self {
        Self { detail: self.detail.into_iter().map(|problem| problem.inside(member, index)).collect(), ..self }
    }

    /// The first refusal, with the problems of all.
    pub fn of_all(refusals: Vec<Self>) -> Option<Self> {
        let mut refusals = refusals.into_iter();
        let mut first = refusals.next()?;
        let mut problems = Problems::default();
        problems.extend(first.detail.drain(..).chain(refusals.flat_map(|refusal| refusal.detail)));
        Some(Self { detail: problems.into_vec(), ..first })
    }

    /// What the model did write of an answer that has no whole value.
    pub fn remnant(&self) -> Option<&Json<'static>> {
        self.of_other_pieces.as_deref().or(self.partial.as_ref().map(|partial| &partial.so_far))
    }

    pub fn has(&self, code: Code) -> bool {
        self.detail.iter().any(|problem| problem.code == code)
    }

    /// Whether it is about one reply, so that another reply to the same request may pass.
    pub fn is_of_reply(&self) -> bool {
        !matches!(self.kind, ErrorKind::InvalidRequest | ErrorKind::InvalidSchema | ErrorKind::InternalError)
            || self.has(Code::ProviderError)
    }

    pub fn internal() -> Self {
        let msg = "This request met a bug in fillplan. Please report it.";
        Self::one(ErrorKind::InternalError, Path::default(), Code::Internal, msg)
    }

    pub fn not_unicode() -> Self {
        let msg = "This text is not Unicode: it has half of a surrogate pair, or bytes that are not UTF-8.";
        Self::invalid_request("output", Code::InvalidMember, msg)
    }

    pub fn too_large(most_bytes: usize) -> Self {
        let msg = format!("A request is limited to {} MiB. Send a shorter one.", most_bytes / limits::MIB);
        Self::one(ErrorKind::PayloadTooLarge, Path::default(), Code::BodyTooLarge, msg)
    }
}

impl From<work::Exhausted> for Refusal {
    fn from(_: work::Exhausted) -> Self {
        let msg = format!(
            "This takes more than {} steps of work. Shorten the text, or simplify the schema's patterns and unions.",
            limits::WORK_STEPS
        );
        Self::one(ErrorKind::LimitExceeded, "output", Code::TooMuchWork, msg)
    }
}

/// A user's text for a message: in JSON quotes, so that it stays on one line, and short.
pub fn quoted(text: &str) -> String {
    let head: String = text.chars().take(limits::QUOTED_CHARS + 1).collect();
    Json::from(shorten(head, limits::QUOTED_CHARS).as_str()).to_string()
}

/// A user's value for a message. A container is named, not shown.
pub fn shown(value: &Json<'_>) -> String {
    match value {
        Json::String(text) => quoted(text),
        Json::Array(_) | Json::Object(_) => value.described().to_owned(),
        _ => shorten(value.to_string(), limits::QUOTED_CHARS),
    }
}

/// serde's message without its line and column, for a problem that has a place of its own.
pub fn cause_of(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).to_owned()
}

/// Control characters, the separators of lines and paragraphs, and every mark of direction.
pub fn acts_on_terminal(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// A user's text with escapes for what could steer a terminal.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if acts_on_terminal(character) { out.extend(character.escape_debug()) } else { out.push(character) }
    }
    out
}

pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn shorten(mut text: String, most_chars: usize) -> String {
    if text.len() > most_chars && text.chars().nth(most_chars).is_some() {
        text = text.chars().take(most_chars - 1).chain(['…']).collect();
    }
    text
}

/// The known name that `name` is most likely a misspelling of.
pub fn likely_meant<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let plain = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let name = (name.len() <= limits::QUOTED_CHARS).then(|| plain(name))?;
    work::charge(200 + 100 * name.len() as u64);
    let tolerated = if name.len() < 6 { 1 } else { 2 };
    let distances = known.into_iter().map(|known| (strsim::osa_distance(&name, &plain(known)), known));
    distances.min().filter(|(distance, _)| *distance <= tolerated).map(|(_, known)| known)
}
