//! The caller's own verdict on a value, in the middle of a conversation.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::Conversation;
use super::inquiry::Stage;
use crate::api::{Objection, Pending, Value};
use crate::evidence::vote::Deciding;

/// A value that the schema has accepted. It comes up again until it is settled.
#[derive(Debug)]
#[must_use]
pub struct Check<'c> {
    pub(super) conversation: &'c mut Conversation,
    /// None for the voted value.
    pub(super) opinion: Option<usize>,
}

impl Check<'_> {
    /// The value to check.
    pub fn value(&self) -> Value<'_> {
        self.pending().map_or(Value::Null, Pending::value)
    }

    /// Has no objection.
    pub fn accept(self) {
        self.settle_each(Vec::new());
    }

    /// Accepts the value if it is a `T`. Else the model is told why it is not, and asked again.
    pub fn settle_as<T: DeserializeOwned>(self) {
        let objections =
            self.texts().iter().map(|text| Objection::parsing::<T>(text).err().into_iter().collect()).collect();
        self.settle_each(objections);
    }

    /// Accepts the value if there are no objections. Else the model is told them, and asked again.
    pub fn settle(self, objections: Vec<Objection>) {
        self.settle_each(vec![objections]);
    }

    pub(crate) fn pending(&self) -> Option<&Pending<'static>> {
        let stage =
            self.opinion.map_or(&self.conversation.stage, |opinion| &self.conversation.inquiries[opinion].stage);
        if let Stage::Checking(pending) = stage { Some(pending) } else { None }
    }

    fn texts(&self) -> Vec<Cow<'_, str>> {
        self.pending().map(Pending::texts).unwrap_or_default()
    }

    /// As [`Pending::settle`].
    pub(crate) fn settle_each(self, objections: Vec<Vec<Objection>>) {
        let Conversation { inquiries, task, stage, deciding, .. } = self.conversation;
        let checked = self.opinion.map_or(&mut *stage, |opinion| &mut inquiries[opinion].stage);
        let Stage::Checking(pending) = std::mem::replace(checked, Stage::Asking) else { return };
        let answer = pending.with_objections(objections);
        match (answer.refusals.first(), self.opinion) {
            (None, _) => *checked = Stage::Accepted(answer),
            (Some(_), Some(opinion)) => inquiries[opinion].ask_again(answer, task),
            (Some(_), None) if *deciding == Deciding::Majority => *deciding = Deciding::FirstAccepted,
            (Some(refusal), None) => *stage = Stage::Refused(refusal.clone().into(), None),
        }
    }
}
