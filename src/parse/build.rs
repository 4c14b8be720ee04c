//! Makes a value of the parser's tokens. It keeps its own stacks, so deep text needs no deep recursion.

use std::borrow::Cow;

use super::tokens::Bracket;
use super::{Fault, Open, Parser, Token};
use crate::json::{Json, Object};
use crate::limits;

const USUAL_MEMBERS: usize = 16;

/// Moves the end of a stack into a vector of exactly its size, in one copy.
fn take_from<T>(stack: &mut Vec<T>, first: usize) -> Vec<T> {
    let mut taken = stack.split_off(first);
    taken.shrink_to_fit();
    taken
}

impl<'t> Parser<'t> {
    /// Reads one whole value.
    pub(super) fn whole_value(&mut self) -> Result<Json<'t>, Fault> {
        // The key whose value is being read. Those of the open containers wait in `open_keys`.
        let mut key = None;
        let outcome = self.build(&mut key);
        self.open_keys.extend(key.filter(|_| outcome.is_err()));
        if !matches!(outcome, Err(Fault::Cut)) {
            self.open_keys.clear();
        }
        self.open_keys.reverse();
        outcome
    }

    #[inline(always)]
    fn build(&mut self, key: &mut Option<Cow<'t, str>>) -> Result<Json<'t>, Fault> {
        loop {
            let mut start = self.at;
            let mut value = match self.value()? {
                Token::Scalar(value) => Some(value),
                _ => {
                    self.members.reserve(USUAL_MEMBERS);
                    self.open_keys.extend(key.take());
                    None
                }
            };
            loop {
                if let Some(value) = value {
                    match (self.open.is_empty(), key.take()) {
                        (true, _) => return Ok(value),
                        (_, Some(name)) => self.add_member(name, value),
                        (_, None) => self.add_item(value),
                    }
                    self.mark(start);
                }
                let open = match self.separator()? {
                    Token::Closed(open) => open,
                    Token::Key(name) => break *key = Some(name),
                    _ => break,
                };
                (start, value) = (open.start, Some(self.contents(&open)));
                if self.open.last().is_some_and(|outer| outer.bracket == Bracket::Curly) {
                    *key = self.open_keys.pop();
                }
            }
        }
    }

    #[inline(always)]
    fn add_member(&mut self, name: Cow<'t, str>, value: Json<'t>) {
        self.evidently_json = true;
        self.members.push((name, value));
    }

    #[inline(always)]
    fn add_item(&mut self, item: Json<'t>) {
        // Prose has brackets around numbers too: [1], [0, 1), [2024-03-05].
        self.evidently_json |= matches!(item, Json::String(_) | Json::Object(_));
        self.items.push(item);
    }

    fn contents(&mut self, open: &Open) -> Json<'t> {
        if open.bracket != Bracket::Curly {
            return Json::Array(take_from(&mut self.items, open.first_item));
        }
        let repeated = &mut self.notes.repeated_keys;
        Json::Object(Object::reporting_repeats(take_from(&mut self.members, open.first_member), |name| {
            if repeated.len() < limits::PROBLEMS {
                repeated.push((name.to_owned(), open.start));
            }
        }))
    }

    /// Notes that the value just read began at `start`, but for white space.
    #[inline]
    fn mark(&mut self, start: usize) {
        if let Some(spans) = &mut self.spans {
            spans.push(self.at - self.text[start..self.at].trim_start().len()..self.at);
        }
    }
}
