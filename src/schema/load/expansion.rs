//! Measures how far references expand, before a validator is built from them.
//!
//! The work budget is paid when a value is looked at. Subschemas that only lead to other
//! subschemas look at nothing, so their number is bounded here and priced into each look.

use foldhash::{HashMap, HashSet};

use super::keywords::{self, Holds, Standing, keyword};
use super::{Document, Resolver, ref_hides_siblings};
use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, Problems};
use crate::base::{limits, work};

/// Subschemas that take about as long as one step of work.
const SUBSCHEMAS_PER_STEP: u64 = 16;

/// What applies to one value from a subschema on.
#[derive(Clone, Copy, Default)]
struct FanOut {
    chain: usize,
    subschemas: u64,
    /// Those that may not look at the value.
    unmetered: u64,
}

struct Expansion<'r, 'a> {
    resolver: &'r Resolver<'a>,
    /// `None` while the subschema is being measured.
    measured: HashMap<usize, Option<FanOut>>,
    targets: HashSet<usize>,
    /// Targets whose own subschemas have yet to be measured.
    unvisited: Vec<(&'a Json<'a>, Trail<'a>)>,
    broken: Problems,
}

/// Checks every reference that validation can reach. Returns the steps to add to each look at a value.
pub fn check<'a>(document: &Document<'a>, resolver: &Resolver<'a>) -> Result<u64, Vec<Problem>> {
    let mut expansion = Expansion {
        resolver,
        measured: HashMap::default(),
        targets: HashSet::default(),
        unvisited: vec![(document.root, document.trail.clone())],
        broken: Problems::default(),
    };
    let mut visited = HashSet::default();
    let mut unmetered = 0;
    while let Some((schema, trail)) = expansion.unvisited.pop() {
        if !visited.insert(schema.address()) {
            continue;
        }
        unmetered = expansion.reach(schema, &trail, 0).map_err(|problem| vec![problem])?.unmetered.max(unmetered);
        if expansion.has_visible_siblings(schema) {
            keywords::each_child(schema, &trail, |name, child, trail| {
                if keywords::standing(name, resolver.draft_of(schema)) == Standing::Schema
                    && keyword(name).holds != Holds::Definitions
                {
                    expansion.unvisited.push((child, trail));
                }
            });
        }
    }
    expansion.broken.into_result().map(|()| unmetered / SUBSCHEMAS_PER_STEP)
}

impl<'a> Expansion<'_, 'a> {
    fn has_visible_siblings(&self, schema: &Json<'_>) -> bool {
        schema.get("$ref").is_none() || !ref_hides_siblings(self.resolver.draft_of(schema))
    }

    fn reach(&mut self, schema: &'a Json<'a>, trail: &Trail<'a>, depth: usize) -> Result<FanOut, Problem> {
        let too_many =
            |what: String| Problem::new(trail, Code::TooManyReferences, format!("{what} Simplify the schema."));
        work::charge(10);
        match self.measured.get(&schema.address()) {
            Some(Some(reach)) => return Ok(*reach),
            Some(None) if self.resolver.only_refers_to_itself(schema) => return Err(circular(trail)),
            // The validator notices a loop, and pays for looking.
            Some(None) => return Ok(FanOut { chain: 1, subschemas: 1, unmetered: 0 }),
            None if depth > limits::REFERENCE_CHAIN => return Err(chain_too_long(trail)),
            None => self.measured.insert(schema.address(), None),
        };
        let next = self.next_in_place(schema, trail);
        let is_metered = looks(schema) || matches!(next[..], [(target, _)] if looks(target));
        let mut total = FanOut { chain: 1, subschemas: 1, unmetered: u64::from(!is_metered) };
        for (next, trail) in next {
            let reach = self.reach(next, &trail, depth + 1)?;
            total.chain = total.chain.max(reach.chain + 1);
            total.subschemas += reach.subschemas;
            total.unmetered += reach.unmetered;
        }
        if total.chain > limits::REFERENCE_CHAIN {
            return Err(chain_too_long(trail));
        }
        if total.subschemas > limits::REFERENCE_FAN_OUT {
            return Err(too_many(format!("At most {} subschemas may apply to one value.", limits::REFERENCE_FAN_OUT)));
        }
        if self.targets.len() > limits::REFERENCE_TARGETS {
            return Err(too_many(format!(
                "References are limited to {} different targets.",
                limits::REFERENCE_TARGETS
            )));
        }
        self.measured.insert(schema.address(), Some(total));
        Ok(total)
    }

    fn next_in_place(&mut self, schema: &'a Json<'a>, trail: &Trail<'a>) -> Vec<(&'a Json<'a>, Trail<'a>)> {
        let mut next = Vec::new();
        for (name, value) in schema.members().filter(|(name, _)| keyword(name).holds == Holds::Reference) {
            let reference = value.as_str().unwrap_or_default();
            match self.resolver.possible_targets(schema, name, reference, trail) {
                Ok(targets) => {
                    let new = targets.iter().filter(|target| self.targets.insert(target.address()));
                    self.unvisited.extend(new.map(|target| (*target, trail.clone())));
                    next.extend(targets.into_iter().map(|target| (target, trail.clone())));
                }
                Err(problem) if name == "$ref" => self.broken.push(problem),
                Err(_) => {}
            }
        }
        if self.has_visible_siblings(schema) {
            keywords::each_child(schema, trail, |name, child, trail| {
                if keyword(name).in_place {
                    next.push((child, trail));
                }
            });
            let branches =
                schema.members().filter(|(name, _)| keyword(name).in_place).flat_map(|(_, all)| all.children());
            next.extend(branches.filter(|branch| branch.as_bool().is_some()).map(|branch| (branch, trail.clone())));
        }
        next
    }
}

fn looks(schema: &Json<'_>) -> bool {
    ["type", "const", "enum"].into_iter().any(|name| schema.get(name).is_some())
}

pub fn circular(trail: &Trail<'_>) -> Problem {
    let msg = "This $ref leads back to itself without describing a value. Point it at a schema with a type.";
    Problem::new(&trail.name("$ref"), Code::CircularRef, msg)
}

pub fn chain_too_long(trail: &Trail<'_>) -> Problem {
    let msg =
        format!("A chain of references is limited to {} subschemas. Simplify the schema.", limits::REFERENCE_CHAIN);
    Problem::new(trail, Code::TooManyReferences, msg)
}
