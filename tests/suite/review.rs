//! The page for a reviewer, as the command line and the service give it. `node/tests/page.test.mjs` tries it in a browser.

use serde_json::{Value, json};

use crate::support::*;

const SOURCE: &str = "Harlow Paper </script><script>alert(1)</script><!--";

/// Each with its `id`.
pub fn documents_in(page: &str) -> Value {
    let mut parts = page
        .split("<script type=\"application/json\"")
        .skip(1)
        .map(|part| parse(part.split_once('>').unwrap().1.split_once("</script>").unwrap().0));
    let head = parts.next().unwrap();
    let with_id = |(mut document, entry): (Value, &Value)| {
        document["id"] = parse(entry["id"].as_str().unwrap());
        document
    };
    parts.zip(items(&head["entries"])).map(with_id).collect()
}

#[test]
fn a_log_becomes_one_page_in_which_no_text_is_markup() {
    let log = [
        json!({"id": "<b>", "output": "\"Harlow\"", "context": SOURCE}),
        json!({"id": 2, "output": "No.", "context": ""}),
    ]
    .map(|line| line.to_string())
    .join("\n");
    let files = [("log", log.as_str()), ("schema", r#"{"type": "string"}"#)];
    let (status, page, _) =
        run_in(tempfile::tempdir().unwrap().path(), &files, "validate --lines log --schema schema --format html");
    let documents = documents_in(&page);
    assert_eq!((status, &documents[0]["id"], &documents[0]["context"]), (1, &json!("<b>"), &json!(SOURCE)));
    assert_eq!(documents[1]["reply"]["error"]["type"], "no_json");
    assert!(!["<script>alert", "<b>", "<!--"].iter().any(|markup| page.contains(markup)));
}

#[test]
fn the_service_gives_it_to_who_accepts_only_html() {
    let (server, body) =
        (Server::start(&[]), json!({"output": "12", "schema": {"type": "integer"}, "context": "12"}).to_string());
    let accepting = |types: &str| {
        let head =
            format!("POST /validate HTTP/1.1\r\nHost: a\r\nAccept: {types}\r\nContent-Length: {}\r\n\r\n", body.len());
        Response::read(&server.begin(head + &body))
    };
    let page = accepting("text/html");
    assert_eq!(
        (page.headers["content-type"].as_str(), &documents_in(&page.body)[0]["reply"]["value"]),
        ("text/html; charset=utf-8", &json!(12))
    );
    assert_eq!(accepting("text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2").json()["value"], 12);
}

#[test]
fn ids_that_would_not_pair_are_named_before_anyone_reviews() {
    let told = |log: &[Value]| {
        let (_, page, told) = run_in(
            tempfile::tempdir().unwrap().path(),
            &[("log", &lines_of(log))],
            "validate --lines log --format html",
        );
        (documents_in(&page)[0]["id"].take(), told)
    };
    let line = |id: Value| json!({"id": id, "output": "1"});
    assert!(told(&[line(7.into()), line("7".into())]).1.contains("The id \"7\" is repeated"));
    assert!(told(&[line(7.into()), line(Value::Null)]).1.contains("1 of 2 documents have no id"));
    let batch =
        json!({"id": "batch_req_1", "custom_id": "mine", "response": {"status_code": 200, "body": chat("1", "stop")}});
    assert_eq!(told(&[batch]).0, "mine");
}

#[test]
fn a_page_that_no_browser_would_open_is_refused() {
    let log: Vec<_> = (0..20_001).map(|id| json!({"id": id, "output": "1"})).collect();
    let (status, page, told) =
        run_in(tempfile::tempdir().unwrap().path(), &[("log", &lines_of(&log))], "validate --lines log --format html");
    assert!(status == 1 && page.is_empty() && told.contains("limited to 20000 documents"), "{told}");
}

#[test]
fn the_page_does_not_quote_the_error_of_a_server() {
    let failed = json!({"response": {"error": {"message": "Invalid key: sk-12345"}}});
    let log = lines_of(&[
        json!({"id": 1, "response": failed["response"]}),
        json!({"id": 2, "answers": [{"output": "{}"}, failed]}),
    ]);
    let printed = |flags: &str| {
        run_in(tempfile::tempdir().unwrap().path(), &[("log", &log)], &format!("validate --lines log {flags}")).1
    };
    assert_eq!([printed(""), printed("--format html")].map(|text| text.matches("sk-12345").count()), [2, 0]);
}
