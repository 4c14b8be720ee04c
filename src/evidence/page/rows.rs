//! The values of a reply, in the order in which a reviewer should see them.

use std::ops::Range;

use foldhash::HashMap;
use strum::IntoStaticStr;

use crate::base::json::{Json, escape_pointer_step};
use crate::base::work;

/// The gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Concern {
    Missing,
    Near,
    Warned,
    Plain,
}

pub struct Row<'r> {
    pub pointer: String,
    pub value: &'r Json<'r>,
    pub concern: Concern,
    /// Empty if it was not looked for.
    pub status: &'r str,
    /// Its own, or that of the near passage.
    pub span: Option<Range<usize>>,
    pub probability: Option<f64>,
    pub warnings: Vec<&'r str>,
}

/// Also the warnings and problems that are about no one value.
pub fn of<'r>(reply: &'r Json<'r>) -> (Vec<Row<'r>>, Vec<String>) {
    let (mut rows, mut notes) = (Vec::new(), Vec::new());
    add(reply, "", &mut rows, &mut notes);
    for (index, call) in reply.list("calls").iter().enumerate() {
        add(call, &format!("{} {index}: ", call.text("name").unwrap_or_default()), &mut rows, &mut notes);
    }
    let doubt = |row: &Row<'_>| row.probability.unwrap_or(1.0);
    rows.sort_by(|a, b| a.concern.cmp(&b.concern).then(doubt(a).total_cmp(&doubt(b))));
    (rows, notes)
}

/// `label` tells the values of one tool call from those of another.
fn add<'r>(answer: &'r Json<'r>, label: &str, rows: &mut Vec<Row<'r>>, notes: &mut Vec<String>) {
    let by_pointer = |list| -> HashMap<_, _> {
        answer.list(list).iter().filter_map(|one| Some((one.text("pointer")?, one))).collect()
    };
    let (grounding, confidence) = (by_pointer("grounding"), by_pointer("confidence"));
    let mut warnings = HashMap::<String, Vec<&str>>::default();
    let refusals = answer.get("error").map_or(&[][..], |error| error.list("detail"));
    for problem in answer.list("warnings").iter().chain(refusals) {
        let step = |step: &Json<'_>| step.as_str().map_or_else(|| step.to_string(), escape_pointer_step);
        let (place, msg) = (
            problem.list("loc").iter().map(step).collect::<Vec<_>>().join("/"),
            problem.text("msg").unwrap_or_default(),
        );
        let is_leaf = |pointer: &&str| answer.get("value").and_then(|value| value.at(pointer)).is_some_and(is_leaf);
        match place.strip_prefix("output").filter(is_leaf) {
            Some(pointer) => warnings.entry(pointer.to_owned()).or_default().push(msg),
            None => notes.push(format!("{label}{place}: {msg}")),
        }
    }
    let Some(value) = answer.get("value") else { return };
    each_leaf(value, String::new(), &mut |pointer, value| {
        let (grounded, warnings) =
            (grounding.get(pointer.as_str()).copied(), warnings.remove(&pointer).unwrap_or_default());
        let (status, near) = (grounded.and_then(|one| one.text("status")), grounded.and_then(|one| one.get("near")));
        let concern = match status {
            _ if near.is_some() => Concern::Near,
            Some("missing") => Concern::Missing,
            _ if !warnings.is_empty() => Concern::Warned,
            _ => Concern::Plain,
        };
        let span = near.or(grounded).and_then(|one| Some(number(one, "start")?..number(one, "end")?));
        let probability = confidence.get(pointer.as_str()).and_then(|one| number(one, "probability"));
        let (pointer, status) = ([label, &pointer].concat(), status.unwrap_or_default());
        rows.push(Row { pointer, value, concern, status, span, probability, warnings });
    });
}

fn number<N: std::str::FromStr>(object: &Json<'_>, name: &str) -> Option<N> {
    object.get(name)?.as_number()?.parse().ok()
}

fn is_leaf(value: &Json<'_>) -> bool {
    value.children().next().is_none()
}

fn each_leaf<'r>(value: &'r Json<'r>, pointer: String, visit: &mut impl FnMut(String, &'r Json<'r>)) {
    work::charge(100 + pointer.len() as u64);
    if is_leaf(value) {
        return visit(pointer, value);
    }
    for (index, item) in value.as_array().unwrap_or_default().iter().enumerate() {
        each_leaf(item, format!("{pointer}/{index}"), visit);
    }
    for (name, member) in value.members() {
        each_leaf(member, format!("{pointer}/{}", escape_pointer_step(name)), visit);
    }
}
