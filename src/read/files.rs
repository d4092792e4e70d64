//! Reads a file of cases, whatever its format and its target.

use std::io::Read;
use std::path::Path;

use super::findings::Findings;
use super::format::json::Objects;
use super::format::{Input, Shape};
use super::nested::{NamedPaths, read_nested};
use super::queries::read_test_cases;
use super::source::Source;
use super::table::read_table;
use super::{LabelKind, ReadOptions};
use crate::cases::{Cases, Column, Labels, Values};
use crate::{Message, Result};

/// Cases, and what was decided in reading them.
#[derive(Clone, Debug)]
pub struct Reading<Note = String> {
    /// The cases that have a label.
    pub cases: Cases,
    /// What the user should be told. Each note names the file and is safe on a terminal.
    pub notes: Vec<Note>,
}

impl Reading<Message> {
    fn in_words(self) -> Reading {
        Reading { cases: self.cases, notes: self.notes.iter().map(Message::to_string).collect() }
    }
}

/// How a file would be read. Everything here is safe on a terminal.
#[derive(Clone, Debug)]
pub struct DryRun {
    /// The format, and a line for each column, as far as the file could be read.
    pub description: String,
    /// What would be decided for the user.
    pub notes: Vec<Message>,
    /// Everything that stops the file from being used.
    pub problems: Vec<Message>,
}

/// Reads cases from CSV or a dialect of it, a workbook, Parquet, ARFF, JSON or JSON Lines. The path `-` is standard
/// input.
pub fn read_cases(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Reading> {
    read_file(path.as_ref(), options).map(Reading::in_words)
}

/// [`read_cases`] with [`LabelKind::Classes`].
pub fn read_classified_cases(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Reading> {
    read_cases(path, &ReadOptions { labels: LabelKind::Classes, ..options.clone() })
}

/// Like [`read_cases`], for any bytes. They are read as a file of this `name` would be.
pub fn read_cases_from(bytes: impl Read + Send, name: &str, options: &ReadOptions) -> Result<Reading> {
    reading(Source::new(bytes, name), |source, findings| read(source, options, findings, None)).map(Reading::in_words)
}

/// The same for nested cases in JSON. The class is the last key of the first case, unless the options name a target.
pub fn read_nested_cases_from(bytes: impl Read + Send, name: &str, options: &ReadOptions) -> Result<Reading> {
    let reading = reading(Source::new(bytes, name), |source, findings| {
        read_nested(Objects::open(source, &options.dialect)?, options, NamedPaths::Required, findings).map(Some)
    });
    reading.map(Reading::in_words)
}

/// [`read_cases`] for a front end that spells the notes itself.
pub fn read_file(path: &Path, options: &ReadOptions) -> Result<Reading<Message>> {
    reading(Source::open(path)?, |source, findings| read(source, options, findings, None))
}

/// Reads further cases, with the shape, target and types of the first, which were read with `options`.
pub fn read_more(path: &Path, first: &Cases, options: &ReadOptions) -> Result<Reading<Message>> {
    let mut options = ReadOptions { target: Some(first.target.name.clone()), ..options.clone() };
    options.dialect.encoding = options.dialect.encoding.or_else(|| first.attributes.conventions.encoding.clone());
    reading(Source::open(path)?, |source, findings| {
        let shape = match first.attributes.is_nested() {
            true => Shape::Nested(Objects::open(source, &options.dialect)?),
            false => Input::open(source, &options.dialect)?.nested_or_table(&options.numeric)?,
        };
        match shape {
            Shape::Nested(objects) => read_nested(objects, &options, NamedPaths::Like(first), findings).map(Some),
            Shape::Table(input) => read_test_cases(input, first, &options, findings).map(Some),
        }
    })
}

/// Reads a file of cases only to say how. It fails only if the file cannot be read at all.
pub fn dry_run(path: &Path, options: &ReadOptions) -> Result<DryRun> {
    let source = Source::open(path)?;
    let mut findings = Findings::about(&source.name);
    let mut description = Vec::new();
    let cases = read(source, options, &mut findings, Some(&mut description));
    let cases = findings.absorb(cases)?.flatten();
    description.extend(cases.iter().filter(|cases| cases.attributes.is_nested()).map(Cases::describe));
    if let Some(Column { name, values: Values::Numbers(labels), .. }) = cases.map(|cases| cases.target) {
        findings.absorb(Labels::new(&name, &labels))?;
    }
    Ok(DryRun { description: description.join("\n"), notes: findings.notes, problems: findings.problems })
}

fn read(
    source: Source,
    options: &ReadOptions,
    findings: &mut Findings,
    description: Option<&mut Vec<String>>,
) -> Result<Option<Cases>> {
    let input = Input::open(source, &options.dialect)?;
    input.check_sheet(&options.dialect)?;
    match input.nested_or_table(&options.numeric)? {
        Shape::Nested(objects) => read_nested(objects, options, NamedPaths::Required, findings).map(Some),
        Shape::Table(input) => read_table(input, options, findings, description),
    }
}

/// Runs a reader, which gives no cases only if it has found a problem.
fn reading<'a>(
    source: Source<'a>,
    read: impl FnOnce(Source<'a>, &mut Findings) -> Result<Option<Cases>>,
) -> Result<Reading<Message>> {
    let mut findings = Findings::about(&source.name);
    let cases = read(source, &mut findings);
    let cases = findings.conclude(cases)?.expect("there are cases unless there is a problem");
    Ok(Reading { cases, notes: findings.notes })
}
