//! Bounds on numbers and counts, in exact decimal arithmetic.

use std::cmp::Ordering;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Zero};

use crate::base::json::{Decimal, Json, compare_numbers, is_multiple, is_written_as_integer, python_number};
use crate::base::{limits, work};

/// The numeric keywords of one or more schemas, each at its tightest.
#[derive(Clone, Default, PartialEq)]
pub struct Range<'a> {
    minimum: Option<&'a str>,
    maximum: Option<&'a str>,
    exclusive_minimum: Option<&'a str>,
    exclusive_maximum: Option<&'a str>,
    multiple_of: Option<&'a str>,
}

/// The integers in a range.
pub enum Integers {
    /// Few enough to be the levels of a score. May be none.
    Few(Vec<String>),
    Many,
}

fn exact(number: &str) -> BigDecimal {
    let width = Decimal::new(number).width();
    work::charge(50 + 4 * width + width * width / 100);
    number.parse().unwrap_or_else(|_| 1.into())
}

fn rounded(number: &str, mode: RoundingMode) -> BigInt {
    exact(number).with_scale_round(0, mode).into_bigint_and_scale().0
}

/// The smallest positive integer that is a multiple of `step`: 5 for 2.5.
fn integer_step(step: &str) -> BigInt {
    let (mut digits, scale) = exact(step).into_bigint_and_scale();
    if scale <= 0 {
        return rounded(step, RoundingMode::Floor);
    }
    for factor in [2, 5] {
        for _ in 0..scale {
            if !(&digits % factor as u8).is_zero() {
                break;
            }
            work::charge(4 + digits.bits() / 32);
            digits /= factor;
        }
    }
    digits
}

impl<'a> Range<'a> {
    /// Narrows the range by one schema's keywords. Returns false if its `multipleOf` had to be left out.
    pub fn narrow(&mut self, keyword: impl Fn(&str) -> Option<&'a Json<'a>>) -> bool {
        let number = |name| keyword(name).and_then(Json::as_number);
        let sides = [
            ("minimum", "exclusiveMinimum", &mut self.minimum, &mut self.exclusive_minimum, Ordering::Greater),
            ("maximum", "exclusiveMaximum", &mut self.maximum, &mut self.exclusive_maximum, Ordering::Less),
        ];
        for (inclusive_name, exclusive_name, inclusive, exclusive, tighter) in sides {
            let is_flagged = keyword(exclusive_name).and_then(Json::as_bool) == Some(true);
            let written = if is_flagged {
                [None, number(inclusive_name)]
            } else {
                [number(inclusive_name), number(exclusive_name)]
            };
            for (bound, new) in [inclusive, exclusive].into_iter().zip(written) {
                if let Some(new) =
                    new.filter(|new| bound.as_ref().is_none_or(|old| compare_numbers(new, old) == tighter))
                {
                    *bound = Some(new);
                }
            }
        }
        match (number("multipleOf"), &self.multiple_of) {
            (Some(new), Some(old)) if !is_multiple(new, old) => return is_multiple(old, new),
            (Some(new), _) => self.multiple_of = Some(new),
            (None, _) => {}
        }
        true
    }

    pub fn contains(&self, number: &str) -> bool {
        let holds = |bound: &Option<&str>, allows: fn(Ordering) -> bool| {
            bound.as_ref().is_none_or(|bound| allows(compare_numbers(number, bound)))
        };
        holds(&self.minimum, Ordering::is_ge)
            && holds(&self.maximum, Ordering::is_le)
            && holds(&self.exclusive_minimum, Ordering::is_gt)
            && holds(&self.exclusive_maximum, Ordering::is_lt)
            && self.multiple_of.as_ref().is_none_or(|step| is_multiple(number, step))
    }

    /// Whether the bounds leave no real number between them.
    pub fn is_empty(&self) -> bool {
        let lows = [(&self.minimum, false), (&self.exclusive_minimum, true)];
        let highs = [(&self.maximum, false), (&self.exclusive_maximum, true)];
        lows.iter().any(|(low, open_low)| {
            highs.iter().any(|(high, open_high)| {
                let order = low.as_ref().zip(high.as_ref()).map(|(low, high)| compare_numbers(low, high));
                order.is_some_and(|order| order.is_gt() || order.is_eq() && (*open_low || *open_high))
            })
        })
    }

    pub fn integers(&self) -> Integers {
        use RoundingMode::{Ceiling, Floor};
        if self.minimum.is_none() && self.exclusive_minimum.is_none()
            || self.maximum.is_none() && self.exclusive_maximum.is_none()
        {
            return Integers::Many;
        }
        let integer = |bound: &Option<&str>, mode, shift: i32| bound.as_ref().map(|bound| rounded(bound, mode) + shift);
        let low = [integer(&self.minimum, Ceiling, 0), integer(&self.exclusive_minimum, Floor, 1)]
            .into_iter()
            .flatten()
            .max();
        let high = [integer(&self.maximum, Floor, 0), integer(&self.exclusive_maximum, Ceiling, -1)]
            .into_iter()
            .flatten()
            .min();
        let (Some(low), Some(high)) = (low, high) else { return Integers::Many };
        let step = self.multiple_of.map_or_else(|| 1.into(), integer_step);
        let first = &low + (&step - &low % &step) % &step;
        if &first + &step * limits::SCORE_LEVELS <= high {
            return Integers::Many;
        }
        let levels = std::iter::successors(Some(first), |level| Some(level + &step)).take_while(|level| *level <= high);
        Integers::Few(levels.map(|level| level.to_string()).collect())
    }

    /// The keywords as a field's `constraints` has them.
    pub fn keywords(&self) -> impl Iterator<Item = (&'static str, Json<'_>)> {
        let written = [
            ("minimum", &self.minimum),
            ("maximum", &self.maximum),
            ("exclusiveMinimum", &self.exclusive_minimum),
            ("exclusiveMaximum", &self.exclusive_maximum),
            ("multipleOf", &self.multiple_of),
        ];
        written.into_iter().filter_map(|(name, bound)| Some((name, Json::Number(python_number(bound.as_ref()?)))))
    }
}

/// Bounds on a length. A schema may write one larger than any machine integer.
#[derive(Clone, Default, PartialEq)]
pub struct Counts {
    pub least: Option<String>,
    pub most: Option<String>,
}

fn by_size(a: &str, b: &str) -> Ordering {
    (a.len(), a).cmp(&(b.len(), b))
}

impl Counts {
    pub fn narrow(&mut self, least: Option<&Json<'_>>, most: Option<&Json<'_>>) {
        let count = |keyword: Option<&Json<'_>>| {
            let digits = keyword?.as_number()?;
            Some(if is_written_as_integer(digits) {
                python_number(digits).into_owned()
            } else {
                rounded(digits, RoundingMode::Floor).to_string()
            })
        };
        self.least = self.least.take().into_iter().chain(count(least)).max_by(|a, b| by_size(a, b));
        self.most = self.most.take().into_iter().chain(count(most)).min_by(|a, b| by_size(a, b));
    }

    pub fn is_empty(&self) -> bool {
        self.least.as_ref().zip(self.most.as_ref()).is_some_and(|(least, most)| by_size(least, most).is_gt())
    }

    pub fn range(&self) -> std::ops::RangeInclusive<usize> {
        let size = |count: &String| count.parse().unwrap_or(usize::MAX);
        self.least.as_ref().map_or(0, size)..=self.most.as_ref().map_or(usize::MAX, size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::parse;

    fn with_range<T>(keywords: &[&str], test: impl FnOnce(&Range<'_>) -> T) -> T {
        let schemas: Vec<_> = keywords.iter().map(|text| parse::document(text, 100).ok().unwrap().value).collect();
        let mut range = Range::default();
        schemas.iter().for_each(|schema| assert!(range.narrow(|name| schema.get(name))));
        test(&range)
    }

    fn levels(keywords: &str) -> Option<String> {
        with_range(&[keywords], |range| match range.integers() {
            Integers::Few(levels) => Some(levels.join(" ")),
            Integers::Many => None,
        })
    }

    #[test]
    fn levels_come_from_exact_arithmetic() {
        for (keywords, expected) in [
            (r#"{"minimum": -1.5, "exclusiveMaximum": 2}"#, Some("-1 0 1")),
            (r#"{"minimum": -6, "maximum": 11, "multipleOf": 2.5}"#, Some("-5 0 5 10")),
            (
                r#"{"minimum": 0, "maximum": 2e20, "multipleOf": 1e20}"#,
                Some("0 100000000000000000000 200000000000000000000"),
            ),
            (r#"{"minimum": 0.2, "maximum": 0.8}"#, Some("")),
            (r#"{"minimum": 0, "maximum": 11}"#, None),
            (r#"{"minimum": 0}"#, None),
        ] {
            assert_eq!(levels(keywords).as_deref(), expected, "{keywords}");
        }
    }

    #[test]
    fn the_tightest_bounds_and_the_coarsest_step_count() {
        let schemas = [
            r#"{"minimum": 0, "maximum": 9, "multipleOf": 0.5}"#,
            r#"{"minimum": 1, "exclusiveMinimum": true, "multipleOf": 1}"#,
        ];
        let allowed = with_range(&schemas, |range| ["1", "1.5", "2", "9.0", "10"].map(|number| range.contains(number)));
        assert_eq!(allowed, [false, false, true, true, false]);
        assert!(with_range(&[r#"{"minimum": 1, "exclusiveMaximum": 1.0}"#], |range| range.is_empty()));
        assert!(!with_range(&[r#"{"minimum": 1, "maximum": 1.0}"#], |range| range.is_empty()));
    }
}
