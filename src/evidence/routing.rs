//! Whether a document still needs a person.

use foldhash::HashSet;
use strum::IntoStaticStr;

use super::alignment::Alignment;
use super::labelled::Labelled;
use super::node::{NodeBuilder, Purpose};
use crate::base::json::Json;
use crate::base::problem::Code;
use crate::reply::check::{Answer, Doubt};

/// Where a document of a run stands. It is the `status` of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// Nothing in it is to be checked.
    Accepted,
    /// Its label leaves nothing to check.
    Reviewed,
    /// A person has yet to check something in it.
    Pending,
    /// It has no value, and nobody has given it one.
    Refused,
}

/// `result` is None for a refusal. The value is the one that may be used.
pub fn standing<'v>(
    result: Option<&'v Answer<'v>>,
    label: Option<&'v Labelled<'v>>,
) -> (Standing, Option<&'v Json<'v>>) {
    match (result.filter(|result| result.calls.is_none()), label) {
        (Some(result), Some(label)) if label.check_source(result).is_err() => (Standing::Pending, None),
        (_, Some(label)) if label.checked.is_none() => (Standing::Reviewed, Some(&label.label)),
        (None, _) => (Standing::Refused, None),
        (Some(result), _) if is_unwitnessed(result) => (Standing::Pending, None),
        (Some(result), None) if to_check(result).is_empty() => (Standing::Accepted, Some(&result.value)),
        (Some(result), Some(label)) if leaves_nothing(result, label) => (Standing::Reviewed, Some(&label.label)),
        (Some(_), _) => (Standing::Pending, None),
    }
}

/// A scan without words that one model has read. It has no doubts only because nothing could have raised one.
fn is_unwitnessed(result: &Answer<'_>) -> bool {
    let lacks_words =
        result.grounding.is_none() && result.warnings().iter().any(|note| note.code == Code::NothingToGround);
    lacks_words && result.voters.len() < 2 && result.confidence.is_none() && result.to_check.is_none()
}

fn leaves_nothing(result: &Answer<'_>, label: &Labelled<'_>) -> bool {
    with_alignment(result, label, |alignment| {
        to_check(result).iter().all(|doubt| alignment.settles(doubt)) && alignment.unchecked_differences().is_empty()
    })
}

/// Those in `to_check`, or without that all.
fn to_check(result: &Answer<'_>) -> Vec<Doubt> {
    let Some(pointers) = &result.to_check else { return result.doubts().to_vec() };
    let mut without_doubt: HashSet<_> = pointers.iter().collect();
    let mut doubts: Vec<_> =
        result.doubts().iter().filter(|doubt| without_doubt.contains(&doubt.pointer)).cloned().collect();
    doubts.iter().for_each(|doubt| _ = without_doubt.remove(&doubt.pointer));
    let bare: Vec<_> =
        without_doubt.into_iter().map(|pointer| Doubt { pointer: pointer.clone(), ..Doubt::default() }).collect();
    doubts.extend(bare);
    doubts
}

pub fn with_alignment<T>(result: &Answer<'_>, label: &Labelled<'_>, work: impl FnOnce(&Alignment<'_>) -> T) -> T {
    let [value, labelled] =
        [&result.value, &label.label].map(|value| NodeBuilder::new(None, Purpose::Score).of_value(value));
    work(&Alignment::new(&value, result.doubts(), &labelled, label.checked.as_deref()))
}
