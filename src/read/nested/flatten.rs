//! Turns JSON objects into values at paths.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::cases::{Column, NestedBuilder, Symbols, Values};
use crate::error::{Result, refuse};
use crate::limits::{MAX_ATTRIBUTES, MAX_CELLS, MAX_NESTING, MAX_PATH_BYTES};
use crate::message::Place;
use crate::output::quoted;
use crate::read::Dialect;
use crate::read::cell::Missing;
use crate::read::format::json::number_text;

/// The key that gives an object's sort, which becomes the value of the path that leads to the object.
const SORT: &str = "_sort";

/// Gathers one case for each object that it is given.
#[derive(Default)]
pub struct Flattener {
    pub builder: NestedBuilder,
    pub missing: Missing,
    symbolic: HashSet<String>,
    pub ignored: HashSet<String>,
    /// Those of `symbolic` and `ignored` that occurred.
    pub met: HashSet<String>,
    path: String,
    values: usize,
}

impl Flattener {
    pub fn new(missing: &[String], symbolic: HashSet<String>) -> Flattener {
        Flattener { missing: Missing::new(missing, &[]), symbolic, ..Flattener::default() }
    }

    pub fn add(&mut self, object: &Map<String, Value>) -> Result<()> {
        self.object(object, 1)?;
        self.builder.rows += 1;
        Ok(())
    }

    fn object(&mut self, object: &Map<String, Value>, depth: usize) -> Result<()> {
        let parent = self.path.len();
        for (key, value) in object {
            if key != SORT || parent == 0 {
                self.path.push_str(if parent == 0 { "" } else { "." });
                // Quotes keep the key "a.b" apart from the key "b" inside "a".
                match key.is_empty() || key.contains(['.', '"']) {
                    true => self.path.push_str(&Value::from(key.as_str()).to_string()),
                    false => self.path.push_str(key),
                }
            }
            if self.path.len() > MAX_PATH_BYTES {
                refuse!("the path {} is longer than the limit of {MAX_PATH_BYTES} bytes", quoted(&self.path));
            }
            let is_ignored = self.ignored.contains(&self.path);
            if (is_ignored || self.symbolic.contains(&self.path)) && !self.met.contains(&self.path) {
                self.met.insert(self.path.clone());
            }
            if !is_ignored {
                self.value(value, depth)?;
            }
            self.path.truncate(parent);
        }
        Ok(())
    }

    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        let case = self.builder.rows as u32;
        let missing = self.missing.in_column(&self.path);
        match value {
            Value::Object(_) | Value::Array(_) if depth == MAX_NESTING => {
                refuse!("{} is nested deeper than the limit of {MAX_NESTING} levels", quoted(&self.path))
            }
            Value::Object(object) => return self.object(object, depth + 1),
            Value::Array(members) => return members.iter().try_for_each(|member| self.value(member, depth + 1)),
            Value::Null => {}
            Value::String(word) if word.is_empty() || missing.was_given(word) => {}
            Value::String(word) => self.builder.symbol(case, &self.path, Some(word)),
            Value::Bool(truth) => self.builder.symbol(case, &self.path, Some(&truth.to_string())),
            Value::Number(number) => match number.as_f64().filter(|&float| !missing.has_number(float)) {
                Some(_) if self.symbolic.contains(&self.path) => {
                    self.builder.symbol(case, &self.path, Some(&number_text(number)));
                }
                Some(float) => self.builder.number(case, &self.path, float),
                None => {}
            },
        }
        self.values += 1;
        if self.builder.paths() > MAX_ATTRIBUTES {
            refuse!("{} makes more paths than the limit of {MAX_ATTRIBUTES}", quoted(&self.path); [ignore] " a branch");
        } else if self.values > MAX_CELLS {
            refuse!("there are more values than the limit of {MAX_CELLS}"; "use a sample");
        }
        Ok(())
    }
}

/// What names each object: its text at the `key`, or else its line.
pub fn ids(key: Option<&String>, names: Symbols, lines: &[usize]) -> Column {
    key.map_or_else(|| Column::of_lines(lines), |key| Column::new(key, Values::Symbols(names)))
}

pub fn refuse_options_of_tables(dialect: &Dialect, numeric: &[String]) -> Result<()> {
    let of_tables = [
        ("separator", dialect.separator.is_some()),
        ("header", dialect.header.is_some()),
        ("decimal", dialect.decimal.is_some()),
        ("date_order", dialect.date_order.is_some()),
        ("sheet", dialect.sheet.is_some()),
        ("numeric", !numeric.is_empty()),
    ];
    if let Some((setting, _)) = of_tables.into_iter().find(|(_, is_given)| *is_given) {
        refuse!(at Place::setting(setting), "this is for tables, not for nested cases"; "leave it out");
    }
    Ok(())
}
