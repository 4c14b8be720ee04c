//! The letters and digits of a folded text, without the marks between them. Strings are first looked for in these.

use std::ops::Range;

use super::folded::{Folded, is_letter};
use crate::work;

pub struct Letters {
    pub text: Vec<u8>,
    /// For each byte, its offset in the folded text.
    offsets: Vec<u32>,
    /// Where a value may start: after a mark, and wherever a script needs none.
    pub starts: Vec<u32>,
}

impl Letters {
    pub fn of(folded: &Folded<'_>) -> Self {
        let bytes = folded.text.as_bytes();
        work::charge(bytes.len() as u64 / 2);
        let mut letters = Self {
            text: Vec::with_capacity(bytes.len()),
            offsets: Vec::with_capacity(bytes.len()),
            starts: Vec::new(),
        };
        let (mut at, mut follows_mark) = (0, true);
        while let Some(c) = folded.text[at..].chars().next() {
            if !is_letter(c) {
                (at, follows_mark) = (at + c.len_utf8(), true);
                continue;
            }
            if follows_mark || folded.may_start_at(at) {
                letters.starts.push(letters.text.len() as u32);
            }
            let ascii_run = bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            let end = at + ascii_run.max(c.len_utf8());
            work::charge(if follows_mark { 1 } else { 4 });
            letters.text.extend_from_slice(&bytes[at..end]);
            letters.offsets.extend(at as u32..end as u32);
            (at, follows_mark) = (end, false);
        }
        letters
    }

    /// Where a run of letters stands in the folded text.
    pub fn folded_range(&self, range: Range<usize>) -> Range<usize> {
        self.offsets[range.start] as usize..self.offsets[range.end - 1] as usize + 1
    }

    /// The whole words that a run of letters touches.
    pub fn whole_words(&self, range: Range<usize>) -> Range<usize> {
        let first = self.starts.partition_point(|start| *start as usize <= range.start).saturating_sub(1);
        let next = self.starts.partition_point(|start| (*start as usize) < range.end);
        self.starts[first] as usize..self.starts.get(next).map_or(self.text.len(), |start| *start as usize)
    }
}

/// The same of a value.
pub fn only(folded: &str) -> String {
    work::scan(2 * folded.len());
    folded.chars().filter(|c| is_letter(*c)).collect()
}
