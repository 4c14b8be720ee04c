//! The engine without the network: each operation at the usual size, and at ten times that.
#![allow(clippy::unwrap_used, missing_docs)]

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use fillplan::{Engine, Reply};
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

fn succeeded(reply: Reply) -> Reply {
    assert!(reply.is_success(), "{:.300}", reply.json());
    reply
}

fn operations(criterion: &mut Criterion) {
    let engine = Engine::new();
    for size in [1, 10] {
        let (mut schema, value) = invoices(size);
        let broken = value.to_string().replace('"', "'");
        for (name, request) in [
            ("validate", json!({"schema": schema, "output": format!("Here it is:\n```json\n{value}\n```")})),
            ("recover", json!({"output": broken})),
        ] {
            let request = request.to_string();
            criterion.bench_function(&format!("{name}/{size}x"), |bencher| {
                bencher.iter(|| succeeded(engine.validate(request.as_bytes())));
            });
        }
        let mut revision = 0u64;
        let mut unseen = || {
            revision += 1;
            schema["title"] = revision.to_string().into();
            json!({"schema": schema}).to_string()
        };
        criterion.bench_function(&format!("compile/{size}x"), |bencher| {
            bencher.iter_batched_ref(
                &mut unseen,
                |request| succeeded(engine.compile(request.as_bytes())),
                BatchSize::PerIteration,
            );
        });
    }
}

fn ground(criterion: &mut Criterion) {
    let engine = Engine::new();
    let mut group = criterion.benchmark_group("ground");
    group.sample_size(10);
    for row_count in [1000, 10_000] {
        let request = table(row_count).to_string();
        assert!(engine.validate(request.as_bytes()).json().contains("\"warnings\":[]"));
        group.bench_function(format!("rows/{row_count}"), |bencher| {
            bencher.iter(|| succeeded(engine.validate(request.as_bytes())))
        });
    }
    for (name, present) in [("found", true), ("missing", false)] {
        for (size, row_count) in [("100KB", 34), ("1MB", 334), ("7MB", 2338)] {
            let request = grounding(row_count, present).to_string();
            assert_eq!(engine.validate(request.as_bytes()).json().contains("\"normalized\""), present);
            group.bench_function(format!("{name}/{size}"), |bencher| {
                bencher.iter(|| succeeded(engine.validate(request.as_bytes())));
            });
        }
    }
}

/// Both routes get the same known schema and 2 KB of source, and /validate the answer too.
fn prepare(criterion: &mut Criterion) {
    let (engine, (schema, value)) = (Engine::new(), invoices(1));
    let context = &grounding(1, true)["context"].as_str().unwrap().to_owned()[..2048];
    for target in ["openai", "llama.cpp"] {
        let mut request = json!({"schema": schema, "context": context, "target": target});
        let body = request.to_string();
        criterion.bench_function(&format!("prepare/{target}"), |bencher| {
            bencher.iter(|| succeeded(engine.prepare(body.as_bytes())))
        });
        request["output"] = value.to_string().into();
        let body = request.to_string();
        criterion.bench_function(&format!("prepare/{target}/validate"), |bencher| {
            bencher.iter(|| succeeded(engine.validate(body.as_bytes())));
        });
    }
}

/// A ledger with a row in every 200 bytes is cut into pieces of 8,000 characters, and their right answers are joined.
fn long_source(criterion: &mut Criterion) {
    const ROW_BYTES: usize = 200;
    let engine = Engine::new();
    let mut group = criterion.benchmark_group("long");
    group.sample_size(10);
    let schema = json!({"items": {"properties": {"item": {"type": "string"}, "amount": {"type": "number"}}}});
    for (size, row_count) in [("500KB", 2500), ("5MB", 25_000)] {
        let line = |n: usize| format!("{:<199}\n", format!("We paid {n}.25 for lot L{n}, {}", "as agreed ".repeat(15)));
        let context: String = (0..row_count).map(line).collect();
        let asked =
            json!({"schema": schema, "context": context, "target": "vllm", "grounding": "report", "split": 8000})
                .to_string();
        let prepared: Value = serde_json::from_str(engine.prepare(asked.as_bytes()).json()).unwrap();
        let answer = |piece: &Value| {
            let [start, end] = ["start", "end"].map(|edge| piece[edge].as_u64().unwrap() as usize);
            let row = |n| json!({"item": format!("lot L{n}"), "amount": n as f64 + 0.25});
            json!({"start": start, "end": end, "output": Value::from_iter((start / ROW_BYTES..end / ROW_BYTES).map(row)).to_string()})
        };
        let pieces: Vec<_> = prepared["pieces"].as_array().unwrap().iter().map(answer).collect();
        let answers = json!({"schema": schema, "context": context, "pieces": pieces}).to_string();
        assert_eq!(succeeded(engine.validate(answers.as_bytes())).json().matches("/item").count(), row_count);
        group.bench_function(format!("prepare/{size}"), |bencher| {
            bencher.iter(|| succeeded(engine.prepare(asked.as_bytes())))
        });
        group.bench_function(format!("join/{size}"), |bencher| {
            bencher.iter(|| succeeded(engine.validate(answers.as_bytes())))
        });
    }
}

criterion_group!(benches, operations, prepare, ground, long_source);
criterion_main!(benches);
