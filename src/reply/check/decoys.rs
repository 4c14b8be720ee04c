//! Candidates that look like an answer and are none: prose in brackets, code, blank templates, and the
//! schema itself.

use crate::base::json::Json;
use crate::base::problem::{Code, Problem};
use crate::schema::compile::Compiled;
use crate::schema::load::keywords::{Role, role};
use crate::schema::plan::Kind;
use crate::syntax::recover::{Candidate, State};

/// Drops the decoys. Returns whether one of them was an echo of the schema.
pub fn remove(candidates: &mut Vec<Candidate<'_>>, schema: Option<&Compiled<'_>>, envelope: Option<&Json<'_>>) -> bool {
    remove_prose(candidates, schema);
    remove_code(candidates);
    let is_template = |candidate: &Candidate<'_>| candidate.value().is_some_and(is_blank);
    if candidates.len() > 1 && !candidates.iter().all(is_template) {
        candidates.retain(|candidate| !is_template(candidate));
    }
    let before = candidates.len();
    if let Some(Compiled { root, .. }) = schema {
        let is_echo = |value| may_be_schema(value) && (Some(value) == envelope || repeats(value, root));
        let echoes: Vec<_> = candidates.iter().map(|candidate| candidate.value().is_some_and(is_echo)).collect();
        let mut echoes = echoes.into_iter();
        candidates.retain(|_| echoes.next() == Some(false));
    }
    candidates.len() < before
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Appearance {
    /// `[1]` or `[ ]` inside a sentence.
    Citation,
    /// `[1, 2]` inside a sentence.
    Numbers,
    /// `{}` inside a sentence.
    Braces,
    Array,
    Other,
}

fn appearance(candidate: &Candidate<'_>) -> Appearance {
    let value = match &candidate.state {
        State::Complete(value) => value,
        State::Cut { partial, open_member: None } if partial.children().next().is_some() => partial,
        State::Cut { .. } | State::Malformed { .. } => return Appearance::Other,
    };
    let inline = !candidate.setting.alone && !candidate.setting.fenced;
    let is_numeric = |item: &Json<'_>| item.as_number().is_some();
    match value {
        Json::Array(items) if inline && items.iter().all(is_numeric) => {
            if items.len() > 1 {
                Appearance::Numbers
            } else {
                Appearance::Citation
            }
        }
        Json::Array(_) => Appearance::Array,
        Json::Object(members) if inline && members.is_empty() => Appearance::Braces,
        _ => Appearance::Other,
    }
}

fn remove_prose(candidates: &mut Vec<Candidate<'_>>, schema: Option<&Compiled<'_>>) {
    if candidates.iter().all(|candidate| matches!(appearance(candidate), Appearance::Array | Appearance::Other)) {
        return;
    }
    let has = |wanted: &[Appearance]| candidates.iter().any(|candidate| wanted.contains(&appearance(candidate)));
    let (has_arrays, has_others) =
        (has(&[Appearance::Array, Appearance::Numbers]), has(&[Appearance::Array, Appearance::Other]));
    let array_wanted = has(&[Appearance::Citation, Appearance::Numbers])
        && schema.is_some_and(|schema| {
            schema
                .walker()
                .is_ok_and(|walker| walker.root().variants().iter().any(|shape| matches!(shape.kind, Kind::Array(_))))
        });
    candidates.retain(|candidate| match appearance(candidate) {
        Appearance::Citation => array_wanted && !has_arrays,
        Appearance::Numbers => array_wanted || schema.is_none() && !has_others,
        Appearance::Braces => !has_others,
        Appearance::Array | Appearance::Other => true,
    });
}

/// A value in code yields to any other candidate.
fn remove_code(candidates: &mut Vec<Candidate<'_>>) {
    let is_code =
        |candidate: &Candidate<'_>| candidate.setting.in_code && !matches!(candidate.state, State::Cut { .. });
    if candidates.iter().all(is_code) {
        return;
    }
    let has_content =
        |candidate: &Candidate<'_>| candidate.value().is_some_and(|value| value.children().next().is_some());
    let may_be_meant = candidates.iter().any(|candidate| is_code(candidate) && has_content(candidate));
    candidates.retain(|candidate| !is_code(candidate));
    for candidate in candidates.iter_mut().filter(|candidate| may_be_meant && !candidate.setting.fenced) {
        let msg = "Another value stands in code, and was passed over.";
        candidate.notes.guesses.push(Problem::new("output", Code::SeveralAnswers, msg));
    }
}

/// Whether the text may only mention this value: it stands in code or in other brackets, or is `[]`, `[1]` or `{}` in a sentence.
pub fn may_be_incidental(candidate: &Candidate<'_>) -> bool {
    let is_slight = || matches!(appearance(candidate), Appearance::Citation | Appearance::Braces);
    candidate.setting.in_code || candidate.setting.enclosed || candidate.setting.shares_line && is_slight()
}

fn is_blank(value: &Json<'_>) -> bool {
    match value {
        Json::String(text) => {
            text == "…" || text.len() >= 3 && (text.bytes().all(|byte| byte == b'_') || text == "...")
        }
        _ => value.children().next().is_some() && value.children().all(is_blank),
    }
}

/// A quick test that spares nearly all answers the comparison with the schema.
fn may_be_schema(value: &Json<'_>) -> bool {
    let has_keyword = |value: &Json<'_>| {
        let is_keyword = |(name, value): (&str, &Json<'_>)| match name {
            "type" => value.as_str().is_none_or(|name| {
                ["object", "array", "string", "number", "integer", "boolean", "function", "json_schema"].contains(&name)
            }),
            _ => matches!(name, "properties" | "$ref" | "$schema" | "anyOf" | "oneOf" | "allOf" | "enum"),
        };
        value.as_object().is_some_and(|object| object.iter().any(is_keyword))
    };
    value.as_object().is_some() && (has_keyword(value) || value.children().any(has_keyword))
}

fn repeats(value: &Json<'_>, root: &Json<'_>) -> bool {
    let declared = root.get("properties");
    if value == root || Some(value) == declared {
        return true;
    }
    // Models shorten what they echo: the same properties with the same types, and nothing but keywords.
    let (Some(declared), Some(echoed)) = (declared, value.get("properties").and_then(Json::as_object)) else {
        return false;
    };
    let repeats = |(name, property): (&str, &Json<'_>)| {
        property.as_object().is_some() && declared.get(name).is_some_and(|own| own.get("type") == property.get("type"))
    };
    let is_keyword = |name: &str| root.get(name).is_some() || role(name) != Role::Unknown;
    declared.get("properties").is_none()
        && !echoed.is_empty()
        && echoed.iter().all(repeats)
        && value.as_object().is_some_and(|object| object.names().all(is_keyword))
}
