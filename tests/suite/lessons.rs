//! POST /learn, and what its lessons do to a validation.

use serde_json::{Value, json};

use crate::support::*;

const SHOPS: [&str; 3] = ["Harlow Paper", "Reed and Finch", "Corner Cafe"];

fn receipt() -> Value {
    let row = object(&json!({"item": "string", "n": "integer"}));
    json!({"type": "object", "properties": {"shop": {"type": "string"}, "total": {"type": "number"}, "note": {"type": "string"}, "rows": list_of(&row)}})
}

struct Case {
    context: String,
    label: Value,
    answers: Vec<Value>,
}

/// `spoil` changes the two answers of one document in four.
fn cases(count: u32, seed: u64, spoil: impl Fn(&mut Case)) -> Vec<Case> {
    let mut dice = fastrand::Rng::with_seed(seed);
    let case = |number| {
        let (shop, net, n) = (dice.choice(SHOPS).unwrap(), dice.u32(100..900), dice.u32(2..9));
        let label = json!({"shop": shop, "total": net + 25, "note": "Thank you", "rows": [{"item": "oak", "n": n}, {"item": "elm", "n": n + 10}]});
        let context =
            format!("{shop}\nWe sent {n} of oak.\nAnd of elm, {}.\nNet {net}\nTotal {}\nThank you\n", n + 10, net + 25);
        let mut case = Case { context, answers: vec![label.clone(); 2], label };
        if number % 4 == 0 {
            spoil(&mut case);
        }
        case
    };
    (0..count).map(case).collect()
}

fn result(case: &Case, members: &Value) -> Value {
    let answers: Value = case.answers.iter().map(|answer| json!({"output": answer.to_string()})).collect();
    let mut request = json!({"schema": receipt(), "context": case.context, "answers": answers});
    request.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    let mut reply = validate(&request);
    (reply["label"], reply["context"]) = (case.label.clone(), case.context.as_str().into());
    reply
}

fn run(cases: &[Case]) -> Vec<Value> {
    cases.iter().map(|case| result(case, &json!({}))).collect()
}

fn taught(spoil: impl Fn(&mut Case)) -> Value {
    json!({"lessons": learn(&json!({"schema": receipt(), "documents": run(&cases(80, 1, spoil))}))["lessons"]})
}

fn net_for_total(case: &mut Case) {
    case.answers[0]["total"] = (case.label["total"].as_u64().unwrap() - 25).into();
}

fn doubt_at<'r>(reply: &'r Value, pointer: &str) -> &'r Value {
    items(&reply["doubts"]).iter().find(|doubt| doubt["pointer"] == pointer).unwrap_or_else(|| panic!("{reply}"))
}

#[test]
fn the_answer_that_the_labels_bore_out_is_followed_in_fields_and_in_rows() {
    let spoilers: [fn(&mut Case); 5] = [
        net_for_total,
        |case| case.answers[0]["rows"][1]["n"] = case.label["total"].clone(),
        |case| _ = case.answers[0]["rows"].as_array_mut().unwrap().remove(0),
        |case| {
            case.answers[0]["rows"]
                .as_array_mut()
                .unwrap()
                .insert(0, json!({"item": "Total", "n": case.label["total"]}))
        },
        |case| _ = case.answers[0].as_object_mut().unwrap().remove("note"),
    ];
    for (number, spoil) in spoilers.into_iter().enumerate() {
        let learned = learn(&json!({"schema": receipt(), "documents": run(&cases(80, 1, spoil))}));
        assert_eq!(learned["totals"]["accuracy"], 1.0, "{number}");
        for case in cases(8, 2, spoil) {
            let reply = result(&case, &json!({"lessons": learned["lessons"]}));
            assert_eq!(reply["value"], case.label, "{number}");
            assert_eq!(doubts(&reply).is_empty(), case.answers[0] == case.label, "the loser stays as a rival: {reply}");
        }
    }
}

#[test]
fn a_doubt_says_why_and_no_label_becomes_a_value() {
    let shortened = |case: &mut Case| {
        (case.context, case.label["shop"]) = (format!("Oak and Elm\n{}", case.context), "Oak and Elm".into());
        case.answers.iter_mut().for_each(|answer| answer["shop"] = "Oak".into());
    };
    let reply = result(&cases(1, 2, shortened)[0], &taught(shortened));
    let doubt = doubt_at(&reply, "/shop");
    assert_eq!((&reply["value"]["shop"], &reply["to_check"]), (&json!("Oak"), &json!(["/shop"])));
    assert_eq!(
        (&doubt["reasons"], &doubt["why"][0]),
        (&json!(["unusual"]), &json!("This value was corrected before."))
    );
}

#[test]
fn a_field_that_is_wrongly_empty_is_doubted() {
    let forgotten =
        |case: &mut Case| case.answers.iter_mut().for_each(|answer| _ = answer.as_object_mut().unwrap().remove("note"));
    let reply = result(&cases(1, 2, forgotten)[0], &taught(forgotten));
    assert_eq!((&reply["to_check"], &doubt_at(&reply, "/note")["absent"]), (&json!(["/note"]), &json!(true)));
}

#[test]
fn what_the_labels_never_showed_is_to_be_checked() {
    let (lessons, clean) = (taught(net_for_total), cases(2, 2, |_| {}).remove(1));
    assert_eq!(result(&clean, &lessons)["to_check"], json!([]));

    let invented = cases(1, 2, |case| case.answers.iter_mut().for_each(|answer| answer["total"] = 7.into()));
    assert_eq!(
        result(&invented[0], &json!({"lessons": lessons["lessons"], "threshold": 1}))["to_check"],
        json!(["/total"])
    );

    let mut reworded = receipt();
    reworded["properties"]["shop"]["description"] = "The buyer".into();
    assert_eq!(
        result(&clean, &json!({"lessons": lessons["lessons"], "schema": reworded}))["to_check"],
        json!(["/shop"])
    );

    let alone = result(&Case { answers: vec![clean.label.clone()], ..clean }, &lessons);
    assert!(
        items(&alone["to_check"]).contains(&json!("/total"))
            && doubt_at(&alone, "/total")["doubt"].as_f64().unwrap() >= 0.2
    );
}

#[test]
fn mistakes_that_nothing_tells_from_right_values_reach_no_accuracy() {
    let mut dice = fastrand::Rng::with_seed(3);
    let documents: Vec<_> = (0..200)
        .map(|n| json!({"value": {"total": n}, "label": {"total": n + u32::from(dice.u8(..4) == 0)}}))
        .collect();
    let learned = learn(&json!({"schema": object(&json!({"total": "number"})), "documents": documents}));
    assert_eq!(
        (learned["threshold"].as_f64(), each(&learned["warnings"], "code")),
        (Some(0.0), vec!["accuracy_not_reached"]),
        "{learned}"
    );
}

#[test]
fn a_partial_label_teaches_only_where_it_was_checked_and_is_in_no_figure() {
    let mut documents = run(&cases(40, 1, |_| {}));
    let before = learn(&json!({"schema": receipt(), "documents": documents}));
    for mut partial in run(&cases(40, 4, |_| {})) {
        (partial["label"]["shop"], partial["checked"]) = ("Never checked".into(), json!(["/total"]));
        documents.push(partial);
    }
    let after = learn(&json!({"schema": receipt(), "documents": documents}));
    let doubt = |learned: &Value, pointer| {
        let reply = result(&cases(1, 2, |_| {})[0], &json!({"lessons": learned["lessons"], "threshold": 0}));
        doubt_at(&reply, pointer)["doubt"].as_f64().unwrap()
    };
    assert_eq!(after["totals"], before["totals"]);
    assert!(doubt(&after, "/total") < doubt(&before, "/total") && doubt(&after, "/shop") < 0.02);
}

#[test]
fn the_same_documents_give_the_same_lessons_in_any_order_and_with_no_text_in_clear() {
    let mut documents = run(&cases(40, 1, net_for_total));
    let first = learn(&json!({"schema": receipt(), "documents": documents}))["lessons"].to_string();
    documents.reverse();
    assert_eq!(first, learn(&json!({"schema": receipt(), "documents": documents}))["lessons"].to_string());
    assert!(!["harlow", "finch", "thank"].iter().any(|word| first.to_lowercase().contains(word)));
}

#[test]
fn lessons_that_are_damaged_or_for_another_schema_are_refused_before_a_model_is_asked() {
    let lessons = taught(net_for_total)["lessons"].take();
    let changed = |name: &str, value: Value| {
        let mut changed = lessons.clone();
        changed[name] = value;
        changed
    };
    let other = object(&json!({"patient": "string"}));
    for (schema, lessons, words) in [
        (other, lessons.clone(), "another schema"),
        (receipt(), json!({"lessons": lessons}), "whole reply"),
        (receipt(), changed("format", 2.into()), "later release"),
        (receipt(), changed("weights", "AAAA".into()), "damaged"),
        (receipt(), json!([]), "no \"format\""),
    ] {
        let reply = fill(&json!({"schema": schema, "lessons": lessons, "target": "openai", "context": "Total 5"}));
        assert_eq!(refusal(&reply), ("invalid_request", "invalid_lessons"));
        assert!(reply["error"]["detail"][0]["msg"].as_str().unwrap().contains(words), "{reply}");
    }
}

#[test]
fn lessons_choose_in_a_conversation_too() {
    let case = cases(1, 2, net_for_total).remove(0);
    let mut job = json!({"schema": receipt(), "target": "deepseek", "context": case.context, "opinions": 2, "lessons": taught(net_for_total)["lessons"]});
    let (reply, _) = converse(&mut job, |wanted| {
        chat(&case.answers[wanted["opinion"].as_u64().unwrap() as usize].to_string(), "stop")
    });
    assert_eq!((&reply["value"], &reply["to_check"]), (&case.label, &json!([])));
}

/// A change to a key or a signal would leave stored weights without their meaning.
#[test]
fn stored_lessons_give_the_doubts_that_they_gave() {
    let stored = parse(&project_file("tests/stored/lessons-1.json"));
    for case in items(&stored["cases"]) {
        let mut request = case["request"].clone();
        (request["schema"], request["lessons"]) = (stored["schema"].clone(), stored["lessons"].clone());
        let reply = validate(&request);
        assert_eq!((&reply["value"], &reply["doubts"]), (&case["value"], &case["doubts"]));
    }
    assert!(items(&stored["cases"]).len() > 2);
}
