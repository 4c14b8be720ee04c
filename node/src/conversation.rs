//! The crate's conversation, with each step on a thread of libuv's pool and off the event loop.

use std::sync::{Arc, Mutex, PoisonError};

use fillplan::bindings::{self, Delivery};
use fillplan::{Error, Journal, Next};
use napi::bindgen_prelude::AsyncTask;
use napi::{Either, Env, Task};
use napi_derive::napi;

use crate::failure::{Failure, or_failure};
use crate::inputs::{Fault, Given, SchemaText, keywords, objections};

#[napi(object)]
pub struct Request {
    pub id: String,
    pub opinion: u32,
    pub body: String,
}

/// At most one of `send`, `check` and `done` is set.
#[napi(object)]
#[derive(Default)]
pub struct Progress {
    pub send: Option<Request>,
    /// A value for the caller's type.
    pub check: Option<String>,
    /// The schema refuses that value, so only the caller's own code may take it.
    pub is_left_to_type: bool,
    /// The reply of /fill.
    pub done: Option<String>,
    pub input_tokens: f64,
    pub output_tokens: f64,
}

type Slot = Option<fillplan::Conversation>;
type Work = Box<dyn FnOnce(&mut Slot) -> Result<Progress, Error> + Send>;

pub struct PoolTask {
    slot: Arc<Mutex<Slot>>,
    work: Option<Work>,
}

#[napi]
impl Task for PoolTask {
    type Output = Result<Progress, Error>;
    type JsValue = Either<Progress, Failure>;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        let mut slot = self.slot.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = self.work.take().map_or(Ok(Progress::default()), |work| work(&mut slot));
        let usage = slot.as_ref().map(fillplan::Conversation::usage).unwrap_or_default();
        Ok(outcome.map(|progress| Progress {
            input_tokens: usage.input as f64,
            output_tokens: usage.output as f64,
            ..progress
        }))
    }

    fn resolve(&mut self, _: Env, output: Self::Output) -> napi::Result<Self::JsValue> {
        Ok(or_failure(output))
    }
}

#[napi]
#[derive(Default)]
pub struct Conversation(Arc<Mutex<Slot>>);

impl Conversation {
    fn on_pool(&self, work: impl FnOnce(&mut Slot) -> Result<Progress, Error> + Send + 'static) -> AsyncTask<PoolTask> {
        AsyncTask::new(PoolTask { slot: self.0.clone(), work: Some(Box::new(work)) })
    }
}

#[napi]
impl Conversation {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// `described` is the JSON that describes the clients.
    #[napi]
    pub fn start(
        &self,
        schema: SchemaText,
        members: String,
        described: String,
        journal: Option<String>,
    ) -> AsyncTask<PoolTask> {
        self.on_pool(move |slot| {
            let conversation =
                bindings::conversation(&schema.schema(), keywords(&members, Delivery::Report), &described)?;
            *slot = Some(match journal {
                Some(path) => conversation.journal(Journal::open(path)?),
                None => conversation,
            });
            Ok(Progress::default())
        })
    }

    #[napi]
    pub fn step(&self) -> AsyncTask<PoolTask> {
        self.on_pool(|slot| {
            let mut progress = Progress::default();
            match slot.as_mut().map_or(Ok(Next::Wait), fillplan::Conversation::step)? {
                Next::Send(request) => {
                    progress.send = Some(Request {
                        id: request.id().to_string(),
                        opinion: request.opinion() as u32,
                        body: request.body().to_owned(),
                    })
                }
                Next::Check(check) => {
                    let pending = bindings::pending(&check);
                    progress.check = pending.map(|pending| pending.texts().concat());
                    progress.is_left_to_type = pending.is_some_and(bindings::Pending::is_left_to_type);
                }
                Next::Done(answer) => progress.done = Some(answer.to_json()),
                Next::Wait => {}
            }
            Ok(progress)
        })
    }

    /// Takes the type's verdict on the value that the last step gave.
    #[napi]
    pub fn settle(&self, faults: Vec<Fault>) -> AsyncTask<PoolTask> {
        self.on_pool(|slot| {
            if let Some(Next::Check(check)) = slot.as_mut().map(fillplan::Conversation::step).transpose()? {
                bindings::settle(check, objections(vec![faults]));
            }
            Ok(Progress::default())
        })
    }

    #[napi]
    pub fn receive(&self, id: String, reply: Given) -> AsyncTask<PoolTask> {
        self.on_pool(move |slot| {
            if let Some(conversation) = slot {
                conversation.receive(id.parse()?, reply.read().one())?;
            }
            Ok(Progress::default())
        })
    }

    /// Frees the source and the answers, whose size V8's collector cannot see.
    #[napi]
    pub fn close(&self) -> AsyncTask<PoolTask> {
        self.on_pool(|slot| {
            *slot = None;
            Ok(Progress::default())
        })
    }
}
