//! Where the lines of a source end.

use super::{Line, Separator};
use crate::base::work;

/// HTML may have no line breaks. These tags, without their `<`, end a line of it.
const BLOCK_ENDS: [&str; 10] = ["/li", "/p", "/div", "/dd", "/caption", "/h1", "/h2", "/h3", "/h4", "br"];
const RULE_MARKS: &str = "-=_─━═";
const RULE_JOINTS: &str = "+|:│┃║┼├┤┬┴┌┐└┘╪╞╡╔╗╚╝╠╣╦╩╬";

struct LineReader<'t> {
    text: &'t str,
    lines: Vec<Line>,
    start: usize,
    blanks: u8,
    is_in_row: bool,
}

pub fn of(text: &str) -> Vec<Line> {
    work::charge(text.len() as u64 / 16);
    let bytes = text.as_bytes();
    let line_end = if memchr::memchr(b'\n', bytes).is_some() { b'\n' } else { b'\r' };
    let mut reader = LineReader { text, lines: Vec::new(), start: 0, blanks: 0, is_in_row: false };
    for at in memchr::memchr3_iter(line_end, b'\x0c', b'<', bytes) {
        work::charge(2);
        if bytes[at] == b'<' {
            reader.meet_tag(at);
        } else if !reader.is_in_row {
            let is_blank = !reader.end_line(at + 1) && !text[..at].trim_end_matches('\r').ends_with('>');
            reader.blanks = reader.blanks.saturating_add(u8::from(is_blank));
        }
    }
    reader.end_line(text.len());
    reader.lines
}

/// Whether the text after a `<` is this tag.
pub(super) fn is_tag(text: &str, name: &str) -> bool {
    let has_name = text.get(..name.len()).is_some_and(|written| written.eq_ignore_ascii_case(name));
    has_name && text[name.len()..].starts_with(['>', ' ', '/', '\n'])
}

impl LineReader<'_> {
    fn meet_tag(&mut self, at: usize) {
        let rest = &self.text[at + 1..];
        if is_tag(rest, "tr") || is_tag(rest, "/table") {
            self.end_line(at);
            self.is_in_row = is_tag(rest, "tr");
        } else if is_tag(rest, "/tr") || !self.is_in_row && BLOCK_ENDS.iter().any(|name| is_tag(rest, name)) {
            let length = rest.bytes().take("/caption >".len()).position(|byte| byte == b'>');
            self.end_line(length.map_or(at, |length| at + length + 2));
            self.is_in_row = false;
        }
    }

    /// Returns false for a blank one.
    fn end_line(&mut self, end: usize) -> bool {
        let (margin, end) = (self.start, end.max(self.start));
        self.start = end;
        let filled = self.text[margin..end].trim_end();
        let content = filled.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if content.is_empty() {
            return false;
        }
        work::charge(8 + content.len() as u64 / 16);
        self.lines.push(Line {
            margin: margin as u32,
            start: (margin + filled.len() - content.len()) as u32,
            end: (margin + filled.len()) as u32,
            separator: if self.is_in_row { Some(Separator::Tag) } else { Separator::of(content) },
            is_rule: is_rule(content),
            is_csv: false,
            block: 0,
            blanks_before: std::mem::take(&mut self.blanks),
        });
        true
    }
}

fn is_rule(line: &str) -> bool {
    let is_drawn = line.chars().all(|c| c == ' ' || RULE_MARKS.contains(c) || RULE_JOINTS.contains(c));
    is_drawn && line.matches(|c| RULE_MARKS.contains(c)).count() >= 3
}
