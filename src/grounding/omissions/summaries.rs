//! Lines that look like rows and are none: totals, the rest of a bill's foot, and the numbers of pages.

use crate::base::work;

/// In the main languages of business. A word that is followed by `*` may stand inside a longer one.
const TOTALS: &str = "total* sum summe* summa somme suma soma gesamt* totaal* übertrag razem celkem toplam yhteensä итого всего \
    average mean forward carried 合計* 小計* 合计* 小计* 总计* 總計* 합계* 소계* المجموع الإجمالي סה";
/// They stand below the items of a bill, and in its form.
const FOOT_OF_BILL: &str = "tax vat gst mwst ust tva iva btw discount rabatt shipping tip rounding cash change tendered paid payment \
    balance due net netto gross brutto card visa mastercard amount";
const PAGE: &str = "page seite página pagina sayfa strona страница";

fn has_any(line: &str, words: &str) -> bool {
    let mut own = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    own.any(|own| words.split(' ').any(|word| word.strip_suffix('*').map_or(own == word, |part| own.contains(part))))
}

pub fn names_total(line: &str) -> bool {
    work::charge(20 + 2 * line.len() as u64);
    has_any(&line.to_lowercase(), TOTALS)
}

pub fn is_in_foot_of_bill(line: &str) -> bool {
    work::charge(20 + 2 * line.len() as u64);
    let line = line.to_lowercase();
    has_any(&line, FOOT_OF_BILL) || has_any(&line, PAGE)
}

/// Such as "Page 1 of 2", which has as many figures as many a row.
pub fn is_page_number(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().take(5).collect();
    let is_count = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    matches!(words[..], [name, number, _, count] if is_count(number) && is_count(count) && has_any(&name.to_lowercase(), PAGE))
}

/// Knows a total in any language: its last figure is the sum of those above it.
#[derive(Default)]
pub struct RunningSum {
    sum: u64,
    rows: usize,
}

impl RunningSum {
    /// Takes the next row. Returns true, and starts anew, if that is the total of those so far.
    pub fn is_reached_by(&mut self, line: &str) -> bool {
        let is_in_figure = |c: char| c.is_ascii_digit() || ".,'".contains(c);
        let figure = line.trim_end_matches(|c: char| !c.is_ascii_digit()).rsplit(|c| !is_in_figure(c)).next();
        let digits = figure.unwrap_or_default().bytes().filter(u8::is_ascii_digit);
        let last =
            digits.fold(0_u64, |number, digit| number.saturating_mul(10).saturating_add(u64::from(digit - b'0')));
        // Among small numbers it may be chance.
        let is_total = self.rows > 1 && last == self.sum && last >= 100;
        *self =
            if is_total { Self::default() } else { Self { sum: self.sum.saturating_add(last), rows: self.rows + 1 } };
        is_total
    }
}
