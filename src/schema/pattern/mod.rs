//! Patterns: ECMA-262 syntax, matched in linear time where possible and always within the budget.

mod translate;

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use regex_automata::meta::Regex;

pub use translate::engine_syntax;

use crate::json::Json;
use crate::problem::{Code, Problem, Trail};
use crate::{limits, work};

/// Backtracking steps of each try. The first is enough for nearly all real strings.
const TRIES: [usize; 3] = [1_000, 20_000, limits::PATTERN_BACKTRACKS];
/// What a pattern takes beyond its automaton, mostly scratch space for matching.
const BASE_MEMORY: usize = 4 * limits::KIB;

pub enum PatternFault {
    Invalid(String),
    TooLarge,
}

impl PatternFault {
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooLarge)
    }

    pub fn at(self, trail: &Trail<'_>) -> Problem {
        match self {
            Self::Invalid(reason) => {
                Problem::new(trail, Code::InvalidPattern, format!("Not an ECMA-262 regular expression: {reason}."))
            }
            Self::TooLarge => {
                let (text, compiled) = (limits::PATTERN_BYTES / limits::KIB, limits::PATTERN_MEMORY / limits::MIB);
                let msg = format!(
                    "A pattern is limited to {text} KiB, and a schema's compiled patterns to {compiled} MiB. \
                     Use maxLength in place of a large counted repeat."
                );
                Problem::new(trail, Code::PatternTooLarge, msg)
            }
        }
    }
}

/// The patterns written directly in a schema, with their places.
pub(super) fn sources<'a>(schema: &'a Json<'a>, trail: &Trail<'a>) -> impl Iterator<Item = (&'a str, Trail<'a>)> {
    let names =
        schema.get("patternProperties").and_then(Json::as_object).into_iter().flat_map(|patterns| patterns.names());
    let own = schema.text("pattern").map(|source| (source, trail.name("pattern")));
    own.into_iter().chain(names.map(|source| (source, trail.name("patternProperties").name(source))))
}

/// Checks the syntax alone, which is much quicker than compiling.
pub fn check_pattern(source: &str) -> Result<(), PatternFault> {
    if source.len() > limits::PATTERN_BYTES {
        return Err(PatternFault::TooLarge);
    }
    work::spend(20 * source.len() as u64);
    let source = translate::without_python_syntax(source);
    let parse = |unicode| {
        let flags = regress::Flags { unicode, ..regress::Flags::default() };
        regress::backends::try_parse(source.chars().map(u32::from), flags).map(drop)
    };
    parse(false).or_else(|_| parse(true)).map_err(|error| PatternFault::Invalid(error.text.to_lowercase()))
}

/// The compiled patterns of one schema, under one limit of memory.
#[derive(Default)]
pub struct Patterns {
    compiled: HashMap<String, Arc<Pattern>>,
    memory: usize,
}

impl Patterns {
    pub fn compile(&mut self, source: &str) -> Result<Arc<Pattern>, PatternFault> {
        if let Some(pattern) = self.compiled.get(source) {
            return Ok(pattern.clone());
        }
        work::needs_worker();
        check_pattern(source)?;
        let compiled = Pattern::new(source, limits::PATTERN_MEMORY.saturating_sub(self.memory));
        self.memory += match &compiled {
            Ok(pattern) => pattern.memory,
            Err(PatternFault::TooLarge) => limits::PATTERN_MEMORY,
            Err(PatternFault::Invalid(_)) => BASE_MEMORY,
        };
        let pattern = Arc::new(compiled?);
        self.compiled.insert(source.to_owned(), pattern.clone());
        Ok(pattern)
    }

    /// A `$ref` can lead to a pattern that no walk finds: one in a meta-schema, say.
    pub(super) fn get_or_compile(&self, source: &str) -> Option<Arc<Pattern>> {
        self.compiled.get(source).cloned().or_else(|| Pattern::new(source, 16 * BASE_MEMORY).ok().map(Arc::new))
    }

    pub fn memory(&self) -> usize {
        self.memory
    }
}

pub struct Pattern {
    source: String,
    engine: Engine,
    memory: usize,
}

enum Engine {
    /// Each part must match, or must not: `^(?!a)(?=b)c` is three parts.
    Linear(Vec<(Regex, bool)>),
    Backtracking {
        /// One for each of [`TRIES`], built when it is first needed.
        tries: Box<[OnceLock<Option<fancy_regex::Regex>>; TRIES.len()]>,
        /// About how often a step may scan the rest of the text.
        scans: u64,
    },
}

fn backtracking(source: &str, backtracks: usize) -> Result<fancy_regex::Regex, PatternFault> {
    let mut builder = fancy_regex::RegexBuilder::new(&engine_syntax(source));
    let built = builder.backtrack_limit(backtracks).delegate_size_limit(limits::MIB).build();
    built.map_err(|_| PatternFault::Invalid("it uses a construct that fillplan cannot match".to_owned()))
}

impl Pattern {
    fn new(source: &str, most_memory: usize) -> Result<Self, PatternFault> {
        work::spend(translate::class_steps(source));
        let config = Regex::config().nfa_size_limit(Some(most_memory / 2)).hybrid_cache_capacity(256 * limits::KIB);
        let build = |(part, wanted): (String, bool)| match Regex::builder().configure(config.clone()).build(&part) {
            Ok(regex) => Ok((regex, wanted)),
            Err(error) => Err(error.size_limit()),
        };
        let (engine, memory) = match translate::linear_parts(source)
            .into_iter()
            .map(build)
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(parts) => {
                let memory = parts.iter().map(|(regex, _)| BASE_MEMORY + regex.memory_usage()).sum();
                (Engine::Linear(parts), memory)
            }
            Err(Some(_size_limit)) => return Err(PatternFault::TooLarge),
            Err(None) => {
                // This engine does not tell its memory. Unicode classes are what make it large.
                let memory = 8 * BASE_MEMORY + 512 * source.len() + source.matches("\\p{").count() * limits::MIB / 2;
                if memory > most_memory {
                    return Err(PatternFault::TooLarge);
                }
                let tries = [Some(backtracking(source, TRIES[0])?).into(), OnceLock::new(), OnceLock::new()].into();
                let lookarounds: usize =
                    ["(?=", "(?!", "(?<"].map(|opening| source.matches(opening).count()).iter().sum();
                (Engine::Backtracking { tries, scans: (lookarounds / 2 + source.len() / 256).max(1) as u64 }, memory)
            }
        };
        if memory > most_memory {
            Err(PatternFault::TooLarge)
        } else {
            Ok(Self { source: source.to_owned(), engine, memory })
        }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn is_match(&self, text: &str) -> bool {
        let length = text.len() as u64;
        match &self.engine {
            Engine::Linear(parts) => {
                self.pay_for(text);
                parts.iter().all(|(regex, wanted)| regex.is_match(text) == *wanted)
            }
            Engine::Backtracking { tries, scans } => {
                let attempt = |(regex, backtracks): (&OnceLock<_>, usize)| {
                    // Each position, and each backtrack, may scan the rest of the text.
                    work::spend((backtracks as u64 + length) * (16 + length) / 16 * scans);
                    let regex: &Option<_> = regex.get_or_init(|| backtracking(&self.source, backtracks).ok());
                    regex.as_ref()?.is_match(text).ok()
                };
                tries.iter().zip(TRIES).find_map(attempt).unwrap_or_else(|| work::give_up())
            }
        }
    }

    /// Spends what a match against `text` costs.
    pub(super) fn pay_for(&self, text: &str) {
        match self.engine {
            // At worst, the time for each byte grows with the automaton.
            Engine::Linear(_) => work::spend(4 + (text.len() * (1 + self.memory / 2048)) as u64 / 2),
            Engine::Backtracking { .. } => _ = self.is_match(text),
        }
    }
}
