//! Finds what stands between the cells.

use super::lines::Line;
use super::record::{Record, split_all};
use crate::cases::cell::{most_common, number};
use crate::cases::{Decimal, Separator};

/// Commas come last, since they also occur inside numbers.
pub const DELIMITERS: [Separator; 4] = [Separator::Tab, Separator::Semicolon, Separator::Bar, Separator::Comma];

/// The separator that a first line such as `sep=;` names for Excel.
pub fn declared(line: &Line) -> Option<Separator> {
    let mark = *line.text.trim_start_matches('"').strip_prefix("sep=")?.as_bytes().first()?;
    DELIMITERS.into_iter().find(|separator| separator.byte() == mark)
}

/// The delimiter that splits the most rows alike. The sniffer settles a tie; it knows nothing of runs of blanks.
pub fn detect(sample: &[Line]) -> Separator {
    let evenness = DELIMITERS.map(|separator| even_rows(&split_all(sample, separator)));
    let most = evenness.into_iter().max().unwrap_or(0);
    let best: Vec<_> =
        DELIMITERS.into_iter().zip(evenness).filter(|&(_, rows)| rows == most).map(|(best, _)| best).collect();
    let blanks = split_all(sample, Separator::Blanks);
    if most == 0 {
        return if even_rows(&blanks) * 2 > blanks.len() { Separator::Blanks } else { Separator::Comma };
    }
    let delimiter = if best.len() == 1 { best[0] } else { sniff(sample, &best) };
    let delimited = split_all(sample, delimiter);
    let stray_delimiters = most * 2 <= blanks.len() && even_rows(&blanks) * 10 >= blanks.len() * 9;
    if stray_delimiters || even_rows(&blanks) >= most && has_numbers_side_by_side(&delimited) {
        Separator::Blanks
    } else {
        delimiter
    }
}

/// The number of cells that most rows have; the larger, if two are as common.
pub fn usual_width(records: &[Record]) -> usize {
    let mut widths: Vec<_> = records.iter().map(|record| record.cells.len()).collect();
    widths.sort_unstable_by(|a, b| b.cmp(a));
    most_common(widths).unwrap_or(0)
}

fn even_rows(records: &[Record]) -> usize {
    let widths = records.iter().map(|record| record.cells.len()).filter(|&width| width > 1);
    let usual = most_common(widths.clone());
    widths.filter(|&width| Some(width) == usual).count()
}

fn sniff(sample: &[Line], candidates: &[Separator]) -> Separator {
    let rows = split_all(sample, candidates[0]);
    let is_decimal = |cell: &str| !cell.contains(',') || number::parse(cell, Decimal::Comma).is_some();
    if rows.last().is_some_and(|row| row.cells.iter().all(is_decimal)) {
        return candidates[0];
    }
    let text: Vec<_> = sample.iter().take(100).map(|line| line.text.as_str()).collect();
    let sniffed =
        csv_nose::Sniffer::new().sniff_bytes(text.join("\n").as_bytes()).map(|found| found.dialect.delimiter).ok();
    *candidates.iter().find(|candidate| Some(candidate.byte()) == sniffed).unwrap_or(&candidates[0])
}

/// Whether most rows have a cell such as `18.0   8`, which a delimiter has failed to split.
fn has_numbers_side_by_side(records: &[Record]) -> bool {
    let is_number = |text: &str| number::parse_either(text).is_some();
    let unsplit =
        |cell: &str| cell.contains([' ', '\t']) && !is_number(cell) && cell.split_whitespace().take(2).all(is_number);
    records.iter().filter(|record| record.cells.iter().any(unsplit)).count() * 2 > records.len()
}
