//! Finds where the table starts, and whether its first row names the columns.

use std::collections::HashSet;

use super::lines::Line;
use super::record::{Record, split_all};
use super::separator::{self, DELIMITERS, usual_width};
use crate::cases::cell::{Missing, is_quantity, spelling};
use crate::cases::{Dialect, Separator};
use crate::error::{Result, refuse};
use crate::message::Place;
use crate::output::quoted;

/// Rows that may stand above a header.
const MAX_TITLE_ROWS: usize = 25;

/// What the caller already knows about the table.
pub struct Expected<'a> {
    /// Names that the header should have.
    pub names: Vec<&'a str>,
    /// Whether those names alone could be the whole header.
    pub complete: bool,
    /// Whether a word is known to be a value.
    pub is_symbol: &'a dyn Fn(&str) -> bool,
    pub missing: &'a Missing,
}

/// The top of a table.
pub struct Top {
    pub separator: Separator,
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    pub has_header: bool,
    /// The line of the header, or else of the first row.
    pub start: usize,
    /// The lines above it that are not blank.
    pub titles: Vec<usize>,
}

pub fn find(sample: &[Line], dialect: &Dialect, expected: &Expected) -> Result<Top> {
    let declared = sample.first().and_then(separator::declared);
    let sample = &sample[usize::from(declared.is_some())..];
    let given = dialect.separator.or(declared);
    let mut separator = given.unwrap_or_else(|| separator::detect(sample));
    let mut rows = split_all(sample, separator);
    let mut header = dialect.header.and_then(|header| header.then_some(0));
    if dialect.header.is_none() {
        header = expected.header_among(&rows);
        if given.is_none() && expected.complete {
            // A few queries say little about their separator, but their header says it all.
            let others = DELIMITERS.into_iter().chain([Separator::Blanks]).filter(|_| header.is_none());
            let mut splits = others.map(|other| (other, split_all(sample, other)));
            if let Some(split) = splits.find(|(_, rows)| expected.header_among(rows).is_some()) {
                (separator, rows) = split;
                header = expected.header_among(&rows);
            }
            if header.is_some_and(|row| rows[row].cells.len() == 1) {
                separator = Separator::Tab;
                rows = split_all(sample, separator);
                header = expected.header_among(&rows);
            }
        }
    }
    if rows.is_empty() {
        refuse!("there is no table in this file"; "it needs one row for each case, and usually a header");
    }
    if dialect.header.is_none() && header.is_none() {
        header = Judge::new(&rows, expected).header()?;
    }
    let width = usual_width(&rows);
    let is_title = |row: &Record| {
        row.cells.len() < width && row.filled() == 1 && !is_quantity(row.cells.get(0))
            || row.cells.get(0).starts_with("# ")
    };
    let first = header.or_else(|| rows.iter().position(|row| dialect.header.is_some() || !is_title(row))).unwrap_or(0);
    let above = sample.iter().take_while(|line| line.number < rows[first].line);
    Ok(Top {
        separator,
        names: header.map_or_else(|| vec![String::new(); width], |row| names(&rows[row], &rows[row + 1..], separator)),
        has_header: header.is_some(),
        start: rows[first].line,
        titles: above.filter(|line| line.text.contains(char::is_alphanumeric)).map(|line| line.number).collect(),
    })
}

fn names(header: &Record, body: &[Record], separator: Separator) -> Vec<String> {
    let mut names: Vec<_> = header.cells.iter().map(str::to_owned).collect();
    if let Some(name) = names[0].strip_prefix("# ") {
        // NumPy writes its header as a comment.
        names[0] = name.to_owned();
    } else if names[0] == "#" && !body.is_empty() && usual_width(body) + 1 == names.len() {
        names.remove(0);
    } else if has_row_names(body, names.len(), separator) {
        names.insert(0, String::new());
    }
    while names.last().is_some_and(String::is_empty) && body.iter().all(|row| row.cells.get(names.len() - 1).is_empty())
    {
        names.pop();
    }
    names
}

/// R's `write.table` puts a name before each row, and nothing above those names.
fn has_row_names(body: &[Record], names: usize, separator: Separator) -> bool {
    let firsts = || body.iter().map(|row| row.cells.get(0));
    let numbered = firsts().zip(1..).all(|(cell, number)| cell.parse() == Ok(number));
    let named = separator == Separator::Blanks
        && firsts().all(|cell| !cell.contains('.'))
        && firsts().collect::<HashSet<_>>().len() == body.len();
    body.len() > 1
        && body.iter().all(|row| row.cells.len() == names + 1)
        && body.iter().any(|row| !row.cells.get(names).is_empty())
        && (numbered || named)
}

impl Expected<'_> {
    /// The first row that has the most of the expected names, if it has more than half of them.
    fn header_among(&self, rows: &[Record]) -> Option<usize> {
        let names: HashSet<_> = self.names.iter().map(|name| spelling::name_key(name)).collect();
        let width = usual_width(rows);
        let found = |row: &Record| {
            let keys: HashSet<_> = row.cells.iter().map(spelling::name_key).collect();
            keys.intersection(&names).count()
        };
        // The names in a few options could as well be words of a title, or values further down.
        let reach = if self.complete { MAX_TITLE_ROWS } else { 1 };
        let candidates = rows.iter().take(reach).enumerate().filter(|(_, row)| self.complete || row.filled() >= width);
        let (row, found) = candidates.map(|(index, row)| (index, found(row))).rev().max_by_key(|&(_, found)| found)?;
        (found * 2 > names.len()).then_some(row)
    }
}

/// Weighs the first rows against those below them.
struct Judge<'a> {
    rows: &'a [Record],
    expected: &'a Expected<'a>,
    width: usize,
    /// The columns that have a value in some row.
    used: usize,
}

#[derive(PartialEq)]
enum Verdict {
    Header,
    Values,
    Unclear,
}

impl<'a> Judge<'a> {
    fn new(rows: &'a [Record], expected: &'a Expected) -> Self {
        let width = usual_width(rows);
        let used = (0..width).filter(|&column| rows.iter().any(|row| !row.cells.get(column).is_empty())).count();
        Judge { rows, expected, width, used }
    }

    /// The fullest row of names among the titles and the first row after them.
    fn header(&self) -> Result<Option<usize>> {
        let titles = self.rows.iter().take(MAX_TITLE_ROWS).take_while(|row| self.could_be_title(row)).count();
        let last = titles.min(self.rows.len() - 1);
        let wide_enough = |row: &Record| row.filled() * 2 > self.used || self.fullness(row) == self.used;
        let headers = (0..=last).filter(|&row| wide_enough(&self.rows[row]) && self.verdict(row) == Verdict::Header);
        let header =
            headers.rev().max_by_key(|&row| (self.rows[row].cells.len() == self.width, self.fullness(&self.rows[row])));
        if header.is_none() && self.verdict(last) == Verdict::Unclear {
            let row = &self.rows[last];
            let word = row.cells.iter().find(|cell| !is_quantity(cell)).unwrap_or_default();
            refuse!(
                at Place::Line(row.line),
                "it has both values and words such as {}, so it may or may not be a header",
                quoted(word);
                "say which with " [header = "yes"] " or " [header = "no"]
            );
        }
        Ok(header)
    }

    /// Filled cells, counting the empty one above an index column.
    fn fullness(&self, row: &Record) -> usize {
        row.filled() + usize::from(row.cells.get(0).is_empty() && row.filled() + 1 == self.used)
    }

    fn could_be_title(&self, row: &Record) -> bool {
        let sparse = self.fullness(row) < self.used && (row.filled() <= 2 || !row.cells.iter().any(is_quantity));
        sparse || row.cells.len() != self.width && !row.cells.iter().all(is_quantity)
    }

    fn verdict(&self, index: usize) -> Verdict {
        let (row, below) = (&self.rows[index], &self.rows[index + 1..]);
        if counts_up(row) && !below.first().is_some_and(counts_up) {
            return Verdict::Header;
        }
        let (mut words_over_numbers, mut new_words, mut words_over_categories, mut values) = (0, 0, 0, 0);
        for (column, cell) in row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let cells = below.iter().map(|row| row.cells.get(column)).filter(|cell| !self.expected.missing.has(cell));
            let repeats = cells.clone().filter(|other| *other == cell).count();
            // One repeat among many rows may be the header of a second file that was appended.
            if cell == "?" || is_quantity(cell) || (self.expected.is_symbol)(cell) || repeats > below.len().min(40) / 40
            {
                values += 1;
            } else if self.expected.missing.has(cell) {
                continue;
            } else if cells.clone().take(50).filter(|cell| is_quantity(cell)).count() * 2
                > cells.clone().take(50).count()
            {
                words_over_numbers += 1;
            } else {
                new_words += 1;
                words_over_categories += usize::from(cells.clone().collect::<HashSet<_>>().len() * 5 < cells.count());
            }
        }
        match (words_over_numbers, values) {
            (_, 0) => Verdict::Header,
            (0, _) if words_over_categories > values => Verdict::Header,
            (0, _) if new_words > 3 * values => Verdict::Unclear,
            (0, _) => Verdict::Values,
            _ if words_over_numbers + new_words > values => Verdict::Header,
            _ => Verdict::Unclear,
        }
    }
}

/// Whether the numbers of a row are successive years, or the 0, 1, 2, … with which pandas names columns.
fn counts_up(row: &Record) -> bool {
    let numbers: Vec<u16> =
        row.cells.iter().filter(|cell| is_quantity(cell)).map_while(|cell| cell.parse().ok()).collect();
    let enough = match numbers.first() {
        Some(0) => numbers.len() >= if row.cells.get(0).is_empty() { 2 } else { 4 },
        Some(1900..2100) => numbers.len() >= 3,
        _ => false,
    };
    enough
        && numbers.len() + 2 >= row.filled()
        && numbers.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(1))
}
