//! Finds strings by one rule: the same words in the same order.
//!
//! `Magnetek Inc.` is found in `by Magnetek, Inc. of` in three steps:
//!
//! 1. Its letters, `magnetekinc`, are looked for in the source's letters.
//! 2. Each *gap*, the marks between two letters, must mean the same in both. A space and a comma both part two words.
//! 3. The span takes in the marks at the value's ends, as far as the source has them. Here that is the full stop.

use std::ops::Range;

use super::folded::{Folded, is_blank, is_letter};
use super::gaps::{self, Gap, Notation};
use super::markup::MarkupMode;
use super::source::{Source, WordView};
use super::{letters, needles, wanted};
use crate::base::work;

/// Letters and digits of the shortest account or phone number, whose grouping means nothing.
const SHORTEST_CODE: usize = 8;
/// Letters of the longest abbreviation that matches only capitals, so that `DE` is not in "Rue de la Paix".
const LONGEST_ABBREVIATION: usize = 3;
const BRACKETS: [(char, char); 2] = [('(', ')'), ('[', ']')];

/// A value, folded as the source is.
struct Phrase {
    id: usize,
    text: String,
    /// From its first letter to its last.
    words: Range<usize>,
    is_code: bool,
    is_abbreviation: bool,
    notation: Notation,
}

/// Calls `record` with the id and the span of each occurrence of each text.
pub fn search(source: &Source<'_>, texts: &[(usize, &str)], record: &mut impl FnMut(usize, Range<usize>)) {
    if texts.is_empty() {
        return;
    }
    for reading in source.readings() {
        let phrases = texts.iter().filter_map(|(id, text)| Phrase::new(*id, text, reading.markup));
        let (worded, only_marks): (Vec<_>, Vec<_>) = phrases.partition(|phrase| !phrase.words.is_empty());
        search_words(reading, &worded, record);
        if reading.markup == MarkupMode::Kept {
            search_marks(reading.folded, &only_marks, record);
        }
    }
}

fn search_words(reading: WordView<'_>, phrases: &[Phrase], record: &mut impl FnMut(usize, Range<usize>)) {
    let WordView { folded, letters, .. } = reading;
    let by_letters = wanted(phrases.iter().map(|phrase| Some(letters::only(&phrase.text))).enumerate());
    let sought = by_letters.iter().map(|(letters, indices)| (letters.as_bytes(), indices.as_slice()));
    let starts = letters.starts.iter().map(|start| *start as usize);
    needles::find_all(&letters.text, sought.collect(), starts, |indices, range| {
        for phrase in indices.iter().map(|index| &phrases[*index]) {
            if let Some(span) = phrase.span(folded, letters.folded_range(range.clone())) {
                record(phrase.id, span);
            }
        }
    });
}

/// A value without letters, such as "€", must stand there as it is.
fn search_marks(folded: &Folded, phrases: &[Phrase], record: &mut impl FnMut(usize, Range<usize>)) {
    let sought = phrases.iter().map(|phrase| (phrase.text.as_bytes(), phrase.id));
    // After a numeral a double quote is kept apart, as a unit. By itself it is any quote.
    let text = if phrases.is_empty() { String::new() } else { folded.text.replace('"', "'") };
    needles::find_all(text.as_bytes(), sought.collect(), 0..text.len(), |id, range| {
        whole_span(folded, range).into_iter().for_each(|span| record(id, span));
    });
}

fn whole_span(folded: &Folded, range: Range<usize>) -> Option<Range<usize>> {
    work::charge(4);
    (folded.may_end_at(range.end) && folded.may_start_at(range.start)).then(|| folded.source_span(range))?
}

impl Phrase {
    fn new(id: usize, written: &str, markup: MarkupMode) -> Option<Self> {
        work::charge(40 + written.len() as u64);
        let text = Folded::new(written.trim_matches(is_blank), markup).text;
        let is_mark = |c| !is_letter(c);
        let words = text.len() - text.trim_start_matches(is_mark).len()..text.trim_end_matches(is_mark).len();
        let letters = || written.chars().filter(|c| c.is_alphanumeric());
        let is_code = is_code(&text);
        let is_abbreviation = letters().count() <= LONGEST_ABBREVIATION && letters().all(char::is_uppercase);
        let notation = Notation::of(&text);
        (!text.trim().is_empty()).then_some(Self { id, text, words, is_code, is_abbreviation, notation })
    }

    /// Its span in the source, if it stands at `range` of the folded text, which has the same letters.
    fn span(&self, folded: &Folded, range: Range<usize>) -> Option<Range<usize>> {
        work::charge(2 + range.len() as u64 / 16);
        let is_same = self.text[self.words.clone()] == folded.text[range.clone()];
        let is_respelt = || self.has_same_words(folded, range.clone()) || self.is_regrouped(folded, range.clone());
        if !is_same && !is_respelt() {
            return None;
        }
        let start = gaps::start_with_marks(self.gap(0..self.words.start), &folded.text, range.start)?;
        let end = gaps::end_with_marks(self.gap(self.words.end..self.text.len()), &folded.text, range.end)?;
        let range = if is_same { start..end } else { with_brackets(&folded.text, start..end) };
        let span = whole_span(folded, range)?;
        let is_lower_case = || {
            let printed = &folded.source[span.clone()];
            work::scan(printed.len());
            // An entity's name is no letter of the word.
            printed.contains(char::is_lowercase) && !printed.contains('&')
        };
        (!(self.is_abbreviation && is_lower_case())).then_some(span)
    }

    fn gap(&self, range: Range<usize>) -> Gap<'_> {
        Gap::at(&self.text, range, self.notation)
    }

    fn has_same_words(&self, folded: &Folded, range: Range<usize>) -> bool {
        let (mut in_value, mut in_source) = (self.words.start, range.start);
        while let Some(letter) = self.text[in_value..].chars().next() {
            work::charge(1);
            (in_value, in_source) = (in_value + letter.len_utf8(), in_source + letter.len_utf8());
            if in_value == self.words.end {
                break;
            }
            let written = Gap::starting(&self.text, in_value, self.notation);
            let printed = Gap::starting(&folded.text, in_source, self.notation);
            let unfolded = || folded.source_of(in_source..in_source + printed.marks.len());
            if written.marks != printed.marks && !written.means_the_same(printed, unfolded()) {
                return false;
            }
            (in_value, in_source) = (in_value + written.marks.len(), in_source + printed.marks.len());
        }
        true
    }

    /// Whether it is an account or phone number that the source groups in another way.
    fn is_regrouped(&self, folded: &Folded, range: Range<usize>) -> bool {
        let (written, printed) = (&self.text[self.words.clone()], &folded.text[range.clone()]);
        work::scan(printed.len());
        let points = |text: &str| text.matches('.').count();
        // One point is a decimal point, and between the parts of an IP address it matters where they stand.
        let points_only_group = matches!((points(written), points(printed)), (0, 0 | 2..) | (2.., 0));
        let only_groups = |text: &str| text.chars().all(|c| is_letter(c) || " -./()".contains(c));
        self.is_code && points_only_group && only_groups(written) && only_groups(printed) && !goes_on(folded, range)
    }
}

/// Long, and mostly digits.
fn is_code(folded: &str) -> bool {
    // Letters are slow to tell outside ASCII, so no more are counted than its digits could outweigh.
    let longest = 5 * folded.bytes().filter(u8::is_ascii_digit).count() / 3;
    let length = folded.chars().filter(|c| c.is_alphanumeric()).take(longest + 1).count();
    (SHORTEST_CODE..=longest).contains(&length)
}

/// Whether it is an account or phone number whose marks only group it. A point, a slash or a leading dash may mean more.
pub fn is_code_in_groups(folded: &str) -> bool {
    let only_groups = folded.chars().all(|c| is_letter(c) || " -()".contains(c));
    only_groups && !folded.starts_with('-') && is_code(folded)
}

/// A number in groups that another group follows is a longer one.
fn goes_on(folded: &Folded, range: Range<usize>) -> bool {
    if matches!(folded.text.as_bytes()[range.end..], [b'-', b'0'..=b'9', ..])
        && folded.text[range.clone()].contains('-')
    {
        return true;
    }
    let Some(rest) = folded.text[range.end..].strip_prefix(' ') else { return false };
    let group: Vec<_> = rest.chars().take_while(|c| is_letter(*c)).take(5).collect();
    folded.text[range.clone()].contains(' ')
        && (1..=4).contains(&group.len())
        && group.iter().all(char::is_ascii_digit)
        && folded.source_of(range.end..range.end + 1) == " "
}

/// Takes in the other half of a bracket, as in `(202) 555-0143`.
fn with_brackets(text: &str, mut range: Range<usize>) -> Range<usize> {
    for (opener, closer) in BRACKETS {
        let count = |mark| text[range.clone()].matches(mark).count();
        let (openers, closers) = (count(opener), count(closer));
        if closers > openers && text[..range.start].ends_with(opener) {
            range.start -= 1;
        } else if openers > closers && text[range.end..].starts_with(closer) {
            range.end += 1;
        }
    }
    range
}
