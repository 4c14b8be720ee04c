//! The names of the months in the main European languages, from the GNU C library's locale data.

use std::sync::LazyLock;

use foldhash::HashMap;
use unicode_normalization::char::is_combining_mark;

use super::folded::{Folded, is_letter};
use super::markup::MarkupMode;
use crate::base::work;

/// Whole and short, as they stand alone and in a date.
macro_rules! names_in {
    ($($locale:ident)*) => {
        [$({
            use pure_rust_locales::$locale::LC_TIME::{AB_ALT_MON, ABMON, ALT_MON, MON};
            [Some(MON), Some(ABMON), ALT_MON, AB_ALT_MON]
        }),*]
    };
}

/// Spellings in common use that the data lacks.
const OTHERS: [(&str, u8); 4] = [("mrz", 3), ("maerz", 3), ("setiembre", 9), ("sept", 9)];
/// In a Finnish date, the name has this ending.
const PARTITIVE: &str = "ta";

static BY_NAME: LazyLock<HashMap<String, u8>> = LazyLock::new(|| {
    // Not Croatian, whose names are those of other months in Polish and Czech.
    let locales = names_in!(en_US de_DE de_AT fr_FR es_ES it_IT pt_PT nl_NL sv_SE da_DK nb_NO fi_FI pl_PL cs_CZ sk_SK
        sl_SI hu_HU ro_RO ca_ES el_GR tr_TR ru_RU uk_UA bg_BG);
    let mut by_name = HashMap::default();
    for (written, month) in
        locales.into_iter().flatten().flatten().flat_map(|names| names.iter().copied().zip(1..)).chain(OTHERS)
    {
        let folded = Folded::new(written, MarkupMode::Kept).text;
        // Catalan's come with a preposition.
        let Some(name) = folded.split(|c| !is_letter(c)).rfind(|word| !word.is_empty()) else { continue };
        for spelling in [name.to_owned(), name.replace(is_combining_mark, "")] {
            by_name.entry(spelling).or_insert(month);
        }
    }
    by_name
});

/// The month, from 1, that a folded word names.
pub fn named(word: &str) -> Option<u8> {
    if LazyLock::get(&BY_NAME).is_none() {
        work::unmetered(|| LazyLock::force(&BY_NAME));
    }
    let finnish = || word.strip_suffix(PARTITIVE).filter(|stem| stem.ends_with("kuu"));
    BY_NAME.get(word).or_else(|| BY_NAME.get(finnish()?)).copied()
}
