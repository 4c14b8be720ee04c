//! The conversation: as POST /fill, and as the crate's `Conversation` with a journal.

use fillplan::{
    Code, Conversation, ErrorKind, Job, Journal, Next, Objection, Opinion, Output, Preparation, Schema, Step, Target,
};
use serde_json::{Value, json};

use crate::support::*;

const TEXT: &str = "Invoice from Harlow Paper. Net 1,070.42, total 1,284.50";
const RIGHT: &str = r#"{"supplier": "Harlow Paper", "total": 1284.5}"#;

fn invoice() -> Value {
    json!({"type": "object", "properties": {"supplier": {"type": "string"}, "total": {"type": "number"}}, "required": ["supplier", "total"]})
}

fn job(members: &Value) -> Value {
    let mut job = json!({"schema": invoice(), "context": TEXT, "target": "openai", "replies": []});
    job.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    job
}

fn turns(wanted: &Value) -> &[Value] {
    items(&wanted["request"]["messages"])
}

fn lots_in(text: &str) -> Value {
    let rows = text
        .lines()
        .filter_map(|line| line.split_once(" costs "))
        .map(|(lot, price)| json!({"lot": lot, "price": parse(price)}));
    json!({"rows": rows.collect::<Vec<_>>()})
}

fn lots(split: usize) -> Value {
    let row = json!({"type": "object", "properties": {"lot": {"type": "string"}, "price": {"type": "integer"}}, "required": ["lot", "price"]});
    let context: String = (0..200).map(|n| format!("lot{n} costs {}\n", 1000 + n)).collect();
    job(
        &json!({"schema": {"type": "object", "properties": {"rows": {"type": "array", "items": row}}}, "context": context, "split": split}),
    )
}

#[test]
fn a_refused_answer_is_asked_for_again_until_retries_run_out() {
    let model = |wanted: &Value| chat(if turns(wanted).len() > 4 { RIGHT } else { "I see." }, "stop");
    let (reply, rounds) = converse(&mut job(&json!({})), model);
    assert_eq!(
        (&reply["value"], &reply["usage"], rounds),
        (&parse(RIGHT), &json!({"input": 300, "output": 30}), vec![1, 1, 1])
    );
    let (reply, _) = converse(&mut job(&json!({"retries": 1})), model);
    assert_eq!((refusal(&reply).0, &reply["error"]["usage"]["input"]), ("no_json", &json!(200)));
}

#[test]
fn a_job_that_was_taken_with_the_empty_schema_ends_with_its_value() {
    for opinions in [1, 2] {
        let (reply, _) =
            converse(&mut job(&json!({"schema": {}, "target": "vllm", "opinions": opinions})), |_| chat(RIGHT, "stop"));
        assert_eq!(reply["value"], parse(RIGHT), "{reply}");
    }
}

#[test]
fn all_bad_pieces_are_asked_again_in_one_round_and_replies_count_in_any_order() {
    let mut job = lots(600);
    let (reply, rounds) = converse(&mut job, |wanted| {
        chat(&if turns(wanted).len() > 2 { lots_in(source_shown(wanted)).to_string() } else { "Sorry?".into() }, "stop")
    });
    assert_eq!(reply["value"], lots_in(job["context"].as_str().unwrap()));
    assert!(rounds.len() == 2 && rounds[0] == rounds[1] && rounds[0] > 5, "{rounds:?}");
    job["replies"].as_array_mut().unwrap().reverse();
    assert_eq!(fill(&job), reply);
    let lost = job["replies"].as_array_mut().unwrap().remove(0);
    assert_eq!(each(&fill(&job)["requests"], "id"), [lost["id"].as_str().unwrap()]);
}

#[test]
fn a_piece_that_is_cut_off_is_halved_and_one_that_stays_cut_off_is_refused() {
    let cut_past = |most| {
        move |wanted: &Value| {
            let answer = lots_in(source_shown(wanted));
            if items(&answer["rows"]).len() > most {
                chat(&answer.to_string()[..30], "length")
            } else {
                chat(&answer.to_string(), "stop")
            }
        }
    };
    assert_eq!(items(&converse(&mut lots(1200), cut_past(40)).0["value"]["rows"]).len(), 200);
    let (reply, rounds) = converse(&mut lots(1200), cut_past(1));
    assert_eq!(
        (refusal(&reply).0, &reply["error"]["detail"][0]["loc"][0], rounds.len()),
        ("truncated_output", &json!("pieces"), 4)
    );
}

#[test]
fn a_closing_question_settles_what_the_pieces_dispute() {
    let padding = "The parties will act in good faith.\n".repeat(40);
    let context = format!("Harlow Paper. Page total 10\n{padding}Page total 10\n{padding}Total due 40\n");
    let model = |wanted: &Value| {
        let total = [("Total due 40", 40), ("Page total 10", 10)]
            .into_iter()
            .find(|(words, _)| source_shown(wanted).contains(words))
            .map(|(_, total)| total);
        let mut answer = json!({"total": total});
        if wanted["request"]["response_format"].to_string().contains("supplier") {
            answer["supplier"] = json!(source_shown(wanted).contains("Harlow").then_some("Harlow Paper"));
        }
        chat(&answer.to_string(), "stop")
    };
    let (reply, rounds) = converse(&mut job(&json!({"context": context, "split": 1000})), model);
    assert_eq!(
        (&reply["value"], &reply["warnings"], rounds[1]),
        (&json!({"supplier": "Harlow Paper", "total": 40}), &json!([]), 1)
    );
}

#[test]
fn opinions_are_asked_at_once_and_vote() {
    let mut job = job(&json!({"opinions": [{}, {"target": "vllm"}]}));
    let (reply, rounds) = converse(&mut job, |wanted| {
        chat(&RIGHT.replace("1284.5", if wanted["opinion"] == 0 { "1070.42" } else { "1284.5" }), "stop")
    });
    assert_eq!((&reply["value"], rounds, &reply["usage"]["input"]), (&parse(RIGHT), vec![3], &json!(300)));
    assert_eq!(
        reply["doubts"],
        json!([{"pointer": "/total", "doubt": 0.333, "reasons": ["disputed"], "rivals": [{"value": 1070.42, "answers": [0], "start": 31, "end": 39}]}])
    );
}

#[test]
fn a_passing_failure_is_asked_again_under_its_id_until_the_retries_are_spent() {
    let id = fill(&job(&json!({})))["requests"][0]["id"].take();
    let failed = json!({"id": id, "response": {"error": {"message": "Rate limit"}}});
    assert_eq!(fill(&job(&json!({"replies": [failed, failed]})))["requests"][0]["id"], id);
    let reply = fill(&job(&json!({"replies": [failed, failed, failed]})));
    assert_eq!(
        (refusal(&reply).1, &reply["error"]["detail"][0]["loc"]),
        ("provider_error", &json!(["replies", 2, "response"]))
    );
    assert_eq!(fill(&job(&json!({"replies": [failed, {"id": id, "output": RIGHT}]})))["value"], parse(RIGHT));
}

#[test]
fn a_bad_job_is_refused_before_any_request_with_the_member_at_fault() {
    for (members, code, loc) in [
        (json!({"context": " "}), "missing_member", json!(["context"])),
        (json!({"contxt": "a"}), "unknown_member", json!(["contxt"])),
        (json!({"opinions": 0}), "invalid_member", json!(["opinions"])),
        (json!({"opinions": 17}), "too_many_answers", json!(["opinions"])),
        (json!({"opinions": [{"target": "gpt"}]}), "invalid_member", json!(["opinions", 0, "target"])),
        (json!({"retries": -1}), "invalid_member", json!(["retries"])),
        (json!({"replies": [{"id": 7, "output": ""}]}), "invalid_member", json!(["replies", 0, "id"])),
        (json!({"replies": [{"id": "a"}]}), "invalid_member", json!(["replies", 0])),
        (json!({"context": " ", "instructions": "Totals include tax."}), "invalid_member", json!(["context"])),
        (
            json!({"schema": {"items": {"properties": {"item": {}, "n": {}}}}, "opinions": 2, "context": "oak 2\n".repeat(60_000)}),
            "job_too_large",
            json!(["context"]),
        ),
        (json!({"schema": {"type": "object", "requried": ["a"]}}), "misspelt_keyword", json!(["schema", "requried"])),
    ] {
        let reply = fill(&job(&members));
        assert_eq!((refusal(&reply).1, &reply["error"]["detail"][0]["loc"]), (code, &loc));
    }
}

fn conversation(job: impl FnOnce(Job<'static>) -> Job<'static>) -> Conversation {
    Conversation::new(
        &Schema::new(&invoice().to_string()).unwrap(),
        job(Job::new(Preparation::new(Target::OpenAi).context(TEXT))),
    )
    .unwrap()
}

/// The value, and how many requests were sent for it.
fn finish(mut conversation: Conversation, reply: &str) -> (String, usize) {
    let mut sent = 0;
    loop {
        match conversation.step().unwrap() {
            Next::Send(request) => {
                sent += 1;
                conversation.receive(request.id(), Output::Response(&format!("{:#}", chat(reply, "stop")))).unwrap();
            }
            Next::Check(check) => check.accept(),
            Next::Done(answer) => return (answer.value().to_string(), sent),
            Next::Wait => panic!("nothing is under way"),
        }
    }
}

#[test]
fn the_callers_objection_goes_to_the_model_and_the_error_lists_each_attempt() {
    let mut conversation = conversation(|job| job.retries(1));
    let Next::Send(first) = conversation.step().unwrap() else { panic!() };
    assert!(matches!(conversation.step().unwrap(), Next::Wait));
    conversation.receive(first.id(), RIGHT).unwrap();
    let Next::Check(check) = conversation.step().unwrap() else { panic!() };
    check.settle(vec![Objection::new(vec![Step::Name("total".into())], "Give the net.")]);
    let Next::Send(second) = conversation.step().unwrap() else { panic!() };
    assert!(second.body().contains("Give the net.") && conversation.receive(first.id(), RIGHT).is_err());
    conversation.receive(second.id(), "No.").unwrap();
    let kinds: Vec<_> = conversation.step().unwrap_err().attempts().iter().map(fillplan::Error::kind).collect();
    assert_eq!(kinds, [ErrorKind::SchemaViolation, ErrorKind::NoJson]);
}

#[test]
fn a_journal_outlasts_a_torn_line_and_serves_only_the_same_model() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let with = |job: fn(Job<'static>) -> Job<'static>| {
        finish(conversation(job).journal(Journal::open(&file).unwrap()), RIGHT).1
    };
    assert_eq!([with(|job| job.model("a")), with(|job| job.model("a"))], [1, 0]);
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap() + r#"{"journal":1,"id":"0"#).unwrap();
    assert_eq!(
        [with(|job| job.model("b")), with(|job| job.model("b")), with(|job| job.model("a").opinion(Opinion::new()))],
        [1, 0, 1]
    );
}

#[test]
fn a_file_that_is_no_journal_is_refused_and_left_alone() {
    for text in ["Dear Ida,\n", "{\"id\": \"a\", \"value\": 1}\n", "{\"journal\": 2}\n"] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        assert_eq!(Journal::open(&file).unwrap_err().problems()[0].code(), Code::InvalidJournal);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
    }
}

/// A release that words a request otherwise asks anew, but it must still read the file.
#[test]
fn a_stored_journal_of_format_1_opens_whole() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::copy(project_path("tests/stored/journal-1.jsonl"), &file).unwrap();
    assert_eq!(Journal::open(&file).unwrap().unused(), 2);
}

#[test]
fn an_opinion_that_fails_on_one_piece_still_disputes_with_the_others() {
    let mut job = lots(600);
    job["opinions"] = json!(2);
    let (reply, _) = converse(&mut job, |wanted| {
        let shown = source_shown(wanted);
        match wanted["opinion"].as_u64() {
            Some(1) if shown.contains("lot199") => chat("Sorry", "stop"),
            Some(1) => chat(&lots_in(&shown.replace("lot3 costs 1003", "lot3 costs 7")).to_string(), "stop"),
            _ => chat(&lots_in(shown).to_string(), "stop"),
        }
    });
    assert_eq!((doubts(&reply), &reply["voters"]), (vec!["/rows/3/price disputed".to_owned()], &json!([0])));
}
