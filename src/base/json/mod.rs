//! A JSON value that borrows from its text and keeps key order and the digits of numbers.

mod number;
mod special;
mod write;

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

pub use number::{
    Decimal, compare_numbers, is_in_float_range, is_multiple, is_number, is_plain_number, is_written_as_integer,
    number_length, python_number,
};
pub use special::{BLOCK, first_special, special_bits};
pub use write::{ObjectWriter, Style, write_list, write_string};

use crate::base::work;

/// Equality is JSON Schema's: `1` equals `1.0`, and key order does not count. To compare, hash, copy
/// or measure a value is paid from the work budget.
// With a one-byte tag, a value is moved in pieces that straddle words, which stalls the parser.
#[repr(u64)]
#[derive(Debug, Default)]
pub enum Json<'a> {
    #[default]
    Null,
    Bool(bool),
    /// Always a valid JSON number.
    Number(Cow<'a, str>),
    String(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    Object(Object<'a>),
}

pub type Member<'a> = (Cow<'a, str>, Json<'a>);

/// Members in written order, with no repeated name.
#[derive(Clone, Debug, Default)]
pub struct Object<'a> {
    members: Box<[Member<'a>]>,
    /// Positions in order of name. Empty in an object small enough to search from end to end.
    by_name: Box<[usize]>,
}

const UNINDEXED_MEMBERS: usize = 16;

impl<'a> Object<'a> {
    pub fn new(members: Vec<Member<'a>>) -> Self {
        Self::reporting_repeats(members, |_| {})
    }

    /// A repeated name keeps its first position and its last value.
    pub fn reporting_repeats(members: Vec<Member<'a>>, mut repeated: impl FnMut(&str)) -> Self {
        let name = |position: usize| &members[position].0;
        let mut by_name = Vec::new();
        let repeats = if members.len() <= UNINDEXED_MEMBERS {
            (1..members.len()).any(|later| (0..later).any(|earlier| name(earlier) == name(later)))
        } else {
            by_name.extend(0..members.len());
            by_name.sort_unstable_by_key(|&position| name(position));
            by_name.windows(2).any(|pair| name(pair[0]) == name(pair[1]))
        };
        if !repeats {
            return Self { members: members.into(), by_name: by_name.into() };
        }
        let mut unique = indexmap::IndexMap::with_capacity(members.len());
        for (name, value) in members {
            if unique.contains_key(&name) {
                repeated(&name);
            }
            unique.insert(name, value);
        }
        Self::new(unique.into_iter().collect())
    }

    /// Inlined, so that a literal name is compared without a call.
    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<&Json<'a>> {
        if self.by_name.is_empty() {
            return self.members.iter().find(|(key, _)| key == name).map(|(_, value)| value);
        }
        self.search(name)
    }

    fn search(&self, name: &str) -> Option<&Json<'a>> {
        self.position(name).map(|position| &self.members[position].1)
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        if self.by_name.is_empty() {
            return self.members.iter().position(|(key, _)| key == name);
        }
        let found = self.by_name.binary_search_by_key(&name, |&at| &self.members[at].0);
        found.ok().map(|at| self.by_name[at])
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn members(&self) -> &[Member<'a>] {
        &self.members
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json<'a>)> {
        self.members.iter().map(|(name, value)| (name.as_ref(), value))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(name, _)| name)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = (&str, &mut Json<'a>)> {
        self.members.iter_mut().map(|(name, value)| (&**name, value))
    }

    pub fn push(&mut self, name: Cow<'a, str>, value: Json<'a>) {
        work::charge(10 + 8 * self.len() as u64);
        let mut members = std::mem::take(self).into_members();
        members.push((name, value));
        *self = Self::new(members);
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn into_members(self) -> Vec<Member<'a>> {
        self.members.into()
    }
}

impl<'a> Json<'a> {
    pub fn object(members: impl IntoIterator<Item = (&'a str, Json<'a>)>) -> Self {
        let members = members.into_iter().map(|(name, value)| (name.into(), value));
        Self::Object(Object::new(members.collect()))
    }

    pub fn integer(value: impl ToString) -> Self {
        Self::Number(value.to_string().into())
    }

    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<&Self> {
        self.as_object()?.get(name)
    }

    /// The value at an RFC 6901 pointer.
    pub fn at(&self, pointer: &str) -> Option<&Self> {
        pointer.split('/').skip(1).try_fold(self, |value, step| match value {
            Self::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ if step.contains('~') => value.get(&unescape_pointer_step(step)),
            _ => value.get(step),
        })
    }

    pub fn at_mut(&mut self, pointer: &str) -> Option<&mut Self> {
        pointer.split('/').skip(1).try_fold(self, |value, step| match value {
            Self::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            Self::Object(object) => {
                work::charge(object.len() as u64);
                let name = unescape_pointer_step(step);
                object.values_mut().find(|(found, _)| *found == name).map(|(_, member)| member)
            }
            _ => None,
        })
    }

    /// The member `name`, if it is a string.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// The items of the member `name`; none if it is not an array.
    pub fn list(&self, name: &str) -> &[Self] {
        self.get(name).and_then(Self::as_array).unwrap_or_default()
    }

    pub fn as_object(&self) -> Option<&Object<'a>> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<&str> {
        if let Self::Number(digits) = self { Some(digits) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_))
    }

    /// An object's members; none for another value.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.as_object().map(Object::members).unwrap_or_default().iter().map(|(name, value)| (name.as_ref(), value))
    }

    /// The values directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let members = self.as_object().map(Object::members).unwrap_or_default();
        self.as_array().unwrap_or_default().iter().chain(members.iter().map(|(_, value)| value))
    }

    /// Roughly the length of this value as text.
    pub fn size(&self) -> usize {
        work::charge(1);
        match self {
            Self::Null | Self::Bool(_) => 5,
            Self::Number(text) | Self::String(text) => text.len() + 3,
            Self::Array(items) => 2 + items.iter().map(Self::size).sum::<usize>(),
            Self::Object(object) => 2 + object.iter().map(|(name, value)| name.len() + value.size()).sum::<usize>(),
        }
    }

    /// With the members of `other` in place of its own. Where both have an object, those are merged in turn.
    pub fn merged_with(self, other: &Self) -> Self {
        let (Self::Object(own), Self::Object(others)) = (self, other) else { return other.clone() };
        let mut members: indexmap::IndexMap<_, _> = own.into_members().into_iter().collect();
        for (name, member) in others.members() {
            let known = members.entry(name.clone()).or_default();
            *known = std::mem::take(known).merged_with(member);
        }
        Self::Object(Object::new(members.into_iter().collect()))
    }

    /// The values in it, itself included.
    pub fn count(&self) -> usize {
        work::charge(1);
        1 + self.children().map(Self::count).sum::<usize>()
    }

    /// The same, without containers and nulls.
    #[cfg(feature = "cli")]
    pub fn count_scalars(&self) -> usize {
        usize::from(!self.is_container() && !self.is_null()) + self.children().map(Self::count_scalars).sum::<usize>()
    }

    /// Tells apart two values that are equal but stand in different places.
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// What this value is, for a message: "an array".
    pub fn described(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::Array(_) => "an array",
            Self::Object(_) => "an object",
        }
    }

    pub fn into_owned(self) -> Json<'static> {
        let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => Json::Bool(flag),
            Self::Number(digits) => Json::Number(own(digits)),
            Self::String(text) => Json::String(own(text)),
            Self::Array(items) => Json::Array(items.into_iter().map(Self::into_owned).collect()),
            Self::Object(Object { members, by_name }) => {
                let members = members.into_iter().map(|(name, value)| (own(name), value.into_owned()));
                Json::Object(Object { members: members.collect(), by_name })
            }
        }
    }

    /// A number that is not [plain](is_plain_number) becomes the largest count.
    pub fn to_serde(&self) -> serde_json::Value {
        use serde_json::Value;
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Number(digits) if is_plain_number(digits) => digits.parse().map_or(Value::Null, Value::Number),
            Self::Number(_) => u64::MAX.into(),
            Self::String(text) => Value::String(text.to_string()),
            Self::Array(items) => items.iter().map(Self::to_serde).collect(),
            Self::Object(object) => object.iter().map(|(name, value)| (name, value.to_serde())).collect(),
        }
    }

    pub fn from_serde(value: &'a serde_json::Value) -> Self {
        use serde_json::Value;
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::Number(number.to_string().into()),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => Self::Array(items.iter().map(Self::from_serde).collect()),
            Value::Object(map) => {
                Self::object(map.iter().map(|(name, value)| (name.as_str(), Self::from_serde(value))))
            }
        }
    }
}

pub fn escape_pointer_step(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

pub fn unescape_pointer_step(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

impl<'a> From<&'a str> for Json<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text.into())
    }
}

impl Json<'_> {
    /// Pays for a look at this value, apart from those inside it.
    #[inline]
    fn pay_for_look(&self) {
        let steps = match self {
            Self::Number(text) | Self::String(text) => text.len() / 32,
            Self::Object(object) => object.names().map(|name| 1 + name.len() / 32).sum(),
            _ => 0,
        };
        work::charge(1 + steps as u64);
    }
}

impl Clone for Json<'_> {
    fn clone(&self) -> Self {
        // Mostly a price on memory.
        work::charge(8);
        self.pay_for_look();
        match self {
            Self::Null => Self::Null,
            Self::Bool(flag) => Self::Bool(*flag),
            Self::Number(digits) => Self::Number(copy(digits)),
            Self::String(text) => Self::String(copy(text)),
            Self::Array(items) => Self::Array(items.clone()),
            Self::Object(Object { members, by_name }) => Self::Object(Object {
                members: members.iter().map(|(name, value)| (copy(name), value.clone())).collect(),
                by_name: by_name.clone(),
            }),
        }
    }
}

fn copy<'a>(text: &Cow<'a, str>) -> Cow<'a, str> {
    if let Cow::Owned(text) = text {
        work::charge(4 + text.len() as u64 / 2);
    }
    text.clone()
}

impl PartialEq for Json<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.pay_for_look();
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => compare_numbers(a, b).is_eq(),
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => {
                a.len() == b.len() && a.iter().all(|(name, value)| b.get(name) == Some(value))
            }
            _ => false,
        }
    }
}

impl Eq for Json<'_> {}

impl Hash for Json<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.pay_for_look();
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Null => {}
            Self::Bool(flag) => flag.hash(state),
            Self::Number(digits) => Decimal::new(digits).hash(state),
            Self::String(text) => text.hash(state),
            Self::Array(items) => items.hash(state),
            Self::Object(object) => {
                let mut members: Vec<_> = object.iter().collect();
                members.sort_unstable_by_key(|(name, _)| *name);
                members.hash(state);
            }
        }
    }
}
