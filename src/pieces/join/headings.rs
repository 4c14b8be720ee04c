//! A field of flat rows that comes from the heading above them. A piece that begins below the heading cannot state it.
//!
//! ```text
//! piece 0   {"unit": "A", "item": oak}, {"unit": "A", "item": elm}
//! piece 1   {"unit": null, "item": ash}, {"unit": "B", "item": fir}      ash is of unit A
//! ```

use indexmap::{IndexMap, IndexSet};

use super::item::JoinedItem;
use super::list::Merge;
use crate::base::path::Link;
use crate::evidence::node::{Node, NodeKind, SharedMember, side_by_side};

/// The members that the answers show to be such fields.
pub struct Headings<'a>(IndexSet<Link<'a>>);

fn stated<'a>(row: &'a Node<'a>, link: Link<'_>) -> Option<&'a Node<'a>> {
    row.member(link).filter(|member| member.kind == NodeKind::Field)
}

fn heading_in<'a>(item: &JoinedItem<'a>, link: Link<'_>) -> Option<&'a Node<'a>> {
    let inherited = item.inherited.iter().find(|member| member.link == link).copied();
    inherited.or_else(|| item.readings.iter().find_map(|reading| stated(reading, link)))
}

impl<'a> Headings<'a> {
    /// Two rows in a row have such a field at the same place, before their other values. And it is null in no row that
    /// follows one which has it: else null would be a value.
    pub fn of(lists: &[&'a Node<'a>]) -> Self {
        let mut is_heading = IndexMap::new();
        // Only the first rows of a later piece can lack a heading.
        let lacks_any = |list: &&&'a Node<'a>| {
            list.children.first().is_some_and(|row| {
                let declared =
                    row.shape.and_then(|shape| shape.as_object()).map_or(0, |object| object.properties.len());
                row.kind == NodeKind::Object
                    && row.children.iter().filter(|member| member.digest != 0).count() < declared
            })
        };
        if lists.iter().skip(1).find(lacks_any).is_none() {
            return Self(IndexSet::new());
        }
        for pair in lists.iter().flat_map(|list| list.children.windows(2)) {
            for SharedMember { link, nodes: members } in side_by_side(&[Some(&pair[0]), Some(&pair[1])]) {
                let Some(place) = members[0].and_then(Node::place) else { continue };
                let is_above =
                    || pair[0].children.iter().filter_map(Node::place).any(|other| other.start > place.start);
                if members[1].is_none_or(|next| next.kind == NodeKind::Blank) {
                    is_heading.insert(link, false);
                } else if members[1].and_then(Node::place).as_ref() == Some(&place) && is_above() {
                    is_heading.entry(link).or_insert(true);
                }
            }
        }
        Self(is_heading.into_iter().filter_map(|(link, is_heading)| is_heading.then_some(link)).collect())
    }

    pub fn hand_down(&self, merge: &mut Merge<'_, 'a>) {
        let Some(last) = merge.earlier.last() else { return };
        let mut current: Vec<_> = self.0.iter().filter_map(|link| heading_in(last, *link)).collect();
        // The outermost first.
        current.sort_by_key(|heading| heading.place().map(|place| place.start));
        for item in merge.new.iter_mut().flatten() {
            // A new heading ends the one in its place, and all those under it.
            let changed = current
                .iter()
                .position(|heading| stated(item.readings[0], heading.link).is_some_and(|own| !own.is_same(heading)));
            current.truncate(changed.unwrap_or(current.len()));
            let stands_below = |heading: &&&Node<'_>| {
                item.place.as_ref().zip(heading.place()).is_none_or(|(own, heading)| heading.start < own.start)
            };
            let lacking =
                current.iter().filter(stands_below).filter(|heading| stated(item.readings[0], heading.link).is_none());
            item.inherited = lacking.copied().collect();
        }
    }
}
