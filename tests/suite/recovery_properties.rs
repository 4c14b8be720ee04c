//! What holds of recovery for every document.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::support::*;

/// Pieces that mean something to the finder or the parser.
const PIECES: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "'",
    "`",
    "\\",
    " ",
    "\n",
    "\t",
    "a",
    "key",
    "1",
    "-",
    ".",
    "e",
    "true",
    "None",
    "\"a\":",
    "{\"a\": ",
    "\", \"",
    "```",
    "```json\n",
    "<think>",
    "</think>",
    "<answer>",
    "</answer>",
    "<|end|>",
    "//",
    "/*",
    "*/",
    "#",
    "...",
    "\\u00e9",
    "\\ud83d",
    "\\frac",
    "C:\\",
    "é",
    "😀",
    "“",
    "”",
    "，",
    "｛",
    "\u{feff}",
    "\u{0}",
];

pub fn tricky_text(most_pieces: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..most_pieces).prop_map(|pieces| pieces.concat())
}

/// An object with at least one member.
fn document(text: BoxedStrategy<String>, key: BoxedStrategy<String>) -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        select(vec![json!(null), json!(true), json!(false)]),
        any::<i64>().prop_map(Value::from),
        (-1e6..1e6f64).prop_map(Value::from),
        text.prop_map(Value::from),
    ];
    let object = move |value: BoxedStrategy<Value>, least| {
        prop::collection::vec((key.clone(), value), least..4).prop_map(Value::from_iter)
    };
    let inner = object.clone();
    let value = scalar.prop_recursive(3, 16, 4, move |value| {
        prop_oneof![prop::collection::vec(value.clone(), 0..4).prop_map(Value::from), inner(value, 0)]
    });
    object(value.boxed(), 1)
}

pub fn any_document() -> impl Strategy<Value = Value> {
    document(tricky_text(6).boxed(), tricky_text(3).boxed())
}

/// Its strings need no escapes in any dialect.
fn plain_document() -> impl Strategy<Value = Value> {
    document("[a-zé][a-zé0-9 ,.:]{0,12}".boxed(), "k[a-z_]{0,6}".boxed())
}

/// Its strings start and end with a letter, so that a mark beside one is not its own.
pub fn worded_document() -> impl Strategy<Value = Value> {
    document("[a-zé]([a-zé0-9 ,.:]{0,12}[a-z])?".boxed(), "k[a-z]{0,6}".boxed())
}

fn wrapper() -> impl Strategy<Value = (&'static str, &'static str)> {
    select(vec![
        ("", ""),
        ("Here it is: ", " Anything else?"),
        ("Sure [1]:\n```json\n", "\n```\nSee {name}."),
        ("~~~\r\n", "\r\n~~~"),
        ("<tool_call>", "</tool_call>"),
        ("<think>Perhaps {\"draft\": 1}</think>\n", ""),
        ("Perhaps {\"draft\": 1}\n</think>\n", "<|im_end|>"),
    ])
}

#[derive(Clone, Debug)]
pub struct Dialect {
    quotes: (&'static str, &'static str),
    bare_keys: bool,
    python_literals: bool,
    colon: &'static str,
    comma: &'static str,
    ending: &'static str,
    braces: (&'static str, &'static str),
}

prop_compose! {
    pub fn dialect()(
        quotes in select(vec![("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’"), ("`", "`")]),
        bare_keys: bool,
        python_literals: bool,
        colon in select(vec![":", ": ", " : ", "："]),
        comma in select(vec![",", ", ", ",, ", "，", "\n", ", // note\n", " /* note */, ", ", # note\n"]),
        ending in select(vec!["", ",", ",\n", " // note\n"]),
        braces in select(vec![("{", "}"), ("{{", "}}"), ("｛", "｝")]),
    ) -> Dialect {
        Dialect { quotes, bare_keys, python_literals, colon, comma, ending, braces }
    }
}

impl Dialect {
    pub fn write(&self, value: &Value) -> String {
        let quoted = |text: &str| [self.quotes.0, text, self.quotes.1].concat();
        let enclosed = |(open, close): (&str, &str), entries: Vec<String>| {
            [open, &entries.join(self.comma), if entries.is_empty() { "" } else { self.ending }, close].concat()
        };
        let member = |(key, value): (&String, _)| {
            (if self.bare_keys { key.clone() } else { quoted(key) }) + self.colon + &self.write(value)
        };
        match value {
            Value::Null if self.python_literals => "None".into(),
            Value::Bool(flag) if self.python_literals => if *flag { "True" } else { "False" }.into(),
            Value::String(text) => quoted(text),
            Value::Array(items) => enclosed(("[", "]"), items.iter().map(|item| self.write(item)).collect()),
            Value::Object(members) => enclosed(self.braces, members.iter().map(member).collect()),
            _ => value.to_string(),
        }
    }
}

fn cut(text: &str, at: Index) -> &str {
    &text[..text.floor_char_boundary(at.index(text.len()))]
}

/// The quotes, brackets, colons and commas of the text's structure, with their offsets.
fn marks(text: &str) -> Vec<(usize, &str)> {
    let is_structure = |&(at, mark): &(usize, &str)| mark == "\"" || text[..at].matches('"').count().is_multiple_of(2);
    text.match_indices(['"', '{', '}', '[', ']', ':', ',']).filter(is_structure).collect()
}

#[derive(Clone, Debug)]
enum Mistype {
    Replace(char),
    Escape,
    SwapWithNext,
    SwapWithPrevious,
}

fn mistype() -> impl Strategy<Value = Mistype> {
    let signs: Vec<_> =
        ('!'..='~').filter(char::is_ascii_punctuation).chain("“”„‘’«»＂「」´″、。；，）".chars()).collect();
    let others = select(vec![Mistype::Escape, Mistype::SwapWithNext, Mistype::SwapWithPrevious]);
    prop_oneof![3 => select(signs).prop_map(Mistype::Replace), 1 => others]
}

/// None where the text would be one slip or one lost bracket away from another document: after a swap with a digit or a
/// line break, as in `[1,0 2]`, or with a bracket turned into the start of a value, as in `{"k": -1, 2]}`.
fn mistyped(text: &str, place: Index, mistype: &Mistype) -> Option<String> {
    let (at, _) = *place.get(&marks(text));
    let (mut signs, at): (Vec<_>, _) = (text.chars().collect(), text[..at].chars().count());
    let is_swappable = |sign: &char| !sign.is_ascii_digit() && *sign != '\n';
    match *mistype {
        Mistype::Replace(sign) if "{[-+.".contains(sign) && "{}[]".contains(signs[at]) => return None,
        Mistype::Replace(sign) => signs[at] = sign,
        Mistype::Escape => signs.insert(at, '\\'),
        Mistype::SwapWithNext if signs.get(at + 1).is_some_and(is_swappable) => signs.swap(at, at + 1),
        Mistype::SwapWithPrevious if signs[..at].last().is_some_and(is_swappable) => signs.swap(at, at - 1),
        _ => return None,
    }
    Some(signs.into_iter().collect())
}

/// Loses or doubles one quote, bracket or colon of the text's structure, or adds a closer before a comma.
fn damaged(text: &str, place: Index, harm: usize) -> String {
    let (at, mark) = *place.get(&marks(text));
    let replacement = match (mark, harm) {
        (",", _) => ["},", "],"][harm].to_owned(),
        (_, 0) => String::new(),
        _ => mark.repeat(2),
    };
    [&text[..at], &replacement, &text[at + 1..]].concat()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_break_gives_the_original_a_warning_or_a_refusal(
        value in plain_document(),
        pretty: bool,
        (before, after) in wrapper(),
        harms in prop::collection::vec((any::<Index>(), 0..2usize), 1..3),
    ) {
        let written = if pretty { format!("{value:#}") } else { value.to_string() };
        let text = harms.iter().fold(written, |text, (place, harm)| damaged(&text, *place, *harm));
        prop_assume!(serde_json::from_str::<Value>(&text).is_err());
        let reply = guessed(&json!({"output": format!("{before}{text}{after}"), "finish_reason": "stop", "warnings": "refuse"}));
        // Two harms can leave a text that is one edit away from another document, or is one in doubled braces.
        let dense = |text: &str| text.split_whitespace().collect::<String>().replace('\\', "");
        let read = dense(&reply["value"].to_string());
        let is_near = strsim::levenshtein(&dense(&text), &read) <= 1 || dense(&text) == format!("{{{read}}}");
        let is_excused = harms.len() == 2 && is_near;
        prop_assert!(reply.get("value").is_none_or(|read| *read == value || is_excused), "{} gave {}", text, reply);
    }

    #[test]
    fn a_mistyped_mark_gives_the_original_a_warning_or_a_refusal(
        value in worded_document(),
        pretty: bool,
        (before, after) in wrapper(),
        place: Index,
        mistype in mistype(),
    ) {
        let text = mistyped(&if pretty { format!("{value:#}") } else { value.to_string() }, place, &mistype).unwrap_or_default();
        prop_assume!(serde_json::from_str::<Value>(&text).is_err());
        let reply = guessed(&json!({"output": format!("{before}{text}{after}"), "finish_reason": "stop", "warnings": "refuse"}));
        prop_assert!(reply.get("value").is_none_or(|read| *read == value), "{} gave {}", text, reply);
    }

    #[test]
    fn valid_json_comes_back_unchanged(value in any_document(), (before, after) in wrapper(), pretty: bool) {
        let written = if pretty { format!("{value:#}") } else { value.to_string() };
        let reply = guessed(&json!({"output": format!("{before}{written}{after}")}));
        prop_assert_eq!(reply["value"].to_string(), value.to_string(), "{}", reply);
        prop_assert_eq!(reply["repairs"] == json!([]), before.is_empty());
    }

    #[test]
    fn no_prefix_of_json_passes(value in any_document(), (before, _) in wrapper(), at: Index) {
        let reply = guessed(&json!({"output": format!("{before}{}", cut(&value.to_string(), at))}));
        prop_assert!(reply.get("error").is_some(), "{}", reply);
    }

    #[test]
    fn a_dialect_comes_back_equal(value in worded_document(), dialect in dialect(), (before, after) in wrapper()) {
        let reply = guessed(&json!({"output": format!("{before}{}{after}", dialect.write(&value))}));
        prop_assert_eq!(&reply["value"], &value, "{}", reply);
    }

    #[test]
    fn no_prefix_of_a_dialect_passes(value in plain_document(), dialect in dialect(), at: Index) {
        let reply = guessed(&json!({"output": cut(&dialect.write(&value), at)}));
        prop_assert!(reply.get("error").is_some(), "{}", reply);
    }

    #[test]
    fn any_text_gets_a_verdict(text in tricky_text(40), finish in select(vec!["stop", "length", "other"])) {
        let schema = json!({"additionalProperties": {"type": ["string", "number", "array"], "items": {"type": "number"}}});
        let request = json!({"output": text, "finish_reason": finish, "schema": schema, "coerce": "lenient", "salvage": ["a"]});
        let reply = guessed(&request);
        prop_assert!(reply["valid"] == true || reply["error"]["raw_text"] == text, "{}", reply);
    }

    #[test]
    fn the_exact_reading_agrees_with_serde_json(value in any_document(), piece in tricky_text(3), at: Index, lost in 0..3usize) {
        let whole = value.to_string();
        let start = cut(&whole, at);
        let text = format!("{start}{piece}{}", whole[start.len()..].chars().skip(lost).collect::<String>());
        let reply = guessed(&json!({"output": text, "repair": false}));
        prop_assert_eq!(reply.get("value").cloned(), serde_json::from_str::<Value>(&text).ok(), "{}", text);
    }

    #[test]
    fn any_body_is_json_to_us_exactly_when_it_is_json(text in tricky_text(12), name in select(vec!["output", "schema"])) {
        let body = format!("{{\"{name}\": \"{text}\"}}");
        let reply = post("/validate", body.as_bytes()).json();
        let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&body).is_ok();
        prop_assert_eq!(reply["error"]["detail"][0]["code"] != "invalid_json", is_json, "{}", reply);
    }

    #[test]
    fn an_exact_match_is_the_value_at_its_offsets(before in any::<String>(), word in "\\p{L}{1,8}", after in any::<String>()) {
        let context = format!("{before} {word} {after}");
        let request = json!({"output": json!(word).to_string(), "schema": {"type": "string"}, "context": context});
        let found = &guessed(&request)["grounding"][0];
        prop_assert_eq!(&found["status"], "exact");
        let [start, end] = ["start", "end"].map(|name| found[name].as_u64().unwrap() as usize);
        prop_assert_eq!(context.chars().take(end).skip(start).collect::<String>(), word);
    }
}

/// The floor under the properties that a refusal satisfies.
#[test]
fn most_single_breaks_give_the_original() {
    let mut runner = TestRunner::deterministic();
    let (mut broken, mut recovered) = (0, 0);
    for _ in 0..300 {
        let (value, place, harm) =
            (plain_document(), any::<Index>(), 0..2usize).new_tree(&mut runner).unwrap().current();
        let text = damaged(&format!("{value:#}"), place, harm);
        if serde_json::from_str::<Value>(&text).is_err() {
            broken += 1;
            recovered += usize::from(guessed(&json!({"output": text, "finish_reason": "stop"}))["value"] == value);
        }
    }
    assert_eq!((recovered, broken), (270, 300));
}

#[test]
fn a_third_of_all_mistypes_give_the_original() {
    let mut runner = TestRunner::deterministic();
    let is_recovered = |_: &usize| {
        let (value, place, mistype) =
            (worded_document(), any::<Index>(), mistype()).new_tree(&mut runner).unwrap().current();
        let text = mistyped(&format!("{value:#}"), place, &mistype).unwrap_or_default();
        guessed(&json!({"output": text, "finish_reason": "stop"}))["value"] == value
    };
    let recovered = (0..300).filter(is_recovered).count();
    assert_eq!(recovered, 123);
}
