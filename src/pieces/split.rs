//! Cuts a long source into pieces that overlap a little.
//!
//! With pieces of 1,000 characters, the first ends at the strongest boundary between 800 and 1,000: a page before a
//! paragraph, a line, a sentence or a word. If that is at 950, the next starts at the strongest between 800 and 950. So
//! a row that the first piece cuts is whole in the second.

use std::ops::Range;

use crate::base::problem::{Code, Refusal};
use crate::base::{limits, work};
use crate::grounding::ends_sentence;

/// Hundredths of a piece's size by which it may end early, and by which the next may start before its end.
const EARLY_END: usize = 20;
const OVERLAP: usize = 15;

/// HTML may have no line breaks. These tags, without their `>`, end a line of it.
const BLOCK_ENDS: [&str; 9] = ["</tr", "</li", "</p", "</div", "</dd", "</table", "<br", "<br/", "<br /"];

#[derive(Clone, Debug)]
pub struct Cut {
    pub bytes: Range<usize>,
    pub code_points: Range<usize>,
}

/// The weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TextBoundary {
    Character,
    Word,
    Sentence,
    Line,
    Paragraph,
    Page,
}

/// `size` is in code points, and not zero. There is always one piece.
pub fn cuts(source: &str, size: usize) -> Result<Vec<Cut>, Refusal> {
    work::charge(source.len() as u64);
    let share = |hundredths| size.saturating_mul(hundredths) / 100;
    let (mut cuts, mut start, mut first_code_point) = (Vec::new(), 0, 0);
    while cuts.len() < limits::PIECES {
        let latest_end = source[start..].char_indices().nth(size).map(|(length, _)| start + length);
        // Of equal boundaries, the last is the end and the first is the next start.
        let end = latest_end
            .and_then(|latest| offsets_up_to(source, latest, share(EARLY_END)).min_by_key(|at| weakness(source, *at)));
        let bytes = start..end.unwrap_or(source.len());
        let code_points = first_code_point..first_code_point + source[bytes.clone()].chars().count();
        cuts.push(Cut { bytes, code_points });
        let Some(end) = end else { return Ok(cuts) };
        let overlapping = offsets_up_to(source, end, share(OVERLAP).min(limits::OVERLAP_CHARS));
        let text_end = start + source[start..end].trim_end().len();
        let overlapping = overlapping.filter(|at| *at < text_end);
        // A page counts as a paragraph here, so that the overlap reaches back past it.
        let next = overlapping.max_by_key(|at| boundary(source, *at).min(TextBoundary::Paragraph)).unwrap_or(end);
        // To start inside a sentence would show the model a row without its beginning. No overlap is better than that.
        let next = if boundary(source, next) < boundary(source, end).min(TextBoundary::Sentence) { end } else { next };
        first_code_point += source[start..next].chars().count();
        start = next;
    }
    let msg = format!("A source is limited to {} pieces. Send a larger \"split\".", limits::PIECES);
    Err(Refusal::invalid_request("split", Code::TooManyPieces, msg))
}

/// `last`, and then the offsets of the `count` characters before it, backwards.
fn offsets_up_to(source: &str, last: usize, count: usize) -> impl Iterator<Item = usize> {
    std::iter::once(last).chain(source[..last].char_indices().rev().take(count).map(|(at, _)| at))
}

fn weakness(source: &str, at: usize) -> std::cmp::Reverse<TextBoundary> {
    std::cmp::Reverse(boundary(source, at))
}

/// What ends just before this offset.
fn boundary(source: &str, at: usize) -> TextBoundary {
    let before = &source[..at];
    let Some(last) = before.chars().next_back() else { return TextBoundary::Page };
    let earlier = &before[..at - last.len_utf8()];
    match last {
        '\u{C}' => TextBoundary::Page,
        '\n' if earlier.trim_end_matches([' ', '\t', '\r']).ends_with('\n') => TextBoundary::Paragraph,
        '\n' => TextBoundary::Line,
        '\r' if source[at..].starts_with('\n') => TextBoundary::Character,
        '\r' => TextBoundary::Line,
        '>' if ends_block(earlier) => TextBoundary::Line,
        '>' if source[at..].starts_with('<') => TextBoundary::Word,
        '。' | '！' | '？' => TextBoundary::Sentence,
        ' ' if earlier.ends_with(['.', '!', '?']) && ends_sentence(&source[earlier.len() - 1..]) => {
            TextBoundary::Sentence
        }
        _ if last.is_whitespace() => TextBoundary::Word,
        _ => TextBoundary::Character,
    }
}

fn ends_block(text: &str) -> bool {
    let ends_with =
        |tag: &&str| text.as_bytes()[text.len().saturating_sub(tag.len())..].eq_ignore_ascii_case(tag.as_bytes());
    BLOCK_ENDS.iter().any(ends_with)
}
