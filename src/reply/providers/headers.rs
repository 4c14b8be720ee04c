//! SDKs put a reply's HTTP headers into the object that they return, cookies too. Those must not be stored.

use std::borrow::Cow;

use crate::base::json::Json;
use crate::base::work;

/// In lower case. Any other member may hold the model's answer, in which "headers" is a field like any other.
const WRAPPERS: [&str; 9] = [
    "steps",
    "response",
    "rawresponse",
    "kwargs",
    "response_metadata",
    "responsemetadata",
    "sdk_http_response",
    "sdkhttpresponse",
    "_hidden_params",
];

pub fn without_headers(response: &str) -> Cow<'_, str> {
    if !response.contains("eaders\"") {
        return response.into();
    }
    work::unmetered(|| {
        work::with_room(|| {
            let Ok(mut reply) = super::parsed(response) else { return response.into() };
            if clear(&mut reply) { reply.to_string().into() } else { response.into() }
        })
    })
}

/// Whether there were any.
fn clear(wrapper: &mut Json<'_>) -> bool {
    let mut had_headers = false;
    match wrapper {
        Json::Array(items) => items.iter_mut().for_each(|item| had_headers |= clear(item)),
        Json::Object(members) => {
            for (name, member) in members.values_mut() {
                let name = name.to_ascii_lowercase();
                if name.ends_with("headers") {
                    had_headers |= !std::mem::take(member).is_null();
                } else if WRAPPERS.contains(&name.as_str()) {
                    had_headers |= clear(member);
                }
            }
        }
        _ => {}
    }
    had_headers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_goes_and_the_answer_stays() {
        let step = r#"{"content":[{"input":{"headers":1.50}}],"response":{"headers":{"set-cookie":"secret"}}}"#;
        let kept = r#"{"steps":[{"content":[{"input":{"headers":1.50}}],"response":{"headers":null}}]}"#;
        assert_eq!(without_headers(&format!(r#"{{"steps":[{step}]}}"#)), kept);
        assert!(!without_headers(r#"{"ResponseMetadata":{"HTTPHeaders":{"a":"secret"}}}"#).contains("secret"));
    }
}
