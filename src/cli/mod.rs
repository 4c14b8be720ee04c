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
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;

use crate::engine::{Engine, Members, Operation, Reply};
use crate::http::{self, Listen};
use crate::json::{Json, ObjectWriter};
use crate::{limits, work};
use args::{Command, Format};
use diagnostics::Sources;
use input::Source;

/// Runs the `fillplan` command with the arguments of this process.
pub fn run() -> ExitCode {
    let outcome = match Command::from_arguments(std::env::args_os().collect()) {
        Ok(command) => {
            work::on_large_stack(|| execute(command)).unwrap_or_else(|| Err(Failure::Failed("internal error".into())))
        }
        Err(error) if error.kind() == ErrorKind::ValueValidation || error.kind() == ErrorKind::InvalidValue => {
            let rendered = error.to_string();
            let cause = rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Err(Failure::Usage(cause.split_whitespace().collect::<Vec<_>>().join(" ")))
        }
        Err(error) => error.exit(),
    };
    let (status, message) = match outcome {
        Ok(()) | Err(Failure::ReaderLeft) => (0, None),
        Err(Failure::Refused) => (1, None),
        Err(Failure::Failed(message)) => (1, Some(message)),
        Err(Failure::Usage(message)) => (2, Some(message)),
    };
    message.inspect(|message| _ = writeln!(io::stderr(), "fillplan: {}", terminal::visible(message)));
    ExitCode::from(status)
}

enum Failure {
    /// The refusal has been printed.
    Refused,
    Failed(String),
    Usage(String),
    /// Standard output is a pipe that was closed, as by `head`.
    ReaderLeft,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ReaderLeft
        } else {
            Self::Usage(format!("cannot write: {error}"))
        }
    }
}

fn execute(command: Command) -> Result<(), Failure> {
    match command {
        Command::Serve(settings) => http::serve(&settings).map_err(Failure::Failed),
        Command::Compile(arguments) => compile(&arguments),
        Command::Validate(arguments) => validate(&arguments),
        Command::Health(listen) => health(&listen),
    }
}

fn compile(arguments: &args::Compile) -> Result<(), Failure> {
    let format = Format::or_default(arguments.format);
    let schema = read_json(&arguments.schema, format)?;
    let request = format!(r#"{{"profile":"{}","schema":{}}}"#, arguments.profile, schema.text);
    let reply = Engine::new().run(Operation::Compile, request.as_bytes(), &Members::default());
    print(&reply, format, &Sources { schema: Some(&schema), ..Sources::default() }, table::print)
}

fn validate(arguments: &args::Validate) -> Result<(), Failure> {
    let format = Format::or_default(arguments.format);
    let input =
        arguments.response.as_deref().or(arguments.input.as_deref()).unwrap_or(Path::new(input::STANDARD_INPUT));
    let paths = [Some(input), arguments.schema.as_deref(), arguments.context.as_deref()];
    if paths.into_iter().flatten().filter(|path| input::is_standard_input(path)).count() > 1 {
        return Err(Failure::Usage("only one of the inputs can be standard input".into()));
    }
    let schema = arguments.schema.as_deref().map(|path| read_json(path, format)).transpose()?;
    let context = arguments.context.as_deref().map(Source::read).transpose()?;
    let response = arguments.response.as_deref().map(|path| read_json(path, format)).transpose()?;
    let output = (response.is_none() && !arguments.lines).then(|| Source::read(input)).transpose()?;

    let mut request = String::new();
    let mut members = ObjectWriter::new(&mut request);
    for (name, source) in [("schema", &schema), ("response", &response)] {
        source.as_ref().inspect(|source| members.member(name).push_str(&source.text));
    }
    for (name, text) in [
        ("output", output.as_ref().map(|source| &source.text)),
        ("context", context.as_ref().map(|source| &source.text)),
        ("grounding", arguments.grounding.as_ref()),
        ("finish_reason", arguments.finish_reason.as_ref()),
        ("coerce", arguments.coerce.as_ref()),
        ("pick", arguments.pick.as_ref()),
    ] {
        text.inspect(|text| members.string(name, text));
    }
    for (name, flag) in [("repair", arguments.repair), ("formats", arguments.formats)] {
        flag.inspect(|flag| members.value(name, &Json::Bool(*flag)));
    }
    if let Some(names) = &arguments.salvage {
        members.value(
            "salvage",
            &Json::Array(
                names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).map(Json::from).collect(),
            ),
        );
    }
    drop(members);

    if arguments.lines {
        return lines::validate(input, &Members::of_object(&request).unwrap_or_default(), format);
    }
    let reply = Engine::new().run(Operation::Validate, request.as_bytes(), &Members::default());
    print(
        &reply,
        format,
        &Sources { schema: schema.as_ref(), output: output.as_ref(), request: None },
        diagnostics::print_answer,
    )
}

/// Reads a file that must hold JSON. If it does not, it is refused as the route would refuse it.
fn read_json(path: &Path, format: Format) -> Result<Source, Failure> {
    let source = Source::read(path)?;
    if serde_json::from_str::<serde::de::IgnoredAny>(&source.text).is_err()
        && let Err(refusal) = Members::of_body(source.text.as_bytes())
    {
        print(&refusal.into(), format, &Sources { request: Some(&source), ..Sources::default() }, |_| Ok(()))?;
    }
    Ok(source)
}

fn print(
    reply: &Reply,
    format: Format,
    sources: &Sources<'_>,
    print_success: impl FnOnce(&mut Members<'_>) -> io::Result<()>,
) -> Result<(), Failure> {
    let printed = match format {
        Format::Json => writeln!(io::stdout(), "{}", terminal::safe_json(reply.json())),
        Format::Text => {
            let mut members = Members::of_object(reply.json()).unwrap_or_default();
            let shown = if reply.is_success() { print_success(&mut members) } else { Ok(()) };
            shown.and_then(|()| diagnostics::print_problems(&mut members, sources))
        }
    };
    if reply.is_success() { Ok(printed?) } else { Err(Failure::Refused) }
}

fn health(listen: &Listen) -> Result<(), Failure> {
    let mut address = listen.address;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let config =
        ureq::Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(limits::HEALTH_TIMEOUT));
    match config.build().new_agent().get(format!("http://{address}/healthz")).call() {
        Ok(response) if response.status() == 200 => Ok(()),
        Ok(response) => Err(Failure::Failed(format!("the server at {address} answered {}", response.status()))),
        Err(error) => Err(Failure::Failed(format!("no live server at {address}: {error}"))),
    }
}
