//! The probability that a model gave to the tokens of each value.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::answer::{Answer, Confidence, Origin};
use super::finding::{Detail, Finding, Reason};
use crate::base::json::{Json, escape_pointer_step};
use crate::base::path::{Path, Trail};
use crate::base::{limits, work};
use crate::reply::providers::ScoredToken;
use crate::schema::plan::Walker;
use crate::syntax::parse;

/// The text that a reply's tokens spell.
pub struct TokenText {
    bytes: Vec<u8>,
    /// Where each token ends in `bytes`.
    ends: Vec<usize>,
    log_probabilities: Vec<f64>,
}

impl TokenText {
    /// None without tokens.
    pub fn of(tokens: &[ScoredToken]) -> Option<Self> {
        let mut spelling = Self { bytes: Vec::new(), ends: Vec::new(), log_probabilities: Vec::new() };
        // Where a character takes several tokens, some servers give its text with the last, and none with the others.
        let mut pending = 0.0;
        for token in tokens {
            work::charge(4 + token.bytes.len() as u64);
            pending += token.log_probability;
            if !token.bytes.is_empty() {
                spelling.bytes.extend(&token.bytes);
                spelling.ends.push(spelling.bytes.len());
                spelling.log_probabilities.push(std::mem::take(&mut pending));
            }
        }
        (!tokens.is_empty()).then_some(spelling)
    }

    /// Where a `span` of `text` starts. The tokens may spell the model's reasoning too.
    fn locate(&self, text: &str, span: Range<usize>) -> Option<usize> {
        work::charge(text.len() as u64 / 256);
        if self.bytes.starts_with(text.as_bytes()) {
            return Some(span.start);
        }
        let last = |part: &str| {
            let found = memchr::memmem::rfind(&self.bytes, part.as_bytes());
            work::charge((self.bytes.len() - found.unwrap_or(0)) as u64 / 16);
            found
        };
        last(text).map(|start| start + span.start).or_else(|| last(text.get(span)?))
    }

    fn probability(&self, span: Range<usize>) -> f64 {
        let first = self.ends.partition_point(|end| *end <= span.start);
        let last = self.ends.partition_point(|end| *end < span.end);
        let tokens = self.log_probabilities.get(first..=last).unwrap_or_default();
        work::charge(tokens.len() as u64 / 4);
        let probability = tokens.iter().sum::<f64>().exp();
        // Sums of infinities can be no number.
        if probability.is_nan() { 0.0 } else { probability.min(1.0) }
    }
}

/// None if the tokens do not spell the answer.
pub fn of(answer: &Answer<'_>, text: &str, spelling: &TokenText) -> Option<Vec<Confidence>> {
    let Origin { span, moves, .. } = &answer.origin;
    let written = text.get(span.clone())?;
    let mut scorer = ProbabilityWalk {
        spelling,
        start: spelling.locate(text, span.clone())?,
        written,
        spans: spans(written),
        moves: moves.iter().map(|(to, from)| (to.as_str(), from.as_str())).collect(),
        listed: Vec::new(),
    };
    scorer.score(&answer.value, String::new(), String::new(), 0..written.len());
    Some(scorer.listed)
}

pub fn mark_generated(answer: &mut Answer<'_>, walker: Walker<'_>) {
    let Some(listed) = &mut answer.confidence else { return };
    let mut generated = HashSet::default();
    walker.visit(walker.root(), &answer.value, &Trail::new("output"), &mut |shape, value, trail| {
        if shape.is_generated() && !value.is_null() {
            generated.insert(Path::from(trail).pointer());
        }
    });
    for confidence in listed {
        confidence.is_generated = generated.contains(&confidence.pointer);
    }
}

pub fn note_unlikely(answer: &mut Answer<'_>) {
    for Confidence { pointer, probability, is_generated } in answer.confidence.iter().flatten() {
        if !is_generated && *probability < limits::UNLIKELY_BELOW {
            answer.findings.push(Finding::new(pointer.clone(), Reason::Unlikely, Detail::Probability(*probability)));
        }
    }
}

/// The span of each value inside the JSON text, by its pointer. Empty if the structure is broken.
pub fn spans(written: &str) -> Spans {
    let mut spans = Spans::default();
    if let Some((value, in_order)) = parse::with_spans(written) {
        index(&value, String::new(), &mut in_order.into_iter(), &mut spans);
    }
    spans
}

/// `in_order` has the spans in the order in which the values end.
fn index(value: &Json<'_>, pointer: String, in_order: &mut impl Iterator<Item = Range<usize>>, spans: &mut Spans) {
    work::charge(30 + pointer.len() as u64);
    steps(value).for_each(|(step, child)| index(child, format!("{pointer}/{step}"), in_order, spans));
    spans.extend(in_order.next().map(|span| (pointer, span)));
}

pub type Spans = HashMap<String, Range<usize>>;

struct ProbabilityWalk<'s> {
    spelling: &'s TokenText,
    /// Where the answer starts in the spelling.
    start: usize,
    written: &'s str,
    /// By the pointer that each value was written at.
    spans: Spans,
    moves: HashMap<&'s str, &'s str>,
    listed: Vec<Confidence>,
}

fn steps<'v, 't>(value: &'v Json<'t>) -> impl Iterator<Item = (String, &'v Json<'t>)> {
    let items = value.as_array().unwrap_or_default().iter().enumerate().map(|(index, item)| (index.to_string(), item));
    items.chain(value.members().map(|(name, member)| (escape_pointer_step(name), member)))
}

impl ProbabilityWalk<'_> {
    /// A quote's token also holds the layout around it, and to count it ranks right values less well.
    fn without_quotes(&self, span: Range<usize>) -> Range<usize> {
        match self.written.as_bytes().get(span.clone()) {
            Some([b'"', _, .., b'"'] | [b'\'', _, .., b'\'']) => span.start + 1..span.end - 1,
            _ => span,
        }
    }

    /// A value whose own place is not known takes the tokens of the nearest one around it.
    fn score(&mut self, value: &Json<'_>, pointer: String, written_at: String, around: Range<usize>) {
        work::charge(30 + (pointer.len() + written_at.len()) as u64);
        let written_at = self.moves.get(pointer.as_str()).map_or(written_at, |from| (*from).to_owned());
        let span = self.spans.get(&written_at).cloned().unwrap_or(around);
        if !value.is_container() {
            let span = self.without_quotes(span);
            let probability = self.spelling.probability(self.start + span.start..self.start + span.end);
            return self.listed.push(Confidence { pointer, probability, is_generated: false });
        }
        for (step, child) in steps(value) {
            self.score(child, format!("{pointer}/{step}"), format!("{written_at}/{step}"), span.clone());
        }
    }
}
