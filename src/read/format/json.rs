//! JSON objects: one on each line, or all in one array.

use std::borrow::Cow;

use indexmap::IndexSet;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::error::{Result, refuse};
use crate::limits::{MAX_CASES, MAX_CELLS, MAX_COLUMNS, MAX_LINE_BYTES};
use crate::message::Place;
use crate::output::{quoted, terminal_text};
use crate::read::cell::number;
use crate::read::cells::{Declared, Head, Record, Records};
use crate::read::lines::{Line, Lines, decoded, utf8};
use crate::read::source::{Source, read_whole};
use crate::read::{Decimal, Dialect};

const FORMS: &str = "give one array of objects, or JSON Lines with one on each line";

pub type Object = Map<String, Value>;

/// The objects of a file. Each member of an array counts as a line.
pub struct Objects<'a> {
    lines: Lines<'a>,
    pub line: Line,
    is_array: bool,
}

impl<'a> Objects<'a> {
    pub fn open(source: Source<'a>, dialect: &Dialect) -> Result<Objects<'a>> {
        let mut source = source.unpacked()?;
        let is_array = source.start()?.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'[');
        let lines = if is_array { Lines::of(members(source, dialect)?) } else { Lines::new(source, dialect)? };
        Ok(Objects { lines, line: Line::default(), is_array })
    }

    pub fn next(&mut self) -> Result<Option<Object>> {
        while self.lines.read(&mut self.line)? {
            if !self.line.text.trim().is_empty() {
                return object(&self.line).map(Some);
            }
        }
        Ok(None)
    }

    pub fn is_ready(&mut self) -> Result<bool> {
        self.lines.is_ready()
    }

    /// Whether this is an array with no object or list inside its objects.
    pub fn is_table(&mut self) -> Result<bool> {
        let is_flat = |line| object(line).is_ok_and(|object| !object.values().any(is_nested));
        Ok(self.is_array && self.lines.all()?.iter().all(is_flat))
    }

    /// A table with a column for each key.
    pub fn into_table(mut self, dialect: &Dialect) -> Result<(Head, Box<dyn Records + 'a>)> {
        let mut keys = IndexSet::new();
        for line in self.lines.all()?.iter().filter(|line| !line.text.trim().is_empty()) {
            for (key, value) in object(line)? {
                if is_nested(&value) {
                    refuse!(
                        at Place::Line(line.number),
                        "{} is nested, so the cases have no columns", quoted(&key);
                        "leave out " [numeric]
                    );
                }
                keys.extend((keys.len() <= MAX_COLUMNS).then_some(key));
            }
        }
        let head = Head::new("JSON".into(), keys.iter().map(|key| (key.clone(), Declared::Nothing)));
        Ok((head, Box::new(FlatObjects { objects: self, keys, decimal: dialect.decimal })))
    }
}

struct FlatObjects<'a> {
    objects: Objects<'a>,
    keys: IndexSet<String>,
    decimal: Option<Decimal>,
}

impl Records for FlatObjects<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Some(object) = self.objects.next()? else { return Ok(false) };
        record.start(self.objects.line.number);
        for key in &self.keys {
            match object.get(key) {
                Some(Value::Number(value)) => record.push(&number::text(number_text(value), self.decimal)),
                _ => record.push(&text(&object, key)?.unwrap_or_default()),
            }
        }
        Ok(true)
    }
}

fn is_nested(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn members(source: Source, dialect: &Dialect) -> Result<Vec<Line>> {
    let text = utf8(read_whole(decoded(source.bytes, dialect.encoding.as_deref())?, &source.name)?, 1)?;
    if text.matches(',').count() > MAX_CELLS {
        refuse!("there are more values than the limit of {MAX_CELLS}"; "use a sample");
    }
    let text = standard(&text);
    let members: Vec<&RawValue> =
        serde_json::from_str(&text).or_else(|error| refuse!("{}", terminal_text(&error.to_string()); "{FORMS}"))?;
    if members.len() > MAX_CASES || members.iter().any(|member| member.get().len() > MAX_LINE_BYTES) {
        refuse!("this array is past the limit of {MAX_CASES} objects, or {MAX_LINE_BYTES} bytes in one"; "use a sample");
    }
    let lines = members.into_iter().zip(1..).map(|(member, number)| Line { number, text: member.get().to_owned() });
    Ok(lines.filter(|line| !dialect.skip.contains(&line.number)).collect())
}

fn object(line: &Line) -> Result<Object> {
    let flaw = match serde_json::from_str(&standard(&line.text)) {
        Ok(Value::Object(object)) => return Ok(object),
        Ok(_) => "this is not an object".to_owned(),
        Err(error) => error.to_string().replace(" at line 1 column ", " at column "),
    };
    refuse!(at Place::Line(line.number), "{}", terminal_text(&flaw); "{FORMS}")
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. One becomes missing, and the other a number out of range.
fn standard(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let (mut standard, mut in_string) = (String::new(), false);
    for part in text.split_inclusive('"') {
        standard += &if in_string { part.into() } else { part.replace("NaN", "null").replace("Infinity", "1e999") };
        let backslashes = part.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        in_string ^= backslashes % 2 == 0;
    }
    standard.into()
}

/// The one word or number at a top-level key.
pub fn text(object: &Object, key: &str) -> Result<Option<String>> {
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
