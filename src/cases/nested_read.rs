//! Reads nested cases and queries from JSON Lines: one object on each line.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use serde_json::{Map, Value};

use super::cell::Missing;
use super::cell::spelling::Names;
use super::findings::Findings;
use super::nested::{NestedBuilder, NestedTable};
use super::read::keep_labelled;
use super::sheet::{Line, Lines, Source};
use super::{Column, Dialect, QueryOptions, ReadOptions, Symbols, Values};
use crate::error::{Result, refuse};
use crate::limits::{MAX_ATTRIBUTES, MAX_CASES, MAX_CELLS, MAX_NESTING, MAX_PATH_BYTES, MAX_TEXT_BYTES};
use crate::output::{listed, quoted, terminal_text};

/// The key that gives an object's sort, which becomes the value of the path that leads to the object.
const SORT: &str = "_sort";

const BATCH_BYTES: usize = 16 << 20;

/// Nested cases, and what was decided in reading them.
#[derive(Clone, Debug)]
pub struct NestedCases {
    /// The problems.
    pub attributes: NestedTable,
    /// The classes.
    pub target: Column,
    /// What names each case: the `id` key, or else its line.
    pub ids: Column,
    /// What the user should be told.
    pub notes: Vec<String>,
}

impl NestedCases {
    /// A few lines on the class and the paths, safe on a terminal.
    pub fn describe(&self) -> String {
        let columns = self.attributes.paths().iter().map(|path| &path.column);
        super::summary::describe(&self.target, columns)
    }
}

/// Some nested queries, in the file's order.
#[derive(Clone, Debug)]
pub struct NestedQueries {
    /// The problems.
    pub attributes: NestedTable,
    /// What names each query: the `id` key, or else its line.
    pub ids: Column,
    /// The text of the `keep` keys.
    pub kept: Vec<Column>,
}

/// Whether a file's name says that it holds JSON Lines.
pub fn is_nested_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["jsonl", "ndjson", "json"].iter().any(|ours| ending.eq_ignore_ascii_case(ours)))
}

/// Reads nested cases. The class is the last key of the first case, unless the options name a target.
pub fn read_nested_cases(path: &Path, options: &ReadOptions) -> Result<NestedCases> {
    read_cases(Source::open(path)?, options, true)
}

/// Reads further cases with the given class key. Paths that the options name need not occur in them.
pub fn read_more_nested_cases(path: &Path, target: &str, options: &ReadOptions) -> Result<NestedCases> {
    read_cases(Source::open(path)?, &ReadOptions { target: Some(target.to_owned()), ..options.clone() }, false)
}

/// Like [`read_nested_cases`], from any bytes. Messages call them `name`.
pub fn read_nested_cases_from(bytes: impl Read + Send, name: &str, options: &ReadOptions) -> Result<NestedCases> {
    read_cases(Source { name: name.to_owned(), bytes: Box::new(bytes) }, options, true)
}

fn read_cases(source: Source, options: &ReadOptions, checks_paths: bool) -> Result<NestedCases> {
    let mut findings = Findings::about(&source.name);
    let cases = Objects::open(source, &options.dialect)
        .and_then(|objects| read_labelled(objects, options, checks_paths, &mut findings));
    let (attributes, target, ids) = findings.conclude(cases)?;
    Ok(NestedCases { attributes, target, ids, notes: findings.notes })
}

fn read_labelled(
    mut objects: Objects,
    options: &ReadOptions,
    checks_paths: bool,
    findings: &mut Findings,
) -> Result<(NestedTable, Column, Column)> {
    let mut flattener = Flattener::new(&options.missing, options.symbolic.iter().cloned().collect());
    flattener.ignored = options.ignore.iter().cloned().collect();
    let (mut target, mut keys) = (options.target.clone(), Vec::new());
    let (mut lines, mut labels, mut names) = (Vec::new(), Symbols::default(), Symbols::default());
    while let Some(mut object) = objects.next()? {
        if keys.is_empty() {
            keys = object.keys().cloned().collect();
        }
        let Some(key) = target.as_ref().or(keys.last()).cloned() else {
            refuse!("line {} has no key, so it cannot show which key is the class", objects.line.number);
        };
        let mut read = || {
            names.push(options.id.as_ref().map(|id| text(&object, id)).transpose()?.flatten().as_deref());
            let label = text(&object, &key).map_err(|error| error.at("the class, which --target can choose"))?;
            let label = label.filter(|label| !label.is_empty() && !flattener.missing.was_given(label));
            labels.push(label.as_deref());
            object.retain(|own, _| *own != key && Some(own) != options.id.as_ref());
            label.map_or(Ok(()), |_| flattener.add(&object))
        };
        read().map_err(|error| error.at(format!("line {}", objects.line.number)))?;
        target = Some(key);
        lines.push(objects.line.number);
        if lines.len() > MAX_CASES || objects.bytes > MAX_TEXT_BYTES {
            refuse!("this is past the limit of {MAX_CASES} cases or {MAX_TEXT_BYTES} bytes; use a sample");
        }
    }
    let (Some(target), false) = (target, lines.is_empty()) else { refuse!("there are no cases") };
    for (option, key, found) in [("--target", options.target.as_ref(), &labels), ("--id", options.id.as_ref(), &names)]
    {
        if let Some(key) = key.filter(|_| found.names.is_empty()) {
            let hint = Names::new(keys.iter().cloned()).suggest(key, |_| true);
            refuse!("{option}: no case has a value for the top-level key {}; {hint}", quoted(key));
        }
    }
    if let Some(path) = options
        .ignore
        .iter()
        .chain(&options.symbolic)
        .find(|&path| checks_paths && *path != target && !flattener.met.contains(path))
    {
        refuse!("no case has the path {}; write its keys from the top, with dots between them", quoted(path));
    }
    let labelled = keep_labelled(&lines, |row| labels.get(row).is_some(), &target, findings)?;
    let attributes = flattener.builder.finish(&options.missing);
    if attributes.paths().is_empty() {
        refuse!("the cases have no value besides the class {}", quoted(&target));
    }
    if options.target.is_none() && labelled.len() > 20 && labels.names.len() == labelled.len() {
        refuse!("the last key, {}, differs in every case; name the class with --target", quoted(&target));
    }
    let ids = ids(options.id.as_ref(), names, &lines);
    Ok((attributes, symbol_column(&target, labels).select(&labelled), ids.select(&labelled)))
}

/// Streams nested queries in batches, none of them empty. It ends after an error.
pub struct NestedQueryReader {
    objects: Objects<'static>,
    /// Paths that lead only to symbols in the model, so that a number there is one too.
    symbolic: HashSet<String>,
    known: HashSet<String>,
    missing: Vec<String>,
    target: String,
    options: QueryOptions,
    findings: Findings,
    finished: bool,
}

impl NestedQueryReader {
    /// Opens queries for a model with the given cases and class key. The path `-` is standard input.
    pub fn open(path: &Path, model: &NestedTable, target: &str, options: &QueryOptions) -> Result<NestedQueryReader> {
        let source = Source::open(path)?;
        let findings = Findings::about(&source.name);
        let columns = || model.paths().iter().map(|path| &path.column);
        let mut symbolic: HashSet<_> = columns().map(|column| column.name.clone()).collect();
        let known = symbolic.iter().chain(&options.id).chain(&options.keep).cloned().collect();
        for column in columns().filter(|column| matches!(column.values, Values::Numbers(_))) {
            symbolic.remove(&column.name);
        }
        let (objects, missing) =
            (Objects::open(source, &options.dialect)?, [model.missing(), &options.missing].concat());
        let (target, options) = (target.to_owned(), options.clone());
        Ok(NestedQueryReader { objects, symbolic, known, missing, target, options, findings, finished: false })
    }

    /// What the user should be told since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.findings.notes)
    }

    fn read_batch(&mut self) -> Result<Option<NestedQueries>> {
        let QueryOptions { id, keep, .. } = &self.options;
        let mut flattener = Flattener::new(&self.missing, self.symbolic.clone());
        let (mut lines, mut texts) = (Vec::new(), vec![Symbols::default(); keep.len() + 1]);
        self.objects.bytes = 0;
        while self.objects.bytes < BATCH_BYTES {
            let Some(mut object) = self.objects.next()? else { break };
            let mut read = || {
                for (texts, key) in texts.iter_mut().zip(keep.iter().chain(id)) {
                    texts.push(text(&object, key)?.as_deref());
                }
                object.remove(&self.target);
                flattener.add(&object)
            };
            read().map_err(|error| error.at(format!("line {}", self.objects.line.number)))?;
            lines.push(self.objects.line.number);
        }
        let attributes = flattener.builder.finish(&[]);
        let paths = attributes.paths().iter().map(|path| &path.column.name);
        let unseen = listed(paths.filter(|&name| self.known.insert(name.clone())).map(|name| quoted(name)));
        if !unseen.is_empty() {
            self.findings.note(format!("the model does not use these paths: {unseen}"));
        }
        let ids = ids(id.as_ref(), texts.pop().unwrap_or_default(), &lines);
        let kept = keep.iter().zip(texts).map(|(key, texts)| symbol_column(key, texts)).collect();
        Ok((!lines.is_empty()).then_some(NestedQueries { attributes, ids, kept }))
    }
}

impl Iterator for NestedQueryReader {
    type Item = Result<NestedQueries>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = (!self.finished).then(|| self.read_batch())?;
        let batch = self.findings.conclude(batch).transpose();
        self.finished = !matches!(batch, Some(Ok(_)));
        batch
    }
}

fn symbol_column(name: &str, symbols: Symbols) -> Column {
    Column { values: Values::Symbols(symbols), ..Column::symbols(name, []) }
}

fn ids(key: Option<&String>, names: Symbols, lines: &[usize]) -> Column {
    match key {
        Some(key) => symbol_column(key, names),
        None => Column::numbers("line", lines.iter().map(|&line| line as f64).collect()),
    }
}

/// The one word or number at a top-level key.
fn text(object: &Map<String, Value>, key: &str) -> Result<Option<String>> {
    Ok(match object.get(key) {
        None | Some(Value::Null) => None,
        Some(Value::String(word)) => Some(word.clone()),
        Some(Value::Number(number)) => Some(number_text(number)),
        Some(Value::Bool(truth)) => Some(truth.to_string()),
        Some(_) => refuse!("{} must be one word or number, not an object or a list", quoted(key)),
    })
}

/// Spells 2 and 2.0 alike, and keeps every digit of a long whole number.
fn number_text(number: &serde_json::Number) -> String {
    number.as_f64().filter(|_| number.is_f64()).map_or_else(|| number.to_string(), |float| float.to_string())
}

/// The objects of a file.
struct Objects<'a> {
    lines: Lines<'a>,
    line: Line,
    bytes: usize,
}

impl<'a> Objects<'a> {
    fn open(source: Source<'a>, dialect: &Dialect) -> Result<Objects<'a>> {
        Ok(Objects { lines: Lines::new(source.bytes, &source.name, dialect)?, line: Line::default(), bytes: 0 })
    }

    fn next(&mut self) -> Result<Option<Map<String, Value>>> {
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
                "line {number}: {}; nested cases are JSON Lines, one whole {{…}} on each line",
                terminal_text(&flaw)
            );
        }
        Ok(None)
    }
}

/// Turns objects into values at paths.
struct Flattener {
    builder: NestedBuilder,
    missing: Missing,
    symbolic: HashSet<String>,
    ignored: HashSet<String>,
    /// Those of `symbolic` and `ignored` that occurred.
    met: HashSet<String>,
    path: String,
    values: usize,
}

impl Flattener {
    fn new(missing: &[String], symbolic: HashSet<String>) -> Flattener {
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

    fn add(&mut self, object: &Map<String, Value>) -> Result<()> {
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
            refuse!("{} makes more paths than the limit of {MAX_ATTRIBUTES}; --ignore a branch", quoted(&self.path));
        } else if self.values > MAX_CELLS {
            refuse!("there are more values than the limit of {MAX_CELLS}; use a sample");
        }
        Ok(())
    }
}
