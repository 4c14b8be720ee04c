//! A read-only view of a JSON value.

use std::slice::Iter;

use crate::json::{Json, Member};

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
pub struct Items<'v>(Iter<'v, Json<'v>>);

/// The names and values of an object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Members<'v>(Iter<'v, Member<'v>>);

impl<'v> Value<'v> {
    #[inline]
    pub(crate) fn of(value: &'v Json<'v>) -> Self {
        match value {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(digits) => Self::Number(digits),
            Json::String(text) => Self::String(text),
            Json::Array(items) => Self::Array(Items(items.iter())),
            Json::Object(object) => Self::Object(Members(object.members().iter())),
        }
    }
}

impl<'v> Iterator for Items<'v> {
    type Item = Value<'v>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Value::of)
    }
}

impl<'v> Iterator for Members<'v> {
    type Item = (&'v str, Value<'v>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(name, value)| (name.as_ref(), Value::of(value)))
    }
}
