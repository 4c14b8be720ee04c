//! The servers that a request can be prepared for, and what each allows in a schema.

use strum::{EnumString, IntoStaticStr, VariantNames};

/// The server that a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Target {
    /// OpenAI's chat completions, and the servers that follow them.
    OpenAi,
    /// OpenAI's Responses.
    #[strum(serialize = "openai-responses")]
    OpenAiResponses,
    /// Amazon Bedrock's Converse.
    Bedrock,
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
    /// DeepSeek's chat, and other servers that have a JSON mode but take no schema.
    DeepSeek,
    /// A decision model's `POST /v1/systemone`: one question for each field.
    SystemOne,
}

/// The part of JSON Schema that a provider takes. `docs/prepare.md` has the same as a table.
pub struct Subset {
    pub enforcer: Enforcer,
    pub objects: Objects,
    pub recursion: Recursion,
    /// The constraints that may be sent. The others are said in words. `maxLength` and `maxItems` are never among them:
    /// a server meets those by cutting the value short.
    pub keywords: &'static [&'static str],
    pub formats: &'static [&'static str],
    /// An enum with one of these in an option is refused.
    pub unsafe_in_enum: &'static [char],
    /// The largest `minItems` or `minLength`.
    pub largest_count: usize,
    pub most: Size,
    /// The most strict tools in a request. They share the limits on optional and union properties.
    pub strict_tools: usize,
}

/// What holds the model to the schema.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enforcer {
    Provider,
    /// llama.cpp's converter from schemas to grammars, which Ollama runs. To it `{}` is an object, and a tuple has
    /// exactly its own items.
    Converter,
    /// A grammar of ours.
    Grammar,
    Nothing,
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

/// What a prompt can say.
pub const WHOLE: Subset = Subset {
    enforcer: Enforcer::Nothing,
    unsafe_in_enum: &[],
    strict_tools: usize::MAX,
    objects: Objects::Open,
    recursion: Recursion::Anywhere,
    keywords: &[],
    formats: &[],
    largest_count: usize::MAX,
    most: UNLIMITED,
};

const GRAMMAR: Subset = Subset { enforcer: Enforcer::Grammar, ..WHOLE };

const OPENAI: Subset = Subset {
    enforcer: Enforcer::Provider,
    unsafe_in_enum: &['"', '\n', '\r'],
    objects: Objects::Closed,
    keywords: &[
        "pattern",
        "minLength",
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minItems",
    ],
    formats: &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"],
    largest_count: crate::base::limits::SENT_COUNT,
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

/// The answer is an object, and only the prompt says which.
const JSON_MODE: Subset = Subset { objects: Objects::Closed, ..WHOLE };

/// Bedrock has the same rules.
const ANTHROPIC: Subset = Subset {
    enforcer: Enforcer::Provider,
    strict_tools: 20,
    objects: Objects::Closed,
    recursion: Recursion::Nowhere,
    keywords: &["pattern", "minItems"],
    formats: &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"],
    largest_count: 1,
    most: Size { optional_properties: 24, union_properties: 16, ..UNLIMITED },
    ..WHOLE
};

const GEMINI: Subset = Subset {
    enforcer: Enforcer::Provider,
    recursion: Recursion::ThroughOptional,
    keywords: &["minimum", "maximum", "minItems"],
    formats: &["date-time", "date", "time"],
    // It refuses counts that nest or add up to much.
    largest_count: 1,
    ..WHOLE
};

/// Ollama turns a schema into a grammar, and fails on patterns that are beyond its converter.
const OLLAMA: Subset = Subset {
    enforcer: Enforcer::Converter,
    keywords: &["minLength", "minItems"],
    formats: &["date-time", "date", "time", "uuid"],
    largest_count: crate::base::limits::SENT_COUNT,
    ..WHOLE
};

impl Target {
    pub(crate) fn subset(self) -> &'static Subset {
        match self {
            Self::OpenAi | Self::OpenAiResponses => &OPENAI,
            Self::DeepSeek => &JSON_MODE,
            Self::SystemOne => &WHOLE,
            Self::Anthropic | Self::Bedrock => &ANTHROPIC,
            Self::Gemini => &GEMINI,
            Self::Ollama => &OLLAMA,
            Self::LlamaCpp | Self::Vllm | Self::Sglang => &GRAMMAR,
        }
    }

    /// Such a server often runs a small model, obeys a chat template's marks in the text of a message, and has no
    /// strict tools.
    pub(crate) fn is_self_hosted(self) -> bool {
        matches!(self.subset().enforcer, Enforcer::Converter | Enforcer::Grammar)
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
