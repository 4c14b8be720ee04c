//! Callers store plans. Each folder of `tests/stored` has a request and the plan that a release
//! gave for it. Add folders; never change one.

use std::fs;

use crate::support::*;

#[test]
fn a_stored_plan_is_still_produced_byte_for_byte() {
    let folders: Vec<_> =
        fs::read_dir(project_path("tests/stored")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(folders.len() >= 2);
    for folder in folders {
        let reply = post("/compile", &fs::read(folder.join("request.json")).unwrap());
        assert!(reply.is_success());
        assert_eq!(reply.body, fs::read_to_string(folder.join("plan.json")).unwrap().trim_end(), "{folder:?}");
    }
}
