//! Finds what stands between the cells of a text, and opens it as a table.

use super::header::{self, Expected, usual_width};
use super::separated::{Separated, split_all};
use crate::Result;
use crate::read::Dialect;
use crate::read::Separator::{self, Bar, Blanks, Comma, Semicolon, Tab};
use crate::read::cell::number;
use crate::read::cells::{Head, Record, Records};
use crate::read::findings::Findings;
use crate::read::lines::{Line, Lines};

/// A tie goes to the first. Commas come last, since they also occur inside numbers.
const DELIMITERS: [Separator; 4] = [Tab, Semicolon, Bar, Comma];

pub fn open<'a>(
    mut lines: Lines<'a>,
    dialect: &Dialect,
    expected: &Expected,
    findings: &mut Findings,
) -> Result<(Head, Box<dyn Records + 'a>)> {
    let sample = lines.sample()?;
    let declared = sample.first().and_then(declared);
    let sample = &sample[usize::from(declared.is_some())..];
    let separator = dialect.separator.or(declared).unwrap_or_else(|| {
        let likeliest = detect(sample);
        by_header(sample, likeliest, expected).unwrap_or(likeliest)
    });
    let (mut head, start) = header::find(&split_all(sample, separator), Some(separator), dialect, expected, findings)?;
    head.format = format!("{separator:?}-separated").to_lowercase();
    lines.skip_to(start);
    let mut records = Separated::new(lines, separator);
    records.has_one_column = head.names.len() == 1;
    Ok((head, Box::new(records)))
}

/// The separator that a first line such as `sep=;` names for Excel.
fn declared(line: &Line) -> Option<Separator> {
    let mark = *line.text.trim_start_matches('"').strip_prefix("sep=")?.as_bytes().first()?;
    DELIMITERS.into_iter().find(|separator| separator.byte() == mark)
}

/// A few queries say little about their separator, but their header says it all.
fn by_header(sample: &[Line], likeliest: Separator, expected: &Expected) -> Option<Separator> {
    let candidates = [likeliest, Tab, Semicolon, Bar, Comma, Blanks];
    candidates.into_iter().filter(|_| expected.complete).find_map(|separator| {
        let rows = split_all(sample, separator);
        let header = &rows[expected.header_among(&rows)?];
        // A lone column keeps its commas and blanks.
        Some(if header.cells.len() == 1 { Tab } else { separator })
    })
}

/// The delimiter that splits the most lines alike, unless blanks do better.
fn detect(sample: &[Line]) -> Separator {
    let lines = sample.iter().filter(|line| !line.text.trim().is_empty()).count();
    let by_blanks = even_lines(sample, Blanks);
    let by_delimiter = DELIMITERS.map(|delimiter| (delimiter, even_lines(sample, delimiter)));
    match by_delimiter.into_iter().rev().max_by_key(|&(_, even)| even) {
        Some((_, 0)) | None if by_blanks * 2 > lines => Blanks,
        Some((_, 0)) | None => Comma,
        Some((_, even)) if even * 2 <= lines && by_blanks * 10 >= lines * 9 => Blanks,
        Some((best, even)) if by_blanks >= even && has_numbers_side_by_side(&split_all(sample, best)) => Blanks,
        Some((best, _)) => best,
    }
}

/// The lines of the rows that split into the most common number of cells, which must be more than one.
fn even_lines(sample: &[Line], separator: Separator) -> usize {
    let mut records = split_all(sample, separator);
    records.retain(|record| record.cells.len() > 1 && record.flaw.is_none());
    let width = usual_width(&records);
    records.iter().filter(|record| record.cells.len() == width).map(|record| record.last_line + 1 - record.line).sum()
}

/// Whether most rows have a cell such as `18.0   8`, which a delimiter has failed to split.
fn has_numbers_side_by_side(records: &[Record]) -> bool {
    let is_number = |text: &str| number::parse_either(text).is_some();
    let unsplit = |cell: &str| !is_number(cell) && cell.split_whitespace().filter(|word| is_number(word)).count() > 1;
    records.iter().filter(|record| record.cells.iter().any(unsplit)).count() * 2 > records.len()
}
