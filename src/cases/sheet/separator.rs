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

/// The delimiter that splits the most lines alike. The sniffer settles a tie; it knows nothing of runs of blanks.
pub fn detect(sample: &[Line]) -> Separator {
    let lines = sample.iter().filter(|line| !line.text.trim().is_empty()).count();
    let by_blanks = even_lines(sample, Separator::Blanks);
    let by_delimiter = DELIMITERS.map(|delimiter| (delimiter, even_lines(sample, delimiter)));
    let most = by_delimiter.iter().map(|&(_, even)| even).max().unwrap_or(0);
    if most == 0 {
        return if by_blanks * 2 > lines { Separator::Blanks } else { Separator::Comma };
    }
    let best: Vec<_> = by_delimiter.iter().filter(|&&(_, even)| even == most).map(|&(best, _)| best).collect();
    let delimiter = if best.len() == 1 { best[0] } else { sniff(sample, &best) };
    let stray_delimiters = most * 2 <= lines && by_blanks * 10 >= lines * 9;
    if stray_delimiters || by_blanks >= most && has_numbers_side_by_side(&split_all(sample, delimiter)) {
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

/// The lines of the rows that split into the most common number of cells, which must be more than one.
fn even_lines(sample: &[Line], separator: Separator) -> usize {
    let mut records = split_all(sample, separator);
    records.retain(|record| record.cells.len() > 1);
    let width = usual_width(&records);
    records.iter().filter(|record| record.cells.len() == width).map(|record| record.last_line + 1 - record.line).sum()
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
    let unsplit = |cell: &str| {
        cell.contains([' ', '\t'])
            && !is_number(cell)
            && cell.split_whitespace().filter(|word| is_number(word)).count() > 1
    };
    records.iter().filter(|record| record.cells.iter().any(unsplit)).count() * 2 > records.len()
}
