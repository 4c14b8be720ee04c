//! The results of earlier batches. They come in any order, so they are copied to a journal, where each is found by its id.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::api::{Error, Journal, Reply, RequestId};
use crate::doors::cli::terminal::visible;
use crate::doors::cli::{Exit, input};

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

/// A line that cannot be read is named, and costs no other. Its request goes into the next batch.
pub fn gather(paths: &[PathBuf]) -> Result<Journal, Exit> {
    let journal = Journal::for_batch_results(tempfile::tempfile()?)?;
    for path in paths {
        let (mut usable, mut faults) = (0, Vec::new());
        input::for_each_line_or_fault(path, |number, line| {
            match line.and_then(reply_in) {
                Ok((id, reply)) => {
                    usable += 1;
                    journal.add(id, &reply).map_err(|refusal| Error::from(refusal).to_string())?;
                }
                Err(cause) => faults.push(format!("{}, line {number}: {cause}", input::name(path))),
            }
            Ok(())
        })?;
        if usable == 0 && !faults.is_empty() {
            return Err(Exit::Usage(faults.swap_remove(0)));
        }
        faults.iter().try_for_each(|fault| writeln!(io::stderr(), "{}", visible(fault)))?;
    }
    Ok(journal)
}

fn reply_in(text: &str) -> Result<(RequestId, Reply<'_>), String> {
    let line: ResultLine<'_> =
        serde_json::from_str(text).map_err(|error| format!("this is no line of batch results: {error}"))?;
    let id = line.custom_id.as_ref().or(line.id.as_ref()).ok_or("it has no \"custom_id\"")?;
    let id = id.parse().map_err(|_| "its \"custom_id\" is not from a file that --batch wrote")?;
    if super::batch::is_request(text) {
        return Err("this is a request of a batch, and not its result".to_owned());
    }
    let reply = match (&line.custom_id, line.output, line.response) {
        (_, Some(output), _) => Reply::text(output),
        (None, _, Some(response)) => Reply::response(response.get()),
        _ => Reply::response(text),
    };
    Ok((id, Reply { stop_word: line.finish_reason, ..reply }))
}
