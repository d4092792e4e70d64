//! Turns JSON objects into values at paths.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::NestedBuilder;
use super::objects::number_text;
use crate::cases::cell::Missing;
use crate::error::{Result, refuse};
use crate::limits::{MAX_ATTRIBUTES, MAX_CELLS, MAX_NESTING, MAX_PATH_BYTES};
use crate::output::quoted;

/// The key that gives an object's sort, which becomes the value of the path that leads to the object.
const SORT: &str = "_sort";

/// Gathers one case for each object that it is given.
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
        let (builder, missing) = (NestedBuilder::default(), Missing::new(missing, &[]));
        Flattener {
            builder,
            missing,
            symbolic,
            ignored: HashSet::new(),
            met: HashSet::new(),
            path: String::new(),
            values: 0,
        }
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
        match value {
            Value::Object(_) | Value::Array(_) if depth == MAX_NESTING => {
                refuse!("{} is nested deeper than the limit of {MAX_NESTING} levels", quoted(&self.path))
            }
            Value::Object(object) => return self.object(object, depth + 1),
            Value::Array(members) => return members.iter().try_for_each(|member| self.value(member, depth + 1)),
            Value::Null => {}
            Value::String(word) if word.is_empty() || self.missing.was_given(word) => {}
            Value::String(word) => self.builder.symbol(case, &self.path, Some(word)),
            Value::Bool(truth) => self.builder.symbol(case, &self.path, Some(&truth.to_string())),
            Value::Number(number) => match number.as_f64().filter(|&float| !self.missing.has_number(float)) {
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
