//! Holds a rule to the plan. One that names no member, or counts with a date, would be passed over for every value.

use super::{Expression, Function, Member, Operator, PREVIOUS, Rule};
use crate::base::problem::{likely_meant, quoted};
use crate::base::work;
use crate::schema::plan::{Kind, Plan, Scalar, Shape};

/// What an expression gives, or each item of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Number,
    Flag,
    /// A date, or a text that the rule spells out.
    Text,
    Object,
    /// A string may hold a number, and a union anything.
    Unknown,
}

struct RuleCheck<'c, 'a> {
    plan: &'c Plan<'a>,
    /// Those that have the rule. The variants of a union may each know some of its members.
    objects: &'c [&'c Shape<'a>],
    is_item: bool,
}

pub fn fault<'a>(rule: &Rule<'_>, plan: &Plan<'a>, objects: &[&Shape<'a>], is_item: bool) -> Option<String> {
    if !reads_member(&rule.condition) {
        return Some(
            "This rule names no member. A name with spaces stands in `backticks`, and a 'text' in quotes.".to_owned(),
        );
    }
    let check = RuleCheck { plan, objects, is_item };
    match check.sort(&rule.condition) {
        Ok(Sort::Flag) => None,
        Ok(_) => Some("A rule must be true or false. Compare two things, as in \"net + tax == total\".".to_owned()),
        Err(msg) => Some(msg),
    }
}

fn reads_member(expression: &Expression<'_>) -> bool {
    match expression {
        Expression::Member(_) => true,
        Expression::Not(inner) => reads_member(inner),
        Expression::Binary(_, sides) => sides.iter().any(reads_member),
        Expression::Call(_, arguments) => arguments.iter().any(reads_member),
        _ => false,
    }
}

impl<'c, 'a> RuleCheck<'c, 'a> {
    fn sort(&self, expression: &Expression<'_>) -> Result<Sort, String> {
        use Operator::{Add, And, Divide, Multiply, Or, Subtract};
        work::charge(4);
        match expression {
            Expression::Number(_) => Ok(Sort::Number),
            Expression::Text(_) => Ok(Sort::Text),
            Expression::Flag(_) => Ok(Sort::Flag),
            Expression::Member(member) => self.of_member(member),
            Expression::Not(inner) => self.all_of(Sort::Flag, std::slice::from_ref(inner)),
            Expression::Binary(And | Or, sides) => self.all_of(Sort::Flag, &sides[..]),
            Expression::Binary(Add | Subtract | Multiply | Divide, sides) => self.all_of(Sort::Number, &sides[..]),
            Expression::Binary(_, sides) => self.common_sort(&sides[..]).map(|_| Sort::Flag),
            Expression::Call(Function::Count, arguments) => self.sort(&arguments[0]).map(|_| Sort::Number),
            Expression::Call(Function::Min | Function::Max, arguments) => self.common_sort(arguments),
            Expression::Call(_, arguments) => self.all_of(Sort::Number, arguments),
        }
    }

    fn all_of(&self, wanted: Sort, operands: &[Expression<'_>]) -> Result<Sort, String> {
        for operand in operands {
            if ![wanted, Sort::Unknown].contains(&self.sort(operand)?) {
                let needs = if wanted == Sort::Flag {
                    "`and`, `or` and `not` take comparisons"
                } else {
                    "Arithmetic takes numbers"
                };
                return Err(format!("{needs}, and {} is none.", named(operand)));
            }
        }
        Ok(wanted)
    }

    fn common_sort(&self, operands: &[Expression<'_>]) -> Result<Sort, String> {
        let mut common = Sort::Unknown;
        for operand in operands {
            match self.sort(operand)? {
                Sort::Unknown => {}
                sort if sort != Sort::Object && [Sort::Unknown, sort].contains(&common) => common = sort,
                _ => {
                    return Err(format!(
                        "Only two numbers, two texts or two booleans can be compared. Look at {}.",
                        named(operand)
                    ));
                }
            }
        }
        Ok(common)
    }

    fn of_member(&self, Member { names, column }: &Member<'_>) -> Result<Sort, String> {
        let is_own = self.objects.iter().any(|object| object.property(names[0]).is_some());
        let is_of_previous = names[0] == PREVIOUS && !is_own && names.len() > 1;
        if is_of_previous && !self.is_item {
            return Err(format!("Column {column} of the rule: only the item of a list has a `previous`."));
        }
        let mut shapes = self.objects.to_vec();
        for name in &names[usize::from(is_of_previous)..] {
            let holders: Vec<_> = shapes.iter().flat_map(|shape| self.innermost(shape)).collect();
            if holders.iter().any(|holder| matches!(holder.kind, Kind::Free(_))) {
                return Ok(Sort::Unknown);
            }
            let objects = || holders.iter().filter_map(|holder| holder.as_object());
            shapes =
                holders.iter().filter_map(|holder| holder.property(name)).map(|property| &property.shape).collect();
            if shapes.is_empty() {
                shapes.extend(
                    objects()
                        .filter(|map| map.properties.is_empty())
                        .flat_map(|map| &map.entries)
                        .map(|entry| &entry.value),
                );
            }
            if shapes.is_empty() {
                let meant =
                    likely_meant(name, objects().flat_map(|object| &object.properties).map(|property| property.name));
                let hint = meant.map(|meant| format!(" Did you mean {}?", quoted(meant))).unwrap_or_default();
                return Err(format!("Column {column} of the rule: there is no member {}.{hint}", quoted(name)));
            }
        }
        let mut sorts = shapes.iter().flat_map(|shape| self.innermost(shape)).map(sort_of);
        let first = sorts.next().unwrap_or(Sort::Unknown);
        Ok(if sorts.all(|other| other == first) { first } else { Sort::Unknown })
    }

    /// Past references, unions and lists.
    fn innermost(&self, shape: &'c Shape<'a>) -> Vec<&'c Shape<'a>> {
        let (mut waiting, mut seen, mut found) = (vec![shape], foldhash::HashSet::default(), Vec::new());
        while let Some(shape) = waiting.pop().map(|shape| self.plan.target(shape)) {
            work::charge(8);
            match shape.kind {
                _ if !seen.insert(std::ptr::from_ref(shape)) => {}
                Kind::Union(_) | Kind::Array(_) => waiting.extend(shape.children()),
                _ => found.push(shape),
            }
        }
        found
    }
}

fn sort_of(shape: &Shape<'_>) -> Sort {
    match shape.as_scalar() {
        Some(Scalar::Boolean) => Sort::Flag,
        Some(Scalar::Number { .. } | Scalar::Score { .. }) => Sort::Number,
        Some(Scalar::Extracted(text)) if text.is_date() || text.is_local_date_time() => Sort::Text,
        _ if shape.as_object().is_some() => Sort::Object,
        _ => Sort::Unknown,
    }
}

fn named(operand: &Expression<'_>) -> String {
    match operand {
        Expression::Member(Member { names, column }) => format!("{} at column {column}", quoted(&names.join("."))),
        Expression::Text(text) => format!("the text {}", quoted(text)),
        _ => "one of its parts".to_owned(),
    }
}
