//! Walks a value along its plan to the fields that are extracted.

use super::dates::Date;
use super::folded::{Folded, is_blank};
use crate::compiler::guide::{Extraction, Form, Guide, NodeId};
use crate::json::{Decimal, Json, is_number};
use crate::problem::{Loc, Trail};
use crate::work;

pub struct Target<'v> {
    pub loc: Loc,
    pub value: &'v Json<'v>,
    pub sought: Sought<'v>,
    /// The address of the outermost array around it.
    pub array: Option<usize>,
}

/// A value as it was written, and how to look for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sought<'v> {
    Text(&'v str),
    Number(&'v str),
    Date(&'v str),
}

impl<'v> Sought<'v> {
    pub fn written(self) -> &'v str {
        let (Self::Text(written) | Self::Number(written) | Self::Date(written)) = self;
        written
    }

    /// A date-time is looked for as text too, since it may stand there exactly.
    pub fn as_text(self) -> Option<String> {
        let is_text = match self {
            Self::Text(_) => true,
            Self::Number(_) => false,
            Self::Date(written) => written.len() > "2000-01-01".len() || self.as_date().is_none(),
        };
        is_text.then(|| Folded::new(self.written().trim_matches(is_blank)).text).filter(|text| !text.is_empty())
    }

    pub fn as_number(self) -> Option<Decimal> {
        if let Self::Number(written) = self { Some(Decimal::new(written)) } else { None }
    }

    pub fn as_date(self) -> Option<Date> {
        if let Self::Date(written) = self { Date::from_iso(written) } else { None }
    }
}

pub fn collect<'v>(guide: &Guide, value: &'v Json<'v>) -> Vec<Target<'v>> {
    let mut walk = Walk { guide, targets: Vec::new() };
    walk.visit(Guide::ROOT, value, &Trail::new("output"), None);
    walk.targets
}

struct Walk<'g, 'v> {
    guide: &'g Guide,
    targets: Vec<Target<'v>>,
}

impl<'v> Walk<'_, 'v> {
    fn visit(&mut self, node: NodeId, value: &'v Json<'v>, trail: &Trail<'v>, array: Option<usize>) {
        work::spend(8);
        match (self.guide.form(node), value) {
            (Form::Leaf(leaf), _) => {
                let sought = match (leaf.extraction, value) {
                    (Some(_), Json::Number(digits)) => Sought::Number(digits),
                    (Some(_), Json::String(text)) if text.trim().is_empty() => return,
                    (Some(Extraction::Number), Json::String(text)) if is_number(text) => Sought::Number(text),
                    (Some(Extraction::Date), Json::String(text)) => Sought::Date(text),
                    (Some(_), Json::String(text)) => Sought::Text(text),
                    _ => return,
                };
                work::spend(200);
                self.targets.push(Target { loc: trail.into(), value, sought, array });
            }
            (Form::Ref(target), _) => self.visit(*target, value, trail, array),
            (Form::Union(variants), _) => {
                self.variant(variants, value).into_iter().for_each(|variant| self.visit(variant, value, trail, array))
            }
            (Form::Array(plan), Json::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    let array = array.or(Some(value.address()));
                    plan.item(index).into_iter().for_each(|node| self.visit(node, item, &trail.index(index), array));
                }
            }
            (Form::Object(plan), Json::Object(members)) => {
                for (name, member) in members.iter() {
                    plan.member(name).into_iter().for_each(|node| self.visit(node, member, &trail.name(name), array));
                }
            }
            _ => {}
        }
    }

    /// Of the variants that the value satisfies, the first that knows the most of its members.
    fn variant(&self, variants: &[NodeId], value: &Json<'_>) -> Option<NodeId> {
        let fit = |&variant: &NodeId| {
            let known = match (self.guide.form(variant), value) {
                (Form::Object(plan), Json::Object(members)) => {
                    Some(members.names().filter(|name| plan.member(name).is_some()).count())
                }
                (Form::Array(_), Json::Array(_)) | (Form::Ref(_), Json::Array(_) | Json::Object(_)) => Some(0),
                (Form::Leaf(_), _) if !value.is_container() => Some(0),
                _ => None,
            };
            (self.guide.admits(variant, value), known)
        };
        variants.iter().copied().rev().max_by_key(fit)
    }
}
