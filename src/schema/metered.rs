//! Our values as the validator crate sees them. Every look at one is paid from the work budget,
//! which is what stops a validation that would take too long or recurse too deep.

use std::borrow::Cow;
use std::cell::Cell;

use jsonschema::json::{self as crate_json, JsonNumber, NodeIdentity};
use jsonschema::{JsonType, Validator};
use jsonschema_value::LazyInstance;
use serde_json::Value;

use crate::json::{Decimal, Json, Member, Object, is_written_as_integer};
use crate::{limits, work};

/// Steps charged, raised for a schema that does much work between two looks.
#[derive(Clone, Copy)]
pub struct Prices {
    pub look: u64,
    /// For building one error, which is mostly a price on memory.
    pub error: u64,
}

const BASE_PRICES: Prices = Prices { look: 1, error: 400 };

impl Default for Prices {
    fn default() -> Self {
        BASE_PRICES
    }
}

thread_local! {
    static PRICES: Cell<Prices> = const { Cell::new(BASE_PRICES) };
}

/// The value as an instance for a validator, at these prices from now on.
pub fn instance<'a>(value: &'a Json<'a>, prices: Prices) -> Node<'a> {
    PRICES.set(prices);
    Node(value)
}

pub fn is_valid(validator: &Validator<Metered>, value: &Json<'_>, prices: Prices) -> bool {
    validator.is_valid(instance(value, prices))
}

#[inline]
fn look() {
    work::spend(PRICES.get().look);
}

pub struct Metered;

impl crate_json::Json for Metered {
    type Node<'a> = Node<'a>;
    type PreparedKey = Box<str>;
    type StringBuffer = ();

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>((): &mut (), string: &str, use_node: impl FnOnce(Node<'_>) -> T) -> T {
        use_node(Node(&Json::from(string)))
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a>(pub &'a Json<'a>);

impl<'a> crate_json::Node<'a, Metered> for Node<'a> {
    type Object = Members<'a>;
    type Array = Items<'a>;
    type Number = Number<'a>;

    fn as_object(&self) -> Option<Members<'a>> {
        look();
        self.0.as_object().map(Members)
    }

    fn as_array(&self) -> Option<Items<'a>> {
        look();
        self.0.as_array().map(Items)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        look();
        self.0.as_str().inspect(|text| work::spend(text.len() as u64 / 16)).map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<Number<'a>> {
        look();
        self.0.as_number().inspect(|digits| work::scan(digits.len())).map(Number)
    }

    fn as_boolean(&self) -> Option<bool> {
        look();
        self.0.as_bool()
    }

    fn is_null(&self) -> bool {
        look();
        self.0.is_null()
    }

    fn json_type(&self) -> JsonType {
        look();
        match self.0 {
            Json::Null => JsonType::Null,
            Json::Bool(_) => JsonType::Boolean,
            Json::Number(_) => JsonType::Number,
            Json::String(_) => JsonType::String,
            Json::Array(_) => JsonType::Array,
            Json::Object(_) => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &Value) -> bool {
        look();
        match (self.0, expected) {
            (Json::Null, Value::Null) => true,
            (Json::Bool(a), Value::Bool(b)) => a == b,
            (Json::String(a), Value::String(b)) => a == b,
            (Json::Number(a), Value::Number(b)) => {
                work::scan(a.len() + 32);
                *self.0 == Json::Number(b.as_str().into())
            }
            (Json::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| Node(a).equals_value(b))
            }
            (Json::Object(a), Value::Object(b)) => {
                a.len() == b.len() && b.iter().all(|(name, b)| a.get(name).is_some_and(|a| Node(a).equals_value(b)))
            }
            _ => false,
        }
    }

    fn to_value(&self) -> Cow<'a, Value> {
        work::spend(4 * self.0.size() as u64);
        Cow::Owned(self.0.to_serde())
    }

    /// Errors would each copy their instance. We find it by the error's path instead, and keep only
    /// a short string, which may be a property's name and so have no path.
    fn lazy_value(&self) -> LazyInstance<'a> {
        work::spend(PRICES.get().error);
        let name = self.0.as_str().map(|text| &text[..text.floor_char_boundary(limits::MESSAGE_CHARS)]);
        LazyInstance::Ready(Cow::Owned(name.into()))
    }

    fn identity(&self) -> Option<NodeIdentity> {
        work::spend(4 * PRICES.get().look);
        Some(NodeIdentity::new(self.0.address()))
    }
}

pub struct Members<'a>(&'a Object<'a>);

impl<'a> crate_json::Object<'a, Metered> for Members<'a> {
    type Node = Node<'a>;
    type MemberName = &'a str;
    type MembersIter = Each<'a, Member<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &Box<str>) -> Option<Node<'a>> {
        look();
        self.0.get(key).map(Node)
    }

    fn members(&self) -> Self::MembersIter {
        Each(self.0.members().iter())
    }
}

/// The members or items of a container, each paid for as it is reached.
pub struct Each<'a, T>(std::slice::Iter<'a, T>);

impl<'a> Iterator for Each<'a, Member<'a>> {
    type Item = (&'a str, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (name, value) = self.0.next()?;
        work::spend(PRICES.get().look + name.len() as u64 / 16);
        Some((name, Node(value)))
    }
}

impl<'a> Iterator for Each<'a, Json<'a>> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        look();
        self.0.next().map(Node)
    }
}

pub struct Items<'a>(&'a [Json<'a>]);

impl<'a> crate_json::Array<'a, Metered> for Items<'a> {
    type Node = Node<'a>;
    type ElementsIter = Each<'a, Json<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        Each(self.0.iter())
    }

    fn is_unique(&self) -> bool {
        work::spend(self.0.iter().map(|item| 8 + item.size() as u64).sum());
        let mut seen = foldhash::HashSet::default();
        self.0.iter().all(|item| seen.insert(item))
    }
}

pub struct Number<'a>(&'a str);

impl JsonNumber for Number<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.0.parse().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.parse().ok()
    }

    fn as_f64(&self) -> Option<f64> {
        self.0.parse().ok().filter(|float: &f64| float.is_finite())
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.into()
    }

    /// What follows is big-number arithmetic, whose time grows with the square of the digits.
    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        let width = Decimal::new(self.0).width().max(self.0.len() as u64);
        work::spend(20 + width.saturating_mul(width) / 8);
        Cow::Owned(self.0.parse().unwrap_or_else(|_| 0.into()))
    }

    fn is_integer(&self) -> bool {
        is_written_as_integer(self.0) || Decimal::new(self.0).is_integer()
    }
}
