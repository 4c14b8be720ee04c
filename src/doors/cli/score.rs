//! `score`: the lines of a run, of its labels and of a baseline are paired by their ids.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, Write};
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::args::{Scoring, VerdictFormat};
use super::diagnostics::Sources;
use super::terminal::visible;
use super::{Exit, input, print_json, read_json, refuse, schema_in};
use crate::api::{Error, Scorer};
use crate::base::json::ObjectWriter;
use crate::base::limits;
use crate::base::problem::{listed, quoted};

/// What a score needs of a line.
#[derive(Deserialize)]
struct ScoredLine {
    id: Option<Box<RawValue>>,
    custom_id: Option<Box<RawValue>>,
    #[serde(default, deserialize_with = "even_if_null")]
    value: Option<Box<RawValue>>,
    doubts: Option<Box<RawValue>>,
    voters: Option<Box<RawValue>>,
    error: Option<serde::de::IgnoredAny>,
    #[serde(skip)]
    number: u64,
}

fn even_if_null<'d, D: serde::Deserializer<'d>>(deserializer: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Box::deserialize(deserializer).map(Some)
}

/// Sorted, so that the order of the lines changes nothing. The length comes first, so that 9 is before 10.
type ById = BTreeMap<(usize, String), ScoredLine>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Run,
    Labels,
}

pub fn run(arguments: &Scoring) -> Result<(), Exit> {
    let format = VerdictFormat::or_default(arguments.format);
    let path = input::or_standard_input(arguments.run.as_deref());
    input::check_distinct(
        [path, &arguments.labels].into_iter().chain(arguments.baseline.as_deref()).chain(arguments.schema.as_deref()),
    )?;
    let schema = arguments.schema.as_deref().map(|path| read_json(path, format.of_messages())).transpose()?;
    let refused = |error: Error| {
        refuse(&error.refusal, format.of_messages(), &Sources { schema: schema.as_ref(), ..Sources::default() })
    };
    let labels = read(&arguments.labels, Side::Labels)?;
    let results = read(path, Side::Run)?;
    let baseline = arguments.baseline.as_deref().map(|path| read(path, Side::Run)).transpose()?;

    let mut scorer = Scorer::new(&schema_in(schema.as_ref())).map_err(refused)?;
    for (id, label) in &labels {
        let document = document(&id.1, label, results.get(id), baseline.as_ref().map(|baseline| baseline.get(id)));
        scorer
            .add(&document)
            .map_err(|error| Exit::Usage(format!("cannot score the document {}: {error}", quoted(&id.1))))?;
    }
    name_unpaired("results without a label, which are not scored", &results, &labels)?;
    name_unpaired("labels without a result, which count as refused", &labels, &results)?;
    if let Some(baseline) = &baseline {
        name_unpaired("labels without a result in the baseline, which count as refused there", &labels, baseline)?;
    }
    let score = scorer.score().map_err(refused)?;
    Ok(match format {
        VerdictFormat::Text => writeln!(io::stdout(), "{score}"),
        VerdictFormat::Json => print_json(&score.to_json()),
        VerdictFormat::Html => writeln!(io::stdout(), "{}", score.html()),
    }?)
}

fn read(path: &Path, side: Side) -> Result<ById, Exit> {
    let mut lines = ById::new();
    input::for_each_line(path, |number, text| {
        if !text.starts_with('{') {
            return Err("each line must be one JSON object".to_owned());
        }
        let line: ScoredLine = serde_json::from_str(text)
            .map_err(|error| format!("this is not JSON: {}", error.to_string().replace(" at line 1", " at")))?;
        // A line of batch results has the provider's id beside the caller's.
        let id = line
            .custom_id
            .as_ref()
            .or(line.id.as_ref())
            .and_then(|id| as_text(id))
            .ok_or("it needs an \"id\", as a number or as text")?;
        if line.value.is_none() && (side == Side::Labels || line.error.is_none()) {
            return Err("it has no \"value\"".to_owned());
        }
        match lines.entry((id.len(), id)) {
            Entry::Occupied(first) => {
                Err(format!("the id {} is repeated from line {}", quoted(&first.key().1), first.get().number))
            }
            Entry::Vacant(place) => {
                place.insert(ScoredLine { number, ..line });
                Ok(())
            }
        }
    })?;
    Ok(lines)
}

/// 7, 7.0 and "7" are the same id, since spreadsheets and data frames turn one into the other.
fn as_text(id: &RawValue) -> Option<String> {
    let written = id.get();
    if written.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
        return Some(written.strip_suffix(".0").unwrap_or(written).to_owned());
    }
    serde_json::from_str(written).ok()
}

/// An item of the `documents` of /score.
fn document(
    id: &str,
    label: &ScoredLine,
    result: Option<&ScoredLine>,
    baseline: Option<Option<&ScoredLine>>,
) -> String {
    let mut out = String::new();
    let mut object = ObjectWriter::new(&mut out);
    object.string("id", id);
    let mut members = vec![("label", &label.value)];
    if let Some(result) = result {
        members.extend([("value", &result.value), ("doubts", &result.doubts), ("voters", &result.voters)]);
    }
    for (name, text) in members {
        if let Some(text) = text {
            object.member(name).push_str(text.get());
        }
    }
    if let Some(earlier) = baseline {
        object
            .member("baseline")
            .push_str(earlier.and_then(|earlier| earlier.value.as_deref()).map_or("null", RawValue::get));
    }
    drop(object);
    out
}

fn name_unpaired(what: &str, own: &ById, others: &ById) -> io::Result<()> {
    let unpaired: Vec<_> = own.keys().filter(|id| !others.contains_key(id)).collect();
    if unpaired.is_empty() {
        return Ok(());
    }
    let names = listed(unpaired.iter().take(limits::SUMMARY_FIELDS).map(|(_, id)| quoted(id)));
    let more = if unpaired.len() > limits::SUMMARY_FIELDS { ", …" } else { "" };
    writeln!(io::stderr(), "{what}: {} ({}{more})", unpaired.len(), visible(&names))
}
