//! Every place where each value occurs.

use std::hash::Hash;
use std::ops::Range;

use indexmap::IndexSet;

use super::ledger::SideReader;
use super::source::Source;
use super::targets::Sought;
use super::times::Clock;
use super::{SoughtByKey, strings, wanted};
use crate::base::work;

#[derive(Clone)]
pub struct Occurrence {
    pub span: Range<usize>,
    pub exact: bool,
    /// The number of the line or sentence that it starts in. Nearness is counted in these.
    pub unit: usize,
}

/// For each value, its occurrences from left to right.
pub fn search(values: &IndexSet<Sought<'_>>, source: &Source<'_>) -> Vec<Vec<Occurrence>> {
    let mut occurrences = vec![Vec::new(); values.len()];
    let mut record = |id: usize, span: Range<usize>| {
        work::charge(16 + span.len() as u64 / 8);
        let (exact, unit) = (source.text[span.clone()] == *values[id].written(), source.unit_at(span.start));
        occurrences[id].push(Occurrence { span, exact, unit });
    };
    let all = || values.iter().enumerate();
    let texts: Vec<_> = all().filter_map(|(id, sought)| Some((id, sought.as_text()?))).collect();
    strings::search(source, &texts, &mut record);
    look_up(wanted(all().map(|(id, sought)| (id, sought.as_number()))), || source.numbers(), &mut record);
    // An answer may give one side of an account a sign, where the source only has a column for it.
    if values.iter().any(|sought| matches!(sought, Sought::Number(digits) if digits.starts_with('-'))) {
        let mut sides = SideReader::new(source);
        look_up(wanted(all().map(|(id, sought)| (id, sought.negated()))), || source.numbers(), &mut |id, span| {
            if sides.side(&span).is_some() {
                record(id, span);
            }
        });
    }
    look_up(wanted(all().map(|(id, sought)| (id, sought.as_date()))), || source.dates(), &mut |id, span| {
        let clock = Clock::of_date_time(values[id].written());
        if clock.is_none_or(|clock| clock.is_stated(source, &span)) {
            record(id, span);
        }
    });
    look_up(wanted(all().map(|(id, sought)| (id, sought.as_time()))), || source.times(), &mut record);

    // Only a text of several words can be wrapped.
    let phrases: Vec<_> = texts.into_iter().filter(|(_, text)| text.trim().contains(' ')).collect();
    if !phrases.is_empty() && !source.wrapped_cells().text.is_empty() {
        let cells = source.wrapped_cells();
        strings::search(&Source::new(&cells.text), &phrases, &mut |id, span| {
            // Within one line it has been found already.
            if let Some(in_source) = cells.in_source(&span).filter(|_| cells.text[span].contains('\n')) {
                record(id, in_source);
            }
        });
    }

    for list in &mut occurrences {
        list.sort_by_key(|occurrence| (occurrence.span.start, !occurrence.exact));
        list.dedup_by(|later, earlier| later.span.start < earlier.span.end && (earlier.exact || !later.exact));
    }
    occurrences
}

/// Records those of the source's numbers or dates that are wanted.
fn look_up<'s, K: Hash + Eq + 's>(
    wanted: SoughtByKey<K>,
    held: impl FnOnce() -> &'s [(K, Range<usize>)],
    record: &mut impl FnMut(usize, Range<usize>),
) {
    let held = if wanted.is_empty() { &[] } else { held() };
    work::charge(held.len() as u64 / 2);
    for (key, span) in held {
        wanted.get(key).into_iter().flatten().for_each(|id| record(*id, span.clone()));
    }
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
