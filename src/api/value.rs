//! A read-only view of a JSON value.

use std::fmt;
use std::slice::Iter;

use crate::base::json::{Json, Member};
use crate::reply::stream::Growing;

/// A JSON value, with its keys in order and its numbers as they were written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value<'v> {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// Every digit, in JSON's syntax.
    Number(&'v str),
    /// The decoded text.
    String(&'v str),
    /// The items.
    Array(Items<'v>),
    /// The members. No name repeats.
    Object(Members<'v>),
}

/// The items of an array.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Items<'v>(Entries<Iter<'v, Json<'v>>, Iter<'v, Growing>>);

/// The names and values of an object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Members<'v>(Entries<Iter<'v, Member<'v>>, indexmap::map::Iter<'v, String, Growing>>);

#[derive(Clone, Debug)]
enum Entries<W, G> {
    Whole(W),
    Growing(G),
}

impl<'v> Value<'v> {
    #[inline]
    pub(crate) fn of(value: &'v Json<'v>) -> Self {
        match value {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(digits) => Self::Number(digits),
            Json::String(text) => Self::String(text),
            Json::Array(items) => Self::Array(Items(Entries::Whole(items.iter()))),
            Json::Object(object) => Self::Object(Members(Entries::Whole(object.members().iter()))),
        }
    }

    pub(crate) fn of_growing(value: &'v Growing) -> Self {
        match value {
            Growing::Whole(value) => Self::of(value),
            Growing::String(text) => Self::String(text),
            Growing::Array(items) => Self::Array(Items(Entries::Growing(items.iter()))),
            Growing::Object(members) => Self::Object(Members(Entries::Growing(members.iter()))),
        }
    }
}

/// As JSON text, without white space.
impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self.clone() {
            Self::Null => formatter.write_str("null"),
            Self::Bool(flag) => write!(formatter, "{flag}"),
            Self::Number(digits) => formatter.write_str(digits),
            Self::String(text) => write!(formatter, "{}", Json::from(text)),
            Self::Array(items) => {
                formatter.write_str("[")?;
                items.enumerate().try_for_each(|(index, item)| write!(formatter, "{}{item}", comma(index)))?;
                formatter.write_str("]")
            }
            Self::Object(members) => {
                formatter.write_str("{")?;
                for (index, (name, member)) in members.enumerate() {
                    write!(formatter, "{}{}:{member}", comma(index), Json::from(name))?;
                }
                formatter.write_str("}")
            }
        }
    }
}

impl<'v> Iterator for Items<'v> {
    type Item = Value<'v>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.0 {
            Entries::Whole(items) => items.next().map(Value::of),
            Entries::Growing(items) => items.next().map(Value::of_growing),
        }
    }
}

impl<'v> Iterator for Members<'v> {
    type Item = (&'v str, Value<'v>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.0 {
            Entries::Whole(members) => members.next().map(|(name, value)| (name.as_ref(), Value::of(value))),
            Entries::Growing(members) => members.next().map(|(name, value)| (name.as_str(), Value::of_growing(value))),
        }
    }
}
