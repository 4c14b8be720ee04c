//! Joins the lists of several pieces, so that a row in an overlap comes once and a row that truly repeats comes twice.
//!
//! ```text
//! source    oak 2 / elm 5 / oak 2 / ash 1
//! piece 0   oak 2 / elm 5
//! piece 1           elm 5 / oak 2 / ash 1
//! ```
//!
//! Both `elm 5` stand at the same place, so they are one row. The two `oak 2` stand at different places, and both stay.
//! An item with no *place*, as a scalar or an object that the source lacks, is one with any equal item of another piece.

use std::ops::Range;

use foldhash::HashMap;

use super::parts::Part;
use crate::json::Json;
use crate::work;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    AtOtherPlaces,
    /// The schema has `uniqueItems`.
    Never,
}

pub struct List<'p> {
    pub items: Vec<Part<'p>>,
    /// Items of two pieces that stand at one place and differ. Both are kept.
    pub clashes: Vec<[Part<'p>; 2]>,
}

struct Item<'p> {
    part: Part<'p>,
    /// Of the values in it, the longest first.
    spans: Vec<Range<usize>>,
    has_place: bool,
    /// The last piece that gave it. A piece's own items are never one with each other.
    last_piece: usize,
}

#[derive(Default)]
struct Kept<'p> {
    items: Vec<Item<'p>>,
    /// Indices of `items`, in the order of the source.
    order: Vec<usize>,
    by_span: HashMap<Range<usize>, Vec<usize>>,
    by_value: HashMap<&'p Json<'static>, Equals>,
    clashes: Vec<[Part<'p>; 2]>,
}

/// The kept items that have one value.
#[derive(Default)]
struct Equals {
    with_place: Vec<usize>,
    without_place: Vec<usize>,
}

/// `lists` are in the order of the source.
pub fn join<'p>(lists: &[Part<'p>], repeats: Repeats) -> List<'p> {
    let mut kept = Kept::default();
    for list in lists {
        let mut new: Vec<_> = list.items().map(|part| Item::new(part, repeats)).collect();
        // The surest matches first, so that a lesser one does not take their partner.
        new.retain(|item| !kept.absorb_equal(item));
        new.retain(|item| !kept.absorb_fragment(item));
        kept.append(new, list.piece.span.start);
    }
    List { items: kept.order.iter().map(|index| kept.items[*index].part.clone()).collect(), clashes: kept.clashes }
}

impl<'p> Item<'p> {
    fn new(part: Part<'p>, repeats: Repeats) -> Self {
        work::charge(60);
        let mut spans = Vec::new();
        part.add_spans(&mut spans);
        spans.sort_by_key(|span| std::cmp::Reverse(span.len()));
        let has_place = part.value.is_container() && !spans.is_empty() && repeats == Repeats::AtOtherPlaces;
        Self { last_piece: part.piece.index, part, spans, has_place }
    }

    fn start(&self) -> Option<usize> {
        self.spans.first().map(|span| span.start)
    }

    fn length(&self) -> usize {
        self.spans.iter().map(Range::len).sum()
    }

    /// Not every value need agree: a short one may have been found elsewhere in one of the pieces.
    fn is_at_same_place(&self, other: &Self) -> bool {
        work::charge((self.spans.len() * other.spans.len()) as u64 / 4);
        let shared: usize = self.spans.iter().filter(|span| other.spans.contains(span)).map(Range::len).sum();
        2 * shared > self.length().min(other.length())
    }
}

impl<'p> Kept<'p> {
    /// A kept item of another piece that stands where `item` does, and suits.
    fn at_place_of(&self, item: &Item<'p>, suits: impl Fn(&Json<'_>) -> bool) -> Option<usize> {
        let sharing = item.spans.iter().filter(|_| item.has_place).filter_map(|span| self.by_span.get(span)).flatten();
        sharing.copied().find(|index| {
            work::charge(1);
            let other = &self.items[*index];
            other.last_piece != item.last_piece && other.is_at_same_place(item) && suits(other.part.value)
        })
    }

    fn absorb_equal(&mut self, item: &Item<'p>) -> bool {
        let anywhere = || {
            let equals = self.by_value.get(item.part.value)?;
            let with_place = if item.has_place { &[][..] } else { &equals.with_place };
            equals.without_place.iter().chain(with_place).copied().find(|index| {
                work::charge(1);
                self.items[*index].last_piece != item.last_piece
            })
        };
        let Some(index) = self.at_place_of(item, |other| other == item.part.value).or_else(anywhere) else {
            return false;
        };
        self.absorb(index, item, self.items[index].spans.is_empty());
        true
    }

    /// A row that one piece cut off is a fragment of the same row in the next.
    fn absorb_fragment(&mut self, item: &Item<'p>) -> bool {
        let value = item.part.value;
        if let Some(index) = self.at_place_of(item, |other| is_fragment(other, value) || is_fragment(value, other)) {
            self.absorb(index, item, !is_fragment(value, self.items[index].part.value));
            return true;
        }
        let rival = self.at_place_of(item, |_| true);
        self.clashes.extend(rival.map(|index| [self.items[index].part.clone(), item.part.clone()]));
        false
    }

    fn absorb(&mut self, index: usize, item: &Item<'p>, is_better: bool) {
        let kept = &mut self.items[index];
        kept.last_piece = item.last_piece;
        if is_better {
            (kept.part, kept.spans) = (item.part.clone(), item.spans.clone());
        }
    }

    /// Each piece's own order stays. Only an item in the overlap can go before one of an earlier piece.
    fn append(&mut self, new: Vec<Item<'p>>, piece_start: usize) {
        let in_overlap =
            self.order.iter().rev().take_while(|index| self.items[**index].start() >= Some(piece_start)).count();
        work::charge(in_overlap as u64);
        let mut earlier = self.order.split_off(self.order.len() - in_overlap).into_iter().peekable();
        for item in new {
            let goes_first = |index: &usize| item.start().is_none() || self.items[*index].start() <= item.start();
            self.order.extend(std::iter::from_fn(|| earlier.next_if(goes_first)));
            let (index, equals) = (self.items.len(), self.by_value.entry(item.part.value).or_default());
            if item.has_place {
                equals.with_place.push(index);
                item.spans.iter().for_each(|span| self.by_span.entry(span.clone()).or_default().push(index));
            } else {
                equals.without_place.push(index);
            }
            self.order.push(index);
            self.items.push(item);
        }
        self.order.extend(earlier);
    }
}

/// Whether `whole` has all that `fragment` has.
fn is_fragment(fragment: &Json<'_>, whole: &Json<'_>) -> bool {
    work::charge(1);
    match (fragment, whole) {
        (Json::Null, _) => true,
        (Json::Object(members), Json::Object(_)) => {
            members.iter().all(|(name, member)| is_fragment(member, whole.get(name).unwrap_or(&Json::Null)))
        }
        (Json::Array(items), Json::Array(all)) => {
            items.len() <= all.len() && items.iter().zip(all).all(|(item, other)| is_fragment(item, other))
        }
        _ => fragment == whole,
    }
}
