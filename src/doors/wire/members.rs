//! The members of a request, each left as text until it is needed. A known schema is never parsed.

use std::borrow::Cow;
use std::str::FromStr;

use strum::VariantNames;

use super::document::context_in;
use super::replies::further_opinions;
use super::split::{RawMember, split};
use crate::api::Opinion;
use crate::base::document::Context;
use crate::base::json::Json;
use crate::base::lessons::Lessons;
use crate::base::limits;
use crate::base::path::{Path, Position};
use crate::base::problem::{
    Code, ErrorKind, Problem, Problems, Refusal, cause_of, likely_meant, listed, quoted, shown,
};
use crate::doors::settings::{Choices, Route, Setter, Setting};
use crate::syntax::parse::{self, Fault};

/// Of a repeated name the last counts.
#[derive(Default)]
pub struct RequestMembers<'b> {
    members: Vec<RawMember<'b>>,
    problems: Problems,
}

fn not_json(msg: String, position: Position) -> Refusal {
    Refusal::new(ErrorKind::InvalidRequest, vec![Problem::new(Path::default(), Code::InvalidJson, msg).at(position)])
}

fn syntax_error(text: &str) -> Refusal {
    let Err(error) = serde_json::from_str::<std::collections::BTreeMap<String, serde::de::IgnoredAny>>(text) else {
        return not_json(format!("a request is limited to {} members.", limits::SCHEMA_VALUES), Position::of(text, 0));
    };
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = if error.is_eof() { text.len() } else { line_start + error.column().saturating_sub(1) };
    let cause = cause_of(&error);
    let cause = if text.trim().is_empty() {
        "it is empty"
    } else if error.is_data() {
        "it is another kind of value"
    } else {
        &cause
    };
    let cause = cause.replace("expected ident", "unexpected text");
    not_json(format!("this must be a JSON object, and is not: {cause}."), Position::of(text, offset))
}

impl<'b> RequestMembers<'b> {
    /// The body as text, and its members.
    pub fn of_body(body: &'b [u8]) -> Result<(&'b str, Self), Refusal> {
        Self::of_body_within(body, limits::BODY_BYTES)
    }

    pub fn of_body_within(body: &'b [u8], most_bytes: usize) -> Result<(&'b str, Self), Refusal> {
        if body.len() > most_bytes {
            return Err(Refusal::too_large(most_bytes));
        }
        let text = simdutf8::compat::from_utf8(body).map_err(|error| {
            let valid = String::from_utf8_lossy(&body[..error.valid_up_to()]);
            not_json(
                "the request is not UTF-8. Save or send it as UTF-8; gzip needs the header Content-Encoding."
                    .to_owned(),
                Position::of(&valid, valid.len()),
            )
        })?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self::of_object(text).map(|members| (text, members)).ok_or_else(|| syntax_error(text))
    }

    pub fn of_object(text: &'b str) -> Option<Self> {
        split(text).map(|members| Self { members, problems: Problems::default() })
    }

    #[cfg(feature = "cli")]
    pub fn retain(&mut self, mut keeps: impl FnMut(&str) -> bool) {
        self.members.retain(|member| keeps(&member.name));
    }

    /// Adds a member from its JSON text.
    #[cfg(feature = "cli")]
    pub fn add(&mut self, name: &'static str, text: &'b str) {
        self.members.push(RawMember { name: name.into(), text, decoded: None });
    }

    /// The member's value as JSON text.
    pub fn text(&self, name: &str) -> Option<&'b str> {
        self.members.iter().rfind(|member| member.name == name).map(|member| member.text)
    }

    /// Null counts as absent, since that is what many clients send for an option left unset.
    pub fn given(&self, name: &str) -> Option<&'b str> {
        self.text(name).filter(|text| *text != "null")
    }

    pub fn report(&mut self, name: &str, code: Code, msg: impl Into<String>) {
        self.problems.push(Problem::new(name, code, msg));
    }

    fn value(&mut self, name: &str) -> Option<Json<'b>> {
        let member =
            self.members.iter_mut().rfind(|member| member.name == name).filter(|member| member.text != "null")?;
        if let Some(decoded) = member.decoded.take() {
            return Some(Json::String(decoded));
        }
        let text = member.text;
        let parsed = parse::document(text, limits::OUTPUT_VALUES).map_err(|failure| {
            let problem = failure.fault.problem(name, text, failure.at);
            self.problems.push(if failure.fault == Fault::LoneSurrogate {
                Problem { code: Code::InvalidMember, ..problem }
            } else {
                problem
            });
        });
        parsed.ok().map(|parsed| parsed.value)
    }

    /// `read` gives the value back if it is not what is `expected`.
    fn typed<T>(
        &mut self,
        name: &str,
        expected: impl FnOnce() -> String,
        read: impl FnOnce(Json<'b>) -> Result<T, Json<'b>>,
    ) -> Option<T> {
        let read = read(self.value(name)?);
        read.map_err(|other| {
            self.report(name, Code::InvalidMember, format!("\"{name}\" must be {}, not {}.", expected(), shown(&other)))
        })
        .ok()
    }

    pub fn string(&mut self, name: &str) -> Option<Cow<'b, str>> {
        self.typed(
            name,
            || "a string".to_owned(),
            |value| if let Json::String(text) = value { Ok(text) } else { Err(value) },
        )
    }

    fn flag(&mut self, name: &str) -> Option<bool> {
        self.typed(name, || "true or false".to_owned(), |value| value.as_bool().ok_or(value))
    }

    fn count(&mut self, name: &str) -> Option<usize> {
        let read = |value: Json<'b>| value.as_number().and_then(|digits| digits.parse().ok()).ok_or(value);
        self.typed(name, || "a whole number that is not negative".to_owned(), read)
    }

    pub fn share(&mut self, name: &str) -> Option<f64> {
        let read = |value: Json<'b>| {
            let share = value.as_number().and_then(|digits| digits.parse().ok());
            share.filter(|share| (0.0..=1.0).contains(share)).ok_or(value)
        };
        self.typed(name, || "a number from 0 to 1".to_owned(), read)
    }

    fn strings(&mut self, name: &str) -> Option<Vec<String>> {
        let read = |value: &Json<'_>| {
            value.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect::<Option<_>>()
        };
        self.typed(name, || "an array of strings".to_owned(), |value| read(&value).ok_or(value))
    }

    pub fn choice<T: FromStr + VariantNames>(&mut self, name: &str) -> Option<T> {
        self.word(name, T::VARIANTS)?.parse().ok()
    }

    fn word(&mut self, name: &str, words: &[&'static str]) -> Option<&'static str> {
        let expected = || format!("one of {}", listed(words.iter().map(|word| quoted(word))));
        self.typed(name, expected, |value| {
            let known = value.as_str().and_then(|given| words.iter().find(|word| word.eq_ignore_ascii_case(given)));
            known.copied().ok_or(value)
        })
    }

    /// Reads the route's options. `choices` has the defaults.
    pub fn choose(&mut self, route: Route, choices: &mut Choices<'b>) {
        // A usual request has few members, and the table many.
        for position in 0..self.members.len() {
            let Some(setting) = route.settings().find(|setting| setting.name == self.members[position].name) else {
                continue;
            };
            if self.members[position + 1..].iter().all(|later| later.name != setting.name) {
                self.set(setting, choices);
            }
        }
    }

    fn set(&mut self, &Setting { name, setter, .. }: &Setting, choices: &mut Choices<'b>) -> Option<()> {
        let text = self.given(name)?;
        match setter {
            Setter::Opinions => choices.further = self.opinions(name, text)?,
            Setter::Share(set) => set(choices, self.share(name)?),
            Setter::Flag(set) => set(choices, self.flag(name)?),
            Setter::Count(set) => set(choices, self.count(name)?),
            Setter::Word(words, set) => set(choices, self.word(name, words)?),
            Setter::Names(set) => set(choices, self.strings(name)?),
            Setter::Text(set) => set(choices, self.string(name)?),
            Setter::Context => choices.options.set_context(self.context(name, text)?),
            Setter::Lessons => {
                choices.options.lessons =
                    Lessons::known(text).map_err(|refusal| self.problems.extend(refusal.detail)).ok()
            }
            Setter::List(set) => set(choices, text.into()),
        }
        Some(())
    }

    fn context(&mut self, name: &str, text: &'b str) -> Option<Context<'b>> {
        if text.starts_with('{') {
            return context_in(text).map_err(|refusal| self.problems.extend(refusal.detail)).ok();
        }
        let read = |value| if let Json::String(text) = value { Ok(text.into()) } else { Err(value) };
        self.typed(name, || "a string or a document".to_owned(), read)
    }

    /// The further ones, from their list or from the count of all.
    fn opinions(&mut self, name: &str, text: &str) -> Option<Vec<Opinion>> {
        if text.starts_with('[') {
            return further_opinions(text).map_err(|refusal| self.problems.extend(refusal.detail)).ok();
        }
        let further = Opinion::further_of(self.count(name)?);
        if further.is_none() {
            self.report(name, Code::InvalidMember, "\"opinions\" counts the first answer too, so it is at least 1.");
        }
        further
    }

    pub fn require_target(&mut self) {
        if self.given("target").is_none() {
            self.report(
                "target",
                Code::MissingMember,
                format!("Send \"target\": one of {}.", listed(crate::request::Target::VARIANTS)),
            );
        }
    }

    /// Refuses the request if it has a member that is not `known`, or any problem was reported.
    pub fn finish(mut self, known: impl Iterator<Item = &'static str> + Clone) -> Result<(), Refusal> {
        let unknown =
            self.members.iter().map(|member| &member.name).filter(|name| !known.clone().any(|own| own == *name)).map(
                |name| {
                    let advice = match likely_meant(name, known.clone()) {
                        Some(meant) => format!("Did you mean \"{meant}\"?"),
                        None => format!("The members are {}.", listed(known.clone())),
                    };
                    Problem::new(
                        name.as_ref(),
                        Code::UnknownMember,
                        format!("The member {} is unknown. {advice}", quoted(name)),
                    )
                },
            );
        self.problems.extend(unknown);
        self.problems.into_result().map_err(|detail| Refusal::new(ErrorKind::InvalidRequest, detail))
    }
}
