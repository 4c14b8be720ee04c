//! Keywords and formats that look misspelt. JSON Schema ignores what it does not know, so each turns a check off.

use super::keywords::{self, CHECK, COMPLETE, GENERATE, GROUND, KEY, Role};
use super::{Document, Formats};
use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, Problems, quoted};
use crate::base::{limits, work};

/// The keywords that decide whether a value passes. A misspelt `description` costs no check.
const CHECKS: &str = "type enum const format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum \
    multipleOf properties required additionalProperties patternProperties propertyNames minProperties maxProperties \
    dependentRequired items prefixItems minItems maxItems uniqueItems contains anyOf oneOf allOf";
const FORMATS: &str = "date date-time time duration email idn-email hostname idn-hostname ipv4 ipv6 uri uri-reference \
    iri iri-reference uri-template uuid json-pointer relative-json-pointer regex";
/// Letters of the shortest name in which one other letter is likelier a slip than another word, as `url` is to `uri`.
const SHORTEST_WITH_OTHER_LETTER: usize = 6;

impl Document<'_> {
    pub fn misspellings(&self, formats: Formats) -> Vec<Problem> {
        let mut found = Problems::default();
        keywords::walk(self.root, &self.trail, self.draft, &mut |schema, trail| {
            for (name, value) in schema.members() {
                let meant = match (name, value.as_str()) {
                    ("format", Some(format)) if formats == Formats::Asserted => {
                        format_meant(format).map(|meant| (format, meant))
                    }
                    _ => keyword_meant(schema, name, value).map(|meant| (name, meant)),
                };
                found.extend(meant.map(|(written, meant)| misspelt(&trail.name(name), written, meant)));
            }
        });
        found.into_vec()
    }
}

fn misspelt(trail: &Trail<'_>, written: &str, meant: &str) -> Problem {
    let msg = format!("{} is unknown, so it checks nothing. Write \"{meant}\", or remove it.", quoted(written));
    Problem::new(trail, Code::MisspeltKeyword, msg)
}

fn keyword_meant(schema: &Json<'_>, name: &str, value: &Json<'_>) -> Option<&'static str> {
    if keywords::role(name) != Role::Unknown {
        return None;
    }
    // Beside the right keyword, or with a value that this could not have, it is somebody's own.
    let could_stand_here =
        |keyword: &&str| schema.get(keyword).is_none() && keywords::keyword(keyword).holds.expected(value).is_none();
    // Other tools have extensions such as `x-generated`.
    let ours =
        [GENERATE, GROUND, COMPLETE].into_iter().filter(|ours| value.as_bool().is_some() && !name.starts_with(ours));
    let ours = ours.chain([KEY, CHECK].into_iter().filter(|_| value.as_array().is_some()));
    CHECKS.split_whitespace().chain(ours).filter(|keyword| is_slip(name, keyword)).find(could_stand_here)
}

fn format_meant(format: &str) -> Option<&'static str> {
    // A digit names a version, as in Pydantic's `uuid4`.
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    if FORMATS.split_whitespace().any(|known| known == format) {
        return None;
    }
    FORMATS.split_whitespace().find(|known| is_slip(format, known) && digits(format) == digits(known))
}

/// The same but for case and separators, or for one letter.
fn is_slip(written: &str, known: &str) -> bool {
    work::charge(2);
    if written.len() > limits::QUOTED_CHARS || written.len().abs_diff(known.len()) > 3 {
        return false;
    }
    // `$type` is somebody's own, and `_format` is how people turn a keyword off.
    if !written.starts_with(char::is_alphabetic) {
        return false;
    }
    work::charge(60);
    let [written, known] = [written, known].map(|name| name.to_lowercase().replace(['-', '_', ' '], ""));
    // `x-type` marks itself as an extension.
    let is_marked = written.chars().next() != known.chars().next();
    let is_other_word =
        known.len() < SHORTEST_WITH_OTHER_LETTER && (known.len() < 4 || strsim::hamming(&written, &known) == Ok(1));
    written == known || !is_marked && !is_other_word && strsim::osa_distance(&written, &known) == 1
}
