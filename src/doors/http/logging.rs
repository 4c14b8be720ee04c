//! Log lines, written in batches by a thread of their own. A request never waits for the log's
//! reader: if that stalls, lines are dropped.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tracing::field::{Field, Visit};
use tracing::{Event, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

use super::settings::{LogFormat, Settings};
use crate::base::json::write_string;
use crate::base::limits;

const BATCH_INTERVAL: Duration = Duration::from_millis(50);
const LAST_BATCH_WAIT: Duration = Duration::from_millis(500);

pub struct Log {
    running: Sender<()>,
    finished: Receiver<()>,
}

pub fn start(settings: &Settings) -> Log {
    let pending = Arc::new(Mutex::new(String::new()));
    let lines = Lines { format: settings.log_format, pending: pending.clone() };
    _ = tracing_subscriber::registry().with(settings.log_level).with(lines).try_init();
    // A panic's message may quote a schema or an output, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| tracing::error!(place = panic.location().map(ToString::to_string), "panic")));

    let ((running, stopped), (done, finished)) = (mpsc::channel(), mpsc::channel());
    std::thread::spawn(move || {
        let mut batch = String::new();
        loop {
            let is_last = stopped.recv_timeout(BATCH_INTERVAL) != Err(RecvTimeoutError::Timeout);
            std::mem::swap(&mut batch, &mut pending.lock().unwrap_or_else(PoisonError::into_inner));
            _ = io::stderr().write_all(batch.as_bytes());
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

/// Formats events straight into the batch. With the subscriber's own formatter, the line for a
/// request costs more than to answer it with a cached plan.
struct Lines {
    format: LogFormat,
    pending: Arc<Mutex<String>>,
}

impl<S: Subscriber> Layer<S> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let out = &mut *self.pending.lock().unwrap_or_else(PoisonError::into_inner);
        if out.len() > limits::LOG_BYTES {
            return;
        }
        let [before_time, before_level, before_fields, end] = match self.format {
            LogFormat::Text => ["", " ", "", "\n"],
            LogFormat::Json => [r#"{"timestamp":""#, r#"","level":""#, "\"", "}\n"],
        };
        out.push_str(before_time);
        _ = SystemTime.format_time(&mut Writer::new(out));
        out.extend([before_level, event.metadata().level().as_str(), before_fields]);
        event.record(&mut LogFields { format: self.format, out });
        out.push_str(end);
    }
}

/// In both formats a text is a JSON string, so no value can forge a line or a field.
struct LogFields<'w> {
    format: LogFormat,
    out: &'w mut String,
}

impl LogFields<'_> {
    fn named(&mut self, field: &Field) -> &mut String {
        match self.format {
            LogFormat::Text => {
                self.out.push(' ');
                self.out.push_str(field.name());
                self.out.push('=');
            }
            LogFormat::Json => self.out.extend([",\"", field.name(), "\":"]),
        }
        self.out
    }
}

impl Visit for LogFields<'_> {
    fn record_str(&mut self, field: &Field, value: &str) {
        write_string(self.named(field), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.named(field).push_str(itoa::Buffer::new().format(value));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn std::fmt::Debug) {
        self.record_str(field, &format!("{value:?}"));
    }
}
