//! A source text, and what has been read from it. Each reading is made when it is first needed, and then serves all
//! the answers and tool calls of a request.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;

use super::dates::{self, Date};
use super::folded::Folded;
use super::layout::{self, Excerpt, Layout, Line};
use super::letters::Letters;
use super::markup::{self, MarkupMode};
use super::numbers;
use super::times::{self, Time};
use crate::base::json::Decimal;
use crate::base::work;

pub struct Source<'s> {
    pub text: &'s str,
    /// Dates from before this text, which give their year to those that lack one.
    earlier_dates: &'s str,
    /// The header of the table that this text starts in.
    earlier_header: Option<(&'s str, Layout)>,
    layout: OnceCell<Layout>,
    folded: OnceCell<Folded>,
    letters: OnceCell<Letters>,
    /// None if it has no markup.
    without_markup: OnceCell<Option<(Folded, Letters)>>,
    numbers: OnceCell<Vec<(NumberKey, Range<usize>)>>,
    dates: OnceCell<Vec<(Date, Range<usize>)>>,
    times: OnceCell<Vec<(Time, Range<usize>)>>,
    unit_ends: OnceCell<Vec<usize>>,
    wrapped_cells: OnceCell<Excerpt>,
}

/// A hash of a number's value. It takes a fifth of the memory of the number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NumberKey(u64);

impl NumberKey {
    pub fn of(digits: &str) -> Self {
        Self(FixedState::default().hash_one(Decimal::new(digits)))
    }
}

/// One way to read the source as words.
#[derive(Clone, Copy)]
pub struct WordView<'r> {
    pub folded: &'r Folded,
    pub letters: &'r Letters,
    pub markup: MarkupMode,
}

impl<'s> Source<'s> {
    pub fn new(text: &'s str) -> Self {
        Self {
            text,
            earlier_dates: "",
            earlier_header: None,
            layout: OnceCell::new(),
            folded: OnceCell::new(),
            letters: OnceCell::new(),
            without_markup: OnceCell::new(),
            numbers: OnceCell::new(),
            dates: OnceCell::new(),
            times: OnceCell::new(),
            unit_ends: OnceCell::new(),
            wrapped_cells: OnceCell::new(),
        }
    }

    /// For a part of a longer source.
    pub fn after_dates(self, earlier_dates: &'s str) -> Self {
        Self { earlier_dates, ..self }
    }

    /// For a part of a longer table.
    pub fn under_header(self, header: Option<&'s str>) -> Self {
        Self { earlier_header: header.map(|header| (header, Layout::of(header))), ..self }
    }

    /// The line that names the columns at an offset, and the text that it counts in.
    pub(super) fn header_at(&self, offset: usize) -> Option<(&'s str, &Line)> {
        match self.layout().table_at(offset) {
            Some(table) => Some((self.text, &self.layout().lines[table.names])),
            None => self.earlier_header.as_ref().and_then(|(header, layout)| Some((*header, layout.lines.first()?))),
        }
    }

    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::of(self.text))
    }

    pub(super) fn folded(&self) -> &Folded {
        self.folded.get_or_init(|| Folded::new(self.layout().with_cells_apart(self.text), MarkupMode::Kept))
    }

    /// First as it stands, since a value may be a link's target. Then without its markup, if it has any.
    pub(super) fn readings(&self) -> impl DoubleEndedIterator<Item = WordView<'_>> {
        let letters = self.letters.get_or_init(|| Letters::of(self.folded()));
        let without_markup = self.without_markup.get_or_init(|| {
            let folded =
                markup::is_in(self.text).then(|| Folded::new(self.folded().source.clone(), MarkupMode::Skipped))?;
            let letters = Letters::of(&folded);
            Some((folded, letters))
        });
        let skipping =
            without_markup.iter().map(|(folded, letters)| WordView { folded, letters, markup: MarkupMode::Skipped });
        std::iter::once(WordView { folded: self.folded(), letters, markup: MarkupMode::Kept }).chain(skipping)
    }

    /// Each reading of each numeral.
    pub(super) fn numbers(&self) -> &[(NumberKey, Range<usize>)] {
        self.numbers.get_or_init(|| {
            let mut found = Vec::new();
            numbers::each(self.folded(), &mut |digits, span| {
                work::charge(6);
                found.push((NumberKey::of(digits), span));
            });
            found
        })
    }

    /// Each reading of each date.
    pub(super) fn dates(&self) -> &[(Date, Range<usize>)] {
        self.dates.get_or_init(|| {
            let earlier = dates::all(&Folded::new(self.earlier_dates, MarkupMode::Kept));
            let mut found = dates::all(self.folded());
            if markup::is_in(self.text) {
                found.extend(self.readings().skip(1).flat_map(|reading| dates::all(reading.folded)));
            }
            found.sort_by_key(|(_, span)| span.start);
            let completed = dates::without_year(self.folded(), &earlier, &found);
            found.extend(completed);
            found.sort_by_key(|(date, span)| (span.start, std::cmp::Reverse(span.end), *date));
            found.dedup();
            found
        })
    }

    /// For a stretch whose dates all lack their year: the last dates before it that have one.
    pub fn dates_before(&self, stretch: &Range<usize>) -> Option<Range<usize>> {
        dates::heading_for(self.text, self.dates(), stretch)
    }

    /// Each reading of each time of day.
    pub(super) fn times(&self) -> &[(Time, Range<usize>)] {
        self.times.get_or_init(|| times::all(self.text))
    }

    pub(super) fn wrapped_cells(&self) -> &Excerpt {
        self.wrapped_cells.get_or_init(|| layout::wrapped_cells(self.text, self.layout()))
    }

    /// The number of the line or sentence that an offset is in.
    pub(super) fn unit_at(&self, offset: usize) -> usize {
        self.unit_ends.get_or_init(|| unit_ends(self.text)).partition_point(|end| *end < offset)
    }
}

fn unit_ends(text: &str) -> Vec<usize> {
    const IDEOGRAPHIC_LEAD: u8 = "。".as_bytes()[0];
    work::scan(text.len());
    let marks = memchr::memchr2_iter(b'\n', b'.', text.as_bytes()).chain(memchr::memchr3_iter(
        b'!',
        b'?',
        IDEOGRAPHIC_LEAD,
        text.as_bytes(),
    ));
    let mut ends: Vec<_> = marks.filter(|at| text.as_bytes()[*at] == b'\n' || ends_sentence(&text[*at..])).collect();
    work::charge(ends.len() as u64);
    ends.sort();
    ends
}

/// Whether `text` starts with the mark that ends a sentence.
pub fn ends_sentence(text: &str) -> bool {
    let next = text.strip_prefix(['.', '!', '?']).and_then(|rest| rest.strip_prefix(char::is_whitespace));
    text.starts_with('。') || next.is_some_and(|next| !next.starts_with(char::is_lowercase))
}
