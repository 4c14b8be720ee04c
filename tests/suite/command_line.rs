//! The binary as a command.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const SCHEMA: &str = r#"{
  "type": "object",
  "properties": {
    "name": {"type": "string", "maxLength": 20},
    "size": {"enum": ["s", "m"]}
  },
  "required": ["name"]
}"#;

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

/// The command, in a folder with `schema.json` and with `input` both as a file and as standard input.
fn prepared(arguments: &str, schema: &str, input: impl AsRef<[u8]>) -> (Command, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("schema.json"), schema).unwrap();
    fs::write(folder.path().join("input"), input).unwrap();
    let mut command = binary();
    command.args(arguments.split(' ')).current_dir(&folder).stdin(File::open(folder.path().join("input")).unwrap());
    (command, folder)
}

fn run(arguments: &str, schema: &str, input: impl AsRef<[u8]>) -> Ran {
    let (mut command, _folder) = prepared(arguments, schema, input);
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn as_saved(text: &str) -> String {
    format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"))
}

#[test]
fn compile_prints_the_routes_reply_or_a_table() {
    let ran = run("compile -", "", as_saved(SCHEMA));
    assert_eq!((ran.status, parse(&ran.stdout)), (0, compile(&parse(SCHEMA), "strict")));
    let table = run("compile schema.json --format table", SCHEMA, "").stdout;
    let rows: Vec<_> = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows[1..3],
        ["/name extract.span string forbid maxLength 20", r#"/size decide.choice string omit "s", "m""#]
    );
}

#[test]
fn prepare_prints_the_routes_reply() {
    let ran =
        run("prepare schema.json --target vllm --context input --instructions Short.", SCHEMA, "\u{feff}Ida\r\nBerg");
    let request = json!({"schema": parse(SCHEMA), "target": "vllm", "context": "Ida\nBerg", "instructions": "Short."});
    assert_eq!((ran.status, parse(&ran.stdout)), (0, prepare(&request)));
    assert_eq!(run("prepare schema.json --target openai --examples input", SCHEMA, "[1]").status, 1);
    let restored = run("validate --schema schema.json --target openai", SCHEMA, r#"{"name": "Ida", "size": null}"#);
    assert_eq!(parse(&restored.stdout)["value"], json!({"name": "Ida"}));
}

#[test]
fn a_refusal_shows_the_place_the_cause_and_the_remedy() {
    let ran = run("compile schema.json --format table", &SCHEMA.replace("maxLength", "maxLenght"), "");
    assert_eq!((ran.status, ran.stdout.as_str()), (1, ""));
    for part in ["schema.json:4:", "unknown_keyword", "did you mean \"maxLength\"", "^^ at /properties/name"] {
        assert!(ran.stderr.contains(part), "{}", ran.stderr);
    }
    assert!(run("validate input --format text", "", "Sure:\n{\"a\": NaN}").stderr.contains("input:2:7"));
    assert!(run("compile schema.json --format table", "{\n\"type\" 1}", "").stderr.contains("schema.json:2:8"));
}

#[test]
fn each_flag_of_validate_is_a_member_of_the_request() {
    let schema = json!({"properties": {"a": {"type": "string", "format": "date"}}});
    for (flags, member, value, output) in [
        ("--repair false", "repair", json!(false), "{'b': 1}"),
        ("--formats false", "formats", json!(false), r#"{"a": "x"}"#),
        ("--pick last", "pick", json!("last"), r#"{"b": 1} {"b": 2}"#),
        ("--finish-reason stop", "finish_reason", json!("stop"), r#"{"b": 1"#),
        ("--salvage b,c", "salvage", json!(["b", "c"]), r#"{"c": "x"#),
        ("--coerce LENIENT", "coerce", json!("lenient"), r#"{"a": null}"#),
        ("--context schema.json", "context", json!(schema.to_string()), r#"{"a": "2031-03-05"}"#),
    ] {
        let ran = run(&format!("validate --schema schema.json {flags}"), &schema.to_string(), output);
        let expected = validate(&json!({"schema": schema, "output": output, member: value}));
        assert_ne!(expected, validate(&json!({"schema": schema, "output": output})), "{flags} changes nothing");
        assert_eq!((ran.status, parse(&ran.stdout)), (i32::from(expected.get("error").is_some()), expected));
    }
    let response = json!({"choices": [{"message": {"content": "[1]"}}]}).to_string();
    assert_eq!(parse(&run("validate --response input", "", &response).stdout)["value"], json!([1]));
}

#[test]
fn a_saved_output_reads_as_a_clean_one() {
    let output = "Here:\n{\"name\": \"two\nlines\"}";
    let ran = run("validate input --schema schema.json", &as_saved(SCHEMA), as_saved(output));
    assert_eq!((ran.status, ran.stdout), (0, run("validate input --schema schema.json", SCHEMA, output).stdout));
}

#[test]
fn lines_go_on_past_bad_ones_and_end_with_counts() {
    let long = json!({"output": "{", "note": "x".repeat(9 << 20)}).to_string();
    let log = [
        r#"{"output": "{'name': 'a'}"}"#,
        "",
        "oops",
        &long,
        r#"{"output": "{}"}"#,
        r#"{"output": "{}", "schema": {}}"#,
    ];
    let ran = run("validate --lines --schema schema.json", SCHEMA, as_saved(&log.join("\n")));
    let outcomes: Vec<_> = ran.stdout.lines().map(|reply| parse(reply)["error"]["type"].clone()).collect();
    assert_eq!(json!(outcomes), json!([null, "invalid_request", "payload_too_large", "schema_violation", null]));
    assert_eq!(ran.status, 1);
    for part in ["line 3: invalid_request", "line 4: payload_too_large", "requests: 5", "  ok 2", "  quote_style 1"] {
        assert!(ran.stderr.contains(part), "{}", ran.stderr);
    }
}

#[test]
fn lines_keep_their_ids_and_their_order_plain_or_packed() {
    let line =
        |n| json!({"id": n, "output": format!("[{n},]"), "source": "web", "response_id": "r"}).to_string() + "\n";
    let log: String = (0..3000).map(line).collect();
    let ran = run("validate --lines input", "", &log);
    let replies: Vec<_> = ran.stdout.lines().map(parse).collect();
    assert!(
        replies.len() == 3000 && replies.iter().zip(0..).all(|(reply, n)| reply["id"] == n && reply["value"][0] == n)
    );
    assert!(ran.stderr.starts_with("ignored members: \"response_id\", \"source\"\nrequests: 3000\n"), "{}", ran.stderr);
    let packed = [gzip(&log[..50]), gzip(&log[50..])].concat();
    assert_eq!(run("validate --lines", "", &packed).stdout, ran.stdout);
    let cut = run("validate --lines input", "", &packed[..packed.len() / 2]);
    assert!(cut.status == 2 && cut.stderr.contains("cannot read input") && ran.stdout.starts_with(&cut.stdout));
}

#[test]
fn lines_may_be_batch_results_and_may_not_be_misspelt() {
    let (chat, message) = (
        json!({"choices": [{"message": {"content": "1"}}]}),
        json!({"role": "assistant", "content": [{"type": "text", "text": "2"}]}),
    );
    let log = [
        json!({"id": "x", "custom_id": "a", "response": {"status_code": 200, "body": chat}, "error": null}),
        json!({"custom_id": "b", "result": {"type": "succeeded", "message": message}}),
        json!({"custom_id": "c", "response": null, "error": {"code": "batch_expired", "message": "Too late."}}),
        json!({"custom_id": "d", "result": {"type": "canceled"}}),
        json!({"custom_id": "e", "output": "1", "finishReason": "length"}),
        json!({"custom_id": "f", "output": "1", "shcema": false}),
    ];
    let ran = run("validate --lines", "", log.map(|line| line.to_string()).join("\n"));
    let brief = |reply: Value| {
        format!("{} {}", reply["custom_id"], reply.get("value").unwrap_or(&reply["error"]["detail"][0]["code"]))
    };
    assert_eq!(
        ran.stdout.lines().map(parse).map(brief).collect::<Vec<_>>().join(", ").replace('"', ""),
        "a 1, b 2, c provider_error, d provider_error, e unknown_member, f unknown_member"
    );
}

#[test]
fn a_flag_does_not_overrule_why_a_reply_ended() {
    let response = json!({"choices": [{"finish_reason": "length", "message": {"content": "{\"total\": 12"}}]});
    let log = [json!({"response": response}), json!({"output": "{\"paid\": true", "content": "a", "format": "b"})];
    let ran = run("validate --lines --finish-reason stop", "", log.map(|line| line.to_string()).join("\n"));
    let replies: Vec<_> = ran.stdout.lines().map(parse).collect();
    assert_eq!((refusal(&replies[0]).0, &replies[1]["value"]), ("truncated_output", &json!({"paid": true})));
}

#[test]
fn the_summary_says_which_fields_fail() {
    let schema = r#"{"items": {"properties": {"name": {"type": "string"}, "n": {"type": "integer"}}}}"#;
    let log = [
        json!({"output": r#"[{"n": "x"}, {"n": "y"}]"#}),
        json!({"output": r#"[{"n": 1.5}]"#}),
        json!({"output": r#"[{"name": "Ida", "n": 1, "n": 2,}]"#, "context": "2 of them"}),
    ];
    let ran = run(
        "validate --lines --warnings report --schema schema.json",
        schema,
        log.map(|line| line.to_string()).join("\n"),
    );
    let expected = "requests: 3\n  schema_violation 2\n  ok 1\nerrors: 2\n  wrong_type 2\nfields that fail: 3\n  /*/n 2\n  /*/name 1\n\
        repairs: 1\n  extra_comma 1\nwarnings: 1\n  duplicate_key 1\ngrounding: 2\n  exact 1\n  missing 1\ndoubts: 1\n  /*/name 1\n";
    assert_eq!((ran.status, ran.stderr.as_str()), (1, expected));
    let call = json!({"output": r#"{"name": "g", "arguments": {}}"#, "schema": [{"name": "f", "parameters": {}}], "pick": "all"});
    assert_eq!(run("validate --lines", "", call.to_string()).status, 1);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (mut command, _folder) = prepared("validate --lines", "", "{\"output\": \"1\"}\n".repeat(20_000));
    let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(process.stdout.take());
    let output = process.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let text = "\u{1b}[2J\u{9b}31m\u{7}\u{202e}";
    let schema = json!({"type": "object", "properties": {text: {"enum": [text, "b"]}}}).to_string();
    for (arguments, input) in [
        ("compile schema.json --format table", String::new()),
        ("validate --format text", format!("[\"{text}\"]")),
        ("validate --format json", format!("[\"{text}\"]")),
        ("validate --format text", format!("{{\"a\": {text}}}")),
        ("validate --format text --schema schema.json", json!({text: text.repeat(2)}).to_string()),
        ("validate --lines --format text", json!({text: 1, "output": "1"}).to_string()),
    ] {
        let ran = run(arguments, &schema, &input);
        let shown = ran.stdout + &ran.stderr;
        assert!(shown.contains("[2J") && !shown.contains(['\u{1b}', '\u{9b}', '\u{7}', '\u{202e}']), "{shown:?}");
    }
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let is_coloured = |variables: &[(&str, &str)]| {
        let (mut command, _folder) = prepared("validate --format text", "", "{\"a\": NaN}");
        command.envs(variables.iter().copied()).output().unwrap().stderr.contains(&0x1b)
    };
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn wrong_usage_and_an_unreadable_file_exit_with_2() {
    for arguments in ["compile", "compile missing.json", "validate --pick best", "validate --schema -", "frobnicate"] {
        let ran = run(arguments, "", "");
        assert!(ran.status == 2 && ran.stdout.is_empty() && !ran.stderr.is_empty(), "{arguments}");
    }
}

#[test]
fn help_has_examples_and_version_the_version() {
    for arguments in ["--help", "serve --help", "compile --help", "validate --help"] {
        assert!(run(arguments, "", "").stdout.contains("Example"), "{arguments}");
    }
    assert_eq!(run("--version", "", "").stdout, concat!("fillplan ", env!("CARGO_PKG_VERSION"), "\n"));
}
