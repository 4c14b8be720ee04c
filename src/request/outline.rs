//! The prompt's list of fields as indented text. What would come several times, as a shared definition does, is written
//! once and then referred to.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::base::problem::listed;
use crate::base::{limits, work};

/// About what it takes to refer to an earlier list.
const REFERENCE_BYTES: usize = 40;

/// `- label: meaning (kind, rules)`, and the lines under it.
pub struct Line {
    label: String,
    meaning: Option<String>,
    kind: Option<String>,
    rules: Vec<String>,
    inside: Vec<Line>,
    /// Of the line and all under it, so that no list is walked twice.
    hash: u64,
    bytes: usize,
}

impl Line {
    pub fn new(
        label: &str,
        meaning: Option<String>,
        kind: Option<String>,
        rules: Vec<String>,
        inside: Vec<Self>,
    ) -> Self {
        let own: usize = meaning.iter().chain(&kind).chain(&rules).map(String::len).sum();
        work::charge((own + label.len()) as u64);
        let hash = FixedState::default().hash_one((label, &meaning, &kind, &rules, hashes(&inside)));
        Self { label: label.to_owned(), meaning, kind, rules, hash, bytes: label.len() + own + bytes(&inside), inside }
    }
}

fn hashes(lines: &[Line]) -> Vec<u64> {
    lines.iter().map(|line| line.hash).collect()
}

fn bytes(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.bytes).sum()
}

pub fn write(out: &mut String, lines: &[Line]) {
    let mut uses = HashMap::default();
    count_uses(lines, &mut uses);
    Outline { out, uses, above: Vec::new(), lists: HashMap::default(), kinds: HashMap::default() }.lines(lines);
}

fn count_uses(lines: &[Line], uses: &mut HashMap<Vec<u64>, usize>) {
    for line in lines.iter().filter(|line| !line.inside.is_empty()) {
        let count = uses.entry(hashes(&line.inside)).or_default();
        *count += 1;
        if *count == 1 {
            count_uses(&line.inside, uses);
        }
    }
}

struct Outline<'o> {
    out: &'o mut String,
    /// How often each list of fields comes.
    uses: HashMap<Vec<u64>, usize>,
    /// The labels of the lines that enclose the current one.
    above: Vec<&'o str>,
    /// Where each long list of fields, and each long list of options, was written.
    lists: HashMap<Vec<u64>, String>,
    kinds: HashMap<&'o str, String>,
}

impl<'o> Outline<'o> {
    fn lines(&mut self, lines: &'o [Line]) {
        for line in lines {
            work::charge(2 * self.above.len() as u64);
            self.out.extend(["\n", &"  ".repeat(self.above.len()), "- ", &line.label, ":"]);
            self.above.push(&line.label);
            if let Some(meaning) = &line.meaning {
                self.out.extend([" ", meaning]);
            }
            let earlier_fields = self.earlier_fields(&line.inside);
            if let Some(kind) = &line.kind {
                let kind = self
                    .earlier_kind(kind)
                    .map_or_else(|| kind.clone(), |place| format!("with the options of {place}"));
                let fields = earlier_fields.as_ref().map(|place| format!("holding the same as {place}"));
                self.out.extend([" (", &listed([&kind].into_iter().chain(&fields).chain(&line.rules)), ")"]);
            }
            if earlier_fields.is_none() {
                self.lines(&line.inside);
            }
            self.above.pop();
        }
    }

    fn place(&self) -> String {
        let place = self.above.join(" > ");
        work::scan(place.len());
        place
    }

    fn earlier_fields(&mut self, inside: &[Line]) -> Option<String> {
        // A model follows a list in its place better than a reference, so that must save something.
        let copies = self.uses.get(&hashes(inside)).map_or(0, |uses| uses - 1);
        if copies * bytes(inside).saturating_sub(REFERENCE_BYTES) < limits::SHARED_DEFINITION_BYTES {
            return None;
        }
        let earlier = self.lists.get(&hashes(inside)).cloned();
        if earlier.is_none() {
            self.lists.insert(hashes(inside), self.place());
        }
        work::scan(earlier.as_ref().map_or(0, String::len));
        earlier
    }

    fn earlier_kind(&mut self, kind: &'o str) -> Option<String> {
        if kind.len() < limits::SHARED_DEFINITION_BYTES {
            return None;
        }
        let earlier = self.kinds.get(kind).cloned();
        if earlier.is_none() {
            self.kinds.insert(kind, self.place());
        }
        work::scan(earlier.as_ref().map_or(0, String::len));
        earlier
    }
}
