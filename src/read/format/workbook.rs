//! A sheet of an Excel or OpenDocument workbook, with the cells that it would have as CSV.

use std::fmt::Display;
use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets, Style};
use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::header::{self, Expected};
use super::unpacking::unpacked_size;
use crate::cases::dates;
use crate::error::{Error, Result, refuse};
use crate::limits::{MAX_CELLS, MAX_COLUMNS};
use crate::message::{Place, message};
use crate::output::{listed, quoted, terminal_text};
use crate::read::Dialect;
use crate::read::cell::number;
use crate::read::cells::{Head, Record, Records};
use crate::read::findings::{Findings, argument};
use crate::read::source::check_size;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn open(
    bytes: &[u8],
    dialect: &Dialect,
    expected: &Expected,
    findings: &mut Findings,
) -> Result<(Head, Box<dyn Records>)> {
    if bytes.starts_with(b"PK") {
        check_size(unpacked_size(bytes).map_err(unreadable)?)?;
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let name = choose_sheet(&mut workbook, dialect.sheet.as_deref())?;
    let mut grid = Grid::default();
    for_each_cell(&mut workbook, &name, |(row, column), value, is_percentage| {
        if !dialect.skip.contains(&(row + 1)) {
            grid.set(row + 1, column, &text(value, is_percentage, dialect))?;
        }
        Ok(true)
    })?;
    let mut rows = grid.finish();
    let (mut head, start) = header::find(&rows[..rows.len().min(1000)], None, dialect, expected, findings)?;
    head.format = format!("sheet {}", quoted(&name));
    rows.retain(|row| row.line >= start);
    Ok((head, Box::new(rows.into_iter())))
}

fn unreadable(cause: impl Display) -> Error {
    Error::Input(message!(
        "this cannot be read as a workbook: {}", terminal_text(&cause.to_string());
        "if it is an archive, unpack it; if it has a password, save it without"
    ))
}

/// The given sheet, or else the only visible one that holds anything.
fn choose_sheet(workbook: &mut Workbook, given: Option<&str>) -> Result<String> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    if let Some(given) = given {
        let Some(sheet) = sheets.iter().find(|sheet| sheet.name.to_lowercase() == given.to_lowercase()) else {
            let names = listed(sheets.iter().map(|sheet| quoted(&sheet.name)));
            refuse!(at Place::setting("sheet"), "there is no sheet {}", quoted(given); "the sheets are {names}");
        };
        return Ok(sheet.name.clone());
    }
    let mut filled = Vec::new();
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        for_each_cell(workbook, &sheet.name, |_, _, _| {
            filled.push(sheet.name.clone());
            Ok(false)
        })?;
    }
    match filled.as_slice() {
        [] => refuse!("no visible sheet holds data"; "name a hidden one with " [sheet]),
        [only] => Ok(only.clone()),
        [first, ..] => refuse!(
            "the sheets {} all hold data", listed(filled.iter().map(|name| quoted(name)));
            "choose one, as with " [sheet = argument(first).unwrap_or_default()]
        ),
    }
}

/// Gives each cell that has a value, with its place and whether it shows a percentage, until `take` returns false.
fn for_each_cell(
    workbook: &mut Workbook,
    sheet: &str,
    mut take: impl FnMut((usize, usize), &Data, bool) -> Result<bool>,
) -> Result<()> {
    // Only this format tells how a number is shown, and can be read without room for all its empty cells.
    if let Sheets::Xlsx(workbook) = workbook {
        let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
            let ((row, column), value) = (cell.get_position(), Data::from(cell.get_value().clone()));
            let is_percentage = cells.styles().get(style).is_some_and(shows_percentage);
            if value != Data::Empty && !take((row as usize, column as usize), &value, is_percentage)? {
                break;
            }
        }
        return Ok(());
    }
    let range = workbook.worksheet_range(sheet).map_err(unreadable)?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        if !take((top as usize + row, left as usize + column), value, false)? {
            break;
        }
    }
    Ok(())
}

fn shows_percentage(style: &Style) -> bool {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    code.contains('%') && !code.contains("%\"") && !code.contains("\\%")
}

fn text(value: &Data, is_percentage: bool, dialect: &Dialect) -> String {
    let clock = |seconds: f64| {
        let (sign, seconds) = (if seconds < 0.0 { "-" } else { "" }, seconds.abs().round() as u64);
        format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    };
    match value {
        // Moving the exponent keeps the digits, which a multiplication would not.
        Data::Float(share) if is_percentage => {
            number::text(format!("{share}e2").parse().unwrap_or(*share), dialect.decimal) + "%"
        }
        Data::Float(value) => number::text(value, dialect.decimal),
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => clock(time.as_f64() * 86_400.0),
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(u8::cast_signed);
            let moment = DateTime::new(year as i16, month, day, hour, minute, second, i32::from(milli) * 1_000_000);
            moment.map_or_else(|_| format!("{year}-{month:02}-{day:02}"), dates::text)
        }
        Data::DurationIso(time) => time.parse().map_or(time.clone(), |time: SignedDuration| clock(time.as_secs_f64())),
        other => other.to_string(),
    }
}

/// Rows that are put together from cells in reading order, within the limits.
#[derive(Default)]
struct Grid {
    rows: Vec<Record>,
    width: usize,
    bytes: usize,
}

impl Grid {
    fn set(&mut self, line: usize, column: usize, text: &str) -> Result<()> {
        if self.rows.last().is_none_or(|row| row.line < line) {
            self.rows.push(Record { line, last_line: line, ..Record::default() });
        }
        self.width = self.width.max(column + 1);
        self.bytes += text.len();
        check_size(self.bytes)?;
        if self.width > MAX_COLUMNS || self.rows.len() * self.width > MAX_CELLS {
            refuse!(at Place::Line(line), "the sheet passes the limit of {MAX_CELLS} cells"; "use a sample");
        }
        let Some(row) = self.rows.last_mut().filter(|row| row.line == line && row.cells.len() <= column) else {
            return Err(unreadable("its cells are out of order"));
        };
        (row.cells.len()..column).for_each(|_| row.push(""));
        row.push(text);
        Ok(())
    }

    /// The rows that hold anything, all of one width.
    fn finish(mut self) -> Vec<Record> {
        self.rows.retain(|row| row.cells.bytes() > 0);
        for row in &mut self.rows {
            (row.cells.len()..self.width).for_each(|_| row.push(""));
        }
        self.rows
    }
}

impl Records for std::vec::IntoIter<Record> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        Ok(self.next().map(|row| *record = row).is_some())
    }
}
