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

use super::cell::{Missing, is_placeholder};
use super::findings::Findings;
use super::sheet::Cells;
use crate::message::{Message, Phrase, Place, message};
use crate::output::{counted, listed, quoted};

/// A column that is still text.
#[derive(Clone, Copy)]
pub struct TextColumn<'a> {
    pub name: &'a str,
    pub cells: &'a Cells,
    /// The line of each row; empty for a table in memory.
    pub lines: &'a [usize],
    pub missing: &'a Missing,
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

    fn distinct(self, rows: &[usize]) -> IndexSet<&'a str> {
        rows.iter().map(|&row| self.cells.get(row)).collect()
    }

    fn quantities(self, mut parse: impl FnMut(&'a str) -> Option<f64>) -> Quantities {
        let mut read = Quantities { values: Vec::with_capacity(self.cells.len()), ..Quantities::default() };
        for (row, cell) in self.cells.iter().enumerate() {
            let value = if self.missing.has(cell) { Some(f64::NAN) } else { parse(cell) };
            if value.is_none() {
                if is_placeholder(cell) { &mut read.placeholders } else { &mut read.strays }.push(row);
            }
            read.values.push(value.unwrap_or(f64::NAN));
        }
        read
    }

    /// Reports the cells that are not `what` they should be, and the infinite ones.
    fn accept(self, mut read: Quantities, what: &str, other_remedy: &[Phrase], findings: &mut Findings) -> Vec<f64> {
        let infinite: Vec<_> = (0..read.values.len()).filter(|&row| read.values[row].is_infinite()).collect();
        for (rows, fault, other_remedy) in
            [(&read.strays, format!("is not {what}"), other_remedy), (&infinite, "is infinite".to_owned(), &[])]
        {
            let Some((&first, others)) = rows.split_first() else { continue };
            let lines = listed(others.iter().map(|&row| self.lines.get(row).map_or(row + 1, |&line| line)));
            let words = listed(self.distinct(others).into_iter().map(quoted));
            let more = if others.is_empty() { String::new() } else { format!(" (likewise {words} on line {lines})") };
            let word = quoted(self.cells.get(first));
            let mut problem =
                message!("{fault}{more}"; "correct it, or pass " [missing = word] " if it means a missing value");
            problem.remedy.extend_from_slice(other_remedy);
            findings.problem(self.cite(first, problem));
        }
        if !read.placeholders.is_empty() {
            let words = listed(self.distinct(&read.placeholders).into_iter().map(quoted));
            let cells = counted(read.placeholders.len(), "cell");
            findings.note(message!("column {}: read {words} as missing in {cells}", quoted(self.name)));
        }
        infinite.into_iter().for_each(|row| read.values[row] = f64::NAN);
        read.values
    }
}
