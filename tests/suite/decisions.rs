//! The target `systemone`.

use serde_json::{Value, json};

use crate::support::*;

fn asked() -> Value {
    let fields = json!({"paid": {"type": "boolean"}, "state": {"enum": ["open", "closed"]}, "stars": {"type": "integer", "minimum": 1, "maximum": 3},
        "total": {"type": "number"}, "tags": {"type": "array", "items": {"enum": ["late", "rush"]}}});
    json!({"target": "systemone", "context": "Net 10, total 12.50", "schema": {"type": "object", "properties": fields, "required": ["paid", "state", "stars", "total", "tags"]}})
}

fn answered(change: impl FnOnce(&mut Value)) -> Value {
    let mut answers = json!({});
    for (name, question) in prepare(&asked())["request"]["questions"].as_object().unwrap() {
        answers[name] = match question["type"].as_str().unwrap() {
            "noul" => json!({"type": "noul", "noul": if name.contains("late") { 0.1 } else { 0.9 }}),
            "score" => json!({"type": "score", "score": 0.9, "probabilities": {"0": 0.55, "1": 0.0, "2": 0.45}}),
            _ => {
                let chosen = question["criteria"].as_object().unwrap().keys().nth(1).unwrap();
                json!({"type": "choice", "choice": chosen, "probabilities": {chosen: 0.9}})
            }
        };
    }
    change(&mut answers);
    let mut request = asked();
    request["response"] = json!({"model": "m", "answers": answers});
    validate(&request)
}

#[test]
fn the_value_is_assembled_from_the_likeliest_answers() {
    let reply = answered(|_| {});
    assert!(
        same(&reply["value"], &json!({"paid": true, "state": "closed", "stars": 1, "total": 12.5, "tags": ["rush"]})),
        "{reply}"
    );
    assert_eq!(reply["doubts"], json!([{"pointer": "/stars", "doubt": 0.45, "reasons": ["unlikely"]}]));
}

#[test]
fn a_lacking_answer_or_an_unknown_option_is_refused() {
    assert_eq!(refusal(&answered(|answers| answers["/paid"] = Value::Null)), ("schema_violation", "missing_property"));
    assert_eq!(
        refusal(&answered(|answers| answers["/state"]["choice"] = "banana".into())),
        ("schema_violation", "not_in_enum")
    );
}

#[test]
fn each_field_that_cannot_be_asked_is_named() {
    let mut request = asked();
    request["schema"]["properties"]["name"] = json!({"type": "string"});
    request["schema"]["properties"]["rows"] = json!({"type": "array", "items": {"type": "number"}});
    let reply = prepare(&request);
    assert_eq!(
        (refusal(&reply).0, each(&reply["error"]["detail"], "code")),
        ("invalid_schema", vec!["not_a_question"; 2])
    );
}

#[test]
fn more_options_than_ollama_takes_get_a_warning() {
    for (options, expected) in [(26, vec![]), (27, vec!["many_questions"])] {
        let schema = object(&json!({"kind": {"enum": (0..options).map(|n| format!("k{n}")).collect::<Vec<_>>()}}));
        let reply = prepare(&json!({"target": "systemone", "context": "k3", "schema": schema}));
        assert_eq!(each(&reply["warnings"], "code"), expected);
    }
}
