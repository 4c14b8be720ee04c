//! The markup around answers: fences, tags, chat templates' tokens and section marks.

use super::marks::{announces_answer, names_reasoning};
use super::reasoning::{self, Reasoning};
use crate::base::work;

/// The most bytes of a tag or a section mark.
const LONGEST_MARK: usize = 120;
/// Tags that format prose. A number in one of them is not an answer.
const INLINE_TAGS: [&str; 14] =
    ["a", "b", "br", "em", "h1", "h2", "i", "li", "p", "span", "strong", "sub", "sup", "td"];
/// Tags around one argument of a tool call in XML.
const ARGUMENT_TAGS: [&str; 4] = ["parameter", "param", "arg_value", "argument"];

/// Labels of a fence that name no programming language.
const PLAIN_LABELS: [&str; 7] = ["text", "txt", "plain", "plaintext", "markdown", "md", "data"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// JSON, or none in particular.
    Data,
    Code,
}

pub enum Markup {
    /// With a label, it opens whether or not a fence is open.
    Fence(Option<Language>),
    Open {
        announces_answer: bool,
    },
    Close,
    /// DSPy's `[[ ## name ## ]]`.
    Section {
        holds_answer: bool,
    },
    /// A whole argument of a call, which is only a piece of what the model meant.
    Argument,
    Reasoning(Reasoning),
}

/// The markup that `text` starts with, and its length.
#[inline]
pub fn read(before: &str, text: &str) -> Option<(Markup, usize)> {
    match text.as_bytes() {
        [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => Some(fence(text)),
        // A tag in backquotes is being talked about.
        [b'<', ..] if before.ends_with('`') && !before.ends_with("```") && is_closed_by_backquote(text) => None,
        [b'[', b'[', b' ', b'#', b'#', ..] => section(text),
        [b'<' | b'[' | 0xE2, ..] if let Some((part, length)) = reasoning::read(before, text) => {
            Some((Markup::Reasoning(part), length))
        }
        [b'<', b'|', ..] => template_token(text),
        [b'<', ..] => element(text),
        _ => None,
    }
}

/// Whether more text could change what markup `text` starts with.
pub fn may_be_unfinished(text: &str) -> bool {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-:/|｜▁#+".contains(c);
    let is_open_name = |rest: &str| rest.chars().all(is_in_name);
    text.len() < LONGEST_MARK
        && match text.chars().next() {
            Some('`' | '~') => is_open_name(text.trim_start_matches(['`', '~']).trim_matches([' ', '\t'])),
            Some('<') if text.starts_with("<|channel|>") => !text.contains("<|message|>"),
            Some('<') => !text[1..].starts_with(' ') && !text[1..].contains(['>', '<', '\n', '{', '[']),
            Some('[') if "[[ ##".starts_with(text) || text.starts_with("[[ ##") => !text.contains("## ]]"),
            Some('[') => is_open_name(&text[1..]) || text[1..].chars().all(|c| c.is_ascii_uppercase() || c == ' '),
            Some('◁') => is_open_name(&text['◁'.len_utf8()..]),
            _ => false,
        }
}

fn is_closed_by_backquote(text: &str) -> bool {
    text.bytes().take(LONGEST_MARK).take_while(|byte| !matches!(byte, b'\n' | b'{')).any(|byte| byte == b'`')
}

/// How far `text` is prose for certain, its first character included.
pub fn prose_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_mark = |&at: &usize| match bytes[at] {
        b'{' | b'[' | b'`' | b'~' | b'<' | 0xEF => true,
        b'"' => matches!(bytes[at - 1], b'\n' | b' ' | b'\t'),
        0xE2 => text[at..].starts_with('◁'),
        _ => false,
    };
    let length = (1..bytes.len()).find(is_mark).unwrap_or(bytes.len());
    work::scan(length);
    length
}

fn section(text: &str) -> Option<(Markup, usize)> {
    let (name, _) = text[..text.floor_char_boundary(LONGEST_MARK)].strip_prefix("[[ ##")?.split_once("## ]]")?;
    let length = name.len() + "[[ #### ]]".len();
    if names_reasoning(name) {
        let next = text[length..].find("[[ ##");
        work::scan(next.unwrap_or(text.len()));
        let (part, length) = next.map_or((Reasoning::Unclosed, text.len()), |next| (Reasoning::Block, length + next));
        return Some((Markup::Reasoning(part), length));
    }
    Some((Markup::Section { holds_answer: name.trim() != "completed" }, length))
}

fn fence(text: &str) -> (Markup, usize) {
    let after_marks = text.trim_start_matches(['`', '~']);
    let label = after_marks.trim_start_matches([' ', '\t']);
    let after_label = label.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+#-_".contains(c));
    let word = &label[..label.len() - after_label.len()];
    if names_reasoning(word) && after_label.starts_with(['\r', '\n']) {
        let end = after_label.find(&text[..3]).map(|at| text.len() - after_label.len() + at + 3);
        work::scan(end.unwrap_or(text.len()));
        let (part, length) = end.map_or((Reasoning::Unclosed, text.len()), |end| (Reasoning::Block, end));
        return (Markup::Reasoning(part), length);
    }
    // Prose may go on after a closing fence, and a scalar may stand right after an opening one.
    let ends_line = after_label.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
    let labelled =
        word.starts_with(|c: char| c.is_ascii_alphabetic()) && ends_line || word.eq_ignore_ascii_case("json");
    let language =
        || if is_one_of(word, &PLAIN_LABELS) || announces_answer(word) { Language::Data } else { Language::Code };
    (Markup::Fence(labelled.then(language)), text.len() - if labelled { after_label.len() } else { after_marks.len() })
}

/// The length of an opening fence, with the closing one before it if there is one.
pub fn fence_restart(text: &str) -> Option<usize> {
    let read = |text: &str| (text.starts_with("```") || text.starts_with("~~~")).then(|| fence(text));
    match read(text)? {
        (Markup::Fence(None), closing) => {
            let next = text[closing..].trim_start();
            read(next).map(|(_, opening)| text.len() - next.len() + opening)
        }
        (_, opening) => Some(opening),
    }
}

/// Whether a fence ends in this text, and one for JSON starts right after it.
pub fn has_fence_restart(text: &str) -> bool {
    let restarts = |(at, _): (usize, &str)| text[at + 4..].trim_start().starts_with("```json");
    work::scan(text.len());
    text.match_indices("\n```").any(restarts)
}

/// Whether a string has a part of the tags around a tool call's argument, which the server should have taken off.
pub fn has_leaked_tag(text: &str) -> bool {
    let mut open: Vec<&str> = Vec::new();
    let mut follows_stray_closer = false;
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        work::charge(8);
        let Some(Tag { name, closing, length }) = tag(&text[at..]) else { continue };
        let is_argument = is_argument_tag(name);
        if closing {
            work::charge(open.len() as u64);
            let opener = open.iter().rposition(|opened| *opened == name);
            follows_stray_closer = opener.is_none();
            if follows_stray_closer && is_argument {
                return true;
            }
            open.truncate(opener.unwrap_or(open.len()));
        } else if is_argument && follows_stray_closer {
            return true;
        } else if !text[..at + length].ends_with("/>") {
            open.push(name);
        }
    }
    false
}

fn is_argument_tag(name: &str) -> bool {
    is_one_of(name.rsplit(':').next().unwrap_or(name), &ARGUMENT_TAGS)
}

struct Tag<'t> {
    name: &'t str,
    closing: bool,
    length: usize,
}

fn tag(text: &str) -> Option<Tag<'_>> {
    let inner = text.strip_prefix('<')?;
    let named = inner.strip_prefix('/').unwrap_or(inner);
    if !named.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let end = named.bytes().take(LONGEST_MARK).position(|byte| b"<>\n{[".contains(&byte))?;
    let (name, attributes) = named[..end].split_once([' ', '=']).unwrap_or((&named[..end], ""));
    let well_formed = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-:".contains(&byte))
        && (!attributes.contains(' ') || attributes.contains('='))
        && named.as_bytes()[end] == b'>';
    well_formed.then(|| Tag { name, closing: named.len() < inner.len(), length: text.len() - named.len() + end + 1 })
}

fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

fn element(text: &str) -> Option<(Markup, usize)> {
    let Tag { name, closing, length } = tag(text).filter(|tag| !is_one_of(tag.name, &INLINE_TAGS))?;
    Some(if closing {
        (Markup::Close, length)
    } else if is_argument_tag(name) {
        let end = text.find(&format!("</{name}>")).map_or(text.len(), |at| at + name.len() + 3);
        work::scan(end);
        (Markup::Argument, end)
    } else {
        (Markup::Open { announces_answer: announces_answer(name) }, length)
    })
}

/// `<|...|>`, as chat templates write them.
fn template_token(text: &str) -> Option<(Markup, usize)> {
    let length = text[2..].bytes().take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'_').count();
    let (name, rest) = text[2..].split_at(length);
    let rest = rest.strip_prefix("|>")?;
    let opens = name == "message" || name.starts_with("START_");
    Some((if opens { Markup::Open { announces_answer: true } } else { Markup::Close }, text.len() - rest.len()))
}

/// Whether `text`, which is inside a fence, closes it. Fences with a language nest.
pub fn closes_fence(text: &str) -> bool {
    let mut depth = 1;
    for line in text.lines().skip(1).map(str::trim) {
        work::scan(line.len());
        if line.starts_with("```") || line.starts_with("~~~") {
            depth += if line.trim_start_matches(['`', '~']).is_empty() { -1 } else { 1 };
            if depth == 0 {
                return true;
            }
        }
    }
    false
}
