//! The rows that `predict` and `retrieve` write.

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Map, Value};

use crate::cases::Queries;
use crate::output::{OutputFile, spreadsheet_text, write_record};
use crate::{Error, Result};

/// Answers as CSV or JSON Lines, each after the query's `--id` and `--keep` columns.
pub struct Rows<'a> {
    path: PathBuf,
    names: Vec<String>,
    has_id: bool,
    sink: Sink<'a>,
}

enum Sink<'a> {
    Csv(Box<csv::Writer<&'a mut OutputFile>>),
    Json(&'a mut OutputFile),
}

impl<'a> Rows<'a> {
    pub fn new(
        output: &'a mut OutputFile,
        json: bool,
        (id, kept): (Option<String>, Vec<String>),
        own: &[&str],
    ) -> Result<Rows<'a>> {
        let id = id.filter(|id| !kept.contains(id));
        let has_id = id.is_some();
        let mut names = Vec::new();
        for mut name in id.into_iter().chain(kept) {
            // The answer's columns keep their fixed names.
            while own.contains(&name.as_str()) || names.contains(&name) {
                name.insert_str(0, "query_");
            }
            names.push(name);
        }
        names.extend(own.iter().map(|&name| name.to_owned()));
        Ok(Rows { has_id, ..Rows::named(output, json, names)? })
    }

    /// Rows with just these columns.
    pub fn named(output: &'a mut OutputFile, json: bool, names: Vec<String>) -> Result<Rows<'a>> {
        let path = output.path().to_owned();
        let sink = if json { Sink::Json(output) } else { Sink::Csv(Box::new(csv::Writer::from_writer(output))) };
        let mut rows = Rows { path, names: names.clone(), has_id: false, sink };
        if !json {
            rows.write_cells(names.into_iter().map(Value::from))?;
        }
        Ok(rows)
    }

    /// Writes the answer to one of some queries.
    pub fn write(&mut self, queries: &Queries, row: usize, answer: impl IntoIterator<Item = Value>) -> Result<()> {
        let passed = self.has_id.then_some(&queries.ids).into_iter().chain(&queries.kept);
        self.write_cells(passed.map(|column| column.text(row).into()).chain(answer))
    }

    pub fn write_cells(&mut self, cells: impl Iterator<Item = Value>) -> Result<()> {
        let written = match &mut self.sink {
            Sink::Json(out) => {
                writeln!(out, "{}", Value::Object(self.names.iter().cloned().zip(cells).collect::<Map<_, _>>()))
            }
            Sink::Csv(out) => {
                let text = |cell: Value| match cell {
                    Value::Null => String::new(),
                    Value::String(text) => spreadsheet_text(&text).into_owned(),
                    Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
                    other => other.to_string(),
                };
                write_record(out, cells.map(text))
            }
        };
        written.map_err(Error::io(&self.path))
    }

    pub fn flush(&mut self) -> Result<()> {
        match &mut self.sink {
            Sink::Csv(out) => out.flush().map_err(Error::io(&self.path)),
            Sink::Json(out) => out.flush().map_err(Error::io(&self.path)),
        }
    }
}
