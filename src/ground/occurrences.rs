//! Every place where each value occurs.

use std::ops::Range;

use indexmap::IndexSet;

use super::folded::Folded;
use super::targets::Sought;
use super::{dates, loose, numbers, strings, wanted};
use crate::work;

#[derive(Clone)]
pub struct Occurrence {
    pub span: Range<usize>,
    pub exact: bool,
    /// The number of the line or sentence that it starts in. Nearness is counted in these.
    pub unit: usize,
}

/// For each value, its occurrences from left to right.
pub fn search(values: &IndexSet<Sought<'_>>, context: &str) -> Vec<Vec<Occurrence>> {
    let mut occurrences = vec![Vec::new(); values.len()];
    let ends = unit_ends(context);
    let mut record = |ids: &[usize], span: Range<usize>| {
        for &id in ids {
            work::charge(16 + span.len() as u64 / 8);
            let (exact, unit) =
                (context[span.clone()] == *values[id].written(), ends.partition_point(|end| *end < span.start));
            occurrences[id].push(Occurrence { span: span.clone(), exact, unit });
        }
    };
    let all = || values.iter().enumerate();
    let folded = Folded::new(context);
    let texts = wanted(all().map(|(id, sought)| (id, sought.as_text())));
    strings::search(&folded, &texts, &mut record);
    loose::search(&folded, &texts, &mut record);
    let amounts = wanted(all().map(|(id, sought)| (id, sought.as_number())));
    if !amounts.is_empty() {
        numbers::each(&folded, &mut |value, span| {
            work::charge(10 + value.len() as u64);
            if let Some(ids) = amounts.get(&crate::json::Decimal::new(value)) {
                record(ids, span);
            }
        });
    }
    let days = wanted(all().map(|(id, sought)| (id, sought.as_date())));
    if !days.is_empty() {
        dates::each(&folded, &mut |date, span| {
            if let Some(ids) = days.get(&date) {
                record(ids, span);
            }
        });
    }
    for list in &mut occurrences {
        list.sort_by_key(|occurrence| (occurrence.span.start, !occurrence.exact));
        list.dedup_by(|later, earlier| later.span.start < earlier.span.end && (earlier.exact || !later.exact));
    }
    occurrences
}

fn unit_ends(context: &str) -> Vec<usize> {
    work::scan(context.len());
    let ends = context.match_indices(['\n', '.', '!', '?', '。']);
    ends.filter(|(at, mark)| *mark == "\n" || ends_sentence(&context[*at..])).map(|(at, _)| at).collect()
}

/// Whether `text` starts with the mark that ends a sentence.
pub fn ends_sentence(text: &str) -> bool {
    let next = text.strip_prefix(['.', '!', '?']).and_then(|rest| rest.strip_prefix(char::is_whitespace));
    text.starts_with('。') || next.is_some_and(|next| !next.starts_with(char::is_lowercase))
}

/// The occurrences that start in `window`.
pub fn within<'o>(all: &'o [Occurrence], window: &Range<usize>) -> &'o [Occurrence] {
    work::charge(4);
    let from = &all[all.partition_point(|occurrence| occurrence.span.start < window.start)..];
    &from[..from.partition_point(|occurrence| occurrence.span.start < window.end)]
}

/// Up to `reach` occurrences on each side of `at`.
pub fn around(all: &[Occurrence], at: usize, reach: usize) -> &[Occurrence] {
    work::charge(4 + all.len().min(2 * reach) as u64);
    let middle = all.partition_point(|occurrence| occurrence.span.start < at);
    &all[middle.saturating_sub(reach)..all.len().min(middle + reach)]
}
