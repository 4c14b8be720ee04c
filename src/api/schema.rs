//! A schema, and the three operations on it.

use std::fmt;
use std::sync::{Arc, LazyLock};

use serde::de::DeserializeOwned;

use super::cache::{Cache, Pinned, Product};
use super::{Error, Plan, on_any_thread};
use crate::base::json::Json;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal};
use crate::base::{limits, work};
use crate::grounding;
use crate::grounding::Source;
use crate::reply::check::{self, Against, Answer, Grounder, Judge, Pick, Validation};
use crate::reply::providers;
use crate::reply::providers::Completion;
use crate::request::{Adapted, Audience, Preparation, Prepared, Use};
use crate::schema::compile::{self, Loaded, Loading, Tools};
use crate::schema::load::Formats;
use crate::schema::plan::{Extent, Profile};
use crate::syntax::parse;

static SHARED_CACHE: LazyLock<Arc<Cache>> =
    LazyLock::new(|| Cache::new(u64::from(limits::CACHE_MIB) * limits::MIB as u64).into());

/// A JSON Schema, bare or in a provider's envelope such as a tool.
///
/// What is made of it is kept in a bounded cache that the whole process shares. It is cheap to clone, and threads
/// can share it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Schema {
    text: Option<Arc<str>>,
    cache: Arc<Cache>,
    pinned: Option<Arc<Pinned>>,
}

/// What a model gave.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Output<'t> {
    /// Its text.
    Text(&'t str),
    /// A provider's whole reply or the list of its chunks, as JSON text. For a [`Stream`](super::Stream), one chunk.
    Response(&'t str),
    /// The answers to the pieces of a long source: the member `pieces` of `POST /validate`, as JSON text.
    Pieces(&'t str),
}

/// What an answer is about, and how the model gave it.
pub(super) struct Subject<'s> {
    pub source: Option<&'s str>,
    pub extent: Extent,
    pub using: Use,
}

impl<'t, S: AsRef<str> + ?Sized> From<&'t S> for Output<'t> {
    fn from(text: &'t S) -> Self {
        Self::Text(text.as_ref())
    }
}

impl Output<'_> {
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Text(text) | Self::Response(text) | Self::Pieces(text) => text.len(),
        }
    }
}

impl Schema {
    /// Reads and checks a schema from its JSON text.
    pub fn new(text: &str) -> Result<Self, Error> {
        let schema = Self::deferred(text);
        schema.run(0, || usable(&schema.loaded(Formats::default(), Extent::Whole)).map(drop))?;
        Ok(schema)
    }

    /// The same, but what is wrong with the schema is reported when it is used.
    pub fn deferred(text: &str) -> Self {
        Self::in_cache(&SHARED_CACHE, Some(text.trim_start_matches('\u{feff}')))
    }

    /// No schema: JSON is only found and parsed.
    pub fn any() -> Self {
        Self::in_cache(&SHARED_CACHE, None)
    }

    /// The answer in a model's text, as a `T`. What would be a guess is refused.
    pub fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<T, Error> {
        self.validate(text, &Validation::for_bare_value())?.parse()
    }

    /// Finds the JSON in an output, repairs it, and checks it against the schema and the source.
    pub fn validate<'t>(&self, output: impl Into<Output<'t>>, options: &Validation<'_>) -> Result<Answer<'t>, Error> {
        let output = output.into();
        let bytes = output.bytes() + options.context.as_deref().map_or(0, str::len);
        self.run(bytes, || self.answer(output, options))
    }

    /// Makes the request for a model.
    pub fn prepare(&self, asked: &Preparation<'_>) -> Result<Prepared, Error> {
        self.run(asked.bytes(), || self.prepared(asked))
    }

    /// Makes the fill plan.
    pub fn compile(&self, profile: Profile) -> Result<Plan, Error> {
        self.run(0, || self.plan(profile))
    }

    /// Runs a call that has `bytes` bytes of input beside the schema.
    pub(super) fn run<T: Send>(&self, bytes: usize, call: impl Fn() -> Result<T, Refusal> + Sync) -> Result<T, Error> {
        let bytes = bytes + self.text().len();
        if bytes > limits::BODY_BYTES {
            return Err(Refusal::too_large().into());
        }
        Ok(on_any_thread(bytes, call)?)
    }
}

/// The same operations, for a door that has opened a budget itself.
impl Schema {
    pub(crate) fn in_cache(cache: &Arc<Cache>, text: Option<&str>) -> Self {
        Self { text: text.map(Into::into), cache: cache.clone(), pinned: None }
    }

    /// The same schema for a job of many steps, such as the pieces of a source. What it makes is made once, even if it
    /// is too large for the cache.
    pub(super) fn pinning(&self) -> Self {
        Self { pinned: Some(Arc::default()), ..self.clone() }
    }

    pub(crate) fn plan(&self, profile: Profile) -> Result<Plan, Refusal> {
        let compile = || compile::compile(self.text(), profile, &mut |_| {}).map(Plan::new);
        usable(&self.cached(Product::Plan(profile), compile, Plan::memory)).cloned()
    }

    pub(crate) fn prepared(&self, asked: &Preparation<'_>) -> Result<Prepared, Refusal> {
        usable(&self.adapted_for(asked))?.prepare(asked)
    }

    pub(crate) fn answer<'t>(&self, output: Output<'t>, options: &Validation<'_>) -> Result<Answer<'t>, Refusal> {
        let source = options.context.as_deref();
        self.answer_about(source, Extent::Whole, output, options)
    }

    pub(super) fn answer_about<'t>(
        &self,
        source: Option<&str>,
        extent: Extent,
        output: Output<'t>,
        options: &Validation<'_>,
    ) -> Result<Answer<'t>, Refusal> {
        work::foresee(source.map_or(0, grounding::usual_steps));
        match output {
            Output::Text(text) => {
                self.with_judge(options, Subject { source, extent, using: Use::Format }, |judge| judge.text(text))
            }
            Output::Response(json) => {
                let response = parse::member("response", json)?;
                self.answer_in_completion(source, extent, &providers::read(&response)?, options)
            }
            Output::Pieces(json) => self.answer_in_pieces(json, options),
        }
    }

    pub(super) fn answer_in_completion(
        &self,
        source: Option<&str>,
        extent: Extent,
        completion: &Completion<'_>,
        options: &Validation<'_>,
    ) -> Result<Answer<'static>, Refusal> {
        let using = if completion.calls.is_empty() { Use::Format } else { Use::Tools };
        self.with_judge(options, Subject { source, extent, using }, |judge| judge.completion(completion))
    }

    pub(super) fn with_judge<T>(
        &self,
        options: &Validation<'_>,
        Subject { source, extent, using }: Subject<'_>,
        verdict: impl FnOnce(Judge<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let (loaded, adapted);
        let against = match (&self.text, options.target) {
            (None, None) => Against::default(),
            (None, Some(_)) => {
                let msg = "\"target\" needs the schema that the request was prepared from.";
                return Err(Refusal::invalid_request("schema", Code::MissingMember, msg));
            }
            (Some(_), None) => {
                loaded = self.loaded(options.formats, extent);
                Against { loaded: Some(usable(&loaded)?), ..Against::default() }
            }
            (Some(_), Some(target)) => {
                let using = if options.pick == Pick::All { Use::Tools } else { using };
                adapted =
                    self.adapted(options.formats, extent, Audience { target, has_source: source.is_some() }, using);
                let adapted = usable(&adapted)?;
                Against { loaded: Some(adapted.loaded()), adapted: Some(adapted), ..Against::default() }
            }
        };
        let read = Source::new(source.unwrap_or_default());
        let ground: Grounder<'_> = &|walker, value| grounding::ground(walker, value, &read);
        // Loaded only when the schema refuses a value, which is rare.
        let tolerates = |value: &Json<'_>| {
            let Some(callers) = &options.callers_type else { return false };
            let wider = Self::in_cache(&self.cache, Some(&callers.tolerated)).loaded(options.formats, extent);
            usable(&wider).ok().and_then(Loaded::for_text).is_some_and(|wider| check::takes_without_loss(wider, value))
        };
        verdict(Judge::new(
            Against { source: source.and(Some(ground)), tolerates: Some(&tolerates), ..against },
            options,
        )?)
    }

    pub(super) fn adapted_for(&self, asked: &Preparation<'_>) -> Arc<Built<Adapted>> {
        self.adapted(Formats::Asserted, asked.extent(), asked.audience(), asked.using)
    }

    pub(super) fn is_any(&self) -> bool {
        self.text.is_none()
    }

    fn text(&self) -> &str {
        self.text.as_deref().unwrap_or("{}")
    }

    pub(super) fn loaded(&self, formats: Formats, extent: Extent) -> Arc<Built<Loaded>> {
        let loading = Loading { formats, tools: Tools::Apart, extent };
        self.cached(Product::Loaded(loading), || Loaded::load(self.text(), loading), Loaded::memory)
    }

    /// In a format, several tools are one schema: the choice of a name and its arguments.
    pub(super) fn adapted(
        &self,
        formats: Formats,
        extent: Extent,
        audience: Audience,
        using: Use,
    ) -> Arc<Built<Adapted>> {
        let adapted = |tools| {
            let loading = Loading { formats, tools, extent };
            self.cached(
                Product::Adapted(loading, audience),
                || Adapted::new(self.text(), loading, audience),
                Adapted::memory,
            )
        };
        let apart = adapted(Tools::Apart);
        let has_only_tools = apart.as_ref().as_ref().is_ok_and(|apart| apart.loaded().for_text().is_none());
        if using == Use::Format && has_only_tools { adapted(Tools::AsOne) } else { apart }
    }

    fn cached<T: Send + Sync + 'static>(
        &self,
        product: Product,
        make: impl FnOnce() -> Built<T>,
        memory: fn(&T) -> usize,
    ) -> Arc<Built<T>> {
        let from_cache = || {
            self.cache.get_or_make(product, self.text(), || {
                let made = make();
                let memory = made.as_ref().map_or_else(|problems| problems.iter().map(Problem::size).sum(), memory);
                // All but a plan's text keep the parsed schema too.
                let parsed = if matches!(product, Product::Plan(_)) { 0 } else { 4 * self.text().len() };
                (made, parsed + memory)
            })
        };
        match &self.pinned {
            Some(pinned) => pinned.get_or_fetch(product, from_cache),
            None => from_cache(),
        }
    }
}

/// What was made of a schema, or what is wrong with it.
pub(super) type Built<T> = Result<T, Vec<Problem>>;

pub(super) fn usable<T>(made: &Built<T>) -> Result<&T, Refusal> {
    made.as_ref().map_err(|problems| Refusal::new(ErrorKind::InvalidSchema, problems.clone()))
}

impl fmt::Debug for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Schema").field(&self.text()).finish()
    }
}
