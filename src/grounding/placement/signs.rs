//! Amounts whose sign goes against that of the other rows. `18.40 DR` is found as 18.4 and as -18.4, since a bank and a
//! card count it differently. But one list keeps to one way.
//!
//! ```text
//! Rent     900.00 DR     -900
//! Books     14.90 DR       14.9     the source does not have this
//! Wages   2100.00 CR     2100
//! ```

use foldhash::{HashMap, HashSet};

use super::Placer;
use crate::base::work;
use crate::grounding::ledger::{self, Side};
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
        let has_debit_column = ledger::has_debit_column(source);
        // For each column, the amounts that count a debit as negative, and those that count it as positive.
        let mut by_way = HashMap::<Column, [Vec<usize>; 2]>::default();
        for field in fields().filter(|field| signed.contains(&self.column(*field))) {
            work::charge(8);
            let (Some(is_negative), Some(place)) = (self.is_negative(field), self.placed.places[field]) else {
                continue;
            };
            let span = &place.occurrence.span;
            // A minus that is printed is right in any column, as for a debit that was reversed.
            let is_unsigned =
                self.context[span.clone()].starts_with(char::is_numeric) && !self.context[span.clone()].ends_with('-');
            let by_column = || has_debit_column.then(|| ledger::side_by_column(source, span)).flatten();
            if let Some(side) = ledger::side_by_mark(self.context, span).or_else(by_column).filter(|_| is_unsigned) {
                let way = usize::from(is_negative != (side == Side::Debit));
                by_way.entry(self.column(field)).or_default()[way].push(field);
            }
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
}
