//! Holds replies against `openapi.yaml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::{Value, json};

static VALIDATORS: LazyLock<HashMap<&str, Validator>> = LazyLock::new(|| {
    let mut description: Value = serde_norway::from_str(&super::project_file("openapi.yaml")).unwrap();
    close(&mut description["components"]["schemas"]);
    let validator = |name| {
        let schema = json!({"$ref": format!("#/components/schemas/{name}"), "components": description["components"]});
        (name, jsonschema::draft202012::new(&schema).unwrap())
    };
    ["Plan", "Prepared", "Answer", "FillReply", "Score", "Learned", "Document", "Refusal"].map(validator).into()
});

#[track_caller]
pub fn assert_described(name: &str, body: &Value) {
    assert!(VALIDATORS[name].is_valid(body), "not a {name} as openapi.yaml has it: {:.2000}", body.to_string());
}

/// Callers must expect more members in later releases. This one must write none that is not declared.
fn close(part: &mut Value) {
    let Some(members) = part.as_object_mut() else { return };
    members.values_mut().for_each(close);
    if members.get("type") == Some(&json!("object")) && members.contains_key("properties") {
        members.entry("additionalProperties").or_insert(false.into());
    }
}
