//! The rules for what a caller passes to `fill` for their own clients: what is refused, what a further opinion inherits, and
//! who a journal takes to be answering. A package only describes its clients, and sends.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::api::Job;
use crate::base::json::{Json, Object, Style};
use crate::base::problem::{likely_meant, listed, quoted};
use crate::doors::settings::Route;
use crate::request::Target;
use crate::syntax::parse;

/// Members that hold our prompt. The caller's would take its place.
const PROMPTS: [&str; 7] =
    ["contents", "input", "system", "systemInstruction", "system_instruction", "state", "questions"];
/// The packages' own keywords, beside the route's members.
const OF_PACKAGES: [&str; 3] = ["journal", "concurrency", "signal"];
/// Providers' members that are a letter or two from one of ours.
const LOOKALIKES: [&str; 3] = ["options", "format", "user"];
/// Settings that say how a request travels, and not what is answered. A run may resume with others.
const TRANSPORT: [&str; 9] = [
    "timeout",
    "api_key",
    "apiKey",
    "max_retries",
    "maxRetries",
    "num_retries",
    "extra_headers",
    "headers",
    "keep_alive",
];

/// Where a gateway sends a request.
const ADDRESSES: [&str; 4] = ["api_base", "base_url", "baseURL", "client"];

/// Settings that say what is answered, and hold no key, header or address. Only these go from one client to another.
pub const SAMPLING: [&str; 16] = [
    "model",
    "modelId",
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "reasoning",
    "reasoning_effort",
    "thinking",
    "service_tier",
    "inferenceConfig",
    "generationConfig",
    "options",
];

/// The targets whose requests a client's method takes, by the start of its module's name.
const CLIENTS: [(&str, &[Target]); 7] = [
    ("openai.resources.chat.", &[Target::OpenAi, Target::LlamaCpp, Target::Vllm, Target::Sglang, Target::DeepSeek]),
    ("openai.resources.responses.", &[Target::OpenAiResponses]),
    ("anthropic.resources.", &[Target::Anthropic]),
    ("google.genai.models", &[Target::Gemini]),
    ("ollama._client", &[Target::Ollama, Target::SystemOne]),
    ("botocore.client", &[Target::Bedrock]),
    ("typesafe", &[Target::SystemOne]),
];

/// One client, as a package describes it: the first, and then one for each opinion that is listed.
#[derive(Deserialize)]
struct Described<'d> {
    target: Option<String>,
    /// It has a `create` that is not the first one's.
    #[serde(default)]
    is_own: bool,
    /// Where its method is defined, if the language can tell.
    #[serde(default)]
    module: String,
    /// Its base URL, likewise.
    address: Option<String>,
    /// What the caller passed for it.
    #[serde(borrow)]
    settings: &'d RawValue,
    /// What its `create` has been given already, as by Python's `partial`.
    #[serde(borrow)]
    bound: Option<&'d RawValue>,
}

pub struct Client<'d> {
    /// The names of the first client's settings that it gets too.
    pub inherited: Vec<String>,
    /// All that it sends beside our request.
    settings: Json<'d>,
    address: Option<String>,
}

/// From the JSON array that describes them. The error is for a `TypeError`.
pub fn clients(described: &str) -> Result<Vec<Client<'_>>, String> {
    let described: Vec<Described<'_>> =
        serde_json::from_str(described).map_err(|error| format!("A client's settings cannot be read: {error}"))?;
    let Some(first) = described.first() else { return Ok(Vec::new()) };
    let (first_settings, first_target) = (object(Some(first.settings)), first.target.as_deref().unwrap_or("openai"));
    let mut clients = Vec::new();
    for (position, client) in described.iter().enumerate() {
        let (own, bound, target) =
            (object(Some(client.settings)), object(client.bound), client.target.as_deref().unwrap_or(first_target));
        let is_inherited = |name: &&str| {
            // Another kind of server would refuse the first one's settings.
            let may_inherit = position > 0 && target.eq_ignore_ascii_case(first_target) && !own.has(name);
            let is_elsewhere = client.is_own || goes_elsewhere(&first_settings, &own);
            may_inherit
                && !(client.is_own && bound.has(name))
                && (!is_elsewhere || SAMPLING.contains(name) || *name == "stream")
        };
        let inherited: Vec<_> =
            first_settings.members().iter().filter(|(name, _)| is_inherited(&name.as_ref())).cloned().collect();
        let names = inherited.iter().map(|(name, _)| name.to_string()).collect();
        let settings = Json::Object(Object::new([bound.into_members(), inherited, own.into_members()].concat()));
        check_target(target, &client.module, client.address.as_deref().map_or("", host_of))?;
        check_names(&settings)?;
        clients.push(Client { inherited: names, settings, address: client.address.clone() });
    }
    Ok(clients)
}

fn object(text: Option<&RawValue>) -> Object<'_> {
    match text.map(|text| parse::member("settings", text.get())) {
        Some(Ok(Json::Object(members))) => members,
        _ => Object::default(),
    }
}

/// Whether a gateway, such as LiteLLM, sends an opinion to another provider than the first. Unless it is given an address, it goes
/// by the start of the model's name: `anthropic/…`.
fn goes_elsewhere(first: &Object<'_>, own: &Object<'_>) -> bool {
    if ADDRESSES.iter().any(|name| own.has(name) && own.get(name) != first.get(name)) {
        return true;
    }
    let provider = |settings: &Object<'_>| {
        let model = settings.get("model")?.as_str()?;
        // A name without one, such as "gpt-…" or "claude-…", shows its maker by its first word.
        model.split(['/', '-', ':']).next().map(str::to_owned)
    };
    let has_key = first.has("api_key") || first.has("apiKey");
    has_key
        && !ADDRESSES.iter().any(|name| first.has(name))
        && provider(own).is_some_and(|other| Some(other) != provider(first))
}

/// Makes the clients a part of the requests' ids.
pub fn name_in(job: &mut Job<'_>, clients: &[Client<'_>]) {
    let [first, further @ ..] = clients else { return };
    (job.model, job.options.context_tokens) = (first.identity(), first.context_tokens());
    for (opinion, client) in job.further.iter_mut().zip(further) {
        (opinion.model, opinion.context_tokens) = (Some(client.identity()), client.context_tokens());
    }
}

impl Client<'_> {
    /// A name that stands inside the caller's function cannot be seen, and the next model would be served this one's replies.
    pub fn check_for_journal(&self) -> Result<(), String> {
        if ["model", "modelId"].iter().any(|name| self.settings.get(name).is_some_and(|model| !model.is_null())) {
            return Ok(());
        }
        Err("A journal needs the model's name, so that it never serves another model's replies. \
            Pass `model`, also if your own function sets it."
            .to_owned())
    }

    /// The same text for clients that give the same answers, whatever the order of their settings.
    fn identity(&self) -> String {
        let server = self.address.as_deref().map(|address| ("".into(), Json::String(server_of(address).into())));
        let mut members: Vec<_> = server.into_iter().collect();
        for (name, setting) in self.settings.members().filter(|(name, _)| !TRANSPORT.contains(name)) {
            members.extend(without_transport(name, setting).map(|setting| (name.into(), setting)));
        }
        Json::Object(Object::new(members)).to_text(Style::Sorted)
    }

    fn context_tokens(&self) -> Option<usize> {
        self.settings.at("/options/num_ctx").or(self.settings.get("num_ctx"))?.as_number()?.parse().ok()
    }
}

/// Gemini's SDK has its timeout and headers inside `config`.
fn without_transport<'s>(name: &str, setting: &Json<'s>) -> Option<Json<'s>> {
    let ("config", Json::Object(members)) = (name, setting) else { return Some(setting.clone()) };
    let kept = members
        .members()
        .iter()
        .filter(|(name, _)| !matches!(name.as_ref(), "http_options" | "httpOptions" | "abortSignal"));
    Some(Object::new(kept.cloned().collect())).filter(|kept| !kept.is_empty()).map(Json::Object)
}

/// The host, with its port and its path where those say more than the usual.
fn server_of(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let rest = rest.split_once('@').map_or(rest, |(_, rest)| rest).trim_end_matches('/');
    rest.strip_suffix("/v1").unwrap_or(rest)
}

fn host_of(address: &str) -> &str {
    server_of(address).split(['/', ':']).next().unwrap_or_default()
}

pub fn check_prompt_is_ours(settings: &Json<'_>) -> Result<(), String> {
    let in_config = settings.get("config").into_iter().flat_map(Json::members);
    // An SDK's own object of settings has null for each that is unset.
    let mut given = settings.members().chain(in_config).filter(|(_, setting)| !setting.is_null());
    match given.find(|(name, _)| PROMPTS.contains(name) || *name == "messages") {
        Some((taken, _)) => Err(format!(
            "fillplan writes `{taken}` itself. Pass your own words as `instructions`, and your own turns as the `messages` of `fill`."
        )),
        None => Ok(()),
    }
}

fn check_names(settings: &Json<'_>) -> Result<(), String> {
    check_prompt_is_ours(settings)?;
    for (name, _) in settings.members().filter(|(name, _)| !LOOKALIKES.contains(name)) {
        match likely_meant(name, Route::Fill.names().chain(OF_PACKAGES)) {
            Some(meant) if meant == name => {
                return Err(format!(
                    "`{meant}` cannot be set here. Pass it to the call that takes it, for all opinions."
                ));
            }
            Some(meant) => {
                return Err(format!(
                    "{} is unknown. Did you mean `{meant}`? If it is for your client, set it in `create`.",
                    quoted(name)
                ));
            }
            None => {}
        }
    }
    Ok(())
}

/// Refuses a client that would fail on every request.
fn check_target(target: &str, module: &str, host: &str) -> Result<(), String> {
    let Ok(target) = target.parse::<Target>() else { return Ok(()) };
    let known = CLIENTS.iter().find(|(start, _)| module.starts_with(start)).map(|(_, targets)| *targets);
    // It takes OpenAI's client, but no schema.
    let fitting =
        if host == "api.deepseek.com" && target == Target::OpenAi { Some(&[Target::DeepSeek][..]) } else { known };
    let Some(targets) = fitting.filter(|targets| !targets.contains(&target)) else { return Ok(()) };
    let names = listed(targets.iter().map(|target| format!("target=\"{}\"", <&str>::from(target))));
    Err(format!(
        "This client does not take the requests of target=\"{}\". Pass {}.",
        <&str>::from(target),
        names.replace(", ", " or ")
    ))
}
