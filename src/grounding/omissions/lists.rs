//! The lists of a value, and the lines of the source that each of their items stands on.

use std::ops::Range;

use foldhash::HashMap;

use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::work;
use crate::grounding::Grounded;
use crate::grounding::layout::Layout;
use crate::schema::plan::{Array, Kind, Shape, Walker};

/// Lines between two values of one record. Values that stand further apart are in different sections of a wide table.
const RECORD_GAP: usize = 4;

pub struct List<'a> {
    pub trail: Trail<'a>,
    pub array: &'a Array<'a>,
    pub items: Vec<Item<'a>>,
}

#[derive(Default)]
pub struct Item<'a> {
    /// Of its values that are in none of its lists.
    places: Vec<Range<usize>>,
    /// Its longest text.
    pub name: Option<&'a str>,
    pub numbers: Vec<&'a str>,
    pub has_stray_value: bool,
    pub records: Vec<Record>,
    pub lists: Vec<List<'a>>,
}

/// The lines of an item that stand together.
pub struct Record {
    pub lines: Range<usize>,
    /// The one with the most values.
    pub key: usize,
    /// Of the values in that line.
    pub value_bytes: usize,
    /// That line starts with a word that is no value.
    pub may_have_label: bool,
}

/// What the value makes of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    Free,
    /// Several items of a list share a value on it, or one item has a stray value there.
    Shared(ListKind),
    /// It has a value that is in no list, or a lesser part of a record.
    Value,
    /// The key line of a record.
    Row(ListKind),
}

/// The same for the lists at one place of the schema.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ListKind(usize);

impl List<'_> {
    pub fn kind(&self) -> ListKind {
        ListKind(std::ptr::from_ref(self.array).addr())
    }
}

impl Item<'_> {
    /// From its first line to its last, with those of its lists.
    pub fn extent(&self) -> Option<Range<usize>> {
        let own = self.records.iter().map(|record| record.lines.clone());
        own.chain(self.inner_extent()).reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
    }

    pub fn inner_extent(&self) -> Option<Range<usize>> {
        work::charge(2);
        let inner = self.lists.iter().flat_map(|list| &list.items).filter_map(Item::extent);
        inner.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
    }
}

/// The outermost lists, and the cover of each line.
pub fn of<'a>(
    walker: Walker<'a>,
    value: &'a Json<'a>,
    grounding: &[Grounded],
    text: &str,
    layout: &Layout,
) -> (Vec<List<'a>>, Vec<Cover>) {
    let mut places = HashMap::with_capacity_and_hasher(grounding.len(), Default::default());
    for grounded in grounding {
        work::charge(8);
        // A value with a slip in it still stands for its row.
        let place = grounded.found.as_ref().map(|found| found.span).or(grounded.near.as_ref().map(|near| near.span));
        places.extend(value.at_path(&grounded.loc).map(Json::address).zip(place.map(|span| span.bytes())));
    }
    let mut root = Item::default();
    Walk { walker, places }.visit(walker.root(), value, &Trail::new("output"), &mut root, false);
    let mut covering = Covering { text, layout, covers: vec![Cover::Free; layout.lines.len()] };
    root.lists.iter_mut().for_each(|list| covering.add_list(list));
    for place in &root.places {
        covering.cover(covering.lines_of(place), Cover::Value);
    }
    (root.lists, covering.covers)
}

struct Walk<'a> {
    walker: Walker<'a>,
    /// By the address of the scalar.
    places: HashMap<usize, Range<usize>>,
}

impl<'a> Walk<'a> {
    fn visit(&self, slot: &'a Shape<'a>, value: &'a Json<'a>, trail: &Trail<'a>, owner: &mut Item<'a>, is_item: bool) {
        work::charge(4);
        let shape = self.walker.shape_of(slot, value);
        let Kind::Array(array) = &shape.kind else {
            for (name, member) in value.members() {
                match self.walker.member(shape, name).shape() {
                    Some(slot) if member.is_container() => self.visit(slot, member, &trail.name(name), owner, false),
                    _ => self.add_scalar(member, owner),
                }
            }
            return self.add_scalar(value, owner);
        };
        // A tuple, or a list in a list, is a row of cells.
        let has_rows = array.prefix.is_empty() && !(is_item && value.children().all(|cell| !cell.is_container()));
        let mut items = Vec::new();
        for (index, part) in value.as_array().unwrap_or_default().iter().enumerate() {
            if let Some(slot) = array.slot(index).shape() {
                let owner = if has_rows { items.push_mut(Item::default()) } else { &mut *owner };
                self.visit(slot, part, &trail.index(index), owner, true);
            }
        }
        if !items.is_empty() {
            owner.lists.push(List { trail: trail.clone(), array, items });
        }
    }

    fn add_scalar(&self, scalar: &'a Json<'a>, owner: &mut Item<'a>) {
        let Some(place) = self.places.get(&scalar.address()) else { return };
        owner.places.push(place.clone());
        owner.numbers.extend(scalar.as_number());
        if scalar.as_str().map(str::len) > owner.name.map(str::len) {
            owner.name = scalar.as_str();
        }
    }
}

struct Covering<'c> {
    text: &'c str,
    layout: &'c Layout,
    covers: Vec<Cover>,
}

impl Covering<'_> {
    fn lines_of(&self, place: &Range<usize>) -> Range<usize> {
        let first = self.layout.line_at(place.start);
        let is_in_one = place.end <= self.layout.lines[first].bytes().end;
        first..1 + if is_in_one { first } else { self.layout.line_at(place.end - 1) }
    }

    /// A stronger cover stays.
    fn cover(&mut self, lines: Range<usize>, cover: Cover) {
        work::charge(lines.len() as u64);
        for known in &mut self.covers[lines] {
            match (*known, cover) {
                (Cover::Row(_), _) | (Cover::Value, Cover::Shared(_)) => {}
                _ => *known = cover,
            }
        }
    }

    fn add_list(&mut self, list: &mut List<'_>) {
        let (kind, mut users) = (list.kind(), HashMap::<usize, (usize, bool)>::default());
        for (index, item) in list.items.iter().enumerate() {
            for place in &item.places {
                work::charge(4);
                let (first, is_shared) = users.entry(place.start).or_insert((index, false));
                *is_shared |= *first != index;
            }
        }
        for item in &mut list.items {
            let (shared, mut own): (Vec<_>, Vec<_>) = item.places.drain(..).partition(|place| users[&place.start].1);
            // Equal items that found only one place have none of their own.
            if own.is_empty() {
                own = shared;
            } else {
                shared.iter().for_each(|place| self.cover(self.lines_of(place), Cover::Shared(kind)));
            }
            own.sort_by_key(|place| place.start);
            self.add_records(item, &own, kind);
            item.lists.iter_mut().for_each(|inner| self.add_list(inner));
        }
        self.open_lines_of_first_rows(list);
    }

    /// Where groups are named on the line of their first row, a group that has no row on that line may lack it.
    fn open_lines_of_first_rows(&mut self, list: &List<'_>) {
        let (mut with_row, mut without_row) = (0, Vec::new());
        for group in list.items.iter().filter(|item| !item.lists.is_empty()) {
            let Some(line) = group.records.first().map(|record| record.key) else { continue };
            let rows = group.lists.iter().flat_map(|inner| &inner.items).inspect(|_| work::charge(1));
            if rows.flat_map(|row| &row.records).any(|record| record.lines.contains(&line)) {
                with_row += 1;
            } else {
                without_row.push(line);
            }
        }
        if with_row >= without_row.len() {
            without_row.into_iter().for_each(|line| self.covers[line] = Cover::Shared(list.kind()));
        }
    }

    fn add_records(&mut self, item: &mut Item<'_>, places: &[Range<usize>], kind: ListKind) {
        let placed: Vec<_> = places.iter().map(|place| (self.lines_of(place), place)).collect();
        let by_line: Vec<_> = placed.chunk_by(|a, b| a.0.start == b.0.start).collect();
        let fullest = by_line.iter().map(|values| values.len()).max().unwrap_or(0);
        for together in by_line.chunk_by(|a, b| b[0].0.start - a[0].0.start <= RECORD_GAP) {
            let Some(key) = together.iter().rev().max_by_key(|values| values.len()) else { continue };
            let mut lines = key[0].0.clone();
            for values in together {
                // One value far from a full row was rather found in another row, or in a heading.
                let is_stray = values.len() == 1 && fullest >= 3;
                item.has_stray_value |= is_stray;
                let own = values[0].0.start..values.iter().map(|(lines, _)| lines.end).max().unwrap_or(0);
                self.cover(own.clone(), if is_stray { Cover::Shared(kind) } else { Cover::Value });
                lines = if is_stray { lines } else { lines.start.min(own.start)..lines.end.max(own.end) };
            }
            if key.len() > 1 || fullest < 3 {
                let (number, value_bytes) = (key[0].0.start, key.iter().map(|(_, place)| place.len()).sum());
                let before = &self.text[self.layout.lines[number].bytes().start.min(key[0].1.start)..key[0].1.start];
                self.cover(number..number + 1, Cover::Row(kind));
                item.records.push(Record { lines, key: number, value_bytes, may_have_label: !before.is_empty() });
            }
        }
    }
}
