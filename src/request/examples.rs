//! The caller's examples, as turns that the model can imitate.

use super::Form;
use crate::base::json::{Json, Style};
use crate::base::path::Path;
use crate::base::problem::{Code, Problem, Problems, Refusal};
use crate::base::work;
use crate::schema::compile::Compiled;
use crate::syntax::parse;

/// The source and the written answer of each example. `text` is the member `examples`.
pub fn shown(
    text: &str,
    part: &Compiled<'_>,
    form: Form<'_>,
    warnings: &mut Problems,
) -> Result<Vec<(String, String)>, Refusal> {
    let refuse = |what: String| {
        let msg = format!("{what} must be {{\"context\": text, \"value\": answer}}, with no other member.");
        Refusal::invalid_request("examples", Code::InvalidMember, msg)
    };
    let Json::Array(items) = parse::member("examples", text)? else {
        return Err(refuse("\"examples\" must be an array, and each item".to_owned()));
    };
    let show = |(index, item): (usize, &Json<'_>)| {
        work::charge(100);
        // A label from the reviewer's page has an id too.
        let has_no_others = item.members().all(|(name, _)| ["context", "value", "id", "checked"].contains(&name));
        let (Some(context), Some(value), true) = (
            item.text("context").or(item.at("/context/text").and_then(Json::as_str)),
            item.get("value"),
            has_no_others,
        ) else {
            return Err(refuse(format!("Item {index} of \"examples\"")));
        };
        let written = form.written(value);
        let answer = written.to_text(Style::Spaced);
        let place = || Path::from("examples").index(index).name("value");
        warnings.extend(change(part, form, value, written).map(|msg| Problem::new(place(), Code::ExampleChanged, msg)));
        Ok((context.to_owned(), answer))
    };
    items.iter().enumerate().map(show).collect()
}

/// Why a model that imitates `written` would not give `value` back.
fn change(part: &Compiled<'_>, form: Form<'_>, value: &Json<'_>, mut written: Json<'_>) -> Option<&'static str> {
    form.restore(&mut written);
    if !part.accepts(value) {
        return Some("This example does not satisfy the schema, so it teaches the model an answer that is refused.");
    }
    (!has_all_of(&written, value) || !part.accepts(&written))
        .then_some("This example cannot be written whole for this target, as when it has a member that the schema does not declare.")
}

/// Equal, but for nulls that `restored` has in place of absent members.
fn has_all_of(restored: &Json<'_>, value: &Json<'_>) -> bool {
    match (restored, value) {
        (Json::Object(members), Json::Object(wanted)) => {
            members.iter().all(|(name, member)| wanted.has(name) || member.is_null())
                && wanted
                    .iter()
                    .all(|(name, wanted)| members.get(name).is_some_and(|member| has_all_of(member, wanted)))
        }
        (Json::Array(items), Json::Array(wanted)) => {
            items.len() == wanted.len() && items.iter().zip(wanted).all(|(item, wanted)| has_all_of(item, wanted))
        }
        _ => restored == value,
    }
}
