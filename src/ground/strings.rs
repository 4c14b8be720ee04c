//! Searches for all the strings in one pass, as a walk down their sorted list from each start of a word.

use std::ops::Range;

use super::Wanted;
use super::folded::Folded;
use crate::work;

pub fn search(context: &Folded<'_>, wanted: &Wanted<String>, record: &mut impl FnMut(&[usize], Range<usize>)) {
    let needles = wanted.iter().map(|(text, ids)| (text.as_bytes(), ids.as_slice())).collect();
    find_all(
        context.text.as_bytes(),
        needles,
        |start| context.may_start_at(start),
        |ids, range| {
            let is_whole = context.may_end_at(range.end);
            context.source_span(range).filter(|_| is_whole).into_iter().for_each(|span| record(ids, span));
        },
    );
}

/// Calls `found` with the tag and the place of each needle that stands in `text`. No needle is empty.
pub fn find_all<T: Ord + Copy>(
    text: &[u8],
    mut sorted: Vec<(&[u8], T)>,
    may_start: impl Fn(usize) -> bool,
    mut found: impl FnMut(T, Range<usize>),
) {
    sorted.sort_unstable();
    // Where the strings that start with each byte begin.
    let firsts: Vec<_> = (0..=256).map(|byte| sorted.partition_point(|(text, _)| u16::from(text[0]) < byte)).collect();
    for (start, &byte) in text.iter().enumerate() {
        let mut left = &sorted[firsts[usize::from(byte)]..firsts[usize::from(byte) + 1]];
        if left.is_empty() || !may_start(start) {
            continue;
        }
        // All that are left agree with the text on their first `length` bytes.
        let (rest, mut length) = (&text[start..], 1);
        while let (Some((first, tag)), Some((last, _))) = (left.first(), left.last()) {
            let agreeing = (first[length..].iter().zip(&last[length..]).zip(&rest[length..]))
                .take_while(|((first, last), byte)| first == last && first == byte)
                .count();
            length += agreeing;
            work::charge(2 + u64::from(left.len().ilog2()) + agreeing as u64 / 8);
            if first.len() == length {
                found(*tag, start..start + length);
                left = &left[1..];
                continue;
            }
            let Some(&next) = rest.get(length) else { break };
            left = &left[left.partition_point(|(text, _)| text[length] < next)..];
            left = &left[..left.partition_point(|(text, _)| text[length] == next)];
            length += 1;
        }
    }
}
