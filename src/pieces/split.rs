//! Cuts a long source into pieces that overlap a little.
//!
//! With pieces of 1,000 characters, the first ends at the strongest boundary between 800 and 1,000: a page before a
//! paragraph, a line, a sentence, a clause or a word. If that is at 950, the next starts at the strongest between 800 and 950. So
//! a row that the first piece cuts is whole in the second.

use crate::base::problem::{Code, Refusal};
use crate::base::span::{Offset, Offsets, Span};
use crate::base::{limits, work};
use crate::grounding::ends_sentence;

/// Hundredths of a piece's size by which it may end early, and by which the next may start before its end.
const EARLY_END: usize = 20;
const OVERLAP: usize = 15;

/// HTML may have no line breaks. These tags, without their `>`, end a line of it.
const BLOCK_ENDS: [&str; 9] = ["</tr", "</li", "</p", "</div", "</dd", "</table", "<br", "<br/", "<br /"];

/// The weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TextBoundary {
    Character,
    Word,
    Clause,
    Sentence,
    Line,
    Paragraph,
    Page,
}

/// `size` is in code points, and not zero. There is always one piece.
pub fn cuts(source: &str, size: usize) -> Result<Vec<Span>, Refusal> {
    work::charge(source.len() as u64);
    let share = |hundredths| size.saturating_mul(hundredths) / 100;
    let (mut cuts, mut start, mut origin) = (Vec::new(), 0, Offset::default());
    while cuts.len() < limits::PIECES {
        let latest_end = source[start..].char_indices().nth(size).map(|(length, _)| start + length);
        // Of equal boundaries, the last is the end and the first is the next start.
        let end = latest_end
            .and_then(|latest| offsets_up_to(source, latest, share(EARLY_END)).min_by_key(|at| weakness(source, *at)));
        cuts.push(Span { start: origin, end: origin + Offset::after(&source[start..end.unwrap_or(source.len())]) });
        let Some(end) = end else { return Ok(cuts) };
        let overlapping = offsets_up_to(source, end, share(OVERLAP).min(limits::OVERLAP_CHARS));
        let text_end = start + source[start..end].trim_end().len();
        let overlapping = overlapping.filter(|at| *at < text_end);
        // A page counts as a paragraph here, so that the overlap reaches back past it.
        let next = overlapping.max_by_key(|at| boundary(source, *at).min(TextBoundary::Paragraph)).unwrap_or(end);
        // To start inside a sentence would show the model a row without its beginning. After a clean end, no overlap is better.
        let is_clean = |at| boundary(source, at) >= TextBoundary::Sentence;
        let next = if is_clean(end) && !is_clean(next) { end } else { next };
        origin = origin + Offset::after(&source[start..next]);
        start = next;
    }
    let msg = format!("A source is limited to {} pieces. Send a larger \"split\".", limits::PIECES);
    Err(Refusal::invalid_request("split", Code::TooManyPieces, msg))
}

/// Refuses pieces that leave out more than white space.
pub fn check_coverage(source: &str, pieces: &[Span], unit: Offsets) -> Result<(), Refusal> {
    let mut sorted = pieces.to_vec();
    sorted.sort_by_key(|piece| piece.start);
    let end = Offset::after(source);
    let mut covered = Offset::default();
    for piece in sorted.into_iter().chain([Span { start: end, end }]) {
        let gap = Span { start: covered, end: piece.start.max(covered) };
        if !source[gap.bytes()].trim_start_matches('\u{feff}').trim().is_empty() {
            let gap = gap.counted_in(unit);
            let msg = format!(
                "No piece covers the source from {} to {}, so what it states would be lost. Send an answer to every piece.",
                gap.start, gap.end
            );
            return Err(Refusal::invalid_request("pieces", Code::UncoveredSource, msg));
        }
        covered = covered.max(piece.end);
    }
    Ok(())
}

/// `last`, and then the offsets of the `count` characters before it, backwards.
fn offsets_up_to(source: &str, last: usize, count: usize) -> impl Iterator<Item = usize> {
    std::iter::once(last).chain(source[..last].char_indices().rev().take(count).map(|(at, _)| at))
}

fn weakness(source: &str, at: usize) -> std::cmp::Reverse<TextBoundary> {
    std::cmp::Reverse(boundary(source, at))
}

/// What ends just before this offset.
pub fn boundary(source: &str, at: usize) -> TextBoundary {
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
        ' ' if earlier.ends_with([',', ';']) => TextBoundary::Clause,
        '、' | '，' | '；' => TextBoundary::Clause,
        _ if last.is_whitespace() => TextBoundary::Word,
        _ => TextBoundary::Character,
    }
}

fn ends_block(text: &str) -> bool {
    let ends_with =
        |tag: &&str| text.as_bytes()[text.len().saturating_sub(tag.len())..].eq_ignore_ascii_case(tag.as_bytes());
    BLOCK_ENDS.iter().any(ends_with)
}
