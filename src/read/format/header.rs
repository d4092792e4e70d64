//! Finds where the table starts, and whether its first row names the columns.

use std::collections::HashSet;

use crate::cases::spelling::name_key;
use crate::error::{Error, Result, refuse};
use crate::message::{Place, message};
use crate::output::{listed, quoted};
use crate::read::cell::{Missing, is_quantity, most_common};
use crate::read::cells::{Declared, Head, Record};
use crate::read::findings::Findings;
use crate::read::{Dialect, Separator};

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

/// The head of a table that starts with these rows, and the line from which its cases come.
pub fn find(
    rows: &[Record],
    separator: Option<Separator>,
    dialect: &Dialect,
    expected: &Expected,
    findings: &mut Findings,
) -> Result<(Head, usize)> {
    if rows.is_empty() {
        refuse!("there is no table in this file"; "it needs one row for each case, and usually a header");
    }
    let header = match dialect.header {
        Some(has_header) => has_header.then_some(0),
        None => expected.header_among(rows).map_or_else(|| expected.judge(rows), |row| Ok(Some(row)))?,
    };
    let width = usual_width(rows);
    let is_title = |row: &Record| {
        row.cells.len() < width && row.filled() == 1 && !is_quantity(row.cells.get(0))
            || row.cells.get(0).starts_with("# ")
    };
    let first = header.or_else(|| rows.iter().position(|row| dialect.header.is_some() || !is_title(row))).unwrap_or(0);
    if let Some(flaw) = rows[first].flaw.clone() {
        return Err(Error::Input(flaw.at(Place::Line(rows[first].line))));
    }
    if first > 0 {
        let lines = listed(rows[..first].iter().map(|row| row.line));
        findings.note(message!("left out what stands above the table (line {lines})"));
    }
    let (names, start) = match header {
        Some(row) => (names(&rows[row], &rows[row + 1..], separator), rows[row].last_line + 1),
        None => (vec![String::new(); width], rows[first].line),
    };
    let head = Head::new(String::new(), names.into_iter().map(|name| (name, Declared::Nothing)));
    Ok((Head { has_header: header.is_some(), separator, ..head }, start))
}

/// The number of cells that most rows have; the larger, if two are as common.
pub fn usual_width(rows: &[Record]) -> usize {
    let mut widths: Vec<_> = rows.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable_by(|a, b| b.cmp(a));
    most_common(widths).unwrap_or(0)
}

fn names(header: &Record, body: &[Record], separator: Option<Separator>) -> Vec<String> {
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
fn has_row_names(body: &[Record], names: usize, separator: Option<Separator>) -> bool {
    let firsts = || body.iter().map(|row| row.cells.get(0));
    let numbered = firsts().zip(1..).all(|(cell, number)| cell.parse() == Ok(number));
    let named = separator == Some(Separator::Blanks)
        && firsts().all(|cell| !cell.contains('.'))
        && firsts().collect::<HashSet<_>>().len() == body.len();
    body.len() > 1
        && body.iter().all(|row| row.cells.len() == names + 1)
        && body.iter().any(|row| !row.cells.get(names).is_empty())
        && (numbered || named)
}

impl Expected<'_> {
    /// The first row that has the most of the expected names, if it has more than half of them.
    pub(super) fn header_among(&self, rows: &[Record]) -> Option<usize> {
        let names: HashSet<_> = self.names.iter().map(|name| name_key(name)).collect();
        let found = |row: &Record| row.cells.iter().map(name_key).collect::<HashSet<_>>().intersection(&names).count();
        // The names in a few options could as well be words of a title, or values further down.
        let is_full = rows.first()?.filled() >= usual_width(rows);
        let reach = if self.complete { MAX_TITLE_ROWS } else { usize::from(is_full) };
        let (row, found) = rows.iter().take(reach).map(found).enumerate().rev().max_by_key(|&(_, found)| found)?;
        (found * 2 > names.len()).then_some(row)
    }

    /// The fullest row of names among the titles and the first row after them.
    fn judge(&self, rows: &[Record]) -> Result<Option<usize>> {
        let width = usual_width(rows);
        let used = (0..width).filter(|&column| rows.iter().any(|row| !row.cells.get(column).is_empty())).count();
        // The empty cell above an index column counts as filled.
        let fullness =
            |row: &Record| row.filled() + usize::from(row.cells.get(0).is_empty() && row.filled() + 1 == used);
        let could_be_title = |row: &&Record| {
            let is_sparse = fullness(row) < used && (row.filled() <= 2 || !row.cells.iter().any(is_quantity));
            is_sparse || row.flaw.is_some() || row.cells.len() != width && !row.cells.iter().all(is_quantity)
        };
        let last = rows.iter().take(MAX_TITLE_ROWS).take_while(could_be_title).count().min(rows.len() - 1);
        let header = (0..=last)
            .filter(|&row| {
                fullness(&rows[row]) * 2 > used && self.is_header(&rows[row], &rows[row + 1..]) == Some(true)
            })
            .rev()
            .max_by_key(|&row| (rows[row].cells.len() == width, fullness(&rows[row])));
        if header.is_none() && self.is_header(&rows[last], &rows[last + 1..]).is_none() {
            let word = rows[last].cells.iter().find(|cell| !is_quantity(cell)).unwrap_or_default();
            refuse!(
                at Place::Line(rows[last].line),
                "it has both values and words such as {}, so it may or may not be a header",
                quoted(word);
                "say which with " [header = "yes"] " or " [header = "no"]
            );
        }
        Ok(header)
    }

    /// Weighs a row's values against its words that are not found below. It is `None` if neither prevails.
    fn is_header(&self, row: &Record, below: &[Record]) -> Option<bool> {
        if counts_up(row) && !below.first().is_some_and(counts_up) {
            return Some(true);
        }
        let (mut values, mut words, mut words_over_numbers, mut words_over_categories) = (0, 0, 0, 0);
        for (column, cell) in row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let cells = below.iter().map(|row| row.cells.get(column));
            let cells: Vec<_> = cells.filter(|cell| !self.missing.has(cell)).collect();
            // One repeat among many rows may be the header of a second file that was appended.
            let recurs = cells.iter().filter(|&&other| other == cell).count() > usize::from(below.len() >= 40);
            if cell == "?" || recurs || is_quantity(cell) || (self.is_symbol)(cell) {
                values += 1;
            } else if !self.missing.has(cell) {
                let quantities = cells.iter().take(50).filter(|cell| is_quantity(cell)).count();
                words += 1;
                words_over_numbers += usize::from(quantities * 2 > cells.len().min(50));
                words_over_categories += usize::from(cells.iter().collect::<HashSet<_>>().len() * 5 < cells.len());
            }
        }
        let names = if words_over_numbers > 0 { words } else { words_over_categories };
        if values == 0 || names > values {
            return Some(true);
        }
        (words_over_numbers == 0 && words <= 3 * values).then_some(false)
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
