//! A file as named columns of text, whatever its format.

use super::Dialect;
use super::cell::Missing;
use super::cells::{Cells, Head, Record, Records};
use super::findings::Findings;
use super::format::{Expected, Input};
use super::typing::{Decimals, TextColumn};
use crate::cases::{Column, Names};
use crate::error::{Error, Result, refuse};
use crate::limits::{MAX_CASES, MAX_CELLS, MAX_COLUMNS, MAX_TEXT_BYTES};
use crate::message::{Place, message};
use crate::output::{counted, quoted};

/// After this many malformed rows, the rest of a file is not worth reading.
const MAX_BAD_ROWS: usize = 100;

/// A table whose header has been read.
pub struct Sheet<'a> {
    pub head: Head,
    /// The names of the columns, made up where the file gives none.
    pub names: Names,
    pub decimals: Decimals,
    /// Rows of bare separators that were passed over.
    pub empty_rows: usize,
    /// Whether the last line has been read.
    pub ended: bool,
    records: Box<dyn Records + 'a>,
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
            *cells = cells.select(rows);
        }
        self.lines = rows.iter().map(|&row| self.lines[row]).collect();
    }
}

impl<'a> Sheet<'a> {
    pub fn open(input: Input<'a>, dialect: &Dialect, expected: &Expected, findings: &mut Findings) -> Result<Self> {
        let (head, records) = input.records(dialect, expected, findings)?;
        if !(1..=MAX_COLUMNS).contains(&head.names.len()) {
            refuse!("there are no columns, or more than the limit of {MAX_COLUMNS}");
        }
        let name =
            |(column, name): (usize, &String)| if name.is_empty() { numbered_name(column) } else { name.clone() };
        let names = Names::new(head.names.iter().enumerate().map(name));
        let decimals = Decimals::new(dialect.decimal, head.separator, head.names.len());
        Ok(Sheet { head, names, decimals, empty_rows: 0, ended: false, records })
    }

    /// The user's words for "missing", with the exact name in each `COLUMN=WORD`.
    pub fn tie_words(&self, words: &[String], findings: &mut Findings) -> Vec<String> {
        let mut tie = |word: &String| {
            let (column, rest) = word.split_once('=').filter(|(column, _)| column.contains(char::is_alphanumeric))?;
            let found = self.names.resolve("missing", column).inspect_err(|_| {
                findings.note(message!("there is no column {}, so {} is one word", quoted(column), quoted(word)));
            });
            Some(format!("{}={rest}", self.names.get(found.ok()?)))
        };
        words.iter().map(|word| tie(word).unwrap_or_else(|| word.clone())).collect()
    }

    /// A column of some rows, ready to get its type.
    pub fn column<'b>(&'b self, rows: &'b Rows, index: usize, missing: &'b Missing) -> TextColumn<'b> {
        TextColumn {
            name: self.names.get(index),
            index,
            cells: &rows.columns[index],
            lines: &rows.lines,
            declared: &self.head.declared[index],
            missing,
            decimals: &self.decimals,
            is_forced: false,
        }
    }

    /// The text of a column as it stands.
    pub fn verbatim(&self, rows: &Rows, index: usize) -> Column {
        Column::symbols(
            self.names.get(index),
            rows.columns[index].iter().map(|cell| (!cell.is_empty()).then_some(cell)),
        )
    }

    /// What names each row: a column's text, or else its line.
    pub fn ids(&self, rows: &Rows, column: Option<usize>) -> Column {
        column.map_or_else(|| Column::of_lines(&rows.lines), |column| self.verbatim(rows, column))
    }

    /// Reads every row, within the limits on cases.
    pub fn read_all(&mut self, findings: &mut Findings) -> Result<Rows> {
        let most_rows = MAX_CASES.min(MAX_CELLS / self.head.names.len());
        if self.records.stated_rows() <= most_rows {
            let rows = self.read_rows(most_rows + 1, MAX_TEXT_BYTES, findings)?;
            if self.ended {
                return Ok(rows);
            }
        }
        refuse!(
            "there are more than {most_rows} rows, or {MAX_TEXT_BYTES} bytes of text";
            "the limits are that, {MAX_CASES} cases and {MAX_CELLS} cells, so use a sample"
        )
    }

    /// Reads until there are enough rows or bytes, or until a pipe pauses. Malformed rows become problems.
    pub fn read_rows(&mut self, most_rows: usize, most_bytes: usize, findings: &mut Findings) -> Result<Rows> {
        let mut rows = Rows { columns: self.head.declared.iter().map(Cells::new).collect(), lines: Vec::new() };
        let (mut record, mut bytes, mut bad_rows) = (Record::default(), 0, 0);
        while rows.lines.len() < most_rows && bytes <= most_bytes {
            if rows.lines.len() + bad_rows > 0 && !self.records.is_ready()? {
                break;
            }
            self.ended = !self.records.read(&mut record)?;
            if self.ended {
                break;
            } else if record.is_blank {
                self.empty_rows += usize::from(record.cells.len() > 1);
            } else if let Err(flaw) = self.check(&mut record) {
                findings.problem(flaw.at(Place::Line(record.line)).into());
                bad_rows += 1;
                if bad_rows > MAX_BAD_ROWS {
                    refuse!(
                        "stopped at line {}, after {MAX_BAD_ROWS} malformed rows", record.line;
                        "is " [separator] " needed?"
                    );
                }
            } else {
                rows.columns.iter_mut().enumerate().for_each(|(column, cells)| cells.push(&record, column));
                rows.lines.push(record.line);
                bytes += record.cells.bytes() + record.cells.len();
            }
        }
        Ok(rows)
    }

    /// Refuses a row that does not fit the table.
    fn check(&self, record: &mut Record) -> Result<()> {
        let (cells, width) = (&record.cells, self.head.names.len());
        let lines = || (record.line..=record.last_line).map(|line| line.to_string()).collect::<Vec<_>>().join(",");
        if let Some(flaw) = record.flaw.take() {
            return Err(Error::Input(flaw));
        }
        if cells.len() < width {
            refuse!(
                "it has {} of {width}, and ends before column {}",
                counted(cells.len(), "cell"),
                quoted(self.names.get(cells.len()));
                "complete it, or leave it out with " [skip = lines()]
            );
        }
        if (width..cells.len()).any(|extra| !cells.get(extra).is_empty()) {
            refuse!(
                "it has {} cells, and the table ends with column {width}, {}",
                cells.len(),
                quoted(self.names.get(width - 1));
                "put quotes around a cell that holds the separator, or leave the line out with " [skip = lines()]
            );
        }
        Ok(())
    }
}

/// The name of a column that has none.
pub fn numbered_name(column: usize) -> String {
    format!("column{}", column + 1)
}
