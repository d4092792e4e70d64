//! Reads a file of cases, whatever its format and its target.

use std::io::Read;
use std::path::Path;

use super::findings::Findings;
use super::nested::{NamedPaths, is_nested_file, read_nested_source};
use super::queries::read_test_cases;
use super::sheet::Source;
use super::{Cases, Column, LabelKind, Labels, ReadOptions, Values, separated};
use crate::Message;
use crate::error::Result;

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

/// Reads cases from CSV, its dialects or ARFF, or nested ones from a `.jsonl` file. The path `-` is standard input.
pub fn read_cases(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Reading> {
    read_file(path.as_ref(), options).map(Reading::in_words)
}

/// [`read_cases`] with [`LabelKind::Classes`].
pub fn read_classified_cases(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Reading> {
    read_cases(path, &ReadOptions { labels: LabelKind::Classes, ..options.clone() })
}

/// Like [`read_cases`], for a table in any bytes. Messages call them `name`.
pub fn read_cases_from(bytes: impl Read + Send, name: &str, options: &ReadOptions) -> Result<Reading> {
    read_table(Source::new(bytes, name), options).map(Reading::in_words)
}

/// The same for JSON Lines. The class is the last key of the first case, unless the options name a target.
pub fn read_nested_cases_from(bytes: impl Read + Send, name: &str, options: &ReadOptions) -> Result<Reading> {
    read_nested(Source::new(bytes, name), options, NamedPaths::Required).map(Reading::in_words)
}

/// [`read_cases`] for a front end that spells the notes itself.
pub fn read_file(path: &Path, options: &ReadOptions) -> Result<Reading<Message>> {
    if is_nested_file(path) {
        return read_nested(Source::open(path)?, options, NamedPaths::Required);
    }
    read_table(Source::open(path)?, options)
}

/// Reads further cases, with the shape, target and types of the first, which were read with `options`.
pub fn read_more(path: &Path, first: &Cases, options: &ReadOptions) -> Result<Reading<Message>> {
    let options = ReadOptions { target: Some(first.target.name.clone()), ..options.clone() };
    if first.attributes.is_nested() || is_nested_file(path) {
        return read_nested(Source::open(path)?, &options, NamedPaths::Like(first));
    }
    with_findings(Source::open(path)?, |source, findings| read_test_cases(source, first, options, findings).map(Some))
}

/// Reads a file of cases only to say how. It fails only if the file cannot be read at all.
pub fn dry_run(path: &Path, options: &ReadOptions) -> Result<DryRun> {
    if is_nested_file(path) {
        let Reading { cases, notes } = read_file(path, options)?;
        return Ok(DryRun { description: cases.describe(), notes, problems: Vec::new() });
    }
    let source = Source::open(path)?;
    let mut findings = Findings::about(&source.name);
    let mut description = Vec::new();
    let cases = separated::read(source, options, &mut findings, Some(&mut description));
    let target = findings.absorb(cases)?.flatten().map(|cases| cases.target);
    if let Some(Column { name, values: Values::Numbers(labels), .. }) = target {
        findings.absorb(Labels::new(&name, &labels))?;
    }
    Ok(DryRun { description: description.join("\n"), notes: findings.notes, problems: findings.problems })
}

fn read_table(source: Source, options: &ReadOptions) -> Result<Reading<Message>> {
    with_findings(source, |source, findings| separated::read(source, options, findings, None))
}

fn read_nested(source: Source, options: &ReadOptions, paths: NamedPaths) -> Result<Reading<Message>> {
    with_findings(source, |source, findings| read_nested_source(source, options, paths, findings).map(Some))
}

/// Runs a reader, which gives no cases only if it has found a problem.
fn with_findings<'a>(
    source: Source<'a>,
    read: impl FnOnce(Source<'a>, &mut Findings) -> Result<Option<Cases>>,
) -> Result<Reading<Message>> {
    let mut findings = Findings::about(&source.name);
    let cases = read(source, &mut findings);
    let cases = findings.conclude(cases)?.expect("there are cases unless there is a problem");
    Ok(Reading { cases, notes: findings.notes })
}
