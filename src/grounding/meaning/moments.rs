//! A folded text that is one date, date-time, time of day or duration.

use jiff::civil;
use jiff::{SignedDuration, Span};

use super::{Details, Meaning};
use crate::base::work;
use crate::grounding::dates::{self, Date, months};
use crate::grounding::folded::{Folded, is_letter};
use crate::grounding::markup::MarkupMode;
use crate::grounding::times::Clock;

pub fn read(text: &str) -> Option<Meaning> {
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    work::charge(40);
    if let Some(written) = WrittenDate::read(text) {
        return Some(written.meaning());
    }
    Clock::whole(text).map(time_of_day).or_else(|| duration(text))
}

/// None for a date whose day and month could be either way round.
pub fn certain_date(text: &str) -> Option<Meaning> {
    let written = WrittenDate::read(text).or_else(|| WrittenDate::starting(text, None))?;
    written.has_one_order().then(|| written.meaning())
}

struct WrittenDate {
    /// Day first, if figures leave that open. Not empty.
    readings: Vec<Date>,
    weekday: Option<u8>,
    clock: Option<Clock>,
}

impl WrittenDate {
    fn read(text: &str) -> Option<Self> {
        // Eight digits are as likely an order's number.
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        // "Mar" is a month, and also a Tuesday.
        Self::starting(text, None).or_else(|| {
            let (word, rest) = text.split_once([' ', ','])?;
            let rest = rest.trim_start_matches(|c| !is_letter(c));
            Self::starting(
                rest.strip_prefix("the ").unwrap_or(rest),
                Some(months::weekday(word.trim_end_matches('.'))?),
            )
        })
    }

    fn starting(text: &str, weekday: Option<u8>) -> Option<Self> {
        let found = dates::all(&Folded::new(text, MarkupMode::Kept));
        let span = found.first()?.1.clone();
        if span.start > 0 || found.iter().any(|(_, other)| *other != span) {
            return None;
        }
        let rest = text[span.end..].trim_start_matches([' ', ',', 't']);
        let clock =
            if span.end == text.len() { None } else { Some(Clock::whole(rest.strip_prefix("at ").unwrap_or(rest))?) };
        let readings: Vec<_> = found.into_iter().map(|(date, _)| date).collect();
        // "March 5-7, 2031" has two readings too, but is no date.
        let first = readings[0];
        let is_one_date = |other: &Date| {
            (other.month, other.day) == (first.month, first.day) || (other.day, other.month) == (first.month, first.day)
        };
        readings.iter().all(is_one_date).then_some(Self { readings, weekday, clock })
    }

    fn has_one_order(&self) -> bool {
        self.readings.iter().all(|other| other.month == self.readings[0].month)
    }

    fn meaning(&self) -> Meaning {
        let first = self.readings[0];
        let has_century = self.readings.iter().all(|other| other.year == first.year);
        let (mut day, mut time) = (first, self.clock.map_or(SignedDuration::ZERO, Clock::since_midnight));
        let shift = self.clock.and_then(|clock| clock.zone).unwrap_or_default();
        let is_shifted =
            self.clock.is_none_or(|clock| clock.zone.is_none()).then_some(false).or((!shift.is_zero()).then_some(true));
        if let Some(in_utc) = in_utc(first, time - shift).filter(|_| !shift.is_zero()) {
            (day, time) = in_utc;
        }
        let century = has_century.then_some((day.year / 100) as u8);
        Meaning {
            details: Details { century, weekday: self.weekday, is_shifted, decimals: None },
            ..Meaning::new((day.year % 100, day.month, day.day, self.has_one_order(), time))
        }
    }
}

/// The day and the time that lie so long after a day's midnight.
fn in_utc(day: Date, later: SignedDuration) -> Option<(Date, SignedDuration)> {
    let midnight = civil::DateTime::from(civil::Date::new(day.year as i16, day.month as i8, day.day as i8).ok()?);
    let moment = midnight.checked_add(later).ok()?;
    let day = Date { year: u16::try_from(moment.year()).ok()?, month: moment.month() as u8, day: moment.day() as u8 };
    Some((day, moment.time().duration_since(civil::Time::midnight())))
}

fn time_of_day(clock: Clock) -> Meaning {
    Meaning::new(("time", clock.since_midnight(), clock.zone.unwrap_or_default()))
}

/// "PT1H30M" or "90 minutes". Months stay apart from days, since their length varies.
fn duration(text: &str) -> Option<Meaning> {
    // "5m" is as likely metres.
    let is_iso = text.starts_with('p');
    let has_unit_in_words = text.bytes().rev().take_while(u8::is_ascii_alphabetic).count() > 1;
    if !is_iso && !has_unit_in_words {
        return None;
    }
    let span: Span = text.parse().ok()?;
    let months = 12 * i64::from(span.get_years()) + i64::from(span.get_months());
    let rest = span.years(0).months(0).to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
    Some(Meaning::new(("duration", months, rest)))
}
