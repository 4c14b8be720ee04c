//! The parser on a text that is still growing. It takes the same steps as for a whole text, and goes back to the
//! start of a step that the text cuts off.
//!
//! | text so far | new events | waits at |
//! |---|---|---|
//! | `{"n": 1` | open, key `n` | `1`, which may be `12` |
//! | `{"n": 12, "s": "a\u00` | scalar 12, key `s`, string, text `a` | `\u00` |
//! | `{"n": 12, "s": "a\u00e9"}` | text `é`, end of string, close | |
//!
//! Only a string is told before its step is over, since it may be most of the text.

use std::borrow::Cow;

use super::escapes::{escaped_quote, escapes, is_valid_escape, without_cut_escape};
use super::latex::spells_command;
use super::tokens::{self, Bracket, Quote};
use super::{Ending, Fault, Open, Options, Parser, Syntax, paths};
use crate::base::json::Json;
use crate::base::{limits, work};

/// A fault this many bytes from the end may be the start of something that is none, such as `..` or `<|`.
const LOOKAHEAD: usize = 4;
/// The most letters of a LaTeX command.
const COMMAND: usize = 20;

#[derive(Clone, Copy)]
pub enum Event<'e> {
    Open(Bracket),
    Key(&'e str),
    /// A whole value that is no container.
    Scalar(&'e Json<'e>),
    StringStart,
    Text(&'e str),
    /// What follows the string shows that its last quote was one.
    StringEnd,
    Close,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Waiting,
    /// The value ends at this offset.
    Closed(usize),
    Broken,
}

/// Keeps it linear to wait for the end of something long, such as a comment: the more is pending, the more must be
/// added before it is read again.
#[derive(Clone, Copy, Default)]
struct Patience {
    next_try: usize,
}

impl Patience {
    fn is_over(self, text: &str) -> bool {
        text.len() >= self.next_try
    }

    /// For a text that could not be read on from `at`.
    fn at(text: &str, at: usize) -> Self {
        let pending = text.len() - at;
        Self { next_try: text.len() + if pending > limits::STREAM_REREAD_BYTES { pending / 8 } else { 0 } }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Due {
    Value,
    Separator,
    /// The same, after a string whose end has not been told.
    SeparatorAfterString,
}

/// What has been read at once.
enum Lexeme<'t> {
    Scalar(Json<'t>),
    Opened(Bracket),
    /// With its colon.
    Key(Cow<'t, str>),
    /// An array goes on.
    Item,
    Closed,
}

/// A string that the text ends in.
struct UnfinishedString {
    quote: Quote,
    /// It has no last quote before this offset.
    searched: usize,
    /// Its text up to this offset has been told.
    decoded: usize,
    told: String,
}

/// Where the parser stands in one value.
pub struct Resumable {
    at: usize,
    due: Due,
    open: Vec<Open>,
    /// How many each open container has had.
    entries: Vec<usize>,
    values: usize,
    string: Option<UnfinishedString>,
    patience: Patience,
    has_quoted_key: bool,
}

impl Resumable {
    pub fn new(at: usize) -> Self {
        let patience = Patience::default();
        Self {
            at,
            due: Due::Value,
            open: Vec::new(),
            entries: Vec::new(),
            values: 0,
            string: None,
            patience,
            has_quoted_key: false,
        }
    }

    /// The end of the last whole token.
    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn has_quoted_key(&self) -> bool {
        self.has_quoted_key
    }

    /// Reads on. `text` is the text of the last call, and more.
    pub fn read(&mut self, text: &str, tell: &mut impl FnMut(Event<'_>)) -> Progress {
        if !self.patience.is_over(text) {
            return Progress::Waiting;
        }
        let options =
            Options { syntax: Syntax::Tolerant, ending: Ending::Interrupted, most_values: limits::OUTPUT_VALUES };
        let mut parser = Parser::new(text, self.at, options);
        (parser.open, parser.values) = (std::mem::take(&mut self.open), self.values);
        let progress = loop {
            if let Some(progress) = self.step(&mut parser, tell) {
                break progress;
            }
        };
        self.has_quoted_key |= parser.evidently_json;
        self.open = parser.open;
        progress
    }

    /// None if there is more to read.
    fn step(&mut self, parser: &mut Parser<'_>, tell: &mut impl FnMut(Event<'_>)) -> Option<Progress> {
        let (text, depth) = (parser.text, parser.open.len());
        if let Some(string) = &mut self.string
            && !string.may_end(text)
        {
            return Some(string.tell_more(parser, tell));
        }
        if self.due == Due::SeparatorAfterString && confirms_string(parser.rest()) {
            self.end_string(tell);
        }
        let outcome = self.token(parser);
        work::charge(4 + parser.at.saturating_sub(self.at) as u64 / 4);
        let token = match outcome {
            Ok(token) if !may_go_on(&token, parser) => token,
            Err(fault) if fault != Fault::Cut && parser.rest().len() > LOOKAHEAD => return Some(Progress::Broken),
            _ => {
                parser.open.truncate(depth);
                return Some(self.wait(parser, tell));
            }
        };
        if self.contradicts_told(&token) {
            return Some(Progress::Broken);
        }
        self.end_string(tell);
        self.take(token, tell);
        (self.at, self.values) = (parser.at, parser.values);
        parser.open.is_empty().then(|| {
            self.end_string(tell);
            Progress::Closed(self.at)
        })
    }

    fn token<'t>(&self, parser: &mut Parser<'t>) -> Result<Lexeme<'t>, Fault> {
        let depth = parser.open.len();
        let (Some(&open), Some(&count), false) = (parser.open.last(), self.entries.last(), self.due == Due::Value)
        else {
            let scalar = parser.value(|_, _| Ok(Json::Null))?;
            return Ok(parser.open.get(depth).map_or(Lexeme::Scalar(scalar), |open| Lexeme::Opened(open.bracket)));
        };
        match parser.has_next(&open, count)? {
            true if open.bracket == Bracket::Curly => parser.member_name().map(Lexeme::Key),
            true => Ok(Lexeme::Item),
            false => parser.leave(&open, count).map(|()| Lexeme::Closed),
        }
    }

    /// A late invalid escape can change how the earlier ones of a string are read.
    fn contradicts_told(&self, token: &Lexeme<'_>) -> bool {
        matches!((token, &self.string), (Lexeme::Scalar(Json::String(text)), Some(string)) if !text.starts_with(&string.told))
    }

    fn end_string(&mut self, tell: &mut impl FnMut(Event<'_>)) {
        if self.due == Due::SeparatorAfterString {
            self.due = Due::Separator;
            tell(Event::StringEnd);
        }
    }

    fn take(&mut self, token: Lexeme<'_>, tell: &mut impl FnMut(Event<'_>)) {
        match (&token, self.entries.last_mut()) {
            (Lexeme::Opened(_), _) => self.entries.push(0),
            (Lexeme::Closed, _) => _ = self.entries.pop(),
            (Lexeme::Key(_) | Lexeme::Item, Some(count)) => *count += 1,
            _ => {}
        }
        self.due = match token {
            Lexeme::Key(_) | Lexeme::Item => Due::Value,
            Lexeme::Scalar(Json::String(_)) => Due::SeparatorAfterString,
            _ => Due::Separator,
        };
        match (&token, self.string.take()) {
            (Lexeme::Scalar(Json::String(text)), Some(string)) => tell(Event::Text(&text[string.told.len()..])),
            (Lexeme::Scalar(Json::String(text)), None) => {
                [Event::StringStart, Event::Text(text)].into_iter().for_each(tell)
            }
            (Lexeme::Scalar(value), _) => tell(Event::Scalar(value)),
            (Lexeme::Opened(bracket), _) => tell(Event::Open(*bracket)),
            (Lexeme::Key(name), _) => tell(Event::Key(name)),
            (Lexeme::Closed, _) => tell(Event::Close),
            (Lexeme::Item, _) => {}
        }
    }

    /// The text cut a step off.
    fn wait(&mut self, parser: &mut Parser<'_>, tell: &mut impl FnMut(Event<'_>)) -> Progress {
        work::scan(parser.text.len() - self.at);
        // A lone quote may be the first of three.
        let Some((quote, start)) = parser.cut_string.filter(|(_, start)| *start < parser.text.len()) else {
            self.patience = Patience::at(parser.text, self.at);
            return Progress::Waiting;
        };
        tell(Event::StringStart);
        let string =
            self.string.insert(UnfinishedString { quote, searched: start, decoded: start, told: String::new() });
        string.tell_more(parser, tell)
    }
}

/// Whether more text could make another token of it: `{` may become `{{`, `""` three quotes, and `null` a word.
fn may_go_on(token: &Lexeme<'_>, parser: &Parser<'_>) -> bool {
    match token {
        Lexeme::Scalar(Json::String(text)) if !text.is_empty() => false,
        Lexeme::Scalar(_) | Lexeme::Opened(Bracket::Curly) => parser.rest().is_empty(),
        // It may be a comment, and then the closer.
        Lexeme::Item => tokens::is_stub(parser.rest()),
        _ => false,
    }
}

fn confirms_string(after: &str) -> bool {
    let next = after.trim_start();
    tokens::comma(next).is_some() || tokens::closer(next).is_some()
}

impl UnfinishedString {
    fn may_end(&self, text: &str) -> bool {
        self.quote.find(text, self.searched).is_some()
    }

    fn tell_more(&mut self, parser: &mut Parser<'_>, tell: &mut impl FnMut(Event<'_>)) -> Progress {
        let text = parser.text;
        work::scan(text.len() - self.searched);
        self.searched += without_cut_escape(&text[self.searched..]).len();
        let known = &text[..self.searched];
        let unsettled = escapes(&known[self.decoded..]).find(|escape| !is_settled(known, escape, self.quote));
        let end = self.searched - unsettled.map_or(0, str::len);
        let Ok(more) = parser.decode(self.decoded, end, self.quote) else { return Progress::Broken };
        tell(Event::Text(&more));
        self.told.push_str(&more);
        self.decoded = end;
        Progress::Waiting
    }
}

/// Whether an escape at the end of `text` reads the same whatever follows. `\times` is a tab only in a string that has
/// no invalid escape, so from there on the string waits for its end.
fn is_settled(text: &str, escape: &str, quote: Quote) -> bool {
    work::charge(8);
    let at = text.len() - escape.len();
    match escape.as_bytes().get(1) {
        Some(&letter @ (b'n' | b'r' | b't')) => {
            let word = escape[2..].bytes().take(COMMAND).take_while(u8::is_ascii_alphabetic).count();
            let after = &escape[2 + word..];
            let is_whole = after.len() > usize::from(word > 0);
            let is_folder = word > 0 && after.starts_with('\\') && !is_valid_escape(after);
            is_whole
                && !is_folder
                && !spells_command(&text[..at], letter, &escape[2..])
                && !paths::follows_drive(text, at)
        }
        Some(b'b' | b'f') => false,
        _ => is_valid_escape(escape) || escaped_quote(escape, quote).is_some(),
    }
}
