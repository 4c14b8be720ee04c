//! The request and reply of /validate.

use std::borrow::Cow;
use std::ops::Range;

use super::{Reply, RequestMembers};
use crate::api::{Error, Output};
use crate::base::json::{Json, ObjectWriter, write_list};
use crate::base::problem::{Code, Problem, Refusal};
use crate::base::repair::{Repair, RepairPlace};
use crate::grounding::Grounded;
use crate::reply::check::{Answer, Call, Callee, Confidence, Validation};
use crate::reply::providers::FinishReason;
use crate::schema::load::Formats;

/// The model's output and the schema, and then the options.
pub const MEMBERS: [&str; 14] = [
    "output",
    "response",
    "pieces",
    "schema",
    "finish_reason",
    "repair",
    "coerce",
    "salvage",
    "pick",
    "warnings",
    "formats",
    "context",
    "grounding",
    "target",
];

const OPTIONS: &[&str] = MEMBERS.split_at(4).1;

pub struct ValidateRequest<'b> {
    text: Cow<'b, str>,
    response: Option<&'b str>,
    pieces: Option<&'b str>,
    /// As JSON text.
    pub schema: Option<&'b str>,
    pub options: Validation<'b>,
}

impl<'b> ValidateRequest<'b> {
    /// `defaults` stand in for absent options.
    pub fn read(mut members: RequestMembers<'b>, defaults: Validation<'b>) -> Result<Self, Refusal> {
        match ["output", "response", "pieces"].map(|name| members.given(name)) {
            [None, None, None] => {
                let msg = "Send the model's text as \"output\", or the provider's whole reply as \"response\".";
                members.report("output", Code::MissingMember, msg);
            }
            [Some(_), _, Some(_)] | [_, Some(_), Some(_)] => {
                members.report(
                    "pieces",
                    Code::ConflictingMembers,
                    "\"pieces\" stands in place of \"output\" and \"response\".",
                );
            }
            [Some(_), Some(_), _] => {
                members.report("response", Code::ConflictingMembers, "Send \"output\" or \"response\", not both.");
            }
            _ => {}
        }
        let request = Self {
            text: members.string("output").unwrap_or_default(),
            response: members.given("response"),
            pieces: members.given("pieces"),
            schema: members.text("schema"),
            options: options(&mut members, defaults),
        };
        members.finish(&MEMBERS)?;
        Ok(request)
    }

    pub fn output(&self) -> Output<'_> {
        self.pieces.map(Output::Pieces).or(self.response.map(Output::Response)).unwrap_or(Output::Text(&self.text))
    }
}

pub(super) fn options<'b>(members: &mut RequestMembers<'b>, defaults: Validation<'b>) -> Validation<'b> {
    Validation {
        formats: members.flag("formats").map_or(defaults.formats, Formats::from),
        target: members.choice("target").or(defaults.target),
        context: members.string("context").or(defaults.context),
        finish_reason: (members.string("finish_reason").as_deref().map(FinishReason::named)).or(defaults.finish_reason),
        grounding: members.choice("grounding").or(defaults.grounding),
        repair: members.flag("repair").unwrap_or(defaults.repair),
        coerce: members.choice("coerce").unwrap_or(defaults.coerce),
        salvage: members.strings("salvage").or(defaults.salvage),
        pick: members.choice("pick").unwrap_or(defaults.pick),
        warnings: members.choice("warnings").unwrap_or(defaults.warnings),
        ..defaults
    }
}

impl<'r> Validation<'r> {
    /// Takes settings from a JSON object with members of `POST /validate`, such as `{"pick": "last"}`.
    pub fn with_members(self, json: &'r str) -> Result<Self, Error> {
        let (_, mut members) = RequestMembers::of_body(json.as_bytes())?;
        let options = options(&mut members, self);
        members.finish(OPTIONS)?;
        Ok(options)
    }
}

pub fn reply(answer: &Answer<'_>) -> Reply {
    let repairs = answer.with_calls().flat_map(|answer| &answer.repairs.0).map(|repair| repair.kind);
    Reply::success(answer.to_json(), repairs.collect())
}

impl Answer<'_> {
    /// The body that `POST /validate` would send.
    pub fn to_json(&self) -> String {
        let mut out = String::with_capacity(self.origin.span.len() + 320);
        let mut body = ObjectWriter::new(&mut out);
        body.value("valid", &Json::Bool(self.is_valid()));
        if self.calls.is_none() {
            write_value(&mut body, self);
        }
        write_details(&mut body, self);
        drop(body);
        out
    }

    /// The same without `value`, for a caller who reads that from [`value`](Self::value).
    pub fn details_json(&self) -> String {
        let mut out = String::new();
        let mut body = ObjectWriter::new(&mut out);
        body.value("valid", &Json::Bool(self.is_valid()));
        write_details(&mut body, self);
        drop(body);
        out
    }
}

fn write_value(body: &mut ObjectWriter<'_>, answer: &Answer<'_>) {
    match answer.verbatim() {
        Some(text) => body.member("value").push_str(text),
        None => body.value("value", &answer.value),
    }
}

fn write_details(body: &mut ObjectWriter<'_>, answer: &Answer<'_>) {
    if let Some(calls) = &answer.calls {
        write_list(body.member("calls"), calls, write_call);
    }
    if let Some(callee) = &answer.callee {
        write_callee(&mut ObjectWriter::new(body.member("call")), callee);
    }
    body.value("truncated", &Json::Bool(answer.truncated));
    write_list(body.member("repairs"), answer.repairs.0.iter().enumerate(), |out, (index, repair)| {
        write_repair(out, repair, answer.repaired_pieces.get(index).copied());
    });
    Problem::write_all(body.member("warnings"), answer.warnings());
    if let Some(grounded) = &answer.grounding {
        write_list(body.member("grounding"), grounded, write_grounded);
    }
    if let Some(listed) = &answer.confidence {
        write_list(body.member("confidence"), listed, write_confidence);
    }
}

fn write_callee(object: &mut ObjectWriter<'_>, callee: &Callee) {
    if let Some(id) = &callee.id {
        object.string("id", id);
    }
    object.string("name", &callee.name);
}

fn write_call(out: &mut String, call: &Call<'_>) {
    let mut object = ObjectWriter::new(out);
    write_callee(&mut object, &call.callee);
    match &call.outcome {
        Ok(answer) => {
            write_value(&mut object, answer);
            write_details(&mut object, answer);
        }
        Err(refusal) => super::reply::write_error(object.member("error"), refusal),
    }
}

fn write_repair(out: &mut String, repair: &Repair, piece: Option<usize>) {
    let mut object = ObjectWriter::new(out);
    object.string("kind", repair.kind.into());
    if let Some(piece) = piece {
        object.number("piece", piece);
    }
    match &repair.place {
        RepairPlace::Text { .. } => {}
        RepairPlace::Located { position, count } => {
            position.write(&mut object);
            if *count > 1 {
                object.number("count", *count);
            }
        }
        RepairPlace::Value(pointer) => object.string("pointer", pointer),
    }
}

fn write_grounded(out: &mut String, grounded: &Grounded) {
    let mut object = ObjectWriter::new(out);
    object.string("pointer", &grounded.loc.pointer());
    object.string("status", grounded.status());
    let write_span = |object: &mut ObjectWriter<'_>, span: Range<usize>| {
        object.number("start", span.start);
        object.number("end", span.end);
    };
    if let Some(span) = grounded.span() {
        write_span(&mut object, span);
    }
    if let Some(span) = grounded.near() {
        write_span(&mut ObjectWriter::new(object.member("near")), span);
    }
}

fn write_confidence(out: &mut String, confidence: &Confidence) {
    let mut object = ObjectWriter::new(out);
    object.string("pointer", &confidence.pointer);
    object.member("probability").push_str(&serde_json::Value::from(confidence.probability).to_string());
}
