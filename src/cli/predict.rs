//! `casebound predict`: one row for each query.

use std::path::PathBuf;

use clap::Args;

use super::asking::AskingArgs;
use super::form::Form;
use super::input::batches;
use super::rows::Rows;
use crate::Result;
use crate::report::{answer_columns, answer_rows};

const EXAMPLES: &str = "Examples:
  casebound predict abalone.model.json queries.csv
  casebound predict abalone.model.json queries.csv --confidence 0.99 --keep tag -o answers.csv
  cat queries.csv | casebound predict abalone.model.json - --json";

/// Answer queries with a model
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct PredictArgs {
    /// Write the answers here, not to standard output; a name that ends in .json or .jsonl gives JSON Lines
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Write JSON Lines, not CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    asking: AskingArgs,
}

impl PredictArgs {
    pub fn run(&self) -> Result<()> {
        let is_json = self.json || Form::of(&self.output, &[Form::Csv, Form::Json]) == Form::Json;
        let (mut output, model, reader) = self.asking.open(&self.output)?;
        let mut rows = Rows::new(&mut output, is_json, reader.passed_names(), answer_columns(&model, is_json))?;
        // Whoever feeds a pipe may wait for what has been written.
        rows.flush()?;
        for queries in batches(reader) {
            let queries = queries?;
            answer_rows(&model, &queries.attributes, self.asking.confidence, is_json, |row, cells| {
                rows.write(&queries, row, cells)
            })
            .map_err(self.asking.queries.at_file())?;
            rows.flush()?;
        }
        drop(rows);
        output.commit()
    }
}
