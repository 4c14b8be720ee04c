//! POST /score and `fillplan score`.

use serde_json::{Value, json};

use crate::support::*;

fn counts(accuracy: &Value) -> [u64; 4] {
    ["right", "wrong", "missed", "invented"].map(|verdict| accuracy[verdict].as_u64().unwrap())
}

#[test]
fn each_field_gets_one_verdict_and_rows_pair_in_any_order() {
    let label = json!({"firm": "Reed & Finch, Inc.", "name": "Ida Berg", "note": null, "due": "2031-03-05", "rows": [{"a": "oak", "n": 2}, {"a": "elm", "n": 5}]});
    let value = json!({"firm": "REED & FINCH INC", "name": "Eva Berg", "note": " ", "tip": 3, "rows": [{"a": "elm", "n": 6}, {"a": "oak", "n": 2.0}]});
    let reply = score(&json!({"documents": [{"id": "a", "label": label, "value": value}]}));
    assert_eq!(counts(&reply["totals"]), [4, 2, 1, 1]);
    assert_eq!(each(&reply["fields"], "field"), ["/due", "/name", "/tip", "/rows/*/n", "/rows/*/a", "/firm"]);
    let wrong = json!({"document": 0, "id": "a", "verdict": "wrong", "pointer": "/rows/0/n", "value": 6, "label": 5});
    assert!(items(&reply["mistakes"]).contains(&wrong), "{reply}");
}

#[test]
fn two_times_differ_by_a_second_or_a_zone() {
    let is_right = |value: &str| {
        let document = json!({"label": {"at": "2031-03-05T09:30:00"}, "value": {"at": format!("2031-03-05{value}")}});
        score(&json!({"documents": [document]}))["totals"]["right"] == 1
    };
    assert_eq!(["T09:30", " 09:30:00.000Z", "T09:30:00+00:00"].map(is_right), [true; 3]);
    assert_eq!(["T09:30:45", "T09:30:00.5", "T09:30:00+02:00", ""].map(is_right), [false; 4]);
}

#[test]
fn few_labels_promise_nothing() {
    let low = |count| {
        score(&json!({"documents": vec![json!({"label": [1], "value": [1]}); count]}))["totals"]["interval"][0]
            .as_f64()
            .unwrap()
    };
    assert!(low(3) < 0.6 && low(1000) > 0.99, "{} {}", low(3), low(1000));
}

#[test]
fn review_and_change_say_what_doubts_and_a_new_run_are_worth() {
    let document = |n: u32| {
        let is_wrong = n < 10;
        let doubts =
            if n < 20 { json!([{"pointer": "/a", "doubt": if is_wrong { 0.9 } else { 0.5 }}]) } else { json!([]) };
        json!({"label": {"a": 1}, "value": {"a": 1 + u32::from(is_wrong)}, "doubts": doubts, "baseline": {"a": 1 + u32::from((5..40).contains(&n))}})
    };
    let reply = score(&json!({"documents": (0..100).map(document).collect::<Vec<_>>()}));
    let step = ["doubt", "reviewed", "caught", "accuracy"]
        .map(|name| (reply["review"][0][name].as_f64().unwrap() * 100.0).round());
    assert_eq!(step, [90.0, 10.0, 100.0, 100.0]);
    assert_eq!((&reply["change"]["fixed"], &reply["change"]["broken"]), (&json!(30), &json!(5)));
    assert!(reply["change"]["interval"][0].as_f64().unwrap() > 0.0);
}

#[test]
fn a_bad_request_names_its_member() {
    for (request, loc) in [
        (json!({}), json!(["documents"])),
        (json!({"documents": []}), json!(["documents"])),
        (json!({"documents": [{"label": 1}, {"value": 1}]}), json!(["documents", 1, "label"])),
        (json!({"documents": [{"label": 1, "doubts": 3}]}), json!(["documents", 0, "doubts"])),
    ] {
        assert_eq!(score(&request)["error"]["detail"][0]["loc"], loc);
    }
}

const RUN: &str = "{\"id\": 1, \"value\": {\"a\": \"<i>\"}}\n{\"id\": 2, \"error\": {}}\n{\"id\": 3, \"value\": {\"a\": 3}}\n{\"id\": 9, \"value\": {}}\n";
const LABELS: &str = "{\"id\": 1, \"value\": {\"a\": 1}}\n{\"id\": 2, \"value\": {\"a\": 2}}\n{\"id\": 3, \"value\": {\"a\": 3}}\n{\"id\": 4, \"value\": {\"a\": 4}}\n";

fn scored(labels: &str, flags: &str) -> (i32, String, String) {
    run_in(
        tempfile::tempdir().unwrap().path(),
        &[("run", RUN), ("labels", labels)],
        &format!("score run --labels labels {flags}"),
    )
}

#[test]
fn labels_score_the_same_however_they_were_saved() {
    let (status, plain, told) = scored(LABELS, "");
    assert_eq!((status, counts(&parse(&plain)["totals"])), (0, [1, 1, 2, 0]));
    assert!(told.contains("not scored: 1 (\"9\")") && told.contains("refused: 1 (\"4\")"), "{told}");
    let reversed: Vec<_> = LABELS.lines().rev().map(|line| line.replace("\"id\": 3", "\"id\": \"3\"")).collect();
    assert_eq!(scored(&format!("\u{feff}{}", reversed.join("\r\n\r\n")), "").1, plain);
}

#[test]
fn a_repeated_id_or_a_bad_line_is_named() {
    for (more, cause) in [
        ("{\"id\": \"2\", \"value\": 1}", "repeated from line 2"),
        ("{\"id\": 5,", "not JSON"),
        ("{\"id\": 5}", "no \"value\""),
        ("{\"value\": 5}", "\"id\""),
    ] {
        let (status, printed, told) = scored(&format!("{LABELS}{more}"), "");
        assert!(status == 2 && printed.is_empty() && told.contains("labels, line 5") && told.contains(cause), "{told}");
    }
}

#[test]
fn it_is_a_table_or_a_page_too() {
    let table = scored(LABELS, "--format table").1;
    assert!(table.lines().next().unwrap().contains("fields are right"), "{table}");
    assert!(table.contains("\n/a         1      1       2         0    25.0 %"), "{table}");
    let page = scored(LABELS, "--format html").1;
    assert!(page.contains("&lt;i&gt;") && !page.contains("<i>") && !page.contains("<script"));
}

#[test]
fn stored_labels_of_format_1_serve_as_labels_and_as_examples() {
    let (folder, labels) = (tempfile::tempdir().unwrap(), project_file("tests/stored/labels-1.jsonl"));
    let files = [("labels", labels.as_str()), ("schema", r#"{"properties": {"total": {"type": "integer"}}}"#)];
    assert_eq!(
        counts(&parse(&run_in(folder.path(), &files, "score labels --labels labels").1)["totals"]),
        [2, 0, 0, 0]
    );
    let prepared = parse(&run_in(folder.path(), &[], "prepare schema --target openai --examples labels").1);
    assert_eq!(prepared["request"]["messages"][4]["content"], "{\"total\": 9007199254740993}");
}
