//! The command line's grammar and help.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, ValueEnum};
use strum::VariantNames;

use super::flags::{FillFlags, PrepareFlags, ValidateFlags};
use crate::base::json::Json;
use crate::base::limits;
use crate::base::span::Offsets;
use crate::doors::http::{Listen, Settings};
use crate::schema::plan::Profile;

const EXAMPLES: &str = "\
Examples:
  fillplan serve --listen 0.0.0.0:7411
  fillplan compile schema.json --profile extended
  fillplan prepare schema.json --target openai --context invoice.txt
  fillplan validate answer.txt --schema schema.json
  fillplan validate --lines requests.jsonl --schema schema.json > replies.jsonl
  fillplan fill --lines documents.jsonl --schema schema.json --target openai --model NAME --batch batch.jsonl
  fillplan score run.jsonl --labels labels.jsonl
  fillplan learn run.jsonl --labels labels.jsonl --schema schema.json > lessons.json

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

const FILL_EXAMPLES: &str = "\
Example: write a batch, have the provider run it, and then read its results. Repeat until nothing is left to ask.
  fillplan fill --lines documents.jsonl --schema schema.json --target openai --model NAME --batch batch-1.jsonl
  fillplan fill --lines documents.jsonl --schema schema.json --target openai --model NAME --batch batch-2.jsonl \\
      --replies results-1.jsonl > run.jsonl";

#[cfg(feature = "read")]
const READ_EXAMPLES: &str = "\
Examples:
  fillplan read invoices/*.pdf > documents.jsonl
  tesseract scan.png scan tsv && fillplan read scan.png --ocr scan.tsv >> documents.jsonl";

const SCORE_EXAMPLES: &str = "\
Examples:
  fillplan score run.jsonl --labels labels.jsonl
  fillplan score run.jsonl --labels labels.jsonl --baseline last-week.jsonl --format html > score.html";

const REVIEW_EXAMPLES: &str = "\
Examples:
  fillplan review run.jsonl --documents documents.jsonl --schema schema.json --sample 100 > sample.html
  fillplan review run.jsonl --documents documents.jsonl --schema schema.json --labels labels.jsonl > left.html";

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
    /// Fill a schema from many documents, through a provider's batch files
    #[command(after_help = FILL_EXAMPLES)]
    Fill(Fill),
    /// Make a document of each PDF, PNG or JPEG: its text, and the image and the words of each page
    #[cfg(feature = "read")]
    #[command(after_help = READ_EXAMPLES)]
    Read(Read),
    /// Measure a run against labels
    #[command(after_help = SCORE_EXAMPLES)]
    Score(Scoring),
    /// Make the page on which a person checks what is left to check, or a random sample
    #[command(after_help = REVIEW_EXAMPLES)]
    Review(Review),
    /// Learn from a run and its labels which fields to check, and which answer to trust
    #[command(
        after_help = "Example:\n  fillplan learn run.jsonl --labels labels.jsonl --schema schema.json > lessons.json"
    )]
    Learn(Learn),
    /// Print the accepted and the reviewed documents of a run as a table
    #[command(after_help = "Example:\n  fillplan export run.jsonl --labels labels.jsonl --rows /lines > lines.csv")]
    Export(Export),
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
    pub fn or_default(chosen: Option<Self>) -> Self {
        chosen.unwrap_or(if std::io::stdout().is_terminal() { Self::Text } else { Self::Json })
    }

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
    #[command(flatten)]
    pub flags: PrepareFlags,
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
    /// A JSON array of several answers to the same question, in place of OUTPUT
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "lines", "response", "pieces"])]
    pub answers: Option<PathBuf>,
    /// A JSON Schema. Without one, only find and parse
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    #[command(flatten)]
    pub flags: ValidateFlags,
    /// text, json, or html: a page with the values marked in the source [default: text on a terminal, else json]
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    pub format: Option<VerdictFormat>,
}

#[derive(Args)]
pub struct Fill {
    /// One {"id", "context"} a line, plain or gzip. A line may have its own options [default: standard input]
    #[arg(value_name = "DOCUMENTS")]
    pub input: Option<PathBuf>,
    /// Read one document a line
    #[arg(long, required = true)]
    pub lines: bool,
    /// A JSON Schema, bare or in a provider's envelope
    #[arg(long, value_name = "FILE")]
    pub schema: PathBuf,
    /// The model that each request names. Give the same when you read the replies
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// One more opinion, from this model
    #[arg(long, value_name = "NAME")]
    pub opinion_model: Vec<String>,
    /// A member of each request, such as max_tokens=32000 or reasoning.effort=low
    #[arg(long, value_name = "NAME=VALUE", value_parser = super::fill::assignment)]
    pub set: Vec<Json<'static>>,
    /// The results of an earlier batch. Give one for each round so far
    #[arg(long, value_name = "FILE")]
    pub replies: Vec<PathBuf>,
    /// Where to write what is still to be asked, in the provider's batch format
    #[arg(long, value_name = "FILE")]
    pub batch: Option<PathBuf>,
    #[command(flatten)]
    pub flags: FillFlags,
    /// text, json, or html: a page for a reviewer [default: text on a terminal, else json]
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    pub format: Option<VerdictFormat>,
}

#[cfg(feature = "read")]
#[derive(Args)]
pub struct Read {
    /// Each gets a line {"id", "context"}, as fill --lines takes it
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// The words of that one file: TSV from Tesseract, JSON from Textract or Docling, or {"pages": [{"words": [{"text", "box"}]}]}
    #[arg(long, value_name = "FILE")]
    pub ocr: Option<PathBuf>,
    /// Leave the images of the pages out
    #[arg(long)]
    pub no_images: bool,
}

#[derive(Args)]
pub struct Run {
    /// One result a line, each with its "id", as from fill or validate --lines [default: standard input]
    #[arg(value_name = "RUN")]
    pub results: Option<PathBuf>,
    /// One {"id", "value"} a line, as the reviewer's page saves them. Of several files, the last that has an id counts
    #[arg(long, value_name = "FILE")]
    pub labels: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Review {
    #[command(flatten)]
    pub run: Run,
    /// One {"id", "context"} a line: the documents that the run was made from
    #[arg(long, value_name = "FILE")]
    pub documents: PathBuf,
    /// A JSON Schema, which corrections are checked against
    #[arg(long, value_name = "FILE")]
    pub schema: PathBuf,
    /// Draw this many documents at random, to be checked whole
    #[arg(long, value_name = "N")]
    pub sample: Option<std::num::NonZeroUsize>,
    /// The unit of "start" and "end" in the run
    #[arg(long, default_value = "code_points", value_parser = one_of::<Offsets>(), ignore_case = true)]
    pub offsets: Offsets,
}

#[derive(Args)]
#[command(mut_arg("labels", |labels| labels.required(true)))]
pub struct Learn {
    #[command(flatten)]
    pub run: Run,
    /// The JSON Schema of the run
    #[arg(long, value_name = "FILE")]
    pub schema: PathBuf,
    /// How right the fields that nobody checks should be
    #[arg(long, value_name = "SHARE", default_value_t = limits::lessons::ACCURACY, value_parser = super::flags::share)]
    pub accuracy: f64,
    /// The unit of "start" and "end" in the run
    #[arg(long, default_value = "code_points", value_parser = one_of::<Offsets>(), ignore_case = true)]
    pub offsets: Offsets,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TableFormat {
    Csv,
    Json,
}

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    pub run: Run,
    /// A list, such as /lines. Each of its items gets a row
    #[arg(long, value_name = "POINTER")]
    pub rows: Option<String>,
    /// csv, or json: one object a line
    #[arg(long, default_value = "csv", ignore_case = true, hide_possible_values = true)]
    pub format: TableFormat,
}

#[derive(Args)]
#[command(mut_arg("labels", |labels| labels.required(true)))]
pub struct Scoring {
    #[command(flatten)]
    pub run: Run,
    /// An earlier run, to compare with
    #[arg(long, value_name = "RUN")]
    pub baseline: Option<PathBuf>,
    /// A JSON Schema, which says what is generated and so left out
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// table, json or html [default: table on a terminal, else json]
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    pub format: Option<VerdictFormat>,
}
