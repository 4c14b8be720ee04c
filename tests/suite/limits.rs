//! Past a limit there is a refusal that names it, and just below it a result.

use serde_json::{Map, Value, json};

use crate::support::*;

/// A schema whose definition `n` is `link` applied to a reference to definition `n + 1`.
fn chain(length: usize, link: impl Fn(Value) -> Value, last: Value) -> Value {
    let reference = |n: usize| json!({"$ref": format!("#/$defs/{n}")});
    let mut definitions: Map<_, _> = (0..length).map(|n| (n.to_string(), link(reference(n + 1)))).collect();
    definitions.insert(length.to_string(), last);
    json!({"$ref": "#/$defs/0", "$defs": definitions})
}

fn nested(depth: usize, inner: &str) -> String {
    format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth))
}

#[test]
fn nesting() {
    assert!(post("/validate", json!({"output": nested(128, "1")}).to_string().as_bytes()).is_success());
    assert_eq!(refusal(&validate(&json!({"output": nested(129, "1")}))), ("limit_exceeded", "too_deep"));
    let schema = format!("{{\"schema\": {}true{}}}", "{\"items\":".repeat(50_000), "}".repeat(50_000));
    assert_eq!(refusal(&post("/compile", schema.as_bytes()).json()), ("invalid_schema", "too_deep"));
}

#[test]
fn sizes_of_an_output() {
    let refused = |output: String| validate(&json!({"output": output}));
    assert_eq!(refusal(&refused(" ".repeat(8 << 20))), ("payload_too_large", "body_too_large"));
    assert_eq!(refusal(&refused(format!("[{}0]", "0,".repeat(1_000_000)))), ("limit_exceeded", "too_many_values"));
    assert_eq!(refusal(&refused("{\"a\":1} ".repeat(10_001))), ("limit_exceeded", "too_many_candidates"));
}

#[test]
fn references_that_double_at_each_level() {
    let pair = |next: Value| json!({"type": "object", "properties": {"a": next, "b": next}});
    for profile in ["strict", "extended"] {
        assert_eq!(items(&compile(&chain(8, pair, json!({"type": "string"})), profile)["fields"]).len(), 256);
        let reply = compile(&chain(40, pair, json!({"type": "string"})), profile);
        assert_eq!(refusal(&reply), ("invalid_schema", "plan_too_large"));
    }
}

#[test]
fn a_product_of_many_unions() {
    let member = |name: String| json!({"properties": {&name: {"type": "string"}}, "required": [name]});
    let unions: Vec<_> =
        (0..40).map(|n| json!({"anyOf": [member(format!("a{n}")), member(format!("b{n}"))]})).collect();
    assert_eq!(refusal(&compile(&json!({"allOf": unions}), "extended")), ("invalid_schema", "plan_too_large"));
}

#[test]
fn chains_and_fans_of_references() {
    let checked = |schema: Value| validate(&json!({"schema": schema, "output": "1"}));
    assert_eq!(checked(chain(150, |next| next, json!({"type": "integer"})))["value"], 1);
    assert_eq!(checked(chain(4000, |next| json!({"items": next}), json!(true)))["value"], 1);
    for schema in [
        chain(300, |next| next, json!(true)),
        chain(20_000, |next| json!({"items": next}), json!(true)),
        chain(40, |next| json!({"allOf": [next, next]}), json!(true)),
    ] {
        assert_eq!(refusal(&checked(schema)), ("invalid_schema", "too_many_references"));
    }
}

#[test]
fn a_verdict_survives_an_explanation_that_is_too_costly() {
    let branch = json!({"type": "array", "items": {"$ref": "#"}});
    let reply = validate(&json!({"schema": {"anyOf": [branch, branch]}, "output": nested(60, "1")}));
    assert_eq!(refusal(&reply), ("schema_violation", "too_much_work"));
}

#[test]
fn a_list_of_problems_ends_by_saying_that_there_are_more() {
    let reply = validate(&json!({"schema": {"items": {"type": "string"}}, "output": json!(vec![0; 5000]).to_string()}));
    let codes = each(&reply["error"]["detail"], "code");
    assert_eq!((codes.len(), codes[0], codes[999]), (1000, "wrong_type", "too_many_problems"));
}

#[test]
fn patterns_that_backtrack() {
    let checked =
        |pattern, text: String| validate(&json!({"schema": {"pattern": pattern}, "output": json!(text).to_string()}));
    assert_eq!(refusal(&checked("^(a+)+$", "a".repeat(50_000) + "b")), ("schema_violation", "pattern_mismatch"));
    assert_eq!(refusal(&checked("a(?=.*b)", "a".repeat(500_000))), ("limit_exceeded", "too_much_work"));
    assert_eq!(refusal(&checked("((a{999}){999}){999}", String::new())), ("invalid_schema", "pattern_too_large"));
}

#[test]
fn numbers_with_huge_exponents() {
    let plan = post("/compile", br#"{"profile": "extended", "schema": {"type": "integer", "maximum": 1e999999999}}"#);
    assert_eq!(refusal(&plan.json()), ("invalid_schema", "number_too_large"));
    let checked = |schema| post("/validate", json!({"schema": schema, "output": "1e999999999"}).to_string().as_bytes());
    assert!(checked(json!({"minimum": 0})).is_success());
    assert_eq!(refusal(&checked(json!({"maximum": 0})).json()), ("schema_violation", "out_of_range"));
}

#[test]
fn long_names_above_many_subschemas() {
    let many = Value::from_iter((0..20_000).map(|n| (n.to_string(), json!({"$id": format!("s{n}")}))));
    let long = "n".repeat(200_000);
    for schema in
        [json!({"properties": {&long: {"properties": many}}}), json!({"$id": format!("urn:{long}"), "$defs": many})]
    {
        assert_eq!(
            refusal(&validate(&json!({"schema": schema, "output": "{}"}))),
            ("invalid_schema", "paths_too_long")
        );
    }
}

#[test]
fn patterns_that_are_slow_to_compile_or_scan_many_times() {
    let checked = |pattern: String| {
        validate(&json!({"schema": {"pattern": pattern}, "output": json!("a".repeat(8000)).to_string()}))
    };
    assert_eq!(checked(format!("(?is)^{}", ".".repeat(200)))["valid"], true);
    for class in [r"\p{L}", r"[\s\S]", r"[\u0000-\uffff]"] {
        assert_eq!(refusal(&checked(format!("(?i){}", class.repeat(2000)))), ("invalid_schema", "too_much_work"));
    }
    assert_eq!(refusal(&checked(format!("a{}(?<=b)", "(?=[^x]*$)".repeat(500)))), ("limit_exceeded", "too_much_work"));
}

#[test]
fn copies_of_a_large_value() {
    let schema = json!({"anyOf": vec![json!({"properties": {"n": {"type": "integer"}}}); 200]});
    let output = json!({"n": "1", "x": vec![0; 100_000]}).to_string();
    let reply = validate(&json!({"schema": schema, "output": output, "coerce": "lenient"}));
    assert_eq!(refusal(&reply), ("limit_exceeded", "too_much_work"));
    let uses = Value::from_iter((0..700).map(|n| (n.to_string(), json!({"$ref": "#/$defs/c"}))));
    let schema = json!({"$defs": {"c": {"enum": [vec![0; 100_000], 1]}}, "properties": uses});
    assert_eq!(refusal(&compile(&schema, "extended")), ("invalid_schema", "too_much_work"));
    let schema = json!({"$defs": {"c": {"type": "string", "description": "d".repeat(100_000)}}, "properties": uses});
    assert_eq!(refusal(&compile(&schema, "extended")), ("invalid_schema", "plan_too_large"));
}

#[test]
fn work_that_one_short_schema_repeats() {
    let refused = |schema: Value, value: Value| {
        let reply = validate(&json!({"schema": schema, "output": value.to_string()}));
        refusal(&reply).1.to_owned()
    };
    assert_eq!(refused(json!({"format": "regex"}), json!(r"\p{L}".repeat(500_000))), "too_much_work");
    let names = json!({"allOf": vec![json!({"patternProperties": {"(?=.*b)a": {"type": "string"}}}); 2000]});
    assert_eq!(refused(names, json!({"a".repeat(2000): "x"})), "too_much_work");
}

#[test]
fn large_ordinary_jobs_succeed() {
    let constants: Vec<_> = (0..1000).map(|n| json!({"const": format!("c{n}"), "title": format!("C {n}")})).collect();
    let kinds: Vec<_> = (0..100).map(|n| json!({"properties": {"kind": {"const": n}}, "required": ["kind"]})).collect();
    for (item, row) in [
        (json!({"pattern": r"^[\s\S]{0,2000}$"}), json!("A description of the item, as usual.")),
        (json!({"oneOf": constants}), json!("c999")),
        (json!({"oneOf": kinds}), json!({"kind": 99})),
    ] {
        let reply = validate(&json!({"schema": {"items": item}, "output": json!(vec![&row; 10_000]).to_string()}));
        assert_eq!(items(&reply["value"]).len(), 10_000, "{row}");
    }
}

fn tools(count: usize, argument: &Value) -> Value {
    (0..count).map(|n| json!({"name": format!("t{n}"), "parameters": {"properties": {"a": argument}}})).collect()
}

#[test]
fn a_model_that_repeats_a_call() {
    let output = json!(vec![json!({"name": "x", "arguments": {}}); 12_000]).to_string();
    let reply = validate(&json!({"schema": tools(2, &json!({})), "output": output}));
    assert_eq!(refusal(&reply).0, "limit_exceeded");
}

#[test]
fn tools_share_their_patterns() {
    let schema = tools(500, &json!({"type": "string", "pattern": r"^[\p{L} ]{1,100}$"}));
    assert_eq!(
        validate(&json!({"schema": schema, "output": r#"{"name": "t9", "arguments": {"a": "é"}}"#}))["valid"],
        true
    );
}

#[test]
fn calls_share_one_reading_of_the_source() {
    let call =
        |n| json!({"id": "c", "function": {"name": "t0", "arguments": json!({"a": format!("Item {n}")}).to_string()}});
    let context =
        "Some words before the list. ".repeat(4000) + &(0..300).map(|n| format!("\nItem {n}")).collect::<String>();
    let response = json!({"role": "assistant", "tool_calls": (0..300).map(call).collect::<Vec<_>>()});
    let schema = tools(2, &json!({"type": "string"}));
    let reply = validate(
        &json!({"schema": schema, "response": response, "context": context, "grounding": "require", "pick": "all"}),
    );
    assert_eq!(reply["valid"], true);
}

#[test]
fn many_lists_of_the_same_words() {
    let schema = json!({"items": {"properties": {"words": {"items": {"type": "string"}}}}});
    let output = json!(vec![json!({"words": ["the"]}); 10_000]).to_string();
    assert!(
        post(
            "/validate",
            json!({"schema": schema, "output": output, "context": "the ".repeat(10_000)}).to_string().as_bytes()
        )
        .is_success()
    );
}

#[test]
fn a_pattern_that_is_too_slow_to_narrow_the_spans_leaves_them_wide() {
    let context = format!("See {} and {}", "a1".repeat(6000), "more words. ".repeat(50));
    let reply = prepare(
        &json!({"schema": {"type": "string", "pattern": r"^.*(?<!\s)$"}, "target": "llama.cpp", "grounding": "require", "context": context}),
    );
    assert!(reply["request"]["grammar"].as_str().unwrap().contains("\nspan ::="));
}

#[test]
fn a_deep_recursive_union_is_restored() {
    let below = json!({"$ref": "#/$defs/e"});
    let node =
        |name: &str| json!({"type": "object", "properties": {"left": below, name: below}, "required": ["left", name]});
    let schema = json!({"$defs": {"e": {"anyOf": [node("plus"), node("minus"), node("times"), {"type": "number"}]}}, "properties": {"e": below}});
    let value = json!({"e": (0..50).fold(json!(1), |left, _| json!({"left": left, "times": 2}))});
    assert_eq!(validate(&json!({"schema": schema, "target": "openai", "output": value.to_string()}))["value"], value);
}

#[test]
fn pieces_share_a_schema_that_the_cache_cannot_keep() {
    let server = Server::start(&["--cache-mib", "1"]);
    let schema = json!({"type": "integer", "description": "d".repeat(500_000)});
    let request =
        json!({"schema": schema, "context": "1", "pieces": vec![json!({"start": 0, "end": 1, "output": "1"}); 50]});
    assert_eq!(server.post("/validate", &request.to_string()).json()["value"], 1);
    assert!(server.get("/metrics").body.contains("fillplan_cache_misses_total 2\n"));
}

#[test]
fn invisible_characters_after_a_word_that_many_values_end_in() {
    let values: Vec<_> =
        (0..5000).map(|n| format!("a{}", format!("{n:b}").replace('0', "?").replace('1', ";"))).collect();
    let context = format!("a{}", "\u{200b}".repeat(300_000));
    let reply = validate(
        &json!({"schema": {"items": {"type": "string"}}, "output": json!(values).to_string(), "context": context}),
    );
    assert_eq!(refusal(&reply), ("limit_exceeded", "too_much_work"));
}

#[test]
fn a_run_of_quotes_is_refused_before_the_search_fills_the_memory() {
    let output = format!(r#"{{"a": "in{}ternational"}}"#, "\"".repeat(300_000));
    assert_eq!(refusal(&validate(&json!({"output": output}))).0, "malformed_json");
}

#[test]
fn tables_that_grow_with_two_counts() {
    let branch = |n: usize| {
        if n.is_multiple_of(2) { json!({"properties": {"t": {"const": n}}}) } else { json!({"required": ["x"]}) }
    };
    let named = |count: usize| Value::from_iter((0..count).map(|n| (format!("p{n}"), json!(true))));
    for schema in [
        json!({"anyOf": (0..15_000).map(branch).collect::<Vec<_>>()}),
        json!({"properties": named(50_000), "patternProperties": named(500)}),
    ] {
        assert_eq!(refusal(&validate(&json!({"schema": schema, "output": "{}"}))), ("invalid_schema", "too_much_work"));
    }
}

#[test]
fn a_union_of_many_references_to_one_definition() {
    let checked = |count| {
        let schema = json!({"$defs": {"a": {"type": "object"}}, "anyOf": vec![json!({"$ref": "#/$defs/a"}); count]});
        validate(&json!({"schema": schema, "output": "{}"}))
    };
    assert_eq!(checked(1000)["valid"], true);
    assert_eq!(refusal(&checked(12_000)), ("invalid_schema", "too_much_work"));
}

#[test]
fn escapes_are_paid_for() {
    let server = Server::start(&[]);
    server.post("/validate", &json!({"output": json!("\n".repeat(100_000)).to_string()}).to_string());
    let metrics = server.get("/metrics").body;
    let steps = metrics.lines().find_map(|line| line.strip_prefix("fillplan_work_steps_total ")).unwrap();
    assert!(steps.parse::<u64>().unwrap() > 300_000, "{steps}");
}
