//! Finds where each extracted value stands in the source text: first all its occurrences, then the one
//! among the other values of its object.

mod contents;
mod dates;
mod folded;
mod loose;
mod number_words;
mod numbers;
mod occurrences;
mod placement;
mod rows;
mod strings;
mod targets;

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;
use strum::{EnumString, VariantNames};

pub use contents::{Contents, Piece};

use crate::json::Json;
use crate::plan::Walker;
use crate::problem::Loc;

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
    pub(crate) loc: Loc,
    pub(crate) found: Option<Found>,
}

impl Grounded {
    /// `exact`, `normalized` or `missing`.
    pub fn status(&self) -> &'static str {
        self.found.as_ref().map_or("missing", |found| if found.exact { "exact" } else { "normalized" })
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

/// The values that a search looks for, by the key that it finds them under.
type Wanted<K> = HashMap<K, Vec<usize>>;

fn wanted<K: Hash + Eq>(keys: impl Iterator<Item = (usize, Option<K>)>) -> Wanted<K> {
    let mut wanted = Wanted::default();
    keys.filter_map(|(id, key)| Some((id, key?))).for_each(|(id, key)| wanted.entry(key).or_default().push(id));
    wanted
}

/// About what it takes to look for a few values in this source.
pub fn usual_steps(context: &str) -> u64 {
    4 * context.len() as u64
}

pub fn ground<'v>(walker: Walker<'_>, value: &'v Json<'v>, context: &str) -> Vec<Grounded> {
    let collected = targets::collect(walker, value);
    let occurrences = occurrences::search(&collected.values, context);
    let found = placement::place(&collected, &occurrences, context);
    let mut grounded: Vec<_> =
        collected.targets.into_iter().zip(found).map(|(target, found)| Grounded { loc: target.loc, found }).collect();
    count_code_points(&mut grounded, context);
    grounded
}

fn count_code_points(grounded: &mut [Grounded], context: &str) {
    let spans = grounded.iter_mut().filter_map(|grounded| grounded.found.as_mut());
    let mut offsets: Vec<_> = spans.flat_map(|Found { span, .. }| [&mut span.start, &mut span.end]).collect();
    offsets.sort_unstable();
    let (mut bytes, mut code_points) = (0, 0);
    for offset in offsets {
        code_points += context[bytes..*offset].chars().count();
        bytes = std::mem::replace(offset, code_points);
    }
}
