//! The command line: the same engine with no server.

mod args;
mod diagnostics;
mod input;
mod lines;
mod locate;
mod table;
mod terminal;

use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr};
use std::panic::catch_unwind;
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind as UsageError;

use crate::api::{self, Output, Schema};
use crate::base::json::Style;
use crate::base::problem::{ErrorKind, Refusal};
use crate::base::{limits, work};
use crate::doors::http::{self, Listen};
use crate::doors::wire::{Reply, RequestMembers};
use crate::request::Preparation;
use crate::schema::compile;
use crate::syntax::parse;
use args::{Command, OutputFormat, VerdictFormat};
use diagnostics::Sources;
use input::InputFile;

/// Runs the `fillplan` command with the arguments of this process.
pub fn run() -> ExitCode {
    let outcome = match Command::from_arguments(std::env::args_os().collect()) {
        Ok(command) => catch_unwind(|| work::on_large_stack(|| execute(command)))
            .unwrap_or_else(|_| Err(Exit::Failed("internal error".into()))),
        Err(error) if error.kind() == UsageError::ValueValidation || error.kind() == UsageError::InvalidValue => {
            let rendered = error.to_string();
            let cause = rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Err(Exit::Usage(cause.split_whitespace().collect::<Vec<_>>().join(" ")))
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
    ExitCode::from(status)
}

enum Exit {
    /// The refusal has been printed.
    Refused,
    Failed(String),
    Usage(String),
    /// Standard output is a pipe that was closed, as by `head`.
    ReaderLeft,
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
    input::check_distinct([
        Some(&*arguments.schema),
        arguments.context.as_deref(),
        arguments.examples.as_deref(),
        arguments.messages.as_deref(),
    ])?;
    let schema = read_json(&arguments.schema, format)?;
    let context = arguments.context.as_deref().map(InputFile::read).transpose()?;
    let messages = arguments.messages.as_deref().map(|path| read_json(path, format)).transpose()?;
    let examples = arguments.examples.as_deref().map(|path| read_json(path, format)).transpose()?;
    let sources = Sources { schema: Some(&schema), ..Sources::default() };
    let asked = Preparation {
        target: arguments.target,
        context: context.as_ref().map(|context| context.text.as_str().into()),
        instructions: arguments.instructions.as_deref().map(Into::into),
        examples: examples.as_ref().map(|examples| examples.text.as_str().into()),
        messages: messages.as_ref().map(|messages| messages.text.as_str().into()),
        using: arguments.using.unwrap_or_default(),
        grounding: arguments.grounding,
        split: arguments.split,
        logprobs: arguments.logprobs,
    };
    let prepared = api::in_full(|| Schema::deferred(&schema.text).prepared(&asked));
    let prepared = prepared.map_err(|refusal| refuse(&refusal, format, &sources))?;
    if format == OutputFormat::Json {
        return Ok(print_json(&prepared.to_json())?);
    }
    let whole = prepared.to_json();
    let body = if arguments.split.is_some() { &whole } else { prepared.request() };
    print_json(
        &parse::document(body, usize::MAX).map_or(body.into(), |parsed| parsed.value.to_text(Style::Indented(0))),
    )?;
    Ok(diagnostics::print_warnings(prepared.warnings(), &sources)?)
}

fn validate(arguments: &args::Validate) -> Result<(), Exit> {
    let format = OutputFormat::or_default(arguments.format.map(VerdictFormat::of_messages));
    let is_page = arguments.format == Some(VerdictFormat::Html);
    if is_page && arguments.lines {
        return Err(Exit::Usage("--format html shows one answer, so it does not go with --lines".into()));
    }
    let json_input = arguments.response.as_deref().or(arguments.pieces.as_deref());
    let input = json_input.or(arguments.input.as_deref()).unwrap_or(Path::new(input::STANDARD_INPUT));
    input::check_distinct([Some(input), arguments.schema.as_deref(), arguments.context.as_deref()])?;
    let schema = arguments.schema.as_deref().map(|path| read_json(path, format)).transpose()?;
    let context = arguments.context.as_deref().map(InputFile::read).transpose()?;
    let schema_text = schema.as_ref().map(|schema| schema.text.as_str());
    let options = arguments.options(context.as_ref().map(|context| context.text.as_str()));
    if arguments.lines {
        return lines::validate(input, &lines::Defaults { schema: schema_text, options }, format);
    }
    let source = if json_input.is_some() { read_json(input, format) } else { InputFile::read(input) }?;
    let sources =
        Sources { schema: schema.as_ref(), output: Some(&source).filter(|_| json_input.is_none()), request: None };
    let output = match (&arguments.response, &arguments.pieces) {
        (Some(_), _) => Output::Response(&source.text),
        (_, Some(_)) => Output::Pieces(&source.text),
        _ => Output::Text(&source.text),
    };
    let outcome = api::in_full(|| schema_text.map_or_else(Schema::any, Schema::deferred).answer(output, &options));
    if is_page {
        let reply = outcome.as_ref().map_or_else(Reply::refusal, crate::doors::wire::validate::reply);
        let page = crate::review_page(reply.json(), options.context.as_deref().unwrap_or_default());
        writeln!(io::stdout(), "{}", page.map_err(|error| Exit::Failed(error.to_string()))?)?;
    }
    let answer = outcome.map_err(|refusal| refuse(&refusal, format, &sources))?;
    match format {
        _ if is_page => Ok(()),
        OutputFormat::Json => print_json(&answer.to_json()),
        OutputFormat::Text => diagnostics::print_verdict(&answer, &sources),
    }?;
    if answer.is_valid() { Ok(()) } else { Err(Exit::Refused) }
}

/// Reads a file that must hold JSON. If it does not, it is refused as the route would refuse it.
fn read_json(path: &Path, format: OutputFormat) -> Result<InputFile, Exit> {
    let source = InputFile::read(path)?;
    if serde_json::from_str::<serde::de::IgnoredAny>(&source.text).is_err()
        && let Err(refusal) = RequestMembers::of_body(source.text.as_bytes())
    {
        return Err(refuse(&refusal, format, &Sources { request: Some(&source), ..Sources::default() }));
    }
    Ok(source)
}

fn print_json(json: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", terminal::safe_json(json))
}

fn refuse(refusal: &Refusal, format: OutputFormat, sources: &Sources<'_>) -> Exit {
    _ = match format {
        OutputFormat::Json => print_json(Reply::refusal(refusal).json()),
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
