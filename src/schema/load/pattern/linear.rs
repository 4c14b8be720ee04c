//! Matching in linear time, by an automaton whose states are built as the text reaches them.
//!
//! To build a state costs a hundred times more than to pass through it. What a shared cache of states
//! holds depends on earlier requests, so a match there is charged as if it built every state. That
//! suits a small request. A large one fills a cache of its own, and pays for what it really builds.

use std::sync::Arc;

use foldhash::HashMap;
use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_automata::util::pool::Pool;

use crate::base::{limits, work};

/// The steps of a request during which it may use the shared caches.
const SHARED_STEPS: u64 = limits::INLINE_STEPS / 4;
const STATE_STEPS: u64 = 30;

type Caches = Pool<Cache, Box<dyn Fn() -> Cache + Send + Sync>>;

pub struct Automaton {
    shared: DFA,
    shared_caches: Caches,
    /// The same, with room for more states.
    roomy: Arc<DFA>,
}

pub enum Unbuilt {
    TooLarge,
    NeedsBacktracking,
}

#[derive(PartialEq, Eq)]
enum ScanResult {
    Match,
    NoMatch,
    /// No match, whatever is added to the text.
    DeadEnd,
}

struct OwnCache {
    /// Keeps the address that this is filed under from being used again.
    _automaton: Arc<DFA>,
    cache: Cache,
    /// The most bytes that one state took, which tells how much work the next one is.
    largest_state: usize,
}

impl Automaton {
    pub fn new(pattern: &str, most_memory: usize) -> Result<Self, Unbuilt> {
        let config = thompson::Config::new().nfa_size_limit(Some(most_memory)).which_captures(WhichCaptures::None);
        let nfa = NFA::compiler().configure(config).build(pattern);
        let nfa = nfa.map_err(|error| error.size_limit().map_or(Unbuilt::NeedsBacktracking, |_| Unbuilt::TooLarge))?;
        let with_cache = |bytes| {
            let config = DFA::config().cache_capacity(bytes).skip_cache_capacity_check(true);
            DFA::builder().configure(config).build_from_nfa(nfa.clone()).map_err(|_| Unbuilt::NeedsBacktracking)
        };
        let (shared, roomy) = (with_cache(limits::SHARED_PATTERN_CACHE)?, with_cache(limits::OWN_PATTERN_CACHE)?);
        let for_caches = shared.clone();
        Ok(Self { shared, shared_caches: Pool::new(Box::new(move || for_caches.create_cache())), roomy: roomy.into() })
    }

    pub fn memory(&self) -> usize {
        self.shared.get_nfa().memory_usage()
    }

    pub fn states(&self) -> u64 {
        self.shared.get_nfa().states().len() as u64
    }

    pub fn is_match(&self, text: &str) -> bool {
        let at_worst = (1 + text.len() as u64) * (STATE_STEPS + self.states() / 4);
        if work::spent() + at_worst <= SHARED_STEPS {
            work::charge(at_worst);
            let found = self.shared.try_search_fwd(&mut self.shared_caches.get(), &Input::new(text).earliest(true));
            return found.is_ok_and(|found| found.is_some());
        }
        self.in_own_cache(text) == Some(ScanResult::Match)
    }

    /// Whether no text that starts with `start` can match.
    pub fn rules_out(&self, start: &str) -> bool {
        self.in_own_cache(start) == Some(ScanResult::DeadEnd)
    }

    fn in_own_cache(&self, text: &str) -> Option<ScanResult> {
        work::charge(6 + text.len() as u64 / 3);
        work::with_scratch(|caches: &mut HashMap<usize, OwnCache>| {
            let own = caches.entry(Arc::as_ptr(&self.roomy).addr()).or_insert_with(|| {
                let cache = self.roomy.create_cache();
                work::charge(cache.memory_usage() as u64);
                OwnCache { _automaton: self.roomy.clone(), cache, largest_state: 0 }
            });
            self.search(own, text)
        })
    }

    fn search(&self, OwnCache { cache, largest_state, .. }: &mut OwnCache, text: &str) -> Option<ScanResult> {
        let row_bytes = 4 * self.roomy.byte_classes().alphabet_len().next_power_of_two();
        let mut pay_for_state = |before: usize, after: usize| {
            let grown = after.saturating_sub(before);
            *largest_state = grown.saturating_sub(row_bytes).max(*largest_state);
            work::charge(STATE_STEPS + (3 * *largest_state + grown / 2) as u64);
        };
        let before = cache.memory_usage();
        let mut state = self.roomy.start_state_forward(cache, &Input::new(text)).ok()?;
        if cache.memory_usage() != before {
            pay_for_state(before, cache.memory_usage());
        }
        for byte in text.bytes() {
            if state.is_tagged() {
                break;
            }
            let known = self.roomy.next_state_untagged(cache, state, byte);
            if known.is_unknown() {
                let before = cache.memory_usage();
                state = self.roomy.next_state(cache, state, byte).ok()?;
                pay_for_state(before, cache.memory_usage());
            } else {
                state = known;
            }
        }
        if state.is_dead() {
            return Some(ScanResult::DeadEnd);
        }
        // A match shows one byte late.
        let last = if state.is_tagged() { state } else { self.roomy.next_eoi_state(cache, state).ok()? };
        Some(if last.is_match() { ScanResult::Match } else { ScanResult::NoMatch })
    }
}
