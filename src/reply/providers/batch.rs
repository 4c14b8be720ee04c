//! A line of OpenAI's or Anthropic's batch results, which wraps a usual reply.

use super::{error_in, set};
use crate::base::json::Json;

pub fn reply_in<'r>(line: &'r Json<'r>) -> Option<&'r Json<'r>> {
    let openai = || set(set(line, &["response"]).unwrap_or(line), &["body"]);
    openai().or_else(|| set(line.get("result")?, &["message"]))
}

/// Why the line has no reply.
pub fn failure_in<'r>(line: &'r Json<'r>) -> Option<&'r str> {
    let status = line.get("response").unwrap_or(line).get("status_code").and_then(Json::as_number);
    let result = line.get("result").filter(|result| result.text("type").is_some_and(|kind| kind != "succeeded"));
    status
        .filter(|status| *status != "200")
        .or_else(|| result.and_then(|result| error_in(result).or(result.text("type"))))
}
