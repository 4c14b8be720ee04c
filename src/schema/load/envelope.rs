//! The providers' wrappers around a schema: response formats, tools, lists of tools and whole requests.
//! Read as schemas, most would accept any output, so one that is not known is unwrapped or refused too.

use super::keywords::{self, Holds, Role, keyword};
use super::{Types, dialect};
use crate::base::json::{Json, Object};
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, Problem, quoted};
use crate::base::{limits, work};

/// Members that hold the schema of a tool's arguments.
const PARAMETERS: &str = "parameters input_schema inputSchema parametersJsonSchema parameters_json_schema";
/// Members that hold the schema of the answer, or one more wrapper around it.
const SCHEMAS: &str = "schema json_schema jsonSchema responseJsonSchema response_json_schema responseSchema response_schema \
    guided_json json outputSchema output_schema";
/// Members that lead to one of those.
const FORMATS: &str = "response_format responseFormat text format output_config output_format outputConfig textFormat structure \
    generationConfig generation_config config structured_outputs sampling_params extra_body body params";
/// Members that lead to tools.
const TOOLS: &str = "tools function functions toolSpec toolConfig functionDeclarations function_declarations custom";

const UNDESCRIBED: &str = "x-undescribed";

/// Whether the descriptions of tools go into the schema of the choice among them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descriptions {
    Kept,
    /// As stored plans and their fingerprints have it.
    Dropped,
}

/// A request's `schema`, out of its envelope.
pub struct Unwrapped<'a> {
    /// At most one for the answer, and one for each tool. Never empty.
    pub parts: Vec<Part<'a>>,
    pub envelope: Option<Json<'a>>,
    /// The tools came as a list, so there are no others.
    pub lists_tools: bool,
    /// The items of that list that have no schema and no name, each with the number of parts before it.
    pub nameless_tools: Vec<(usize, Json<'static>)>,
    pub warning: Option<Problem>,
}

/// One schema, and where it stands in the request.
pub struct Part<'a> {
    pub schema: Json<'a>,
    /// The schema as it was sent, if its dialect was respelled.
    pub original: Option<Json<'a>>,
    pub loc: Path,
    /// The name of the tool whose arguments it describes.
    pub tool: Option<String>,
    /// What its envelope says that the tool or the format is for.
    pub description: Option<String>,
}

impl<'a> Part<'a> {
    fn new(schema: Json<'a>, loc: Path, tool: Option<&str>) -> Self {
        Self { schema, original: None, loc, tool: tool.map(str::to_owned), description: None }
    }

    pub fn in_standard_dialect(self) -> Self {
        match dialect::standardized(&self.schema) {
            Some(schema) => Self { schema, original: Some(self.schema), ..self },
            None => self,
        }
    }

    pub fn into_owned(self) -> Part<'static> {
        let Self { schema, original, loc, tool, description } = self;
        Part { schema: schema.into_owned(), original: original.map(Json::into_owned), loc, tool, description }
    }

    /// Whether it is a tool that the provider defines. Its place is then that of the whole tool.
    pub fn is_built_in(&self) -> bool {
        self.schema.get(UNDESCRIBED).is_some()
    }
}

impl<'a> Unwrapped<'a> {
    pub fn read(text: &'a str) -> Result<Self, Vec<Problem>> {
        let sent = super::read(text)?;
        if is_of_plan(&sent) {
            let msg = "This is a plan from /compile, or a part of one. \
                Read as a schema it would check next to nothing. Send the schema that it was compiled from.";
            return Err(vec![Problem::new("schema", Code::NotASchema, msg)]);
        }
        let mut opener = Opener::default();
        let trail = Trail::new("schema");
        opener.open(&sent, &trail, Wrapping::Top)?;
        let warning = if opener.parts.is_empty() { opener.open_unknown(&sent, &trail)? } else { None };
        let Opener { parts, lists_tools, nameless_tools } = opener;
        drop(trail);
        Ok(if parts.is_empty() {
            Self {
                parts: vec![Part::new(sent, "schema".into(), None)],
                envelope: None,
                lists_tools,
                nameless_tools,
                warning,
            }
        } else {
            Self { parts, envelope: Some(sent), lists_tools, nameless_tools, warning }
        })
    }

    /// The one schema to plan for: the answer's, the only tool's, or the choice of a tool and its arguments.
    pub fn into_one(mut self, descriptions: Descriptions) -> Part<'a> {
        let answer = self.parts.iter().position(|part| part.tool.is_none());
        if answer.is_some() || self.parts.len() == 1 {
            return self.parts.swap_remove(answer.unwrap_or_default());
        }
        let call = |(index, part): (usize, Part<'a>)| {
            let mut arguments = part.in_standard_dialect();
            // With an `$id`, references inside the arguments keep their targets.
            if let Json::Object(keywords) = &mut arguments.schema {
                let id = ("$id".into(), Json::String(format!("urn:fillplan:tool:{index}").into()));
                *keywords = Object::new([id].into_iter().chain(std::mem::take(keywords).into_members()).collect());
            }
            let name = Json::object([("const", Json::String(arguments.tool.unwrap_or_default().into()))]);
            let description = if descriptions == Descriptions::Kept { arguments.description } else { None };
            let keywords = [
                ("type", "object".into()),
                ("properties", Json::object([("name", name), ("arguments", arguments.schema)])),
                ("required", Json::Array(vec!["name".into(), "arguments".into()])),
                ("additionalProperties", Json::Bool(false)),
            ];
            Json::object(
                keywords.into_iter().chain(description.map(|words| ("description", Json::String(words.into())))),
            )
        };
        let calls = Json::Array(self.parts.into_iter().enumerate().map(call).collect());
        Part::new(Json::object([("anyOf", calls)]), "schema".into(), None)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wrapping {
    Top,
    Format,
    Tool,
}

#[derive(Default)]
struct Opener {
    parts: Vec<Part<'static>>,
    lists_tools: bool,
    nameless_tools: Vec<(usize, Json<'static>)>,
}

/// The members with these names that are set, in the order of the names.
fn members<'a>(holder: &'a Json<'a>, names: &'static str) -> impl Iterator<Item = (&'static str, &'a Json<'a>)> {
    names.split(' ').filter_map(|name| Some((name, holder.get(name).filter(|value| !value.is_null())?)))
}

impl Opener {
    fn has_answer(&self) -> bool {
        self.parts.iter().any(|part| part.tool.is_none())
    }

    fn open<'a>(&mut self, holder: &'a Json<'a>, trail: &Trail<'a>, level: Wrapping) -> Result<(), Vec<Problem>> {
        work::charge(100);
        if let Json::Array(tools) = holder {
            let before = self.parts.len();
            for (index, tool) in tools.iter().enumerate().filter(|_| level != Wrapping::Format) {
                let earlier = self.parts.len();
                self.open(tool, &trail.index(index), Wrapping::Tool)?;
                if self.parts.len() == earlier && tool.as_object().is_some() && !keywords::asserts_something(tool) {
                    self.nameless_tools.push((earlier, tool.clone().into_owned()));
                }
                if self.parts.len() > limits::TOOLS {
                    let msg = format!(
                        "A request is limited to {} tools. Send those that the model was offered.",
                        limits::TOOLS
                    );
                    return Err(vec![Problem::new(trail, Code::TooManyTools, msg)]);
                }
            }
            self.lists_tools |= self.parts.len() > before;
            return Ok(());
        }
        let (name, kind) = (holder.text("name"), holder.text("type"));
        let is_marked = matches!(kind, Some("json_schema" | "json_object" | "function" | "custom"));
        if !is_marked && keywords::asserts_something(holder) {
            return Ok(());
        }
        if let (Some(name), Some((member, schema))) = (name, members(holder, PARAMETERS).next()) {
            return self.add(schema, &trail.name(member), Some(name), holder);
        }
        // OpenAI's custom tool takes free text. Anthropic's has a schema, and is dealt with above.
        if kind == Some("custom")
            && let Some(name) = name.or_else(|| holder.get("custom")?.text("name"))
        {
            self.parts.push(Part::new(Json::object([(UNDESCRIBED, Json::Bool(true))]), trail.into(), Some(name)));
            return Ok(());
        }
        let before = self.parts.len();
        let may_be_schema =
            |value: &Json<'_>| is_marked || name.is_some() || value.as_object().is_some() || holds_json(value);
        let is_output_of_tool = |member: &str| level == Wrapping::Tool && member != "schema";
        match members(holder, SCHEMAS).find(|(member, value)| may_be_schema(value) && !is_output_of_tool(member)) {
            Some((member, schema)) => {
                self.add(schema, &trail.name(member), if level == Wrapping::Tool { name } else { None }, holder)?
            }
            None => {
                for (member, format) in members(holder, FORMATS).filter(|_| level != Wrapping::Tool) {
                    if member == "format" && keywords::asserts_something(format) {
                        self.add(format, &trail.name(member), None, &Json::Null)?;
                    } else {
                        self.open(format, &trail.name(member), Wrapping::Format)?;
                    }
                }
            }
        }
        for (member, tools) in members(holder, TOOLS) {
            self.open(tools, &trail.name(member), Wrapping::Tool)?;
        }
        if self.parts.len() == before {
            self.add_implied(holder, trail, level);
        }
        Ok(())
    }

    /// The schema of an envelope that holds none.
    fn add_implied(&mut self, holder: &Json<'_>, trail: &Trail<'_>, level: Wrapping) {
        let (name, kind) = (holder.text("name"), holder.text("type"));
        let any_object = ("type", Json::from("object"));
        let is_function = kind == Some("function") || level == Wrapping::Tool && kind.is_none();
        let schema = match name {
            Some(_) if is_function && holder.get("parameter_definitions").is_none() => Json::object([
                any_object,
                ("properties", Json::object([])),
                ("additionalProperties", Json::Bool(false)),
            ]),
            // A tool that the provider defines: its arguments are not described.
            Some(_) if level == Wrapping::Tool => Json::object([(UNDESCRIBED, Json::Bool(true))]),
            None if kind == Some("json_object") && !self.has_answer() => Json::object([any_object]),
            _ => return,
        };
        self.parts.push(Part { description: description_in(holder), ..Part::new(schema, trail.into(), name) });
    }

    /// `schema` may be JSON text, or in one more wrapper, as Bedrock has it.
    fn add<'a>(
        &mut self,
        schema: &'a Json<'a>,
        trail: &Trail<'a>,
        tool: Option<&str>,
        holder: &Json<'_>,
    ) -> Result<(), Vec<Problem>> {
        let mut inner = Self::default();
        inner.open(schema, trail, Wrapping::Format)?;
        let description = description_in(holder).or(inner.parts.last().and_then(|part| part.description.clone()));
        let (schema, loc) = match (inner.parts.pop(), schema.as_str()) {
            (Some(part), _) => (part.schema, part.loc),
            (None, Some(text)) if holds_json(schema) => (super::read(text)?.into_owned(), trail.into()),
            (None, _) => (schema.clone().into_owned(), trail.into()),
        };
        work::charge(self.parts.len() as u64);
        match (tool, self.parts.iter().find(|part| part.tool.as_deref() == tool)) {
            (_, None) => self.parts.push(Part { description, ..Part::new(schema, loc, tool) }),
            (_, Some(known)) if known.schema == schema => {}
            (Some(tool), _) => {
                return Err(vec![Problem::new(
                    loc,
                    Code::SeveralSchemas,
                    format!("Two tools are named {}.", quoted(tool)),
                )]);
            }
            (None, _) => {
                return Err(vec![Problem::new(
                    loc,
                    Code::SeveralSchemas,
                    "This request holds two schemas for the answer. Send one.",
                )]);
            }
        }
        Ok(())
    }

    /// The general rule, for what asserts nothing and yet holds a schema deeper down.
    fn open_unknown<'a>(&mut self, sent: &'a Json<'a>, trail: &Trail<'a>) -> Result<Option<Problem>, Vec<Problem>> {
        // A document that names its draft means to be a schema.
        if sent.as_object().is_none() || keywords::asserts_something(sent) || sent.get("$schema").is_some() {
            return Ok(None);
        }
        let mut found = Vec::new();
        schemas_in(sent, trail, &mut found);
        match found.as_slice() {
            [] => Ok(None),
            [(schema, place)] if schema.get("properties").or(schema.get("items")).is_some() => {
                self.add(schema, place, None, &Json::Null)?;
                let msg =
                    "The wrapper around this schema is not known, and would accept any output, so this part is used.";
                Ok(Some(Problem::new(place, Code::UnknownEnvelope, msg)))
            }
            [(_, place), ..] => {
                let msg = "The object around this schema checks nothing. \
                    Send one schema alone; the schemas of members belong under \"properties\".";
                Err(vec![Problem::new(place, Code::UnknownEnvelope, msg)])
            }
        }
    }
}

/// Whether it is a plan, its list of fields, or one of its fields, arrays or nodes.
fn is_of_plan(sent: &Json<'_>) -> bool {
    let part = sent.as_array().and_then(<[_]>::first).unwrap_or(sent);
    let has = |name| part.get(name).is_some();
    let is_plan = has("fields") && (has("fingerprint") || has("tree"));
    is_plan || part.text("pointer").is_some() && (has("mode") || has("kind") || has("path"))
}

fn description_in(holder: &Json<'_>) -> Option<String> {
    holder.text("description").filter(|words| !words.trim().is_empty()).map(str::to_owned)
}

fn holds_json(value: &Json<'_>) -> bool {
    value.as_str().is_some_and(|text| text.trim_start().starts_with('{'))
}

/// The outermost objects that are evidently schemas, apart from definitions and examples.
fn schemas_in<'a>(value: &'a Json<'a>, trail: &Trail<'a>, found: &mut Vec<(&'a Json<'a>, Trail<'a>)>) {
    let is_typed = value.text("type").is_some_and(|name| Types::named(&name.to_ascii_lowercase()).is_some());
    if is_typed || value.get("properties").is_some_and(|properties| Holds::NamedSchemas.expected(properties).is_none())
    {
        return found.push((value, trail.clone()));
    }
    for (name, member) in value.members().filter(|(name, _)| keyword(name).role != Role::Annotation) {
        schemas_in(member, &trail.name(name), found);
    }
    for (index, item) in value.as_array().unwrap_or_default().iter().enumerate() {
        schemas_in(item, &trail.index(index), found);
    }
}
