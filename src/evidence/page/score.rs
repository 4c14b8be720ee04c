//! A score as a page: its tables, what it gains to review, and the mistakes.

use std::fmt::Write;

use html_escape::encode_text;

use crate::base::json::Json;
use crate::base::limits;
use crate::base::problem::{printable, shorten};
use crate::evidence::lessons::Learned;
use crate::evidence::score::{Mistake, ReviewStep, Score, Table, routing_in_words};

/// Of the plot's area, in the units of its view box.
const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 240.0;

impl Learned {
    /// One file of HTML that loads nothing, as that of a [`Score`].
    pub fn html(&self) -> String {
        self.score.page("With lessons, on documents that they had not seen", self.lessons.0.accuracy, self.routing)
    }
}

impl Score {
    /// One file of HTML that loads nothing: the accuracy, what must be checked for 99 %, the tables, and the mistakes.
    pub fn html(&self) -> String {
        self.page("Score", limits::lessons::ACCURACY, self.for_goal)
    }

    fn page(&self, title: &str, goal: f64, routing: Option<ReviewStep>) -> String {
        let mut out = super::head("fillplan score", "");
        let (accuracy, advice) = (self.accuracy_in_words(), routing_in_words(goal, routing));
        _ = write!(
            out,
            r#"<body class="score"><main><h1>{title}</h1><p class="answer">{accuracy}</p><p class="advice">{advice}</p>"#
        );
        for remark in self.remarks() {
            _ = write!(out, "<p>{}</p>", as_text(&remark));
        }
        out.push_str("<h2>Fields, the worst first</h2>");
        write_table(&mut out, &self.table_of_fields(), "figures");
        if let (Some(table), Some(steps)) = (self.table_of_review(), &self.review) {
            out.push_str("<h2>What it gains to check doubts</h2>");
            write_plot(&mut out, self, steps);
            write_table(&mut out, &table, "figures");
        }
        let (unanimous, others): (Vec<_>, Vec<_>) = self.mistakes.iter().partition(|mistake| mistake.is_unanimous);
        write_mistakes(&mut out, "Mistakes", &others);
        write_mistakes(&mut out, "Mistakes on which all answers agree: check the label", &unanimous);
        out.push_str("</main></body></html>");
        out
    }
}

/// A mark of direction in a user's text could make a wrong value look like its label.
fn as_text(text: &str) -> String {
    encode_text(&shorten(printable(text), limits::PAGE_CELL_CHARS)).into_owned()
}

fn write_table(out: &mut String, table: &Table, class: &str) {
    _ = write!(out, "<table class=\"{class}\"><thead><tr>");
    for name in table.header {
        _ = write!(out, "<th scope=\"col\">{name}</th>");
    }
    out.push_str("</tr></thead><tbody>");
    for row in &table.rows {
        out.push_str("\n<tr>");
        // On a phone each row is a block, in which each cell shows the name of its column.
        for (cell, name) in row.iter().zip(table.header) {
            _ = write!(out, "<td data-name=\"{name}\"><bdi>{}</bdi></td>", as_text(cell));
        }
        out.push_str("</tr>");
    }
    out.push_str("</tbody></table>");
}

fn write_mistakes(out: &mut String, title: &str, mistakes: &[&Mistake]) {
    if mistakes.is_empty() {
        return;
    }
    _ = write!(out, "<h2>{title} ({})</h2>", mistakes.len());
    let shown = |value: &Json<'_>| {
        if value.is_null() { String::new() } else { value.as_str().map_or_else(|| value.to_string(), str::to_owned) }
    };
    let mut rows = Vec::new();
    for mistake in mistakes.iter().take(limits::PAGE_MISTAKES) {
        let document = if mistake.id.is_null() { mistake.document.to_string() } else { shown(&mistake.id) };
        let doubt = mistake.doubt.map(|doubt| doubt.to_string()).unwrap_or_default();
        rows.push(vec![
            document,
            mistake.pointer.clone(),
            <&str>::from(mistake.verdict).to_owned(),
            shown(&mistake.value),
            shown(&mistake.label),
            doubt,
        ]);
    }
    write_table(out, &Table { header: &["document", "field", "verdict", "value", "label", "doubt"], rows }, "texts");
    if mistakes.len() > limits::PAGE_MISTAKES {
        _ = write!(out, "<p>These are the first {}. The score's JSON has them all.</p>", limits::PAGE_MISTAKES);
    }
}

/// The share reviewed against the accuracy of the rest, with its interval as a band.
fn write_plot(out: &mut String, score: &Score, steps: &[ReviewStep]) {
    let mut points = vec![(0.0, score.totals.estimate)];
    points.extend(steps.iter().map(|step| (step.reviewed, step.rest)));
    // Each axis ends at a round number.
    let most_reviewed =
        ((points.iter().map(|(reviewed, _)| *reviewed).fold(0.0, f64::max) * 10.0).ceil() / 10.0).max(0.1);
    let lowest = ((points.iter().map(|(_, rest)| rest.interval[0]).fold(1.0, f64::min) * 10.0).floor() / 10.0).min(0.9);
    let x = |reviewed: f64| WIDTH * reviewed / most_reviewed;
    let y = |accuracy: f64| HEIGHT * (1.0 - accuracy) / (1.0 - lowest);

    out.push_str(r#"<svg viewBox="-70 -15 620 310" role="img" aria-label="The share of fields checked against the accuracy of the rest. The table below has the figures.">"#);
    for tick in (0..=5).map(|tick| f64::from(tick) / 5.0) {
        let (across, down) = (WIDTH * tick, HEIGHT * tick);
        _ = write!(
            out,
            r#"<path class="grid" d="M0 {down}H{WIDTH}"/><text x="-8" y="{}" text-anchor="end">{:.0} %</text>"#,
            down + 4.0,
            100.0 * (1.0 - tick * (1.0 - lowest))
        );
        _ = write!(
            out,
            r#"<text x="{across}" y="{}" text-anchor="middle">{:.0} %</text>"#,
            HEIGHT + 20.0,
            100.0 * tick * most_reviewed
        );
    }
    let (mut band, mut line, mut dots) = (String::new(), String::new(), String::new());
    for (reviewed, rest) in &points {
        let (across, down) = (x(*reviewed), y(rest.value.unwrap_or(1.0)));
        band = format!("{across:.1},{:.1} {band}{across:.1},{:.1} ", y(rest.interval[0]), y(rest.interval[1]));
        _ = write!(line, "{across:.1},{down:.1} ");
        _ = write!(dots, r#"<circle cx="{across:.1}" cy="{down:.1}" r="3.5"/>"#);
    }
    _ = write!(out, r#"<polygon class="band" points="{band}"/><polyline points="{line}"/>{dots}"#);
    _ = write!(
        out,
        r#"<text x="{}" y="{}" text-anchor="middle">fields checked by a person</text>"#,
        WIDTH / 2.0,
        HEIGHT + 44.0
    );
    _ = write!(
        out,
        r#"<text transform="rotate(-90)" x="{}" y="-56" text-anchor="middle">accuracy of the rest</text></svg>"#,
        -HEIGHT / 2.0
    );
}
