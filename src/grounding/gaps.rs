//! What the marks between two letters mean. Most only part two words, and then any will do for any other. A few
//! *count*, because they change the meaning: a sign, a decimal point, a comparison, a currency, a unit.

use std::ops::Range;

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

use super::currencies;
use super::folded::{SKIPPED, is_letter, is_unspaced};
use crate::base::work;

/// Letters of the longest symbol, such as the `kg` of a unit, the `x` of a formula or the `Rh` of a blood group.
const LONGEST_SYMBOL: usize = 3;

/// What kind of text a value is. That decides which of its marks count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Prose,
    /// Prose with a quotation, in which a quote after a numeral is no unit.
    Quoting,
    /// Symbols and numerals with an operator between them. Brackets and dashes count too.
    Formula,
    /// An email address or a URL. Every mark inside it counts.
    Address,
}

impl Notation {
    /// Of a folded text.
    pub fn of(text: &str) -> Self {
        work::charge(2 + text.len() as u64 / 8);
        let is_address = text.contains('@') || text.contains("://") || text.starts_with("www.");
        if is_address && !text.contains(' ') {
            return Self::Address;
        }
        let has_operator = text.trim_matches(|c| !is_letter(c)).contains(['*', '/', '^', '+', '=']);
        let is_symbol = |word: &str| word.chars().filter(|c| c.is_alphabetic()).count() <= LONGEST_SYMBOL;
        if has_operator && text.split(|c| !is_letter(c)).all(is_symbol) {
            return Self::Formula;
        }
        let opens_quotation = |(at, _)| !text[..at].ends_with(|c| is_letter(c) || c == '"');
        if text.match_indices('\'').any(opens_quotation) { Self::Quoting } else { Self::Prose }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Counts {
    Never,
    /// In the source it may be something else, such as a hyphen at the end of a line or a closing quote.
    IfInValue,
    Always,
}

/// The marks between two letters, or at an end, of a folded text.
#[derive(Clone, Copy)]
pub struct Gap<'t> {
    before: &'t str,
    pub marks: &'t str,
    after: &'t str,
    /// The marks and all that follows them.
    rest: &'t str,
    notation: Notation,
}

impl<'t> Gap<'t> {
    pub fn at(text: &'t str, range: Range<usize>, notation: Notation) -> Self {
        work::charge(range.len() as u64 / 2);
        let (before, rest) = text.split_at(range.start);
        let (marks, after) = rest.split_at(range.len());
        Self { before, marks, after, rest, notation }
    }

    pub fn starting(text: &'t str, start: usize, notation: Notation) -> Self {
        let end = text[start..].find(is_letter).map_or(text.len(), |length| start + length);
        Self::at(text, start..end, notation)
    }

    /// Whether this gap of a value may be `printed` so. `unfolded` is the printed gap with its line breaks.
    pub fn means_the_same(self, printed: Self, unfolded: &str) -> bool {
        work::charge(8 + unfolded.len() as u64 / 8);
        if self.may_join_letters("") && printed.may_join_letters(unfolded) {
            return true;
        }
        let both_part_words = !self.marks.is_empty() && !printed.marks.is_empty();
        let in_print = printed.counting_beside(self).map(|(_, mark)| mark);
        (both_part_words || self.needs_no_space()) && self.counting_marks().eq(in_print)
    }

    /// Writes what is the same for all gaps that mean the same.
    pub fn write_canonical(self, out: &mut String) {
        // By far the most usual gap.
        if self.marks != " " {
            let length = out.len();
            out.extend(self.counting_marks());
            if out.len() > length {
                return;
            }
        }
        if self.is_inside() && !self.needs_no_space() && !self.may_join_letters("") {
            out.push(' ');
        }
    }

    fn is_inside(self) -> bool {
        !self.before.is_empty() && !self.after.is_empty()
    }

    fn is_between(self, is_of_kind: fn(char) -> bool) -> bool {
        self.before.ends_with(is_of_kind) && self.after.starts_with(is_of_kind)
    }

    /// As in Chinese, or between a numeral and its unit.
    fn needs_no_space(self) -> bool {
        let precedes_unit = self.before.ends_with(char::is_numeric) && self.after.starts_with(char::is_alphabetic);
        precedes_unit || self.before.ends_with(is_unspaced) || self.after.starts_with(is_unspaced)
    }

    /// Whether the letters on both sides may be one word.
    fn may_join_letters(self, unfolded: &str) -> bool {
        match self.marks.trim_matches(SKIPPED) {
            "" => self.marks.is_empty() || !self.is_between(char::is_numeric),
            "- " => unfolded.contains('\n') && self.is_between(char::is_alphabetic),
            " " if unfolded.contains('\u{AD}') => true,
            _ if self.notation == Notation::Address => false,
            // As in "L.L.C." and "D. E.".
            "." | ". " => self.is_between_words_of(1),
            // On its own, `*` multiplies and `_` joins.
            marks => {
                marks.len() > 1 && marks.chars().all(|c| "*_~".contains(c)) && self.is_between(char::is_alphabetic)
            }
        }
    }

    /// Whether the words on both sides are of letters, and have at most so many.
    fn is_between_words_of(self, letters: usize) -> bool {
        self.is_between(char::is_alphabetic)
            && is_word_within(self.before.chars().rev(), letters)
            && is_word_within(self.after.chars(), letters)
    }

    fn counting_marks(self) -> impl Iterator<Item = char> {
        self.marks
            .char_indices()
            .filter(move |(at, mark)| self.counts(*at, *mark) != Counts::Never)
            .map(|(_, mark)| mark)
    }

    /// The marks of a printed gap that count against the value's, with their offsets.
    fn counting_beside(self, written: Gap<'_>) -> impl DoubleEndedIterator<Item = (usize, char)> {
        let asks_for_more =
            written.marks.char_indices().any(|(at, mark)| written.counts(at, mark) == Counts::IfInValue);
        self.marks.char_indices().filter(move |(at, mark)| match self.counts(*at, *mark) {
            Counts::Never => false,
            Counts::IfInValue => asks_for_more,
            Counts::Always => true,
        })
    }

    fn counts(self, at: usize, mark: char) -> Counts {
        let (earlier, later) = (&self.marks[..at], &self.marks[at + mark.len_utf8()..]);
        let is_alone = earlier.is_empty() && later.is_empty();
        let is_operator = matches!((earlier, later), ("" | " ", "" | " "));
        let leads_digit = later.is_empty() && self.after.starts_with(char::is_numeric);
        let starts_word = earlier.ends_with([' ', '(']) || earlier.is_empty() && self.before.is_empty();
        let counts = match mark {
            ' ' | SKIPPED => false,
            _ if self.notation == Notation::Address && self.is_inside() => true,
            '-' | '*' | '/' | '^' if self.notation == Notation::Formula && self.is_inside() => true,
            '(' | '[' if self.notation == Notation::Formula => {
                self.is_inside() && groups_terms(self.rest[at + 1..].chars())
            }
            ')' | ']' if self.notation == Notation::Formula => {
                self.is_inside() && groups_terms(earlier.chars().rev().chain(self.before.chars().rev()))
            }
            '-' if self.is_minus(at, starts_word) => true,
            '-' if self.is_hanging_sign(earlier, later) => return Counts::IfInValue,
            '\'' | '"' if earlier.is_empty() && self.is_prime() => return Counts::IfInValue,
            '.' => leads_digit && (starts_word || is_alone && self.is_between(char::is_numeric)),
            ',' | ':' => is_alone && self.is_between(char::is_numeric),
            '*' | '^' => is_operator && self.is_between(char::is_numeric),
            '/' => is_operator && (self.is_between(char::is_numeric) || self.is_between_words_of(LONGEST_SYMBOL)),
            '#' => earlier.is_empty() && self.before.ends_with(char::is_alphabetic) && !leads_digit,
            '!' => later.starts_with('='),
            '%' | '‰' | '@' => true,
            // The rules of tables, bullets, and signs that print adds to a name.
            '|' | '~' | '\u{2500}'..='\u{25FF}' | '©' | '®' | '™' | '℠' | '°' | '\u{FFFD}' => false,
            _ => matches!(
                CodePointMapData::<GeneralCategory>::new().get(mark),
                GeneralCategory::MathSymbol | GeneralCategory::CurrencySymbol | GeneralCategory::OtherSymbol
            ),
        };
        if counts { Counts::Always } else { Counts::Never }
    }

    /// A dash before an amount, on either side of its currency: `-5`, `-$5`, `$-5`, `-EUR 5`.
    fn is_minus(self, at: usize, starts_word: bool) -> bool {
        let following = &self.rest[at + 1..];
        if self.marks[..at].ends_with(currencies::SIGNS) {
            return following.starts_with(char::is_numeric) && !self.before.ends_with(char::is_numeric);
        }
        starts_word && currencies::starts_amount(following)
    }

    /// A dash on the end of a symbol, a numeral or the whole value: `Rh-, blood`, `12.50- EUR`.
    fn is_hanging_sign(self, earlier: &str, later: &str) -> bool {
        if self.before.is_empty() {
            // Before a currency, a dash that stands apart is no bullet.
            return earlier.is_empty() && later.trim_start().starts_with(currencies::SIGNS);
        }
        if self.after.is_empty() && later.is_empty() {
            return earlier.trim().is_empty();
        }
        let follows_symbol =
            self.before.ends_with(char::is_numeric) || is_word_within(self.before.chars().rev(), LONGEST_SYMBOL);
        earlier.is_empty() && follows_symbol && later.starts_with([' ', ',', ';', ')', '.'])
    }

    /// Whether a quote that follows a numeral is a unit, as in `5'` and `5"`, and not as in `1'000` or `1990's`.
    fn is_prime(self) -> bool {
        let digits = self.after.bytes().take_while(u8::is_ascii_digit).take(4).count();
        let is_inside_word = self.marks == "'" && (digits == 3 || self.after.starts_with('s'));
        self.notation != Notation::Quoting && self.before.ends_with(char::is_numeric) && !is_inside_word
    }
}

/// Whether a bracket holds an operator, as in `(a + b) * c`, and not just an index, as in `F(1, 41)`.
fn groups_terms(inside: impl Iterator<Item = char>) -> bool {
    let is_telling = |c: &char| "()[]+-*/^".contains(*c);
    inside.inspect(|_| work::charge(1)).find(is_telling).is_some_and(|c| !"()[]".contains(c))
}

/// Whether the word that the characters start with has at most so many letters.
fn is_word_within(characters: impl Iterator<Item = char>, letters: usize) -> bool {
    characters.take(letters + 1).take_while(|c| is_letter(*c)).count() <= letters
}

/// Where a value starts in `text`, given its first letter's offset and the marks that `lead` it. None if the text lacks
/// one that counts.
pub fn start_with_marks(lead: Gap<'_>, text: &str, first_letter: usize) -> Option<usize> {
    if text[..first_letter].ends_with(lead.marks) {
        return Some(first_letter - lead.marks.len());
    }
    let gap_start = text[..first_letter].trim_end_matches(|c| !is_letter(c)).len();
    let mut available = Gap::at(text, gap_start..first_letter, Notation::Prose).counting_beside(lead).rev();
    let mut start = first_letter;
    for mark in lead.counting_marks().collect::<Vec<_>>().into_iter().rev() {
        let (at, _) = available.next().filter(|(_, found)| *found == mark)?;
        start = gap_start + at;
    }
    Some(start)
}

/// The same for its end.
pub fn end_with_marks(trail: Gap<'_>, text: &str, letters_end: usize) -> Option<usize> {
    if text[letters_end..].starts_with(trail.marks) {
        return Some(letters_end + trail.marks.len());
    }
    let mut available = Gap::starting(text, letters_end, Notation::Prose).counting_beside(trail);
    let mut end = letters_end;
    for mark in trail.counting_marks() {
        let (at, _) = available.next().filter(|(_, found)| *found == mark)?;
        end = letters_end + at + mark.len_utf8();
    }
    Some(end)
}
