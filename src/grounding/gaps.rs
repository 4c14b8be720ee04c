//! What the marks between two letters mean. Most only part two words, and then any will do for any other. A few
//! *count*, because they change the meaning: a sign, a decimal point, a comparison, a currency.

use std::ops::Range;

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

use super::folded::{SKIPPED, is_letter, is_unspaced};
use crate::base::work;

/// The marks between two letters, or at an end, of a folded text.
#[derive(Clone, Copy)]
pub struct Gap<'t> {
    before: Option<char>,
    pub marks: &'t str,
    after: Option<char>,
    /// As in "L.L.C.".
    is_between_initials: bool,
}

impl<'t> Gap<'t> {
    pub fn at(text: &'t str, range: Range<usize>) -> Self {
        work::charge(range.len() as u64 / 2);
        let (before, after) = (text[..range.start].chars().next_back(), text[range.end..].chars().next());
        let is_between_initials =
            !range.is_empty() && is_initial(text[..range.start].chars().rev()) && is_initial(text[range.end..].chars());
        Self { before, marks: &text[range], after, is_between_initials }
    }

    pub fn starting(text: &'t str, start: usize) -> Self {
        Self::at(text, start..text[start..].find(is_letter).map_or(text.len(), |length| start + length))
    }

    fn ending(text: &'t str, end: usize) -> Self {
        Self::at(text, text[..end].trim_end_matches(|c| !is_letter(c)).len()..end)
    }

    /// Whether this gap of a value may be `printed` so. `unfolded` is the printed gap with its line breaks.
    pub fn means_the_same(self, printed: Self, unfolded: &str) -> bool {
        work::charge(8 + unfolded.len() as u64 / 8);
        let both_part_words = !self.marks.is_empty() && !printed.marks.is_empty();
        let both_join = self.may_join_letters("") && printed.may_join_letters(unfolded);
        // A dash that hangs on the end of a word is a sign, as a blood group's is. Only the value can show that, since
        // in the source it may be a hyphen at the end of a line.
        let has_sign = self.marks.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_whitespace));
        let lacks_sign = has_sign && !printed.marks.contains('-');
        both_join
            || (both_part_words || self.needs_no_space())
                && !lacks_sign
                && self.counting_marks().eq(printed.counting_marks())
    }

    /// Writes what is the same for all gaps that mean the same.
    pub fn write_canonical(self, out: &mut String) {
        let length = out.len();
        out.extend(self.counting_marks());
        let is_inside = self.before.is_some() && self.after.is_some();
        if out.len() == length && is_inside && !self.needs_no_space() && !self.may_join_letters("") {
            out.push(' ');
        }
    }

    /// As in Chinese, or between a numeral and its unit.
    fn needs_no_space(self) -> bool {
        let precedes_unit = self.before.is_some_and(char::is_numeric) && self.after.is_some_and(char::is_alphabetic);
        self.before.is_some_and(is_unspaced) || self.after.is_some_and(is_unspaced) || precedes_unit
    }

    /// Whether the letters on both sides may be one word.
    fn may_join_letters(self, unfolded: &str) -> bool {
        let is_between_letters =
            self.before.is_some_and(char::is_alphabetic) && self.after.is_some_and(char::is_alphabetic);
        match self.marks.trim_matches(SKIPPED) {
            "" => self.marks.is_empty() || !self.is_between_digits(),
            "." => self.is_between_initials,
            " " => unfolded.contains('\u{AD}'),
            "- " => is_between_letters && unfolded.contains('\n'),
            // On its own, `*` multiplies and `_` joins.
            emphasis => is_between_letters && emphasis.len() > 1 && emphasis.chars().all(|c| "*_~".contains(c)),
        }
    }

    fn is_between_digits(self) -> bool {
        self.before.is_some_and(char::is_numeric) && self.after.is_some_and(char::is_numeric)
    }

    fn counting_marks(self) -> impl Iterator<Item = char> {
        self.counting().map(|(_, mark)| mark)
    }

    /// The marks that count, with their offsets.
    fn counting(self) -> impl DoubleEndedIterator<Item = (usize, char)> {
        self.marks.char_indices().filter(move |(at, mark)| self.counts(*at, *mark))
    }

    fn counts(self, at: usize, mark: char) -> bool {
        let (earlier, later) = (&self.marks[..at], &self.marks[at + mark.len_utf8()..]);
        let leads_digit = later.is_empty() && self.after.is_some_and(char::is_numeric);
        let starts_word = earlier.ends_with([' ', '(']) || earlier.is_empty() && self.before.is_none();
        match mark {
            // At a value's end it is a sign too, as in "HIV-".
            '-' => {
                leads_digit && starts_word
                    || self.marks.trim_start() == "-" && self.before.is_some() && self.after.is_none()
            }
            '.' => leads_digit && (starts_word || self.is_between_digits() && earlier.is_empty()),
            ',' => self.is_between_digits() && self.marks.len() == 1,
            '*' | '/' | '^' => self.is_between_digits() && self.marks.trim().len() == 1,
            '#' => earlier.is_empty() && self.before.is_some_and(char::is_alphabetic) && !leads_digit,
            '!' => later.starts_with('='),
            '%' | '‰' | '@' => true,
            // The rules of tables, bullets, and signs that print adds to a name.
            '|' | '~' | '\u{2500}'..='\u{25FF}' | '©' | '®' | '™' | '℠' | '°' | '\u{FFFD}' => false,
            _ => matches!(
                CodePointMapData::<GeneralCategory>::new().get(mark),
                GeneralCategory::MathSymbol | GeneralCategory::CurrencySymbol | GeneralCategory::OtherSymbol
            ),
        }
    }
}

/// Whether the characters start with a word of one letter.
fn is_initial(mut characters: impl Iterator<Item = char>) -> bool {
    characters.next().is_some_and(char::is_alphabetic) && !characters.next().is_some_and(is_letter)
}

/// Where a value starts in `text`, given its first letter's offset and the marks that `lead` it. None if the text lacks
/// one that counts.
pub fn start_with_marks(lead: Gap<'_>, text: &str, first_letter: usize) -> Option<usize> {
    if text[..first_letter].ends_with(lead.marks) {
        return Some(first_letter - lead.marks.len());
    }
    let printed = Gap::ending(text, first_letter);
    let (mut start, mut available) = (first_letter, printed.counting().rev());
    for (_, mark) in lead.counting().rev() {
        let (at, _) = available.next().filter(|(_, found)| *found == mark)?;
        start = first_letter - printed.marks.len() + at;
    }
    Some(start)
}

/// The same for its end.
pub fn end_with_marks(trail: Gap<'_>, text: &str, letters_end: usize) -> Option<usize> {
    if text[letters_end..].starts_with(trail.marks) {
        return Some(letters_end + trail.marks.len());
    }
    let (mut end, mut available) = (letters_end, Gap::starting(text, letters_end).counting());
    for mark in trail.counting_marks() {
        let (at, _) = available.next().filter(|(_, found)| *found == mark)?;
        end = letters_end + at + mark.len_utf8();
    }
    Some(end)
}
