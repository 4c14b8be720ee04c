//! What the rows of a list have in common, and whether another line has that too.

use foldhash::{HashMap, HashSet};

use super::form::{Form, Forms};
use super::lists::{Item, Record};
use super::summaries;
use crate::base::work;
use crate::grounding::Source;
use crate::grounding::layout::Line;

/// Rows that a pattern is learnt from.
const SAMPLE: usize = 400;
/// A line of running text is a row only if its values are at least one part in so many of it.
const PROSE_SHARE: usize = 3;
/// Lines of plain words show a list only if there are so many.
const FEWEST_PLAIN_ROWS: usize = 6;
/// Lines between two rows that the rows so far may show to be usual.
const LONGEST_GAP: usize = 4;
/// Characters of the longest label.
const LABEL_CHARS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    None,
    /// It is a row if it stands between two others.
    Loose,
    /// It has the usual form, but that is as plain as a name and an amount. It is a row beside the list's own, or among many.
    Plain,
    /// Two of them are rows wherever they stand.
    Strong,
    /// So is one that has the rows' label, or stands under their header.
    Sure,
    /// It looks like a row, and ends a run of them.
    Summary,
}

pub struct Pattern<'s> {
    source: &'s Source<'s>,
    forms: Forms,
    /// What each row starts with, such as `Item:` or a bullet.
    label: Option<&'s str>,
    /// The words of the headers above the rows.
    headers: Vec<HashSet<&'s str>>,
    header_digests: HashSet<u64>,
    /// The lines right above the rows that have no digits, and so may be a header that nothing else shows to be one.
    titles: HashSet<&'s str>,
    /// Whether a row's own words are among those of totals, or of a bill's foot.
    has_words_of_total: bool,
    has_words_of_foot: bool,
    longest: usize,
    rows: usize,
    /// Other lines that may stand between two rows.
    pub gap: usize,
    /// The usual lines of a record before its key line, and from that on.
    pub lead: usize,
    pub trail: usize,
}

/// Up to a colon, or else its first word.
fn label_of(line: &str) -> &str {
    let head = &line[..line.floor_char_boundary(LABEL_CHARS)];
    let word = head.find(|c: char| c.is_whitespace() || c.is_numeric()).unwrap_or(head.len());
    &line[..head
        .find([':', '：'])
        .filter(|colon| !head[..*colon].contains(char::is_numeric))
        .map_or(word, |colon| line.ceil_char_boundary(colon + 1))]
}

fn median(mut numbers: Vec<usize>) -> usize {
    numbers.sort_unstable();
    numbers.get(numbers.len().saturating_sub(1) / 2).copied().unwrap_or(0)
}

impl<'s> Pattern<'s> {
    /// None unless most of the items have a line of their own.
    pub fn of(items: &[&Item<'_>], source: &'s Source<'s>) -> Option<Self> {
        let (text, lines) = (source.text, &source.layout().lines);
        let mut records: Vec<&Record> = items.iter().flat_map(|item| &item.records).collect();
        work::charge(4 * records.len() as u64);
        records.sort_by_key(|record| record.key);
        records.dedup_by_key(|record| record.key);
        if 4 * records.len() < 3 * items.len() {
            return None;
        }
        let stride = median(records.windows(2).map(|pair| pair[1].key - pair[0].key).collect());
        let mut sample: Vec<_> = records.iter().copied().step_by(records.len().div_ceil(SAMPLE)).collect();
        if records.len() > SAMPLE {
            // Each page may be printed in its own way, so the rows beside a gap say the most about what is in it.
            sample.extend(records.windows(2).filter(|pair| pair[1].key - pair[0].key > stride).take(SAMPLE).flatten());
        }
        let content = |record: &Record| content_of(text, &lines[record.key]);
        let label = common_label(sample.iter().map(|record| record.may_have_label.then(|| label_of(content(record)))));
        let forms: Vec<_> = sample.iter().map(|record| Form::of(text, &lines[record.key])).collect();
        let is_row = |(record, form): &(&&Record, &Form)| {
            form.has_cells() || PROSE_SHARE * record.value_bytes >= content(record).len()
        };
        if label.is_none() && 4 * sample.iter().zip(&forms).filter(is_row).count() < 3 * sample.len() {
            return None;
        }
        let mut headers = HashMap::default();
        for table in records.iter().filter_map(|record| source.layout().table_at(lines[record.key].bytes().start)) {
            headers.entry(table.digest).or_insert_with(|| (words_of(&text[lines[table.names].bytes()]), 0)).1 += 1;
        }
        // A stray row may have been found in another table.
        headers.retain(|_, (_, rows)| *rows > 2 || 20 * *rows >= records.len());
        let above = lines[..records[0].lines.start].iter().rev().find(|line| !line.is_rule);
        let is_title = |line: &&Line| label.is_none() && !Form::of(text, line).has_digits();
        let (lead, trail) = (
            sample.iter().map(|record| record.key - record.lines.start),
            sample.iter().map(|record| record.lines.end - record.key),
        );
        let (lead, trail) = (median(lead.collect()), median(trail.collect()));
        let has_words = |test: fn(&str) -> bool| {
            2 * sample.iter().take(8).filter(|record| test(content(record))).count() > sample.len().min(8)
        };
        Some(Self {
            source,
            label,
            rows: records.len(),
            gap: (lead + trail - 1).max(usual_gap(&records, lines)),
            header_digests: headers.keys().copied().collect(),
            headers: headers.into_values().map(|(words, _)| words).collect(),
            titles: above.filter(is_title).map(|line| &text[line.bytes()]).into_iter().collect(),
            has_words_of_total: has_words(summaries::names_total),
            has_words_of_foot: has_words(summaries::is_in_foot_of_bill),
            longest: sample.iter().map(|record| content(record).len()).max().unwrap_or(0),
            forms: Forms::of(forms.into_iter()),
            lead,
            // A record may have lines that no field is read from. Rows that stand far apart are rather a selection.
            trail: if trail + lead > 1 && stride <= 2 * (trail + lead) {
                trail.max(stride.saturating_sub(lead))
            } else {
                trail
            },
        })
    }

    pub fn likeness(&self, number: usize, form: &Form) -> Likeness {
        let (text, layout) = (self.source.text, self.source.layout());
        let line = &layout.lines[number];
        let has_form = self.forms.admit(form);
        if !has_form && self.label.is_none_or(|label| !label.ends_with([':', '：'])) {
            return Likeness::None;
        }
        let content = content_of(text, line);
        let is_prose = !form.has_cells() && (content.len() > 2 * self.longest + LABEL_CHARS || content.ends_with(':'));
        let is_header = layout.is_header(number) || self.titles.contains(&text[line.bytes()]);
        if is_prose
            || is_header
            || self.label.is_some_and(|label| label != label_of(content))
            || self.is_in_other_table(line, form)
        {
            return Likeness::None;
        }
        let has_label = self.label.is_some_and(|label| label.contains(char::is_alphabetic));
        let is_telling = form.is_telling() || has_label;
        let is_total = !self.has_words_of_total && summaries::names_total(content);
        let is_foot = summaries::is_page_number(content) || !is_telling && summaries::is_in_foot_of_bill(content);
        if is_total || is_foot && !self.has_words_of_foot {
            return Likeness::Summary;
        }
        let is_plain_text = !form.has_cells() && !form.has_digits() && self.label.is_none();
        match (is_telling, layout.table_at(line.bytes().start)) {
            _ if is_plain_text && self.rows < FEWEST_PLAIN_ROWS => Likeness::None,
            (true, Some(table)) if self.header_digests.contains(&table.digest) => Likeness::Sure,
            _ if has_label => Likeness::Sure,
            (true, _) if self.forms.is_usual(form) => Likeness::Strong,
            (false, _) if self.forms.is_usual(form) => Likeness::Plain,
            _ => Likeness::Loose,
        }
    }

    fn is_in_other_table(&self, line: &Line, form: &Form) -> bool {
        let (text, layout) = (self.source.text, self.source.layout());
        let Some(names) = layout.table_at(line.bytes().start).map(|table| &layout.lines[table.names]) else {
            return false;
        };
        // The heading of a section is no header.
        if self.headers.is_empty() || 2 * names.cells(text).len() <= form.cell_count() {
            return false;
        }
        let words = words_of(&text[names.bytes()]);
        // OCR reads a header a little differently on each page.
        !self.headers.iter().any(|own| 3 * own.intersection(&words).count() >= 2 * own.len().max(words.len()))
    }
}

/// The most lines, up to a few, that stand between one row in four and the next.
fn usual_gap(records: &[&Record], lines: &[Line]) -> usize {
    let between = |pair: &[&Record]| {
        lines[pair[0].key + 1..pair[1].key].iter().take(2 * LONGEST_GAP + 2).filter(|line| !line.is_rule).count()
    };
    let mut gaps: Vec<_> = records.windows(2).take(SAMPLE).map(between).filter(|gap| *gap <= LONGEST_GAP).collect();
    gaps.sort_unstable();
    gaps.get(3 * gaps.len() / 4).copied().unwrap_or(0)
}

/// Without the bar or the tags that a line starts and ends with.
fn content_of<'t>(text: &'t str, line: &Line) -> &'t str {
    let written = &text[line.bytes()];
    if !written.starts_with(['<', '|', '│']) {
        return written;
    }
    let cells = line.cells(text);
    cells.first().zip(cells.last()).map_or("", |(first, last)| &text[first.bytes.start..last.bytes.end])
}

fn words_of(header: &str) -> HashSet<&str> {
    work::charge(10 + header.len() as u64 / 2);
    header.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect()
}

/// The one that nine rows in ten start with. A single row shows one only by a colon.
fn common_label<'t>(labels: impl Iterator<Item = Option<&'t str>>) -> Option<&'t str> {
    let labels: Vec<_> = labels.collect();
    let label = labels[labels.len() / 2].filter(|label| !label.is_empty())?;
    // That is only an empty first cell.
    if label.starts_with([',', ';', '|', '<']) {
        return None;
    }
    let rows = labels.iter().filter(|own| **own == Some(label)).count();
    (10 * rows >= 9 * labels.len() && (rows > 1 || label.ends_with(':'))).then_some(label)
}
