//! `read`, and the file that `--context` names.

use std::borrow::Cow;
use std::path::Path;

use super::Exit;
use super::input::{self, InputFile};
use crate::api::Error;
use crate::base::document::Context;
use crate::base::limits;
use crate::doors::wire::RequestMembers;
use crate::doors::wire::document::context_in;
#[cfg(feature = "read")]
use {
    super::{args, print_json, terminal::visible},
    crate::base::json::Json,
    crate::read::{self, Reading},
    std::io::{self, Write},
};

fn cause(error: &Error) -> &str {
    error.problems().first().map_or("", |problem| &problem.msg)
}

/// A PDF or an image, a document as JSON or as the line that `read` prints, or else text.
pub fn context_in_file(path: &Path) -> Result<Context<'static>, Exit> {
    let bytes = input::bytes(path, limits::DOCUMENT_BYTES)?;
    #[cfg(feature = "read")]
    if read::is_pdf_or_image(&bytes) {
        let document = read::from_bytes(&input::name(path), bytes, &Reading::new());
        return document.map(Context::from).map_err(|refusal| Exit::Usage(cause(&refusal.into()).to_owned()));
    }
    let text = InputFile::of(path, bytes)?.text;
    if let Some(json) = document_in(&text) {
        let Context { text, pages } =
            context_in(json).map_err(|refusal| input::unreadable(path, cause(&refusal.into())))?;
        return Ok(Context { text: text.into_owned().into(), pages });
    }
    if text.len() > limits::BODY_BYTES {
        return Err(Exit::Failed(format!(
            "{} is larger than the limit of {} MiB",
            input::name(path),
            limits::BODY_BYTES / limits::MIB
        )));
    }
    Ok(Cow::from(text).into())
}

fn document_in(text: &str) -> Option<&str> {
    let outer = RequestMembers::of_object(text)?;
    let json = outer.given("context").unwrap_or(text);
    let members = RequestMembers::of_object(json)?;
    members.given("text").and(members.given("pages")).map(|_| json)
}

/// A file that cannot be read is named, and costs no other.
#[cfg(feature = "read")]
pub fn read(arguments: &args::Read) -> Result<(), Exit> {
    let mut reading = Reading::new().images(!arguments.no_images);
    if let Some(path) = &arguments.ocr {
        if arguments.files.len() > 1 {
            return Err(Exit::Usage("--ocr names the words of one file, so give only that file".into()));
        }
        reading = reading.ocr(InputFile::of(path, input::bytes(path, limits::read::FILE_BYTES)?)?.text);
    }
    input::check_distinct(arguments.files.iter().chain(&arguments.ocr).map(|path| path.as_path()))?;
    let mut unread = 0;
    for path in &arguments.files {
        let outcome = match input::is_standard_input(path) {
            true => read::from_bytes(&input::name(path), input::bytes(path, limits::read::FILE_BYTES)?, &reading),
            false => read::from_file(path, &reading),
        };
        match outcome {
            Ok(document) => print_json(&format!(
                r#"{{"id":{},"context":{}}}"#,
                Json::from(&*path.to_string_lossy()),
                document.to_json()
            ))?,
            Err(refusal) => {
                unread += 1;
                writeln!(io::stderr(), "fillplan: {}", visible(cause(&refusal.into())))?;
            }
        }
    }
    if unread == 0 {
        Ok(())
    } else {
        Err(Exit::Usage(format!("{unread} of {} files could not be read", arguments.files.len())))
    }
}
