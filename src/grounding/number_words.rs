//! Numbers in English words. Only a whole phrase counts: 20 is not in "twenty-one".

use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::folded::Folded;
use crate::base::work;

const SMALL: &str = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen|\
    sixteen|seventeen|eighteen|nineteen";
const TENS: &str = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety";
const FACTORS: [(&str, u64); 5] =
    [("dozen", 12), ("hundred", 100), ("thousand", 1_000), ("million", 1_000_000), ("billion", 1_000_000_000)];

static PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    let factors = FACTORS.map(|(name, _)| name).join("|");
    let word = format!(r"(?:{SMALL}|{TENS}|{factors})(?-u:\b)");
    let pattern = format!(r"(?-u:\b)(?:minus |negative )?(?:a (?:{factors})(?-u:\b)|{word})(?:(?:[ -]| and ){word})*");
    Regex::new(&pattern).expect("a valid pattern")
});

pub fn each(context: &Folded, offer: &mut impl FnMut(&str, Range<usize>)) {
    work::unmetered(|| LazyLock::force(&PHRASE));
    for phrase in PHRASE.find_iter(&context.text) {
        work::charge(20 + 4 * phrase.len() as u64);
        let mut at = phrase.start();
        let words: Vec<_> = context.text[phrase.range()].split([' ', '-']).collect();
        let mut rest = words.as_slice();
        while !rest.is_empty() {
            let sign = usize::from(matches!(rest[0], "minus" | "negative"));
            let (value, count) = read(&rest[sign..]);
            let end = at + rest[..sign + count].iter().map(|word| word.len() + 1).sum::<usize>() - 1;
            let is_halved = context.text[..at].ends_with("half ") && rest[0] == "a";
            let start = at - if is_halved { "half ".len() } else { 0 };
            let value = value.map(|value| if is_halved { value / 2 } else { value });
            let is_whole = !context.splits_token(at) && context.may_end_at(end) && !goes_on(&context.text[end..]);
            if let Some((value, span)) = value.zip(context.source_span(start..end))
                && is_whole
            {
                offer(&format!("{}{value}", &"-"[..sign]), span);
            }
            (at, rest) = (end + 1, &rest[sign + count..]);
        }
    }
}

/// As in "twenty-first", "two-thirds" or "one and a half".
fn goes_on(after: &str) -> bool {
    let part =
        after.strip_prefix('-').map(|rest| &rest[..rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len())]);
    let is_ordinal = |word: &str| {
        let is_regular = |stem: &str| {
            let mut cardinals = SMALL.split('|').chain(FACTORS.map(|(name, _)| name));
            cardinals.any(|cardinal| cardinal == stem)
                || matches!(stem, "fif" | "eigh" | "nin" | "twelf")
                || stem.ends_with("tie")
        };
        matches!(word, "first" | "second" | "third" | "half" | "quarter")
            || word.strip_suffix("th").is_some_and(is_regular)
    };
    part.is_some_and(|word| is_ordinal(word.trim_end_matches('s'))) || after.starts_with(" and a half")
}

/// The number that the words start with, and how many of them it takes: at least one.
fn read(words: &[&str]) -> (Option<u64>, usize) {
    let (mut total, mut part) = (0, 0);
    // What is added next must be below `room`, and the next large factor below `ceiling`.
    let (mut room, mut ceiling) = (100, u64::MAX);
    let (mut whole, mut before_and) = ((None, 1), None);
    for (index, word) in words.iter().enumerate() {
        let position = |list: &str| list.split('|').position(|known| known == *word).map(|position| position as u64);
        let factor = FACTORS.iter().find(|(name, _)| name == word).map(|(_, factor)| *factor);
        match (position(SMALL).or(position(TENS).map(|tens| 20 + 10 * tens)), factor) {
            (Some(value), _) if value < room && (value > 0 || index == 0) => {
                (part, room) = (part + value, if value < 20 { 0 } else { 10 })
            }
            (_, Some(factor)) if factor < 1000 && (1..100).contains(&part) => {
                (part, room) = (part * factor, if factor == 100 { 100 } else { 0 })
            }
            (_, Some(factor)) if factor >= 1000 && factor < ceiling && part > 0 => {
                (total, part, room, ceiling) = (total + part * factor, 0, 100, factor)
            }
            // "between one hundred and two hundred"
            (_, Some(_)) => return before_and.unwrap_or((None, index + 1)),
            _ if *word == "a" => (part, room) = (1, 0),
            _ if *word == "and" && room == 100 && index > 0 => {
                before_and = Some(whole);
                continue;
            }
            _ => break,
        }
        whole = (Some(total + part), index + 1);
    }
    whole
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_read_whole() {
        let numbers = |text: &str| {
            let mut found = Vec::new();
            each(&Folded::new(text, super::super::markup::MarkupMode::Kept), &mut |value, span| {
                found.push(format!("{value}={}", &text[span]))
            });
            found.join(", ")
        };
        assert_eq!(numbers("Sixty days, twenty-one boxes"), "60=Sixty, 21=twenty-one");
        assert_eq!(numbers("two thousand five hundred and six"), "2506=two thousand five hundred and six");
        assert_eq!(numbers("one hundred and two hundred"), "100=one hundred, 200=two hundred");
        assert_eq!(numbers("a dozen, minus five, two and three"), "12=a dozen, -5=minus five, 2=two, 3=three");
        assert_eq!(numbers("the twenty-first, two-thirds, someone, 2.5 million"), "");
    }
}
