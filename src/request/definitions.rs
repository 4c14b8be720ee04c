//! A plan has a copy of a definition for each use. In the schema that is sent, each goes back into `$defs`.

use foldhash::HashMap;

use super::form::Purpose;
use crate::base::json::{Json, Member, Object};
use crate::base::limits;

/// Replaces each long part that comes several times by a reference, and adds it to `definitions`.
pub fn share<'p>(schema: &mut Json<'p>, definitions: &mut Vec<Member<'p>>, purpose: Purpose) {
    let mut sharing = Sharing { purpose, uses: HashMap::default(), shared: Vec::new() };
    let (recurring, root) = (definitions.iter_mut().map(|(_, definition)| definition), schema);
    let mut wholes: Vec<_> = recurring.chain([root]).collect();
    for whole in &mut wholes {
        each_subschema(whole, &mut |part| sharing.count(part));
    }
    if sharing.uses.values().any(|uses| uses.count > 1) {
        for whole in wholes {
            each_subschema(whole, &mut |part| sharing.replace(part));
        }
    }
    definitions.append(&mut sharing.shared);
}

struct Sharing<'p> {
    purpose: Purpose,
    /// By a part's text, since the order of its properties counts.
    uses: HashMap<String, Uses>,
    shared: Vec<Member<'p>>,
}

#[derive(Default)]
struct Uses {
    count: usize,
    /// Once it has a definition.
    name: Option<String>,
}

impl<'p> Sharing<'p> {
    /// The part as it would be defined, if it is worth that.
    fn definition(&self, part: &Json<'p>) -> Option<(Json<'p>, String)> {
        part.get("properties").or(part.get("enum"))?;
        // Nothing may stand beside a reference. The prompt says what each use is for, but a tool has no prompt.
        let is_kept = |(keyword, _): &&Member<'p>| keyword != "description" || self.purpose == Purpose::Arguments;
        let definition =
            Json::Object(Object::new(part.as_object()?.members().iter().filter(is_kept).cloned().collect()));
        let text = definition.to_string();
        (text.len() >= limits::SHARED_DEFINITION_BYTES).then_some((definition, text))
    }

    fn count(&mut self, part: &mut Json<'p>) {
        if let Some((_, text)) = self.definition(part) {
            let uses = self.uses.entry(text).or_default();
            uses.count += 1;
            // What is inside it will be written only once.
            if uses.count > 1 {
                return;
            }
        }
        each_subschema(part, &mut |inner| self.count(inner));
    }

    fn replace(&mut self, part: &mut Json<'p>) {
        let repeated = self.definition(part).filter(|(_, text)| self.uses.get(text).is_some_and(|uses| uses.count > 1));
        let Some((mut definition, text)) = repeated else {
            return each_subschema(part, &mut |inner| self.replace(inner));
        };
        let name = self.uses[&text].name.clone().unwrap_or_else(|| {
            each_subschema(&mut definition, &mut |inner| self.replace(inner));
            let name = format!("shared_{}", self.shared.len() + 1);
            self.shared.push((name.clone().into(), definition));
            self.uses.entry(text).or_default().name.insert(name).clone()
        });
        *part = Json::object([("$ref", Json::String(format!("#/$defs/{name}").into()))]);
    }
}

/// Visits the schemas directly inside one that `schema` wrote.
fn each_subschema<'p>(schema: &mut Json<'p>, visit: &mut dyn FnMut(&mut Json<'p>)) {
    let Json::Object(keywords) = schema else { return };
    for (keyword, value) in keywords.values_mut() {
        match (keyword, value) {
            ("properties", Json::Object(properties)) => properties.values_mut().for_each(|(_, inner)| visit(inner)),
            ("anyOf" | "prefixItems", Json::Array(listed)) => listed.iter_mut().for_each(&mut *visit),
            ("items" | "additionalProperties", inner) => visit(inner),
            _ => {}
        }
    }
}
