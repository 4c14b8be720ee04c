//! The time of day that stands beside a date. A date-time is found by its date, unless the source states another time.

use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use crate::base::work;

/// Bytes before and after a date, on its line, in which a time is beside it.
const BEFORE: usize = 16;
const AFTER: usize = 32;

/// `9:30`, `9.30 pm`, `14h30` or `9am`.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)(?:^|[^0-9:.,+])([0-9]{1,2})(?:([:.h])([0-9]{2})(?::[0-9]{2})?)?(?: ?([ap])\.?m\b)?";
    Regex::builder()
        .configure(Regex::config().utf8_empty(false))
        .syntax(regex_automata::util::syntax::Config::new().utf8(false))
        .build(pattern)
        .expect("a valid pattern")
});

/// The hour and the minute.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Time(u8, u8);

impl Time {
    /// Of a date-time in the form `2031-03-05T09:30`.
    pub fn of_iso(text: &str) -> Option<Self> {
        Some(Self(text.get(11..13)?.parse().ok()?, text.get(14..16)?.parse().ok()?))
    }

    /// Whether the source states a time beside the date at `date`, and none of them is this one.
    pub fn is_contradicted(self, source: &str, date: &Range<usize>) -> bool {
        work::unmetered(|| LazyLock::force(&TIME));
        work::charge(200);
        let before =
            source[source.ceil_char_boundary(date.start.saturating_sub(BEFORE))..date.start].rsplit('\n').next();
        let after = source[date.end..source.floor_char_boundary(date.end + AFTER)].split('\n').next();
        let mut states_time = false;
        for text in before.into_iter().chain(after) {
            for captures in TIME.captures_iter(text) {
                let group = |index| captures.get_group(index).map(|span| &text[span]);
                let number = |index| group(index).and_then(|digits| digits.parse::<u8>().ok());
                let (hour, minute) = (number(1).unwrap_or_default(), number(3).unwrap_or_default());
                let hour = match group(4) {
                    Some("p" | "P") => hour % 12 + 12,
                    Some(_) => hour % 12,
                    None => hour,
                };
                // Without "pm", 2:30 may be in the afternoon.
                let is_same_hour = hour == self.0 || group(4).is_none() && hour + 12 == self.0;
                if is_same_hour && minute == self.1 && (group(2).is_some() || group(4).is_some()) {
                    return false;
                }
                // "9.30" alone may be an amount.
                states_time |=
                    hour < 24 && minute < 60 && (group(4).is_some() || group(2).is_some_and(|mark| mark != "."));
            }
        }
        states_time
    }
}
