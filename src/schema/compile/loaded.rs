//! A request's `schema`, made ready for values: a validator and an extended plan for each of its parts, in one
//! value that can be cached.

use std::borrow::Cow;

use self_cell::self_cell;

use super::lower::lower;
use crate::base::json::Json;
use crate::base::path::Path;
use crate::base::problem::{Code, Problem};
use crate::schema::load::{self, Checker, Descriptions, Document, Formats, Part, Patterns, Resolver, Unwrapped};
use crate::schema::plan::{Extent, Plan, Profile, Walker};
use crate::schema::rules::Rules;

/// One schema.
pub struct Compiled<'a> {
    pub root: &'a Json<'a>,
    /// The name of the tool whose arguments it describes.
    pub tool: Option<&'a str>,
    pub description: Option<&'a str>,
    /// Where it stands in the request.
    pub loc: &'a Path,
    /// Among the parts.
    pub position: usize,
    pub extent: Extent,
    checker: Checker,
    /// A schema without a plan can still check values.
    plan: Result<Plan<'a>, Vec<Problem>>,
    pub rules: Rules<'a>,
    /// On what the caller may have meant otherwise.
    pub warnings: Vec<Problem>,
}

/// How a schema is made ready.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loading {
    pub formats: Formats,
    pub tools: Tools,
    pub extent: Extent,
}

/// How a list of tools is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tools {
    /// A schema for each, which a call's name picks.
    Apart,
    /// One schema for a name and its arguments, as /compile and /prepare plan it.
    AsOne,
}

type Parts<'a> = Vec<Compiled<'a>>;

self_cell!(
    pub struct Loaded {
        owner: Unwrapped<'static>,
        #[covariant]
        dependent: Parts,
    }
);

impl Loaded {
    pub fn load(text: &str, Loading { formats, tools, extent }: Loading) -> Result<Self, Vec<Problem>> {
        load::budgeted(|| {
            let mut unwrapped = Unwrapped::read(text)?;
            let (envelope, warning, lists_tools) =
                (unwrapped.envelope.take(), unwrapped.warning.take(), unwrapped.lists_tools);
            let nameless_tools = std::mem::take(&mut unwrapped.nameless_tools);
            let parts = match tools {
                Tools::Apart => unwrapped.parts,
                Tools::AsOne => vec![Part { tool: None, ..unwrapped.into_one(Descriptions::Kept) }],
            };
            let parts = parts.into_iter().map(|part| part.in_standard_dialect().into_owned()).collect();
            let unwrapped =
                Unwrapped { parts, envelope: envelope.map(Json::into_owned), lists_tools, nameless_tools, warning };
            Self::try_new(unwrapped, |unwrapped| {
                let mut patterns = Patterns::default();
                (0..unwrapped.parts.len())
                    .map(|position| Compiled::new(unwrapped, position, formats, extent, &mut patterns))
                    .collect()
            })
        })
    }

    /// Never empty.
    pub fn parts(&self) -> &[Compiled<'_>] {
        self.borrow_dependent()
    }

    /// None if there is no one schema for an answer in text, or it has no plan.
    pub fn text_walker(&self) -> Option<Walker<'_>> {
        self.for_text()?.walker().ok()
    }

    /// The schema for an answer in text: its own, or that of the only tool.
    pub fn for_text(&self) -> Option<&Compiled<'_>> {
        match self.parts() {
            [only] => Some(only),
            parts => parts.iter().find(|part| part.tool.is_none()),
        }
    }

    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.parts().iter().filter_map(|part| part.tool)
    }

    pub fn lists_tools(&self) -> bool {
        self.borrow_owner().lists_tools
    }

    pub fn envelope(&self) -> Option<&Json<'_>> {
        self.borrow_owner().envelope.as_ref()
    }

    /// A tool that the provider defines, as the caller wrote it.
    pub fn built_in(&self, part: &Compiled<'_>) -> Option<&Json<'_>> {
        if self.borrow_owner().parts[part.position].is_built_in() { self.envelope()?.at_path(part.loc) } else { None }
    }

    /// The provider's own tools that have no name, such as a search, each with the number of parts before it.
    pub fn nameless_tools(&self) -> &[(usize, Json<'_>)] {
        &self.borrow_owner().nameless_tools
    }

    pub fn memory(&self) -> usize {
        let memory = |Compiled { checker, plan, .. }: &Compiled<'_>| {
            checker.memory()
                + plan.as_ref().map_or_else(|problems| problems.iter().map(Problem::size).sum(), Plan::memory)
        };
        self.parts().iter().map(memory).sum()
    }
}

impl<'a> Compiled<'a> {
    fn new(
        unwrapped: &'a Unwrapped<'a>,
        position: usize,
        formats: Formats,
        extent: Extent,
        patterns: &mut Patterns,
    ) -> Result<Self, Vec<Problem>> {
        let part = &unwrapped.parts[position];
        let document = Document::new(part);
        let resolver = Resolver::new(&document);
        let checker = Checker::build(&document, &resolver, formats, patterns)?;
        let plan = || lower(&document, &resolver, Profile::Extended).map(|plan| plan.indexed().covering(extent));
        // A lone schema may be too much to plan and still check values. The tools of a list share one budget.
        let plan = if unwrapped.parts.len() == 1 { load::budgeted(plan) } else { plan() };
        let mut warnings = document.misspellings(formats);
        warnings.extend(unwrapped.warning.clone().or_else(|| document.checks_nothing()));
        Ok(Self {
            root: document.root,
            tool: part.tool.as_deref(),
            description: part.description.as_deref(),
            loc: &part.loc,
            position,
            extent,
            checker,
            rules: Rules::of(&document, plan.as_ref().map_err(Vec::as_slice))?,
            plan,
            warnings,
        })
    }

    pub fn accepts(&self, value: &Json<'_>) -> bool {
        self.checker.accepts(value) || self.extent == Extent::Partial && self.violations(value).is_empty()
    }

    /// Why a value is not accepted.
    pub fn violations(&self, value: &Json<'_>) -> Vec<Problem> {
        let all = self.checker.violations(value);
        let (Ok(walker), Extent::Partial) = (self.walker(), self.extent) else { return all };
        let settled: Vec<_> = all.iter().filter(|problem| is_settled_in_a_part(problem, value)).cloned().collect();
        if settled.is_empty() && !walker.admits(walker.root(), value) { all } else { settled }
    }

    /// The schema as a model may be shown it. It would bend a number to fit a rule.
    pub fn without_rules(&self) -> Cow<'a, Json<'a>> {
        if self.rules.is_empty() { Cow::Borrowed(self.root) } else { Cow::Owned(self.rules.left_out_of(self.root)) }
    }

    /// The schema is `{}`, which asks only to find and parse.
    pub fn is_empty(&self) -> bool {
        self.root.as_object().is_some_and(|keywords| keywords.is_empty())
    }

    pub fn walker(&self) -> Result<Walker<'_>, &[Problem]> {
        self.plan.as_ref().map(|plan| Walker::new(plan, &self.checker)).map_err(Vec::as_slice)
    }
}

/// Whether the rest of the value cannot mend a violation: it is in a member that is given, and not in one that is lacking.
fn is_settled_in_a_part(problem: &Problem, value: &Json<'_>) -> bool {
    let is_scalar = value.at_path(&problem.loc).is_some_and(|given| !given.is_null() && !given.is_container());
    is_scalar || problem.code == Code::UnexpectedProperty
}
