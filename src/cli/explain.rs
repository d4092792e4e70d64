//! `casebound explain`: the cases and attributes behind each answer.

use std::io::Write;
use std::path::PathBuf;

use casebound::cases::{Queries, Table};
use casebound::model::{Model, Regressor};
use casebound::output::OutputFile;
use casebound::report::{Document, explain_interval};
use casebound::{Error, Result};
use clap::{Args, value_parser};
use serde::Serialize;

use super::backend::BackendArgs;
use super::input::{QueryArgs, batches};
use super::regression::confidence;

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
        }
        page(Document::html_end(), &mut output)?;
        output.commit()
    }

    fn form(&self) -> Form {
        match self
            .output
            .extension()
            .map(|extension| extension.to_ascii_lowercase())
            .as_ref()
            .and_then(|name| name.to_str())
        {
            _ if self.json => Form::Json,
            _ if self.html => Form::Html,
            Some("html" | "htm") => Form::Html,
            Some("json" | "jsonl") => Form::Json,
            _ => Form::Text,
        }
    }

    fn intervals(&self, model: &Regressor, output: &mut OutputFile) -> Result<()> {
        model.margin(self.confidence).map_err(|error| error.at(self.model.display()))?;
        self.for_wanted(&model.cases().attributes, |queries, first| {
            for (row, explanation) in model.explain(&queries.attributes, self.confidence)?.iter().enumerate() {
                let (number, id) = (first + row as u64, queries.ids.text(row).unwrap_or_default());
                let title = format!("Query {number} ({} {id})", queries.ids.name);
                let explained = Explained { row: number, id: &id, explanation };
                self.write(output, &explained, || explain_interval(title, model, explanation))?;
            }
            Ok(())
        })
    }

    /// Gives `each` the wanted queries in batches, with the number of the first.
    fn for_wanted(&self, attributes: &Table, mut each: impl FnMut(&Queries, u64) -> Result<()>) -> Result<()> {
        let mut first = 1;
        for queries in batches(self.queries.open(attributes)?) {
            let queries = queries?;
            let count = queries.attributes.rows() as u64;
            match self.row {
                None => each(&queries, first)?,
                Some(row) if row < first + count => {
                    let only = [(row - first) as usize];
                    let (attributes, ids) = (queries.attributes.select(&only), queries.ids.select(&only));
                    return each(&Queries { attributes, ids, kept: Vec::new() }, row);
                }
                Some(_) => {}
            }
            first += count;
        }
        match self.row {
            Some(row) => Err(Error::Input(format!("there is no query {row}, only {}; give another --row", first - 1))
                .at(self.queries.queries.display())),
            None => Ok(()),
        }
    }

    fn write(&self, output: &mut OutputFile, json: &impl Serialize, document: impl FnOnce() -> Document) -> Result<()> {
        let text = match self.form() {
            Form::Json => serde_json::to_string(json).expect("explanations have string keys"),
            Form::Text => document().text(),
            Form::Html => document().html(),
        };
        writeln!(output, "{text}").map_err(Error::io(&self.output))
    }
}
