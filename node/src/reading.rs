//! A file becomes a document, on a thread of libuv's pool and off the event loop.

use fillplan::{Error, bindings};
use napi::bindgen_prelude::AsyncTask;
use napi::{Either, Env, Task};
use napi_derive::napi;

use crate::failure::{Failure, or_failure};

pub struct Reading(Option<Box<dyn FnOnce() -> Result<String, Error> + Send>>);

#[napi]
impl Task for Reading {
    type Output = Result<String, Error>;
    type JsValue = Either<String, Failure>;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        Ok(self.0.take().map_or(Ok(String::new()), |read| read()))
    }

    fn resolve(&mut self, _: Env, output: Self::Output) -> napi::Result<Self::JsValue> {
        Ok(or_failure(output))
    }
}

#[napi]
pub fn read(path: String, ocr: Option<String>, has_images: bool) -> AsyncTask<Reading> {
    AsyncTask::new(Reading(Some(Box::new(move || bindings::read(path.as_ref(), ocr, has_images)))))
}

#[napi]
pub fn read_for_model(path: String, show: Option<String>) -> AsyncTask<Reading> {
    AsyncTask::new(Reading(Some(Box::new(move || bindings::read_for_model(path.as_ref(), show.as_deref())))))
}

#[napi]
pub fn check_is_no_file_name(context: String) -> Option<Failure> {
    bindings::check_is_no_file_name(&context).err().as_ref().map(Failure::from)
}
