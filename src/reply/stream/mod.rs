//! The value so far of a reply that is still arriving. Nothing here decides the verdict: that is given on the whole
//! reply, as for any other.
//!
//! `providers` joins the chunks, and `recover` finds the answer in their text. Here `guide` says what the schema
//! expects of each part, `preview` decides whether to show it yet, and `shown` holds the result.

mod growing;
mod guide;
mod preview;
mod shown;

pub use growing::Growing;
pub use guide::Schemas;
pub use shown::{Growth, Shown};

use crate::base::work;
use crate::reply::check::Validation;
use crate::reply::providers::{MessageId, Transcript};
use crate::syntax::recover::Watch;
use preview::Preview;

/// The text that is being shown.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Followed {
    Message(MessageId),
    /// The arguments of a tool call.
    Call(usize),
}

/// Follows the part of a reply that is likeliest to hold the answer.
pub struct Follower<'p> {
    for_text: Schemas<'p>,
    for_calls: Schemas<'p>,
    /// [`Transcript::call_drafts`] when it last looked.
    call_drafts: usize,
    followed: Followed,
    /// So many of the first calls are to tools that the schema does not have.
    other_calls: usize,
    watch: Watch,
    preview: Preview<'p>,
}

impl<'p> Follower<'p> {
    pub fn new(for_text: Schemas<'p>, for_calls: Schemas<'p>, options: &Validation<'_>) -> Self {
        let followed = Followed::Message(MessageId::default());
        Self {
            for_text,
            for_calls,
            call_drafts: 0,
            followed,
            other_calls: 0,
            watch: Watch::default(),
            preview: Preview::new(for_text, options),
        }
    }

    pub fn shown(&self) -> &Shown {
        &self.preview.shown
    }

    pub fn shown_mut(&mut self) -> &mut Shown {
        &mut self.preview.shown
    }

    /// Reads what has been added to the reply since the last call.
    pub fn read(&mut self, reply: &Transcript) {
        work::charge(1);
        if std::mem::replace(&mut self.call_drafts, reply.call_drafts()) != reply.call_drafts() {
            (self.followed, self.watch, self.other_calls) =
                (Followed::Message(MessageId::default()), Watch::default(), 0);
            self.preview.turn_to_text(self.for_text);
        }
        self.turn_to_call(reply);
        let text = match self.followed {
            Followed::Call(position) => reply.calls().get(position).map_or("", |call| &call.arguments),
            Followed::Message(known) => {
                let (id, text) = reply.last_message();
                if id.draft != known.draft {
                    self.preview.restart();
                }
                if id != known {
                    (self.followed, self.watch) = (Followed::Message(id), Watch::default());
                }
                text
            }
        };
        self.watch.read(text, &mut self.preview);
    }

    /// A reply's calls come before its text.
    fn turn_to_call(&mut self, reply: &Transcript) {
        while let (Followed::Message(_), Some(call)) = (self.followed, reply.calls().get(self.other_calls)) {
            // Until its arguments start, a name may still grow.
            let has_whole_name = !call.arguments.is_empty() || self.other_calls + 1 < reply.calls().len();
            let (Some(name), true) = (&call.name, has_whole_name) else { return };
            match self.for_calls.of_tool(name) {
                Some(guide) => {
                    (self.followed, self.watch) = (Followed::Call(self.other_calls), Watch::default());
                    self.preview.turn_to_arguments(guide);
                }
                None => self.other_calls += 1,
            }
        }
    }
}
