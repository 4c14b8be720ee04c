//! Which way a text runs on its page: turned, or from right to left.

use hayro::kurbo::{Affine, Vec2};
use icu_properties::CodePointMapData;
use icu_properties::props::BidiClass;

/// Where a line of Latin letters would run to. A column of Japanese runs down.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    Right,
    Down,
    Left,
    Up,
}

impl Heading {
    pub const ALL: [Self; 4] = [Self::Right, Self::Down, Self::Left, Self::Up];

    pub fn of(Vec2 { x, y }: Vec2) -> Self {
        match (x.abs() >= y.abs(), x >= 0.0, y >= 0.0) {
            (true, true, _) => Self::Right,
            (true, false, _) => Self::Left,
            (false, _, true) => Self::Down,
            (false, _, false) => Self::Up,
        }
    }

    /// Turns the page so that such text runs to the right.
    pub fn upright(self) -> Affine {
        Affine::new(match self {
            Self::Right => [1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
            Self::Down => [0.0, -1.0, 1.0, 0.0, 0.0, 0.0],
            Self::Left => [-1.0, 0.0, 0.0, -1.0, 0.0, 0.0],
            Self::Up => [0.0, 1.0, -1.0, 0.0, 0.0, 0.0],
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Script {
    LeftToRight,
    RightToLeft,
    /// Digits run to the right, in a text of either kind.
    Figures,
    Marks,
}

impl Script {
    /// By its first letter.
    pub fn of(text: &str) -> Self {
        let of_letter = |c: char| match c {
            '\0'..='\x7f' => c.is_ascii_alphabetic().then_some(Self::LeftToRight),
            _ => match CodePointMapData::<BidiClass>::new().get(c) {
                BidiClass::LeftToRight => Some(Self::LeftToRight),
                BidiClass::RightToLeft | BidiClass::ArabicLetter => Some(Self::RightToLeft),
                _ => None,
            },
        };
        text.chars().find_map(of_letter).unwrap_or(if text.contains(char::is_numeric) {
            Self::Figures
        } else {
            Self::Marks
        })
    }
}

/// Reverses each run from one item that `opens` it to the last such, with only items between that it `holds`.
pub fn reverse_runs<T>(items: &mut [T], opens: impl Fn(&T) -> bool, holds: impl Fn(&T) -> bool) {
    let mut start = 0;
    while let Some(skipped) = items[start..].iter().position(&opens) {
        start += skipped;
        let reach = items[start..].iter().take_while(|item| opens(item) || holds(item)).count();
        let length = 1 + items[start..start + reach].iter().rposition(&opens).unwrap_or(0);
        items[start..start + length].reverse();
        start += reach;
    }
}
