//! The results of earlier batches. They come in any order, so they are copied to a journal, where each is found by its id.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::api::{self, Error, Journal, Output, StoredReply};
use crate::base::problem::{Code, Refusal};
use crate::doors::cli::terminal::visible;
use crate::doors::cli::{Exit, input};
use crate::request::Target;

/// A line of a provider's results, or an item of the `replies` of /fill.
#[derive(Deserialize)]
struct ResultLine<'l> {
    custom_id: Option<String>,
    id: Option<String>,
    output: Option<String>,
    #[serde(borrow)]
    response: Option<&'l RawValue>,
    finish_reason: Option<String>,
}

pub fn gather(paths: &[PathBuf]) -> Result<Journal, Exit> {
    let journal = Journal::in_file(tempfile::tempfile()?).map_err(|refusal| Exit::Failed(described(refusal)))?;
    for path in paths {
        input::for_each_line(path, |number, text| {
            let line: ResultLine<'_> =
                serde_json::from_str(text).map_err(|error| format!("this is no line of batch results: {error}"))?;
            let id = line.custom_id.as_ref().or(line.id.as_ref()).ok_or("it has no \"custom_id\"")?;
            let id = id.parse().map_err(|_| "its \"custom_id\" is not from a file that --batch wrote")?;
            let output = match (&line.custom_id, &line.output, line.response) {
                (_, Some(text), _) => Output::Text(text),
                (None, _, Some(response)) => Output::Response(response.get()),
                _ => Output::Response(text),
            };
            let reply = StoredReply::new(output).map_err(described)?;
            match api::in_full(|| reply.examine(Target::OpenAi)) {
                Ok(_) => journal.add_with_stop_word(id, &reply, line.finish_reason.as_deref()).map_err(described),
                // It was not answered, so it goes into the next batch.
                Err(refusal) if refusal.has(Code::ProviderError) => {
                    _ = writeln!(
                        io::stderr(),
                        "{}",
                        visible(&format!("{}, line {number}: {}", input::name(path), described(refusal)))
                    );
                    Ok(())
                }
                Err(refusal) => Err(described(refusal)),
            }
        })?;
    }
    Ok(journal)
}

fn described(refusal: Refusal) -> String {
    Error::from(refusal).problems().first().map(|problem| problem.msg.clone()).unwrap_or_default()
}
