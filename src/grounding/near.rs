//! The passage that a missing string almost is.
//!
//! A few slips cannot spoil every part of a string. So `harlowpapor` is cut into *seeds*, `harlo` and `wpapor`, and
//! these are looked for exactly. From each hit the two texts are compared outwards, and the passage with the fewest
//! edits wins. All of this is done on letters and digits alone.

use std::ops::Range;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::folded::Folded;
use super::letters;
use super::source::{Source, WordView};
use crate::base::{limits, work};

/// Bytes by which a seed is looked up. No seed is shorter.
const GRAM: usize = 4;
const LONGEST_SEED: usize = 16;
/// Of one string.
const SEEDS: usize = 6;
/// Of one seed.
const HITS: usize = 24;
/// Hits from which one string is compared.
const TRIES: usize = 32;
/// One edit is allowed for this many bytes.
const BYTES_PER_EDIT: usize = 5;
const MOST_EDITS: usize = 64;

/// Letters of the longest row that is searched by itself.
const LONGEST_ROW: usize = 4_000;

pub struct Missing<'t> {
    pub text: &'t str,
    /// The stretch of the source in which the other values of its row stand.
    pub row: Option<Range<usize>>,
}

/// For each text, its span in the source. It is only a hint, so it gives way before the work budget runs out.
pub fn passages(source: &Source<'_>, missing: &[Missing<'_>]) -> Vec<Option<Range<usize>>> {
    let mut found = vec![None; missing.len()];
    if missing.is_empty() || !has_steps_left() {
        return found;
    }
    let Some(WordView { folded, letters, markup }) = source.readings().next_back() else { return found };
    let values: Vec<_> = missing.iter().map(|one| letters::only(&Folded::new(one.text, markup).text)).collect();
    let hits = hits(&letters.text, &values);
    for (index, value) in values.iter().enumerate().take_while(|_| has_steps_left()) {
        // A statement repeats its payees, so the closest passage overall is often in another transaction.
        let row = missing[index].row.as_ref().map(|row| letters.within(folded, row));
        let in_own_row = row.and_then(|row| closest_in_row(&letters.text, row, value.as_bytes()));
        let range = in_own_row.or_else(|| closest(&letters.text, value.as_bytes(), &hits));
        found[index] = range.and_then(|range| folded.source_span(letters.folded_range(letters.whole_words(range))));
    }
    found
}

fn closest_in_row(text: &[u8], row: Range<usize>, value: &[u8]) -> Option<Range<usize>> {
    let stretch = &text[row.start..row.end.min(row.start + LONGEST_ROW)];
    work::scan(SEEDS * stretch.len() / 4);
    let places = |seed| memchr::memmem::find_iter(stretch, seed).take(HITS).collect();
    let found = closest(stretch, value, &seeds(value).map(|(_, seed)| (seed, places(seed))).collect())?;
    Some(row.start + found.start..row.start + found.end)
}

fn has_steps_left() -> bool {
    work::spent() < limits::NEAR_STEPS
}

/// Each with its offset in the value.
fn seeds(value: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let count = if value.len() < BYTES_PER_EDIT { 0 } else { (value.len() / (2 * GRAM)).clamp(2, SEEDS) };
    (0..count).map(move |index| {
        let length = (value.len() / count).clamp(GRAM, LONGEST_SEED);
        let offset = index * (value.len() - length) / (count - 1);
        (offset, &value[offset..offset + length])
    })
}

/// The first places of each seed in `text`.
fn hits<'v>(text: &[u8], values: &'v [String]) -> IndexMap<&'v [u8], Vec<usize>> {
    let all_seeds = values.iter().flat_map(|value| seeds(value.as_bytes()));
    let mut hits: IndexMap<_, _> = all_seeds.map(|(_, seed)| (seed, Vec::new())).collect();
    work::charge(500 + 20 * hits.len() as u64 + text.len() as u64 / 4);
    // Most places are ruled out by one look at a table. A seed is filed under its end, since values often start alike.
    let slot = |gram: &[u8]| {
        usize::from(
            (gram.first_chunk().map_or(0, |gram| u32::from_le_bytes(*gram)).wrapping_mul(0x9E37_79B1) >> 16) as u16,
        )
    };
    let (mut is_used, mut by_slot) = (vec![false; 1 << 16], HashMap::<usize, Vec<usize>>::default());
    for (index, seed) in hits.keys().enumerate() {
        let slot = slot(&seed[seed.len() - GRAM..]);
        is_used[slot] = true;
        by_slot.entry(slot).or_default().push(index);
    }
    for (at, slot) in text.windows(GRAM).map(slot).enumerate() {
        let Some(open) = is_used[slot].then(|| by_slot.get_mut(&slot)).flatten() else { continue };
        if !has_steps_left() {
            break;
        }
        work::charge(2 + open.len() as u64);
        open.retain(|index| {
            let Some((seed, places)) = hits.get_index_mut(*index) else { return false };
            places.extend(text[..at + GRAM].strip_suffix(*seed).map(<[u8]>::len));
            places.len() < HITS
        });
        is_used[slot] = !open.is_empty();
    }
    hits
}

/// The range of `text` that takes the fewest edits to become `value`, if they are few enough.
fn closest(text: &[u8], value: &[u8], hits: &IndexMap<&[u8], Vec<usize>>) -> Option<Range<usize>> {
    let mut rarest_first: Vec<_> = seeds(value).filter_map(|(offset, seed)| Some((offset, hits.get(seed)?))).collect();
    rarest_first.sort_by_key(|(_, places)| places.len());
    let tries = rarest_first.into_iter().flat_map(|(offset, places)| places.iter().map(move |at| (offset, *at)));
    let (mut best, mut allowed) = (None, (value.len() / BYTES_PER_EDIT).min(MOST_EDITS));
    for (offset, at) in tries.take(TRIES) {
        let forwards = |of_value: usize, of_text: usize| text.get(at + of_text) == Some(&value[offset + of_value]);
        let backwards =
            |of_value: usize, of_text: usize| of_text < at && text[at - 1 - of_text] == value[offset - 1 - of_value];
        let Some(after) = align(value.len() - offset, allowed, forwards) else { continue };
        let Some(before) = align(offset, allowed - after.edits, backwards) else { continue };
        best = Some(at.saturating_sub(before.length)..text.len().min(at + after.length));
        match before.edits + after.edits {
            0 | 1 => break,
            edits => allowed = edits - 1,
        }
    }
    best.filter(|range| !range.is_empty())
}

struct Alignment {
    edits: usize,
    /// Of the text that the value's bytes stand for.
    length: usize,
}

/// The fewest edits that make `length` bytes of a value the start of a text, by Ukkonen's furthest-reaching diagonals.
/// `is_equal` compares a byte of the value with a byte of the text.
fn align(length: usize, most_edits: usize, is_equal: impl Fn(usize, usize) -> bool) -> Option<Alignment> {
    // For each shift of the text against the value, from `-edits` to `edits`: the bytes of the value that are used up.
    let mut furthest: Vec<Option<usize>> = Vec::new();
    for edits in 0..=most_edits {
        let in_text = |diagonal: usize, used: usize| (used + diagonal).checked_sub(edits);
        let reach = |diagonal: usize| {
            let from = |back: usize| *furthest.get(diagonal.checked_sub(back)?)?;
            let (lost, changed, added) = (from(0).map(|used| used + 1), from(1).map(|used| used + 1), from(2));
            let start = lost.max(changed).max(added).unwrap_or(0);
            let shift = in_text(diagonal, start)?;
            let equal = (start..length).take_while(|used| is_equal(*used, shift + used - start)).count();
            work::charge(2 + equal as u64 / 4);
            Some(start + equal)
        };
        furthest = (0..=2 * edits).map(reach).collect();
        let done = (0..furthest.len()).filter(|diagonal| furthest[*diagonal] >= Some(length));
        if let Some(diagonal) = done.min_by_key(|diagonal| diagonal.abs_diff(edits)) {
            return Some(Alignment { edits, length: in_text(diagonal, length)? });
        }
    }
    None
}
