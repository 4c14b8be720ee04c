//! Holds replies against `openapi.yaml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::{Value, json};

static VALIDATORS: LazyLock<HashMap<&str, Validator>> = LazyLock::new(|| {
    let description: Value = serde_norway::from_str(&super::project_file("openapi.yaml")).unwrap();
    let validator = |name| {
        let schema = json!({"$ref": format!("#/components/schemas/{name}"), "components": description["components"]});
        (name, jsonschema::draft202012::new(&schema).unwrap())
    };
    ["Plan", "Prepared", "Answer", "FillReply", "Score", "Refusal"].map(validator).into()
});

#[track_caller]
pub fn assert_described(name: &str, body: &Value) {
    assert!(VALIDATORS[name].is_valid(body), "not a {name} as openapi.yaml has it: {:.2000}", body.to_string());
}
