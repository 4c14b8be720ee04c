//! Patterns: ECMA-262 syntax, matched in linear time where possible and always within the budget.

mod linear;
mod translate;

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

pub use translate::engine_syntax;

use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem};
use crate::base::{limits, work};
use linear::{Automaton, Unbuilt};

/// Backtracking steps of each try. The first is enough for nearly all real strings.
const TRIES: [usize; 4] = [100, 1_000, 20_000, limits::PATTERN_BACKTRACKS];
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
    let properties = source.matches("\\p{").count() + source.matches("\\P{").count();
    work::charge(20 * source.len() as u64 + 2_000 * properties as u64);
    let source = translate::without_python_syntax(source);
    let parse = |unicode| {
        let flags = regress::Flags { unicode, ..regress::Flags::default() };
        regress::backends::try_parse(source.chars().map(u32::from), flags).map(drop)
    };
    parse(false).or_else(|_| parse(true)).map_err(|error| PatternFault::Invalid(error.text.to_lowercase()))
}

/// The compiled patterns of one schema, or of all the tools of a list, under one limit of memory.
#[derive(Default)]
pub struct Patterns {
    compiled: HashMap<String, Arc<Pattern>>,
    memory: usize,
}

impl Patterns {
    pub fn compile(&mut self, source: &str) -> Result<Arc<Pattern>, PatternFault> {
        if let Some(pattern) = self.compiled.get(source) {
            work::charge(source.len() as u64 / 16);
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

    /// Takes the pattern from `shared`, which compiles it if it is new. Only a new one counts as this schema's memory.
    pub fn adopt(&mut self, source: &str, shared: &mut Self) -> Result<Arc<Pattern>, PatternFault> {
        let known = shared.memory;
        let pattern = shared.compile(source)?;
        self.memory += shared.memory - known;
        if !self.compiled.contains_key(source) {
            self.compiled.insert(source.to_owned(), pattern.clone());
        }
        Ok(pattern)
    }

    pub fn get(&self, source: &str) -> Option<&Arc<Pattern>> {
        work::charge(source.len() as u64 / 16);
        self.compiled.get(source)
    }

    pub fn memory(&self) -> usize {
        self.memory
    }
}

pub struct Pattern {
    source: String,
    engine: Matcher,
    memory: usize,
}

enum Matcher {
    /// Each part must match, or must not: `^(?!a)(?=b)c` is three parts.
    Linear(Vec<(Automaton, bool)>),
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
        work::charge(translate::class_steps(source));
        let mut memory = 0;
        let build = |(part, wanted): (String, bool)| {
            let automaton = Automaton::new(&part, most_memory.saturating_sub(memory) / 2)?;
            memory += BASE_MEMORY + automaton.memory();
            work::charge((BASE_MEMORY + automaton.memory()) as u64 / 2);
            Ok((automaton, wanted))
        };
        let parts: Result<Vec<_>, _> = translate::linear_parts(source).into_iter().map(build).collect();
        let (engine, memory) = match parts {
            Ok(parts) => (Matcher::Linear(parts), memory),
            Err(Unbuilt::TooLarge) => return Err(PatternFault::TooLarge),
            Err(Unbuilt::NeedsBacktracking) => {
                // This engine does not tell its memory. Unicode classes are what make it large.
                let memory = 8 * BASE_MEMORY + 512 * source.len() + source.matches("\\p{").count() * limits::MIB / 2;
                if memory > most_memory {
                    return Err(PatternFault::TooLarge);
                }
                work::charge(memory as u64);
                let mut tries = Box::new(TRIES.map(|_| OnceLock::new()));
                tries[0] = Some(backtracking(source, TRIES[0])?).into();
                let lookarounds: usize =
                    ["(?=", "(?!", "(?<"].map(|opening| source.matches(opening).count()).iter().sum();
                (Matcher::Backtracking { tries, scans: (lookarounds / 2 + source.len() / 256).max(1) as u64 }, memory)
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
            Matcher::Linear(parts) => parts.iter().all(|(automaton, wanted)| automaton.is_match(text) == *wanted),
            Matcher::Backtracking { tries, scans } => {
                let attempt = |(regex, backtracks): (&OnceLock<_>, usize)| {
                    // Each position, and each backtrack, may scan the rest of the text.
                    work::charge((backtracks as u64 + length) * (16 + length) / 16 * scans);
                    let regex: &Option<_> = regex.get_or_init(|| backtracking(&self.source, backtracks).ok());
                    regex.as_ref()?.is_match(text).ok()
                };
                tries.iter().zip(TRIES).find_map(attempt).unwrap_or_else(|| work::give_up())
            }
        }
    }

    /// Whether it is certain that no text which starts with `start` matches.
    pub fn rules_out(&self, start: &str) -> bool {
        matches!(&self.engine, Matcher::Linear(parts) if parts.iter().any(|(automaton, wanted)| *wanted && automaton.rules_out(start)))
    }

    /// Pays for a match by the validator crate, whose engine slows down with the size of the automaton.
    pub(super) fn pay_for(&self, text: &str) {
        if let Matcher::Linear(parts) = &self.engine {
            work::charge(parts.iter().map(|(automaton, _)| text.len() as u64 * automaton.states() / 128).sum());
        }
        self.is_match(text);
        if !matches!(&self.engine, Matcher::Linear(parts) if parts.len() == 1) {
            // It backtracks on any lookaround.
            work::charge(10 + (text.len() as u64).pow(2) / 16);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::work::Budget;

    #[test]
    fn a_start_is_ruled_out_only_if_nothing_can_follow_it() {
        let rules_out = |source, start| Pattern::new(source, limits::MIB).ok().unwrap().rules_out(start);
        assert!(rules_out("^INV-[0-9]{2}$", "Total") && rules_out("^INV-[0-9]{2}$", "INV-12 and"));
        for (source, start) in
            [("^INV-[0-9]{2}$", "INV-"), ("^INV-[0-9]{2}$", "INV-12"), ("^a|b$", "xx"), ("^(?!ab$).*$", "ab")]
        {
            assert!(!rules_out(source, start), "{source} and {start}");
        }
    }

    /// The verdict, which must be the same from the shared cache and from a request's own.
    fn matches(source: &str, text: &str) -> bool {
        let pattern = Patterns::default().compile(source).ok().unwrap();
        let after = |steps| {
            let verdict = work::within(Budget::Full, || {
                work::charge(steps);
                pattern.is_match(text)
            });
            verdict.unwrap()
        };
        assert_eq!(after(0), after(limits::INLINE_STEPS), "{source} on {text:?}");
        after(0)
    }

    #[test]
    fn patterns_mean_what_ecma_262_says() {
        for (source, matching, other) in [
            (r"^\d+$", "12", "١٢"),
            (r"^\w$", "_", "é"),
            ("a$", "ba", "a\n"),
            ("^.$", "é", "\u{2028}"),
            (r"\bcat\b", "écat", "cats"),
            ("^$", "", "a"),
            ("^a{,2}$", "a{,2}", "aa"),
            (r"^[\w-.]$", "-", ","),
            ("^(?!a)(?=.*b).+$", "cb", "ab"),
            (r"^(a)?b\1$", "b", "ab"),
            (r"^\ud83d\ude00$", "😀", "x"),
        ] {
            assert!(matches(source, matching) && !matches(source, other), "{source}");
        }
    }

    #[test]
    fn a_flag_ends_with_its_group() {
        for (source, matching, other) in [
            ("^a(?s:.)b.c$", "a\nb-c", "a\nb\nc"),
            ("^(a(?s).).$", "a\n-", "a\n\n"),
            ("(?s)^.(?-s:.).$", "\n-\n", "\n\n\n"),
            ("^(?i:a)a$", "Aa", "AA"),
        ] {
            assert!(matches(source, matching) && !matches(source, other), "{source}");
        }
    }
}
