//! Lines that no value was placed on, and that the list has all the same.

use foldhash::{HashMap, HashSet};

use super::lists::{Item, List};
use crate::base::work;
use crate::grounding::Source;

/// Items that one figure is looked up in.
const ITEMS_WITH_FIGURE: usize = 16;
/// How a note starts that marks a heading as that of the page before.
const CONTINUED: [&str; 4] = ["cont", "forts", "suite", "segue"];

pub struct Given<'s> {
    source: &'s Source<'s>,
    /// Of the items that count once however often the source states them, as a heading on each page does. In lower case.
    names: HashSet<String>,
    /// The items that were found only in part, by each of their figures. Their rows may be elsewhere.
    unsure: HashMap<String, Vec<usize>>,
}

/// Its digits, without the zeros at their ends, so that `1,250.50` is `1250.5`. Zero itself tells nothing.
fn figure_in(word: &str) -> Option<String> {
    let digits: String = word.matches(|c: char| c.is_ascii_digit()).collect();
    Some(digits.trim_matches('0').to_owned()).filter(|figure| !figure.is_empty())
}

impl<'s> Given<'s> {
    pub fn of(list: &List<'_>, source: &'s Source<'s>) -> Self {
        let mut unsure = HashMap::<_, Vec<_>>::default();
        let mut counts: Vec<_> = list.items.iter().map(|item| item.records.len()).collect();
        counts.sort_unstable();
        let is_unsure = |item: &Item<'_>| item.has_stray_value || item.records.len() != counts[counts.len() / 2];
        for (index, item) in list.items.iter().enumerate().filter(|(_, item)| is_unsure(item)) {
            work::charge(10 * item.numbers.len() as u64);
            for figure in item.numbers.iter().filter_map(|number| figure_in(number)).collect::<HashSet<_>>() {
                unsure.entry(figure).or_default().push(index);
            }
        }
        Self { source, names: names_of(list, source), unsure }
    }

    pub fn has(&self, number: usize) -> bool {
        if self.names.is_empty() && self.unsure.is_empty() {
            return false;
        }
        let (text, line) = (self.source.text, &self.source.layout().lines[number]);
        work::charge(line.bytes().len() as u64);
        let cells: Vec<_> = line.cells(text).into_iter().map(|cell| text[cell.bytes].to_lowercase()).collect();
        self.names.contains(&text[line.bytes()].to_lowercase())
            || cells.iter().any(|cell| self.names_item(cell))
            || self.has_figures_of_unsure(&cells)
    }

    fn names_item(&self, cell: &str) -> bool {
        let is_repeat = |note: &str| CONTINUED.iter().any(|word| note.starts_with(word));
        let cell = cell.rsplit_once(" (").filter(|(_, note)| is_repeat(note)).map_or(cell, |(name, _)| name);
        let after_label = cell.split_once(' ').map_or("", |(_, rest)| rest);
        let mut codes = cell.split([' ', ',', ':']).filter(|word| word.contains(char::is_numeric));
        self.names.contains(cell) || self.names.contains(after_label) || codes.any(|code| self.names.contains(code))
    }

    fn has_figures_of_unsure(&self, cells: &[String]) -> bool {
        let figures: HashSet<_> = cells.iter().flat_map(|cell| cell.split(' ')).filter_map(figure_in).collect();
        let mut shared = HashMap::<usize, usize>::default();
        for figure in figures.iter().filter(|figure| figure.len() > 2) {
            for item in self.unsure.get(figure).into_iter().flatten().take(ITEMS_WITH_FIGURE) {
                *shared.entry(*item).or_default() += 1;
            }
        }
        shared.values().any(|count| 2 * count >= figures.len())
    }
}

fn names_of(list: &List<'_>, source: &Source<'_>) -> HashSet<String> {
    let are_one = list.array.unique == Some(true) || !list.array.key.is_empty();
    let mut names = HashSet::default();
    for item in list.items.iter().filter(|item| are_one || !item.lists.is_empty() || item.numbers.is_empty()) {
        work::charge(20);
        let is_new = item.name.is_none_or(|name| names.insert(name.trim().to_lowercase()));
        // A list that has a name twice shows that each occurrence counts.
        if !is_new && !are_one || list.array.unique == Some(false) && item.lists.is_empty() {
            return HashSet::default();
        }
        names.extend(
            item.records.iter().map(|record| source.text[source.layout().lines[record.key].bytes()].to_lowercase()),
        );
    }
    names
}
