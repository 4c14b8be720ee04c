//! What a line looks like: the kinds of its cells, and of its words. `Tea  2  3.50` and `Green jam  12  14.00` look alike.

use foldhash::HashMap;

use crate::base::work;
use crate::grounding::currencies;
use crate::grounding::layout::{Line, Separator};

/// Bytes of the longest line that may be a row.
const LONGEST_ROW: usize = 4000;
/// Cells or words of the longest form that is compared with others that differ from it.
const LONGEST_LOOSE_FORM: usize = 32;
/// The most frequent forms of a list, which others may differ from a little.
const USUAL_FORMS: usize = 8;
/// A form is rare if fewer than one row in so many has it.
const RARE_SHARE: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Kind {
    Empty,
    Text,
    /// Letters and digits, as in a code or in "12 kg".
    Mixed,
    Integer,
    Decimal,
    /// Or a time, or a number in parts.
    Date,
}

impl Kind {
    fn of(text: &str) -> Self {
        let amount = currencies::leading(text).map_or(text, |(_, rest)| rest);
        let amount = currencies::trailing(amount).map_or(amount, |(rest, _)| rest);
        let Some(first) = amount.find(char::is_numeric) else {
            return if text.contains(char::is_alphabetic) { Self::Text } else { Self::Empty };
        };
        let figures = amount[first..].trim_end_matches(|c: char| !c.is_numeric());
        match figures.as_bytes() {
            _ if amount.contains(char::is_alphabetic) => Self::Mixed,
            _ if figures.contains(['/', '-', ':']) => Self::Date,
            [_, b'.', ..] | [_, _, b'.', ..] if figures.matches('.').count() == 2 && !figures.contains(',') => {
                Self::Date
            }
            [.., b'.' | b',', _] | [.., b'.' | b',', _, _] | [.., b'.', _, _, _] | [.., b'.', _, _, _, _] => {
                Self::Decimal
            }
            _ => Self::Integer,
        }
    }

    fn has_digits(self) -> bool {
        !matches!(self, Self::Empty | Self::Text)
    }

    /// In halves of an edit.
    fn distance(self, other: Self) -> usize {
        match (self.min(other), self.max(other)) {
            _ if self == other => 0,
            (Self::Integer, Self::Decimal) => 0,
            (Self::Empty | Self::Mixed, _) | (_, Self::Mixed) => 1,
            _ => 2,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Form {
    separator: Option<Separator>,
    cells: Vec<Kind>,
    /// A run of words is one. Empty where marks separate the cells.
    words: Vec<Kind>,
}

impl Form {
    pub fn of(text: &str, line: &Line) -> Self {
        let mut form = Self { separator: line.separator, cells: Vec::new(), words: Vec::new() };
        if line.is_rule || line.bytes().len() > LONGEST_ROW {
            return form;
        }
        work::charge(20 + line.bytes().len() as u64 / 2);
        let cells = line.cells(text);
        form.cells = cells.iter().map(|cell| Kind::of(&text[cell.bytes.clone()])).collect();
        if !form.has_marked_cells() {
            form.cells.retain(|kind| *kind != Kind::Empty);
            let words = cells.iter().flat_map(|cell| text[cell.bytes.clone()].split_whitespace());
            form.words = words.map(Kind::of).filter(|kind| *kind != Kind::Empty).collect();
            form.words.dedup_by(|next, last| *next == Kind::Text && *last == Kind::Text);
        }
        form
    }

    fn has_marked_cells(&self) -> bool {
        self.separator.is_some_and(|separator| separator != Separator::Spaces)
    }

    pub fn has_cells(&self) -> bool {
        self.cells.len() > 1
    }

    pub fn has_digits(&self) -> bool {
        self.cells.iter().any(|kind| kind.has_digits())
    }

    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// Whether other lines are unlikely to look so by chance. A name and an amount could be anything.
    pub fn is_telling(&self) -> bool {
        if self.has_marked_cells() {
            return self.cells.len() > if self.separator == Some(Separator::Comma) { 2 } else { 1 };
        }
        let figures = self.words.iter().filter(|kind| kind.has_digits()).count();
        self.words.len() >= 3 && figures >= 2 || self.cells.len() >= 3
    }
}

/// The forms of a list's own rows.
#[derive(Default)]
pub struct Forms {
    counts: HashMap<Form, usize>,
    rows: usize,
    usual: Vec<Form>,
    /// For each kind of marked row, the kinds that each of its columns has had.
    columns: HashMap<(Option<Separator>, usize), Vec<Vec<Kind>>>,
}

impl Forms {
    pub fn of(rows: impl Iterator<Item = Form>) -> Self {
        let mut forms = Self::default();
        for form in rows {
            if !forms.counts.contains_key(&form) {
                forms.add_new(&form);
            }
            *forms.counts.entry(form).or_default() += 1;
            forms.rows += 1;
        }
        forms.usual.sort_by_key(|form| std::cmp::Reverse(forms.counts[form]));
        forms.usual.truncate(USUAL_FORMS);
        forms
    }

    fn add_new(&mut self, form: &Form) {
        if !form.has_marked_cells() {
            return self.usual.push(form.clone());
        }
        let columns = self
            .columns
            .entry((form.separator, form.cells.len()))
            .or_insert_with(|| vec![Vec::new(); form.cells.len()]);
        for (seen, kind) in columns.iter_mut().zip(&form.cells).filter(|(seen, kind)| !seen.contains(kind)) {
            seen.push(*kind);
        }
    }

    /// Whether it is one that many rows have, and not just like one.
    pub fn is_usual(&self, form: &Form) -> bool {
        form.has_marked_cells() || self.counts.get(form).is_some_and(|count| count * RARE_SHARE >= self.rows)
    }

    pub fn admit(&self, form: &Form) -> bool {
        work::charge(4 + form.cells.len() as u64);
        if form.cells.iter().all(|kind| *kind == Kind::Empty) {
            return false;
        }
        if self.counts.contains_key(form) {
            return true;
        }
        if form.has_marked_cells() {
            let Some(columns) = self.columns.get(&(form.separator, form.cells.len())) else { return false };
            let nearest =
                |(seen, kind): (&Vec<Kind>, &Kind)| seen.iter().map(|own| own.distance(*kind)).min().unwrap_or(0);
            let filled = form.cells.iter().filter(|kind| **kind != Kind::Empty).count();
            return filled > 1
                && columns.iter().zip(&form.cells).map(nearest).sum::<usize>() <= tolerance(columns.len());
        }
        self.usual.iter().any(|usual| {
            if !usual.is_telling() || !form.is_telling() {
                return usual.words == form.words || usual.has_cells() && ends_alike(&usual.cells, &form.cells);
            }
            are_alike(&usual.words, &form.words) || usual.has_cells() && are_alike(&usual.cells, &form.cells)
        })
    }
}

/// In halves of an edit: about one cell in five may differ.
fn tolerance(length: usize) -> usize {
    2 * length / 5
}

/// For a name and an amount. The name may have a digit in it.
fn ends_alike(ours: &[Kind], theirs: &[Kind]) -> bool {
    matches!((ours, theirs), ([Kind::Text | Kind::Mixed, own], [Kind::Text | Kind::Mixed, other]) if own == other)
}

fn are_alike(ours: &[Kind], theirs: &[Kind]) -> bool {
    let tolerance = tolerance(ours.len().max(theirs.len()));
    if 2 * ours.len().abs_diff(theirs.len()) > tolerance || ours.len() > LONGEST_LOOSE_FORM {
        return false;
    }
    work::charge((ours.len() * theirs.len()) as u64 / 2);
    // Levenshtein's distance, row by row.
    let mut above: Vec<_> = (0..=theirs.len()).map(|length| 2 * length).collect();
    for own in ours {
        let mut row = vec![above[0] + 2];
        for (index, other) in theirs.iter().enumerate() {
            row.push((above[index] + own.distance(*other)).min(above[index + 1] + 2).min(row[index] + 2));
        }
        above = row;
    }
    above[theirs.len()] <= tolerance
}
