//! The rules for what a caller passes to `fill` for their own client.

use crate::base::json::{Json, Object, Style};
use crate::base::problem::{likely_meant, listed, quoted};
use crate::base::work;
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

/// `names` are those of the settings. `in_config` are those inside Gemini's `config`.
pub fn check_client_settings(names: &[String], in_config: &[String]) -> Result<(), String> {
    if let Some(taken) = names.iter().chain(in_config).find(|name| PROMPTS.contains(&name.as_str())) {
        return Err(format!(
            "fillplan writes `{taken}` itself. Pass your own words as `instructions`, and your own turns as the `messages` of `fill`."
        ));
    }
    for name in names.iter().filter(|name| !LOOKALIKES.contains(&name.as_str())) {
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

/// Refuses a client that would fail on every request. `module` is where its method is defined, and `host` whom it calls.
pub fn check_client(target: &str, module: &str, host: &str) -> Result<(), String> {
    let Ok(target) = target.parse::<Target>() else { return Ok(()) };
    let known = CLIENTS.iter().find(|(start, _)| module.starts_with(start)).map(|(_, targets)| *targets);
    // It takes OpenAI's client, but no schema.
    let fitting =
        if host == "api.deepseek.com" && target == Target::OpenAi { Some(&[Target::DeepSeek][..]) } else { known };
    match fitting {
        Some(targets) if !targets.contains(&target) => {
            let names = listed(targets.iter().map(|target| format!("target=\"{}\"", <&str>::from(target))));
            Err(format!(
                "This client does not take the requests of target=\"{}\". Pass {}.",
                <&str>::from(target),
                names.replace(", ", " or ")
            ))
        }
        _ => Ok(()),
    }
}

/// The same text for settings that get the same answers, whatever their order.
pub fn model_in(settings: &str) -> String {
    work::with_room(|| match parse::member("settings", settings) {
        Ok(Json::Object(members)) => {
            let kept = members.into_members().into_iter().filter(|(name, _)| !TRANSPORT.contains(&name.as_ref()));
            Json::Object(Object::new(kept.collect())).to_text(Style::Sorted)
        }
        _ => settings.to_owned(),
    })
}
