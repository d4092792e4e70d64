//! A file as named columns of text, whatever its encoding, separator and header.

mod arff;
mod cells;
mod decode;
mod header;
mod lines;
mod record;
mod separator;
mod source;

pub use arff::Declared;
pub use cells::Cells;
pub use header::Expected;
pub use lines::{Line, Lines};
use record::{Record, Syntax};
pub use source::Source;

use super::findings::Findings;
use super::{Dialect, Names, Separator};
use crate::error::{Result, refuse};
use crate::limits::{MAX_CASES, MAX_CELLS, MAX_COLUMNS, MAX_TEXT_BYTES};
use crate::message::{Place, message};
use crate::output::{counted, listed, quoted};

/// After this many malformed rows, the rest of a file is not worth reading.
const MAX_BAD_ROWS: usize = 100;

/// A table whose header has been read.
pub struct Sheet<'a> {
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    pub declared: Vec<Declared>,
    pub has_header: bool,
    /// Rows of bare separators that were passed over.
    pub empty_rows: usize,
    /// Whether the last line has been read.
    pub ended: bool,
    syntax: Syntax,
    lines: Lines<'a>,
    line: Line,
    record: Record,
}

/// Some rows of a sheet, by column.
pub struct Rows {
    pub columns: Vec<Cells>,
    /// Where each row starts in the file.
    pub lines: Vec<usize>,
}

impl Rows {
    /// Keeps the given rows.
    pub fn select(&mut self, rows: &[usize]) {
        for cells in &mut self.columns {
            *cells = rows.iter().map(|&row| cells.get(row)).collect();
        }
        self.lines = rows.iter().map(|&row| self.lines[row]).collect();
    }
}

impl<'a> Sheet<'a> {
    pub fn open(source: Source<'a>, dialect: &Dialect, expected: &Expected, findings: &mut Findings) -> Result<Self> {
        let mut sheet = Sheet {
            names: Vec::new(),
            declared: Vec::new(),
            has_header: true,
            empty_rows: 0,
            ended: false,
            syntax: Syntax { separator: Separator::Comma, arff: false },
            lines: Lines::new(source, dialect)?,
            line: Line::default(),
            record: Record::default(),
        };
        let sample = sheet.lines.sample()?;
        if arff::starts(sample) {
            sheet.syntax.arff = true;
            (sheet.names, sheet.declared) = arff::declarations(&mut sheet.lines)?.into_iter().unzip();
        } else {
            let top = header::find(sample, dialect, expected)?;
            if !top.titles.is_empty() {
                findings.note(message!("left out what stands above the table (line {})", listed(&top.titles)));
            }
            sheet.declared = vec![Declared::Nothing; top.names.len()];
            (sheet.names, sheet.has_header, sheet.syntax.separator) = (top.names, top.has_header, top.separator);
            sheet.lines.skip_to(top.start);
            while sheet.has_header
                && sheet.lines.read(&mut sheet.line)?
                && !sheet.record.feed(&sheet.line, sheet.syntax)?
            {}
        }
        if sheet.names.len() > MAX_COLUMNS {
            refuse!("there are more columns than the limit of {MAX_COLUMNS}"; "remove some");
        }
        Ok(sheet)
    }

    pub fn separator(&self) -> Separator {
        self.syntax.separator
    }

    /// A column's name, which is made up if the file gives none.
    pub fn name(&self, column: usize) -> String {
        if self.names[column].is_empty() { numbered_name(column) } else { self.names[column].clone() }
    }

    /// Finds the columns by name.
    pub fn lookup(&self) -> Names {
        Names::new((0..self.names.len()).map(|column| self.name(column)))
    }

    /// The format, in words.
    pub fn format(&self) -> String {
        let table = match self.syntax.separator {
            _ if self.syntax.arff => "ARFF",
            Separator::Comma => "separated by commas",
            Separator::Semicolon => "separated by semicolons",
            Separator::Tab => "separated by tabs",
            Separator::Bar => "separated by bars",
            Separator::Blanks => "separated by blanks",
        };
        let header = if self.has_header { "" } else { ", with no header" };
        format!("{}, {table}{header}", self.lines.encoding.name())
    }

    /// Says so if the encoding is one that can only be guessed.
    pub fn note_encoding(&self, dialect: &Dialect, findings: &mut Findings) {
        let name = self.lines.encoding.name();
        if dialect.encoding.is_none() && !name.starts_with("UTF") {
            findings.note(message!("read as {name}"; "if letters look wrong, name the encoding with " [encoding]));
        }
    }

    /// Reads every row, within the limits on cases.
    pub fn read_all(&mut self, findings: &mut Findings) -> Result<Rows> {
        let most_rows = MAX_CASES.min(MAX_CELLS / self.names.len());
        let rows = self.read_rows(most_rows + 1, MAX_TEXT_BYTES, findings)?;
        if rows.lines.len() > most_rows {
            refuse!(
                "there are more than {most_rows} rows";
                "the limits are {MAX_CASES} cases and {MAX_CELLS} cells, so use a sample"
            );
        }
        if rows.columns.iter().map(Cells::bytes).sum::<usize>() > MAX_TEXT_BYTES {
            refuse!("there is more text than the limit of {MAX_TEXT_BYTES} bytes"; "use a sample, or remove columns");
        }
        Ok(rows)
    }

    /// Reads until there are enough rows or more than enough bytes. Malformed rows become problems.
    pub fn read_rows(&mut self, most_rows: usize, most_bytes: usize, findings: &mut Findings) -> Result<Rows> {
        let mut rows = Rows { columns: vec![Cells::default(); self.names.len()], lines: Vec::new() };
        let (mut bytes, mut bad_rows) = (0, 0);
        while rows.lines.len() < most_rows && bytes <= most_bytes {
            if !self.lines.read(&mut self.line)? {
                self.ended = true;
                findings.absorb(self.record.finish())?;
                break;
            }
            match findings.absorb(self.take_line())? {
                Some(false) => {}
                Some(true) => {
                    for (column, cells) in rows.columns.iter_mut().enumerate() {
                        cells.push(self.record.cells.get(column));
                    }
                    rows.lines.push(self.record.line);
                    bytes += self.record.cells.bytes();
                }
                None if bad_rows < MAX_BAD_ROWS => bad_rows += 1,
                None => refuse!(
                    "stopped at line {}, after {MAX_BAD_ROWS} malformed rows", self.line.number;
                    "is " [separator] " needed?"
                ),
            }
        }
        Ok(rows)
    }

    /// Whether the line that was just read completes a row of the table.
    fn take_line(&mut self) -> Result<bool> {
        if self.syntax.arff {
            if arff::is_comment(&self.line) {
                return Ok(false);
            }
            arff::read_row(&self.line, &self.declared, &mut self.record)?;
        } else if !self.record.feed(&self.line, self.syntax)? {
            return Ok(false);
        }
        let (line, cells, width) = (self.record.line, &self.record.cells, self.names.len());
        // In a table of one column, `""` is how a missing value differs from an empty line.
        if self.record.is_blank() && !(width == 1 && self.line.text == "\"\"") {
            self.empty_rows += usize::from(cells.len() > 1);
            return Ok(false);
        }
        if cells.len() < width {
            refuse!(
                at Place::Line(line),
                "it has {} of {width}, and ends before column {}",
                counted(cells.len(), "cell"),
                quoted(&self.name(cells.len()));
                "complete it, or leave it out with " [skip = line]
            );
        }
        if (width..cells.len()).any(|extra| !cells.get(extra).is_empty()) {
            refuse!(
                at Place::Line(line),
                "it has {} cells, and the table ends with column {width}, {}",
                cells.len(),
                quoted(&self.name(width - 1));
                "put quotes around a cell that holds the separator, or leave the line out with " [skip = line]
            );
        }
        Ok(true)
    }
}

/// The name of a column that has none.
pub fn numbered_name(column: usize) -> String {
    format!("column{}", column + 1)
}
