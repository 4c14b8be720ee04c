//! Numbers and literals.

use super::{Fault, Parser, tokens};
use crate::base::json::{Json, is_number, number_length};
use crate::base::repair::RepairKind;

const LITERALS: [(&str, Option<bool>); 4] =
    [("true", Some(true)), ("false", Some(false)), ("null", None), ("none", None)];

/// `true`, `false` or `null` in any letter case, or Python's `None`.
pub(super) fn literal(word: &str) -> Option<Json<'static>> {
    let (_, flag) = LITERALS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word) && word != "none")?;
    Some(flag.map_or(Json::Null, Json::Bool))
}

pub(super) fn is_start_of_literal(text: &str) -> bool {
    LITERALS.iter().any(|(name, _)| name.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text)))
}

impl<'t> Parser<'t> {
    pub(super) fn scalar(&mut self) -> Result<Json<'t>, Fault> {
        let rest = self.rest();
        if tokens::is_ellipsis(rest) {
            return Err(Fault::Placeholder);
        }
        if rest.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.' | '−')) {
            return self.number();
        }
        let word = &rest[..rest.bytes().take_while(u8::is_ascii_alphanumeric).count()];
        if let Some(value) = literal(word) {
            if !matches!(word, "true" | "false" | "null") {
                self.repair(RepairKind::PythonLiteral)?;
            }
            self.at += word.len();
            return Ok(value);
        }
        Err(if is_start_of_literal(rest) {
            self.cut_or(Fault::MissingValue)
        } else if ["nan", "inf", "infinity"].iter().any(|name| name.eq_ignore_ascii_case(word)) {
            Fault::NotANumber
        } else if self.at_boundary() || tokens::comma(rest).is_some() || tokens::closer(rest).is_some() {
            Fault::MissingValue
        } else {
            self.unexpected("a value; text needs quotes")
        })
    }

    /// Reads a number that is valid and surely whole.
    #[inline(always)]
    pub(super) fn plain_number(&mut self) -> Option<&'t str> {
        let rest = self.rest();
        let length = number_length(rest).filter(|&end| matches!(rest.as_bytes().get(end), Some(b',' | b'}' | b']')))?;
        self.at += length;
        Some(&rest[..length])
    }

    #[inline(never)]
    fn number(&mut self) -> Result<Json<'t>, Fault> {
        let rest = self.rest();
        let bytes = rest.as_bytes();
        let sign = if rest.starts_with('−') { '−'.len_utf8() } else { 0 };
        let belongs = |at: &usize| match bytes[*at] {
            _ if *at < sign => true,
            b'+' | b'-' => *at == 0 || matches!(bytes[*at - 1], b'e' | b'E'),
            byte => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'),
        };
        let written = &rest[..(0..bytes.len()).take_while(belongs).count()];
        let valid = is_number(written);
        // More digits may have followed, so a number that ends the text is not known to be whole.
        if written.len() == rest.len() && !(valid && self.open.is_empty()) {
            let could_go_on = valid || standard_form(&format!("{written}0")).is_some();
            if could_go_on && self.cut_or(Fault::NotANumber) == Fault::Cut {
                return Err(Fault::Cut);
            }
        }
        let digits = if valid {
            written.into()
        } else {
            let standard = standard_form(written).ok_or(Fault::NotANumber)?;
            self.repair(RepairKind::NumberForm)?;
            standard.into()
        };
        self.at += written.len();
        Ok(Json::Number(digits))
    }
}

/// `+1`, `.5`, `5.`, `1_000` and `−1` as JSON writes them.
fn standard_form(written: &str) -> Option<String> {
    let sign = if written.starts_with(['-', '−']) { "-" } else { "" };
    let grouped = written.strip_prefix(['-', '−', '+']).unwrap_or(written);
    // Only groups of three: `2024_05` is rather a name.
    let mut groups = grouped.split('_').map(|group| (group, group.bytes().take_while(u8::is_ascii_digit).count()));
    let (first, digits) = groups.next()?;
    if grouped.contains('_')
        && !(digits == first.len() && (1..=3).contains(&digits) && groups.all(|(_, digits)| digits == 3))
    {
        return None;
    }
    let unsigned = grouped.replace('_', "");
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let mantissa = mantissa.strip_suffix('.').filter(|whole| !whole.contains('.')).unwrap_or(mantissa);
    let zero = if mantissa.starts_with('.') { "0" } else { "" };
    Some(format!("{sign}{zero}{mantissa}{exponent}")).filter(|number| is_number(number))
}
