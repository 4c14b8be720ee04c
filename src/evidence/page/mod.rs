//! The two pages: one on which a person checks and corrects answers, and one that shows a score.
//!
//! Each is one file that loads and sends nothing. The reviewer's page holds its documents as JSON, and the scripts in this
//! folder build the view from that. They only ever put a user's text into text nodes.

mod score;

use std::sync::LazyLock;

use base64::Engine;
use sha2::{Digest, Sha256};

use crate::base::json::{ObjectWriter, write_list};
use crate::base::span::Offsets;
use crate::base::work;

/// Each uses only those before it.
const SCRIPTS: [&str; 7] = [
    include_str!("script/json.mjs"),
    include_str!("script/plan.mjs"),
    include_str!("script/review.mjs"),
    include_str!("script/dom.mjs"),
    include_str!("script/source.mjs"),
    include_str!("script/fields.mjs"),
    include_str!("script/app.mjs"),
];

/// The script, and the policy that lets it alone run.
static SCRIPT: LazyLock<(String, String)> = LazyLock::new(|| {
    let is_import = |line: &&str| line.starts_with("import ");
    let lines = SCRIPTS.iter().flat_map(|script| script.lines()).filter(|line| !is_import(line));
    let script: String = lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect();
    let digest = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&script));
    (script, format!("; script-src 'sha256-{digest}'"))
});

/// One document of a page, as JSON text.
#[derive(Clone, Debug)]
pub struct PageDocument(String);

impl PageDocument {
    /// `id` and `reply` are JSON text.
    pub fn new(id: Option<&str>, reply: &str, source: &str, offsets: Offsets) -> Self {
        let mut out = String::new();
        let mut object = ObjectWriter::new(&mut out);
        object.member("id").push_str(id.unwrap_or("null"));
        object.member("reply").push_str(reply);
        object.string("context", source);
        object.string("offsets", offsets.into());
        drop(object);
        Self(out)
    }
}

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

/// `plan` is JSON text.
pub fn review(plan: Option<&str>, documents: &[PageDocument]) -> String {
    let mut data = String::new();
    let mut object = ObjectWriter::new(&mut data);
    object.member("plan").push_str(plan.unwrap_or("null"));
    write_list(object.member("documents"), documents, |out, document| out.push_str(&document.0));
    drop(object);
    work::scan(data.len());
    // Edits are stored under this, so that they never meet another run's values.
    let run = hex::encode(&Sha256::digest(&data)[..12]);
    // In JSON this character stands only in strings. Without it, nothing can end the element.
    let data = data.replace('<', "\\u003c");
    let (script, policy) = &*SCRIPT;
    format!(
        r#"{}<body class="review" data-run="{run}"><noscript>This page needs its script, which loads and sends nothing.</noscript>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script></body></html>"#,
        head("fillplan review", policy)
    )
}
