//! Schemas by their bytes, for the doors that get a schema's text with every call. It is bounded by memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use quick_cache::sync::DefaultLifecycle;
use quick_cache::{OptionsBuilder, Weighter};

use super::Schema;
use super::products::Products;
use crate::base::limits;

#[derive(Clone)]
struct CacheEntry {
    products: Arc<Products>,
    /// What they took when the entry was made. An entry's weight must not change.
    memory: usize,
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<Arc<str>, CacheEntry> for ByMemory {
    fn weight(&self, schema: &Arc<str>, entry: &CacheEntry) -> u64 {
        (limits::KIB + schema.len() + entry.memory) as u64
    }
}

pub struct Cache {
    entries: quick_cache::sync::Cache<Arc<str>, CacheEntry, ByMemory, foldhash::quality::RandomState>,
    pub hits: AtomicU64,
    pub misses: AtomicU64,
}

impl Cache {
    pub fn new(mebibytes: u32) -> Arc<Self> {
        let bytes = u64::from(mebibytes) * limits::MIB as u64;
        // One shard, so that a large schema can use all of the capacity.
        let options = OptionsBuilder::new().shards(1).weight_capacity(bytes).estimated_items_capacity(2048).build();
        let options = options.expect("all required options are set");
        let entries =
            quick_cache::sync::Cache::with_options(options, ByMemory, Default::default(), DefaultLifecycle::default());
        Arc::new(Self { entries, hits: AtomicU64::new(0), misses: AtomicU64::new(0) })
    }

    /// What is wrong with the schema is reported when it is used.
    pub fn schema(self: &Arc<Self>, text: Option<&str>) -> Schema {
        let Some(text) = text else { return Schema::any() };
        let Some(entry) = self.entries.get(text) else { return Schema::of(Products::new(text, Arc::downgrade(self))) };
        self.hits.fetch_add(1, Ordering::Relaxed);
        Schema::of(entry.products)
    }

    /// Takes in a schema of which something new was built.
    pub(super) fn keep(&self, products: &Arc<Products>, memory: usize) {
        self.misses.fetch_add(1, Ordering::Relaxed);
        self.entries.insert(products.text.clone(), CacheEntry { products: products.clone(), memory });
    }
}
