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
