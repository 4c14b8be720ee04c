//! The letters and digits of a folded text, without the marks between them. Strings are first looked for in these.

use std::ops::Range;

use super::folded::{Folded, is_letter};
use crate::base::work;

const IS_ASCII_LETTER: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

pub struct Letters {
    pub text: Vec<u8>,
    /// For each byte, its offset in the folded text.
    offsets: Vec<u32>,
    /// Where a value may start: after a mark, and wherever a script needs none.
    pub starts: Vec<u32>,
}

impl Letters {
    pub fn of(folded: &Folded) -> Self {
        let bytes = folded.text.as_bytes();
        work::charge(bytes.len() as u64 / 2);
        // Each byte is written, and kept by counting it. That is twice as fast as a branch that no processor can predict.
        let (mut text, mut offsets, mut starts) =
            (vec![0; bytes.len() + 1], vec![0; bytes.len() + 1], vec![0; bytes.len() + 1]);
        let (mut length, mut words, mut in_word, mut previous) = (0, 0, false, 0);
        for (at, &byte) in bytes.iter().enumerate() {
            let (is_kept, may_start) = if (byte | previous).is_ascii() {
                (IS_ASCII_LETTER[usize::from(byte)], !in_word)
            } else {
                beside_wide_character(folded, at, in_word)
            };
            (text[length], offsets[length], starts[words]) = (byte, at as u32, length as u32);
            words += usize::from(is_kept & may_start);
            length += usize::from(is_kept);
            (in_word, previous) = (is_kept, byte);
        }
        text.truncate(length);
        offsets.truncate(length);
        starts.truncate(words);
        offsets.shrink_to_fit();
        starts.shrink_to_fit();
        Self { text, offsets, starts }
    }

    /// Where a run of letters stands in the folded text.
    pub fn folded_range(&self, range: Range<usize>) -> Range<usize> {
        self.offsets[range.start] as usize..self.offsets[range.end - 1] as usize + 1
    }

    /// The letters that stand in a stretch of the source.
    pub fn within(&self, folded: &Folded, stretch: &Range<usize>) -> Range<usize> {
        let first_from = |at: usize| self.offsets.partition_point(|offset| folded.origin(*offset as usize) < at);
        first_from(stretch.start)..first_from(stretch.end)
    }

    /// The whole words that a run of letters touches.
    pub fn whole_words(&self, range: Range<usize>) -> Range<usize> {
        let first = self.starts.partition_point(|start| *start as usize <= range.start).saturating_sub(1);
        let next = self.starts.partition_point(|start| (*start as usize) < range.end);
        self.starts[first] as usize..self.starts.get(next).map_or(self.text.len(), |start| *start as usize)
    }
}

/// Whether the byte at this offset is of a letter, and whether a value may start there.
#[cold]
fn beside_wide_character(folded: &Folded, at: usize, in_word: bool) -> (bool, bool) {
    let Some(c) = folded.text.get(at..).and_then(|rest| rest.chars().next()) else { return (in_word, false) };
    work::charge(4);
    let is_kept = is_letter(c);
    (is_kept, is_kept && (!in_word || folded.may_start_at(at)))
}

/// The same of a value.
pub fn only(folded: &str) -> String {
    work::scan(2 * folded.len());
    folded.chars().filter(|c| is_letter(*c)).collect()
}
