//! The page on which a person checks and corrects answers.

use super::Schema;
use crate::base::span::Offsets;
use crate::evidence::page::{self, PageDocument};
use crate::schema::plan::Profile;

/// One file of HTML that loads nothing: the values of some documents, each beside its source.
///
/// ```
/// let (schema, source) = (fillplan::Schema::new(r#"{"type": "integer"}"#)?, "We sent 3 boxes.");
/// let answer = schema.validate("3", &fillplan::Validation::new().context(source))?;
/// let mut page = fillplan::ReviewPage::new(&schema);
/// page.add("order-1", &answer, source);
/// assert!(page.html().contains("We sent 3 boxes."));
/// # Ok::<(), fillplan::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ReviewPage {
    /// Of the schema, if it has one. Edits are checked against it.
    plan: Option<super::Plan>,
    documents: Vec<PageDocument>,
}

impl ReviewPage {
    /// A page with no documents yet.
    pub fn new(schema: &Schema) -> Self {
        Self { plan: schema.compile(Profile::Extended).ok(), documents: Vec::new() }
    }

    /// `id` and `reply` are JSON text. `reply` is that of /validate or /fill, a refusal too.
    pub(crate) fn add_reply(&mut self, id: Option<&str>, reply: &str, source: &str, offsets: Offsets) {
        self.documents.push(PageDocument::new(id, reply, source, offsets));
    }

    /// The whole file.
    pub fn html(&self) -> String {
        page::review(self.plan.as_ref().map(super::Plan::json), &self.documents)
    }
}
