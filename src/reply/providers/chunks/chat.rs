//! The chunks of OpenAI's chat and legacy completions, and of the servers that follow them.

use super::{CallDelta, Transcript, index_in};
use crate::base::json::Json;
use crate::reply::providers::{openai, set};

pub fn add(transcript: &mut Transcript, chunk: &Json<'_>) -> Option<()> {
    let is_first = |choice: &&Json<'_>| index_in(choice, "index").is_none_or(|index| index == "0");
    let Some(choice) = chunk.get("choices")?.as_array()?.iter().find(is_first) else { return Some(()) };
    let delta = set(choice, &["delta", "message"]).unwrap_or(&Json::Null);
    let stop = openai::stop_of_choice(choice);

    // A stream opens with a role and has one id. But some servers make up an id for each chunk, and give each a role too.
    let has_role = delta.text("role").is_some();
    let is_empty =
        stop.is_none() && delta.text("content").is_none_or(str::is_empty) && openai::calls_in(delta).is_empty();
    let opens = has_role
        && (is_empty
            || !transcript.had_role && (stop.is_none() || delta.text("content").is_some_and(|text| !text.is_empty())));
    if transcript.is_new_reply(chunk.text("id")) && opens {
        transcript.restart();
        transcript.is_new_reply(chunk.text("id"));
    }
    transcript.had_role = has_role;

    let parts = delta.list("content").iter().filter(|part| part.text("type") == Some("text"));
    for text in
        [choice.text("text"), delta.text("content")].into_iter().chain(parts.map(|part| part.text("text"))).flatten()
    {
        transcript.add_text(text);
    }
    transcript.refusal.push_str(delta.text("refusal").unwrap_or_default());
    transcript.has_reasoning |= openai::has_reasoning(delta);
    for call in openai::calls_in(delta).iter().chain(set(delta, &["function_call"])) {
        add_to_call(transcript, call);
    }
    transcript.tokens.append(&mut openai::tokens_of(choice));
    if let Some(stop) = stop {
        transcript.end_with(stop);
    }
    Some(())
}

/// LangChain's chunks of a call have this form too.
pub fn add_to_call(transcript: &mut Transcript, call: &Json<'_>) {
    let tool = set(call, &["function", "custom"]).unwrap_or(call);
    let [id, name] = [call.text("id"), tool.text("name")].map(|text| text.filter(|text| !text.is_empty()));
    let arguments = match set(tool, &["arguments", "input", "args"]) {
        Some(Json::String(part)) => part.to_string(),
        Some(parsed) => parsed.to_string(),
        None => String::new(),
    };
    transcript.add_to_call(&CallDelta { index: index_in(call, "index"), id, name, arguments: &arguments });
}
