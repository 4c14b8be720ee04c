//! The request and reply of /validate.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::cache::{Cache, Made};
use super::{Members, Reply};
use crate::compiler::guide::Guide;
use crate::ground::Grounded;
use crate::json::{Json, ObjectWriter, write_list};
use crate::problem::{Code, ErrorType, Position, Problem, Refusal};
use crate::repair::{Place, Repair};
use crate::schema::Checker;
use crate::validate::provider::{self, Stop};
use crate::validate::{self, Grounding, Options, Schema};

const MEMBERS: [&str; 11] = [
    "output",
    "response",
    "schema",
    "finish_reason",
    "repair",
    "coerce",
    "salvage",
    "pick",
    "formats",
    "context",
    "grounding",
];

struct Request<'b> {
    output: Option<Cow<'b, str>>,
    response: Option<Json<'b>>,
    schema: Option<&'b str>,
    stop: Option<Stop>,
    formats: bool,
    context: Option<Cow<'b, str>>,
    grounding: Grounding,
    options: Options,
}

impl<'b> Request<'b> {
    fn read(mut members: Members<'b>) -> Result<Self, Refusal> {
        match (members.given("output"), members.given("response")) {
            (None, None) => members.report(
                "output",
                Code::MissingMember,
                "Send the model's text as \"output\", or the provider's whole reply as \"response\".",
            ),
            (Some(_), Some(_)) => {
                members.report("response", Code::ConflictingMembers, "Send \"output\" or \"response\", not both.")
            }
            _ => {}
        }
        let request = Self {
            output: members.string("output"),
            response: members.value("response"),
            schema: members.text("schema"),
            stop: members.string("finish_reason").map(|word| Stop::named(&word)),
            formats: members.flag("formats").unwrap_or(true),
            context: members.string("context"),
            grounding: members.choice("grounding").unwrap_or_default(),
            options: Options {
                repair: members.flag("repair").unwrap_or(true),
                coerce: members.choice("coerce").unwrap_or_default(),
                salvage: members.strings("salvage"),
                pick: members.choice("pick").unwrap_or_default(),
            },
        };
        if request.grounding == Grounding::Require && members.given("context").is_none() {
            members.report(
                "context",
                Code::MissingMember,
                "\"grounding\": \"require\" needs the source text as \"context\".",
            );
        }
        members.finish(&MEMBERS).map(|()| request)
    }
}

struct CachedSchema<'r> {
    cache: &'r Cache,
    text: &'r str,
    checker: &'r Checker,
    guide: OnceCell<Made<Guide>>,
}

impl Schema for CachedSchema<'_> {
    fn text(&self) -> &str {
        self.text
    }

    fn checker(&self) -> &Checker {
        self.checker
    }

    fn guide(&self) -> Result<&Guide, &[Problem]> {
        self.guide.get_or_init(|| self.cache.guide(self.text)).as_ref().as_ref().map_err(Vec::as_slice)
    }
}

fn invalid_schema(problems: &[Problem]) -> Refusal {
    Refusal::new(ErrorType::InvalidSchema, problems.to_vec())
}

pub fn reply(cache: &Cache, members: Members<'_>) -> Result<Reply, Refusal> {
    let request = Request::read(members)?;
    let made = request.schema.map(|text| cache.checker(text, request.formats));
    let prepared = made.as_deref().map(Result::as_ref).transpose().map_err(|problems| invalid_schema(problems))?;
    let schema = request.schema.zip(prepared.filter(|prepared| !prepared.is_empty));
    let schema =
        schema.map(|(text, prepared)| CachedSchema { cache, text, checker: &prepared.checker, guide: OnceCell::new() });
    let source = match (&request.context, &schema) {
        (Some(context), Some(schema)) => Some((context, schema.guide().map_err(invalid_schema)?)),
        (Some(_), None) => {
            let msg = "\"context\" needs a schema, which says what is extracted from it.";
            return Err(Refusal::one(ErrorType::InvalidRequest, "schema", Code::MissingMember, msg));
        }
        (None, _) => None,
    };
    let tool = prepared.and_then(|prepared| prepared.tool.as_deref());
    let said =
        request.response.as_ref().map(|response| provider::read(response, tool)).transpose()?.unwrap_or_default();
    let text = request.output.as_deref().unwrap_or(&said.text);

    let verdict = || {
        let (Stop::Ended(_), Stop::Ended(ending)) = (said.stop, request.stop.unwrap_or(said.stop)) else {
            return Err(Refusal::one(
                ErrorType::Refused,
                "output",
                Code::ModelRefused,
                "The model refused to answer. Its words are in raw_text.",
            ));
        };
        said.refusal.clone().map_or(Ok(()), Err)?;
        let mut answer = validate::answer(text, ending, schema.as_ref().map(|schema| schema as _), &request.options)?;
        answer.warnings.extend(prepared.and_then(|prepared| prepared.warning.clone()));
        let grounded = source.map(|(context, guide)| {
            validate::grounded(&answer.value, guide, context, request.grounding, &mut answer.warnings)
        });
        let grounded = grounded.transpose()?;

        let mut out = String::with_capacity(text.len() + 320);
        let mut body = ObjectWriter::new(&mut out);
        body.value("valid", &Json::Bool(true));
        match answer.verbatim {
            Some(text) => body.member("value").push_str(text),
            None => body.value("value", &answer.value),
        }
        body.value("truncated", &Json::Bool(answer.truncated));
        write_list(body.member("repairs"), &answer.repairs.0, |out, repair| write_repair(out, repair, text));
        Problem::write_all(body.member("warnings"), &answer.warnings.into_vec());
        grounded.inspect(|grounded| write_list(body.member("grounding"), grounded, write_grounded));
        drop(body);
        Ok(Reply::success(out, answer.repairs.0.iter().map(|repair| repair.kind).collect()))
    };
    Ok(verdict().unwrap_or_else(|refusal| {
        Reply::refusal(&refusal, Some(text).filter(|_| refusal.kind != ErrorType::LimitExceeded))
    }))
}

fn write_repair(out: &mut String, repair: &Repair, text: &str) {
    let mut object = ObjectWriter::new(out);
    object.string("kind", repair.kind.into());
    match &repair.place {
        Place::Text { offset, count } => {
            Position::of(text, *offset).write(&mut object);
            if *count > 1 {
                object.number("count", *count);
            }
        }
        Place::Value(pointer) => object.string("pointer", pointer),
    }
}

fn write_grounded(out: &mut String, grounded: &Grounded<'_>) {
    let mut object = ObjectWriter::new(out);
    object.string("pointer", &grounded.loc.pointer());
    let Some(found) = &grounded.found else { return object.string("status", "missing") };
    object.string("status", if found.exact { "exact" } else { "normalized" });
    object.number("start", found.span.start);
    object.number("end", found.span.end);
}
