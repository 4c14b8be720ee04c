//! A document built by walking a plan satisfies its schema, unless the plan has warnings, and survives /prepare's rewrites.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

use crate::prepare::{constraint, shown_answer};
use crate::support::*;

fn leaf() -> impl Strategy<Value = Value> {
    prop_oneof![
        select(vec![
            json!({"type": "boolean"}),
            json!({"type": ["string", "null"]}),
            json!({"type": ["integer", "string"]}),
            json!({"type": "string", "x-generate": true}),
            json!({"enum": ["a", "bb", 1, null]}),
            json!({"enum": [1, 2, 3]}),
            json!({"const": "a"}),
            json!({"minLength": 2}),
            json!({"properties": {"a": {"const": 1}}}),
            json!({"enum": [[], [1], [1, 1]]}),
            json!({"type": "null"}),
        ]),
        (0..3, 0..4).prop_map(|(least, more)| json!({"type": "string", "minLength": least, "maxLength": least + more})),
        (-3..3, 0..20).prop_map(|(least, more)| json!({"type": "integer", "minimum": least, "maximum": least + more})),
        (-3..3, 1..4)
            .prop_map(|(above, step)| json!({"type": "number", "exclusiveMinimum": above, "multipleOf": step})),
    ]
}

fn schema() -> impl Strategy<Value = Value> {
    leaf().prop_recursive(4, 24, 3, |inner| {
        let several = prop::collection::vec(inner.clone(), 1..3);
        let members = prop::collection::vec((select(vec!["a", "b", "~/*"]), inner.clone(), any::<bool>()), 1..4);
        let object = (members, any::<bool>()).prop_map(|(members, open)| {
            let required: HashSet<_> = members.iter().filter(|member| member.2).map(|member| member.0).collect();
            let properties = Value::from_iter(members.into_iter().map(|(name, schema, _)| (name, schema)));
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": open})
        });
        let tagged = |tag, value| {
            json!({"type": "object", "properties": {"tag": {"const": tag}, "a": value}, "required": ["tag"]})
        };
        prop_oneof![
            3 => object,
            1 => (inner.clone(), 0..3).prop_map(|(item, least)| json!({"type": "array", "items": item, "minItems": least})),
            1 => several.clone().prop_map(|slots| json!({"type": "array", "prefixItems": slots, "items": false})),
            1 => inner.clone().prop_map(|value| json!({"type": "object", "additionalProperties": value})),
            1 => inner.clone().prop_map(|a| json!({"type": "object", "properties": {"a": a, "next": {"$ref": "#"}}})),
            1 => (inner.clone(), inner).prop_map(move |(x, y)| json!({"oneOf": [tagged("x", x), tagged("y", y)]})),
            3 => (select(vec!["anyOf", "oneOf", "allOf"]), several).prop_map(|(keyword, list)| json!({keyword: list})),
        ]
    })
}

/// An executor that takes its decisions from a list of numbers. When they run out it takes the
/// first or smallest of everything, which ends every recursion.
struct Walk<'p> {
    plan: &'p Value,
    dice: std::vec::IntoIter<usize>,
}

impl Walk<'_> {
    fn roll(&mut self, sides: usize) -> usize {
        self.dice.next().unwrap_or(0) % sides
    }

    fn one_of<'v>(&mut self, values: &'v [Value]) -> &'v Value {
        &values[self.roll(values.len())]
    }

    fn node(&mut self, node: &Value) -> Value {
        if node["nullable"] == true && self.roll(3) == 1 { Value::Null } else { self.not_null(node) }
    }

    fn not_null(&mut self, node: &Value) -> Value {
        let plan = self.plan;
        match node["kind"].as_str().unwrap() {
            "field" => self.field(&plan["fields"][node["field"].as_u64().unwrap() as usize]),
            "const" => node["value"].clone(),
            "ref" => self
                .not_null(nodes(&plan["tree"]).into_iter().find(|other| other["pointer"] == node["target"]).unwrap()),
            "union" => {
                let variant = self.one_of(items(&node["variants"]));
                self.node(variant)
            }
            "array" => {
                let length = node["min_items"].as_u64().unwrap() + self.roll(3) as u64;
                let length = length.min(node["max_items"].as_u64().unwrap_or(u64::MAX)) as usize;
                let rest = std::iter::repeat(&node["item"]).take_while(|item| !item.is_null());
                items(&node["prefix"]).iter().chain(rest).take(length).map(|slot| self.node(slot)).collect()
            }
            _ => {
                let mut members = Map::new();
                for property in items(&node["properties"]) {
                    if property["node"]["required"] == true || self.roll(2) == 1 {
                        members.insert(property["name"].as_str().unwrap().into(), self.node(&property["node"]));
                    }
                }
                for entry in items(&node["entries"]) {
                    if self.roll(2) == 1 {
                        members.insert("other".into(), self.node(&entry["value"]));
                    }
                }
                members.into()
            }
        }
    }

    fn field(&mut self, field: &Value) -> Value {
        let mut rules = field.get("constraints").cloned().unwrap_or(json!({}));
        let pool: Vec<Value> = match (field.get("options").or(field.get("levels")), field["type"].as_str().unwrap()) {
            (Some(outcomes), _) => return self.one_of(items(outcomes)).clone(),
            (_, "boolean") => vec![json!(true), json!(false)],
            (_, "string") => (0..8).map(|length| "a".repeat(length).into()).collect(),
            _ => (-10..50).map(|halves| json!(f64::from(halves) / 2.0)).collect(),
        };
        rules["type"] = field["type"].clone();
        let rules = jsonschema::validator_for(&rules).unwrap();
        self.one_of(&pool.into_iter().filter(|value| rules.is_valid(value)).collect::<Vec<_>>()).clone()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_walked_plan_satisfies_its_schema(schema in schema(), dice in prop::collection::vec(0..60usize, 40)) {
        let plan = compile(&schema, "extended");
        prop_assert!(plan.get("tree").is_some() || refusal(&plan).1 == "unsatisfiable", "{}", plan);
        prop_assume!(plan["warnings"] == json!([]));
        let mut pointers = HashSet::new();
        prop_assert!(nodes(&plan["tree"]).iter().all(|node| pointers.insert(&node["pointer"])));
        let document = Walk { plan: &plan, dice: dice.into_iter() }.node(&plan["tree"]);
        prop_assert!(jsonschema::is_valid(&schema, &document), "{} does not satisfy {}", document, schema);
    }

    #[test]
    fn a_value_fits_each_targets_form_and_comes_back(
        schema in schema(),
        dice in prop::collection::vec(0..60usize, 40),
        target in select(vec!["openai", "anthropic", "gemini", "ollama", "vllm"]),
    ) {
        let plan = compile(&schema, "extended");
        prop_assume!(plan["warnings"] == json!([]));
        let value = Walk { plan: &plan, dice: dice.into_iter() }.node(&plan["tree"]);
        let prepared = prepare(&json!({"schema": schema, "target": target, "examples": [{"context": "", "value": value}]}));
        let written = shown_answer(&prepared["request"]);
        match constraint(&prepared["request"]) {
            Value::String(grammar) => prop_assert!(Grammar::new(grammar).takes(written), "{} in {}", written, grammar),
            Value::Null => prop_assert_eq!(each(&prepared["warnings"], "code"), ["unconstrained"]),
            sent => prop_assert!(jsonschema::is_valid(sent, &parse(written)), "{} in {}", written, sent),
        }
        let restored = validate(&json!({"schema": schema, "target": target, "output": written}));
        prop_assert!(same(&restored["value"], &value), "{} gave {}", value, restored);
    }
}
