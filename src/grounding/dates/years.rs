//! A day and a month without a year, as in the rows of a statement. They take it from the source's other dates.
//!
//! ```text
//! Statement 15 December 2030 to 14 January 2031
//! 28 Dec   Fuel      2030-12-28
//! 03 Jan   Rent      2031-01-03
//! ```

use std::ops::Range;

use super::{Cursor, Date, OrderVotes, UNITS, month_before, month_number, stands_alone};
use crate::base::work;
use crate::grounding::folded::Folded;

/// Dates of each kind that give a year: the first of the source, and the last before the one that lacks it.
const KNOWN_DATES: usize = 4;
/// In a calendar whose months all have 31 days. That is exact enough to tell which year is meant.
const YEAR_DAYS: i32 = 12 * 31;
/// Days from a known date within which no other year is meant.
const NEAR_DAYS: i32 = 62;
/// Bytes from the first date of a heading to the end of its last.
const HEADING_BYTES: usize = 80;

type Dated = (Date, Range<usize>);

#[derive(Clone, Copy)]
struct DayOfYear {
    month: u8,
    day: u8,
}

impl DayOfYear {
    fn new(month: u8, day: &str) -> Option<Self> {
        let day = day.parse().ok().filter(|number| (1..=31).contains(number) && day.len() <= 2)?;
        (1..=12).contains(&month).then_some(Self { month, day })
    }

    fn in_year(self, year: u16) -> Date {
        Date { year, month: self.month, day: self.day }
    }
}

fn day_number(date: Date) -> i32 {
    i32::from(date.year) * YEAR_DAYS + i32::from(date.month) * 31 + i32::from(date.day)
}

fn states_year(text: &str, (date, span): &Dated) -> bool {
    text[span.clone()].contains(itoa::Buffer::new().format(date.year))
}

/// `dated` are the dates that have a year, in order. `earlier` are those from before this text.
pub fn without_year(source: &Folded, earlier: &[Dated], dated: &[Dated]) -> Vec<Dated> {
    let lacking = days_of_year(source, dated);
    if lacking.is_empty() {
        return Vec::new();
    }
    let mut known: Vec<_> = earlier.iter().map(|(date, _)| (*date, 0)).collect();
    let in_full = dated.iter().filter(|dated| states_year(&source.source, dated));
    known.extend(in_full.map(|(date, span)| (*date, span.start)));
    if known.is_empty() {
        known = bare_years(source);
    }
    if known.is_empty() {
        known.extend(dated.iter().filter(|(date, _)| date.year >= 2000).map(|(date, span)| (*date, span.start)));
    }
    let mut completed = Vec::new();
    for (day, span) in lacking {
        work::charge(60);
        let before = &known[..known.partition_point(|(_, start)| *start <= span.start)];
        let nearest = before.iter().rev().take(KNOWN_DATES).chain(known.iter().take(KNOWN_DATES));
        let years = years_for(day, &nearest.map(|(date, _)| *date).collect::<Vec<_>>());
        completed.extend(years.into_iter().map(|year| (day.in_year(year), span.clone())));
    }
    completed
}

fn years_for(day: DayOfYear, known: &[Date]) -> Vec<u16> {
    let distance = |year: u16, other: Date| day_number(day.in_year(year)) - day_number(other);
    let around = |other: &Date| other.year.saturating_sub(1)..=other.year + 1;
    let is_in_period = |year: &u16| {
        let since = known.iter().map(|other| distance(*year, *other)).filter(|days| *days >= 0).min();
        let until = known.iter().map(|other| -distance(*year, *other)).filter(|days| *days >= 0).min();
        since.zip(until).is_some_and(|(since, until)| since + until < YEAR_DAYS)
    };
    let mut years: Vec<_> = known.iter().map(|other| other.year).filter(is_in_period).collect();
    if years.is_empty() {
        for other in known {
            let nearest = around(other).min_by_key(|year| distance(*year, *other).abs()).unwrap_or(other.year);
            // A statement looks back, so a day shortly after its date may be of the past year too.
            let is_shortly_before = (-NEAR_DAYS..=0).contains(&distance(nearest, *other));
            years.extend([nearest].into_iter().chain((!is_shortly_before).then_some(other.year)));
        }
    }
    years.sort_unstable();
    years.dedup();
    years
}

/// As in "March 2031" or "Statement for 2031". Without a month, each stands for its first and last day.
fn bare_years(source: &Folded) -> Vec<(Date, usize)> {
    let (text, mut known) = (source.text.as_str(), Vec::new());
    for start in figure_starts(text) {
        let mut cursor = Cursor { text, at: start };
        let year = cursor.figure().filter(|figure| figure.len() == 4).and_then(|figure| figure.parse().ok());
        let Some(year) = year.filter(|year| (1950..2100).contains(year) && stands_alone(text, start..cursor.at)) else {
            continue;
        };
        let months = month_before(&text[..start]).map_or([1, 12], |(_, month)| [month; 2]);
        let ends = [Date { year, month: months[0], day: 1 }, Date { year, month: months[1], day: 31 }];
        known.extend(ends.map(|date| (date, source.origin(start))));
    }
    known
}

/// Of the runs of digits that are no fraction of a numeral.
fn figure_starts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    work::charge(text.len() as u64 / 8);
    (0..bytes.len()).filter(|at| {
        bytes[*at].is_ascii_digit()
            && !matches!(bytes[..*at], [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.' | b',' | b'/' | b':' | b'-'])
    })
}

/// Each reading of each day and month that is no part of a date with a year.
fn days_of_year(source: &Folded, dated: &[Dated]) -> Vec<(DayOfYear, Range<usize>)> {
    let text = source.text.as_str();
    let in_source = |range: Range<usize>| {
        let span = source.source_span(range.clone()).filter(|_| stands_alone(text, range))?;
        let later = dated.partition_point(|(_, other)| other.start < span.end);
        // In "09 Mar 10 Mar", the 10 is no year.
        let has_year = |other: &Dated| other.1.end > span.start && states_year(&source.source, other);
        (!dated[..later].iter().rev().take(4).any(has_year)).then_some(span)
    };
    let (mut found, mut votes, mut in_either_order) = (Vec::new(), OrderVotes::default(), Vec::new());
    for at in figure_starts(text) {
        work::charge(6);
        let start = Cursor { text, at };
        if text.as_bytes()[at..].iter().take(3).filter(|byte| byte.is_ascii_digit()).count() == 3 {
            continue;
        }
        for (day, range) in [with_name_after(start), with_name_before(start), with_units(start)].into_iter().flatten() {
            found.extend(in_source(range).map(|span| (day, span)));
        }
        if let Some((orders, span)) = in_figures(start).and_then(|(orders, range)| Some((orders, in_source(range)?))) {
            for order in (0..2).filter(|order| orders[*order].is_some() && orders[1 - order].is_none()) {
                votes.0[order] += 1;
            }
            in_either_order.push((orders, span));
        }
    }
    for (orders, span) in in_either_order {
        let is_ambiguous = orders.iter().all(Option::is_some);
        for (_, day) in orders.into_iter().enumerate().filter(|(order, _)| !(is_ambiguous && votes.rules_out(*order))) {
            found.extend(day.map(|day| (day, span.clone())));
        }
    }
    found
}

/// "09 Mar", "9th of March".
fn with_name_after(mut cursor: Cursor<'_>) -> Option<(DayOfYear, Range<usize>)> {
    let (start, day, month) = (cursor.at, cursor.figure()?, cursor.month()?);
    Some((DayOfYear::new(month, day)?, start..cursor.at))
}

/// "March 9th".
fn with_name_before(mut cursor: Cursor<'_>) -> Option<(DayOfYear, Range<usize>)> {
    let (start, month) = month_before(&cursor.text[..cursor.at])?;
    Some((DayOfYear::new(month, cursor.day()?)?, start..cursor.at))
}

/// "3月9日".
fn with_units(start: Cursor<'_>) -> Option<(DayOfYear, Range<usize>)> {
    UNITS.into_iter().find_map(|[_, month, day]| {
        let mut cursor = start;
        let month = month_number(cursor.figure_with(month)?)?;
        Some((DayOfYear::new(month, cursor.figure_with(day)?)?, start.at..cursor.at))
    })
}

/// "09/03", "09-03" and "09.03.", with the day first and with the month first.
fn in_figures(mut cursor: Cursor<'_>) -> Option<([Option<DayOfYear>; 2], Range<usize>)> {
    let (start, first) = (cursor.at, cursor.figure()?);
    let mark = ["/", "-", "."].into_iter().find(|mark| cursor.skip(mark))?;
    let second = cursor.figure()?;
    // "3-5" is rather a range, and "8.10." a section.
    let is_padded = first.len() == 2 && second.len() == 2;
    let is_date = match mark {
        "." => is_padded && cursor.skip(".") && cursor.figure().is_none(),
        "-" => is_padded && !cursor.rest().starts_with('-'),
        _ => !cursor.rest().starts_with('/'),
    };
    let reading = |(day, month)| DayOfYear::new(month_number(month)?, day);
    is_date.then(|| ([(first, second), (second, first)].map(reading), start..cursor.at))
}

/// For a stretch whose first date lacks its year: the last dates before it that have one. `all` are in order.
pub fn heading_for(text: &str, all: &[Dated], stretch: &Range<usize>) -> Option<Range<usize>> {
    let (before, rest) = all.split_at(all.partition_point(|(_, span)| span.start < stretch.start));
    let first = rest.first().filter(|(_, span)| span.start < stretch.end)?;
    let has_year = |dated: &Dated| states_year(text, dated);
    // One with a year of two digits has a reading in each century.
    let has_short_year =
        rest.iter().take(4).any(|(date, span)| *span == first.1 && date.year.abs_diff(first.0.year) == 100);
    if has_year(first) || has_short_year {
        return None;
    }
    let mut earlier = before.iter().rev().inspect(|_| work::charge(1)).filter(|dated| has_year(dated));
    let last = earlier.next()?.1.clone();
    let is_beside = |start: &usize| last.end - start <= HEADING_BYTES && !text[*start..last.end].contains('\n');
    let start = earlier.map(|(_, span)| span.start).take_while(is_beside).last();
    Some(start.unwrap_or(last.start)..last.end)
}
