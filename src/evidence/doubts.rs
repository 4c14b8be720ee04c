//! The findings on each field become one doubt.
//!
//! A doubt is the share of a field's witnesses that speak against it. Each answer is a witness. So are the source, the
//! caller's rules, and the pieces and attempts behind the answers, but only when they object: that the source holds a value
//! proves little, since it holds most wrong values too. Where the model gave the value a probability, the rest of the trust is
//! multiplied by that. Nothing here is fitted to data.

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::base::work;
use crate::reply::check::{Answer, Detail, Doubt, Finding, Reason, Rival, Witness};

/// The doubts so far. A lost row has a key of its own, since another row stands at its pointer.
type ByField<'f> = IndexMap<(&'f str, Option<usize>), (Doubt, Option<f64>), foldhash::fast::RandomState>;

/// In the order of the findings.
pub fn reduce<'f>(answer: &Answer<'_>, findings: impl Iterator<Item = &'f Finding>) -> Vec<Doubt> {
    let mut by_field = ByField::default();
    for (position, Finding { pointer, reason, is_lost_row, detail }) in findings.enumerate() {
        work::charge(40);
        let value = answer.value.at(pointer).filter(|_| !is_lost_row);
        let is_absent = value.is_none() || *reason == Reason::Omitted;
        let key = (pointer.as_str(), (*is_lost_row || *reason == Reason::Omitted).then_some(position));
        let (doubt, probability) = by_field
            .entry(key)
            .or_insert_with(|| (Doubt { pointer: pointer.clone(), is_absent, ..Doubt::default() }, None));
        if !doubt.has(*reason) {
            doubt.reasons.push(*reason);
        }
        match detail {
            Detail::None => {}
            Detail::Rival(rival) => add_rival(&mut doubt.rivals, rival),
            Detail::Probability(own) => *probability = Some(probability.map_or(*own, |other| own.min(other))),
            Detail::Passages(passages) => doubt.passages.extend(passages),
            Detail::Message(message) if doubt.rules.contains(message) => {}
            Detail::Message(message) => doubt.rules.push(message.clone()),
        }
    }
    let probabilities = if by_field.is_empty() { HashMap::default() } else { probabilities(answer) };
    let mut doubts = Vec::with_capacity(by_field.len());
    for (mut doubt, lowest) in by_field.into_values() {
        let own = probabilities.get(doubt.pointer.as_str()).filter(|_| !doubt.is_absent).copied();
        let trust = (1.0 - share_against(&doubt, &answer.voters)) * lowest.or(own).unwrap_or(1.0);
        doubt.doubt = rounded(1.0 - trust);
        doubt.reasons.sort_unstable();
        doubts.push(doubt);
    }
    doubts
}

/// To three decimals, and above zero.
pub fn rounded(doubt: f64) -> f64 {
    (doubt * 1000.0).round().max(1.0) / 1000.0
}

fn probabilities<'a>(answer: &'a Answer<'_>) -> HashMap<&'a str, f64> {
    let of_fields = answer.confidence.iter().flatten().filter(|confidence| !confidence.is_generated);
    of_fields
        .map(|confidence| (confidence.pointer.as_str(), confidence.probability))
        .inspect(|_| work::charge(4))
        .collect()
}

fn add_rival(rivals: &mut Vec<Rival>, rival: &Rival) {
    let is_of_answer = |rival: &Rival| rival.witness == Witness::Answer;
    match rivals.iter_mut().find(|known| is_of_answer(known) == is_of_answer(rival) && known.value == rival.value) {
        Some(known) => {
            known.answers.extend(&rival.answers);
            known.answers.sort_unstable();
            known.answers.dedup();
        }
        None => rivals.push(rival.clone()),
    }
}

fn share_against(doubt: &Doubt, voters: &[usize]) -> f64 {
    let (of_answers, of_parts): (Vec<_>, Vec<_>) =
        doubt.rivals.iter().partition(|rival| rival.witness == Witness::Answer);
    let dissenters: usize = of_answers.iter().map(|rival| rival.answers.len()).sum();
    // An answer that was left out of the vote is a witness only where it objects.
    let left_out = of_answers.iter().flat_map(|rival| &rival.answers).filter(|number| !voters.contains(number));
    let answers = voters.len().max(1) + left_out.count();
    let source_objects = [Reason::Missing, Reason::OutOfPlace, Reason::Repeated, Reason::Omitted]
        .into_iter()
        .any(|reason| doubt.has(reason));
    let objectors =
        usize::from(source_objects) + usize::from(!of_parts.is_empty()) + usize::from(doubt.has(Reason::BrokenRule));
    ((dissenters + objectors) as f64 / (answers + objectors) as f64).min(1.0)
}
