//! The headings above an omitted row. A model that is asked about the row needs them for a field such as its account.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashSet;

use super::Search;
use super::form::Form;
use super::lists::{Cover, ListKind};
use crate::base::work;

/// Some are only the footers of pages, so the last few are kept.
const KEPT: usize = 3;

/// A heading is a line that holds a value of several items, or one that starts or looks as those do.
pub struct Headings<'s, 'l, 'a> {
    search: &'s Search<'l, 'a>,
    kind: ListKind,
    first_words: HashSet<&'a str>,
    forms: HashSet<&'s Form>,
    reached: usize,
    last: VecDeque<usize>,
}

impl<'s, 'l, 'a> Headings<'s, 'l, 'a> {
    pub fn of(search: &'s Search<'l, 'a>, kind: ListKind, territory: &Range<usize>) -> Self {
        let is_heading = |line: &usize| search.covers[*line] == Cover::Shared(kind) && !search.looks_like(kind, *line);
        let known: Vec<_> = territory.clone().filter(is_heading).collect();
        Self {
            search,
            kind,
            first_words: known.iter().map(|line| first_word(search.text(*line))).collect(),
            forms: known.iter().map(|line| search.form(*line)).collect(),
            reached: territory.start,
            last: VecDeque::new(),
        }
    }

    /// Lines are asked for in order.
    pub fn before(&mut self, end: usize) -> impl Iterator<Item = usize> {
        let search = self.search;
        for line in
            (self.reached..end).filter(|line| !self.forms.is_empty() && !matches!(search.covers[*line], Cover::Row(_)))
        {
            work::charge(8);
            let is_alike =
                self.first_words.contains(first_word(search.text(line))) || self.forms.contains(search.form(line));
            if is_alike && !search.looks_like(self.kind, line) {
                self.last.retain(|known| search.text(*known) != search.text(line));
                self.last.push_back(line);
                self.last.drain(..self.last.len().saturating_sub(KEPT));
            }
        }
        self.reached = end;
        self.last.iter().copied()
    }
}

fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default()
}
