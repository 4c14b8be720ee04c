//! Schema to shape.
//!
//! A value must satisfy a *conjunction* of schemas: its own, those that `$ref` and `allOf` add, and
//! one branch of each union. `conjunction` gathers them, `union` tries each branch, and `object`,
//! `array` and `scalar` merge the keywords of what is left.

mod array;
mod conjunction;
mod object;
mod recursion;
mod scalar;
mod union;

use foldhash::HashSet;

use super::extensions::{self, Generation};
use crate::base::json::Json;
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, Problem, Problems};
use crate::base::{limits, work};
use crate::schema::load::Types;
use crate::schema::load::{self, Document, Draft, Patterns, Resolver, keywords};
use crate::schema::plan::{Anchor, Kind, Plan, Profile, Scalar, Shape};
use conjunction::{Conjunction, PlacedSchema};
use recursion::Ancestor;

enum NoShape {
    /// No value satisfies the schema. An optional property or a variant can be left out.
    Unsatisfiable(Box<Problem>),
    TooLarge(Box<Problem>),
}

type Lowered<T> = Result<T, NoShape>;

fn unsatisfiable(loc: impl Into<Path>, reason: &str) -> NoShape {
    NoShape::Unsatisfiable(Box::new(Problem::new(
        loc,
        Code::Unsatisfiable,
        format!("No value satisfies this schema: {reason}."),
    )))
}

fn too_large(trail: &Trail<'_>, limit: usize, unit: &str) -> NoShape {
    NoShape::TooLarge(Box::new(crate::schema::plan::too_large(trail, limit, unit)))
}

/// Separates "no value" from a limit, which ends the whole compilation.
fn possible<T>(outcome: Lowered<T>) -> Lowered<Result<T, Box<Problem>>> {
    match outcome {
        Ok(value) => Ok(Ok(value)),
        Err(NoShape::Unsatisfiable(why)) => Ok(Err(why)),
        Err(limit) => Err(limit),
    }
}

struct Lowering<'r, 'a> {
    profile: Profile,
    draft: Draft,
    ref_hides_siblings: bool,
    resolver: &'r Resolver<'a>,
    patterns: Patterns,
    /// The conjunctions being lowered, outermost first.
    frames: Vec<Ancestor>,
    anchors_made: usize,
    /// The anchors whose own schema allows null, wherever it recurs.
    nullable_anchors: HashSet<Anchor>,
    inspected: HashSet<usize>,
    warned: HashSet<(usize, &'static str)>,
    errors: Problems,
    warnings: Problems,
    nodes: usize,
    steps: usize,
}

pub fn lower<'a>(document: &Document<'a>, resolver: &Resolver<'a>, profile: Profile) -> Result<Plan<'a>, Vec<Problem>> {
    let mut lowering = Lowering {
        profile,
        draft: document.draft,
        ref_hides_siblings: load::ref_hides_siblings(document.draft),
        resolver,
        patterns: Patterns::default(),
        frames: Vec::new(),
        anchors_made: 0,
        nullable_anchors: HashSet::default(),
        inspected: HashSet::default(),
        warned: HashSet::default(),
        errors: Problems::default(),
        warnings: Problems::default(),
        nodes: 0,
        steps: 0,
    };
    let root = lowering.value(&[(document.root, document.trail.clone())], &document.trail, None);
    lowering.errors.into_result()?;
    match root {
        Ok(root) => Ok(Plan::new(root, &lowering.nullable_anchors, lowering.warnings.into_vec())),
        Err(NoShape::Unsatisfiable(problem) | NoShape::TooLarge(problem)) => Err(vec![*problem]),
    }
}

impl<'a> Lowering<'_, 'a> {
    /// The shape of a value that must satisfy all of `parts`. `fallback` is its place if there are none.
    fn value(
        &mut self,
        parts: &[PlacedSchema<'a>],
        fallback: &Trail<'a>,
        inherited: Option<&Generation<'a>>,
    ) -> Lowered<Shape<'a>> {
        let trail = parts.first().map_or(fallback, |(_, trail)| trail);
        self.narrowed(Conjunction::new(trail.clone()), parts, inherited)
    }

    /// The shape of `conjunction` once `parts` are added to it. Only they give it its notes.
    fn narrowed(
        &mut self,
        mut conjunction: Conjunction<'a>,
        parts: &[PlacedSchema<'a>],
        inherited: Option<&Generation<'a>>,
    ) -> Lowered<Shape<'a>> {
        let known = conjunction.atoms.len();
        for (schema, trail) in parts {
            self.add(&mut conjunction, schema, trail, 0)?;
        }
        self.charge(1 + conjunction.atoms.len(), &conjunction.trail)?;
        let mut shape = self.unless_recurring(&conjunction, |this| match conjunction.unions.split_first() {
            Some((union, _)) => this.union(&conjunction, union, inherited),
            None => this.plain(&conjunction, inherited),
        })?;
        shape.annotations = conjunction.annotations(known).or(shape.annotations);
        Ok(shape)
    }

    /// The shape of a conjunction that has no union left.
    fn plain(&mut self, conjunction: &Conjunction<'a>, inherited: Option<&Generation<'a>>) -> Lowered<Shape<'a>> {
        let types = conjunction.types;
        if types == Types::NULL && conjunction.first("enum").or(conjunction.first("const")).is_none() {
            return Ok(Kind::Null.into());
        }
        self.nodes += 1;
        if self.nodes > limits::PLAN_NODES {
            return Err(too_large(&conjunction.trail, limits::PLAN_NODES, "nodes"));
        }
        let generation = self.generation(conjunction, inherited);
        let shape = if let Some(values) = self.listed_values(conjunction)? {
            values
        } else {
            let types = if types == Types::ANY { conjunction.implied_types() } else { types };
            match types {
                Types::ANY => self.free(conjunction, types),
                _ => Shape {
                    type_is_implied: conjunction.types == Types::ANY,
                    ..self.of_types(conjunction, types, generation.as_ref())?
                },
            }
        };
        let scalar = shape.as_scalar();
        let generates = matches!(scalar, Some(Scalar::Generated { .. }))
            || matches!(shape.kind, Kind::Array(_) | Kind::Free(_) | Kind::Union(_));
        if let Some(generation) = generation
            && !generates
        {
            self.warn(conjunction.address(), keywords::GENERATE, || generation.misplaced());
        }
        if let Some((labels, trail)) = conjunction.first(keywords::LEVELS)
            && !matches!(scalar, Some(Scalar::Score { .. }))
        {
            self.warn(labels.address(), keywords::LEVELS, || extensions::misplaced_levels(trail));
        }
        Ok(shape)
    }

    fn of_types(
        &mut self,
        conjunction: &Conjunction<'a>,
        types: Types,
        generation: Option<&Generation<'a>>,
    ) -> Lowered<Shape<'a>> {
        let mut of_type = |single| match single {
            Types::NULL => Ok(Kind::Null.into()),
            Types::BOOLEAN => Ok(Scalar::Boolean.into()),
            Types::OBJECT => self.object(conjunction),
            Types::ARRAY => self.array(conjunction, generation),
            Types::STRING => self.string(conjunction, generation),
            _ => self.number(conjunction, single),
        };
        if types.name().is_some() {
            return of_type(types);
        }
        let written: Vec<_> = conjunction.first("type").into_iter().flat_map(|(list, _)| Types::listed(list)).collect();
        let mut singles: Vec<_> = types.split().collect();
        singles.sort_by_key(|single| written.iter().position(|listed| listed.overlaps(*single)));
        let branches = singles.into_iter().map(|single| possible(of_type(single))).collect::<Lowered<_>>()?;
        union::combine(branches, conjunction)
    }

    fn free(&mut self, conjunction: &Conjunction<'a>, types: Types) -> Shape<'a> {
        let msg =
            "The schema leaves this value free, so a model must generate it as JSON. Describe it to get a finer plan.";
        self.warn(conjunction.address(), "free", || Problem::new(&conjunction.trail, Code::FreeValue, msg));
        Kind::Free(types).into()
    }

    fn generation(
        &mut self,
        conjunction: &Conjunction<'a>,
        inherited: Option<&Generation<'a>>,
    ) -> Option<Generation<'a>> {
        let mut generation =
            Generation::read(inherited, conjunction.first(keywords::GENERATE)).unwrap_or_else(|misuse| {
                self.warn(conjunction.address(), keywords::GENERATE, || misuse);
                inherited.cloned()
            });
        if let Err(misuse) = Generation::read_budget(generation.as_mut(), conjunction.first(keywords::MAX_TOKENS)) {
            self.warn(conjunction.address(), keywords::MAX_TOKENS, || misuse);
        }
        generation
    }

    /// Warns once about the thing at `address`, however many references lead to it.
    fn warn(&mut self, address: usize, topic: &'static str, warning: impl FnOnce() -> Problem) {
        if !self.warnings.is_full() && self.warned.insert((address, topic)) {
            self.warnings.push(warning());
        }
    }

    fn not_enforced(&mut self, value: &Json<'_>, trail: &Trail<'_>, reason: &str) {
        self.warn(value.address(), "not enforced", || {
            Problem::new(trail, Code::NotEnforced, format!("{reason} /validate checks it."))
        });
    }

    fn matches(&mut self, pattern: &str, text: &str, trail: &Trail<'_>) -> Lowered<bool> {
        self.charge(1, trail)?;
        let compiled = self.patterns.compile(pattern).map_err(|fault| NoShape::TooLarge(Box::new(fault.at(trail))))?;
        Ok(compiled.is_match(text))
    }

    fn charge(&mut self, steps: usize, trail: &Trail<'_>) -> Lowered<()> {
        work::charge(6 * steps as u64);
        self.steps += steps;
        if self.steps > limits::COMPILE_STEPS {
            Err(too_large(trail, limits::COMPILE_STEPS, "keywords merged"))
        } else {
            Ok(())
        }
    }
}
