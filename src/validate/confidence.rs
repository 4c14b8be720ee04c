//! The probability that a model gave to the tokens of each value.

use std::ops::Range;

use foldhash::HashMap;

use super::answer::{Answer, Confidence, Origin};
use crate::json::{Json, escape_pointer_step};
use crate::providers::Token;
use crate::{parse, work};

/// None if the tokens do not spell the answer.
pub fn of(answer: &Answer<'_>, text: &str, tokens: &[Token]) -> Option<Vec<Confidence>> {
    let Origin { span, moves, .. } = &answer.origin;
    let spelt: Vec<u8> = tokens.iter().flat_map(|token| &token.bytes).copied().collect();
    work::charge(spelt.len() as u64 + 4 * tokens.len() as u64);
    let written = text.get(span.clone())?;
    // The tokens may spell the model's reasoning too.
    let text_start =
        if spelt.starts_with(text.as_bytes()) { Some(0) } else { memchr::memmem::rfind(&spelt, text.as_bytes()) };
    let start =
        text_start.map(|start| start + span.start).or_else(|| memchr::memmem::rfind(&spelt, written.as_bytes()))?;
    let ends = tokens.iter().scan(0, |end, token| {
        *end += token.bytes.len();
        Some(*end)
    });
    let mut scorer = Scorer {
        tokens,
        ends: ends.collect(),
        start,
        written,
        spans: HashMap::from_iter([(String::new(), 0..written.len())]),
        moves: moves.iter().map(|(to, from)| (to.as_str(), from.as_str())).collect(),
        listed: Vec::new(),
    };
    if let Some((value, spans)) = parse::with_spans(written) {
        scorer.index(&value, String::new(), &mut spans.into_iter());
    }
    scorer.score(&answer.value, String::new(), String::new(), 0..written.len());
    Some(scorer.listed)
}

struct Scorer<'s> {
    tokens: &'s [Token],
    /// Where each token ends, and where the answer starts, in the bytes that the tokens spell.
    ends: Vec<usize>,
    start: usize,
    written: &'s str,
    /// By the pointer that each value was written at.
    spans: HashMap<String, Range<usize>>,
    moves: HashMap<&'s str, &'s str>,
    listed: Vec<Confidence>,
}

fn steps<'v, 't>(value: &'v Json<'t>) -> impl Iterator<Item = (String, &'v Json<'t>)> {
    let items = value.as_array().unwrap_or_default().iter().enumerate().map(|(index, item)| (index.to_string(), item));
    items.chain(value.members().map(|(name, member)| (escape_pointer_step(name), member)))
}

impl Scorer<'_> {
    /// `spans` come in the order in which the values end.
    fn index(&mut self, value: &Json<'_>, pointer: String, spans: &mut impl Iterator<Item = Range<usize>>) {
        work::charge(30 + pointer.len() as u64);
        steps(value).for_each(|(step, child)| self.index(child, format!("{pointer}/{step}"), spans));
        self.spans.extend(spans.next().map(|span| (pointer, span)));
    }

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
            let first = self.ends.partition_point(|end| *end <= self.start + span.start);
            let last = self.ends.partition_point(|end| *end < self.start + span.end);
            let tokens = self.tokens.get(first..=last).unwrap_or_default();
            work::charge(tokens.len() as u64 / 4);
            let probability = tokens.iter().map(|token| token.log_probability).sum::<f64>().exp();
            // Sums of infinities can be no number.
            let probability = if probability.is_nan() { 0.0 } else { probability.min(1.0) };
            return self.listed.push(Confidence { pointer, probability });
        }
        for (step, child) in steps(value) {
            self.score(child, format!("{pointer}/{step}"), format!("{written_at}/{step}"), span.clone());
        }
    }
}
