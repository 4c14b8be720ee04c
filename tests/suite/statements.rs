//! Signs, scales, fractions, dates and times as documents print them.

use serde_json::{Value, json};

use crate::support::*;

fn is_found(value: &Value, context: &str) -> bool {
    let schema = json!({"type": if value.is_string() { "string" } else { "number" }});
    validate(&json!({"schema": schema, "output": value.to_string(), "context": context}))["grounding"][0]["status"]
        != "missing"
}

#[test]
fn each_printed_form_has_its_readings_and_no_others() {
    let period =
        "Statement 15 December 2030 to 14 January 2031\n28 Dec  Fuel  51.00\n03/01  Rent  9.00\n13/01  Tea  2.00";
    for (context, found, missing) in [
        ("COUPON 3.00-A", json!([-3]), json!([3])),
        ("a 0.75-L bottle", json!([0.75]), json!([-0.75])),
        ("Discount -Rs. 3.00", json!([-3]), json!([3])),
        ("Card \u{2011}3.00", json!([-3]), json!([3])),
        ("Fee 12,50 €-", json!([-12.5]), json!([1250])),
        ("Bakery   18.40 DR", json!([-18.4, 18.4]), json!([18])),
        ("Bakery | 18.40 | Dr", json!([-18.4]), json!([-18])),
        ("18.40 drinks", json!([18.4]), json!([-18.4])),
        ("Coupon    - $12.00", json!([-12, 12]), json!([1200])),
        ("pages 10-15", json!([10, 15]), json!([-15, -10])),
        ("Net loss of $(3.5) million", json!([-3_500_000]), json!([-35])),
        ("Fee (3.15 EUR)", json!([-3.15, 3.15]), json!([-3])),
        ("35 k€, 70 MUSD, $3MM, 12 TEUR", json!([35_000, 70_000_000, 3_000_000, 12_000]), json!([3000])),
        ("5 m of rope, 3mm thick", json!([5, 3]), json!([5_000_000, 3_000_000])),
        ("2.5×10³ and 4 x 10^-2", json!([2500, 0.04]), json!([250])),
        ("1 1/2 cups", json!([1.5]), json!([1, 2, 0.5])),
        ("2½ cups, ¾ l, 1/3 kg", json!([2.5, 0.75, 0.33]), json!([2, 0.5])),
        ("on 12 03/04/2031", json!([12]), json!([12.75])),
        (period, json!(["2030-12-28", "2031-01-03"]), json!(["2031-12-28", "2030-01-03", "2031-03-01"])),
        ("March 2031\nMar 9  Fuel", json!(["2031-03-09"]), json!(["2030-03-09"])),
        ("2031年3月1日\n3月9日 茶", json!(["2031-03-09"]), json!(["2030-03-09"])),
        ("09 Mar  Fuel", json!([]), json!(["2031-03-09"])),
        ("Made 9 August 2031. See 8.10. below", json!([]), json!(["2031-08-10"])),
        ("Due 5 March 2031", json!(["2031-03-05T00:00:00Z"]), json!(["2031-03-05T17:45:00Z"])),
        (
            "Due 5 March 2031, 5:45 pm",
            json!(["2031-03-05T17:45:00"]),
            json!(["2031-03-05T00:00:00", "2031-03-05T05:45:00"]),
        ),
    ] {
        for (values, expected) in [(found, true), (missing, false)] {
            items(&values)
                .iter()
                .for_each(|value| assert_eq!(is_found(value, context), expected, "{value} in {context}"));
        }
    }
}

#[test]
fn a_later_piece_is_shown_the_dates_that_give_its_rows_their_year() {
    let rows: String = (1..29).map(|day| format!("{day:02} Mar  Fuel  {}.00\n", 100 + day)).collect();
    let context = format!("Statement 1 March 2031 to 31 March 2031\n{rows}");
    let schema = object(&json!({"rows": list_of(&object(&json!({"date": "string", "n": "number"})))}));
    let mut job = json!({"schema": schema, "context": context, "target": "openai", "split": 250});
    let (reply, rounds) = converse(&mut job, |wanted| {
        assert!(source_shown(wanted).contains("1 March 2031 to 31 March 2031"));
        let days = source_shown(wanted).lines().filter_map(|line| line.split_once(" Mar  ")?.0.parse::<u32>().ok());
        let rows: Value = days.map(|day| json!({"date": format!("2031-03-{day:02}"), "n": 100 + day})).collect();
        chat(&json!({"rows": rows}).to_string(), "stop")
    });
    assert!(rounds[0] > 2 && items(&reply["value"]["rows"]).len() == 28 && doubts(&reply).is_empty(), "{reply}");
}

#[test]
fn a_common_value_is_placed_in_its_own_record_and_behind_its_own_name() {
    let record = |name: &str| format!("Notes: None\nAllergies: None\nDiet: None\nPatient: {name}\n\n");
    let names = ["Ida Berg", "Tom Reed", "Ana Finch", "Li Wei", "Eva Novak", "Max Hill"];
    let context: String = names.map(record).concat();
    let item =
        object(&json!({"patient": "string", "allergies": list_of(&json!({"type": "string"})), "diet": "string"}));
    let given = [0, 2, 3, 5];
    let output =
        json!(given.map(|at| json!({"patient": names[at], "allergies": ["None"], "diet": "None"}))).to_string();
    let reply = validate(&json!({"schema": list_of(&item), "context": context, "output": output}));
    for (row, at) in given.into_iter().enumerate() {
        let start = context.find(&record(names[at])).unwrap();
        let starts =
            [1, 2].map(|field| reply["grounding"][3 * row + field]["start"].as_u64().unwrap() as usize - start);
        assert_eq!(starts, [23, 34], "{}", names[at]);
    }
}

fn doubts_on(item: &Value, rows: &Value, context: &str) -> Vec<String> {
    doubts(&validate(&json!({"schema": list_of(item), "output": rows.to_string(), "context": context})))
}

const MARKED: &str =
    "Text      Amount\nRent   900.00 DR\nBooks   14.90 DR\nWages 2100.00 CR\nFuel    51.20 DR\nTaxi    22.40 DR\n";
const TEXTS: [&str; 5] = ["Rent", "Books", "Wages", "Fuel", "Taxi"];

#[test]
fn a_list_keeps_to_one_way_of_signing_its_debits() {
    let in_csv = "Text,Debit,Credit\nRent,900.00,\nBooks,14.90,\nWages,,2100.00\nFuel,51.20,\nTaxi,22.40,\n";
    let in_columns = "Text    Paid out   Paid in\nRent      900.00\nBooks      14.90\nWages              2100.00\nFuel       51.20\nTaxi       22.40\n";
    let item = object(&json!({"text": "string", "amount": "number"}));
    let in_records = "Text: Rent\nDebit: 900.00\n\nText: Books\nDebit: 14.90\n\nText: Wages\nCredit: 2100.00\n\n\
        Text: Fuel\nDebit: 51.20\n\nText: Taxi\nDebit: 22.40\n";
    let in_html: String = (MARKED.lines().skip(1))
        .map(|line| format!("<tr><td>{}</td></tr>\n", line.split_whitespace().collect::<Vec<_>>().join("</td><td>")))
        .collect();
    for context in [MARKED, in_csv, in_columns, in_records, &in_html] {
        for (amounts, expected) in [
            ([-900.0, -14.9, 2100.0, -51.2, -22.4], vec![]),
            ([900.0, 14.9, 2100.0, 51.2, 22.4], vec![]),
            ([900.0, 14.9, -2100.0, 51.2, 22.4], vec![]),
            ([-900.0, 14.9, 2100.0, -51.2, -22.4], vec!["/1/amount missing"]),
            ([-900.0, -14.9, -2100.0, -51.2, -22.4], vec!["/2/amount missing"]),
        ] {
            let rows: Value =
                TEXTS.iter().zip(amounts).map(|(text, amount)| json!({"text": text, "amount": amount})).collect();
            assert_eq!(doubts_on(&item, &rows, context), expected, "{amounts:?} in {context}");
        }
    }
}

#[test]
fn a_mark_or_a_label_says_which_field_an_amount_is_of() {
    let item =
        json!({"properties": {"text": {"type": "string"}, "debit": {"type": "number"}, "credit": {"type": "number"}}});
    let amounts = [900.0, 14.9, 2100.0, 51.2, 22.4];
    let with_credits = |credits: &[usize]| -> Value {
        let side = |at: usize| if credits.contains(&at) { "credit" } else { "debit" };
        (0..5).map(|at| json!({"text": TEXTS[at], side(at): amounts[at]})).collect()
    };
    let context = MARKED.replace("Wages 2100", "Wages  2100");
    assert_eq!(doubts_on(&item, &with_credits(&[2]), &context), [""; 0]);
    assert_eq!(doubts_on(&item, &with_credits(&[1, 2]), &context), ["/1/credit out_of_place"]);
    let record = |at: usize| {
        format!("Text: {}\n{}: {:.2}\n\n", TEXTS[at], if at == 2 { "Credit" } else { "Debit" }, amounts[at])
    };
    let records: String = (0..5).map(record).collect();
    assert_eq!(doubts_on(&item, &with_credits(&[2]), &records), [""; 0]);
    assert_eq!(doubts_on(&item, &with_credits(&[0, 1, 3, 4]), &records).len(), 5);
}

#[test]
fn a_date_that_is_printed_once_a_day_holds_for_its_rows_and_a_page_number_is_no_row() {
    let item = object(&json!({"date": "string", "text": "string", "n": "number"}));
    let day = |at: usize| if at == 4 { 13 } else { 10 + at };
    let rows: Value = (0..9)
        .map(|at| json!({"date": format!("2031-03-{}", day(at)), "text": format!("lot{at}"), "n": 500 + at}))
        .collect();
    let line = |at: usize| {
        let date = if at == 4 { String::new() } else { format!("{} Mar", day(at)) };
        format!("{date:8}lot{at}   {}.00\n", 500 + at)
    };
    let context = format!("March 2031\n{}Page 1 of 2\n", (0..9).map(line).collect::<String>());
    assert_eq!(doubts_on(&item, &rows, &context), [""; 0]);
    let with_own_date = context.replace("        lot4", "14 Mar  lot4");
    assert_eq!(doubts_on(&item, &rows, &with_own_date), ["/4/date out_of_place"]);
}

#[test]
fn a_reversal_turns_with_its_column_and_brackets_keep_one_reading() {
    let item = object(&json!({"text": "string", "amount": "number"}));
    let reversed = "Text,Debit\nRent,900.00\nBooks,-14.90\nWages,21.00\n";
    let bracketed = "Rent   (900.00)\nBooks   (14.90)\nWages   (21.00)\n";
    for (context, amounts, expected) in [
        (reversed, [-900.0, 14.9, -21.0], vec![]),
        (reversed, [900.0, -14.9, 21.0], vec![]),
        (reversed, [900.0, 14.9, 21.0], vec!["/1/amount missing"]),
        (reversed, [-900.0, -14.9, -21.0], vec!["/1/amount missing"]),
        (bracketed, [-900.0, -14.9, -21.0], vec![]),
        (bracketed, [-900.0, 14.9, -21.0], vec!["/1/amount missing"]),
    ] {
        let rows: Value =
            TEXTS.iter().zip(amounts).map(|(text, amount)| json!({"text": text, "amount": amount})).collect();
        assert_eq!(doubts_on(&item, &rows, context), expected, "{amounts:?} in {context}");
    }
}

#[test]
fn a_later_piece_knows_its_column_of_debits() {
    let context = format!(
        "Ref     Paid out   Paid in\n{}",
        (100..160).map(|n| format!("TX{n}     {n}.25\n")).collect::<String>()
    );
    let schema = list_of(&object(&json!({"ref": "string", "amount": "number"})));
    let (reply, rounds) =
        converse(&mut json!({"schema": schema, "context": context, "target": "vllm", "split": 400}), |wanted| {
            let shown = (100..160).filter(|n| source_shown(wanted).contains(&format!("TX{n}")));
            let rows: Value = shown.map(|n| json!({"ref": format!("TX{n}"), "amount": -0.25 - f64::from(n)})).collect();
            chat(&rows.to_string(), "stop")
        });
    assert!(rounds[0] > 2 && items(&reply["value"]).len() == 60 && doubts(&reply).is_empty(), "{reply}");
}
