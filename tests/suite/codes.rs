//! The codes that no other test is about.

use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn assert_has(reply: &Value, code: &str) {
    let problems = reply.get("warnings").unwrap_or(&reply["error"]["detail"]);
    assert!(each(problems, "code").contains(&code), "no {code} in {reply}");
}

#[test]
fn of_a_schema() {
    let holding = |field| json!({"type": "object", "properties": {"a": field}});
    for (code, schema) in [
        ("invalid_keyword", holding(json!({"type": "string", "minLength": -1}))),
        ("invalid_pattern", holding(json!({"type": "string", "pattern": "("}))),
        ("unresolvable_ref", holding(json!({"$ref": "#/$defs/gone"}))),
        ("invalid_extension", holding(json!({"type": "string", "x-generate": "yes"}))),
        ("unsupported_keyword", holding(json!({"type": "string", "not": {}}))),
        ("unsupported_ref", holding(json!({"$ref": "#"}))),
        ("unsupported_type", holding(json!({"type": ["string", "number"]}))),
        ("unsupported_union", holding(json!({"anyOf": [{"type": "string"}, {"type": "number"}]}))),
        ("unsupported_enum", holding(json!({"enum": [[1], 2]}))),
        ("unsupported_format", holding(json!({"type": "string", "format": "ipv4"}))),
        ("nothing_to_decide", holding(json!({"enum": ["only"]}))),
        ("undeclared_property", json!({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["b"]})),
    ] {
        assert_has(&compile(&schema, "strict"), code);
    }
    assert_has(&compile(&json!({"$ref": "#"}), "extended"), "circular_ref");
    let beside_reference = json!({"$schema": "http://json-schema.org/draft-07/schema#",
        "definitions": {"s": {"type": "string"}}, "properties": {"a": {"$ref": "#/definitions/s", "minLength": 1}}});
    assert_has(&compile(&beside_reference, "extended"), "ignored_keyword");
}

#[test]
fn of_a_violation() {
    for (code, schema, output) in [
        ("missing_property", json!({"required": ["a"]}), "{}"),
        ("unexpected_property", json!({"additionalProperties": false}), r#"{"a": 1}"#),
        ("invalid_property_name", json!({"propertyNames": {"maxLength": 1}}), r#"{"ab": 1}"#),
        ("not_in_enum", json!({"enum": [1, 2]}), "3"),
        ("not_a_multiple", json!({"multipleOf": 2}), "3"),
        ("duplicate_items", json!({"uniqueItems": true}), "[1, 1]"),
        ("no_matching_variant", json!({"anyOf": [{"maximum": 1}, {"minimum": 5}]}), "3"),
        ("several_matching_variants", json!({"oneOf": [{"maximum": 5}, {"minimum": 1}]}), "3"),
        ("not_allowed", json!({"not": {"const": 3}}), "3"),
    ] {
        assert_has(&validate(&json!({"schema": schema, "output": output})), code);
    }
}

#[test]
fn of_an_output() {
    for (code, output, finish_reason) in [
        ("no_json_found", "None here.", "stop"),
        ("model_refused", "I would rather not.", "safety"),
        ("possible_draft", "Perhaps {\"a\": 1}, or", "length"),
    ] {
        assert_has(&validate(&json!({"output": output, "finish_reason": finish_reason})), code);
    }
    assert_has(&validate(&json!({"output": "[1}", "repair": false})), "mismatched_bracket");
}
