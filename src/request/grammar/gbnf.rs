//! The notation that llama.cpp and xgrammar both read.

use std::fmt::Write;

use crate::base::json::{Json, Style};
use crate::base::work;

/// Rules that any grammar may use. A name is lower-case words, so it never meets a numbered rule.
pub const COMMON: &str = r#"ws ::= (" " | "\n" [ \t]{0,40})?
comma ::= "," ws
colon ::= ":" " "?
char ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string ::= "\"" char* "\""
integer ::= "-"? ("0" | [1-9] [0-9]*)
number ::= integer ("." [0-9]+)? ([eE] [-+]? [0-9]+)?
boolean ::= "true" | "false"
day ::= [0-9]{4} "-" ("0" [1-9] | "1" [0-2]) "-" ("0" [1-9] | [12] [0-9] | "3" [01])
clock ::= ([01] [0-9] | "2" [0-3]) ":" [0-5] [0-9]
localtime ::= "T" clock ":" [0-5] [0-9] ("." [0-9]{1,9})?
zone ::= "Z" | [-+] clock
time ::= localtime zone
array ::= "[" ws (value (comma value)* ws)? "]"
object ::= "{" ws (string colon value (comma string colon value)* ws)? "}"
value ::= object | array | string | number | boolean | "null"
"#;

/// llguidance cannot read this character in a literal, so the model writes its escape.
const DELETE: char = '\x7f';
const ESCAPED_DELETE: &str = r"\\u007f";

pub const NULL: &str = "\"null\"";
pub const QUOTE: &str = r#""\"""#;

/// A literal for JSON text, which has no control characters.
pub fn literal(json: &str) -> String {
    work::charge(10 + json.len() as u64);
    format!("\"{}\"", json.replace('\\', r"\\").replace('"', "\\\"").replace(DELETE, ESCAPED_DELETE))
}

pub fn value(value: &Json<'_>) -> String {
    literal(&value.to_text(Style::Spaced))
}

/// Appends a literal for `text` as it stands inside a JSON string.
pub fn push_contents(out: &mut String, text: &str) {
    out.push('"');
    if crate::base::json::first_special(text.as_bytes(), b'"').is_none() && !text.contains(DELETE) {
        out.push_str(text);
    } else {
        for c in text.chars() {
            match c {
                '"' => out.push_str(r#"\\\""#),
                '\\' => out.push_str(r"\\\\"),
                '\n' => out.push_str(r"\\n"),
                '\r' => out.push_str(r"\\r"),
                '\t' => out.push_str(r"\\t"),
                ..' ' => _ = write!(out, r"\\u{:04x}", u32::from(c)),
                DELETE => out.push_str(ESCAPED_DELETE),
                _ => out.push(c),
            }
        }
    }
    out.push('"');
}

/// None if there is no alternative.
pub fn either(alternatives: impl IntoIterator<Item = String>) -> Option<String> {
    let mut alternatives: Vec<_> = alternatives.into_iter().collect();
    if alternatives.len() < 2 { alternatives.pop() } else { Some(format!("({})", alternatives.join(" | "))) }
}

/// The suffix for `least` or more repetitions. A count that would swell the grammar is left to /validate.
pub fn at_least(least: usize) -> String {
    if least == 0 { "*".to_owned() } else { format!("{{{},}}", least.min(crate::base::limits::GRAMMAR_COUNT)) }
}
