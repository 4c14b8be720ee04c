//! ECMA-262 patterns in the syntax of the Rust engines.
//!
//! The two differ in what `\d`, `\w`, `\s`, `\b` and `.` match, and ECMA-262 takes as plain text
//! much that Rust refuses. Every literal mark comes out as `\x{..}`, so that a bracket in the
//! result is always syntax.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

const WORD: &str = "0-9A-Za-z_";
const SPACE: &str = r"\t-\r \x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";
const ANYTHING: &str = r"\x{0}-\x{10FFFF}";

/// The pattern with Python's named groups respelled and its inline flags removed.
pub fn without_python_syntax(source: &str) -> Cow<'_, str> {
    static PYTHON: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\.|\(\?(?:P<|P=[0-9A-Za-z_]+\)|[ims]+\))").expect("a valid pattern"));
    if !source.contains("(?") {
        return source.into();
    }
    let (mut standard, mut done) = (String::new(), 0);
    for found in PYTHON.find_iter(source) {
        standard.push_str(&source[done..found.start()]);
        let written = &source[found.range()];
        if let Some(name) = written.strip_prefix("(?P=") {
            standard.push_str(&format!("\\k<{}>", name.trim_end_matches(')')));
        } else if written == "(?P<" {
            standard.push_str("(?<");
        } else if written.starts_with('\\') {
            standard.push_str(written);
        }
        done = found.end();
    }
    (standard + &source[done..]).into()
}

/// For the backtracking engine, which has no ASCII word boundary of its own.
pub fn engine_syntax(source: &str) -> String {
    let (before, after) = (format!("(?<=[{WORD}])"), format!("(?=[{WORD}])"));
    let (not_before, not_after) = (format!("(?<![{WORD}])"), format!("(?![{WORD}])"));
    translate(source)
        .replace(r"(?-u:\b)", &format!("(?:{before}{not_after}|{not_before}{after})"))
        .replace(r"(?-u:\B)", &format!("(?:{before}{after}|{not_before}{not_after})"))
}

/// Patterns that must each match, or not, for `source` to match. Lookaheads right after a leading
/// `^` become parts of their own, which spares the usual email and password patterns backtracking.
pub fn linear_parts(source: &str) -> Vec<(String, bool)> {
    let whole = translate(source);
    let mut parts = Vec::new();
    let mut rest = whole.strip_prefix('^').filter(|rest| top_level(rest, '|').is_none()).unwrap_or_default();
    while let Some(inner) = rest.strip_prefix("(?=").or_else(|| rest.strip_prefix("(?!"))
        && let Some(end) = top_level(inner, ')')
    {
        parts.push((format!("^(?:{})", &inner[..end]), rest.starts_with("(?=")));
        rest = &inner[end + 1..];
    }
    parts.push((if parts.is_empty() { whole.clone() } else { format!("^(?:{rest})") }, true));
    parts
}

fn top_level(translated: &str, wanted: char) -> Option<usize> {
    let mut depth = 0;
    translated.find(|c| {
        let found = c == wanted && depth == 0;
        depth += i32::from(c == '(') - i32::from(c == ')');
        found
    })
}

/// Steps of work to compile the pattern's classes, which can take far longer than their length suggests.
pub fn class_steps(source: &str) -> u64 {
    const PROPERTY_STEPS: u64 = 40_000;
    const CASE_FOLDING_STEPS: u64 = 1_000_000;
    let (_, reader) = read(source);
    reader.properties * PROPERTY_STEPS
        + u64::from(reader.ignores_case) * (reader.properties + reader.wide_classes) * CASE_FOLDING_STEPS
}

fn translate(source: &str) -> String {
    read(source).0
}

fn read(source: &str) -> (String, Reader<'_>) {
    let mut reader = Reader { rest: source, ..Reader::default() };
    let mut out = String::new();
    while let Some(c) = reader.next() {
        match c {
            '\\' => out += &reader.escape_outside_class(),
            '[' => out += &reader.class(),
            '(' => out += &reader.group(),
            '.' if reader.dot_matches_all => out += "(?s:.)",
            '.' => out += r"[^\n\r\x{2028}\x{2029}]",
            '{' => out += &reader.repeat().map_or_else(|| literal(c.into()), |counts| format!("{{{counts}}}")),
            ')' => {
                reader.dot_matches_all = reader.outer_dots.pop().unwrap_or_default();
                out.push(c);
            }
            '^' | '$' | '*' | '+' | '?' | '|' => out.push(c),
            _ => out += &literal(c.into()),
        }
    }
    (out, reader)
}

/// In ECMA-262, a reference to a group that took no part matches the empty string.
fn backreference(group: usize) -> String {
    format!(r"(?({group})\{group}|)")
}

fn literal(code: u32) -> String {
    match char::from_u32(code) {
        Some(c) if c.is_alphanumeric() => c.to_string(),
        Some(_) => format!(r"\x{{{code:X}}}"),
        // Half of a surrogate pair is in no string.
        None => "[a&&b]".to_owned(),
    }
}

enum PatternAtom {
    Character(u32),
    Class(String),
}

impl PatternAtom {
    fn written(self) -> String {
        match self {
            Self::Character(code) => literal(code),
            Self::Class(class) => class,
        }
    }
}

#[derive(Default)]
struct Reader<'p> {
    rest: &'p str,
    /// One entry for each capturing group so far, empty if it has no name.
    group_names: Vec<&'p str>,
    dot_matches_all: bool,
    /// What `dot_matches_all` was outside each open group.
    outer_dots: Vec<bool>,
    ignores_case: bool,
    /// How many `\p{..}` have been read, and how many classes that span much of Unicode.
    properties: u64,
    wide_classes: u64,
}

impl<'p> Reader<'p> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes `open`, some characters that are `allowed`, and `close`; or nothing.
    fn between(&mut self, open: &str, allowed: impl Fn(char) -> bool, close: &str) -> Option<&'p str> {
        let inside = self.rest.strip_prefix(open)?;
        let after = inside.trim_start_matches(allowed);
        if after.len() == inside.len() {
            return None;
        }
        self.rest = after.strip_prefix(close)?;
        Some(&inside[..inside.len() - after.len()])
    }

    fn name(&mut self, open: &str, close: &str) -> Option<&'p str> {
        self.between(open, |c| c.is_alphanumeric() || matches!(c, '_' | '$'), close)
    }

    fn repeat(&mut self) -> Option<&'p str> {
        let counts = self.rest.split(|c: char| !c.is_ascii_digit() && c != ',').next()?;
        let well_formed = counts.starts_with(|c: char| c.is_ascii_digit()) && counts.matches(',').count() < 2;
        well_formed.then(|| self.between("", |c| c.is_ascii_digit() || c == ',', "}"))?
    }

    fn group(&mut self) -> String {
        if let Some(name) = self.name("?P=", ")") {
            return self.named_reference(name);
        }
        self.outer_dots.push(self.dot_matches_all);
        if let Some(kind) = ["?:", "?=", "?!", "?<=", "?<!"].into_iter().find(|kind| self.eat(kind)) {
            return format!("({kind}");
        }
        for close in [")", ":"] {
            if let Some(flags) = self.between("?", |c| "ims-".contains(c), close) {
                let (set, cleared) = flags.split_once('-').unwrap_or((flags, ""));
                self.dot_matches_all = (self.dot_matches_all || set.contains('s')) && !cleared.contains('s');
                if close == ")" {
                    self.outer_dots.pop();
                }
                self.ignores_case |= flags.contains('i');
                return format!("(?{flags}{close}");
            }
        }
        let name = self.name("?<", ">").or_else(|| self.name("?P<", ">"));
        self.group_names.push(name.unwrap_or_default());
        "(".to_owned()
    }

    fn named_reference(&self, name: &str) -> String {
        let number = self.group_names.iter().position(|known| *known == name);
        number.map_or_else(|| "(?:)".to_owned(), |number| backreference(number + 1))
    }

    fn escape_outside_class(&mut self) -> String {
        if let Some(kind) = ["b", "B"].into_iter().find(|kind| self.eat(kind)) {
            return format!(r"(?-u:\{kind})");
        }
        // Python's anchors. ECMA-262 would read them as letters, which no author means.
        if let Some((_, anchor)) =
            [("A", r"\A"), ("Z", r"\z"), ("z", r"\z")].into_iter().find(|(letter, _)| self.eat(letter))
        {
            return anchor.to_owned();
        }
        if let Some(name) = self.name("k<", ">") {
            return self.named_reference(name);
        }
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        match self.rest[..self.rest.len() - after.len()].parse() {
            Ok(number) if !self.rest.starts_with('0') && (1..=self.group_names.len()).contains(&number) => {
                self.rest = after;
                backreference(number)
            }
            _ => self.escape().written(),
        }
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        let code = self.rest.get(..digits).filter(|code| code.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        self.rest = &self.rest[digits..];
        u32::from_str_radix(code, 16).ok()
    }

    fn unicode_escape(&mut self) -> Option<u32> {
        if let Some(code) = self.between("{", |c| c.is_ascii_hexdigit(), "}") {
            return u32::from_str_radix(code, 16).ok();
        }
        let (high, after_high) = (self.hex(4)?, self.rest);
        if (0xD800..0xDC00).contains(&high)
            && self.eat("\\u")
            && let Some(low @ 0xDC00..0xE000) = self.hex(4)
        {
            return Some(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00));
        }
        self.rest = after_high;
        Some(high)
    }

    fn escape(&mut self) -> PatternAtom {
        let c = self.next().unwrap_or('\\');
        let class =
            |members: &str| PatternAtom::Class(format!("[{}{members}]", if c.is_uppercase() { "^" } else { "" }));
        let code = match c {
            'd' | 'D' => return class("0-9"),
            'w' | 'W' => return class(WORD),
            's' | 'S' => return class(SPACE),
            'p' | 'P' => match self.between("{", |c| c.is_ascii_alphanumeric() || matches!(c, '_' | '='), "}") {
                Some(property) => {
                    self.properties += 1;
                    return PatternAtom::Class(format!(r"\{c}{{{property}}}"));
                }
                None => None,
            },
            'b' => Some(0x08),
            't' => Some(0x09),
            'n' => Some(0x0A),
            'v' => Some(0x0B),
            'f' => Some(0x0C),
            'r' => Some(0x0D),
            'x' => self.hex(2),
            'u' => self.unicode_escape(),
            'c' if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                self.next().map(|letter| u32::from(letter) % 32)
            }
            '0'..='7' => {
                let more =
                    self.rest.bytes().take(if c < '4' { 2 } else { 1 }).take_while(|b| (b'0'..=b'7').contains(b));
                let (digits, rest) = self.rest.split_at(more.count());
                self.rest = rest;
                u32::from_str_radix(&format!("{c}{digits}"), 8).ok()
            }
            _ => None,
        };
        PatternAtom::Character(code.unwrap_or(c.into()))
    }

    fn class_atom(&mut self) -> Option<PatternAtom> {
        match self.next()? {
            ']' => None,
            '\\' => Some(self.escape()),
            c => Some(PatternAtom::Character(c.into())),
        }
    }

    fn class(&mut self) -> String {
        let negated = self.eat("^");
        let mut members = String::new();
        while let Some(first) = self.class_atom() {
            let last = (!self.rest.starts_with("-]") && self.eat("-")).then(|| self.class_atom()).flatten();
            match (first, last) {
                (PatternAtom::Character(low), Some(PatternAtom::Character(high))) => {
                    let skip_surrogates = |code: u32, to: u32| if (0xD800..0xE000).contains(&code) { to } else { code };
                    let (low, high) = (skip_surrogates(low, 0xE000), skip_surrogates(high, 0xD7FF));
                    self.wide_classes += u64::from(high.saturating_sub(low) > 0x1000);
                    if low <= high {
                        members += &format!("{}-{}", literal(low), literal(high));
                    }
                }
                // Beside a class such as `\w`, the dash is itself.
                (first, Some(last)) => members += &[first.written(), literal('-'.into()), last.written()].concat(),
                (first, None) => members += &first.written(),
            }
        }
        self.wide_classes += u64::from(members.is_empty() || members.contains("[^"));
        let caret = if negated == members.is_empty() { "" } else { "^" };
        format!("[{caret}{}]", if members.is_empty() { ANYTHING } else { &members })
    }
}
