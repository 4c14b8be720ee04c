//! Replies in a file, so that none is paid for twice. `docs/fill.md` has the format, which users store.

use std::fmt;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Error, RequestId, StoredReply};
use crate::base::json::ObjectWriter;
use crate::base::limits;
use crate::base::problem::{Code, Refusal};
use crate::reply::providers::FinishReason;

const FORMAT: u64 = 1;

/// A file of replies, one a line. Only their places are kept in memory. Conversations and threads can share a clone.
#[derive(Clone)]
pub struct Journal(Arc<Mutex<JournalFile>>);

struct JournalFile {
    file: File,
    lines: HashMap<RequestId, JournalEntry>,
}

struct JournalEntry {
    bytes: Range<u64>,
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
        Ok(Self::in_file(options.open(path).map_err(invalid)?)?)
    }

    pub(crate) fn in_file(file: File) -> Result<Self, Refusal> {
        let (mut lines, mut line, mut start) = (HashMap::default(), Vec::new(), 0);
        let mut reader = BufReader::new(&file);
        for number in 1.. {
            line.clear();
            let length =
                reader.by_ref().take(limits::JOURNAL_LINE_BYTES).read_until(b'\n', &mut line).map_err(invalid)? as u64;
            if length == 0 {
                break;
            }
            if let Some(id) = id_in(&line).map_err(|cause| invalid(format_args!("line {number} {cause}")))? {
                lines.entry(id).or_insert(JournalEntry { bytes: start..start + length, is_used: false });
            }
            start += length;
        }
        Ok(Self(Arc::new(Mutex::new(JournalFile { file, lines }))))
    }

    fn lock(&self) -> MutexGuard<'_, JournalFile> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many of its replies no conversation has taken from it.
    pub fn unused(&self) -> usize {
        self.lock().lines.values().filter(|entry| !entry.is_used).count()
    }

    pub(crate) fn get(&self, id: RequestId) -> Result<Option<StoredReply>, Refusal> {
        let mut journal = self.lock();
        let Some(entry) = journal.lines.get_mut(&id) else { return Ok(None) };
        entry.is_used = true;
        let place = entry.bytes.clone();
        let mut bytes = vec![0; (place.end - place.start) as usize];
        journal
            .file
            .seek(SeekFrom::Start(place.start))
            .and_then(|_| journal.file.read_exact(&mut bytes))
            .map_err(invalid)?;
        let line: JournalLine<'_> = serde_json::from_slice(content(&bytes)).map_err(invalid)?;
        if line.id.and_then(|own| own.parse().ok()) != Some(id) {
            return Err(invalid("it was changed while it was open"));
        }
        let finish_reason = line.finish_reason.as_deref().map(FinishReason::named);
        let text = line.response.map(|response| response.get().to_owned()).or(line.output);
        Ok(text.map(|text| StoredReply { text, is_response: line.response.is_some(), finish_reason }))
    }

    pub(crate) fn add(&self, id: RequestId, reply: &StoredReply) -> Result<(), Refusal> {
        self.add_with_stop_word(id, reply, None)
    }

    pub(crate) fn add_with_stop_word(
        &self,
        id: RequestId,
        reply: &StoredReply,
        finish_reason: Option<&str>,
    ) -> Result<(), Refusal> {
        let mut line = String::new();
        let mut object = ObjectWriter::new(&mut line);
        object.number("journal", FORMAT);
        object.string("id", &id.to_string());
        if reply.is_response {
            // In JSON a line break can only be white space.
            object.member("response").push_str(&reply.text.replace(['\n', '\r'], " "));
        } else {
            object.string("output", &reply.text);
        }
        if let Some(word) = finish_reason {
            object.string("finish_reason", word);
        }
        drop(object);
        line.push('\n');
        self.lock().append(id, line).map_err(invalid)
    }
}

impl JournalFile {
    fn append(&mut self, id: RequestId, mut line: String) -> io::Result<()> {
        let mut last = [b'\n'];
        if self.file.seek(SeekFrom::End(0))? > 0 {
            self.file.seek(SeekFrom::End(-1))?;
            self.file.read_exact(&mut last)?;
        }
        // After a crash in mid-write, the torn line must not swallow this one.
        if last != [b'\n'] {
            line.insert(0, '\n');
        }
        // One write, so that the lines of several processes do not mix.
        self.file.write_all(line.as_bytes())?;
        let end = self.file.stream_position()?;
        self.lines.entry(id).or_insert(JournalEntry { bytes: end - line.len() as u64..end, is_used: false });
        Ok(())
    }
}

fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// None for a line that is blank, or that a crash tore.
fn id_in(line: &[u8]) -> Result<Option<RequestId>, &'static str> {
    const FOREIGN: &str = "is not from a journal. Name another file";
    let line = content(line);
    match serde_json::from_slice::<JournalLine<'_>>(line) {
        Ok(JournalLine { journal: Some(FORMAT), id: Some(id), .. }) => id.parse().map(Some).map_err(|_| FOREIGN),
        Ok(JournalLine { journal: Some(format), .. }) if format > FORMAT => {
            Err("is from a later release. Upgrade fillplan")
        }
        // When the power fails, a file system may leave zeros.
        Err(error) if !error.is_data() && matches!(line.first(), None | Some(b'{' | 0)) => Ok(None),
        _ => Err(FOREIGN),
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Journal").field("replies", &self.lock().lines.len()).finish()
    }
}
