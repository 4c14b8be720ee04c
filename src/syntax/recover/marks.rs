//! Marks: the bracketed tokens of chat templates, such as `</think>`, `[TOOL_CALLS]` or `<|im_end|>`.

use crate::base::work;

/// Parts of the names of tags that announce the answer, and so count like a fence.
const ANSWER_WORDS: [&str; 9] = ["answer", "call", "final", "json", "message", "output", "response", "result", "tool"];
const REASONING_WORDS: [&str; 5] = ["think", "thought", "reasoning", "scratchpad", "monologue"];
const CLOSING_WORDS: [&str; 5] = ["end", "stop", "close", "suffix", "finish"];
const BRACKETS: [(char, char); 3] = [('<', '>'), ('[', ']'), ('◁', '▷')];
/// Words of a mark that has spaces in it, such as `[BEGIN THINKING]`. A longer one is an aside in a sentence.
const MOST_WORDS: usize = 3;
const LONGEST_MARK: usize = 80;

pub struct Mark<'t> {
    pub bracket: char,
    /// All between the brackets, less any attributes.
    pub name: &'t str,
    pub length: usize,
}

impl<'t> Mark<'t> {
    pub fn read(text: &'t str) -> Option<Self> {
        let (bracket, closer) = BRACKETS.into_iter().find(|(bracket, _)| text.starts_with(*bracket))?;
        let inside = &text[bracket.len_utf8()..text.floor_char_boundary(LONGEST_MARK)];
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_-:/|｜▁".contains(c);
        let mut length = inside.find(|c| !is_in_name(c))?;
        if inside[length..].starts_with(' ') {
            let spaced = &inside[..inside.find(|c| !is_in_name(c) && c != ' ')?];
            // `[I think so]` is prose, so between square brackets only capitals count.
            let is_token = bracket != '[' || !spaced.contains(char::is_lowercase);
            let is_short = spaced.split_whitespace().count() <= MOST_WORDS;
            if is_token && is_short && inside[spaced.len()..].starts_with(closer) && names_reasoning(spaced) {
                length = spaced.len();
            }
        }
        let (name, rest) = inside.split_at(length);
        work::charge(4 + name.len() as u64);
        let end = rest.find([closer, '\n']).filter(|&end| {
            rest[end..].starts_with(closer)
                && (end == 0 || bracket == '<' && rest.starts_with(' ') && rest[..end].contains('='))
        })?;
        Some(Self { bracket, name, length: bracket.len_utf8() + name.len() + end + closer.len_utf8() })
    }

    pub fn has_word(&self, words: &[&str]) -> bool {
        self.name
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| words.iter().any(|known| known.eq_ignore_ascii_case(word)))
    }

    pub fn closes(&self) -> bool {
        let is_half_barred = self.name.ends_with('|') && !self.name.starts_with('|');
        self.name.trim_start_matches(['|', '｜']).starts_with('/') || is_half_barred || self.has_word(&CLOSING_WORDS)
    }
}

/// The earliest start of a mark that ends after `offset`.
pub fn earliest_start(text: &str, offset: usize) -> usize {
    text.floor_char_boundary(offset.saturating_sub(LONGEST_MARK))
}

/// The first mark that is `wanted`, with its offset.
pub fn find<'t>(text: &'t str, wanted: impl Fn(&Mark<'_>) -> bool) -> Option<(usize, Mark<'t>)> {
    let starts = memchr::memchr3_iter(b'<', b'[', 0xE2, text.as_bytes()).inspect(|_| work::charge(2));
    let found = starts.filter_map(|at| Some((at, Mark::read(&text[at..])?))).find(|(_, mark)| wanted(mark));
    work::scan(found.as_ref().map_or(text.len(), |(at, _)| *at) / 4);
    found
}

/// Whether the text starts with what a chat template may take for one of its own tokens.
pub fn starts_template_mark(text: &str) -> bool {
    const SHORT_NAMES: [&str; 9] = ["s", "bos", "eos", "sop", "eop", "pad", "unk", "sys", "tools"];
    const SHORT_CAPITALS: [&str; 4] = ["INST", "ARGS", "IMG", "gMASK"];
    let has_shape = |mark: Mark<'_>| {
        let name = mark.name.trim_start_matches('/');
        let is_compound = name.contains(['_', '|', '▁']);
        match mark.bracket {
            '[' if SHORT_CAPITALS.contains(&name) => true,
            '[' => !name.contains(char::is_lowercase) && (is_compound || names_reasoning(name)),
            _ => is_compound || names_reasoning(name) || SHORT_NAMES.contains(&name.to_ascii_lowercase().as_str()),
        }
    };
    text.starts_with("<|") || text.starts_with("<｜") || Mark::read(text).is_some_and(has_shape)
}

/// The word for reasoning that a mark's name has, if any.
pub fn reasoning_subject(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    REASONING_WORDS.into_iter().find(|subject| name.contains(subject))
}

pub fn names_reasoning(name: &str) -> bool {
    reasoning_subject(name).is_some()
}

pub fn announces_answer(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ANSWER_WORDS.iter().any(|word| name.contains(word))
}
