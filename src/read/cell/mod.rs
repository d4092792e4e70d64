//! What the text of one cell means.

pub mod date;
pub mod number;

use std::borrow::Cow;
use std::hash::Hash;

use indexmap::IndexMap;

use super::Decimal;

/// The words that mean "missing".
#[derive(Clone, Default)]
pub struct Missing {
    words: Vec<String>,
    /// Those of the words that are numbers, so that -999 also covers -999.0.
    numbers: Vec<f64>,
    exceptions: Vec<String>,
}

impl Missing {
    /// The usual words and the given ones, without the exceptions.
    pub fn new(words: &[String], exceptions: &[String]) -> Missing {
        let words: Vec<_> = words.iter().map(|word| word.trim().to_owned()).collect();
        let numbers = words.iter().filter_map(|word| number::parse(word, Decimal::Point));
        let numbers = numbers.filter(|number| number.unit.is_empty()).map(|number| number.value).collect();
        Missing { words, numbers, exceptions: exceptions.to_vec() }
    }

    /// The words for one column, among which `NAME=WORD` has become `WORD`.
    pub fn in_column(&self, name: &str) -> Cow<'_, Missing> {
        let own = self.words.iter().filter_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        let own: Vec<_> = own.map(str::to_owned).collect();
        if own.is_empty() {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Missing::new(&[own, self.words.clone()].concat(), &self.exceptions))
    }

    pub fn has(&self, cell: &str) -> bool {
        is_usually_missing(cell) && !self.exceptions.iter().any(|word| word == cell) || self.was_given(cell)
    }

    pub fn was_given(&self, cell: &str) -> bool {
        self.words.iter().any(|word| word.eq_ignore_ascii_case(cell))
    }

    pub fn has_number(&self, number: f64) -> bool {
        self.numbers.contains(&number)
    }

    /// Whether a cell is one of the given numbers in another spelling.
    pub fn has_written_number(&self, cell: &str) -> bool {
        !self.numbers.is_empty() && number::parse_either(cell).is_some_and(|number| self.has_number(number.value))
    }
}

/// The spellings are exact, since `Na` is sodium and `Nan` is a name.
#[rustfmt::skip]
fn is_usually_missing(cell: &str) -> bool {
    matches!(cell, "" | "?" | "NA" | "na" | "N/A" | "n/a" | "N/a" | "N.A." | "n.a." | "#N/A" | "#NA" | "<NA>" | "NaN" | "nan"
        | "NAN" | "-nan" | "NaT" | "NULL" | "Null" | "null" | "(null)" | "\\N")
}

/// Whether a cell means "missing" among numbers, though it could be a symbol elsewhere.
pub fn is_placeholder(cell: &str) -> bool {
    matches!(cell, "-" | "--" | "–" | "—" | "." | ".." | "None" | "Na" | "Nan")
}

/// Whether a cell is a finite number with no word after it, or a date.
pub fn is_quantity(cell: &str) -> bool {
    number::parse_either(cell).is_some_and(|number| number.value.is_finite() && !number::is_word(number.unit))
        || date::is_date(cell)
}

/// The item that occurs most often; the first, if several do.
pub fn most_common<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut counts = IndexMap::<T, usize>::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(item, _)| item)
}

/// The words in a list with commas between them. `COLUMN=WORD`, one amount, and text in quotes keep their commas.
pub fn missing_words(list: &str) -> Vec<String> {
    let is_tied =
        list.split_once('=').is_some_and(|(column, _)| !column.contains(',') && column.contains(char::is_alphanumeric));
    let is_amount = number::parse(list, Decimal::Point).is_some_and(|number| !number.unit.is_empty());
    match list.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')) {
        Some(word) => vec![word.to_owned()],
        None if is_tied || is_amount => vec![list.to_owned()],
        None => list.split(',').map(str::to_owned).collect(),
    }
}
