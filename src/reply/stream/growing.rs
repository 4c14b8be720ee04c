//! A JSON value that grows at its end, in constant time for each step.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::base::json::{Json, Object};
use crate::base::work;

pub type GrowingMembers = IndexMap<String, Growing, RandomState>;

#[derive(Debug)]
pub enum Growing {
    Whole(Json<'static>),
    String(String),
    Array(Vec<Growing>),
    Object(GrowingMembers),
}

impl From<Json<'static>> for Growing {
    fn from(value: Json<'static>) -> Self {
        match value {
            Json::String(text) => Self::String(text.into_owned()),
            Json::Array(items) if items.is_empty() => Self::Array(Vec::new()),
            Json::Object(members) if members.is_empty() => Self::Object(GrowingMembers::default()),
            _ => Self::Whole(value),
        }
    }
}

impl Growing {
    /// The value `depth` levels down, by way of the last entry of each container.
    fn last(&mut self, depth: usize) -> Option<&mut Self> {
        work::charge(1 + depth as u64 / 4);
        (0..depth).try_fold(self, |holder, _| match holder {
            Self::Array(items) => items.last_mut(),
            Self::Object(members) => members.last_mut().map(|(_, member)| member),
            _ => None,
        })
    }

    /// Adds an entry to the container `depth` levels down. None if its key is there already.
    pub fn add(&mut self, depth: usize, key: Option<&str>, value: Json<'static>) -> Option<()> {
        match (self.last(depth)?, key) {
            (Self::Array(items), None) => items.push(value.into()),
            (Self::Object(members), Some(key)) if !members.contains_key(key) => {
                _ = members.insert(key.to_owned(), value.into())
            }
            _ => return None,
        }
        Some(())
    }

    /// Adds to the string `depth` levels down.
    pub fn append(&mut self, depth: usize, more: &str) {
        if let Some(Self::String(text)) = self.last(depth) {
            text.push_str(more);
        }
    }

    pub fn to_json(&self) -> Json<'static> {
        work::charge(4);
        match self {
            Self::Whole(value) => value.clone(),
            Self::String(text) => Json::String(text.clone().into()),
            Self::Array(items) => Json::Array(items.iter().map(Self::to_json).collect()),
            Self::Object(members) => Json::Object(Object::new(
                members.iter().map(|(name, member)| (name.clone().into(), member.to_json())).collect(),
            )),
        }
    }

    /// Whether nothing of it is taken back in `whole`.
    pub fn begins(&self, whole: &Json<'_>) -> bool {
        match (self, whole) {
            (Self::String(start), Json::String(text)) => text.starts_with(start),
            (Self::Array(first), Json::Array(items)) => {
                first.len() <= items.len() && first.iter().zip(items).all(|(part, item)| part.begins(item))
            }
            (Self::Object(first), Json::Object(members)) => {
                first.iter().all(|(name, part)| members.get(name).is_some_and(|member| part.begins(member)))
            }
            (Self::Whole(value), _) => value == whole,
            _ => false,
        }
    }
}
