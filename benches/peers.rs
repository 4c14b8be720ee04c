//! Recovery without a schema, beside two repair libraries, on the same texts. The `python3` on the
//! path needs the packages of `requirements.txt`.
#![allow(clippy::unwrap_used, missing_docs)]

use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use fillplan::{Schema, Validation};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The quickest of a second's rounds, in microseconds. `time_json_repair.py` measures the same way.
fn micros(work: impl Fn()) -> f64 {
    const ROUND: u32 = 10;
    let (started, mut best) = (Instant::now(), Duration::MAX);
    while started.elapsed() < Duration::from_secs(1) {
        let round = Instant::now();
        (0..ROUND).for_each(|_| work());
        best = best.min(round.elapsed() / ROUND);
    }
    best.as_secs_f64() * 1e6
}

fn main() {
    let invoice: Value = serde_json::from_str(include_str!("../tests/cases/invoice.json")).unwrap();
    let (one, ten) = (&invoice["value"], &json!(vec![&invoice["value"]; 10]));
    println!("{:<26}{:>10}{:>16}{:>14}", "µs a text", "fillplan", "jsonrepair-rs", "json_repair");
    for (name, value, text) in [
        ("fenced", one, format!("```json\n{one:#}\n```")),
        ("single quotes", one, one.to_string().replace('"', "'")),
        ("single quotes, ten times", ten, ten.to_string().replace('"', "'")),
    ] {
        let recover = || Schema::any().validate(&text, &Validation::new()).unwrap().to_json();
        let read = |json: &str| serde_json::from_str::<Value>(json).unwrap();
        let python = Command::new("python3").args(["benches/time_json_repair.py", &text]).output().unwrap();
        assert!(python.status.success(), "{}", String::from_utf8_lossy(&python.stderr));
        let python = read(str::from_utf8(&python.stdout).unwrap());
        // A time counts only with the right value.
        assert_eq!(&read(&recover())["value"], value);
        assert_eq!(&read(&jsonrepair_rs::jsonrepair(&text).unwrap()), value);
        assert_eq!(&python["value"], value);
        let ours = micros(|| _ = black_box(recover()));
        let theirs = micros(|| _ = black_box(jsonrepair_rs::jsonrepair(&text)));
        println!("{name:<26}{ours:>10.1}{theirs:>16.1}{:>14.1}", python["micros"].as_f64().unwrap());
    }
}
