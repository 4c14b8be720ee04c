//! The side of an account that an amount is printed on. A mark behind it says so, or a name above or before it.
//!
//! ```text
//! Rent    900.00 DR          Text     Paid out   Paid in          Debit: 900.00
//! Wages  2100.00 CR          Rent       900.00
//! ```

use std::ops::Range;

use super::layout::{Cell, Line, Separator};
use super::source::Source;
use crate::base::work;

/// Bytes from an amount to its mark, which may have a column of its own.
pub const MARK_REACH: usize = 12;
/// Bytes of the longest row or header that is read for this.
const LONGEST_LINE: usize = 1000;

/// How the name of each side starts, in the main languages of banking.
const DEBIT_NAMES: &str =
    "debit,débit,withdrawal,paid out,money out,soll,belastung,lastschrift,cargo,addebit,uscite,出金,借方";
const CREDIT_NAMES: &str = "credit,crédit,deposit,paid in,money in,haben,gutschrift,abono,accredit,entrate,入金,貸方";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Debit,
    Credit,
}

impl Side {
    fn of_mark(mark: &str) -> Option<Self> {
        let marks = [("dr", Self::Debit), ("cr", Self::Credit)];
        marks.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(mark)).map(|(_, side)| side)
    }

    /// Of a column, a label or a field. None for one of both sides, such as "Debit/Credit".
    pub fn of_name(name: &str) -> Option<Self> {
        work::charge(20 + name.len() as u64);
        let name = name.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().replace('_', " ");
        let starts_with = |names: &str| names.split(',').any(|known| name.starts_with(known));
        let has = |names: &str| names.split(',').any(|known| name.contains(known));
        if starts_with(DEBIT_NAMES) && !has(CREDIT_NAMES) {
            Some(Self::Debit)
        } else {
            (starts_with(CREDIT_NAMES) && !has(DEBIT_NAMES)).then_some(Self::Credit)
        }
    }
}

/// The place of an amount may end with its mark, or before it.
pub fn side_by_mark(text: &str, amount: &Range<usize>) -> Option<Side> {
    let after = text[..amount.end].trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
    let gap = text[after..].bytes().take(MARK_REACH).take_while(|byte| b" \t|;".contains(byte)).count();
    let rest = &text[after + gap..];
    let mark = &rest[..rest.bytes().take(3).take_while(u8::is_ascii_alphabetic).count()];
    // "Dr Berg" and "Dr. Berg" are in the next cell.
    let name = rest[mark.len()..].trim_start_matches('.').strip_prefix(' ');
    let is_title = mark == "Dr" && name.is_some_and(|name| name.starts_with(char::is_alphabetic));
    Side::of_mark(mark).filter(|_| !is_title)
}

/// A cell of a header, and the side that it names.
type Name = (Cell, Option<Side>);

/// Reads an amount's side from the label before it, the cell behind it, or the header above it.
pub struct SideReader<'r> {
    source: &'r Source<'r>,
    /// The one that was read last. Rows come mostly in order.
    header: Option<(&'r Line, Vec<Name>)>,
}

impl<'r> SideReader<'r> {
    pub fn new(source: &'r Source<'r>) -> Self {
        Self { source, header: None }
    }

    pub fn side(&mut self, amount: &Range<usize>) -> Option<Side> {
        let (text, layout) = (self.source.text, self.source.layout());
        let row = layout.lines.get(layout.line_at(amount.start)).filter(|row| row.bytes().len() <= LONGEST_LINE)?;
        work::scan(row.bytes().len());
        if let Some((label, between)) = text.get(row.bytes().start..amount.start)?.rsplit_once(':')
            && !between.contains(char::is_numeric)
            && let Some(side) = Side::of_name(label)
        {
            return Some(side);
        }
        let names = self.names_above(amount.start);
        let may_have_mark = text.get(amount.end..row.bytes().end)?.contains(['r', 'R']);
        if !may_have_mark && names.iter().all(|(_, side)| side.is_none()) {
            return None;
        }
        let cells = row.cells(text);
        let index = cells.iter().position(|cell| cell.bytes.contains(&amount.start))?;
        if let Some(side) = cells.get(index + 1).and_then(|next| Side::of_mark(&text[next.bytes.clone()])) {
            return Some(side);
        }
        if row.separator != Some(Separator::Spaces) {
            return names.get(index).filter(|_| names.len() == cells.len())?.1;
        }
        let own = &cells[index].columns;
        let overlap = |name: &Cell| own.end.min(name.columns.end).saturating_sub(own.start.max(name.columns.start));
        names.iter().filter(|(name, _)| overlap(name) > 0).max_by_key(|(name, _)| overlap(name))?.1
    }

    fn names_above(&mut self, offset: usize) -> &[Name] {
        let Some((text, line)) = self.source.header_at(offset).filter(|(_, line)| line.bytes().len() <= LONGEST_LINE)
        else {
            return &[];
        };
        let with_side = |cell: Cell| {
            let side = Side::of_name(&text[cell.bytes.clone()]);
            (cell, side)
        };
        let known = self.header.take().filter(|(known, _)| std::ptr::eq(*known, line));
        &self.header.insert(known.unwrap_or_else(|| (line, line.cells(text).into_iter().map(with_side).collect()))).1
    }
}
