//! Doubts, and the vote of several answers.

use serde_json::{Value, json};

use crate::support::*;

fn voted(schema: &Value, values: &[Value]) -> Value {
    validate(
        &json!({"schema": schema, "answers": values.iter().map(|value| json!({"output": value.to_string()})).collect::<Vec<_>>()}),
    )
}

fn rows() -> Value {
    json!({"type": "array", "items": {"type": "object", "properties": {"item": {"type": "string"}, "n": {"type": "integer"}}}})
}

fn row(item: &str, n: u32) -> Value {
    json!({"item": item, "n": n})
}

#[test]
fn order_and_spelling_are_no_dispute_and_stay_the_first_answers() {
    let reply =
        voted(&rows(), &[json!([row("Oak, Inc.", 2), row("elm", 5)]), json!([row("ELM", 5), row("oak inc", 2)])]);
    assert_eq!(
        (&reply["value"], &reply["doubts"], &reply["voters"]),
        (&json!([row("Oak, Inc.", 2), row("elm", 5)]), &json!([]), &json!([0, 1]))
    );
}

#[test]
fn most_answers_decide_each_field_and_row_and_the_loser_is_a_rival() {
    let reply = voted(
        &rows(),
        &[
            json!([row("oak", 7), row("ash", 1)]),
            json!([row("elm", 5), row("oak", 2)]),
            json!([row("oak", 2), row("elm", 5)]),
        ],
    );
    let mut value = items(&reply["value"]).to_vec();
    value.sort_by_key(ToString::to_string);
    assert_eq!(value, [row("elm", 5), row("oak", 2)]);
    let with_rival =
        |rival: Value| items(&reply["doubts"]).iter().find(|doubt| doubt["rivals"][0]["value"] == rival).unwrap();
    assert_eq!(reply["value"].pointer(with_rival(json!(7))["pointer"].as_str().unwrap()), Some(&json!(2)));
    assert_eq!(with_rival(row("ash", 1))["absent"], true);
}

#[test]
fn maps_and_unions_are_voted_too() {
    let variant = |kind: &str| json!({"type": "object", "properties": {"kind": {"const": kind}, "size": {"type": "integer"}}, "required": ["kind"]});
    let schema = json!({"type": "object", "additionalProperties": {"anyOf": [variant("box"), variant("bag")]}});
    let pack = |kind: &str, size: u32| json!({"kind": kind, "size": size});
    let reply = voted(
        &schema,
        &[
            json!({"a": pack("bag", 9), "b": pack("box", 1)}),
            json!({"a": pack("box", 2)}),
            json!({"a": pack("box", 2)}),
        ],
    );
    assert_eq!(reply["value"], json!({"a": pack("box", 2)}));
}

#[test]
fn a_voted_value_that_the_schema_refuses_yields_to_the_first_answer() {
    let answers = [json!({"a": 1}), json!({"b": 1}), json!({"c": 1})];
    let reply =
        voted(&json!({"type": "object", "minProperties": 1, "additionalProperties": {"type": "integer"}}), &answers);
    assert_eq!((&reply["value"], items(&reply["doubts"]).len()), (&answers[0], 3));
}

#[test]
fn a_refused_answer_is_left_out_unless_all_are() {
    let reply = validate(&json!({"answers": [{"output": "Hm."}, {"output": "[1]"}]}));
    assert_eq!(
        (&reply["value"], each(&reply["warnings"], "code"), &reply["voters"]),
        (&json!([1]), vec!["answer_left_out"], &json!([1]))
    );
    let reply = validate(&json!({"answers": [{"output": "Hm."}, {"output": "[1,"}]}));
    assert_eq!((refusal(&reply).0, &reply["error"]["detail"][1]["loc"]), ("no_json", &json!(["answers", 1, "output"])));
    assert_eq!(refusal(&voted(&json!({}), &vec![json!([1]); 17])).1, "too_many_answers");
}

#[test]
fn answers_in_pieces_vote_with_whole_ones_and_keep_their_places() {
    let pieces = json!([{"start": 0, "end": 7, "output": json!([row("öak", 2)]).to_string()}, {"start": 7, "end": 12, "output": json!([row("elm", 5)]).to_string()}]);
    let whole = json!({"output": json!([row("öak", 2), row("elm", 6)]).to_string()});
    let reply = validate(
        &json!({"schema": rows(), "context": "öak 2\nelm 5", "offsets": "bytes", "answers": [{"pieces": pieces}, whole]}),
    );
    assert_eq!((each(&reply["doubts"], "pointer"), &reply["grounding"][3]["start"]), (vec!["/1/n"], &json!(11)));
}

#[test]
fn a_value_that_the_source_and_another_answer_speak_against_ranks_first() {
    let answers = [json!([row("oak", 2), row("elm", 9)]), json!([row("oak", 5), row("elm", 8)])]
        .map(|value| json!({"output": value.to_string()}));
    let reply = validate(&json!({"schema": rows(), "context": "oak 2\nelm 5", "answers": answers}));
    assert_eq!(
        (each(&reply["doubts"], "pointer"), &reply["doubts"][0]["reasons"]),
        (vec!["/1/n", "/0/n"], &json!(["disputed", "missing"]))
    );
}

#[test]
fn the_terminal_and_the_metrics_show_doubts() {
    let request = json!({"schema": rows(), "context": "oak 2", "output": json!([row("oak", 9)]).to_string()});
    let (folder, schema) = (tempfile::tempdir().unwrap(), rows().to_string());
    let files = [
        ("log", &*request.to_string()),
        ("schema", &schema),
        ("source", "oak 2"),
        ("output", request["output"].as_str().unwrap()),
    ];
    assert!(run_in(folder.path(), &files, "validate --lines log").2.contains("doubts: 1\n  /*/n 1"));
    assert!(
        run_in(folder.path(), &[], "validate output --schema schema --context source --format text")
            .2
            .contains("doubt: /0/n 0.50 (missing)")
    );
    let server = Server::start(&[]);
    server.post("/validate", &request.to_string());
    server.post("/validate", r#"{"output": "{a: 1} or {a: 2}"}"#);
    assert_eq!(server.metric("doubts_total{reason=\"missing\"}"), Some(1));
    assert_eq!(server.metric("guesses_refused_total{code=\"several_answers\"}"), Some(1));
}

#[test]
fn what_is_left_of_an_answer_without_a_value_still_disputes() {
    let schema = object(&json!({"firm": "string", "total": "number"}));
    let (context, first) =
        ("Harlow Paper for Reed Ltd\nTotal 12", json!({"output": r#"{"firm": "Reed Ltd", "total": 12}"#}));
    for (firm, expected) in [("Harlow Paper", vec!["/firm disputed"]), ("Reed Ltd", vec![])] {
        let cut_off = json!({"output": format!(r#"{{"firm": "{firm}", "tot"#), "finish_reason": "length"});
        let piece = json!({"start": 0, "end": 26, "output": json!({"firm": firm}).to_string()});
        let in_pieces = json!({"pieces": [piece, {"start": 26, "end": 34, "output": "Sorry"}]});
        for second in [cut_off, in_pieces] {
            let reply = validate(&json!({"schema": schema, "context": context, "answers": [first, second]}));
            assert_eq!(
                (doubts(&reply), &reply["voters"]),
                (expected.iter().map(ToString::to_string).collect(), &json!([0]))
            );
            assert!(
                items(&reply["doubts"])
                    .iter()
                    .all(|doubt| doubt["doubt"] == 0.5 && doubt["rivals"][0]["answers"] == json!([1]))
            );
        }
    }
}

#[test]
fn a_debit_that_one_answer_gives_as_a_credit_does_not_end_up_as_both() {
    let amount = json!({"type": ["number", "null"]});
    let schema = list_of(&object(&json!({"text": "string", "debit": amount, "credit": amount})));
    let row =
        |text: &str, debit: Option<u32>, credit: Option<u32>| json!({"text": text, "debit": debit, "credit": credit});
    let with_books = |books: Value| json!([row("Rent", Some(900), None), books, row("Wages", None, Some(2100))]);
    let (right, wrong) = (with_books(row("Books", Some(14), None)), with_books(row("Books", None, Some(14))));
    for values in [[&right, &wrong], [&wrong, &right]] {
        let answers = values.map(|value| json!({"output": value.to_string()}));
        let context = "text,debit,credit\nRent,900,\nBooks,14,\nWages,,2100\n";
        assert_eq!(validate(&json!({"schema": schema, "context": context, "answers": answers}))["value"], right);
    }
}
