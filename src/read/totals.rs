//! Notices a last row that sums up the others.

use super::Decimal;
use super::cell::number;
use super::cells::Cells;
use super::findings::Findings;
use super::sheet::{Rows, Sheet};
use crate::message::{Place, message};
use crate::output::quoted;

const CAPTIONS: &str = "total,totals,grand total,subtotal,sum,summe,gesamt,totale,totaal,average,mean,avg";

/// Makes a problem of a row of totals, and removes it so that it causes no others.
pub fn check(sheet: &Sheet, rows: &mut Rows, findings: &mut Findings) {
    if !sheet.head.may_have_totals {
        return;
    }
    let Some(last) = rows.lines.len().checked_sub(1).filter(|&last| last >= 2) else { return };
    let Some(column) = telling_column(&rows.columns, last) else { return };
    let line = rows.lines[last];
    let problem = message!(
        "{} looks like part of a row of totals", quoted(rows.columns[column].get(last));
        "leave the row out with " [skip = line] ", or keep it with " [keep_totals]
    );
    findings.problem(problem.at(Place::Column(sheet.names.get(column).to_owned())).at(Place::Line(line)));
    rows.select(&(0..last).collect::<Vec<_>>());
}

/// A column that gives the last row away. It takes two signs, of a caption, a gap, and sums.
fn telling_column(columns: &[Cells], last: usize) -> Option<usize> {
    let is_unique = |cells: &Cells| cells.iter().take(last).all(|cell| cell != cells.get(last));
    let is_caption = |cell: &str| CAPTIONS.split(',').any(|word| word.eq_ignore_ascii_case(cell.trim_end_matches(':')));
    let has_gap = columns.iter().any(|cells| cells.get(last).is_empty() && is_unique(cells));
    if let Some(caption) = columns.iter().position(|cells| is_caption(cells.get(last)) && is_unique(cells)) {
        return (has_gap || columns.iter().any(|cells| is_sum(cells, last, 0.02))).then_some(caption);
    }
    let numbers = columns.iter().filter(|cells| number::parse_either(cells.get(last)).is_some()).count();
    let sums: Vec<_> = (0..columns.len()).filter(|&column| is_sum(&columns[column], last, 1e-4)).collect();
    // A very small table can add up by chance.
    let signs = sums.len() + usize::from(has_gap);
    sums.first().copied().filter(|_| signs >= 2 && signs * 2 > numbers && signs + last >= 6)
}

/// Whether the last cell is the sum of at least two others, within a relative tolerance.
fn is_sum(cells: &Cells, last: usize, tolerance: f64) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| {
        let value = |cell| number::parse(cell, decimal).map(|number| number.value).filter(|&value| value != 0.0);
        let Some(total) = value(cells.get(last)) else { return false };
        if decimal == Decimal::Comma && !cells.contains(b',') {
            return false;
        }
        let (mut sum, mut terms, mut rising) = (0.0, 0, true);
        for term in cells.iter().take(last).filter_map(value) {
            (sum, terms, rising) = (sum + term, terms + 1, rising && term > 0.0);
            // A thousand positive terms that are far past the total spare the rest of a large file.
            if rising && terms > 1000 && sum > 100.0 * total.abs() {
                return false;
            }
        }
        terms >= 2 && (sum - total).abs() <= tolerance * total.abs()
    })
}
