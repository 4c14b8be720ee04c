//! The page for a reviewer: the values beside the source, each marked in it, and the doubtful ones first.
//!
//! It is one file with no script, and loads nothing. A value is a link to its mark.

mod rows;
mod source;
mod text;

use std::fmt::Write;

use crate::api::{Error, on_any_thread};
use crate::base::json::Json;
use crate::syntax::parse;
use rows::{Concern, Row};
use text::escaped;

const HEAD: &str = concat!(
    r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>fillplan review</title><style>"#,
    include_str!("page.css"),
    "</style></head><body>\n"
);

/// A page of HTML that shows a reply of `POST /validate`, a refusal too, beside the source that it was checked against.
///
/// ```
/// let (schema, source) = (fillplan::Schema::new(r#"{"type": "integer"}"#)?, "We sent 3 boxes.");
/// let answer = schema.validate("3", &fillplan::Validation::new().context(source))?;
/// assert!(fillplan::review_page(&answer.to_json(), source)?.contains(">3</mark>"));
/// # Ok::<(), fillplan::Error>(())
/// ```
pub fn review_page(reply: &str, source: &str) -> Result<String, Error> {
    Ok(on_any_thread(reply.len() + source.len(), || Ok(page(&parse::member("reply", reply)?, source)))?)
}

fn page(reply: &Json<'_>, source: &str) -> String {
    let (rows, notes) = rows::of(reply);
    let mut out = HEAD.to_owned();
    _ = write!(out, "<nav aria-label=\"Values\"><h1>{}</h1>", escaped(&headline(reply, &rows)));
    for note in notes {
        _ = write!(out, "<p class=\"note\">{}</p>", escaped(&note));
    }
    rows.iter().for_each(|row| write_row(&mut out, row));
    out.push_str("</nav>\n<main aria-label=\"Source\">");
    source::write(&mut out, source, &rows);
    out.push_str("</main></body></html>");
    out
}

fn headline(reply: &Json<'_>, rows: &[Row<'_>]) -> String {
    if let Some(kind) = reply.get("error").and_then(|error| error.text("type")) {
        return format!("Refused: {kind}");
    }
    let mut line = format!("{} value{}", rows.len(), if rows.len() == 1 { "" } else { "s" });
    for concern in [Concern::Missing, Concern::Near, Concern::Warned] {
        let count = rows.iter().filter(|row| row.concern == concern).count();
        line.extend((count > 0).then(|| format!(", {count} {}", <&str>::from(concern))));
    }
    line
}

fn write_row(out: &mut String, row: &Row<'_>) {
    let concern = <&str>::from(row.concern);
    let link = row.span.as_ref().map(|span| format!(" href=\"#at{}\"", span.start)).unwrap_or_default();
    let probability = row.probability.map(|probability| format!(" {:.0}%", 100.0 * probability)).unwrap_or_default();
    let status = if row.concern == Concern::Plain { row.status } else { concern };
    let value = row.value.as_str().map_or_else(|| row.value.to_string(), str::to_owned);
    _ = write!(
        out,
        "\n<a class=\"{concern}\"{link}><small>{}{probability}</small><code>{}</code><bdi>{}</bdi>",
        escaped(status),
        escaped(&row.pointer),
        escaped(&value)
    );
    for warning in &row.warnings {
        _ = write!(out, "<em>{}</em>", escaped(warning));
    }
    out.push_str("</a>");
}
