//! Finds where each extracted value stands in the source text: first all its occurrences, then the one
//! among the other values of its object.

mod contents;
mod currencies;
mod dates;
mod folded;
mod fractions;
mod gaps;
mod labels;
pub mod layout;
mod ledger;
mod letters;
mod markup;
mod meaning;
mod near;
mod needles;
mod number_words;
mod numbers;
mod numerals;
mod occurrences;
mod omissions;
mod placement;
mod scales;
mod source;
mod strings;
mod targets;
mod times;

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;
use strum::{EnumString, IntoStaticStr, VariantNames};

pub use contents::{Contents, Token};
pub use meaning::{Meaning, ReadAs, digest_of};
pub use omissions::{Omission, OmittedRow, omissions};
pub use source::{Source, ends_sentence};

use crate::base::json::Json;
use crate::base::limits;
use crate::base::path::Path;
use crate::base::problem::shorten;
use crate::base::span::{Offset, Offsets, Ruler, Span};
use crate::schema::plan::Walker;
use placement::{Placed, Placement};
use targets::{Collected, Sought};

/// Whether an extracted value must stand in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Grounding {
    /// No: the answer says which values do.
    Report,
    /// Yes: a grammar lets the model write no other, and an answer with one is refused.
    Require,
}

/// How a value stands in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Letter for letter.
    Exact,
    /// As the same words, number or date, written in another way.
    Normalized,
    /// Not at all.
    Missing,
}

/// One extracted value, and where it was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grounded {
    pub(crate) loc: Path,
    pub(crate) found: Option<Found>,
    /// For a missing string, the passage that it almost is.
    pub(crate) near: Option<Near>,
    /// From 1, where the source has form feeds.
    pub(crate) page: Option<usize>,
}

impl Grounded {
    /// Whether and how it stands in the source.
    pub fn status(&self) -> Status {
        match &self.found {
            Some(Found { exact: true, .. }) => Status::Exact,
            Some(_) => Status::Normalized,
            None => Status::Missing,
        }
    }

    /// The same entry, if the text that was searched starts at `origin` of a longer one.
    pub(crate) fn after(mut self, origin: Offset) -> Self {
        if let Some(found) = &mut self.found {
            found.span = found.span.after(origin);
        }
        if let Some(near) = &mut self.near {
            near.span = near.span.after(origin);
        }
        self
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub exact: bool,
    pub span: Span,
    /// It occurs only among the values of other items of its array.
    pub is_out_of_place: bool,
    /// The other places that fit as well.
    pub others: usize,
    /// Its whole item stands at another place too, which no equal item has taken.
    pub is_restated: bool,
}

#[derive(Clone, Debug)]
pub struct Near {
    pub span: Span,
    /// The passage, short enough for a message.
    pub excerpt: String,
}

/// What the source says of one answer.
pub struct Search {
    /// In the order of the answer.
    pub values: Vec<Grounded>,
    /// The items that the answer has more often than the source.
    pub repeated_items: Vec<Path>,
}

impl Search {
    /// Makes the places count in a longer source, of which `stretch` was searched.
    pub fn move_to(&mut self, stretch: Span) {
        self.values = std::mem::take(&mut self.values).into_iter().map(|value| value.after(stretch.start)).collect();
    }

    /// Makes the places count in the source that the searched text is an excerpt of.
    pub fn trace_back(&mut self, excerpt: &layout::Excerpt, source: &str) {
        let in_source = |value: &Grounded| excerpt.in_source(&value.found.as_ref()?.span.bytes());
        let places: Vec<_> = self.values.iter().map(in_source).collect();
        let ruler = Ruler::new(
            source,
            Offsets::Bytes,
            places.iter().flatten().flat_map(|place| [place.start, place.end]).collect(),
        );
        for (value, place) in self.values.iter_mut().zip(places) {
            let span = place.and_then(|place| ruler.span(&place));
            value.found = value.found.take().zip(span).map(|(found, span)| Found { span, ..found });
            value.near = None;
        }
    }
}

/// The values that a search looks for, by the key that it finds them under.
type SoughtByKey<K> = HashMap<K, Vec<usize>>;

fn wanted<K: Hash + Eq>(keys: impl Iterator<Item = (usize, Option<K>)>) -> SoughtByKey<K> {
    let mut wanted = SoughtByKey::default();
    keys.filter_map(|(id, key)| Some((id, key?))).for_each(|(id, key)| wanted.entry(key).or_default().push(id));
    wanted
}

/// About what it takes to look for a few values in this source.
pub fn usual_steps(context: &str) -> u64 {
    4 * context.len() as u64
}

pub fn ground<'v>(walker: Walker<'_>, value: &'v Json<'v>, source: &Source<'_>) -> Search {
    let collected = targets::collect(walker, value);
    let occurrences = occurrences::search(&collected.values, source);
    let Placed { places, rows, repeated_items } = placement::place(&collected, &occurrences, source);
    let near = near_passages(&collected, &places, &rows, source);

    let ranges = places.iter().flatten().map(|place| &place.occurrence.span).chain(near.values());
    let ruler = Ruler::new(source.text, Offsets::Bytes, ranges.flat_map(|range| [range.start, range.end]).collect());
    let mut values = Vec::with_capacity(places.len());
    for (index, (target, place)) in collected.targets.iter().zip(places).enumerate() {
        let found = place.and_then(|Placement { occurrence, is_out_of_place, others, is_restated }| {
            Some(Found {
                exact: occurrence.exact,
                span: ruler.span(&occurrence.span)?,
                is_out_of_place,
                others,
                is_restated,
            })
        });
        let near = near.get(&index).and_then(|range| {
            let head = source.text[range.clone()].chars().take(limits::NEAR_CHARS + 1).collect();
            Some(Near { span: ruler.span(range)?, excerpt: shorten(head, limits::NEAR_CHARS) })
        });
        values.push(Grounded { loc: target.loc.clone(), found, near, page: None });
    }
    number_pages(&mut values, source.text);
    Search { values, repeated_items }
}

/// By the target's index. `rows` has the stretch of each missing target's row, if it is in one.
fn near_passages(
    collected: &Collected<'_>,
    places: &[Option<Placement<'_>>],
    rows: &HashMap<usize, Range<usize>>,
    source: &Source<'_>,
) -> HashMap<usize, Range<usize>> {
    let (mut indices, mut missing) = (Vec::new(), Vec::new());
    for (index, target) in collected.targets.iter().enumerate() {
        if let (None, Sought::Text(text)) = (&places[index], collected.values[target.value]) {
            indices.push(index);
            missing.push(near::Missing { text, row: rows.get(&index).cloned() });
        }
    }
    indices.into_iter().zip(near::passages(source, &missing)).filter_map(|(index, span)| Some((index, span?))).collect()
}

pub fn number_pages(values: &mut [Grounded], source: &str) {
    let pages = layout::PageEnds::of(source);
    for value in values {
        value.page = value.found.as_ref().and_then(|found| pages.page_at(found.span.bytes().start));
    }
}
