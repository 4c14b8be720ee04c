//! Files and standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::Exit;
use crate::base::limits;

pub const STANDARD_INPUT: &str = "-";

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new(STANDARD_INPUT)
}

pub fn check_distinct<'p>(paths: impl IntoIterator<Item = Option<&'p Path>>) -> Result<(), Exit> {
    if paths.into_iter().flatten().filter(|path| is_standard_input(path)).count() > 1 {
        return Err(Exit::Usage("only one of the inputs can be standard input".into()));
    }
    Ok(())
}

fn name(path: &Path) -> String {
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

impl InputFile {
    pub fn read(path: &Path) -> Result<Self, Exit> {
        let mut bytes = Vec::new();
        unpacked(open(path)?)
            .and_then(|file| file.take(limits::BODY_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, error))?;
        if bytes.len() > limits::BODY_BYTES {
            return Err(Exit::Failed(format!(
                "{} is larger than the limit of {} MiB",
                name(path),
                limits::BODY_BYTES / limits::MIB
            )));
        }
        let text = String::from_utf8(bytes).map_err(|_| unreadable(path, "it is not UTF-8; save it as UTF-8"))?;
        Ok(Self { name: name(path), text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n") })
    }
}
