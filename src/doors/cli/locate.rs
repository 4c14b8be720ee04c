//! Finds the text that a `loc` points to.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use serde_json::value::RawValue;

use crate::base::json::unescape_pointer_step;
use crate::base::limits;
use crate::base::path::Step;
use crate::doors::wire::RequestMembers;

/// The span in `text` of the deepest value of `document`, a part of `text`, that the path reaches.
/// Where a step is missing and there is a `$ref`, the path runs on through it.
pub fn span(text: &str, document: &str, path: &[Step]) -> Option<Range<usize>> {
    let root = serde_json::from_str::<&RawValue>(document).ok()?.get();
    let mut reached = root;
    for step in path {
        let step = &match step {
            Step::Name(name) => name.clone(),
            Step::Index(index) => index.to_string(),
        };
        let mut targets =
            std::iter::successors(Some(reached), |schema| referenced(root, schema)).take(limits::REFERENCE_CHAIN);
        let Some(next) = targets.find_map(|schema| child(schema, step)) else { break };
        reached = next;
    }
    let start = reached.as_ptr().addr() - text.as_ptr().addr();
    Some(start..start + reached.len())
}

fn child<'t>(container: &'t str, step: &str) -> Option<&'t str> {
    let item = || Some(serde_json::from_str::<Vec<&RawValue>>(container).ok()?.get(step.parse::<usize>().ok()?)?.get());
    RequestMembers::of_object(container).map_or_else(item, |members| members.text(step))
}

fn referenced<'t>(root: &'t str, schema: &str) -> Option<&'t str> {
    let reference: String = serde_json::from_str(child(schema, "$ref")?).ok()?;
    let pointer = percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy();
    pointer.split('/').skip(1).try_fold(root, |value, step| child(value, &unescape_pointer_step(step)))
}
