//! The servers that a request can be prepared for, and what each allows in a schema.

use strum::{EnumString, VariantNames};

/// The server that a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Target {
    /// OpenAI's chat completions, and the servers that follow them.
    OpenAi,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
    /// Ollama's `/api/chat`.
    Ollama,
    /// llama.cpp's chat completions, with a grammar.
    #[strum(serialize = "llama.cpp")]
    LlamaCpp,
    /// vLLM's, with a grammar.
    Vllm,
    /// SGLang's, with a grammar.
    Sglang,
}

/// The part of JSON Schema that a provider takes. `docs/prepare.md` has the same as a table.
pub struct Subset {
    pub objects: Objects,
    pub recursion: Recursion,
    /// The constraints that may be sent. The others are said in words.
    pub keywords: &'static [&'static str],
    pub formats: &'static [&'static str],
    /// The largest `minItems`, `maxLength` and the like.
    pub largest_count: usize,
    pub most: Size,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objects {
    /// Maps, tuples, free values and any root can be sent as they are.
    Open,
    /// Every object lists its properties, and the root is one.
    Closed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recursion {
    Anywhere,
    ThroughOptional,
    Nowhere,
}

/// What providers count in a schema.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub depth: usize,
    pub properties: usize,
    pub optional_properties: usize,
    pub union_properties: usize,
    pub options: usize,
    /// Of all names and options.
    pub characters: usize,
    /// Of the options of one enum that has more than [`LONG_ENUM`].
    pub long_enum_characters: usize,
}

pub const LONG_ENUM: usize = 250;

const UNLIMITED: Size = Size {
    depth: usize::MAX,
    properties: usize::MAX,
    optional_properties: usize::MAX,
    union_properties: usize::MAX,
    options: usize::MAX,
    characters: usize::MAX,
    long_enum_characters: usize::MAX,
};

/// What a grammar or a prompt can say.
pub const WHOLE: Subset = Subset {
    objects: Objects::Open,
    recursion: Recursion::Anywhere,
    keywords: &[],
    formats: &[],
    largest_count: usize::MAX,
    most: UNLIMITED,
};

const OPENAI: Subset = Subset {
    objects: Objects::Closed,
    keywords: &[
        "pattern",
        "minLength",
        "maxLength",
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minItems",
        "maxItems",
    ],
    formats: &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"],
    largest_count: crate::limits::SENT_COUNT,
    most: Size {
        depth: 10,
        properties: 5_000,
        optional_properties: 0,
        options: 1_000,
        characters: 120_000,
        long_enum_characters: 15_000,
        ..UNLIMITED
    },
    ..WHOLE
};

const ANTHROPIC: Subset = Subset {
    objects: Objects::Closed,
    recursion: Recursion::Nowhere,
    keywords: &["pattern", "minItems"],
    formats: &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"],
    largest_count: 1,
    most: Size { optional_properties: 24, union_properties: 16, ..UNLIMITED },
};

const GEMINI: Subset = Subset {
    recursion: Recursion::ThroughOptional,
    keywords: &["minimum", "maximum", "minItems", "maxItems"],
    formats: &["date-time", "date", "time"],
    largest_count: crate::limits::SENT_COUNT,
    ..WHOLE
};

/// Ollama turns a schema into a grammar, and fails on patterns that are beyond its converter.
const OLLAMA: Subset = Subset {
    keywords: &["minLength", "maxLength", "minItems", "maxItems"],
    formats: &["date-time", "date", "time", "uuid"],
    largest_count: crate::limits::SENT_COUNT,
    ..WHOLE
};

impl Target {
    /// None if it takes a grammar.
    pub(crate) fn subset(self) -> Option<&'static Subset> {
        match self {
            Self::OpenAi => Some(&OPENAI),
            Self::Anthropic => Some(&ANTHROPIC),
            Self::Gemini => Some(&GEMINI),
            Self::Ollama => Some(&OLLAMA),
            Self::LlamaCpp | Self::Vllm | Self::Sglang => None,
        }
    }

    /// Such a server often runs a small model, and obeys a chat template's marks in the text of a message.
    pub(crate) fn is_self_hosted(self) -> bool {
        !matches!(self, Self::OpenAi | Self::Anthropic | Self::Gemini)
    }
}

impl Size {
    /// The first count that is past its limit, in words.
    pub fn excess(&self, most: &Self) -> Option<String> {
        let counts = [
            (self.depth, most.depth, "levels of nesting"),
            (self.properties, most.properties, "properties"),
            (self.optional_properties, most.optional_properties, "optional properties"),
            (self.union_properties, most.union_properties, "properties that are unions or nullable"),
            (self.options, most.options, "enum values"),
            (self.characters, most.characters, "characters of names and enum values"),
            (self.long_enum_characters, most.long_enum_characters, "characters in one long enum"),
        ];
        let (count, most, what) = counts.into_iter().find(|(count, most, _)| count > most)?;
        Some(format!("{count} {what}, and the provider takes {most}"))
    }
}
