//! The engine without the network, from a schema that is known to the JSON of the reply: each operation at the usual size, and at ten times that.
#![allow(clippy::unwrap_used, missing_docs)]

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use fillplan::{
    Labelled, Learner, Lessons, OpinionReply, Output, PieceReply, Preparation, Profile, Reply, Schema, Scorer, Target,
    Validation,
};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An object of `count` invoices, and its schema.
fn invoices(count: usize) -> (Value, Value) {
    let invoice: Value = serde_json::from_str(include_str!("../tests/cases/invoice.json")).unwrap();
    let copies = |member: &str| Value::from_iter((0..count).map(|n| (format!("invoice{n}"), invoice[member].clone())));
    (
        json!({"type": "object", "properties": copies("schema"), "$defs": invoice["schema"].get("$defs").unwrap_or(&json!({}))}),
        copies("value"),
    )
}

/// Rows of a string, a number and a date, and about 3 KB of context for each.
fn grounding(row_count: usize, present: bool) -> Value {
    let filler = "The parties met on 3 May 1999 and agreed, after 12 hours, on a price of 1,250.75. ".repeat(36);
    let (mut context, mut rows) = (String::new(), Vec::new());
    for n in 0..row_count {
        let (year, shift) = (2000 + n, if present { 0 } else { 5000 });
        context += &format!("{filler}Mill no. {n} paid {n}.25 on 5 March {year}. ");
        let (n, year) = (n + shift, year + if present { 0 } else { 4000 });
        rows.push(json!({"name": format!("mill no. {n}"), "paid": n as f64 + 0.25, "on": format!("{year}-03-05")}));
    }
    let row =
        json!({"name": {"type": "string"}, "paid": {"type": "number"}, "on": {"type": "string", "format": "date"}});
    json!({"schema": {"items": {"properties": row}}, "output": json!(rows).to_string(), "context": context})
}

/// A table of 100 bytes a row, in which each quantity and price recurs many times.
fn table(row_count: usize) -> Value {
    let row = |n: usize| json!({"item": format!("brass hinge, model {n:05}"), "quantity": 1 + n % 12, "price": 4.5 + (n % 7) as f64});
    let rows: Vec<_> = (0..row_count).map(row).collect();
    let line = |row: &Value| {
        format!(
            "{:<75}{:>12}{:>12}\n",
            row["item"].as_str().unwrap(),
            row["quantity"].to_string(),
            row["price"].to_string()
        )
    };
    let cells = json!({"item": {"type": "string"}, "quantity": {"type": "integer"}, "price": {"type": "number"}});
    json!({"schema": {"items": {"properties": cells}}, "output": json!(rows).to_string(), "context": rows.iter().map(line).collect::<String>()})
}

fn schema_of(request: &Value) -> Schema {
    request.get("schema").map_or_else(Schema::any, |schema| Schema::new(&schema.to_string()).unwrap())
}

/// The work of a request to /validate, ready to be repeated.
fn validation(request: &Value) -> impl Fn() -> String + use<> {
    let schema = schema_of(request);
    let mut options = Validation::new();
    if let Some(source) = request["context"].as_str() {
        options = options.context(source.to_owned());
    }
    if let Some(target) = request["target"].as_str() {
        options = options.target(target.parse().unwrap());
    }
    if request["lessons"].is_object() {
        options = options.lessons(&Lessons::from_json(&request["lessons"].to_string()).unwrap()).threshold(0.5);
    }
    let text = request["output"].as_str().map(str::to_owned);
    let listed = |member: &str| request[member].as_array().into_iter().flatten().cloned().collect::<Vec<_>>();
    let reply = |item: &Value| Reply::text(item["output"].as_str().unwrap().to_owned());
    let range = |piece: &Value| piece["start"].as_u64().unwrap() as usize..piece["end"].as_u64().unwrap() as usize;
    let pieces: Vec<_> = listed("pieces").iter().map(|piece| PieceReply::new(range(piece), reply(piece))).collect();
    let answers: Vec<_> = listed("answers").iter().map(|answer| OpinionReply::whole(reply(answer))).collect();
    move || {
        let output = match &text {
            Some(text) => Output::Text(text),
            None if answers.is_empty() => Output::Pieces(&pieces),
            None => Output::Answers(&answers),
        };
        schema.validate(output, &options).unwrap().to_json()
    }
}

fn operations(criterion: &mut Criterion) {
    for size in [1, 10] {
        let (schema, value) = invoices(size);
        let broken = value.to_string().replace('"', "'");
        for (name, request) in [
            ("validate", json!({"schema": schema, "output": format!("Here it is:\n```json\n{value}\n```")})),
            ("recover", json!({"output": broken})),
        ] {
            let work = validation(&request);
            criterion.bench_function(&format!("{name}/{size}x"), |bencher| bencher.iter(&work));
        }
        criterion.bench_function(&format!("compile/{size}x"), |bencher| {
            let unseen = || Schema::new(&schema.to_string()).unwrap();
            bencher.iter_batched_ref(
                unseen,
                |schema| schema.compile(Profile::Strict).unwrap(),
                BatchSize::PerIteration,
            );
        });
    }
}

fn ground(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ground");
    group.sample_size(10);
    for row_count in [1000, 10_000] {
        let work = validation(&table(row_count));
        assert!(work().contains("\"doubts\":[]"));
        group.bench_function(format!("rows/{row_count}"), |bencher| bencher.iter(&work));
    }
    for (name, present) in [("found", true), ("missing", false)] {
        for (size, row_count) in [("100KB", 34), ("1MB", 334), ("7MB", 2338)] {
            let work = validation(&grounding(row_count, present));
            assert_eq!(work().contains("\"normalized\""), present);
            group.bench_function(format!("{name}/{size}"), |bencher| bencher.iter(&work));
        }
    }
}

fn prepare(criterion: &mut Criterion) {
    let schema = schema_of(&json!({"schema": invoices(1).0}));
    let context = &grounding(1, true)["context"].as_str().unwrap().to_owned()[..2048];
    for (name, target) in [("openai", Target::OpenAi), ("llama.cpp", Target::LlamaCpp)] {
        let asked = Preparation::new(target).context(context);
        criterion.bench_function(&format!("prepare/{name}"), |bencher| {
            bencher.iter(|| schema.prepare(&asked).unwrap().to_json())
        });
    }
}

fn entry(n: usize) -> Value {
    json!({"item": format!("lot L{n}"), "quantity": 1 + n % 12, "amount": n as f64 + 0.25})
}

fn entries() -> Value {
    json!({"type": "array", "items": {"properties": {"item": {"type": "string"}, "quantity": {"type": "integer"}, "amount": {"type": "number"}}}})
}

/// One account's ledger is cut into pieces of 8,000 characters, and their right answers are joined.
fn long_source(criterion: &mut Criterion) {
    const ROW_BYTES: usize = 72;
    let mut group = criterion.benchmark_group("long");
    group.sample_size(10);
    let request = json!({"schema": {"type": "array", "items": {"properties": {"account": {"type": "string"}, "rows": entries()}}}});
    for row_count in [1500, 15_000] {
        let line = |n: usize| format!("{:<71}\n", format!("lot L{n}  |  {}  |  {n}.25", 1 + n % 12));
        let context: String =
            [format!("{:<71}\n", "Account Oakwood")].into_iter().chain((1..=row_count).map(line)).collect();
        let (schema, asked) = (schema_of(&request), Preparation::new(Target::OpenAi).context(&context).split(8000));
        let mut pieces = Vec::new();
        for span in schema.prepare(&asked).unwrap().pieces().iter().map(|piece| piece.span().bytes()) {
            let rows: Value = ((span.start / ROW_BYTES).max(1)..span.end / ROW_BYTES).map(entry).collect();
            let output = json!([{"account": (span.start == 0).then_some("Oakwood"), "rows": rows}]);
            pieces.push(json!({"start": span.start, "end": span.end, "output": output.to_string()}));
        }
        let join = validation(&json!({"schema": request["schema"], "context": context, "pieces": pieces}));
        assert_eq!(join().matches("\"/0/rows/").count(), 3 * row_count);
        group.bench_function(format!("prepare/{row_count}"), |bencher| {
            bencher.iter(|| schema.prepare(&asked).unwrap().to_json())
        });
        group.bench_function(format!("join/{row_count}"), |bencher| bencher.iter(&join));
    }
}

/// The rows in an order of their own, with another quantity in every tenth.
fn flawed(row_count: usize, seed: usize) -> Value {
    let mut rows: Vec<_> = (0..row_count).map(entry).collect();
    for row in rows.iter_mut().skip(seed).step_by(10) {
        row["quantity"] = 99.into();
    }
    fastrand::Rng::with_seed(seed as u64).shuffle(&mut rows);
    rows.into()
}

fn vote_and_score(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("evidence");
    group.sample_size(10);
    let scored = |documents: &[String]| {
        let mut scorer = Scorer::new(&Schema::any()).unwrap();
        for document in documents {
            scorer.add(&Labelled::from_json(document).unwrap()).unwrap();
        }
        scorer.score().unwrap().totals.tally.wrong
    };
    for row_count in [2500, 25_000] {
        let answers = [0, 1, 2].map(|seed| json!({"output": flawed(row_count, seed).to_string()}));
        let vote = validation(&json!({"schema": entries(), "answers": answers}));
        assert_eq!(vote().matches("disputed").count(), 3 * row_count / 10);
        group.bench_function(format!("vote/{row_count}"), |bencher| bencher.iter(&vote));

        let table =
            [json!({"label": (0..row_count).map(entry).collect::<Value>(), "value": flawed(row_count, 1)}).to_string()];
        assert_eq!(scored(&table), row_count / 10);
        group.bench_function(format!("score/rows/{row_count}"), |bencher| bencher.iter(|| scored(&table)));
    }
    for count in [1000, 10_000] {
        let documents =
            vec![json!({"label": (0..10).map(entry).collect::<Value>(), "value": flawed(10, 1)}).to_string(); count];
        assert_eq!(scored(&documents), count);
        group.bench_function(format!("score/documents/{count}"), |bencher| bencher.iter(|| scored(&documents)));
    }
}

/// A receipt of four fields and five rows. Of its two answers, the first takes the net amount for the total now and then.
fn receipt(n: usize) -> Value {
    let rows: Vec<_> = (n..n + 5).map(entry).collect();
    let lines: String = rows
        .iter()
        .map(|row| {
            format!(
                "{:<20}{:>6}{:>12}\n",
                row["item"].as_str().unwrap(),
                row["quantity"].to_string(),
                row["amount"].to_string()
            )
        })
        .collect();
    let context = format!(
        "Mill {}\n{} Oak Lane, Harlow\n5 March 2031\n\n{lines}\nNet {}.50\nTotal {}.75\n",
        n % 90,
        n % 70,
        7 * n,
        8 * n
    );
    let answer = |total: f64| json!({"shop": format!("Mill {}", n % 90), "address": format!("{} Oak Lane, Harlow", n % 70), "on": "2031-03-05", "total": total, "rows": rows});
    let (label, text) = (answer(8.0 * n as f64 + 0.75), json!({"type": "string"}));
    let first = if n.is_multiple_of(7) { answer(7.0 * n as f64 + 0.5) } else { label.clone() };
    let schema = json!({"properties": {"shop": text, "address": text, "on": {"type": "string", "format": "date"}, "total": {"type": "number"}, "rows": entries()}});
    json!({"schema": schema, "context": context, "answers": [{"output": first.to_string()}, {"output": label.to_string()}], "label": label})
}

fn lessons(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("lessons");
    group.sample_size(10);
    let schema = schema_of(&receipt(0));
    let labelled = |n: usize| {
        let (mut request, mut result) =
            (receipt(n), serde_json::from_str::<Value>(&validation(&receipt(n))()).unwrap());
        (result["label"], result["context"]) = (request["label"].take(), request["context"].take());
        result.to_string()
    };
    let learned = |documents: &[String]| {
        let mut learner = Learner::new(&schema).unwrap();
        documents.iter().for_each(|document| learner.add(&Labelled::from_json(document).unwrap()).unwrap());
        learner.learn(0.99).unwrap().lessons
    };
    let documents: Vec<_> = (1..=10_000).map(labelled).collect();
    for count in [1000, 10_000] {
        group.bench_function(format!("learn/{count}"), |bencher| bencher.iter(|| learned(&documents[..count])));
    }
    let lessons: Value = serde_json::from_str(&learned(&documents[..1000]).to_json()).unwrap();
    let mut alone = receipt(20_001);
    (alone["output"], alone["answers"]) = (alone["label"].to_string().into(), Value::Null);
    for (name, mut request) in [("one answer", alone), ("agreeing", receipt(20_001)), ("disputed", receipt(21_000))] {
        for (with, lessons) in [("without", Value::Null), ("with", lessons.clone())] {
            request["lessons"] = lessons;
            let work = validation(&request);
            group.bench_function(format!("{name}/{with}"), |bencher| bencher.iter(&work));
        }
    }
}

criterion_group!(benches, lessons, operations, prepare, ground, long_source, vote_and_score);
criterion_main!(benches);
