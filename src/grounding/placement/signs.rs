//! Amounts whose sign goes against that of the other rows. `18.40 DR` is found as 18.4 and as -18.4, since a bank and a
//! card count it differently. But one list keeps to one way.
//!
//! ```text
//! Rent     900.00 DR     -900
//! Books     14.90 DR       14.9     the source does not have this
//! Wages   2100.00 CR     2100
//! ```

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Placer;
use crate::base::work;
use crate::grounding::currencies;
use crate::grounding::ledger::{self, Side, SideReader};
use crate::grounding::source::Source;
use crate::grounding::targets::{Column, Group, Sought};

impl Placer<'_> {
    /// `rows` are of one list of the schema.
    pub(super) fn check_signs(&mut self, rows: &[&Group], source: &Source<'_>) {
        let fields = || rows.iter().flat_map(|row| &row.fields).copied();
        let signed: HashSet<_> =
            fields().filter(|field| self.is_negative(*field) == Some(true)).map(|field| self.column(field)).collect();
        if signed.is_empty() {
            return;
        }
        // For each column, the amounts that count a debit as negative, and those that count it as positive.
        let mut by_way = HashMap::<Column, [Vec<usize>; 2]>::default();
        let mut sides = SideReader::new(source);
        let amounts: Vec<_> = fields().filter(|field| signed.contains(&self.column(*field))).collect();
        for field in amounts {
            work::charge(8);
            let (Some(is_negative), Some(place)) = (self.is_negative(field), self.placed.places[field]) else {
                continue;
            };
            let span = &place.occurrence.span;
            let has_minus = has_minus(self.context, span);
            let (side, is_turned) = match ledger::side_by_mark(self.context, span) {
                Some(side) => (side, is_negative != has_minus),
                None => match sides.side(span) {
                    // A field that is named for a side needs no sign to tell it.
                    Some(_) if is_negative != has_minus && self.is_named_for_side(field) => {
                        self.placed.places[field] = None;
                        continue;
                    }
                    Some(side) => (side, is_negative != has_minus),
                    None if is_in_brackets(self.context, span) => (Side::Debit, is_negative),
                    None => continue,
                },
            };
            by_way.entry(self.column(field)).or_default()[usize::from(is_turned != (side == Side::Debit))].push(field);
        }
        for [debit_negative, debit_positive] in by_way.values() {
            // In a tie nothing says which half is right.
            for (own, other) in [(debit_negative, debit_positive), (debit_positive, debit_negative)] {
                if own.len() <= other.len() {
                    own.iter().for_each(|field| self.placed.places[*field] = None);
                }
            }
        }
    }

    /// None for zero, and for what is no number.
    fn is_negative(&self, target: usize) -> Option<bool> {
        let Sought::Number(written) = self.collected.values[self.value(target)] else { return None };
        written.contains(|c| matches!(c, '1'..='9')).then(|| written.starts_with('-'))
    }

    fn is_named_for_side(&self, target: usize) -> bool {
        self.collected.targets[target].loc.names().last().and_then(Side::of_name).is_some()
    }
}

/// The place of a negative reading has the brackets, and that of a positive one lies inside them.
fn is_in_brackets(text: &str, amount: &Range<usize>) -> bool {
    text[amount.clone()].ends_with(')') || text[..amount.start].ends_with('(') && text[amount.end..].starts_with(')')
}

/// Whether the source prints it as negative, as for a debit that was reversed.
fn has_minus(text: &str, amount: &Range<usize>) -> bool {
    let before = text[..amount.start].trim_end_matches(currencies::SIGNS);
    let is_dash = |c: char| matches!(c, '-' | '−' | '–');
    text[amount.clone()].contains(is_dash) || before.ends_with(is_dash) || is_in_brackets(text, amount)
}
