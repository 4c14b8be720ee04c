//! The extended plan in the form that /validate walks beside a value, to coerce and to ground it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::lower::Lowered;
use super::range::Range;
use super::shape::{self, Anchor, Kind, Scalar, Shape, Text};
use super::types::Types;
use crate::json::{Json, is_number};
use crate::schema::{Format, Pattern, PatternFault, Patterns};
use crate::{limits, work};

pub struct Guide {
    /// The root comes first.
    nodes: Vec<Node>,
    memory: usize,
}

#[derive(Clone, Copy)]
pub struct NodeId(usize);

struct Node {
    nullable: bool,
    form: Form,
}

pub enum Form {
    Leaf(Box<Leaf>),
    Object(Object),
    Array(Array),
    Union(Vec<NodeId>),
    Ref(NodeId),
}

/// How a field's value is found in a source text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extraction {
    Span,
    Number,
    Date,
}

pub struct Leaf {
    types: Types,
    pub options: Option<IndexSet<Json<'static>>>,
    pub extraction: Option<Extraction>,
    range: Range<'static>,
    length: RangeInclusive<usize>,
    pattern: Option<Arc<Pattern>>,
    format: Option<Format>,
}

pub struct Object {
    pub properties: IndexMap<String, Property>,
    entries: Vec<(Option<Arc<Pattern>>, NodeId)>,
    pub closed: bool,
}

#[derive(Clone, Copy)]
pub struct Property {
    pub node: NodeId,
    pub required: bool,
}

pub struct Array {
    prefix: Vec<NodeId>,
    item: Option<NodeId>,
    pub count: RangeInclusive<usize>,
}

impl Object {
    /// The node for a member of this name.
    pub fn member(&self, name: &str) -> Option<NodeId> {
        work::scan(name.len());
        let entry =
            || self.entries.iter().find(|(pattern, _)| pattern.as_ref().is_none_or(|pattern| pattern.is_match(name)));
        self.properties.get(name).map(|property| property.node).or_else(|| entry().map(|(_, node)| *node))
    }
}

impl Array {
    pub fn item(&self, index: usize) -> Option<NodeId> {
        self.prefix.get(index).copied().or(self.item)
    }
}

impl Leaf {
    fn admits(&self, value: &Json<'_>) -> bool {
        if let Some(options) = &self.options {
            work::scan(value.size());
            return options.contains(value);
        }
        self.types.overlaps(Types::of(value))
            && match value {
                Json::Number(digits) => {
                    work::spend(8 + digits.len() as u64);
                    self.range.contains(digits)
                }
                Json::String(text) => {
                    work::scan(text.len());
                    (self.extraction != Some(Extraction::Number) || is_number(text))
                        && self.format.is_none_or(|format| format.accepts(value))
                        && self.length.contains(&text.chars().count())
                        && self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(text))
                }
                _ => true,
            }
    }
}

impl Guide {
    pub const ROOT: NodeId = NodeId(0);

    pub(super) fn new(lowered: &Lowered<'_>) -> Result<Self, PatternFault> {
        let mut builder = Builder {
            lowered,
            nodes: Vec::new(),
            targets: HashMap::default(),
            patterns: Patterns::default(),
            memory: 0,
        };
        builder.add(&lowered.root)?;
        Ok(Self { nodes: builder.nodes, memory: builder.memory + 2 * builder.patterns.memory() })
    }

    pub fn memory(&self) -> usize {
        self.memory
    }

    pub fn form(&self, node: NodeId) -> &Form {
        &self.nodes[node.0].form
    }

    /// Whether the value satisfies all that the plan knows of the schema at this node.
    pub fn admits(&self, node: NodeId, value: &Json<'_>) -> bool {
        work::spend(2);
        if value.is_null() {
            return self.nodes[node.0].nullable;
        }
        match (self.form(node), value) {
            (Form::Leaf(leaf), _) => leaf.admits(value),
            (Form::Ref(target), _) => self.admits(*target, value),
            (Form::Union(variants), _) => variants.iter().any(|variant| self.admits(*variant, value)),
            (Form::Array(array), Json::Array(items)) => {
                array.count.contains(&items.len())
                    && items
                        .iter()
                        .enumerate()
                        .all(|(index, item)| array.item(index).is_some_and(|node| self.admits(node, item)))
            }
            (Form::Object(object), Json::Object(members)) => {
                work::spend(object.properties.len() as u64);
                let admits = |(name, value): &(&str, &Json<'_>)| {
                    object.member(name).map_or(!object.closed, |node| self.admits(node, value))
                };
                // Scalars first: a wrong tag rules a variant out before its depths are searched.
                object.properties.iter().all(|(name, property)| !property.required || members.has(name))
                    && members.iter().filter(|(_, value)| !value.is_container()).all(|member| admits(&member))
                    && members.iter().filter(|(_, value)| value.is_container()).all(|member| admits(&member))
            }
            _ => false,
        }
    }

    /// Whether the whole answer may be an array.
    pub fn wants_array(&self) -> bool {
        self.variants(&Self::ROOT).iter().any(|variant| matches!(self.form(*variant), Form::Array(_)))
    }

    /// Whether this top-level property is required, and can only be a string.
    pub fn requires_string(&self, name: &str) -> bool {
        let is_string = |node: NodeId| {
            !self.nodes[node.0].nullable
                && matches!(self.form(node), Form::Leaf(leaf) if leaf.types == Types::STRING && leaf.options.is_none())
        };
        self.variants(&Self::ROOT).iter().all(|variant| {
            work::spend(1);
            let Form::Object(object) = self.form(*variant) else { return false };
            object.properties.get(name).is_some_and(|property| property.required && is_string(property.node))
        })
    }

    /// A union's variants, or else the node itself.
    pub fn variants<'g>(&'g self, node: &'g NodeId) -> &'g [NodeId] {
        if let Form::Union(variants) = self.form(*node) { variants } else { std::slice::from_ref(node) }
    }
}

struct Builder<'l> {
    lowered: &'l Lowered<'l>,
    nodes: Vec<Node>,
    targets: HashMap<Anchor, NodeId>,
    patterns: Patterns,
    memory: usize,
}

impl Builder<'_> {
    fn add(&mut self, shape: &Shape<'_>) -> Result<NodeId, PatternFault> {
        let id = NodeId(self.nodes.len());
        self.grow(size_of::<Node>() + size_of::<Leaf>());
        self.nodes.push(Node { nullable: shape.nullable, form: Form::Union(Vec::new()) });
        self.targets.extend(shape.anchors.iter().map(|anchor| (*anchor, id)));
        self.nodes[id.0].form = match &shape.kind {
            Kind::Object(object) => Form::Object(self.object(object)?),
            Kind::Array(array) => Form::Array(Array {
                prefix: self.add_all(&array.prefix)?,
                item: array.item.as_ref().map(|item| self.add(item)).transpose()?,
                count: array.count.range(),
            }),
            Kind::Union(variants) => Form::Union(self.add_all(variants)?),
            Kind::Ref(anchor) => {
                self.nodes[id.0].nullable |= self.lowered.nullable_anchors.contains(anchor);
                Form::Ref(self.targets.get(anchor).copied().unwrap_or(Guide::ROOT))
            }
            _ => Form::Leaf(Box::new(self.leaf(shape)?)),
        };
        Ok(id)
    }

    /// Copies are paid for, since references can repeat a long name or list many times.
    fn grow(&mut self, bytes: usize) {
        work::spend(bytes as u64 / 2);
        self.memory += bytes;
    }

    fn add_all(&mut self, shapes: &[Shape<'_>]) -> Result<Vec<NodeId>, PatternFault> {
        shapes.iter().map(|shape| self.add(shape)).collect()
    }

    fn pattern(&mut self, source: Option<&str>) -> Result<Option<Arc<Pattern>>, PatternFault> {
        source.map(|source| self.patterns.compile(source)).transpose()
    }

    fn object(&mut self, object: &shape::Object<'_>) -> Result<Object, PatternFault> {
        let mut guide = Object { properties: IndexMap::new(), entries: Vec::new(), closed: object.closed };
        for property in &object.properties {
            self.grow(64 + property.name.len());
            guide.properties.insert(
                property.name.to_owned(),
                Property { node: self.add(&property.shape)?, required: property.required },
            );
        }
        for entry in &object.entries {
            guide.entries.push((self.pattern(entry.pattern)?, self.add(&entry.value)?));
        }
        Ok(guide)
    }

    fn leaf(&mut self, shape: &Shape<'_>) -> Result<Leaf, PatternFault> {
        let mut leaf = Leaf {
            types: shape.types(),
            options: None,
            extraction: None,
            range: Range::default(),
            length: 0..=usize::MAX,
            pattern: None,
            format: None,
        };
        let mut text: Option<&Text<'_>> = None;
        match &shape.kind {
            Kind::Values(values) => {
                self.grow(values.options.iter().map(|option| 64 + option.value.size()).sum());
                let options: IndexSet<_> =
                    values.options.iter().map(|option| option.value.clone().into_owned()).collect();
                if options.len() + usize::from(shape.nullable && !options.contains(&Json::Null))
                    > limits::CHOICE_OPTIONS
                {
                    leaf.extraction =
                        Some(if leaf.types.overlaps(Types::STRING) { Extraction::Span } else { Extraction::Number });
                }
                leaf.options = Some(options);
            }
            Kind::Scalar(scalar) => match &**scalar {
                Scalar::Boolean => {}
                Scalar::Score { range, .. } => leaf.range = range.clone().into_owned(),
                Scalar::Number { range, as_text, .. } => {
                    (leaf.range, leaf.extraction) = (range.clone().into_owned(), Some(Extraction::Number));
                    leaf.types = leaf.types | if *as_text { Types::STRING } else { Types::NONE };
                }
                Scalar::Extracted(rules) => {
                    (text, leaf.extraction) =
                        (Some(rules), Some(if rules.is_date() { Extraction::Date } else { Extraction::Span }));
                }
                Scalar::Generated { text: rules, .. } => text = Some(rules),
            },
            _ => {}
        }
        if let Some(text) = text {
            (leaf.length, leaf.pattern) = (text.length.range(), self.pattern(text.pattern)?);
            leaf.format = text.format.and_then(Format::named);
        }
        Ok(leaf)
    }
}
