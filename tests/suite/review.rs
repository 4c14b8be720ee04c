//! The page for a reviewer.

use serde_json::json;

use crate::support::*;

const SOURCE: &str = "😀 Harlow Paper Ltd <script>alert(1)</script>\u{1b}[2J";

fn page(output: &str) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    let schema = json!({"type": "object", "additionalProperties": {"type": "string"}}).to_string();
    for (name, text) in [("schema", schema.as_str()), ("source", SOURCE), ("output", output)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let arguments = ["validate", "output", "--schema", "schema", "--context", "source", "--format", "html"];
    let run = binary().current_dir(&folder).args(arguments).output().unwrap();
    (run.status.code(), String::from_utf8(run.stdout).unwrap())
}

#[test]
fn the_doubtful_values_come_first_and_each_links_to_its_mark() {
    let (status, page) = page(r#"{"found": "Paper Ltd", "near": "Harlow Papor", "missing": "Zoe"}"#);
    assert_eq!(status, Some(0));
    let places = ["<code>/missing<", "<code>/near<", "<code>/found<"].map(|row| page.find(row).unwrap());
    assert!(places.is_sorted());
    for (start, text) in [(2, "Harlow "), (9, "Paper")] {
        assert!(page.contains(&format!("href=\"#at{start}\"")));
        assert!(
            page.split_once(&format!("<mark id=\"at{start}\"")).unwrap().1.split_once('>').unwrap().1.starts_with(text)
        );
    }
}

#[test]
fn source_names_and_values_stay_text() {
    let (_, page) = page(r#"{"\"><img src=x>": "<script>alert(1)</script>"}"#);
    assert!(page.contains("&lt;script&gt;") && !["<script", "<img", "\u{1b}"].iter().any(|mark| page.contains(mark)));
}

#[test]
fn a_refusal_is_a_page_too() {
    let (status, page) = page("No.");
    assert!(status == Some(1) && page.contains("Refused: no_json"));
}
