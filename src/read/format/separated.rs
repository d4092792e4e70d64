//! Splits lines into cells with the `csv` crate's parser.
//!
//! The parser gets one cell at a time, so that blanks may stand around a quoted cell, and so that a stray quote is
//! noticed, which would otherwise merge rows without a word.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::Result;
use crate::limits::MAX_LINE_BYTES;
use crate::message::message;
use crate::read::Separator;
use crate::read::cells::{Record, Records};
use crate::read::lines::{Line, Lines};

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

pub struct Separated<'a> {
    lines: Lines<'a>,
    separator: Separator,
    parser: Reader,
    /// The present line with its end, and how much of it the parser has had.
    line: Line,
    used: usize,
    /// Room for the parser to write a cell in.
    cell: Vec<u8>,
    /// In a table of one column, `""` is how a missing value differs from an empty line.
    pub has_one_column: bool,
}

impl<'a> Separated<'a> {
    pub fn new(lines: Lines<'a>, separator: Separator) -> Self {
        let parser = ReaderBuilder::new().delimiter(separator.byte()).build();
        Separated { lines, separator, parser, line: Line::default(), used: 0, cell: Vec::new(), has_one_column: false }
    }

    fn next_line(&mut self) -> Result<bool> {
        let is_line = self.lines.read(&mut self.line)?;
        if self.separator == Separator::Blanks {
            self.line.text = self.line.text.trim_end().replace('\t', " ");
        }
        self.line.text.push('\n');
        self.used = 0;
        Ok(is_line)
    }

    fn skip_blanks(&mut self) -> u8 {
        let bytes = self.line.text.as_bytes();
        while bytes[self.used] == b' ' || bytes[self.used] == b'\t' && self.separator != Separator::Tab {
            self.used += 1;
        }
        bytes[self.used]
    }

    /// Adds the next cell to the row, and says whether another follows.
    fn read_cell(&mut self, record: &mut Record) -> Result<bool> {
        let first = self.skip_blanks();
        // The parser would pass over an empty line, and wait for the next.
        if first == b'\n' && record.cells.len() == 0 {
            return Ok(false);
        }
        let (mut length, mut quotes) = (0, 0);
        loop {
            let rest = &self.line.text[self.used..];
            self.cell.resize(self.cell.len().max(length + rest.len()), 0);
            let (result, used, written) = self.parser.read_field(rest.as_bytes(), &mut self.cell[length..]);
            let source = &rest[..used - 1];
            self.used += used;
            length += written;
            if let (ReadFieldResult::Field { record_end }, false) = (&result, first == b'"') {
                record.push(source);
                return Ok(!record_end);
            }
            quotes += source.matches('"').count();
            let column = record.cells.len() + 1;
            if let ReadFieldResult::Field { record_end } = result {
                let cell = String::from_utf8_lossy(&self.cell[..length]);
                // Only the two at the ends, and pairs, are in order.
                if quotes != 2 + 2 * cell.matches('"').count() || !source.trim_end().ends_with('"') {
                    record.flaw = Some(message!(
                        "text follows the closing quote in column {column}"; "write a quote inside a cell as \"\""
                    ));
                }
                record.push(&cell);
                return Ok(!record_end && record.flaw.is_none());
            }
            if record.cells.bytes() + column + length > MAX_LINE_BYTES || !self.next_line()? {
                record.flaw = Some(message!("a quote in column {column} is never closed"; "close or remove it"));
                return Ok(false);
            }
            record.last_line = self.line.number;
        }
    }
}

impl Records for Separated<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        if !self.next_line()? {
            return Ok(false);
        }
        record.start(self.line.number);
        while self.read_cell(record)? {}
        if record.flaw.is_some() {
            self.parser.reset();
        } else {
            let is_empty = record.cells.bytes() == 0 && !(self.has_one_column && self.line.text == "\"\"\n");
            // The fence of a table that was copied from Markdown.
            record.is_blank = is_empty || record.cells.len() == 1 && record.cells.get(0).starts_with("```");
        }
        Ok(true)
    }

    fn is_ready(&mut self) -> Result<bool> {
        self.lines.is_ready()
    }
}

/// The rows of some lines that are not blank.
pub fn split_all(lines: &[Line], separator: Separator) -> Vec<Record> {
    let mut separated = Separated::new(Lines::of(lines.to_vec()), separator);
    let (mut record, mut records) = (Record::default(), Vec::new());
    while matches!(separated.read(&mut record), Ok(true)) {
        records.extend((!record.is_blank).then(|| record.clone()));
    }
    records
}
