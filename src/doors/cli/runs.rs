//! Files of results, labels and documents, whose lines are paired by their ids.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use super::terminal::visible;
use super::{Exit, args, input};
use crate::api::Error;
use crate::base::json::Json;
use crate::base::limits;
use crate::base::problem::{Refusal, listed, quoted};
use crate::doors::wire::RequestMembers;
use crate::doors::wire::stored::{self, Places};
use crate::evidence::labelled::{DocumentId, Labelled};
use crate::reply::check::Answer;
use crate::syntax::parse;

/// What a file's lines are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Results,
    Labels,
}

pub struct Line {
    file: Rc<str>,
    pub number: u64,
    /// As JSON text.
    pub id: String,
    pub text: String,
}

/// Sorted, so that the order of the lines changes nothing.
#[derive(Default)]
pub struct Lines {
    pub by_id: BTreeMap<DocumentId, Line>,
}

/// The id of a line, and its JSON text. A line of batch results has the provider's id beside the caller's.
pub fn id_in<'l>(members: &RequestMembers<'l>) -> Option<(DocumentId, &'l str)> {
    let written = members.given("custom_id").or(members.given("id"))?;
    Some((DocumentId::of(&parse::member("id", written).ok()?)?, written))
}

pub fn members_of(line: &str) -> Result<RequestMembers<'_>, String> {
    if !line.starts_with('{') {
        return Err("each line must be one JSON object".to_owned());
    }
    RequestMembers::of_object(line).ok_or_else(|| {
        let cause = serde_json::from_str::<serde::de::IgnoredAny>(line).err().map(|error| error.to_string());
        format!("this is not JSON: {}", cause.unwrap_or_default().replace(" at line 1", " at"))
    })
}

pub const NEEDS_ID: &str = "it needs an \"id\", as a number or as text";

impl args::Run {
    /// Its results and its labels. `others` are the command's other files.
    pub fn read<'p>(&'p self, others: impl IntoIterator<Item = &'p Path>) -> Result<(Lines, Lines), Exit> {
        let results = input::or_standard_input(self.results.as_deref());
        input::check_distinct(self.labels.iter().map(|path| path.as_path()).chain([results]).chain(others))?;
        let mut labels = Lines::default();
        for path in &self.labels {
            let read = Lines::read(path, Holds::Labels)?;
            // A copy of a run may have been corrected by hand, but the run itself has not.
            let is_result = |line: &Line| members_of(&line.text).is_ok_and(|members| members.given("valid").is_some());
            if same_file::is_same_file(path, results).unwrap_or(false) && read.by_id.values().any(is_result) {
                let msg = format!("{} is the run itself. Labels are what a person has checked", input::name(path));
                return Err(Exit::Usage(msg));
            }
            labels.by_id.extend(read.by_id);
        }
        let results = Lines::read(results, Holds::Results)?;
        for (id, line) in &labels.by_id {
            if let (Some(result), Some(label)) = (results.answer(id, None, Places::STATUSES)?, labels.label(id)?) {
                label.check_source(&result).map_err(|refusal| labels.at_fault(line, refusal))?;
            }
        }
        Ok((results, labels))
    }
}

impl Lines {
    pub fn in_file_order(&self) -> Vec<(&DocumentId, &Line)> {
        let mut lines: Vec<_> = self.by_id.iter().collect();
        lines.sort_by_key(|(_, line)| line.number);
        lines
    }

    pub fn read(path: &Path, holds: Holds) -> Result<Self, Exit> {
        let (mut by_id, file) = (BTreeMap::<DocumentId, Line>::new(), Rc::<str>::from(input::name(path)));
        input::for_each_line(path, |number, text| {
            let members = members_of(text)?;
            let (id, written) = id_in(&members).ok_or(NEEDS_ID)?;
            if members.text("value").is_none() && (holds == Holds::Labels || members.text("error").is_none()) {
                return Err("it has no \"value\"".to_owned());
            }
            match by_id.entry(id) {
                Entry::Occupied(first) => {
                    Err(format!("the id {} is repeated from line {}", quoted(first.key().text()), first.get().number))
                }
                Entry::Vacant(place) => {
                    place.insert(Line { file: file.clone(), number, id: written.to_owned(), text: text.to_owned() });
                    Ok(())
                }
            }
        })?;
        Ok(Self { by_id })
    }

    pub fn read_if_named(path: Option<&Path>, holds: Holds) -> Result<Option<Self>, Exit> {
        path.map(|path| Self::read(path, holds)).transpose()
    }

    pub fn at_fault(&self, line: &Line, refusal: Refusal) -> Exit {
        let cause = Error::from(refusal).problems().first().map(|problem| problem.msg.clone()).unwrap_or_default();
        Exit::Usage(format!("{}, line {}: {cause}", line.file, line.number))
    }

    fn parsed<'l>(&self, line: &'l Line) -> Result<Json<'l>, Exit> {
        stored::parsed("line", &line.text).map_err(|refusal| self.at_fault(line, refusal))
    }

    /// The result with this id. None if it is a refusal, or there is none.
    pub fn answer(&self, id: &DocumentId, context: Option<&str>, places: Places) -> Result<Option<Answer<'_>>, Exit> {
        let Some(line) = self.by_id.get(id) else { return Ok(None) };
        stored::answer_in(self.parsed(line)?, context, places).map_err(|refusal| self.at_fault(line, refusal))
    }

    /// The label with this id, without a result yet.
    pub fn label(&self, id: &DocumentId) -> Result<Option<Labelled<'_>>, Exit> {
        let Some(line) = self.by_id.get(id) else { return Ok(None) };
        let label = stored::label_in(self.parsed(line)?).map_err(|refusal| self.at_fault(line, refusal))?;
        Ok(Some(Labelled { id: Json::String(id.text().to_owned().into()), ..label }))
    }

    /// Says on standard error which of its ids the others lack.
    pub fn name_unpaired(&self, others: &Self, what: &str) -> io::Result<()> {
        let unpaired: Vec<_> = self.by_id.keys().filter(|id| !others.by_id.contains_key(id)).collect();
        if unpaired.is_empty() {
            return Ok(());
        }
        let names = listed(unpaired.iter().take(limits::SUMMARY_FIELDS).map(|id| quoted(id.text())));
        let more = if unpaired.len() > limits::SUMMARY_FIELDS { ", …" } else { "" };
        writeln!(io::stderr(), "{what}: {} ({}{more})", unpaired.len(), visible(&names))
    }
}
