//! Requests about the rows that an answer leaves out. Each shows some passages of the source, without the rows that the answer has.
//!
//! A request presses for no row. The list may be short because the caller's words filter or limit it, and those still hold.

mod merge;

use std::ops::Range;

pub use merge::{Merged, merge};

use crate::base::json::Json;
use crate::base::path::Path;
use crate::base::work;
use crate::grounding::layout::Excerpt;
use crate::grounding::{Omission, OmittedRow, Source};
use crate::request::Passage;

/// Rows that are looked at for a date without its year.
const DATED_ROWS: usize = 8;

#[derive(Clone)]
pub struct FollowUp {
    /// The names on the way to its list. They are the same for the lists of all groups.
    pub names: Vec<String>,
    rows: Vec<OmittedRow>,
    /// The items that the answer has, and the omitted rows that come before these.
    given: usize,
    before: usize,
    pub excerpt: Excerpt,
    /// The parts of the excerpt that may hold rows, in bytes of the source.
    pub stretches: Vec<Range<usize>>,
    pub dates: Option<Range<usize>>,
}

/// How much one request may show.
#[derive(Clone, Copy)]
pub struct Portion {
    pub bytes: usize,
    pub rows: usize,
}

impl FollowUp {
    /// The requests for some omissions, which are all at one place of the schema.
    pub fn all(omissions: &[Omission], portion: Portion, source: &Source<'_>) -> Vec<Self> {
        let Some(first) = omissions.first() else { return Vec::new() };
        let rows: Vec<_> = omissions.iter().flat_map(|omission| omission.rows.iter().cloned()).collect();
        let given = omissions.iter().map(|omission| omission.items).sum();
        let (names, excerpt, stretches) = (names_of(&first.list), Excerpt::default(), Vec::new());
        Self { names, rows, given, before: 0, excerpt, stretches, dates: None }.in_portions(portion, source)
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// For when its answer was cut off. Empty if it has only one row.
    pub fn smaller(&self, source: &Source<'_>) -> Vec<Self> {
        let rows = (self.rows.len() / 2).min(self.given);
        if rows == 0 { Vec::new() } else { self.in_portions(Portion { bytes: usize::MAX, rows }, source) }
    }

    fn in_portions(&self, portion: Portion, source: &Source<'_>) -> Vec<Self> {
        let (mut requests, mut start, mut bytes) = (Vec::new(), 0, 0);
        for (position, row) in self.rows.iter().enumerate() {
            let reached = self.rows[start..position].last().map_or(0, |last| last.bytes.end);
            let own = row.bytes.end - row.lead_in.max(reached).min(row.bytes.start);
            if position > start && (bytes + own > portion.bytes || position - start == portion.rows) {
                requests.push(self.for_rows(start..position, source));
                (start, bytes) = (position, 0);
            }
            bytes += own;
        }
        requests.push(self.for_rows(start..self.rows.len(), source));
        requests
    }

    fn for_rows(&self, positions: Range<usize>, source: &Source<'_>) -> Self {
        let (rows, mut stretches, mut shown) = (&self.rows[positions.clone()], Vec::<Range<usize>>::new(), Vec::new());
        for row in rows {
            work::charge(20);
            match stretches.last_mut() {
                Some(last) if row.lead_in <= last.end => last.end = row.bytes.end.max(last.end),
                _ => {
                    stretches.push(row.lead_in..row.bytes.end);
                    shown.extend(row.headings.iter().cloned());
                    shown.extend(source.layout().table_at(row.bytes.start).map(|table| table.header.clone()));
                }
            }
        }
        shown.extend(stretches.iter().cloned());
        shown.sort_by_key(|part| (part.start, std::cmp::Reverse(part.end)));
        let (mut excerpt, mut reached) = (Excerpt::default(), 0);
        for part in shown {
            if part.end > reached {
                excerpt.push(source.text, part.start.max(reached)..part.end);
                reached = part.end;
            }
        }
        let dates = rows.iter().take(DATED_ROWS).find_map(|row| source.dates_before(&row.bytes));
        Self {
            names: self.names.clone(),
            rows: rows.to_vec(),
            given: self.given,
            before: self.before + positions.start,
            excerpt,
            stretches,
            dates,
        }
    }

    pub fn passage<'s>(&'s self, source: &'s str) -> Passage<'s> {
        Passage {
            text: self.excerpt.text.trim_end(),
            header: None,
            dates: self.dates.clone().map(|dates| &source[dates]),
        }
    }

    /// Whether a place of the source is in one of its stretches.
    pub fn shows(&self, offset: usize) -> bool {
        work::charge(2);
        self.stretches[..self.stretches.partition_point(|stretch| stretch.start <= offset)]
            .last()
            .is_some_and(|stretch| offset < stretch.end)
    }

    /// What follows the caller's own instructions.
    pub fn task(&self) -> String {
        let list = self.names.last().map_or("the list".to_owned(), |name| Json::from(name.as_str()).to_string());
        let others = match self.before {
            0 => String::new(),
            before => format!(" Up to {before} more, which come before these passages, are asked about separately."),
        };
        format!(
            "An answer for the whole document has {} items in {list} already.{others} The source now shows only passages that none of \
            them came from, under their headings. If these hold further items that the task asks for, list those. They may hold none: \
            any filter or limit of the task still holds, and counts the items so far. Write null for what the passages do not state.",
            self.given
        )
    }
}

pub fn names_of(list: &Path) -> Vec<String> {
    list.names().skip(1).map(str::to_owned).collect()
}
