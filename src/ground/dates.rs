//! Reads every date in the source, in figures or with the month's name.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex_automata::Input;
use regex_automata::meta::Regex;

use super::folded::Folded;
use crate::work;

/// English, German, French and Spanish, whole and short.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero jan janv ene",
    "february februar février fevrier febrero feb febr fév févr fev fevr",
    "march märz maerz marz mars marzo mar mär mrz",
    "april avril abril apr avr abr",
    "may mai mayo",
    "june juni juin junio jun",
    "july juli juillet julio jul juil juill",
    "august août aout agosto aug ago",
    "september septembre septiembre setiembre sep sept set",
    "october oktober octobre octubre oct okt",
    "november novembre noviembre nov",
    "december dezember décembre decembre diciembre dec dez déc dic",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Date {
    year: u32,
    month: u32,
    day: u32,
}

impl Date {
    /// The date that a date or date-time starts with.
    pub fn from_iso(text: &str) -> Option<Self> {
        let mut parts = text.get(.."2000-01-01".len())?.split('-').map(|part| part.parse().ok());
        Some(Self { year: parts.next()??, month: parts.next()??, day: parts.next()?? })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

static MONTH_BY_NAME: LazyLock<HashMap<String, u32>> = LazyLock::new(|| {
    let names =
        (1..).zip(MONTHS).flat_map(|(month, names)| names.split(' ').map(move |name| (Folded::new(name).text, month)));
    names.collect()
});

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = format!(r"(?:{})\.?", MONTH_BY_NAME.keys().map(String::as_str).collect::<Vec<_>>().join("|"));
    let (small, year) = ("[0-9]{1,2}", "[0-9]{4}");
    let day = format!(r"{small}(?:st|nd|rd|th|er|o|\.o?)?");
    let mut spellings = vec![
        format!("{day}(?: | of | de )?{month},?(?: | de | del | of )?{year}"),
        format!("{month} (?:the )?{day}(?:, ?| ){year}"),
        format!("{year},? {month} {small}"),
        format!("{year} ?年 ?{small} ?月 ?{small}日"),
    ];
    for mark in ["-", "/", r"\. ?"] {
        spellings.push(format!("{year}{mark}(?:{small}|{month}){mark}{small}"));
        spellings.push(format!("{month}{mark}{small}{mark}{year}"));
        spellings.push(format!("{small}{mark}(?:{small}|{month}){mark}(?:{year}|[0-9]{{2}})"));
    }
    spellings.push("[12][0-9]{7}".to_owned());
    Regex::new(&format!(r"(?-u:\b)(?:{})", spellings.join("|"))).expect("a valid pattern")
});

/// Offers each reading of each date, with its span in the source.
pub fn each(context: &Folded<'_>, offer: &mut impl FnMut(Date, Range<usize>)) {
    work::unmetered(|| LazyLock::force(&DATE));
    let mut from = 0;
    while let Some(found) = DATE.find(Input::new(&context.text).range(from..)) {
        work::charge(60);
        let (before, after) = (&context.text.as_bytes()[..found.start()], &context.text.as_bytes()[found.end()..]);
        let written = &context.text[found.range()];
        let is_part = matches!(after, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) && !written.ends_with('日')
            || matches!(before, [.., b'0'..=b'9', b'.'])
            || has_later_year(written, after);
        // A number before a date can make a false start, so the true one is looked for inside.
        from = if is_part || matches!(after, [b'-' | b'/', b'0'..=b'9', ..]) { found.start() + 1 } else { found.end() };
        if let Some(span) = context.source_span(found.range()).filter(|_| !is_part) {
            readings(written).into_iter().for_each(|date| offer(date, span.clone()));
        }
    }
}

/// In "order 4711 March 5, 2026", the first number is no year.
fn has_later_year(written: &str, after: &[u8]) -> bool {
    let starts_with_year = |text: &[u8]| text.iter().take(5).take_while(|byte| byte.is_ascii_digit()).count() == 4;
    starts_with_year(written.as_bytes())
        && written.contains(|c: char| c.is_ascii_alphabetic())
        && starts_with_year(after.strip_prefix(b",").unwrap_or(after).trim_ascii_start())
}

/// What a spelling may mean: figures alone do not say whether the day or the month comes first.
fn readings(spelling: &str) -> Vec<Date> {
    let figures: Vec<_> = spelling.split(|c: char| !c.is_ascii_digit()).filter(|figure| !figure.is_empty()).collect();
    let named =
        spelling.split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic()).find_map(|word| MONTH_BY_NAME.get(word));
    let number = |figure: &str| figure.parse().unwrap_or(0);
    let orders = match (figures.as_slice(), named) {
        (&[year, day], Some(&month)) if year.len() == 4 => vec![(year, month, number(day))],
        (&[day, year], Some(&month)) => vec![(year, month, number(day))],
        (&[year, month, day], _) if year.len() == 4 => vec![(year, number(month), number(day))],
        (&[first, second, year], _) => {
            vec![(year, number(second), number(first)), (year, number(first), number(second))]
        }
        (&[all], _) if all.len() == 8 => vec![(&all[..4], number(&all[4..6]), number(&all[6..]))],
        _ => Vec::new(),
    };
    let dates = orders.into_iter().flat_map(|(year, month, day)| {
        let centuries: &[u32] = if year.len() == 2 { &[1900, 2000] } else { &[0] };
        centuries.iter().map(move |century| Date { year: century + number(year), month, day })
    });
    dates.collect()
}
