//! In a grammar, an extracted field is only what the source holds.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::*;

fn prepared(schema: &Value, context: &str) -> (Grammar, Value) {
    let mut reply =
        prepare(&json!({"schema": schema, "target": "llama.cpp", "grounding": "require", "context": context}));
    (Grammar::new(reply["request"]["grammar"].as_str().unwrap()), reply["warnings"].take())
}

#[track_caller]
fn check(schema: Value, context: &str, taken: Value, refused: Value) {
    let (grammar, _) = prepared(&schema, context);
    for (values, is_taken) in [(taken, true), (refused, false)] {
        items(&values).iter().for_each(|value| assert_eq!(grammar.takes(&value.to_string()), is_taken, "{value}"));
    }
}

#[test]
fn a_string_is_a_span_of_whole_words() {
    let text = || json!({"type": "string"});
    check(
        text(),
        "Ida Berg, of 7.30 Ltd.",
        json!(["Ida", "Ida Berg, of", "7.30", "Ltd."]),
        json!(["Id", "Ida of", "Berg,", "30", "", " of"]),
    );
    check(text(), "say \"hi\" in C:\\new\nfile\u{1}", json!(["\"hi\"", "C:\\new\nfile\u{1}"]), json!(["newfile"]));
    check(text(), "by Reed &amp; Finch\n  Ltd", json!(["Reed & Finch Ltd", "Reed &amp; Finch"]), json!(["Reed Finch"]));
    check(text(), "王小明住在北京。 서울에서", json!(["小明", "北京", "서울"]), json!(["南京", "에서"]));
    check(text(), "a\"\nroot ::= \"b", json!(["root ::= \"b"]), json!(["c"]));
}

#[test]
fn a_pattern_or_format_narrows_the_spans() {
    let source = "Mail ida@example.org about INV-7 or INV-81.";
    check(
        json!({"type": "string", "format": "email"}),
        source,
        json!(["ida@example.org"]),
        json!(["Mail", "example.org"]),
    );
    check(
        json!({"type": "string", "pattern": "^INV-\\d+$"}),
        source,
        json!(["INV-7", "INV-81"]),
        json!(["INV", "INV-8"]),
    );
    let link = format!("https://example.org{}", "/a".repeat(40));
    check(json!({"type": "string", "format": "uri"}), &link, json!([link]), json!([]));
}

#[test]
fn a_number_or_date_stands_in_the_source() {
    let source = "On 5 March 2031 we paid (1,284.50) for sixty, or 20% of 2.5 million. 31.02.2031";
    check(
        json!({"type": "number"}),
        source,
        parse("[1284.5, 1284.50, -1284.5, 60, 0.2, 2500000]"),
        json!([1284, 61, 203]),
    );
    check(json!({"type": "integer", "minimum": 50}), source, json!([60, 2031]), json!([20, 1284.5]));
    check(
        json!({"type": "string", "format": "date"}),
        source,
        json!(["2031-03-05"]),
        json!(["2031-05-03", "2031-02-31"]),
    );
    check(
        json!({"type": "string", "format": "date-time"}),
        source,
        json!(["2031-03-05T10:00:00Z"]),
        json!(["2031-03-05"]),
    );
}

#[test]
fn what_grounding_finds_can_be_written() {
    check(json!({"type": "number"}), "家賃は12万円です。", json!([120000]), json!([1200]));
    let source = "this 21st day of February, 2002";
    check(json!({"type": "string"}), source, json!(["2002-02-21", "February"]), json!(["2002-02-22"]));
    check(json!({"type": "string", "pattern": "^\\d{4}-\\d\\d-\\d\\d$"}), source, json!(["2002-02-21"]), json!([]));
}

#[test]
fn decided_generated_and_computed_fields_need_no_source() {
    let schema = json!({"properties": {"mood": {"enum": ["glad", "sad"]}, "note": {"type": "string", "x-generate": true},
        "sums": {"x-ground": false, "items": {"type": "number"}}}});
    check(
        schema,
        "Hello.",
        json!([{"mood": "sad", "note": "New."}, {"sums": [1.5]}]),
        json!([{"mood": "Hello"}, {"other": 1}]),
    );
    let codes: Vec<_> = (0..300).map(|n| format!("c{n}")).collect();
    check(json!({"enum": codes}), "C7 and c299", json!(["c7", "c299"]), json!(["c29", "C7"]));
}

#[test]
fn the_model_may_decline_any_extracted_field() {
    let number = json!({"type": "number"});
    let schema = json!({"properties": {"a": number, "b": {"type": ["number", "null"]}, "c": {"type": "array", "items": number}}});
    check(schema.clone(), "Nothing.", json!([{}, {"a": null, "b": null, "c": []}]), json!([{"a": 0}, {"c": [0]}]));
    check(json!({"type": "string", "format": "date"}), "Issued on 17 June 2031.", json!([null]), json!([]));
    let declined = validate(&json!({"schema": schema, "target": "llama.cpp", "output": r#"{"a": null, "b": null}"#}));
    assert_eq!(declined["value"], json!({"b": null}));

    let (grammar, warnings) = prepared(&json!({"properties": {"total": number}, "required": ["total"]}), "Nothing.");
    assert!(grammar.takes(r#"{"total": null}"#) && !grammar.takes(r#"{"total": 0}"#));
    assert_eq!(each(&warnings, "code"), ["not_in_context"]);
}

#[test]
fn a_recursion_can_end_though_the_source_has_nothing_for_its_leaves() {
    let schema = json!({"anyOf": [{"type": "number"}, {"type": "object", "properties": {"half": {"$ref": "#"}}, "required": ["half"]}]});
    check(schema, "Nothing.", json!([{"half": null}]), json!([{"half": 1}]));
}

#[test]
fn for_a_report_only_the_shape_is_kept() {
    let reply = prepare(
        &json!({"schema": {"type": "string"}, "target": "llama.cpp", "grounding": "require", "context": "Germany", "grounding": "report"}),
    );
    let grammar = Grammar::new(reply["request"]["grammar"].as_str().unwrap());
    assert!(grammar.takes("\"DE\"") && grammar.takes("null") && !grammar.takes("1"));
}

#[test]
fn a_long_source_leaves_only_the_shape() {
    let (grammar, warnings) = prepared(&json!({"type": "string"}), &"word ".repeat(7000));
    assert!(grammar.takes("\"other\"") && !grammar.takes("1"));
    assert_eq!(each(&warnings, "code"), ["source_too_long"]);
    for (target, words, warnings) in [("vllm", 3000, 0), ("sglang", 3001, 1), ("llama.cpp", 3001, 0)] {
        let reply = prepare(
            &json!({"schema": {"type": "string"}, "target": target, "grounding": "require", "context": "word ".repeat(words)}),
        );
        assert_eq!(items(&reply["warnings"]).len(), warnings, "{target}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn grounding_finds_each_span_that_the_grammar_takes(
        parts in prop::collection::vec(select(vec!["a", "B", "1", ".", ",", " ", "\n", "\"", "\\", "-", "_", "(", "&amp;", "<b>", "≥", "%", "é", "e\u{301}", "北", "ﬁ", "™", "\u{ad}", "😀"]), 1..9),
    ) {
        let (source, schema) = (parts.concat(), json!({"type": "string"}));
        let (grammar, _) = prepared(&schema, &source);
        // A grammar that takes nothing must not pass.
        let (with_word, _) = prepared(&schema, &format!("word {source}"));
        prop_assert!(with_word.takes("\"word\""));
        for span in (0..parts.len()).flat_map(|start| (start..parts.len()).map(move |end| start..=end)) {
            let output = json!(parts[span].concat()).to_string();
            let checked = validate(&json!({"schema": schema, "output": output, "context": source, "grounding": "require"}));
            prop_assert!(!grammar.takes(&output) || checked["valid"] == true, "{} in {:?}", output, source);
        }
    }
}
