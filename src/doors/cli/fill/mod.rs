//! `fill --lines`: a conversation for each document, taken as far as the results of earlier batches lead.
//!
//! Documents are read one at a time and replies wait in a file, so only their ids stay in memory.

mod batch;
mod replies;

use std::io::{self, Write};
use std::path::PathBuf;

use super::args::{Fill, VerdictFormat};
use super::diagnostics::{self, Sources};
use super::lines::{self, LineHead, Printer};
use super::{Exit, input, read_json, refuse};
use crate::api::{Conversation, Error, Journal, Replayed, Schema};
use crate::base::limits;
use crate::base::problem::{Code, Problems, Refusal};
use crate::doors::settings::{Choices, Route};
use crate::doors::wire::RequestMembers;
use batch::BatchFile;

/// What all documents share.
struct Run<'r> {
    schema: Schema,
    defaults: Choices<'static>,
    model: &'r str,
    replies: Journal,
    format: VerdictFormat,
}

pub fn run(arguments: &Fill) -> Result<(), Exit> {
    let format = VerdictFormat::or_default(arguments.format);
    let path = input::or_standard_input(arguments.input.as_deref());
    let inputs: Vec<_> = arguments
        .flags
        .files()
        .chain(arguments.replies.iter().map(PathBuf::as_path))
        .chain([path, &arguments.schema])
        .collect();
    input::check_distinct(inputs.iter().copied())?;
    let schema_file = read_json(&arguments.schema, format.of_messages())?;
    let sources = Sources { schema: Some(&schema_file), ..Sources::default() };
    let schema =
        Schema::new(&schema_file.text).map_err(|error| refuse(&error.refusal, format.of_messages(), &sources))?;
    let defaults = arguments.flags.choices(format.of_messages())?;
    let (mut documents, progress) = lines::open(path)?;
    let run = Run {
        schema,
        model: arguments.model.as_deref().unwrap_or_default(),
        replies: replies::gather(&arguments.replies)?,
        defaults,
        format,
    };
    let mut batch = BatchFile::create(
        arguments.batch.as_deref(),
        &inputs,
        run.defaults.options.target,
        arguments.model.as_deref(),
    )?;

    let mut printer = Printer::new(format, &run.schema, progress);
    let (mut open_documents, mut notes) = (0, Problems::default());
    while let Some(line) = documents.next(limits::BODY_BYTES).map_err(|error| input::unreadable(path, error))? {
        if line.is_empty() {
            continue;
        }
        let mut head = LineHead::numbered(documents.number);
        let replayed = match run.start(&line, &mut head) {
            Ok(mut conversation) => {
                let replayed = conversation.replay(|request| batch.add(&request))?;
                notes.extend_with_new(conversation.warnings().iter().cloned());
                replayed
            }
            Err(error) => Replayed::Ended(Err(error).into()),
        };
        match replayed {
            Replayed::Open => open_documents += 1,
            Replayed::Ended(outcome) => printer.print(head.with(&outcome, format))?,
        }
    }
    let requests = batch.finish()?;
    let outcome = printer.finish();
    diagnostics::print_warnings(notes.as_slice(), &sources)?;
    let unused = run.replies.unused();
    if unused > 0 {
        writeln!(
            io::stderr(),
            "replies that answer no request: {unused}\n  they are for another --model, schema, option or document"
        )?;
    }
    if requests > 0 && arguments.batch.is_some() && arguments.model.is_none() {
        writeln!(io::stderr(), "the batch names no model, and a provider will refuse it; give --model NAME")?;
    }
    writeln!(io::stderr(), "still to ask: {requests} (documents that wait: {open_documents})")?;
    if requests > 0 && arguments.batch.is_none() {
        return Err(Exit::Failed("some documents lack replies; --batch FILE writes their requests".into()));
    }
    outcome
}

impl Run<'_> {
    fn start(&self, line: &[u8], head: &mut LineHead) -> Result<Conversation, Error> {
        let (_, mut members) = RequestMembers::of_body(line)?;
        head.note_ids(&members);
        // A batch is for one provider. And data sets use these words for things of their own.
        let known: Vec<_> = Route::Fill.names().filter(|name| !["target", "split"].contains(name)).collect();
        head.ignored = lines::keep_known(&mut members, &known);
        let mut choices = self.defaults.clone();
        members.choose(Route::Fill, &mut choices);
        let has_turns = members.given("messages").is_some();
        members.finish(known.iter().copied())?;
        if choices.options.context.is_none() && !has_turns {
            return Err(Refusal::invalid_request(
                "context",
                Code::MissingMember,
                "A document has its text as \"context\".",
            )
            .into());
        }
        if choices.further.iter().any(|opinion| opinion.target.is_some()) {
            return Err(Refusal::invalid_request(
                "opinions",
                Code::InvalidMember,
                "A batch is for one target, so \"opinions\" is a number here.",
            )
            .into());
        }
        if self.format == VerdictFormat::Html {
            (head.source, head.offsets) =
                (choices.options.context.as_deref().unwrap_or_default().to_owned(), choices.options.offsets);
        }
        Ok(Conversation::new(&self.schema, choices.into_job().model(self.model))?.journal(self.replies.clone()))
    }
}
