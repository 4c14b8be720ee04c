//! A review that goes on from an earlier one.

use crate::base::json::Json;
use crate::evidence::labelled::Labelled;
use crate::evidence::node::Node;
use crate::evidence::routing::with_alignment;
use crate::reply::check::Answer;

/// Makes a reply go on from a label that settled only some of it, so that the next label holds that work too.
pub fn resume(reply: &mut Json<'_>, result: Option<&Answer<'_>>, label: &Labelled<'_>) {
    let mut members = vec![("value", label.label.clone().into_owned())];
    members.push((
        "checked",
        Json::Array(label.checked.iter().flatten().map(|pointer| Json::String(pointer.clone().into())).collect()),
    ));
    if let Some(result) = result {
        with_alignment(result, label, |alignment| {
            let moved = |pointer: &str| Some(Json::String(alignment.at(pointer).pointer?.into()));
            let entry_moved = |entry: &Json<'_>| {
                let mut entry = entry.clone().into_owned();
                *entry.at_mut("/pointer")? = moved(entry.text("pointer")?)?;
                Some(entry)
            };
            let is_unchanged = |entry: &&Json<'_>| {
                entry
                    .text("pointer")
                    .map(|pointer| alignment.at(pointer))
                    .is_some_and(|own| own.value.map(|node| node.value) == own.label.map(|node| node.value))
            };
            let open = reply.list("doubts").iter().zip(result.doubts()).filter(|(_, doubt)| !alignment.settles(doubt));
            let mut doubts: Vec<_> = open.filter_map(|(entry, _)| entry_moved(entry)).collect();
            let differences = alignment.unchecked_differences();
            doubts.extend(differences.iter().map(|(pointer, value)| disputed_by_run(pointer, *value)));
            members.push(("doubts", Json::Array(doubts)));
            members.push((
                "grounding",
                Json::Array(reply.list("grounding").iter().filter(is_unchanged).filter_map(entry_moved).collect()),
            ));
            members.extend(result.to_check.as_ref().map(|pointers| {
                let differing = differences.iter().map(|(pointer, _)| Json::String((*pointer).to_owned().into()));
                (
                    "to_check",
                    Json::Array(pointers.iter().filter_map(|pointer| moved(pointer)).chain(differing).collect()),
                )
            }));
        });
    }
    members.extend(reply.get("error").map(|error| ("error", error.clone().into_owned())));
    *reply = Json::object(members);
}

/// The label's value and the run's are two answers that differ.
fn disputed_by_run(pointer: &str, value: Option<&Node<'_>>) -> Json<'static> {
    let value = value.map(|node| node.value.clone().into_owned()).unwrap_or_default();
    let rival = Json::object([("value", value), ("answers", Json::Array(vec![Json::integer(0)]))]);
    Json::object([
        ("pointer", Json::String(pointer.to_owned().into())),
        ("doubt", Json::Number("0.5".into())),
        ("reasons", Json::Array(vec!["disputed".into()])),
        ("rivals", Json::Array(vec![rival])),
    ])
}
