//! CSV for spreadsheets.

use std::io::Write;

use super::spreadsheet_text;

/// Writes rows whose text stays text in a spreadsheet.
pub fn write_csv(rows: impl IntoIterator<Item = Vec<String>>, out: impl Write) -> std::io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for row in rows {
        writer.write_record(row.iter().map(|cell| spreadsheet_text(cell).into_owned()))?;
    }
    writer.flush()
}

/// A number in full, or nothing for one that is undefined.
pub fn csv_number(number: f64) -> String {
    if number.is_nan() { String::new() } else { number.to_string() }
}
