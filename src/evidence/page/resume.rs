//! A review that goes on from an earlier one.

use crate::base::json::Json;
use crate::evidence::labelled::Labelled;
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
            members.push(("doubts", Json::Array(open.filter_map(|(entry, _)| entry_moved(entry)).collect())));
            members.push((
                "grounding",
                Json::Array(reply.list("grounding").iter().filter(is_unchanged).filter_map(entry_moved).collect()),
            ));
            members.extend(result.to_check.as_ref().map(|pointers| {
                ("to_check", Json::Array(pointers.iter().filter_map(|pointer| moved(pointer)).collect()))
            }));
        });
    }
    members.extend(reply.get("error").map(|error| ("error", error.clone().into_owned())));
    *reply = Json::object(members);
}
