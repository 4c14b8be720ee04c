//! Cuts a source whose pages are shown as images. An image cannot be cut, so such a page is whole in one piece.

use std::ops::Range;

use super::split;
use crate::base::limits;
use crate::base::problem::Refusal;
use crate::base::span::{Offset, Span};
use crate::request::Preparation;

/// In characters, as `split` counts them.
pub fn size_of(span: Span, asked: &Preparation<'_>) -> usize {
    span.code_points().len().max(limits::PAGE_CHARS * asked.images_for(&[span.bytes()]).len())
}

/// The pieces of a stretch of the source, counted from its start.
pub fn cuts(source: &str, stretch: Range<usize>, size: usize, asked: &Preparation<'_>) -> Result<Vec<Span>, Refusal> {
    let pages = asked.pages.as_deref().map_or(&[][..], |pages| &pages.0);
    let pictured = asked.images_for(std::slice::from_ref(&stretch));
    let (mut cuts, mut reached) = (Vec::<Span>::new(), Offset::default());
    // The size of the last piece, if that is of such pages.
    let mut open_size = None;
    let text_from = |reached: Offset, end: usize| {
        &source[stretch.start + reached.bytes()..end.min(stretch.end).max(stretch.start + reached.bytes())]
    };
    for (number, _) in pictured {
        let page = &pages[number - 1].bytes;
        let before = text_from(reached, page.start);
        if !before.trim().is_empty() {
            cuts.extend(split::cuts(before, size)?.into_iter().map(|cut| cut.after(reached)));
            (reached, open_size) = (reached + Offset::after(before), None);
        }
        let own = Span { start: reached, end: reached + Offset::after(text_from(reached, page.end)) };
        let own_size = own.code_points().len().max(limits::PAGE_CHARS);
        match cuts.last_mut().zip(open_size.filter(|so_far| so_far + own_size <= size)) {
            Some((last, so_far)) => (last.end, open_size) = (own.end, Some(so_far + own_size)),
            None => {
                cuts.push(own);
                open_size = Some(own_size);
            }
        }
        reached = own.end;
    }
    let rest = text_from(reached, stretch.end);
    if cuts.is_empty() || !rest.trim().is_empty() {
        cuts.extend(split::cuts(rest, size)?.into_iter().map(|cut| cut.after(reached)));
    }
    Ok(cuts)
}
