//! The command line's grammar and help.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, Parser, ValueEnum};
use strum::VariantNames;

use crate::doors::http::{Listen, Settings};
use crate::grounding::Grounding;
use crate::reply::check::{Coerce, Pick, Validation, Warnings};
use crate::reply::providers::FinishReason;
use crate::request::{Target, Use};
use crate::schema::load::Formats;
use crate::schema::plan::Profile;

const EXAMPLES: &str = "\
Examples:
  fillplan serve --listen 0.0.0.0:7411
  fillplan compile schema.json --profile extended
  fillplan prepare schema.json --target openai --context invoice.txt
  fillplan validate answer.txt --schema schema.json
  fillplan validate --lines requests.jsonl --schema schema.json > replies.jsonl

With no command, fillplan serves. \"-\" is standard input.
Exit status: 0 success, 1 refusal, 2 wrong usage or an unreadable file.";

const COMPILE_EXAMPLES: &str = "\
Examples:
  fillplan compile schema.json
  fillplan compile schema.json --profile extended --format json > plan.json";

const PREPARE_EXAMPLES: &str = "\
Example:
  fillplan prepare schema.json --target llama.cpp --context invoice.txt | jq .request > request.json";

const VALIDATE_EXAMPLES: &str = "\
Examples:
  echo \"Sure: {'ok': True}\" | fillplan validate
  fillplan validate answer.txt --schema schema.json --context invoice.txt --grounding require
  fillplan validate answer.txt --schema schema.json --context invoice.txt --format html > review.html
  fillplan validate --lines requests.jsonl --schema schema.json --coerce lenient > replies.jsonl";

/// Compiles JSON Schemas into fill plans, and recovers and validates the JSON in a model's text
#[derive(Parser)]
#[command(name = "fillplan", version, propagate_version = true, after_help = EXAMPLES)]
pub enum Command {
    /// Run the HTTP service
    #[command(after_help = "Example:\n  FILLPLAN_LOG_FORMAT=json fillplan serve --listen 0.0.0.0:7411")]
    Serve(Settings),
    /// Turn a schema into a fill plan
    #[command(after_help = COMPILE_EXAMPLES)]
    Compile(Compile),
    /// Make the request for a model
    #[command(after_help = PREPARE_EXAMPLES)]
    Prepare(Prepare),
    /// Find, repair and check the JSON in a model's output
    #[command(after_help = VALIDATE_EXAMPLES)]
    Validate(Box<Validate>),
    /// Exit 0 if the server is live
    Health(Listen),
}

impl Command {
    pub fn from_arguments(mut arguments: Vec<OsString>) -> Result<Self, clap::Error> {
        let is_serve_flag = |word: &str| word.starts_with("--") && !matches!(word, "--help" | "--version");
        if arguments.get(1).is_none_or(|word| word.to_str().is_some_and(is_serve_flag)) {
            arguments.insert(arguments.len().min(1), "serve".into());
        }
        Self::try_parse_from(arguments)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    /// For people: a table of the plan, or the value and its repairs
    #[value(alias = "table")]
    Text,
    /// The route's reply
    Json,
}

impl OutputFormat {
    pub fn or_default(chosen: Option<Self>) -> Self {
        chosen.unwrap_or(if std::io::stdout().is_terminal() { Self::Text } else { Self::Json })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum VerdictFormat {
    #[value(alias = "table")]
    Text,
    Json,
    Html,
}

impl VerdictFormat {
    /// For all but the verdict itself, such as a file that is not JSON.
    pub fn of_messages(self) -> OutputFormat {
        if self == Self::Json { OutputFormat::Json } else { OutputFormat::Text }
    }
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse())
}

#[derive(Args)]
pub struct Compile {
    /// A JSON Schema, bare or in a provider's envelope
    pub schema: PathBuf,
    /// Which schemas compile
    #[arg(long, default_value = "strict", value_parser = one_of::<Profile>(), ignore_case = true)]
    pub profile: Profile,
    /// table or json [default: table on a terminal, else json]
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    pub format: Option<OutputFormat>,
}

#[derive(Args)]
pub struct Prepare {
    /// A JSON Schema, bare or in a provider's envelope
    pub schema: PathBuf,
    /// The server that the request is for
    #[arg(long, value_parser = one_of::<Target>(), ignore_case = true)]
    pub target: Target,
    /// The source text to extract from
    #[arg(long, value_name = "FILE")]
    pub context: Option<PathBuf>,
    /// Your own words for the model
    #[arg(long, value_name = "TEXT")]
    pub instructions: Option<String>,
    /// A JSON array of {"context": …, "value": …}
    #[arg(long, value_name = "FILE")]
    pub examples: Option<PathBuf>,
    /// A JSON array of your own turns, in the target's format
    #[arg(long, value_name = "FILE")]
    pub messages: Option<PathBuf>,
    /// Whether the model answers in a format, or calls the schema's tools [default: format]
    #[arg(long = "use", value_parser = one_of::<Use>(), ignore_case = true, value_name = "HOW")]
    pub using: Option<Use>,
    /// report: a grammar keeps only the shape [default: require]
    #[arg(long, value_parser = one_of::<Grounding>(), ignore_case = true, value_name = "MODE")]
    pub grounding: Option<Grounding>,
    /// Take the source in pieces of at most this many characters
    #[arg(long, value_name = "CHARACTERS", requires = "context")]
    pub split: Option<usize>,
    /// Whether to ask for the probabilities of tokens [default: true, but for gemini and openai-responses]
    #[arg(long, action = ArgAction::Set, value_parser = BoolishValueParser::new(), value_name = "BOOL")]
    pub logprobs: Option<bool>,
    /// text or json [default: text on a terminal, else json]
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    pub format: Option<OutputFormat>,
}

#[derive(Args)]
pub struct Validate {
    /// The model's text or, with --lines, a file of requests [default: standard input]
    #[arg(value_name = "OUTPUT")]
    pub input: Option<PathBuf>,
    /// Read one /validate request or batch result a line, plain or gzip. The other flags give its defaults
    #[arg(long)]
    pub lines: bool,
    /// A provider's whole reply, in place of OUTPUT
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "lines"])]
    pub response: Option<PathBuf>,
    /// A JSON array of the answers to the pieces of a long source, in place of OUTPUT
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "lines", "response"], requires = "context")]
    pub pieces: Option<PathBuf>,
    /// A JSON Schema. Without one, only find and parse
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// The source text, in which to find the extracted values
    #[arg(long, value_name = "FILE")]
    pub context: Option<PathBuf>,
    /// The output answers a request that was prepared for this server
    #[arg(long, value_parser = one_of::<Target>(), ignore_case = true)]
    pub target: Option<Target>,
    /// Whether a value that is not in the context is a refusal [default: report]
    #[arg(long, value_parser = one_of::<Grounding>(), ignore_case = true, value_name = "MODE")]
    pub grounding: Option<Grounding>,
    /// The provider's stop reason, such as stop or length
    #[arg(long, value_name = "WORD")]
    pub finish_reason: Option<String>,
    /// false: the whole text must be one JSON value [default: true]
    #[arg(long, action = ArgAction::Set, value_parser = BoolishValueParser::new(), value_name = "BOOL")]
    pub repair: Option<bool>,
    /// How far a value's form may be changed to fit the schema [default: default]
    #[arg(long, value_parser = one_of::<Coerce>(), ignore_case = true, value_name = "LEVEL")]
    pub coerce: Option<Coerce>,
    /// Properties worth having even when cut off; "" for none [default: code]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    pub salvage: Option<Vec<String>>,
    /// Which of several valid answers; all: every tool call [default: first]
    #[arg(long, value_parser = one_of::<Pick>(), ignore_case = true, value_name = "WHICH")]
    pub pick: Option<Pick>,
    /// Whether an answer with a warning is a refusal [default: report]
    #[arg(long, value_parser = one_of::<Warnings>(), ignore_case = true, value_name = "MODE")]
    pub warnings: Option<Warnings>,
    /// Whether "format" is asserted [default: true]
    #[arg(long, action = ArgAction::Set, value_parser = BoolishValueParser::new(), value_name = "BOOL")]
    pub formats: Option<bool>,
    /// text, json, or html: a page with the values marked in the source [default: text on a terminal, else json]
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    pub format: Option<VerdictFormat>,
}

impl Validate {
    pub fn options<'r>(&self, context: Option<&'r str>) -> Validation<'r> {
        let usual = Validation::new();
        let names = |names: &Vec<String>| {
            names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
        };
        Validation {
            formats: self.formats.map_or(usual.formats, Formats::from),
            target: self.target,
            context: context.map(Into::into),
            repair: self.repair.unwrap_or(usual.repair),
            coerce: self.coerce.unwrap_or_default(),
            salvage: self.salvage.as_ref().map(names),
            pick: self.pick.unwrap_or_default(),
            grounding: self.grounding,
            warnings: self.warnings.unwrap_or_default(),
            finish_reason: self.finish_reason.as_deref().map(FinishReason::named),
            ..usual
        }
    }
}
