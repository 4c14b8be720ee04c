//! The typed API, as a crate that depends on ours sees it.

use fillplan::{Code, ErrorKind, Output, Pick, Preparation, Profile, Schema, Target, Validation};
use serde::Deserialize;

const ORDER: &str = r#"{"type": "object", "properties": {"boxes": {"type": "integer"}}, "required": ["boxes"]}"#;

#[derive(Debug, PartialEq, Deserialize)]
struct Order {
    boxes: u8,
}

#[test]
fn the_callers_serde_types_keep_working() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(tag = "kind")]
    enum Figure {
        Circle { radius: f64 },
    }
    let text = r#"{"kind": "Circle", "radius": 1.5}"#;
    assert_eq!(serde_json::from_str::<Figure>(text).unwrap(), Figure::Circle { radius: 1.5 });
    assert_eq!(Schema::any().parse::<Figure>(text).unwrap(), Figure::Circle { radius: 1.5 });
}

#[test]
fn long_numbers_are_compared_by_every_digit() {
    for schema in [r#"{"const": 18446744073709551617}"#, r#"{"enum": [1, 18446744073709551617]}"#] {
        let schema = Schema::new(schema).unwrap();
        assert_eq!(schema.parse::<u128>("18446744073709551617").unwrap(), (1 << 64) + 1);
        assert_eq!(schema.parse::<u128>("18446744073709551616").unwrap_err().kind(), ErrorKind::SchemaViolation);
    }
}

#[test]
fn what_the_type_refuses_is_a_violation_with_its_place() {
    let error = Schema::new(ORDER).unwrap().parse::<Order>(r#"{"boxes": 300}"#).unwrap_err();
    assert_eq!((error.kind(), error.problems()[0].code()), (ErrorKind::SchemaViolation, Code::FailedValidator));
    assert!(error.retry_prompt().unwrap().contains("/boxes"));
    let error: Box<dyn std::error::Error> = error.into();
    assert!(error.to_string().starts_with("schema_violation: at output/boxes"));
}

#[test]
fn a_bare_value_refuses_what_an_answer_warns_of() {
    let (schema, text) = (Schema::new(ORDER).unwrap(), r#"{"boxes": 1} or {"boxes": 2}"#);
    assert_eq!(schema.parse::<Order>(text).unwrap_err().kind(), ErrorKind::AmbiguousOutput);
    let answer =
        schema.validate(text, &Validation::new().pick(Pick::Last).warnings(fillplan::Warnings::Report)).unwrap();
    assert_eq!((answer.parse().unwrap(), answer.warnings()[0].code()), (Order { boxes: 2 }, Code::SeveralAnswers));
}

#[test]
fn a_value_prints_as_json() {
    let answer = Schema::any().validate(r#"{'a"': [1.50, None, True], b: {}}"#, &Validation::new()).unwrap();
    assert_eq!(answer.value().to_string(), r#"{"a\"":[1.50,null,true],"b":{}}"#);
}

#[test]
fn each_route_has_a_typed_form() {
    assert_eq!(Schema::new("[").unwrap_err().kind(), ErrorKind::InvalidSchema);
    let schema = Schema::new(ORDER).unwrap();
    assert_eq!(schema.compile(Profile::Strict).unwrap().fields()[0].mode, "extract.number");
    assert!(schema.prepare(&Preparation::new(Target::Anthropic)).unwrap().request().unwrap().contains("output_config"));
    let response = Output::Response(r#"{"role": "assistant", "content": "{\"boxes\": 3}"}"#);
    let source = "Zoë 🌳 sent 3.";
    let span = schema.validate(response, &Validation::new().context(source)).unwrap().grounding()[0].span().unwrap();
    assert_eq!((&source[span.bytes()], span.code_points(), span.utf16()), ("3", 11..12, 12..13));
}
