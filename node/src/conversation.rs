//! The crate's conversation, with each step on a thread of libuv's pool and off the event loop.

use std::sync::{Arc, Mutex, PoisonError};

use fillplan::Schema;
use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Error, Result, Task};
use napi_derive::napi;

use crate::values::{Fault, Given, OrThrow, Wanted, refusal};

#[napi]
pub const CONCURRENT_REQUESTS: u32 = fillplan::Conversation::CONCURRENT_REQUESTS as u32;

#[napi]
pub fn conversation_members() -> Vec<&'static str> {
    fillplan::Conversation::MEMBERS.to_vec()
}

#[derive(Default)]
struct State {
    conversation: Option<fillplan::Conversation>,
    /// The last that was given out.
    answer: Option<fillplan::Answer<'static>>,
}

/// JSON text, or nothing.
type Outcome = std::result::Result<Option<String>, fillplan::Error>;

pub struct Job(Option<Box<dyn FnOnce() -> Result<Option<String>> + Send>>);

impl Task for Job {
    type Output = Option<String>;
    type JsValue = Option<String>;

    fn compute(&mut self) -> Result<Self::Output> {
        self.0.take().map_or(Ok(None), |work| work())
    }

    fn resolve(&mut self, _: Env, output: Self::Output) -> Result<Self::JsValue> {
        Ok(output)
    }
}

#[napi]
#[derive(Default)]
pub struct Conversation(Arc<Mutex<State>>);

impl Conversation {
    fn job(&self, work: impl FnOnce(&mut State) -> Result<Option<String>> + Send + 'static) -> AsyncTask<Job> {
        let state = self.0.clone();
        AsyncTask::new(Job(Some(Box::new(move || work(&mut state.lock().unwrap_or_else(PoisonError::into_inner))))))
    }

    fn step(
        &self,
        work: impl FnOnce(&mut fillplan::Conversation, &mut Option<fillplan::Answer<'static>>) -> Outcome + Send + 'static,
    ) -> AsyncTask<Job> {
        self.job(|State { conversation, answer }| {
            work(conversation.as_mut().ok_or_else(|| Error::from_reason("the conversation is not under way"))?, answer)
                .or_throw()
        })
    }
}

#[napi]
impl Conversation {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn start(&self, schema: String, members: String, wanted: Wanted) -> AsyncTask<Job> {
        self.job(move |state| {
            let started = fillplan::Conversation::from_members(&Schema::deferred(&schema), &members, wanted.defaults());
            state.conversation = Some(started.or_throw()?);
            Ok(None)
        })
    }

    /// `[id, body]`.
    #[napi]
    pub fn next_request(&self) -> AsyncTask<Job> {
        self.step(|conversation, _| {
            Ok(conversation.next_request()?.map(|request| format!("[{},{}]", request.id(), request.body())))
        })
    }

    #[napi]
    pub fn receive(&self, id: u32, reply: Given) -> AsyncTask<Job> {
        self.step(move |conversation, _| conversation.receive(id as usize, reply.output()).map(|()| None))
    }

    /// The reply of /validate, once there is no more to ask.
    #[napi]
    pub fn answer(&self) -> AsyncTask<Job> {
        self.step(|conversation, answer| {
            *answer = conversation.answer()?;
            Ok(answer.as_ref().map(fillplan::Answer::to_json))
        })
    }

    #[napi]
    pub fn ask_again(&self, faults: Vec<Fault>) -> AsyncTask<Job> {
        self.step(|conversation, answer| {
            answer.take().map_or(Ok(()), |answer| conversation.ask_again(refusal(&answer, faults))).map(|()| None)
        })
    }

    /// Frees the source and the answers, whose size V8's collector cannot see.
    #[napi]
    pub fn close(&self) -> AsyncTask<Job> {
        self.job(|state| {
            *state = State::default();
            Ok(None)
        })
    }
}
