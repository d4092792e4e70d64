//! Streams a file of queries, read with a model's types.

mod table;

use std::io::Read;
use std::path::Path;

use table::TableQueries;
pub(crate) use table::read_test_cases;

use super::findings::Findings;
use super::nested::NestedQueries;
use super::sheet::Source;
use super::{ClassifiedCases, Column, Problems, QueryOptions, Table};
use crate::Result;

const BATCH_ROWS: usize = 4096;
/// The queries of one batch share a classifier's search, so it wants many at once.
const CLASSIFIED_BATCH_ROWS: usize = 1 << 17;
pub(super) const BATCH_BYTES: usize = 16 << 20;

/// Some queries, in the file's order.
#[derive(Clone, Debug)]
pub struct Queries<P = Table> {
    /// What is asked about. A table has the model's attributes, in its order and spelling.
    pub attributes: P,
    /// What names each query: the `id` column, or else `line`, its line in the file.
    pub ids: Column,
    /// The text of the `keep` columns.
    pub kept: Vec<Column>,
}

impl<P> Queries<P> {
    fn map<T>(self, shape: fn(P) -> T) -> Queries<T> {
        Queries { attributes: shape(self.attributes), ids: self.ids, kept: self.kept }
    }
}

type ReadBatch<P> = Box<dyn FnMut(&mut Findings) -> Result<Option<Queries<P>>> + Send>;

/// Gives a file of queries in batches, none of them empty, so that it may be of any size. It ends after an error.
pub struct QueryReader<P = Table> {
    /// `None` once the file has ended.
    read_batch: Option<ReadBatch<P>>,
    findings: Findings,
    passed_names: (Option<String>, Vec<String>),
}

impl QueryReader {
    /// Reads the header, and finds the model's `attributes` in it. The path `-` is standard input.
    pub fn open(path: impl AsRef<Path>, attributes: &Table, options: &QueryOptions) -> Result<QueryReader> {
        QueryReader::of_table(Source::open(path.as_ref())?, attributes, options, BATCH_ROWS, |table| table)
    }

    /// Like [`QueryReader::open`], from any bytes. Messages call them `name`.
    pub fn new(
        bytes: impl Read + Send + 'static,
        name: &str,
        attributes: &Table,
        options: &QueryOptions,
    ) -> Result<QueryReader> {
        QueryReader::of_table(Source::new(bytes, name), attributes, options, BATCH_ROWS, |table| table)
    }
}

impl QueryReader<Problems> {
    /// Opens queries in the shape of a classifier's cases: a table, or JSON Lines if those are nested.
    pub fn open_like(path: impl AsRef<Path>, cases: &ClassifiedCases, options: &QueryOptions) -> Result<Self> {
        Self::like(Source::open(path.as_ref())?, cases, options)
    }

    /// Like [`QueryReader::open_like`], from any bytes. Messages call them `name`.
    pub fn new_like(
        bytes: impl Read + Send + 'static,
        name: &str,
        cases: &ClassifiedCases,
        options: &QueryOptions,
    ) -> Result<Self> {
        Self::like(Source::new(bytes, name), cases, options)
    }

    fn like(source: Source<'static>, cases: &ClassifiedCases, options: &QueryOptions) -> Result<Self> {
        match &cases.problems {
            Problems::Table(table) => Self::of_table(source, table, options, CLASSIFIED_BATCH_ROWS, Problems::Table),
            Problems::Nested(nested) => {
                let mut findings = Findings::about(&source.name);
                let mut file = findings.conclude(NestedQueries::open(source, nested, &cases.target.name, options))?;
                let read: ReadBatch<_> =
                    Box::new(move |findings| Ok(file.read_batch(findings)?.map(|batch| batch.map(Problems::Nested))));
                let passed_names = (options.id.clone(), options.keep.clone());
                Ok(QueryReader { read_batch: Some(read), findings, passed_names })
            }
        }
    }
}

impl<P: 'static> QueryReader<P> {
    fn of_table(
        source: Source<'static>,
        model: &Table,
        options: &QueryOptions,
        most_rows: usize,
        shape: fn(Table) -> P,
    ) -> Result<Self> {
        let mut findings = Findings::about(&source.name);
        let file = TableQueries::open(source, model, None, options, &mut findings);
        let mut file = findings.conclude(file)?;
        let passed_names = file.passed_names();
        let read: ReadBatch<P> =
            Box::new(move |findings| Ok(file.read_batch(most_rows, findings)?.map(|batch| batch.map(shape))));
        Ok(QueryReader { read_batch: Some(read), findings, passed_names })
    }

    /// The names that [`Queries::ids`], if a column gives them, and [`Queries::kept`] will have.
    pub(crate) fn passed_names(&self) -> (Option<String>, Vec<String>) {
        self.passed_names.clone()
    }

    /// What the user should be told since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.findings.notes)
    }
}

impl<P> Iterator for QueryReader<P> {
    type Item = Result<Queries<P>>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.read_batch.as_mut()?(&mut self.findings);
        let batch = self.findings.conclude(batch).transpose();
        if !matches!(batch, Some(Ok(_))) {
            self.read_batch = None;
        }
        batch
    }
}
