//! The providers' wrappers around a schema. Read as schemas, most would accept any output.

use crate::json::Json;
use crate::problem::Trail;

pub struct Opened<'a> {
    pub schema: &'a Json<'a>,
    pub trail: Trail<'a>,
    pub tool: Option<&'a str>,
}

pub fn open<'a>(sent: &'a Json<'a>) -> Opened<'a> {
    let trail = Trail::new("schema");
    let is_envelope = match sent.get("type") {
        Some(kind) => matches!(kind.as_str(), Some("json_schema" | "function" | "custom")),
        None => sent.get("properties").is_none() && sent.get("$ref").is_none(),
    };
    let nested = |member: &'a str| contents(sent.get(member)?, &trail.name(member));
    let opened =
        is_envelope.then(|| nested("json_schema").or_else(|| nested("function")).or_else(|| contents(sent, &trail)));
    opened.flatten().unwrap_or(Opened { schema: sent, trail, tool: None })
}

fn contents<'a>(envelope: &'a Json<'a>, trail: &Trail<'a>) -> Option<Opened<'a>> {
    let name = envelope.text("name");
    let is_format =
        envelope.as_object()?.names().all(|key| matches!(key, "type" | "description" | "strict" | "schema"));
    if name.is_none() && !is_format {
        return None;
    }
    ["schema", "parameters", "input_schema", "inputSchema"].into_iter().find_map(|member| {
        Some(Opened {
            schema: envelope.get(member)?,
            trail: trail.name(member),
            tool: name.filter(|_| member != "schema"),
        })
    })
}
