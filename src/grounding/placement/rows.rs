//! Where the rows of a table begin and end in the source. They may be lines, records or sentences.
//!
//! Each row has an *anchor*: the occurrence of its most telling value. A *rule* says where a row starts, as a number of
//! boundaries before its anchor. In
//!
//! ```text
//! Amount: 12
//! Item: oak
//! Amount: 30
//! Item: elm
//! ```
//!
//! the anchors are `oak` and `elm`. "At the anchor's own line" gives oak the amount 30, and elm none. "One line
//! earlier" puts both amounts in their rows, so that rule wins.

use std::ops::Range;

use crate::base::work;
use crate::grounding::source::ends_sentence;

/// Bytes on each side of an anchor in which its row's ends are looked for.
const REACH: usize = 2000;
/// Rows that vote.
const VOTERS: usize = 48;
/// Boundaries that may stand between the start of a row and its anchor.
const LEAD: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum RowBoundary {
    Paragraph,
    Line,
    Sentence,
    Clause,
    Word,
}

impl RowBoundary {
    /// Rules out most places at a glance.
    fn may_start_with(self, byte: u8) -> bool {
        let starts_wide_mark = byte == "。".as_bytes()[0] || byte == "，".as_bytes()[0];
        match self {
            Self::Paragraph | Self::Line => byte == b'\n',
            Self::Sentence => matches!(byte, b'.' | b'!' | b'?') || starts_wide_mark,
            Self::Clause => matches!(byte, b',' | b';') || starts_wide_mark,
            Self::Word => byte == b' ',
        }
    }

    fn is_at(self, text: &str) -> bool {
        match self {
            Self::Paragraph => {
                text.strip_prefix('\n').is_some_and(|rest| rest.trim_start_matches([' ', '\t', '\r']).starts_with('\n'))
            }
            Self::Line => text.starts_with('\n') && !Self::Paragraph.is_at(text),
            Self::Sentence => ends_sentence(text),
            Self::Clause => {
                text.starts_with(['，', '；', '、'])
                    || text.strip_prefix([',', ';']).is_some_and(|rest| rest.starts_with(char::is_whitespace))
            }
            Self::Word => text.strip_prefix(' ').is_some_and(|rest| !rest.starts_with(' ')),
        }
    }

    fn offsets(self, context: &str, range: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        let start = context.ceil_char_boundary(range.start);
        let part = &context[start..context.floor_char_boundary(range.end).max(start)];
        work::charge(1 + part.len() as u64 / 8);
        let places = part.bytes().enumerate().filter(move |(_, byte)| self.may_start_with(*byte));
        places.map(move |(at, _)| start + at).filter(move |at| {
            work::charge(1);
            self.is_at(&context[*at..])
        })
    }
}

pub struct Row {
    /// From its start to the next row's.
    pub whole: Range<usize>,
    /// Without what follows a row of usual length, such as a page's footer.
    pub core: Range<usize>,
}

pub struct RowBounds {
    pub rows: Vec<Row>,
    /// The rows stand apart clearly enough to say that a value is in another one.
    pub is_clear: bool,
}

impl RowBounds {
    pub fn has_row_at(&self, offset: usize) -> bool {
        let before = &self.rows[..self.rows.partition_point(|row| row.core.start <= offset)];
        before.last().is_some_and(|row| row.core.contains(&offset))
    }
}

/// How many of the rows' values stand in their own row.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub in_row: usize,
    pub values: usize,
}

/// A row starts at a boundary of this kind, and has `lead` more of them before its anchor.
#[derive(Clone, Copy)]
struct Rule {
    boundary: RowBoundary,
    lead: usize,
}

struct AnchoredText<'t> {
    context: &'t str,
    anchors: &'t [Range<usize>],
}

/// `anchors` are in order, and at least two. `coverage` tells of one row, if it were to stand in a range.
pub fn bounds(
    context: &str,
    anchors: &[Range<usize>],
    coverage: impl Fn(usize, &Range<usize>) -> Coverage,
) -> RowBounds {
    let table = AnchoredText { context, anchors };
    let by_words = (Rule { boundary: RowBoundary::Word, lead: 0 }, Coverage::default());
    // Within a line, a cut can be found that suits even a column that is shifted by a row. So that is the last resort.
    let (rule, covered) = (table
        .best_rule(&[RowBoundary::Paragraph, RowBoundary::Line, RowBoundary::Sentence], &coverage))
    .or_else(|| table.best_rule(&[RowBoundary::Clause], &coverage))
    .or_else(|| table.best_rule(&[RowBoundary::Word], &coverage))
    .unwrap_or(by_words);
    let is_clear = match rule.boundary {
        RowBoundary::Paragraph | RowBoundary::Line | RowBoundary::Sentence => true,
        RowBoundary::Clause => 2 * covered.in_row >= covered.values,
        RowBoundary::Word => false,
    };
    RowBounds { rows: table.rows(rule), is_clear }
}

impl AnchoredText<'_> {
    fn voters(&self) -> usize {
        self.anchors.len().min(VOTERS)
    }

    /// Where the row may start: between the anchor before and its own.
    fn gap(&self, row: usize) -> Range<usize> {
        let earliest = row.checked_sub(1).map_or(0, |previous| self.anchors[previous].end);
        earliest.max(self.anchors[row].start.saturating_sub(REACH))..self.anchors[row].start
    }

    /// The first of the rules that put the most values in their own row.
    fn best_rule(
        &self,
        kinds: &[RowBoundary],
        coverage: impl Fn(usize, &Range<usize>) -> Coverage,
    ) -> Option<(Rule, Coverage)> {
        let mut best: Option<(Rule, Coverage)> = None;
        for &boundary in kinds {
            let nearest_first = |row| boundary.offsets(self.context, self.gap(row)).rev().take(LEAD).collect();
            let boundaries: Vec<Vec<_>> = (0..self.voters()).map(nearest_first).collect();
            for lead in (0..LEAD).take_while(|lead| most_rows_have(&boundaries[1..], lead + 1)) {
                let start = |row: usize| match boundaries.get(row) {
                    Some(offsets) => offsets.get(lead).copied().unwrap_or(self.gap(row).start),
                    None => self.context.len(),
                };
                let mut total = Coverage::default();
                for one in (0..self.voters()).map(|row| coverage(row, &(start(row)..start(row + 1)))) {
                    total.in_row += one.in_row;
                    total.values += one.values;
                }
                if best.is_none_or(|(_, known)| total.in_row > known.in_row) {
                    best = Some((Rule { boundary, lead }, total));
                }
            }
        }
        best
    }

    fn rows(&self, Rule { boundary, lead }: Rule) -> Vec<Row> {
        let Self { context, anchors } = *self;
        let start = |row| {
            let by_rule = boundary.offsets(context, self.gap(row)).nth_back(lead);
            // A later page may lack the blank lines that the first rows had.
            let by_line = || RowBoundary::Line.offsets(context, self.gap(row)).next_back();
            let is_plain_paragraph = boundary == RowBoundary::Paragraph && lead == 0 && row > 0;
            by_rule.or_else(|| is_plain_paragraph.then(by_line)?).unwrap_or(self.gap(row).start)
        };
        let starts: Vec<_> = (0..anchors.len()).map(start).chain([context.len()]).collect();
        let after_anchor =
            |row: usize| boundary.offsets(context, anchors[row].end..starts[row + 1].min(anchors[row].end + REACH));
        let mut counts: Vec<_> = (0..self.voters() - 1).map(|row| after_anchor(row).count()).collect();
        counts.sort_unstable();
        let median = counts[(counts.len() - 1) / 2];
        let row = |row: usize| Row {
            whole: starts[row]..starts[row + 1],
            core: starts[row]..after_anchor(row).nth(median).unwrap_or(starts[row + 1]),
        };
        (0..anchors.len()).map(row).collect()
    }
}

/// Whether seven rows in ten have this many boundaries before their anchor.
fn most_rows_have(boundaries: &[Vec<usize>], count: usize) -> bool {
    10 * boundaries.iter().filter(|offsets| offsets.len() >= count).count() >= 7 * boundaries.len()
}
