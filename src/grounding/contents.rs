//! What a source holds that grounding would find. /prepare lets a model write nothing else.

use std::ops::Range;

use bigdecimal::BigDecimal;
use indexmap::{IndexMap, IndexSet};

use super::folded::is_blank;
use super::source::Source;
use super::{numbers, strings};
use crate::base::json::{Decimal, Json};
use crate::base::{limits, work};
use crate::schema::plan::Extraction;

pub struct Contents<'s>(Source<'s>);

/// A word or a mark: no span starts or ends inside it.
pub struct Token {
    pub span: Range<usize>,
    pub may_start: bool,
    pub may_end: bool,
}

impl<'s> Contents<'s> {
    pub fn new(source: &'s str) -> Self {
        Self(Source::new(source))
    }

    pub fn source(&self) -> &'s str {
        self.0.text
    }

    /// From left to right. Only white space stands between them.
    pub fn tokens(&self) -> Vec<Token> {
        let (folded, bytes) = (self.0.folded(), self.0.folded().text.as_bytes());
        work::charge(4 * bytes.len() as u64);
        let mut tokens = Vec::with_capacity(bytes.len() / 4);
        let (mut start, mut may_start) = (0, true);
        for at in (1..=bytes.len()).filter(|at| folded.text.is_char_boundary(*at)) {
            let (before, after) = (bytes[at - 1], bytes.get(at).copied().unwrap_or(b' '));
            let (may_end, next_may_start) = match (before, after) {
                _ if before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric() => continue,
                (b' ', _) | (_, b' ') => (true, true),
                _ => (folded.may_end_at(at), folded.may_start_at(at)),
            };
            if let Some(span) = folded.source_span(start..at)
                && (may_end || next_may_start)
            {
                let has_text = !folded.source[span.clone()].trim_matches(is_blank).is_empty();
                tokens.extend(has_text.then_some(Token { span, may_start, may_end }));
                (start, may_start) = (at, next_may_start);
            }
        }
        tokens
    }

    /// Each reading of each numeral as a JSON number: in its shortest form, and with the decimals that the source has.
    pub fn numbers(&self) -> IndexSet<String> {
        let mut found = IndexSet::new();
        numbers::each(self.0.folded(), &mut |reading, _| {
            work::charge(20);
            if reading.bytes().all(|byte| byte.is_ascii_digit()) && !reading.starts_with('0') {
                found.insert(reading.to_owned());
            } else if let Some(number) = plain_number(reading) {
                found.extend([number.normalized().to_plain_string(), number.to_plain_string()]);
            }
        });
        found
    }

    /// Each reading of each date as `YYYY-MM-DD`, in the calendar or not.
    pub fn dates(&self) -> IndexSet<String> {
        work::charge(20 * self.0.dates().len() as u64);
        self.0.dates().iter().map(|(date, _)| date.to_string()).collect()
    }

    /// Each number or date once, with the words around its first place.
    pub fn with_passages(&self, kind: Extraction) -> Vec<(Json<'static>, &'s str)> {
        const AROUND: usize = 40;
        let mut found = IndexMap::<Json<'static>, Range<usize>>::new();
        if kind == Extraction::Date {
            for (date, span) in self.0.dates() {
                work::charge(20);
                found.entry(Json::String(date.to_string().into())).or_insert(span.clone());
            }
        } else {
            numbers::each(self.0.folded(), &mut |reading, span| {
                if let Some(number) = plain_number(reading) {
                    found.entry(Json::Number(number.normalized().to_plain_string().into())).or_insert(span);
                }
            });
        }
        let text = self.0.text;
        let passage = |span: Range<usize>| {
            &text[text.ceil_char_boundary(span.start.saturating_sub(AROUND))
                ..text.floor_char_boundary(span.end + AROUND)]
        };
        found.into_iter().map(|(value, span)| (value, passage(span))).collect()
    }

    /// For each text, whether it stands in the source.
    pub fn holds(&self, texts: &[&str]) -> Vec<bool> {
        let mut held = vec![false; texts.len()];
        let texts: Vec<_> = texts.iter().copied().enumerate().collect();
        strings::search(&self.0, &texts, &mut |id, _| held[id] = true);
        held
    }
}

/// None for one that is too long to write out.
fn plain_number(reading: &str) -> Option<BigDecimal> {
    work::charge(60);
    let is_short = Decimal::new(reading).width().max(reading.len() as u64) <= limits::NUMERAL_DIGITS;
    if is_short { reading.parse().ok() } else { None }
}
