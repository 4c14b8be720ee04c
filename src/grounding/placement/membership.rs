//! Rows that an answer lists under the wrong group.
//!
//! ```text
//! PO-1   oak   2      under PO-1
//! PO-1   elm   5      under PO-2, and so out of place
//! PO-2   ash   7      under PO-2
//! ```
//!
//! A group's name stands on each of its rows, as here, or in a heading above them.

use foldhash::HashSet;

use super::groups::RowsStand;
use super::table::Anchored;
use super::{NEAREST, Placer};
use crate::base::work;
use crate::grounding::occurrences::Occurrence;
use crate::grounding::targets::{Group, Sought};

/// Of ten rows, so many must stand with their group's name to show that the source is laid out so.
const USUAL: usize = 7;

/// A row of a group, and the places of its rarest value.
struct Member<'p> {
    row: &'p Group,
    group: usize,
    is_first: bool,
    places: &'p [Occurrence],
}

impl<'p> Placer<'p> {
    /// `groups` are in the order of the source.
    pub(super) fn check_groups(&mut self, groups: &[Anchored<'p>], side: RowsStand) {
        // A number may stand anywhere by chance.
        let is_named = |group: &Anchored<'_>| matches!(self.collected.values[self.value(group.key)], Sought::Text(_));
        let members = if groups.iter().all(is_named) { self.members(groups) } else { Vec::new() };
        if members.is_empty() {
            return;
        }
        let has_name_in = |group: usize, unit: usize| {
            work::charge(4);
            self.all(groups[group].key).binary_search_by_key(&unit, |name| name.unit).is_ok()
        };
        let is_beside_name =
            |member: &Member<'_>| member.places.iter().any(|place| has_name_in(member.group, place.unit));

        let cells = members.iter().flat_map(|member| &member.row.fields).filter_map(|field| self.placed.places[*field]);
        let mut row_units: Vec<_> = cells.map(|cell| cell.occurrence.unit).collect();
        row_units.sort_unstable();
        let headings = self.headings(groups, &row_units);
        let is_under_name = |member: &Member<'_>| {
            let next = groups.get(member.group + 1).map_or(usize::MAX, |next| next.anchor.unit);
            member.places.iter().any(|place| {
                // All names since the last row count, since a heading may mention another group.
                let above = &headings[..headings.partition_point(|unit| *unit <= place.unit)];
                let last_row = above
                    .last()
                    .and_then(|heading| row_units[..row_units.partition_point(|unit| unit < heading)].last());
                let mut heading = above.iter().rev().take(NEAREST).take_while(|unit| Some(*unit) > last_row);
                (groups[member.group].anchor.unit..next).contains(&place.unit)
                    || has_name_in(member.group, place.unit)
                    || heading.any(|unit| has_name_in(member.group, *unit))
            })
        };
        // A record of several lines may name its group in any of them.
        let is_named_in_each_record = 10 * headings.len() >= USUAL * members.len();

        // A name may be printed on the first row alone, so only the later rows show that each has it.
        let is_usual = |test: &dyn Fn(&Member<'_>) -> bool| {
            let later = || members.iter().filter(|member| !member.is_first);
            later().count() > 1 && 10 * later().filter(|member| test(member)).count() >= USUAL * later().count()
        };
        let is_in_group: &dyn Fn(&Member<'_>) -> bool = match side {
            _ if is_usual(&is_beside_name) => &is_beside_name,
            RowsStand::Below if !is_named_in_each_record && is_usual(&is_under_name) => &is_under_name,
            _ => return,
        };
        let strays: Vec<_> = members.iter().filter(|member| !is_in_group(member)).collect();
        for field in strays.into_iter().flat_map(|member| &member.row.fields) {
            self.placed.places[*field].iter_mut().for_each(|place| place.is_out_of_place = true);
        }
    }

    /// The lines that name a group and have no row, in order.
    fn headings(&self, groups: &[Anchored<'p>], row_units: &[usize]) -> Vec<usize> {
        let mut seen = HashSet::default();
        let names =
            groups.iter().filter(|group| seen.insert(self.value(group.key))).flat_map(|group| self.all(group.key));
        let units = names.map(|name| name.unit).inspect(|_| work::charge(4));
        let mut headings: Vec<_> = units.filter(|unit| row_units.binary_search(unit).is_err()).collect();
        headings.sort_unstable();
        headings
    }

    /// Only rows of several values, one of which is rare, have a place that is sure enough.
    fn members(&self, groups: &[Anchored<'p>]) -> Vec<Member<'p>> {
        let mut members = Vec::new();
        for (group, anchored) in groups.iter().enumerate() {
            for (position, row) in anchored.group.tables.iter().flat_map(|table| table.iter().enumerate()) {
                work::charge(2 + row.fields.len() as u64);
                let found = row.fields.iter().map(|field| self.all(*field)).filter(|places| !places.is_empty());
                let rarest = found.clone().min_by_key(|places| places.len()).filter(|places| places.len() <= NEAREST);
                if let Some(places) = rarest.filter(|_| row.list.is_some() && found.count() > 1) {
                    members.push(Member { row, group, is_first: position == 0, places });
                }
            }
        }
        members
    }
}
