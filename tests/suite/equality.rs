//! One equality serves the score, the vote and the join.

use serde_json::{Value, json};

use crate::support::*;

/// Whether the score, the vote and the join each take two values for one.
fn are_one(a: &Value, b: &Value) -> [bool; 3] {
    let schema = object(&json!({"v": if a.is_string() { "string" } else { "number" }}));
    let [a, b] = [a, b].map(|value| json!({"v": value}));
    let scored = score(&json!({"schema": schema, "documents": [{"label": a, "value": b}]}));
    let voted = validate(&json!({"schema": schema, "answers": [{"output": a.to_string()}, {"output": b.to_string()}]}));
    let pieces =
        json!([{"start": 0, "end": 2, "output": a.to_string()}, {"start": 2, "end": 4, "output": b.to_string()}]);
    let joined = validate(&json!({"schema": schema, "context": "x\ny\n", "pieces": pieces}));
    [items(&scored["mistakes"]).is_empty(), doubts(&voted).is_empty(), joined["valid"] == true]
}

#[test]
fn two_spellings_of_one_value_are_equal() {
    for pair in items(&json!([
        ["Oak, Inc.", "OAK INC"],
        ["2/3/2031", "02/03/2031"],
        ["2031-10-24", "Friday, October 24, 2031"],
        ["2031-10-24", "10/24/31"],
        ["2031-03-05T10:00:00+01:00", "2031-03-05T09:00:00Z"],
        ["PT90M", "PT1H30M"],
        ["-$75.00", "$-75.00"],
        ["F(1,41) = 5.1", "F_{1,41} = 5.1"],
        ["横浜－品川", "横浜ｰ品川"],
        [0.30000000000000004, 0.3],
    ])) {
        assert_eq!(are_one(&pair[0], &pair[1]), [true; 3], "{pair}");
    }
}

#[test]
fn a_mark_that_changes_the_meaning_makes_two_values() {
    for pair in items(&json!([
        ["-$75.00", "$75.00"],
        ["(75)", "75"],
        ["ida.berg@example.com", "ida-berg@example.com"],
        ["Rh-", "Rh"],
        ["(a+b)*c", "a+b*c"],
        ["5'", "5\""],
        ["< 5", "> 5"],
        ["1.10", "1.1"],
        ["2/3/2031", "3/2/2031"],
        ["Eva Berg", "Ida Berg"],
        ["km/h", "km h"],
        [12, 12.01],
    ])) {
        assert_eq!(are_one(&pair[0], &pair[1]), [false; 3], "{pair}");
    }
}

#[test]
fn a_label_that_cannot_be_read_is_named_and_not_counted() {
    let schema = object(&json!({"n": "number", "shop": "string"}));
    let reply = score(
        &json!({"schema": schema, "documents": [{"label": {"n": "see note", "shop": "Oak"}, "value": {"n": 3, "shop": "Oak"}}]}),
    );
    assert_eq!(
        (each(&reply["warnings"], "code"), &reply["totals"]["accuracy"]),
        (vec!["unreadable_label"], &json!(1.0))
    );
}
