//! Reads every date in the source, in figures or with the month's name. Each figure is tried as the first of a date.

pub(super) mod months;
mod years;

use std::fmt;
use std::ops::Range;

pub use years::{heading_for, without_year};

use super::folded::{Folded, is_letter};
use crate::base::work;

/// What may stand between the parts, as in "the 21st day of March" and "5 de marzo de 2031".
const FILLERS: [&str; 8] = ["day", "of", "the", "de", "del", "di", "do", "d"];
/// What may follow a day's figure.
const ORDINALS: [&str; 10] = ["st", "nd", "rd", "th", "er", "o", "e", "a", "ten", "го"];
/// What may join two days of one month, besides a dash.
const UNTIL: [&str; 9] = ["to", "through", "until", "and", "bis", "und", "au", "et", "al"];
/// The signs after the year, month and day in Chinese and Japanese, and in Korean, whose letters are folded apart.
const UNITS: [[&str; 3]; 2] =
    [["年", "月", "日"], ["\u{1102}\u{1167}\u{11AB}", "\u{110B}\u{116F}\u{11AF}", "\u{110B}\u{1175}\u{11AF}"]];
/// The eras that Japan and Taiwan count years in, each with the year before its first.
const ERAS: [(&str, u16); 7] =
    [("令和", 2018), ("平成", 1988), ("昭和", 1925), ("大正", 1911), ("明治", 1867), ("民國", 1911), ("民国", 1911)];
/// How many times as often one order of day and month must be shown as the other, to be the source's.
const CLEAR_MAJORITY: usize = 4;
/// Marks between two parts. A form leaves blanks, as in "March ___5, 2031".
const LONGEST_GAP: usize = 8;
/// Words from a day's figure to its month, as in "21st day of March".
const WORDS_TO_MONTH: usize = 4;
/// Characters of a month's name.
const LONGEST_NAME: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

impl Date {
    /// The date that a text in the form `2031-03-05` is, or that a date-time starts with.
    pub fn from_iso(text: &str) -> Option<Self> {
        let mut cursor = Cursor { text, at: 0 };
        let (year, month, day) = (cursor.figure()?, cursor.figure_after("-")?, cursor.figure_after("-")?);
        let ends_there =
            matches!(cursor.rest().as_bytes(), [] | [b'T' | b't' | b' ', b'0'..=b'9', b'0'..=b'9', b':', ..]);
        let is_iso = (year.len(), month.len(), day.len()) == (4, 2, 2) && ends_there;
        is_iso.then(|| readings(year, month.parse().ok()?, day).next())?
    }
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

/// A year of two digits may be of either century.
fn readings(year: &str, month: u8, day: &str) -> impl Iterator<Item = Date> {
    let centuries: &[u16] = match year.len() {
        2 => &[1900, 2000],
        4 => &[0],
        _ => &[],
    };
    let day =
        day.parse().ok().filter(|number| (1..=31).contains(number) && day.len() <= 2 && (1..=12).contains(&month));
    let year = year.parse::<u16>().ok();
    centuries.iter().filter_map(move |century| Some(Date { year: century + year?, month, day: day? }))
}

/// A date as it is spelt in the folded text.
struct DateSpelling<'t> {
    range: Range<usize>,
    year: &'t str,
    month: u8,
    day: &'t str,
}

/// How often a source's dates in figures can be read only with the day first, and only with the month first.
#[derive(Default)]
struct OrderVotes([usize; 2]);

impl OrderVotes {
    fn rules_out(&self, order: usize) -> bool {
        self.0[1 - order] > CLEAR_MAJORITY * self.0[order]
    }
}

/// Each reading of each date, with its span in the source.
pub fn all(source: &Folded) -> Vec<(Date, Range<usize>)> {
    let (text, mut found, mut at) = (source.text.as_str(), Vec::new(), 0);
    let (mut votes, mut in_either_order) = (OrderVotes::default(), Vec::new());
    work::charge(text.len() as u64 / 8);
    while let Some(skipped) = text.as_bytes()[at..].iter().position(u8::is_ascii_digit) {
        work::charge(8);
        let start = Cursor { text, at: at + skipped };
        at = start.at + start.rest().bytes().take_while(u8::is_ascii_digit).count();
        // The fraction of a numeral, or a later figure of a date.
        if matches!(text.as_bytes()[..start.at], [.., b'0'..=b'9', b'.']) {
            continue;
        }
        found.extend(in_era(start).and_then(|(date, range)| Some((date, source.source_span(range)?))));
        let spellings = match at - start.at {
            1 | 2 => [month_first(start), day_first(start)],
            4 => [year_first(start), with_units(start)],
            8 => [compact(start), None],
            _ => continue,
        };
        for spelling in spellings {
            found.extend(dates_of(source, spelling));
        }
        if at - start.at <= 2 {
            for spelling in day_range(start).into_iter().flatten() {
                found.extend(dates_of(source, Some(spelling)));
            }
        }
        if at - start.at <= 2
            && let Some(orders) = in_figures(start)
        {
            let orders = orders.map(|spelling| dates_of(source, spelling));
            // A version such as 1.13.10 shows no order, so a year of two digits needs its slashes or dashes.
            let is_version = orders.iter().any(|dates| dates.len() > 1) && text[at..].starts_with('.');
            for order in
                (0..2).filter(|order| !is_version && !orders[*order].is_empty() && orders[1 - order].is_empty())
            {
                votes.0[order] += 1;
            }
            in_either_order.push(orders);
        }
    }
    for orders in in_either_order {
        let is_ambiguous = orders.iter().all(|dates| !dates.is_empty());
        for (order, dates) in orders.into_iter().enumerate() {
            if !(is_ambiguous && votes.rules_out(order)) {
                found.extend(dates);
            }
        }
    }
    found
}

fn dates_of(source: &Folded, spelling: Option<DateSpelling<'_>>) -> Vec<(Date, Range<usize>)> {
    let Some(DateSpelling { range, year, month, day }) = spelling else { return Vec::new() };
    work::charge(10);
    match source.source_span(range.clone()) {
        Some(span) if stands_alone(&source.text, range) => {
            readings(year, month, day).map(|date| (date, span.clone())).collect()
        }
        _ => Vec::new(),
    }
}

/// "令和6年3月5日", and "令和元年5月1日" for the first year. The cursor is at its first figure.
fn in_era(mut cursor: Cursor<'_>) -> Option<(Date, Range<usize>)> {
    let before = cursor.text[..cursor.at].trim_end_matches(' ');
    if before.ends_with(|c: char| c.is_ascii()) {
        return None;
    }
    let (era, year) = match before.strip_suffix("元年") {
        Some(era) => (era, 1),
        None => (before, cursor.figure_with("年")?.parse::<u8>().ok()?),
    };
    let (start, year_zero) = ERAS.iter().find_map(|(name, zero)| Some((era.strip_suffix(name)?.len(), zero)))?;
    let (month, day) = (month_number(cursor.figure_with("月")?)?, cursor.figure_with("日")?);
    let date = readings(&(year_zero + u16::from(year)).to_string(), month, day).next()?;
    Some((date, start..cursor.at))
}

/// Not a part of a word, or of a longer numeral such as a version.
fn stands_alone(text: &str, range: Range<usize>) -> bool {
    let (before, after) = (&text.as_bytes()[..range.start], &text.as_bytes()[range.end..]);
    let ends_in_figure = text.as_bytes()[range.end - 1].is_ascii_digit();
    let goes_back = matches!(before, [.., b'a'..=b'z']);
    !(goes_back || ends_in_figure && matches!(after, [b'.', b'0'..=b'9', ..]))
}

/// "March 5th, 2031". The cursor is at the day.
fn month_first(mut cursor: Cursor<'_>) -> Option<DateSpelling<'_>> {
    let (before, day, gap) = (&cursor.text[..cursor.at], cursor.day()?, cursor.gap());
    // In "March 5, 20 boxes" there is no year.
    let year = cursor.figure().filter(|year| year.len() == 4 || gap.ends_with(['-', '/', '\'']))?;
    let (start, month) = month_before(before)?;
    Some(DateSpelling { range: start..cursor.at, year, month, day })
}

/// The month whose name the text ends in, and where that starts.
fn month_before(text: &str) -> Option<(usize, u8)> {
    let text = text.strip_suffix(" the ").unwrap_or(text);
    let name_end = text.len() - length_of(text.chars().rev(), LONGEST_GAP, |c| !is_letter(c));
    let start = name_end - length_of(text[..name_end].chars().rev(), LONGEST_NAME, is_name_letter);
    Some((start, months::named(&text[start..name_end])?))
}

/// Both ends of "March 5-7, 2031" or "5 to 7 March 2031". The cursor is at the first day.
fn day_range(start: Cursor<'_>) -> Option<[DateSpelling<'_>; 2]> {
    let mut cursor = start;
    let first = cursor.day()?;
    let has_word = cursor.skip_word(&UNTIL);
    let has_dash = cursor.gap().contains(['-', '–']);
    if !has_word && !has_dash {
        return None;
    }
    let (range, year, month, last) = if let Some(last) = day_first(cursor) {
        (start.at..last.range.end, last.year, last.month, last.day)
    } else {
        let (last, _, year) = (cursor.day()?, cursor.gap(), cursor.figure()?);
        let (name, month) = month_before(&start.text[..start.at])?;
        (name..cursor.at, year, month, last)
    };
    let is_range = year.len() == 4 && first.parse::<u8>().ok()? < last.parse().ok()?;
    is_range.then(|| [first, last].map(|day| DateSpelling { range: range.clone(), year, month, day }))
}

/// "21st day of February, 2002", "30 DEC 17".
fn day_first(mut cursor: Cursor<'_>) -> Option<DateSpelling<'_>> {
    let (start, day, month) = (cursor.at, cursor.figure()?, cursor.month()?);
    cursor.skip_fillers();
    let year = cursor.figure()?;
    let is_time_or_amount = year.len() == 2 && matches!(cursor.rest().as_bytes(), [b':' | b',', b'0'..=b'9', ..]);
    (!is_time_or_amount).then_some(DateSpelling { range: start..cursor.at, year, month, day })
}

/// "05.03.2031", "3/5/31". Figures alone do not say whether the day or the month comes first.
fn in_figures(mut cursor: Cursor<'_>) -> Option<[Option<DateSpelling<'_>>; 2]> {
    let (start, [first, second, year]) = (cursor.at, cursor.three_figures()?);
    let spelling =
        |(day, month)| Some(DateSpelling { range: start..cursor.at, year, month: month_number(month)?, day });
    Some([(first, second), (second, first)].map(spelling))
}

/// "2031-03-05", "2031. március 5".
fn year_first(start: Cursor<'_>) -> Option<DateSpelling<'_>> {
    let mut cursor = start;
    if let Some([year, month, day]) = cursor.three_figures() {
        return Some(DateSpelling { range: start.at..cursor.at, year, month: month_number(month)?, day });
    }
    cursor = start;
    let (year, month, _, day) = (cursor.figure()?, cursor.month()?, cursor.gap(), cursor.figure()?);
    let end = cursor.at;
    // In "order 4711 March 5, 2026", the first number is no year.
    cursor.gap();
    let has_later_year = cursor.figure().is_some_and(|figure| figure.len() == 4);
    (!has_later_year).then_some(DateSpelling { range: start.at..end, year, month, day })
}

/// "2031年3月5日".
fn with_units(start: Cursor<'_>) -> Option<DateSpelling<'_>> {
    // At the latest, the year's sign is the second character after it.
    start.rest().as_bytes().get("2031 ".len()).filter(|byte| !byte.is_ascii())?;
    UNITS.into_iter().find_map(|units| {
        let mut cursor = start;
        let [year, month, day] = units.map(|unit| cursor.figure_with(unit));
        Some(DateSpelling { range: start.at..cursor.at, year: year?, month: month_number(month?)?, day: day? })
    })
}

/// "20310305".
fn compact(mut cursor: Cursor<'_>) -> Option<DateSpelling<'_>> {
    let (start, all) = (cursor.at, cursor.figure().filter(|all| all.starts_with(['1', '2']))?);
    Some(DateSpelling { range: start..cursor.at, year: &all[..4], month: month_number(&all[4..6])?, day: &all[6..] })
}

fn month_number(figure: &str) -> Option<u8> {
    if figure.len() <= 2 { figure.parse().ok() } else { None }
}

#[inline]
fn is_name_letter(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphabetic() } else { is_letter(c) }
}

/// The bytes of up to `most` first characters that are of a kind.
fn length_of(characters: impl Iterator<Item = char>, most: usize, is_of_kind: impl Fn(char) -> bool) -> usize {
    characters.take(most).take_while(|c| is_of_kind(*c)).map(char::len_utf8).sum()
}

#[derive(Clone, Copy)]
struct Cursor<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Cursor<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn take(&mut self, most: usize, is_of_kind: impl Fn(char) -> bool) -> &'t str {
        let taken = &self.rest()[..length_of(self.rest().chars(), most, is_of_kind)];
        self.at += taken.len();
        taken
    }

    fn skip(&mut self, expected: &str) -> bool {
        let is_there = self.rest().starts_with(expected);
        self.at += if is_there { expected.len() } else { 0 };
        is_there
    }

    /// A longer one than any date has is cut short, and is still too long.
    fn figure(&mut self) -> Option<&'t str> {
        let digits =
            self.text.as_bytes()[self.at..].iter().take("20310305".len() + 1).take_while(|byte| byte.is_ascii_digit());
        let figure = &self.text[self.at..self.at + digits.count()];
        self.at += figure.len();
        Some(figure).filter(|figure| !figure.is_empty())
    }

    fn figure_after(&mut self, mark: &str) -> Option<&'t str> {
        self.skip(mark).then(|| self.figure())?
    }

    /// A figure and the sign for its unit, with a space on either side or none.
    fn figure_with(&mut self, unit: &str) -> Option<&'t str> {
        self.skip(" ");
        let figure = self.figure()?;
        self.skip(" ");
        self.skip(unit).then_some(figure)
    }

    fn gap(&mut self) -> &'t str {
        self.take(LONGEST_GAP, |c| !is_letter(c))
    }

    /// Parted twice by the same mark.
    fn three_figures(&mut self) -> Option<[&'t str; 3]> {
        let (first, mark) = (self.figure()?, Some(self.gap().trim()).filter(|mark| matches!(*mark, "-" | "/" | "."))?);
        let (second, again, third) = (self.figure()?, self.gap().trim(), self.figure()?);
        (again == mark).then_some([first, second, third])
    }

    /// Passes the next word, and the marks before it, if it is one of these.
    fn skip_word(&mut self, words: &[&str]) -> bool {
        let mut ahead = *self;
        ahead.gap();
        let is_there = words.contains(&ahead.take(LONGEST_NAME, is_name_letter));
        *self = if is_there { ahead } else { *self };
        is_there
    }

    fn skip_fillers(&mut self) {
        _ = self.skip_word(&FILLERS) && self.skip_word(&FILLERS);
        self.gap();
    }

    fn day(&mut self) -> Option<&'t str> {
        let day = self.figure()?;
        self.skip_word(&ORDINALS);
        Some(day)
    }

    /// Past a day's ending and the fillers.
    fn month(&mut self) -> Option<u8> {
        let words = std::iter::repeat_with(|| {
            self.gap();
            self.take(LONGEST_NAME, is_name_letter)
        });
        months::named(words.take(WORDS_TO_MONTH).find(|word| !ORDINALS.contains(word) && !FILLERS.contains(word))?)
    }
}
