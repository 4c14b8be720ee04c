//! The two pages: one on which a person checks and corrects answers, and one that shows a score.
//!
//! Each is one file that loads and sends nothing. The reviewer's page holds its documents as JSON, and the scripts in this
//! folder build the view from that. They only ever put a user's text into text nodes.

#[cfg(feature = "cli")]
pub mod resume;
pub mod review;
mod score;

use std::sync::LazyLock;

use base64::Engine;
use sha2::{Digest, Sha256};

/// Each uses only those before it.
const SCRIPTS: [&str; 14] = [
    include_str!("script/json.mjs"),
    include_str!("script/plan.mjs"),
    include_str!("script/store.mjs"),
    include_str!("script/parts.mjs"),
    include_str!("script/label.mjs"),
    include_str!("script/review.mjs"),
    include_str!("script/dom.mjs"),
    include_str!("script/paper.mjs"),
    include_str!("script/source.mjs"),
    include_str!("script/doubts.mjs"),
    include_str!("script/earlier.mjs"),
    include_str!("script/fields.mjs"),
    include_str!("script/toolbar.mjs"),
    include_str!("script/app.mjs"),
];

/// The script, and the policy that lets it alone run.
static SCRIPT: LazyLock<(String, String)> = LazyLock::new(|| {
    let is_import = |line: &&str| line.starts_with("import ");
    let lines = SCRIPTS.iter().flat_map(|script| script.lines()).filter(|line| !is_import(line));
    let script: String = lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect();
    let digest = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&script));
    (script, format!("; img-src data:; script-src 'sha256-{digest}'"))
});

fn head(title: &str, more_policy: &str) -> String {
    format!(
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; form-action 'none'; base-uri 'none'; style-src 'unsafe-inline'{more_policy}">
<title>{title}</title><style>{}</style></head>
"#,
        include_str!("page.css")
    )
}
