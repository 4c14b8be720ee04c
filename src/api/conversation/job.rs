//! What a conversation is asked to do.

use crate::api::several;
use crate::base::limits;
use crate::base::problem::{Code, Refusal};
use crate::reply::check::Validation;
use crate::request::{Preparation, Target};

/// The members of `POST /fill`, but for the schema and the replies.
#[derive(Clone, Debug)]
pub struct Job<'r> {
    pub(crate) asked: Preparation<'r>,
    pub(crate) options: Validation<'r>,
    pub(crate) retries: usize,
    /// Of the first opinion.
    pub(crate) model: String,
    pub(crate) further: Vec<Opinion>,
}

/// One more independent answer.
#[derive(Clone, Debug, Default)]
pub struct Opinion {
    pub(crate) target: Option<Target>,
    pub(crate) model: Option<String>,
    /// The size of the context, where the caller sets one.
    pub(crate) context_tokens: Option<usize>,
}

impl<'r> Job<'r> {
    /// One answer, with the defaults of `POST /fill`.
    pub fn new(asked: Preparation<'r>) -> Self {
        Self { asked, options: Validation::new(), retries: limits::RETRIES, model: String::new(), further: Vec::new() }
    }

    /// How replies are checked. The target and the source are those of the preparation.
    pub fn validation(self, options: Validation<'r>) -> Self {
        Self { options, ..self }
    }

    /// How often a refused answer is asked for again, for each piece. By default, twice.
    pub fn retries(self, retries: usize) -> Self {
        Self { retries, ..self }
    }

    /// Names all that the caller adds to a request, such as the model. It goes into the requests' ids, so that a
    /// [`Journal`](crate::Journal) never serves another model's reply.
    pub fn model(self, name: impl Into<String>) -> Self {
        Self { model: name.into(), ..self }
    }

    /// Asks for one more answer. All are then voted on, field by field.
    pub fn opinion(mut self, opinion: Opinion) -> Self {
        self.further.push(opinion);
        self
    }

    pub(super) fn check(&self) -> Result<(), Refusal> {
        let Self { asked, options, .. } = self;
        let has_words = [&asked.context, &asked.instructions].into_iter().flatten().any(|text| !text.trim().is_empty());
        // A document is refused later, if nothing of it is shown.
        let has_other_source =
            asked.pages.is_some() || asked.messages.as_deref().is_some_and(|turns| turns.contains('{'));
        if !has_words && !has_other_source {
            let msg = "The model has nothing to work from, and would invent every value. \
                Give the source text as \"context\", or \"messages\" or \"instructions\".";
            return Err(Refusal::invalid_request("context", Code::MissingMember, msg));
        }
        // With instructions alone a model may write. But they cannot stand in for a source that was lost.
        if asked.context.as_deref().is_some_and(|source| source.trim().is_empty()) && !has_other_source {
            let msg = "The source is empty, so the model would invent every value. For a scan, pass its file or its document.";
            return Err(Refusal::invalid_request("context", Code::InvalidMember, msg));
        }
        if self.retries > limits::MOST_RETRIES {
            return Err(Refusal::invalid_request(
                "retries",
                Code::InvalidMember,
                format!("\"retries\" is limited to {}.", limits::MOST_RETRIES),
            ));
        }
        several::check_count("opinions", 1 + self.further.len())?;
        if !self.further.is_empty() {
            options.check_one_value("opinions")?;
        }
        if asked.split.is_some() {
            options.check_one_value("split")?;
        }
        Ok(())
    }
}

impl Opinion {
    /// From the same target and model as the first.
    pub fn new() -> Self {
        Self::default()
    }

    /// The further ones of so many in all. Past the limit there is one too many, so that the job is refused.
    pub(crate) fn further_of(count: usize) -> Option<Vec<Self>> {
        Some(vec![Self::new(); count.checked_sub(1)?.min(limits::ANSWERS)])
    }

    /// From another kind of server.
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    /// From another model. See [`Job::model`].
    pub fn model(self, name: impl Into<String>) -> Self {
        Self { model: Some(name.into()), ..self }
    }
}
