//! Measures how far references expand, before a validator is built from them.
//!
//! The work budget is paid when a value is looked at. Subschemas that only lead to other
//! subschemas look at nothing, so their number is bounded here and priced into each look.

use foldhash::{HashMap, HashSet};

use super::keywords::{self, Standing};
use super::{Document, Resolver};
use crate::json::Json;
use crate::limits;
use crate::problem::{Code, Problem, Problems, Trail};

const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
/// Keywords whose subschemas apply to the same value as their parent.
const IN_PLACE: [&str; 9] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"];
/// Subschemas that take about as long as one step of work.
const SUBSCHEMAS_PER_STEP: u64 = 16;

/// What applies to one value from a subschema on.
#[derive(Clone, Copy, Default)]
struct Reach {
    chain: usize,
    subschemas: u64,
    /// Those that may not look at the value.
    unmetered: u64,
}

struct Expansion<'a> {
    resolver: Resolver<'a>,
    /// `None` while the subschema is being measured.
    measured: HashMap<usize, Option<Reach>>,
    targets: HashSet<usize>,
    /// Targets whose own subschemas have yet to be measured.
    unvisited: Vec<(&'a Json<'a>, Trail<'a>)>,
    broken: Problems,
    ref_hides_siblings: bool,
}

/// Checks every reference that validation can reach. Returns the price of a look at a value.
pub fn check(document: &Document<'_>) -> Result<u64, Vec<Problem>> {
    let mut expansion = Expansion {
        resolver: Resolver::new(document),
        measured: HashMap::default(),
        targets: HashSet::default(),
        unvisited: vec![(document.root, document.trail.clone())],
        broken: Problems::default(),
        ref_hides_siblings: document.ref_hides_siblings(),
    };
    let mut visited = HashSet::default();
    let mut unmetered = 0;
    while let Some((schema, trail)) = expansion.unvisited.pop() {
        if !visited.insert(schema.address()) {
            continue;
        }
        unmetered = expansion.reach(schema, &trail, 0).map_err(|problem| vec![problem])?.unmetered.max(unmetered);
        if expansion.has_visible_siblings(schema) {
            keywords::each_child(schema, &trail, |keyword, child, trail| {
                if keywords::standing(keyword, document.draft) == Standing::Schema
                    && !matches!(keyword, "$defs" | "definitions")
                {
                    expansion.unvisited.push((child, trail));
                }
            });
        }
    }
    expansion.broken.into_result().map(|()| 1 + unmetered / SUBSCHEMAS_PER_STEP)
}

impl<'a> Expansion<'a> {
    fn has_visible_siblings(&self, schema: &Json<'_>) -> bool {
        !(self.ref_hides_siblings && schema.get("$ref").is_some())
    }

    fn reach(&mut self, schema: &'a Json<'a>, trail: &Trail<'a>, depth: usize) -> Result<Reach, Problem> {
        let too_many =
            |what: String| Problem::new(trail, Code::TooManyReferences, format!("{what} Simplify the schema."));
        match self.measured.get(&schema.address()) {
            Some(Some(reach)) => return Ok(*reach),
            Some(None) if self.resolver.only_refers_to_itself(schema) => return Err(circular(trail)),
            // The validator notices a loop, and pays for looking.
            Some(None) => return Ok(Reach { chain: 1, subschemas: 1, unmetered: 0 }),
            None if depth > limits::REFERENCE_CHAIN => return Err(chain_too_long(trail)),
            None => self.measured.insert(schema.address(), None),
        };
        let mut total = Reach { chain: 1, subschemas: 1, unmetered: u64::from(schema.get("type").is_none()) };
        for (next, trail) in self.next_in_place(schema, trail) {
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
        for (keyword, reference) in REFERENCES.into_iter().filter_map(|keyword| Some((keyword, schema.text(keyword)?)))
        {
            match self.resolver.resolve(schema, reference, &trail.name(keyword)) {
                Ok(target) => {
                    if self.targets.insert(target.address()) {
                        self.unvisited.push((target, trail.clone()));
                    }
                    next.push((target, trail.clone()));
                }
                Err(problem) if keyword == "$ref" => self.broken.push(problem),
                Err(_) => {}
            }
        }
        if self.has_visible_siblings(schema) {
            keywords::each_child(schema, trail, |keyword, child, trail| {
                if IN_PLACE.contains(&keyword) {
                    next.push((child, trail));
                }
            });
            let lists = IN_PLACE.iter().flat_map(|keyword| schema.list(keyword));
            next.extend(lists.filter(|branch| branch.as_bool().is_some()).map(|branch| (branch, trail.clone())));
        }
        next
    }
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
