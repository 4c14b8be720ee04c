//! `"use": "tools"`: the provider's own tools, and their calls on the way back.

use serde_json::{Value, json};

use crate::support::*;

fn tool(name: &str) -> Value {
    json!({"name": name, "description": format!("Does {name}."), "inputSchema": {"type": "object",
        "properties": {"to": {"type": "string"}, "seats": {"type": "integer"}}, "required": ["to"]}})
}

fn declared(tools: &Value, target: &str) -> Value {
    prepare(
        &json!({"schema": tools, "target": target, "use": "tools", "messages": [{"role": "user", "content": "Go."}]}),
    )
}

fn calling(name: &str, arguments: &str) -> Value {
    json!({"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": name, "arguments": arguments}}]})
}

#[test]
fn each_target_gets_its_own_declaration_and_no_prompt() {
    for (target, place, schema, is_strict) in [
        ("openai", "/tools/1/function", "/parameters", true),
        ("openai-responses", "/tools/1", "/parameters", true),
        ("anthropic", "/tools/1", "/input_schema", true),
        ("bedrock", "/toolConfig/tools/1/toolSpec", "/inputSchema/json", true),
        ("gemini", "/tools/0/functionDeclarations/1", "/parametersJsonSchema", false),
        ("ollama", "/tools/1/function", "/parameters", false),
        ("vllm", "/tools/1/function", "/parameters", false),
    ] {
        let prepared = declared(&json!([tool("book"), tool("mail")]), target);
        let mail = prepared["request"].pointer(place).unwrap();
        assert_eq!((&mail["name"], &mail["description"]), (&json!("mail"), &json!("Does mail.")), "{target}");
        assert_eq!(mail.pointer(schema).unwrap()["properties"]["to"]["type"], "string");
        assert_eq!(mail["strict"] == true, is_strict, "{target}");
        assert_eq!(prepared["warnings"] == json!([]), is_strict || target == "gemini");
        assert!(!prepared.to_string().contains("Fill in"));
    }
}

#[test]
fn a_tool_past_the_providers_limits_is_sent_as_it_is_with_a_warning() {
    let tools: Value = (0..21).map(|n| tool(&format!("t{n}"))).collect();
    let prepared = declared(&tools, "anthropic");
    let last = &prepared["request"]["tools"][20];
    assert_eq!((last.get("strict"), &last["input_schema"]), (None, &tools[20]["inputSchema"]));
    assert_eq!(each(&prepared["warnings"], "code"), ["unconstrained"]);
}

#[test]
fn a_providers_own_tool_passes_through() {
    let search = json!({"type": "web_search_20250305", "name": "web_search"});
    assert_eq!(declared(&json!([tool("book"), search]), "anthropic")["request"]["tools"][1], search);
}

#[test]
fn each_call_is_restored_and_its_name_checked() {
    let back = |tools: Value, name| {
        validate(
            &json!({"schema": tools, "target": "openai", "response": calling(name, r#"{"to": "Oslo", "seats": null}"#)}),
        )
    };
    let restored = back(json!([tool("book"), tool("mail")]), "mail");
    assert_eq!((&restored["value"], &restored["call"]["name"]), (&json!({"to": "Oslo"}), &json!("mail")));
    assert_eq!(refusal(&back(json!([tool("book"), tool("mail")]), "cancel")).1, "unknown_tool");
    assert_eq!(refusal(&back(tool("book"), "cancel")).1, "missing_tool_call");
}

#[test]
fn a_format_keeps_the_descriptions_and_its_answer_the_name() {
    for tools in [tool("book"), json!([tool("book"), tool("mail")])] {
        assert!(prepare(&json!({"schema": tools, "target": "vllm"})).to_string().contains("Does book."));
    }
    let output = r#"{"value": {"name": "mail", "arguments": {"to": "Ida", "seats": null}}}"#;
    let restored = validate(&json!({"schema": [tool("book"), tool("mail")], "target": "openai", "output": output}));
    assert_eq!(restored["value"], json!({"name": "mail", "arguments": {"to": "Ida"}}));
}

#[test]
fn too_many_tools_are_refused() {
    let tools: Value = (0..2001).map(|n| json!({"name": format!("t{n}")})).collect();
    assert_eq!(refusal(&validate(&json!({"schema": tools, "output": "{}"}))), ("invalid_schema", "too_many_tools"));
}
