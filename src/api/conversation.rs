//! The loop of asking, checking and asking again, without its I/O.

use super::{Error, Output, Schema};
use crate::prepare::{Preparation, Retry};
use crate::problem::Problem;
use crate::validate::{Answer, Validation, Wanted};

/// Has a model fill a schema, and asks again while that can help. It sends nothing itself: it gives the next
/// requests, takes their replies, and ends in an answer.
///
/// ```
/// use fillplan::{Conversation, Preparation, Schema, Target, Validation};
///
/// # let mut replies = ["It is three.", r#"{"value": 3}"#].into_iter();
/// # let mut call_model = |_: &str| replies.next().unwrap();
/// let schema = Schema::new(r#"{"type": "integer"}"#)?;
/// let asked = Preparation::new(Target::OpenAi).context("We sent 3 boxes.");
/// let mut conversation = Conversation::new(&schema, asked, Validation::new())?;
/// let answer = loop {
///     for request in conversation.requests() {
///         conversation.receive(request.id(), call_model(request.body()))?;
///     }
///     if let Some(answer) = conversation.answer()? {
///         break answer;
///     }
/// };
/// assert_eq!(answer.parse::<u32>()?, 3);
/// # Ok::<(), fillplan::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Conversation {
    schema: Schema,
    asked: Preparation<'static>,
    options: Validation<'static>,
    retries: usize,
    warnings: Vec<Problem>,
    /// Each refused answer, and what the model was told of it.
    turns: Vec<Retry>,
    refusals: Vec<Error>,
    pending: Vec<Request>,
    answer: Option<Answer<'static>>,
}

/// A request that a [`Conversation`] wants sent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    id: usize,
    body: String,
}

impl Request {
    /// What its reply is handed back under.
    pub fn id(&self) -> usize {
        self.id
    }

    /// The body to send, as JSON text. The caller adds `model`.
    pub fn body(&self) -> &str {
        &self.body
    }
}

impl Conversation {
    /// Prepares the first request. Replies are checked against the target and the source of `asked`, and nothing is
    /// salvaged unless `options` say so.
    pub fn new(schema: &Schema, asked: Preparation<'_>, options: Validation<'_>) -> Result<Self, Error> {
        let (mut asked, mut options) = (asked.into_owned(), options.into_owned());
        (options.target, options.context) = (Some(asked.target), asked.context.clone());
        options.salvage.get_or_insert_default();
        if options.wanted == Wanted::BareValue {
            // It has no confidence, and some models refuse to be asked for probabilities.
            asked.logprobs.get_or_insert(false);
        }
        let first = schema.prepare(&asked)?;
        Ok(Self {
            schema: schema.clone(),
            asked,
            options,
            retries: crate::limits::RETRIES,
            warnings: first.warnings.into_vec(),
            turns: Vec::new(),
            refusals: Vec::new(),
            pending: vec![Request { id: 0, body: first.body }],
            answer: None,
        })
    }

    /// How often the model is asked again. By default, twice.
    pub fn retries(self, retries: usize) -> Self {
        Self { retries, ..self }
    }

    /// What the requests cannot do for this schema or source.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The requests to send now. Each is given once.
    pub fn requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.pending)
    }

    /// Takes the reply to a request. Fails if it is refused and is not to be asked for again.
    pub fn receive<'t>(&mut self, _id: usize, reply: impl Into<Output<'t>>) -> Result<(), Error> {
        match self.schema.validate(reply, &self.options) {
            Ok(answer) => self.answer = Some(answer.into_owned()),
            Err(error) => self.ask_again(error)?,
        }
        Ok(())
    }

    /// The answer, once no request is left to send.
    pub fn answer(&mut self) -> Result<Option<Answer<'static>>, Error> {
        Ok(self.answer.take())
    }

    /// Takes the caller's own refusal of the answer, from [`Answer::parse`] or [`Answer::reject`]. Gives it back if
    /// the model is not to be asked again.
    pub fn ask_again(&mut self, error: Error) -> Result<(), Error> {
        let Some(prompt) = error.retry_prompt().filter(|_| self.refusals.len() < self.retries) else {
            self.refusals.push(error.clone());
            return Err(Error { attempts: std::mem::take(&mut self.refusals), ..error });
        };
        // Providers refuse an empty turn.
        let answer = error.raw_text().filter(|text| !text.trim().is_empty()).unwrap_or("(no answer)");
        self.turns.push(Retry { answer: answer.to_owned(), prompt });
        self.refusals.push(error);
        let again = self.schema.run(self.asked.bytes(), || self.schema.request(&self.asked, &self.turns))?;
        self.pending.push(Request { id: 0, body: again.body });
        Ok(())
    }
}
