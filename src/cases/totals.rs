//! Notices a last row that sums up the others.

use super::Decimal;
use super::cell::number;
use super::findings::Findings;
use super::sheet::{Cells, Rows, Sheet};
use crate::message::{Place, message};
use crate::output::quoted;

const TOTALS: [&str; 9] = ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal"];
const MEANS: [&str; 3] = ["average", "mean", "avg"];

/// Makes a problem of a row of totals, and removes it so that it causes no others.
pub(super) fn check(sheet: &Sheet, rows: &mut Rows, findings: &mut Findings) {
    let Some(last) = rows.lines.len().checked_sub(1).filter(|&last| last >= 2) else { return };
    let Some(column) = telling_column(&rows.columns, last) else { return };
    let line = rows.lines[last];
    let problem = message!(
        "{} looks like part of a row of totals", quoted(rows.columns[column].get(last));
        "leave the row out with " [skip = line] ", or keep it with " [keep_totals]
    );
    findings.problem(problem.at(Place::Column(sheet.name(column))).at(Place::Line(line)));
    rows.columns.iter_mut().for_each(|cells| cells.truncate(last));
    rows.lines.truncate(last);
}

/// A column that gives the last row away. A small table can add up by chance, so one sum alone is not enough.
fn telling_column(columns: &[Cells], last: usize) -> Option<usize> {
    let caption = |words: &[&str]| {
        columns.iter().position(|cells| {
            let cell = cells.get(last);
            words.contains(&cell.trim_end_matches(':').to_lowercase().as_str())
                && cells.iter().take(last).all(|other| other != cell)
        })
    };
    let numeric: Vec<_> =
        (0..columns.len()).filter(|&column| number::parse_either(columns[column].get(last)).is_some()).collect();
    let sums: Vec<_> = numeric.iter().copied().filter(|&column| is_sum(&columns[column], last, 1e-4)).collect();
    let has_gaps =
        columns.iter().any(|cells| cells.get(last).is_empty() && cells.iter().take(last).all(|cell| !cell.is_empty()));
    let only_numbers = columns.iter().filter(|cells| !cells.get(last).is_empty()).count() <= numeric.len() + 1;
    if let Some(column) =
        caption(&TOTALS).filter(|_| has_gaps || numeric.iter().any(|&column| is_sum(&columns[column], last, 0.02)))
    {
        return Some(column);
    }
    if let Some(column) = caption(&MEANS).filter(|_| only_numbers && has_gaps) {
        return Some(column);
    }
    let plainly = match sums.len() {
        0 => false,
        1 => has_gaps && numeric.len() == 1 && last >= 5,
        2 => has_gaps && last >= 3 || numeric.len() == 2 && last >= 5,
        more => more * 2 > numeric.len() && (has_gaps || last >= 4),
    };
    sums.first().copied().filter(|_| plainly)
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
