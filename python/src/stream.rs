//! The crate's stream as a Python class. It keeps the value so far as Python objects, and makes each change to them.

use fillplan::bindings::{self, Delivery};
use fillplan::{Change, Output};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyList, PyString};

use crate::errors::OrRaise;
use crate::schema::Schema;
use crate::{keywords, objects};

/// A longer string is not copied to add to it.
const COPIED_CHARACTERS: usize = 4096;

#[pyclass]
pub struct Stream {
    inner: fillplan::Stream,
    schema: Py<Schema>,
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
    fn new(py: Python<'_>, schema: Py<Schema>, members: &str) -> PyResult<Self> {
        let inner = bindings::stream(&schema.get().inner, keywords(members, Delivery::BareValue)).or_raise(py)?;
        Ok(Self { inner, schema, mirror: Mirror::new(py) })
    }

    /// Takes text, bytes or a provider's chunk. Gives the value so far, or None.
    fn feed<'py>(&mut self, chunk: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        // The exception is not kept: its traceback would keep the caller's frame alive, and that this stream.
        self.take(chunk).inspect_err(|_| bindings::abandon(&mut self.inner))?;
        self.mirror.root(chunk.py())
    }

    /// What `parse` gives for the whole reply.
    fn finish(&mut self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        let pending = bindings::finish(&mut self.inner).or_raise(py)?;
        if self.inner.preview().is_none() {
            self.mirror = Mirror::new(py);
        }
        Ok(self.schema.get().settle(py, pending)?.0)
    }

    /// How often the value so far turned out not to be the beginning of the answer.
    #[getter]
    fn restarts(&self) -> usize {
        self.inner.restarts()
    }
}

impl Stream {
    fn take(&mut self, chunk: &Bound<'_, PyAny>) -> PyResult<()> {
        static CHUNK_AS_JSON: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let py = chunk.py();
        if let Some(text) = chunk.cast::<PyString>().ok().and_then(|text| text.to_str().ok()) {
            self.inner.feed(Output::Text(text)).or_raise(py)?;
        } else if let Ok(bytes) = chunk.cast::<PyBytes>() {
            self.inner.feed_bytes(bytes.as_bytes()).or_raise(py)?;
        } else {
            let json = CHUNK_AS_JSON.import(py, "fillplan._stream", "chunk_as_json")?.call1((chunk,))?;
            self.inner.feed(Output::Response(json.cast::<PyString>()?.to_str()?)).or_raise(py)?;
        }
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
    static GET_TRACE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static SET_TRACE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let text = holder.get_item(key)?;
    if text.len()? <= COPIED_CHARACTERS {
        return holder.set_item(key, text.add(more)?);
    }
    drop(text);
    let py = holder.py();
    let append = APPEND_IN_PLACE.import(py, "fillplan._stream", "append_in_place")?;
    // Under a debugger or coverage, Python 3.11 copies the string all the same. So their hook rests for this one call.
    let tracer = GET_TRACE.import(py, "sys", "gettrace")?.call0()?;
    if tracer.is_none() {
        return append.call1((holder, key, more)).map(drop);
    }
    let set_trace = SET_TRACE.import(py, "sys", "settrace")?;
    set_trace.call1((py.None(),))?;
    let appended = append.call1((holder, key, more));
    set_trace.call1((tracer,))?;
    appended.map(drop)
}
