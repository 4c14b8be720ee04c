//! Checks the rules of `x-check` on a value. One that does not hold is a finding at each member that it reads.

use std::cmp::Ordering;

use bigdecimal::{Signed, ToPrimitive, Zero};
use indexmap::IndexSet;
use num_rational::BigRational;

use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::{limits, work};
use crate::reply::check::{Detail, Finding, Reason};
use crate::schema::plan::Walker;
use crate::schema::rules::{Expression, Function, Member, Operator, PREVIOUS, Rules, exact_number};

pub fn broken<'v>(rules: &Rules<'_>, walker: Walker<'_>, value: &'v Json<'v>) -> Vec<Finding> {
    let (mut findings, mut before) = (Vec::new(), foldhash::HashMap::default());
    if rules.is_empty() {
        return findings;
    }
    walker.visit(walker.root(), value, &Trail::new("output"), &mut |shape, part, trail| {
        for (index, pair) in part.as_array().unwrap_or_default().windows(2).enumerate() {
            if pair[1].as_object().is_some() {
                work::charge(10);
                before.insert(pair[1].address(), (&pair[0], trail.index(index)));
            }
        }
        let previous = before.remove(&part.address()).filter(|_| shape.property(PREVIOUS).is_none());
        for rule in rules.on(shape).filter(|_| part.as_object().is_some()) {
            let mut scope = Scope { own: (part, trail.clone()), previous: previous.clone(), read: Vec::new() };
            if scope.value_of(&rule.condition).truth() == Some(false) {
                for pointer in scope.read.iter().map(Trail::pointer).collect::<IndexSet<_>>() {
                    findings.push(Finding::new(pointer, Reason::BrokenRule, Detail::Message(rule.message.to_owned())));
                }
            }
        }
    });
    findings
}

#[derive(Clone)]
enum Value<'v> {
    /// Absent, null, or with no meaning, as after a division by zero.
    Unknown,
    Number(BigRational),
    Text(&'v str),
    Flag(bool),
    /// It can only be counted.
    Object,
    /// Each operator applies to it item by item.
    List(Vec<Self>),
}

struct Scope<'v> {
    own: (&'v Json<'v>, Trail<'v>),
    previous: Option<(&'v Json<'v>, Trail<'v>)>,
    /// The members that were read and have a value.
    read: Vec<Trail<'v>>,
}

impl<'v> Scope<'v> {
    fn value_of<'e>(&mut self, expression: &'e Expression<'e>) -> Value<'e>
    where
        'v: 'e,
    {
        work::charge(10);
        match expression {
            Expression::Number(number) => Value::Number(number.clone()),
            Expression::Text(text) => Value::Text(text),
            Expression::Flag(flag) => Value::Flag(*flag),
            Expression::Member(member) => self.member(member),
            Expression::Not(inner) => self.value_of(inner).each(&|value| value.truth().map(|flag| Value::Flag(!flag))),
            Expression::Binary(operator, sides) => {
                applied(*operator, self.value_of(&sides[0]), self.value_of(&sides[1]))
            }
            Expression::Call(function, arguments) => {
                let arguments = arguments.iter().map(|argument| self.value_of(argument)).collect();
                called(*function, arguments).unwrap_or(Value::Unknown)
            }
        }
    }

    fn member(&mut self, Member { names, .. }: &Member<'_>) -> Value<'v> {
        let ((mut value, mut trail), mut names) = match (&self.previous, &names[..]) {
            (Some(previous), [PREVIOUS, rest @ ..]) => (previous.clone(), rest),
            _ => (self.own.clone(), &names[..]),
        };
        // One that is read through a list is doubted at the list.
        while let (Some((name, rest)), Json::Object(_)) = (names.split_first(), value) {
            let Some((name, member)) = value.members().find(|(own, _)| own == name) else { return Value::Unknown };
            (value, trail, names) = (member, trail.name(name), rest);
        }
        if !value.is_null() {
            self.read.push(trail);
        }
        read(value, names)
    }
}

fn read<'v>(value: &'v Json<'v>, names: &[&str]) -> Value<'v> {
    work::charge(4);
    match (value, names) {
        (Json::Array(items), _) => Value::List(items.iter().map(|item| read(item, names)).collect()),
        (_, [name, rest @ ..]) => value.get(name).map_or(Value::Unknown, |member| read(member, rest)),
        (Json::Number(digits), []) => exact_number(digits).map_or(Value::Unknown, Value::Number),
        (Json::String(text), []) => Value::Text(text),
        (Json::Bool(flag), []) => Value::Flag(*flag),
        (Json::Object(_), []) => Value::Object,
        (Json::Null, []) => Value::Unknown,
    }
}

impl Value<'_> {
    /// A list is true unless one of its items is false.
    fn truth(&self) -> Option<bool> {
        match self {
            Self::Flag(flag) => Some(*flag),
            Self::List(items) => items.iter().filter_map(Self::truth).min(),
            _ => None,
        }
    }

    /// A decimal in a string is a number too.
    fn number(&self) -> Option<BigRational> {
        match self {
            Self::Number(number) => Some(number.clone()),
            Self::Text(text) => exact_number(text.trim()),
            _ => None,
        }
    }

    fn each(self, change: &dyn Fn(Self) -> Option<Self>) -> Self {
        match self {
            Self::List(items) => Self::List(items.into_iter().map(|item| item.each(change)).collect()),
            single => change(single).unwrap_or(Self::Unknown),
        }
    }

    /// Its items at any depth, without the nulls.
    fn add_items(self, all: &mut Vec<Self>) {
        match self {
            Self::List(items) => items.into_iter().for_each(|item| item.add_items(all)),
            Self::Unknown => {}
            single => all.push(single),
        }
    }
}

fn applied<'v>(operator: Operator, left: Value<'v>, right: Value<'v>) -> Value<'v> {
    work::charge(10);
    match (left, right) {
        (Value::List(lefts), Value::List(rights)) if lefts.len() == rights.len() => {
            Value::List(lefts.into_iter().zip(rights).map(|(left, right)| applied(operator, left, right)).collect())
        }
        (Value::List(_), Value::List(_)) => Value::Unknown,
        (list @ Value::List(_), right) => list.each(&|left| on_singles(operator, &left, &right)),
        (left, right) => right.each(&|right| on_singles(operator, &left, &right)),
    }
}

fn on_singles<'v>(operator: Operator, left: &Value<'v>, right: &Value<'v>) -> Option<Value<'v>> {
    let holds = |test: fn(Ordering) -> bool| compared(left, right).map(|order| Value::Flag(test(order)));
    let numbers = || left.number().zip(right.number());
    match operator {
        Operator::Or | Operator::And => {
            // One side may decide, and the other is then not needed.
            let (deciding, sides) = (operator == Operator::Or, [left.truth(), right.truth()]);
            if sides.contains(&Some(deciding)) {
                Some(Value::Flag(deciding))
            } else {
                sides[0].and(sides[1]).map(Value::Flag)
            }
        }
        Operator::Equal => holds(Ordering::is_eq),
        Operator::NotEqual => holds(Ordering::is_ne),
        Operator::Less => holds(Ordering::is_lt),
        Operator::LessOrEqual => holds(Ordering::is_le),
        Operator::Greater => holds(Ordering::is_gt),
        Operator::GreaterOrEqual => holds(Ordering::is_ge),
        Operator::Add => numbers().and_then(|(left, right)| result(left + right)),
        Operator::Subtract => numbers().and_then(|(left, right)| result(left - right)),
        Operator::Multiply => numbers().and_then(|(left, right)| result(left * right)),
        Operator::Divide => {
            numbers().filter(|(_, right)| !right.is_zero()).and_then(|(left, right)| result(left / right))
        }
    }
}

/// None for one that has grown too long to count with.
fn result(number: BigRational) -> Option<Value<'static>> {
    let bits = number.numer().bits() + number.denom().bits();
    work::charge(40 + bits * bits / 256);
    (bits <= limits::RULE_NUMBER_BITS).then_some(Value::Number(number))
}

fn compared(left: &Value<'_>, right: &Value<'_>) -> Option<Ordering> {
    work::charge(20);
    if let Some((left, right)) = left.number().zip(right.number()) {
        return Some(left.cmp(&right));
    }
    match (left, right) {
        (Value::Flag(left), Value::Flag(right)) => Some(left.cmp(right)),
        (Value::Text(left), Value::Text(right)) => {
            work::scan(left.len().min(right.len()));
            // Dates are in order as text. Two instants may be in different zones.
            let instants = left.parse::<jiff::Timestamp>().ok().zip(right.parse::<jiff::Timestamp>().ok());
            Some(instants.map_or_else(|| left.cmp(right), |(left, right)| left.cmp(&right)))
        }
        _ => None,
    }
}

fn called<'v>(function: Function, mut arguments: Vec<Value<'v>>) -> Option<Value<'v>> {
    if arguments.iter().any(|argument| matches!(argument, Value::Unknown)) {
        return None;
    }
    match function {
        Function::Abs => return Some(arguments.pop()?.each(&|value| result(value.number()?.abs()))),
        Function::Round => {
            let places = arguments.get(1).map_or(Some(0), |places| places.number()?.to_i8())?;
            let unit = BigRational::from_integer(10.into()).pow(places.into());
            // Half a cent goes away from zero, as a till rounds it.
            return Some(arguments.swap_remove(0).each(&|value| result((value.number()? * &unit).round() / &unit)));
        }
        _ => {}
    }
    let mut items = Vec::new();
    arguments.into_iter().for_each(|argument| argument.add_items(&mut items));
    match function {
        Function::Count => result(BigRational::from_integer(items.len().into())),
        Function::Sum => {
            items.iter().try_fold(Value::Number(BigRational::zero()), |sum, item| on_singles(Operator::Add, &sum, item))
        }
        _ => {
            let (wanted, first) =
                (if function == Function::Min { Ordering::Less } else { Ordering::Greater }, items.pop()?);
            items
                .into_iter()
                .try_fold(first, |best, item| Some(if compared(&item, &best)? == wanted { item } else { best }))
        }
    }
}
