//! The page on which a person checks and corrects answers.

use super::Schema;
use crate::base::document::Context;
use crate::base::json::Json;
use crate::base::problem::{Code, Refusal};
use crate::base::span::Offsets;
use crate::base::work;
use crate::evidence::page::review::{PageData, PageDocument};
use crate::reply::check::{Validation, Warnings};
use crate::schema::plan::Profile;

/// One file of HTML that loads nothing: the values of some documents, each beside its source.
///
/// ```
/// let (schema, source) = (fillplan::Schema::new(r#"{"type": "integer"}"#)?, "We sent 3 boxes.");
/// let answer = schema.validate("3", &fillplan::Validation::new().context(source))?;
/// let mut page = fillplan::ReviewPage::new(&schema);
/// page.add("order-1", &answer, source)?;
/// assert!(page.html().contains("We sent 3 boxes."));
/// # Ok::<(), fillplan::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ReviewPage {
    schema: Schema,
    /// The position of each schema's plan, by the schema's text. Edits are checked against it.
    plans: foldhash::HashMap<String, Option<usize>>,
    data: PageData,
}

/// One document of a page.
pub struct Shown<'s> {
    pub id: Json<'s>,
    /// That of /validate or /fill, a refusal too.
    pub reply: Json<'s>,
    /// If it is not the page's.
    pub schema: Option<&'s Schema>,
    pub context: &'s Context<'s>,
    pub offsets: Offsets,
}

impl ReviewPage {
    /// A page with no documents yet.
    pub fn new(schema: &Schema) -> Self {
        Self { schema: schema.clone(), plans: foldhash::HashMap::default(), data: PageData::default() }
    }

    /// Whether the reviewer must check all of each document, as a score and lessons need, and not only its doubts.
    pub fn whole(mut self, is_whole: bool) -> Self {
        self.data.is_sample = is_whole;
        self
    }

    /// The whole file.
    pub fn html(&self) -> String {
        work::unmetered(|| self.data.html())
    }

    #[cfg(feature = "cli")]
    pub(crate) fn fault_of_ids(&self) -> Option<String> {
        self.data.fault_of_ids()
    }

    pub(crate) fn show(&mut self, Shown { id, mut reply, schema, context, offsets }: Shown<'_>) -> Result<(), Refusal> {
        hide_errors_of_servers(&mut reply);
        let schema = schema.unwrap_or(&self.schema);
        if !self.plans.contains_key(schema.text()) {
            let plan = schema.compile(Profile::Extended).ok();
            self.plans.insert(schema.text().to_owned(), plan.as_ref().map(|_| self.data.plans.len()));
            self.data.plans.extend(plan.map(|plan| plan.json().to_owned()));
        }
        let draft = reply.get("error").filter(|_| reply.get("value").is_none()).and_then(written_in);
        self.data.add(PageDocument { id, reply, draft, context, offsets, plan: self.plans[schema.text()] })
    }
}

/// As much of a refused answer as can be read. A person decides on all of it.
fn written_in(error: &Json<'_>) -> Option<Json<'static>> {
    if let Some(known) = error.get("guess").or(error.get("so_far")) {
        return Some(known.clone().into_owned());
    }
    let answer = Schema::any().validate(error.text("raw_text")?, &Validation::new().warnings(Warnings::Report)).ok()?;
    Some(answer.value.into_owned())
}

/// The page is handed to other people, and the error of a provider or of a client may quote the caller's key.
fn hide_errors_of_servers(reply: &mut Json<'_>) {
    for pointer in ["/error/detail", "/warnings"] {
        let Some(Json::Array(problems)) = reply.at_mut(pointer) else { continue };
        for problem in problems {
            let plain = match problem.text("code") {
                Some(code) if code == <&str>::from(Code::ProviderError) => "The model gave no answer.",
                Some(code) if code == <&str>::from(Code::AnswerLeftOut) => "This answer was left out of the vote.",
                _ => continue,
            };
            if let Some(msg) = problem.at_mut("/msg") {
                *msg = plain.into();
            }
        }
    }
}
