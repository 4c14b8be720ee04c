//! The API's results as the JSON that the routes send.

use super::document::write_area;
use crate::api::{Error, Prepared};
use crate::base::document::{PageBox, Pages};
use crate::base::json::{Json, ObjectWriter, write_list, write_string};
use crate::base::problem::{Problem, Refusal};
use crate::base::repair::{Repair, RepairPlace};
use crate::base::span::{Offsets, Span};
use crate::evidence::lessons::Learned;
use crate::evidence::score::{Accuracy, Estimate, Mistake, Score};
use crate::grounding::Grounded;
use crate::reply::check::{Answer, Call, Callee, Doubt, Reason, RepairSource, Rival, Witness, retry};
use crate::reply::providers::Usage;

fn object(capacity: usize, write: impl FnOnce(&mut ObjectWriter<'_>)) -> String {
    let mut out = String::with_capacity(capacity);
    write(&mut ObjectWriter::new(&mut out));
    out
}

fn write_objects<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut ObjectWriter<'_>, T),
) {
    write_list(out, items, |out, item| write(&mut ObjectWriter::new(out), item));
}

fn write_numbers(out: &mut String, numbers: &[usize]) {
    write_list(out, numbers, |out, number| out.push_str(itoa::Buffer::new().format(*number)));
}

fn write_strings(out: &mut String, texts: &[String]) {
    write_list(out, texts, |out, text| write_string(out, text));
}

/// How a place in the source is written.
#[derive(Clone, Copy)]
struct Places<'p> {
    unit: Offsets,
    pages: Option<&'p Pages>,
}

fn write_span(object: &mut ObjectWriter<'_>, span: Span, places: Places<'_>) {
    let range = span.counted_in(places.unit);
    object.number("start", range.start);
    object.number("end", range.end);
    if let Some(pages) = places.pages {
        write_objects(object.member("boxes"), pages.boxes(&span.bytes()), |object, PageBox { page, area }| {
            object.number("page", page);
            write_area(object.member("box"), area);
        });
    }
}

fn write_usage(body: &mut ObjectWriter<'_>, usage: Option<Usage>) {
    if let Some(usage) = usage {
        let mut object = ObjectWriter::new(body.member("usage"));
        object.number("input", usage.input);
        object.number("output", usage.output);
    }
}

impl Error {
    /// The body that a route would send.
    pub fn to_json(&self) -> String {
        object(0, |body| write_error(body.member("error"), &self.refusal, self.usage))
    }
}

fn write_error(out: &mut String, refusal: &Refusal, usage: Option<Usage>) {
    let mut error = ObjectWriter::new(out);
    error.string("type", refusal.kind.into());
    error.number("status", refusal.kind.status());
    Problem::write_all(error.member("detail"), &refusal.detail);
    if let Some(text) = &refusal.raw_text {
        error.string("raw_text", text);
    }
    if let Some(prompt) = retry::prompt(refusal) {
        error.string("retry_prompt", &prompt);
    }
    if let Some(guess) = &refusal.guess {
        error.value("guess", guess);
    }
    if let Some(partial) = &refusal.partial {
        error.value("partial", &partial.complete);
        error.value("so_far", &partial.so_far);
    }
    write_usage(&mut error, usage);
}

impl Prepared {
    /// The body that `POST /prepare` would send.
    pub fn to_json(&self) -> String {
        object(self.request().map_or(0, str::len) + 64, |body| {
            match self.request() {
                Some(request) => body.member("request").push_str(request),
                None => write_objects(body.member("pieces"), self.pieces(), |object, piece| {
                    write_span(object, piece.span(), Places { unit: self.offsets, pages: None });
                    object.member("request").push_str(piece.request());
                }),
            }
            Problem::write_all(body.member("warnings"), self.warnings());
        })
    }
}

impl Answer<'_> {
    /// The body that `POST /validate` would send.
    pub fn to_json(&self) -> String {
        object(self.origin.span.len() + 320, |body| {
            body.value("valid", &Json::Bool(self.is_valid()));
            write_answer(body, self);
        })
    }
}

fn write_answer(body: &mut ObjectWriter<'_>, answer: &Answer<'_>) {
    let places = Places { unit: answer.offsets, pages: answer.pages.as_deref() };
    match (&answer.calls, answer.verbatim()) {
        (Some(calls), _) => write_objects(body.member("calls"), calls, write_call),
        (None, Some(text)) => body.member("value").push_str(text),
        (None, None) => body.value("value", &answer.value),
    }
    if let Some(callee) = &answer.callee {
        write_callee(&mut ObjectWriter::new(body.member("call")), callee);
    }
    body.value("truncated", &Json::Bool(answer.truncated));
    write_objects(body.member("repairs"), answer.repairs.0.iter().enumerate(), |object, (index, repair)| {
        write_repair(object, repair, answer.repair_sources.get(index).copied().unwrap_or_default());
    });
    Problem::write_all(body.member("warnings"), answer.warnings());
    if let Some(grounded) = &answer.grounding {
        write_objects(body.member("grounding"), grounded, |object, grounded| write_grounded(object, grounded, places));
    }
    if let Some(listed) = &answer.confidence {
        write_objects(body.member("confidence"), listed, |object, confidence| {
            object.string("pointer", &confidence.pointer);
            object.member("probability").push_str(&serde_json::Value::from(confidence.probability).to_string());
        });
    }
    if let Some(doubts) = &answer.doubts {
        write_objects(body.member("doubts"), doubts, |object, doubt| write_doubt(object, doubt, places));
    }
    if let Some(pointers) = &answer.to_check {
        write_strings(body.member("to_check"), pointers);
    }
    if !answer.voters.is_empty() {
        write_numbers(body.member("voters"), &answer.voters);
    }
    write_usage(body, answer.usage);
}

fn write_callee(object: &mut ObjectWriter<'_>, callee: &Callee) {
    if let Some(id) = &callee.id {
        object.string("id", id);
    }
    object.string("name", &callee.name);
}

fn write_call(object: &mut ObjectWriter<'_>, call: &Call<'_>) {
    write_callee(object, &call.callee);
    match &call.outcome {
        Ok(answer) => write_answer(object, answer),
        Err(refusal) => write_error(object.member("error"), refusal, None),
    }
}

fn write_repair(object: &mut ObjectWriter<'_>, repair: &Repair, source: RepairSource) {
    object.string("kind", repair.kind.into());
    if let Some(answer) = source.answer {
        object.number("answer", answer);
    }
    if let Some(piece) = source.piece {
        object.number("piece", piece);
    }
    match &repair.place {
        RepairPlace::Text { .. } => {}
        RepairPlace::Located { position, count } => {
            position.write(object);
            if *count > 1 {
                object.number("count", *count);
            }
        }
        RepairPlace::Value(pointer) => object.string("pointer", pointer),
    }
}

fn write_grounded(object: &mut ObjectWriter<'_>, grounded: &Grounded, places: Places<'_>) {
    object.string("pointer", &grounded.loc.pointer());
    object.string("status", grounded.status().into());
    if let Some(span) = grounded.span() {
        write_span(object, span, places);
    }
    if let Some(page) = grounded.page {
        object.number("page", page);
    }
    if let Some(found) = grounded.found.as_ref().filter(|found| found.others > 0) {
        object.number("others", found.others);
    }
    if let Some(span) = grounded.near() {
        write_span(&mut ObjectWriter::new(object.member("near")), span, places);
    }
}

fn write_doubt(object: &mut ObjectWriter<'_>, doubt: &Doubt, places: Places<'_>) {
    object.string("pointer", &doubt.pointer);
    object.float("doubt", doubt.doubt);
    write_reasons(object, &doubt.reasons);
    if !doubt.rivals.is_empty() {
        write_objects(object.member("rivals"), &doubt.rivals, |object, rival| write_rival(object, rival, places));
    }
    if !doubt.passages.is_empty() {
        write_objects(object.member("passages"), &doubt.passages, |object, span| write_span(object, *span, places));
    }
    for (name, sentences) in [("rules", &doubt.rules), ("why", &doubt.why)] {
        if !sentences.is_empty() {
            write_strings(object.member(name), sentences);
        }
    }
    if doubt.is_absent {
        object.value("absent", &Json::Bool(true));
    }
}

fn write_reasons(object: &mut ObjectWriter<'_>, reasons: &[Reason]) {
    write_list(object.member("reasons"), reasons, |out, reason| write_string(out, reason.into()));
}

fn write_rival(object: &mut ObjectWriter<'_>, rival: &Rival, places: Places<'_>) {
    object.value("value", &rival.value);
    write_numbers(object.member("answers"), &rival.answers);
    match rival.witness {
        Witness::Answer => {}
        Witness::Piece(piece) => object.number("piece", piece),
        Witness::Attempt(attempt) => object.number("attempt", attempt),
        Witness::ClosingAnswer => object.value("closing", &Json::Bool(true)),
    }
    if let Some(span) = rival.span() {
        write_span(object, span, places);
    }
    if !rival.reasons.is_empty() {
        write_reasons(object, &rival.reasons);
    }
    if let Some(probability) = rival.probability {
        object.float("probability", probability);
    }
    if rival.is_refused {
        object.value("refused", &Json::Bool(true));
    }
}

impl Score {
    /// The body that `POST /score` would send.
    pub fn to_json(&self) -> String {
        object(0, |body| {
            write_figures(body, self);
            write_objects(body.member("mistakes"), &self.mistakes, write_mistake);
            write_review(body, self);
            if let Some(change) = &self.change {
                let mut object = ObjectWriter::new(body.member("change"));
                write_estimate(&mut object, change.accuracy);
                object.number("fixed", change.fixed);
                object.number("broken", change.broken);
            }
            Problem::write_all(body.member("warnings"), &self.warnings);
        })
    }
}

impl Learned {
    /// The body that `POST /learn` would send.
    pub fn to_json(&self) -> String {
        object(0, |body| {
            body.member("lessons").push_str(&self.lessons.to_json());
            body.float("threshold", self.lessons.0.threshold);
            write_figures(body, &self.score);
            write_review(body, &self.score);
            Problem::write_all(body.member("warnings"), &self.score.warnings);
        })
    }
}

fn write_figures(body: &mut ObjectWriter<'_>, score: &Score) {
    body.number("documents", score.documents);
    write_accuracy(&mut ObjectWriter::new(body.member("totals")), &score.totals);
    write_objects(body.member("fields"), &score.fields, |object, (field, accuracy)| {
        object.string("field", field);
        write_accuracy(object, accuracy);
    });
}

fn write_review(body: &mut ObjectWriter<'_>, score: &Score) {
    let Some(steps) = &score.review else { return };
    write_objects(body.member("review"), steps, |object, step| {
        object.float("doubt", step.doubt);
        object.float("reviewed", step.reviewed);
        object.float("documents", step.documents);
        object.float("caught", step.caught);
        write_estimate(object, step.rest);
    });
}

fn write_accuracy(object: &mut ObjectWriter<'_>, Accuracy { tally, estimate }: &Accuracy) {
    object.number("right", tally.right);
    object.number("wrong", tally.wrong);
    object.number("missed", tally.missed);
    object.number("invented", tally.invented);
    write_estimate(object, *estimate);
}

fn write_estimate(object: &mut ObjectWriter<'_>, estimate: Estimate) {
    object.member("accuracy").push_str(&serde_json::Value::from(estimate.value).to_string());
    object.member("interval").push_str(&serde_json::Value::from(estimate.interval.to_vec()).to_string());
}

fn write_mistake(object: &mut ObjectWriter<'_>, mistake: &Mistake) {
    object.number("document", mistake.document);
    object.value("id", &mistake.id);
    object.string("verdict", mistake.verdict.into());
    object.string("pointer", &mistake.pointer);
    object.value("value", &mistake.value);
    object.value("label", &mistake.label);
    if let Some(doubt) = mistake.doubt {
        object.float("doubt", doubt);
    }
    if mistake.is_unanimous {
        object.value("unanimous", &Json::Bool(true));
    }
}
