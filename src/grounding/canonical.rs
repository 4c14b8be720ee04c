//! One spelling for all the ways to write a string that grounding takes for the same. Unlike a search, it can be hashed.

use super::dates::{self, Date};
use super::folded::{Folded, is_blank, is_letter};
use super::gaps::Gap;
use super::markup::MarkupMode;
use super::strings;
use super::times::Time;
use crate::base::work;

/// Bytes of the longest text that is tried as a date.
const LONGEST_DATE: usize = 40;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Canonical {
    /// Its words, and the marks that change their meaning.
    Words(String),
    Date(Date),
    /// With the fraction of its second and its zone, as written but without what says nothing.
    DateTime(Date, Time, String),
}

impl Canonical {
    /// None for a blank text.
    pub fn of(text: &str) -> Option<Self> {
        work::charge(20 + text.len() as u64 / 2);
        let text = text.trim_matches(is_blank);
        if text.is_empty() {
            return None;
        }
        if let Some(date) = Date::from_iso(text) {
            let clock = text.get("2031-03-05T".len()..).unwrap_or_default();
            return match Time::from_iso(clock) {
                Some(time) => Some(Self::DateTime(date, time, fraction_and_zone(clock))),
                None if clock.is_empty() => Some(Self::Date(date)),
                None => Some(Self::Words(text.to_lowercase())),
            };
        }
        let folded = Folded::new(text, MarkupMode::Skipped);
        Some(only_date(&folded).map_or_else(|| Self::Words(words(&folded.text)), Self::Date))
    }

    /// Beyond equality, a date is the same as any time on its day.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Date(day), Self::DateTime(other, ..)) | (Self::DateTime(day, ..), Self::Date(other)) => day == other,
            _ => self == other,
        }
    }
}

/// UTC counts as no zone, since a model adds "Z" where a format demands one.
fn fraction_and_zone(clock: &str) -> String {
    let rest = clock.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':');
    let (fraction, zone) = rest.split_at(rest.find(['Z', 'z', '+', '-']).unwrap_or(rest.len()));
    let is_utc = !zone.contains(|c: char| ('1'..='9').contains(&c));
    format!("{}{}", fraction.trim_end_matches(['0', '.']), if is_utc { "" } else { zone })
}

/// The date that the whole text is, if it can be read in one way alone.
fn only_date(folded: &Folded<'_>) -> Option<Date> {
    // Eight digits are as likely an order's number.
    let may_be_date = folded.text.len() <= LONGEST_DATE && !folded.text.bytes().all(|byte| byte.is_ascii_digit());
    if !may_be_date || !folded.text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let readings = dates::all(folded);
    let (first, _) = readings.first()?;
    readings.iter().all(|(date, span)| date == first && span.len() == folded.source.len()).then_some(*first)
}

fn words(folded: &str) -> String {
    if !folded.contains(is_letter) {
        return folded.to_owned();
    }
    if strings::is_code_in_groups(folded) {
        return folded.chars().filter(|c| is_letter(*c)).collect();
    }
    let (mut words, mut at) = (String::with_capacity(folded.len()), 0);
    while at < folded.len() {
        let gap = Gap::starting(folded, at);
        gap.write_canonical(&mut words);
        at += gap.marks.len();
        let rest = &folded[at..];
        let word = &rest[..rest.find(|c| !is_letter(c)).unwrap_or(rest.len())];
        words.push_str(word);
        at += word.len();
    }
    words
}
