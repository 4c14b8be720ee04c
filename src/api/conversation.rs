//! The loop of asking, checking and asking again, without its I/O.

use std::collections::{BTreeMap, VecDeque};

use super::schema::usable;
use super::{Error, Output, Schema, on_any_thread};
use crate::base::limits;
use crate::base::path::Path;
use crate::base::problem::{Code, Problem, Problems, Refusal};
use crate::pieces::join::{Givers, PieceAnswer};
use crate::pieces::split::Cut;
use crate::reply::check::{Answer, Delivery, Validation};
use crate::request::{Preparation, Prepared, Retry};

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
///     while let Some(request) = conversation.next_request()? {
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
    warnings: Problems,
    /// One for the whole source, or one for each piece. A request's id is its thread's index.
    threads: Vec<Thread>,
    unsent: VecDeque<usize>,
    /// Without pieces.
    answer: Option<Answer<'static>>,
    givers: Givers,
}

/// The turns about one piece of the source, or about all of it.
#[derive(Debug, Default)]
struct Thread {
    cut: Option<Cut>,
    /// Each refused answer, and what the model was told of it.
    turns: Vec<Retry>,
    /// The body of its next request, if that is made already.
    ready: Option<String>,
    refusals: Vec<Error>,
    answer: Option<PieceAnswer>,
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
    /// How many requests a caller should have under way at once, so that a long source does not flood the provider.
    pub const CONCURRENT_REQUESTS: usize = limits::CONCURRENT_REQUESTS;

    /// Replies are checked against the target and the source of `asked`, and nothing is salvaged unless `options` say
    /// so. Unless `asked` says otherwise, a grammar keeps only the shape.
    pub fn new(schema: &Schema, asked: Preparation<'_>, options: Validation<'_>) -> Result<Self, Error> {
        let (mut asked, mut options) = (asked.into_owned(), options.into_owned());
        (options.target, options.context) = (Some(asked.target), asked.context.clone());
        options.had_messages = asked.messages.is_some();
        asked.grounding = asked.grounding.or(options.grounding);
        let cuts =
            schema.run(asked.bytes(), || options.check_source(asked.context.is_some()).and_then(|()| asked.cuts()))?;
        let mut threads: Vec<_> = cuts.into_iter().map(|cut| Thread { cut: Some(cut), ..Thread::default() }).collect();
        threads.resize_with(threads.len().max(1), Thread::default);
        let mut conversation = Self {
            schema: schema.pinning(),
            asked,
            options,
            retries: limits::RETRIES,
            warnings: Problems::default(),
            unsent: (0..threads.len()).collect(),
            threads,
            answer: None,
            givers: Givers::default(),
        };
        // Made now, so that a caller learns of its faults and warnings before it sends anything.
        conversation.threads[0].ready = Some(conversation.prepare(0)?);
        Ok(conversation)
    }

    /// How often the model is asked again, for each piece. By default, twice.
    pub fn retries(self, retries: usize) -> Self {
        Self { retries, ..self }
    }

    /// What the requests cannot do for this schema or source. An answer that has warnings has these too.
    pub fn warnings(&self) -> &[Problem] {
        self.warnings.as_slice()
    }

    /// A request to send now, if there is one. Each is given once.
    pub fn next_request(&mut self) -> Result<Option<Request>, Error> {
        let Some(id) = self.unsent.pop_front() else { return Ok(None) };
        let body = self.threads[id].ready.take().map_or_else(|| self.prepare(id), Ok)?;
        Ok(Some(Request { id, body }))
    }

    /// Takes the reply to a request. Fails if it is refused and is not to be asked for again.
    pub fn receive<'t>(&mut self, id: usize, reply: impl Into<Output<'t>>) -> Result<(), Error> {
        let (reply, source) = (reply.into(), self.asked.context.as_deref().unwrap_or_default());
        let Some(thread) = self.threads.get_mut(id) else {
            return Err(
                Refusal::invalid_request(Path::default(), Code::InvalidMember, "No request has this id.").into()
            );
        };
        let outcome = match &thread.cut {
            None => self.schema.validate(reply, &self.options).map(|answer| self.answer = Some(answer.into_owned())),
            Some(cut) => {
                let options = self.options.for_pieces();
                let read = || self.schema.answer_to_piece(id, source, cut, reply, &options);
                self.schema.run(reply.bytes() + cut.bytes.len(), read).map(|answer| thread.answer = Some(answer))
            }
        };
        outcome.or_else(|error| self.retry(id, error))
    }

    /// The answer, once every request has a reply that is accepted.
    pub fn answer(&mut self) -> Result<Option<Answer<'static>>, Error> {
        let pieces: Option<Vec<_>> = self.threads.iter().map(|thread| thread.answer.as_ref()).collect();
        if let Some(pieces) = pieces {
            let join = || {
                let mut givers = Givers::default();
                Ok((self.schema.join(&pieces, &self.options, &mut givers), givers))
            };
            let (outcome, givers) = on_any_thread(self.asked.bytes(), join)?;
            self.givers = givers;
            match outcome {
                Ok(answer) => self.answer = Some(answer),
                Err(refusal) => self.ask_again(refusal.into())?,
            }
        }
        let mut answer = self.answer.take();
        if let Some(answer) = answer.as_mut().filter(|_| self.options.delivery == Delivery::Report) {
            answer.warnings.extend_with_new(self.warnings.as_slice().iter().cloned());
        }
        Ok(answer)
    }

    /// Takes the caller's own refusal of the answer, from [`Answer::parse`] or [`Answer::reject`]. Gives it back if
    /// the model is not to be asked again. Of a long source, only the pieces that gave the faulty values are.
    pub fn ask_again(&mut self, error: Error) -> Result<(), Error> {
        if self.asked.split.is_none() {
            return self.retry(0, error);
        }
        let mut by_piece = BTreeMap::<usize, Vec<Problem>>::new();
        for problem in error.problems() {
            // No one piece is to blame for a value that all lack, or on which they disagree.
            let giver = self
                .givers
                .of(&problem.loc)
                .filter(|_| !matches!(problem.code, Code::PiecesDisagree | Code::ItemsMerged));
            let Some((piece, loc)) = giver else { return Err(error) };
            by_piece.entry(piece).or_default().push(Problem { loc: loc.in_piece(piece), ..problem.clone() });
        }
        if by_piece.is_empty() {
            return Err(error);
        }
        by_piece.into_iter().try_for_each(|(piece, problems)| {
            let raw_text = self.threads[piece].answer.take().map(|given| given.answer.raw_text.into_owned());
            self.retry(piece, Refusal { raw_text, ..Refusal::new(error.kind(), problems) }.into())
        })
    }

    fn retry(&mut self, id: usize, error: Error) -> Result<(), Error> {
        let Thread { turns, ready, refusals, .. } = &mut self.threads[id];
        let Some(prompt) = error.retry_prompt().filter(|_| refusals.len() < self.retries) else {
            refusals.push(error.clone());
            return Err(Error { attempts: std::mem::take(refusals), ..error });
        };
        // Providers refuse an empty turn.
        let answer = error.raw_text().filter(|text| !text.trim().is_empty()).unwrap_or("(no answer)");
        turns.push(Retry { answer: answer.to_owned(), prompt });
        *ready = None;
        refusals.push(error);
        self.unsent.push_front(id);
        Ok(())
    }

    /// The body of a thread's next request. Its warnings become the conversation's.
    fn prepare(&mut self, id: usize) -> Result<String, Error> {
        let Thread { cut, turns, .. } = &self.threads[id];
        let whole = self.asked.context.as_deref();
        let source = whole.zip(cut.as_ref()).map(|(whole, cut)| &whole[cut.bytes.clone()]).or(whole);
        let bytes = self.asked.bytes() - whole.map_or(0, str::len) + source.map_or(0, str::len);
        let request = || usable(&self.schema.adapted_for(&self.asked))?.request(&self.asked, source, turns);
        let Prepared { body, warnings, .. } = self.schema.run(bytes, request)?;
        self.warnings.extend_with_new(warnings.into_vec());
        Ok(body)
    }
}
