//! The file of requests that a provider runs as a batch.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use foldhash::HashSet;

use crate::api::{Request, RequestId};
use crate::base::json::{Json, ObjectWriter};
use crate::doors::cli::{Exit, input};
use crate::request::Target;

#[derive(Clone, Copy)]
enum BatchFormat {
    /// With the path of the endpoint.
    OpenAi(&'static str),
    Anthropic,
}

pub struct BatchFile {
    /// Without one, requests are only counted.
    file: Option<(BufWriter<File>, BatchFormat)>,
    /// The member that each body starts with.
    model: String,
    /// Equal documents have equal requests, and providers refuse a repeated id.
    written: HashSet<RequestId>,
}

impl BatchFile {
    pub fn create(
        path: Option<&Path>,
        inputs: &[&Path],
        target: Option<Target>,
        model: Option<&str>,
    ) -> Result<Self, Exit> {
        let model = model.map(|name| format!("\"model\":{},", Json::from(name))).unwrap_or_default();
        let mut batch = Self { file: None, model, written: HashSet::default() };
        let Some(path) = path else { return Ok(batch) };
        let format = match target {
            Some(Target::OpenAi | Target::DeepSeek | Target::Vllm | Target::Sglang | Target::LlamaCpp) => BatchFormat::OpenAi("/v1/chat/completions"),
            Some(Target::OpenAiResponses) => BatchFormat::OpenAi("/v1/responses"),
            Some(Target::Anthropic) => BatchFormat::Anthropic,
            _ => return Err(Exit::Usage("--batch writes OpenAI's and Anthropic's formats, and this target takes neither; use fill_many or POST /fill".into())),
        };
        if input::is_standard_input(path) {
            return Err(Exit::Usage("--batch needs a file, since results go to standard output".into()));
        }
        let is_input = path
            .canonicalize()
            .is_ok_and(|own| inputs.iter().any(|other| other.canonicalize().is_ok_and(|other| other == own)));
        if is_input {
            return Err(Exit::Usage(format!("--batch would overwrite {}, which is an input", path.display())));
        }
        let file =
            File::create(path).map_err(|error| Exit::Usage(format!("cannot write {}: {error}", path.display())))?;
        batch.file = Some((BufWriter::new(file), format));
        Ok(batch)
    }

    pub fn add(&mut self, request: &Request) -> io::Result<()> {
        let (true, Some((file, format))) = (self.written.insert(request.id()), &mut self.file) else { return Ok(()) };
        let mut line = String::new();
        let mut object = ObjectWriter::new(&mut line);
        object.string("custom_id", &request.id().to_string());
        let body = match *format {
            BatchFormat::OpenAi(endpoint) => {
                object.string("method", "POST");
                object.string("url", endpoint);
                object.member("body")
            }
            BatchFormat::Anthropic => object.member("params"),
        };
        body.extend(["{", &self.model, &request.body()[1..]]);
        drop(object);
        writeln!(file, "{line}")
    }

    /// The number of requests.
    pub fn finish(mut self) -> io::Result<usize> {
        if let Some((file, _)) = &mut self.file {
            file.flush()?;
        }
        Ok(self.written.len())
    }
}
