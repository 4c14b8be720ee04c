//! Finds the answer in a text that is still growing. Where `scan` weighs all candidates afterwards, this must decide
//! at the start of each whether to show it.
//!
//! | text | the viewer |
//! |---|---|
//! | `<think>{"a": 0}?</think>` | sees nothing |
//! | `As in [1], ` | sees nothing: the bracket never showed itself to be JSON |
//! | `{"a":` | is offered the value, and then sees it grow |
//! | `1}</think>` | is told to forget it, since it was reasoning after all |

use super::enclosure::Enclosure;
use super::marks;
use super::markup::{self, Markup};
use super::reasoning::{self, Reasoning};
use crate::base::work;
use crate::syntax::parse::tokens::{self, Bracket};
use crate::syntax::parse::{Ending, Event, Progress, Resumable};

/// A value that starts, and may be the answer.
#[derive(Clone, Copy)]
pub struct Offer {
    /// None for a string.
    pub bracket: Option<Bracket>,
    pub is_fenced: bool,
}

pub trait Viewer {
    /// Whether it wants to see this value, in place of any that it has seen.
    fn accepts(&mut self, offer: Offer) -> bool;
    fn see(&mut self, event: Event<'_>);
    /// All so far was reasoning.
    fn forget(&mut self);
}

#[derive(Default)]
enum WatchState {
    #[default]
    Prose,
    /// Inside a block that starts at `at`, and does not end before this offset.
    Reasoning(usize),
    /// A bracket at `at` that may yet be prose.
    Trying(Resumable, BracketContents),
    Showing(Resumable),
    Skipping(Resumable),
    /// A value has just closed.
    AfterValue,
    /// What follows a break may be the rest of that value, so only the end of reasoning counts.
    Broken,
}

/// What a bracket has held so far.
#[derive(Clone, Copy, Default)]
struct BracketContents {
    has_value: bool,
    has_key: bool,
    has_string: bool,
}

#[derive(Default)]
pub struct Watch {
    at: usize,
    stage: WatchState,
    enclosure: Enclosure,
    in_backticks: bool,
    /// The text may open with reasoning that has no marks. Once a value stands past it, no later one need ask.
    is_past_spoken_reasoning: bool,
}

impl Watch {
    /// Reads on. `text` is the text of the last call, and more.
    pub fn read(&mut self, text: &str, viewer: &mut impl Viewer) {
        while self.step(text, viewer).is_some() {}
    }

    /// None if it must wait for more text.
    fn step(&mut self, text: &str, viewer: &mut impl Viewer) -> Option<()> {
        work::charge(2);
        let progress = match &mut self.stage {
            WatchState::Prose => return self.prose(text, viewer),
            WatchState::Reasoning(searched) => {
                let from = marks::earliest_start(text, std::mem::replace(searched, text.len())).max(self.at + 1);
                return reasoning::may_end_in(&text[text.ceil_char_boundary(from)..])
                    .then(|| self.stage = WatchState::Prose);
            }
            WatchState::Trying(reader, contents) => {
                let progress = reader.read(text, &mut |event| contents.note(event));
                let is_closed = matches!(progress, Progress::Closed(_));
                if reader.has_quoted_key()
                    || contents.shows_json()
                    || self.enclosure.is_fresh && (is_closed || contents.has_value)
                {
                    self.offer(text, viewer);
                    return Some(());
                }
                if progress == Progress::Broken {
                    self.stage = WatchState::Prose;
                    self.pass_prose(&text[self.at..]);
                    return Some(());
                }
                progress
            }
            WatchState::Showing(reader) => reader.read(text, &mut |event| viewer.see(event)),
            WatchState::Skipping(reader) => reader.read(text, &mut |_| {}),
            WatchState::AfterValue => {
                self.skip_space(text)?;
                let rest = &text[self.at..];
                let closed_too_early = tokens::closer(rest).is_some() || tokens::comma(rest).is_some();
                self.stage = if closed_too_early { WatchState::Broken } else { WatchState::Prose };
                return Some(());
            }
            WatchState::Broken => {
                let from = self.at;
                self.at = marks::earliest_start(text, text.len()).max(from);
                self.at = from + reasoning::find_end(&text[from..])?;
                self.stage = WatchState::Prose;
                return Some(());
            }
        };
        match progress {
            Progress::Waiting => return None,
            Progress::Closed(end) => {
                let was_prose = matches!(self.stage, WatchState::Trying(..));
                (self.at, self.enclosure.is_fresh) = (end, false);
                self.stage = if was_prose { WatchState::Prose } else { WatchState::AfterValue };
            }
            Progress::Broken => {
                if let WatchState::Showing(reader) | WatchState::Skipping(reader) = &self.stage {
                    self.at = reader.offset();
                }
                self.stage = WatchState::Broken;
            }
        }
        Some(())
    }

    /// None at the end of the text.
    fn skip_space(&mut self, text: &str) -> Option<()> {
        let rest = text[self.at..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let gap = &text[self.at..text.len() - rest.len()];
        self.in_backticks &= !gap.contains('\n');
        self.at += gap.len();
        (!rest.is_empty()).then_some(())
    }

    fn prose(&mut self, text: &str, viewer: &mut impl Viewer) -> Option<()> {
        self.skip_space(text)?;
        let (before, rest) = text.split_at(self.at);
        if markup::may_be_unfinished(rest) {
            return None;
        }
        let is_subscript = !self.enclosure.is_fresh
            && rest.starts_with('[')
            && before.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        match markup::read(before, rest) {
            Some((Markup::Reasoning(Reasoning::Unclosed), _)) => return self.wait_for_end_of_reasoning(text),
            Some((Markup::Argument, _)) => (self.at, self.stage) = (text.len(), WatchState::Broken),
            Some((markup, length)) => {
                self.markup(&markup, viewer);
                self.at += length;
            }
            None if tokens::opener(rest).is_some() && !is_subscript => {
                self.stage = WatchState::Trying(Resumable::new(self.at), BracketContents::default());
            }
            None if self.enclosure.is_fresh && rest.starts_with('"') && self.is_accepted(text, viewer) => {
                self.stage = WatchState::Showing(Resumable::new(self.at));
            }
            None => {
                self.in_backticks ^= rest.starts_with('`');
                self.pass_prose(rest);
            }
        }
        Some(())
    }

    fn wait_for_end_of_reasoning(&mut self, text: &str) -> Option<()> {
        self.stage = WatchState::Reasoning(text.len());
        None
    }

    fn pass_prose(&mut self, rest: &str) {
        let prose = &rest[..markup::prose_length(rest)];
        self.in_backticks &= !prose.contains('\n');
        (self.at, self.enclosure.is_fresh) = (self.at + prose.len(), false);
    }

    fn markup(&mut self, markup: &Markup, viewer: &mut impl Viewer) {
        self.enclosure.pass(markup);
        if matches!(markup, Markup::Reasoning(Reasoning::End)) {
            viewer.forget();
            self.in_backticks = false;
        }
    }

    /// The bracket is JSON. It is read again from its start, for the viewer or only to be stepped over.
    fn offer(&mut self, text: &str, viewer: &mut impl Viewer) {
        let reader = Resumable::new(self.at);
        self.stage =
            if self.is_accepted(text, viewer) { WatchState::Showing(reader) } else { WatchState::Skipping(reader) };
    }

    fn is_accepted(&mut self, text: &str, viewer: &mut impl Viewer) -> bool {
        let in_statement = self.in_backticks && !text[..self.at].ends_with('`');
        let in_code = in_statement || self.enclosure.is_program() && !self.enclosure.is_fresh;
        let bracket = tokens::opener(&text[self.at..]).map(|(bracket, _)| bracket);
        let offer = Offer { bracket, is_fenced: self.enclosure.marks_answer() };
        !in_code && !self.is_in_spoken_reasoning(text) && viewer.accepts(offer)
    }

    fn is_in_spoken_reasoning(&mut self, text: &str) -> bool {
        if !self.is_past_spoken_reasoning {
            let end = reasoning::in_words(text, Ending::Unknown).map_or(0, |(_, end)| end);
            work::scan(end);
            self.is_past_spoken_reasoning = self.at >= end;
        }
        !self.is_past_spoken_reasoning
    }
}

impl BracketContents {
    fn note(&mut self, event: Event<'_>) {
        self.has_key |= matches!(event, Event::Key(_));
        self.has_value |= match event {
            Event::Open(_) => self.has_key,
            _ => matches!(event, Event::Scalar(_) | Event::StringStart),
        };
        self.has_string |= matches!(event, Event::StringEnd);
    }

    /// Prose has `[1, 2]` and `{name: ` too.
    fn shows_json(self) -> bool {
        self.has_string || self.has_key && self.has_value
    }
}
