//! The marks around reasoning, known by their shape: a bracketed token that names thinking. So a new
//! model's marks need no new rule.

use super::marks::{Mark, announces_answer, find, reasoning_subject};
use crate::syntax::parse::Ending;

/// These name reasoning only in a chat template's own tokens, which have a bar.
const TEMPLATE_SUBJECTS: [&str; 2] = ["channel", "inner"];
/// What the scan meets of reasoning.
#[derive(Clone, Copy)]
pub enum Reasoning {
    /// A whole block.
    Block,
    Unclosed,
    /// The end of a block whose opening mark was part of the prompt.
    End,
}

fn subject(mark: &Mark<'_>) -> Option<&'static str> {
    let in_template = TEMPLATE_SUBJECTS.into_iter().find(|word| mark.name.contains('|') && mark.has_word(&[word]));
    let subject = reasoning_subject(mark.name).or(in_template)?;
    // `<no_think>` and `<think/>` open nothing.
    if mark.has_word(&["no"]) || mark.name.ends_with('/') { None } else { Some(subject) }
}

/// Whether this text has a mark that could end a block.
pub fn may_end_in(text: &str) -> bool {
    let is_heading = |mark: &Mark<'_>| mark.bracket == '[' && announces_answer(mark.name);
    let is_token = |mark: &Mark<'_>| mark.name.starts_with('|');
    find(text, |mark| subject(mark).is_some() || is_heading(mark) || is_token(mark)).is_some()
        || ["[[ ##", "```", "~~~"].iter().any(|mark| text.contains(mark))
}

/// The reasoning, or the lone end of it, that `text` starts with.
pub fn read(before: &str, text: &str) -> Option<(Reasoning, usize)> {
    let mark = Mark::read(text)?;
    let topic = subject(&mark)?;
    let rest = &text[mark.length..];
    if mark.name == "|channel|" {
        return harmony_channel(rest).map(|(part, length)| (part, mark.length + length));
    }
    // A mark in the middle of a sentence, with no value after it, is being talked about.
    let is_mentioned = || {
        before.ends_with([' ', '"', '\''])
            && rest
                .trim_start_matches([' ', '"', '\''])
                .starts_with(|c: char| c.is_lowercase() || matches!(c, '.' | ','))
            && rest.starts_with([' ', '"', '\'', '.', ','])
            && !rest.contains(['{', '['])
    };
    if mark.closes() {
        return (!is_mentioned()).then_some((Reasoning::End, mark.length));
    }
    if let Some((at, closer)) = find(rest, |other| other.closes() && subject(other) == Some(topic)) {
        return Some((Reasoning::Block, mark.length + at + closer.length));
    }
    // `[REASONING]` may be a heading, which the next heading ends.
    if mark.bracket == '['
        && let Some((at, heading)) = find(rest, |other| other.bracket == '[' && announces_answer(other.name))
    {
        return Some((Reasoning::Block, mark.length + at + heading.length));
    }
    // Square brackets also hold an editor's word in a sentence.
    let is_in_sentence = mark.bracket == '['
        && before.trim_end_matches(' ').ends_with(char::is_alphanumeric)
        && mark.name.contains(char::is_lowercase);
    (!is_mentioned() && !is_in_sentence).then_some((Reasoning::Unclosed, text.len()))
}

/// In the harmony format only the final channel holds the answer; a commentary addressed to a tool is a call.
fn harmony_channel(text: &str) -> Option<(Reasoning, usize)> {
    let header = text.trim_start();
    if header.starts_with("final") {
        return Some((Reasoning::End, text.len() - header.len() + "final".len()));
    }
    let end = find(text, |mark| ["|end|", "|channel|", "|return|", "|call|"].contains(&mark.name));
    let is_call = header.split("<|message|>").next().is_some_and(|header| header.contains("to="));
    match end {
        _ if is_call => None,
        Some((at, mark)) if mark.name != "|call|" => Some((Reasoning::Block, at)),
        _ => header.starts_with("analysis").then_some((Reasoning::Unclosed, text.len())),
    }
}

/// Where a lone closer stands that is followed by a new line or an answer, as a real one is.
pub fn find_end(text: &str) -> Option<usize> {
    let (start, mark) = find(text, |mark| subject(mark).is_some()).filter(|(_, mark)| mark.closes())?;
    let rest = text[start + mark.length..].trim_start_matches(' ');
    (text[..start].ends_with('\n') || rest.is_empty() || rest.starts_with(['\r', '\n', '{', '`', '<'])).then_some(start)
}

/// What is left of harmony's marks once a server has stripped its tokens.
const STRIPPED: (&str, &str) = ("analysis", "assistantfinal");
/// Granite's marks, which are plain sentences.
const SPOKEN: [(&str, &str); 2] =
    [("Here is my thought process:", "Here is my response:"), ("Here's my thought process:", "Here's my response:")];

/// Reasoning that opens the text, between marks without brackets.
pub fn in_words(text: &str, ending: Ending) -> Option<(Reasoning, usize)> {
    let opening = text.trim_ascii_start();
    let is_stripped = opening.strip_prefix(STRIPPED.0).is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let end = |mark: &str| text.find(mark).map(|at| at + mark.len());
    let end = if is_stripped {
        end(STRIPPED.1).or_else(|| end("assistantcommentary"))
    } else {
        SPOKEN.iter().find(|(start, _)| opening.starts_with(start))?;
        SPOKEN.iter().find_map(|(_, mark)| end(mark))
    };
    // Any model may open with these words, and finish without the others.
    end.map(|end| (Reasoning::Block, end)).or((ending != Ending::Finished).then_some((Reasoning::Unclosed, text.len())))
}

/// Whether this prose ends reasoning whose opening mark was part of the prompt.
pub fn ends_in_words(prose: &str) -> bool {
    let prose = prose.trim_end();
    prose.ends_with(STRIPPED.1) || SPOKEN.iter().any(|(_, mark)| prose.ends_with(mark))
}
