//! `fillplan export` and `fillplan review`, which part a run into what is done and what is left.

use serde_json::{Value, json};

use crate::review::documents_in;
use crate::support::*;

fn command(words: &str, run: &[Value], labels: &[Value]) -> (i32, String, String) {
    let documents: Vec<_> =
        run.iter().map(|line| json!({"id": line["id"], "context": format!("Source {}", line["id"])})).collect();
    let [run, labels, documents] = [run, labels, &documents].map(lines_of);
    let files = [("run", &*run), ("labels", &labels), ("documents", &documents), ("schema", "{}")];
    run_in(tempfile::tempdir().unwrap().path(), &files, words)
}

fn rows(flags: &str, run: &[Value], labels: &[Value]) -> Value {
    command(&format!("export run --labels labels --format json {flags}"), run, labels).1.lines().map(parse).collect()
}

fn doubt(pointer: &str) -> Value {
    json!({"pointer": pointer, "doubt": 0.5, "reasons": ["missing"]})
}

#[test]
fn nothing_that_is_still_to_be_checked_is_exported_and_all_of_it_is_reviewed() {
    let value = json!({"a": 1, "b": 2});
    let run = [
        json!({"id": "sure", "value": value, "doubts": [doubt("/a")], "to_check": []}),
        json!({"id": "open", "value": value, "doubts": [doubt("/a")]}),
        json!({"id": "half", "value": value, "doubts": [doubt("/a"), doubt("/b")]}),
        json!({"id": "done", "value": value, "doubts": [doubt("/a"), doubt("/b")], "to_check": ["/a"]}),
        json!({"id": "lost", "error": {"type": "no_json"}}),
        json!({"id": "typed", "error": {"type": "no_json"}}),
    ];
    let label = |id: &str, checked: Value| json!({"id": id, "value": {"a": 9, "b": 2}, "checked": checked});
    let labels = [
        label("half", json!(["/a"])),
        label("done", json!(["/a"])),
        label("lost", json!(["/a"])),
        label("typed", Value::Null),
    ];
    let expected = json!([
        {"id": "sure", "status": "accepted", "a": 1, "b": 2}, {"id": "open", "status": "pending"}, {"id": "half", "status": "pending"},
        {"id": "done", "status": "reviewed", "a": 9, "b": 2}, {"id": "lost", "status": "refused"}, {"id": "typed", "status": "reviewed", "a": 9, "b": 2},
    ]);
    assert_eq!(rows("", &run, &labels), expected);
    let shown =
        documents_in(&command("review run --labels labels --documents documents --schema schema", &run, &labels).1);
    assert_eq!(each(&shown, "id"), ["open", "half", "lost"]);
    let resumed = &shown[1]["reply"];
    assert_eq!(
        (&resumed["value"]["a"], doubts(resumed), &resumed["checked"]),
        (&json!(9), vec!["/b missing".to_owned()], &json!(["/a"]))
    );
}

#[test]
fn a_label_settles_a_row_wherever_it_stands_now() {
    let row = |item: &str, n: u32| json!({"item": item, "n": n});
    let lost = json!({"pointer": "/1", "doubt": 0.5, "reasons": ["disputed"], "absent": true});
    let omitted = json!({"pointer": "", "doubt": 0.5, "reasons": ["omitted"], "absent": true});
    let status = |doubts: Value, checked: Value| {
        let result = json!({"id": 1, "value": [row("total", 7), row("oak", 2), row("elm", 5)], "doubts": doubts});
        rows("", &[result], &[json!({"id": 1, "value": [row("oak", 2), row("elm", 5)], "checked": checked})])[0]["status"]
            == "reviewed"
    };
    assert!(status(json!([doubt("/0"), doubt("/1/n")]), json!(["/0/n"])));
    assert!(!status(json!([doubt("/1/n")]), json!(["/1/n"])), "that is the row of elm");
    assert!(status(json!([lost, omitted]), json!(["/-"])));
    assert!(!status(json!([lost]), json!(["/1"])), "nobody looked at the row that was lost");
    assert!(
        !status(json!([omitted, doubt("/2/n")]), json!([""])),
        "to settle which rows there are is not to check them"
    );
}

#[test]
fn each_item_gets_a_row_and_each_field_its_own_column() {
    let groups = json!([{"name": "A", "lines": [{"n": 1}, {"n": 2}]}, {"name": "B", "lines": []}]);
    let run = [json!({"id": 7, "value": {"id": "x", "a.b": 1, "a": {"b": 2}, "groups": groups}})];
    let head = json!({"id": 7, "status": "accepted", "value.id": "x", "[\"a.b\"]": 1, "a.b": 2});
    let with = |more: Value| {
        Value::Object(head.as_object().unwrap().clone().into_iter().chain(more.as_object().unwrap().clone()).collect())
    };
    let expected = [
        json!({"groups.name": "A", "groups.lines.n": 1}),
        json!({"groups.name": "A", "groups.lines.n": 2}),
        json!({"groups.name": "B"}),
    ];
    assert_eq!(rows("--rows /groups/*/lines", &run, &[]), json!(expected.map(with)));
    assert_eq!(rows("", &run, &[]), json!([with(json!({"groups": groups}))]));
    let (status, _, told) = command("export run --rows /group", &run, &[]);
    assert!(status == 2 && told.contains("\"/groups\""), "{told}");
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let run = [json!({"id": "=A1", "value": {"@key": " +1", "n": -2, "quoted": "a,\"b\"\nc", "zip": "00123"}})];
    let expected = "\u{feff}id,status,\"'@key\",n,quoted,zip\r\n\"'=A1\",\"accepted\",\"' +1\",-2,\"a,\"\"b\"\"\nc\",\"00123\"\r\n";
    assert_eq!(command("export run", &run, &[]).1, expected);
}

#[test]
fn a_sample_is_drawn_from_all_documents_and_stays_when_it_grows() {
    let run: Vec<_> = (0..200).map(|id| json!({"id": id, "value": 1})).collect();
    let drawn = |count: usize| {
        let page = command(&format!("review run --documents documents --schema schema --sample {count}"), &run, &[]).1;
        items(&documents_in(&page)).iter().map(|document| document["id"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    let (few, more) = (drawn(20), drawn(30));
    assert!(
        few.len() == 20
            && few.iter().all(|id| more.contains(id))
            && (5..=15).contains(&few.iter().filter(|id| **id < 100).count()),
        "{few:?}"
    );
}

#[test]
fn a_label_of_another_document_or_that_nobody_checked_is_refused() {
    let schema = object(&json!({"firm": "string", "total": "number"}));
    let mut result =
        validate(&json!({"schema": schema, "context": "Reed Ltd 12", "output": "{firm: 'Reed Ltd', total: 12}"}));
    result["id"] = json!(1);
    let value = json!({"firm": "Reed Ltd", "total": 30});
    for (label, words, cause) in [
        (json!({"id": 1, "context": "Reed Ltd 30", "value": value}), "export run --labels labels", "another document"),
        (json!({"id": 1, "context": "Reed Ltd 30", "value": value}), "score run --labels labels", "another document"),
        (json!({"id": 1, "value": value, "cheked": []}), "export run --labels labels", "\"checked\"?"),
        (json!({"id": 1, "value": value}), "export run --labels run", "the run itself"),
    ] {
        let (status, printed, told) = command(words, std::slice::from_ref(&result), &[label]);
        assert!((status, printed.as_str()) == (2, "") && told.contains(cause), "{told}");
    }
    let retyped = json!({"id": 1, "context": "Reed\u{a0}Ltd\r\n12", "value": value});
    assert_eq!(rows("", &[result], &[retyped])[0]["status"], "reviewed");
}

#[test]
fn an_unchecked_field_of_an_older_label_is_doubted_where_the_run_differs() {
    let run = [json!({"id": 1, "value": {"a": 1, "b": 5}, "doubts": [doubt("/a")]})];
    let label = |checked: Value| [json!({"id": 1, "value": {"a": 9, "b": 2}, "checked": checked})];
    assert_eq!(rows("", &run, &label(json!(["/a"]))), json!([{"id": 1, "status": "pending"}]));
    let page =
        command("review run --labels labels --documents documents --schema schema", &run, &label(json!(["/a"]))).1;
    let reply = &documents_in(&page)[0]["reply"];
    assert_eq!((doubts(reply), &reply["doubts"][0]["rivals"][0]["value"]), (vec!["/b disputed".to_owned()], &json!(5)));
    assert_eq!(rows("", &run, &label(json!(["/a", "/b"])))[0]["b"], 2);
}

#[test]
fn a_scan_that_nothing_could_check_is_pending_until_a_second_answer_or_a_person_has_seen_it() {
    let scan = json!({"text": "", "pages": [{"image": "data:image/png;base64,AAAA", "words": []}]});
    let result = |answers: usize| {
        let answers = vec![json!({"output": "{total: 12}"}); answers];
        let mut reply =
            validate(&json!({"schema": object(&json!({"total": "number"})), "context": scan, "answers": answers}));
        reply["id"] = json!(1);
        [reply]
    };
    let vouched = [json!({"id": 1, "value": {"total": 12}})];
    let statuses = [rows("", &result(1), &[]), rows("", &result(2), &[]), rows("", &result(1), &vouched)];
    assert_eq!(statuses.map(|rows| rows[0]["status"].clone()), ["pending", "accepted", "reviewed"]);
}
