//! The value so far, and the edits by which a door keeps its own copy of it.

use super::growing::Growing;
use crate::base::json::Json;

#[derive(Debug)]
pub enum Growth {
    Restart,
    /// `depth` containers stand around the value.
    Add {
        depth: usize,
        key: Option<String>,
        value: Json<'static>,
    },
    /// To the string that was added last.
    Append(String),
}

#[derive(Default)]
pub struct Shown {
    pub value: Option<Growing>,
    /// Since they were last cleared.
    pub edits: Vec<Growth>,
    pub restarts: usize,
}

impl Shown {
    pub fn restart(&mut self) {
        if self.value.take().is_some() {
            self.restarts += 1;
            self.edits.push(Growth::Restart);
        }
    }

    /// None if its key is there already.
    pub(super) fn add(&mut self, depth: usize, key: Option<String>, value: Json<'static>) -> Option<()> {
        match (&mut self.value, depth.checked_sub(1)) {
            (Some(root), Some(holder)) => root.add(holder, key.as_deref(), value.clone())?,
            (None, None) => self.value = Some(value.clone().into()),
            _ => return None,
        }
        self.edits.push(Growth::Add { depth, key, value });
        Some(())
    }

    pub(super) fn append(&mut self, depth: usize, more: &str) {
        if more.is_empty() {
            return;
        }
        let Some(root) = &mut self.value else { return };
        root.append(depth, more);
        match self.edits.last_mut() {
            Some(Growth::Append(text)) => text.push_str(more),
            Some(Growth::Add { value: Json::String(text), .. }) => text.to_mut().push_str(more),
            _ => self.edits.push(Growth::Append(more.to_owned())),
        }
    }
}
