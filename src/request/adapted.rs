//! All that depends only on a schema and a target: each part's form and schema, the prompt, and the tools' declarations.

use std::sync::Arc;

use super::body::{Declared, Function};
use super::form::{Form, Purpose, Rewrites, Room};
use super::target::{Enforcer, Size, Subset, WHOLE};
use super::{MadeUp, Target, prompt, samples, schema};
use crate::base::json::{Json, Member, Style};
use crate::base::problem::{Code, Problem, Problems, quoted};
use crate::base::work;
use crate::schema::compile::{Compiled, Loaded};
use crate::schema::load::budgeted;
use crate::schema::plan::{Kind, Walker};

/// What a schema is adapted for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RequestKind {
    pub target: Target,
    /// The model reads a source, which may lack any value.
    pub has_source: bool,
}

pub struct Adapted {
    /// All targets share it.
    loaded: Arc<Loaded>,
    pub(super) target: Target,
    /// For each part of `loaded`. None for a tool that has no plan.
    fitted: Vec<Option<Fitted>>,
    /// For the part that an answer in text is for.
    pub(super) wording: Wording,
    pub(super) tools: Vec<Declared>,
    /// On the tools that are not strict.
    pub(super) tool_warnings: Problems,
}

/// One schema, fitted to the provider's subset.
pub(super) struct Fitted {
    rewrites: Rewrites,
    /// As JSON text. None for a grammar, and past the provider's limits.
    pub schema: Option<String>,
    /// The limit that it is past, in words.
    pub excess: Option<String>,
    /// How many of the provider's nullable and union properties it takes.
    unions: usize,
}

#[derive(Default)]
pub(super) struct Wording {
    pub fields: String,
    /// The source and the answer of each made-up example.
    pub samples: Vec<(String, String)>,
    /// The values in those answers.
    made_up: Vec<MadeUp>,
}

impl Adapted {
    pub fn new(loaded: Arc<Loaded>, RequestKind { target, has_source }: RequestKind) -> Result<Self, Vec<Problem>> {
        let mut adapted = Self {
            loaded,
            target,
            fitted: Vec::new(),
            wording: Wording::default(),
            tools: Vec::new(),
            tool_warnings: Problems::default(),
        };
        budgeted(|| {
            adapted.fitted = fit_all(adapted.loaded.parts(), target.subset());
            if has_source {
                allow_for_source(&mut adapted.fitted, adapted.loaded.parts(), target.subset());
            }
            if let Some(part) = adapted.loaded.for_text() {
                part.walker().map_err(<[Problem]>::to_vec)?;
                adapted.wording = adapted.word(part).unwrap_or_default();
            }
            (adapted.tools, adapted.tool_warnings) = adapted.declare();
            Ok(())
        })?;
        Ok(adapted)
    }

    pub fn loaded(&self) -> &Loaded {
        &self.loaded
    }

    pub(super) fn fitted(&self, part: &Compiled<'_>) -> Option<&Fitted> {
        self.fitted[part.position].as_ref()
    }

    /// The form in which the model was asked to write one part of the schema.
    pub fn form<'s>(&'s self, part: &'s Compiled<'s>) -> Option<Form<'s>> {
        Some(Form { walker: part.walker().ok()?, rewrites: &self.fitted(part)?.rewrites })
    }

    /// Whether the server holds an answer in text to the schema, or at least to JSON.
    pub fn is_enforced(&self) -> bool {
        self.loaded.for_text().and_then(|part| self.fitted(part)).is_some_and(|fitted| fitted.excess.is_none())
    }

    pub fn made_up_values(&self) -> &[MadeUp] {
        &self.wording.made_up
    }

    pub fn memory(&self) -> usize {
        let schemas = self.fitted.iter().flatten().filter_map(|fitted| fitted.schema.as_deref());
        let samples = self.wording.samples.iter().flat_map(|(source, answer)| [source.as_str(), answer]);
        let texts = schemas
            .chain(samples)
            .chain(self.tools.iter().flat_map(Declared::texts))
            .chain([self.wording.fields.as_str()]);
        2 * texts.map(str::len).sum::<usize>()
    }

    fn word(&self, part: &Compiled<'_>) -> Option<Wording> {
        let form = self.form(part)?;
        let mut fields = prompt::fields(form, part.description);
        if self.fitted(part)?.excess.is_some() {
            fields.push_str(&format!("\n\nThe answer must satisfy this JSON Schema:\n{}", part.without_rules()));
        }
        if let (Target::DeepSeek, Some(schema)) = (self.target, &self.fitted(part)?.schema) {
            fields.push_str(&format!("\n\nThe answer must satisfy this JSON Schema:\n{schema}"));
        }
        let samples = match self.target.is_self_hosted() {
            true => samples::of(form.walker, |value| part.accepts(value)),
            false => Vec::new(),
        };
        let made_up = samples.iter().flat_map(|(_, value)| MadeUp::all_in(form.walker, value)).collect();
        let written = |(source, value): (String, Json<'_>)| (source, form.written(&value).to_text(Style::Spaced));
        Some(Wording { fields, samples: samples.into_iter().map(written).collect(), made_up })
    }

    fn declare(&self) -> (Vec<Declared>, Problems) {
        let (mut tools, mut warnings) = (Vec::new(), Problems::default());
        let has_strict_tools = self.target.subset().enforcer == Enforcer::Provider;
        if !has_strict_tools {
            let msg = "This server has no strict tools, so nothing holds a call to its schema before /validate.";
            warnings.push(Problem::new("target", Code::Unconstrained, msg));
        }
        let mut nameless = self.loaded.nameless_tools().iter().peekable();
        for part in self.loaded.parts() {
            while let Some((_, written)) = nameless.next_if(|(parts_before, _)| *parts_before <= part.position) {
                tools.push(Declared::BuiltIn(written.to_string()));
            }
            let Some(name) = part.tool else { continue };
            if let Some(written) = self.loaded.built_in(part) {
                tools.push(Declared::BuiltIn(written.to_string()));
                continue;
            }
            let fitted = if self.form(part).is_some_and(holds_arguments) { self.fitted(part) } else { None };
            let strict = fitted.and_then(|fitted| fitted.schema.clone());
            if strict.is_none() && has_strict_tools {
                let cause = fitted.and_then(|fitted| fitted.excess.as_deref()).unwrap_or("no plan of an object");
                let msg = format!(
                    "The tool {} is not strict, and only /validate checks its calls: it has {cause}.",
                    quoted(name)
                );
                warnings.push(Problem::new(part.loc.clone(), Code::Unconstrained, msg));
            }
            work::scan(part.description.map_or(0, str::len));
            let (others, others_around) = self.other_members(part);
            tools.push(Declared::Function(Function {
                name: name.to_owned(),
                description: part.description.map(str::to_owned),
                is_strict: strict.is_some(),
                parameters: strict.unwrap_or_else(|| as_object_schema(&part.without_rules())),
                others,
                others_around,
            }));
        }
        tools.extend(nameless.map(|(_, written)| Declared::BuiltIn(written.to_string())));
        (tools, warnings)
    }

    /// The members that the caller gave a tool and we do not write, such as `cache_control`: those beside its name, and those
    /// around a chat's `function`. Only in the target's own form, since it would refuse another's, such as MCP's `annotations`.
    fn other_members(&self, part: &Compiled<'_>) -> (Vec<Member<'static>>, Vec<Member<'static>>) {
        const WRITTEN: [&str; 5] = ["name", "description", "strict", "type", "function"];
        let names: Vec<_> = part.loc.names().collect();
        let (own_levels, has_wrapper) = match (self.target, names.as_slice()) {
            (Target::Anthropic, [.., "input_schema"]) => (1, false),
            (Target::Bedrock, [.., "toolSpec", "inputSchema", "json"]) => (2, false),
            (Target::Gemini, [.., "functionDeclarations" | "function_declarations", _]) => (1, false),
            (Target::Anthropic | Target::Bedrock | Target::Gemini, _) => return Default::default(),
            (Target::OpenAiResponses, [.., holder, "parameters"]) if *holder != "function" => (1, false),
            (target, [.., "function", "parameters"]) if target != Target::OpenAiResponses => (1, true),
            _ => return Default::default(),
        };
        let others = |levels: usize| {
            let holder = self
                .loaded
                .envelope()
                .and_then(|envelope| envelope.at_steps(&part.loc.0[1..part.loc.0.len() - levels]));
            let members = holder.into_iter().flat_map(Json::members);
            let others =
                members.filter(|(name, value)| !WRITTEN.contains(name) && !names.contains(name) && !value.is_null());
            others.map(|(name, value)| (name.to_owned().into(), value.clone().into_owned())).collect()
        };
        (others(own_levels), if has_wrapper { others(own_levels + 1) } else { Vec::new() })
    }
}

/// Whether the form is an object with known members, as a tool's arguments must be.
fn holds_arguments(form: Form<'_>) -> bool {
    let root = form.walker.root();
    root.as_object().is_some() || form.wraps_root() && !matches!(root.kind, Kind::Free(_))
}

/// The caller's own schema, with the `type` that providers insist on.
fn as_object_schema(schema: &Json<'_>) -> String {
    let keywords = schema.members().map(|(name, value)| (name, value.clone()));
    Json::object([("type", "object".into())].into_iter().chain(keywords)).to_string()
}

/// The tools take from the provider's limits in turn. A format has them to itself.
fn fit_all(parts: &[Compiled<'_>], subset: &'static Subset) -> Vec<Option<Fitted>> {
    let (mut left, mut strict_tools) = (subset.most, 0);
    let fit = |part: &Compiled<'_>| {
        let walker = part.walker().ok()?;
        if part.tool.is_none() {
            return Some(Fitted::new(walker, subset, Purpose::Answer, &subset.most).0);
        }
        if strict_tools == subset.strict_tools {
            let excess = format!("{strict_tools} strict tools before it, and the provider takes no more");
            return Some(Fitted::unconstrained(walker, Purpose::Arguments, excess));
        }
        let (fitted, size) = Fitted::new(walker, subset, Purpose::Arguments, &left);
        if fitted.schema.is_some() && subset.strict_tools < usize::MAX {
            strict_tools += 1;
            left.optional_properties -= size.optional_properties;
            left.union_properties -= size.union_properties;
        }
        Some(fitted)
    };
    parts.iter().map(fit).collect()
}

/// This comes after all parts are fitted, and takes only the room that they leave. So a source changes no other rewrite.
fn allow_for_source(fitted: &mut [Option<Fitted>], parts: &[Compiled<'_>], subset: &Subset) {
    let of_tools = fitted.iter().zip(parts).filter(|(_, part)| part.tool.is_some());
    let taken_by_tools: usize = of_tools.filter_map(|(fitted, _)| Some(fitted.as_ref()?.unions)).sum();
    let mut left_for_tools = subset.most.union_properties.saturating_sub(taken_by_tools);
    for (fitted, part) in fitted.iter_mut().zip(parts) {
        let (Some(fitted), Ok(walker)) = (fitted, part.walker()) else { continue };
        if fitted.excess.is_some() {
            continue;
        }
        let mut left_for_answer = subset.most.union_properties - fitted.unions;
        let unions = if part.tool.is_some() { &mut left_for_tools } else { &mut left_for_answer };
        fitted.rewrites.allow_for_source(walker, unions);
        if fitted.schema.is_some() {
            fitted.schema = Some(schema::write(Form { walker, rewrites: &fitted.rewrites }).0.to_string());
        }
    }
}

impl Fitted {
    fn new(walker: Walker<'_>, subset: &'static Subset, purpose: Purpose, most: &Size) -> (Self, Size) {
        let rewrites =
            |unions| Rewrites::new(walker, subset, purpose, Room { optional: most.optional_properties, unions });
        if subset.enforcer == Enforcer::Grammar {
            return (Self { rewrites: rewrites(0), schema: None, excess: None, unions: 0 }, Size::default());
        }
        // The unions that the schema has anyway leave less room for those that stand for optional properties.
        let own_unions = match most.union_properties {
            usize::MAX => 0,
            _ => schema::write(Form { walker, rewrites: &rewrites(0) }).1.union_properties,
        };
        let rewrites = rewrites(most.union_properties.saturating_sub(own_unions));
        let (written, size) = schema::write(Form { walker, rewrites: &rewrites });
        let written = written.to_string();
        match size.excess(most) {
            None => (Self { rewrites, schema: Some(written), excess: None, unions: size.union_properties }, size),
            Some(excess) => (Self::unconstrained(walker, purpose, excess), size),
        }
    }

    fn unconstrained(walker: Walker<'_>, purpose: Purpose, excess: String) -> Self {
        let rewrites = Rewrites::new(walker, &WHOLE, purpose, Room { optional: usize::MAX, unions: 0 });
        Self { rewrites, schema: None, excess: Some(excess), unions: 0 }
    }
}
