//! Reads a rule. From the loosest to the tightest: `or`, `and`, `not`, one comparison, `+ -`, `* /`, a minus sign.

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use num_rational::BigRational;

use super::{Expression, Function, Member, Operator};
use crate::base::json::{Decimal, is_number};
use crate::base::problem::quoted;
use crate::base::{limits, work};

/// The longer spelling of two comes first.
const COMPARISONS: [(&str, Operator); 6] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<=", Operator::LessOrEqual),
    (">=", Operator::GreaterOrEqual),
    ("<", Operator::Less),
    (">", Operator::Greater),
];

/// The error is a message with the place.
type Parsed<T> = Result<T, String>;

pub fn condition(text: &str) -> Parsed<Expression<'_>> {
    if text.len() > limits::RULE_BYTES {
        return Err(format!("A rule is limited to {} bytes. Write several rules.", limits::RULE_BYTES));
    }
    work::charge(10 * text.len() as u64);
    let mut parser = Parser { text, rest: text.trim_start(), depth: 0 };
    let condition = parser.either()?;
    match parser.rest.chars().next() {
        None => Ok(condition),
        Some('=') => Err(parser.fault("Write == to compare")),
        Some('&' | '|') => Err(parser.fault("Write `and` or `or`")),
        Some(_) => Err(parser.fault("Expected an operator or the end")),
    }
}

/// None for a text that is no JSON number, or one that is too long to count with.
pub fn exact_number(text: &str) -> Option<BigRational> {
    work::charge(40);
    if !is_number(text) || Decimal::new(text).width().max(text.len() as u64) > limits::NUMERAL_DIGITS {
        return None;
    }
    let (digits, scale) = text.parse::<BigDecimal>().ok()?.normalized().into_bigint_and_exponent();
    Some(BigRational::from(digits) / BigRational::from(BigInt::from(10)).pow(i32::try_from(scale).ok()?))
}

struct Parser<'a> {
    text: &'a str,
    /// It never starts with white space.
    rest: &'a str,
    depth: usize,
}

fn is_name_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Parser<'a> {
    fn column(&self) -> usize {
        self.text[..self.text.len() - self.rest.len()].chars().count() + 1
    }

    fn fault(&self, what: &str) -> String {
        let place = if self.rest.is_empty() { "its end".to_owned() } else { quoted(self.rest) };
        format!("Column {} of the rule, at {place}: {what}.", self.column())
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn skip(&mut self, token: &str) -> bool {
        let is_word = token.starts_with(is_name_letter);
        let is_there = self.rest.strip_prefix(token).is_some_and(|rest| !(is_word && rest.starts_with(is_name_letter)));
        if is_there {
            self.take(token.len());
        }
        is_there
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.skip(token) { Ok(()) } else { Err(self.fault(&format!("Expected {token}"))) }
    }

    fn operator(&mut self, operators: &[(&str, Operator)]) -> Option<Operator> {
        operators.iter().find(|(token, _)| self.skip(token)).map(|(_, operator)| *operator)
    }

    fn chain(
        &mut self,
        operators: &[(&str, Operator)],
        operand: fn(&mut Self) -> Parsed<Expression<'a>>,
    ) -> Parsed<Expression<'a>> {
        let (mut left, depth) = (operand(self)?, self.depth);
        while let Some(operator) = self.operator(operators) {
            self.descend()?;
            left = Expression::Binary(operator, Box::new([left, operand(self)?]));
        }
        self.depth = depth;
        Ok(left)
    }

    fn descend(&mut self) -> Parsed<()> {
        work::charge(10);
        self.depth += 1;
        if self.depth > limits::RULE_DEPTH {
            return Err(
                self.fault(&format!("A rule is limited to {} levels of brackets and operators", limits::RULE_DEPTH))
            );
        }
        Ok(())
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed<Expression<'a>>) -> Parsed<Expression<'a>> {
        self.descend()?;
        let expression = inner(self);
        self.depth -= 1;
        expression
    }

    fn either(&mut self) -> Parsed<Expression<'a>> {
        self.chain(&[("or", Operator::Or)], Self::both)
    }

    fn both(&mut self) -> Parsed<Expression<'a>> {
        self.chain(&[("and", Operator::And)], Self::negation)
    }

    fn negation(&mut self) -> Parsed<Expression<'a>> {
        if self.skip("not") {
            return Ok(Expression::Not(self.nested(Self::negation)?.into()));
        }
        let left = self.sum()?;
        let Some(operator) = self.operator(&COMPARISONS) else { return Ok(left) };
        let right = self.sum()?;
        if COMPARISONS.iter().any(|(token, _)| self.rest.starts_with(token)) {
            return Err(self.fault("Join two comparisons with `and`"));
        }
        Ok(Expression::Binary(operator, Box::new([left, right])))
    }

    fn sum(&mut self) -> Parsed<Expression<'a>> {
        self.chain(&[("+", Operator::Add), ("-", Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed<Expression<'a>> {
        self.chain(&[("*", Operator::Multiply), ("/", Operator::Divide)], Self::operand)
    }

    fn operand(&mut self) -> Parsed<Expression<'a>> {
        if self.skip("-") {
            let zero = Expression::Number(BigRational::default());
            return Ok(Expression::Binary(Operator::Subtract, Box::new([zero, self.nested(Self::operand)?])));
        }
        if self.skip("(") {
            let inner = self.nested(Self::either)?;
            return self.expect(")").map(|()| inner);
        }
        if let Some(flag) = [true, false].into_iter().find(|flag| self.skip(&flag.to_string())) {
            return Ok(Expression::Flag(flag));
        }
        match self.rest.chars().next() {
            Some(quote @ ('\'' | '"')) => self.between(quote).map(Expression::Text),
            Some('0'..='9') => self.number(),
            _ => self.member_or_call(),
        }
    }

    fn between(&mut self, quote: char) -> Parsed<&'a str> {
        let length = self.rest[1..].find(quote).ok_or_else(|| self.fault(&format!("This {quote} is never closed")))?;
        Ok(&self.take(length + 2)[1..=length])
    }

    fn number(&mut self) -> Parsed<Expression<'a>> {
        let length = self.rest.find(|c: char| !is_name_letter(c) && c != '.').unwrap_or(self.rest.len());
        let number = exact_number(&self.rest[..length]).ok_or_else(|| self.fault("Expected a number such as 12.50"))?;
        self.take(length);
        Ok(Expression::Number(number))
    }

    fn name(&mut self) -> Parsed<&'a str> {
        if self.rest.starts_with('`') {
            return self.between('`');
        }
        match self.rest.find(|c| !is_name_letter(c)).unwrap_or(self.rest.len()) {
            0 => Err(self.fault("Expected a member's name, a number or a 'text'")),
            length => Ok(self.take(length)),
        }
    }

    fn member_or_call(&mut self) -> Parsed<Expression<'a>> {
        let (column, start) = (self.column(), self.rest);
        let mut names = vec![self.name()?];
        if self.rest.starts_with('(') {
            return self.call(names[0], start);
        }
        while self.skip(".") {
            names.push(self.name()?);
        }
        Ok(Expression::Member(Member { names, column }))
    }

    /// `start` is the rule from the name on.
    fn call(&mut self, name: &str, start: &'a str) -> Parsed<Expression<'a>> {
        let at_name = Self { rest: start, ..*self };
        let function =
            name.parse().map_err(|_| at_name.fault("The functions are sum, count, min, max, abs and round"))?;
        self.expect("(")?;
        let mut arguments = vec![self.nested(Self::either)?];
        while self.skip(",") {
            arguments.push(self.nested(Self::either)?);
        }
        self.expect(")")?;
        match (function, arguments.len()) {
            (Function::Sum | Function::Min | Function::Max, _) | (_, 1) | (Function::Round, 2) => {
                Ok(Expression::Call(function, arguments))
            }
            _ => Err(at_name.fault("This function does not take so many values")),
        }
    }
}
