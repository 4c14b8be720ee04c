//! The counts that end a run over a log.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::base::limits;
use crate::base::path::{Path, Step};
use crate::base::problem::{Problem, Refusal, listed, quoted, shorten};
use crate::doors::cli::terminal::visible;
use crate::reply::check::Answer;

const OK: &str = "ok";

/// What one line adds to the counts.
#[derive(Default)]
pub struct Facts {
    pub outcome: &'static str,
    pub codes: Vec<&'static str>,
    /// Those that an error is at, or that the source lacks.
    fields: BTreeSet<String>,
    pub repairs: Vec<&'static str>,
    pub warnings: Vec<&'static str>,
    grounding: BTreeMap<&'static str, u64>,
    /// The field of each doubt.
    pub doubts: Vec<String>,
    pub ignored: Vec<String>,
}

/// With `*` for an index, so that all rows count as one field.
fn field(loc: &Path) -> Option<String> {
    let general = |step: &Step| if let Step::Index(_) = step { Step::Name("*".into()) } else { step.clone() };
    let loc = Path(loc.0[loc.answer().len()..].to_vec());
    let is_in_output = loc.0.len() > 1 && loc.root() == Path::from("output");
    is_in_output.then(|| shorten(Path(loc.0.iter().map(general).collect()).pointer(), limits::MESSAGE_CHARS))
}

fn add_new(names: &mut Vec<&'static str>, name: &'static str) {
    if !names.contains(&name) {
        names.push(name);
    }
}

impl Facts {
    pub fn note_refusal(&mut self, refusal: &Refusal) {
        self.outcome = refusal.kind.into();
        self.note_problems(&refusal.detail);
    }

    pub fn note_verdict(&mut self, verdict: &Answer<'_>) {
        self.outcome = if verdict.is_valid() { OK } else { "invalid_call" };
        for refusal in verdict.calls().iter().filter_map(|call| call.outcome.as_ref().err()) {
            self.note_problems(&refusal.detail);
        }
        for answer in verdict.with_calls() {
            self.repairs.extend(answer.repairs.0.iter().map(|repair| <&str>::from(repair.kind)));
            answer.warnings.as_slice().iter().for_each(|warning| add_new(&mut self.warnings, warning.code.into()));
            self.doubts.extend(
                answer
                    .doubts()
                    .iter()
                    .map(|doubt| field(&Path::in_output(&answer.value, &doubt.pointer)).unwrap_or_default()),
            );
            for value in answer.grounding.iter().flatten() {
                *self.grounding.entry(value.status().into()).or_default() += 1;
                self.fields.extend(value.found.is_none().then(|| field(&value.loc)).flatten());
            }
        }
    }

    fn note_problems(&mut self, problems: &[Problem]) {
        problems.iter().for_each(|problem| add_new(&mut self.codes, problem.code.into()));
        self.fields.extend(problems.iter().filter_map(|problem| field(&problem.loc)));
    }
}

type Frequencies<K = &'static str> = BTreeMap<K, u64>;

#[derive(Default)]
pub struct Summary {
    outcomes: Frequencies,
    codes: Frequencies,
    fields: Frequencies<String>,
    repairs: Frequencies,
    warnings: Frequencies,
    grounding: Frequencies,
    doubts: Frequencies<String>,
    ignored: BTreeSet<String>,
}

impl Summary {
    pub fn add(&mut self, facts: Facts) {
        let count = |counts: &mut Frequencies, names: &[&'static str]| {
            names.iter().for_each(|name| *counts.entry(name).or_default() += 1)
        };
        count(&mut self.outcomes, &[facts.outcome]);
        count(&mut self.codes, &facts.codes);
        count(&mut self.repairs, &facts.repairs);
        count(&mut self.warnings, &facts.warnings);
        facts.grounding.into_iter().for_each(|(status, values)| *self.grounding.entry(status).or_default() += values);
        count_fields(&mut self.fields, facts.fields);
        count_fields(&mut self.doubts, facts.doubts);
        let room = limits::SUMMARY_NAMES.saturating_sub(self.ignored.len());
        self.ignored.extend(facts.ignored.into_iter().take(room));
    }

    pub fn is_all_ok(&self) -> bool {
        self.outcomes.keys().all(|outcome| *outcome == OK)
    }
}

fn count_fields(counts: &mut Frequencies<String>, fields: impl IntoIterator<Item = String>) {
    for field in fields {
        let has_room = counts.len() < limits::SUMMARY_NAMES || counts.contains_key(&field);
        *counts.entry(if has_room { field } else { "(others)".to_owned() }).or_default() += 1;
    }
}

/// The total, and the most frequent first.
fn section(
    out: &mut fmt::Formatter<'_>,
    title: &str,
    counts: &Frequencies<impl AsRef<str>>,
    most: usize,
) -> fmt::Result {
    writeln!(out, "{title}: {}", counts.values().sum::<u64>())?;
    let mut sorted: Vec<_> = counts.iter().collect();
    sorted.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    sorted.iter().take(most).try_for_each(|(name, count)| writeln!(out, "  {} {count}", visible(name.as_ref())))?;
    sorted.get(most).map_or(Ok(()), |_| writeln!(out, "  and {} more", sorted.len() - most))
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.ignored.is_empty() {
            writeln!(out, "ignored members: {}", visible(&listed(self.ignored.iter().map(|name| quoted(name)))))?;
        }
        section(out, "requests", &self.outcomes, usize::MAX)?;
        section(out, "errors", &self.codes, usize::MAX)?;
        section(out, "fields that fail", &self.fields, limits::SUMMARY_FIELDS)?;
        section(out, "repairs", &self.repairs, usize::MAX)?;
        section(out, "warnings", &self.warnings, usize::MAX)?;
        section(out, "grounding", &self.grounding, usize::MAX)?;
        section(out, "doubts", &self.doubts, limits::SUMMARY_FIELDS)
    }
}
