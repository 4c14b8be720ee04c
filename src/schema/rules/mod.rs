//! `x-check`: what should hold among an object's members. A rule only raises a doubt, and no model ever sees it.

mod members;
mod parse;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use num_rational::BigRational;

use crate::base::json::{Json, Object};
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, Problem, Problems};
use crate::base::work;
use crate::schema::load::keywords::{self, CHECK};
use crate::schema::load::{Document, Types};
use crate::schema::plan::{Plan, Shape};
pub use parse::exact_number;

/// In a list's item, the item before it. A member of this name comes first.
pub const PREVIOUS: &str = "previous";

pub struct Rule<'a> {
    pub condition: Expression<'a>,
    /// The caller's own words, or else the rule as it is written.
    pub message: &'a str,
    loc: Path,
}

#[derive(Debug, PartialEq)]
pub enum Expression<'a> {
    Number(BigRational),
    Text(&'a str),
    Flag(bool),
    Member(Member<'a>),
    Not(Box<Self>),
    Binary(Operator, Box<[Self; 2]>),
    Call(Function, Vec<Self>),
}

#[derive(Debug, PartialEq)]
pub struct Member<'a> {
    /// Never empty.
    pub names: Vec<&'a str>,
    /// In characters, from 1.
    column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Function {
    Sum,
    Count,
    Min,
    Max,
    Abs,
    Round,
}

/// All the rules of a schema, by the address of the `x-check` that lists them.
#[derive(Default)]
pub struct Rules<'a>(HashMap<usize, Vec<Rule<'a>>>);

fn invalid(loc: impl Into<Path>, msg: impl Into<String>) -> Problem {
    Problem::new(loc, Code::InvalidRule, msg)
}

impl<'a> Rules<'a> {
    /// Fails for a rule that could never be checked.
    pub fn of(document: &Document<'a>, plan: Result<&Plan<'a>, &[Problem]>) -> Result<Self, Vec<Problem>> {
        let (mut written, mut problems) = (IndexMap::new(), Problems::default());
        keywords::walk(document.root, &document.trail, document.draft, &mut |schema, trail| {
            if let Some(listed) = schema.get(CHECK) {
                let trail = trail.name(CHECK);
                written.insert(listed.address(), (schema, read_all(listed, &trail, &mut problems), Path::from(&trail)));
            }
        });
        if written.is_empty() {
            return Ok(Self::default());
        }
        let plan = plan.map_err(<[Problem]>::to_vec)?;
        let mut holders = HashMap::default();
        let mut items = HashSet::default();
        find_holders(plan, &plan.root, &mut holders, &mut items);
        for (address, (schema, rules, loc)) in &written {
            match holders.get(address) {
                Some(objects) => {
                    let is_item = objects.iter().any(|object| items.contains(&std::ptr::from_ref(*object)));
                    let faults =
                        rules.iter().filter_map(|rule| Some((rule, members::fault(rule, plan, objects, is_item)?)));
                    problems.extend(faults.map(|(rule, msg)| invalid(rule.loc.clone(), msg)));
                }
                None if is_unused_definition(schema, loc) => {}
                None => problems.push(invalid(
                    loc.clone(),
                    "x-check belongs on an object that lists its properties, and not under \"if\", \"then\" or \
                        \"not\". For a list, put it on the item or on the object around it.",
                )),
            }
        }
        problems.into_result()?;
        Ok(Self(written.into_iter().map(|(address, (_, rules, _))| (address, rules)).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A copy of their schema, or of a part of it.
    pub fn left_out_of(&self, schema: &Json<'a>) -> Json<'a> {
        work::charge(4);
        match schema {
            Json::Array(items) => Json::Array(items.iter().map(|item| self.left_out_of(item)).collect()),
            Json::Object(members) => {
                let kept = members.members().iter().filter(|(_, member)| !self.0.contains_key(&member.address()));
                Json::Object(Object::new(kept.map(|(name, member)| (name.clone(), self.left_out_of(member))).collect()))
            }
            scalar => scalar.clone(),
        }
    }

    pub fn on<'r>(&'r self, shape: &'r Shape<'_>) -> impl Iterator<Item = &'r Rule<'a>> {
        let listed = shape.as_object().into_iter().flat_map(|object| &object.checks);
        listed.filter_map(|listed| self.0.get(&listed.address())).flatten()
    }
}

fn read_all<'a>(listed: &'a Json<'a>, trail: &Trail<'a>, problems: &mut Problems) -> Vec<Rule<'a>> {
    let mut rules = Vec::new();
    for (index, entry) in listed.as_array().unwrap_or(std::slice::from_ref(listed)).iter().enumerate() {
        let loc = Path::from(&if listed.as_array().is_some() { trail.index(index) } else { trail.clone() });
        let is_known =
            |(name, member): (&str, &Json<'_>)| matches!(name, "rule" | "message") && member.as_str().is_some();
        let Some(text) = entry.as_str().or(entry.text("rule")).filter(|_| entry.members().all(is_known)) else {
            problems
                .push(invalid(loc, "A rule is a text such as \"due >= issued\", or {\"rule\": …, \"message\": …}."));
            continue;
        };
        match parse::condition(text) {
            Ok(condition) => rules.push(Rule { condition, message: entry.text("message").unwrap_or(text), loc }),
            Err(msg) => problems.push(invalid(loc, msg)),
        }
    }
    rules
}

/// The objects of each `x-check`, and the shapes that a list's item may have.
fn find_holders<'p, 'a>(
    plan: &'p Plan<'a>,
    shape: &'p Shape<'a>,
    holders: &mut HashMap<usize, Vec<&'p Shape<'a>>>,
    items: &mut HashSet<*const Shape<'a>>,
) {
    work::charge(2);
    for listed in shape.as_object().into_iter().flat_map(|object| &object.checks) {
        holders.entry(listed.address()).or_default().push(shape);
    }
    for child in shape.children() {
        if shape.as_array().is_some() {
            items.extend(plan.target(child).variants().iter().map(|variant| std::ptr::from_ref(plan.target(variant))));
        }
        find_holders(plan, child, holders, items);
    }
}

fn is_unused_definition(schema: &Json<'_>, loc: &Path) -> bool {
    let is_object = schema.get("type").is_none_or(|types| Types::listed(types).any(|listed| listed == Types::OBJECT));
    let is_conditional = loc.names().any(|name| matches!(name, "if" | "then" | "else" | "not"));
    is_object
        && schema.get("properties").is_some()
        && !is_conditional
        && loc.names().any(|name| matches!(name, "$defs" | "definitions"))
}
