//! Times of day: alone, and beside a date.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::SignedDuration;
use regex_automata::meta::Regex;

use super::source::Source;
use crate::base::work;

/// Bytes before and after a date, on its line, in which a time is beside it.
const BEFORE: usize = 16;
const AFTER: usize = 32;

/// `9:30`, `9.30 pm`, `14h30` or `9am`, and the zone after it.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"([0-9]{1,2})(?:([:.h])([0-9]{2})(?::([0-9]{2})(?:\.([0-9]{1,9}))?)?)?(?: ?([ap])\.?m\b)?";
    let zone = r"(?: ?(z|utc|gmt)\b)?(?: ?([+-][0-9]{1,2}(?::?[0-9]{2})?)\b)?";
    Regex::builder()
        .configure(Regex::config().utf8_empty(false))
        .syntax(regex_automata::util::syntax::Config::new().utf8(false))
        .build(&format!(r"(?i-u)(?:^|[^0-9:.,+]){time}({zone})"))
        .expect("a valid pattern")
});

/// A time of day, to the second.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Time {
    hour: u8,
    minute: u8,
    second: u8,
}

/// A time with all that a text says of it.
#[derive(Clone, Copy)]
pub struct Clock {
    pub time: Time,
    nanoseconds: i32,
    /// How far it is ahead of UTC.
    pub zone: Option<SignedDuration>,
}

/// What may be a time in the source.
struct StatedTime {
    clock: Clock,
    span: Range<usize>,
    /// Where its zone ends, if it has one.
    end: usize,
    /// Without "pm" or a leading zero, 2:30 may be in the afternoon.
    may_be_pm: bool,
    /// "9.30" alone may be an amount.
    may_be_amount: bool,
}

impl StatedTime {
    fn readings(&self) -> impl Iterator<Item = Time> + use<> {
        let time = self.clock.time;
        std::iter::once(time).chain(self.may_be_pm.then_some(Time { hour: time.hour + 12, ..time }))
    }

    fn is(&self, clock: Clock) -> bool {
        // A model adds seconds and "Z" where a format demands them.
        let is_to_the_minute = |time: Time| (time.hour, time.minute) == (clock.time.hour, clock.time.minute);
        match (self.clock.zone, clock.zone) {
            (Some(stated), Some(own)) if stated != own => {
                (self.clock.since_midnight() - stated).as_mins() == (clock.since_midnight() - own).as_mins()
            }
            _ => self.readings().any(is_to_the_minute),
        }
    }
}

impl Clock {
    /// Of a text that is one time and nothing else.
    pub fn whole(text: &str) -> Option<Self> {
        if !text.starts_with(|c: char| c.is_ascii_digit()) || !text.contains([':', 'm', 'M', 'h']) {
            return None;
        }
        let stated = stated_times(text).next()?;
        let is_whole = stated.span.start == 0 && text[stated.end..].trim_end_matches('.').is_empty();
        (is_whole && !stated.may_be_amount).then_some(stated.clock)
    }

    /// Of a date-time in the form `2031-03-05T09:30`.
    pub fn of_date_time(text: &str) -> Option<Self> {
        Self::whole(text.get("2031-03-05T".len()..)?)
    }

    pub fn since_midnight(self) -> SignedDuration {
        let Time { hour, minute, second } = self.time;
        SignedDuration::new(3600 * i64::from(hour) + 60 * i64::from(minute) + i64::from(second), self.nanoseconds)
    }

    /// Whether the source has this time for the date at `date`. Midnight is what a model writes where it states none.
    pub fn is_stated(self, source: &Source<'_>, date: &Range<usize>) -> bool {
        work::charge(200);
        let text = source.text;
        let before = text[text.ceil_char_boundary(date.start.saturating_sub(BEFORE))..date.start].rsplit('\n').next();
        let after = text[date.end..text.floor_char_boundary(date.end + AFTER)].split('\n').next();
        let mut has_other_time = false;
        for stated in before.into_iter().chain(after).flat_map(stated_times) {
            if stated.is(self) {
                return true;
            }
            has_other_time |= !stated.may_be_amount;
        }
        if has_other_time || self.time == Time::default() {
            return !has_other_time;
        }
        // A form has the date and the time in two lines, and a schedule many times under one date.
        let all_times = source.times();
        work::charge(all_times.len() as u64 / 4);
        all_times.iter().any(|(time, _)| (time.hour, time.minute) == (self.time.hour, self.time.minute))
    }
}

impl Time {
    /// Of a text in the form `09:30` or `09:30:00`, which may go on with a fraction or a zone.
    pub fn from_iso(text: &str) -> Option<Self> {
        let is_iso = text.as_bytes().get(2) == Some(&b':') && !text.contains(' ');
        is_iso.then(|| Clock::whole(text))?.map(|clock| clock.time)
    }
}

/// Each reading of each time, with its span.
pub fn all(source: &str) -> Vec<(Time, Range<usize>)> {
    work::charge(source.len() as u64);
    let mut found = Vec::new();
    for stated in stated_times(source) {
        found.extend(stated.readings().map(|time| (time, stated.span.clone())));
    }
    found
}

fn stated_times(text: &str) -> impl Iterator<Item = StatedTime> {
    work::unmetered(|| LazyLock::force(&TIME));
    let mut captures = TIME.create_captures();
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            work::charge(20);
            TIME.search_captures(&regex_automata::Input::new(text).range(from..), &mut captures);
            let [hour, mark, minute, second, fraction, half, _, zone_name, shift] =
                [1, 2, 3, 4, 5, 6, 7, 8, 9].map(|index| captures.get_group(index).map(|span| &text[span]));
            let span = captures.get_group(1)?.start..captures.get_group(7)?.start;
            // What looks like its zone may be the next time.
            from = span.end;
            let is_bare_number = mark.is_none() && half.is_none();
            if is_bare_number || text[span.end..].starts_with(|c: char| c.is_ascii_digit()) {
                continue;
            }
            let number = |digits: Option<&str>| digits.and_then(|digits| digits.parse::<u8>().ok()).unwrap_or_default();
            let time = Time {
                hour: match half {
                    Some("p" | "P") => number(hour) % 12 + 12,
                    Some(_) => number(hour) % 12,
                    None => number(hour),
                },
                minute: number(minute),
                second: number(second),
            };
            if time.hour >= 24 || time.minute >= 60 {
                continue;
            }
            // Without seconds, "9:30-10:00" is a range.
            let shift = shift.filter(|shift| shift.starts_with('+') || second.is_some() || zone_name.is_some());
            let zone = shift.and_then(zone_of).or(zone_name.map(|_| SignedDuration::ZERO));
            let nanoseconds = format!("{:0<9}", fraction.unwrap_or_default()).parse().unwrap_or_default();
            return Some(StatedTime {
                clock: Clock { time, nanoseconds, zone },
                end: if zone.is_some() { captures.get_group(7)?.end } else { span.end },
                span,
                may_be_pm: half.is_none() && time.hour < 12 && !hour?.starts_with('0'),
                may_be_amount: half.is_none() && mark == Some("."),
            });
        }
    })
}

/// `+1`, `+0530` or `-05:00`.
fn zone_of(shift: &str) -> Option<SignedDuration> {
    let digits = shift[1..].replace(':', "");
    let (hours, minutes) = if digits.len() <= 2 { (&*digits, "0") } else { digits.split_at(digits.len() - 2) };
    let ahead = SignedDuration::from_mins(60 * hours.parse::<i64>().ok()? + minutes.parse::<i64>().ok()?);
    Some(if shift.starts_with('-') { -ahead } else { ahead })
}
