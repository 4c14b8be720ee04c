//! Finds the target of a `$ref` inside the schema or a built-in meta-schema. It never fetches.

use std::sync::LazyLock;

use foldhash::HashMap;
use jsonschema::{Draft, uri};
use percent_encoding::percent_decode_str;
use referencing::meta;

use super::{Document, keywords};
use crate::json::Json;
use crate::problem::{Code, Problem, Trail, quoted, unescape_pointer_step};
use crate::{limits, work};

pub const DEFAULT_BASE: &str = "json-schema:///";

static META_SCHEMAS: LazyLock<Index<'static>> = LazyLock::new(|| {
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
    let mut index = Index::default();
    DOCUMENTS.iter().for_each(|document| index.add_document(&Document::new(document)));
    index
});

pub struct Resolver<'a>(Index<'a>);

/// A schema with a URI of its own: the root, or one with `$id`.
struct Resource<'a> {
    uri: String,
    root: &'a Json<'a>,
    anchors: HashMap<&'a str, &'a Json<'a>>,
}

#[derive(Default)]
struct Index<'a> {
    resources: Vec<Resource<'a>>,
    by_uri: HashMap<String, usize>,
    /// The resource that holds each schema with a `$ref`, by the schema's address.
    homes: HashMap<usize, usize>,
}

fn join(base: &str, reference: &str) -> Option<String> {
    let joined = uri::resolve_against(&uri::from_str(base).ok()?.borrow(), reference).ok()?;
    Some(joined.as_str().to_owned()).filter(|uri| uri.len() <= limits::URI_BYTES)
}

pub(super) fn external(reference: &str, trail: &Trail<'_>) -> Problem {
    let msg = format!(
        "{} is outside this schema, and fillplan never fetches one. Copy it into \"$defs\".",
        quoted(reference)
    );
    Problem::new(trail, Code::ExternalRef, msg)
}

impl<'a> Index<'a> {
    fn add_document(&mut self, document: &Document<'a>) {
        let home = self.add_resource(DEFAULT_BASE.to_owned(), document.root);
        self.add_schema(document.root, home, document);
    }

    fn add_resource(&mut self, uri: String, root: &'a Json<'a>) -> usize {
        self.by_uri.entry(uri.clone()).or_insert(self.resources.len());
        self.resources.push(Resource { uri, root, anchors: HashMap::default() });
        self.resources.len() - 1
    }

    fn add_schema(&mut self, schema: &'a Json<'a>, mut home: usize, document: &Document<'a>) {
        let has_ref = schema.get("$ref").is_some();
        let id = schema.text(if document.draft == Draft::Draft4 { "id" } else { "$id" });
        let id = id.filter(|_| !(has_ref && document.ref_hides_siblings())).unwrap_or_default();
        let (location, fragment) = id.split_once('#').unwrap_or((id, ""));
        if !location.is_empty()
            && let Some(uri) = join(&self.resources[home].uri, location).filter(|uri| *uri != self.resources[home].uri)
        {
            home = self.add_resource(uri, schema);
        }
        for anchor in [Some(fragment), schema.text("$anchor"), schema.text("$dynamicAnchor")] {
            if let Some(name) = anchor.filter(|name| !name.is_empty()) {
                self.resources[home].anchors.entry(name).or_insert(schema);
            }
        }
        if has_ref || schema.get("$dynamicRef").is_some() || schema.get("$recursiveRef").is_some() {
            self.homes.insert(schema.address(), home);
        }
        keywords::each_child(schema, &document.trail, |_, child, _| self.add_schema(child, home, document));
    }

    fn home(&self, schema: &Json<'_>) -> Option<&Resource<'a>> {
        self.homes.get(&schema.address()).map(|&home| &self.resources[home])
    }

    fn resource(&self, uri: &str) -> Option<&Resource<'a>> {
        self.by_uri.get(uri).map(|&found| &self.resources[found])
    }
}

impl<'a> Resolver<'a> {
    pub fn new(document: &Document<'a>) -> Self {
        let mut index = Index::default();
        index.add_document(document);
        Self(index)
    }

    /// The schema that `reference`, written in `schema` at `trail`, points to.
    pub fn resolve(&self, schema: &Json<'_>, reference: &str, trail: &Trail<'_>) -> Result<&'a Json<'a>, Problem> {
        work::spend(20 + 2 * reference.len() as u64);
        let home = self.0.home(schema).or_else(|| META_SCHEMAS.home(schema)).unwrap_or(&self.0.resources[0]);
        let (location, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource = if location.is_empty() {
            home
        } else {
            let uri = join(&home.uri, location).unwrap_or_default();
            let built_in = || META_SCHEMAS.resource(&uri).filter(|_| uri != DEFAULT_BASE);
            self.0.resource(&uri).or_else(built_in).ok_or_else(|| external(reference, trail))?
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let target = if fragment.is_empty() || fragment.starts_with('/') {
            fragment.split('/').skip(1).try_fold(resource.root, |value, step| match value {
                Json::Array(items) => items.get(step.parse::<usize>().ok()?),
                _ if step.contains('~') => value.get(&unescape_pointer_step(step)),
                _ => value.get(step),
            })
        } else {
            resource.anchors.get(fragment.as_ref()).copied()
        };
        target.filter(|target| matches!(target, Json::Object(_) | Json::Bool(_))).ok_or_else(|| {
            Problem::new(
                trail,
                Code::UnresolvableRef,
                format!("{} does not lead to a schema. Check its spelling.", quoted(reference)),
            )
        })
    }

    /// A loop of nothing but `$ref` would accept any output.
    pub fn only_refers_to_itself(&self, schema: &'a Json<'a>) -> bool {
        let follow = |from: &&'a Json<'a>| self.resolve(from, from.text("$ref")?, &Trail::default()).ok();
        let mut targets = std::iter::successors(follow(&schema), follow).take(limits::REFERENCE_CHAIN);
        targets.any(|target| std::ptr::eq(target, schema))
    }
}
