//! Replies in a file, so that none is paid for twice. `docs/fill.md` has the format, which users store.

use std::collections::VecDeque;
use std::fmt;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use same_file::Handle;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Error, Reply, RequestId};
use crate::base::json::ObjectWriter;
use crate::base::limits;
use crate::base::problem::{Code, Refusal};
use crate::reply::providers::without_headers;

const FORMAT: u64 = 1;

/// How each line starts.
const OPENING: &[u8] = br#"{"journal""#;

/// The last ones that were opened, with the process that did. A loop that names one file for each document then reads it once.
static RECENT: Mutex<VecDeque<(u32, PathBuf, Journal)>> = Mutex::new(VecDeque::new());

/// A file of replies, one a line. Only their places are kept in memory. Conversations and threads can share a clone, and
/// processes the file.
#[derive(Clone)]
pub struct Journal(Arc<Mutex<JournalFile>>);

struct JournalFile {
    handle: Handle,
    first_lines: HashMap<RequestId, Entry>,
    /// Of the ids that come again, as after a failure.
    later_lines: HashMap<RequestId, Vec<u64>>,
    /// The bytes that have been read, and their lines.
    read: u64,
    lines: usize,
    /// The end of those bytes. If the file no longer has it there, it was written anew.
    tail: Vec<u8>,
    holds_batch_results: bool,
}

struct Entry {
    start: u64,
    is_used: bool,
}

#[derive(Deserialize)]
struct JournalLine<'l> {
    journal: Option<u64>,
    id: Option<&'l str>,
    output: Option<String>,
    #[serde(borrow)]
    response: Option<&'l RawValue>,
    finish_reason: Option<String>,
}

fn invalid(cause: impl fmt::Display) -> Refusal {
    Refusal::invalid_request("journal", Code::InvalidJournal, format!("The journal cannot be used: {cause}."))
}

impl Journal {
    /// Reads the file, or makes it. Fails for a file that is no journal, and leaves that as it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut options = OpenOptions::new();
        options.read(true).append(true).create(true);
        // It holds what the model read in the caller's documents.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let handle = options.open(&path).and_then(Handle::from_file).map_err(invalid)?;

        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        // A child of a fork would share its parent's position in the file.
        let known = recent.iter().position(|(process, own, _)| *process == std::process::id() && own == path.as_ref());
        let known = known.and_then(|position| recent.remove(position)).map(|(_, _, journal)| journal);
        let journal =
            known.filter(|journal| journal.lock().is_still(&handle)).unwrap_or_else(|| Self::new(handle, false));
        journal.lock().catch_up()?;
        recent.truncate(limits::OPEN_JOURNALS - 1);
        recent.push_front((std::process::id(), path.as_ref().to_owned(), journal.clone()));
        Ok(journal)
    }

    /// In an empty file. It holds failures too, and they count against `retries`.
    #[cfg(feature = "cli")]
    pub(crate) fn for_batch_results(file: File) -> io::Result<Self> {
        Ok(Self::new(Handle::from_file(file)?, true))
    }

    fn new(handle: Handle, holds_batch_results: bool) -> Self {
        let (first_lines, later_lines, tail) = Default::default();
        Self(Arc::new(Mutex::new(JournalFile {
            handle,
            first_lines,
            later_lines,
            read: 0,
            lines: 0,
            tail,
            holds_batch_results,
        })))
    }

    fn lock(&self) -> MutexGuard<'_, JournalFile> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn holds_batch_results(&self) -> bool {
        self.lock().holds_batch_results
    }

    /// How many of its replies no conversation has taken from it.
    pub fn unused(&self) -> usize {
        let mut journal = self.lock();
        _ = journal.catch_up();
        journal.first_lines.values().filter(|entry| !entry.is_used).count()
    }

    /// All under this id, in order. Another process may have added one since the last look.
    pub(crate) fn get(&self, id: RequestId) -> Result<Vec<Reply<'static>>, Refusal> {
        let mut journal = self.lock();
        journal.catch_up()?;
        let Some(entry) = journal.first_lines.get_mut(&id) else { return Ok(Vec::new()) };
        entry.is_used = true;
        let starts = [entry.start].into_iter().chain(journal.later_lines.get(&id).into_iter().flatten().copied());
        starts.filter_map(|start| journal.reply_at(start, id).transpose()).collect()
    }

    pub(crate) fn add(&self, id: RequestId, reply: &Reply<'_>) -> Result<(), Refusal> {
        let mut line = String::new();
        let mut object = ObjectWriter::new(&mut line);
        object.number("journal", FORMAT);
        object.string("id", &id.to_string());
        if reply.is_response {
            // In JSON a line break can only be white space.
            object.member("response").push_str(&without_headers(&reply.text).replace(['\n', '\r'], " "));
        } else {
            object.string("output", &reply.text);
        }
        if let Some(word) = &reply.stop_word {
            object.string("finish_reason", word);
        }
        drop(object);
        line.push('\n');
        append(self.lock().handle.as_file(), line).map_err(invalid)
    }
}

impl JournalFile {
    fn is_still(&self, now: &Handle) -> bool {
        let (mut file, mut tail) = (self.handle.as_file(), vec![0; self.tail.len()]);
        let read = file.seek(SeekFrom::Start(self.read - tail.len() as u64)).and_then(|_| file.read_exact(&mut tail));
        self.handle == *now && read.is_ok() && tail == self.tail
    }

    /// Notes the places of the lines that were added since the last time.
    fn catch_up(&mut self) -> Result<(), Refusal> {
        let mut file = self.handle.as_file();
        if file.seek(SeekFrom::End(0)).map_err(invalid)? <= self.read {
            return Ok(());
        }
        file.seek(SeekFrom::Start(self.read)).map_err(invalid)?;
        let (mut reader, mut line) = (BufReader::new(file), Vec::new());
        while next_line(&mut reader, &mut line).map_err(invalid)? {
            let id = id_in(&line, self.first_lines.is_empty())
                .map_err(|cause| invalid(format_args!("line {} {cause}", self.lines + 1)))?;
            match id {
                // Another process may be writing it just now.
                None if !line.ends_with(b"\n") => break,
                None => {}
                Some(id) if self.first_lines.contains_key(&id) => {
                    self.later_lines.entry(id).or_default().push(self.read)
                }
                Some(id) => _ = self.first_lines.insert(id, Entry { start: self.read, is_used: false }),
            }
            self.read += line.len() as u64;
            self.lines += 1;
            self.tail.clear();
            self.tail.extend(line.iter().rev().take(limits::KIB).rev());
        }
        Ok(())
    }

    fn reply_at(&self, start: u64, id: RequestId) -> Result<Option<Reply<'static>>, Refusal> {
        let (mut file, mut bytes) = (self.handle.as_file(), Vec::new());
        file.seek(SeekFrom::Start(start))
            .and_then(|_| next_line(&mut BufReader::new(file), &mut bytes))
            .map_err(invalid)?;
        let line = serde_json::from_slice::<JournalLine<'_>>(content(&bytes)).ok();
        let Some(line) = line.filter(|line| line.id.and_then(|own| own.parse().ok()) == Some(id)) else {
            return Err(invalid("it was changed while it was open"));
        };
        let reply =
            line.response.map(|response| Reply::response(response.get().to_owned())).or(line.output.map(Reply::text));
        Ok(reply.map(|reply| Reply { stop_word: line.finish_reason, ..reply }))
    }
}

fn next_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    Ok(reader.take(limits::JOURNAL_LINE_BYTES).read_until(b'\n', line)? > 0)
}

fn append(mut file: &File, mut line: String) -> io::Result<()> {
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(0))? > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    // After a crash in mid-write, the torn line must not swallow this one.
    if last != [b'\n'] {
        line.insert(0, '\n');
    }
    // One write, so that the lines of several processes do not mix.
    file.write_all(line.as_bytes())
}

fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// None for a line that is blank, or that a crash tore. Before the first whole line, nothing else shows that the file is ours.
fn id_in(line: &[u8], is_first: bool) -> Result<Option<RequestId>, &'static str> {
    const FOREIGN: &str = "is not from a journal. Name another file";
    let line = content(line);
    match serde_json::from_slice::<JournalLine<'_>>(line) {
        Ok(JournalLine { journal: Some(FORMAT), id: Some(id), .. }) => id.parse().map(Some).map_err(|_| FOREIGN),
        Ok(JournalLine { journal: Some(format), .. }) if format > FORMAT => {
            Err("is from a later release. Upgrade fillplan")
        }
        // When the power fails, a file system may leave zeros.
        Err(_) if line.first().is_none_or(|byte| *byte == 0) => Ok(None),
        Err(error)
            if !error.is_data()
                && line.starts_with(if is_first { &OPENING[..line.len().min(OPENING.len())] } else { b"{" }) =>
        {
            Ok(None)
        }
        _ => Err(FOREIGN),
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Journal").field("replies", &self.lock().first_lines.len()).finish()
    }
}
