//! The few lines to send back to a model whose output was refused.

use crate::base::limits;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal, quoted};

/// None where the fault is not the model's, or asking again does not help.
pub fn prompt(refusal: &Refusal) -> Option<String> {
    let (opening, closing) = match refusal.kind {
        ErrorKind::NoJson => ("Your reply held no JSON answer.", "Reply with only the JSON."),
        ErrorKind::MalformedJson => {
            ("Your reply was not valid JSON.", "Reply again with only the complete, valid JSON.")
        }
        // Told that null is wrong, a model makes something up.
        ErrorKind::SchemaViolation if refusal.has(Code::NotInSource) => return None,
        // A decision model takes no words.
        ErrorKind::SchemaViolation
            if refusal.detail.iter().any(|problem| problem.loc.names().take(2).eq(["response", "answers"])) =>
        {
            return None;
        }
        ErrorKind::SchemaViolation => {
            ("Your JSON does not match the schema.", "Reply again with only the corrected JSON.")
        }
        ErrorKind::AmbiguousOutput if refusal.detail.iter().any(is_callers_own) => return None,
        ErrorKind::AmbiguousOutput if refusal.detail.iter().any(|problem| problem.code != Code::SeveralAnswers) => {
            ("Your reply could not be read with certainty.", "Reply again with only the complete, valid JSON.")
        }
        ErrorKind::AmbiguousOutput => {
            ("Your reply held several different answers.", "Reply with only one JSON answer.")
        }
        ErrorKind::UngroundedOutput => (
            "Some values in your JSON are not in the source text.",
            "Reply again with only the JSON. Correct a value that you misread, and write null for one that the \
                source does not give. Keep one that a field asks you to work out, such as a code or a sum.",
        ),
        _ => return None,
    };
    let mut lines = vec![opening.to_owned()];
    let adds_nothing = |code| {
        matches!(
            code,
            Code::EmptyOutput | Code::NoJsonFound | Code::SeveralAnswers | Code::TooManyProblems | Code::TooMuchWork
        )
    };
    // Of several refused pieces or answers, the prompt is for the first.
    let first = refusal.detail.first().map(|problem| problem.loc.answer());
    let mut problems =
        refusal.detail.iter().filter(|problem| !adds_nothing(problem.code) && Some(problem.loc.answer()) == first);
    lines.extend(problems.by_ref().take(limits::RETRY_PROBLEMS).map(|problem| match problem.loc.pointer_in_answer() {
        pointer if pointer.is_empty() => format!("- {}", problem.msg),
        pointer => format!("- At {}: {}", quoted(&pointer), problem.msg),
    }));
    lines.extend(problems.next().map(|_| "- There are more such problems.".to_owned()));
    lines.push(closing.to_owned());
    Some(lines.join("\n"))
}

/// A warning about the schema, the source or the provider's reply comes again whatever the model writes. And told
/// of a doubt, a model would bend the value until it has none.
fn is_callers_own(warning: &Problem) -> bool {
    let mut members = warning.loc.names().skip_while(|member| ["answers", "pieces"].contains(member));
    members.next() != Some("output") || matches!(warning.code, Code::VariantLost | Code::MissingTarget | Code::Doubted)
}
