//! What a source holds that grounding would find. /prepare lets a model write nothing else.

use std::ops::Range;

use bigdecimal::BigDecimal;
use indexmap::IndexSet;

use super::folded::{Folded, is_blank};
use super::targets::Sought;
use super::{dates, numbers, strings, wanted};
use crate::json::Decimal;
use crate::{limits, work};

pub struct Contents<'s>(Folded<'s>);

/// A word or a mark: no span starts or ends inside it.
pub struct Piece {
    pub span: Range<usize>,
    pub may_start: bool,
    pub may_end: bool,
}

impl<'s> Contents<'s> {
    pub fn new(source: &'s str) -> Self {
        Self(Folded::new(source))
    }

    pub fn source(&self) -> &'s str {
        self.0.source
    }

    /// From left to right. Only white space stands between them.
    pub fn pieces(&self) -> Vec<Piece> {
        let (folded, bytes) = (&self.0, self.0.text.as_bytes());
        work::charge(4 * bytes.len() as u64);
        let mut pieces = Vec::with_capacity(bytes.len() / 4);
        let (mut start, mut may_start) = (0, true);
        for at in (1..=bytes.len()).filter(|at| folded.text.is_char_boundary(*at)) {
            let (before, after) = (bytes[at - 1], bytes.get(at).copied().unwrap_or(b' '));
            let (may_end, next_may_start) = match (before, after) {
                _ if before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric() => continue,
                (b' ', _) | (_, b' ') => (true, true),
                _ => (folded.may_end_at(at), folded.may_start_at(at)),
            };
            if let Some(span) = folded.source_span(start..at).filter(|_| may_end || next_may_start) {
                let has_text = !folded.source[span.clone()].trim_matches(is_blank).is_empty();
                pieces.extend(has_text.then_some(Piece { span, may_start, may_end }));
                (start, may_start) = (at, next_may_start);
            }
        }
        pieces
    }

    /// Each reading of each numeral as a JSON number: in its shortest form, and with the decimals that the source has.
    pub fn numbers(&self) -> IndexSet<String> {
        let mut found = IndexSet::new();
        numbers::each(&self.0, &mut |reading, _| {
            work::charge(60);
            let is_short = Decimal::new(reading).width().max(reading.len() as u64) <= limits::NUMERAL_DIGITS;
            if reading.bytes().all(|byte| byte.is_ascii_digit()) && !reading.starts_with('0') {
                found.insert(reading.to_owned());
            } else if let Some(number) = is_short.then(|| reading.parse::<BigDecimal>().ok()).flatten() {
                found.extend([number.normalized().to_plain_string(), number.to_plain_string()]);
            }
        });
        found
    }

    /// Each reading of each date as `YYYY-MM-DD`, in the calendar or not.
    pub fn dates(&self) -> IndexSet<String> {
        let mut found = IndexSet::new();
        dates::each(&self.0, &mut |date, _| _ = found.insert(date.to_string()));
        found
    }

    /// For each text, whether it stands in the source.
    pub fn holds(&self, texts: &[&str]) -> Vec<bool> {
        let mut held = vec![false; texts.len()];
        let folded = wanted(texts.iter().map(|text| Sought::Text(text).as_text()).enumerate());
        work::charge(self.0.text.len() as u64);
        strings::search(&self.0, &folded, &mut |ids, _| ids.iter().for_each(|id| held[*id] = true));
        held
    }
}
