//! A schema, and the operations on it.

use std::fmt;
use std::sync::{Arc, Weak};

use serde::de::DeserializeOwned;

use super::judging::Subject;
use super::products::Products;
use super::{CallersType, Error, Output, Plan, Prepared, on_any_thread};
use crate::base::problem::{Code, Refusal};
use crate::base::{limits, work};
use crate::grounding::Source;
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
        self.run(asked.bytes(), || {
            work::grant(asked.image_bytes() as u64);
            self.prepared(asked)
        })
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
            return Err(Refusal::too_large(limits::BODY_BYTES).into());
        }
        Ok(on_any_thread(bytes, call)?)
    }

    pub(crate) fn plan(&self, profile: Profile) -> Result<Plan, Refusal> {
        Ok(Plan::clone(&*self.products()?.plan(profile)?))
    }

    pub(crate) fn answer<'t>(&self, output: Output<'t>, options: &Validation<'_>) -> Result<Answer<'t>, Refusal> {
        let source = options.context.as_deref().map(Source::new);
        if matches!(output, Output::Pieces(_) | Output::Answers(_)) {
            work::grant(limits::JOINING_STEPS);
        }
        let mut answer = match output {
            Output::Pieces(pieces) => self.answer_in_pieces(pieces, source.as_ref(), options),
            Output::Answers(opinions) => self.answer_by_vote(opinions, source.as_ref(), options),
            one => self.read(Subject::Whole(source.as_ref()), one, options),
        }?;
        answer.count_in(options);
        Ok(answer)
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
