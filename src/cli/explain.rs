//! `casebound explain`: the cases and attributes behind each answer.

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, value_parser};
use serde::Serialize;

use super::backend::BackendArgs;
use super::input::{QueryArgs, batches};
use super::regression::{confidence, refuse_confidence};
use crate::cases::{Column, Queries, QueryReader};
use crate::error::refuse;
use crate::input::input_name;
use crate::lid::Classifier;
use crate::model::{Model, Regressor};
use crate::output::OutputFile;
use crate::report::{Document, explain_class, explain_interval};
use crate::{Error, Result};

const EXAMPLES: &str = "Examples:
  casebound explain abalone.model.json queries.csv --row 3
  casebound explain abalone.model.json queries.csv --id tag -o why.html
  casebound explain abalone.model.json queries.csv --json";

/// Show the cases and attributes behind each answer
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct ExplainArgs {
    /// A model that `train` saved
    model: PathBuf,
    /// Only this query, counted from 1 below the header
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    row: Option<u64>,
    /// Write here; a name that ends in .html gives a printable page, and one in .json or .jsonl JSON Lines
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Another level than the model was trained for
    #[arg(long, value_name = "P", value_parser = confidence)]
    confidence: Option<f64>,
    /// Write JSON Lines
    #[arg(long)]
    json: bool,
    /// Write a printable page
    #[arg(long, conflicts_with = "json")]
    html: bool,
    #[command(flatten)]
    queries: QueryArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Text,
    Json,
    Html,
}

/// An explanation with the query that it is about.
#[derive(Serialize)]
struct Explained<'a, T> {
    row: u64,
    id: &'a str,
    #[serde(flatten)]
    explanation: &'a T,
}

impl ExplainArgs {
    pub fn run(&self) -> Result<()> {
        self.backend.open()?;
        let mut output = OutputFile::create(&self.output, &[&self.model, &self.queries.queries])?;
        let model = Model::read(&self.model)?;
        let page = |part: String, output: &mut OutputFile| match self.form() {
            Form::Html => output.write_all(part.as_bytes()).map_err(Error::io(&self.output)),
            _ => Ok(()),
        };
        page(Document::html_start("Explanations"), &mut output)?;
        match &model {
            Model::Regression(regressor) => self.intervals(regressor, &mut output)?,
            Model::Classification(classifier) => self.classes(classifier, &mut output)?,
        }
        page(Document::html_end(), &mut output)?;
        output.commit()
    }

    fn form(&self) -> Form {
        match self.output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            _ if self.json => Form::Json,
            _ if self.html => Form::Html,
            Some("html" | "htm") => Form::Html,
            Some("json" | "jsonl") => Form::Json,
            _ => Form::Text,
        }
    }

    fn intervals(&self, model: &Regressor, output: &mut OutputFile) -> Result<()> {
        model.margin(self.confidence).map_err(|error| error.at(self.model.display()))?;
        self.for_wanted(self.queries.open(&model.cases().attributes)?, |queries, rows, first| {
            let wanted = queries.attributes.select(&rows.clone().collect::<Vec<_>>());
            rows.zip(model.explain(&wanted, self.confidence)?).try_for_each(|(row, why)| {
                self.write(output, &queries.ids, first, row, &why, |title| explain_interval(title, model, &why))
            })
        })
    }

    fn classes(&self, model: &Classifier, output: &mut OutputFile) -> Result<()> {
        refuse_confidence(self.confidence);
        self.for_wanted(self.queries.open_like(model.cases())?, |queries, rows, first| {
            let explanations = model.explain(&queries.attributes, rows.clone()).map_err(self.queries.at_file())?;
            rows.zip(explanations).try_for_each(|(row, why)| {
                self.write(output, &queries.ids, first, row, &why, |title| explain_class(title, model, &why))
            })
        })
    }

    /// Gives `each` the batches that have wanted queries, with those rows and the number of the batch's first query.
    fn for_wanted<P: 'static>(
        &self,
        reader: QueryReader<P>,
        mut each: impl FnMut(&Queries<P>, Range<usize>, u64) -> Result<()>,
    ) -> Result<()> {
        let mut first = 1;
        for batch in batches(reader) {
            let batch = batch?;
            let count = batch.ids.rows();
            match self.row.map(|row| (row - first) as usize) {
                None => each(&batch, 0..count, first)?,
                Some(row) if row < count => return each(&batch, row..row + 1, first),
                Some(_) => {}
            }
            first += count as u64;
        }
        let Some(row) = self.row else { return Ok(()) };
        refuse!(
            "{}: there is no query {row}, only {}; give another --row",
            input_name(&self.queries.queries),
            first - 1
        )
    }

    fn write(
        &self,
        output: &mut OutputFile,
        ids: &Column,
        first: u64,
        row: usize,
        explanation: &impl Serialize,
        document: impl FnOnce(String) -> Document,
    ) -> Result<()> {
        let (row, id) = (first + row as u64, &ids.text(row).unwrap_or_default());
        let title = format!("Query {row} ({} {id})", ids.name);
        let text = match self.form() {
            Form::Json => {
                serde_json::to_string(&Explained { row, id, explanation }).expect("explanations have string keys")
            }
            Form::Text => document(title).text(),
            Form::Html => document(title).html(),
        };
        writeln!(output, "{text}").map_err(Error::io(&self.output))
    }
}
