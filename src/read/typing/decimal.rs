//! Settles whether 1,234 is a thousand or about one.

use super::TextColumn;
use crate::message::message;
use crate::read::cell::number;
use crate::read::cells::{Cells, Declared};
use crate::read::findings::Findings;
use crate::read::{Decimal, Separator};

/// The decimal mark of each column of a file, as far as its cells have shown it.
pub struct Decimals {
    given: Option<Decimal>,
    separator: Option<Separator>,
    shown: Vec<Option<Shown>>,
    /// The mark that some column shows plainly, and that none contradicts.
    common: Option<Decimal>,
    /// For queries, where the cases settle what nothing else does.
    pub cases_had_commas: bool,
}

#[derive(Clone, Copy)]
struct Shown {
    mark: Decimal,
    /// Whether a fifth of the rows show it, and not just some odd cells.
    is_plain: bool,
}

impl Decimals {
    pub fn new(given: Option<Decimal>, separator: Option<Separator>, columns: usize) -> Decimals {
        Decimals { given, separator, shown: vec![None; columns], common: None, cases_had_commas: false }
    }

    pub fn is_comma(&self) -> bool {
        self.given.or(self.common) == Some(Decimal::Comma)
    }

    /// Learns from more rows.
    pub fn observe<'a>(&mut self, columns: impl IntoIterator<Item = (usize, &'a Cells)>) {
        for (column, cells) in columns.into_iter().filter(|(_, cells)| matches!(cells, Cells::Text(_))) {
            // Where a format tells numbers from text, it has written them with points.
            let is_number = |cell: &str| cell.contains('.') && cell.parse::<f64>().is_ok();
            let is_typed = self.separator.is_none() && cells.contains(b'.') && cells.iter().any(is_number);
            let typed = is_typed.then_some(Shown { mark: Decimal::Point, is_plain: true });
            self.shown[column] = typed.or(self.shown[column]).or_else(|| shown_by(cells));
        }
        let shown = || self.shown.iter().flatten();
        let plain = shown().find(|shown| shown.is_plain).map(|shown| shown.mark);
        self.common = plain.filter(|&mark| shown().all(|shown| shown.mark == mark));
    }
}

impl TextColumn<'_> {
    /// The mark of a column. It is a problem if the mark matters and nothing settles it.
    pub fn decimal(self, findings: &mut Findings) -> Decimal {
        let Decimals { given, separator, common, cases_had_commas, .. } = *self.decimals;
        let declared = matches!(self.declared, Declared::Numeric | Declared::Floats).then_some(Decimal::Point);
        let shown = self.decimals.shown[self.index];
        let usual = if separator == Some(Separator::Semicolon) { Decimal::Comma } else { Decimal::Point };
        let own = shown.filter(|shown| shown.is_plain || shown.mark == usual).map(|shown| shown.mark);
        let remembered = || (cases_had_commas && self.cells.contains(b',')).then_some(Decimal::Comma);
        if let Some(mark) = declared.or(given).or(own).or(common).or_else(remembered) {
            return mark;
        }
        // Only where semicolons separate the cells is a point likely to group thousands.
        let doubtful: &[char] = if usual == Decimal::Comma { &[',', '.'] } else { &[','] };
        let is_ambiguous = |cell: &str| cell.contains(doubtful) && readings(cell) == (true, true);
        let Some(row) = self.cells.iter().position(is_ambiguous) else {
            return shown.map_or(Decimal::Point, |shown| shown.mark);
        };
        if separator != Some(Separator::Comma) {
            let problem = message!(
                "may have a decimal mark or a thousands separator";
                "say which with " [decimal = "point"] " or " [decimal = "comma"]
            );
            findings.problem(self.cite(row, problem));
        }
        Decimal::Point
    }
}

/// Whether a cell is a number with a decimal point, and whether with a decimal comma.
fn readings(cell: &str) -> (bool, bool) {
    (number::parse(cell, Decimal::Point).is_some(), number::parse(cell, Decimal::Comma).is_some())
}

fn shown_by(cells: &Cells) -> Option<Shown> {
    if !cells.contains(b'.') && !cells.contains(b',') {
        return None;
    }
    let (mut rows, mut points, mut commas, mut words) = (0, 0, 0, 0);
    for cell in cells.iter().filter(|cell| cell.contains(|letter: char| letter.is_ascii_digit())) {
        rows += 1;
        match cell.contains(['.', ',']).then(|| readings(cell)) {
            None | Some((true, true)) => {}
            Some((true, false)) => points += 1,
            Some((false, true)) => commas += 1,
            Some((false, false)) => words += 1,
        }
        if points + commas + words == 200 {
            break;
        }
    }
    let (mark, count) = if commas > points { (Decimal::Comma, commas) } else { (Decimal::Point, points) };
    (count > 0 && count >= words).then_some(Shown { mark, is_plain: count * 5 >= rows })
}
