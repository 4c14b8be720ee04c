//! Puts the rows that follow-up requests have found into the answer, each at its place in the order of the source.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::FollowUp;
use crate::base::json::{Json, Object};
use crate::base::path::{Path, Trail};
use crate::base::work;
use crate::evidence::assembly::{Assembly, container};
use crate::evidence::node::{Node, NodeBuilder, NodeKind, Purpose, side_by_side};
use crate::reply::check::{Answer, RepairSource};
use crate::schema::plan::{Kind, Shape, Slot, Walker};

pub struct Merged {
    pub answer: Answer<'static>,
    /// For each follow-up, how many rows it has added, and whether its answer had any that the answer lacked.
    pub added: Vec<usize>,
    pub has_rows: Vec<bool>,
    /// For each item of a list that was merged: the follow-up that gave it, if any did, and its place in that answer.
    pub origins: HashMap<Path, (Option<usize>, Path)>,
}

/// A part of the first answer or of a later one, and where it stands in that.
#[derive(Clone)]
struct Part<'a> {
    node: &'a Node<'a>,
    trail: Trail<'a>,
}

/// An item of the merged list, and the parts of it that later answers have.
struct Entry<'a> {
    first: Part<'a>,
    later: Vec<Part<'a>>,
}

/// The position in the source, and then the order in which they came.
type EntryKey = (usize, usize);

struct Merger<'a> {
    walker: Walker<'a>,
    follow_ups: &'a [(&'a FollowUp, &'a Answer<'static>)],
    assembly: Assembly,
    /// The starts of the places that some row has.
    taken: HashSet<usize>,
    added: Vec<usize>,
    has_rows: Vec<bool>,
    origins: HashMap<Path, (Option<usize>, Path)>,
}

/// The result has yet to be held to the schema.
pub fn merge(walker: Walker<'_>, answer: &Answer<'static>, follow_ups: &[(&FollowUp, &Answer<'static>)]) -> Merged {
    let answers = std::iter::once(answer).chain(follow_ups.iter().map(|(_, answer)| *answer));
    let roots: Vec<_> = answers
        .enumerate()
        .map(|(witness, answer)| NodeBuilder::new(Some(walker), Purpose::Join).of_answer(answer, witness))
        .collect();
    let places = answer.grounding().iter().filter_map(|grounded| grounded.found.as_ref());
    let mut merger = Merger {
        walker,
        follow_ups,
        assembly: Assembly::default(),
        taken: places.map(|found| found.span.bytes().start).collect(),
        added: vec![0; follow_ups.len()],
        has_rows: vec![false; follow_ups.len()],
        origins: HashMap::default(),
    };
    merger.assembly.add_notes(answer, RepairSource::default());
    let trail = Trail::new("output");
    let mut parts = roots.iter().map(|node| Part { node, trail: trail.clone() });
    let entry = parts.next().map(|first| Entry { first, later: parts.collect() });
    let value = entry.map(|entry| merger.part(entry, &trail)).unwrap_or_default();
    let Merger { mut assembly, added, has_rows, origins, .. } = merger;
    for ((_, later), _) in follow_ups.iter().zip(&added).filter(|(_, added)| **added > 0) {
        assembly.add_notes(later, RepairSource::default());
    }
    Merged { answer: Answer { value, callee: answer.callee.clone(), ..assembly.answer }, added, has_rows, origins }
}

impl<'a> Part<'a> {
    fn child(&self, node: &'a Node<'a>) -> Self {
        Self { node, trail: self.trail.step(node.link) }
    }

    /// None for the first answer.
    fn follow_up(&self) -> Option<usize> {
        self.node.witness.checked_sub(1)
    }
}

fn starts_in<'a>(node: &'a Node<'a>) -> Vec<usize> {
    let mut starts = Vec::new();
    node.for_each_scalar(&mut |scalar| starts.extend(scalar.place().map(|place| place.start)));
    starts
}

/// Where an item stands. Its first place may be that of a heading, and its last is its own.
fn position_of<'a>(item: &'a Node<'a>) -> Option<usize> {
    let rows = item.children.iter().filter(|child| child.kind == NodeKind::List).flat_map(|list| &list.children);
    let own = item
        .children
        .iter()
        .filter(|child| child.kind != NodeKind::List)
        .flat_map(starts_in)
        .chain(item.place().map(|place| place.start));
    let mut first_rows = rows.filter(|row| row.is_container()).filter_map(position_of).take(1).peekable();
    if first_rows.peek().is_some() {
        own.chain(first_rows).min()
    } else {
        own.max().or_else(|| starts_in(item).into_iter().min())
    }
}

impl<'a> Merger<'a> {
    fn part(&mut self, Entry { first, later }: Entry<'a>, trail: &Trail<'a>) -> Json<'static> {
        work::charge(10);
        if later.is_empty() || !matches!(first.node.kind, NodeKind::Object | NodeKind::List) {
            let value = self.assembly.take(first.node, trail);
            return if first.follow_up().is_some() { self.without_idle_nulls(first.node.shape, value) } else { value };
        }
        self.assembly.keep_findings(first.node, trail, |_| true);
        if first.node.kind == NodeKind::List {
            return self.list(&first, &later, trail);
        }
        let mut members = Vec::new();
        for member in &first.node.children {
            let of_same_kind = |part: &Part<'a>| {
                Some(part.child(part.node.member(member.link).filter(|own| own.kind == member.kind)?))
            };
            let entry = Entry { first: first.child(member), later: later.iter().filter_map(of_same_kind).collect() };
            members.push((member.link, self.part(entry, &trail.step(member.link))));
        }
        let object = container(members, first.node);
        if first.follow_up().is_some() { self.without_idle_nulls(first.node.shape, object) } else { object }
    }

    fn list(&mut self, first: &Part<'a>, later: &[Part<'a>], trail: &Trail<'a>) -> Json<'static> {
        let names = super::names_of(&Path::from(trail));
        let (mut entries, mut position) = (BTreeMap::<EntryKey, Entry<'a>>::new(), 0);
        let positions: Vec<_> = first.node.children.iter().map(position_of).collect();
        let is_in_source_order = positions.iter().flatten().is_sorted();
        for (item, own) in first.node.children.iter().zip(positions) {
            position = own.filter(|_| is_in_source_order).unwrap_or(position);
            entries.insert((position, entries.len()), Entry { first: first.child(item), later: Vec::new() });
        }
        let mut by_field = HashMap::<u64, Vec<EntryKey>>::default();
        for (key, entry) in &entries {
            fields_of(entry.first.node).for_each(|field| by_field.entry(field.digest).or_default().push(*key));
        }
        let array = first.node.shape.and_then(Shape::as_array);
        let most = array.map_or(usize::MAX, |array| *array.lengths().end());
        let mut digests: HashSet<_> = first.node.children.iter().map(|item| item.digest).collect();
        for item in later.iter().flat_map(|list| list.node.children.iter().map(|item| list.child(item))) {
            let Some(number) = item.follow_up().filter(|number| self.follow_ups[*number].0.names.starts_with(&names))
            else {
                continue;
            };
            let Some(position) = self.new_position(&item, number) else { continue };
            let is_for_inner_list = self.follow_ups[number].0.names != names;
            let host = is_for_inner_list
                .then(|| host_of(&entries, &item, position).or_else(|| namesake_of(&entries, &by_field, &item)));
            if let Some(host) = host.flatten().and_then(|key| entries.get_mut(&key)) {
                host.later.push(item);
                continue;
            }
            let is_repeat = !digests.insert(item.node.digest) && array.is_some_and(|array| array.unique == Some(true));
            self.has_rows[number] |= !is_repeat;
            if !is_repeat && entries.len() < most && self.is_valid(first.node, item.node) {
                self.taken.extend(starts_in(item.node));
                self.added[number] += 1;
                entries.insert((position, entries.len()), Entry { first: item, later: Vec::new() });
            }
        }
        let mut items = Vec::with_capacity(entries.len());
        for entry in entries.into_values() {
            let trail = trail.index(items.len());
            self.origins.insert(Path::from(&trail), (entry.first.follow_up(), Path::from(&entry.first.trail)));
            items.push(self.part(entry, &trail));
        }
        Json::Array(items)
    }

    /// None for an item that stands in none of the passages, or where another item does.
    fn new_position(&mut self, item: &Part<'a>, number: usize) -> Option<usize> {
        let (follow_up, starts) = (self.follow_ups[number].0, starts_in(item.node));
        // A group's own name may stand on the line of a row that it lacked, and so be taken already.
        let is_group = item.node.children.iter().any(|child| child.kind == NodeKind::List && child.fields > 0);
        let names: Vec<_> =
            fields_of(item.node).filter(|_| is_group).filter_map(|field| Some(field.place()?.start)).collect();
        let is_known_name = |start: &usize| names.contains(start) && self.taken.contains(start);
        let shown: Vec<_> =
            starts.iter().copied().filter(|start| follow_up.shows(*start) && !is_known_name(start)).collect();
        // It may be a row whose values the model has worked out, so the passage is not known to hold none.
        let mut lacks_place = starts.is_empty() && item.node.fields > 0;
        item.node.for_each_scalar(&mut |scalar| lacks_place |= scalar.is_missing());
        self.has_rows[number] |= lacks_place;
        let is_new = 2 * shown.iter().filter(|start| !self.taken.contains(start)).count() > shown.len();
        let own = position_of(item.node).filter(|own| follow_up.shows(*own));
        own.or(shown.into_iter().min()).filter(|_| is_new)
    }

    fn is_valid(&self, list: &Node<'a>, item: &Node<'a>) -> bool {
        let value = self.without_idle_nulls(item.shape, item.value.clone().into_owned());
        !has_refused_part(item) && list.item_slot().is_none_or(|slot| self.walker.admits(slot, &value))
    }

    /// The answer to a passage has null for all that it does not state, whatever the schema says.
    fn without_idle_nulls(&self, slot: Option<&'a Shape<'a>>, value: Json<'static>) -> Json<'static> {
        work::charge(4);
        let Some(shape) = slot.map(|slot| self.walker.shape_of(slot, &value)) else { return value };
        match (value, &shape.kind) {
            (Json::Array(items), Kind::Array(array)) => Json::Array(
                items
                    .into_iter()
                    .enumerate()
                    .map(|(index, item)| self.without_idle_nulls(array.slot(index).shape(), item))
                    .collect(),
            ),
            (Json::Object(members), _) => {
                let mut kept = Vec::new();
                for (name, member) in members.into_members() {
                    match self.walker.member(shape, &name) {
                        Slot::Property(property)
                            if member.is_null() && !property.required && !property.shape.nullable => {}
                        slot => kept.push((name, self.without_idle_nulls(slot.shape(), member))),
                    }
                }
                Json::Object(Object::new(kept))
            }
            (Json::Null, Kind::Array(_)) if !shape.nullable => Json::Array(Vec::new()),
            (value, _) => value,
        }
    }
}

fn has_refused_part(node: &Node<'_>) -> bool {
    node.is_refused || node.children.iter().any(has_refused_part)
}

/// The group that some rows belong to: the one that they stand in, unless their own answer puts them under another heading.
fn host_of<'a>(entries: &BTreeMap<EntryKey, Entry<'a>>, group: &Part<'a>, position: usize) -> Option<EntryKey> {
    // A group whose name stands below its rows has ended there.
    let has_ended = |other: &Entry<'a>| {
        let (lists, own): (Vec<_>, Vec<_>) =
            other.first.node.children.iter().partition(|child| child.kind == NodeKind::List);
        let (name, last_row) = (own.into_iter().flat_map(starts_in).min(), lists.into_iter().flat_map(starts_in).max());
        name > last_row && name.is_some_and(|name| name < position)
    };
    let before = entries.range(..=(position, usize::MAX)).next_back().filter(|(_, other)| !has_ended(other));
    let (key, other) = before.or_else(|| entries.range((position, 0)..).next())?;
    agrees(group.node, other.first.node).then_some(*key)
}

/// The only group with the same heading. Its rows may lie among those of other groups.
fn namesake_of<'a>(
    entries: &BTreeMap<EntryKey, Entry<'a>>,
    by_field: &HashMap<u64, Vec<EntryKey>>,
    group: &Part<'a>,
) -> Option<EntryKey> {
    let sharing =
        fields_of(group.node).filter_map(|field| by_field.get(&field.digest)).min_by_key(|keys| keys.len())?;
    let mut namesakes = sharing.iter().filter(|key| agrees(group.node, entries[*key].first.node));
    namesakes.next().filter(|_| namesakes.next().is_none()).copied()
}

fn fields_of<'a>(group: &'a Node<'a>) -> impl Iterator<Item = &'a Node<'a>> {
    group.children.iter().inspect(|_| work::charge(2)).filter(|child| child.kind == NodeKind::Field)
}

/// Whether no field that both state differs.
fn agrees<'a>(ours: &'a Node<'a>, theirs: &'a Node<'a>) -> bool {
    side_by_side(&[Some(ours), Some(theirs)]).iter().all(|member| match member.nodes[..] {
        [Some(ours), Some(theirs)] if ours.kind == NodeKind::Field && theirs.kind == NodeKind::Field => {
            ours.is_same(theirs)
        }
        _ => true,
    })
}
