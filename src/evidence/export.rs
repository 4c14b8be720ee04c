//! A run as a table, with no value that is still to be checked.

use indexmap::{IndexMap, IndexSet};

use super::labelled::Labelled;
use super::routing::{Standing, standing};
use crate::base::json::{Json, Object, unescape_pointer_step};
use crate::base::problem::{Code, Refusal, quoted};
use crate::base::work;
use crate::reply::check::Answer;

type Row = IndexMap<String, Json<'static>>;

/// The documents of a run as rows, as `fillplan export` prints them.
///
/// ```
/// let answer = fillplan::Schema::any().validate(r#"{"lines": [{"n": 2}, {"n": 3}]}"#, &fillplan::Validation::new())?;
/// let mut export = fillplan::Export::new().rows("/lines");
/// export.add("a", Some(&answer), None);
/// assert_eq!(export.json_lines().next().unwrap(), r#"{"id":"a","status":"accepted","lines.n":2}"#);
/// # Ok::<(), fillplan::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// The steps to the list whose items are the rows.
    list: Option<Vec<String>>,
    rows: Vec<Row>,
    has_met_list: bool,
}

impl Export {
    /// One row for each document.
    pub fn new() -> Self {
        Self::default()
    }

    /// One row for each item of a list, such as `/lines` or `/groups/*/lines`, with the other fields repeated.
    pub fn rows(self, pointer: &str) -> Self {
        let steps = pointer.split('/').filter(|step| !step.is_empty()).map(unescape_pointer_step);
        Self { list: Some(steps.collect()), ..self }
    }

    /// `result` is None if the document was refused.
    pub fn add(&mut self, id: &str, result: Option<&Answer<'_>>, label: Option<&Labelled<'_>>) -> Standing {
        work::unmetered(|| work::with_room(|| self.add_as(id.into(), result, label)))
    }

    pub(crate) fn add_as(
        &mut self,
        id: Json<'_>,
        result: Option<&Answer<'_>>,
        label: Option<&Labelled<'_>>,
    ) -> Standing {
        let (standing, value) = standing(result, label);
        let head =
            Row::from([("id".to_owned(), id.into_owned()), ("status".to_owned(), <&str>::from(standing).into())]);
        let mut rows = vec![head];
        if let Some(value) = value {
            self.has_met_list |= spread(value, "", self.list.as_deref(), &mut rows);
        }
        self.rows.extend(rows);
        standing
    }

    /// Refuses a pointer for `rows` that looks misspelt: the documents have lists, and none has one there.
    pub(crate) fn check_list(&self) -> Result<(), Refusal> {
        let mut cells = self.rows.iter().flatten().filter(|_| self.list.is_some() && !self.has_met_list);
        let Some((name, _)) = cells.find(|(_, cell)| cell.as_array().is_some()) else { return Ok(()) };
        let msg = format!(
            "No document has a list where the rows should be. One has a list at {}.",
            quoted(&format!("/{}", name.replace('.', "/")))
        );
        Err(Refusal::invalid_request("rows", Code::InvalidMember, msg))
    }

    /// Each row as a JSON object.
    pub fn json_lines(&self) -> impl Iterator<Item = String> {
        let object =
            |row: &Row| Object::new(row.iter().map(|(name, cell)| (name.clone().into(), cell.clone())).collect());
        self.rows.iter().map(move |row| work::unmetered(|| Json::Object(object(row)).to_string()))
    }

    /// With a byte order mark, without which Excel would not read it as UTF-8.
    pub fn csv(&self) -> String {
        let names = self.rows.iter().flat_map(IndexMap::keys).map(String::as_str);
        let columns: IndexSet<_> = ["id", "status"].into_iter().chain(names).collect();
        let line = |cells: Vec<String>| cells.join(",") + "\r\n";
        let mut out = "\u{feff}".to_owned() + &line(columns.iter().map(|name| heading(name)).collect());
        for row in &self.rows {
            out += &line(columns.iter().map(|name| row.get(*name).map(cell).unwrap_or_default()).collect());
        }
        out
    }
}

/// Adds a value's fields to each row. `list` is the way from here to the list that multiplies the rows. True if that was met.
fn spread(value: &Json<'_>, name: &str, list: Option<&[String]>, rows: &mut Vec<Row>) -> bool {
    match (value, list) {
        (Json::Array(items), Some(way)) if way.first().is_none_or(|step| step == "*") => {
            let (before, rest) = (rows.clone(), way.get(1..));
            let mut has_met_list = rest.is_none() || items.is_empty();
            if !items.is_empty() {
                rows.clear();
            }
            for item in items {
                let mut own = before.clone();
                has_met_list |= spread(item, name, rest, &mut own);
                rows.extend(own);
            }
            has_met_list
        }
        (Json::Null, Some(_)) => true,
        (Json::Object(members), _) => {
            let mut has_met_list = false;
            for (key, member) in members.iter() {
                let rest = list.and_then(<[_]>::split_first).filter(|(step, _)| *step == key).map(|(_, rest)| rest);
                has_met_list |= spread(member, &column(name, key, members), rest, rows);
            }
            has_met_list
        }
        _ => {
            let name = if name.is_empty() { "value" } else { name };
            rows.iter_mut().for_each(|row| _ = row.insert(name.to_owned(), value.clone().into_owned()));
            false
        }
    }
}

/// No two fields of a document share a column.
fn column(outer: &str, key: &str, siblings: &Object<'_>) -> String {
    let is_ours = |key: &str| outer.is_empty() && matches!(key, "id" | "status");
    let is_taken = |before: &str| siblings.has(before) || outer.is_empty() && before == "value";
    let shadows_ours = outer == "value" && matches!(key, "id" | "status");
    match key {
        _ if is_ours(key) => format!("value.{key}"),
        _ if shadows_ours || key.is_empty() || key.match_indices('.').any(|(at, _)| is_taken(&key[..at])) => {
            format!("{outer}[{}]", Json::from(key))
        }
        _ if outer.is_empty() => key.to_owned(),
        _ => format!("{outer}.{key}"),
    }
}

fn heading(name: &str) -> String {
    let is_plain =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    if is_plain { name.to_owned() } else { as_text(name) }
}

fn cell(value: &Json<'_>) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => as_text(text),
        Json::Array(_) | Json::Object(_) => as_text(&work::unmetered(|| value.to_string())),
        other => other.to_string(),
    }
}

/// A spreadsheet would run what starts as a formula does, in quotes too.
fn as_text(text: &str) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}
