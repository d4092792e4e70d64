//! Decides the format of a file, and opens it as records.

mod arff;
pub mod guard;
mod header;
pub mod json;
#[cfg(feature = "parquet")]
mod parquet;
mod separated;
mod separator;
#[cfg(feature = "workbooks")]
mod unpacking;
#[cfg(feature = "workbooks")]
mod workbook;

use std::path::Path;

pub use header::Expected;

use self::json::Objects;
use super::Dialect;
use super::cells::{Head, Records};
use super::findings::Findings;
use super::lines::Lines;
use super::source::{Source, read_whole};
use crate::error::{Result, refuse};
use crate::input::unpacked_name;
use crate::message::Place;

/// A file whose format is known.
pub enum Input<'a> {
    /// Separated values, or ARFF.
    Text(Lines<'a>),
    Json(Objects<'a>),
    Workbook(Vec<u8>),
    Parquet(Vec<u8>),
}

pub enum Shape<'a> {
    Table(Input<'a>),
    Nested(Objects<'a>),
}

fn starts_with_object(text: &[u8]) -> bool {
    text.trim_ascii_start().strip_prefix(b"{").is_some_and(|rest| matches!(rest.trim_ascii_start(), [b'"' | b'}', ..]))
}

impl<'a> Input<'a> {
    /// A format is known by its first bytes, and JSON by the file's name too.
    pub fn open(source: Source<'a>, dialect: &Dialect) -> Result<Input<'a>> {
        let mut source = source.unpacked()?;
        let ending = unpacked_name(Path::new(&source.name)).extension().unwrap_or_default().to_ascii_lowercase();
        let start = source.start()?;
        let has_encoding = dialect.encoding.is_some() || encoding_rs::Encoding::for_bom(start).is_some();
        Ok(if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0") {
            Input::Workbook(read_whole(source.bytes, &source.name)?)
        } else if start.starts_with(b"PAR1\x15") {
            Input::Parquet(read_whole(source.bytes, &source.name)?)
        } else if !has_encoding && start.iter().take(32).any(|&byte| byte == 0) {
            refuse!(
                "this is not a text file, a workbook or Parquet";
                "unpack it or save it as CSV, or name its encoding, such as " [encoding = "utf-16le"]
            )
        } else if starts_with_object(start) || ["jsonl", "ndjson", "json"].iter().any(|&ours| ending == ours) {
            Input::Json(Objects::open(source, dialect)?)
        } else {
            Input::Text(Lines::new(source, dialect)?)
        })
    }

    /// JSON is nested cases unless it is a flat array, or the options name numeric columns.
    pub fn nested_or_table(mut self, numeric: &[String]) -> Result<Shape<'a>> {
        let is_table =
            if let Input::Json(objects) = &mut self { !numeric.is_empty() || objects.is_table()? } else { true };
        Ok(match self {
            Input::Json(objects) if !is_table => Shape::Nested(objects),
            input => Shape::Table(input),
        })
    }

    /// Refuses a sheet for a file that has none.
    pub fn check_sheet(&self, dialect: &Dialect) -> Result<()> {
        if dialect.sheet.is_some() && !matches!(self, Input::Workbook(_)) {
            refuse!(at Place::setting("sheet"), "this is no workbook"; "leave it out");
        }
        Ok(())
    }

    /// Reads the head, and leaves the rows below it.
    pub fn records(
        self,
        dialect: &Dialect,
        expected: &Expected,
        findings: &mut Findings,
    ) -> Result<(Head, Box<dyn Records + 'a>)> {
        match self {
            Input::Text(mut lines) => match arff::starts(lines.sample()?) {
                true => arff::open(lines),
                false => separator::open(lines, dialect, expected, findings),
            },
            Input::Json(objects) => objects.into_table(dialect),
            #[cfg(feature = "workbooks")]
            Input::Workbook(bytes) => guard::guarded(|| workbook::open(&bytes, dialect, expected, findings)),
            #[cfg(feature = "parquet")]
            Input::Parquet(bytes) => guard::guarded(|| parquet::open(bytes, dialect, findings)),
            #[cfg(not(all(feature = "workbooks", feature = "parquet")))]
            _ => refuse!("this build cannot read this format"; "build it with the features `workbooks` and `parquet`"),
        }
    }
}
