//! A long source is cut into pieces, and the answers to them are joined.

use fillplan::{Conversation, Job, Next, Preparation, Schema, Target};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::*;

fn ledger() -> Value {
    let row = json!({"properties": {"item": {"type": "string"}, "amount": {"type": ["number", "null"]}}, "required": ["item", "amount"]});
    json!({"type": "object", "required": ["holder", "rows"],
        "properties": {"holder": {"type": "string"}, "rows": {"type": "array", "items": row, "minItems": 2}}})
}

fn cut(source: &str, size: usize) -> Vec<(usize, usize)> {
    let reply = prepare(&json!({"schema": ledger(), "target": "openai", "context": source, "split": size}));
    let offset = |piece: &Value, name| piece[name].as_u64().unwrap() as usize;
    items(&reply["pieces"]).iter().map(|piece| (offset(piece, "start"), offset(piece, "end"))).collect()
}

/// Each piece is given by its text, which must stand once in the source, and its answer.
fn join(schema: &Value, source: &str, answers: &[(&str, Value)]) -> Value {
    let piece = |(text, value): &(&str, Value)| {
        let start = source[..source.find(text).unwrap()].chars().count();
        json!({"start": start, "end": start + text.chars().count(), "output": value.to_string()})
    };
    guessed(&json!({"schema": schema, "context": source, "pieces": answers.iter().map(piece).collect::<Vec<_>>()}))
}

fn row(item: &str, amount: u32) -> Value {
    json!({"item": item, "amount": amount})
}

#[test]
fn a_piece_ends_at_the_strongest_boundary_and_the_next_overlaps_it() {
    let source = format!("{}\n\nA b.\nC d e f\n{}", "x y\n".repeat(21), "x y\n".repeat(10));
    assert_eq!(cut(&source, 100), [(0, 86), (72, source.len())]);
    assert_eq!(cut("", 10), [(0, 0)]);
    assert_eq!(cut(&"a b c\r".repeat(9), 40)[0], (0, 36));
    let row = "<tr><td>oak</td><td>2</td></tr>";
    assert!(cut(&row.repeat(40), 400).iter().all(|(start, end)| start % row.len() == 0 && end % row.len() == 0));
}

#[test]
fn a_pieces_request_lets_the_model_say_nothing() {
    let reply = prepare(&json!({"schema": ledger(), "target": "vllm", "context": "oak 2", "split": 99}));
    let grammar = Grammar::new(reply["pieces"][0]["request"]["structured_outputs"]["grammar"].as_str().unwrap());
    assert!(grammar.takes(r#"{"holder": null, "rows": []}"#) && grammar.takes(r#"{"holder": null, "rows": null}"#));
    assert!(!grammar.takes(r#"{"holder": null, "rows": [{}]}"#));
}

#[test]
fn a_row_in_the_overlap_comes_once_and_a_repeated_row_twice() {
    let (first, second) = ("😀 Ida\noak 2\nelm 5\n", "elm 5\noak 2\nash 1");
    let mut answers = [
        (first, json!({"holder": "Ida", "rows": [row("oak", 2), row("elm", 5)]})),
        (second, json!({"holder": null, "rows": [row("elm", 5), row("oak", 2), row("ash", 1)]})),
    ];
    for _ in ["in order", "reversed"] {
        let reply = join(&ledger(), "😀 Ida\noak 2\nelm 5\noak 2\nash 1", &answers);
        assert_eq!(
            reply["value"],
            json!({"holder": "Ida", "rows": [row("oak", 2), row("elm", 5), row("oak", 2), row("ash", 1)]})
        );
        assert_eq!(reply["warnings"], json!([]));
        assert_eq!(
            reply["grounding"][5],
            json!({"pointer": "/rows/2/item", "status": "exact", "start": 18, "end": 21})
        );
        answers.reverse();
    }
}

#[test]
fn a_row_that_was_cut_off_yields_to_the_whole_one_and_a_misread_one_is_told() {
    let answers = |amount: Value| {
        let first = json!({"holder": "Ida", "rows": [row("oak", 2), {"item": "elm", "amount": amount}]});
        join(&ledger(), "Ida\noak 2\nelm 5", &[("Ida\noak 2\nelm", first), ("elm 5", json!({"rows": [row("elm", 5)]}))])
    };
    assert_eq!(answers(Value::Null)["value"]["rows"], json!([row("oak", 2), row("elm", 5)]));
    assert_eq!(each(&answers(json!(7))["warnings"], "code"), ["pieces_disagree"]);
}

#[test]
fn the_schema_or_else_the_answers_say_whether_equal_items_are_one() {
    let joined = |keywords: Value, first: Value| {
        let mut names = json!({"type": "array", "items": {"type": "string"}});
        names.as_object_mut().unwrap().extend(keywords.as_object().unwrap().clone());
        let reply = join(&names, "Ann Bob Ann. Cy BOB", &[("Ann Bob Ann.", first), ("Cy BOB", json!(["Cy", "BOB"]))]);
        assert_eq!(reply["warnings"], json!([]));
        reply["value"].clone()
    };
    assert_eq!(joined(json!({}), json!(["Ann", "Bob", "Ann"])), json!(["Ann", "Bob", "Ann", "Cy", "BOB"]));
    assert_eq!(joined(json!({}), json!(["Ann", "Bob"])), json!(["Ann", "Bob", "Cy"]));
    assert_eq!(joined(json!({"uniqueItems": false}), json!(["Ann", "Bob"])), json!(["Ann", "Bob", "Cy", "BOB"]));
    assert_eq!(joined(json!({"uniqueItems": true}), json!(["Ann", "Bob"])), json!(["Ann", "Bob", "Cy"]));
}

#[test]
fn a_lone_row_that_its_piece_states_twice_shows_that_repeats_are_one() {
    let firm = |name: &str| json!([{"name": name}]);
    let answers =
        [("3 Oaks Bank lends. 3 Oaks Bank signs.", firm("3 Oaks Bank")), ("To 3 OAKS BANK", firm("3 OAKS BANK"))];
    let reply = join(
        &json!({"items": {"properties": {"name": {"type": "string"}}}}),
        "3 Oaks Bank lends. 3 Oaks Bank signs. To 3 OAKS BANK",
        &answers,
    );
    assert_eq!((&reply["value"], &reply["warnings"], &reply["doubts"]), (&firm("3 Oaks Bank"), &json!([]), &json!([])));
}

#[test]
fn items_with_equal_keys_are_one_and_join_their_members() {
    let text = json!({"type": ["string", "null"]});
    let schema =
        json!({"type": "array", "x-key": ["name"], "items": {"properties": {"name": text, "city": text, "job": text}}});
    let answers = [
        ("Ida of Oslo. Kai.", json!([{"name": "Ida", "city": "Oslo"}, {"name": "Kai"}])),
        ("Eva. IDA, a pilot.", json!([{"name": "Eva"}, {"name": "IDA", "job": "pilot"}])),
    ];
    let reply = join(&schema, "Ida of Oslo. Kai. Eva. IDA, a pilot.", &answers);
    assert_eq!(
        reply["value"],
        json!([{"name": "Ida", "city": "Oslo", "job": "pilot"}, {"name": "Kai"}, {"name": "Eva"}])
    );
}

#[test]
fn a_group_runs_over_cuts_with_its_heading_or_without() {
    let schema = json!({"type": "array", "items": {"properties": {"id": {"type": "string"}, "lines": {"type": "array", "items": {"type": "string"}}}, "required": ["id"]}});
    let order = |id: Option<&str>, line: &str| json!({"id": id, "lines": [line]});
    let answers = [
        ("Order A1\noak\n", json!([order(Some("A1"), "oak")])),
        ("elm\n", json!([order(None, "elm")])),
        ("A1, continued\nash\nOrder B2\nfir", json!([order(Some("A1"), "ash"), order(Some("B2"), "fir")])),
    ];
    let reply = join(&schema, "Order A1\noak\nelm\nA1, continued\nash\nOrder B2\nfir", &answers);
    assert_eq!(
        (&reply["value"], &reply["warnings"]),
        (&json!([{"id": "A1", "lines": ["oak", "elm", "ash"]}, {"id": "B2", "lines": ["fir"]}]), &json!([]))
    );
}

/// What a faultless model would answer. A group's line has its name, its subtotal or both.
fn groups_in(text: &str, is_named_below: bool) -> Value {
    let (mut groups, mut is_open) = (Vec::<Value>::new(), false);
    for line in text.lines() {
        let words: Vec<_> = line.split(' ').collect();
        if !is_open || words[0] == "Team" && !is_named_below {
            groups.push(json!({"team": null, "rows": [], "subtotal": null}));
        }
        let group = groups.last_mut().unwrap();
        match words[..] {
            ["Team", name] => group["team"] = name.into(),
            ["Subtotal", sum] => group["subtotal"] = sum.parse::<u32>().unwrap().into(),
            ["Team", name, sum] => {
                (group["team"], group["subtotal"]) = (name.into(), sum.parse::<u32>().unwrap().into())
            }
            _ => group["rows"].as_array_mut().unwrap().push(row(words[0], words[1].parse().unwrap())),
        }
        is_open = !(is_named_below && words[0] == "Team");
    }
    groups.into()
}

#[test]
fn rows_that_recur_in_other_groups_stay_in_their_own() {
    let rows = json!({"type": "array", "uniqueItems": false, "items": {"properties": {"item": {"type": "string"}, "amount": {"type": "number"}}}});
    let schema = json!({"type": "array", "items": {"properties": {"team": {"type": "string"}, "rows": rows, "subtotal": {"type": "number"}}}});
    for (seed, is_named_below) in (0..20).flat_map(|seed| [(seed, false), (seed, true)]) {
        let (mut dice, mut source) = (fastrand::Rng::with_seed(seed), String::new());
        for (index, team) in ["Sales", "Legal", "Support", "Finance"].into_iter().enumerate() {
            let lines: String = (0..dice.usize(2..30))
                .map(|_| format!("{} {}\n", ["taxi", "hotel", "lunch"][dice.usize(..3)], [12, 20, 45][dice.usize(..3)]))
                .collect();
            source += &if is_named_below {
                format!("{lines}Team {team} 90{index}\n")
            } else {
                format!("Team {team}\n{lines}Subtotal 90{index}\n")
            };
        }
        let piece = |(start, end): (usize, usize)| json!({"start": start, "end": end, "output": groups_in(&source[start..end], is_named_below).to_string()});
        let pieces: Vec<_> = cut(&source, 250).into_iter().map(piece).collect();
        let reply = validate(&json!({"schema": schema, "context": source, "pieces": pieces}));
        assert_eq!(reply["value"], groups_in(&source, is_named_below), "{seed} {is_named_below} {reply}");
    }
}

#[test]
fn a_null_for_an_optional_member_of_a_row_says_that_the_piece_lacks_it() {
    let schema =
        json!({"type": "array", "items": {"properties": {"item": {"type": "string"}, "note": {"type": "string"}}}});
    let reply = join(&schema, "oak", &[("oak", json!([{"item": "oak", "note": null}]))]);
    assert_eq!(reply["value"], json!([{"item": "oak"}]));
}

#[test]
fn one_piece_that_affirms_a_boolean_is_enough_and_a_gap_is_refused() {
    let (schema, says) = (json!({"properties": {"fine": {"type": "boolean"}}}), |fine: bool| json!({"fine": fine}));
    let answers = [("a", says(false)), ("b", says(true)), ("c", says(false))];
    assert_eq!(join(&schema, "a b c", &answers)["value"], says(true));
    assert_eq!(refusal(&join(&schema, "a b c d", &answers)), ("invalid_request", "uncovered_source"));
}

#[test]
fn a_later_piece_is_shown_the_header_and_a_shared_definition_comes_once() {
    let row = json!({"type": "object", "properties": {"unit": {"type": "string", "description": "The unit of this entry, as stated."}}});
    let lists: Value = (0..20).map(|n| (format!("metric{n}"), json!({"type": "array", "items": row}))).collect();
    let table: String = ["Item   Units   Price\n".to_owned()]
        .into_iter()
        .chain((0..60).map(|n| format!("lot{n}   {n}   4.50\n")))
        .collect();
    let reply = prepare(&json!({"schema": {"properties": lists}, "target": "openai", "context": table, "split": 400}));
    let messages = reply["pieces"][2]["request"]["messages"].to_string();
    assert_eq!((messages.matches("Units").count(), messages.matches("The unit of").count()), (1, 1));
}

#[test]
fn with_no_sign_equal_amounts_stay_doubted_and_to_merge_others_is_a_guess() {
    let joined = |item: Value, second: &str, given: Value| {
        join(
            &json!({"type": "array", "items": item}),
            "a 10 b 10",
            &[("a 10", json!([given])), (second, json!([given]))],
        )
    };
    let amounts = joined(json!({"type": "number"}), "b 10", json!(10));
    assert_eq!((&amounts["value"], &amounts["doubts"][0]["reasons"]), (&json!([10, 10]), &json!(["repeated"])));
    let decided = json!({"properties": {"side": {"enum": ["buy", "sell"]}}});
    assert!(each(&joined(decided, "b 10", json!({"side": "buy"}))["warnings"], "code").contains(&"items_merged"));
}

#[test]
fn what_two_pieces_read_in_their_overlap_is_one() {
    let text = json!({"type": "string"});
    let rows =
        json!({"type": "array", "items": {"properties": {"item": text, "unit": text, "parts": {"items": text}}}});
    let oak = || json!([{"item": "oak"}]);
    assert_eq!(
        join(&rows, "On oak\nItem: oak\n", &[("On oak\nItem: oak", oak()), ("Item: oak\n", oak())])["value"],
        oak()
    );
    let (first, second) = (json!([{"item": "Alpha order", "parts": ["elm"]}]), json!([{"parts": ["elm", "larch"]}]));
    let reply = join(&rows, "Alpha order elm larch", &[("Alpha order elm", first), ("elm larch", second)]);
    assert_eq!(reply["value"], json!([{"item": "Alpha order", "parts": ["elm", "larch"]}]));

    let in_euros = |items: [&str; 2]| json!(items.map(|item| json!({"item": item, "unit": "EUR"})));
    let answers = [("EUR\noak\nelm\n", in_euros(["oak", "elm"])), ("elm\nash\nEUR", in_euros(["elm", "ash"]))];
    assert_eq!(each(&join(&rows, "EUR\noak\nelm\nash\nEUR", &answers)["value"], "item"), ["oak", "elm", "ash"]);
}

#[test]
fn variants_without_a_tag_are_rivals_and_a_map_keeps_its_nulls() {
    let holding = |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}}, "required": [name]});
    let paid = join(
        &json!({"anyOf": [holding("iban"), holding("card")]}),
        "A B",
        &[("A", json!({"iban": "A"})), ("B", json!({"card": "B"}))],
    );
    assert_eq!((&paid["value"], each(&paid["warnings"], "code")), (&json!({"iban": "A"}), vec!["pieces_disagree"]));
    let answers = [("oak", json!({"oak": null})), ("elm 5", json!({"elm": 5}))];
    let counts = |types| join(&json!({"additionalProperties": {"type": types}}), "oak elm 5", &answers)["value"].take();
    assert_eq!(counts(json!(["number", "null"])), json!({"oak": null, "elm": 5}));
    assert_eq!(counts(json!("number")), json!({"elm": 5}));
}

#[test]
fn a_scalar_is_chosen_by_standing_in_its_piece_then_by_count_then_by_order() {
    let vote = |given: [Option<&str>; 3]| {
        let answers: Vec<_> =
            ["1 Ann", "2 Bob", "3 Bob"].into_iter().zip(given.map(|name| json!({"name": name}))).collect();
        join(&json!({"properties": {"name": {"type": "string"}}}), "1 Ann 2 Bob 3 Bob", &answers)
    };
    assert_eq!(vote([Some("Ann"), Some("Bob"), Some("Bob")])["value"]["name"], "Bob");
    assert_eq!(vote([Some("Zoe"), Some("Bob"), Some("Zoe")])["value"]["name"], "Bob");
    let tied = vote([Some("Ann"), None, Some("Bob")]);
    assert_eq!(tied["value"]["name"], "Ann");
    assert_eq!(tied["warnings"][0]["msg"], r#"The pieces disagree: "Ann" at 2 (piece 0), "Bob" at 14 (piece 2)."#);
    assert_eq!(vote([None; 3])["value"], json!({}));
}

#[test]
fn objects_are_joined_by_member_and_variants_are_not_mixed() {
    let text = json!({"type": "string"});
    let variant =
        |tag: &str| json!({"properties": {"by": {"const": tag}, "who": text, "via": text}, "required": ["by"]});
    let schema = json!({"required": ["paid", "tags"], "properties": {"paid": {"oneOf": [variant("card"), variant("cash")]},
        "tags": {"type": "array"}, "note": {"type": ["string", "null"], "default": "none"}}});
    let answers = |tag: &str| {
        let first = json!({"paid": {"by": "card", "who": "Ann", "via": null}, "tags": null, "note": null});
        join(&schema, "Ann Visa", &[("Ann", first), ("Visa", json!({"paid": {"by": tag, "via": "Visa"}}))])
    };
    assert_eq!(
        answers("card")["value"],
        json!({"paid": {"by": "card", "who": "Ann", "via": "Visa"}, "tags": [], "note": null})
    );
    assert_eq!(answers("cash")["value"]["paid"], json!({"by": "card", "who": "Ann"}));
    assert_eq!(each(&answers("cash")["warnings"], "code"), ["pieces_disagree"]);
    let tags = [("a", "cash"), ("b", "card"), ("c", "card")].map(|(piece, tag)| (piece, json!({"paid": {"by": tag}})));
    let voted = join(&schema, "a b c", &tags);
    assert!(voted["value"]["paid"]["by"] == "card" && each(&voted["warnings"], "code").contains(&"pieces_disagree"));
}

#[test]
fn a_pieces_fault_is_told_at_the_piece_and_the_wholes_at_the_value() {
    let faulty = join(&ledger(), "a b", &[("a", json!({})), ("b", json!({"rows": [{"item": "b", "amount": true}]}))]);
    assert_eq!(faulty["error"]["detail"][0]["loc"], json!(["pieces", 1, "output", "rows", 0, "amount"]));
    assert!(faulty["error"]["retry_prompt"].as_str().unwrap().contains("At \"/rows/0/amount\""));
    let short = join(&ledger(), "a", &[("a", json!({"holder": "a", "rows": [row("a", 1)]}))]);
    assert_eq!(short["error"]["detail"][0]["loc"], json!(["output", "rows"]));
}

#[test]
fn the_command_line_cuts_and_joins() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let run = |line: &str| {
        parse(str::from_utf8(&binary().current_dir(&folder).args(line.split(' ')).output().unwrap().stdout).unwrap())
    };
    write("schema", r#"{"type": "array", "items": {"type": "string"}}"#);
    write("source", "\u{feff}oak\r\nelm\r\n");
    let mut pieces = run("prepare schema --target vllm --context source --split 4")["pieces"].take();
    (pieces[0]["output"], pieces[1]["output"]) = (json!("['oak']"), json!("['elm']"));
    write("pieces", &pieces.to_string());
    let reply = run("validate --pieces pieces --schema schema --context source");
    assert_eq!(
        (&reply["value"], &reply["grounding"][1]["start"], &reply["repairs"][1]["piece"]),
        (&json!(["oak", "elm"]), &json!(4), &json!(1))
    );
}

#[test]
fn wrong_use_is_named() {
    let piece = json!({"start": 0, "end": 1, "output": "1"});
    for (members, code) in [
        (json!({"pieces": [piece]}), "missing_member"),
        (json!({"context": "a", "pieces": []}), "invalid_member"),
        (json!({"context": "", "pieces": [piece]}), "invalid_member"),
        (json!({"context": "a", "pieces": [{"start": 0, "end": 1}]}), "invalid_member"),
        (json!({"context": "a", "pieces": [piece], "output": "1"}), "conflicting_members"),
        (json!({"context": "a", "pieces": vec![&piece; 10_001]}), "too_many_pieces"),
    ] {
        let mut request = members;
        request["schema"] = json!({"type": "integer"});
        assert_eq!(refusal(&guessed(&request)), ("invalid_request", code));
    }
    for (split, code) in [(0, "invalid_member"), (1, "too_many_pieces")] {
        let request = json!({"schema": ledger(), "target": "openai", "context": "a".repeat(10_001), "split": split});
        assert_eq!(refusal(&prepare(&request)).1, code);
    }
}

#[test]
fn a_conversation_asks_again_only_the_piece_at_fault() {
    let schema = Schema::new(r#"{"type": "array", "items": {"type": "integer"}}"#).unwrap();
    let asked = Preparation::new(Target::Vllm).context("1 2\n3 4\n").split(5);
    let mut conversation = Conversation::new(&schema, Job::new(asked)).unwrap();
    let (mut replies, mut bodies) = (["[1, 2]", "No.", "[3, 444]", "[3, 4]"].into_iter(), Vec::new());
    let answer = loop {
        match conversation.step().unwrap() {
            Next::Send(request) => {
                conversation.receive(request.id(), replies.next().unwrap()).unwrap();
                bodies.push(request.body().to_owned());
            }
            Next::Check(check) => check.settle_as::<Vec<u8>>(),
            Next::Done(answer) => break answer,
            Next::Wait => panic!("nothing is under way"),
        }
    };
    assert!(bodies[3].contains("3 4") && bodies[3].contains(r#"At \"/1\": invalid value"#), "{}", bodies[3]);
    assert_eq!(answer.parse::<Vec<u8>>().unwrap(), [1, 2, 3, 4]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_pieces_cover_the_source(
        parts in prop::collection::vec(select(vec!["a", "Word", " ", ". ", "\n", "\r\n", "\n\n", "\u{c}", "😀", "。"]), 1..80),
        size in 1..60usize,
    ) {
        let source = parts.concat();
        let pieces = cut(&source, size);
        prop_assert_eq!((pieces[0].0, pieces[pieces.len() - 1].1), (0, source.chars().count()));
        prop_assert!(pieces.iter().all(|(start, end)| end - start <= size));
        prop_assert!(pieces.windows(2).all(|pair| pair[0].0 < pair[1].0 && pair[1].0 <= pair[0].1));
    }
}
