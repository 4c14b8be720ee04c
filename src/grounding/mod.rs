//! Finds where each extracted value stands in the source text: first all its occurrences, then the one
//! among the other values of its object.

mod contents;
mod dates;
mod folded;
mod gaps;
mod letters;
mod markup;
mod months;
mod near;
mod needles;
mod number_words;
mod numbers;
mod numerals;
mod occurrences;
mod placement;
mod rows;
mod scales;
mod source;
mod strings;
mod targets;

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;
use strum::{EnumString, VariantNames};

pub use contents::{Contents, Token};
pub use source::{Source, ends_sentence};

use crate::base::json::Json;
use crate::base::path::Path;
use crate::base::problem::shorten;
use crate::base::{limits, work};
use crate::schema::plan::Walker;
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

/// One extracted value, and where it was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grounded {
    pub(crate) loc: Path,
    pub(crate) found: Option<Found>,
    /// For a missing string, the passage that it almost is.
    pub(crate) near: Option<Near>,
}

impl Grounded {
    /// `exact`, `normalized` or `missing`.
    pub fn status(&self) -> &'static str {
        self.found.as_ref().map_or("missing", |found| if found.exact { "exact" } else { "normalized" })
    }

    /// The start and the end of its span or its near passage.
    pub(crate) fn offsets_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let spans =
            self.found.iter_mut().map(|found| &mut found.span).chain(self.near.iter_mut().map(|near| &mut near.span));
        spans.flat_map(|span| [&mut span.start, &mut span.end])
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub exact: bool,
    /// In bytes while searching; in code points in the result.
    pub span: Range<usize>,
    /// It occurs only among the values of other items of its array.
    pub is_out_of_place: bool,
}

#[derive(Clone, Debug)]
pub struct Near {
    pub span: Range<usize>,
    /// The passage, short enough for a message.
    pub excerpt: String,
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

pub fn ground<'v>(walker: Walker<'_>, value: &'v Json<'v>, source: &Source<'_>) -> Vec<Grounded> {
    let collected = targets::collect(walker, value);
    let occurrences = occurrences::search(&collected.values, source);
    let found = placement::place(&collected, &occurrences, source.text);
    let near = near_passages(&collected, |id| occurrences[id].is_empty(), source);
    let targets = collected.targets.into_iter().zip(found);
    let mut grounded: Vec<_> = targets
        .map(|(target, found)| Grounded { loc: target.loc, found, near: near.get(&target.value).cloned() })
        .collect();
    count_code_points(&mut grounded, source.text);
    grounded
}

/// By the value's index.
fn near_passages(
    collected: &Collected<'_>,
    is_missing: impl Fn(usize) -> bool,
    source: &Source<'_>,
) -> HashMap<usize, Near> {
    let missing =
        collected.values.iter().enumerate().filter(|(id, sought)| matches!(sought, Sought::Text(_)) && is_missing(*id));
    let (ids, texts): (Vec<_>, Vec<_>) = missing.map(|(id, sought)| (id, sought.written())).unzip();
    let near = |span: Range<usize>| {
        let head = source.text[span.clone()].chars().take(limits::NEAR_CHARS + 1).collect();
        Near { span, excerpt: shorten(head, limits::NEAR_CHARS) }
    };
    ids.into_iter().zip(near::passages(source, &texts)).filter_map(|(id, span)| Some((id, near(span?)))).collect()
}

fn count_code_points(grounded: &mut [Grounded], context: &str) {
    work::charge(context.len() as u64 / 128);
    let mut offsets: Vec<_> = grounded.iter_mut().flat_map(Grounded::offsets_mut).collect();
    offsets.sort_unstable();
    let (mut bytes, mut code_points) = (0, 0);
    for offset in offsets {
        code_points += context[bytes..*offset].chars().count();
        bytes = std::mem::replace(offset, code_points);
    }
}
