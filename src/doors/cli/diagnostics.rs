//! A reply for people: problems as a compiler shows them, and an answer with its repairs.

use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::input::InputFile;
use super::locate;
use super::terminal::{safe_json, visible};
use crate::base::json::Style;
use crate::base::path::{Position, Step};
use crate::base::problem::{Problem, Refusal, listed, shown};
use crate::base::repair::RepairPlace;
use crate::reply::check::Answer;
use crate::syntax::parse::Ending;
use crate::syntax::recover;

/// More would scroll the first, and most useful, off the screen.
const PROBLEMS_SHOWN: usize = 20;

/// The files that a problem's `loc` can point into.
#[derive(Default)]
pub struct Sources<'s> {
    pub schema: Option<&'s InputFile>,
    pub output: Option<&'s InputFile>,
    /// A file that could not be read as JSON.
    pub request: Option<&'s InputFile>,
}

pub fn print_refusal(refusal: &Refusal, sources: &Sources<'_>) -> io::Result<()> {
    print_problems(&Level::ERROR, &refusal.detail, sources)?;
    writeln!(io::stderr(), "refused: {}", <&str>::from(refusal.kind))
}

pub fn print_warnings(warnings: &[Problem], sources: &Sources<'_>) -> io::Result<()> {
    print_problems(&Level::WARNING, warnings, sources)
}

fn print_problems(level: &Level<'_>, problems: &[Problem], sources: &Sources<'_>) -> io::Result<()> {
    let mut stderr = anstream::stderr();
    for problem in problems.iter().take(PROBLEMS_SHOWN) {
        writeln!(stderr, "{}\n", Renderer::styled().render(&[group(level.clone(), problem, sources)]))?;
    }
    if problems.len() > PROBLEMS_SHOWN {
        writeln!(stderr, "and {} more; --format json lists them all", problems.len() - PROBLEMS_SHOWN)?;
    }
    Ok(())
}

fn group<'p>(level: Level<'p>, problem: &Problem, sources: &Sources<'_>) -> Group<'p> {
    let title = level.primary_title(visible(&problem.msg)).id(<&str>::from(problem.code));
    let (source, is_output) = match problem.loc.0.first() {
        Some(Step::Name(member)) if member == "schema" => (sources.schema, false),
        Some(Step::Name(member)) if member == "output" => (sources.output, true),
        Some(_) => (None, false),
        None => (sources.request, false),
    };
    let place = Some(visible(&problem.loc.pointer())).filter(|pointer| !pointer.is_empty());
    let place = place.map(|pointer| format!("at {pointer}"));
    match source.and_then(|source| Some((source, span(problem, &source.text, is_output)?))) {
        Some((source, span)) => title.element(snippet(source, span, place)),
        None => Group::with_title(title).elements(place.map(|place| Level::NOTE.message(place))),
    }
}

fn span(problem: &Problem, text: &str, is_output: bool) -> Option<Range<usize>> {
    if let Some(Position { line, column }) = problem.position {
        let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        let start = text[line_start..].char_indices().nth(column - 1).map_or(text.len(), |(at, _)| line_start + at);
        return Some(start..text.ceil_char_boundary(start + 1));
    }
    let path = problem.loc.0.get(1..).unwrap_or_default();
    if !is_output {
        return locate::span(text, text, path);
    }
    let [candidate] = &recover::find(text, Ending::Unknown, &|_| Default::default()).ok()?.candidates[..] else {
        return None;
    };
    let whole = candidate.start..candidate.end;
    locate::span(text, &text[whole.clone()], path).or(Some(whole))
}

/// The line on which the span starts.
fn snippet<'p>(
    source: &InputFile,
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

pub fn print_verdict(answer: &Answer<'_>, sources: &Sources<'_>) -> io::Result<()> {
    let Some(calls) = &answer.calls else { return print_answer(answer, sources) };
    for call in calls {
        writeln!(io::stdout(), "call: {}", visible(&call.callee.name))?;
        call.outcome
            .as_ref()
            .map_or_else(|refusal| print_refusal(refusal, sources), |answer| print_answer(answer, sources))?;
    }
    writeln!(io::stderr(), "calls: {}", calls.len())?;
    print_warnings(answer.warnings(), sources)
}

/// The value on standard output, and what was done to get it on standard error.
fn print_answer(answer: &Answer<'_>, sources: &Sources<'_>) -> io::Result<()> {
    writeln!(io::stdout(), "{}", safe_json(&answer.value.to_text(Style::Indented(0))))?;
    let mut stderr = io::stderr();
    if answer.truncated {
        writeln!(stderr, "truncated: the output was cut off, and this is what could be salvaged")?;
    }
    for repair in &answer.repairs.0 {
        let place = match &repair.place {
            RepairPlace::Value(pointer) => format!("at \"{}\"", visible(pointer)),
            RepairPlace::Located { position: Position { line, column }, count: 1 } => {
                format!("at line {line}, column {column}")
            }
            RepairPlace::Located { position: Position { line, column }, count } => {
                format!("{count} times from line {line}, column {column}")
            }
            RepairPlace::Text { .. } => String::new(),
        };
        writeln!(stderr, "repaired: {} {place}", <&str>::from(repair.kind))?;
    }
    for value in answer.grounding.iter().flatten() {
        let span = value
            .found
            .as_ref()
            .map(|found| format!(" at {:?}", found.span.counted_in(answer.offsets)))
            .unwrap_or_default();
        writeln!(stderr, "grounding: {} {}{span}", visible(&value.loc.pointer()), <&str>::from(value.status()))?;
    }
    for value in answer.confidence.iter().flatten() {
        writeln!(stderr, "confidence: {} {:.3}", visible(&value.pointer), value.probability)?;
    }
    for doubt in answer.doubts() {
        let rivals: String =
            doubt.rivals.iter().map(|rival| format!("; another answer has {}", shown(&rival.value))).collect();
        let reasons = listed(doubt.reasons.iter().map(<&str>::from));
        writeln!(stderr, "{}", visible(&format!("doubt: {} {:.2} ({reasons}{rivals})", doubt.pointer, doubt.doubt)))?;
    }
    print_warnings(answer.warnings.as_slice(), sources)
}
