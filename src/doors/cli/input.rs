//! Files and standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::Exit;
use crate::base::limits;

const STANDARD_INPUT: &str = "-";
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn or_standard_input(path: Option<&Path>) -> &Path {
    path.unwrap_or(Path::new(STANDARD_INPUT))
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new(STANDARD_INPUT)
}

pub fn check_distinct<'p>(paths: impl IntoIterator<Item = &'p Path>) -> Result<(), Exit> {
    if paths.into_iter().filter(|path| is_standard_input(path)).count() > 1 {
        return Err(Exit::Usage("only one of the inputs can be standard input".into()));
    }
    Ok(())
}

pub fn name(path: &Path) -> String {
    if is_standard_input(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Exit {
    Exit::Usage(format!("cannot read {}: {cause}", name(path)))
}

pub fn open(path: &Path) -> Result<Box<dyn Read>, Exit> {
    if is_standard_input(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| unreadable(path, error))?))
}

/// What `file` holds, if it is gzip. Its first bytes say so, since standard input has no name.
pub fn unpacked(file: impl Read + 'static) -> io::Result<Box<dyn Read>> {
    let mut file = BufReader::new(file);
    Ok(if file.fill_buf()?.starts_with(&[0x1f, 0x8b]) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

/// A file's text, without a byte order mark and with `\n` for line ends.
pub struct InputFile {
    pub name: String,
    pub text: String,
}

pub fn bytes(path: &Path, most: usize) -> Result<Vec<u8>, Exit> {
    let mut bytes = Vec::new();
    unpacked(open(path)?)
        .and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, error))?;
    if bytes.len() > most {
        return Err(Exit::Failed(format!("{} is larger than the limit of {} MiB", name(path), most / limits::MIB)));
    }
    Ok(bytes)
}

impl InputFile {
    pub fn read(path: &Path) -> Result<Self, Exit> {
        Self::of(path, bytes(path, limits::BODY_BYTES)?)
    }

    pub fn of(path: &Path, bytes: Vec<u8>) -> Result<Self, Exit> {
        let text = String::from_utf8(bytes).map_err(|_| unreadable(path, "it is not UTF-8; save it as UTF-8"))?;
        Ok(Self { name: name(path), text: text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n") })
    }
}
/// A file of JSON lines, plain or gzip.
pub struct LineReader {
    reader: BufReader<Box<dyn Read>>,
    /// Of the last line that was read, from 1.
    pub number: u64,
}

impl LineReader {
    pub fn new(file: impl Read + 'static) -> io::Result<Self> {
        Ok(Self { reader: BufReader::with_capacity(limits::LINES_BATCH_BYTES, unpacked(file)?), number: 0 })
    }

    /// The next line, which is empty if it is blank. Of one past `most_bytes` it keeps just enough to refuse it.
    pub fn next(&mut self, most_bytes: usize) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        let read = self.reader.by_ref().take(most_bytes as u64 + 1).read_until(b'\n', &mut line)?;
        if line.pop_if(|last| *last == b'\n').is_none() && read > most_bytes {
            self.reader.skip_until(b'\n')?;
        }
        // Files that were joined have a mark at the start of each.
        if line.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            line.drain(..BYTE_ORDER_MARK.len());
        }
        if line.trim_ascii().is_empty() {
            line.clear();
        }
        self.number += 1;
        Ok((read > 0).then_some(line))
    }

    /// Whether a line can be read without waiting.
    pub fn has_line_ready(&self) -> bool {
        self.reader.buffer().contains(&b'\n')
    }
}

/// Gives `take` the number and the text of each line that is not blank. A line that it refuses ends the command, and is named.
pub fn for_each_line(path: &Path, mut take: impl FnMut(u64, &str) -> Result<(), String>) -> Result<(), Exit> {
    for_each_line_or_fault(path, |number, line| take(number, line?))
}

/// The same, where `take` also gets what is wrong with a line that is no text.
pub fn for_each_line_or_fault(
    path: &Path,
    mut take: impl FnMut(u64, Result<&str, String>) -> Result<(), String>,
) -> Result<(), Exit> {
    let mut lines = LineReader::new(open(path)?).map_err(|error| unreadable(path, error))?;
    while let Some(line) = lines.next(limits::LINE_BYTES).map_err(|error| unreadable(path, error))? {
        let text = match str::from_utf8(&line) {
            _ if line.len() > limits::LINE_BYTES => {
                Err(format!("a line is limited to {} MiB", limits::LINE_BYTES / limits::MIB))
            }
            Ok("") => continue,
            Ok(text) => Ok(text.trim()),
            Err(_) => Err("it is not UTF-8; save it as UTF-8".to_owned()),
        };
        take(lines.number, text)
            .map_err(|cause| Exit::Usage(format!("{}, line {}: {cause}", name(path), lines.number)))?;
    }
    Ok(())
}
