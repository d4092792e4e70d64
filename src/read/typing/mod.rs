//! Turns columns of text into numbers or symbols.

mod dates;
mod decimal;
mod guess;
mod numbers;
mod symbols;

pub use decimal::Decimals;
pub use guess::Wanted;
use indexmap::IndexSet;
pub use numbers::Scale;

use super::cell::{Missing, is_placeholder, missing_words, number};
use super::cells::{Cells, Declared};
use super::findings::{Findings, argument, column_reference};
use crate::message::{Message, Phrase, Place, message, remedy};
use crate::output::{counted, listed, quoted};

/// A column that is still text.
#[derive(Clone, Copy)]
pub struct TextColumn<'a> {
    pub name: &'a str,
    /// Its place in the file, from 0.
    pub index: usize,
    pub cells: &'a Cells,
    /// The line of each row; empty for a table in memory.
    pub lines: &'a [usize],
    pub declared: &'a Declared,
    pub missing: &'a Missing,
    pub decimals: &'a Decimals,
    /// Whether a cell that is no number is missing.
    pub is_forced: bool,
}

/// A column read as numbers, with NaN for the cells that are missing or stray.
#[derive(Default)]
pub struct Quantities {
    pub values: Vec<f64>,
    /// The rows that hold something else.
    strays: Vec<usize>,
    /// The rows that hold a dash or the like.
    placeholders: Vec<usize>,
}

impl<'a> TextColumn<'a> {
    /// The cells that are not missing.
    pub fn present(self) -> impl Iterator<Item = &'a str> + Clone {
        self.cells.iter().filter(move |cell| !self.missing.has(cell))
    }

    /// Puts a cell's place and its text before what is wrong with it.
    fn cite(self, row: usize, mut message: Message) -> Message {
        let line = self.lines.get(row).map_or_else(|| format!("row {}", row + 1).into(), |&line| Place::Line(line));
        message.problem = format!("{} {}", quoted(self.cells.get(row)), message.problem);
        message.at(Place::Column(self.name.to_owned())).at(line)
    }

    /// The column as an option names it.
    pub fn argument(self) -> String {
        argument(&column_reference(self.name, self.index)).unwrap_or_default()
    }

    fn distinct(self, rows: &[usize]) -> IndexSet<&'a str> {
        rows.iter().map(|&row| self.cells.get(row)).collect()
    }

    fn quantities(self, mut parse: impl FnMut(usize, &'a str) -> Option<f64>) -> Quantities {
        let mut read = Quantities { values: Vec::with_capacity(self.cells.len()), ..Quantities::default() };
        for (row, cell) in self.cells.iter().enumerate() {
            let value = if self.missing.has(cell) { Some(f64::NAN) } else { parse(row, cell) };
            if value.is_none() {
                if is_placeholder(cell) { &mut read.placeholders } else { &mut read.strays }.push(row);
            }
            read.values.push(value.unwrap_or(f64::NAN));
        }
        read
    }

    /// Reports the cells that are not `what` they should be, and the infinite ones.
    fn accept(self, mut read: Quantities, what: &str, other_remedy: &[Phrase], findings: &mut Findings) -> Vec<f64> {
        let mut infinite: Vec<_> = (0..read.values.len()).filter(|&row| read.values[row].is_infinite()).collect();
        infinite.iter().for_each(|&row| read.values[row] = f64::NAN);
        if self.is_forced {
            read.placeholders.extend(read.strays.drain(..).chain(infinite.drain(..)));
        }
        for (rows, fault, other_remedy) in
            [(&read.strays, format!("is not {what}"), other_remedy), (&infinite, "is infinite".to_owned(), &[])]
        {
            let Some((&first, others)) = rows.split_first() else { continue };
            let lines = listed(others.iter().map(|&row| self.lines.get(row).map_or(row + 1, |&line| line)));
            let words = listed(self.distinct(others).into_iter().map(quoted));
            let more = if others.is_empty() { String::new() } else { format!(" (likewise {words} on line {lines})") };
            let mut problem = message!("{fault}{more}"; "correct it");
            // A table in memory has no options.
            if !self.lines.is_empty() {
                problem.remedy.extend(self.as_missing(first).into_iter().chain(other_remedy.iter().cloned()));
            }
            findings.problem(self.cite(first, problem));
        }
        if !read.placeholders.is_empty() {
            let words = listed(self.distinct(&read.placeholders).into_iter().map(quoted));
            let cells = counted(read.placeholders.len(), "cell");
            findings.note(message!("column {}: read {words} as missing in {cells}", quoted(self.name)));
        }
        read.values
    }

    /// The remedy that makes a cell missing. All but a plain word is tied to the column, to spare the others.
    fn as_missing(self, row: usize) -> Vec<Phrase> {
        let cell = self.cells.get(row);
        let is_number = number::parse_either(cell).is_some_and(|number| number.value.is_finite());
        let is_plain = !is_number && !cell.contains('=') && missing_words(cell) == [cell];
        let word =
            if is_plain { cell.to_owned() } else { format!("{}={cell}", column_reference(self.name, self.index)) };
        argument(&word).map_or(Vec::new(), |word| remedy!(", or pass " [missing = word] " if it means a missing value"))
    }
}
