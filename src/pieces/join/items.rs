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
//! For a name that is what a reader expects. For an amount or a row it is a guess, and is told.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::parts::Part;
use crate::base::json::Json;
use crate::base::work;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    AtOtherPlaces,
    /// The schema has `uniqueItems`.
    Never,
}

pub struct List<'p> {
    pub items: Vec<Part<'p>>,
    /// Items of two pieces that may be one row, but differ or were found at different places. Both are kept.
    pub clashes: Vec<[Part<'p>; 2]>,
    /// The first item that was taken for an equal one of another piece, though it may truly repeat.
    pub guess: Option<Part<'p>>,
}

struct Item<'p> {
    part: Part<'p>,
    /// Of the values in it, the longest first. Not of those that its piece's other items have too, as a heading's.
    spans: Vec<Range<usize>>,
    has_place: bool,
    /// It is no name or label, of which a list wants each once.
    may_truly_repeat: bool,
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
    guess: Option<Part<'p>>,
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
        drop_shared_spans(&mut new);
        note_repeated_labels(&mut new);
        // The surest matches first, so that a lesser one does not take their partner.
        new.retain(|item| !kept.absorb_equal(item));
        new.retain(|item| !kept.absorb_fragment(item));
        new.iter().for_each(|item| kept.note_clash(item));
        kept.append(new, list.piece.span.start);
    }
    List {
        items: kept.order.iter().map(|index| kept.items[*index].part.clone()).collect(),
        clashes: kept.clashes,
        guess: kept.guess.filter(|_| repeats == Repeats::AtOtherPlaces),
    }
}

/// A piece that repeats an item which is not copied from the source, such as "yes", shows that the list is no set.
fn note_repeated_labels(items: &mut [Item<'_>]) {
    let mut seen = HashSet::default();
    if !items.iter().filter(|item| item.spans.is_empty()).all(|item| seen.insert(item.part.value)) {
        items.iter_mut().for_each(|item| item.may_truly_repeat = true);
    }
}

fn drop_shared_spans(items: &mut [Item<'_>]) {
    let mut counts = HashMap::<Range<usize>, usize>::default();
    items.iter().flat_map(|item| &item.spans).for_each(|span| *counts.entry(span.clone()).or_default() += 1);
    for Item { spans, .. } in items.iter_mut().filter(|item| item.spans.iter().any(|span| counts[span] == 1)) {
        spans.retain(|span| counts[span] == 1);
    }
}

impl<'p> Item<'p> {
    fn new(part: Part<'p>, repeats: Repeats) -> Self {
        work::charge(60);
        let mut spans = Vec::new();
        part.add_spans(&mut spans);
        spans.sort_by_key(|span| std::cmp::Reverse(span.len()));
        let has_place = part.value.is_container() && !spans.is_empty() && repeats == Repeats::AtOtherPlaces;
        let is_name = part.value.as_str().is_some_and(|text| text.contains(char::is_alphabetic));
        Self { last_piece: part.piece.index, part, spans, has_place, may_truly_repeat: !is_name }
    }

    fn start(&self) -> Option<usize> {
        self.spans.first().map(|span| span.start)
    }

    fn length(&self) -> usize {
        self.spans.iter().map(Range::len).sum()
    }

    fn is_inside(&self, piece: &Range<usize>) -> bool {
        self.spans.iter().all(|span| piece.start <= span.start && span.end <= piece.end)
    }

    /// Not every value need agree: a short one may have been found elsewhere in one of the pieces.
    fn is_at_same_place(&self, other: &Self) -> bool {
        work::charge((self.spans.len() * other.spans.len()) as u64 / 4);
        let shared: usize = self.spans.iter().filter(|span| other.spans.contains(span)).map(Range::len).sum();
        2 * shared > self.length().min(other.length())
    }
}

impl<'p> Kept<'p> {
    /// A kept item of another piece that has a span of `item`, and suits.
    fn touching(&self, item: &Item<'p>, suits: impl Fn(&Item<'p>) -> bool) -> Option<usize> {
        let sharing = item.spans.iter().filter(|_| item.has_place).filter_map(|span| self.by_span.get(span)).flatten();
        self.unmatched(sharing, item).find(|index| suits(&self.items[*index]))
    }

    /// Those that no item of `item`'s piece is one with yet.
    fn unmatched<'i>(&self, indices: impl Iterator<Item = &'i usize>, item: &Item<'p>) -> impl Iterator<Item = usize> {
        indices.copied().filter(|index| {
            work::charge(1);
            self.items[*index].last_piece != item.last_piece
        })
    }

    fn absorb_equal(&mut self, item: &Item<'p>) -> bool {
        let anywhere = || {
            let equals = self.by_value.get(item.part.value)?;
            let with_place = if item.has_place { &[][..] } else { &equals.with_place };
            self.unmatched(equals.without_place.iter().chain(with_place), item).next()
        };
        let here = self.touching(item, |other| other.is_at_same_place(item) && other.part.value == item.part.value);
        let Some(index) = here.or_else(anywhere) else { return false };
        let is_in_overlap = || !item.spans.is_empty() && self.items[index].spans == item.spans;
        let may_truly_repeat = item.may_truly_repeat || self.items[index].may_truly_repeat;
        if here.is_none() && may_truly_repeat && !is_in_overlap() {
            self.guess.get_or_insert_with(|| item.part.clone());
        }
        if self.items[index].spans.is_empty() {
            self.replace(index, item);
        }
        self.items[index].last_piece = item.last_piece;
        true
    }

    /// A row that one piece cut off is a fragment of the same row in the next.
    fn absorb_fragment(&mut self, item: &Item<'p>) -> bool {
        let value = item.part.value;
        let is_same_row = |other: &Item<'p>| {
            other.is_at_same_place(item)
                && (is_fragment(other.part.value, value) || is_fragment(value, other.part.value))
        };
        let Some(index) = self.touching(item, is_same_row) else { return false };
        if !is_fragment(value, self.items[index].part.value) {
            self.replace(index, item);
        }
        self.items[index].last_piece = item.last_piece;
        true
    }

    fn note_clash(&mut self, item: &Item<'p>) {
        let rival = self.touching(item, |_| true).or_else(|| self.misplaced_twin(item));
        self.clashes.extend(rival.map(|index| [self.items[index].part.clone(), item.part.clone()]));
    }

    /// An equal item at another place, where one of the two pieces holds both places and yet gave only one item.
    fn misplaced_twin(&self, item: &Item<'p>) -> Option<usize> {
        let equals = self.by_value.get(item.part.value).filter(|_| item.has_place)?;
        let latest = self.unmatched(equals.with_place.iter().rev(), item).next()?;
        let other = &self.items[latest];
        (item.is_inside(&other.part.piece.span) || other.is_inside(&item.part.piece.span)).then_some(latest)
    }

    fn replace(&mut self, index: usize, better: &Item<'p>) {
        (self.items[index].part, self.items[index].spans) = (better.part.clone(), better.spans.clone());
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
