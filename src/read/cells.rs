//! What every format gives: a head that names the columns, and records of cells.

use std::cell::OnceCell;

use indexmap::IndexSet;

use super::Separator;
use crate::cases::DateOrder;
use crate::{Message, Result};

/// The columns of a file.
pub struct Head {
    /// The format, in words.
    pub format: String,
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    pub declared: Vec<Declared>,
    pub has_header: bool,
    pub may_have_totals: bool,
    /// There is none where the format tells numbers from text.
    pub separator: Option<Separator>,
}

impl Head {
    pub fn new(format: String, columns: impl IntoIterator<Item = (String, Declared)>) -> Head {
        let (names, declared) = columns.into_iter().unzip();
        Head { format, names, declared, has_header: true, may_have_totals: true, separator: None }
    }
}

/// The type that a file declares for a column.
#[derive(Clone)]
pub enum Declared {
    Nothing,
    Numeric,
    /// Numeric, and given in [`Record::numbers`] in place of text.
    Floats,
    /// With any pattern for `strptime`, and the order that it has.
    Date(Option<String>, Option<DateOrder>),
    Nominal(IndexSet<String>),
    Text,
}

/// The rows of a file, one by one.
pub trait Records: Send {
    /// Reads the next row, or returns false at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool>;

    /// The rows that the file says it has, if it says so.
    fn stated_rows(&self) -> usize {
        0
    }

    /// Whether the next row can be had without waiting for a pipe.
    fn is_ready(&mut self) -> Result<bool> {
        Ok(true)
    }
}

/// One row.
#[derive(Clone, Default)]
pub struct Record {
    /// The lines on which it starts and ends. Where a format has no lines, they are its number from 1.
    pub line: usize,
    pub last_line: usize,
    pub cells: Texts,
    /// If any column is [`Declared::Floats`], a number for each column.
    pub numbers: Vec<f64>,
    /// Whether it is an empty row or a comment, and no row of the table.
    pub is_blank: bool,
    /// Why it could not be split. The rows after it can still be read.
    pub flaw: Option<Message>,
}

impl Record {
    pub fn start(&mut self, line: usize) {
        self.cells.truncate(0);
        self.numbers.clear();
        self.line = line;
        self.last_line = line;
        self.is_blank = false;
        self.flaw = None;
    }

    /// Adds a cell without the spaces around it.
    pub fn push(&mut self, cell: &str) {
        let is_space = |letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{200b}' | '\u{feff}');
        self.cells.push(match cell.as_bytes() {
            [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
            _ => cell.trim_matches(is_space),
        });
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Many short texts in one allocation. The limits on a file keep their text within 32 bits.
#[derive(Clone, Default)]
pub struct Texts {
    text: String,
    ends: Vec<u32>,
}

impl Texts {
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// A cell, which is empty beyond the last.
    pub fn get(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        &self.text[start as usize..end as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Whether any cell has this byte.
    pub fn contains(&self, byte: u8) -> bool {
        memchr::memchr(byte, self.text.as_bytes()).is_some()
    }

    pub fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.text.truncate(self.ends.last().map_or(0, |&end| end as usize));
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut cells = Texts::default();
        texts.into_iter().for_each(|text| cells.push(text.as_ref()));
        cells
    }
}

/// The cells of a column.
#[derive(Clone)]
pub enum Cells {
    Text(Texts),
    /// They are written out only if something asks for their text.
    Floats(Vec<f64>, OnceCell<Texts>),
}

impl Cells {
    pub fn new(declared: &Declared) -> Cells {
        match declared {
            Declared::Floats => Cells::Floats(Vec::new(), OnceCell::new()),
            _ => Cells::Text(Texts::default()),
        }
    }

    pub fn push(&mut self, record: &Record, column: usize) {
        match self {
            Cells::Text(texts) => texts.push(record.cells.get(column)),
            Cells::Floats(numbers, _) => numbers.push(record.numbers[column]),
        }
    }

    pub fn select(&self, rows: &[usize]) -> Cells {
        match self {
            Cells::Text(texts) => Cells::Text(rows.iter().map(|&row| texts.get(row)).collect()),
            Cells::Floats(numbers, _) => Cells::Floats(rows.iter().map(|&row| numbers[row]).collect(), OnceCell::new()),
        }
    }
}

impl std::ops::Deref for Cells {
    type Target = Texts;

    fn deref(&self) -> &Texts {
        let text = |number: &f64| if number.is_nan() { String::new() } else { number.to_string() };
        match self {
            Cells::Text(texts) => texts,
            Cells::Floats(numbers, texts) => texts.get_or_init(|| numbers.iter().map(text).collect()),
        }
    }
}
