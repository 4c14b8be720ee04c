//! Whether an occurrence stands behind its field's name, as `Norway` does in `Governing law: Norway` for `governing_law`.

use super::digest_of;
use crate::base::work;

/// Bytes before an occurrence in which the name is looked for.
const REACH: usize = 120;
/// Words that may stand between, as in "Total amount due: EUR 12".
const WORDS_BETWEEN: usize = 3;

/// The words of a field's name, in lower case.
pub struct Label(Vec<String>);

impl Label {
    /// A name is cut at separators and before a capital.
    pub fn of(name: &str) -> Self {
        work::charge(20 + name.len() as u64);
        let (mut spaced, mut previous) = (String::new(), ' ');
        for letter in name.chars().take(REACH) {
            if previous.is_lowercase() && letter.is_uppercase() {
                spaced.push(' ');
            }
            spaced.push(letter);
            previous = letter;
        }
        Self(words(&spaced).map(str::to_lowercase).collect())
    }

    /// Whether the header of a column says the same.
    pub fn is(&self, header: &str) -> bool {
        work::charge(4 + header.len() as u64);
        words(header).map(str::to_lowercase).eq(self.0.iter().cloned())
    }

    pub fn digest(&self) -> u64 {
        digest(&self.0.concat())
    }

    /// The words between it and an offset. None if it does not stand shortly before.
    pub fn distance(&self, source: &str, at: usize) -> Option<usize> {
        work::charge(40);
        let before = &source[source.ceil_char_boundary(at.saturating_sub(REACH))..at];
        let backwards: Vec<_> = words(before).rev().take(self.0.len() + WORDS_BETWEEN).map(str::to_lowercase).collect();
        backwards.windows(self.0.len().max(1)).position(|window| window.iter().rev().eq(&self.0))
    }
}

/// The same for `Unit price` and `unit_price`.
pub fn digest(name: &str) -> u64 {
    let letters = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    letters.fold(0, |digest, letter| digest_of((digest, letter)))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
