//! The items that two pieces both give, because they stand where the pieces overlap.
//!
//! ```text
//! source    oak 2 / elm 5 / oak 2 / ash 1
//! piece 0   oak 2 / elm 5
//! piece 1           elm 5 / oak 2 / ash 1
//! ```
//!
//! Both `elm 5` stand at the same place, so they are one row. The two `oak 2` stand at different places, and are left to `repeats`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::item::{JoinedItem, has_rows};
use super::list::Merge;
use crate::base::work;
use crate::evidence::node::NodeKind;

/// How much of their places two items share.
#[derive(Clone, Copy, Default)]
struct SharedText {
    bytes: usize,
    has_rows: bool,
}

pub fn unite(merge: &mut Merge<'_, '_>) {
    let in_overlap = count_in_overlap(merge);
    by_place(merge);
    misplaced(merge, in_overlap);
    cut_off(merge);
    by_neighbours(merge);
    note_unplaced(merge);
}

/// The most items that either side has in the overlap.
fn count_in_overlap(merge: &Merge<'_, '_>) -> usize {
    let reach = merge.earlier.iter().map(|item| item.reach).max().unwrap_or(0);
    let earlier = merge.earlier.iter().filter(|item| starts_from(item, merge.bytes.start)).count();
    earlier.max(merge.new.iter().flatten().filter(|item| ends_by(item, reach)).count())
}

fn starts_from(item: &JoinedItem<'_>, offset: usize) -> bool {
    item.place.as_ref().is_some_and(|place| place.start >= offset)
}

fn ends_by(item: &JoinedItem<'_>, offset: usize) -> bool {
    item.place.as_ref().is_some_and(|place| place.end <= offset)
}

/// By the positions of the new item and the earlier one.
fn shared_places(merge: &mut Merge<'_, '_>) -> BTreeMap<(usize, usize), SharedText> {
    let mut known = Vec::new();
    for (position, item) in merge.earlier.iter_mut().enumerate() {
        work::charge(1 + item.landmarks.len() as u64);
        // Later pieces start later still.
        item.landmarks.retain(|landmark| landmark.bytes.end > merge.bytes.start);
        if !item.is_given_by(merge.piece) {
            known.extend(item.landmarks.iter().map(|landmark| (landmark.bytes.start, landmark.bytes.end, position)));
        }
    }
    work::charge(5 * known.len() as u64);
    known.sort_unstable();
    known.dedup();
    let longest = known.iter().map(|(start, end, _)| end - start).max().unwrap_or(0);

    let mut shared = BTreeMap::<_, SharedText>::new();
    for (new, item) in merge.new.iter().enumerate() {
        for landmark in item.iter().flat_map(|item| &item.landmarks) {
            let own = &landmark.bytes;
            let first = known.partition_point(|(start, ..)| start + longest <= own.start);
            for (start, end, earlier) in known[first..].iter().take_while(|(start, ..)| *start < own.end) {
                work::charge(2);
                if *end > own.start {
                    let sum = shared.entry((new, *earlier)).or_default();
                    sum.bytes += own.end.min(*end) - own.start.max(*start);
                    sum.has_rows |= landmark.is_in_rows;
                }
            }
        }
    }
    shared
}

fn by_place(merge: &mut Merge<'_, '_>) {
    let mut shared: Vec<_> = shared_places(merge).into_iter().collect();
    // The surest first, so that a lesser match does not take their partner.
    shared.sort_by_key(|(_, shared)| Reverse(shared.bytes));
    let readings: Vec<_> = merge.new.iter().flatten().map(|item| item.readings[0]).collect();
    for ((new, earlier), shared) in shared.iter().copied() {
        let Some(item) = &merge.new[new] else { continue };
        let (other, reading) = (&merge.earlier[earlier], readings[new]);
        // A short value may have been found at the wrong place in one of the pieces, so not all need be shared.
        let is_mostly_shared = 2 * shared.bytes > item.length.min(other.length);
        let agrees = reading.kind != NodeKind::List && other.agrees_with(reading);
        // A piece may give a group in two parts, before and after a repeated heading. Any other item it gives once.
        let is_one = if other.is_given_by(merge.piece) {
            agrees && has_rows(reading) && shared.has_rows
        } else {
            agrees || is_mostly_shared
        };
        if is_one {
            merge.unite(new, earlier);
        }
    }
    // The same rows under two headings would come twice.
    for ((new, earlier), shared) in shared {
        if shared.has_rows && merge.homes[new] != Some(earlier) {
            merge.clashes.push([merge.earlier[earlier].readings[0], readings[new]]);
        }
    }
}

/// A piece saw the place of the other's item, and has an equal one at its own edge. So it meant that place, and its
/// values were found at another occurrence.
fn misplaced(merge: &mut Merge<'_, '_>, in_overlap: usize) {
    let tail = merge.earlier.len().saturating_sub(in_overlap)..merge.earlier.len();
    for new in 0..in_overlap.min(merge.new.len()) {
        let Some(item) = &merge.new[new] else { continue };
        let twin = tail.clone().find(|earlier| {
            let other = &merge.earlier[*earlier];
            let was_seen = ends_by(item, other.reach) || starts_from(other, merge.bytes.start);
            work::charge(1);
            was_seen && !other.is_given_by(merge.piece) && other.fullest().is_same(item.readings[0])
        });
        if let Some(earlier) = twin {
            merge.unite(new, earlier);
        }
    }
}

/// The same for the stump of a row that a piece's edge cuts, whose few values are easily found at the wrong place.
fn cut_off(merge: &mut Merge<'_, '_>) {
    let lies_across =
        |item: &JoinedItem<'_>, edge| item.place.as_ref().is_some_and(|place| place.start < edge && edge < place.end);
    let is_stump = |stump: &JoinedItem<'_>, whole: &JoinedItem<'_>| {
        !whole.has_rows()
            && (1..whole.fullest().fields).contains(&stump.fullest().fields)
            && whole.agrees_with(stump.fullest())
    };
    if let Some(Some(first)) = merge.new.first()
        && let Some(whole) = merge.earlier.iter().position(|item| {
            !item.is_given_by(merge.piece) && lies_across(item, merge.bytes.start) && is_stump(first, item)
        })
    {
        merge.unite(0, whole);
    }
    if let Some(last) = merge.earlier.last().filter(|last| !last.is_given_by(merge.piece))
        && let Some(whole) = merge
            .new
            .iter()
            .position(|item| item.as_ref().is_some_and(|item| lies_across(item, last.reach) && is_stump(last, item)))
    {
        merge.unite(whole, merge.earlier.len() - 1);
    }
}

/// An item without a place is in the overlap if it stands next to one that is, on both sides.
fn by_neighbours(merge: &mut Merge<'_, '_>) {
    let forwards = (1..merge.new.len()).map(|new| (new, new - 1, 1));
    let backwards = (1..merge.new.len()).rev().map(|neighbour| (neighbour - 1, neighbour, -1));
    for (new, neighbour, direction) in forwards.chain(backwards) {
        let Some(earlier) = merge.homes[neighbour].and_then(|home| home.checked_add_signed(direction)) else {
            continue;
        };
        if let (Some(item), Some(other)) = (&merge.new[new], merge.earlier.get(earlier))
            && (item.place.is_none() || other.place.is_none())
            && !other.is_given_by(merge.piece)
            && other.agrees_with(item.readings[0])
            && (other.fullest().digest == item.readings[0].digest
                || other.fullest().fields + item.readings[0].fields == 0)
        {
            merge.unite(new, earlier);
        }
    }
}

/// Of the leading items that have no place and no such neighbour, nothing says whether they stand in the overlap.
fn note_unplaced(merge: &mut Merge<'_, '_>) {
    let is_open = |item: &&JoinedItem<'_>| {
        item.place.is_none() && item.reach > merge.bytes.start && !item.is_given_by(merge.piece)
    };
    let unplaced: foldhash::HashSet<_> =
        merge.earlier.iter().filter(is_open).map(|item| item.fullest().digest).collect();
    for item in merge.new.iter_mut().map_while(Option::as_mut) {
        if item.place.is_some() || !unplaced.contains(&item.readings[0].digest) {
            break;
        }
        item.may_be_in_overlap = true;
    }
}
