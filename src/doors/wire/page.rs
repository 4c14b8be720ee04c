//! Replies, as their JSON, go onto the page for a reviewer.

use std::borrow::Cow;

use crate::api::{Error, ReviewPage, Schema, Shown};
use crate::base::document::Context;
use crate::base::json::Json;
use crate::base::problem::Refusal;
use crate::base::span::Offsets;
use crate::base::work;
use crate::reply::check::Answer;
use crate::syntax::parse;

/// What a reply was made from.
#[derive(Default)]
pub struct Background<'b> {
    /// If it is not the page's.
    pub schema: Option<Schema>,
    pub context: Context<'b>,
    pub offsets: Offsets,
}

#[cfg(feature = "cli")]
impl Background<'static> {
    pub fn of(options: &crate::Validation<'_>) -> Self {
        let text = options.context.as_deref().unwrap_or_default().to_owned().into();
        Self { schema: None, context: Context { text, pages: options.pages.clone() }, offsets: options.offsets }
    }
}

impl ReviewPage {
    /// Adds a document. Its corrections are saved under `id`. Fails if a browser could not open the page any more.
    pub fn add(&mut self, id: &str, answer: &Answer<'_>, source: &str) -> Result<(), Error> {
        let context = Context { pages: answer.pages.clone(), ..Cow::from(source).into() };
        let background = Background { schema: None, context, offsets: answer.offsets };
        Ok(self.add_reply(Some(&Json::from(id).to_string()), &answer.to_json(), &background)?)
    }

    /// The same for a document that was refused. The reviewer starts from what the model wrote.
    pub fn add_refused(&mut self, id: &str, error: &Error, source: &str) -> Result<(), Error> {
        let background = Background { context: Cow::from(source).into(), ..Background::default() };
        Ok(self.add_reply(Some(&Json::from(id).to_string()), &error.to_json(), &background)?)
    }

    /// `id` and `reply` are JSON text.
    pub(crate) fn add_reply(
        &mut self,
        id: Option<&str>,
        reply: &str,
        background: &Background<'_>,
    ) -> Result<(), Refusal> {
        self.add_changed(id, reply, background, |_| {})
    }

    pub(crate) fn add_changed(
        &mut self,
        id: Option<&str>,
        reply: &str,
        background: &Background<'_>,
        change: impl FnOnce(&mut Json<'_>),
    ) -> Result<(), Refusal> {
        let Background { schema, context, offsets } = background;
        work::unmetered(|| {
            work::with_room(|| {
                let id = id.and_then(|id| parse::member("id", id).ok()).unwrap_or_default();
                let mut reply = parse::document(reply, usize::MAX).map_err(|_| Refusal::internal())?.value;
                change(&mut reply);
                self.show(Shown { id, reply, schema: schema.as_ref(), context, offsets: *offsets })
            })
        })
    }

    /// The page of one reply.
    #[cfg(feature = "cli")]
    pub(crate) fn of_one(schema: &Schema, reply: &str, background: &Background<'_>) -> Result<String, Refusal> {
        let mut page = Self::new(schema);
        page.add_reply(None, reply, background)?;
        Ok(page.html())
    }
}
