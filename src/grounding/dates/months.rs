//! The names of the months and weekdays in the main European languages, from the GNU C library's locale data.

use std::sync::LazyLock;

use foldhash::HashMap;
use unicode_normalization::char::is_combining_mark;

use crate::base::work;
use crate::grounding::folded::{Folded, is_letter};
use crate::grounding::markup::MarkupMode;

/// Whole and short, as they stand alone and in a date.
macro_rules! names_in {
    ($($locale:ident)*) => {
        [$({
            use pure_rust_locales::$locale::LC_TIME::{AB_ALT_MON, ABDAY, ABMON, ALT_MON, DAY, MON};
            Names { months: [Some(MON), Some(ABMON), ALT_MON, AB_ALT_MON], weekdays: [DAY, ABDAY] }
        }),*]
    };
}

/// Spellings in common use that the data lacks.
const OTHERS: [(&str, u8); 4] = [("mrz", 3), ("maerz", 3), ("setiembre", 9), ("sept", 9)];
/// In a Finnish date, the name has this ending.
const PARTITIVE: &str = "ta";

struct Names {
    months: [Option<&'static [&'static str]>; 4],
    weekdays: [&'static [&'static str]; 2],
}

/// Each number by its folded name.
#[derive(Default)]
struct Calendar {
    months: HashMap<String, u8>,
    weekdays: HashMap<String, u8>,
}

static CALENDAR: LazyLock<Calendar> = LazyLock::new(|| {
    // Not Croatian, whose names are those of other months in Polish and Czech.
    let locales = names_in!(en_US de_DE de_AT fr_FR es_ES it_IT pt_PT nl_NL sv_SE da_DK nb_NO fi_FI pl_PL cs_CZ sk_SK
        sl_SI hu_HU ro_RO ca_ES el_GR tr_TR ru_RU uk_UA bg_BG);
    let mut calendar = Calendar::default();
    for Names { months, weekdays } in locales {
        for names in months.into_iter().flatten() {
            add(&mut calendar.months, names.iter().copied().zip(1..));
        }
        for names in weekdays {
            add(&mut calendar.weekdays, names.iter().copied().zip(1..));
        }
    }
    add(&mut calendar.months, OTHERS.into_iter());
    calendar
});

fn add(by_name: &mut HashMap<String, u8>, names: impl Iterator<Item = (&'static str, u8)>) {
    for (written, number) in names {
        let folded = Folded::new(written, MarkupMode::Kept).text;
        // Catalan's come with a preposition.
        let Some(name) = folded.split(|c| !is_letter(c)).rfind(|word| !word.is_empty()) else { continue };
        for spelling in [name.to_owned(), name.replace(is_combining_mark, "")] {
            by_name.entry(spelling).or_insert(number);
        }
    }
}

fn calendar() -> &'static Calendar {
    LazyLock::get(&CALENDAR).unwrap_or_else(|| work::unmetered(|| LazyLock::force(&CALENDAR)))
}

/// The month, from 1, that a folded word names.
pub fn named(word: &str) -> Option<u8> {
    let months = &calendar().months;
    let finnish = || word.strip_suffix(PARTITIVE).filter(|stem| stem.ends_with("kuu"));
    months.get(word).or_else(|| months.get(finnish()?)).copied()
}

/// The day of the week that a folded word names.
pub fn weekday(word: &str) -> Option<u8> {
    calendar().weekdays.get(word).copied()
}
