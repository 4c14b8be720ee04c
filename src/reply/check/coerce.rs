//! Changes to a value's form, led by the plan, and made only where the value fails as written.
//! The validator has the last word on the result.

use foldhash::{HashMap, HashSet};

use super::options::Coerce;
use crate::base::json::{Json, Member, Object, Style, escape_pointer_step, is_in_float_range, is_number};
use crate::base::path::{Path, Step};
use crate::base::problem::{Code, Problem};
use crate::base::repair::RepairKind;
use crate::base::{limits, work};
use crate::schema::compile::Compiled;
use crate::schema::plan::{Array, Kind, Property, Scalar, Shape, Slot, Walker};
use crate::syntax::parse::Notes;
use crate::syntax::recover;

/// Keys that say nothing about the value under them.
const NEUTRAL_KEYS: [&str; 8] = ["answer", "content", "data", "output", "response", "result", "text", "value"];

/// Stems of the words with which a key says that what follows is no answer.
const FAILURE_STEMS: [&str; 8] = ["err", "fail", "fault", "exception", "refus", "reject", "denied", "warn"];

/// Returns whether anything changed.
pub fn apply(walker: Walker<'_>, level: Coerce, value: &mut Json<'_>, notes: &mut Notes) -> bool {
    let changes = Coercion::run(walker, level, value);
    let mut listed = HashSet::default();
    for (kind, pointer) in &changes {
        if *kind == RepairKind::ContainerToString && notes.guesses.len() < limits::PROBLEMS {
            notes.guesses.extend(container_as_string(walker, Path::in_output(value, pointer)));
        }
        // Past the limit, only a kind that has not been listed yet is added.
        if listed.insert(*kind) || notes.repairs.0.len() < limits::PROBLEMS {
            notes.repairs.in_value(*kind, pointer.clone());
        }
    }
    !changes.is_empty()
}

/// `["Ida"]` for a name is more likely a wrong form than meant as text, unless the field is there to hold JSON.
fn container_as_string(walker: Walker<'_>, loc: Path) -> Option<Problem> {
    let Some(Step::Name(name)) = loc.0.last() else { return None };
    let mut properties = walker.root().variants().iter().filter_map(|variant| variant.property(name));
    let holds_json = properties.all(|property| property.shape.annotations.holds_json);
    let msg = "A string is wanted here, and an object or array was turned into its JSON text. Write the string itself.";
    (!holds_json).then(|| Problem::new(loc.clone(), Code::ContainerAsString, msg))
}

/// Whether the caller's type may take a value that its schema refuses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tolerance {
    None,
    /// Through a validator or an alias of the caller's own.
    ByValidator,
    /// As `"12.5"` for a number.
    WithoutLoss,
}

/// `wider` is the schema of all that the type's validators and aliases may take.
pub fn tolerance(wider: &Compiled<'_>, value: &Json<'_>) -> Tolerance {
    if wider.accepts(value) {
        return Tolerance::ByValidator;
    }
    let (Ok(walker), mut converted) = (wider.walker(), value.clone()) else { return Tolerance::None };
    let changes = Coercion::run(walker, Coerce::Lenient, &mut converted);
    let is_lossless = |(kind, pointer): &(RepairKind, String)| match (kind, value.at(pointer), converted.at(pointer)) {
        (RepairKind::ScalarToString, Some(Json::Number(digits)), _)
        | (RepairKind::StringToScalar, _, Some(Json::Number(digits))) => is_in_float_range(digits),
        // Not "false" for a boolean, of which JavaScript makes true.
        _ => false,
    };
    if changes.iter().all(is_lossless) && wider.accepts(&converted) { Tolerance::WithoutLoss } else { Tolerance::None }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wrapper {
    Allowed,
    Used,
}

struct Coercion<'p> {
    walker: Walker<'p>,
    pointer: String,
    changes: Vec<(RepairKind, String)>,
}

/// A name without its case and separators. A dash before a digit may be a sign, so it stays, as does
/// a mark between digits.
pub fn spelling(name: &str) -> String {
    work::charge(4 + name.len() as u64);
    let name = name.trim();
    let is_separator = |at: usize, c: char| {
        let (before, after) = (&name[..at], &name[at + c.len_utf8()..]);
        let is_numeric = after.starts_with(char::is_numeric) && (c == '-' || before.ends_with(char::is_numeric));
        matches!(c, ' ' | '_' | '-') && !before.is_empty() && !after.is_empty() && !is_numeric
    };
    name.char_indices().filter(|&(at, c)| !is_separator(at, c)).flat_map(|(_, c)| c.to_lowercase()).collect()
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    match (items.next(), items.next()) {
        (first, None) => first,
        _ => None,
    }
}

impl<'p> Coercion<'p> {
    /// The changes that were made, each with its pointer.
    fn run(walker: Walker<'p>, level: Coerce, value: &mut Json<'_>) -> Vec<(RepairKind, String)> {
        let mut coercion = Self { walker, pointer: String::new(), changes: Vec::new() };
        if level == Coerce::Lenient {
            coercion.fit(walker.root(), value, Wrapper::Allowed);
        } else if let Json::Object(object) = value {
            coercion.containers_to_text(object);
        }
        coercion.changes
    }

    fn note(&mut self, kind: RepairKind) {
        work::charge(40 + self.pointer.len() as u64);
        self.changes.push((kind, self.pointer.clone()));
    }

    fn at<T>(&mut self, step: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        work::charge(4 + step.len() as u64 / 4);
        let length = self.pointer.len();
        self.pointer.push('/');
        self.pointer.push_str(&escape_pointer_step(step));
        let result = work(self);
        self.pointer.truncate(length);
        result
    }

    fn containers_to_text(&mut self, object: &mut Object<'_>) {
        let root = self.walker.root();
        for (name, value) in
            object.values_mut().filter(|(name, value)| value.is_container() && requires_string(root, name))
        {
            *value = Json::String(value.to_text(Style::Python).into());
            self.at(name, |this| this.note(RepairKind::ContainerToString));
        }
    }

    /// Changes what it can, and returns whether the value now fits.
    fn fit(&mut self, node: &'p Shape<'p>, value: &mut Json<'_>, wrapper: Wrapper) -> bool {
        if self.walker.admits(node, value) {
            return true;
        }
        match &node.kind {
            Kind::Ref(_) => return self.fit(self.walker.plan.target(node), value, wrapper),
            Kind::Union(_) => return self.fit_union(self.walker.variants_for(node, value), value, wrapper),
            _ => {}
        }
        if let Some(replacement) = self.replacement(node, value, wrapper) {
            *value = replacement;
            return true;
        }
        match (&node.kind, value) {
            (Kind::Array(array), Json::Array(items)) => self.fit_items(array, items),
            (Kind::Object(_), Json::Object(object)) => self.fit_object(node, object),
            _ => false,
        }
    }

    /// The same value in another form that fits: out of its string, out of its wrapper, in a list, or respelled.
    fn replacement<'v>(&mut self, node: &'p Shape<'p>, value: &Json<'v>, wrapper: Wrapper) -> Option<Json<'v>> {
        let embedded = value.as_str().and_then(recover::embedded);
        let holds_json = embedded.is_some() || value.as_str().is_some_and(|text| text.trim_start().starts_with('['));
        if let Some((inner, notes)) = embedded
            && notes.repeated_keys.is_empty()
            && let Some(fitted) = self.attempt(node, inner, RepairKind::StringToContainer, wrapper)
        {
            return Some(fitted);
        }
        if wrapper == Wrapper::Allowed
            && let Some(fitted) = self.unwrapped(node, value)
        {
            return Some(fitted);
        }
        match &node.kind {
            Kind::Object(_) => None,
            // A string that holds a broken list is not that list's one item.
            Kind::Array(_) if value.is_container() || value.is_null() || holds_json => None,
            Kind::Array(array) => {
                let item = array.slot(0).shape()?;
                // An item that is an array again would be wrapped without end.
                let is_leaf = |variant: &Shape<'_>| {
                    !matches!(variant.kind, Kind::Array(_) | Kind::Object(_) | Kind::Ref(_) | Kind::Union(_))
                };
                if !item.variants().iter().all(is_leaf) && !self.walker.admits(item, value) {
                    return None;
                }
                self.attempt(node, Json::Array(vec![value.clone()]), RepairKind::WrappedInArray, wrapper)
            }
            _ => {
                let mut spellings = other_spellings(node, value).into_iter();
                let (kind, scalar) = spellings.find(|(_, scalar)| self.walker.admits(node, scalar))?;
                self.note(kind);
                Some(scalar)
            }
        }
    }

    /// Goes on past an item that does not fit, so that the refusal names only what no coercion mends.
    fn fit_items(&mut self, array: &'p Array<'p>, items: &mut [Json<'_>]) -> bool {
        let mut fits = array.lengths().contains(&items.len());
        for (index, item) in items.iter_mut().enumerate() {
            fits &= match array.slot(index) {
                Slot::Item(node) => {
                    self.at(itoa::Buffer::new().format(index), |this| this.fit(node, item, Wrapper::Allowed))
                }
                Slot::Forbidden => false,
                _ => true,
            };
        }
        fits
    }

    /// The replacement, if it can be made to fit. If not, nothing is noted.
    fn attempt<'v>(
        &mut self,
        node: &'p Shape<'p>,
        mut replacement: Json<'v>,
        kind: RepairKind,
        wrapper: Wrapper,
    ) -> Option<Json<'v>> {
        let noted = self.changes.len();
        self.note(kind);
        let fits = self.fit(node, &mut replacement, wrapper);
        if !fits {
            self.changes.truncate(noted);
        }
        fits.then_some(replacement)
    }

    fn unwrapped<'v>(&mut self, node: &'p Shape<'p>, value: &Json<'v>) -> Option<Json<'v>> {
        let (name, inner) = only(value.as_object()?.iter())?;
        let spelled = spelling(name);
        let is_neutral = NEUTRAL_KEYS.contains(&spelled.as_str());
        let is_wrapper = match &node.kind {
            Kind::Object(plan) => {
                plan.properties.iter().all(|declared| spelling(declared.name) != spelled)
                    && (is_neutral || self.walker.member(node, name).shape().is_none())
                    && inner.as_object().is_none_or(|members| !members.is_empty())
            }
            // The key of a scalar is part of its meaning, as in `{"total": {"cents": 1250}}`.
            // Any text would pass for a string, a message too, so only a neutral key shows it to be the answer.
            _ => inner.is_container() || is_neutral || self.pointer.is_empty() && inner.as_str().is_none(),
        };
        if !is_wrapper || names_failure(name) {
            return None;
        }
        self.attempt(node, inner.clone(), RepairKind::Unwrapped, Wrapper::Used)
    }

    /// The variant that drops the fewest properties, and then needs the fewest changes, unless
    /// another does as well and gives another value.
    fn fit_union(&mut self, variants: &'p [Shape<'p>], value: &mut Json<'_>, wrapper: Wrapper) -> bool {
        let noted = self.changes.len();
        let (mut best, mut is_tied) = (None, false);
        for variant in variants.iter() {
            let mut attempt = value.clone();
            let fits = self.fit(variant, &mut attempt, wrapper);
            let changes = self.changes.split_off(noted);
            let cost = (changes.iter().filter(|(kind, _)| *kind == RepairKind::PropertyDropped).count(), changes.len());
            match &best {
                _ if !fits => {}
                Some((least, _, _)) if *least < cost => {}
                Some((least, fitted, _)) if *least == cost => is_tied |= *fitted != attempt,
                _ => (best, is_tied) = (Some((cost, attempt, changes)), false),
            }
        }
        if is_tied {
            return false;
        }
        let Some((_, fitted, changes)) = best else { return false };
        *value = fitted;
        self.changes.extend(changes);
        true
    }

    fn fit_object(&mut self, plan: &'p Shape<'p>, object: &mut Object<'_>) -> bool {
        let (walker, properties) = (self.walker, plan.as_object().map_or(&[][..], |plan| &plan.properties));
        work::charge(2 * properties.len() as u64);
        let lacks_required =
            |object: &Object<'_>| properties.iter().any(|property| property.required && !object.has(property.name));
        let is_forbidden = |name: &str| matches!(walker.member(plan, name), Slot::Forbidden);
        if lacks_required(object) || object.names().any(is_forbidden) {
            *object = self.respelled(properties, std::mem::take(object));
        }
        // To drop every member would be to pass off an unrelated object as an empty answer.
        if object.names().any(is_forbidden)
            && object.iter().all(|(name, value)| is_forbidden(name) || self.drops_null(plan, name, value))
        {
            return false;
        }
        if self.pointer.is_empty() {
            self.containers_to_text(object);
        }
        let mut fits = true;
        let mut members = std::mem::take(object).into_members();
        members.retain_mut(|(name, value)| {
            let dropped = match walker.member(plan, name).shape() {
                None => is_forbidden(name).then_some(RepairKind::PropertyDropped),
                Some(_) if self.drops_null(plan, name, value) => Some(RepairKind::NullDropped),
                Some(node) => {
                    fits &= self.at(name, |this| this.fit(node, value, Wrapper::Allowed));
                    None
                }
            };
            if let Some(kind) = dropped {
                self.at(name, |this| this.note(kind));
            }
            dropped.is_none()
        });
        *object = Object::new(members);
        fits && !lacks_required(object)
    }

    fn drops_null(&self, plan: &'p Shape<'p>, name: &str, value: &Json<'_>) -> bool {
        value.is_null()
            && plan
                .property(name)
                .is_some_and(|property| !property.required && !self.walker.admits(&property.shape, value))
    }

    /// Renames each member that alone is spelled like one absent property.
    fn respelled<'v>(&mut self, properties: &[Property<'_>], object: Object<'v>) -> Object<'v> {
        work::charge(20 * (properties.len() + object.len()) as u64);
        let mut by_spelling = HashMap::<String, (Vec<&str>, Vec<usize>)>::default();
        properties.iter().for_each(|Property { name, .. }| by_spelling.entry(spelling(name)).or_default().0.push(name));
        let mut members: Vec<Member<'v>> = object.into_members();
        let spellings: Vec<_> = members.iter().map(|(name, _)| spelling(name)).collect();
        spellings
            .iter()
            .enumerate()
            .for_each(|(at, key)| by_spelling.get_mut(key).into_iter().for_each(|(_, written)| written.push(at)));
        for ((name, _), key) in members.iter_mut().zip(&spellings) {
            if let Some(([declared], [_])) =
                by_spelling.get(key).map(|(declared, written)| (declared.as_slice(), written.as_slice()))
                && name != declared
            {
                *name = (*declared).to_owned().into();
                self.at(declared, |this| this.note(RepairKind::PropertySpelling));
            }
        }
        Object::new(members)
    }
}

/// As `errors`, `lastError` and `failure_code` do. `terror` and `default` do not, since a stem must start a word.
fn names_failure(key: &str) -> bool {
    let mut previous = ' ';
    for (at, letter) in key.char_indices() {
        let starts_word = !previous.is_alphabetic() || previous.is_lowercase() && letter.is_uppercase();
        let is_stem = |stem: &&str| key[at..].get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem));
        if starts_word && FAILURE_STEMS.iter().any(is_stem) {
            return true;
        }
        previous = letter;
    }
    false
}

/// Whether this top-level property is required, and can only be a string.
fn requires_string(root: &Shape<'_>, name: &str) -> bool {
    let is_string = |Property { required, shape, .. }: &Property<'_>| {
        *required
            && !shape.nullable
            && !shape.type_is_implied
            && matches!(shape.as_scalar(), Some(Scalar::Extracted(_) | Scalar::Generated { .. }))
    };
    work::charge(2 * root.variants().len() as u64);
    root.variants().iter().all(|variant| variant.property(name).is_some_and(is_string))
}

/// What else a scalar could have been written as, with nothing lost.
fn other_spellings<'v>(leaf: &Shape<'_>, value: &Json<'_>) -> Vec<(RepairKind, Json<'v>)> {
    let text = match value {
        Json::String(text) => text.trim(),
        Json::Number(_) | Json::Bool(_) => {
            return vec![(RepairKind::ScalarToString, Json::String(value.to_string().into()))];
        }
        _ => return Vec::new(),
    };
    let number = is_number(text).then(|| Json::Number(text.to_owned().into()));
    let boolean = [false, true].into_iter().find(|flag| flag.to_string().eq_ignore_ascii_case(text)).map(Json::Bool);
    let spelled = spelling(text);
    let options = if let Kind::Values(values) = &leaf.kind { values.options.as_slice() } else { &[] };
    work::charge(options.len() as u64);
    let options = options.iter().map(|option| &option.value);
    let option = only(options.filter(|option| option.as_str().is_some_and(|option| spelling(option) == spelled)));
    let scalars = number.or(boolean).map(|scalar| (RepairKind::StringToScalar, scalar));
    option.map(|option| (RepairKind::EnumSpelling, option.clone().into_owned())).into_iter().chain(scalars).collect()
}
