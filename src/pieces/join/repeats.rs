//! Equal items at different places. In a list of sales each counts, and in a list of lenders they are one.
//!
//! The schema can say which, with `uniqueItems` or `x-key`. Else the answers may show it. Else an item with a number or a date
//! stays and is doubted, and to take others as one is a guess.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::item::{JoinedItem, own_fields};
use crate::base::path::Link;
use crate::base::problem::shown;
use crate::base::work;
use crate::evidence::node::Node;
use crate::reply::check::Reason;
use crate::schema::plan::Array;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Repeats {
    Count,
    AreOne,
    Unknown,
}

/// How many pieces show each.
struct Signs {
    /// It lists an item twice.
    count: usize,
    /// It lists once what it states twice.
    are_one: usize,
}

/// The items so far that are equal to each other.
#[derive(Default)]
struct Equals {
    kept: Vec<usize>,
    /// How many each piece has given.
    given: HashMap<usize, usize>,
}

/// Takes out the items that only repeat another. Returns a message if that was a guess.
pub fn settle<'a>(
    items: &mut Vec<JoinedItem<'a>>,
    array: Option<&Array<'a>>,
    lists: &[&'a Node<'a>],
) -> Option<String> {
    if let Some(array) = array.filter(|array| !array.key.is_empty()) {
        unite_by_key(items, &array.key);
        return None;
    }
    let (declared, signs) = (array.and_then(|array| array.unique), Signs::of(lists));
    let (mut kept, mut guess) = (Vec::<JoinedItem<'a>>::with_capacity(items.len()), None);
    let mut by_digest = HashMap::<u64, Vec<Equals>>::default();
    for mut item in items.drain(..) {
        work::charge(30);
        let reading = item.fullest();
        // Of a group in several parts no one reading has all.
        if reading.digest == 0
            || item.readings.len() > 1
                && item.has_rows()
                && item.readings.iter().any(|other| other.digest != reading.digest)
        {
            kept.push(item);
            continue;
        }
        let digest = item.inherited.iter().fold(reading.digest, |sum, member| sum.wrapping_add(member.digest));
        let alike = by_digest.entry(digest).or_default();
        let equals = match alike.iter().position(|equals| kept[equals.kept[0]].agrees_with(reading)) {
            Some(position) => &mut alike[position],
            None => alike.push_mut(Equals::default()),
        };
        let mut occurrence = 0;
        for reading in &item.readings {
            let given = equals.given.entry(reading.witness).or_default();
            *given += 1;
            occurrence = occurrence.max(*given);
        }
        // Unless the schema says otherwise, what one piece lists twice stays twice.
        if let Some(twin) = equals.kept.get(if declared == Some(true) { 0 } else { occurrence - 1 }).copied() {
            let has_figure = has_figure(reading);
            let repeats = match declared {
                Some(true) => Repeats::AreOne,
                _ if item.may_be_in_overlap => Repeats::Unknown,
                Some(false) => Repeats::Count,
                None => signs.verdict(reading, kept[twin].fullest(), has_figure),
            };
            item.is_repeated = repeats == Repeats::Unknown && has_figure;
            if repeats == Repeats::Unknown && !has_figure {
                guess.get_or_insert_with(|| merged(&item));
            }
            if repeats != Repeats::Count && !item.is_repeated {
                if kept[twin].place.is_none() && item.place.is_some() {
                    kept[twin] = item;
                }
                continue;
            }
        }
        equals.kept.push(kept.len());
        kept.push(item);
    }
    *items = kept;
    if declared != Some(false) && signs.count == 0 {
        doubt_namesakes(items);
    }
    guess
}

fn merged(item: &JoinedItem<'_>) -> String {
    let reading = item.fullest();
    let value = shown(own_fields(reading).first().unwrap_or(&reading).value);
    let advice = if item.may_be_in_overlap {
        "Set \"uniqueItems\": true if they are one. If each counts, give it a field that is copied from the source."
    } else {
        "Set \"uniqueItems\": true if they are one, and false if each counts."
    };
    format!("Equal items of different pieces were taken as one, first {value} of piece {}. {advice}", reading.witness)
}

/// A number or a date, also one written as text, such as "EUR 4.50". With two words or more it is a name that has a digit.
pub fn has_figure<'a>(item: &'a Node<'a>) -> bool {
    let mut has_figure = false;
    item.for_each_scalar(&mut |scalar| {
        let text = scalar.value.as_str().unwrap_or_default();
        let words = text.split_whitespace().filter(|word| word.chars().all(char::is_alphabetic));
        has_figure |= scalar.value.as_number().is_some() || text.contains(char::is_numeric) && words.count() < 2;
    });
    has_figure
}

fn is_restated<'a>(item: &'a Node<'a>) -> bool {
    let mut is_restated = false;
    for field in own_fields(item) {
        is_restated |= field.found().is_some_and(|found| found.is_restated);
    }
    is_restated
}

impl Signs {
    fn of<'a>(lists: &[&'a Node<'a>]) -> Self {
        let mut signs = Self { count: 0, are_one: 0 };
        for list in lists {
            work::charge(8 * list.children.len() as u64);
            let mut seen = HashSet::default();
            let mut items = list.children.iter().filter(|item| item.digest != 0 && !item.has_finding(Reason::Repeated));
            if items.any(|item| !seen.insert(item.digest)) {
                signs.count += 1;
            } else if list.children.iter().any(is_restated) {
                signs.are_one += 1;
            }
        }
        signs
    }

    fn verdict<'a>(&self, item: &'a Node<'a>, twin: &'a Node<'a>, has_figure: bool) -> Repeats {
        // A lost sale is worse than a doubled one, and a bare number stands twice in a text by mere chance.
        let may_be_chance = has_figure && item.fields == 1 && !is_restated(item) && !is_restated(twin);
        if self.count > self.are_one || self.count > 0 && has_figure {
            Repeats::Count
        } else if self.are_one > self.count && !may_be_chance {
            Repeats::AreOne
        } else {
            Repeats::Unknown
        }
    }
}

fn unite_by_key<'a>(items: &mut Vec<JoinedItem<'a>>, key: &[&str]) {
    let (mut kept, mut by_key) = (Vec::<JoinedItem<'a>>::new(), HashMap::<Vec<u64>, usize>::default());
    for mut item in items.drain(..) {
        work::charge(20);
        let part = |name: &&str| {
            let members = item
                .readings
                .iter()
                .filter_map(|reading| reading.member(Link::Name(name)))
                .chain(item.inherited.iter().copied());
            let stated = members.filter(|member| member.link == Link::Name(name) && member.digest != 0);
            stated.max_by_key(|member| member.place().map(|place| place.len())).map_or(0, |member| member.digest)
        };
        let digests: Vec<_> = key.iter().map(part).collect();
        let has_key = digests.iter().any(|digest| *digest != 0);
        match by_key.entry(digests) {
            Entry::Occupied(known) if has_key => {
                item.is_stitched = true;
                kept[*known.get()].absorb(item);
            }
            entry => {
                entry.or_insert(kept.len());
                kept.push(item);
            }
        }
    }
    *items = kept;
}

/// Two pieces may each know a part of one item: `{"name": "Ida", "city": null}` and `{"name": "Ida", "city": "Oslo"}`.
fn doubt_namesakes(items: &mut [JoinedItem<'_>]) {
    let mut by_name = HashMap::<u64, usize>::default();
    for position in 0..items.len() {
        let reading = items[position].fullest();
        let Some(name) = reading
            .children
            .first()
            .filter(|first| reading.has_members() && first.value.as_str().is_some() && first.fields > 0)
        else {
            continue;
        };
        work::charge(8);
        let Some(namesake) = by_name.insert(name.digest, position).map(|earlier| &items[earlier]) else { continue };
        let other = namesake.fullest();
        if other.witness != reading.witness && other.digest != reading.digest && namesake.agrees_with(reading) {
            items[position].is_repeated = true;
        }
    }
}
