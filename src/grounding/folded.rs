//! A text without its differences of case, white space, Unicode form, quotes and dashes.

use std::ops::Range;

use caseless::Caseless;
use icu_properties::props::{DefaultIgnorableCodePoint, Script};
use icu_properties::{CodePointMapData, CodePointSetData};
use regex_automata::util::look::LookMatcher;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use super::currencies;
use super::markup::{self, MarkupMode, character};
use super::numerals::digit;
use crate::base::work;

/// What Korean attaches to a noun; up to two in a row.
const KOREAN_PARTICLES: &str = "은 는 이 가 을 를 의 에 에서 에게 께 께서 한테 로 으로 와 과 도 만 부터 까지 보다 처럼 마다 이나 나 랑 이랑 \
    하고 이다 다 입니다 이며 이고 라고 이라고 라는 이라는 예요 이에요 였다 이었다 님 씨 로서 으로서";
/// The conjunctions, prepositions and article that Arabic attaches to the front of a word.
const ARABIC_CLITICS: &str = "و ف ب ك ل وب ول وك فب فل ال وال فال بال كال لل وبال ولل";
/// Bytes that are searched for either.
const LONGEST_AFFIX: usize = 24;

/// Stands for skipped markup in the folded text.
pub const SKIPPED: char = '\u{1}';

pub struct Folded {
    pub source: String,
    pub text: String,
    /// For each byte of `text`, and for its end, where its character starts in `source`.
    origins: Vec<u32>,
}

/// Soft hyphens, marks of direction and the like. Arabic's tatweel only stretches a word.
fn is_invisible(c: char) -> bool {
    // Unicode's table is slow, so it is not asked about the usual ones, nor about ASCII, Chinese or Korean.
    match c {
        '\u{640}' | '\u{200B}'..='\u{200F}' => true,
        '\0'..='\x7f' | '\u{3400}'..='\u{D7FF}' => false,
        _ => CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c),
    }
}

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

/// Chinese, Japanese, Thai and their neighbours put no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3005}'..='\u{30FF}'
        | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{323AF}')
}

fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30FF}' | '\u{FF66}'..='\u{FF9F}')
}

fn is_superscript(c: char) -> bool {
    matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹')
}

fn is_accent(c: char) -> bool {
    !c.is_ascii() && is_combining_mark(c)
}

/// What words are made of. All else is a mark.
#[inline]
pub fn is_letter(c: char) -> bool {
    match c {
        '\0'..='\x7f' => c.is_ascii_alphanumeric(),
        // The letters of Korean, and ideographs. Unicode's tables take ten times as long to say so.
        '\u{1100}'..='\u{11FF}' | '\u{4E00}'..='\u{9FFF}' => true,
        _ => c.is_alphanumeric() || is_accent(c),
    }
}

/// The length of the ASCII text at the start that only its case can change. Most of a source is such text.
fn plain_length(text: &[u8]) -> usize {
    const BLOCK: usize = 16;
    // Without branches, so that a block takes a few vector instructions. An accent or more white space may follow a byte.
    let stays = |(&byte, &next): (&u8, &u8)| {
        let is_special = [b'"', b'`', b'&', b'<', b'>', b'+', b']', b'\\']
            .into_iter()
            .fold(false, |found, special| found | (byte == special));
        (b' '..=b'~').contains(&byte) & !is_special & next.is_ascii() & ((byte > b' ') | (next > b' '))
    };
    let following = text.get(1..).unwrap_or_default();
    let blocks = text.as_chunks::<BLOCK>().0.iter().zip(following.as_chunks::<BLOCK>().0);
    let whole = BLOCK
        * blocks.take_while(|(bytes, next)| bytes.iter().zip(*next).fold(true, |all, pair| all & stays(pair))).count();
    whole + text[whole..].iter().zip(&following[whole..]).take_while(|pair| stays(*pair)).count()
}

fn plain_mark(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | '′' | 'ʼ' | '`' | '´' | '“' | '”' | '„' | '‟' | '″' | '«' | '»' | '‹' | '›' | '"'
        | '＂' => '\'',
        '\u{2010}'..='\u{2015}' | '−' | '﹘' => '-',
        '٫' => '.',
        '٬' => ',',
        '٪' => '%',
        _ => digit(c).unwrap_or(c),
    }
}

impl Folded {
    pub fn new(source: impl Into<String>, markup: MarkupMode) -> Self {
        let given = source.into();
        let source = &*given;
        work::charge(source.len() as u64 / 2);
        let (text, origins) = (String::with_capacity(source.len()), Vec::with_capacity(source.len() + 1));
        let mut folded = Self { source: String::new(), text, origins };
        let mut at = 0;
        while at < source.len() {
            let run = &source[at..at + plain_length(&source.as_bytes()[at..])];
            folded.text.push_str(run);
            folded.origins.extend(at as u32..(at + run.len()) as u32);
            at = folded.push_next(source, at + run.len(), markup);
        }
        folded.text.make_ascii_lowercase();
        folded.origins.push(source.len() as u32);
        folded.origins.shrink_to_fit();
        Self { source: given, ..folded }
    }

    /// Folds what stands at `start`: markup, a run of white space, or a character with its accents. Returns its end.
    fn push_next(&mut self, source: &str, start: usize, markup: MarkupMode) -> usize {
        work::charge(2);
        if markup == MarkupMode::Skipped {
            if let Some(length) = markup::length_at(source, start) {
                self.push(SKIPPED, start);
                return start + length;
            }
            if let Some((meant, length)) = markup::in_two_parts(&source[start..]) {
                self.push_folded([meant].into_iter(), start);
                return start + length;
            }
        }
        let Some((c, length)) = character(&source[start..]) else { return start };
        let rest = &source[start + length..];
        if c.is_whitespace() {
            let after = rest.trim_start_matches(is_blank);
            // Where words have no spaces, a line may break anywhere.
            if !(source[..start].ends_with(is_unspaced) && after.starts_with(is_unspaced)) {
                self.push(' ', start);
            }
            return source.len() - after.len();
        }
        let accents = &rest[..rest.len() - rest.trim_start_matches(is_accent).len()];
        match c {
            _ if is_invisible(c) => {}
            '≥' | '⩾' | '≧' => ">=".chars().for_each(|part| self.push(part, start)),
            '≤' | '⩽' | '≦' => "<=".chars().for_each(|part| self.push(part, start)),
            // A power is no further digit.
            _ if is_superscript(c)
                && self.text.ends_with(|c: char| c.is_ascii_digit())
                && !source[..start].ends_with(is_superscript) =>
            {
                ['^', c].into_iter().nfkd().for_each(|part| self.push(part, start));
            }
            // After a numeral it means inches or seconds, and the single one feet or minutes.
            '"' | '”' | '″' | '＂' if self.text.ends_with(|c: char| c.is_ascii_digit()) => {
                self.push_as_it_is('"', start)
            }
            // Korean has no case, and to find that out for each part would take most of the time.
            '가'..='힣' if accents.is_empty() => decompose_canonical(c, |part| self.push_as_it_is(part, start)),
            // It lengthens a kana. After any other letter it was typed for a dash.
            'ー' | 'ｰ' if !source[..start].ends_with(is_kana) => self.push('-', start),
            '≠' => "!=".chars().for_each(|part| self.push(part, start)),
            // The last two would fold to letters, and so join the word before them.
            '\0'..='\x7f' | '\u{4E00}'..='\u{9FFF}' | '™' | '℠' if accents.is_empty() => self.push(c, start),
            _ => self.push_folded([plain_mark(c)].into_iter().chain(accents.chars()), start),
        }
        start + length + accents.len()
    }

    /// Folds one character with its accents. By way of its capital, so that Turkish `ı` meets `I`.
    fn push_folded(&mut self, character: impl Iterator<Item = char>, origin: usize) {
        for part in character.nfkd().flat_map(char::to_uppercase).default_case_fold().nfkd() {
            work::charge(12);
            // These marks come and go with the case: the dot of `İ`, and the accent that Greek capitals drop.
            let depends_on_case = match (self.text.chars().next_back(), part) {
                (Some('i' | 'I'), '\u{307}') => true,
                (Some(letter), '\u{301}') => CodePointMapData::<Script>::new().get(letter) == Script::Greek,
                _ => false,
            };
            if !depends_on_case {
                self.push(part, origin);
            }
        }
    }

    #[inline]
    fn push(&mut self, c: char, origin: usize) {
        self.push_as_it_is(plain_mark(c), origin);
    }

    #[inline]
    fn push_as_it_is(&mut self, c: char, origin: usize) {
        self.text.push(c);
        self.origins.resize(self.text.len(), origin as u32);
    }

    /// Where the character of a byte of the folded text starts in the source.
    pub fn origin(&self, at: usize) -> usize {
        self.origins[at] as usize
    }

    /// Where a range of the folded text stands in the source, unless it splits a character.
    pub fn source_span(&self, range: Range<usize>) -> Option<Range<usize>> {
        let splits = |at: usize| at > 0 && self.origins[at] == self.origins[at - 1];
        let (start, next) = (self.origins[range.start] as usize, self.origins[range.end] as usize);
        let end = start + self.source[start..next].trim_end_matches(is_blank).len();
        work::charge((next - end) as u64 / 4);
        let leaves_mark = end == next && self.text[range.end..].starts_with(is_combining_mark);
        (!splits(range.start) && !splits(range.end) && !leaves_mark).then_some(start..end)
    }

    /// What a range of the folded text was made from, with any invisible characters around it.
    pub fn source_of(&self, range: Range<usize>) -> &str {
        let (start, end) = (self.origins[range.start] as usize, self.origins[range.end] as usize);
        &self.source[self.source[..start].trim_end_matches(is_invisible).len()..end]
    }

    /// At the start of a word, or after an Arabic clitic.
    pub fn may_start_at(&self, at: usize) -> bool {
        let is_arabic = |c: char| ('\u{621}'..='\u{64A}').contains(&c);
        let follows_clitic = || {
            let before = &self.text[self.text.ceil_char_boundary(at.saturating_sub(LONGEST_AFFIX))..at];
            ARABIC_CLITICS.split(' ').any(|clitic| before[before.trim_end_matches(is_arabic).len()..] == *clitic)
        };
        !self.splits_token(at) || self.text[at..].starts_with(is_arabic) && follows_clitic()
    }

    /// At the end of a word, or before Korean particles.
    pub fn may_end_at(&self, at: usize) -> bool {
        let precedes_particles = || {
            let after = &self.source[self.origins[at] as usize..];
            let after = &after[..after.floor_char_boundary(LONGEST_AFFIX)];
            let ending = &after[..after.find(|c| !('가'..='힣').contains(&c)).unwrap_or(after.len())];
            let is_particle = |text: &str| KOREAN_PARTICLES.split(' ').any(|particle| particle == text);
            !ending.is_empty()
                && KOREAN_PARTICLES
                    .split(' ')
                    .filter_map(|first| ending.strip_prefix(first))
                    .any(|rest| rest.is_empty() || is_particle(rest))
        };
        !self.splits_token(at) || precedes_particles()
    }

    /// Whether a match could not start or end at this offset of the folded text.
    pub fn splits_token(&self, at: usize) -> bool {
        let (before, after) = self.text.split_at(at);
        // Markdown's `_word_`.
        let is_emphasis = |marks: &str, beyond: &str, c: Option<char>| {
            marks.len() != beyond.len() && !c.is_some_and(char::is_alphanumeric)
        };
        let (lead, trail) = (
            before.strip_suffix("__").or(before.strip_suffix('_')).unwrap_or(before),
            after.strip_prefix("__").or(after.strip_prefix('_')).unwrap_or(after),
        );
        if is_emphasis(before, lead, lead.chars().next_back()) || is_emphasis(after, trail, trail.chars().next()) {
            return false;
        }
        let (looks, bytes) = (LookMatcher::new(), self.text.as_bytes());
        let word_before = looks.is_word_start_half_unicode(bytes, at).is_ok_and(|starts| !starts);
        let word_after = looks.is_word_end_half_unicode(bytes, at).is_ok_and(|ends| !ends);
        let in_numeral = matches!(
            (before.as_bytes(), after.as_bytes()),
            ([.., b'0'..=b'9'], [b'.' | b',', b'0'..=b'9', ..]) | ([.., b'0'..=b'9', b'.' | b','], [b'0'..=b'9', ..])
        );
        let is_after_sign =
            before.strip_suffix(['-', '.']).is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '(']))
                && currencies::starts_amount(after);
        let is_before_sign = matches!(
            (before.as_bytes(), after.as_bytes()),
            ([.., b'.' | b',', b'0'..=b'9', b'0'..=b'9'], [b'-'] | [b'-', b' ', b'a'..=b'z', ..])
        );
        // A sign such as ℃, or a footnote's ¹, folds to letters, yet ends a word.
        let is_sign = || {
            self.source[self.origins[at] as usize..]
                .starts_with(|c: char| is_superscript(c) || !c.is_alphanumeric() && !matches!(c, '_' | '&'))
        };
        // A text that overflows its column runs into the date in the next: "Repair06/19/19".
        let runs_into_date = before.ends_with(char::is_alphabetic)
            && matches!(after.as_bytes(), [b'0'..=b'9', b'0'..=b'9', b'/', b'0'..=b'9', b'0'..=b'9', b'/', ..]);
        in_numeral
            || is_after_sign
            || is_before_sign
            || !runs_into_date
                && word_before
                && word_after
                && !before.ends_with(is_unspaced)
                && !after.starts_with(is_unspaced)
                && !is_sign()
    }
}
