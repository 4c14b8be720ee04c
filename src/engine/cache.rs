//! What has been made of a schema, kept by the schema's bytes and bounded by weight.

use std::sync::Arc;

use prometheus_client::metrics::counter::Counter;
use quick_cache::sync::DefaultLifecycle;
use quick_cache::{Equivalent, OptionsBuilder, Weighter};

use super::Reply;
use crate::compiler::guide::Guide;
use crate::compiler::{self, Profile};
use crate::limits;
use crate::problem::{ErrorType, Problem, Refusal};
use crate::schema::{self, Checker, Document};

#[derive(Clone, Default)]
pub struct CacheStats {
    pub hits: Counter,
    pub misses: Counter,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Product {
    Plan(Profile),
    Checker { formats: bool },
    Guide,
}

/// A schema, ready for /validate.
pub struct Prepared {
    pub checker: Checker,
    pub tool: Option<String>,
    /// The schema is `{}`, which asks only to find and parse.
    pub is_empty: bool,
    pub warning: Option<Problem>,
}

pub type Made<T> = Arc<Result<T, Vec<Problem>>>;

#[derive(Clone)]
enum Entry {
    Plan(Reply),
    Checker(Made<Prepared>),
    Guide(Made<Guide>),
}

type Key = (Product, Box<str>);

#[derive(Hash)]
struct Lookup<'s>(Product, &'s str);

impl Equivalent<Key> for Lookup<'_> {
    fn equivalent(&self, (product, schema): &Key) -> bool {
        self.0 == *product && *self.1 == **schema
    }
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<Key, Entry> for ByMemory {
    fn weight(&self, (_, schema): &Key, entry: &Entry) -> u64 {
        let of_problems = |problems: &Vec<Problem>| {
            problems.iter().map(|problem| 256 + problem.msg.len() + 8 * problem.loc.size()).sum()
        };
        let made = match entry {
            Entry::Plan(reply) => reply.json().len(),
            Entry::Checker(made) => {
                made.as_ref().as_ref().map_or_else(of_problems, |prepared| prepared.checker.memory())
            }
            Entry::Guide(made) => made.as_ref().as_ref().map_or_else(of_problems, Guide::memory),
        };
        (limits::KIB + schema.len() + made) as u64
    }
}

pub struct Cache {
    entries: quick_cache::sync::Cache<Key, Entry, ByMemory, foldhash::quality::RandomState>,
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

    fn entry(&self, product: Product, schema: &str) -> Entry {
        if let Some(entry) = self.entries.get(&Lookup(product, schema)) {
            self.stats.hits.inc();
            return entry;
        }
        let entry = match product {
            Product::Plan(profile) => {
                Entry::Plan(match make(schema, |document| compiler::compile(document, profile)) {
                    Ok(plan) => Reply::success(plan, Vec::new()),
                    Err(problems) => Refusal::new(ErrorType::InvalidSchema, problems).into(),
                })
            }
            Product::Checker { formats } => {
                Entry::Checker(Arc::new(make(schema, |document| prepare(document, formats))))
            }
            Product::Guide => Entry::Guide(Arc::new(make(schema, compiler::guide))),
        };
        self.stats.misses.inc();
        self.entries.insert((product, schema.into()), entry.clone());
        entry
    }

    pub fn plan(&self, schema: &str, profile: Profile) -> Reply {
        let Entry::Plan(reply) = self.entry(Product::Plan(profile), schema) else { unreachable!("keyed by product") };
        reply
    }

    pub fn checker(&self, schema: &str, formats: bool) -> Made<Prepared> {
        let Entry::Checker(made) = self.entry(Product::Checker { formats }, schema) else {
            unreachable!("keyed by product")
        };
        made
    }

    pub fn guide(&self, schema: &str) -> Made<Guide> {
        let Entry::Guide(made) = self.entry(Product::Guide, schema) else { unreachable!("keyed by product") };
        made
    }
}

/// Works on a budget of its own, so that a reply does not depend on what is cached.
fn make<T>(text: &str, from: impl FnOnce(&Document<'_>) -> Result<T, Vec<Problem>>) -> Result<T, Vec<Problem>> {
    schema::budgeted(|| from(&Document::new(&schema::read(text)?)))
}

fn prepare(document: &Document<'_>, formats: bool) -> Result<Prepared, Vec<Problem>> {
    Ok(Prepared {
        checker: Checker::build(document, formats)?,
        tool: document.tool.map(str::to_owned),
        warning: document.checks_nothing(),
        is_empty: document.root.as_object().is_some_and(|keywords| keywords.is_empty()),
    })
}
