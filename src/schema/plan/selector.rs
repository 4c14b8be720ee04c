//! Names for the variants of a union.

use foldhash::{HashMap, HashSet};

use super::shape::{Kind, Property, Shape};
use crate::base::json::Json;
use crate::base::work;

/// For each variant, the property that is a different constant in every one, if there is such.
pub fn tags<'s, 'a>(variants: &[&'s Shape<'a>]) -> Option<Vec<&'s Property<'a>>> {
    let constants = |variant: &'s Shape<'a>| {
        let properties = if let Kind::Object(object) = &variant.kind { object.properties.as_slice() } else { &[] };
        work::charge(properties.len() as u64);
        properties.iter().filter(|property| property.shape.constant().is_some())
    };
    constants(variants.first()?).find_map(|candidate| {
        let mut seen = HashSet::default();
        let tag = |variant: &&'s Shape<'a>| {
            constants(variant).find(|tag| tag.name == candidate.name).filter(|tag| seen.insert(tag.shape.constant()))
        };
        variants.iter().map(tag).collect()
    })
}

/// One option for each variant: its tag's value, else its title, else its type. `targets` has the
/// variants with each reference replaced by its target.
pub fn options<'a>(variants: &[Shape<'a>], targets: &[&Shape<'a>]) -> Vec<Json<'a>> {
    let options: Vec<Json<'a>> = match tags(targets) {
        Some(tags) => tags.iter().filter_map(|tag| tag.shape.constant().cloned()).collect(),
        None => {
            let name = |(variant, target): (&Shape<'a>, &&Shape<'a>)| {
                variant.annotations.title.or(target.types().name()).unwrap_or("any")
            };
            variants.iter().zip(targets).map(|pair| name(pair).into()).collect()
        }
    };
    // Each label's number of uses, and the last number given to it.
    let mut labels: HashMap<String, (usize, usize)> = HashMap::default();
    options.iter().for_each(|option| labels.entry(label(option)).or_default().0 += 1);
    let numbered = |option: Json<'a>| {
        let plain = label(&option);
        let (uses, last) = labels[&plain];
        let number = (last + 1..).find(|number| !labels.contains_key(&format!("{plain} {number}"))).unwrap_or_default();
        labels.insert(plain.clone(), (uses, number));
        if uses == 1 { option } else { Json::String(format!("{plain} {number}").into()) }
    };
    options.into_iter().map(numbered).collect()
}

/// An option as it stands in a pointer.
pub fn label(option: &Json<'_>) -> String {
    let label = option.as_str().map_or_else(|| option.to_string(), str::to_owned);
    work::charge(label.len() as u64);
    label
}
