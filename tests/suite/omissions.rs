//! Rows that an answer leaves out, the requests that ask for them, and values from the wrong column.

use std::ops::Range;

use serde_json::{Value, json};

use crate::support::*;

fn lot(n: usize) -> Value {
    json!({"item": format!("lot{n}"), "n": 1000 + 7 * n})
}

fn lots(range: impl Iterator<Item = usize>) -> Value {
    range.map(lot).collect()
}

fn rows() -> Value {
    list_of(&object(&json!({"item": "string", "n": "integer"})))
}

/// `form` has `NAME` and `@` where a row's values go.
fn printed(form: &str, range: Range<usize>) -> String {
    range.map(|n| form.replace("NAME", &format!("lot{n}")).replace("@", &(1000 + 7 * n).to_string())).collect()
}

/// The numbers of the lots that a text names.
fn named_in(text: &str) -> Vec<usize> {
    let number = |rest: &str| rest[..rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())].parse().ok();
    text.split("lot").skip(1).filter_map(number).collect()
}

fn checked(schema: &Value, value: &Value, context: &str) -> Value {
    validate(&json!({"schema": schema, "output": value.to_string(), "context": context}))
}

fn passages(reply: &Value, context: &str) -> String {
    let offset = |place: &Value, end: &str| place[end].as_u64().unwrap() as usize;
    let all = items(&reply["doubts"]).iter().flat_map(|doubt| items(&doubt["passages"]));
    all.map(|place| {
        context.chars().take(offset(place, "end")).skip(offset(place, "start")).chain(['\n']).collect::<String>()
    })
    .collect()
}

const LAYOUTS: [(&str, &str, &str); 9] = [
    ("item,n,state\n", "NAME,@,open\n", "Total,99999,\n"),
    ("item;n\r\n", "NAME;@\r\n", "Summe;99999\r\n"),
    ("| item | n |\n|---|---|\n", "| NAME | @ |\n", "| **Total** | 99999 |\n"),
    (
        "<table><tr><th>Item</th><th>N</th></tr>",
        "<tr><td>NAME</td><td>@</td></tr>",
        "<tr><td>Total</td><td>99999</td></tr></table>",
    ),
    (
        "<table>\n<tr>\n<th>Item</th>\n<th>N</th>\n</tr>\n",
        "<tr>\n <td>NAME</td>\n <td><b>@</b></td>\n</tr>\n",
        "</table>\n",
    ),
    ("Item      N    State\n", "NAME   @   open\n", "Total   99999\n\nPage 1 of 2\n"),
    ("Stock\n", "NAME @\n", "Subtotal 99999\nCash 100000\n"),
    ("Stock\n\n", "Item: NAME\nCount: @\nNote: none\n\n", "Total: 99999\n"),
    ("Item│N\n", "NAME│@\n────┼────\n", "合計│99999\n"),
];

#[test]
fn the_passages_hold_the_omitted_rows_and_no_other_in_each_layout() {
    for (head, form, foot) in LAYOUTS {
        let context = [head, &printed(form, 0..15), foot, "\x0c", head, &printed(form, 15..30), foot].concat();
        assert_eq!(doubts(&checked(&rows(), &lots(0..30), &context)), [""; 0], "{form}");
        for omitted in [vec![29], vec![0], vec![7], vec![3, 20], (10..30).collect()] {
            let reply = checked(&rows(), &lots((0..30).filter(|n| !omitted.contains(n))), &context);
            assert_eq!(
                (doubts(&reply), &reply["doubts"][0]["absent"]),
                (vec![" omitted".to_owned()], &json!(true)),
                "{form} {omitted:?}"
            );
            let shown = passages(&reply, &context);
            assert!(named_in(&shown) == omitted && !shown.contains("99999"), "{form}: {shown}");
        }
    }
}

#[test]
fn a_total_in_any_language_is_known_by_its_sum() {
    let context = "Chai 3.50\nKeki 4.00\nSupu 6.25\nJumla 13.75\n";
    let value = json!([{"item": "Chai", "n": 3.5}, {"item": "Keki", "n": 4}, {"item": "Supu", "n": 6.25}]);
    let schema = list_of(&object(&json!({"item": "string", "n": "number"})));
    assert_eq!(doubts(&checked(&schema, &value, context)), [""; 0]);
    assert_eq!(doubts(&checked(&schema, &value, &context.replace("13.75", "13.70"))), [" omitted"]);
}

#[test]
fn an_empty_list_a_full_one_and_a_selection_lack_nothing() {
    let context = printed("NAME | @\n", 0..9);
    assert_eq!(doubts(&checked(&rows(), &lots(0..3), &context)), [" omitted"]);
    assert_eq!(doubts(&checked(&rows(), &json!([]), &context)), [""; 0]);
    for (keyword, value) in [("maxItems", json!(3)), ("x-complete", json!(false))] {
        let mut schema = rows();
        schema[keyword] = value;
        assert_eq!(doubts(&checked(&schema, &lots(0..3), &context)), [""; 0]);
    }
}

#[test]
fn another_table_and_a_name_that_comes_again_are_no_omitted_rows() {
    let context = format!(
        "Item    N\n{}\n\n\n\nVisitor    Minutes\nguest1   4000\nguest2   4100\n",
        printed("NAME    @\n", 0..5)
    );
    assert_eq!(doubts(&checked(&rows(), &lots(0..5), &context)), [""; 0]);
    let shops = list_of(&json!({"type": "string"}));
    assert_eq!(
        doubts(&checked(&shops, &json!(["Oak", "Elm"]), "Oak | 3.50\nElm | 2.00\nOak | 1.10\nElm | 9.00")),
        [""; 0]
    );
}

fn orders() -> Value {
    list_of(&object(&json!({"order": "string", "lines": rows()})))
}

fn order_book(lines: usize) -> String {
    (0..3)
        .map(|order| {
            format!("Order A{order}\n{}\n", printed("  NAME   @   open\n", lines * order..lines * (order + 1)))
        })
        .collect()
}

#[test]
fn an_inner_list_and_a_whole_group_are_each_doubted_at_their_own_list() {
    let value = json!([{"order": "A0", "lines": lots(0..2)}, {"order": "A1", "lines": lots(4..8)}]);
    let (context, reply) = (order_book(4), checked(&orders(), &value, &order_book(4)));
    assert_eq!(doubts(&reply), [" omitted", "/0/lines omitted"]);
    assert!(
        named_in(&passages(&reply, &context)) == [8, 9, 10, 11, 2, 3]
            && passages(&reply, &context).starts_with("Order A2")
    );
}

#[test]
fn rows_are_missed_after_a_join_and_after_a_vote() {
    let (first, second) = (printed("NAME | @\n", 0..5), printed("NAME | @\n", 5..10));
    let (context, output) = (first.clone() + &second, |range| lots(range).to_string());
    let pieces = json!([{"start": 0, "end": first.len(), "output": output(0..3)}, {"start": first.len(), "end": context.len(), "output": output(5..10)}]);
    let joined = validate(&json!({"schema": rows(), "context": context, "pieces": pieces}));
    let voted = validate(
        &json!({"schema": rows(), "context": context, "answers": [{"output": output(0..8)}, {"output": output(0..8)}]}),
    );
    assert_eq!([joined, voted].map(|reply| named_in(&passages(&reply, &context))), [[3, 4], [8, 9]]);
}

fn asked(members: &Value, answer: impl Fn(Vec<usize>, &Value) -> Value) -> (Value, Vec<usize>) {
    let mut job = json!({"schema": object(&json!({"rows": rows()})), "context": printed("NAME   @   open\n", 0..150), "target": "openai"});
    job.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    converse(&mut job, |wanted| {
        chat(&json!({"rows": answer(named_in(source_shown(wanted)), wanted)}).to_string(), "stop")
    })
}

#[test]
fn a_model_that_stops_early_ends_with_the_whole_list() {
    for (members, rounds) in
        [(json!({}), vec![1, 1, 3]), (json!({"split": 1500}), vec![3, 1, 1]), (json!({"opinions": 2}), vec![2, 2, 6])]
    {
        let (reply, asked) = asked(&members, |shown, _| lots(shown.into_iter().take(30)));
        assert_eq!((&reply["value"]["rows"], doubts(&reply).len()), (&lots(0..150), 0), "{members}");
        assert!(
            asked.len() == rounds.len()
                && asked[0] == rounds[0]
                && each(&reply["warnings"], "code").contains(&"rows_added"),
            "{asked:?}"
        );
        assert!(
            items(&reply["grounding"]).windows(2).all(|pair| pair[0]["start"].as_u64() < pair[1]["start"].as_u64())
        );
    }
}

#[test]
fn a_filter_costs_one_more_request_which_says_what_was_given() {
    let (reply, rounds) = asked(&json!({"instructions": "Every fifth."}), |shown, wanted| {
        let system = wanted["request"]["messages"][0]["content"].as_str().unwrap();
        assert!(
            system.contains("Every fifth.")
                && (shown.len() == 150 || system.contains("has 30 items") && !system.contains("List every"))
        );
        lots(shown.into_iter().filter(|n| n % 5 == 0))
    });
    assert_eq!((&reply["value"]["rows"], doubts(&reply).len(), rounds), (&lots((0..150).step_by(5)), 0, vec![1, 1]));
}

#[test]
fn a_short_list_and_a_job_without_retries_are_only_doubted() {
    for (members, count) in [(json!({}), 20), (json!({"retries": 0}), 30)] {
        let (reply, rounds) = asked(&members, |_, _| lots(0..count));
        assert_eq!((doubts(&reply), rounds), (vec!["/rows omitted".to_owned()], vec![1]));
    }
}

#[test]
fn a_row_that_its_passage_does_not_hold_is_not_added_and_the_doubt_stays() {
    for later in [lots(0..30), lots(900..905)] {
        let (reply, rounds) =
            asked(&json!({}), |shown, _| if shown.len() == 150 { lots(0..30) } else { later.clone() });
        assert_eq!(
            (&reply["value"]["rows"], doubts(&reply), rounds),
            (&lots(0..30), vec!["/rows omitted".to_owned()], vec![1, 1])
        );
    }
}

#[test]
fn rows_of_an_inner_list_go_into_their_own_group() {
    let mut job =
        json!({"schema": object(&json!({"orders": orders()})), "context": order_book(30), "target": "openai"});
    let (reply, _) = converse(&mut job, |wanted| {
        let group = |text: &str| json!({"order": text[..2], "lines": lots(named_in(text).into_iter().take(25))});
        chat(
            &json!({"orders": source_shown(wanted).split("Order ").skip(1).map(group).collect::<Value>()}).to_string(),
            "stop",
        )
    });
    let whole: Value =
        (0..3).map(|order| json!({"order": format!("A{order}"), "lines": lots(30 * order..30 * order + 30)})).collect();
    assert_eq!((&reply["value"]["orders"], doubts(&reply).len()), (&whole, 0));
}

#[test]
fn swapped_cells_are_out_of_place_in_each_layout() {
    let schema = list_of(&object(&json!({"item": "string", "a": "number", "b": "number"})));
    let value = json!([{"item": "oak", "a": 2, "b": 30}, {"item": "elm", "a": 70, "b": 5}, {"item": "ash", "a": 7, "b": 90}, {"item": "fir", "a": 8, "b": 8}]);
    for form in [
        "{},{},{}\n",
        "| {} | {} | {} |\n",
        "{}    {}    {}\n",
        "{} {} {}\n",
        "<tr><td>{}</td><td>{}</td><td>{}</td></tr>",
        "Item: {}\nCount: {}\nPrice: {}\n\n",
    ] {
        let row = |cells: [&str; 3]| cells.iter().fold(form.to_owned(), |line, cell| line.replacen("{}", cell, 1));
        let context = [["oak", "2", "30"], ["elm", "5", "70"], ["ash", "7", "90"], ["fir", "8", "8"]].map(row).concat();
        assert_eq!(doubts(&checked(&schema, &value, &context)), ["/1/a out_of_place", "/1/b out_of_place"], "{form}");
    }
}

#[test]
fn a_header_with_the_fields_names_shows_a_debit_that_is_given_as_a_credit() {
    let schema = list_of(
        &json!({"properties": {"text": {"type": "string"}, "debit": {"type": "number"}, "credit": {"type": "number"}}}),
    );
    let value = json!([{"text": "Rent", "debit": 900}, {"text": "Books", "credit": 14.9}]);
    assert_eq!(
        doubts(&checked(&schema, &value, "Text     Debit   Credit\nRent    900.00\nBooks    14.90\n")),
        ["/1/credit out_of_place"]
    );
    assert_eq!(doubts(&checked(&schema, &value, "Text    Amount\nRent    900.00\nBooks    14.90\n")), [""; 0]);
}

#[test]
fn a_row_under_the_wrong_group_is_out_of_place_and_a_first_row_can_be_omitted() {
    let schema = list_of(&object(&json!({"order": "string", "lines": rows()})));
    let orders = |lines: [Range<usize>; 3]| -> Value {
        lines
            .into_iter()
            .zip(["PO-A", "PO-B", "PO-C"])
            .map(|(lines, order)| json!({"order": order, "lines": lots(lines)}))
            .collect()
    };
    for (head, form) in [("", "ORDER,NAME,@\n"), ("Order ORDER\n", "NAME   @\n")] {
        let group = |(order, lines)| (head.to_owned() + &printed(form, lines)).replace("ORDER", order);
        let context = [("PO-A", 0..4), ("PO-B", 4..8), ("PO-C", 8..12)].map(group).concat();
        let doubted = |lines| doubts(&checked(&schema, &orders(lines), &context));
        assert_eq!(doubted([0..4, 4..8, 8..12]), [""; 0], "{form}");
        assert_eq!(
            doubted([0..3, 3..8, 8..12]),
            ["/1/lines/0/item out_of_place", "/1/lines/0/n out_of_place"],
            "{form}"
        );
        assert_eq!(doubted([0..4, 5..8, 8..12]), ["/1/lines omitted"], "{form}");
    }
}

#[test]
fn a_first_row_that_alone_names_its_group_can_be_omitted() {
    let schema = list_of(&object(&json!({"order": "string", "lines": rows()})));
    let value = json!([{"order": "Sales", "lines": lots(0..20)}, {"order": "Finance", "lines": lots(21..40)}]);
    for form in ["ORDER,NAME,@\n", "| ORDER | NAME | @ |\n", "<tr><td>ORDER</td><td>NAME</td><td>@</td></tr>\n"] {
        let order =
            |n: usize| ["Sales", "Finance"].get(n / 20).copied().filter(|_| n.is_multiple_of(20)).unwrap_or_default();
        let context: String = (0..40).map(|n| printed(&form.replace("ORDER", order(n)), n..n + 1)).collect();
        assert_eq!(doubts(&checked(&schema, &value, &context)), ["/1/lines omitted"], "{form}");
    }
}

#[test]
fn a_group_that_is_mentioned_continued_or_named_in_each_record_raises_no_doubt() {
    let schema = list_of(&object(&json!({"order": "string", "lines": rows()})));
    let groups = [("Sales", 0..4), ("Finance", 4..8), ("Research", 8..12)];
    let value: Value =
        groups.iter().map(|(order, lines)| json!({"order": order, "lines": lots(lines.clone())})).collect();
    for (head, form) in [
        ("Team: ORDER\nWorks with Finance and Research.\n", "NAME   @\n"),
        ("Team: ORDER\n", "NAME   @   for Research\n"),
        ("Team: ORDER\n\x0cTeam: ORDER (continued)\n", "NAME   @\n"),
        ("", "Item: NAME\nCount: @\nTeam: ORDER\n\n"),
    ] {
        let context =
            groups.clone().map(|(order, lines)| (head.to_owned() + &printed(form, lines)).replace("ORDER", order));
        assert_eq!(doubts(&checked(&schema, &value, &context.concat())), [""; 0], "{head}{form}");
    }
}

#[test]
fn a_row_that_is_asked_for_joins_its_group_wherever_that_is_named() {
    let schema = list_of(&object(&json!({"order": "string", "lines": rows()})));
    for (is_interleaved, dropped) in [(false, 50), (true, 31)] {
        let group_of = |n: usize| if is_interleaved { n % 3 } else { n / 25 };
        let grouped = |shown: Vec<usize>| -> Value {
            let lines = |group: usize| lots(shown.iter().copied().filter(|n| group_of(*n) == group));
            let groups = (0..3).filter(|group| lines(*group) != json!([]));
            groups.map(|group| json!({"order": format!("PO-{group}"), "lines": lines(group)})).collect()
        };
        let lines: String = (0..75).map(|n| printed(&format!("NAME,@,PO-{}\n", group_of(n)), n..n + 1)).collect();
        let context = format!("item,n,order\n{lines}");
        let (reply, _) = converse(&mut json!({"schema": schema, "context": context, "target": "vllm"}), |wanted| {
            let mut shown = named_in(source_shown(wanted));
            if shown.len() == 75 {
                shown.remove(dropped);
            }
            chat(&grouped(shown).to_string(), "stop")
        });
        assert_eq!((&reply["value"], doubts(&reply)), (&grouped((0..75).collect()), vec![]));
    }
}
