//! Our values as the validator crate sees them. Every look at one is paid from the work budget.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use std::sync::Arc;

use jsonschema::json::{self as crate_json, JsonNumber, NodeIdentity};
use jsonschema::{Draft, JsonType, Validator};
use jsonschema_value::LazyInstance;
use serde_json::Value;

use super::Pattern;
use crate::base::json::{Decimal, Json, Member, Object, is_plain_number, is_written_as_integer};
use crate::base::limits;
use crate::base::work::{self, charge};

/// What a schema makes the crate do that no look shows, priced into the looks.
#[derive(Clone, Default)]
pub struct Prices {
    rates: Rates,
    /// The crate matches these against names itself.
    name_patterns: Option<Arc<[Arc<Pattern>]>>,
}

/// Steps beyond the usual.
#[derive(Clone, Copy, Default)]
struct Rates {
    look: u64,
    /// For 16 bytes of a string.
    text: u64,
    /// For what an error copies from the schema, which is a price on memory.
    error: u64,
    has_name_patterns: bool,
}

const ERROR_STEPS: u64 = 400;

impl Prices {
    /// Raises the prices to what one keyword can cost.
    pub fn allow_for(&mut self, keyword: &str, value: &Json<'_>, draft: Draft) {
        let Rates { text, error, .. } = &mut self.rates;
        match (keyword, value.as_str()) {
            ("format", Some(format)) if format.starts_with("idn-") => *text = 128.max(*text),
            ("format", _) => *text = 8.max(*text),
            ("contentEncoding" | "contentMediaType", _) if draft <= Draft::Draft7 => *text = 128.max(*text),
            ("not", _) => *error = (4 * value.size() as u64).max(*error),
            ("required" | "dependencies" | "dependentRequired", _) => {
                let names = value.children().flat_map(|child| child.children().chain([child]));
                *error = names.filter_map(Json::as_str).map(|name| 4 * name.len() as u64).fold(*error, u64::max);
            }
            _ => {}
        }
    }

    pub fn allow_for_path(&mut self, bytes: usize) {
        self.rates.error = self.rates.error.max(bytes as u64 / 2);
    }

    pub fn with(self, look: u64, name_patterns: Vec<Arc<Pattern>>) -> Self {
        let has_name_patterns = !name_patterns.is_empty();
        let name_patterns = has_name_patterns.then(|| name_patterns.into());
        Self { rates: Rates { look, has_name_patterns, ..self.rates }, name_patterns }
    }

    pub fn with_dearer_errors(&self, steps: u64) -> Self {
        Self { rates: Rates { error: self.rates.error + steps, ..self.rates }, ..self.clone() }
    }
}

thread_local! {
    static RATES: Cell<Rates> = const { Cell::new(Rates { look: 0, text: 0, error: 0, has_name_patterns: false }) };
    static NAME_PATTERNS: RefCell<Option<Arc<[Arc<Pattern>]>>> = const { RefCell::new(None) };
}

/// Hands the value to a call of the crate, at these prices.
pub fn run<'a, T>(value: &'a Json<'a>, prices: &Prices, call: impl FnOnce(Node<'a>) -> T) -> T {
    // A format that we check for the crate is a call inside its call.
    let enclosing = (RATES.replace(prices.rates), NAME_PATTERNS.replace(prices.name_patterns.clone()));
    let outcome = call(Node(value));
    RATES.set(enclosing.0);
    NAME_PATTERNS.set(enclosing.1);
    outcome
}

pub fn is_valid(validator: &Validator<Metered>, value: &Json<'_>, prices: &Prices) -> bool {
    run(value, prices, |instance| validator.is_valid(instance))
}

#[inline]
pub fn look() {
    charge(1 + RATES.get().look);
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
    type Object = MeteredMembers<'a>;
    type Array = MeteredItems<'a>;
    type Number = Number<'a>;

    fn as_object(&self) -> Option<MeteredMembers<'a>> {
        look();
        self.0.as_object().map(MeteredMembers)
    }

    fn as_array(&self) -> Option<MeteredItems<'a>> {
        look();
        self.0.as_array().map(MeteredItems)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        look();
        self.0.as_str().inspect(|text| charge(text.len() as u64 * (1 + RATES.get().text) / 16)).map(Cow::Borrowed)
    }

    fn string_length(&self) -> Option<u64> {
        look();
        self.0.as_str().inspect(|text| charge(text.len() as u64 / 64)).map(|text| text.chars().count() as u64)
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
            (Json::String(a), Value::String(b)) => {
                charge(a.len().min(b.len()) as u64 / 64);
                a == b
            }
            (Json::Number(a), Value::Number(b)) => Number(a).as_f64() == b.as_f64(),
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
        charge(4 * self.0.size() as u64);
        Cow::Owned(self.0.to_serde())
    }

    /// Errors would each copy their instance. We find it by the error's path instead, and keep only
    /// a short string, which may be a property's name and so have no path.
    fn lazy_value(&self) -> LazyInstance<'a> {
        charge(ERROR_STEPS + RATES.get().error);
        let name = self.0.as_str().map(|text| &text[..text.floor_char_boundary(limits::MESSAGE_CHARS)]);
        LazyInstance::Ready(Cow::Owned(name.into()))
    }

    fn identity(&self) -> Option<NodeIdentity> {
        charge(4 + 4 * RATES.get().look);
        Some(NodeIdentity::new(self.0.address()))
    }
}

pub struct MeteredMembers<'a>(&'a Object<'a>);

impl<'a> crate_json::Object<'a, Metered> for MeteredMembers<'a> {
    type Node = Node<'a>;
    type MemberName = &'a str;
    type MembersIter = Each<'a, Member<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &Box<str>) -> Option<Node<'a>> {
        charge(1 + RATES.get().look + (key.len() / 32 + self.0.len().min(64) / 8) as u64);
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

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (name, value) = self.0.next()?;
        let rates = RATES.get();
        if rates.has_name_patterns {
            pay_for_patterns(name);
        }
        charge(1 + rates.look + name.len() as u64 / 16);
        Some((name, Node(value)))
    }
}

#[cold]
fn pay_for_patterns(name: &str) {
    NAME_PATTERNS.with_borrow(|all| all.iter().flat_map(|all| all.iter()).for_each(|one| one.pay_for(name)));
}

impl<'a> Iterator for Each<'a, Json<'a>> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        look();
        self.0.next().map(Node)
    }
}

pub struct MeteredItems<'a>(&'a [Json<'a>]);

impl<'a> crate_json::Array<'a, Metered> for MeteredItems<'a> {
    type Node = Node<'a>;
    type ElementsIter = Each<'a, Json<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        Each(self.0.iter())
    }

    fn is_unique(&self) -> bool {
        charge(8 * self.0.len() as u64);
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

    /// The crate only compares this with plain numbers, and no other number equals one of those.
    fn as_f64(&self) -> Option<f64> {
        if is_plain_number(self.0) { self.0.parse().ok() } else { Some(f64::NAN) }
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.into()
    }

    /// If another crate in the build asks for it, what follows is arithmetic on big numbers.
    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        let width = Decimal::new(self.0).width().max(self.0.len() as u64);
        charge(20 + width.saturating_mul(width) / 8);
        Cow::Owned(self.0.parse().unwrap_or_else(|_| 0.into()))
    }

    fn is_integer(&self) -> bool {
        is_written_as_integer(self.0) || Decimal::new(self.0).is_integer()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prices_hold_after_a_call_inside_a_call() {
        let dear = Prices::default().with(99, Vec::new());
        let look_after_inner_call = |_| {
            run(&Json::Null, &Prices::default(), |_| {});
            look();
            work::spent()
        };
        assert_eq!(work::in_full(|| run(&Json::Null, &dear, look_after_inner_call)).unwrap(), 100);
    }
}
