//! The kinds of change that /validate may make, and the record of those it made.

use strum::{EnumCount, EnumIter, IntoStaticStr};

use crate::base::path::Position;

/// A kind of change. `docs/recovery.md` shows each, under the name that it prints as. Callers match on those names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, EnumCount, EnumIter, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum RepairKind {
    // Finding.
    ByteOrderMark,
    SurroundingText,
    Fence,
    Tag,
    Reasoning,
    SectionMark,
    ToolCall,
    // Syntax.
    ControlCharacter,
    InvalidEscape,
    MissingComma,
    ExtraComma,
    QuoteStyle,
    InnerQuote,
    FullWidthPunctuation,
    PythonLiteral,
    Comment,
    BareKey,
    NumberForm,
    DoubledBraces,
    DoubleEncoded,
    SurplusBracket,
    MissingBracket,
    SurplusQuote,
    MissingQuote,
    SurplusColon,
    MissingColon,
    MistypedMark,
    SwappedMarks,
    Tuple,
    MarkdownEscape,
    Salvaged,
    // The way back from a target's form.
    Restored,
    // Coercion.
    ContainerToString,
    ScalarToString,
    StringToScalar,
    StringToContainer,
    EnumSpelling,
    PropertySpelling,
    WrappedInArray,
    Unwrapped,
    NullDropped,
    PropertyDropped,
}

#[derive(Clone, Debug)]
pub struct Repair {
    pub kind: RepairKind,
    pub place: RepairPlace,
}

#[derive(Clone, Debug)]
pub enum RepairPlace {
    /// The byte offset of the first of `count` such changes to the text.
    Text { offset: usize, count: usize },
    /// The same, once the answer is chosen.
    Located { position: Position, count: usize },
    /// A pointer into the value.
    Value(String),
}

/// Changes to the text are counted by kind, so that a reply does not grow with a habit such as
/// single quotes.
#[derive(Clone, Debug, Default)]
pub struct Repairs(pub Vec<Repair>);

impl Repairs {
    #[inline]
    pub fn in_text(&mut self, kind: RepairKind, offset: usize) {
        match self.0.iter_mut().find(|repair| repair.kind == kind) {
            Some(Repair { place: RepairPlace::Text { count, .. }, .. }) => *count += 1,
            _ => self.0.push(Repair { kind, place: RepairPlace::Text { offset, count: 1 } }),
        }
    }

    pub fn offsets_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.0.iter_mut().filter_map(|repair| match &mut repair.place {
            RepairPlace::Text { offset, .. } => Some(offset),
            _ => None,
        })
    }

    pub fn has(&self, kind: RepairKind) -> bool {
        self.0.iter().any(|repair| repair.kind == kind)
    }

    /// Turns offsets into lines and columns of `text`.
    pub fn locate(&mut self, text: &str) {
        for Repair { place, .. } in &mut self.0 {
            if let RepairPlace::Text { offset, count } = *place {
                *place = RepairPlace::Located { position: Position::of(text, offset), count };
            }
        }
    }

    pub fn in_value(&mut self, kind: RepairKind, pointer: String) {
        self.0.push(Repair { kind, place: RepairPlace::Value(pointer) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use strum::IntoEnumIterator;

    #[test]
    fn the_manual_and_the_api_description_list_every_kind() {
        for name in RepairKind::iter().map(<&str>::from) {
            assert!(
                include_str!("../../docs/recovery.md").contains(&format!("| `{name}` |")),
                "the manual lacks {name}"
            );
            assert!(include_str!("../../openapi.yaml").contains(&format!("- {name}\n")), "openapi.yaml lacks {name}");
        }
    }
}
