//! The side of an account that an amount is printed on. A mark behind it says so, or the header of its column.
//!
//! ```text
//! Rent    900.00 DR          Text     Paid out   Paid in
//! Wages  2100.00 CR          Rent       900.00
//! ```

use std::ops::Range;

use super::layout::{Cell, Separator};
use super::source::Source;
use crate::base::work;

/// Bytes from an amount to its mark, which may have a column of its own.
pub const MARK_REACH: usize = 12;
/// Bytes of the longest row or header that is read for this.
const LONGEST_LINE: usize = 1000;

/// How the header of such a column starts, in the main languages of banking.
const DEBIT_HEADERS: [&str; 13] = [
    "debit",
    "débit",
    "withdrawal",
    "paid out",
    "money out",
    "soll",
    "belastung",
    "lastschrift",
    "cargo",
    "addebit",
    "uscite",
    "出金",
    "借方",
];
const CREDIT_HEADERS: [&str; 12] = [
    "credit",
    "crédit",
    "deposit",
    "paid in",
    "money in",
    "haben",
    "gutschrift",
    "abono",
    "accredit",
    "entrate",
    "入金",
    "貸方",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Debit,
    Credit,
}

/// The place of an amount may end with its mark, or before it.
pub fn side_by_mark(text: &str, amount: &Range<usize>) -> Option<Side> {
    let after = text[..amount.end].trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
    let gap = text[after..].bytes().take(MARK_REACH).take_while(|byte| b" \t|;".contains(byte)).count();
    let rest = &text[after + gap..];
    let mark = &rest[..rest.bytes().take(3).take_while(u8::is_ascii_alphabetic).count()];
    // "Dr Berg" and "Dr. Berg" are in the next cell.
    let name = rest[mark.len()..].trim_start_matches('.').strip_prefix(' ');
    if name.is_some_and(|name| name.starts_with(char::is_alphabetic)) && mark == "Dr" {
        return None;
    }
    [("dr", Side::Debit), ("cr", Side::Credit)]
        .into_iter()
        .find_map(|(known, side)| known.eq_ignore_ascii_case(mark).then_some(side))
}

pub fn side_by_column(source: &Source<'_>, amount: &Range<usize>) -> Option<Side> {
    let (text, layout) = (source.text, source.layout());
    let (names, row) =
        (&layout.lines[layout.table_at(amount.start)?.names], &layout.lines[layout.line_at(amount.start)]);
    if names.bytes().len().max(row.bytes().len()) > LONGEST_LINE {
        return None;
    }
    let (headers, cells) = (names.cells(text), row.cells(text));
    let index = cells.iter().position(|cell| cell.bytes.contains(&amount.start))?;
    let header = if row.separator == Some(Separator::Spaces) {
        let own = &cells[index].columns;
        let overlap =
            |header: &&Cell| own.end.min(header.columns.end).saturating_sub(own.start.max(header.columns.start));
        headers.iter().filter(|header| overlap(header) > 0).max_by_key(overlap)?
    } else {
        headers.get(index).filter(|_| headers.len() == cells.len())?
    };
    work::charge(20);
    let name = text[header.bytes.clone()].trim_matches(['"', '*']).to_lowercase();
    let is_named = |known: &[&str]| known.iter().any(|word| name.starts_with(word));
    let names_both =
        [&DEBIT_HEADERS[..], &CREDIT_HEADERS].iter().all(|known| known.iter().any(|word| name.contains(word)));
    match () {
        () if names_both => None,
        () if is_named(&DEBIT_HEADERS) => Some(Side::Debit),
        () if is_named(&CREDIT_HEADERS) => Some(Side::Credit),
        () => None,
    }
}

/// Whether some header may name a column of debits. Few sources have one, and the others are spared the search.
pub fn has_debit_column(source: &Source<'_>) -> bool {
    source.layout().headers().any(|header| {
        work::charge(header.len() as u64);
        let names = source.text[header].to_lowercase();
        DEBIT_HEADERS.iter().any(|word| names.contains(word))
    })
}
