//! The items of several pieces' lists as one list, in the order of the source.

use std::ops::Range;

use foldhash::HashMap;

use super::headings::Headings;
use super::item::{JoinedItem, add_landmarks};
use super::scalars::described;
use super::values::Level;
use super::{Joiner, LongSource, cut, overlap, repeats};
use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem};
use crate::base::work;
use crate::evidence::node::Node;
use crate::reply::check::Reason;
use crate::schema::plan::Shape;

/// One piece's items meeting those of the pieces before it.
pub struct Merge<'s, 'a> {
    pub source: &'a LongSource<'a>,
    /// The new piece's number, and its bytes.
    pub piece: usize,
    pub bytes: Range<usize>,
    /// The last items so far: all that a piece gave which reaches the new one, and at least one.
    pub earlier: &'s mut [JoinedItem<'a>],
    /// Each is taken out when it is found to be an earlier item.
    pub new: Vec<Option<JoinedItem<'a>>>,
    /// For each of those, that earlier item.
    pub homes: Vec<Option<usize>>,
    /// Readings that may or may not be of one item.
    pub clashes: Vec<[&'a Node<'a>; 2]>,
}

impl Merge<'_, '_> {
    pub fn unite(&mut self, new: usize, earlier: usize) {
        if let Some(item) = self.new[new].take() {
            self.earlier[earlier].absorb(item);
            self.homes[new] = Some(earlier);
        }
    }
}

impl<'a> Joiner<'a> {
    /// `lists` are in the order of the source.
    pub(super) fn list(
        &mut self,
        shape: Option<&'a Shape<'a>>,
        lists: &[&'a Node<'a>],
        trail: &Trail<'a>,
    ) -> Json<'static> {
        let array = shape.and_then(Shape::as_array);
        let slot = array.and_then(|array| array.item.as_ref());
        let headings = Headings::of(lists);
        let mut items: Vec<JoinedItem<'a>> = Vec::new();
        for list in lists {
            let bytes = self.source.piece_of(list);
            let new = self.items_of(list, slot, &bytes);
            let reaching = items.iter().rev().take_while(|item| item.reach >= bytes.start).count();
            work::charge(20 + reaching as u64);
            let mut earlier = items.split_off(items.len().saturating_sub(reaching.max(1)));
            let homes = vec![None; new.len()];
            let mut merge = Merge {
                source: self.source,
                piece: list.witness,
                bytes,
                earlier: &mut earlier,
                new,
                homes,
                clashes: Vec::new(),
            };
            if !merge.earlier.is_empty() {
                overlap::unite(&mut merge);
                cut::stitch(&mut merge, lists);
                headings.hand_down(&mut merge);
            }
            let Merge { new, homes, clashes, .. } = merge;
            for clash in clashes {
                let [a, b] = clash.map(described);
                let msg = format!("The pieces leave it open whether these are one item: {a} and {b}.");
                self.assembly.answer.warnings.push(Problem::new(trail, Code::PiecesDisagree, msg));
            }
            interleave(earlier, new, &homes, &mut items);
        }
        if let Some(guess) = repeats::settle(&mut items, array, lists) {
            self.assembly.answer.warnings.push(Problem::new(trail, Code::ItemsMerged, guess));
        }
        cut::doubt_equal_headings(&mut items, array);
        Json::Array(
            items.into_iter().enumerate().map(|(index, item)| self.item(slot, item, &trail.index(index))).collect(),
        )
    }

    fn items_of(
        &self,
        list: &'a Node<'a>,
        slot: Option<&'a Shape<'a>>,
        piece: &Range<usize>,
    ) -> Vec<Option<JoinedItem<'a>>> {
        let mut uses = HashMap::<Range<usize>, usize>::default();
        let mut items = Vec::new();
        // A row of nulls is how some models say that the piece has none.
        for reading in list.children.iter().filter(|item| item.digest != 0 || self.admits(slot, item)) {
            let mut landmarks = Vec::new();
            add_landmarks(reading, false, &mut landmarks);
            // A value from the table's header stands outside the piece.
            landmarks.retain(|landmark| piece.contains(&landmark.bytes.start));
            work::charge(6 * landmarks.len() as u64);
            for landmark in &landmarks {
                *uses.entry(landmark.bytes.clone()).or_default() += 1;
            }
            items.push((reading, landmarks));
        }
        for (_, landmarks) in &mut items {
            if landmarks.iter().any(|landmark| uses[&landmark.bytes] == 1) {
                landmarks.retain(|landmark| uses[&landmark.bytes] == 1);
            }
        }
        items.into_iter().map(|(reading, landmarks)| Some(JoinedItem::new(reading, landmarks, piece.end))).collect()
    }

    fn item(&mut self, slot: Option<&'a Shape<'a>>, mut item: JoinedItem<'a>, trail: &Trail<'a>) -> Json<'static> {
        if item.is_repeated || item.readings.iter().all(|reading| reading.has_finding(Reason::Repeated)) {
            self.assembly.note(trail, Reason::Repeated);
        }
        item.readings.sort_by_key(|reading| (self.source.piece_of(reading).start, reading.witness, reading.ordinal));
        let is_in_parts =
            item.is_stitched || item.has_rows() && item.readings.windows(2).any(|pair| !pair[0].is_same(pair[1]));
        let level = if is_in_parts { Level::ItemInParts } else { Level::ItemSeenWhole };
        if item.readings.len() == 1 || !(is_in_parts && item.has_rows()) {
            self.origins.note(trail, &item.readings);
        }
        if item.inherited.is_empty() {
            self.join(slot, item.readings, trail, level)
        } else {
            for reading in &item.readings {
                self.assembly.keep_findings(reading, trail, |reason| reason != Reason::Repeated);
            }
            self.object(slot, &item.readings, &item.inherited, trail, level)
        }
    }
}

/// Each piece's own order stays. A new item goes before an earlier one only if it stands before it, in the overlap.
fn interleave<'a>(
    earlier: Vec<JoinedItem<'a>>,
    new: Vec<Option<JoinedItem<'a>>>,
    homes: &[Option<usize>],
    items: &mut Vec<JoinedItem<'a>>,
) {
    let start = |item: &JoinedItem<'_>| item.place.as_ref().map(|place| place.start);
    let mut earlier = earlier.into_iter().enumerate().peekable();
    for (item, home) in new.into_iter().zip(homes) {
        let goes_first = |(position, other): &(usize, JoinedItem<'_>)| match &item {
            Some(item) => start(item).is_none() || start(other) <= start(item),
            None => Some(*position) <= *home,
        };
        items.extend(std::iter::from_fn(|| earlier.next_if(goes_first)).map(|(_, other)| other));
        items.extend(item);
    }
    items.extend(earlier.map(|(_, other)| other));
}
