//! What a label says about each place of a result, and whether a person checked it there.
//!
//! A label's `checked` points into the label, whose rows may stand in another order than the result's. `/lines/-` says that
//! a person settled which rows `/lines` has, and not what is in them.

use foldhash::{HashMap, HashSet};

use super::node::{Node, NodeKind, side_by_side};
use super::pairing::pair_rows;
use crate::base::work;
use crate::reply::check::Doubt;

/// The label's side of one place.
#[derive(Clone, Default)]
pub struct Counterpart<'a> {
    pub value: Option<&'a Node<'a>>,
    pub label: Option<&'a Node<'a>>,
    /// In the label. None in a row that the label lacks.
    pub pointer: Option<String>,
    pub is_checked: bool,
    /// Of a list.
    pub are_rows_checked: bool,
    pub missed_rows: Vec<&'a Node<'a>>,
}

impl Counterpart<'_> {
    fn is_list(&self) -> bool {
        [self.value, self.label].iter().flatten().any(|node| node.kind == NodeKind::List)
    }

    pub fn is_in_invented_row(&self) -> bool {
        self.pointer.is_none()
    }
}

pub struct Alignment<'a> {
    by_pointer: HashMap<String, Counterpart<'a>>,
    checked: HashSet<&'a str>,
    /// The lists that the result doubts for rows that they lack. To settle that is not to check the rows that they have.
    short_lists: HashSet<&'a str>,
}

impl<'a> Alignment<'a> {
    /// `checked` is None if a person vouched for the whole label.
    pub fn new(value: &'a Node<'a>, doubts: &'a [Doubt], label: &'a Node<'a>, checked: Option<&'a [String]>) -> Self {
        let mut alignment = Self {
            by_pointer: HashMap::default(),
            checked: checked.into_iter().flatten().map(String::as_str).collect(),
            short_lists: doubts.iter().filter(|doubt| doubt.is_absent).map(|doubt| doubt.pointer.as_str()).collect(),
        };
        let root =
            Counterpart { pointer: Some(String::new()), is_checked: checked.is_none(), ..Counterpart::default() };
        alignment.add(String::new(), Counterpart { value: Some(value), label: Some(label), ..root });
        alignment
    }

    /// By a pointer into the result. Neither side need have anything there.
    pub fn at(&self, pointer: &str) -> Counterpart<'a> {
        work::charge(20);
        if let Some(known) = self.by_pointer.get(pointer) {
            return known.clone();
        }
        let Some((container, step)) = pointer.rsplit_once('/') else { return Counterpart::default() };
        let outer = self.at(container);
        let pointer = outer.pointer.map(|outer| format!("{outer}/{step}"));
        let is_checked = outer.is_checked || pointer.as_deref().is_some_and(|own| self.checked.contains(own));
        let label = outer.label.filter(|label| label.kind == NodeKind::Unreadable);
        Counterpart { label, pointer, is_checked, are_rows_checked: is_checked, ..Counterpart::default() }
    }

    /// Whether `checked` has this very place.
    pub fn names(&self, place: &Counterpart<'_>) -> bool {
        place.pointer.as_deref().is_some_and(|own| self.checked.contains(own))
    }

    /// Whether a person dealt with a doubt of the result: they checked its place, or took its row out.
    pub fn settles(&self, doubt: &Doubt) -> bool {
        let own = self.at(&doubt.pointer);
        match doubt.pointer.rsplit_once('/').map(|(container, _)| self.at(container)) {
            // Another row stands at the pointer of a lost one. It names the lost one only if that was put back.
            Some(list) if doubt.is_absent && list.is_list() => {
                let is_put_back = |row: &&Node<'_>| {
                    list.pointer
                        .as_ref()
                        .is_some_and(|list| self.checked.contains(format!("{list}/{}", row.index()).as_str()))
                };
                list.are_rows_checked
                    || self.checked.contains(doubt.pointer.as_str())
                        && (own.value.is_none() || list.missed_rows.iter().any(is_put_back))
            }
            _ if doubt.is_absent => own.is_checked || own.is_in_invented_row() || own.are_rows_checked,
            _ => own.is_checked || own.is_in_invented_row() || self.names(&own),
        }
    }

    /// The fields that nobody checked, and that the label has from an earlier run which differs from this one. Each is its
    /// pointer in the label, and what the result has there.
    pub fn unchecked_differences(&self) -> Vec<(&str, Option<&'a Node<'a>>)> {
        let is_field = |node: &&Node<'_>| node.kind == NodeKind::Field;
        let mut differences = Vec::new();
        for place in self.by_pointer.values().filter(|place| !place.is_checked) {
            let differs = match (place.value.filter(is_field), place.label.filter(is_field)) {
                (Some(value), Some(label)) => !value.is_same(label),
                (value, label) => value.is_some() || label.is_some(),
            };
            differences.extend(place.pointer.as_deref().filter(|_| differs).map(|pointer| (pointer, place.value)));
        }
        differences.sort_by_key(|(pointer, _)| *pointer);
        differences
    }

    fn add(&mut self, pointer: String, mut own: Counterpart<'a>) {
        work::charge(40 + pointer.len() as u64);
        let is_named = |suffix: &str| {
            own.pointer.as_ref().is_some_and(|own| self.checked.contains([own, suffix].concat().as_str()))
        };
        let is_about_rows = own.is_list() && self.short_lists.contains(pointer.as_str()) && !is_named("/-");
        own.are_rows_checked = own.is_checked || is_named("") || is_named("/-");
        own.is_checked |= is_named("") && !is_about_rows;
        let inner = |value, label: Option<&'a Node<'a>>, step: Option<String>| Counterpart {
            value,
            label,
            pointer: own.pointer.as_ref().zip(step).map(|(outer, step)| format!("{outer}/{step}")),
            is_checked: own.is_checked,
            ..Counterpart::default()
        };
        if own.is_list() {
            let [rows, labels] = [own.value, own.label]
                .map(|list| list.filter(|list| list.kind == NodeKind::List).map_or(&[][..], |list| &list.children));
            let mut missed: Vec<_> = labels.iter().map(Some).collect();
            for (row, partner) in rows.iter().zip(pair_rows(rows, labels)) {
                let label = partner.and_then(|partner| missed[partner].take());
                let mut item = inner(Some(row), label, partner.map(|partner| partner.to_string()));
                item.is_checked |= label.is_none() && own.are_rows_checked;
                self.add(format!("{pointer}/{}", row.index()), item);
            }
            own.missed_rows = missed.into_iter().flatten().filter(|row| row.fields > 0).collect();
        } else if own.label.is_none_or(|label| label.kind != NodeKind::Unreadable) {
            for member in side_by_side(&[own.value, own.label]) {
                let (value, label) = (member.nodes[0], member.nodes[1]);
                let step = label.map_or(member.link, |label| label.link).in_pointer();
                self.add(format!("{pointer}/{}", member.link.in_pointer()), inner(value, label, Some(step)));
            }
        }
        self.by_pointer.insert(pointer, own);
    }
}
