//! The markup around answers: fences, tags and reasoning blocks.

use crate::work;

const REASONING_TAGS: [&str; 6] = ["think", "thinking", "reasoning", "thought", "scratchpad", "seed:think"];
/// The marks around reasoning in chat templates that do not use a tag.
const REASONING_MARKS: [(&str, &str); 4] = [
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
];
/// Tags that format prose. A number in one of them is not an answer.
const INLINE_TAGS: [&str; 14] =
    ["a", "b", "br", "em", "h1", "h2", "i", "li", "p", "span", "strong", "sub", "sup", "td"];
/// Parts of the names of tags that announce the answer, and so count like a fence.
const ANSWER_WORDS: [&str; 9] = ["answer", "call", "final", "json", "message", "output", "response", "result", "tool"];

pub enum Markup {
    /// `labelled`: with a language, so it opens whether or not a fence is open.
    Fence {
        labelled: bool,
    },
    Open {
        announces_answer: bool,
    },
    Close,
    /// A whole block of reasoning.
    Reasoning,
    UnclosedReasoning,
    /// The end of reasoning whose opening tag was part of the prompt.
    ReasoningEnd,
}

/// The markup that `text` starts with, and its length.
pub fn read(text: &str) -> Option<(Markup, usize)> {
    if let Some((_, closing)) = REASONING_MARKS.iter().find(|(opening, _)| text.starts_with(opening)) {
        let end = text.find(closing).map(|at| at + closing.len());
        work::scan(end.unwrap_or(text.len()));
        return Some(end.map_or((Markup::UnclosedReasoning, text.len()), |end| (Markup::Reasoning, end)));
    }
    match text.as_bytes() {
        [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => Some(fence(text)),
        [b'<', b'|', ..] => template_token(text),
        [b'<', ..] => element(text),
        _ => None,
    }
}

fn fence(text: &str) -> (Markup, usize) {
    let after_marks = text.trim_start_matches(['`', '~']);
    let label = after_marks.trim_start_matches([' ', '\t']);
    let after_label = label.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+#-_".contains(c));
    let word = &label[..label.len() - after_label.len()];
    // Prose may go on after a closing fence, and a scalar may stand right after an opening one.
    let ends_line = after_label.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
    let labelled =
        word.starts_with(|c: char| c.is_ascii_alphabetic()) && ends_line || word.eq_ignore_ascii_case("json");
    (Markup::Fence { labelled }, text.len() - if labelled { after_label.len() } else { after_marks.len() })
}

struct Tag<'t> {
    name: &'t str,
    closing: bool,
    length: usize,
}

fn tag(text: &str) -> Option<Tag<'_>> {
    const LONGEST: usize = 120;
    let inner = text.strip_prefix('<')?;
    let named = inner.strip_prefix('/').unwrap_or(inner);
    if !named.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let end = named.bytes().take(LONGEST).position(|byte| b"<>\n{[".contains(&byte))?;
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
    Some(match (is_one_of(name, &REASONING_TAGS), closing) {
        (true, false) => match find_closing(text, &[name]) {
            Some((_, end)) => (Markup::Reasoning, end),
            None => (Markup::UnclosedReasoning, text.len()),
        },
        (true, true) => (Markup::ReasoningEnd, length),
        (false, true) => (Markup::Close, length),
        (false, false) => (opening(name), length),
    })
}

fn opening(name: &str) -> Markup {
    let name = name.to_ascii_lowercase();
    Markup::Open { announces_answer: ANSWER_WORDS.iter().any(|word| name.contains(word)) }
}

/// Where the first closing tag with one of these names starts and ends.
fn find_closing(text: &str, names: &[&str]) -> Option<(usize, usize)> {
    let found = memchr::memmem::find_iter(text.as_bytes(), "</")
        .find_map(|at| tag(&text[at..]).filter(|tag| is_one_of(tag.name, names)).map(|tag| (at, at + tag.length)));
    work::scan(found.map_or(text.len(), |(_, end)| end));
    found
}

/// Where a `</think>` stands that is followed by a new line or an answer, as a real one is.
pub fn find_reasoning_end(text: &str) -> Option<usize> {
    let (start, end) = find_closing(text, &REASONING_TAGS)?;
    let rest = text[end..].trim_start_matches(' ');
    (text[..start].ends_with('\n') || rest.is_empty() || rest.starts_with(['\r', '\n', '{', '`'])).then_some(start)
}

/// `<|...|>`, as in the harmony format, where the analysis channel holds the reasoning.
fn template_token(text: &str) -> Option<(Markup, usize)> {
    let length = text[2..].bytes().take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'_').count();
    let (name, rest) = text[2..].split_at(length);
    let rest = rest.strip_prefix("|>")?;
    if name == "channel" && rest.trim_start().starts_with("analysis") {
        let ends = |&at: &usize| ["<|end|>", "<|channel|>", "<|return|>"].iter().any(|end| rest[at..].starts_with(end));
        return Some(match memchr::memmem::find_iter(rest.as_bytes(), "<|").find(ends) {
            Some(end) => (Markup::Reasoning, text.len() - rest.len() + end),
            None => (Markup::UnclosedReasoning, text.len()),
        });
    }
    Some((if name == "message" { opening(name) } else { Markup::Close }, text.len() - rest.len()))
}

/// Whether `text`, which is inside a fence, closes it. Fences with a language nest.
pub fn closes_fence(text: &str) -> bool {
    let mut depth = 1;
    for line in text.lines().skip(1).map(str::trim) {
        if let Some((Markup::Fence { .. }, _)) = read(line) {
            depth += if line.trim_start_matches(['`', '~']).is_empty() { -1 } else { 1 };
            if depth == 0 {
                return true;
            }
        }
    }
    false
}
