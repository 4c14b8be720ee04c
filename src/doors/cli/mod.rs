//! The command line: the same engine with no server.

mod args;
mod diagnostics;
mod documents;
mod export;
mod fill;
mod flags;
mod input;
mod learn;
mod lines;
mod locate;
mod review;
mod runs;
mod score;
mod table;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use clap::error::{ContextKind, ErrorKind as UsageError};

use crate::api::{self, Error, Output, ReviewPage, Schema};
use crate::base::json::Style;
use crate::base::problem::{ErrorKind, Refusal};
use crate::base::{limits, work};
use crate::doors::http::{self, Listen};
use crate::doors::wire::page::Background;
use crate::doors::wire::replies::Several;
use crate::doors::wire::{RequestMembers, RouteReply};
use crate::schema::compile;
use crate::syntax::parse;
use args::{Command, OutputFormat, VerdictFormat};
use diagnostics::Sources;
use input::InputFile;

/// Runs the `fillplan` command, and gives its exit status. The first argument is the name of the program.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let outcome = match Command::from_arguments(arguments) {
        Ok(command) => catch_unwind(AssertUnwindSafe(|| work::on_large_stack(|| execute(command))))
            .unwrap_or_else(|_| Err(Exit::Failed("internal error".into()))),
        Err(error) if error.kind() == UsageError::ValueValidation || error.kind() == UsageError::InvalidValue => {
            let rendered = error.to_string();
            let cause = rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
            Err(Exit::Usage(match variable_behind(&error) {
                Some(name) => format!("the variable {name} has an {cause}"),
                None => cause,
            }))
        }
        Err(error) => error.exit(),
    };
    let (status, message) = match outcome {
        Ok(()) | Err(Exit::ReaderLeft) => (0, None),
        Err(Exit::Refused) => (1, None),
        Err(Exit::Failed(message)) => (1, Some(message)),
        Err(Exit::Usage(message)) => (2, Some(message)),
    };
    if let Some(message) = message {
        _ = writeln!(io::stderr(), "fillplan: {}", terminal::visible(&message));
    }
    status
}

/// The variable that gave a flag its bad value, if one did.
fn variable_behind(error: &clap::Error) -> Option<String> {
    let flag = error.get(ContextKind::InvalidArg)?.to_string();
    let name = format!("FILLPLAN_{}", flag.split(' ').next()?.trim_start_matches('-').replace('-', "_").to_uppercase());
    let value = error.get(ContextKind::InvalidValue)?.to_string();
    (std::env::var(&name).ok()? == value).then_some(name)
}

enum Exit {
    /// The refusal has been printed.
    Refused,
    Failed(String),
    Usage(String),
    /// Standard output is a pipe that was closed, as by `head`.
    ReaderLeft,
}

impl Exit {
    fn into_message(self) -> String {
        match self {
            Self::Failed(message) | Self::Usage(message) => message,
            Self::Refused | Self::ReaderLeft => String::new(),
        }
    }
}

impl From<Refusal> for Exit {
    fn from(refusal: Refusal) -> Self {
        Self::Failed(refusal.detail.first().map(|problem| problem.msg.clone()).unwrap_or_default())
    }
}

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ReaderLeft
        } else {
            Self::Usage(format!("cannot write: {error}"))
        }
    }
}

fn execute(command: Command) -> Result<(), Exit> {
    match command {
        Command::Serve(settings) => http::serve(&settings).map_err(Exit::Failed),
        Command::Compile(arguments) => compile(&arguments),
        Command::Prepare(arguments) => prepare(&arguments),
        Command::Validate(arguments) => validate(&arguments),
        Command::Fill(arguments) => fill::run(&arguments),
        #[cfg(feature = "read")]
        Command::Read(arguments) => documents::read(&arguments),
        Command::Score(arguments) => score::run(&arguments),
        Command::Learn(arguments) => learn::run(&arguments),
        Command::Review(arguments) => review::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Health(listen) => health(&listen),
    }
}

fn compile(arguments: &args::Compile) -> Result<(), Exit> {
    let format = OutputFormat::or_default(arguments.format);
    let schema = read_json(&arguments.schema, format)?;
    let sources = Sources { schema: Some(&schema), ..Sources::default() };
    let mut table = table::Fields::new();
    let written = compile::compile(&schema.text, arguments.profile, &mut |row| {
        if format == OutputFormat::Text {
            table.add(row);
        }
    });
    let written =
        written.map_err(|problems| refuse(&Refusal::new(ErrorKind::InvalidSchema, problems), format, &sources))?;
    if format == OutputFormat::Json {
        return Ok(print_json(&written.json)?);
    }
    table.print(&written.fingerprint)?;
    Ok(diagnostics::print_warnings(&written.warnings, &sources)?)
}

fn prepare(arguments: &args::Prepare) -> Result<(), Exit> {
    let format = OutputFormat::or_default(arguments.format);
    input::check_distinct(arguments.flags.files().chain([&*arguments.schema]))?;
    let schema = read_json(&arguments.schema, format)?;
    let asked = arguments.flags.choices(format)?.into_preparation();
    let sources = Sources { schema: Some(&schema), ..Sources::default() };
    let prepared = schema_in(Some(&schema)).prepare(&asked).map_err(|error| *error.refusal);
    let prepared = prepared.map_err(|refusal| refuse(&refusal, format, &sources))?;
    if format == OutputFormat::Json {
        return Ok(print_json(&prepared.to_json())?);
    }
    let whole = prepared.to_json();
    let body = prepared.request().unwrap_or(&whole);
    print_json(
        &parse::document(body, usize::MAX).map_or(body.into(), |parsed| parsed.value.to_text(Style::Indented(0))),
    )?;
    Ok(diagnostics::print_warnings(prepared.warnings(), &sources)?)
}

fn validate(arguments: &args::Validate) -> Result<(), Exit> {
    let verdict_format = VerdictFormat::or_default(arguments.format);
    let format = verdict_format.of_messages();
    let json_input =
        [&arguments.response, &arguments.pieces, &arguments.answers].into_iter().find_map(|path| path.as_deref());
    let input = input::or_standard_input(json_input.or(arguments.input.as_deref()));
    input::check_distinct(arguments.flags.files().chain([input]).chain(arguments.schema.as_deref()))?;
    let schema_file = arguments.schema.as_deref().map(|path| read_json(path, format)).transpose()?;
    let (schema, options) = (schema_in(schema_file.as_ref()), arguments.flags.choices(format)?.options);
    if arguments.lines {
        return lines::validate(input, &lines::Defaults { schema, options }, verdict_format);
    }
    let file = if json_input.is_some() { read_json(input, format) } else { InputFile::read(input) }?;
    let sources =
        Sources { schema: schema_file.as_ref(), output: json_input.is_none().then_some(&file), request: None };
    let several = match (&arguments.pieces, &arguments.answers) {
        (Some(_), _) => Some(Several::pieces(&file.text)),
        (_, Some(_)) => Some(Several::answers(&file.text)),
        _ => None,
    };
    let several = several.transpose().map_err(|refusal| refuse(&refusal, format, &sources))?;
    let one = if arguments.response.is_some() { Output::Response(&file.text) } else { Output::Text(&file.text) };
    let output = several.as_ref().map_or(one, Several::output);
    let outcome = api::in_full(|| schema.answer(output, &options));
    if verdict_format == VerdictFormat::Html {
        let reply = outcome.as_ref().map_or_else(|refusal| refusal.clone().into(), RouteReply::of_answer);
        let page = ReviewPage::of_one(&schema, &reply.body, &Background::of(&options)).map_err(Exit::from)?;
        writeln!(io::stdout(), "{page}")?;
    }
    let answer = outcome.map_err(|refusal| refuse(&refusal, format, &sources))?;
    match verdict_format {
        VerdictFormat::Html => {}
        VerdictFormat::Json => print_json(&answer.to_json())?,
        VerdictFormat::Text => diagnostics::print_verdict(&answer, &sources)?,
    }
    if answer.is_valid() { Ok(()) } else { Err(Exit::Refused) }
}

fn schema_in(file: Option<&InputFile>) -> Schema {
    file.map_or_else(Schema::any, |file| Schema::unchecked(&file.text))
}

fn read_json(path: &Path, format: OutputFormat) -> Result<InputFile, Exit> {
    checked_json(InputFile::read(path)?, format)
}

/// A file that is not JSON is refused as the route would refuse it.
fn checked_json(file: InputFile, format: OutputFormat) -> Result<InputFile, Exit> {
    if serde_json::from_str::<serde::de::IgnoredAny>(&file.text).is_err()
        && let Err(refusal) = RequestMembers::of_body(file.text.as_bytes())
    {
        return Err(refuse(&refusal, format, &Sources { request: Some(&file), ..Sources::default() }));
    }
    Ok(file)
}

fn print_json(json: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", terminal::safe_json(json))
}

fn refuse(refusal: &Refusal, format: OutputFormat, sources: &Sources<'_>) -> Exit {
    _ = match format {
        OutputFormat::Json => print_json(&Error::from(refusal.clone()).to_json()),
        OutputFormat::Text => diagnostics::print_refusal(refusal, sources),
    };
    Exit::Refused
}

fn health(listen: &Listen) -> Result<(), Exit> {
    let mut address = listen.address;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let config =
        ureq::Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(limits::HEALTH_TIMEOUT));
    match config.build().new_agent().get(format!("http://{address}/healthz")).call() {
        Ok(response) if response.status() == 200 => Ok(()),
        Ok(response) => Err(Exit::Failed(format!("the server at {address} answered {}", response.status()))),
        Err(error) => Err(Exit::Failed(format!("no live server at {address}: {error}"))),
    }
}
