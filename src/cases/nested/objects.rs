//! JSON Lines: one object on each line.

use serde_json::{Map, Value};

use crate::cases::sheet::{Line, Lines, Source};
use crate::cases::{Column, Dialect, Symbols, Values};
use crate::error::{Result, refuse};
use crate::message::Place;
use crate::output::{quoted, terminal_text};

/// The one word or number at a top-level key.
pub fn text(object: &Map<String, Value>, key: &str) -> Result<Option<String>> {
    Ok(match object.get(key) {
        None | Some(Value::Null) => None,
        Some(Value::String(word)) => Some(word.clone()),
        Some(Value::Number(number)) => Some(number_text(number)),
        Some(Value::Bool(truth)) => Some(truth.to_string()),
        Some(_) => refuse!("{} must be one word or number, not an object or a list", quoted(key)),
    })
}

/// Spells 2 and 2.0 alike, and keeps every digit of a long whole number.
pub fn number_text(number: &serde_json::Number) -> String {
    number.as_f64().filter(|_| number.is_f64()).map_or_else(|| number.to_string(), |float| float.to_string())
}

/// The objects of a file.
pub struct Objects<'a> {
    lines: Lines<'a>,
    pub line: Line,
    pub bytes: usize,
}

impl<'a> Objects<'a> {
    pub fn open(source: Source<'a>, dialect: &Dialect) -> Result<Objects<'a>> {
        let of_tables = [
            ("separator", dialect.separator.is_some()),
            ("header", dialect.header.is_some()),
            ("decimal", dialect.decimal.is_some()),
            ("date_order", dialect.date_order.is_some()),
        ];
        if let Some((setting, _)) = of_tables.into_iter().find(|(_, is_given)| *is_given) {
            refuse!(at Place::setting(setting), "this is for tables, not for JSON Lines"; "leave it out");
        }
        Ok(Objects { lines: Lines::new(source, dialect)?, line: Line::default(), bytes: 0 })
    }

    pub fn next(&mut self) -> Result<Option<Map<String, Value>>> {
        while self.lines.read(&mut self.line)? {
            let Line { number, text } = &self.line;
            self.bytes += text.len() + 1;
            let flaw = match serde_json::from_str(text) {
                _ if text.trim().is_empty() => continue,
                Ok(Value::Object(object)) => return Ok(Some(object)),
                Ok(_) => "this is not an object".to_owned(),
                Err(error) => error.to_string().replace(" at line 1 column ", " at column "),
            };
            refuse!(
                at Place::Line(*number), "{}", terminal_text(&flaw);
                "nested cases are JSON Lines, one whole {{…}} on each line"
            );
        }
        Ok(None)
    }
}

/// What names each object: its text at the `key`, or else its line.
pub fn ids(key: Option<&String>, names: Symbols, lines: &[usize]) -> Column {
    key.map_or_else(|| Column::of_lines(lines), |key| Column::new(key, Values::Symbols(names)))
}
