//! Searches for all the strings in one pass.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use indexmap::IndexMap;

use super::Wanted;
use super::folded::Folded;
use crate::work;

/// The automaton knows only the start of each string, so that long ones do not inflate it.
const INDEXED_BYTES: usize = 48;

pub fn search(context: &Folded<'_>, wanted: Wanted<String>, record: &mut impl FnMut(&[usize], Range<usize>)) {
    let mut by_start = IndexMap::<&str, Vec<_>>::new();
    for (text, ids) in wanted.iter().filter(|(text, _)| text.len() <= context.text.len()) {
        by_start.entry(&text[..text.ceil_char_boundary(INDEXED_BYTES)]).or_default().push((text, ids));
    }
    if by_start.is_empty() {
        return;
    }
    work::spend(by_start.keys().map(|start| 24 * start.len() as u64).sum());
    let automaton = AhoCorasick::new(by_start.keys()).unwrap_or_else(|_| work::give_up());
    for hit in automaton.find_overlapping_iter(&context.text) {
        work::spend(4);
        if context.is_inside_word(hit.start()) {
            continue;
        }
        for (text, ids) in &by_start[hit.pattern().as_usize()] {
            work::spend(1 + text.len() as u64 / 64);
            let end = hit.start() + text.len();
            if context.text[hit.start()..].starts_with(text.as_str())
                && !context.is_inside_word(end)
                && let Some(span) = context.source_span(hit.start()..end)
            {
                record(ids, span);
            }
        }
    }
}
