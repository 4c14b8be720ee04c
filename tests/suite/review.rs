//! The page for a reviewer, as the command line and the service give it. `node/tests/page.test.mjs` tries it in a browser.

use serde_json::{Value, json};

use crate::support::*;

const SOURCE: &str = "Harlow Paper </script><script>alert(1)</script><!--";

fn documents_in(page: &str) -> Value {
    let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
    parse(data)["documents"].take()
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
