//! `validate --lines`: a log of requests, on all cores, in order and in bounded memory.
//!
//! Batches are dealt to the workers in turn and collected in the same turn, through channels that hold one each.

mod line;
mod summary;
mod verdict;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

pub use line::{Defaults, keep_known};
pub use verdict::{LineHead, Printer};

use super::args::VerdictFormat;
use super::input::LineReader;
use super::{Exit, input};
use crate::api::Cache;
use crate::base::limits;
use verdict::LineVerdict;

/// Lines, with their numbers.
type Batch = Vec<(u64, Vec<u8>)>;

pub fn validate(path: &Path, defaults: &Defaults, format: VerdictFormat) -> Result<(), Exit> {
    let (log, progress) = open(path)?;
    let mut printer = Printer::new(format, &defaults.schema, progress);
    let cache = &Cache::new(limits::CACHE_MIB);
    let read = thread::scope(|scope| {
        let (mut inboxes, mut outboxes) = (Vec::new(), Vec::new());
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            let ((inbox, batches), (results, outbox)) = (sync_channel::<Batch>(1), sync_channel(0));
            let check = move |(number, text): &(u64, Vec<u8>)| line::check(*number, text, cache, defaults, format);
            let work = move || batches.iter().try_for_each(|batch| results.send(batch.iter().map(check).collect()));
            thread::Builder::new().stack_size(limits::THREAD_STACK_BYTES).spawn_scoped(scope, work)?;
            inboxes.push(inbox);
            outboxes.push(outbox);
        }
        let printing = scope.spawn(|| print(outboxes, &mut printer));
        let read = deal(log, inboxes);
        printing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| read)
    })?;
    let outcome = printer.finish();
    read.map_err(|error| input::unreadable(path, error))?;
    outcome
}

/// A file of lines, and the bar that shows how much of it is read.
pub fn open(path: &Path) -> Result<(LineReader, ProgressBar), Exit> {
    let progress = progress(path);
    let lines =
        LineReader::new(progress.wrap_read(input::open(path)?)).map_err(|error| input::unreadable(path, error))?;
    Ok((lines, progress))
}

fn deal(mut log: LineReader, inboxes: Vec<SyncSender<Batch>>) -> io::Result<()> {
    for inbox in inboxes.iter().cycle() {
        let mut batch = Batch::new();
        let has_more = loop {
            match log.next(limits::LINE_BYTES) {
                Ok(Some(line)) if line.is_empty() => {}
                Ok(Some(line)) => batch.push((log.number, line)),
                end => break end.map(|_| false),
            }
            // A batch never waits for input, so that a log can be followed as it grows.
            if batch.len() == limits::LINES_BATCH || !log.has_line_ready() {
                break Ok(true);
            }
        };
        if inbox.send(batch).is_err() || !has_more? {
            break;
        }
    }
    Ok(())
}

fn print(outboxes: Vec<Receiver<Vec<LineVerdict>>>, printer: &mut Printer) -> Result<(), Exit> {
    for batch in outboxes.iter().cycle().map_while(|outbox| outbox.recv().ok()) {
        for verdict in batch {
            printer.print(verdict)?;
        }
        printer.flush()?;
    }
    Ok(())
}

/// Replies that scroll by on the terminal are their own progress, so the bar shows only without them.
fn progress(path: &Path) -> ProgressBar {
    if io::stdout().is_terminal() {
        return ProgressBar::hidden();
    }
    let length =
        path.metadata().ok().filter(|file| file.is_file() && !input::is_standard_input(path)).map(|file| file.len());
    let template = if length.is_some() { "{wide_bar} {bytes} of {total_bytes}, {eta} left" } else { "{bytes} read" };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    length.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style)
}
