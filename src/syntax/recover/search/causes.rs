//! A repair never leaves its own cause in the value. So before a mark is put in, the characters beside the place are
//! asked whether one of them was meant as that mark.
//!
//! | text | lacks | beside the place | edit |
//! |---|---|---|---|
//! | `"Leeds, "b"` | a quote | a letter | add the quote |
//! | `"Leeds”, "b"` | a quote | a quote | replace it |
//! | `"in “Leeds”, "b"` | a quote | a quote that the string opened | add the quote |
//! | `"Leeds*, "b"` | a quote | other punctuation | add the quote, as a guess |
//! | `"Leeds," "b"` | a comma | a comma inside the quote | swap the two |

use std::ops::Range;

use super::edit::{Edit, EditKind};
use super::lookalikes::{self, AnyQuote, are_partners, is_punctuation, is_quote, leading_quote, trailing_quote};
use crate::base::work;
use crate::syntax::parse::tokens::{self, Quote};

const BRACKETS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];

/// The quote that opens the innermost quotation which is still open at the end of `text`.
pub fn open_quotation(text: &str) -> Option<char> {
    work::scan(2 * text.len());
    let (mut open, mut previous) = (Vec::new(), ' ');
    let mut characters = text.chars().filter(|c| *c != '\\').peekable();
    while let Some(c) = characters.next() {
        let next = characters.peek().copied().unwrap_or(' ');
        let is_apostrophe = || lookalikes::is_single(c) && previous.is_alphanumeric() && next.is_alphanumeric();
        if is_quote(c) && !is_apostrophe() {
            if open.last().is_some_and(|opener| are_partners(*opener, c)) {
                open.pop();
            } else if opens_quotation(previous, c, next) {
                open.push(c);
            }
        }
        previous = c;
    }
    open.pop()
}

fn opens_quotation(previous: char, quote: char, next: char) -> bool {
    let ends_phrase = ",;:)]}".contains(next);
    !ends_phrase && (lookalikes::is_opening(quote) || !previous.is_alphanumeric() && !next.is_whitespace())
}

/// The quote that `text` ends in, unless the text itself opened it.
fn unopened_quote(text: &str) -> Option<AnyQuote> {
    let last = trailing_quote(text)?;
    let opener = open_quotation(&text[..text.len() - last.length]);
    opener.is_none_or(|opener| !are_partners(opener, last.sign)).then_some(last)
}

/// Whether `text` has this kind of bracket, as often opened as closed.
fn is_balanced(text: &str, bracket: char) -> bool {
    work::scan(text.len());
    let mut pairs = BRACKETS.into_iter().filter(|pair| pair.0 == bracket || pair.1 == bracket);
    pairs.any(|(opener, closer)| text.matches(opener).count() == text.matches(closer).count())
}

/// The edit that ends a string at `at`. `string` is its text up to there.
pub fn last_quote(string: &str, at: usize, quote: Quote) -> Edit {
    let text = string.trim_end_matches(' ');
    work::scan(text.len());
    let Some(last) = unopened_quote(text) else {
        let is_explained = |c: char| !is_punctuation(c) || is_quote(c) || is_balanced(text, c);
        let ends_plainly = text.len() == string.len() && text.chars().next_back().is_none_or(is_explained);
        // A stray quote before a value reads as the first quote of a string that holds it.
        let may_be_no_string = text.starts_with(' ') || quote != Quote::Double && text.contains('"');
        // In `"x\, 1` the backslash may be the quote.
        let may_end_earlier = ["\\,", "\\]", "\\}"].iter().any(|escaped| text.contains(escaped));
        return EditKind::AddQuote(quote).at(at).weak_if(!ends_plainly || may_be_no_string || may_end_earlier);
    };
    let mut kept = &text[..text.len() - last.length];
    // Two apostrophes look like one double quote.
    if let Some(twin) = unopened_quote(kept).filter(|twin| twin.sign == last.sign && lookalikes::is_single(twin.sign)) {
        kept = &kept[..kept.len() - twin.length];
    }
    let (start, length) = (at - string.len() + kept.len(), text.len() - kept.len());
    let has_backslash = text[kept.len()..].starts_with('\\');
    if has_backslash && may_be_folder(kept) {
        return EditKind::KeepBackslash.at(start).weak_if(true);
    }
    let may_be_text =
        kept.is_empty() || is_measure(kept) || unopened_quote(kept).is_some() || open_quotation(kept).is_some();
    EditKind::Retype { length, meant: quote.closing() }.at(start).weak_if(may_be_text)
}

/// As in `"C:\temp\"`, where the last backslash is the path's.
fn may_be_folder(text: &str) -> bool {
    let is_drive = text.len() == 2 && text.ends_with(':');
    is_drive || text.contains(":\\") || text.contains("\\\\") || text.starts_with(".\\") || text.starts_with("..\\")
}

/// As in `a 5”` or `6'`, where the quote may stand for inches or feet.
fn is_measure(text: &str) -> bool {
    let word = text.rsplit([' ', '\'', '×']).next().unwrap_or_default();
    let is_small = |digits: &str| (1..=2).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    word.split('x').all(|number| number.splitn(2, ['.', '/']).all(is_small))
}

/// How a string may start that has no double quote at `at`.
pub enum Start {
    /// The edit that opens it, and where its text then starts.
    Opened(Edit, usize),
    /// Both its quotes are mistyped, as in `«x»`: the two edits, and where the string ends.
    Enclosed([Edit; 2], usize),
}

pub fn first_quote(text: &str, at: usize) -> Start {
    let rest = &text[at..];
    let added = |is_weak| Start::Opened(EditKind::AddQuote(Quote::Double).at(at).weak_if(is_weak), at);
    let Some(first) = leading_quote(rest) else {
        // In `[null\"x"]` the backslash may be the comma.
        let before_quote = &rest[..rest.find(['"', '\n']).unwrap_or(rest.len())];
        work::scan(before_quote.len());
        return added(rest.starts_with(is_punctuation) || before_quote.ends_with('\\'));
    };
    let retype = |at, length| EditKind::Retype { length, meant: "\"" }.at(at);
    let twin =
        leading_quote(&rest[first.length..]).filter(|twin| twin.sign == first.sign && lookalikes::is_single(twin.sign));
    let start = at + first.length + twin.map_or(0, |twin| twin.length);
    let end = Quote::Double.find(text, start).unwrap_or(text.len());
    work::scan(end - start);
    let string = text[start..end].lines().next().unwrap_or_default();
    match partner(string, first.sign) {
        None => Start::Opened(retype(at, start - at), start),
        // The parser reads a pair of the quotes that it knows.
        Some(last) if tokens::quote(rest).is_none() && ends_entry(&text[start + last.end..]) => {
            Start::Enclosed([retype(at, start - at), retype(start + last.start, last.len())], start + last.end)
        }
        Some(_) => added(true),
    }
}

fn ends_entry(after: &str) -> bool {
    after.starts_with([',', ':', '}', ']', '\r', '\n'])
}

/// The quote in `text` that closes an `opener` before it.
fn partner(text: &str, opener: char) -> Option<Range<usize>> {
    text.char_indices().map(|(at, c)| at + c.len_utf8()).find_map(|end| {
        work::charge(2);
        let quote = trailing_quote(&text[..end]).filter(|quote| are_partners(opener, quote.sign))?;
        let (before, after) = (&text[..end - quote.length], &text[end..]);
        let starts_word = after.starts_with(char::is_alphanumeric);
        let is_apostrophe = starts_word && lookalikes::is_single(quote.sign);
        let opens = starts_word && before.ends_with(' ');
        (!is_apostrophe && !opens && unopened_quote(&text[..end]).is_some()).then_some(before.len()..end)
    })
}

/// The text of the string that `before` ends with, and the width of its last quote.
fn string_before(before: &str) -> Option<(&str, usize)> {
    let (end, sign) = before.char_indices().next_back()?;
    let quote = tokens::quote(&before[end..])?;
    let is_first = |&(at, _): &(usize, char)| {
        tokens::quote(&before[at..]) == Some(quote) && !lookalikes::ends_in_escape(&before[..at])
    };
    let start = before[..end].char_indices().rfind(is_first).map_or(0, |(at, c)| at + c.len_utf8());
    work::scan(2 * (end - start));
    Some((&before[start..end], sign.len_utf8()))
}

/// The edit for a `mark` that is missing at `at`, if the string before that place ends in it: `"x," "b"`.
pub fn mark_before(text: &str, at: usize, is_mark: impl Fn(char) -> bool) -> Option<Edit> {
    let (string, quote_width) = string_before(&text[..at])?;
    let (offset, mark) = string.trim_end_matches(' ').char_indices().next_back().filter(|(_, c)| is_mark(*c))?;
    if is_balanced(string, mark) {
        return None;
    }
    // A closer takes the line break before it along.
    let kept = string[..offset].trim_end_matches(' ').strip_suffix('\n').map_or(&string[..offset], str::trim_end);
    let length = string.len() - kept.len() + quote_width;
    let may_be_code = kept.contains(['{', '}', '[', ']', '\n', '\\']);
    let follows_word = kept.ends_with(char::is_alphanumeric);
    Some(EditKind::MoveQuoteBack { length }.at(at - length).weak_if(may_be_code || !follows_word))
}

/// The same, if the string at `at` starts with it: `"x"",b"`. Text often does, so this is a guess.
pub fn mark_after(text: &str, at: usize, is_mark: impl Fn(char) -> bool) -> Option<Edit> {
    let quote = tokens::quote(&text[at..])?;
    let start = at + quote.width();
    let mark = text[start..].chars().next().filter(|c| is_mark(*c))?;
    let string = &text[start..quote.find(text, start)?];
    let kept = string[mark.len_utf8()..].trim_start_matches(' ');
    let length = quote.width() + string.len() - kept.len();
    (!is_balanced(string, mark)).then(|| EditKind::MoveQuoteOn { length }.at(at).weak_if(true))
}
