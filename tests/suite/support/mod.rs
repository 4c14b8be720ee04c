//! What the tests share.

mod description;
mod gbnf;
mod outline;
pub mod paper;
mod process;

use std::io::Read;
use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub use description::assert_described;
pub use gbnf::Grammar;
pub use outline::{nodes, outline};
pub use process::{Response, Server, binary, eventually, post};

pub fn project_path(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn project_file(path: &str) -> String {
    std::fs::read_to_string(project_path(path)).unwrap()
}

pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(text.as_bytes(), Default::default()).read_to_end(&mut packed).unwrap();
    packed
}

/// The reply's body, once it is known to match `openapi.yaml`.
pub fn described(reply: &Response, success: &str) -> Value {
    let body = reply.json();
    assert_described(if reply.is_success() { success } else { "Refusal" }, &body);
    body
}

pub fn validate(request: &Value) -> Value {
    described(&post("/validate", request.to_string().as_bytes()), "Answer")
}

/// The same, with guesses returned unless the request says otherwise.
pub fn guessed(request: &Value) -> Value {
    let mut request = request.clone();
    request.as_object_mut().unwrap().entry("warnings").or_insert("report".into());
    validate(&request)
}

pub fn prepare(request: &Value) -> Value {
    described(&post("/prepare", request.to_string().as_bytes()), "Prepared")
}

pub fn fill(request: &Value) -> Value {
    described(&post("/fill", request.to_string().as_bytes()), "FillReply")
}

pub fn score(request: &Value) -> Value {
    described(&post("/score", request.to_string().as_bytes()), "Score")
}

pub fn learn(request: &Value) -> Value {
    described(&post("/learn", request.to_string().as_bytes()), "Learned")
}

/// One JSON value a line.
pub fn lines_of(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

/// A reply of OpenAI's chat, which is billed as 100 tokens in and 10 out.
pub fn chat(text: &str, finish_reason: &str) -> Value {
    let choice = json!({"finish_reason": finish_reason, "message": {"role": "assistant", "content": text}});
    json!({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})
}

/// Runs the command in a folder with these files. Gives its status, standard output and standard error.
pub fn run_in(folder: &std::path::Path, files: &[(&str, &str)], command: &str) -> (i32, String, String) {
    for (name, text) in files {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let output = binary().current_dir(folder).args(command.split_whitespace()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

pub fn compile(schema: &Value, profile: &str) -> Value {
    described(&post("/compile", json!({"schema": schema, "profile": profile}).to_string().as_bytes()), "Plan")
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The text of one member in each item of a list.
pub fn each<'v>(list: &'v Value, member: &str) -> Vec<&'v str> {
    items(list).iter().map(|item| item[member].as_str().unwrap()).collect()
}

/// A refusal's type and first code.
#[track_caller]
pub fn refusal(reply: &Value) -> (&str, &str) {
    let error = &reply["error"];
    let kind = error["type"].as_str().unwrap_or_else(|| panic!("not refused: {:.300}", reply.to_string()));
    (kind, error["detail"][0]["code"].as_str().unwrap())
}

/// Equality with numbers read as floats, which is how the cases write them.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// The same cases in every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a fuzzer of a property test.
pub fn seeded() -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random { Config { rng_seed: RngSeed::Fixed(7411), ..config } } else { config }
}

/// An object whose members are all required. A member's schema may be just the name of its type.
pub fn object(members: &Value) -> Value {
    let members = members.as_object().unwrap();
    let schema_of = |kind: &Value| if kind.is_string() { json!({"type": kind}) } else { kind.clone() };
    let properties: serde_json::Map<_, _> =
        members.iter().map(|(name, kind)| (name.clone(), schema_of(kind))).collect();
    json!({"type": "object", "properties": properties, "required": members.keys().collect::<Vec<_>>()})
}

pub fn list_of(item: &Value) -> Value {
    json!({"type": "array", "items": item})
}

/// Each doubt as its pointer and its reasons, such as "/total disputed missing", in the order of the pointers.
#[track_caller]
pub fn doubts(reply: &Value) -> Vec<String> {
    let listed = reply["doubts"].as_array().unwrap_or_else(|| panic!("no doubts in {:.600}", reply.to_string()));
    let reasons = |doubt: &Value| {
        items(&doubt["reasons"]).iter().map(|reason| format!(" {}", reason.as_str().unwrap())).collect::<String>()
    };
    let mut all: Vec<_> =
        listed.iter().map(|doubt| doubt["pointer"].as_str().unwrap().to_owned() + &reasons(doubt)).collect();
    all.sort();
    all
}

/// A caller's whole client for /fill. It gives the last reply, and the number of requests in each round.
pub fn converse(job: &mut Value, mut model: impl FnMut(&Value) -> Value) -> (Value, Vec<usize>) {
    let mut rounds = Vec::new();
    job.as_object_mut().unwrap().entry("replies").or_insert(json!([]));
    loop {
        let reply = fill(job);
        let Some(requests) = reply["requests"].as_array() else { return (reply, rounds) };
        assert!(!requests.is_empty() && rounds.len() < 9);
        rounds.push(requests.len());
        for wanted in requests {
            job["replies"].as_array_mut().unwrap().push(json!({"id": wanted["id"], "response": model(wanted)}));
        }
    }
}

/// The turn of a request to OpenAI that has the source.
pub fn source_shown(wanted: &Value) -> &str {
    wanted["request"]["messages"][1]["content"].as_str().unwrap()
}
