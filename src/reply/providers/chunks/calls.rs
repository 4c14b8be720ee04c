//! The tool calls of a stream.
//!
//! In a chat, `index` and `id` should say which call a part belongs to. But some servers always send 0, or none, and some
//! a new id with every part. So only a name starts a call, and even a name may be a part of the last one, or repeat it.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::{ToolCall, Transcript, complete};
use crate::base::work;

#[derive(Default)]
pub struct JoinedCall {
    /// What the provider's chunks refer to it by.
    index: Option<String>,
    id: Option<String>,
    pub name: Option<String>,
    pub arguments: String,
    /// Arguments that came with its start. They count only if none follow.
    pub(super) placeholder: String,
}

/// What one chunk of a chat says of one call. Empty texts are None.
pub struct CallDelta<'d> {
    pub index: Option<&'d str>,
    pub id: Option<&'d str>,
    pub name: Option<&'d str>,
    pub arguments: &'d str,
}

/// What a delta's name is to the call at its index.
#[derive(PartialEq, Eq)]
enum Naming {
    AnotherCall,
    WholeName,
    RestOfName,
    /// The whole call comes a second time.
    Echo,
}

impl JoinedCall {
    pub(super) fn whole(&self) -> ToolCall<'_> {
        let arguments = if self.arguments.is_empty() { &self.placeholder } else { &self.arguments };
        let [id, name] = [&self.id, &self.name].map(|text| text.as_deref().map(Cow::Borrowed));
        ToolCall { id, name, arguments: arguments.into() }
    }

    fn is_closed(&self) -> bool {
        self.arguments.trim_end().ends_with('}') && {
            work::scan(self.arguments.len());
            serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
        }
    }

    fn naming(&self, name: &str, delta: &CallDelta<'_>) -> Naming {
        let Some(known) = self.name.as_deref() else { return Naming::WholeName };
        let has_same_id = delta.id.is_some() && delta.id == self.id.as_deref();
        let has_other_id = delta.id.is_some() && self.id.is_some() && !has_same_id;
        let may_start = name != known || has_other_id || delta.arguments.trim_start().starts_with('{');
        if !may_start {
            return Naming::WholeName;
        }
        if self.is_closed() {
            let is_echo = has_same_id && name == known && delta.arguments == self.arguments;
            return if is_echo { Naming::Echo } else { Naming::AnotherCall };
        }
        let is_under_way = !self.arguments.trim().is_empty();
        if name == known {
            let restarts = has_other_id && (!is_under_way || delta.arguments.is_empty());
            return if restarts { Naming::AnotherCall } else { Naming::WholeName };
        }
        // Without ids, two names in a row are two calls without arguments, unless the second cannot begin a name.
        let is_of_this_call = self.id.is_some() || is_under_way || !name.starts_with(char::is_alphabetic);
        if has_other_id || !is_of_this_call {
            Naming::AnotherCall
        } else if name.starts_with(known) {
            Naming::WholeName
        } else {
            Naming::RestOfName
        }
    }
}

impl Transcript {
    pub(super) fn add_to_call(&mut self, delta: &CallDelta<'_>) {
        let CallDelta { index, id, name, arguments } = *delta;
        let is_unlabelled = id.is_none() && name.is_none();
        // Some servers move the index on between a call's name and its arguments.
        if self.call_at(index).is_none()
            && let Some(last) = self.calls.last_mut()
            && is_unlabelled
            && !last.is_closed()
        {
            last.index = index.map(str::to_owned);
        }
        // Calls that share one index can still take turns, each under its own id.
        let by_id = self
            .calls
            .iter()
            .rposition(|call| id.is_some() && call.id.as_deref() == id && call.index.as_deref() == index);
        work::charge(self.calls.len() as u64);
        let position = by_id.or_else(|| self.calls.iter().rposition(|call| call.index.as_deref() == index));
        let naming = match (position, name) {
            (None, _) => Naming::AnotherCall,
            (Some(position), Some(name)) => self.calls[position].naming(name, delta),
            (Some(_), None) => Naming::RestOfName,
        };
        self.bytes += name.map_or(0, str::len);
        self.note_content(arguments);
        let call = match (position, &naming) {
            (_, Naming::Echo) => return,
            (None, _) | (_, Naming::AnotherCall) => self.start_call(index, id, name),
            (Some(position), _) => &mut self.calls[position],
        };
        match (naming, name) {
            (Naming::WholeName, Some(name)) => call.name = Some(name.to_owned()),
            (Naming::RestOfName, Some(rest)) => call.name.get_or_insert_default().push_str(rest),
            _ => {}
        }
        if call.id.is_none() {
            call.id = id.map(str::to_owned);
        }
        call.arguments.push_str(arguments);
    }

    pub(super) fn start_call(&mut self, index: Option<&str>, id: Option<&str>, name: Option<&str>) -> &mut JoinedCall {
        for text in [index, id, name].into_iter().flatten() {
            self.note_content(text);
        }
        let [index, id, name] = [index, id, name].map(|text| text.map(str::to_owned));
        self.calls.push_mut(JoinedCall { index, id, name, ..JoinedCall::default() })
    }

    /// None if no call has this index, as when the block is that of a tool which the server runs.
    pub(super) fn call_at(&mut self, index: Option<&str>) -> Option<&mut JoinedCall> {
        self.calls.iter_mut().rev().inspect(|_| work::charge(1)).find(|call| call.index.as_deref() == index)
    }

    pub(super) fn add_arguments(&mut self, index: Option<&str>, part: &str) {
        self.note_content(part);
        if let Some(call) = self.call_at(index) {
            call.arguments.push_str(part);
        }
    }

    /// Takes an event that has all of a call's arguments.
    pub(super) fn complete_arguments(&mut self, index: Option<&str>, whole: &str) {
        let Some(call) = self.call_at(index) else { return };
        let added = whole.len().saturating_sub(call.arguments.len());
        if !complete(&mut call.arguments, 0, whole) {
            self.call_drafts += 1;
        }
        self.bytes += added;
    }
}
