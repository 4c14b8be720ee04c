//! Log lines, written in batches by a thread of their own. A request never waits for the log's
//! reader: if that stalls, lines are dropped.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::settings::{LogFormat, Settings};
use crate::limits;

const BATCH_INTERVAL: Duration = Duration::from_millis(50);
const LAST_BATCH_WAIT: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Pending(Mutex<Vec<u8>>);

impl Write for &Pending {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut pending = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if pending.len() < limits::LOG_BYTES {
            pending.extend_from_slice(line);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Log {
    running: Sender<()>,
    finished: Receiver<()>,
}

pub fn start(settings: &Settings) -> Log {
    let pending = Arc::new(Pending::default());
    let subscriber =
        tracing_subscriber::fmt().with_writer(pending.clone()).with_max_level(settings.log_level).with_target(false);
    _ = match settings.log_format {
        LogFormat::Text => subscriber.try_init(),
        LogFormat::Json => subscriber.json().flatten_event(true).try_init(),
    };
    // A panic's message may quote a schema or an output, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| tracing::error!(place = panic.location().map(ToString::to_string), "panic")));

    let ((running, stopped), (done, finished)) = (mpsc::channel(), mpsc::channel());
    std::thread::spawn(move || {
        let mut batch = Vec::new();
        loop {
            let is_last = stopped.recv_timeout(BATCH_INTERVAL) != Err(RecvTimeoutError::Timeout);
            std::mem::swap(&mut batch, &mut pending.0.lock().unwrap_or_else(PoisonError::into_inner));
            _ = io::stderr().write_all(&batch);
            batch.clear();
            if is_last {
                break done.send(());
            }
        }
    });
    Log { running, finished }
}

impl Log {
    pub fn finish(self) {
        drop(self.running);
        _ = self.finished.recv_timeout(LAST_BATCH_WAIT);
    }
}
