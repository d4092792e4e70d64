//! `casebound explain`: the cases and attributes behind each answer.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, value_parser};
use indexmap::IndexMap;
use serde::Serialize;

use super::asking::AskingArgs;
use super::form::Form;
use super::input::batches;
use crate::cases::Queries;
use crate::error::refuse;
use crate::input::input_name;
use crate::message::Place;
use crate::model::COMPARABLES;
use crate::report::{Document, Explained, explain_each, name_of};
use crate::{Error, Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound explain abalone.model.json queries.csv --row 3
  casebound explain abalone.model.json queries.csv --id tag -k 4 -o why.html
  casebound explain abalone.model.json queries.csv --json";

/// Show the cases and attributes behind each answer
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct ExplainArgs {
    /// Only this query, counted from 1 below the header
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    row: Option<u64>,
    /// The cases to show beside each query
    #[arg(short = 'k', value_name = "N", default_value_t = COMPARABLES as u16, value_parser = value_parser!(u16).range(1..))]
    comparables: u16,
    /// Write here; a name that ends in .html gives a printable page, and one in .json or .jsonl JSON Lines
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Write JSON Lines
    #[arg(long)]
    json: bool,
    /// Write a printable page
    #[arg(long, conflicts_with = "json")]
    html: bool,
    #[command(flatten)]
    asking: AskingArgs,
}

/// An explanation with the query that it is about.
#[derive(Serialize)]
struct Entry<'a> {
    /// Counted from 1 in the whole file.
    row: u64,
    id: String,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    kept: IndexMap<&'a str, Option<String>>,
    #[serde(flatten)]
    explanation: Explained<'a>,
}

impl ExplainArgs {
    pub fn run(&self) -> Result<()> {
        let form = match (self.json, self.html) {
            (true, _) => Form::Json,
            (_, true) => Form::Html,
            _ => Form::of(&self.output, &[Form::Text, Form::Html, Form::Json]),
        };
        let (mut output, model, reader) = self.asking.open(&self.output)?;
        let mut write = |text: String| output.write_all(text.as_bytes()).map_err(Error::io(&self.output));
        if form == Form::Html {
            write(Document::html_start("Explanations"))?;
        }
        let mut before = 0;
        for batch in batches(reader) {
            let batch = batch?;
            let is_wanted = |row: &usize| self.row.is_none_or(|wanted| wanted == before + *row as u64 + 1);
            let rows: Vec<usize> = (0..batch.ids.rows()).filter(is_wanted).collect();
            if !rows.is_empty() {
                let wanted = batch.attributes.select(&rows);
                explain_each(
                    &model,
                    &wanted,
                    self.asking.confidence,
                    self.comparables.into(),
                    &Progress::default(),
                    |place, why| write(entry(form, &batch, before, rows[place], why) + "\n"),
                )
                .map_err(self.asking.queries.at_file())?;
            }
            before += batch.ids.rows() as u64;
            if self.row.is_some_and(|wanted| wanted <= before) {
                break;
            }
        }
        if let Some(wanted) = self.row.filter(|&wanted| wanted > before) {
            let file = Place::File(input_name(&self.asking.queries.queries));
            refuse!(at file, "there is no query {wanted}, only {before}"; "give another " [row]);
        }
        if form == Form::Html {
            write(Document::html_end())?;
        }
        output.commit()
    }
}

/// The text for one row of a batch that has so many queries `before` it.
fn entry(form: Form, batch: &Queries, before: u64, row: usize, explanation: Explained) -> String {
    let entry = Entry {
        row: before + row as u64 + 1,
        id: batch.ids.text(row).unwrap_or_default(),
        kept: batch.kept.iter().map(|column| (column.name.as_str(), column.text(row))).collect(),
        explanation,
    };
    if form == Form::Json {
        return serde_json::to_string(&entry).expect("explanations have string keys");
    }
    // A phrase such as an address speaks for itself.
    let kept = entry.kept.iter().filter_map(|(column, text)| match text.as_ref()? {
        phrase if phrase.contains(' ') => Some(format!(", {}", name_of(column, phrase))),
        text => Some(format!(", {column} {text}")),
    });
    let kept: String = kept.collect();
    let title = match batch.ids.counts_rows() {
        true => format!("Query {} ({} {}{kept})", entry.row, batch.ids.name, entry.id),
        false => name_of(&batch.ids.name, &entry.id) + &kept,
    };
    let document = entry.explanation.document(title);
    if form == Form::Html { document.html() } else { document.text() }
}
