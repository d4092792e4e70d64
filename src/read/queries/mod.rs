//! Streams a file of queries, read with a model's types.

mod table;

use std::io::Read;
use std::path::Path;

use table::TableQueries;
pub use table::read_test_cases;

use super::QueryOptions;
use super::findings::Findings;
use super::format::json::Objects;
use super::format::{Input, Shape};
use super::nested::NestedQueries;
use super::source::Source;
use crate::cases::{Cases, Queries, Table};
use crate::message::message;
use crate::output::quoted;
use crate::{Message, Result};

enum OpenFile {
    Table(Box<TableQueries>),
    Nested(Box<NestedQueries>),
    Ended,
}

/// Gives a file of queries in batches, none of them empty, so that it may be of any size. It ends after an error.
///
/// A batch from a pipe ends when the pipe pauses.
pub struct QueryReader {
    file: OpenFile,
    findings: Findings,
    passed_names: (Option<String>, Vec<String>),
}

impl QueryReader {
    /// Opens queries in the shape of a model's `attributes`: JSON Lines or, unless those are nested, a table. The path `-`
    /// is standard input.
    pub fn open(path: impl AsRef<Path>, attributes: &Table, options: &QueryOptions) -> Result<QueryReader> {
        QueryReader::of(Source::open(path.as_ref())?, attributes, None, options)
    }

    /// Like [`QueryReader::open`], from any bytes. Messages call them `name`.
    pub fn new(
        bytes: impl Read + Send + 'static,
        name: &str,
        attributes: &Table,
        options: &QueryOptions,
    ) -> Result<Self> {
        QueryReader::of(Source::new(bytes, name), attributes, None, options)
    }

    /// Like [`QueryReader::open`], and a nested query may have the key of the cases' target without a note.
    pub fn open_like(path: impl AsRef<Path>, cases: &Cases, options: &QueryOptions) -> Result<QueryReader> {
        QueryReader::of(Source::open(path.as_ref())?, &cases.attributes, Some(&cases.target.name), options)
    }

    /// Like [`QueryReader::open_like`], from any bytes. Messages call them `name`.
    pub fn new_like(
        bytes: impl Read + Send + 'static,
        name: &str,
        cases: &Cases,
        options: &QueryOptions,
    ) -> Result<Self> {
        QueryReader::of(Source::new(bytes, name), &cases.attributes, Some(&cases.target.name), options)
    }

    fn of(source: Source<'static>, model: &Table, target: Option<&str>, options: &QueryOptions) -> Result<QueryReader> {
        let mut findings = Findings::about(&source.name);
        let mut options = options.clone();
        if let (None, Some(encoding)) = (&options.dialect.encoding, &model.conventions.encoding) {
            findings.note(message!(
                "any text is read as {}, as the cases were", quoted(encoding); [encoding = "utf-8"] " overrules"
            ));
            options.dialect.encoding = Some(encoding.clone());
        }
        let open = || {
            let shape = if model.is_nested() {
                Shape::Nested(Objects::open(source.streamed(), &options.dialect)?)
            } else {
                let input = Input::open(source.streamed(), &options.dialect)?;
                input.check_sheet(&options.dialect)?;
                input.nested_or_table(&options.numeric)?
            };
            match shape {
                Shape::Nested(objects) => {
                    let file = NestedQueries::open(objects, model, target, &options)?;
                    Ok(((options.id.clone(), options.keep.clone()), OpenFile::Nested(file.into())))
                }
                Shape::Table(input) => {
                    let file = TableQueries::open(input, model, None, &options, &mut findings)?;
                    Ok((file.passed_names(), OpenFile::Table(file.into())))
                }
            }
        };
        let opened = open();
        let (passed_names, file) = findings.conclude(opened)?;
        Ok(QueryReader { file, findings, passed_names })
    }

    /// The names that [`Queries::ids`], if a column gives them, and [`Queries::kept`] will have.
    pub(crate) fn passed_names(&self) -> (Option<String>, Vec<String>) {
        self.passed_names.clone()
    }

    /// What the user should be told since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        self.take_messages().iter().map(Message::to_string).collect()
    }

    pub(crate) fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.findings.notes)
    }
}

impl Iterator for QueryReader {
    type Item = Result<Queries>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = match &mut self.file {
            OpenFile::Table(file) => file.read_batch(&mut self.findings),
            OpenFile::Nested(file) => file.read_batch(&mut self.findings),
            OpenFile::Ended => return None,
        };
        let batch = self.findings.conclude(batch).transpose();
        if !matches!(batch, Some(Ok(_))) {
            self.file = OpenFile::Ended;
        }
        batch
    }
}

impl std::fmt::Debug for QueryReader {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("QueryReader").field("file", &self.findings.file).finish_non_exhaustive()
    }
}
