//! Windows paths, whose backslashes often spell an escape by chance.

use super::escapes::{escapes, is_valid_escape};
use crate::base::work;

/// The most bytes of a path without a drive. A longer run of names is other text.
const LONGEST: usize = 260;

/// The length of the path whose first backslash is at `at`, in a string whose writer was not escaping.
pub(super) fn length(text: &str, at: usize) -> Option<usize> {
    drive_path(text, at).or_else(|| relative_path(text, at))
}

/// Whether the backslash at `at` may be the first of a path, as in `C:\temp`.
pub(super) fn follows_drive(text: &str, at: usize) -> bool {
    drive_path(&text[..text.floor_char_boundary(at + LONGEST)], at).is_some()
}

/// The length of the drive path whose first backslash is at `at`, if there is one.
fn drive_path(text: &str, at: usize) -> Option<usize> {
    let drive = text[..at].strip_suffix(':')?.strip_suffix(|c: char| c.is_ascii_alphabetic())?;
    let path = &text[at..];
    // "Case A:\nThe..." and "for x in s:\n\t..." end a line with what looks like a drive.
    let starts_line = path.strip_prefix("\\n").is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_lowercase()));
    if drive.ends_with(char::is_alphanumeric) || starts_line {
        return None;
    }
    let mut length = 0;
    while let Some(rest) = path[length..].strip_prefix('\\') {
        let end = rest.find(|c: char| !c.is_alphanumeric() && !" ._-$~()%".contains(c));
        let name = &rest[..end.unwrap_or(rest.len())];
        if !name.starts_with(|c: char| c.is_alphanumeric() || "._$%".contains(c)) {
            break;
        }
        length += 1 + name.len();
        // A folder's name may have a few spaces; a sentence has more, or ends in a stop.
        if name.ends_with([' ', '.']) || name.matches(' ').count() > 2 {
            break;
        }
    }
    let doubtful = path.starts_with("\\n") && escapes(&path[..length]).all(is_valid_escape);
    (length > 0 && !doubtful).then_some(length)
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '.' | '_' | '-' | '%' | '~')
}

/// Without a drive, a path shows by a backslash that is no escape or by a file's extension.
fn relative_path(text: &str, at: usize) -> Option<usize> {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(LONGEST))..at];
    let lead = before.trim_end_matches(is_name_character);
    let first = &before[lead.len()..];
    let ahead = &text[at..text.floor_char_boundary(at + LONGEST)];
    let path = &ahead[..ahead.find(|c: char| !is_name_character(c) && c != '\\').unwrap_or(ahead.len())];
    work::charge(4 + (first.len() + path.len()) as u64);
    let ends_sentence = first.ends_with('.') && !matches!(first, "." | "..");
    let starts_word = !first.is_empty() && !ends_sentence && !lead.ends_with(['\\', '{', '$', '^']);
    let is_folder =
        |name: &str| name.len() > 1 && !name.strip_prefix('n').is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_shown = !escapes(path).all(is_valid_escape) || has_extension(path) && !has_extension(first);
    (starts_word && path.split('\\').skip(1).all(is_folder) && is_shown).then_some(path.len())
}

fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| {
        (1..=4).contains(&end.len())
            && end.starts_with(|c: char| c.is_ascii_alphabetic())
            && end.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

/// Whether a decoded string has control characters where a path would have backslashes: `C:\new\table`.
pub fn looks_like_broken_path(text: &str) -> bool {
    let is_control = |c: char| matches!(c, '\n' | '\t' | '\r' | '\u{8}' | '\u{c}');
    text.split(' ').any(|word| {
        let Some((first, rest)) = word.split_once(is_control) else { return false };
        let is_name = |name: &str| name.starts_with(|c: char| c.is_ascii_lowercase()) && name.len() > 1;
        let is_drive = first.len() == 2 && first.ends_with(':') && first.starts_with(|c: char| c.is_ascii_alphabetic());
        let is_whole = word.len() == text.len();
        let is_shown = if is_drive {
            is_whole || has_extension(rest) || first.starts_with(char::is_uppercase) && rest.contains(is_control)
        } else {
            is_whole && has_extension(rest) && !has_extension(first) && first.chars().all(is_name_character)
        };
        is_shown && rest.split(is_control).all(is_name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_told_from_lines_of_text() {
        let path = |text: &str| length(text, text.find('\\').unwrap());
        assert_eq!(path(r"see docs\new\images now"), Some(11));
        assert_eq!(path(r"..\tools\run.bat"), Some(14));
        assert!(
            [r"one\ntwo", r"end.\nnext\alpha", r"x\nThe\sum", r"a\n\d"].into_iter().all(|text| path(text).is_none())
        );
    }

    #[test]
    fn a_broken_path_is_told_from_a_list() {
        assert!(["C:\new\table", "in D:\temp\report.txt now", "docs\notes.md"].into_iter().all(looks_like_broken_path));
        assert!(!["Option A:\nnothing", "a.txt\nb.txt", "one\ntwo"].into_iter().any(looks_like_broken_path));
    }
}
