//! What a model gave, as the package's Python half hands it over.

use fillplan::bindings;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::errors::raise;

#[derive(FromPyObject)]
pub enum Given<'py> {
    Text(Bound<'py, PyString>),
    /// The name of a member of /validate, and its JSON text.
    Member(String, Bound<'py, PyString>),
}

impl Given<'_> {
    pub fn read(&self) -> PyResult<bindings::Given<'_>> {
        Ok(match self {
            Self::Text(text) => bindings::Given::Text(unicode(text)?),
            Self::Member(name, json) if name == "pieces" => bindings::Given::Pieces(unicode(json)?),
            Self::Member(name, json) if name == "answers" => bindings::Given::Answers(unicode(json)?),
            Self::Member(_, json) => bindings::Given::Response(unicode(json)?),
        })
    }
}

/// Only a lone surrogate keeps a string from being UTF-8.
pub fn unicode<'t>(text: &'t Bound<'_, PyString>) -> PyResult<&'t str> {
    text.to_str().map_err(|_| raise(text.py(), &bindings::not_unicode()))
}
