//! What a caller should know about an accepted answer.

use std::ops::Range;

use crate::base::json::Json;
use crate::base::path::{Position, Trail};
use crate::base::problem::{Code, Problem, Problems, quoted};
use crate::base::repair::RepairKind;
use crate::syntax::parse::{Notes, looks_like_broken_latex, looks_like_broken_path};
use crate::syntax::recover::{has_fence_restart, has_leaked_tag};

/// `span` is where the value stands in `text`.
pub fn add(warnings: &mut Problems, value: &Json<'_>, notes: &Notes, text: &str, span: Range<usize>) {
    warnings.extend(notes.guesses.iter().cloned());
    for (name, offset) in &notes.repeated_keys {
        let msg = format!("this object repeats the key {}, and the last one counts.", quoted(name));
        warnings.push(Problem::new("output", Code::DuplicateKey, msg).at(Position::of(text, *offset)));
    }
    if let Some(offset) = notes.elision {
        let msg = "this comment suggests that the model left data out. Write all of it, and no comment.";
        warnings.push(Problem::new("output", Code::Placeholder, msg).at(Position::of(text, offset)));
    }
    if let Some(offset) = notes.guess {
        let msg = "a quote, bracket or colon near here is missing, surplus or mistyped, and the repair is a guess.";
        warnings.push(Problem::new("output", Code::GuessedStructure, msg).at(Position::of(text, offset)));
    }
    if notes.has_controls || may_have_tag(&text.as_bytes()[span]) {
        check_strings(warnings, value, notes, &Trail::new("output"));
    }
}

/// A quick test that spares most answers the look at each string. Some servers write `<` as an escape.
fn may_have_tag(written: &[u8]) -> bool {
    let opens_tag = |at: usize| written[at] == b'<' || written[at + 1..].starts_with(b"u003");
    memchr::memchr2_iter(b'<', b'\\', written).any(opens_tag)
}

fn check_strings<'v>(warnings: &mut Problems, value: &'v Json<'v>, notes: &Notes, trail: &Trail<'v>) {
    match value {
        _ if warnings.is_full() => {}
        Json::String(text) => warnings.extend(damage(text, notes).map(|(code, msg)| Problem::new(trail, code, msg))),
        Json::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| check_strings(warnings, item, notes, &trail.index(index)))
        }
        Json::Object(object) => {
            object.iter().for_each(|(name, member)| check_strings(warnings, member, notes, &trail.name(name)))
        }
        _ => {}
    }
}

/// What shows that a string is not what the model meant.
fn damage(text: &str, notes: &Notes) -> Option<(Code, &'static str)> {
    Some(if has_leaked_tag(text) {
        (
            Code::DamagedString,
            "This string has the tag of a tool call's parameter, so it may have swallowed the next argument.",
        )
    } else if !notes.has_controls {
        return None;
    } else if notes.repairs.has(RepairKind::ControlCharacter) && has_fence_restart(text) {
        (Code::DamagedString, "A fence ends and starts again in this string, as when a model is told to go on.")
    } else if has_nul_in_word(text) {
        (
            Code::DamagedString,
            "This string has a NUL in a word, as when a letter's \\u escape is miswritten. Write the letter itself.",
        )
    } else if looks_like_broken_latex(text) {
        (
            Code::SuspiciousEscape,
            "This string has a control character where a LaTeX command would start, as when \\frac is written with one backslash.",
        )
    } else if looks_like_broken_path(text) {
        (
            Code::SuspiciousEscape,
            "This string has control characters where a path would have backslashes. Write each backslash twice.",
        )
    } else {
        return None;
    })
}

fn has_nul_in_word(text: &str) -> bool {
    let is_in_word =
        |at: usize| text[..at].ends_with(char::is_alphabetic) || text[at + 1..].starts_with(char::is_alphanumeric);
    memchr::memchr_iter(0, text.as_bytes()).any(is_in_word)
}
