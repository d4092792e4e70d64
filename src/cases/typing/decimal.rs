//! Settles whether 1,234 is a thousand or about one.

use super::TextColumn;
use crate::cases::cell::number;
use crate::cases::findings::Findings;
use crate::cases::sheet::Cells;
use crate::cases::{Decimal, Separator, Table};
use crate::message::message;

/// The decimal mark of each column of a file, as far as its cells have shown it.
pub struct Decimals {
    given: Option<Decimal>,
    separator: Separator,
    shown: Vec<Option<Decimal>>,
    /// The mark on which all columns that have shown one agree.
    common: Option<Decimal>,
    cases_had_commas: bool,
}

impl Decimals {
    pub fn new(given: Option<Decimal>, separator: Separator, columns: usize) -> Decimals {
        Decimals { given, separator, shown: vec![None; columns], common: None, cases_had_commas: false }
    }

    /// For queries, where the cases settle what nothing else does.
    pub fn after(self, cases: &Table) -> Decimals {
        Decimals { cases_had_commas: cases.decimal_comma, ..self }
    }

    pub fn is_comma(&self) -> bool {
        self.given.or(self.common) == Some(Decimal::Comma)
    }

    /// Learns from more rows.
    pub fn observe<'a>(&mut self, columns: impl IntoIterator<Item = (usize, &'a Cells)>) {
        for (column, cells) in columns {
            self.shown[column] = self.shown[column].or_else(|| shown_by(cells));
        }
        let mut marks = self.shown.iter().flatten();
        self.common = marks.next().copied().filter(|first| marks.all(|mark| mark == first));
    }

    /// The mark of a column. It is a problem if the mark matters and nothing shows it.
    pub fn of(&self, index: usize, column: TextColumn, findings: &mut Findings) -> Decimal {
        if let Some(mark) = self.given.or(self.shown[index]).or(self.common) {
            return mark;
        }
        if self.cases_had_commas && column.cells.contains(b',') {
            return Decimal::Comma;
        }
        // Only where semicolons separate the cells is a point likely to group thousands.
        let doubtful: &[char] = match self.separator {
            Separator::Comma => &[],
            Separator::Semicolon => &[',', '.'],
            _ => &[','],
        };
        let is_ambiguous = |cell: &str| cell.contains(doubtful) && readings(cell) == (true, true);
        if let Some(row) = column.cells.iter().position(is_ambiguous) {
            let problem = message!(
                "may have a decimal mark or a thousands separator";
                "say which with " [decimal = "point"] " or " [decimal = "comma"]
            );
            findings.problem(column.cite(row, problem));
        }
        Decimal::Point
    }
}

/// Whether a cell is a number with a decimal point, and whether with a decimal comma.
fn readings(cell: &str) -> (bool, bool) {
    (number::parse(cell, Decimal::Point).is_some(), number::parse(cell, Decimal::Comma).is_some())
}

fn shown_by(cells: &Cells) -> Option<Decimal> {
    if !cells.contains(b'.') && !cells.contains(b',') {
        return None;
    }
    let (mut points, mut commas, mut words) = (0, 0, 0);
    let marked =
        cells.iter().filter(|cell| cell.contains(['.', ',']) && cell.contains(|letter: char| letter.is_ascii_digit()));
    for reading in marked.map(readings).filter(|&reading| reading != (true, true)).take(200) {
        match reading {
            (true, _) => points += 1,
            (_, true) => commas += 1,
            _ => words += 1,
        }
    }
    (points + commas > 0 && points + commas >= words).then_some(if commas > points {
        Decimal::Comma
    } else {
        Decimal::Point
    })
}
