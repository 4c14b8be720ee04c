//! What a caller should know about an accepted answer.

use crate::json::Json;
use crate::parse::{Notes, looks_like_broken_latex, looks_like_broken_path};
use crate::plan::Walker;
use crate::problem::{Code, Position, Problem, Problems, Trail, quoted};

pub fn add(warnings: &mut Problems, value: &Json<'_>, notes: &Notes, text: &str) {
    warnings.extend(notes.doubts.iter().cloned());
    for (name, offset) in &notes.repeated_keys {
        let msg = format!("this object repeats the key {}, and the last one counts.", quoted(name));
        warnings.push(Problem::new("output", Code::DuplicateKey, msg).at(Position::of(text, *offset)));
    }
    if let Some(offset) = notes.elision {
        let msg = "this comment suggests that the model left data out.";
        warnings.push(Problem::new("output", Code::Placeholder, msg).at(Position::of(text, offset)));
    }
    if let Some(offset) = notes.guess {
        let msg = "a quote, bracket or colon near here is missing or surplus, and the repair is a guess.";
        warnings.push(Problem::new("output", Code::GuessedStructure, msg).at(Position::of(text, offset)));
    }
    if notes.has_controls {
        suspicious_escapes(warnings, value, &Trail::new("output"));
    }
}

/// Objects that pass only because all their properties are optional.
pub fn unknown_objects(warnings: &mut Problems, walker: Walker<'_>, value: &Json<'_>) {
    walker.visit(walker.root(), value, &Trail::new("output"), &mut |shape, value, trail| {
        let is_unknown = |(name, _)| walker.member(shape, name).shape().is_none();
        if let Some((first, _)) = value.members().next()
            && value.members().all(is_unknown)
            && shape.as_object().is_some_and(|object| object.is_lax())
        {
            let msg =
                format!("The schema knows no key of this object, such as {}. Use the schema's names.", quoted(first));
            warnings.push(Problem::new(trail, Code::NoKnownProperty, msg));
        }
    });
}

fn suspicious_escapes<'v>(warnings: &mut Problems, value: &'v Json<'v>, trail: &Trail<'v>) {
    match value {
        _ if warnings.is_full() => {}
        Json::String(text) if looks_like_broken_latex(text) => {
            let msg = "This string has a control character where a LaTeX command would start, as when \\frac is written with one backslash.";
            warnings.push(Problem::new(trail, Code::SuspiciousEscape, msg));
        }
        Json::String(text) if looks_like_broken_path(text) => {
            let msg =
                "This string has control characters where a path would have backslashes. Write each backslash twice.";
            warnings.push(Problem::new(trail, Code::SuspiciousEscape, msg));
        }
        Json::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| suspicious_escapes(warnings, item, &trail.index(index)))
        }
        Json::Object(object) => {
            object.iter().for_each(|(name, member)| suspicious_escapes(warnings, member, &trail.name(name)))
        }
        _ => {}
    }
}
