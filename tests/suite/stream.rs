//! A stream takes nothing back, and ends as the whole reply does.

use fillplan::{Change, ErrorKind, Output, Schema, Stream, Validation};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::recovery_properties::{any_document, dialect, tricky_text, worded_document};
use crate::support::*;

fn plain(value: fillplan::Value<'_>) -> Value {
    match value {
        fillplan::Value::Bool(flag) => flag.into(),
        fillplan::Value::Number(digits) => parse(digits),
        fillplan::Value::String(text) => text.into(),
        fillplan::Value::Array(items) => items.map(plain).collect(),
        fillplan::Value::Object(members) => members.map(|(name, member)| (name, plain(member))).collect(),
        _ => Value::Null,
    }
}

fn begins(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::String(start), Value::String(text)) => text.starts_with(start),
        (Value::Array(first), Value::Array(all)) => {
            first.len() <= all.len() && first.iter().zip(all).all(|(part, whole)| begins(part, whole))
        }
        (Value::Object(first), Value::Object(all)) => {
            first.iter().all(|(name, part)| all.get(name).is_some_and(|whole| begins(part, whole)))
        }
        _ => part == whole,
    }
}

/// A stream, and a copy of its value that is kept only by its changes.
struct Viewer {
    stream: Stream,
    copy: Option<Value>,
    /// The pointer of the value that was added last at each depth.
    pointers: Vec<String>,
}

impl Viewer {
    fn new(schema: &Value, members: &Value) -> Self {
        let schema = if schema.is_null() { Schema::any() } else { Schema::new(&schema.to_string()).unwrap() };
        let mut options = Validation::new().warnings(fillplan::Warnings::Report);
        for (name, value) in members.as_object().unwrap() {
            let word = value.as_str().unwrap_or_default();
            options = match name.as_str() {
                "target" => options.target(word.parse().unwrap()),
                "pick" => options.pick(word.parse().unwrap()),
                "coerce" => options.coerce(word.parse().unwrap()),
                "warnings" => options.warnings(word.parse().unwrap()),
                "finish_reason" => options.finish_reason(word),
                "context" => options.context(word),
                "repair" => options.repair(*value == true),
                "formats" => options.formats(*value == true),
                "grounding" => options.grounding(word.parse().unwrap()),
                "salvage" => options.salvage(items(value).iter().map(|name| name.as_str().unwrap())),
                _ => panic!("{name} is unknown"),
            };
        }
        let stream = Stream::new(&schema, options).unwrap();
        Self { stream, copy: None, pointers: Vec::new() }
    }

    fn feed<'t>(&mut self, chunk: impl Into<Output<'t>>) {
        let (before, restarts) = (self.copy.clone(), self.stream.restarts());
        let so_far = self.stream.feed(chunk).unwrap().map(plain);
        for change in self.stream.changes() {
            apply(&mut self.copy, &mut self.pointers, change);
        }
        assert_eq!(self.copy, so_far);
        if let Some(before) = before.filter(|_| restarts == self.stream.restarts()) {
            assert!(so_far.is_some_and(|now| begins(&before, &now)), "{before} was taken back");
        }
    }

    fn feed_each_character(&mut self, text: &str) {
        text.split_inclusive(|_| true).for_each(|character| self.feed(character));
    }

    /// The body that /validate would send.
    fn finish(&mut self) -> Value {
        parse(&self.stream.finish().map_or_else(|error| error.to_json(), |answer| answer.to_json()))
    }
}

fn apply(copy: &mut Option<Value>, pointers: &mut Vec<String>, change: Change<'_>) {
    match change {
        Change::Add { depth: 0, value, .. } => (*copy, *pointers) = (Some(plain(value)), vec![String::new()]),
        Change::Add { depth, key, value, .. } => {
            pointers.truncate(depth);
            let holder = copy.as_mut().unwrap().pointer_mut(&pointers[depth - 1]).unwrap();
            let step =
                key.map_or_else(|| items(holder).len().to_string(), |key| key.replace('~', "~0").replace('/', "~1"));
            match key {
                Some(key) => holder[key] = plain(value),
                None => holder.as_array_mut().unwrap().push(plain(value)),
            }
            pointers.push(format!("{}/{step}", pointers[depth - 1]));
        }
        Change::Append(more) => {
            let text = copy.as_mut().unwrap().pointer_mut(pointers.last().unwrap()).unwrap();
            *text = format!("{}{more}", text.as_str().unwrap()).into();
        }
        _ => *copy = None,
    }
}

fn wrapper() -> impl Strategy<Value = (&'static str, &'static str)> {
    prop::sample::select(vec![
        ("", ""),
        ("As in [1], use {name}: ", " Anything else?"),
        ("It has `x = {\"b\": 1}`.\n```json\n", "\n```\nSee {name}."),
        ("<answer>", "</answer>"),
        ("<think>Perhaps {\"draft\": 1}</think>\n", ""),
        ("[REASONING] {\"draft\": 1} [ANSWER]", ""),
        ("<|channel|>analysis<|message|>{\"draft\": 1}<|end|><|channel|>final<|message|>", "<|return|>"),
        ("[[ ## reasoning ## ]]\n{\"draft\": 1}\n[[ ## answer ## ]]\n", "\n[[ ## completed ## ]]"),
        ("Here is my thought process: {\"draft\": 1} Here is my response: ", ""),
    ])
}

fn assert_shown_whole(text: &str, value: &Value) {
    let mut viewer = Viewer::new(&Value::Null, &json!({}));
    viewer.feed_each_character(text);
    assert_eq!(viewer.copy.as_ref(), Some(value), "{text}");
    assert_eq!(viewer.finish(), guessed(&json!({"output": text})));
    assert_eq!(viewer.stream.restarts(), 0, "{text}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn json_cut_at_every_place_grows_to_its_value(value in any_document(), (before, after) in wrapper(), pretty: bool) {
        let written = if pretty { format!("{value:#}") } else { value.to_string() };
        assert_shown_whole(&format!("{before}{written}{after}"), &parse(&written));
    }

    #[test]
    fn so_does_a_dialect(value in worded_document(), dialect in dialect(), (before, after) in wrapper()) {
        assert_shown_whole(&format!("{before}{}{after}", dialect.write(&value)), &parse(&value.to_string()));
    }

    #[test]
    fn two_chunks_show_what_one_does(value in any_document(), at: prop::sample::Index) {
        let text = value.to_string();
        let (first, second) = text.split_at(text.floor_char_boundary(at.index(text.len())));
        let mut viewer = Viewer::new(&Value::Null, &json!({}));
        [first, second].into_iter().for_each(|chunk| viewer.feed(chunk));
        prop_assert_eq!(viewer.copy, Some(parse(&text)));
    }

    #[test]
    fn any_text_ends_as_it_does_whole(text in tricky_text(40)) {
        let mut viewer = Viewer::new(&Value::Null, &json!({}));
        viewer.feed_each_character(&text);
        let (restarts, reply) = (viewer.stream.restarts(), viewer.finish());
        prop_assert_eq!(&reply, &guessed(&json!({"output": text})));
        if let (Some(shown), Some(value)) = (&viewer.copy, reply.get("value")) {
            prop_assert_eq!(begins(shown, value), viewer.stream.restarts() == restarts);
        }
    }
}

/// Null if nothing is shown.
pub fn shown_of(text: &str) -> Value {
    let mut viewer = Viewer::new(&Value::Null, &json!({}));
    viewer.feed_each_character(text);
    viewer.copy.unwrap_or_default()
}

#[track_caller]
fn assert_shows(schema: &Value, members: &Value, rows: &[(&str, Value)]) {
    for (text, shown) in rows {
        let mut viewer = Viewer::new(schema, members);
        viewer.feed_each_character(text);
        assert_eq!(&viewer.copy.unwrap_or_default(), shown, "{text}");
        assert_eq!(viewer.stream.restarts(), 0, "{text}");
    }
}

#[test]
fn only_what_is_certain_is_shown() {
    let rows = [
        (r#"{"a": [{"b": "Hel"#, json!({"a": [{"b": "Hel"}]})),
        (r#"{"a": 12"#, json!({})),
        (r#"{"a": 12, "b"#, json!({"a": 12})),
        (r#"[true, nul"#, json!([true])),
        (r#"["a\u00"#, json!(["a"])),
        (r#"["a\ud83d"#, json!(["a"])),
        (r#"["a\ud83d\ude00\nb c"#, json!(["a😀\nb c"])),
        (r#"["2 \times 3 \sqrt"#, json!(["2"])),
        (r#"["C:\temp\x"#, json!(["C"])),
        (r#"{"a": "Books”, "b": 1}"#, json!({"a": "Books"})),
        (r#"{"a": "x," "b": 1}"#, json!({"a": "x"})),
        (r#"{"a": 1, "a": 2, "b": 3}"#, json!({"a": 1})),
        (r#"{"a": ..., "b": {"c": 1}}"#, json!({})),
        (r#"<think>{"a": 1}"#, Value::Null),
        ("See [1, 2] and row[\"a\"] or {name}.", Value::Null),
    ];
    assert_shows(&Value::Null, &json!({}), &rows);
}

#[test]
fn the_schema_holds_back_options_and_what_it_would_coerce() {
    let properties = json!({"s": {"enum": ["paid", "pay"]}, "t": {"type": "string"}, "n": {"type": "integer"}});
    let schema = json!({"type": "object", "properties": properties, "required": ["t"]});
    let rows = [
        (r#"{"s": "pa"#, json!({})),
        (r#"{"s": "paid", "t": "pa"#, json!({"s": "paid", "t": "pa"})),
        (r#"{"t": {"x": 1}, "n": 1}"#, json!({"n": 1})),
        (r#"["a"] {"n": 1,"#, json!({"n": 1})),
    ];
    assert_shows(&schema, &json!({}), &rows);
    assert_shows(
        &schema,
        &json!({"coerce": "lenient"}),
        &[(r#"{"n": "1", "s": "Paid", "T": "x", "t": "y"}"#, json!({"t": "y"}))],
    );
    assert_shows(&json!({"type": "string"}), &json!({}), &[(r#""Hel"#, json!("Hel"))]);
}

#[test]
fn a_later_sign_restarts() {
    for text in
        [r#"{"a": 0}?</think>{"a": 1}"#, "Perhaps {\"a\": 0}.\n```json\n{\"a\": 1}\n```", r#"{"b": 0} or {"a": 1}"#]
    {
        let mut viewer = Viewer::new(&json!({"required": ["a"]}), &json!({}));
        viewer.feed_each_character(text);
        assert_eq!(viewer.finish()["value"], json!({"a": 1}));
        assert_eq!((viewer.copy, viewer.stream.restarts()), (Some(json!({"a": 1})), 1), "{text}");
    }
    let mut viewer = Viewer::new(&Value::Null, &json!({}));
    viewer.feed_each_character(r#"{"a": [1, "b": 2}"#);
    assert_eq!(viewer.finish()["value"], json!({"a": [1], "b": 2}));
    assert_eq!(viewer.stream.restarts(), 1);
}

#[test]
fn with_a_target_it_is_in_the_callers_shape() {
    let text = json!({"type": "string"});
    let variant = |tag, name: &str| json!({"type": "object", "properties": {"kind": {"const": tag}, name: text}, "required": ["kind"]});
    let schema = json!({"type": "array", "items": {"type": "object", "properties": {
        "note": text,
        "due": {"type": ["string", "null"]},
        "sizes": {"type": "object", "additionalProperties": text},
        "at": {"type": "array", "prefixItems": [text, text], "items": false},
        "free": {},
        "pet": {"oneOf": [variant("cat", "purr"), variant("dog", "bark")]},
    }}});
    let whole = r#"{"value": [{"note": null, "due": null, "sizes": {"entries": [{"key": "s", "value": "ten"}]},
        "at": {"item_1": "a", "item_2": "b"}, "free": {"json_text": "[1]"}, "pet": {"kind": "dog", "bark": "woof"},
        "set_to_null": ["due"]}]}"#;
    let value = json!([{"due": null, "sizes": {"s": "ten"}, "at": ["a", "b"], "free": [1], "pet": {"kind": "dog", "bark": "woof"}}]);
    assert_eq!(guessed(&json!({"schema": schema, "target": "openai", "output": whole}))["value"], value);
    let until = |end| &whole[..whole.find(end).unwrap()];
    let rows = [
        (until("en\""), json!([{"sizes": {"s": "t"}}])),
        (
            until("oof"),
            json!([{"sizes": {"s": "ten"}, "at": ["a", "b"], "free": [1], "pet": {"kind": "dog", "bark": "w"}}]),
        ),
        (whole, value),
        (r#"{"value": [{"due": null, "set_to_null": null}]}"#, json!([{}])),
    ];
    assert_shows(&schema, &json!({"target": "openai"}), &rows);

    let free = [(r#"{"entries": [{"key": "a", "value": {"json_text": "[1]"}}]}"#, json!({"a": [1]}))];
    assert_shows(&json!({"type": "object", "properties": {}}), &json!({"target": "openai"}), &free);
}

#[test]
fn a_call_in_text_shows_its_arguments() {
    let tool = json!({"name": "save", "parameters": {"type": "object", "properties": {"name": {"type": "string"}}}});
    let rows = [
        (r#"<tool_call>{"name": "save", "arguments": {"name": "Id"#, json!({"name": "Id"})),
        (r#"{"name": "Ida"}"#, json!({"name": "Ida"})),
        (r#"{"arguments": {"name": "Ida"}, "name": "save"}"#, Value::Null),
    ];
    assert_shows(&tool, &json!({}), &rows);
}

/// For each provider: a draft that must not count, the two `parts` as text or as a call's arguments, and the end.
fn streams([first, second]: [&str; 2]) -> Vec<Vec<Value>> {
    let draft = r#"{"draft": 1}"#;
    let chat = |delta| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
    let chat_end = |word| json!({"choices": [{"index": 0, "delta": {}, "finish_reason": word}]});
    let arguments = |part| chat(json!({"tool_calls": [{"index": 0, "function": {"arguments": part}}]}));
    let item = |index, item| json!({"type": "response.output_item.added", "output_index": index, "item": item});
    let event = |kind: &str, index, part| json!({"type": format!("response.{kind}.delta"), "output_index": index, "delta": part});
    let completed =
        json!({"type": "response.completed", "response": {"status": "completed", "output": [], "error": null}});
    let block = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let delta = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let text = |index, part| delta(index, json!({"type": "text_delta", "text": part}));
    let input = |index, part| delta(index, json!({"type": "input_json_delta", "partial_json": part}));
    let reason = |word| json!({"type": "message_delta", "delta": {"stop_reason": word}});
    let stop = json!({"type": "message_stop"});
    let gemini = |part| json!({"candidates": [{"content": {"parts": [part]}}]});
    let bedrock = |delta| json!({"contentBlockDelta": {"contentBlockIndex": 1, "delta": delta}});
    let ollama = |message| json!({"message": message, "done": false});
    vec![
        vec![
            chat(json!({"reasoning": draft})),
            chat(json!({"content": first})),
            chat(json!({"content": second})),
            chat_end("stop"),
        ],
        vec![
            chat(json!({"content": "Saving.", "tool_calls": [{"index": 0, "id": "a", "function": {"name": "save"}}]})),
            arguments(first),
            arguments(second),
            chat_end("tool_calls"),
        ],
        vec![
            item(0, json!({"type": "message", "phase": "commentary"})),
            event("output_text", 0, draft),
            item(1, json!({"type": "message"})),
            event("output_text", 1, first),
            event("output_text", 1, second),
            completed.clone(),
        ],
        vec![
            item(0, json!({"type": "function_call", "call_id": "a", "name": "save", "arguments": ""})),
            event("function_call_arguments", 0, first),
            event("function_call_arguments", 0, second),
            completed,
        ],
        vec![
            delta(0, json!({"type": "thinking_delta", "thinking": draft})),
            json!({"type": "a_new_kind"}),
            text(1, first),
            text(1, second),
            reason("end_turn"),
            stop.clone(),
        ],
        vec![
            block(0, json!({"type": "server_tool_use", "id": "s", "name": "search", "input": {}})),
            input(0, draft),
            block(1, json!({"type": "tool_use", "id": "a", "name": "save", "input": {}})),
            input(1, first),
            input(1, second),
            reason("tool_use"),
            stop,
        ],
        vec![
            gemini(json!({"text": draft, "thought": true})),
            gemini(json!({"text": first})),
            gemini(json!({"text": second})),
            json!({"candidates": [{"finishReason": "STOP"}]}),
        ],
        vec![
            bedrock(json!({"reasoningContent": {"text": draft}})),
            bedrock(json!({"text": first})),
            bedrock(json!({"text": second})),
            json!({"messageStop": {"stopReason": "end_turn"}}),
        ],
        vec![
            json!({"contentBlockStart": {"contentBlockIndex": 1, "start": {"toolUse": {"toolUseId": "a", "name": "save"}}}}),
            bedrock(json!({"toolUse": {"input": first}})),
            bedrock(json!({"toolUse": {"input": second}})),
            json!({"messageStop": {"stopReason": "tool_use"}}),
        ],
        vec![
            ollama(json!({"content": "", "thinking": draft})),
            ollama(json!({"content": first})),
            json!({"message": {"content": second}, "done": false}),
            json!({"message": {"content": ""}, "done": true, "done_reason": "stop"}),
        ],
    ]
}

/// The last value so far and the verdict, which must be that of /validate on the list.
fn fed(chunks: &[Value]) -> (Option<Value>, Value) {
    let mut viewer = Viewer::new(&Value::Null, &json!({}));
    chunks.iter().for_each(|chunk| viewer.feed(Output::Response(&chunk.to_string())));
    let reply = viewer.finish();
    assert_eq!(reply, guessed(&json!({"response": chunks})));
    (viewer.copy, reply)
}

#[test]
fn each_providers_chunks_are_joined() {
    for chunks in streams([r#"{"a": "x"#, r#"y"}"#]) {
        let (shown, reply) = fed(&chunks);
        assert_eq!((shown, &reply["value"]), (Some(json!({"a": "xy"})), &json!({"a": "xy"})), "{reply}");
        assert_eq!(reply["warnings"], json!([]));
    }
}

#[test]
fn a_stream_with_an_error_or_without_its_end_was_interrupted() {
    let errors = [
        json!({"error": {"message": "busy"}}),
        json!({"error": "busy"}),
        json!({"type": "error", "code": "server_error", "message": "busy"}),
        json!({"throttlingException": {"message": "busy"}}),
    ];
    for chunks in streams([r#"{"a": "x"#, r#"y""#]) {
        assert_eq!(fed(&chunks).1["value"], json!({"a": "xy"}));
        let (end, body) = chunks.split_last().unwrap();
        assert_eq!(fed(body).1["error"]["type"], "truncated_output");
        for error in &errors {
            assert_eq!(fed(&[body, &[error.clone(), end.clone()]].concat()).1["error"]["type"], "truncated_output");
        }
    }
}

#[test]
fn a_new_id_starts_a_new_call() {
    let call = |id, part| json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "id": id, "function": {"name": "f", "arguments": part}}]}}]});
    let chunks = [
        call("a", "{\"n\": "),
        call("a", "1}"),
        call("b", "{\"n\": 2}"),
        json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}),
    ];
    let reply = guessed(&json!({"response": chunks, "pick": "all"}));
    assert_eq!((&reply["calls"][0]["value"], &reply["calls"][1]["value"]), (&json!({"n": 1}), &json!({"n": 2})));
}

#[test]
fn a_refused_chunk_refuses_the_whole() {
    let partial =
        json!({"candidates": [{"content": {"parts": [{"functionCall": {"name": "f", "willContinue": true}}]}}]});
    for chunk in [json!({"words": "[1]"}), partial] {
        let mut stream = Stream::new(&Schema::any(), Validation::new()).unwrap();
        stream.feed("[1]").unwrap();
        assert_eq!(stream.feed(Output::Response(&chunk.to_string())).unwrap_err().kind(), ErrorKind::InvalidRequest);
        assert_eq!(stream.finish().unwrap_err().kind(), ErrorKind::InvalidRequest);
    }
}

#[test]
fn the_limits_hold() {
    let mut viewer = Viewer::new(&Value::Null, &json!({}));
    viewer.feed(&"{\"a\":".repeat(10_000));
    assert_eq!(viewer.finish()["error"]["type"], "limit_exceeded");

    let (mut stream, words) = (Stream::new(&Schema::any(), Validation::new()).unwrap(), "word ".repeat(200_000));
    assert_eq!((0..8).filter(|_| stream.feed(&words).is_ok()).count(), 8);
    assert_eq!(stream.feed(&words).unwrap_err().kind(), ErrorKind::PayloadTooLarge);
}

/// All feeding shares one budget of steps, which work that grew with the square of the text would use up.
#[test]
fn nothing_long_stops_the_value_from_growing() {
    let long = "a b\\n".repeat(40_000);
    for text in [
        format!("<think>{long}</think>{{\"end\": 1}}"),
        format!("{long}{{\"end\": 1}}"),
        format!("{{\"a\": \"{long}\", \"end\": 1}}"),
        format!("{{\"a\": 0, /* {long} */ \"b\": \"{long}\", \"end\": 1}}"),
        format!("{{\"a\": \"\\f{long}\", \"end\": 1}}"),
        format!("{{{} \"end\": 1}}", (0..20_000).map(|n| format!("\"k{n}\": [{n}],")).collect::<String>()),
    ] {
        let mut stream = Stream::new(&Schema::any(), Validation::new()).unwrap();
        for chunk in text.as_bytes().chunks(4) {
            stream.feed(str::from_utf8(chunk).unwrap()).unwrap();
        }
        assert_eq!(plain(stream.preview().unwrap())["end"], 1, "{text:.20}");
    }
}
