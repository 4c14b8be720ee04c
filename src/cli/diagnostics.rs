//! A reply for people: problems as a compiler shows them, and an answer with its repairs.

use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::input::Source;
use super::locate;
use super::terminal::{safe_json, visible};
use crate::engine::Members;
use crate::json::Json;
use crate::parse::Ending;
use crate::problem::{Position, escape_pointer_step};
use crate::recover;

/// More would scroll the first, and most useful, off the screen.
const PROBLEMS_SHOWN: usize = 20;

/// The files that a problem's `loc` can point into.
#[derive(Default)]
pub struct Sources<'s> {
    pub schema: Option<&'s Source>,
    pub output: Option<&'s Source>,
    /// A file that could not be read as JSON.
    pub request: Option<&'s Source>,
}

/// Prints a reply's error or warnings to standard error.
pub fn print_problems(reply: &mut Members<'_>, sources: &Sources<'_>) -> io::Result<()> {
    let mut error = reply.text("error").and_then(Members::of_object);
    let (level, problems) = match &mut error {
        Some(error) => (Level::ERROR, error.value("detail")),
        None => (Level::WARNING, reply.value("warnings")),
    };
    let problems = problems.unwrap_or_default();
    let mut stderr = anstream::stderr();
    for problem in problems.children().take(PROBLEMS_SHOWN) {
        writeln!(stderr, "{}\n", Renderer::styled().render(&[group(level.clone(), problem, sources)]))?;
    }
    let count = problems.children().count();
    if count > PROBLEMS_SHOWN {
        writeln!(stderr, "and {} more; --format json lists them all", count - PROBLEMS_SHOWN)?;
    }
    error.and_then(|mut error| error.string("type")).map_or(Ok(()), |kind| writeln!(stderr, "refused: {kind}"))
}

fn group<'p>(level: Level<'p>, problem: &'p Json<'p>, sources: &Sources<'_>) -> Group<'p> {
    let title = level
        .primary_title(visible(problem.text("msg").unwrap_or_default()))
        .id(problem.text("code").unwrap_or_default());
    let (member, path) =
        problem.list("loc").split_first().map_or((None, &[][..]), |(member, path)| (member.as_str(), path));
    let source = match member {
        Some("schema") => sources.schema,
        Some("output") => sources.output,
        None => sources.request,
        Some(_) => None,
    };
    let step =
        |step: &Json<'_>| format!("/{}", escape_pointer_step(step.as_str().or(step.as_number()).unwrap_or_default()));
    let place = Some(visible(&path.iter().map(step).collect::<String>())).filter(|pointer| !pointer.is_empty());
    let place = place.map(|pointer| format!("at {pointer}"));
    match source.and_then(|source| Some((source, span(problem, path, &source.text, member == Some("output"))?))) {
        Some((source, span)) => title.element(snippet(source, span, place)),
        None => Group::with_title(title).elements(place.map(|place| Level::NOTE.message(place))),
    }
}

fn span(problem: &Json<'_>, path: &[Json<'_>], text: &str, is_output: bool) -> Option<Range<usize>> {
    let number = |name| problem.get(name)?.as_number()?.parse::<usize>().ok();
    if let Some((line, column)) = number("line").zip(number("column")) {
        let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        let start = text[line_start..].char_indices().nth(column - 1).map_or(text.len(), |(at, _)| line_start + at);
        return Some(start..text.ceil_char_boundary(start + 1));
    }
    if !is_output {
        return locate::span(text, text, path);
    }
    let [candidate] = &recover::find(text, Ending::Unknown).ok()?.candidates[..] else { return None };
    let whole = candidate.start..candidate.end;
    locate::span(text, &text[whole.clone()], path).or(Some(whole))
}

/// The line on which the span starts.
fn snippet<'p>(
    source: &Source,
    span: Range<usize>,
    label: Option<String>,
) -> Snippet<'p, annotate_snippets::Annotation<'p>> {
    let text = &source.text;
    let line_start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
    let line_end = text[span.start..].find('\n').map_or(text.len(), |length| span.start + length);
    let end = span.end.min(line_end);
    let [before, marked, after] =
        [line_start..span.start, span.start..end, end..line_end].map(|part| visible(&text[part].replace('\t', " ")));
    let annotation = AnnotationKind::Primary.span(before.len()..before.len() + marked.len()).label(label);
    let snippet = Snippet::source([before, marked, after].concat()).line_start(Position::of(text, span.start).line);
    snippet.path(visible(&source.name)).annotation(annotation)
}

/// The value on standard output, and what was done to get it on standard error.
pub fn print_answer(reply: &mut Members<'_>) -> io::Result<()> {
    let value = reply.value("value").unwrap_or_default();
    writeln!(io::stdout(), "{}", safe_json(&format!("{:#}", value.to_serde())))?;
    let mut stderr = io::stderr();
    let member = |entry: &Json<'_>, name| {
        visible(entry.get(name).and_then(|value| value.as_str().or(value.as_number())).unwrap_or_default())
    };
    if reply.flag("truncated") == Some(true) {
        writeln!(stderr, "truncated: the output was cut off, and this is what could be salvaged")?;
    }
    for repair in reply.value("repairs").unwrap_or_default().children() {
        let place = match (repair.get("pointer"), repair.get("count")) {
            (Some(_), _) => format!("at \"{}\"", member(repair, "pointer")),
            (None, None) => format!("at line {}, column {}", member(repair, "line"), member(repair, "column")),
            (None, Some(count)) => {
                format!("{count} times from line {}, column {}", member(repair, "line"), member(repair, "column"))
            }
        };
        writeln!(stderr, "repaired: {} {place}", member(repair, "kind"))?;
    }
    for value in reply.value("grounding").unwrap_or_default().children() {
        let span = value.get("start").map(|start| format!(" at {start}..{}", member(value, "end"))).unwrap_or_default();
        writeln!(stderr, "grounding: {} {}{span}", member(value, "pointer"), member(value, "status"))?;
    }
    Ok(())
}
