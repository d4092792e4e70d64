//! When two spellings are one symbol, or one column.

use unicode_normalization::UnicodeNormalization;

use crate::error::{Result, refuse};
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

/// Looks columns up by name.
pub struct Names {
    names: Vec<String>,
    keys: Vec<String>,
}

impl Names {
    pub fn new(names: impl IntoIterator<Item = String>) -> Names {
        let names: Vec<_> = names.into_iter().collect();
        Names { keys: names.iter().map(|name| name_key(name)).collect(), names }
    }

    pub fn get(&self, column: usize) -> &str {
        &self.names[column]
    }

    /// The column with exactly this name, or else with this name in another spelling.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        for (spellings, wanted) in [(&self.names, name), (&self.keys, &name_key(name))] {
            let mut found = (0..spellings.len()).filter(|&column| spellings[column] == wanted);
            match (found.next(), found.next()) {
                (None, _) => {}
                (Some(first), Some(second)) => {
                    refuse!("columns {} and {} are both named {}; rename one", first + 1, second + 1, quoted(name))
                }
                (only, None) => return Ok(only),
            }
        }
        Ok(None)
    }

    /// The column that an option gives by name or by number.
    pub fn resolve(&self, option: &str, given: &str) -> Result<usize> {
        match (self.find(given)?, given.trim().parse::<usize>()) {
            (Some(column), _) => Ok(column),
            (None, Ok(number)) if (1..=self.names.len()).contains(&number) => Ok(number - 1),
            (None, Ok(number)) => refuse!("{option} {number}: the columns are numbered from 1 to {}", self.names.len()),
            _ => refuse!("{option}: there is no column {}; {}", quoted(given), self.suggest(given, |_| true)),
        }
    }

    /// The nearest name among the `free` columns, or else all the names.
    pub fn suggest(&self, name: &str, free: impl Fn(usize) -> bool) -> String {
        let start = |key: &str| key.chars().take(40).collect::<String>();
        let key = start(&name_key(name));
        let likeness = |column: usize| (column, strsim::jaro_winkler(&key, &start(&self.keys[column])));
        match (0..self.names.len()).filter(|&column| free(column)).map(likeness).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((column, likeness)) if likeness > 0.75 => format!("did you mean {}?", quoted(&self.names[column])),
            _ => format!("the columns are {}", listed(self.names.iter().map(|name| quoted(name)))),
        }
    }
}
