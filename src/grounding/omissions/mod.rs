//! Rows that the source has and a list lacks.
//!
//! ```text
//! oak    2    3.50     in the answer
//! elm    5    1.20     in the answer
//! ash    7    9.00     omitted: no value stands on it, and it looks like the two above
//! Total      13.70     no row
//! ```
//!
//! `lists` finds the lines that the items stand on, and `pattern` what those have in common. Each list is then searched in its
//! *territory*: the whole source, or for an inner list the lines of its group.

mod form;
mod given;
mod headings;
mod lists;
mod pattern;
mod run;
mod summaries;

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{Grounded, Source, digest_of};
use crate::base::json::Json;
use crate::base::path::Path;
use crate::base::work;
use crate::schema::plan::Walker;
use form::Form;
use given::Given;
use headings::Headings;
use lists::{Cover, Item, List, ListKind};
use pattern::{Likeness, Pattern};
use run::Run;
use summaries::RunningSum;

/// Lines above an omitted row that help to read it, such as a section's heading.
const LEAD_IN: usize = 10;
/// Lines that a group may share with later ones and still be searched.
const INTERLEAVED_LINES: usize = 200;
const RUNNING_HEAD_TIMES: usize = 3;

pub struct Omission {
    pub list: Path,
    /// Of the list as it is.
    pub items: usize,
    /// In order.
    pub rows: Vec<OmittedRow>,
}

/// All in bytes.
#[derive(Clone)]
pub struct OmittedRow {
    pub bytes: Range<usize>,
    /// From here on no line is an item's.
    pub lead_in: usize,
    /// The lines above it that it may take a value from, and that of its group.
    pub headings: Vec<Range<usize>>,
    /// Only white space or a rule parts it from the omitted row before it.
    follows_row: bool,
}

impl Omission {
    pub fn passages(&self) -> Vec<Range<usize>> {
        let runs = self.rows.chunk_by(|_, next| next.follows_row);
        runs.map(|run| run[0].bytes.start..run[run.len() - 1].bytes.end).collect()
    }
}

/// `rowless` are stretches that a model was asked about, and found no row in.
pub fn omissions<'a>(
    walker: Walker<'a>,
    value: &'a Json<'a>,
    grounding: &[Grounded],
    source: &'a Source<'a>,
    rowless: &[Range<usize>],
) -> Vec<Omission> {
    let is_in_list =
        |grounded: &Grounded| grounded.found.is_some() && grounded.loc.names().count() < grounded.loc.0.len();
    if !grounding.iter().any(is_in_list) || source.layout().lines.len() < 2 {
        return Vec::new();
    }
    let layout = source.layout();
    let (lists, mut covers) = lists::of(walker, value, grounding, source.text, layout);
    for stretch in rowless.iter().filter(|stretch| !stretch.is_empty()) {
        let lines = &mut covers[layout.line_at(stretch.start)..=layout.line_at(stretch.end - 1)];
        work::charge(lines.len() as u64);
        lines.iter_mut().filter(|cover| !matches!(cover, Cover::Row(_))).for_each(|cover| *cover = Cover::Value);
    }
    let mut items = HashMap::default();
    collect_items(&lists, &mut items);
    let patterns = items.into_iter().map(|(kind, items)| (kind, (items, OnceCell::new()))).collect();
    let search = Search { source, forms: vec![OnceCell::new(); covers.len()], covers, patterns };
    let mut found = Vec::new();
    lists.iter().for_each(|list| search.list(list, 0..layout.lines.len(), None, &mut found));
    found
}

fn collect_items<'l, 'a>(lists: &'l [List<'a>], by_kind: &mut HashMap<ListKind, Vec<&'l Item<'a>>>) {
    for list in lists {
        by_kind.entry(list.kind()).or_default().extend(&list.items);
        list.items.iter().for_each(|item| collect_items(&item.lists, by_kind));
    }
}

type LazyPattern<'l, 'a> = (Vec<&'l Item<'a>>, OnceCell<Option<Pattern<'a>>>);

struct Search<'l, 'a> {
    source: &'a Source<'a>,
    covers: Vec<Cover>,
    forms: Vec<OnceCell<Box<Form>>>,
    patterns: HashMap<ListKind, LazyPattern<'l, 'a>>,
}

impl<'a> Search<'_, 'a> {
    fn pattern(&self, kind: ListKind) -> Option<&Pattern<'a>> {
        let (items, pattern) = self.patterns.get(&kind)?;
        pattern.get_or_init(|| Pattern::of(items, self.source)).as_ref()
    }

    fn form(&self, line: usize) -> &Form {
        self.forms[line].get_or_init(|| Form::of(self.source.text, &self.source.layout().lines[line]).into())
    }

    fn text(&self, line: usize) -> &'a str {
        &self.source.text[self.source.layout().lines[line].bytes()]
    }

    fn is_open(&self, line: usize) -> bool {
        matches!(self.covers[line], Cover::Free | Cover::Shared(_))
    }

    /// `group` is the line of the item that it is in.
    fn list(&self, list: &List<'a>, territory: Range<usize>, group: Option<usize>, found: &mut Vec<Omission>) {
        let mut keys = self.omitted_keys(list, territory.clone());
        // An item that the source does not hold as it is written has its row somewhere.
        if keys.len() <= list.items.iter().filter(|item| item.extent().is_none()).count() {
            keys.clear();
        }
        let is_full = list.items.len() >= *list.array.lengths().end();
        if !keys.is_empty() && !is_full && !list.array.is_selection {
            let rows = self.rows(list, &keys, &territory, group);
            found.push(Omission { list: Path::from(&list.trail), items: list.items.len(), rows });
        }
        let mut groups: Vec<_> = list
            .items
            .iter()
            .filter(|item| !item.lists.is_empty())
            .filter_map(|item| Some((item.extent()?, item)))
            .collect();
        if groups.is_empty() {
            return;
        }
        // A group reaches to the next one, be that in the list or omitted.
        let mut borders: Vec<_> =
            list.items.iter().filter_map(Item::extent).chain(keys.iter().map(|key| *key..key + 1)).collect();
        borders.sort_by_key(|lines| lines.start);
        groups.sort_by_key(|(lines, _)| lines.start);
        for (lines, item) in groups {
            let before = borders[..borders.partition_point(|other| other.start < lines.start)].last();
            let after = borders[borders.partition_point(|other| other.start <= lines.start)..].first();
            // Groups that lie in each other say nothing about where their rows belong, and to search each would take long.
            let is_interleaved =
                after.is_some_and(|after| after.start + 1 < lines.end) && lines.len() > INTERLEAVED_LINES;
            if is_interleaved {
                continue;
            }
            let after = borders[borders.partition_point(|other| other.start < lines.end)..].first();
            let own = if is_named_below(item) {
                before.map_or(territory.start, |before| before.end.min(lines.start))..lines.end
            } else {
                lines.start..after.map_or(territory.end.max(lines.end), |after| after.start)
            };
            let key = item.records.first().map(|record| record.key);
            item.lists.iter().for_each(|inner| self.list(inner, own.clone(), key, found));
        }
    }

    /// The key lines of the rows that it lacks.
    fn omitted_keys(&self, list: &List<'a>, territory: Range<usize>) -> Vec<usize> {
        let (kind, lines) = (list.kind(), &self.source.layout().lines);
        work::charge(territory.len() as u64 / 4);
        let Some(pattern) = territory.clone().any(|line| self.is_open(line)).then(|| self.pattern(kind)).flatten()
        else {
            return Vec::new();
        };
        let given = OnceCell::new();
        let (mut keys, mut run, mut sum) = (Vec::new(), Run::default(), RunningSum::default());
        for line in territory.filter(|line| !lines[*line].is_rule) {
            work::charge(2);
            let likeness = if self.is_open(line) { pattern.likeness(line, self.form(line)) } else { Likeness::None };
            if let Cover::Row(other) = self.covers[line] {
                run.end(kind, Some(other), &mut keys);
                sum.is_reached_by(self.text(line));
            } else if likeness == Likeness::Summary || likeness != Likeness::None && sum.is_reached_by(self.text(line))
            {
                run.end(kind, None, &mut keys);
                sum = RunningSum::default();
            } else if likeness == Likeness::None {
                run.other_lines += 1;
                if run.other_lines > pattern.gap {
                    run.end(kind, None, &mut keys);
                }
            } else if !given.get_or_init(|| Given::of(list, self.source)).has(line) {
                run.is_foreign |= run.follows.is_some_and(|other| other != kind && self.looks_like(other, line));
                let is_apart = matches!(likeness, Likeness::Plain | Likeness::Loose)
                    && lines[line].follows_blank()
                    && !self.form(line).has_digits();
                run.follows = run.follows.filter(|_| !is_apart);
                run.add(line, likeness, self.form(line));
            }
        }
        run.end(kind, None, &mut keys);
        self.without_running_heads(keys)
    }

    /// A line that comes again and again, word for word and with no row beside it, heads a page.
    fn without_running_heads(&self, keys: Vec<usize>) -> Vec<usize> {
        let lines = &self.source.layout().lines;
        let is_row =
            |line: usize| keys.binary_search(&line).is_ok() || matches!(self.covers.get(line), Some(Cover::Row(_)));
        let is_alone = |key: usize| {
            let has_row_above = !lines[key].follows_blank() && is_row(key.wrapping_sub(1));
            let has_row_below = is_row(key + 1) && !lines[key + 1].follows_blank();
            !has_row_above && !has_row_below
        };
        let words = |key: usize| self.text(key).split_whitespace().fold(0, |digest, word| digest_of((digest, word)));
        let mut times = HashMap::<u64, usize>::default();
        for key in keys.iter().copied().filter(|key| is_alone(*key)) {
            work::charge(20);
            *times.entry(words(key)).or_default() += 1;
        }
        keys.iter().copied().filter(|key| !is_alone(*key) || times[&words(*key)] < RUNNING_HEAD_TIMES).collect()
    }

    fn looks_like(&self, kind: ListKind, line: usize) -> bool {
        self.pattern(kind).is_some_and(|pattern| {
            !matches!(pattern.likeness(line, self.form(line)), Likeness::None | Likeness::Summary)
        })
    }

    fn rows(&self, list: &List<'a>, keys: &[usize], territory: &Range<usize>, group: Option<usize>) -> Vec<OmittedRow> {
        let (kind, lines) = (list.kind(), &self.source.layout().lines);
        let (lead, trail) = self.pattern(kind).map_or((0, 1), |pattern| (pattern.lead, pattern.trail));
        let inner: HashSet<_> = list.items.iter().flat_map(|item| &item.lists).map(List::kind).collect();
        let is_inner_row = |line: &usize| inner.iter().any(|kind| self.looks_like(*kind, *line));
        let has_rows_above = 2 * list.items.iter().filter(|item| is_named_below(item)).count() > list.items.len();
        let mut headings = Headings::of(self, kind, territory);
        let (mut rows, mut reached) = (Vec::<OmittedRow>::new(), territory.start);
        for (position, key) in keys.iter().copied().enumerate() {
            let next = keys.get(position + 1).map_or(territory.end, |next| next.saturating_sub(lead).max(key + 1));
            let above = || (reached..key).rev().take_while(|line| self.is_open(*line));
            let below = || (key + 1..next).take_while(|line| self.is_open(*line));
            let (mut first, mut last) =
                (above().take(lead).last().unwrap_or(key), below().take(trail - 1).last().unwrap_or(key));
            // A group brings its own rows along.
            if has_rows_above {
                first = above().filter(is_inner_row).last().map_or(first, |row| row.min(first));
            } else if !inner.is_empty() {
                last = below().filter(is_inner_row).last().map_or(last, |row| row.max(last));
            }
            let lead_in = above().take(key - first + LEAD_IN).last().unwrap_or(key);
            rows.push(OmittedRow {
                bytes: lines[first].whole().start..lines[last].bytes().end,
                lead_in: lines[lead_in].whole().start,
                headings: group.into_iter().chain(headings.before(first)).map(|line| lines[line].bytes()).collect(),
                follows_row: position > 0 && lines[reached..first].iter().all(|line| line.is_rule),
            });
            reached = last + 1;
        }
        rows
    }
}

/// As by "Total for Sales".
fn is_named_below(group: &Item<'_>) -> bool {
    group.records.first().zip(group.inner_extent()).is_some_and(|(own, rows)| own.key >= rows.end)
}
