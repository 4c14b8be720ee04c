//! The request and reply of /prepare.

use strum::VariantNames;

use super::RequestMembers;
use crate::base::json::{ObjectWriter, write_list};
use crate::base::problem::{Code, Problem, Refusal, listed};
use crate::request::{Preparation, Prepared, Target};

const MEMBERS: [&str; 10] =
    ["schema", "target", "context", "instructions", "examples", "messages", "use", "grounding", "split", "logprobs"];

/// The schema's text, and what is asked for.
pub fn request(mut members: RequestMembers<'_>) -> Result<(&str, Preparation<'_>), Refusal> {
    let schema = members.text("schema");
    if schema.is_none() {
        members.report("schema", Code::MissingMember, "The member \"schema\" is missing.");
    }
    if members.given("target").is_none() {
        members.report("target", Code::MissingMember, format!("Send \"target\": one of {}.", listed(Target::VARIANTS)));
    }
    let asked = preparation(&mut members);
    members.finish(&MEMBERS)?;
    Ok((schema.unwrap_or_default(), asked))
}

pub fn preparation<'b>(members: &mut RequestMembers<'b>) -> Preparation<'b> {
    Preparation {
        target: members.choice("target").unwrap_or(Target::OpenAi),
        context: members.string("context"),
        instructions: members.string("instructions"),
        examples: members.given("examples").map(Into::into),
        messages: members.given("messages").map(Into::into),
        using: members.choice("use").unwrap_or_default(),
        grounding: members.choice("grounding"),
        split: members.count("split"),
        logprobs: members.flag("logprobs"),
    }
}

impl Prepared {
    /// The body that `POST /prepare` would send.
    pub fn to_json(&self) -> String {
        let mut out = String::with_capacity(self.body.len() + 64);
        let mut body = ObjectWriter::new(&mut out);
        if self.pieces.is_empty() {
            body.member("request").push_str(&self.body);
        } else {
            write_list(body.member("pieces"), &self.pieces, |out, piece| {
                let mut object = ObjectWriter::new(out);
                object.number("start", piece.span().start);
                object.number("end", piece.span().end);
                object.member("request").push_str(&piece.body);
            });
        }
        Problem::write_all(body.member("warnings"), self.warnings());
        drop(body);
        out
    }
}
