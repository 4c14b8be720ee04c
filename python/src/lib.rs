//! `fillplan._native`: the crate's API, for the package's Python half. `fillplan/_native.pyi` has the same declarations.

mod conversation;
mod errors;
mod given;
mod objects;
mod runs;
mod schema;
mod stream;
mod threads;

use std::ffi::OsString;
use std::path::PathBuf;

use fillplan::Offsets;
use fillplan::bindings::{self, Delivery, Keywords};
use pyo3::prelude::*;
use pyo3::types::PyString;

use errors::OrRaise;
use given::Given;

fn keywords(members: &str, delivery: Delivery) -> Keywords<'_> {
    Keywords { members, delivery, offsets: Offsets::CodePoints }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::conversation::{
        Conversation, Done, Journal, Request, RunGuard, has_rejected_answer, inherited_settings,
    };
    #[pymodule_export]
    use super::errors::{client_failure, unusable_source};
    #[pymodule_export]
    use super::objects::integer;
    #[pymodule_export]
    use super::runs::{export, learn, review_page, score};
    #[pymodule_export]
    use super::schema::Schema;
    #[pymodule_export]
    use super::stream::Stream;
    use super::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const CONCURRENT_REQUESTS: usize = bindings::CONCURRENT_REQUESTS;

    #[pymodule_export]
    const DOCUMENTS_AHEAD: usize = bindings::DOCUMENTS_AHEAD;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("FILL_MEMBERS", bindings::fill_members())?;
        threads::install(module)
    }

    /// The usual call, with nothing to convert but the text.
    #[pyfunction]
    fn loads<'py>(text: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyAny>> {
        let output = bindings::Given::Text(given::unicode(text)?);
        let pending = bindings::validate(&fillplan::Schema::any(), output, keywords("", Delivery::BareValue));
        objects::of(text.py(), pending.or_raise(text.py())?.value())
    }

    #[pyfunction]
    fn parse(py: Python<'_>, reply: Given<'_>, schema: &Schema, members: &str) -> PyResult<Option<Py<PyAny>>> {
        let pending = bindings::validate(&schema.inner, reply.read()?, keywords(members, Delivery::BareValue));
        Ok(schema.settle(py, pending.or_raise(py)?)?.0)
    }

    #[pyfunction]
    fn validate(py: Python<'_>, reply: Given<'_>, schema: &Schema, members: &str) -> PyResult<String> {
        let pending =
            bindings::validate(&schema.inner, reply.read()?, keywords(members, Delivery::Report)).or_raise(py)?;
        let answer =
            if schema.has_type() { schema.settle(py, pending)?.1 } else { pending.settle(Vec::new()).or_raise(py)? };
        Ok(answer.to_json())
    }

    #[pyfunction]
    fn compile(py: Python<'_>, schema: &Schema, members: &str) -> PyResult<String> {
        Ok(bindings::compile(&schema.inner, members).or_raise(py)?.json().to_owned())
    }

    #[pyfunction]
    fn prepare(py: Python<'_>, schema: &Schema, members: &str) -> PyResult<String> {
        Ok(bindings::prepare(&schema.inner, keywords(members, Delivery::Report)).or_raise(py)?.to_json())
    }

    /// The document as JSON text.
    #[pyfunction]
    fn read(py: Python<'_>, path: PathBuf, ocr: Option<String>, has_images: bool) -> PyResult<String> {
        py.detach(|| bindings::read(&path, ocr, has_images)).or_raise(py)
    }

    #[pyfunction]
    fn read_for_model(py: Python<'_>, path: PathBuf, show: Option<&str>) -> PyResult<String> {
        py.detach(|| bindings::read_for_model(&path, show)).or_raise(py)
    }

    #[pyfunction]
    fn check_is_no_file_name(py: Python<'_>, context: &Bound<'_, PyString>) -> PyResult<()> {
        context.to_str().map_or(Ok(()), bindings::check_is_no_file_name).or_raise(py)
    }

    /// The `fillplan` command. Gives its exit status.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| fillplan::run(arguments))
    }
}
