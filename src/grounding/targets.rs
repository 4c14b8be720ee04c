//! Walks a value along its plan to the fields that are extracted.

use indexmap::IndexSet;

use super::dates::Date;
use super::source::NumberKey;
use super::times::Time;
use crate::base::json::{Json, is_number};
use crate::base::path::{Path, Trail};
use crate::base::work;
use crate::schema::plan::{Extraction, Kind, Shape, Slot, Walker};

#[derive(Default)]
pub struct Collected<'v> {
    /// In the order of the answer.
    pub targets: Vec<ExtractedValue>,
    pub values: IndexSet<Sought<'v>>,
    pub root: Group,
}

pub struct ExtractedValue {
    pub loc: Path,
    /// An index into `values`.
    pub value: usize,
    pub column: Column,
}

/// The same for the same field of every item: the address of its shape, and its place in a row that is a list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Column(usize, usize);

/// The targets that belong together, by their indices.
#[derive(Default)]
pub struct Group {
    pub fields: Vec<usize>,
    /// The steps of the path to it, if it is an item.
    pub depth: usize,
    /// The address of the shape that it has as an item. Rows of one shape have their columns in common.
    pub list: Option<usize>,
    /// The scalars of each array.
    pub lists: Vec<Vec<usize>>,
    /// The containers of each array or map. An object that is in none is a table of one row.
    pub tables: Vec<Vec<Group>>,
}

impl Group {
    pub fn has_rows(&self) -> bool {
        self.lists.iter().any(|list| !list.is_empty()) || self.tables.iter().any(|table| !table.is_empty())
    }
}

/// A value as it was written, and how to look for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sought<'v> {
    Text(&'v str),
    Number(&'v str),
    Date(&'v str),
}

impl<'v> Sought<'v> {
    pub fn written(self) -> &'v str {
        let (Self::Text(written) | Self::Number(written) | Self::Date(written)) = self;
        written
    }

    /// A date-time is looked for as text too, since it may stand there exactly.
    pub fn as_text(self) -> Option<&'v str> {
        match self {
            Self::Text(written) => Some(written),
            Self::Date(written) if written.len() > "2000-01-01".len() => Some(written),
            Self::Date(_) | Self::Number(_) => None,
        }
    }

    pub fn as_number(self) -> Option<NumberKey> {
        if let Self::Number(written) = self { Some(NumberKey::of(written)) } else { None }
    }

    pub fn negated(self) -> Option<NumberKey> {
        let Self::Number(written) = self else { return None };
        Some(written.strip_prefix('-').map_or_else(|| NumberKey::of(&format!("-{written}")), NumberKey::of))
    }

    pub fn as_time(self) -> Option<Time> {
        if let Self::Text(written) = self { Time::from_iso(written) } else { None }
    }

    pub fn as_date(self) -> Option<Date> {
        if let Self::Date(written) = self { Date::from_iso(written) } else { None }
    }
}

pub fn collect<'v>(walker: Walker<'_>, value: &'v Json<'v>) -> Collected<'v> {
    let (mut walk, mut root) = (Walk { walker, collected: Collected::default() }, Group::default());
    walk.visit(walker.root(), value, &Trail::new("output"), &mut root, Nesting::Root);
    Collected { root, ..walk.collected }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Nesting {
    Root,
    /// A member of an object that is no item.
    Member,
    /// An item of an array, at this index.
    Item(usize),
    /// Inside an item.
    Cell,
}

struct Walk<'p, 'v> {
    walker: Walker<'p>,
    collected: Collected<'v>,
}

impl<'p, 'v> Walk<'p, 'v> {
    fn visit(
        &mut self,
        slot: &'p Shape<'p>,
        value: &'v Json<'v>,
        trail: &Trail<'v>,
        group: &mut Group,
        standing: Nesting,
    ) {
        work::charge(8);
        let shape = self.walker.shape_of(slot, value);
        match (&shape.kind, value) {
            _ if slot.annotations.is_computed || shape.annotations.is_computed => {}
            (Kind::Array(plan), Json::Array(items)) => {
                let (mut list, mut rows, depth) = (Group::default(), Vec::new(), trail.depth() + 1);
                for (index, item) in items.iter().enumerate() {
                    let Some(slot) = plan.slot(index).shape() else { continue };
                    let shape_of_item = self.walker.shape_of(slot, item);
                    let mut row =
                        Group { depth, list: Some(std::ptr::from_ref(shape_of_item).addr()), ..Group::default() };
                    self.visit(
                        slot,
                        item,
                        &trail.index(index),
                        if item.is_container() { &mut row } else { &mut list },
                        Nesting::Item(index),
                    );
                    rows.extend(item.is_container().then_some(row));
                }
                // A list in a list is a row of cells.
                if matches!(standing, Nesting::Item(_)) {
                    group.fields.append(&mut list.fields);
                }
                group.lists.push(list.fields);
                group.tables.push(rows);
            }
            (Kind::Object(_), Json::Object(_)) if standing == Nesting::Member => {
                let mut own = Group::default();
                self.visit(slot, value, trail, &mut own, Nesting::Root);
                group.tables.push(vec![own]);
            }
            (Kind::Object(_), Json::Object(members)) => {
                let (mut entries, inner) =
                    (Vec::new(), if standing == Nesting::Root { Nesting::Member } else { Nesting::Cell });
                for (name, member) in members.iter() {
                    match self.walker.member(shape, name) {
                        Slot::Entry(entry) if member.as_object().is_some() => {
                            let mut row = Group::default();
                            self.visit(&entry.value, member, &trail.name(name), &mut row, Nesting::Cell);
                            entries.push(row);
                        }
                        slot => {
                            if let Some(slot) = slot.shape() {
                                self.visit(slot, member, &trail.name(name), group, inner);
                            }
                        }
                    }
                }
                group.tables.extend(Some(entries).filter(|entries| !entries.is_empty()));
            }
            _ => {
                let Some(sought) = self.sought(slot, shape, value) else { return };
                work::charge(150);
                let column = Column(
                    std::ptr::from_ref(slot).addr(),
                    if let Nesting::Item(index) = standing { index } else { 0 },
                );
                let Collected { targets, values, .. } = &mut self.collected;
                group.fields.push(targets.len());
                targets.push(ExtractedValue { loc: trail.into(), value: values.insert_full(sought).0, column });
            }
        }
    }

    fn sought(&self, slot: &'p Shape<'p>, shape: &Shape<'_>, value: &'v Json<'v>) -> Option<Sought<'v>> {
        let takes_number = || {
            self.walker
                .plan
                .target(slot)
                .variants()
                .iter()
                .any(|variant| variant.extraction() == Some(Extraction::Number))
        };
        Some(match (shape.extraction()?, value) {
            (_, Json::Number(digits)) => Sought::Number(digits),
            (_, Json::String(text)) if text.trim().is_empty() => return None,
            (_, Json::String(text)) if is_number(text) && takes_number() => Sought::Number(text),
            (_, Json::String(text)) if Date::from_iso(text).is_some() => Sought::Date(text),
            (_, Json::String(text)) => Sought::Text(text),
            _ => return None,
        })
    }
}
