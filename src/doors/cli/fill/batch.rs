//! The files of requests that a provider runs as batches.
//!
//! A provider limits a file's size, and OpenAI takes one model a file. So there may be several: `batch.jsonl`,
//! `batch-part2.jsonl` and so on. Each is written under another name first, and so is never seen half written.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use tempfile::NamedTempFile;

use crate::api::{Cause, Request, RequestId};
use crate::base::json::{Json, ObjectWriter};
use crate::base::limits;
use crate::doors::cli::Exit;
use crate::doors::cli::input::{self, LineReader};
use crate::doors::wire::RequestMembers;
use crate::request::Target;
use crate::syntax::parse;

#[derive(Clone, Copy)]
enum BatchFormat {
    /// With the path of the endpoint.
    OpenAi(&'static str),
    Anthropic,
}

#[derive(Default)]
pub struct Batch {
    /// Without one, requests are only counted.
    destination: Option<(PathBuf, BatchFormat)>,
    files: Vec<BatchFile>,
    /// Equal documents have equal requests, and providers refuse a repeated id.
    written: HashSet<RequestId>,
    pub causes: BTreeMap<Cause, usize>,
}

struct BatchFile {
    /// Only its owner can read it, as it holds whole documents.
    file: BufWriter<NamedTempFile>,
    path: PathBuf,
    model: Option<String>,
    requests: usize,
    bytes: usize,
}

/// Whether a line is one that `--batch` writes.
pub fn is_request(line: &str) -> bool {
    RequestMembers::of_object(line).is_some_and(|members| {
        members.text("custom_id").is_some() && ["params", "url"].iter().any(|name| members.text(name).is_some())
    })
}

/// An earlier batch may be written anew. Anything else, such as paid results, may be the only copy.
fn check_replaceable(path: &Path) -> Result<(), Exit> {
    if !path.exists() {
        return Ok(());
    }
    let first_line = || LineReader::new(std::fs::File::open(path)?)?.next(limits::LINE_BYTES);
    let is_batch = |line: Option<Vec<u8>>| line.is_none_or(|line| str::from_utf8(&line).is_ok_and(is_request));
    if path.is_file() && first_line().is_ok_and(is_batch) {
        return Ok(());
    }
    Err(Exit::Usage(format!(
        "--batch would overwrite {}, which is no batch of requests; name a new file",
        path.display()
    )))
}

impl Batch {
    pub fn create(path: Option<&Path>, target: Option<Target>) -> Result<Self, Exit> {
        let Some(path) = path else { return Ok(Self::default()) };
        let format = match target {
            Some(Target::OpenAi | Target::DeepSeek | Target::Vllm | Target::Sglang | Target::LlamaCpp) => {
                BatchFormat::OpenAi("/v1/chat/completions")
            }
            Some(Target::OpenAiResponses) => BatchFormat::OpenAi("/v1/responses"),
            Some(Target::Anthropic) => BatchFormat::Anthropic,
            _ => {
                let msg = "--batch writes OpenAI's and Anthropic's formats, and this target takes neither; use \
                    fill_many or POST /fill";
                return Err(Exit::Usage(msg.into()));
            }
        };
        if input::is_standard_input(path) {
            return Err(Exit::Usage("--batch needs a file, since results go to standard output".into()));
        }
        let files = vec![BatchFile::create(path.to_owned())?];
        Ok(Self { destination: Some((path.to_owned(), format)), files, ..Self::default() })
    }

    /// `settings` are the caller's members of the request, such as `model`.
    pub fn add(&mut self, request: &Request, settings: &Json<'_>) -> Result<(), Exit> {
        if !self.written.insert(request.id()) {
            return Ok(());
        }
        *self.causes.entry(request.cause).or_default() += 1;
        let Some((first_path, format)) = &self.destination else { return Ok(()) };
        let line = format.line(request, settings);
        let (model, (most_requests, most_bytes)) = match format {
            BatchFormat::OpenAi(_) => (settings.text("model"), limits::OPENAI_BATCH),
            BatchFormat::Anthropic => (None, limits::ANTHROPIC_BATCH),
        };
        let has_room = |file: &BatchFile| {
            file.model.as_deref() == model && file.requests < most_requests && file.bytes + line.len() <= most_bytes
        };
        let position =
            self.files.iter().position(|file| file.requests == 0 || has_room(file)).unwrap_or(self.files.len());
        if position == self.files.len() {
            self.files.push(BatchFile::create(further_path(first_path, position + 1))?);
        }
        let file = &mut self.files[position];
        file.model = model.map(str::to_owned);
        file.requests += 1;
        file.bytes += line.len();
        Ok(file.file.write_all(line.as_bytes())?)
    }

    pub fn requests(&self) -> usize {
        self.written.len()
    }

    /// Gives the files their names, and returns those.
    pub fn finish(&mut self) -> io::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for BatchFile { file, path, .. } in self.files.drain(..) {
            file.into_inner()?.persist(&path)?;
            paths.push(path);
        }
        Ok(paths)
    }
}

impl BatchFile {
    fn create(path: PathBuf) -> Result<Self, Exit> {
        check_replaceable(&path)?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = NamedTempFile::new_in(folder)
            .map_err(|error| Exit::Usage(format!("cannot write {}: {}", path.display(), error.kind())))?;
        Ok(Self { file: BufWriter::new(file), path, model: None, requests: 0, bytes: 0 })
    }
}

fn further_path(first: &Path, number: usize) -> PathBuf {
    let mut name = first.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-part{number}"));
    first.with_file_name(name).with_added_extension(first.extension().unwrap_or_default())
}

impl BatchFormat {
    fn line(self, request: &Request, settings: &Json<'_>) -> String {
        let body = parse::member("request", request.body()).unwrap_or_default().merged_with(settings);
        let mut line = String::new();
        let mut object = ObjectWriter::new(&mut line);
        object.string("custom_id", &request.id().to_string());
        match self {
            Self::OpenAi(endpoint) => {
                object.string("method", "POST");
                object.string("url", endpoint);
                object.value("body", &body);
            }
            Self::Anthropic => object.value("params", &body),
        }
        drop(object);
        line + "\n"
    }
}
