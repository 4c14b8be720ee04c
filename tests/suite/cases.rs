//! The cases in `tests/cases`.

use std::collections::{HashMap, HashSet};

use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::support::*;

/// A case, with each member's own text under `written`: a `Value` would round long numbers.
fn read_case(line: &str) -> Value {
    let members: HashMap<String, &RawValue> = serde_json::from_str(line).unwrap();
    let mut case = parse(line);
    case["written"] = members.into_iter().map(|(name, text)| (name, text.get())).collect();
    case
}

fn plan_of(case: &Value, profile: &str) -> Value {
    let request = format!(r#"{{"schema": {}, "profile": "{profile}"}}"#, case["written"]["schema"].as_str().unwrap());
    described(&post("/compile", request.as_bytes()), "Plan")
}

/// Runs every case before it fails, so that one run shows all that a change broke.
fn check_all(file: &str, check: impl Fn(&Value) -> Result<(), String>) {
    let cases: Vec<_> = project_file(&format!("tests/cases/{file}")).lines().map(read_case).collect();
    assert!(!cases.is_empty());
    let failure = |case: &Value| check(case).err().map(|cause| format!("{}: {cause:.600}", case["id"]));
    let failures: Vec<_> = cases.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn has_members(object: &Value, members: &Value) -> bool {
    members.as_object().unwrap().iter().all(|(name, member)| same(member, &object[name]))
}

fn reports(reply: &Value, locs: &Value) -> bool {
    let detail = items(&reply["error"]["detail"]);
    items(locs).iter().all(|loc| detail.iter().any(|problem| items(&problem["loc"]).starts_with(items(loc))))
}

/// `holds` says whether the reply meets one member of the case's `expect`.
fn meets(case: &Value, reply: &Value, holds: impl Fn(&str, &Value) -> bool) -> Result<(), String> {
    match case["expect"].as_object().unwrap().iter().find(|(name, expected)| !holds(name, expected)) {
        Some((name, expected)) => Err(format!("expected {name} {expected}, got {reply}")),
        None => Ok(()),
    }
}

/// The reply with `"warnings": "report"`, once the default is seen to refuse exactly its guesses.
fn with_guesses(case: &Value) -> Result<Response, String> {
    const NO_GUESSES: [&str; 4] = ["out_of_place", "nothing_to_ground", "unmatched_tokens", "unknown_envelope"];
    let request = case["written"]["request"].as_str().unwrap();
    let reported = post("/validate", request.replacen('{', r#"{"warnings": "report", "#, 1));
    let (report, by_default) = (reported.json(), post("/validate", request).json());
    let asked_for_salvage = case["request"].get("salvage").is_some();
    let is_guess = |code: &&str| !(NO_GUESSES.contains(code) || *code == "salvaged" && asked_for_salvage);
    let guesses: Vec<_> = each(&report["warnings"], "code").into_iter().filter(is_guess).collect();
    let error = &by_default["error"];
    let holds = match error["type"].as_str() {
        _ if case["request"].get("warnings").is_some() || report.get("calls").is_some() => true,
        _ if !reported.is_success() => error.is_object(),
        _ if guesses.is_empty() => by_default == report,
        Some("ambiguous_output") => error["guess"] == report["value"],
        Some("truncated_output") => guesses.contains(&"salvaged"),
        Some("invalid_schema") => guesses.iter().any(|code| code.ends_with("_keyword")),
        _ => false,
    };
    if holds { Ok(reported) } else { Err(format!("by default {by_default}, with guesses {report}")) }
}

fn check_answer(case: &Value) -> Result<(), String> {
    let sent = with_guesses(case)?;
    let reply = described(&sent, "Answer");
    let error = &reply["error"];
    let is_models_fault = error["status"] == 422 && error["type"] != "invalid_schema";
    let is_declined = each(&error["detail"], "code").contains(&"not_in_source");
    let can_retry =
        is_models_fault && error["type"] != "truncated_output" && error["type"] != "refused" && !is_declined;
    assert_eq!(error.get("raw_text").is_some(), is_models_fault, "{reply}");
    assert_eq!(error.get("retry_prompt").is_some(), can_retry, "{reply}");
    let expect = &case["expect"];
    let is_truncated = expect["truncated"] == true;
    let may_warn = expect.get("warning").or(expect.get("warnings")).is_some();
    if expect.get("value").is_some() && !may_warn && !items(&reply["warnings"]).is_empty() {
        return Err(format!("expected no warning, got {}", reply["warnings"]));
    }
    meets(case, &reply, |name, expected| match name {
        "value" => reply.get("value").is_some_and(|value| same(expected, value)) && reply["truncated"] == is_truncated,
        "digits" => sent.body.contains(expected.as_str().unwrap()),
        "warning" => each(&reply["warnings"], "code").contains(&expected.as_str().unwrap()),
        "repairs" => json!(each(&reply["repairs"], "kind")) == *expected,
        "places" => reply["repairs"] == *expected,
        "error" => error["type"] == *expected,
        "code" => each(&error["detail"], "code").contains(&expected.as_str().unwrap()),
        "partial" | "so_far" => same(expected, &error[name]),
        "locs" => reports(&reply, expected),
        "grounding" => {
            let (expected, found) = (items(expected), items(&reply["grounding"]));
            reply["grounding"].is_array()
                && expected.len() == found.len()
                && expected.iter().zip(found).all(|(expected, found)| has_members(found, expected))
        }
        _ => reply[name] == *expected,
    })
}

#[test]
fn outputs() {
    check_all("outputs.jsonl", check_answer);
}

#[test]
fn edges() {
    check_all("edges.jsonl", check_answer);
}

#[test]
fn grounding() {
    check_all("grounding.jsonl", check_answer);
}

/// A report gives its `value` or, if it has none, one of its `errors`.
fn check_report(case: &Value) -> Result<(), String> {
    let (reply, expect) = (described(&with_guesses(case)?, "Answer"), &case["expect"]);
    if let Some(error) = reply.get("error") {
        let is_expected = expect.get("value").is_none() && items(&expect["errors"]).contains(&error["type"]);
        return if is_expected { Ok(()) } else { Err(reply.to_string()) };
    }
    if expect.get("value").is_some() && expect.get("warned").is_none() && reply["warnings"] != json!([]) {
        return Err(format!("expected no warning, got {}", reply["warnings"]));
    }
    meets(case, &reply, |name, expected| match name {
        "value" => same(expected, &reply["value"]),
        "errors" => false,
        "warned" => reply["warnings"] != json!([]),
        "spans" => expected.as_object().unwrap().iter().all(|(pointer, span)| {
            let found = items(&reply["grounding"]).iter().find(|found| found["pointer"] == *pointer);
            found.is_some_and(|found| {
                *span == found.get("start").map_or(Value::Null, |start| json!([start, found["end"]]))
            })
        }),
        _ => {
            let summary = |call: &Value| json!({"id": call["id"], "name": call["name"], "value": call["value"], "error": call["error"]["type"]});
            let calls: Vec<_> = items(&reply["calls"]).iter().map(summary).collect();
            calls.len() == items(expected).len()
                && calls.iter().zip(items(expected)).all(|(call, wanted)| has_members(call, wanted))
        }
    })
}

#[test]
fn reports_from_the_field() {
    check_all("reports.jsonl", check_report);
}

#[test]
fn strict_plans() {
    check_all("plans.jsonl", |case| {
        let reply = plan_of(case, "strict");
        meets(case, &reply, |name, expected| match name {
            "plan" => has_members(&reply, expected),
            "field_fingerprints" => {
                nodes(&reply["tree"]).into_iter().filter_map(|node| node.get("fingerprint")).eq(items(expected))
            }
            _ => reply["error"]["type"] == "invalid_schema" && reports(&reply, expected),
        })
    });
}

#[test]
fn the_profiles_agree_and_strict_says_when_extended_would_compile() {
    check_all("plans.jsonl", |case| {
        let (strict, extended) = (plan_of(case, "strict"), plan_of(case, "extended"));
        let agree = match strict.get("error") {
            Some(error) => each(&error["detail"], "msg")
                .iter()
                .all(|msg| msg.contains("\"extended\"") == extended.get("error").is_none()),
            None => {
                strict["warnings"] != json!([])
                    || ["fields", "arrays", "fingerprint", "tree"].iter().all(|name| strict[name] == extended[name])
            }
        };
        if agree { Ok(()) } else { Err(format!("strict {strict}, extended {extended}")) }
    });
}

#[test]
fn library_schemas() {
    check_all("library-schemas.jsonl", |case| {
        let plan = plan_of(case, "extended");
        let mut pointers = HashSet::new();
        assert!(nodes(&plan["tree"]).iter().all(|node| pointers.insert(&node["pointer"])), "{}", case["id"]);
        let outline = outline(&plan);
        if outline == case["outline"] { Ok(()) } else { Err(format!("expected {}, got {outline}", case["outline"])) }
    });
}

#[test]
fn sources_as_users_have_them() {
    check_all("sources.jsonl", check_report);
}

#[test]
fn replies_as_providers_send_them() {
    check_all("wires.jsonl", check_report);
}
