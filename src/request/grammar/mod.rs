//! The plan and a source as a grammar, in which an extracted field can only be what the source holds, or null.

mod gbnf;
mod source;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::form::{Form, Presence, address};
use crate::base::json::Json;
use crate::base::problem::{Code, Problem, Problems, quoted};
use crate::base::work;
use crate::schema::load::Types;
use crate::schema::plan::{Array, Kind, Scalar, Shape, Text};
use gbnf::{NULL, QUOTE};
use source::SpanRules;

pub fn write<'p>(form: Form<'p>, context: Option<&'p str>, warnings: &mut Problems) -> String {
    let source = context.map(|context| SpanRules::new(form.walker, context));
    let mut writer = GrammarWriter {
        form,
        source,
        rules: String::new(),
        count: 0,
        names: HashMap::default(),
        by_body: IndexMap::new(),
        lacking: Vec::new(),
    };
    let place = RuleContext { name: "", need: Need::Always, origin: Provenance::Source };
    let root = writer.rule(form.walker.root(), place).unwrap_or_else(|| NULL.to_owned());
    warnings.extend(writer.lacking.iter().map(|name| {
        let msg = format!(
            "The source holds nothing for the required field {}. \
                The grammar writes null, which /validate refuses. \
                Make the field nullable, or mark it \"x-ground\": false.",
            quoted(name)
        );
        Problem::new("context", Code::NotInContext, msg)
    }));
    let held = writer.source.as_ref().map_or("", |source| &source.rules);
    ["root ::= ", &root, "\n", &writer.rules, gbnf::COMMON, held].concat()
}

#[derive(Clone, Copy)]
struct RuleContext<'p> {
    /// Of the nearest property.
    name: &'p str,
    need: Need,
    origin: Provenance,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// No answer can do without this value.
    Always,
    /// If the source has nothing for it, something above it can be left out or null.
    IfHeld,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Provenance {
    Source,
    Computed,
}

impl RuleContext<'_> {
    fn needed_if(self, is_needed: bool) -> Self {
        Self { need: if is_needed { self.need } else { Need::IfHeld }, ..self }
    }
}

struct GrammarWriter<'p> {
    form: Form<'p>,
    source: Option<SpanRules<'p>>,
    rules: String,
    count: usize,
    /// The rules of the shapes that recur.
    names: HashMap<usize, String>,
    /// The name of each other rule, and where it starts in `rules`.
    by_body: IndexMap<String, (String, usize)>,
    /// The required fields that the source has nothing for.
    lacking: Vec<&'p str>,
}

impl<'p> GrammarWriter<'p> {
    fn new_name(&mut self) -> String {
        self.count += 1;
        format!("r{}", self.count)
    }

    fn define(&mut self, name: String, body: &str) -> String {
        work::charge(body.len() as u64);
        self.rules.extend([&name, " ::= ", body, "\n"]);
        name
    }

    fn named(&mut self, body: &str) -> String {
        // So a definition that the schema uses many times has one rule.
        if let Some((name, _)) = self.by_body.get(body) {
            work::scan(body.len());
            return name.clone();
        }
        let name = self.new_name();
        self.by_body.insert(body.to_owned(), (name.clone(), self.rules.len()));
        self.define(name, body)
    }

    /// A short expression for the shape's values. None if it has none.
    fn rule(&mut self, shape: &'p Shape<'p>, place: RuleContext<'p>) -> Option<String> {
        work::charge(60);
        let origin = if shape.annotations.is_computed { Provenance::Computed } else { place.origin };
        let place = RuleContext { origin, ..place.needed_if(!shape.nullable) };
        let name = (!shape.anchors.is_empty()).then(|| self.new_name());
        self.names.extend(name.clone().map(|name| (address(shape), name)));
        let written = self.rules.len();
        let body = match (self.body(shape, place), name) {
            (None, _) => {
                // Rules inside it may refer to it.
                self.rules.truncate(written);
                self.by_body.truncate(self.by_body.partition_point(|_, (_, start)| *start < written));
                None
            }
            (Some(body), Some(name)) => Some(self.define(name, &body)),
            (Some(body), None) if body.contains(' ') => Some(self.named(&body)),
            (body, None) => body,
        };
        let may_decline = shape.extraction().is_some();
        self.lacking.extend((body.is_none() && may_decline && place.need == Need::Always).then_some(place.name));
        let takes_null = shape.nullable || may_decline || self.form.rewrites.is_declinable(shape);
        gbnf::either(body.into_iter().chain(takes_null.then(|| NULL.to_owned())))
    }

    fn body(&mut self, shape: &'p Shape<'p>, place: RuleContext<'p>) -> Option<String> {
        let is_copied = place.origin == Provenance::Source && shape.extraction().is_some();
        let source = if is_copied { self.source.as_mut() } else { None };
        match (&shape.kind, source) {
            (Kind::Scalar(scalar), Some(source)) => source.scalar(shape, scalar),
            (Kind::Values(values), Some(source)) => source.options(values),
            (Kind::Scalar(scalar), None) => match &**scalar {
                Scalar::Score { levels, .. } => gbnf::either(levels.iter().map(|level| gbnf::literal(level))),
                Scalar::Extracted(text) | Scalar::Generated { text, .. } => Some(any_text(text)),
                _ => any_of(shape.types()),
            },
            (Kind::Values(values), None) => gbnf::either(
                values.options.iter().filter(|option| !option.value.is_null()).map(|option| gbnf::value(&option.value)),
            ),
            (Kind::Null, _) => None,
            (Kind::Free(types), _) => any_of(*types),
            (Kind::Ref(_), _) => self.names.get(&address(self.form.walker.plan.target(shape))).cloned(),
            (Kind::Union(variants), _) => {
                gbnf::either(variants.iter().filter_map(|variant| self.rule(variant, place.needed_if(false))))
            }
            (Kind::Object(_), _) => self.object(shape, place),
            (Kind::Array(array), _) => self.array(array, place),
        }
    }

    /// The properties come in the order of the schema, and then the other members.
    fn object(&mut self, shape: &'p Shape<'p>, place: RuleContext<'p>) -> Option<String> {
        let object = shape.as_object()?;
        let mut members = Vec::new();
        for property in &object.properties {
            let is_required = self.form.presence(property) == Presence::Required;
            match self.rule(&property.shape, RuleContext { name: property.name, ..place.needed_if(is_required) }) {
                Some(rule) => {
                    members.push((format!("{} colon {rule}", gbnf::value(&Json::from(property.name))), is_required))
                }
                None if is_required => return None,
                None => {}
            }
        }
        let others =
            self.form.others(object).into_iter().filter_map(|(_, value)| self.rule(value, place.needed_if(false)));
        if let Some(value) = gbnf::either(others) {
            let has_patterns = object.entries.iter().any(|entry| entry.pattern.is_some());
            let options =
                self.form.other_names(object).filter(|names| matches!(names.kind, Kind::Values(_)) && !has_patterns);
            let name =
                options.and_then(|names| self.body(names, RuleContext { origin: Provenance::Computed, ..place }));
            let entry = self.named(&format!("{} colon {value}", name.as_deref().unwrap_or("string")));
            members.push((format!("{entry} (comma {entry})*"), false));
        }
        let listed = match members.iter().position(|(_, is_required)| *is_required) {
            Some(first) => {
                let member = |(index, (member, is_required)): (usize, &(String, bool))| match index.cmp(&first) {
                    std::cmp::Ordering::Less => format!("({member} comma)? "),
                    std::cmp::Ordering::Equal => format!("{member} "),
                    _ if *is_required => format!("comma {member} "),
                    _ => format!("(comma {member})? "),
                };
                members.iter().enumerate().map(member).collect::<String>() + "ws"
            }
            None => self.any_of_members(&members).map(|members| format!("({members} ws)?")).unwrap_or_default(),
        };
        Some(format!(r#""{{" ws {listed} "}}""#))
    }

    /// At least one of the members. Each may be the first, and has a rule for those that may follow it.
    fn any_of_members(&mut self, members: &[(String, bool)]) -> Option<String> {
        let (mut firsts, mut following) = (Vec::new(), String::new());
        for (index, (member, _)) in members.iter().enumerate().rev() {
            firsts.push(format!("{member} {following}"));
            if index > 0 {
                following = self.named(&format!("(comma {member})? {following}"));
            }
        }
        gbnf::either(firsts.into_iter().rev())
    }

    fn array(&mut self, array: &'p Array<'p>, place: RuleContext<'p>) -> Option<String> {
        // To enforce `maxItems` would cut the list off in silence, so /validate is left to refuse it.
        let mut least = *array.count.range().start();
        // With a source, `minItems` would force items that it lacks. A tuple's own slots may be null.
        if self.form.rewrites.has_source {
            least = least.min(array.prefix.len());
        }
        let mut slots = Vec::new();
        for (index, slot) in array.prefix.iter().enumerate() {
            let Some(rule) = self.rule(slot, place.needed_if(index < least)) else { break };
            slots.push(rule);
        }
        let item = if slots.len() == array.prefix.len() { array.item.as_ref() } else { None };
        let item = item.and_then(|item| self.rule(item, place.needed_if(least > slots.len())));
        if item.is_none() && slots.len() < least {
            return None;
        }
        if slots.is_empty() {
            slots.extend(item.clone());
        }
        let mut rest = item.map_or_else(String::new, |item| {
            format!("(comma {item}){}", gbnf::at_least(least.saturating_sub(slots.len())))
        });
        for (index, slot) in slots.iter().enumerate().skip(1).rev() {
            rest = self.named(&format!("(comma {slot} {rest}){}", if index < least { "" } else { "?" }));
        }
        let items = slots.first().map(|first| format!("({first} {rest} ws){}", if least > 0 { "" } else { "?" }));
        Some(format!(r#""[" ws {} "]""#, items.unwrap_or_default()))
    }
}

fn any_of(types: Types) -> Option<String> {
    gbnf::either(types.without_null().split().filter_map(Types::name).map(str::to_owned))
}

fn any_text(text: &Text<'_>) -> String {
    match (text.format, text.length.range().into_inner()) {
        (Some("date"), _) => format!("{QUOTE} day {QUOTE}"),
        _ if text.is_local_date_time() => format!("{QUOTE} day localtime zone? {QUOTE}"),
        (Some("date-time"), _) => format!("{QUOTE} day time {QUOTE}"),
        // To enforce `maxLength` would cut the text off in silence, so /validate is left to refuse it.
        (_, (0, _)) => "string".to_owned(),
        _ => format!("{QUOTE} char+ {QUOTE}"),
    }
}
