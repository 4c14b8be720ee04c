//! The calls on a whole run. Each document is JSON text.

use fillplan::bindings::{self, Report, Shown};
use fillplan::{Offsets, ReviewPage};
use pyo3::prelude::*;

use crate::errors::{OrRaise, raise};
use crate::schema::Schema;

/// The engine's refusal, or what the caller's iterable raised.
struct Raised(PyErr);

impl From<fillplan::Error> for Raised {
    fn from(error: fillplan::Error) -> Self {
        Self(Python::attach(|py| raise(py, &error)))
    }
}

fn texts<'py>(documents: &Bound<'py, PyAny>) -> PyResult<impl Iterator<Item = Result<String, Raised>> + use<'py>> {
    Ok(documents.try_iter()?.map(|document| document.and_then(|document| document.extract()).map_err(Raised)))
}

/// The route's reply, its table and its page.
fn parts(report: Result<Report, Raised>) -> PyResult<(String, String, String)> {
    report.map(|Report { reply, table, page }| (reply, table, page)).map_err(|Raised(error)| error)
}

#[pyfunction]
pub fn score(schema: &Schema, documents: &Bound<'_, PyAny>) -> PyResult<(String, String, String)> {
    parts(bindings::score(&schema.inner, texts(documents)?))
}

#[pyfunction]
pub fn learn(
    schema: &Schema,
    documents: &Bound<'_, PyAny>,
    accuracy: Option<f64>,
) -> PyResult<(String, String, String)> {
    parts(bindings::learn(&schema.inner, texts(documents)?, accuracy, Offsets::CodePoints))
}

/// Each document is its id, its reply, its schema, its source, the file of that, and the name of its offsets' unit.
#[pyfunction]
pub fn review_page(documents: &Bound<'_, PyAny>, is_whole: bool) -> PyResult<String> {
    let mut page = ReviewPage::new(&fillplan::Schema::any()).whole(is_whole);
    for document in documents.try_iter()? {
        let (id, reply, schema, context, file, offsets): (
            String,
            String,
            Option<String>,
            String,
            Option<std::path::PathBuf>,
            String,
        ) = document?.extract()?;
        let shown = Shown {
            id: &id,
            reply: &reply,
            schema: bindings::schema(schema.as_deref()),
            context: &context,
            file: file.as_deref(),
            offsets: &offsets,
        };
        bindings::show(&mut page, shown).or_raise(documents.py())?;
    }
    Ok(page.html())
}

#[pyfunction]
pub fn export(
    py: Python<'_>,
    results: Vec<(String, String)>,
    labels: Vec<String>,
    rows: Option<&str>,
) -> PyResult<Vec<String>> {
    bindings::export(&results, &labels, rows).or_raise(py)
}
