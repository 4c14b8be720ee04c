//! What the scan makes of a bracket: a value, a value that needs mending, a broken one, or prose.

use super::extent::{self, Reach};
use super::scan::Scan;
use super::search::{BreakSearch, Mended};
use super::{Abort, Candidate, State, calls, escaped, leftover, markup, reasoning};
use crate::base::json::{Json, Object};
use crate::base::repair::RepairKind;
use crate::base::work;
use crate::syntax::parse::{Ending, Failure, Fault, Notes, Parsed, Syntax, lookahead, tokens};

impl<'j, 't> Scan<'j, 't> {
    /// Returns whether the bracket starts a candidate.
    pub fn container(&mut self) -> Result<bool, Abort> {
        // In `\boxed{ {"a": 1} }` the first brace is LaTeX.
        let (before, written) = self.text.split_at(self.at);
        if before.ends_with("\\boxed")
            && written.strip_prefix('{').and_then(|rest| tokens::opener(rest.trim_start())).is_some()
        {
            return Ok(false);
        }
        let attempt = match self.parse(Syntax::Exact) {
            Err(failure) if failure.fault == Fault::Cut => return self.add_failure(*failure, Syntax::Exact),
            Err(failure) if !failure.fault.is_limit() => self.parse(Syntax::Tolerant),
            attempt => attempt,
        };
        match attempt {
            Ok(parsed) => self.add_container(parsed),
            Err(failure) => match self.escaped_document(&failure) {
                Some(mended) => self.add_mended(mended),
                None => self.add_failure(*failure, Syntax::Tolerant),
            },
        }
    }

    /// A value that failed at the backslash of an escape, and has no quote without one.
    fn escaped_document(&self, failure: &Failure<'t>) -> Option<Mended> {
        let escape = self.text[failure.at..].strip_prefix('\\')?;
        let first = escape.trim_start_matches(['n', 'r', 't', '\\', ' ', '{', '[']);
        if !first.starts_with('"') {
            return None;
        }
        let mut notes = Notes::default();
        notes.repairs.in_text(RepairKind::DoubleEncoded, self.at);
        let malformed = State::Malformed { fault: failure.fault, at: failure.at };
        let (state, end) = match escaped::end(self.text, self.at)? {
            escaped::DocumentEnd::Never if self.ending == Ending::Finished => (malformed, self.text.len()),
            escaped::DocumentEnd::Never => (State::Cut { partial: Json::Null, open_member: None }, self.text.len()),
            escaped::DocumentEnd::At(end) => {
                let is_whole = !leftover::continues(&self.text[end..]) && !escaped::goes_on(&self.text[end..]);
                let document = if is_whole { escaped::unescaped(&self.text[self.at..end]) } else { None };
                match document.as_deref().and_then(super::embedded) {
                    Some((value, inner)) => {
                        notes.absorb(inner, self.at);
                        (State::Complete(value), end)
                    }
                    None => (malformed, if is_whole { end } else { self.text.len() }),
                }
            }
        };
        Some(Mended { state, end, values: 0, notes })
    }

    /// A line that starts with `"key":`, as when the prompt ended with the opening brace.
    pub fn members_without_opener(&mut self) -> Result<bool, Abort> {
        let (before, written) = self.text.split_at(self.at);
        let starts_line = self.enclosure.is_fresh || before.trim_end_matches([' ', '\t']).ends_with('\n');
        if !starts_line || !self.may_lack_opener || !lookahead::starts_member(written) {
            return Ok(false);
        }
        self.may_lack_opener = false;
        // After a prompt that ended with `{"`, or in a text that lost its start, these are not the first members.
        let line_above = last_line(before.trim_end());
        if !self.enclosure.is_fresh && (line_above.ends_with(',') || line_above.contains("\": ")) {
            return Ok(false);
        }
        self.search().run().map_or(Ok(false), |mended| self.add_mended(mended))
    }

    fn search(&self) -> BreakSearch<'j, 't> {
        let is_closed =
            self.enclosure.is_fenced() && self.ending == Ending::Unknown && markup::closes_fence(&self.text[self.at..]);
        let ending = if is_closed || self.tag_closes() { Ending::Finished } else { self.ending };
        BreakSearch { text: self.text, start: self.at, ending, most_values: self.values_left, fit: self.fit }
    }

    fn add_mended(&mut self, Mended { state, end, values, notes }: Mended) -> Result<bool, Abort> {
        self.values_left -= values;
        let mut setting = self.setting(end);
        // The closer that was dropped may be that of a larger value, which broke off before this one.
        let follows_wreck = self.prose_brackets > 0 || last_line(&self.text[..self.at]).contains('"');
        setting.enclosed |= follows_wreck && notes.repairs.has(RepairKind::SurplusBracket);
        // In `"x", {"a": 1}, {"a": 2}]` the list starts before the place where its opener was added.
        let lacks_opener = !self.text[self.at..].starts_with('[') && matches!(state, State::Complete(Json::Array(_)));
        let follows_comma = self.text[..self.at].trim_end().ends_with(',');
        setting.enclosed |= follows_comma && (lacks_opener || notes.repairs.has(RepairKind::SurplusBracket));
        self.add(Candidate { start: self.at, end, setting, state, notes })
    }

    fn add_container(&mut self, parsed: Parsed<'t>) -> Result<bool, Abort> {
        let before = &self.text[..self.at];
        let is_name = matches!(parsed.value.as_array(), Some([Json::String(_)]));
        let is_small = is_name || parsed.value.children().all(|child| child.as_number().is_some());
        let may_be_prose =
            is_small && !self.enclosure.is_fresh && parsed.value.as_object().is_none_or(Object::is_empty);
        // `row[0]`, `row["name"]`, `string[]` and `\boxed{}` are code.
        let is_subscript = may_be_prose && before.ends_with(|c: char| c.is_ascii_alphanumeric() || "_)]}".contains(c));
        if is_subscript && calls::callee(before).is_none() {
            return Ok(false);
        }
        if !self.enclosure.is_fresh && calls::is_keyword_argument(before) {
            return self.add_argument(parsed.end);
        }
        if is_value_of_member(before) || may_follow_key(before) && leftover::continues(&self.text[parsed.end..]) {
            return self.add_stray(self.at, parsed);
        }
        let goes_on =
            !may_be_prose && leftover::continues(&self.text[parsed.end..]) && !before.trim_end().ends_with("\\boxed{");
        match (goes_on || parsed.notes.has_doubtful_comment).then(|| self.search().run()).flatten() {
            Some(mended) => self.add_mended(mended),
            None if goes_on => self.add_stray(parsed.end, parsed),
            None => self.add_parsed(parsed),
        }
    }

    fn add_stray(&mut self, at: usize, Parsed { end, notes, .. }: Parsed<'t>) -> Result<bool, Abort> {
        let state = State::Malformed { fault: Fault::StrayMember, at };
        let end = end + leftover::length(&self.text[end..]);
        self.add(Candidate { start: self.at, end, setting: self.setting(end), state, notes })
    }

    fn mended(&self, failure: &Failure<'t>) -> Option<Mended> {
        let (before, written) = self.text.split_at(self.at);
        let looks_like_json = failure.evidently_json || opens_like_json(written) || lacks_first_quote(written);
        let follows_key = is_value_of_member(before) || last_line(before).trim_end().ends_with("\":");
        if failure.fault.is_limit() || !looks_like_json && !self.enclosure.is_fresh || follows_key {
            return None;
        }
        let search = self.search();
        match (failure.fault, search.ending) {
            _ if failure.notes.has_doubtful_comment => search.run(),
            (Fault::Cut, Ending::Unknown | Ending::Interrupted) => None,
            (Fault::Cut, Ending::Called) => search.conventional(),
            _ => search.run(),
        }
    }

    fn add_failure(&mut self, mut failure: Failure<'t>, syntax: Syntax) -> Result<bool, Abort> {
        if let Some(mended) = self.mended(&failure) {
            return self.add_mended(mended);
        }
        let (start, length) = (self.at, self.text.len());
        let written = &self.text[start..];
        // Prose and code have sets such as `{"a", "b"}`, and nothing else that opens like an object.
        let opens_like_object =
            written.starts_with('{') && !written.starts_with("{{") && written[1..].trim_start().starts_with('"');
        failure.evidently_json |=
            lacks_first_quote(written) || opens_like_object && !self.text[failure.at..].starts_with([',', '}']);
        let end = match failure.fault {
            Fault::Cut if failure.evidently_json && self.tag_closes() => {
                failure.fault = Fault::UnclosedString;
                length
            }
            fault if fault.is_limit() || syntax == Syntax::Exact => length,
            Fault::Cut if !failure.evidently_json && !self.enclosure.is_fresh && !opens_like_json(written) => {
                return Ok(false);
            }
            Fault::Cut => {
                if self.enclosure.is_fenced() && self.ending == Ending::Unknown && markup::closes_fence(written) {
                    failure.fault = Fault::UnclosedString;
                }
                length
            }
            _ if failure.evidently_json => match extent::of(self.text, start) {
                Reach::Balanced(end) if end > failure.at => end,
                Reach::Fenced(end) if end >= failure.at && !leftover::resumes(&self.text[end..]) => end,
                Reach::Unbounded if self.ending == Ending::Interrupted => {
                    failure.fault = Fault::Cut;
                    length
                }
                // The count went wrong before the parser did, so where the value ends is unknown.
                _ => length,
            },
            _ => match self.unproven_extent() {
                Some(end) => end,
                None => return Ok(false),
            },
        };
        // A draft may break off in the middle of reasoning.
        let reasoning_end = if syntax == Syntax::Tolerant { reasoning::find_end(&self.text[start..end]) } else { None };
        let end = reasoning_end.map_or(end, |offset| start + offset);
        self.add(Candidate::failed(failure, start, end, self.setting(end))?)
    }

    /// Whether the text ends by closing a tag that was opened before the current value.
    fn tag_closes(&self) -> bool {
        if !self.enclosure.is_tagged() || self.ending != Ending::Unknown {
            return false;
        }
        work::scan(self.text.len() / 8);
        let (before, written) = self.text.split_at(self.at);
        let name = written.trim_end().strip_suffix('>').and_then(|rest| rest.rsplit_once("</")).map(|(_, name)| name);
        name.is_some_and(|name| before.contains(&format!("<{name}")))
    }

    /// The end of a bracket that failed before it proved to be JSON, if it is broken JSON all the
    /// same: it stands alone and opens like JSON, or it has values inside that must not be promoted.
    fn unproven_extent(&self) -> Option<usize> {
        const NEAR: usize = 2000;
        let written = &self.text[self.at..];
        let inside = after_openers(written);
        let word = tokens::word(inside);
        work::scan(word.len());
        let after_word = inside[word.len()..].trim_start_matches(' ');
        let like_json =
            tokens::quote(inside).is_some() || inside.starts_with("\\\"") || after_word.starts_with([',', ':', '=']);
        if !like_json && !self.enclosure.is_fresh {
            return None;
        }
        let window = if self.enclosure.is_fresh {
            self.text
        } else {
            &self.text[..self.text.floor_char_boundary(self.at + NEAR)]
        };
        let Reach::Balanced(end) = extent::of(window, self.at) else { return None };
        let span = &self.text[self.at..end];
        let has_members = span.contains("\":") || span.contains("':");
        let is_list_or_record = like_json || word.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        (like_json && has_members || is_list_or_record && self.setting(end).alone).then_some(end)
    }
}

/// A bracket and a double quote, or nothing more at all.
fn opens_like_json(written: &str) -> bool {
    let inside = after_openers(written);
    inside.is_empty() || inside.starts_with('"')
}

/// As in `{name": 1}`.
fn lacks_first_quote(written: &str) -> bool {
    const LONGEST_KEY: usize = 80;
    let inside = after_openers(written);
    let near = &inside[..inside.floor_char_boundary(LONGEST_KEY)];
    near.find(['"', '\n', '{', '}']).is_some_and(|end| inside[end..].starts_with("\":"))
}

/// The text after its first few opening brackets.
fn after_openers(written: &str) -> &str {
    (0..4).fold(written, |rest, _| tokens::opener(rest).map_or(rest, |(_, width)| rest[width..].trim_start()))
}

/// Whether the text ends with a `"key":` that follows a comma, brace or tag or starts a line, or with a `key":`.
fn is_value_of_member(before: &str) -> bool {
    let Some(key) = last_line(before).trim_end_matches([' ', '[', '{']).strip_suffix("\":") else { return false };
    let Some((lead, _)) = key.rsplit_once('"') else { return true };
    let lead = lead.trim_end_matches([' ', '\t']);
    lead.is_empty() || lead.ends_with([',', '{', '>'])
}

/// Whether the text's last line could be a broken `"key":`.
fn may_follow_key(before: &str) -> bool {
    let line = last_line(before.trim_end());
    line.matches('"').count() % 2 == 1 || line.trim_end_matches(':').ends_with('"')
}

/// As much of it as a key can take.
fn last_line(text: &str) -> &str {
    text[text.ceil_char_boundary(text.len().saturating_sub(200))..].rsplit('\n').next().unwrap_or_default()
}
