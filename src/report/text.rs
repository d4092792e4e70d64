//! Numbers and tables as a person reads them.

use unicode_width::UnicodeWidthStr;

use crate::output::terminal_text;

/// A number with about four significant digits, and all its whole ones.
pub fn number(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e12).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let decimals = if value == 0.0 { 0 } else { (3 - value.abs().log10().floor() as i32).max(0) as usize };
    let text = format!("{:.decimals$}", value + 0.0);
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}

/// A whole number with commas between its thousands.
pub fn count(value: impl TryInto<u64>) -> String {
    let digits = value.try_into().unwrap_or(u64::MAX).to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A share as a percentage with one decimal.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A level of confidence as the user gave it, such as 90% or 99.95%.
pub(super) fn level(confidence: f64) -> String {
    format!("{}%", (confidence * 1e8).round() / 1e6)
}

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

pub(super) fn is_right_aligned(alignment: &str, column: usize) -> bool {
    alignment.chars().nth(column).or(alignment.chars().last()) == Some('>')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        let shown = [0.0, -0.0, 0.123456, 12.0, 99.999, 123456.7, -1.5, 2e-7].map(number);
        assert_eq!(shown, ["0", "0", "0.1235", "12", "100", "123457", "-1.5", "2.000e-7"]);
        assert_eq!([count(999), count(1000), count(12345678)], ["999", "1,000", "12,345,678"]);
    }

    #[test]
    fn columns_line_up_and_escapes_stay_text() {
        let rows = [vec!["名".into(), "1".into()], vec!["abc".into(), "22".into()]];
        assert_eq!(table(" ", "<>", &rows), " 名    1\n abc  22\n");
        assert!(!table("", "<", &[vec!["\u{1b}[2J".into()]]).contains('\u{1b}'));
    }
}
