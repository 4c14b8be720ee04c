//! What has been made of a schema, kept by the schema's bytes and bounded by weight.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use quick_cache::sync::DefaultLifecycle;
use quick_cache::{Equivalent, OptionsBuilder, Weighter};

use crate::base::limits;
use crate::request::Audience;
use crate::schema::compile::Loading;
use crate::schema::plan::Profile;

#[derive(Default)]
pub struct CacheStats {
    pub hits: AtomicU64,
    pub misses: AtomicU64,
}

/// What is made. Each has its one type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Product {
    Plan(Profile),
    Loaded(Loading),
    Adapted(Loading, Audience),
}

type Key = (Product, Box<str>);

#[derive(Clone)]
struct CacheEntry {
    made: Arc<dyn Any + Send + Sync>,
    memory: usize,
}

#[derive(Hash)]
struct Lookup<'s>(Product, &'s str);

impl Equivalent<Key> for Lookup<'_> {
    fn equivalent(&self, (product, schema): &Key) -> bool {
        self.0 == *product && *self.1 == **schema
    }
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<Key, CacheEntry> for ByMemory {
    fn weight(&self, (_, schema): &Key, entry: &CacheEntry) -> u64 {
        (limits::KIB + schema.len() + entry.memory) as u64
    }
}

pub struct Cache {
    entries: quick_cache::sync::Cache<Key, CacheEntry, ByMemory, foldhash::quality::RandomState>,
    pub stats: CacheStats,
}

impl Cache {
    pub fn new(bytes: u64) -> Self {
        // One shard, so that a large schema can use all of the capacity.
        let options = OptionsBuilder::new().shards(1).weight_capacity(bytes).estimated_items_capacity(2048).build();
        let options = options.expect("all required options are set");
        let entries =
            quick_cache::sync::Cache::with_options(options, ByMemory, Default::default(), DefaultLifecycle::default());
        Self { entries, stats: CacheStats::default() }
    }

    /// `make` also says how much memory its result takes.
    pub fn get_or_make<T: Any + Send + Sync>(
        &self,
        product: Product,
        schema: &str,
        make: impl FnOnce() -> (T, usize),
    ) -> Arc<T> {
        if let Some(made) = self.entries.get(&Lookup(product, schema)).and_then(|entry| entry.made.downcast().ok()) {
            self.stats.hits.fetch_add(1, Ordering::Relaxed);
            return made;
        }
        let (made, memory) = make();
        let made = Arc::new(made);

        self.stats.misses.fetch_add(1, Ordering::Relaxed);
        self.entries.insert((product, schema.into()), CacheEntry { made: made.clone(), memory });
        made
    }
}

/// The products of one schema that one job holds on to.
#[derive(Default)]
pub struct Pinned(Mutex<foldhash::HashMap<Product, Arc<dyn Any + Send + Sync>>>);

impl Pinned {
    pub fn get_or_fetch<T: Any + Send + Sync>(&self, product: Product, fetch: impl FnOnce() -> Arc<T>) -> Arc<T> {
        let products = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = products().get(&product).and_then(|made| made.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let made = fetch();
            products().insert(product, made.clone());
            made
        })
    }
}
