//! Chooses among a value's occurrences: the one among the other values of its object, then an exact one.
//!
//! For `[{"item": "oak", "boxes": 2}, {"item": "elm", "boxes": 2}]` in `elm 2⏎oak 2`:
//!
//! 1. `item` tells the rows apart best, so it is the *key column*. Each row's key is placed first, as its *anchor*.
//! 2. `rows` works out from the anchors that a row is a line.
//! 3. Each other value takes an occurrence in its own row, so oak gets the second 2.
//! 4. `columns` finds the values that stand where the other rows have another field, and `signs` those with another sign.
//!
//! An object that is no row places its rarest value first, and the others near it. A *window* is the part of the source
//! where a group's values are expected; a value that is not in it is looked for everywhere.

mod columns;
mod groups;
mod membership;
mod rows;
mod signs;
mod table;

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::labels::Label;
use super::layout::Layout;
use super::occurrences::{Occurrence, around, within};
use super::source::Source;
use super::targets::{Collected, Column, Group};
use crate::base::path::{Path, Step};
use crate::base::{limits, work};

/// Occurrences on each side of a place that are weighed. This keeps the time linear.
const NEAREST: usize = 6;
/// Values of one object that are weighed to place another.
const SIBLINGS: usize = 12;
/// Lines or sentences that the values of one object are expected to spread over.
const SPREAD: usize = 4;

/// Occurrences of one value that are looked at for its field's name.
const LABELLED: usize = 200;

pub struct Placed<'p> {
    /// For each target.
    pub places: Vec<Option<Placement<'p>>>,
    /// For each missing target that is in a row, the stretch of that row.
    pub rows: HashMap<usize, Range<usize>>,
    pub repeated_items: Vec<Path>,
}

#[derive(Clone, Copy)]
pub struct Placement<'p> {
    pub occurrence: &'p Occurrence,
    pub is_out_of_place: bool,
    pub others: usize,
    pub is_restated: bool,
}

pub fn place<'p>(
    collected: &'p Collected<'p>,
    occurrences: &'p [Vec<Occurrence>],
    source: &'p Source<'_>,
) -> Placed<'p> {
    let context = source.text;
    let mut placer = Placer {
        collected,
        occurrences,
        context,
        layout: source.layout(),
        taken: BTreeMap::new(),
        exact_first: HashMap::default(),
        placed: Placed {
            places: vec![None; collected.targets.len()],
            rows: HashMap::default(),
            repeated_items: Vec::new(),
        },
    };
    placer.lone_object(&collected.root, &(0..context.len()));
    let mut by_list = IndexMap::new();
    collect_rows(&collected.root, &mut by_list);
    for rows in by_list.values() {
        placer.check_columns(rows);
        placer.check_signs(rows, source);
    }
    placer.placed
}

/// The rows of each list of the schema, in all its groups.
fn collect_rows<'g>(group: &'g Group, by_list: &mut IndexMap<usize, Vec<&'g Group>>) {
    for row in group.tables.iter().flatten() {
        if let Some(list) = row.list {
            by_list.entry(list).or_default().push(row);
        }
        collect_rows(row, by_list);
    }
}

struct Placer<'p> {
    collected: &'p Collected<'p>,
    occurrences: &'p [Vec<Occurrence>],
    context: &'p str,
    layout: &'p Layout,
    /// The end of each span that some value has been given, by its start.
    taken: BTreeMap<usize, usize>,
    /// The candidates of a list's value in a window. Many lists may share them.
    exact_first: HashMap<(usize, Range<usize>), Vec<&'p Occurrence>>,
    placed: Placed<'p>,
}

// What speaks against an occurrence, the weightiest first. The least is taken. A unit is a line or a sentence.

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AnchorCost {
    is_taken: bool,
    far_siblings: usize,
    siblings_in_other_units: usize,
    is_inexact: bool,
    /// It stands before the previous row's.
    goes_back: bool,
    start: usize,
}

/// For a field of an object that is no row, counted from the nearest field that has its place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FieldCost {
    is_taken: bool,
    units_away: Option<usize>,
    is_inexact: bool,
    bytes_away: Option<usize>,
}

impl<'p> Placer<'p> {
    fn all(&self, target: usize) -> &'p [Occurrence] {
        &self.occurrences[self.collected.targets[target].value]
    }

    /// Those in the window, if it has any.
    fn candidates(&self, target: usize, window: &Range<usize>) -> &'p [Occurrence] {
        Some(within(self.all(target), window)).filter(|inside| !inside.is_empty()).unwrap_or(self.all(target))
    }

    fn column(&self, target: usize) -> Column {
        self.collected.targets[target].column
    }

    fn is_taken(&self, occurrence: &Occurrence) -> bool {
        work::charge(6);
        self.taken.range(..occurrence.span.end).next_back().is_some_and(|(_, end)| *end > occurrence.span.start)
    }

    fn value(&self, target: usize) -> usize {
        self.collected.targets[target].value
    }

    fn give(&mut self, target: usize, occurrence: &'p Occurrence) -> &mut Placement<'p> {
        let span = &occurrence.span;
        self.taken.entry(span.start).and_modify(|end| *end = span.end.max(*end)).or_insert(span.end);
        self.placed.places[target].insert(Placement {
            occurrence,
            is_out_of_place: false,
            others: 0,
            is_restated: false,
        })
    }

    /// The fields that occur and have no place yet, the rarest first.
    fn unplaced(&self, group: &Group, window: &Range<usize>) -> Vec<usize> {
        let is_open = |field: &usize| self.placed.places[*field].is_none() && !self.all(*field).is_empty();
        let mut fields: Vec<_> = group.fields.iter().copied().filter(is_open).collect();
        fields.sort_by_cached_key(|field| self.candidates(*field, window).len());
        fields
    }

    fn nested(&mut self, group: &'p Group, window: &Range<usize>) {
        for table in group.tables.iter() {
            match table.as_slice() {
                [only] => self.lone_row(only, window),
                rows => self.table(rows, window),
            }
        }
        group.lists.iter().for_each(|list| self.list(list, window));
    }

    /// Equal values take successive occurrences, exact ones first. When those run out, they start over.
    fn list(&mut self, targets: &[usize], window: &Range<usize>) {
        // The longest first, so that "Ida Mae" leaves "Ida Mae Berg" its own place.
        let mut by_length = targets.to_vec();
        by_length.sort_by_key(|target| std::cmp::Reverse(self.collected.values[self.value(*target)].written().len()));
        // For each value, how many of its candidates are used up, and how many of those it was given.
        let mut turns = HashMap::<usize, (usize, usize)>::default();
        for target in by_length {
            let key = (self.value(target), window.clone());
            let ordered = self.exact_first.remove(&key).unwrap_or_else(|| {
                let mut ordered: Vec<_> = self.candidates(target, window).iter().collect();
                work::charge(2 * ordered.len() as u64);
                let is_in_record = window.len() <= limits::ROW_BYTES && (2..=NEAREST).contains(&ordered.len());
                let label = is_in_record.then(|| self.label_of(target)).flatten();
                let lacks_name =
                    |start| label.as_ref().is_some_and(|label| label.distance(self.context, start) != Some(0));
                ordered.sort_by_cached_key(|occurrence| (lacks_name(occurrence.span.start), !occurrence.exact));
                ordered
            });
            let (used, given) = turns.entry(key.0).or_default();
            let free = ordered.iter().skip(*used).take(NEAREST).position(|occurrence| !self.is_taken(occurrence));
            *used += free.unwrap_or(0);
            if let Some(index) = used.checked_rem(ordered.len()) {
                if *given >= ordered.len() {
                    self.placed.repeated_items.push(self.collected.targets[target].loc.clone());
                }
                self.give(target, ordered[index]);
                (*used, *given) = (*used + 1, *given + 1);
            }
            self.exact_first.insert(key, ordered);
        }
        for &target in targets {
            let (candidates, (_, given)) = (self.candidates(target, window), turns[&self.value(target)]);
            let others = self.spare(candidates, given);
            if let Some(place) = &mut self.placed.places[target] {
                (place.others, place.is_restated) = (others, others > 0);
            }
        }
    }

    /// How many of these occurrences no value has. `given` of them are known to be taken, and a long list is not searched for more.
    fn spare(&self, occurrences: &[Occurrence], given: usize) -> usize {
        match occurrences.len().saturating_sub(given) {
            0 => 0,
            _ if occurrences.len() <= 2 * NEAREST => {
                occurrences.iter().filter(|occurrence| !self.is_taken(occurrence)).count()
            }
            left => left,
        }
    }

    /// The only row of a table. If each of its values stands at another place too, the source states it again.
    fn lone_row(&mut self, group: &'p Group, window: &Range<usize>) {
        self.lone_object(group, window);
        let is_restated =
            group.fields.iter().filter_map(|field| self.placed.places[*field]).all(|place| place.others > 0);
        for field in &group.fields {
            if let Some(place) = &mut self.placed.places[*field] {
                place.is_restated = is_restated;
            }
        }
    }

    /// Its tables go first, so that a total does not take the amount of a row.
    fn lone_object(&mut self, group: &'p Group, window: &Range<usize>) {
        self.nested(group, window);
        let mut placed: Vec<&Occurrence> = Vec::new();
        for field in self.unplaced(group, window) {
            placed.extend(self.beside_name(field, window));
        }
        placed.truncate(SIBLINGS);
        let fields = self.unplaced(group, window);
        for &field in &fields {
            let candidates = self.candidates(field, window);
            let best = if placed.is_empty() {
                self.anchor(field, &fields, window, window.start)
            } else {
                let near = placed.iter().flat_map(|sibling| around(candidates, sibling.span.start, NEAREST));
                near.min_by_key(|occurrence| self.field_cost(occurrence, &placed))
            };
            let Some(best) = best else { continue };
            self.give(field, best);
            let others = self.spare(candidates, 1);
            self.give(field, best).others = others;
            if placed.len() < SIBLINGS {
                placed.push(best);
            }
        }
    }

    fn field_cost(&self, occurrence: &Occurrence, siblings: &[&Occurrence]) -> FieldCost {
        let units = siblings.iter().map(|sibling| sibling.unit.abs_diff(occurrence.unit)).min();
        FieldCost {
            is_taken: self.is_taken(occurrence),
            units_away: units.min(Some(SPREAD)),
            is_inexact: !occurrence.exact,
            bytes_away: siblings.iter().map(|sibling| sibling.span.start.abs_diff(occurrence.span.start)).min(),
        }
    }

    /// The name of a field, or of the list that it is an item of.
    fn label_of(&self, target: usize) -> Option<Label> {
        self.collected.targets[target].loc.names().skip(1).last().map(Label::of)
    }

    /// Places a field outside any array behind its name, if the source has it there.
    fn beside_name(&mut self, field: usize, window: &Range<usize>) -> Option<&'p Occurrence> {
        let (candidates, steps) = (self.candidates(field, window), &self.collected.targets[field].loc.0);
        let [_, .., Step::Name(name)] = steps.as_slice() else { return None };
        if candidates.len() < 2 || steps.iter().any(|step| matches!(step, Step::Index(_))) {
            return None;
        }
        let label = Label::of(name);
        let mut labelled = Vec::new();
        for occurrence in candidates.iter().take(LABELLED) {
            if let Some(words) = label.distance(self.context, occurrence.span.start) {
                labelled.push((occurrence, (self.is_taken(occurrence), words, !occurrence.exact)));
            }
        }
        let (best, _) = *labelled.iter().min_by_key(|(_, cost)| *cost)?;
        self.give(field, best).others = labelled.len() - 1;
        Some(best)
    }

    /// The occurrence of `field` that has the most `siblings` near it; of equal ones, the next from `after` on.
    fn anchor(&self, field: usize, siblings: &[usize], window: &Range<usize>, after: usize) -> Option<&'p Occurrence> {
        let candidates = self.candidates(field, window);
        if candidates.len() < 2 {
            return candidates.first();
        }
        let others = || {
            siblings
                .iter()
                .filter(|sibling| **sibling != field)
                .take(SIBLINGS)
                .map(|sibling| self.candidates(*sibling, window))
        };
        let rarest = others().next().unwrap_or_default().iter().take(NEAREST);
        let by_rarest = rarest.flat_map(|sibling| around(candidates, sibling.span.start, 1));
        let next = &candidates[candidates.partition_point(|occurrence| occurrence.span.start < after)..];
        next.iter().take(NEAREST).chain(candidates.iter().take(NEAREST)).chain(by_rarest).min_by_key(|occurrence| {
            let distance = |other| {
                around(other, occurrence.span.start, 1).iter().map(|near| near.unit.abs_diff(occurrence.unit)).min()
            };
            let (apart, far) = others().filter_map(distance).fold((0, 0), |(apart, far), units| {
                (apart + usize::from(units > 0), far + usize::from(units > SPREAD))
            });
            AnchorCost {
                is_taken: self.is_taken(occurrence),
                far_siblings: far,
                siblings_in_other_units: apart,
                is_inexact: !occurrence.exact,
                goes_back: occurrence.span.start < after,
                start: occurrence.span.start,
            }
        })
    }
}
