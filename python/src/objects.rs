//! Python objects from a parsed value.

use std::hash::BuildHasher;
use std::sync::{LazyLock, Mutex};

use fillplan::{Items, Members, Value};
use foldhash::fast::FixedState;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyDict, PyInt, PyList, PyString};

use crate::errors::OrRaise;

/// Keys recur from reply to reply, and a string that is used again has its hash already.
const CACHED_KEYS: usize = 1024;
const LONGEST_CACHED_KEY: usize = 64;

type Keys = [Option<(Box<str>, Py<PyString>)>];

static KEYS: LazyLock<Mutex<Box<Keys>>> = LazyLock::new(|| Mutex::new((0..CACHED_KEYS).map(|_| None).collect()));

pub fn of<'py>(py: Python<'py>, value: Value<'_>) -> PyResult<Bound<'py, PyAny>> {
    // The garbage collector can run any Python code in between, so to wait for the lock could be a deadlock.
    match KEYS.try_lock() {
        Ok(mut keys) => build(py, value, &mut keys),
        Err(_) => build(py, value, &mut []),
    }
}

pub fn shared_key<'py>(py: Python<'py>, name: &str) -> Bound<'py, PyString> {
    KEYS.try_lock().map_or_else(|_| PyString::new(py, name), |mut keys| key(py, name, &mut keys))
}

/// A container that is being filled, and what is left to go into it.
enum Open<'py, 'v> {
    List(Bound<'py, PyList>, Items<'v>),
    Dict(Bound<'py, PyDict>, Members<'v>),
}

/// A loop and not a recursion, since a thread's stack may be as small as 128 KiB.
fn build<'py>(py: Python<'py>, value: Value<'_>, keys: &mut Keys) -> PyResult<Bound<'py, PyAny>> {
    let (mut open, mut opened) = (Vec::new(), None);
    let root = start(py, value, &mut opened)?;
    while let Some(mut container) = opened.take().or_else(|| open.pop()) {
        match &mut container {
            Open::List(list, items) => {
                while let Some(item) = opened.is_none().then(|| items.next()).flatten() {
                    list.append(start(py, item, &mut opened)?)?;
                }
            }
            Open::Dict(dict, members) => {
                while let Some((name, member)) = opened.is_none().then(|| members.next()).flatten() {
                    dict.set_item(key(py, name, keys), start(py, member, &mut opened)?)?;
                }
            }
        }
        if opened.is_some() {
            open.push(container);
        }
    }
    Ok(root)
}

/// A scalar, or an empty container that is left in `opened`.
fn start<'py, 'v>(
    py: Python<'py>,
    value: Value<'v>,
    opened: &mut Option<Open<'py, 'v>>,
) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Number(digits) if !digits.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) => integer(py, digits),
        Value::Number(digits) => digits.parse::<f64>()?.into_bound_py_any(py),
        Value::String(text) => Ok(PyString::new(py, text).into_any()),
        Value::Array(items) => {
            let list = PyList::empty(py);
            *opened = Some(Open::List(list.clone(), items));
            Ok(list.into_any())
        }
        Value::Object(members) => {
            let dict = PyDict::new(py);
            *opened = Some(Open::Dict(dict.clone(), members));
            Ok(dict.into_any())
        }
        _ => Err(PyTypeError::new_err("this kind of value is not known")),
    }
}

fn key<'py>(py: Python<'py>, name: &str, keys: &mut Keys) -> Bound<'py, PyString> {
    let slot = keys.get_mut(FixedState::default().hash_one(name) as usize % CACHED_KEYS);
    match slot.filter(|_| name.len() <= LONGEST_CACHED_KEY) {
        Some(Some((known, string))) if **known == *name => string.bind(py).clone(),
        Some(slot) => slot.insert((name.into(), PyString::new(py, name).unbind())).1.bind(py).clone(),
        None => PyString::new(py, name),
    }
}

/// Python's own `int` refuses over 4,300 digits, because it takes quadratic time.
#[pyfunction]
pub fn integer<'py>(py: Python<'py>, digits: &str) -> PyResult<Bound<'py, PyAny>> {
    if let Ok(small) = digits.parse::<i64>() {
        return small.into_bound_py_any(py);
    }
    let bytes = PyBytes::new(py, &fillplan::bindings::integer_bytes(digits).or_raise(py)?);
    py.get_type::<PyInt>().call_method("from_bytes", (bytes, "little"), Some(&[("signed", true)].into_py_dict(py)?))
}
