//! Each option, defined once. The routes' members, the command line's flags and the packages' keywords all come from this
//! table, and a test holds `openapi.yaml` and the packages' types to it.

use std::borrow::Cow;

use strum::VariantNames;

use crate::api::{Job, Opinion};
use crate::base::limits;
use crate::base::span::Offsets;
use crate::grounding::Grounding;
use crate::reply::check::{Coerce, Pick, Validation, Warnings};
use crate::reply::providers::FinishReason;
use crate::request::{Preparation, Show, Target, Use};

/// The routes that have options from the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Prepare,
    Validate,
    /// It has those of both the others, and its own.
    Fill,
}

/// What a caller has chosen. What asking and checking share is kept in `options`.
#[derive(Clone)]
pub struct Choices<'r> {
    asked: Preparation<'r>,
    pub options: Validation<'r>,
    retries: usize,
    pub further: Vec<Opinion>,
}

/// An option's type, and where its value goes.
#[derive(Clone, Copy)]
pub enum Setter {
    Flag(fn(&mut Choices<'_>, bool)),
    Count(fn(&mut Choices<'_>, usize)),
    /// From 0 to 1.
    Share(fn(&mut Choices<'_>, f64)),
    /// A count, or a list of the further ones.
    Opinions,
    /// One of these words.
    Word(&'static [&'static str], fn(&mut Choices<'_>, &str)),
    Names(fn(&mut Choices<'_>, Vec<String>)),
    Text(for<'r> fn(&mut Choices<'r>, Cow<'r, str>)),
    /// A text or a document. The command line reads it from a file.
    Context,
    /// A JSON value. The command line reads it from a file.
    Lessons,
    /// An array, as JSON text.
    List(for<'r> fn(&mut Choices<'r>, Cow<'r, str>)),
}

pub struct Setting {
    pub name: &'static str,
    routes: &'static [Route],
    pub setter: Setter,
    /// For `--help`.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub help: &'static str,
}

const BOTH: &[Route] = &[Route::Prepare, Route::Validate];
const ASKING: &[Route] = &[Route::Prepare];
const CHECKING: &[Route] = &[Route::Validate];

static SETTINGS: [Setting; 22] = [
    Setting {
        name: "target",
        routes: BOTH,
        setter: Setter::Word(Target::VARIANTS, |to, word| to.options.target = word.parse().ok()),
        help: "The kind of server that the request is prepared for",
    },
    Setting {
        name: "context",
        routes: BOTH,
        setter: Setter::Context,
        help: "The source, which holds the extracted values: a text, a PDF, an image, or a document from read",
    },
    Setting {
        name: "grounding",
        routes: BOTH,
        setter: Setter::Word(Grounding::VARIANTS, |to, word| to.options.grounding = word.parse().ok()),
        help: "require: a value that the source lacks is refused, and a grammar allows none [default: report]",
    },
    Setting {
        name: "offsets",
        routes: BOTH,
        setter: Setter::Word(Offsets::VARIANTS, |to, word| to.options.offsets = word.parse().unwrap_or_default()),
        help: "The unit of \"start\" and \"end\" [default: code_points]",
    },
    Setting {
        name: "instructions",
        routes: ASKING,
        setter: Setter::Text(|to, text| to.asked.instructions = Some(text)),
        help: "Your own words for the model",
    },
    Setting {
        name: "examples",
        routes: ASKING,
        setter: Setter::List(|to, json| to.asked.examples = Some(json)),
        help: "{\"context\": …, \"value\": …}, as a JSON array or one a line",
    },
    Setting {
        name: "messages",
        routes: ASKING,
        setter: Setter::List(|to, json| to.asked.messages = Some(json)),
        help: "A JSON array of your own turns, in the target's format",
    },
    Setting {
        name: "use",
        routes: ASKING,
        setter: Setter::Word(Use::VARIANTS, |to, word| to.asked.using = word.parse().unwrap_or_default()),
        help: "Whether the model answers in a format, or calls the schema's tools [default: format]",
    },
    Setting {
        name: "split",
        routes: ASKING,
        setter: Setter::Count(|to, count| to.asked.split = Some(count)),
        help: "Take the source in pieces of at most this many characters",
    },
    Setting {
        name: "show",
        routes: ASKING,
        setter: Setter::Word(Show::VARIANTS, |to, word| to.asked.show = word.parse().ok()),
        help: "What the model sees of a document [default: its text, and the image of each page that has no words]",
    },
    Setting {
        name: "logprobs",
        routes: ASKING,
        setter: Setter::Flag(|to, flag| to.asked.logprobs = Some(flag)),
        help: "Whether to ask for the probabilities of tokens [default: only for a server that you host]",
    },
    Setting {
        name: "finish_reason",
        routes: CHECKING,
        setter: Setter::Text(|to, word| to.options.finish_reason = Some(FinishReason::named(&word))),
        help: "The provider's stop reason, such as stop or length",
    },
    Setting {
        name: "repair",
        routes: CHECKING,
        setter: Setter::Flag(|to, flag| to.options.repair = flag),
        help: "false: the whole text must be one JSON value [default: true]",
    },
    Setting {
        name: "coerce",
        routes: CHECKING,
        setter: Setter::Word(Coerce::VARIANTS, |to, word| to.options.coerce = word.parse().unwrap_or_default()),
        help: "How far a value's form may be changed to fit the schema [default: default]",
    },
    Setting {
        name: "salvage",
        routes: CHECKING,
        setter: Setter::Names(|to, names| to.options.salvage = Some(names.into_iter().collect())),
        help: "Properties worth having even when cut off [default: none, or code with --warnings report]",
    },
    Setting {
        name: "pick",
        routes: CHECKING,
        setter: Setter::Word(Pick::VARIANTS, |to, word| to.options.pick = word.parse().unwrap_or_default()),
        help: "Which of several valid answers; all: every tool call [default: first]",
    },
    Setting {
        name: "warnings",
        routes: CHECKING,
        setter: Setter::Word(Warnings::VARIANTS, |to, word| to.options.warnings = word.parse().unwrap_or_default()),
        help: "safe refuses a guess, report returns it, refuse refuses a value that is out of place too [default: safe]",
    },
    Setting {
        name: "formats",
        routes: CHECKING,
        setter: Setter::Flag(|to, flag| to.options.formats = flag.into()),
        help: "Whether \"format\" is asserted [default: true]",
    },
    Setting { name: "lessons", routes: CHECKING, setter: Setter::Lessons, help: "What learn has made of your labels" },
    Setting {
        name: "threshold",
        routes: CHECKING,
        setter: Setter::Share(|to, doubt| to.options.threshold = Some(doubt)),
        help: "The doubt from which a field is listed in to_check [default: that of the lessons]",
    },
    Setting {
        name: "retries",
        routes: &[],
        setter: Setter::Count(|to, count| to.retries = count),
        help: "How often a refused answer is asked for again [default: 2]",
    },
    Setting {
        name: "opinions",
        routes: &[],
        setter: Setter::Opinions,
        help: "How many independent answers to get and vote on [default: 1]",
    },
];

impl Route {
    pub fn settings(self) -> impl Iterator<Item = &'static Setting> + Clone {
        SETTINGS.iter().filter(move |setting| self == Self::Fill || setting.routes.contains(&self))
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.settings().map(|setting| setting.name)
    }
}

impl<'r> Choices<'r> {
    pub fn new(defaults: Validation<'r>) -> Self {
        Self {
            asked: Preparation::new(Target::OpenAi),
            options: defaults,
            retries: limits::RETRIES,
            further: Vec::new(),
        }
    }

    /// With no target chosen, it is OpenAI's.
    pub fn into_job(self) -> Job<'r> {
        let Self { mut asked, mut options, retries, further } = self;
        asked.target = options.target.unwrap_or(asked.target);
        (asked.context, asked.grounding, asked.offsets) = (options.context.take(), options.grounding, options.offsets);
        asked.pages = options.pages.take();
        Job { further, ..Job::new(asked).validation(options).retries(retries) }
    }

    pub fn into_preparation(self) -> Preparation<'r> {
        self.into_job().asked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text from the line that has `start`, up to the next line that is indented no deeper.
    fn block<'t>(text: &'t str, start: &str) -> &'t str {
        let from = text.find(start).unwrap_or_else(|| panic!("{start} is missing"));
        let indent = from - text[..from].rfind('\n').unwrap() - 1;
        let is_inside = |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > indent;
        let mut lines = text[from..].split_inclusive('\n');
        let length = lines.next().unwrap().len() + lines.take_while(is_inside).map(str::len).sum::<usize>();
        &text[from..from + length]
    }

    #[test]
    fn the_api_description_has_each_option_at_its_routes() {
        let description = include_str!("../../openapi.yaml");
        for (route, name) in
            [(Route::Prepare, "PrepareRequest:"), (Route::Validate, "ValidateRequest:"), (Route::Fill, "FillRequest:")]
        {
            for setting in &SETTINGS {
                let is_described = block(description, name).contains(&format!("\n        {}:", setting.name));
                assert_eq!(is_described, route.names().any(|own| own == setting.name), "{name} {}", setting.name);
            }
        }
    }

    #[test]
    fn the_packages_have_a_type_for_each_option_with_each_of_its_words() {
        let python =
            concat!(include_str!("../../python/fillplan/_members.py"), include_str!("../../python/fillplan/_fill.py"));
        let typescript = include_str!("../../node/lib/members.ts");
        for Setting { name, setter, .. } in &SETTINGS {
            assert!(python.contains(&format!("    {name}: ")), "Python lacks {name}");
            assert!(typescript.contains(&format!("  {name}?: ")), "TypeScript lacks {name}");
            let Setter::Word(words, _) = setter else { continue };
            for word in *words {
                assert!([python, typescript].iter().all(|types| types.contains(&format!("\"{word}\""))), "{word}");
            }
        }
    }
}
