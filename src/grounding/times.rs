//! Times of day: alone, and beside a date. A date-time is found by its date, unless the source states another time.

use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use crate::base::work;

/// Bytes before and after a date, on its line, in which a time is beside it.
const BEFORE: usize = 16;
const AFTER: usize = 32;

/// `9:30`, `9.30 pm`, `14h30` or `9am`.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)(?:^|[^0-9:.,+])([0-9]{1,2})(?:([:.h])([0-9]{2})(?::([0-9]{2}))?)?(?: ?([ap])\.?m\b)?";
    Regex::builder()
        .configure(Regex::config().utf8_empty(false))
        .syntax(regex_automata::util::syntax::Config::new().utf8(false))
        .build(pattern)
        .expect("a valid pattern")
});

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Time {
    hour: u8,
    minute: u8,
    second: u8,
}

/// What may be a time in the source.
struct StatedTime {
    time: Time,
    span: Range<usize>,
    /// Without "pm" or a leading zero, 2:30 may be in the afternoon.
    may_be_pm: bool,
    /// "9.30" alone may be an amount.
    may_be_amount: bool,
}

impl StatedTime {
    fn readings(&self) -> impl Iterator<Item = Time> + use<> {
        std::iter::once(self.time).chain(self.may_be_pm.then_some(Time { hour: self.time.hour + 12, ..self.time }))
    }
}

impl Time {
    /// Of a text in the form `09:30` or `09:30:00`, which may go on with a fraction or a zone.
    pub fn from_iso(text: &str) -> Option<Self> {
        let (hour, rest) = text.split_at_checked(2)?;
        let (minute, rest) = rest.strip_prefix(':')?.split_at_checked(2)?;
        let (second, rest) = rest.strip_prefix(':').map_or(Some(("0", rest)), |rest| rest.split_at_checked(2))?;
        let is_fraction_or_zone = rest.is_empty()
            || rest.starts_with(['.', 'Z', 'z', '+'])
                && rest[1..].chars().all(|c| c.is_ascii_digit() || "Zz+-:".contains(c))
            || rest.starts_with('-') && second.len() == 2 && rest.len() == "-05:00".len();
        if !is_fraction_or_zone {
            return None;
        }
        Some(Self { hour: hour.parse().ok()?, minute: minute.parse().ok()?, second: second.parse().ok()? })
    }

    /// Of a date-time in the form `2031-03-05T09:30`.
    pub fn of_date_time(text: &str) -> Option<Self> {
        Self::from_iso(text.get("2031-03-05T".len().."2031-03-05T09:30".len())?)
    }

    /// Whether the source states a time beside the date at `date`, and none of them is this one to the minute.
    pub fn is_contradicted(self, source: &str, date: &Range<usize>) -> bool {
        work::charge(200);
        let before =
            source[source.ceil_char_boundary(date.start.saturating_sub(BEFORE))..date.start].rsplit('\n').next();
        let after = source[date.end..source.floor_char_boundary(date.end + AFTER)].split('\n').next();
        let mut states_time = false;
        for stated in before.into_iter().chain(after).flat_map(stated_times) {
            if stated.readings().any(|time| (time.hour, time.minute) == (self.hour, self.minute)) {
                return false;
            }
            states_time |= !stated.may_be_amount;
        }
        states_time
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
    TIME.captures_iter(text).filter_map(move |captures| {
        work::charge(20);
        let [hour, mark, minute, second, half] =
            [1, 2, 3, 4, 5].map(|index| captures.get_group(index).map(|span| &text[span]));
        let number = |digits: Option<&str>| digits.and_then(|digits| digits.parse::<u8>().ok()).unwrap_or_default();
        let span = captures.get_group(1)?.start..captures.get_match()?.end();
        let is_bare_number = mark.is_none() && half.is_none();
        if is_bare_number || text[span.end..].starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let time = Time {
            hour: match half {
                Some("p" | "P") => number(hour) % 12 + 12,
                Some(_) => number(hour) % 12,
                None => number(hour),
            },
            minute: number(minute),
            second: number(second),
        };
        let may_be_pm = half.is_none() && time.hour < 12 && !hour?.starts_with('0');
        let may_be_amount = half.is_none() && mark == Some(".");
        (time.hour < 24 && time.minute < 60).then_some(StatedTime { time, span, may_be_pm, may_be_amount })
    })
}
