//! Puts the numbers of decimal fields in quotes, for a caller whose types would round a bare one.

use crate::base::json::{Json, is_written_as_integer};
use crate::base::work;
use crate::schema::plan::{Kind, Scalar, Shape, Walker};

/// Which numbers at a decimal field (one that takes a number or its text) a type is given in quotes. Some libraries read a
/// bare number as a float first, and so lose digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Decimals {
    /// None.
    #[default]
    AsWritten,
    /// The fractions that a float would round.
    QuotedIfLong,
    /// All.
    Quoted,
}

pub fn quote(walker: Walker<'_>, value: &mut Json<'_>, which: Decimals) {
    quote_at(walker, walker.root(), value, which);
}

/// Only a field that is nothing but a decimal counts. In a union, quotes could change which variant is taken.
fn quote_at<'p>(walker: Walker<'p>, slot: &'p Shape<'p>, value: &mut Json<'_>, which: Decimals) {
    work::charge(4);
    let is_decimal = matches!(walker.plan.target(slot).as_scalar(), Some(Scalar::Number { as_text: true, .. }));
    let shape = if value.is_container() { walker.shape_of(slot, value) } else { slot };
    match (&shape.kind, &mut *value) {
        (_, Json::Number(digits)) if is_decimal && (which == Decimals::Quoted || is_long(digits)) => {
            *value = Json::String(std::mem::take(digits));
        }
        (Kind::Array(array), Json::Array(items)) => {
            for (index, item) in items.iter_mut().enumerate() {
                if let Some(slot) = array.slot(index).shape() {
                    quote_at(walker, slot, item, which);
                }
            }
        }
        (_, Json::Object(members)) => {
            for (name, member) in members.values_mut() {
                if let Some(slot) = walker.member(shape, name).shape() {
                    quote_at(walker, slot, member, which);
                }
            }
        }
        _ => {}
    }
}

fn is_long(number: &str) -> bool {
    !is_written_as_integer(number) && number.bytes().filter(u8::is_ascii_digit).count() > f64::DIGITS as usize
}
