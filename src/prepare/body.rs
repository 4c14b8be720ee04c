//! The members of each target's request body.

use super::Target;
use crate::json::{Json, ObjectWriter, write_list, write_string};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
}

pub struct Body<'b> {
    /// The system prompt, the examples, and the source.
    pub turns: Vec<(Role, String)>,
    /// A schema as JSON text, or a grammar.
    pub constraint: Option<&'b str>,
    pub logprobs: bool,
}

impl Body<'_> {
    pub fn write(&self, target: Target) -> String {
        let texts = self.turns.iter().map(|(_, text)| text.len()).chain(self.constraint.map(str::len));
        let mut out = String::with_capacity(texts.sum::<usize>() * 5 / 4 + 512);
        let mut body = ObjectWriter::new(&mut out);
        match target {
            Target::OpenAi => self.openai(&mut body),
            Target::Anthropic => self.anthropic(&mut body),
            Target::Gemini => self.gemini(&mut body),
            Target::Ollama => self.ollama(&mut body),
            Target::LlamaCpp | Target::Vllm | Target::Sglang => self.with_grammar(&mut body, target),
        }
        drop(body);
        out
    }

    fn openai(&self, body: &mut ObjectWriter<'_>) {
        messages(body, &self.turns);
        let mut format = ObjectWriter::new(body.member("response_format"));
        format.string("type", if self.constraint.is_some() { "json_schema" } else { "text" });
        if let Some(schema) = self.constraint {
            let mut named = ObjectWriter::new(format.member("json_schema"));
            named.string("name", "answer");
            named.value("strict", &Json::Bool(true));
            named.member("schema").push_str(schema);
        }
        drop(format);
        self.ask_for(body, "logprobs");
    }

    fn anthropic(&self, body: &mut ObjectWriter<'_>) {
        let Some(((_, system), turns)) = self.turns.split_first() else { return };
        body.string("system", system);
        messages(body, turns);
        body.number("max_tokens", limits::ANTHROPIC_MAX_TOKENS);
        if let Some(schema) = self.constraint {
            let mut config = ObjectWriter::new(body.member("output_config"));
            let mut format = ObjectWriter::new(config.member("format"));
            format.string("type", "json_schema");
            format.member("schema").push_str(schema);
        }
    }

    fn gemini(&self, body: &mut ObjectWriter<'_>) {
        let Some(((_, system), turns)) = self.turns.split_first() else { return };
        let parts = |holder: &mut ObjectWriter<'_>, text: &str| {
            write_list(holder.member("parts"), [text], |out, text| ObjectWriter::new(out).string("text", text));
        };
        parts(&mut ObjectWriter::new(body.member("systemInstruction")), system);
        write_list(body.member("contents"), turns, |out, (role, text)| {
            let mut turn = ObjectWriter::new(out);
            turn.string("role", if *role == Role::User { "user" } else { "model" });
            parts(&mut turn, text);
        });
        let mut config = ObjectWriter::new(body.member("generationConfig"));
        config.string("responseMimeType", "application/json");
        if let Some(schema) = self.constraint {
            config.member("responseJsonSchema").push_str(schema);
        }
        self.ask_for(&mut config, "responseLogprobs");
    }

    fn ollama(&self, body: &mut ObjectWriter<'_>) {
        messages(body, &self.turns);
        if let Some(schema) = self.constraint {
            body.member("format").push_str(schema);
        }
        body.value("stream", &Json::Bool(false));
        self.ask_for(body, "logprobs");
    }

    fn with_grammar(&self, body: &mut ObjectWriter<'_>, target: Target) {
        messages(body, &self.turns);
        match (self.constraint, target) {
            (None, _) => {}
            (Some(grammar), Target::Vllm) => {
                ObjectWriter::new(body.member("structured_outputs")).string("grammar", grammar)
            }
            (Some(grammar), _) => {
                write_string(body.member(if target == Target::Sglang { "ebnf" } else { "grammar" }), grammar)
            }
        }
        self.ask_for(body, "logprobs");
        // Left to itself llama.cpp lists 20 rivals for each token, and with none it leaves the probabilities out.
        if self.logprobs {
            body.number("top_logprobs", 1);
        }
    }

    fn ask_for(&self, holder: &mut ObjectWriter<'_>, logprobs: &'static str) {
        if self.logprobs {
            holder.value(logprobs, &Json::Bool(true));
        }
    }
}

fn messages(body: &mut ObjectWriter<'_>, turns: &[(Role, String)]) {
    write_list(body.member("messages"), turns, |out, (role, text)| {
        let mut message = ObjectWriter::new(out);
        let role = match role {
            Role::System => "system",
            Role::User => "user",
            Role::Assistant => "assistant",
        };
        message.string("role", role);
        message.string("content", text);
    });
}
