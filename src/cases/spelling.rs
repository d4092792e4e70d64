//! When two spellings are one symbol, or one column.

use std::cell::OnceCell;
use std::collections::HashMap;

use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

use super::Notation;
use crate::error::{Result, refuse};
use crate::message::Place;
use crate::output::{listed, quoted};

/// A symbol without its Unicode form, its spacing, a final `.` or `.0` and, unless it matters, its letter case.
pub fn symbol_key(symbol: &str, case_sensitive: bool) -> String {
    let mut key = if symbol.is_ascii() { symbol.to_owned() } else { symbol.chars().map(narrow).nfc().collect() };
    if key.contains(char::is_whitespace) {
        key = key.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    if let Some((whole, zeros)) = key.split_once('.')
        && whole.parse::<i64>().is_ok()
        && zeros.bytes().all(|digit| digit == b'0')
    {
        key.truncate(whole.len());
    }
    if key.strip_suffix('.').is_some_and(|word| word.len() > 1 && word.chars().all(char::is_alphabetic)) {
        key.pop();
    }
    if case_sensitive { key } else { key.to_lowercase() }
}

/// A symbol with composed accents and ordinary spaces, as someone would type it.
pub fn as_typed(symbol: &str) -> String {
    if symbol.is_ascii() { symbol.to_owned() } else { symbol.replace('\u{a0}', " ").nfc().collect() }
}

/// The ASCII twin of a full-width letter.
fn narrow(letter: char) -> char {
    if ('！'..='～').contains(&letter) { char::from((letter as u32 - 0xfee0) as u8) } else { letter }
}

/// What is left of a column's name when spaces, hyphens and underscores are also alike.
pub fn name_key(name: &str) -> String {
    symbol_key(&name.replace(['_', '-'], " "), false)
}

/// The other way to write a truth value, since tools turn one into the other unasked.
fn same_truth(key: &str) -> Option<&'static str> {
    [("true", "1"), ("false", "0"), ("1", "true"), ("0", "false")].iter().find(|pair| pair.0 == key).map(|pair| pair.1)
}

/// For each spelling, the first place that has it and any second.
type Places = HashMap<String, (usize, Option<usize>)>;

fn places(spellings: impl Iterator<Item = String>) -> Places {
    let mut places = Places::new();
    for (place, spelling) in spellings.enumerate() {
        places.entry(spelling).and_modify(|(_, second)| *second = second.or(Some(place))).or_insert((place, None));
    }
    places
}

/// The symbols of a column, to which those of queries and measures are matched.
pub struct Vocabulary {
    pub names: IndexSet<String>,
    /// Most symbols are spelt exactly, so this is made for the first that is not.
    by_key: OnceCell<Places>,
    case_sensitive: bool,
}

impl Vocabulary {
    pub fn new(names: &IndexSet<String>, notation: &Notation) -> Vocabulary {
        Vocabulary {
            names: names.clone(),
            by_key: OnceCell::new(),
            case_sensitive: *notation == Notation::CaseSensitive,
        }
    }

    /// The code of a symbol in any spelling. Where several symbols are spelt alike, only their exact spellings match.
    pub fn code(&self, symbol: &str) -> Option<usize> {
        self.names.get_index_of(symbol).or_else(|| {
            let key = |name: &str| symbol_key(name, self.case_sensitive);
            let by_key = self.by_key.get_or_init(|| places(self.names.iter().map(|name| key(name))));
            let key = key(symbol);
            let &(code, second) = by_key.get(&key).or_else(|| by_key.get(same_truth(&key)?))?;
            second.is_none().then_some(code)
        })
    }

    /// The column's spelling of a symbol, if it has that symbol.
    pub fn find(&self, symbol: &str) -> Option<&str> {
        self.code(symbol).map(|code| self.names[code].as_str())
    }
}

/// Looks columns up by name.
pub struct Names {
    names: Vec<String>,
    by_name: Places,
    by_key: OnceCell<Places>,
}

impl Names {
    pub fn new(names: impl IntoIterator<Item = String>) -> Names {
        let names: Vec<_> = names.into_iter().collect();
        Names { by_name: places(names.iter().cloned()), by_key: OnceCell::new(), names }
    }

    pub fn get(&self, column: usize) -> &str {
        &self.names[column]
    }

    /// The column with exactly this name, or else with this name in another spelling.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let by_key = || self.by_key.get_or_init(|| places(self.names.iter().map(|name| name_key(name))));
        match self.by_name.get(name).or_else(|| by_key().get(&name_key(name))) {
            Some(&(first, Some(second))) => {
                refuse!("columns {} and {} are both named {}", first + 1, second + 1, quoted(name); "rename one")
            }
            found => Ok(found.map(|&(only, _)| only)),
        }
    }

    /// The column that an option gives by name or by number.
    pub fn resolve(&self, option: &'static str, given: &str) -> Result<usize> {
        match (self.find(given)?, given.trim().parse::<usize>()) {
            (Some(column), _) => Ok(column),
            (None, Ok(number)) if (1..=self.names.len()).contains(&number) => Ok(number - 1),
            (None, Ok(number)) => {
                refuse!(at Place::setting(option), "the columns are numbered from 1 to {}, not {number}", self.names.len())
            }
            _ => {
                refuse!(at Place::setting(option), "there is no column {}", quoted(given); (self.suggest(given, |_| true)))
            }
        }
    }

    /// The nearest name among the `free` columns, or else all the names.
    pub fn suggest(&self, name: &str, free: impl Fn(usize) -> bool) -> String {
        let start = |name: &str| name_key(name).chars().take(40).collect::<String>();
        let key = start(name);
        let likeness = |column: usize| (column, strsim::jaro_winkler(&key, &start(&self.names[column])));
        match (0..self.names.len()).filter(|&column| free(column)).map(likeness).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((column, likeness)) if likeness > 0.75 => format!("did you mean {}?", quoted(&self.names[column])),
            _ => format!("the columns are {}", listed(self.names.iter().map(|name| quoted(name)))),
        }
    }
}
