//! Callers store plans. Each folder of `tests/stored` has a request and the plan that a release
//! gave for it. Add folders; never change one.

use std::collections::HashMap;
use std::fs;

use serde_json::json;
use serde_json::value::RawValue;

use crate::support::*;

#[test]
fn each_member_of_a_stored_plan_is_still_produced_byte_for_byte() {
    let folders: Vec<_> = fs::read_dir(project_path("tests/stored"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
        .collect();
    assert!(folders.len() >= 2);
    for folder in folders {
        let (reply, stored) = (
            post("/compile", fs::read(folder.join("request.json")).unwrap()).body,
            fs::read_to_string(folder.join("plan.json")).unwrap(),
        );
        let [now, then] = [&reply, &stored].map(|text| serde_json::from_str::<HashMap<&str, &RawValue>>(text).unwrap());
        for (name, member) in then {
            assert_eq!(now[name].get(), member.get(), "{name} in {folder:?}");
        }
    }
}

#[test]
fn a_question_changes_with_all_that_the_model_is_told_and_with_nothing_else() {
    let plan = |who: &str, ground: bool, other: &str| {
        let names = json!({"type": "array", "description": who, "x-ground": ground, "items": {"type": "string"}});
        compile(&json!({"type": "object", "properties": {"names": names, "other": {"type": other}}}), "extended")
    };
    let plans = [
        plan("buyers", true, "string"),
        plan("buyers", true, "number"),
        plan("sellers", true, "string"),
        plan("buyers", false, "string"),
    ];
    let [first, beside, sellers, computed] =
        plans.each_ref().map(|plan| plan["questions"]["/names/*"].as_str().unwrap());
    assert!(first == beside && first != sellers && first != computed);
    assert_eq!(plans[0]["fingerprint"], plans[2]["fingerprint"]);
    assert_eq!((&plans[0]["computed"], &plans[3]["computed"]), (&json!([]), &json!(["/names/*"])));
}

#[test]
fn a_plan_or_a_part_of_one_is_no_schema() {
    let plan = compile(&json!({"type": "object", "properties": {"status": {"enum": ["paid", "open"]}}}), "strict");
    for part in [&plan, &plan["fields"], &plan["fields"][0], &plan["tree"]] {
        assert_eq!(
            refusal(&validate(&json!({"schema": part, "output": "\"banana\""}))),
            ("invalid_schema", "not_a_schema")
        );
    }
}

#[test]
fn a_bare_schema_takes_its_profile_from_the_query() {
    let statuses = ["", "?profile=extended", "?profile=wide"]
        .map(|query| post(&format!("/compile{query}"), r#"{"type": "integer"}"#).status);
    assert_eq!(statuses, [422, 200, 400]);
}
