//! A schema, and the operations on it.

use std::fmt;
use std::sync::{Arc, Weak};

use serde::de::DeserializeOwned;

use super::judging::Subject;
use super::products::Products;
use super::{CallersType, Error, Plan, Prepared, on_any_thread};
use crate::base::limits;
use crate::base::problem::{Code, Refusal};
use crate::reply::check::{Answer, Validation};
use crate::request::Preparation;
use crate::schema::load::Formats;
use crate::schema::plan::{Extent, Profile};

/// A JSON Schema, bare or in a provider's envelope such as a tool.
///
/// It keeps what it has built, so make it once. It is cheap to clone, and threads can share it.
#[derive(Clone)]
pub struct Schema {
    /// None if there is no schema.
    pub(super) products: Option<Arc<Products>>,
    /// Set if the schema was made from a type of another language.
    pub(super) callers_type: Option<Arc<CallersType>>,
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
    /// Several answers to the same question: the member `answers` of `POST /validate`, as JSON text.
    Answers(&'t str),
}

impl<'t, S: AsRef<str> + ?Sized> From<&'t S> for Output<'t> {
    fn from(text: &'t S) -> Self {
        Self::Text(text.as_ref())
    }
}

impl Output<'_> {
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Text(text) | Self::Response(text) | Self::Pieces(text) | Self::Answers(text) => text.len(),
        }
    }
}

impl Schema {
    /// Reads and checks a schema from its JSON text.
    pub fn new(text: &str) -> Result<Self, Error> {
        let schema = Self::unchecked(text.trim_start_matches('\u{feff}'));
        schema.run(0, || schema.products()?.loaded(Formats::default(), Extent::Whole).map(drop))?;
        Ok(schema)
    }

    /// No schema: JSON is only found and parsed.
    pub fn any() -> Self {
        Self { products: None, callers_type: None }
    }

    /// The answer in a model's text, as a `T`. What would be a guess is refused.
    pub fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<T, Error> {
        self.validate(text, &Validation::for_bare_value())?.parse()
    }

    /// Finds the JSON in an output, repairs it, and checks it against the schema and the source.
    pub fn validate<'t>(&self, output: impl Into<Output<'t>>, options: &Validation<'_>) -> Result<Answer<'t>, Error> {
        let output = output.into();
        self.run(output.bytes() + options.bytes(), || self.answer(output, options))
    }

    /// Makes the request for a model.
    pub fn prepare(&self, asked: &Preparation<'_>) -> Result<Prepared, Error> {
        self.run(asked.bytes(), || self.prepared(asked))
    }

    /// Makes the fill plan.
    pub fn compile(&self, profile: Profile) -> Result<Plan, Error> {
        self.run(0, || self.plan(profile))
    }
}

/// For the crate's own use. Apart from `run`, these spend from a budget that their caller has opened.
impl Schema {
    /// What is wrong with it is reported when it is used.
    pub(crate) fn unchecked(text: &str) -> Self {
        Self::of(Products::new(text, Weak::new()))
    }

    pub(super) fn of(products: Arc<Products>) -> Self {
        Self { products: Some(products), callers_type: None }
    }

    /// Runs a call that has `bytes` bytes of input beside the schema.
    pub(super) fn run<T: Send>(&self, bytes: usize, call: impl Fn() -> Result<T, Refusal> + Sync) -> Result<T, Error> {
        let bytes = bytes + self.text().len();
        if bytes > limits::BODY_BYTES {
            return Err(Refusal::too_large().into());
        }
        Ok(on_any_thread(bytes, call)?)
    }

    pub(crate) fn plan(&self, profile: Profile) -> Result<Plan, Refusal> {
        Ok(Plan::clone(&*self.products()?.plan(profile)?))
    }

    pub(crate) fn answer<'t>(&self, output: Output<'t>, options: &Validation<'_>) -> Result<Answer<'t>, Refusal> {
        self.answer_about(Subject::whole(options.context.as_deref()), output, options)
    }

    /// An estimate of the values in the rows of an answer. Zero if the schema has no one plan.
    #[cfg(feature = "cli")]
    pub(crate) fn row_values_in(&self, source: &str, options: &Validation<'_>) -> Result<usize, Refusal> {
        let loaded = self.products()?.loaded(options.formats, Extent::Whole)?;
        let walker = loaded.text_walker();
        Ok(walker.map_or(0, |walker| crate::pieces::estimate::row_values(walker.root(), source)))
    }

    pub(super) fn products(&self) -> Result<&Arc<Products>, Refusal> {
        self.products.as_ref().ok_or_else(|| {
            Refusal::invalid_request(
                "schema",
                Code::MissingMember,
                "The member \"schema\" is missing. A plan, a request and its \"target\" all need one.",
            )
        })
    }

    pub(super) fn text(&self) -> &str {
        self.products.as_ref().map_or("", |products| &products.text)
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Schema").field(&self.text()).finish()
    }
}
