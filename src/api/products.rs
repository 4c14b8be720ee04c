//! What has been built from one schema. Each product is built when it is first needed, and then kept.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock, Weak};

use super::{Cache, Plan};
use crate::base::lessons::Questions;
use crate::base::problem::{ErrorKind, Problem, Refusal};
use crate::request::{Adapted, RequestKind, Use};
use crate::schema::compile::{self, Loaded, Loading, Tools};
use crate::schema::load::Formats;
use crate::schema::plan::{Extent, Profile};

/// A parsed schema takes about this many times the bytes of its text.
const PARSED_SIZE: usize = 4;

/// A product, or what is wrong with the schema.
type Built<T> = Result<Arc<T>, Arc<[Problem]>>;

/// The products of one type. There are few, so a list will do.
type Shelf<K, T> = RwLock<Vec<(K, Built<T>)>>;

pub struct Products {
    pub text: Arc<str>,
    plans: Shelf<Profile, Plan>,
    loaded: Shelf<Loading, Loaded>,
    adapted: Shelf<(Loading, RequestKind), Adapted>,
    questions: Shelf<(), Questions>,
    memory: AtomicUsize,
    /// The cache that is told when the products grow, if any.
    cache: Weak<Cache>,
}

impl Products {
    pub fn new(text: &str, cache: Weak<Cache>) -> Arc<Self> {
        let (plans, loaded, adapted, questions, memory) = Default::default();
        Arc::new(Self { text: text.into(), plans, loaded, adapted, questions, memory, cache })
    }

    pub fn plan(self: &Arc<Self>, profile: Profile) -> Result<Arc<Plan>, Refusal> {
        self.get_or_build(&self.plans, profile, || {
            let plan = Plan::new(compile::compile(&self.text, profile, &mut |_| {})?);
            Ok((plan.memory(), plan))
        })
    }

    /// A schema that has no plan, such as one of several tools, has none.
    pub fn questions(self: &Arc<Self>) -> Result<Arc<Questions>, Refusal> {
        self.get_or_build(&self.questions, (), || {
            let questions = self.plan(Profile::Extended).map(|plan| plan.questions()).unwrap_or_default();
            let memory = 32 * questions.fields().len();
            Ok((memory, questions))
        })
    }

    pub fn loaded(self: &Arc<Self>, formats: Formats, extent: Extent) -> Result<Arc<Loaded>, Refusal> {
        self.loaded_as(Loading { formats, tools: Tools::Apart, extent })
    }

    fn loaded_as(self: &Arc<Self>, loading: Loading) -> Result<Arc<Loaded>, Refusal> {
        self.get_or_build(&self.loaded, loading, || {
            let loaded = Loaded::load(&self.text, loading)?;
            Ok((PARSED_SIZE * self.text.len() + loaded.memory(), loaded))
        })
    }

    pub fn adapted(
        self: &Arc<Self>,
        formats: Formats,
        extent: Extent,
        request_kind: RequestKind,
        using: Use,
    ) -> Result<Arc<Adapted>, Refusal> {
        // In a format, several tools are one schema: the choice of a name and its arguments.
        let is_choice_of_tools = using == Use::Format && self.loaded(formats, extent)?.for_text().is_none();
        let loading = Loading { formats, tools: if is_choice_of_tools { Tools::AsOne } else { Tools::Apart }, extent };
        let loaded = self.loaded_as(loading)?;
        self.get_or_build(&self.adapted, (loading, request_kind), || {
            let adapted = Adapted::new(loaded, request_kind)?;
            Ok((adapted.memory(), adapted))
        })
    }

    /// `build` also says how much memory its product takes. No lock is held while it runs.
    fn get_or_build<K: PartialEq, T>(
        self: &Arc<Self>,
        shelf: &Shelf<K, T>,
        key: K,
        build: impl FnOnce() -> Result<(usize, T), Vec<Problem>>,
    ) -> Result<Arc<T>, Refusal> {
        if let Some((_, built)) =
            shelf.read().unwrap_or_else(PoisonError::into_inner).iter().find(|(known, _)| *known == key)
        {
            return usable(built);
        }
        let (memory, built) = match build() {
            Ok((memory, product)) => (memory, Ok(Arc::new(product))),
            Err(problems) => (problems.iter().map(Problem::size).sum(), Err(problems.into())),
        };
        let outcome = usable(&built);
        shelf.write().unwrap_or_else(PoisonError::into_inner).push((key, built));
        let memory = memory + self.memory.fetch_add(memory, Ordering::Relaxed);
        if let Some(cache) = self.cache.upgrade() {
            cache.keep(self, memory);
        }
        outcome
    }
}

fn usable<T>(built: &Built<T>) -> Result<Arc<T>, Refusal> {
    built.clone().map_err(|problems| Refusal::new(ErrorKind::InvalidSchema, problems.to_vec()))
}
