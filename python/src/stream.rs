//! The crate's stream as a Python class. It keeps the value so far as Python objects, and makes each change to them.

use fillplan::{Change, Output, Validation};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString};

use crate::values::{Given, OrRaise, Type};
use crate::{objects, options, schema_of};

/// A longer string is not copied to add to it.
const COPIED_CHARACTERS: usize = 512;

#[pyclass]
pub struct Stream {
    inner: fillplan::Stream,
    wanted: Option<Py<Type>>,
    /// Turns a chunk that is not `str` into a `Given`.
    convert: Py<PyAny>,
    /// Without a chunk that could not be converted, the rest is not what the model wrote.
    failure: Option<PyErr>,
    mirror: Mirror,
}

struct Mirror {
    /// A list that holds the root if there is one, and then the last container at each depth.
    holders: Vec<Py<PyAny>>,
    /// The holder's position and the key of the last string.
    string: Option<(usize, Py<PyAny>)>,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(
        py: Python<'_>,
        schema: Option<&str>,
        members: &str,
        wanted: Option<Py<Type>>,
        convert: Py<PyAny>,
    ) -> PyResult<Self> {
        let options = options(py, Type::judging(wanted.as_ref().map(Py::get), Validation::for_bare_value()), members)?;
        let inner = fillplan::Stream::new(&schema_of(schema), options).or_raise(py)?;
        Ok(Self { inner, wanted, convert, failure: None, mirror: Mirror::new(py) })
    }

    /// Takes text or a provider's chunk. Gives the value so far, or None.
    fn feed<'py>(&mut self, chunk: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let py = chunk.py();
        self.check(py)?;
        self.take(chunk).inspect_err(|error| self.failure = Some(error.clone_ref(py)))?;
        self.mirror.root(py)
    }

    /// What `parse` gives for the whole reply.
    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.check(py)?;
        let answer = self.inner.finish().or_raise(py)?;
        if self.inner.so_far().is_none() {
            self.mirror = Mirror::new(py);
        }
        Type::instance(self.wanted.as_ref().map(Py::get), py, &answer)?.map_err(|refused| refused.raise(py))
    }

    /// How often the value so far turned out not to be the beginning of the answer.
    #[getter]
    fn restarts(&self) -> usize {
        self.inner.restarts()
    }
}

impl Stream {
    fn check(&self, py: Python<'_>) -> PyResult<()> {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(failure.clone_ref(py)))
    }

    fn take(&mut self, chunk: &Bound<'_, PyAny>) -> PyResult<()> {
        let py = chunk.py();
        match chunk.cast::<PyString>().ok().and_then(|text| text.to_str().ok()) {
            Some(text) => self.inner.feed(Output::Text(text)),
            None => self.inner.feed(self.convert.bind(py).call1((chunk,))?.extract::<Given<'_>>()?.output()?),
        }
        .or_raise(py)?;
        self.inner.changes().try_for_each(|change| self.mirror.apply(py, change))
    }
}

impl Mirror {
    fn new(py: Python<'_>) -> Self {
        Self { holders: vec![PyList::empty(py).into_any().unbind()], string: None }
    }

    fn root<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(self.holders[0].bind(py).cast::<PyList>()?.iter().next())
    }

    fn apply(&mut self, py: Python<'_>, change: Change<'_>) -> PyResult<()> {
        match change {
            Change::Add { depth, key, value, .. } => {
                let value = objects::of(py, value)?;
                self.holders.truncate(depth + 1);
                let holder = self.holders[depth].bind(py);
                let key = match key {
                    Some(name) => {
                        let key = objects::shared_key(py, name).into_any();
                        holder.set_item(&key, &value)?;
                        key
                    }
                    None => {
                        holder.cast::<PyList>()?.append(&value)?;
                        (-1_isize).into_pyobject(py)?.into_any()
                    }
                };
                if value.is_instance_of::<PyString>() {
                    self.string = Some((depth, key.unbind()));
                } else {
                    self.holders.push(value.unbind());
                }
            }
            Change::Append(more) => {
                if let Some((depth, key)) = &self.string {
                    append(self.holders[*depth].bind(py), key.bind(py), more)?;
                }
            }
            _ => *self = Self::new(py),
        }
        Ok(())
    }
}

fn append(holder: &Bound<'_, PyAny>, key: &Bound<'_, PyAny>, more: &str) -> PyResult<()> {
    static APPEND_IN_PLACE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let text = holder.get_item(key)?;
    if text.len()? <= COPIED_CHARACTERS {
        return holder.set_item(key, text.add(more)?);
    }
    drop(text);
    APPEND_IN_PLACE.import(holder.py(), "fillplan._stream", "append_in_place")?.call1((holder, key, more)).map(drop)
}
