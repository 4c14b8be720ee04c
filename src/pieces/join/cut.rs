//! An item that runs over a cut, so that each piece gives a part of it and no place is in both.
//!
//! ```text
//! piece 0   {"order": "A1", "lines": [oak]}
//! piece 1   {"order": null, "lines": [elm]}, {"order": "A1", "lines": [ash]}, {"order": "A2", "lines": [fir]}
//! ```
//!
//! The first group of piece 1 lacks its heading, and the second repeats it, as a new page does. Both go on with A1.

use foldhash::{HashMap, HashSet};

use super::item::{JoinedItem, has_rows, own_fields};
use super::list::Merge;
use super::repeats::has_figure;
use crate::evidence::node::{Node, NodeKind};
use crate::pieces::split::{TextBoundary, boundary};
use crate::schema::plan::Array;

enum Continuation {
    Yes,
    /// Under the same heading again, as on a new page. But three receipts of one shop look so too.
    ByHeading,
    No,
    /// The source leaves it open.
    Unknown,
}

/// `lists` are all the readings of the list.
pub fn stitch<'a>(merge: &mut Merge<'_, 'a>, lists: &[&'a Node<'a>]) {
    let Some(first) = merge.new.first() else { return };
    let start = first.as_ref().and_then(|item| item.place.as_ref()).map_or(usize::MAX, |place| place.start);
    let stands_before = |item: &JoinedItem<'_>| item.place.as_ref().is_none_or(|place| place.start <= start);
    let Some(mut previous) = merge.earlier.iter().rposition(stands_before) else { return };
    for new in 0..merge.new.len() {
        if let Some(item) = &merge.new[new] {
            let (last, reading) = (&merge.earlier[previous], item.readings[0]);
            let continuation = if last.has_rows() || has_rows(reading) {
                of_group(last, item, lists)
            } else if new == 0 && !last.is_given_by(merge.piece) {
                of_row(merge, last, item, lists)
            } else {
                Continuation::No
            };
            match continuation {
                Continuation::Yes => {}
                Continuation::ByHeading => merge.earlier[previous].has_restated_heading = true,
                Continuation::No => return,
                Continuation::Unknown => return merge.clashes.push([last.readings[0], reading]),
            }
            merge.unite(new, previous);
            merge.earlier[previous].is_stitched = true;
        }
        previous = merge.homes[new].unwrap_or(previous);
        // Only a piece that saw no heading could not know that the next group is the same one.
        let reading = merge.earlier[previous].readings.last();
        if reading.is_none_or(|reading| !has_rows(reading) || !heading_of(reading).is_empty()) {
            return;
        }
    }
}

/// Doubts the groups that were joined for their equal headings alone, unless the heading shows that they are one.
pub fn doubt_equal_headings<'a>(items: &mut [JoinedItem<'a>], array: Option<&Array<'a>>) {
    if !items.iter().any(|item| item.has_restated_heading) {
        return;
    }
    let mut groups_with = HashMap::<u64, usize>::default();
    for item in items.iter() {
        let digests: HashSet<_> =
            item.readings.iter().flat_map(|reading| heading_of(reading)).map(|field| field.digest).collect();
        digests.into_iter().for_each(|digest| *groups_with.entry(digest).or_default() += 1);
    }
    let (has_others, unique) = (items.len() > 1, array.and_then(|array| array.unique));
    let is_declared_one = unique == Some(true) || array.is_some_and(|array| !array.key.is_empty());
    for item in items.iter_mut().filter(|item| item.has_restated_heading && !is_declared_one) {
        // A name tells a group from the others only if there are others. A number of its own does so in any case.
        let identifies = |field: &&'a Node<'a>| groups_with[&field.digest] == 1 && (has_others || has_figure(field));
        let is_identified = item.readings.iter().any(|reading| heading_of(reading).iter().any(identifies));
        // A part with a total below its rows had ended.
        let has_footer = |reading: &&'a Node<'a>| {
            own_fields(reading).iter().filter(|field| field.place().is_some()).count() > heading_of(reading).len()
        };
        let had_ended = item.readings.iter().filter(|reading| has_footer(reading)).count() > 1;
        item.is_repeated |= !is_identified || had_ended || unique == Some(false);
    }
}

/// A group's own fields that stand before its rows. Those after them, such as a total, are in its last part.
fn heading_of<'a>(group: &'a Node<'a>) -> Vec<&'a Node<'a>> {
    let mut landmarks = Vec::new();
    super::item::add_landmarks(group, false, &mut landmarks);
    let rows_start = landmarks.iter().filter(|landmark| landmark.is_in_rows).map(|landmark| landmark.bytes.start).min();
    let mut fields = own_fields(group);
    fields.retain(|field| field.place().is_some_and(|place| rows_start.is_none_or(|start| place.start < start)));
    fields
}

/// Whether a line such as "Total for Sales" has ended the group: it has a text of its own, and none above its rows.
fn is_named_below(group: &JoinedItem<'_>) -> bool {
    let is_name = |field: &&Node<'_>| field.value.as_str().is_some() && field.place().is_some();
    let has_name = group.readings.iter().any(|reading| own_fields(reading).iter().any(is_name));
    has_name && group.has_rows() && group.readings.iter().all(|reading| heading_of(reading).is_empty())
}

fn stated_columns(item: &JoinedItem<'_>) -> HashSet<u64> {
    item.readings.iter().flat_map(|reading| own_fields(reading)).map(|field| field.column).collect()
}

fn of_group<'a>(last: &JoinedItem<'a>, item: &JoinedItem<'a>, lists: &[&'a Node<'a>]) -> Continuation {
    let reading = item.readings[0];
    let (heading, stated) = (heading_of(reading), stated_columns(last));
    if !last.agrees_with(reading) {
        // Without a heading of its own, the model may have guessed a field such as a status.
        let lacks_heading = has_rows(reading) && own_fields(reading).iter().all(|field| field.place().is_none());
        let had_heading = last.readings.iter().any(|reading| !heading_of(reading).is_empty());
        return if lacks_heading && had_heading { Continuation::Unknown } else { Continuation::No };
    }
    let repeats_heading = heading.iter().any(|field| stated.contains(&field.column));
    if repeats_heading {
        let has_placed_rows = item.landmarks.iter().any(|landmark| landmark.is_in_rows) || !has_rows(reading);
        return if has_placed_rows && !lists.iter().any(|list| has_twin_headings(list)) {
            Continuation::ByHeading
        } else {
            Continuation::No
        };
    }
    if !heading.is_empty() && has_rows(reading) && last.has_rows() {
        return Continuation::No;
    }
    if is_named_below(last) && has_rows(reading) {
        return Continuation::No;
    }
    // Groups that have no field of their own show nowhere where one ends.
    if stated.is_empty()
        && own_fields(reading).is_empty()
        && !lists.iter().flat_map(|list| &list.children).any(|group| !own_fields(group).is_empty())
    {
        return Continuation::Unknown;
    }
    Continuation::Yes
}

/// Whether a piece lists two groups in a row under the same heading, and so shows that an equal heading starts a new one.
fn has_twin_headings<'a>(list: &'a Node<'a>) -> bool {
    let digests = |group| own_fields(group).iter().map(|field| field.digest).collect::<Vec<_>>();
    list.children.windows(2).any(|pair| !digests(&pair[0]).is_empty() && digests(&pair[0]) == digests(&pair[1]))
}

fn of_row<'a>(
    merge: &Merge<'_, 'a>,
    last: &JoinedItem<'a>,
    item: &JoinedItem<'a>,
    lists: &[&'a Node<'a>],
) -> Continuation {
    let (text, reading) = (merge.source.text, item.readings[0]);
    let is_adjacent = last.reach >= merge.bytes.start || text[last.reach..merge.bytes.start].trim().is_empty();
    let was_seen_whole = item.place.as_ref().is_some_and(|place| place.end <= last.reach)
        || last.place.as_ref().is_some_and(|place| place.start >= merge.bytes.start);
    if !is_adjacent || was_seen_whole {
        return Continuation::No;
    }
    // White space at the cut may lie in either piece, or in neither.
    let resumes = text.len() - text[last.reach..].trim_start().len();
    let cut = if text[text[..last.reach].trim_end().len()..resumes].contains(['\n', '\r', '\u{c}']) {
        TextBoundary::Line
    } else {
        boundary(text, resumes)
    };
    let (before, after) = (own_fields(last.fullest()), own_fields(reading));
    if cut < TextBoundary::Clause && last.reach <= merge.bytes.start {
        let ends_at_cut = |field: &&&Node<'_>| {
            field.place().is_some_and(|place| text[place.end..last.reach.max(place.end)].trim().is_empty())
        };
        let goes_on = |head: &&Node<'_>| {
            let may_be_cut = head.value.as_str().is_some() || cut == TextBoundary::Character;
            may_be_cut
                && after
                    .iter()
                    .any(|tail| tail.column == head.column && tail.place().is_some_and(|place| place.start == resumes))
        };
        if before.iter().filter(ends_at_cut).any(goes_on) {
            return Continuation::Unknown;
        }
    }
    let (stated, added) = (stated_columns(last), stated_columns(item));
    let are_halves = reading.kind != NodeKind::Field
        && !stated.is_empty()
        && !added.is_empty()
        && stated.is_disjoint(&added)
        && last.agrees_with(reading);
    if !are_halves {
        return Continuation::No;
    }
    if lacks_required(last.fullest()) || lacks_required(reading) || cut < TextBoundary::Sentence {
        return Continuation::Yes;
    }
    // Each is a valid row by itself. They may be halves only if other rows have fields of both.
    let has_both = |row: &'a Node<'a>| {
        [&stated, &added].iter().all(|half| own_fields(row).iter().any(|field| half.contains(&field.column)))
    };
    if lists.iter().flat_map(|list| &list.children).any(has_both) { Continuation::Unknown } else { Continuation::No }
}

fn lacks_required(row: &Node<'_>) -> bool {
    let properties = row.shape.and_then(|shape| shape.as_object()).map_or(&[][..], |object| &object.properties);
    properties.iter().any(|property| {
        property.required
            && !property.shape.nullable
            && row.value.get(property.name).is_none_or(|member| member.is_null())
    })
}
