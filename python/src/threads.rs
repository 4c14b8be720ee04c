//! Lets other Python threads run during long work, but never while the process forks.
//!
//! A child has only the thread that forked. Had another been inside the engine, a lock that it held, such as the
//! cache's, would stay locked in the child for ever. Both counters change under the GIL, except that `DETACHED`
//! falls without it, so `before_fork` can wait while it holds the GIL.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

/// Threads that work without the GIL.
static DETACHED: AtomicUsize = AtomicUsize::new(0);
static FORKS_UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

pub fn install(module: &Bound<'_, PyModule>) -> PyResult<()> {
    fillplan::bindings::around_long_work(detached);
    // Windows has no fork.
    let Some(register) = module.py().import("os")?.getattr_opt("register_at_fork")? else { return Ok(()) };
    let hooks = [
        ("before", wrap_pyfunction!(before_fork, module)?),
        ("after_in_parent", wrap_pyfunction!(after_in_parent, module)?),
        ("after_in_child", wrap_pyfunction!(after_in_child, module)?),
    ];
    register.call((), Some(&hooks.into_py_dict(module.py())?)).map(drop)
}

/// Counts a thread in [`DETACHED`], until it is dropped, in a panic too.
struct Counted;

impl Drop for Counted {
    fn drop(&mut self) {
        DETACHED.fetch_sub(1, SeqCst);
    }
}

fn detached(work: &mut (dyn FnMut() + Send)) {
    Python::attach(|py| {
        if FORKS_UNDER_WAY.load(SeqCst) > 0 {
            return work();
        }
        DETACHED.fetch_add(1, SeqCst);
        py.detach(|| {
            let _counted = Counted;
            work();
        });
    });
}

#[pyfunction]
fn before_fork() {
    FORKS_UNDER_WAY.fetch_add(1, SeqCst);
    while DETACHED.load(SeqCst) > 0 {
        std::thread::sleep(Duration::from_micros(100));
    }
}

#[pyfunction]
fn after_in_parent() {
    FORKS_UNDER_WAY.fetch_sub(1, SeqCst);
}

#[pyfunction]
fn after_in_child() {
    FORKS_UNDER_WAY.store(0, SeqCst);
}
