//! CSV for spreadsheets.

use std::io::Write;

use super::spreadsheet_text;

/// Writes rows whose text stays text in a spreadsheet.
pub fn write_csv(rows: impl IntoIterator<Item = Vec<String>>, out: impl Write) -> std::io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for row in rows {
        write_record(&mut writer, row.iter().map(|cell| spreadsheet_text(cell).into_owned()))?;
    }
    writer.flush()
}

/// Writes a row as it is. A failure keeps its cause, which alone tells that a pipe was closed.
pub fn write_record(writer: &mut csv::Writer<impl Write>, cells: impl Iterator<Item = String>) -> std::io::Result<()> {
    writer.write_record(cells).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => std::io::Error::other(format!("{other:?}")),
    })
}

/// A number in full, or nothing for one that is undefined.
pub fn csv_number(number: f64) -> String {
    if number.is_nan() { String::new() } else { number.to_string() }
}
