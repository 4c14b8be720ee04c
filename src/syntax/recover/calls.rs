//! The ways that models write a tool call in text, as far as they show before its arguments.

/// The most bytes from the mark of a call to its arguments.
const HEADER: usize = 200;
/// A tool's name follows these directly.
const MARKS: [&str; 7] = [
    "[TOOL_CALLS]",
    "call:",
    "<function=",
    "to=functions.",
    "|>functions.",
    "function<｜tool▁sep｜>",
    "<｜tool▁call▁begin｜>",
];

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// The tool whose arguments follow `before`, as in `[TOOL_CALLS]find[ARGS]` or `<function=find>`.
pub fn callee(before: &str) -> Option<&str> {
    crate::base::work::charge(40);
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(HEADER))..];
    let ends = MARKS.iter().filter_map(|mark| Some((near.rfind(mark)? + mark.len(), *mark)));
    let (start, mark) = ends.max()?;
    let (name, rest) = near[start..].split_at(near[start..].find(|c| !is_in_name(c)).unwrap_or(near.len() - start));
    let is_header = if mark == "call:" { rest.is_empty() } else { !rest.contains(['{', '}']) && !rest.contains("</") };
    (is_header && !name.is_empty()).then_some(name)
}

/// Whether the value after `before` is one argument of a call in Python: `find(filters=`.
pub(super) fn is_keyword_argument(before: &str) -> bool {
    let Some(keyword) = before.strip_suffix(['"', '\'']).unwrap_or(before).strip_suffix('=') else { return false };
    let near = &keyword[keyword.ceil_char_boundary(keyword.len().saturating_sub(HEADER))..];
    let lead = near.trim_end_matches(is_in_name);
    lead.len() < near.len() && lead.trim_end().ends_with(['(', ','])
}

/// Whether `before` ends in a mark that announces calls, such as `<tool_call>` or `[TOOL_CALLS]`.
pub fn is_announced(before: &str) -> bool {
    let before = before.trim_end().trim_end_matches("```json").trim_end();
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(HEADER))..];
    if !near.ends_with(['>', ']']) {
        return false;
    }
    let mark = near.rfind(['<', '[']).map(|at| near[at..].to_ascii_lowercase());
    mark.is_some_and(|mark| {
        !mark.contains('/')
            && ["tool", "call", "function", "python_tag", "action"].iter().any(|word| mark.contains(word))
    })
}

/// The name that a broken call starts with.
pub fn name_in(call: &str) -> Option<&str> {
    let rest = call.trim_start_matches(['[', '{', ' ', '\n']).strip_prefix("\"name\"")?;
    let (name, rest) = rest.trim_start_matches([':', ' ']).strip_prefix('"')?.split_once('"')?;
    let rest = rest.trim_start_matches([',', ' ', '\n', '"']);
    (name.chars().all(is_in_name) && ["arg", "param", "input"].iter().any(|key| rest.starts_with(key))).then_some(name)
}
