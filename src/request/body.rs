//! The members of each target's request body.

use super::{Target, tokens};
use crate::base::json::{Json, Member, ObjectWriter, Style, write_list, write_string};
use crate::base::limits;

/// What a format is called, where the provider wants a name.
pub const FORMAT_NAME: &str = "answer";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    User,
    Assistant,
}

#[derive(Clone, Debug)]
pub enum Turn<'t> {
    Ours(Speaker, String),
    /// The caller's own, in the target's format.
    Theirs(&'t Json<'t>),
    /// The caller's last with the source at its end, or one of ours that has images.
    Joined(Json<'t>),
}

/// A tool, as it is declared to the provider.
pub enum Declared {
    Function(Function),
    /// One that the provider defines, as the caller wrote it.
    BuiltIn(String),
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub description: Option<String>,
    /// As JSON text.
    pub parameters: String,
    pub is_strict: bool,
    /// The caller's further members, beside the name and around a chat's `function`.
    pub others: Vec<Member<'static>>,
    pub others_around: Vec<Member<'static>>,
}

impl Declared {
    pub fn texts(&self) -> [&str; 2] {
        match self {
            Self::Function(tool) => [&tool.parameters, tool.description.as_deref().unwrap_or_default()],
            Self::BuiltIn(written) => [written, ""],
        }
    }
}

#[derive(Clone, Copy)]
pub enum Enforcement<'b> {
    None,
    /// A schema as JSON text, or a grammar.
    Format(&'b str),
    Tools(&'b [Declared]),
}

pub struct Body<'b> {
    pub system: Option<String>,
    pub turns: Vec<Turn<'b>>,
    pub constraint: Enforcement<'b>,
    pub logprobs: bool,
}

impl Body<'_> {
    pub fn write(&self, target: Target) -> String {
        let mut out =
            String::with_capacity(self.texts().chain(self.format()).map(str::len).sum::<usize>() * 5 / 4 + 512);
        let mut body = ObjectWriter::new(&mut out);
        match target {
            Target::OpenAi => self.openai(&mut body),
            Target::OpenAiResponses => self.responses(&mut body),
            Target::Anthropic => self.anthropic(&mut body),
            Target::Bedrock => self.bedrock(&mut body),
            Target::Gemini => self.gemini(&mut body),
            Target::Ollama => self.ollama(&mut body),
            Target::DeepSeek => self.json_mode(&mut body),
            // Its questions are written by `questions`.
            Target::SystemOne => {}
            Target::LlamaCpp | Target::Vllm | Target::Sglang => self.with_grammar(&mut body, target),
        }
        drop(body);
        out
    }

    fn format(&self) -> Option<&str> {
        if let Enforcement::Format(format) = self.constraint { Some(format) } else { None }
    }

    fn tools(&self) -> Option<&[Declared]> {
        if let Enforcement::Tools(tools) = self.constraint { Some(tools) } else { None }
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        let turns = self.turns.iter().filter_map(|turn| match turn {
            Turn::Ours(_, text) => Some(text.as_str()),
            Turn::Theirs(message) => message.text("content"),
            Turn::Joined(message) => message.text("content"),
        });
        self.system.as_deref().into_iter().chain(turns)
    }

    fn openai(&self, body: &mut ObjectWriter<'_>) {
        self.chat(body, Strictness::Stated);
        if self.tools().is_none() {
            let mut format = ObjectWriter::new(body.member("response_format"));
            format.string("type", if self.format().is_some() { "json_schema" } else { "text" });
            if let Some(schema) = self.format() {
                strict_format(&mut ObjectWriter::new(format.member("json_schema")), schema);
            }
        }
        self.ask_for(body, "logprobs");
    }

    fn json_mode(&self, body: &mut ObjectWriter<'_>) {
        self.chat(body, Strictness::Unsaid);
        if self.tools().is_none() {
            ObjectWriter::new(body.member("response_format")).string("type", "json_object");
        }
        self.ask_for(body, "logprobs");
    }

    fn responses(&self, body: &mut ObjectWriter<'_>) {
        if let Some(system) = &self.system {
            body.string("instructions", system);
        }
        write_turns(body.member("input"), &self.turns, plain_turn);
        if let Some(schema) = self.format() {
            let mut text = ObjectWriter::new(body.member("text"));
            let mut format = ObjectWriter::new(text.member("format"));
            format.string("type", "json_schema");
            strict_format(&mut format, schema);
        }
        if let Some(tools) = self.tools() {
            write_tools(body.member("tools"), tools, |holder, tool| {
                holder.string("type", "function");
                function(holder, tool, "parameters", Strictness::Stated);
            });
        }
        // Unlike a chat completion, a response is kept by the provider unless the request says otherwise.
        body.value("store", &Json::Bool(false));
        if self.logprobs {
            write_list(body.member("include"), ["message.output_text.logprobs"], write_string);
        }
    }

    fn anthropic(&self, body: &mut ObjectWriter<'_>) {
        if let Some(system) = &self.system {
            body.string("system", system);
        }
        write_turns(body.member("messages"), &self.turns, plain_turn);
        body.number("max_tokens", limits::ANSWER_TOKENS);
        if let Some(schema) = self.format() {
            let mut config = ObjectWriter::new(body.member("output_config"));
            let mut format = ObjectWriter::new(config.member("format"));
            format.string("type", "json_schema");
            format.member("schema").push_str(schema);
        }
        if let Some(tools) = self.tools() {
            write_tools(body.member("tools"), tools, |holder, tool| {
                function(holder, tool, "input_schema", Strictness::IfStrict)
            });
        }
    }

    fn bedrock(&self, body: &mut ObjectWriter<'_>) {
        if let Some(system) = &self.system {
            text_parts(body.member("system"), system);
        }
        write_turns(body.member("messages"), &self.turns, |turn, role, text| {
            turn.string("role", role.name());
            text_parts(turn.member("content"), text);
        });
        ObjectWriter::new(body.member("inferenceConfig")).number("maxTokens", limits::ANSWER_TOKENS);
        if let Some(schema) = self.format() {
            let mut config = ObjectWriter::new(body.member("outputConfig"));
            let mut format = ObjectWriter::new(config.member("textFormat"));
            format.string("type", "json_schema");
            let mut structure = ObjectWriter::new(format.member("structure"));
            let mut named = ObjectWriter::new(structure.member("jsonSchema"));
            named.string("name", FORMAT_NAME);
            named.string("schema", schema);
        }
        if let Some(tools) = self.tools() {
            write_tools(ObjectWriter::new(body.member("toolConfig")).member("tools"), tools, |holder, tool| {
                let parameters = format!(r#"{{"json":{}}}"#, tool.parameters);
                let mut specification = ObjectWriter::new(holder.member("toolSpec"));
                function(
                    &mut specification,
                    &Function { parameters, ..tool.clone() },
                    "inputSchema",
                    Strictness::IfStrict,
                );
            });
        }
    }

    fn gemini(&self, body: &mut ObjectWriter<'_>) {
        if let Some(system) = &self.system {
            text_parts(ObjectWriter::new(body.member("systemInstruction")).member("parts"), system);
        }
        write_turns(body.member("contents"), &self.turns, |turn, role, text| {
            turn.string("role", if role == Speaker::User { "user" } else { "model" });
            text_parts(turn.member("parts"), text);
        });
        if let Some(tools) = self.tools() {
            // Gemini's own tools stand beside the list of functions.
            let (functions, own): (Vec<_>, Vec<_>) =
                tools.iter().partition(|tool| matches!(tool, Declared::Function(_)));
            let mut declarations = String::new();
            write_tools(
                ObjectWriter::new(&mut declarations).member("functionDeclarations"),
                functions,
                |holder, tool| {
                    function(holder, tool, "parametersJsonSchema", Strictness::Unsaid);
                },
            );
            let listed = [declarations.as_str()].into_iter().chain(own.iter().map(|tool| tool.texts()[0]));
            write_list(body.member("tools"), listed, String::push_str);
            // This holds calls to their schemas, and still lets the model answer in words.
            body.member("toolConfig").push_str(r#"{"functionCallingConfig":{"mode":"VALIDATED"}}"#);
        }
        let mut config = ObjectWriter::new(body.member("generationConfig"));
        if self.tools().is_none() {
            config.string("responseMimeType", "application/json");
        }
        if let Some(schema) = self.format() {
            config.member("responseJsonSchema").push_str(schema);
        }
        self.ask_for(&mut config, "responseLogprobs");
    }

    fn ollama(&self, body: &mut ObjectWriter<'_>) {
        self.chat(body, Strictness::Unsaid);
        if let Some(schema) = self.format() {
            body.member("format").push_str(schema);
        }
        body.value("stream", &Json::Bool(false));
        self.ask_for(body, "logprobs");
        if self.most_tokens() > limits::OLLAMA_SMALLEST_CONTEXT_TOKENS {
            // Past its context, Ollama would otherwise drop a part of the prompt, before or while it answers, and say nothing.
            body.value("truncate", &Json::Bool(false));
            body.value("shift", &Json::Bool(false));
        }
        if let Some(size) = self.context_tokens(Target::Ollama) {
            ObjectWriter::new(body.member("options")).number("num_ctx", size);
        }
    }

    /// The size of the context that the request asks for, if the server's usual one may be too small.
    pub fn context_tokens(&self, target: Target) -> Option<usize> {
        let needed = (target == Target::Ollama).then(|| self.most_tokens())?;
        // Each new size makes Ollama load the model again, so there are few sizes.
        (needed > limits::OLLAMA_CONTEXT_TOKENS).then(|| needed.next_power_of_two())
    }

    /// A generous guess at the tokens of the prompt and the answer.
    fn most_tokens(&self) -> usize {
        let texts = self.texts().chain(self.tools().unwrap_or_default().iter().flat_map(Declared::texts));
        let images = self.turns.iter().map(|turn| match turn {
            Turn::Ours(..) => 0,
            Turn::Theirs(message) => message.list("images").len(),
            Turn::Joined(message) => message.list("images").len(),
        });
        let prompt = texts.map(tokens::at_most).sum::<usize>();
        // A table as JSON is about as long as its source. Our size replaces the server's own, which may be far larger.
        let answer = prompt.clamp(limits::OLLAMA_SPARE_TOKENS, limits::ANSWER_TOKENS);
        prompt + answer + limits::OLLAMA_SPARE_TOKENS * images.sum::<usize>()
    }

    fn with_grammar(&self, body: &mut ObjectWriter<'_>, target: Target) {
        self.chat(body, Strictness::Unsaid);
        match (self.format(), target) {
            (None, _) => {}
            (Some(grammar), Target::Vllm) => {
                ObjectWriter::new(body.member("structured_outputs")).string("grammar", grammar)
            }
            (Some(grammar), Target::Sglang) => body.string("ebnf", grammar),
            (Some(grammar), _) => {
                body.string("grammar", grammar);
                // The grammar would apply inside the reasoning, and the answer be taken for that.
                body.member("chat_template_kwargs").push_str(r#"{"enable_thinking":false}"#);
            }
        }
        self.ask_for(body, "logprobs");
        // Left to itself llama.cpp lists 20 rivals for each token, and with none it leaves the probabilities out.
        if self.logprobs {
            body.number("top_logprobs", 1);
        }
    }

    /// `messages` and `tools`, as OpenAI's chat completions have them.
    fn chat(&self, body: &mut ObjectWriter<'_>, strictness: Strictness) {
        let system =
            self.system.as_deref().map(|text| Json::object([("role", "system".into()), ("content", text.into())]));
        let system = system.as_ref().map(Turn::Theirs);
        write_turns(body.member("messages"), system.iter().chain(&self.turns), plain_turn);
        if let Some(tools) = self.tools() {
            write_tools(body.member("tools"), tools, |holder, tool| {
                holder.string("type", "function");
                function(&mut ObjectWriter::new(holder.member("function")), tool, "parameters", strictness);
                holder.members(&tool.others_around);
            });
        }
    }

    fn ask_for(&self, holder: &mut ObjectWriter<'_>, logprobs: &'static str) {
        if self.logprobs {
            holder.value(logprobs, &Json::Bool(true));
        }
    }
}

impl Speaker {
    fn name(self) -> &'static str {
        if self == Self::User { "user" } else { "assistant" }
    }
}

fn write_turns<'t>(
    out: &mut String,
    turns: impl IntoIterator<Item = &'t Turn<'t>>,
    write_ours: impl Fn(&mut ObjectWriter<'_>, Speaker, &str),
) {
    write_list(out, turns, |out, turn| match turn {
        Turn::Ours(role, text) => write_ours(&mut ObjectWriter::new(out), *role, text),
        Turn::Theirs(message) => message.write(out, Style::Compact),
        Turn::Joined(message) => message.write(out, Style::Compact),
    });
}

fn plain_turn(turn: &mut ObjectWriter<'_>, role: Speaker, text: &str) {
    turn.string("role", role.name());
    turn.string("content", text);
}

fn text_parts(out: &mut String, text: &str) {
    write_list(out, [text], |out, text| ObjectWriter::new(out).string("text", text));
}

fn strict_format(format: &mut ObjectWriter<'_>, schema: &str) {
    format.string("name", FORMAT_NAME);
    format.value("strict", &Json::Bool(true));
    format.member("schema").push_str(schema);
}

/// When a tool has the member `strict`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strictness {
    Stated,
    IfStrict,
    Unsaid,
}

fn write_tools<'t>(
    out: &mut String,
    tools: impl IntoIterator<Item = &'t Declared>,
    write_function: impl Fn(&mut ObjectWriter<'_>, &Function),
) {
    write_list(out, tools, |out, tool| match tool {
        Declared::Function(function) => write_function(&mut ObjectWriter::new(out), function),
        Declared::BuiltIn(written) => out.push_str(written),
    });
}

fn function(holder: &mut ObjectWriter<'_>, tool: &Function, schema_member: &'static str, strictness: Strictness) {
    holder.string("name", &tool.name);
    if let Some(description) = &tool.description {
        holder.string("description", description);
    }
    holder.member(schema_member).push_str(&tool.parameters);
    if strictness == Strictness::Stated || strictness == Strictness::IfStrict && tool.is_strict {
        holder.value("strict", &Json::Bool(tool.is_strict));
    }
    holder.members(&tool.others);
}
