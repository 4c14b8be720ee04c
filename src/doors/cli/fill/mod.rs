//! `fill --lines`: a conversation for each document, taken as far as the results of earlier batches lead.
//!
//! Documents are read one at a time and replies wait in a file, so only their ids stay in memory.

mod batch;
mod replies;
mod settings;

use std::io::{self, Write};
use std::path::PathBuf;

use foldhash::HashMap;

pub use settings::assignment;

use super::args::{Fill, VerdictFormat};
use super::diagnostics::{self, Sources};
use super::lines::{self, LineHead, Printer};
use super::terminal::visible;
use super::{Exit, input, read_json, refuse, runs};
use crate::api::{Cause, Conversation, Journal, Replayed, Schema};
use crate::base::json::Json;
use crate::base::limits;
use crate::base::problem::{Code, Problems, Refusal, listed};
use crate::doors::settings::{Choices, Route};
use crate::doors::wire::RequestMembers;
use crate::doors::wire::page::Background;
use crate::evidence::labelled::DocumentId;
use batch::Batch;
use settings::Settings;

/// What all documents share.
struct Run {
    schema: Schema,
    defaults: Choices<'static>,
    settings: Settings,
    replies: Journal,
    format: VerdictFormat,
    /// The line that each id first came in.
    seen: HashMap<DocumentId, u64>,
}

pub fn run(arguments: &Fill) -> Result<(), Exit> {
    let format = VerdictFormat::or_default(arguments.format);
    let path = input::or_standard_input(arguments.input.as_deref());
    input::check_distinct(
        arguments.flags.files().chain(arguments.replies.iter().map(PathBuf::as_path)).chain([path, &arguments.schema]),
    )?;
    let schema_file = read_json(&arguments.schema, format.of_messages())?;
    let sources = Sources { schema: Some(&schema_file), ..Sources::default() };
    let mut run = Run {
        schema: Schema::new(&schema_file.text)
            .map_err(|error| refuse(&error.refusal, format.of_messages(), &sources))?,
        defaults: arguments.flags.choices(format.of_messages())?,
        settings: Settings::of(arguments)?,
        replies: replies::gather(&arguments.replies)?,
        format,
        seen: HashMap::default(),
    };
    let (mut documents, progress) = lines::open(path)?;
    let mut batch = Batch::create(arguments.batch.as_deref(), run.defaults.options.target)?;
    let mut printer = Printer::new(format, &run.schema, progress);
    if arguments.batch.is_some() {
        // As behind `head`. The batch must be whole all the same.
        printer.outlast_reader();
    }
    let (mut open_documents, mut notes) = (0, Problems::default());
    while let Some(line) = documents.next(limits::LINE_BYTES).map_err(|error| input::unreadable(path, error))? {
        if line.is_empty() {
            continue;
        }
        let mut head = LineHead::numbered(documents.number);
        let replayed = match run.start(&line, &mut head) {
            Ok((mut conversation, settings)) => {
                let replayed = conversation.replay(|request| batch.add(&request, &settings[request.opinion()]))?;
                notes.extend_with_new(conversation.warnings().iter().cloned());
                replayed
            }
            Err(refusal) => Replayed::Ended(Err(refusal.into()).into()),
        };
        match replayed {
            Replayed::Open => open_documents += 1,
            Replayed::Ended(outcome) => printer.print(head.with(&outcome, format))?,
        }
    }
    let files = batch.finish()?;
    let outcome = printer.finish();
    diagnostics::print_warnings(notes.as_slice(), &sources)?;
    run.report(&batch, &files, open_documents)?;
    if batch.requests() > 0 && files.is_empty() {
        return Err(Exit::Failed("some documents lack replies; --batch FILE writes their requests".into()));
    }
    outcome
}

impl Run {
    /// The conversation, and the caller's members of the requests of each opinion.
    fn start(&mut self, line: &[u8], head: &mut LineHead) -> Result<(Conversation, Vec<Json<'static>>), Refusal> {
        let (_, mut members) = RequestMembers::of_body_within(line, limits::LINE_BYTES)?;
        head.note_ids(&members);
        if let Some(first) = runs::id_in(&members)
            .map(|(id, _)| *self.seen.entry(id).or_insert(head.number))
            .filter(|first| *first != head.number)
        {
            let msg = format!(
                "Line {first} has this id too. Results and labels are paired by it, so give each document its own."
            );
            return Err(Refusal::invalid_request("id", Code::InvalidMember, msg));
        }
        let own_settings = settings::taken_from(&mut members)?;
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
            ));
        }
        if choices.further.iter().any(|opinion| opinion.target.is_some()) {
            let msg = "A batch is for one target, so \"opinions\" is a number here.";
            return Err(Refusal::invalid_request("opinions", Code::InvalidMember, msg));
        }
        if self.format == VerdictFormat::Html {
            head.background = Background::of(&choices.options);
        }
        let mut job = choices.into_job();
        let settings = self.settings.apply(&mut job, &own_settings);
        let conversation = Conversation::new(&self.schema, job).map_err(|error| *error.refusal)?;
        Ok((conversation.journal(self.replies.clone()), settings))
    }

    fn report(&self, batch: &Batch, files: &[PathBuf], open_documents: usize) -> io::Result<()> {
        let (mut stderr, unused) = (io::stderr(), self.replies.unused());
        if unused > 0 {
            writeln!(
                stderr,
                "replies that answer no request: {unused}\n  they are for another --model, --set, schema, option or document"
            )?;
        }
        if batch.requests() > 0 && !files.is_empty() && !self.settings.has_model() {
            writeln!(stderr, "the batch names no model, and a provider will refuse it; give --model NAME")?;
        }
        if files.len() > 1 {
            let names = listed(files.iter().map(|path| path.display()));
            writeln!(
                stderr,
                "the provider limits a file's size and models, so send each of these: {}",
                visible(&names)
            )?;
        }
        writeln!(stderr, "still to ask: {} (documents that wait: {open_documents})", batch.requests())?;
        for (cause, count) in &batch.causes {
            let words = match cause {
                Cause::FirstTime => "with no reply yet",
                Cause::ProviderFailed => "that failed at the provider",
                Cause::AnswerRefused => "after an answer that was refused",
                Cause::AnswerCutOff => "for the halves of a piece that was cut off",
                Cause::PiecesDisagree => "on which pieces disagree",
                Cause::RowsOmitted => "for rows that an answer left out",
            };
            writeln!(stderr, "  {count} {words}")?;
        }
        Ok(())
    }
}
