//! `fillplan._native`: the crate's public API, for the package's Python half.

mod conversation;
mod objects;
mod stream;
mod threads;
mod values;

use std::sync::LazyLock;

use fillplan::{Decimals, Engine, Reply, Schema, Validation};
use pyo3::prelude::*;
use pyo3::types::PyString;

use values::{Given, OrRaise, raised};

static ENGINE: LazyLock<Engine> = LazyLock::new(Engine::new);

fn schema_of(text: Option<&str>) -> Schema {
    text.map_or_else(Schema::any, Schema::deferred)
}

/// `members` is empty in the usual call, which then has nothing to read.
fn options<'m>(py: Python<'_>, defaults: Validation<'m>, members: &'m str) -> PyResult<Validation<'m>> {
    if members.is_empty() { Ok(defaults) } else { defaults.with_members(members).or_raise(py) }
}

fn route<'py>(py: Python<'py>, body: &str, operation: fn(&Engine, &[u8]) -> Reply) -> PyResult<Bound<'py, PyString>> {
    let reply = operation(&ENGINE, body.as_bytes());
    if reply.is_success() { Ok(PyString::new(py, reply.json())) } else { Err(raised(py, reply.json(), Vec::new())) }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::conversation::Conversation;
    #[pymodule_export]
    use super::objects::integer;
    #[pymodule_export]
    use super::stream::Stream;
    #[pymodule_export]
    use super::values::Type;
    use super::*;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        threads::install(module)
    }

    #[pyfunction]
    fn parse<'py>(
        py: Python<'py>,
        reply: Given<'py>,
        schema: Option<&str>,
        members: &str,
        wanted: Option<&Type>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let options = options(py, Type::judging(wanted, Validation::for_bare_value()), members)?;
        let answer = schema_of(schema).validate(reply.output()?, &options).or_raise(py)?;
        Type::instance(wanted, py, &answer)?.map_err(|refused| refused.raise(py))
    }

    #[pyfunction]
    fn validate<'py>(
        py: Python<'py>,
        reply: Given<'py>,
        schema: Option<&str>,
        members: &str,
        wanted: Option<&Type>,
    ) -> PyResult<(Bound<'py, PyAny>, String)> {
        let judged = |wanted: &Type| Validation::new().judged_by_type(wanted.tolerated.clone(), Decimals::AsWritten);
        let options = options(py, wanted.map_or_else(Validation::new, judged), members)?;
        let answer = schema_of(schema).validate(reply.output()?, &options).or_raise(py)?;
        if wanted.is_some() && answer.calls().is_empty() {
            Type::instance(wanted, py, &answer)?.map_err(|refused| refused.raise(py))?;
        }
        Ok((objects::of(py, answer.value())?, answer.details_json()))
    }

    #[pyfunction]
    fn review_page(py: Python<'_>, reply: &str, source: &str) -> PyResult<String> {
        fillplan::review_page(reply, source).or_raise(py)
    }

    #[pyfunction]
    fn compile<'py>(py: Python<'py>, body: &str) -> PyResult<Bound<'py, PyString>> {
        route(py, body, Engine::compile)
    }

    #[pyfunction]
    fn prepare<'py>(py: Python<'py>, body: &str) -> PyResult<Bound<'py, PyString>> {
        route(py, body, Engine::prepare)
    }
}
