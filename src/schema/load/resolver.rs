//! Finds the target of a reference inside the schema or a built-in meta-schema. It never fetches.
//! The compiler and the validator both go by it.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashMap;
use jsonschema::{Draft, uri};
use percent_encoding::percent_decode_str;
use referencing::meta;

use super::{Document, draft_named, keywords, ref_hides_siblings};
use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, quoted};
use crate::base::{limits, work};

const DEFAULT_BASE: &str = "json-schema:///";

static META_SCHEMAS: LazyLock<ResourceIndex<'static>> = LazyLock::new(|| {
    static DOCUMENTS: LazyLock<Vec<Json<'static>>> = LazyLock::new(|| {
        [
            &meta::DRAFT4,
            &meta::DRAFT6,
            &meta::DRAFT7,
            &meta::DRAFT201909,
            &meta::DRAFT201909_APPLICATOR,
            &meta::DRAFT201909_CONTENT,
            &meta::DRAFT201909_CORE,
            &meta::DRAFT201909_FORMAT,
            &meta::DRAFT201909_META_DATA,
            &meta::DRAFT201909_VALIDATION,
            &meta::DRAFT202012,
            &meta::DRAFT202012_APPLICATOR,
            &meta::DRAFT202012_CONTENT,
            &meta::DRAFT202012_CORE,
            &meta::DRAFT202012_FORMAT_ANNOTATION,
            &meta::DRAFT202012_META_DATA,
            &meta::DRAFT202012_UNEVALUATED,
            &meta::DRAFT202012_VALIDATION,
        ]
        .map(|document| Json::from_serde(document))
        .into()
    });
    let mut index = ResourceIndex::default();
    work::unmetered(|| {
        DOCUMENTS.iter().for_each(|document| index.add_document(document, draft_named(document).unwrap_or_default()));
    });
    index
});

pub struct Resolver<'a>(ResourceIndex<'a>);

/// For each dynamic anchor, the outermost schema that has it on the way to some place, by its address.
/// The one anchor of `$recursiveRef` has an empty name.
pub type Scope<'a> = BTreeMap<&'a str, usize>;

/// What a URI or an anchor names.
#[derive(Clone, Copy)]
enum Named<T> {
    One(T),
    /// Different schemas claim the name, so a reference to it has no one meaning.
    Several,
}

/// A schema with a URI of its own: the root, or one with `$id`.
struct Resource<'a> {
    uri: String,
    root: &'a Json<'a>,
    draft: Draft,
    anchors: HashMap<&'a str, Named<&'a Json<'a>>>,
    dynamic_anchors: Vec<(&'a str, usize)>,
}

#[derive(Default)]
struct ResourceIndex<'a> {
    resources: Vec<Resource<'a>>,
    by_uri: HashMap<String, Named<usize>>,
    /// The resource of each schema outside the first one, by the schema's address.
    homes: HashMap<usize, usize>,
    /// The schemas that have each dynamic anchor.
    dynamic: HashMap<&'a str, Vec<&'a Json<'a>>>,
}

fn join(base: &str, reference: &str) -> Option<String> {
    work::charge(30 + (base.len() + reference.len()) as u64);
    let joined = uri::resolve_against(&uri::from_str(base).ok()?.borrow(), reference).ok()?;
    Some(joined.as_str().to_owned()).filter(|uri| uri.len() <= limits::URI_BYTES)
}

fn external(reference: &str, trail: &Trail<'_>) -> Problem {
    let msg = format!(
        "{} is outside this schema, and fillplan never fetches one. Copy it into \"$defs\".",
        quoted(reference)
    );
    Problem::new(trail, Code::ExternalRef, msg)
}

fn dynamic_anchor<'a>(schema: &'a Json<'a>) -> Option<&'a str> {
    let is_recursive = || schema.get("$recursiveAnchor").and_then(Json::as_bool) == Some(true);
    schema.text("$dynamicAnchor").or_else(|| is_recursive().then_some(""))
}

impl<'a> ResourceIndex<'a> {
    fn add_document(&mut self, root: &'a Json<'a>, draft: Draft) {
        let home = self.add_resource(DEFAULT_BASE.to_owned(), root, draft);
        self.add_schema(root, home);
    }

    fn add_resource(&mut self, uri: String, root: &'a Json<'a>, draft: Draft) -> usize {
        let named = self.by_uri.entry(uri.clone()).or_insert(Named::One(self.resources.len()));
        if matches!(named, Named::One(first) if self.resources.get(*first).is_some_and(|first| first.root != root)) {
            *named = Named::Several;
        }
        self.resources.push(Resource { uri, root, draft, anchors: HashMap::default(), dynamic_anchors: Vec::new() });
        self.resources.len() - 1
    }

    fn add_schema(&mut self, schema: &'a Json<'a>, mut home: usize) {
        let draft = self.resources[home].draft;
        let id = schema.text(if draft == Draft::Draft4 { "id" } else { "$id" });
        let is_hidden = ref_hides_siblings(draft) && schema.get("$ref").is_some();
        let id = if is_hidden { "" } else { id.unwrap_or_default() };
        let (location, fragment) = id.split_once('#').unwrap_or((id, ""));
        if !location.is_empty()
            && let Some(uri) = join(&self.resources[home].uri, location).filter(|uri| *uri != self.resources[home].uri)
        {
            home = self.add_resource(uri, schema, draft_named(schema).unwrap_or(draft));
        }
        let resource = &mut self.resources[home];
        for anchor in [Some(fragment), schema.text("$anchor"), schema.text("$dynamicAnchor")] {
            if let Some(name) = anchor.filter(|name| !name.is_empty()) {
                let named = resource.anchors.entry(name).or_insert(Named::One(schema));
                if matches!(named, Named::One(first) if !std::ptr::eq(*first, schema) && *first != schema) {
                    *named = Named::Several;
                }
            }
        }
        if let Some(name) =
            dynamic_anchor(schema).filter(|name| !name.is_empty() || std::ptr::eq(resource.root, schema))
        {
            resource.dynamic_anchors.push((name, schema.address()));
            self.dynamic.entry(name).or_default().push(schema);
        }
        if home > 0 {
            self.homes.insert(schema.address(), home);
        }
        keywords::each_child(schema, &Trail::default(), |_, child, _| self.add_schema(child, home));
    }

    fn home(&self, schema: &Json<'_>) -> Option<&Resource<'a>> {
        self.homes.get(&schema.address()).map(|&home| &self.resources[home])
    }

    fn resource(&self, uri: &str) -> Option<Named<&Resource<'a>>> {
        self.by_uri.get(uri).map(|named| match named {
            Named::One(found) => Named::One(&self.resources[*found]),
            Named::Several => Named::Several,
        })
    }
}

impl<'a> Resolver<'a> {
    pub fn new(document: &Document<'a>) -> Self {
        let mut index = ResourceIndex::default();
        index.add_document(document.root, document.draft);
        Self(index)
    }

    fn home(&self, schema: &Json<'_>) -> &Resource<'a> {
        self.0.home(schema).or_else(|| META_SCHEMAS.home(schema)).unwrap_or(&self.0.resources[0])
    }

    pub fn draft_of(&self, schema: &Json<'_>) -> Draft {
        self.home(schema).draft
    }

    /// Whether a schema inside another has a URI of its own.
    pub fn begins_resource(&self, schema: &Json<'_>) -> bool {
        self.0.home(schema).is_some_and(|home| home.root.address() == schema.address())
    }

    /// The scope inside `schema`, when it is reached from `outer`.
    pub fn enter(&self, schema: &Json<'_>, outer: &Rc<Scope<'a>>) -> Rc<Scope<'a>> {
        let mut scope = outer.clone();
        let anchors = &self.home(schema).dynamic_anchors;
        work::charge(10 * (outer.len() + anchors.len()) as u64);
        for (name, address) in anchors.iter().filter(|(name, _)| !outer.contains_key(name)) {
            Rc::make_mut(&mut scope).insert(name, *address);
        }
        scope
    }

    /// The schema that `reference`, written in `schema` at `trail`, points to.
    pub fn resolve(&self, schema: &Json<'_>, reference: &str, trail: &Trail<'_>) -> Result<&'a Json<'a>, Problem> {
        work::charge(20 + 2 * reference.len() as u64);
        let refuse =
            |reason: &str| Problem::new(trail, Code::UnresolvableRef, format!("{} {reason}", quoted(reference)));
        let several = || refuse("names several different schemas. Give each its own $id or $anchor.");
        let home = self.home(schema);
        let (location, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource = if location.is_empty() {
            home
        } else {
            let uri = join(&home.uri, location).unwrap_or_default();
            let built_in = || if uri == DEFAULT_BASE { None } else { META_SCHEMAS.resource(&uri) };
            match self.0.resource(&uri).or_else(built_in).ok_or_else(|| external(reference, trail))? {
                Named::One(resource) => resource,
                Named::Several => return Err(several()),
            }
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let target = if fragment.is_empty() || fragment.starts_with('/') {
            resource.root.at(&fragment)
        } else {
            match resource.anchors.get(fragment.as_ref()) {
                Some(Named::One(target)) => Some(*target),
                Some(Named::Several) => return Err(several()),
                None => None,
            }
        };
        target
            .filter(|target| keywords::is_schema(target))
            .ok_or_else(|| refuse("does not lead to a schema. Check its spelling."))
    }

    /// The plain target of a reference under any `keyword`, and then those that a scope can put in its place.
    pub fn possible_targets(
        &self,
        schema: &Json<'_>,
        keyword: &str,
        reference: &str,
        trail: &Trail<'_>,
    ) -> Result<Vec<&'a Json<'a>>, Problem> {
        let target = self.resolve(schema, reference, &trail.name(keyword))?;
        let fragment = reference.split_once('#').map_or("", |(_, fragment)| fragment);
        let mut targets = vec![target];
        if keyword != "$ref" && dynamic_anchor(target) == Some(fragment) {
            let others = self.0.dynamic.get(fragment).into_iter().chain(META_SCHEMAS.dynamic.get(fragment));
            targets.extend(others.flatten());
            work::charge(4 * targets.len() as u64);
        }
        Ok(targets)
    }

    /// The one of [`Self::possible_targets`] that counts in this scope.
    pub fn resolve_in(
        &self,
        scope: &Scope<'_>,
        schema: &Json<'_>,
        keyword: &str,
        reference: &str,
        trail: &Trail<'_>,
    ) -> Result<&'a Json<'a>, Problem> {
        let targets = self.possible_targets(schema, keyword, reference, trail)?;
        let bound = dynamic_anchor(targets[0]).and_then(|name| scope.get(name));
        Ok(targets.iter().find(|target| Some(&target.address()) == bound).unwrap_or(&targets[0]))
    }

    /// A loop of nothing but `$ref` would accept any output.
    pub fn only_refers_to_itself(&self, schema: &'a Json<'a>) -> bool {
        let follow = |from: &&'a Json<'a>| self.resolve(from, from.text("$ref")?, &Trail::default()).ok();
        let mut targets = std::iter::successors(follow(&schema), follow).take(limits::REFERENCE_CHAIN);
        targets.any(|target| std::ptr::eq(target, schema))
    }
}
