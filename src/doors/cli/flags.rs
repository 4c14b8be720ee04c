//! A flag for each option of a route, from the table of settings.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use clap::builder::{BoolishValueParser, PossibleValuesParser, RangedU64ValueParser};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};

use super::args::OutputFormat;
use super::diagnostics::Sources;
use super::input::InputFile;
use super::{Exit, checked_json, documents, refuse};
use crate::api::Opinion;
use crate::base::lessons::Lessons;
use crate::doors::settings::{Choices, Route, Setter, Setting};
use crate::reply::check::Validation;

pub trait OfRoute {
    const ROUTE: Route;
}

pub struct Preparing;
pub struct Validating;
pub struct Filling;

impl OfRoute for Preparing {
    const ROUTE: Route = Route::Prepare;
}

impl OfRoute for Validating {
    const ROUTE: Route = Route::Validate;
}

impl OfRoute for Filling {
    const ROUTE: Route = Route::Fill;
}

pub type PrepareFlags = Flags<Preparing>;
pub type ValidateFlags = Flags<Validating>;
pub type FillFlags = Flags<Filling>;

pub struct Flags<R>(ArgMatches, PhantomData<R>);

fn flag(&Setting { name, setter, help, .. }: &Setting, route: Route) -> Arg {
    let flag =
        Arg::new(name).long(name.replace('_', "-")).help(help).required(name == "target" && route != Route::Validate);
    match setter {
        Setter::Flag(_) => flag.value_name("BOOL").value_parser(BoolishValueParser::new()),
        Setter::Count(_) => flag.value_name("N").value_parser(value_parser!(usize)),
        Setter::Opinions => flag.value_name("N").value_parser(RangedU64ValueParser::<usize>::new().range(1..)),
        Setter::Share(_) => flag.value_name("SHARE").value_parser(share),
        Setter::Word(words, _) => {
            flag.value_name("WORD").value_parser(PossibleValuesParser::new(words)).ignore_case(true)
        }
        Setter::Names(_) => flag.value_name("NAMES").value_delimiter(',').action(clap::ArgAction::Append),
        Setter::Text(_) => flag.value_name("TEXT"),
        Setter::Context | Setter::Lessons | Setter::List(_) => {
            flag.value_name("FILE").value_parser(value_parser!(PathBuf))
        }
    }
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("it must be a number from 0 to 1")
}

impl<R: OfRoute> Args for Flags<R> {
    fn augment_args(command: Command) -> Command {
        command.args(R::ROUTE.settings().map(|setting| flag(setting, R::ROUTE)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<R> FromArgMatches for Flags<R> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.clone(), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = matches.clone();
        Ok(())
    }
}

impl<R: OfRoute> Flags<R> {
    /// The files that the flags name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        R::ROUTE.names().filter_map(|name| self.0.try_get_one::<PathBuf>(name).ok().flatten()).map(PathBuf::as_path)
    }

    /// Reads those files too.
    pub fn choices(&self, format: OutputFormat) -> Result<Choices<'static>, Exit> {
        let (matches, mut choices) = (&self.0, Choices::new(Validation::new()));
        for &Setting { name, setter, .. } in R::ROUTE.settings().filter(|setting| matches.contains_id(setting.name)) {
            let text = || matches.get_one::<String>(name).cloned().unwrap_or_default();
            let path = || matches.get_one::<PathBuf>(name).map_or(Path::new(""), PathBuf::as_path);
            match setter {
                Setter::Flag(set) => set(&mut choices, matches.get_one(name) == Some(&true)),
                Setter::Count(set) => set(&mut choices, matches.get_one(name).copied().unwrap_or_default()),
                Setter::Share(set) => set(&mut choices, matches.get_one(name).copied().unwrap_or_default()),
                Setter::Opinions => {
                    choices.further = matches.get_one(name).copied().and_then(Opinion::further_of).unwrap_or_default()
                }
                Setter::Word(_, set) => set(&mut choices, &text()),
                Setter::Names(set) => {
                    let names = matches.get_many::<String>(name).into_iter().flatten().map(|name| name.trim());
                    set(&mut choices, names.filter(|name| !name.is_empty()).map(str::to_owned).collect());
                }
                Setter::Text(set) => set(&mut choices, text().into()),
                Setter::Context => choices.options.set_context(documents::context_in_file(path())?),
                Setter::Lessons => {
                    let lessons = Lessons::from_json(&InputFile::read(path())?.text);
                    choices.options.lessons =
                        Some(lessons.map_err(|error| refuse(&error.refusal, format, &Sources::default()))?);
                }
                Setter::List(set) => {
                    set(&mut choices, checked_json(as_array(InputFile::read(path())?), format)?.text.into())
                }
            }
        }
        Ok(choices)
    }
}

/// The reviewer's page saves its labels one a line, and they serve as examples too.
fn as_array(file: InputFile) -> InputFile {
    let lines: Vec<_> = file.text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() || !lines.iter().all(|line| line.starts_with('{')) {
        return file;
    }
    InputFile { text: format!("[{}]", lines.join(",\n")), name: file.name }
}
