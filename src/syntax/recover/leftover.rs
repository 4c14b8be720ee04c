//! Whether the text after a value is more of that value, which then closed too early.

use crate::base::work;
use crate::syntax::parse::lookahead::{fits_value, starts_member};
use crate::syntax::parse::tokens;

/// How far a value's stray closer is looked for.
const REACH: usize = 16 * crate::base::limits::KIB;
/// How far the end of a string is looked for.
const LINE: usize = 240;

#[inline]
pub fn continues(after: &str) -> bool {
    let rest = after.trim_start();
    match rest.as_bytes().first() {
        None | Some(b'`' | b'<' | b'{' | b'[') => false,
        Some(b',') => {
            let next = tokens::after_space(&rest[1..]);
            let is_entry =
                |end: usize| next[end..].starts_with(']') && fits_value(next) || next[..end].contains([':', '"']);
            starts_member(next) || stray_closer(next).is_some_and(is_entry)
        }
        Some(b'"') if starts_member(rest) && has_stray_closer(rest) => true,
        _ => tokens::closer(rest).is_some() || rest.len() == after.len() && runs_on(rest),
    }
}

/// The stricter test for a value that needed an edit, where the edit may be what closed it.
pub fn may_continue(rest: &str) -> bool {
    let is_entry = |next: &str| tokens::quote(next).is_some() || tokens::opener(next).is_some();
    rest.strip_prefix(',').is_some_and(|next| is_entry(next.trim_start()))
        || starts_member(rest)
        || has_stray_closer(rest)
}

pub fn has_stray_closer(text: &str) -> bool {
    stray_closer(text).is_some()
}

/// Whether a value goes on after the fence or tag that `text` starts with: a closer follows that nothing opens.
pub fn resumes(text: &str) -> bool {
    let near = &text[..text.floor_char_boundary(REACH)];
    near.split("\n```").any(has_stray_closer)
}

/// The length of the members and closers that stand after a value which closed too early.
pub fn length(after: &str) -> usize {
    let mut rest = after;
    loop {
        let next = tokens::after_closers(rest);
        match stray_closer(next) {
            Some(closer) if next.starts_with(',') => rest = &next[closer + 1..],
            _ => return after.len() - rest.len(),
        }
    }
}

/// The offset of the first closer that nothing in `text` opens, before any fence.
fn stray_closer(text: &str) -> Option<usize> {
    let near = &text.as_bytes()[..text.len().min(REACH)];
    let mut depth = 0usize;
    let stop = near.iter().enumerate().position(|(at, byte)| {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 0 => return true,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        near[at..].starts_with(b"\n```")
    });
    work::scan(stop.unwrap_or(near.len()));
    stop.filter(|at| near[*at] != b'\n')
}

/// Whether it reads like the rest of a string: `")"}` after `{"code": "print("}`.
fn runs_on(text: &str) -> bool {
    let line = text[..text.floor_char_boundary(LINE)].split(['\n', '{', '[']).next().unwrap_or_default();
    work::scan(line.len());
    line.match_indices('"').any(|(at, _)| {
        let rest = text[at + 1..].trim_start();
        let ends_key = rest.starts_with(':') && !line[..at].contains('"');
        ends_key
            || tokens::closer(rest).is_some()
            || rest.strip_prefix(',').is_some_and(|next| starts_member(next.trim_start()))
    })
}
