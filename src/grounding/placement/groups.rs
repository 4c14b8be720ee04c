//! Where the rows of a group stand, such as an order's lines. Equal rows recur in other groups, so each needs its window.

use std::ops::Range;

use super::rows::RowBounds;
use super::table::Anchored;
use super::{Placer, SIBLINGS};
use crate::grounding::occurrences::within;
use crate::grounding::targets::Group;

/// Beside the anchor of their group.
#[derive(Clone, Copy)]
pub(super) enum RowsStand {
    /// As above "Total for Sales".
    Above,
    Below,
}

impl RowsStand {
    pub fn window(
        self,
        index: usize,
        groups: &[Anchored<'_>],
        bounds: &RowBounds,
        table: &Range<usize>,
    ) -> Range<usize> {
        match self {
            Self::Above => {
                let start = index.checked_sub(1).map_or(table.start, |previous| groups[previous].anchor.span.end);
                start..groups[index].anchor.span.start
            }
            Self::Below => bounds.rows[index].whole.clone(),
        }
    }
}

impl<'p> Placer<'p> {
    /// Takes off a first group that has rows, and lacks the heading that the others have. It began before this text, as
    /// in a piece, and its subtotal would be a poor anchor: its rows stand before that.
    pub(super) fn split_headless(
        &self,
        groups: &'p [Group],
        window: &Range<usize>,
    ) -> (Option<&'p Group>, &'p [Group]) {
        let [first, others @ ..] = groups else { return (None, groups) };
        if !first.has_rows() {
            return (None, groups);
        }
        let Some(heading) = self.key_column(&others.iter().collect::<Vec<_>>(), window) else { return (None, groups) };
        if self.open_fields(first).any(|field| self.column(field) == heading) {
            (None, groups)
        } else {
            (Some(first), others)
        }
    }

    /// Takes off a last group that has rows and no value of its own: the line that names it comes after this text.
    pub(super) fn split_footless(
        &self,
        groups: &'p [Group],
        window: &Range<usize>,
    ) -> (&'p [Group], Option<&'p Group>) {
        let [others @ .., last] = groups else { return (groups, None) };
        let is_nameless = last.fields.is_empty() && last.has_rows();
        if is_nameless && self.key_column(&others.iter().collect::<Vec<_>>(), window).is_some() {
            (others, Some(last))
        } else {
            (groups, None)
        }
    }

    /// Below, unless more of the first rows are found above.
    pub(super) fn where_rows_stand(
        &self,
        groups: &[Anchored<'p>],
        bounds: &RowBounds,
        table: &Range<usize>,
    ) -> RowsStand {
        let found = |side: RowsStand| {
            let mut found = 0;
            for (index, Anchored { group, .. }) in groups.iter().enumerate().take(SIBLINGS) {
                let window = side.window(index, groups, bounds, table);
                let cells = group.tables.iter().flatten().flat_map(|row| &row.fields);
                for cell in cells.chain(group.lists.iter().flatten()).take(SIBLINGS) {
                    found += usize::from(!within(self.all(*cell), &window).is_empty());
                }
            }
            found
        };
        if found(RowsStand::Above) > found(RowsStand::Below) { RowsStand::Above } else { RowsStand::Below }
    }
}
