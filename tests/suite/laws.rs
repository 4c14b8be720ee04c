//! No evidence is dropped, and no paid reply is lost: for random schemas, sources and answers, through every combination of
//! pieces, opinions, retries and closing questions.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use fillplan::{
    Answer, Conversation, Job, Journal, Next, Objection, Opinion, Output, Preparation, Request, Schema, Step, Target,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

/// A source that has each value once. Every line of its top and its foot states a rival of the total.
struct Document {
    schema: Value,
    text: String,
    rows: Vec<Value>,
}

const TOTALS: [u64; 3] = [9001, 9002, 9003];

impl Document {
    fn random(dice: &mut Rng) -> Self {
        let mut members = json!({"item": "string", "n": "integer"});
        let has_currency = dice.bool();
        if has_currency {
            members["currency"] = json!("string");
        }
        let separator = *dice.choice(&["   ", " | ", ",", " "]).unwrap();
        let (mut text, mut rows) = (format!("Net is {}.\nGross is {}.\n\n", TOTALS[0], TOTALS[1]), Vec::new());
        for n in 0..dice.usize(3..12) {
            let mut row = json!({"item": format!("lot{n}x"), "n": 100 + 10 * n});
            text += &format!("lot{n}x{separator}{}", row["n"]);
            if has_currency {
                row["currency"] = json!("EUR");
                text += &format!("{separator}EUR");
            }
            text.push('\n');
            rows.push(row);
        }
        text += &format!("\nThe sum due is {}.\n", TOTALS[2]);
        let schema = object(&json!({"total": {"type": ["integer", "null"]}, "rows": list_of(&object(&members))}));
        Self { schema, text, rows }
    }

    fn job(&self, split: bool, opinions: usize) -> Conversation {
        let asked = Preparation::new(Target::OpenAi).context(&self.text);
        let job = Job::new(if split { asked.split(110) } else { asked }).model("m");
        let job = (1..opinions).fold(job, |job, _| job.opinion(Opinion::new()));
        Conversation::new(&Schema::new(&self.schema.to_string()).unwrap(), job).unwrap()
    }
}

/// What a request shows and asks.
struct Asked {
    source: String,
    /// The schema of a closing question.
    closing: Option<Value>,
    is_retry: bool,
}

impl Asked {
    fn of(request: &Request) -> Self {
        let body = json!({"request": parse(request.body())});
        let is_closing = body["request"]["messages"][0]["content"].as_str().unwrap().contains("overlapping parts");
        let closing = is_closing.then(|| body["request"]["response_format"]["json_schema"]["schema"].clone());
        Self {
            source: source_shown(&body).to_owned(),
            closing,
            is_retry: items(&body["request"]["messages"]).len() > 2,
        }
    }

    fn totals(&self) -> Vec<u64> {
        TOTALS.into_iter().filter(|total| self.source.contains(&total.to_string())).collect()
    }

    fn rows(&self, document: &Document) -> Vec<Value> {
        document.rows.iter().filter(|row| self.source.contains(row["item"].as_str().unwrap())).cloned().collect()
    }
}

/// It leaves all but the total open.
fn closing_answer(schema: &Value, total: Option<u64>) -> Value {
    let Some(properties) = schema["properties"].as_object() else { return Value::Null };
    let member = |name: &str| if name == "total" { json!(total) } else { closing_answer(&properties[name], None) };
    properties.keys().map(|name| (name.clone(), member(name))).collect()
}

/// `objects` says for the nth value whether the caller's check refuses its first row.
fn finished(
    mut conversation: Conversation,
    mut model: impl FnMut(&Request) -> Value,
    mut objects: impl FnMut() -> bool,
) -> Option<Value> {
    loop {
        match conversation.step().ok()? {
            Next::Send(request) => {
                conversation.receive(request.id(), Output::Response(&model(&request).to_string())).ok()?
            }
            Next::Check(check) if objects() => {
                check.settle(vec![Objection::new(vec![Step::Name("rows".into()), Step::Index(0)], "Look again.")])
            }
            Next::Check(check) => check.accept(),
            Next::Done(answer) => return Some(as_json(&answer)),
            Next::Wait => panic!("nothing is under way"),
        }
    }
}

fn as_json(answer: &Answer<'_>) -> Value {
    parse(&answer.to_json())
}

fn rivals_at<'r>(reply: &'r Value, start: &str) -> Vec<&'r Value> {
    let at = items(&reply["doubts"]).iter().filter(|doubt| doubt["pointer"].as_str().unwrap().starts_with(start));
    at.flat_map(|doubt| items(&doubt["rivals"])).map(|rival| &rival["value"]).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn answers_that_agree_raise_no_doubt(seed: u64, split: bool, opinions in 1..4_usize) {
        let mut dice = Rng::with_seed(seed);
        let (document, mut objections) = (Document::random(&mut dice), dice.usize(0..2));
        let model = |request: &Request| {
            let asked = Asked::of(request);
            let total = asked.totals().into_iter().find(|total| *total == TOTALS[2]);
            let is_garbled = !asked.is_retry && dice.u8(0..5) == 0;
            chat(&if is_garbled { "I see.".to_owned() } else { json!({"total": total, "rows": asked.rows(&document)}).to_string() }, "stop")
        };
        let objects = || std::mem::take(&mut objections) > 0;
        let reply = finished(document.job(split, opinions), model, objects).unwrap();
        prop_assert_eq!((&reply["value"], doubts(&reply)), (&json!({"total": TOTALS[2], "rows": document.rows}), Vec::new()));
    }

    #[test]
    fn what_any_reply_said_is_in_the_value_or_in_a_doubt(seed: u64, split: bool, opinions in 1..4_usize) {
        let mut dice = Rng::with_seed(seed);
        let (document, mut objections) = (Document::random(&mut dice), dice.usize(0..2));
        // For each opinion, the totals that it gave and whether a closing question has settled them.
        let (mut totals, mut settled, mut written) = (vec![HashSet::new(); opinions], vec![None; opinions], Vec::new());
        let model = |request: &Request| {
            let asked = Asked::of(request);
            let total = dice.choice(asked.totals()).filter(|_| dice.u8(0..4) > 0);
            if let Some(schema) = &asked.closing {
                settled[request.opinion()] = total.filter(|_| !schema["properties"]["total"].is_null());
                return chat(&closing_answer(schema, total).to_string(), "stop");
            }
            let mut rows = asked.rows(&document);
            rows.retain(|_| dice.u8(0..8) > 0);
            for row in rows.iter_mut().filter(|_| dice.u8(0..10) == 0) {
                row["n"] = json!(row["n"].as_u64().unwrap() + 1);
            }
            totals[request.opinion()].extend(total);
            written.extend(rows.iter().cloned());
            chat(&json!({"total": total, "rows": rows}).to_string(), "stop")
        };
        let Some(reply) = finished(document.job(split, opinions), model, || std::mem::take(&mut objections) > 0) else { return Ok(()) };

        for (given, settled) in totals.into_iter().zip(settled) {
            for total in settled.map_or(given, |total| HashSet::from([total])) {
                prop_assert!(reply["value"]["total"] == total || rivals_at(&reply, "/total").contains(&&json!(total)), "{} in {}", total, reply);
            }
        }
        let rows = items(&reply["value"]["rows"]);
        prop_assert!(rows.iter().all(|row| written.contains(row)), "a row that nobody wrote in {}", reply);
        for row in written.iter().filter(|row| document.rows.contains(row) && !rows.contains(row)) {
            let is_rival = rivals_at(&reply, "/rows").iter().any(|rival| rival["item"] == row["item"] || **rival == row["n"] || **rival == row["item"]);
            prop_assert!(is_rival, "{} in {}", row, reply);
        }
        for (index, _) in rows.iter().enumerate().filter(|(_, row)| !document.rows.contains(row)) {
            prop_assert!(doubts(&reply).iter().any(|doubt| doubt.starts_with(&format!("/rows/{index}/n "))), "row {} in {}", index, reply);
        }
    }

    #[test]
    fn a_run_that_is_broken_off_resumes_and_pays_for_no_reply_twice(seed: u64, split: bool, opinions in 1..4_usize) {
        let mut dice = Rng::with_seed(seed);
        let (document, file) = (Document::random(&mut dice), tempfile::NamedTempFile::new().unwrap());
        let answer = |request: &Request| {
            let asked = Asked::of(request);
            let total = asked.totals().pop();
            let value = asked.closing.as_ref().map_or(json!({"total": total, "rows": asked.rows(&document)}), |schema| closing_answer(schema, total));
            // The same request gets the same answer, be that cut off or garbled.
            match request.id().to_string().as_bytes()[0] {
                b'0' | b'1' if !asked.is_retry => chat("I see.", "stop"),
                b'2' if split && asked.closing.is_none() && asked.source.len() > 90 => chat(&value.to_string()[..9], "length"),
                _ => chat(&value.to_string(), "stop"),
            }
        };
        let expected = finished(document.job(split, opinions), answer, || false).map(|mut reply| reply["value"].take());

        let mut paid = HashMap::new();
        let resumed = 'runs: loop {
            let mut conversation = document.job(split, opinions).journal(Journal::open(&file).unwrap());
            loop {
                let request = match conversation.step() {
                    Ok(Next::Send(request)) => request,
                    Ok(Next::Check(check)) => { check.accept(); continue }
                    Ok(Next::Done(answer)) => break 'runs Some(as_json(&answer)["value"].take()),
                    Ok(Next::Wait) => panic!("nothing is under way"),
                    Err(_) => break 'runs None,
                };
                let reply = match dice.u8(0..12) {
                    // A signal ends the process, perhaps in the middle of a line.
                    0 => continue 'runs,
                    1 => {
                        let torn = format!(r#"{{"journal":1,"id":"{}","response":{{"choi"#, request.id());
                        std::fs::write(&file, std::fs::read_to_string(&file).unwrap() + "\n" + &torn[..dice.usize(1..torn.len())]).unwrap();
                        continue 'runs;
                    }
                    2 => json!({"error": {"message": "Overloaded", "code": 529}}),
                    3 => chat(r#"{"total": 90"#, "error"),
                    _ => {
                        *paid.entry(request.id()).or_insert(0) += 1;
                        answer(&request)
                    }
                };
                if conversation.receive(request.id(), Output::Response(&reply.to_string())).is_err() {
                    continue 'runs;
                }
            }
        };
        prop_assert_eq!(resumed, expected);
        prop_assert!(paid.values().all(|times| *times == 1), "{:?}", paid);
    }
}
