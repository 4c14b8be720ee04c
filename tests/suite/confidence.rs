//! A value's confidence is the probability of its own tokens.

use serde_json::{Value, json};

use crate::support::*;

/// `marked` has `|` between tokens, and `~` in front of each that had a probability of a half.
fn reply(marked: &str) -> Value {
    let token = |token: &str| json!({"token": token.trim_start_matches('~'), "logprob": if token.starts_with('~') { 0.5f64.ln() } else { 0.0 }});
    let logprobs = json!({"content": marked.split('|').map(token).collect::<Vec<_>>()});
    json!({"choices": [{"message": {"content": marked.replace(['|', '~'], "")}, "finish_reason": "stop", "logprobs": logprobs}]})
}

fn confidence(request: Value) -> String {
    let shown =
        |one: &Value| format!("{} {:.3}", one["pointer"].as_str().unwrap(), one["probability"].as_f64().unwrap());
    items(&validate(&request)["confidence"]).iter().map(shown).collect::<Vec<_>>().join(", ")
}

#[test]
fn keys_prose_and_other_values_do_not_count() {
    let response = reply(r#"~Sure: |{"|~a/b|":|~ "|Ida|~ Berg|",| 'n'|: [|~1|, |1|,|~ None|], "e": [],}"#);
    assert_eq!(confidence(json!({"response": response})), "/a~1b 0.500, /n/0 0.500, /n/1 1.000, /n/2 0.500");
    assert_eq!(confidence(json!({"response": reply("~4|~2")})), " 0.250");
}

#[test]
fn quotes_count_only_for_an_empty_string() {
    let response = reply(r#"[|~"|a|~",|~ '|b|~',|~ "c|",|~ "|~"]"#);
    assert_eq!(confidence(json!({"response": response})), "/0 1.000, /1 1.000, /2 0.500, /3 0.250");
}

#[test]
fn a_restored_value_keeps_its_tokens() {
    let schema =
        json!({"items": {"properties": {"gone": {"type": "string"}}, "additionalProperties": {"type": "integer"}}});
    let response = reply(
        r#"{"value": [{"gone": |~null|, "entries": [{"key": |~"x"|, "value": |1|}, {"key": "y", "value": |~2|}]}]}"#,
    );
    assert_eq!(
        confidence(json!({"response": response, "schema": schema, "target": "openai"})),
        "/0/x 1.000, /0/y 0.500"
    );
}

#[test]
fn a_token_may_split_a_character_or_belong_to_reasoning() {
    let token = |bytes: &[u8], probability: f64| json!({"token": "?", "bytes": bytes, "logprob": probability.ln()});
    let mut response = reply("[\"é\"]");
    response["choices"][0]["logprobs"]["content"] =
        json!([token(b"<think>no</think>", 0.1), token(b"[\"\xc3", 0.5), token(b"\xa9", 0.5), token(b"\"]", 1.0)]);
    assert_eq!(confidence(json!({"response": response})), "/0 0.250");
}

#[test]
fn tokens_of_another_text_give_no_confidence() {
    let mut response = reply("[|1|]");
    response["choices"][0]["message"]["content"] = "[2]".into();
    let reply = validate(&json!({"response": response}));
    assert_eq!(reply.get("confidence"), None);
    assert_eq!(each(&reply["warnings"], "code"), ["unmatched_tokens"]);
}

#[test]
fn a_token_without_text_counts_for_the_character_that_it_starts() {
    assert_eq!(confidence(json!({"response": reply(r#"["|~|鑫|", "|a|"]"#)})), "/0 0.500, /1 1.000");
}

#[test]
fn a_written_call_counts_only_the_tokens_of_its_arguments() {
    let schema = json!({"name": "save", "parameters": {"type": "object"}});
    let call = r#"{"name": "|save|", "arguments": {"name": "|~Ida|", "n": |1|}}"#;
    assert_eq!(confidence(json!({"response": reply(call), "schema": schema})), "/name 0.500, /n 1.000");

    let response = reply(&format!("[{}]", [call; 1000].join(", ")));
    let all = validate(&json!({"response": response, "schema": schema, "pick": "all"}));
    assert_eq!(all["calls"][999]["confidence"][0], json!({"pointer": "/name", "probability": 0.5}));
}

#[test]
fn a_note_never_refuses() {
    let mut response = reply("[|1|]");
    response["choices"][0]["message"]["content"] = "[2]".into();
    let answer = validate(&json!({"response": response, "warnings": "refuse"}));
    assert_eq!((&answer["value"], each(&answer["warnings"], "code")), (&json!([2]), vec!["unmatched_tokens"]));
}
