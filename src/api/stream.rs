//! A reply that is read while it arrives.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use self_cell::self_cell;

use super::judging::Subject;
use super::reply::Content;
use super::{Error, Output, Pending, Schema, Value};
use crate::base::problem::{Code, Refusal};
use crate::base::work::Allowance;
use crate::base::{limits, work};
use crate::grounding::Source;
use crate::reply::check::{Answer, Validation};
use crate::reply::providers::{CutCharacters, Transcript};
use crate::reply::stream::{Follower, Growth, Schemas};
use crate::request::{Adapted, RequestKind, Use};
use crate::schema::compile::Loaded;
use crate::schema::plan::Extent;
use crate::syntax::parse;

/// Shows the answer while the model writes it, and gives the verdict at the end.
///
/// Each value so far is the beginning of the final one, unless [`restarts`](Self::restarts) has grown. It is not
/// checked. All feeding together takes time linear in the text.
///
/// ```
/// use fillplan::{Schema, Stream, Validation, Value};
///
/// let mut stream = Stream::new(&Schema::any(), Validation::for_bare_value())?;
/// let Some(Value::Array(mut items)) = stream.feed(r#"Sure: ["Ida", "Be"#)? else { panic!() };
/// assert!(matches!(items.nth(1), Some(Value::String("Be"))));
///
/// stream.feed(r#"rg"]"#)?;
/// assert_eq!(stream.finish()?.parse::<Vec<String>>()?, ["Ida", "Berg"]);
/// # Ok::<(), fillplan::Error>(())
/// ```
#[non_exhaustive]
pub struct Stream {
    schema: Schema,
    options: Validation<'static>,
    reply: Transcript,
    cut_characters: CutCharacters,
    /// Without a chunk that was refused, the rest is not what the model wrote.
    refusal: Option<Refusal>,
    following: Following,
    allowance: Allowance,
}

/// One step from one value so far to the next. A package for another language makes these changes to its own objects,
/// so that it need not convert the whole value for each chunk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Change<'c> {
    /// There is no value so far any more.
    Restart,
    /// A value starts. If it is an empty array or object, or a string, later changes may add to it.
    #[non_exhaustive]
    Add {
        /// 0 for the root. Any other value goes into the container that was added last at the depth before.
        depth: usize,
        /// Its name, if that container is an object.
        key: Option<&'c str>,
        /// All that there is of it.
        value: Value<'c>,
    },
    /// More text for the string that was added last.
    Append(&'c str),
}

/// What the follower borrows of the schema's products.
enum StreamSchemas {
    Nothing,
    Loaded(Arc<Loaded>),
    Adapted { for_text: Arc<Adapted>, for_calls: Arc<Adapted> },
}

self_cell!(
    struct Following {
        owner: StreamSchemas,
        #[not_covariant]
        dependent: Follower,
    }
);

impl StreamSchemas {
    fn schemas(&self, using: Use) -> Schemas<'_> {
        match self {
            Self::Nothing => Schemas::default(),
            Self::Loaded(loaded) => Schemas { loaded: Some(loaded), adapted: None },
            Self::Adapted { for_text, for_calls } => {
                let adapted = if using == Use::Format { for_text } else { for_calls };
                Schemas { loaded: Some(adapted.loaded()), adapted: Some(adapted) }
            }
        }
    }

    fn of(schema: &Schema, options: &Validation<'_>) -> Result<Self, Refusal> {
        // A fault in the schema or the options shows now, and not after the model has been paid.
        let source = options.context.as_deref().map(Source::new);
        schema.with_judge(options, Subject::Whole(source.as_ref()), Use::Format, |_| Ok(()))?;
        let Some(products) = &schema.products else { return Ok(Self::Nothing) };
        let Some(target) = options.target else {
            return Ok(Self::Loaded(products.loaded(options.formats, Extent::Whole)?));
        };
        let request_kind = RequestKind { target, has_source: options.context.is_some() };
        Ok(Self::Adapted {
            for_text: products.adapted(options.formats, Extent::Whole, request_kind, Use::Format)?,
            for_calls: products.adapted(options.formats, Extent::Whole, request_kind, Use::Tools)?,
        })
    }
}

impl Stream {
    /// Fails if the schema cannot be used, or the options do not go together.
    pub fn new(schema: &Schema, options: Validation<'_>) -> Result<Self, Error> {
        let kept = schema.run(0, || StreamSchemas::of(schema, &options))?;
        let following =
            Following::new(kept, |kept| Follower::new(kept.schemas(Use::Format), kept.schemas(Use::Tools), &options));
        Ok(Self {
            schema: schema.clone(),
            cut_characters: CutCharacters::default(),
            options: options.into_owned(),
            reply: Transcript::default(),
            refusal: None,
            following,
            allowance: Allowance::default(),
        })
    }

    /// Takes more text, or one chunk of a provider's stream as [`Output::Response`]. Gives the value so far.
    ///
    /// What the model wrote never fails here, only in [`finish`](Self::finish). This fails for a chunk that is not
    /// a provider's, and past the limit of size. Every later call then fails in the same way.
    pub fn feed<'t>(&mut self, chunk: impl Into<Output<'t>>) -> Result<Option<Value<'_>>, Error> {
        let chunk = chunk.into();
        self.guarded(|stream| stream.take(chunk))
    }

    /// Takes more text as UTF-8, which may end in the middle of a character.
    pub fn feed_bytes(&mut self, bytes: &[u8]) -> Result<Option<Value<'_>>, Error> {
        self.guarded(|stream| {
            let text = stream.cut_characters.whole_in_bytes(bytes)?;
            stream.take(Output::Text(&text))
        })
    }

    fn guarded(&mut self, take: impl FnOnce(&mut Self) -> Result<(), Refusal>) -> Result<Option<Value<'_>>, Error> {
        self.following.with_dependent_mut(|_, follower| follower.shown_mut().edits.clear());
        if self.refusal.is_none() {
            self.refusal =
                catch_unwind(AssertUnwindSafe(|| take(self))).unwrap_or_else(|_| Err(Refusal::internal())).err();
        }
        match &self.refusal {
            Some(refusal) => Err(refusal.clone().into()),
            None => Ok(self.preview()),
        }
    }

    fn take_chunk(&mut self, json: &str) -> Result<(), Refusal> {
        let json = self.cut_characters.whole_in_json(json);
        let chunk = parse::member("response", &json)?;
        // Text that ends in half of a surrogate pair can come only as a JSON string.
        match chunk.as_str() {
            Some(text) => self.reply.add_text(text),
            None => self.reply.add_chunk(&chunk)?,
        }
        Ok(())
    }

    fn take(&mut self, chunk: Output<'_>) -> Result<(), Refusal> {
        match chunk {
            _ if chunk.bytes() > limits::BODY_BYTES => return Err(Refusal::too_large(limits::BODY_BYTES)),
            Output::Text("") => {}
            Output::Text(text) => {
                self.cut_characters.check_no_half()?;
                self.reply.add_text(text);
            }
            Output::Response(json) => Allowance::default().spend(|| self.take_chunk(json))??,
            Output::Pieces(_) | Output::Answers(_) => {
                let msg = "A stream takes text or a provider's chunks, and not several answers.";
                return Err(Refusal::invalid_request("output", Code::InvalidMember, msg));
            }
        }
        if self.reply.bytes() > limits::BODY_BYTES {
            return Err(Refusal::too_large(limits::BODY_BYTES));
        }
        // Past the budget the value so far stops growing. The verdict has a budget of its own.
        _ = self.allowance.spend(|| self.following.with_dependent_mut(|_, follower| follower.read(&self.reply)));
        Ok(())
    }

    /// The value so far. None while the text has shown none.
    pub fn preview(&self) -> Option<Value<'_>> {
        self.following.with_dependent(|_, follower| follower.shown().value.as_ref()).map(Value::of_growing)
    }

    /// What the last call of [`feed`](Self::feed) did to the value so far, in order.
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        self.following.with_dependent(|_, follower| follower.shown().edits.iter()).map(|edit| match edit {
            Growth::Restart => Change::Restart,
            Growth::Add { depth, key, value } => {
                Change::Add { depth: *depth, key: key.as_deref(), value: Value::of(value) }
            }
            Growth::Append(text) => Change::Append(text),
        })
    }

    /// How often the value so far turned out not to be the beginning of the answer, in `finish` too.
    pub fn restarts(&self) -> usize {
        self.following.with_dependent(|_, follower| follower.shown().restarts)
    }

    /// What [`Schema::validate`] gives for the whole reply.
    pub fn finish(&mut self) -> Result<Answer<'static>, Error> {
        if let Some(refusal) = &self.refusal {
            return Err(refusal.clone().into());
        }
        self.cut_characters.finish()?;
        let (schema, options, reply) = (&self.schema, &self.options, &self.reply);
        let source = options.context.as_deref();
        let mut answer = schema.run(reply.bytes() + source.map_or(0, str::len), || {
            let content = Content::Completion(reply.completion().into());
            schema.read_content(Subject::Whole(source.map(Source::new).as_ref()), &content, options)
        })?;
        self.following.with_dependent_mut(|_, follower| {
            let shown = follower.shown_mut();
            let is_taken_back = || shown.value.as_ref().is_some_and(|so_far| !so_far.begins(&answer.value));
            if answer.calls.is_none() && work::unmetered(is_taken_back) {
                shown.restart();
            }
        });
        answer.count_in(options);
        Ok(answer)
    }

    pub(crate) fn abandon(&mut self) {
        let msg = "An earlier chunk was not taken in, so this stream is incomplete. Start a new one.";
        self.refusal.get_or_insert_with(|| Refusal::invalid_request("output", Code::InvalidMember, msg));
    }

    pub(crate) fn finish_for_package(&mut self) -> Result<Pending<'static>, Error> {
        let answer = self.finish()?;
        Ok(super::in_full(|| self.schema.pending(answer, &self.options))?)
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Stream").field("preview", &self.preview()).finish_non_exhaustive()
    }
}
