//! Searches for many strings in one pass, as a walk down their sorted list from each start.

use std::ops::Range;

use crate::base::work;

/// Calls `found` with the tag and the place of each needle that stands in `text`. No needle is empty.
pub fn find_all<T: Ord + Copy>(
    text: &[u8],
    mut sorted: Vec<(&[u8], T)>,
    starts: impl ExactSizeIterator<Item = usize>,
    mut found: impl FnMut(T, Range<usize>),
) {
    if sorted.is_empty() {
        return;
    }
    work::charge(200 + starts.len() as u64 / 3);
    sorted.sort_unstable();
    // Where the strings that start with each byte begin.
    let firsts: Vec<_> = (0..=256).map(|byte| sorted.partition_point(|(text, _)| u16::from(text[0]) < byte)).collect();
    for start in starts {
        let byte = text[start];
        let mut left = &sorted[firsts[usize::from(byte)]..firsts[usize::from(byte) + 1]];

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
