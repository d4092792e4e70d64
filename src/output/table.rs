//! Rows of text in columns.

use unicode_width::UnicodeWidthStr;

use super::{count, terminal_text};

/// Rows in aligned columns, safe on a terminal, each line after `indent`. `alignment` has `<` or `>` for each column;
/// its last letter serves for any further ones.
pub fn table(indent: &str, alignment: &str, rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| terminal_text(cell)).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns).map(width).collect();
    let line = |row: &Vec<std::borrow::Cow<str>>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.width());
            if is_right_aligned(alignment, column) { format!("{padding}{cell}") } else { format!("{cell}{padding}") }
        });
        format!("{}\n", format!("{indent}{}", cells.collect::<Vec<_>>().join("  ")).trim_end())
    };
    rows.iter().map(line).collect()
}

pub fn is_right_aligned(alignment: &str, column: usize) -> bool {
    alignment.chars().nth(column).or(alignment.chars().last()) == Some('>')
}

/// A row of column names.
pub fn header<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(str::to_owned).collect()
}

/// A header and then the rows.
pub fn with_header<'a>(
    names: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Vec<Vec<String>> {
    std::iter::once(header(names)).chain(rows).collect()
}

/// A header and at most `most` rows; a last row says how many are left out.
pub fn capped(names: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>, most: usize) -> Vec<Vec<String>> {
    let more = rows.len().checked_sub(most).filter(|&more| more > 0);
    let more = more.map(|more| vec![format!("and {} more", count(more))]);
    with_header(names.iter().copied(), rows.take(most).chain(more))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_and_escapes_stay_text() {
        let rows = [vec!["名".into(), "1".into()], vec!["abc".into(), "22".into()]];
        assert_eq!(table(" ", "<>", &rows), " 名    1\n abc  22\n");
        assert!(!table("", "<", &[vec!["\u{1b}[2J".into()]]).contains('\u{1b}'));
    }
}
