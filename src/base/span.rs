//! Places in a source text. Each language counts them in its own unit, so a place knows all three.

use std::ops::{Add, Range};

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::work;

/// The unit in which a request or a reply counts `start` and `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Offsets {
    /// As Python does.
    #[default]
    CodePoints,
    /// Of UTF-8, as Rust and Go do.
    Bytes,
    /// As JavaScript, Java and C# do.
    Utf16,
}

/// A place between two characters. No source is long enough to overflow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Offset {
    bytes: u32,
    code_points: u32,
    utf16: u32,
}

/// A stretch of the source. `&source[span.bytes()]` is its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub(crate) start: Offset,
    pub(crate) end: Offset,
}

impl Offset {
    /// The end of `text`.
    pub fn after(text: &str) -> Self {
        work::charge(1 + text.len() as u64 / 64);
        let code_points = text.chars().count();
        // A character of four bytes takes two units.
        let pairs = if code_points == text.len() { 0 } else { text.bytes().filter(|byte| *byte >= 0xF0).count() };
        Self { bytes: text.len() as u32, code_points: code_points as u32, utf16: (code_points + pairs) as u32 }
    }

    pub fn bytes(self) -> usize {
        self.bytes as usize
    }

    pub fn counted_in(self, unit: Offsets) -> usize {
        (match unit {
            Offsets::CodePoints => self.code_points,
            Offsets::Bytes => self.bytes,
            Offsets::Utf16 => self.utf16,
        }) as usize
    }
}

impl Add for Offset {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            code_points: self.code_points + other.code_points,
            utf16: self.utf16 + other.utf16,
        }
    }
}

impl Span {
    /// In bytes of UTF-8, to slice a `str` with.
    pub fn bytes(self) -> Range<usize> {
        self.counted_in(Offsets::Bytes)
    }

    /// In Unicode code points, as the routes count by default.
    pub fn code_points(self) -> Range<usize> {
        self.counted_in(Offsets::CodePoints)
    }

    /// In UTF-16 units.
    pub fn utf16(self) -> Range<usize> {
        self.counted_in(Offsets::Utf16)
    }

    pub(crate) fn counted_in(self, unit: Offsets) -> Range<usize> {
        self.start.counted_in(unit)..self.end.counted_in(unit)
    }

    /// The same stretch, if the text that it counts in starts at `origin` of a longer one.
    pub(crate) fn after(self, origin: Offset) -> Self {
        Self { start: origin + self.start, end: origin + self.end }
    }
}

/// Turns many offsets into places, in one pass over the text.
pub struct Ruler {
    unit: Offsets,
    places: Vec<Offset>,
}

impl Ruler {
    pub fn new(text: &str, unit: Offsets, mut offsets: Vec<usize>) -> Self {
        work::charge(4 * offsets.len() as u64);
        offsets.sort_unstable();
        offsets.dedup();
        let (mut places, mut reached) = (Vec::with_capacity(offsets.len()), Offset::default());
        for offset in offsets {
            let rest = &text[reached.bytes as usize..];
            if let Some(length) = bytes_of(rest, offset - reached.counted_in(unit), unit) {
                reached = reached + Offset::after(&rest[..length]);
                places.push(reached);
            }
        }
        Self { unit, places }
    }

    /// Its ends must be among the ruler's offsets. None if one is past the text, or inside a character.
    pub fn span(&self, range: &Range<usize>) -> Option<Span> {
        let place = |offset| {
            let position = self.places.binary_search_by_key(&offset, |place| place.counted_in(self.unit));
            position.ok().map(|position| self.places[position])
        };
        Some(Span { start: place(range.start)?, end: place(range.end)? })
    }
}

/// The bytes that the first `count` units of `text` take.
fn bytes_of(text: &str, count: usize, unit: Offsets) -> Option<usize> {
    if unit == Offsets::Bytes {
        return text.is_char_boundary(count).then_some(count);
    }
    work::scan(count.min(text.len()));
    let mut counted = 0;
    for (at, character) in text.char_indices() {
        if counted >= count {
            return (counted == count).then_some(at);
        }
        counted += if unit == Offsets::Utf16 { character.len_utf16() } else { 1 };
    }
    (counted == count).then_some(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_is_the_same_whatever_unit_it_was_given_in() {
        let text = "ü🌳 oak";
        for (unit, range) in [(Offsets::Bytes, 7..10), (Offsets::CodePoints, 3..6), (Offsets::Utf16, 4..7)] {
            let span = Ruler::new(text, unit, vec![range.end, range.start]).span(&range).unwrap();
            assert_eq!((&text[span.bytes()], span.code_points(), span.utf16()), ("oak", 3..6, 4..7));
        }
        for (unit, range) in [(Offsets::Bytes, 0..1), (Offsets::Utf16, 0..2), (Offsets::CodePoints, 0..7)] {
            assert_eq!(Ruler::new(text, unit, vec![range.start, range.end]).span(&range), None);
        }
    }
}
