//! `validate --lines`: a log of requests, on all cores, in order and in bounded memory.
//!
//! Batches are dealt to the workers in turn and collected in the same turn, through channels that hold one each.

mod line;
mod summary;

use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

use super::args::OutputFormat;
use super::{Exit, input};
use crate::base::limits;
use crate::doors::wire::Engine;
use line::Checked;
pub use line::Defaults;
use summary::Summary;

/// Lines, with their numbers.
type Batch = Vec<(u64, Vec<u8>)>;

pub fn validate(path: &Path, defaults: &Defaults<'_>, format: OutputFormat) -> Result<(), Exit> {
    let progress = progress(path);
    let unreadable = |error| input::unreadable(path, error);
    let log = input::unpacked(progress.wrap_read(input::open(path)?)).map_err(unreadable)?;
    let engine = &Engine::new();
    let (read, summary) = thread::scope(|scope| {
        let (mut inboxes, mut outboxes) = (Vec::new(), Vec::new());
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            let ((inbox, batches), (results, outbox)) = (sync_channel::<Batch>(1), sync_channel(0));
            let check = move |(number, text): &(u64, Vec<u8>)| Checked::new(*number, text, engine, defaults, format);
            let work = move || batches.iter().try_for_each(|batch| results.send(batch.iter().map(check).collect()));
            thread::Builder::new().stack_size(limits::THREAD_STACK_BYTES).spawn_scoped(scope, work)?;
            inboxes.push(inbox);
            outboxes.push(outbox);
        }
        let printer = scope.spawn(|| print(outboxes, format, &progress));
        let read = deal(BufReader::with_capacity(limits::LINES_BATCH_BYTES, log), inboxes);
        printer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|summary| (read, summary))
    })?;
    progress.finish_and_clear();
    write!(io::stderr(), "{summary}")?;
    read.map_err(unreadable)?;
    if summary.is_all_ok() { Ok(()) } else { Err(Exit::Refused) }
}

fn deal(mut log: BufReader<impl Read>, inboxes: Vec<SyncSender<Batch>>) -> io::Result<()> {
    let mut number = 0;
    for inbox in inboxes.iter().cycle() {
        let mut batch = Batch::new();
        let has_more = loop {
            let mut line = Vec::new();
            match read_line(&mut log, &mut line) {
                Ok(true) => number += 1,
                end => break end,
            }
            if !line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii().is_empty() {
                batch.push((number, line));
            }
            // A batch never waits for input, so that a log can be followed as it grows.
            if batch.len() == limits::LINES_BATCH || !log.buffer().contains(&b'\n') {
                break Ok(true);
            }
        };
        if inbox.send(batch).is_err() || !has_more? {
            break;
        }
    }
    Ok(())
}

/// Keeps just enough of an overlong line for the engine to refuse it. Returns false at the end.
fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    let read = reader.by_ref().take(limits::BODY_BYTES as u64 + 1).read_until(b'\n', line)?;
    if line.pop_if(|last| *last == b'\n').is_none() && read > limits::BODY_BYTES {
        reader.skip_until(b'\n')?;
    }
    Ok(read > 0)
}

fn print(outboxes: Vec<Receiver<Vec<Checked>>>, format: OutputFormat, progress: &ProgressBar) -> io::Result<Summary> {
    let (mut stdout, mut summary) = (BufWriter::new(io::stdout().lock()), Summary::default());
    for batch in outboxes.iter().cycle().map_while(|outbox| outbox.recv().ok()) {
        for checked in batch {
            writeln!(stdout, "{}", checked.printed)?;
            if let Some(fault) = checked.callers_fault.as_ref().filter(|_| format == OutputFormat::Json) {
                progress.suspend(|| writeln!(io::stderr(), "{fault}"))?;
            }
            summary.add(checked.facts);
        }
        stdout.flush()?;
    }
    Ok(summary)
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
