//! Splits lines into cells.
//!
//! One splitter serves CSV, runs of blanks and ARFF. It differs from the `csv` crate in allowing blanks around a quoted
//! cell, and in refusing a stray quote, which would otherwise merge rows without a word.

use super::Cells;
use super::lines::Line;
use crate::cases::Separator;
use crate::error::{Result, refuse};
use crate::limits::MAX_LINE_BYTES;
use crate::message::Place;

/// How the cells of a line are set apart.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub separator: Separator,
    /// Single quotes, backslash escapes and `%` comments.
    pub arff: bool,
}

impl Separator {
    pub(super) fn byte(self) -> u8 {
        match self {
            Separator::Comma => b',',
            Separator::Semicolon => b';',
            Separator::Tab => b'\t',
            Separator::Bar => b'|',
            Separator::Blanks => b' ',
        }
    }
}

impl Syntax {
    fn skip_blanks(self, text: &str) -> &str {
        let is_blank = |byte| byte == b' ' || byte == b'\t' && self.separator != Separator::Tab;
        &text[text.bytes().position(|byte| !is_blank(byte)).unwrap_or(text.len())..]
    }

    fn ends_line(self, rest: &str) -> bool {
        rest.is_empty() || self.arff && rest.starts_with('%')
    }

    fn cell_length(self, text: &str) -> usize {
        let separator = self.separator.byte();
        let tab = if self.separator == Separator::Blanks { b'\t' } else { separator };
        let comment = if self.arff { b'%' } else { separator };
        text.bytes().position(|byte| byte == separator || byte == tab || byte == comment).unwrap_or(text.len())
    }
}

/// The cells of one row.
#[derive(Clone, Default)]
pub struct Record {
    /// The line on which the row starts.
    pub line: usize,
    pub last_line: usize,
    pub cells: Cells,
    /// The quote of a cell that has not ended yet, and that cell so far.
    quote: Option<char>,
    unquoted: String,
    bytes: usize,
}

impl Record {
    /// Takes the next line, and says whether that completes a row.
    pub fn feed(&mut self, line: &Line, syntax: Syntax) -> Result<bool> {
        if self.quote.is_none() {
            self.cells.truncate(0);
            (self.line, self.bytes) = (line.number, 0);
        }
        self.last_line = line.number;
        self.bytes += line.text.len() + 1;
        if self.bytes > MAX_LINE_BYTES + 1 {
            self.finish()?;
        }
        let mut rest = line.text.as_str();
        loop {
            if self.quote.is_none() {
                rest = syntax.skip_blanks(rest);
                if rest.starts_with('"') || syntax.arff && rest.starts_with('\'') {
                    self.quote = rest.chars().next();
                    self.unquoted.clear();
                    rest = &rest[1..];
                }
            }
            let (cell, after) = match self.quote {
                None => rest.split_at(syntax.cell_length(rest)),
                Some(quote) => {
                    let Some(after) = self.read_quoted(rest, quote, syntax) else { return Ok(false) };
                    self.quote = None;
                    (self.unquoted.as_str(), after)
                }
            };
            self.cells.push(trim(cell));
            rest = syntax.skip_blanks(after);
            if syntax.ends_line(rest) {
                return Ok(true);
            } else if rest.as_bytes()[0] == syntax.separator.byte() {
                rest = &rest[1..];
            } else if syntax.separator != Separator::Blanks || rest.len() == after.len() {
                refuse!(
                    at Place::Line(self.line), "text follows the closing quote in column {}", self.cells.len();
                    "write a quote inside a cell as \"\""
                );
            }
        }
    }

    /// Fails if the last row is still inside quotes.
    pub fn finish(&mut self) -> Result<()> {
        if self.quote.take().is_some() {
            refuse!(
                at Place::Line(self.line), "a quote in column {} is never closed", self.cells.len() + 1;
                "close or remove it"
            );
        }
        Ok(())
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// Whether this is an empty row, or the fence of a table copied from Markdown.
    pub fn is_blank(&self) -> bool {
        self.cells.bytes() == 0 || self.cells.len() == 1 && self.cells.get(0).starts_with("```")
    }

    /// Returns what follows the closing quote, unless the cell goes on in the next line.
    fn read_quoted<'a>(&mut self, mut rest: &'a str, quote: char, syntax: Syntax) -> Option<&'a str> {
        while let Some(at) = rest.find([quote, if syntax.arff { '\\' } else { quote }]) {
            self.unquoted.push_str(&rest[..at]);
            let mut after = rest[at + 1..].chars();
            let escape = rest[at..].starts_with('\\');
            if !escape && !after.as_str().starts_with(quote) {
                return Some(after.as_str());
            }
            self.unquoted.extend(after.next().map(|letter| match letter {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }));
            rest = after.as_str();
        }
        self.unquoted.push_str(rest);
        self.unquoted.push('\n');
        None
    }
}

/// The rows of some lines that are not blank. A row that cannot be split is left out.
pub fn split_all(lines: &[Line], separator: Separator) -> Vec<Record> {
    let (mut record, mut records) = (Record::default(), Vec::new());
    for line in lines {
        if matches!(record.feed(line, Syntax { separator, arff: false }), Ok(true)) && !record.is_blank() {
            records.push(record.clone());
        }
    }
    records
}

fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => {
            cell.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{200b}' | '\u{feff}'))
        }
    }
}
