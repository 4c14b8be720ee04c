//! When two values are the same: if no reader could take them for different ones. The vote, the join and the score all
//! ask here, and text is the same by the rule that grounding finds it by.
//!
//! ```text
//! the same     "Reed & Finch, Inc."  "REED & FINCH INC"      "$1,284.5"  "$ 1284.50"     "22 MAR 18"  "2018-03-22"
//! different    "-$75.00"  "$75.00"                           "x*y"  "x/y"                "05/03/2031"  "2031-03-05"
//! ```

mod amounts;
mod moments;

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use super::folded::{Folded, is_blank, is_letter};
use super::gaps::{Gap, Notation};
use super::markup::MarkupMode;
use super::strings;
use crate::base::json::{Decimal, Json, is_number};
use crate::base::work;

/// Bytes of the longest text that is tried as an amount, a date, a time or a duration.
const LONGEST_QUANTITY: usize = 64;

/// What a scalar says, in a few bytes.
#[derive(Clone, Copy, Default)]
pub struct Meaning {
    /// Equal for values that are the same. Zero for null and blank text.
    pub digest: u64,
    details: Details,
}

/// What one spelling states and another may leave out. Two that both state it must agree. No digest can say that:
/// `10/24/31` is `2031-10-24` and also `1931-10-24`.
#[derive(Clone, Copy, Default)]
struct Details {
    century: Option<u8>,
    weekday: Option<u8>,
    /// Whether a time is in another zone than UTC. A model adds "Z" where a format demands a zone.
    is_shifted: Option<bool>,
    /// Of a plain numeral in a field of text, which may be a version: "1.10" is not "1.1".
    decimals: Option<u8>,
}

/// What a field takes a value for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReadAs {
    Anything,
    Number,
    Date,
}

pub fn digest_of(parts: impl Hash) -> u64 {
    FixedState::default().hash_one(parts)
}

impl Meaning {
    pub fn of(scalar: &Json<'_>, field: ReadAs) -> Self {
        match scalar {
            Json::Bool(flag) => Self::new(flag),
            Json::Number(digits) => Self::of_number(digits),
            Json::String(text) => Self::in_own_type(text, field).unwrap_or_else(|| Self::of_text(text)),
            _ => Self::default(),
        }
    }

    /// Of a value that no other spelling stands for, such as an option.
    pub fn exactly(value: &Json<'_>) -> Self {
        let is_blank = value.is_null() || value.as_str() == Some("");
        if is_blank { Self::default() } else { Self::new(value) }
    }

    /// None unless the text has one reading as the number or the date that the field wants.
    pub fn in_own_type(text: &str, field: ReadAs) -> Option<Self> {
        if field == ReadAs::Anything || text.len() > LONGEST_QUANTITY {
            return None;
        }
        let folded = Folded::new(text.trim_matches(is_blank), MarkupMode::Skipped).text;
        let bare = without_punctuation(&folded);
        if field == ReadAs::Date { moments::certain_date(bare) } else { amounts::number(bare) }
    }

    pub fn of_text(text: &str) -> Self {
        work::charge(20 + text.len() as u64 / 2);
        let text = text.trim_matches(is_blank);
        if text.is_empty() {
            return Self::default();
        }
        if is_number(text) {
            return Self::of_numeral(text);
        }
        let folded = Folded::new(text, MarkupMode::Skipped).text;
        if folded.len() <= LONGEST_QUANTITY {
            let bare = without_punctuation(&folded);
            if let Some(quantity) = moments::read(bare).or_else(|| amounts::read(bare)) {
                return quantity;
            }
        }
        let words = words(&folded);
        if is_number(&words) { Self::of_numeral(&words) } else { Self::new(words) }
    }

    fn new(parts: impl Hash) -> Self {
        Self { digest: digest_of(parts), details: Details::default() }
    }

    /// A spreadsheet's sum of 0.1 and 0.2 is 0.3.
    fn of_number(digits: &str) -> Self {
        Self::new(Decimal::new(digits).at_float_precision())
    }

    fn of_numeral(text: &str) -> Self {
        let decimals = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        Self {
            details: Details { decimals: u8::try_from(decimals).ok(), ..Details::default() },
            ..Self::of_number(text)
        }
    }

    pub fn is_blank(self) -> bool {
        self.digest == 0
    }

    pub fn is_same(self, other: Self) -> bool {
        fn agree<T: PartialEq>(ours: Option<T>, theirs: Option<T>) -> bool {
            ours.is_none() || theirs.is_none() || ours == theirs
        }
        let (ours, theirs) = (self.details, other.details);
        self.digest == other.digest
            && agree(ours.century, theirs.century)
            && agree(ours.weekday, theirs.weekday)
            && agree(ours.is_shifted, theirs.is_shifted)
            && agree(ours.decimals, theirs.decimals)
    }
}

/// Without what a sentence or a quotation puts around a quantity.
fn without_punctuation(folded: &str) -> &str {
    folded.trim_end_matches(['.', ',', ';', ' '])
}

/// Its words, and the marks that change their meaning.
fn words(folded: &str) -> String {
    if !folded.contains(is_letter) {
        return folded.to_owned();
    }
    if strings::is_code_in_groups(folded) {
        return folded.chars().filter(|c| is_letter(*c)).collect();
    }
    let notation = Notation::of(folded);
    let (mut words, mut at) = (String::with_capacity(folded.len()), 0);
    while at < folded.len() {
        let gap = Gap::starting(folded, at, notation);
        gap.write_canonical(&mut words);
        at += gap.marks.len();
        let rest = &folded[at..];
        let word = &rest[..rest.find(|c| !is_letter(c)).unwrap_or(rest.len())];
        words.push_str(word);
        at += word.len();
    }
    words
}
