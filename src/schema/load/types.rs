//! Sets of JSON types.

use std::ops::{BitAnd, BitOr};

use crate::base::json::{Decimal, Json, is_written_as_integer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Types(u8);

const NAMED: [(&str, Types); 7] = [
    ("object", Types::OBJECT),
    ("array", Types::ARRAY),
    ("string", Types::STRING),
    ("number", Types::NUMBER),
    ("integer", Types::INTEGER),
    ("boolean", Types::BOOLEAN),
    ("null", Types::NULL),
];

impl Types {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const OBJECT: Self = Self(4);
    pub const ARRAY: Self = Self(8);
    pub const STRING: Self = Self(16);
    pub const INTEGER: Self = Self(32);
    const FRACTION: Self = Self(64);
    pub const NUMBER: Self = Self(32 | 64);
    pub const ANY: Self = Self(127);

    pub fn named(name: &str) -> Option<Self> {
        NAMED.iter().find(|(known, _)| *known == name).map(|(_, types)| *types)
    }

    /// Each type that the `type` keyword lists, in its order.
    pub fn listed<'k>(keyword: &'k Json<'_>) -> impl Iterator<Item = Self> + 'k {
        let names = keyword.as_array().unwrap_or(std::slice::from_ref(keyword));
        names.iter().filter_map(|name| Self::named(name.as_str()?))
    }

    /// What the `type` keyword allows; anything, if there is none.
    pub fn declared(keyword: Option<&Json<'_>>) -> Self {
        keyword.map_or(Self::ANY, |keyword| Self::listed(keyword).fold(Self::NONE, Self::bitor))
    }

    pub fn of(value: &Json<'_>) -> Self {
        match value {
            Json::Null => Self::NULL,
            Json::Bool(_) => Self::BOOLEAN,
            Json::Number(digits) if is_written_as_integer(digits) || Decimal::new(digits).is_integer() => Self::INTEGER,
            Json::Number(_) => Self::FRACTION,
            Json::String(_) => Self::STRING,
            Json::Array(_) => Self::ARRAY,
            Json::Object(_) => Self::OBJECT,
        }
    }

    /// The name of the set, if it is a single type.
    pub fn name(self) -> Option<&'static str> {
        let named = if self == Self::FRACTION { Self::NUMBER } else { self };
        NAMED.iter().find(|(_, types)| *types == named).map(|(name, _)| *name)
    }

    /// The single types in the set, with integer counted under number when both are there.
    pub fn split(self) -> impl Iterator<Item = Self> {
        let singles = NAMED.into_iter().map(|(_, single)| single);
        singles.filter(move |&single| {
            self & single == single && !(single == Self::INTEGER && self.overlaps(Self::FRACTION))
        })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub fn without_null(self) -> Self {
        Self(self.0 & !Self::NULL.0)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
