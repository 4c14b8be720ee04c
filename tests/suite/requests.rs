//! What is asked of a request, and what a reply says beyond its value.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_retry_prompt_quotes_the_near_passage() {
    let reply = validate(&json!({"schema": {"type": "string"}, "output": "\"Harlow Papor\"",
        "context": "Sold by Harlow Paper.", "grounding": "require"}));
    assert!(reply["error"]["retry_prompt"].as_str().unwrap().contains("It has \"Harlow Paper\"."));
}

#[test]
fn a_cut_is_explained_by_what_stopped_the_model() {
    let message = |finish_reason: &str| {
        let reply = validate(&json!({"output": "{\"note\": \"It is", "finish_reason": finish_reason}));
        assert_eq!(reply["error"]["type"], "truncated_output");
        reply["error"]["detail"][0]["msg"].as_str().unwrap().to_owned()
    };
    assert!(message("length").contains("Allow more tokens"));
    assert_eq!(message("content_filter"), "Line 1, column 16: the provider's content filter cut the answer off.");
}

fn validate_bytes(body: &[u8]) -> Value {
    described(&post("/validate", body), "Answer")
}

fn locs(problems: &Value) -> Value {
    items(problems).iter().map(|problem| problem["loc"].clone()).collect()
}

#[test]
fn a_body_that_is_not_a_json_object_is_refused_with_its_place() {
    for (body, line, column) in [
        (&b""[..], 1, 1),
        (b"{\n \"output\": oops}", 2, 12),
        (b"{\"output\": \"1\",}", 1, 16),
        (b"{\"output\": \"1\"} x", 1, 17),
        (b"{\"output\": \"\xff\"}", 1, 13),
        (b"[]", 1, 1),
    ] {
        let reply = validate_bytes(body);
        assert_eq!(refusal(&reply), ("invalid_request", "invalid_json"));
        let problem = &reply["error"]["detail"][0];
        assert_eq!((&problem["line"], &problem["column"]), (&json!(line), &json!(column)), "{problem}");
    }
}

#[test]
fn a_saved_body_reads_as_a_clean_one() {
    let clean = validate_bytes(br#"{"output": "[1]", "coerce": "lenient"}"#);
    let saved = "\u{feff}\r\n{\r\n\t\"output\": \"[1]\",\r\n\r\n\"coerce\": \"Lenient\", \"pick\": null}\r\n\r\n";
    assert_eq!(clean["value"], json!([1]));
    assert_eq!(validate_bytes(saved.as_bytes()), clean);
}

#[test]
fn every_wrong_member_is_listed() {
    let reply = validate(&json!({"output": {}, "repair": "yes", "pick": "best", "shema": {}}));
    let detail = &reply["error"]["detail"];
    assert_eq!(locs(detail), json!([["output"], ["repair"], ["pick"], ["shema"]]));
    assert!(each(detail, "msg")[3].contains("Did you mean \"schema\"?"));
    assert_eq!(refusal(&validate(&json!({}))), ("invalid_request", "missing_member"));
    assert_eq!(refusal(&validate(&json!({"output": "", "response": {}}))), ("invalid_request", "conflicting_members"));
}

#[test]
fn a_bare_schema_and_an_envelope_give_the_same_plan() {
    let schema = json!({"type": "object", "properties": {"a": {"type": "boolean"}}});
    let plan = compile(&schema, "strict");
    assert_eq!(plan["fields"][0]["mode"], "decide.noul");
    assert_eq!(post("/compile", format!("{schema:#}").as_bytes()).json(), plan);
    assert_eq!(compile(&json!({"name": "f", "inputSchema": schema}), "strict"), plan);
}

#[test]
fn only_the_schema_fingerprint_sees_the_profile_and_an_optional_parent() {
    let mut schema =
        json!({"type": "object", "properties": {"a": {"type": "object", "properties": {"b": {"type": "string"}}}}});
    let (optional, extended) = (compile(&schema, "strict"), compile(&schema, "extended"));
    schema["required"] = json!(["a"]);
    for other in [extended, compile(&schema, "strict")] {
        assert_eq!(optional["fingerprint"], other["fingerprint"]);
        assert_ne!(optional["schema_fingerprint"], other["schema_fingerprint"]);
    }
}

#[test]
fn a_leaf_keeps_its_pointer_and_fingerprint_when_another_variant_is_added() {
    let pet = |kind: &str| json!({"properties": {"kind": {"const": kind}, "name": {"type": "string"}}});
    let dog_name = |variants: Value| {
        let plan = compile(&json!({"oneOf": variants}), "extended");
        nodes(&plan["tree"]).into_iter().find(|node| node["pointer"] == "/~as:dog/name").unwrap()["fingerprint"].clone()
    };
    assert_eq!(dog_name(json!([pet("dog"), pet("cat")])), dog_name(json!([pet("eel"), pet("cat"), pet("dog")])));
}

#[test]
fn a_plan_warns_of_what_it_leaves_out() {
    let schema = json!({"properties": {
        "a": {"type": "string", "x_generate": true}, "b": {"type": "integer", "not": {"const": 3}}, "c": {}, "d": false,
    }});
    let warnings = &compile(&schema, "extended")["warnings"];
    assert_eq!(each(warnings, "code"), ["unknown_keyword", "not_enforced", "free_value", "property_left_out"]);
    assert_eq!(warnings[1]["loc"], json!(["schema", "properties", "b", "not"]));
    assert!(each(warnings, "msg")[0].contains("\"x-generate\""));
}

#[test]
fn a_plan_that_can_express_an_invalid_document_says_so() {
    for schema in [
        json!({"oneOf": [{"properties": {"a": {"type": "integer"}}}, {"type": "string"}]}),
        json!({"patternProperties": {"^a": {"type": "string"}, "b$": {"type": "integer"}}}),
        json!({"enum": [[1], [1, 2]], "minItems": 2}),
    ] {
        assert_eq!(each(&compile(&schema, "extended")["warnings"], "code"), ["not_enforced"], "{schema}");
    }
}

#[test]
fn every_violation_is_listed_and_the_retry_prompt_stays_short() {
    let schema = json!({"type": "array", "items": {"required": ["id"], "properties": {"n": {"type": "integer"}}}});
    let reply =
        validate(&json!({"schema": schema, "output": json!(vec![json!({"n": "x".repeat(5000)}); 40]).to_string()}));
    let (places, prompt) = (locs(&reply["error"]["detail"]), reply["error"]["retry_prompt"].as_str().unwrap());
    assert_eq!(items(&places).len(), 80);
    assert!(items(&places).contains(&json!(["output", 39, "id"])));
    assert!(prompt.contains("\"/0/n\"") && prompt.len() < 2000, "{prompt}");
}

#[test]
fn a_repair_and_a_syntax_problem_have_their_place_in_the_raw_text() {
    let repaired = validate(&json!({"output": "é\n {\"é\": 'x', \"b\": 'y'}"}));
    assert_eq!(repaired["repairs"][1], json!({"kind": "quote_style", "line": 2, "column": 8, "count": 2}));
    let problem = &validate(&json!({"output": "é\n {\"é\": NaN}"}))["error"]["detail"][0];
    assert_eq!((&problem["line"], &problem["column"]), (&json!(2), &json!(8)));
}

#[test]
fn key_order_and_digits_survive_a_repair() {
    let reply = post("/validate", br#"{"warnings": "report", "output": "{z: 1.50, a: 1E400, m: -0, z: 2.0,}"}"#);
    assert!(reply.body.contains(r#""value":{"z":2.0,"a":1E400,"m":-0}"#), "{}", reply.json());
    assert!(reply.body.contains(r#""code":"duplicate_key""#));
}

#[test]
fn a_schema_that_starts_like_a_recent_one_is_not_taken_for_it() {
    for (most, valid) in [("1", false), ("10", true), ("1", false), ("1e1", true)] {
        let request = format!(r#"{{"schema": {{"maximum": {most}}}, "output": "5"}}"#);
        assert_eq!(post("/validate", request.as_bytes()).is_success(), valid);
    }
}

#[test]
fn a_retry_prompt_names_a_format_and_not_its_long_pattern() {
    let long = r"^(?:\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)))$";
    for formats in [true, false] {
        let request =
            json!({"schema": {"format": "date", "pattern": long}, "output": "\"5 March\"", "formats": formats});
        let prompt = validate(&request)["error"]["retry_prompt"].to_string();
        assert!(prompt.contains("such as 2031-03-05") && !prompt.contains("(?:"), "{prompt}");
    }
    let short = validate(&json!({"schema": {"format": "email", "pattern": "org$"}, "output": "\"a@example.com\""}));
    assert!(short["error"]["retry_prompt"].to_string().contains("org$"));
}
