//! `fillplan fill --lines`, with a stand-in for the provider that runs each batch.

use serde_json::{Value, json};

use crate::support::*;

const FILES: [(&str, &str); 2] = [
    ("schema", r#"{"type": "object", "properties": {"total": {"type": "integer"}}, "required": ["total"]}"#),
    (
        "documents",
        "\u{feff}{\"id\": \"a\", \"context\": \"Total 12\"}\r\n\r\n{\"id\": 2, \"context\": \"Total 40\", \"page\": 1}\n{\"id\": 3, \"context\": \"Total 12\"}\n",
    ),
];

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(parse).collect()
}

fn total_in(body: &Value) -> &'static str {
    if body.to_string().contains("Total 12") { r#"{"total": 12}"# } else { r#"{"total": 40}"# }
}

#[test]
fn openai_is_asked_again_only_for_what_failed() {
    let folder = tempfile::tempdir().unwrap();
    let round = |results: &[Value], more: &str| {
        let results: String = results.iter().map(|line| format!("{line}\n")).collect();
        let command =
            format!("fill --lines documents --schema schema --target openai --batch batch --replies results {more}");
        let (status, printed, told) = run_in(folder.path(), &[FILES[0], FILES[1], ("results", &results)], &command);
        assert_eq!(status, 0, "{told}");
        (lines(&printed), lines(&std::fs::read_to_string(folder.path().join("batch")).unwrap()), told)
    };
    let result = |asked: &Value, status: u16, body: Value| json!({"id": "batch_req_1", "custom_id": asked["custom_id"], "response": {"status_code": status, "body": body}, "error": null});
    let answered = |asked: &Value| result(asked, 200, chat(total_in(&asked["body"]), "stop"));

    let (printed, first, _) = round(&[], "--model m");
    assert_eq!(
        (printed.len(), first.len(), &first[0]["url"], &first[0]["body"]["model"]),
        (0, 2, &json!("/v1/chat/completions"), &json!("m"))
    );
    let mut results = vec![result(&first[1], 500, json!({"error": {"message": "Overloaded"}})), answered(&first[0])];
    let (printed, second, told) = round(&results, "--model m");
    assert!(printed.len() == 2 && second == first[1..] && told.contains("1 that failed at the provider"), "{told}");

    results.push(answered(&second[0]));
    let (printed, third, _) = round(&results, "--model m");
    let values: Vec<_> =
        printed.iter().map(|line| json!([line["id"], line["value"]["total"], line["grounding"][0]["start"]])).collect();
    assert_eq!((json!(values), third.len()), (json!([["a", 12, 6], [2, 40, 6], [3, 12, 6]]), 0));
    let (printed, _, told) = round(&results, "--model other");
    assert!(printed.is_empty() && told.contains("answer no request: 2"), "{told}");
}

#[test]
fn anthropic_has_its_own_format() {
    let (folder, command) =
        (tempfile::tempdir().unwrap(), "fill --lines documents --schema schema --target anthropic --model m");
    run_in(folder.path(), &FILES, &format!("{command} --batch batch"));
    let mut results = String::new();
    for asked in lines(&std::fs::read_to_string(folder.path().join("batch")).unwrap()) {
        assert!(asked["params"]["model"] == "m" && asked["params"]["max_tokens"].is_number());
        let message = json!({"type": "message", "role": "assistant", "stop_reason": "end_turn", "content": [{"type": "text", "text": total_in(&asked["params"])}]});
        results += &format!(
            "{}\n",
            json!({"custom_id": asked["custom_id"], "result": {"type": "succeeded", "message": message}})
        );
    }
    let (status, printed, _) = run_in(folder.path(), &[("results", &results)], &format!("{command} --replies results"));
    assert_eq!((status, lines(&printed).len()), (0, 3));
}

#[test]
fn mistakes_are_named_and_no_input_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    for (documents, flags, status, words) in [
        (FILES[1].1, "--target openai --batch documents", 2, "would overwrite"),
        (FILES[1].1, "--target ollama --batch batch", 2, "fill_many"),
        (FILES[1].1, "--target openai", 1, "--batch"),
        (FILES[1].1, "--target openai --replies documents", 2, "documents, line 1"),
        ("{\"id\": 1, \"text\": \"Total 12\"}", "--target openai", 1, "as \"context\""),
    ] {
        let run = run_in(
            folder.path(),
            &[FILES[0], ("documents", documents)],
            &format!("fill --lines documents --schema schema {flags}"),
        );
        assert!(run.0 == status && run.2.contains(words), "{flags}: {run:?}");
        assert_eq!(std::fs::read_to_string(folder.path().join("documents")).unwrap(), documents);
    }
}
