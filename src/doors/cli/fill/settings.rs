//! The caller's own members of a batch's requests: from `--model`, `--opinion-model`, `--set` and a document's line.

use crate::api::{Job, Opinion};
use crate::base::json::{Json, Object, Style};
use crate::base::problem::{Code, Refusal};
use crate::doors::cli::Exit;
use crate::doors::cli::args::Fill;
use crate::doors::clients;
use crate::doors::wire::RequestMembers;
use crate::syntax::parse;

pub struct Settings {
    /// An object.
    shared: Json<'static>,
    /// Of the further opinions, in order.
    further_models: Vec<String>,
}

/// `NAME=VALUE`, as an object. A dot in the name leads into an object, and a value that is no JSON is text.
pub fn assignment(text: &str) -> Result<Json<'static>, &'static str> {
    let (names, written) = text
        .split_once('=')
        .filter(|(names, _)| !names.is_empty())
        .ok_or("write NAME=VALUE, such as max_tokens=32000")?;
    let value = parse::member("set", written).unwrap_or_else(|_| written.into());
    Ok(names.trim().rsplit('.').fold(value, |inner, name| Json::object([(name, inner)])).into_owned())
}

fn empty() -> Json<'static> {
    Json::Object(Object::default())
}

/// Takes out of a document's line what is for its requests: `settings`, and the usual members of providers.
pub fn taken_from(members: &mut RequestMembers<'_>) -> Result<Json<'static>, Refusal> {
    let mut own = empty();
    // In a data set, "model" is as often a column of its own.
    let is_setting = |name: &str| name == "settings" || name != "model" && clients::SAMPLING.contains(&name);
    for name in clients::SAMPLING.into_iter().chain(["settings"]).filter(|name| is_setting(name)) {
        let Some(text) = members.given(name) else { continue };
        let value = parse::member(name, text)?.into_owned();
        own = own.merged_with(&if name == "settings" { value } else { Json::object([(name, value)]) });
    }
    members.retain(|name| !is_setting(name));
    let checked = own.as_object().ok_or("\"settings\" must be an object, such as {\"max_tokens\": 32000}.".to_owned());
    checked
        .and_then(|_| clients::check_prompt_is_ours(&own))
        .map_err(|msg| Refusal::invalid_request("settings", Code::InvalidMember, msg))?;
    Ok(own)
}

impl Settings {
    pub fn of(arguments: &Fill) -> Result<Self, Exit> {
        let model = arguments.model.iter().map(|name| Json::object([("model", name.as_str().into())]).into_owned());
        let shared = model.chain(arguments.set.iter().cloned()).fold(empty(), |all, one| all.merged_with(&one));
        clients::check_prompt_is_ours(&shared).map_err(Exit::Usage)?;
        Ok(Self { shared, further_models: arguments.opinion_model.clone() })
    }

    pub fn has_model(&self) -> bool {
        self.shared.get("model").is_some()
    }

    /// Makes them a part of the requests' ids, and returns them for each opinion.
    pub fn apply(&self, job: &mut Job<'_>, own: &Json<'static>) -> Vec<Json<'static>> {
        job.further.resize(job.further.len().max(self.further_models.len()), Opinion::new());
        let first = self.shared.clone().merged_with(own);
        job.model = identity(&first);
        let mut all = vec![first];
        for (position, opinion) in job.further.iter_mut().enumerate() {
            let model = self
                .further_models
                .get(position)
                .map(|name| Json::object([("model", name.as_str().into())]).into_owned());
            let settings = all[0].clone().merged_with(&model.unwrap_or_else(empty));
            opinion.model = Some(identity(&settings));
            all.push(settings);
        }
        all
    }
}

/// The model's name, if nothing else is set.
fn identity(settings: &Json<'_>) -> String {
    let has_others = settings.members().any(|(name, _)| name != "model");
    if has_others { settings.to_text(Style::Sorted) } else { settings.text("model").unwrap_or_default().to_owned() }
}
