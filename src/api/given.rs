//! The members that list several replies: `pieces`, `answers` and `replies`.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Output;
use crate::base::path::Path;
use crate::base::problem::{Code, Problems, Refusal, cause_of, printable};
use crate::base::work;

/// The objects in the array `member`. `form` shows one, for messages.
pub fn items<'t, T: Deserialize<'t>>(member: &str, json: &'t str, form: &str) -> Result<Vec<T>, Refusal> {
    work::scan(2 * json.len());
    let Ok(texts) = serde_json::from_str::<Vec<&RawValue>>(json) else {
        return Err(Refusal::invalid_request(
            member,
            Code::InvalidMember,
            format!("\"{member}\" must be an array of {form}."),
        ));
    };
    let mut items = Vec::new();
    for (index, text) in texts.into_iter().map(RawValue::get).enumerate() {
        work::charge(100);
        let invalid = |path, cause: &str| {
            Refusal::invalid_request(
                path,
                Code::InvalidMember,
                format!("Each of \"{member}\" must be {form}: {}.", printable(cause)),
            )
        };
        let place = Path::from(member).index(index);
        if !text.starts_with('{') {
            return Err(invalid(place, "this is no object"));
        }
        match serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)) {
            Ok(item) => items.push(item),
            Err(error) => {
                let place = match error.path().iter().next() {
                    Some(serde_path_to_error::Segment::Map { key }) => place.name(key),
                    _ => place,
                };
                return Err(invalid(place, &cause_of(error.inner())));
            }
        }
    }
    Ok(items)
}

/// What the item at `place` holds of the model.
pub fn output_in<'t>(
    output: Option<&'t str>,
    response: Option<&'t RawValue>,
    place: Path,
) -> Result<Output<'t>, Refusal> {
    match (output, response) {
        (Some(text), None) => Ok(Output::Text(text)),
        (None, Some(response)) => Ok(Output::Response(response.get())),
        _ => {
            let msg =
                "This needs the model's text as \"output\" or the provider's reply as \"response\": one of the two.";
            Err(Refusal::invalid_request(place, Code::InvalidMember, msg))
        }
    }
}

/// The first refusal, with the problems of all.
pub(super) fn as_one(refusals: Vec<Refusal>) -> Option<Refusal> {
    let mut refusals = refusals.into_iter();
    let mut first = refusals.next()?;
    let mut problems = Problems::default();
    problems.extend(first.detail.drain(..).chain(refusals.flat_map(|refusal| refusal.detail)));
    Some(Refusal { detail: problems.into_vec(), ..first })
}
