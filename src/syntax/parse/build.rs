//! Takes the parser's steps through a whole text, and makes a value of what they read.

use super::tokens::Bracket;
use super::{Fault, Open, Parser};
use crate::base::json::{Json, Object};
use crate::base::limits;

const USUAL_MEMBERS: usize = 16;

/// Moves the end of a stack into a vector of exactly its size, in one copy.
fn take_from<T>(stack: &mut Vec<T>, first: usize) -> Vec<T> {
    let mut taken = stack.split_off(first);
    taken.shrink_to_fit();
    taken
}

impl<'t> Parser<'t> {
    #[inline(always)]
    pub(super) fn whole_value(&mut self) -> Result<Json<'t>, Fault> {
        self.value(Self::contents)
    }

    /// Reads the container that has just been opened.
    #[inline(always)]
    fn contents(&mut self, open: Open) -> Result<Json<'t>, Fault> {
        if self.members.capacity() == 0 {
            self.members.reserve(USUAL_MEMBERS);
        }
        let mut count = 0;
        while self.has_next(&open, count)? {
            match open.bracket {
                Bracket::Curly => self.member()?,
                _ => self.item()?,
            }
            count += 1;
        }
        self.leave(&open, count)?;
        if open.bracket != Bracket::Curly {
            return Ok(Json::Array(take_from(&mut self.items, open.first_item)));
        }
        let repeated = &mut self.notes.repeated_keys;
        Ok(Json::Object(Object::reporting_repeats(take_from(&mut self.members, open.first_member), |name| {
            if repeated.len() < limits::PROBLEMS {
                repeated.push((name.to_owned(), open.start));
            }
        })))
    }

    #[inline]
    fn item(&mut self) -> Result<(), Fault> {
        let start = self.at;
        let item = self.whole_value()?;
        self.mark(start);
        // Prose has brackets around numbers too: [1], [0, 1), [2024-03-05].
        self.evidently_json |= matches!(item, Json::String(_) | Json::Object(_));
        self.items.push(item);
        Ok(())
    }

    #[inline]
    fn member(&mut self) -> Result<(), Fault> {
        let name = self.member_name()?;
        let start = self.at;
        if let Some(value) = self.plain_value() {
            // This writes the member in place. `push` would copy it from the stack, and wait for its own stores.
            self.members.extend(std::iter::once((name, value)));
        } else {
            match self.any_value(Self::contents) {
                Ok(value) => self.members.push((name, value)),
                Err(fault) => {
                    self.open_keys.extend((fault == Fault::Cut).then_some(name));
                    return Err(fault);
                }
            }
        }
        self.mark(start);
        self.evidently_json = true;
        Ok(())
    }

    /// Notes that the value just read began at `start`, but for white space.
    #[inline]
    fn mark(&mut self, start: usize) {
        if let Some(spans) = &mut self.spans {
            spans.push(self.at - self.text[start..self.at].trim_start().len()..self.at);
        }
    }
}
