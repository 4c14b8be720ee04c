//! `x-check`.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::*;

fn bill(rule: &str) -> Value {
    let line = json!({"properties": {"qty": {"type": "number"}, "amount": {"type": ["number", "null"]}}});
    let date = json!({"type": "string", "format": "date"});
    let properties = json!({"lines": list_of(&line), "tax": {"type": "number"}, "total": {"type": ["number", "string"]}, "sum": {"type": "number"},
        "issued": date, "due by": date, "paid": {"type": "boolean"}, "buyer": {"properties": {"city": {"type": "string"}}}, "tip": {"type": "number"}});
    json!({"type": "object", "properties": properties, "x-check": [rule]})
}

fn checked(rule: &str) -> Value {
    let value = json!({"lines": [{"qty": 2, "amount": 0.1}, {"qty": 1, "amount": null}, {"qty": 3, "amount": 2}], "tax": 0.2, "total": "2.30", "sum": 0,
        "issued": "2031-03-05", "due by": "2031-02-01", "paid": false, "buyer": {"city": "Oslo"}});
    validate(&json!({"schema": bill(rule), "output": value.to_string()}))
}

#[test]
fn a_broken_rule_is_doubted_at_each_member_that_it_reads() {
    for (rule, pointers) in [
        ("sum(lines.amount) + tax == total", ""),
        ("sum(lines.amount) == total", "/lines /total"),
        ("sum(lines.qty * lines.amount) == 6.2 and count(lines) == 3 and count(lines.amount) == 2", ""),
        ("min(lines.amount) == 0.1 and max(tax, sum) == tax and abs(-tax) == 0.2", ""),
        ("round(total / 3, 2) == 0.77 and round(2.5) == 3 + sum and tax / 3 * 3 == tax", ""),
        ("lines.qty > 1", "/lines"),
        ("`due by` >= issued", "/due by /issued"),
        ("buyer.city == 'Bergen' or paid", "/buyer/city /paid"),
        ("not paid == true", ""),
        ("tip + tax == 9", ""),
        ("tax / sum == 9", ""),
        ("tip > 0 and tax > 1", "/tax"),
    ] {
        assert_eq!(doubts(&checked(rule)).join(" ").replace(" broken_rule", ""), pointers, "{rule}");
    }
}

#[test]
fn a_rule_that_could_never_be_checked_is_refused_with_its_place() {
    for (rule, words) in [
        ("totl > 0", "Column 1 of the rule: there is no member \"totl\". Did you mean \"total\"?"),
        ("tax > 0 and lines.price > 0", "Column 13"),
        ("tax >", "Column 6 of the rule, at its end"),
        ("tax = 1", "Write =="),
        ("0 < tax < 9", "`and`"),
        ("avg(tax) > 1", "The functions are"),
        ("tax + total", "true or false"),
        ("1 < 2", "names no member"),
        ("`due by` - issued < 30", "Arithmetic takes numbers"),
        ("issued > 2031", "can be compared"),
        ("previous.tax > 0", "only the item of a list"),
        (&"(".repeat(100), "64 levels"),
        (&"(".repeat(100_000), "2000 bytes"),
    ] {
        for reply in [
            checked(rule),
            compile(&bill(rule), "extended"),
            prepare(&json!({"schema": bill(rule), "target": "openai"})),
        ] {
            let problem = &reply["error"]["detail"][0];
            assert_eq!(
                (refusal(&reply), &problem["loc"]),
                (("invalid_schema", "invalid_rule"), &json!(["schema", "x-check", 0]))
            );
            assert!(problem["msg"].as_str().unwrap().contains(words), "{problem}");
        }
    }
    let on_list = json!({"type": "array", "x-check": ["a > 0"]});
    assert_eq!(refusal(&validate(&json!({"schema": on_list, "output": "[]"}))).1, "invalid_rule");
}

#[test]
fn a_running_balance_reads_the_row_before() {
    let mut row = object(&json!({"amount": "number", "balance": "number"}));
    row["x-check"] = json!([{"rule": "previous.balance + amount == balance", "message": "Does not run on"}]);
    let output = r#"[{"amount": 5, "balance": 105}, {"amount": -20, "balance": 85}, {"amount": 7, "balance": 78}]"#;
    let reply = validate(&json!({"schema": list_of(&row), "output": output}));
    assert_eq!(doubts(&reply), ["/1/balance broken_rule", "/2/amount broken_rule", "/2/balance broken_rule"]);
    assert_eq!(reply["doubts"][0]["rules"], json!(["Does not run on"]));
}

#[test]
fn no_request_and_no_plan_shows_a_rule() {
    let (with, mut without) = (bill("tax < 7411"), bill(""));
    without.as_object_mut().unwrap().remove("x-check");
    for target in ["openai", "openai-responses", "anthropic", "bedrock", "gemini", "ollama", "llama.cpp", "deepseek"] {
        for using in ["format", "tools"] {
            let request = |schema| {
                prepare(&json!({"schema": {"name": "bill", "parameters": schema}, "target": target, "use": using}))
            };
            assert_eq!(request(&with), request(&without), "{target} {using}");
        }
    }
    let [mut with, mut without] = [with, without].map(|schema| compile(&schema, "extended"));
    assert_ne!(with["schema_fingerprint"].take(), without["schema_fingerprint"].take());
    assert_eq!(with, without);
}

/// A sum as text, and its value. Brackets stand only where precedence needs them.
#[derive(Clone, Debug)]
struct Term {
    text: String,
    value: i128,
    is_sum: bool,
}

fn terms() -> impl Strategy<Value = Term> {
    let leaf = prop_oneof![
        (0..50_i128).prop_map(|value| (value.to_string(), value)),
        Just(("count(lines)".to_owned(), 3)),
        Just(("sum".to_owned(), 0))
    ];
    leaf.prop_map(|(text, value)| Term { text, value, is_sum: false }).prop_recursive(4, 12, 2, |inner| {
        (inner.clone(), select(vec!["+", "-", "*", "* -"]), inner, select(vec!["", " ", "\n "])).prop_map(
            |(left, operator, right, space)| {
                let bracketed = |term: &Term, is_needed: bool| {
                    if term.is_sum && is_needed { format!("({})", term.text) } else { term.text.clone() }
                };
                let value = match operator {
                    "+" => left.value + right.value,
                    "-" => left.value - right.value,
                    "*" => left.value * right.value,
                    _ => -left.value * right.value,
                };
                let is_sum = !operator.starts_with('*');
                Term {
                    text: [&bracketed(&left, !is_sum), operator, &bracketed(&right, operator != "+")].join(space),
                    value,
                    is_sum,
                }
            },
        )
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn arithmetic_has_the_usual_precedence(term in terms()) {
        let holds = |value: i128| doubts(&checked(&format!("sum + ({}) == {value}", term.text))).is_empty();
        prop_assert!(holds(term.value) && !holds(term.value + 1));
    }

    #[test]
    fn any_text_is_a_rule_or_gets_a_message(
        parts in prop::collection::vec(select(vec!["tax", "lines", ".", "amount", "(", ")", ",", "sum", "round", "'", "`", "é", " ", "-", "/", "==", "<", "not ", " or ", "0", "1e99", "1.5"]), 0..12),
    ) {
        let reply = checked(&parts.concat());
        prop_assert!(reply["doubts"].is_array() || refusal(&reply) == ("invalid_schema", "invalid_rule"), "{}", reply);
    }
}
