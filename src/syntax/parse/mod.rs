//! One value from text, read exactly or tolerantly. The parser never sees a schema.
//!
//! Both readings share one grammar. Wherever the text departs from JSON, [`Parser::repair`] either
//! notes the departure or, in the exact reading, stops. It never guesses at structure: a string ends
//! at its first quote, and every bracket must match. Text that breaks those rules is for `recover::search`.
//!
//! The grammar is three steps: [`Parser::value`], [`Parser::has_next`] and [`Parser::member_name`]. `build` takes them through
//! a whole text, and `resume` one at a time through a text that is still growing.

mod build;
mod containers;
mod decode;
mod escapes;
mod fault;
mod latex;
pub mod lookahead;
mod paths;
mod resume;
mod scalars;
mod strings;
pub mod tokens;

use std::borrow::Cow;
use std::ops::Range;

pub use fault::Fault;
pub use latex::looks_like_broken_latex;
pub use paths::looks_like_broken_path;
pub use resume::{Event, Progress, Resumable};

use crate::base::json::{Json, Member, Object};
use crate::base::problem::{Code, ErrorKind, Problem, Refusal};
use crate::base::repair::{RepairKind, Repairs};
use crate::base::{limits, work};
use tokens::{Bracket, Quote};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Exact,
    Tolerant,
}

/// What is known about the end of the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Unknown,
    /// The model stopped of its own accord.
    Finished,
    /// A tool was called, which servers also report for a call that was cut off.
    Called,
    /// Something else stopped it.
    Interrupted,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub syntax: Syntax,
    pub ending: Ending,
    pub most_values: usize,
}

#[derive(Default)]
pub struct Parsed<'t> {
    pub value: Json<'t>,
    pub end: usize,
    pub values: usize,
    pub notes: Notes,
}

/// What was noticed on the way.
#[derive(Clone, Default)]
pub struct Notes {
    pub repairs: Repairs,
    /// Repeated keys, each with the offset of its object.
    pub repeated_keys: Vec<(String, usize)>,
    /// Some string holds a control character, which may be a LaTeX command decoded by mistake.
    pub has_controls: bool,
    /// The offset of a comment such as `// ... 48 more`.
    pub elision: Option<usize>,
    /// Some comment may really be part of a string.
    pub has_doubtful_comment: bool,
    /// The offset of a repair of structure that had another reading, or little to support it.
    pub guess: Option<usize>,
    /// Warnings that are complete as they are.
    pub guesses: Vec<Problem>,
    /// The pointer of each value that has moved since it was read, and the pointer that it was written at.
    pub moves: Vec<(String, String)>,
}

impl Notes {
    /// Takes over the notes on a text that stands, encoded, at `offset` of this one.
    pub fn absorb(&mut self, inner: Self, offset: usize) {
        inner.repairs.0.iter().for_each(|repair| self.repairs.in_text(repair.kind, offset));
        self.repeated_keys.extend(inner.repeated_keys.into_iter().map(|(name, _)| (name, offset)));
        self.has_controls |= inner.has_controls;
        self.elision = self.elision.or(inner.elision.map(|_| offset));
        self.guess = self.guess.or(inner.guess.map(|_| offset));
    }

    /// Makes the notes on an edited copy speak of the original.
    pub fn relocate(&mut self, original: impl Fn(usize) -> usize) {
        let keys = self.repeated_keys.iter_mut().map(|(_, offset)| offset);
        keys.chain(&mut self.elision).chain(self.repairs.offsets_mut()).for_each(|offset| *offset = original(*offset));
    }
}

pub struct Failure<'t> {
    pub fault: Fault,
    pub at: usize,
    /// The text had shown itself to be JSON, by a `"key":` or a first item that prose would not have.
    pub evidently_json: bool,
    /// The complete top-level members before the failure.
    pub partial: Json<'t>,
    /// The top-level member that the text ends in: a string so far, or the complete rows of an open array.
    pub open_member: Option<Member<'t>>,
    pub notes: Notes,
}

/// Reads the value that starts at `start`, whatever follows it.
pub fn value_at(text: &str, start: usize, options: Options) -> Result<Parsed<'_>, Box<Failure<'_>>> {
    let mut parser = Parser::new(text, start, options);
    let outcome = parser.whole_value();
    parser.conclude(start, outcome)
}

/// Reads a text that must be exactly one JSON value.
pub fn document(text: &str, most_values: usize) -> Result<Parsed<'_>, Box<Failure<'_>>> {
    let mut parser = Parser::new(text, 0, Options { syntax: Syntax::Exact, ending: Ending::Unknown, most_values });
    let outcome = parser.whole_value().and_then(|value| {
        parser.skip_json_space();
        if parser.rest().is_empty() { Ok(value) } else { Err(Fault::Expected("the end of the text")) }
    });
    parser.conclude(0, outcome)
}

/// A request's member that may be any JSON, from its text.
pub fn member<'r>(name: &str, text: &'r str) -> Result<Json<'r>, Refusal> {
    member_within(name, text, limits::OUTPUT_VALUES)
}

pub fn member_within<'r>(name: &str, text: &'r str, most_values: usize) -> Result<Json<'r>, Refusal> {
    document(text, most_values).map(|parsed| parsed.value).map_err(|failure| {
        let problem = failure.fault.problem(name, text, failure.at);
        if failure.fault.is_limit() {
            Refusal::new(ErrorKind::LimitExceeded, vec![problem])
        } else {
            Refusal::new(ErrorKind::InvalidRequest, vec![Problem { code: Code::InvalidMember, ..problem }])
        }
    })
}

/// The value that fills a text, and the span of each value inside it in the order in which they end. None if the
/// structure is broken or a key repeats.
pub fn with_spans(text: &str) -> Option<(Json<'_>, Vec<Range<usize>>)> {
    let options = Options { syntax: Syntax::Tolerant, ending: Ending::Finished, most_values: limits::OUTPUT_VALUES };
    let mut parser = Parser { spans: Some(Vec::new()), ..Parser::new(text, 0, options) };
    let outcome = parser.whole_value();
    let spans = parser.spans.take()?;
    let parsed = parser.conclude(0, outcome).ok()?;
    (parsed.notes.repeated_keys.is_empty() && text[parsed.end..].trim().is_empty()).then_some((parsed.value, spans))
}

/// Where the number or literal at `start` ends.
pub fn scalar_end(text: &str, start: usize, ending: Ending) -> Result<usize, Fault> {
    let mut parser = Parser::new(text, start, Options { syntax: Syntax::Tolerant, ending, most_values: 1 });
    parser.scalar().map(|_| parser.at)
}

/// An array or object that has been opened and not yet closed.
#[derive(Clone, Copy)]
struct Open {
    bracket: Bracket,
    /// Opened with `{{`, as in a template.
    doubled: bool,
    start: usize,
    /// Where its contents start among the parser's `items` and `members`.
    first_item: usize,
    first_member: usize,
}

struct Parser<'t> {
    text: &'t str,
    at: usize,
    options: Options,
    open: Vec<Open>,
    /// The contents of all open containers, so that each is allocated once, at its final size.
    items: Vec<Json<'t>>,
    members: Vec<Member<'t>>,
    /// The keys whose values the end of the text cut off, innermost first.
    open_keys: Vec<Cow<'t, str>>,
    /// The text so far of a string that the end of the text cut off.
    open_string: Option<Cow<'t, str>>,
    /// The quote of that string, and where its text starts.
    cut_string: Option<(Quote, usize)>,
    values: usize,
    evidently_json: bool,
    notes: Notes,
    spans: Option<Vec<Range<usize>>>,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, at: usize, options: Options) -> Self {
        Self {
            text,
            at,
            options,
            open: Vec::new(),
            items: Vec::new(),
            members: Vec::new(),
            open_keys: Vec::new(),
            open_string: None,
            cut_string: None,
            values: 0,
            evidently_json: false,
            notes: Notes::default(),
            spans: None,
        }
    }

    fn conclude(mut self, start: usize, outcome: Result<Json<'t>, Fault>) -> Result<Parsed<'t>, Box<Failure<'t>>> {
        work::charge((8 + 3 * self.values + self.at.saturating_sub(start) / 8) as u64);
        let fault = match outcome {
            Ok(value) => return Ok(Parsed { value, end: self.at, values: self.values, notes: self.notes }),
            Err(fault) => fault,
        };
        let open_member = self.open_member();
        if let Some(second) = self.open.get(1) {
            self.items.truncate(second.first_item);
            self.members.truncate(second.first_member);
        }
        let partial = match self.open.first().map(|open| open.bracket) {
            Some(Bracket::Curly) => Json::Object(Object::new(self.members)),
            Some(_) => Json::Array(self.items),
            None => Json::Null,
        };
        let Self { at, evidently_json, notes, .. } = self;
        Err(Box::new(Failure { fault, at, evidently_json, partial, open_member, notes }))
    }

    fn open_member(&mut self) -> Option<Member<'t>> {
        let outermost = self.open_keys.pop()?;
        if self.open.len() == 1 {
            return self.open_string.take().map(|text| (outermost, Json::String(text)));
        }
        let array = self.open.iter().position(|open| open.bracket != Bracket::Curly).filter(|depth| *depth > 0)?;
        self.items.truncate(self.open.get(array + 1).map_or(usize::MAX, |row| row.first_item));
        let mut value = Json::Array(std::mem::take(&mut self.items));
        self.members.truncate(self.open[array].first_member);
        let keys = self.open_keys.split_off(self.open_keys.len().checked_sub(array - 1)?);
        for (open, key) in self.open[1..array].iter().rev().zip(keys) {
            let mut members = self.members.split_off(open.first_member);
            members.push((key, value));
            value = Json::Object(Object::new(members));
        }
        Some((outermost, value))
    }

    /// Reads a scalar, or the opening bracket of a container and then what `inside` reads.
    #[inline(always)]
    fn value(&mut self, inside: impl FnOnce(&mut Self, Open) -> Result<Json<'t>, Fault>) -> Result<Json<'t>, Fault> {
        match self.plain_value() {
            Some(value) => Ok(value),
            None => self.any_value(inside),
        }
    }

    /// Reads a string or a number that can be borrowed as it stands, as most can.
    #[inline(always)]
    fn plain_value(&mut self) -> Option<Json<'t>> {
        if self.values >= self.options.most_values {
            return None;
        }
        self.skip_json_space();
        let value = match self.peek()? {
            b'"' => Json::String(self.plain_text(Quote::Double)?.into()),
            b'\'' if !self.is_exact() => Json::String(self.plain_text(Quote::Single)?.into()),
            b'-' | b'0'..=b'9' => Json::Number(self.plain_number()?.into()),
            _ => return None,
        };
        self.values += 1;
        Some(value)
    }

    fn any_value(
        &mut self,
        inside: impl FnOnce(&mut Self, Open) -> Result<Json<'t>, Fault>,
    ) -> Result<Json<'t>, Fault> {
        self.values += 1;
        if self.values > self.options.most_values {
            return Err(Fault::TooManyValues);
        }
        self.skip_space()?;
        let rest = self.rest();
        if let Some(quote) = tokens::quote(rest)
            && !self.at_boundary()
        {
            return self.string(quote).map(Json::String);
        }
        let (bracket, width) = match tokens::opener(rest) {
            Some(opener) => opener,
            None if rest.starts_with('(') && !self.open.is_empty() && !self.is_exact() => {
                self.repair(RepairKind::Tuple)?;
                (Bracket::Round, 1)
            }
            None => return self.scalar(),
        };
        let open = self.enter(bracket, width)?;
        inside(self, open)
    }

    #[inline]
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn is_exact(&self) -> bool {
        self.options.syntax == Syntax::Exact
    }

    /// Notes a departure from JSON at the current place.
    fn repair(&mut self, kind: RepairKind) -> Result<(), Fault> {
        self.repair_at(kind, self.at)
    }

    fn repair_at(&mut self, kind: RepairKind, offset: usize) -> Result<(), Fault> {
        if self.is_exact() {
            self.at = offset;
            return Err(Fault::NeedsRepair(kind));
        }
        self.notes.repairs.in_text(kind, offset);
        Ok(())
    }

    /// Steps over a bracket, comma or colon of `width` bytes.
    #[inline]
    fn punctuation(&mut self, width: usize) -> Result<(), Fault> {
        if width > 1 {
            self.repair(RepairKind::FullWidthPunctuation)?;
        }
        self.at += width;
        Ok(())
    }

    #[inline]
    fn skip_json_space(&mut self) {
        while let Some(space @ (b' ' | b'\n' | b'\r' | b'\t')) = self.peek() {
            self.at += 1;
            // A third of an indented text is indentation, so that goes eight bytes at a time.
            if space == b'\n'
                && let Some(next) = self.text.as_bytes()[self.at..].first_chunk()
            {
                self.at += (u64::from_le_bytes(*next) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
            }
        }
    }

    #[inline]
    fn skip_space(&mut self) -> Result<(), Fault> {
        self.skip_json_space();
        match self.peek() {
            Some(b'/' | b'#' | 0x80..) => self.skip_comments_and_wide_space(),
            _ => Ok(()),
        }
    }

    fn skip_comments_and_wide_space(&mut self) -> Result<(), Fault> {
        loop {
            let rest = self.rest();
            if let Some(length) = tokens::comment(rest) {
                self.repair(RepairKind::Comment)?;
                let before = &self.text[..self.at];
                let in_array = self.open.last().is_some_and(|open| open.bracket != Bracket::Curly);
                if in_array && lookahead::is_bare_hash_item(before, &rest[..length])
                    || lookahead::is_mistyped_hash(rest)
                {
                    return Err(Fault::Expected("a value; text needs quotes"));
                }
                self.notes.has_doubtful_comment |= lookahead::is_doubtful_comment(before, &rest[..length]);
                if tokens::is_ellipsis(rest[..length].trim_start_matches(['/', '*', '#', ' '])) {
                    self.notes.elision.get_or_insert(self.at);
                }
                self.at += length;
            } else if let Some(space) = rest.chars().next().filter(|c| c.is_whitespace()) {
                self.repair(RepairKind::FullWidthPunctuation)?;
                self.at += space.len_utf8();
            } else {
                return Ok(());
            }
            self.skip_json_space();
        }
    }

    fn at_boundary(&self) -> bool {
        self.rest().is_empty() || tokens::closes_wrapper(self.rest())
    }

    /// The fault for text that is not `expected`. What may be the start of something is a cut.
    fn unexpected(&self, expected: &'static str) -> Fault {
        let rest = self.rest();
        if tokens::is_stub(rest) {
            self.cut_or(Fault::Expected(expected))
        } else if tokens::is_ellipsis(rest) {
            Fault::Placeholder
        } else if rest.starts_with(['+', '-', '*', '/', '×', '^', '%']) {
            Fault::Expression
        } else {
            Fault::Expected(expected)
        }
    }

    /// The text ends too early: a cut, unless the model chose to stop there.
    fn cut_or(&self, fault: Fault) -> Fault {
        if self.options.ending == Ending::Finished { fault } else { Fault::Cut }
    }
}
