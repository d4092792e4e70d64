//! `casebound retrieve`: one row for each of a query's most similar cases.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::backend::BackendArgs;
use super::form::Form;
use super::input::{QueryArgs, batches};
use super::rows::Rows;
use crate::cases::Table;
use crate::model::Model;
use crate::output::OutputFile;
use crate::report::{retrieval_columns, retrieval_rows};
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound retrieve sales.model.json queries.csv
  casebound retrieve sales.model.json queries.csv -k 3 --same city,type --id parcel -o comparables.csv";

/// The rows of the output that are held at once.
const ROWS_AT_ONCE: usize = 1 << 20;

/// List the most similar cases of each query
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct RetrieveArgs {
    /// A model that `train` saved
    model: PathBuf,
    /// The cases for each query
    #[arg(short = 'k', value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    count: u32,
    /// Only cases that equal the query in these columns
    #[arg(long, value_name = "COL,…", value_delimiter = ',')]
    same: Vec<String>,
    /// Write here, not to standard output; a name that ends in .json or .jsonl gives JSON Lines
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Write JSON Lines, not CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    queries: QueryArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl RetrieveArgs {
    pub fn run(&self) -> Result<()> {
        let is_json = self.json || Form::of(&self.output, &[Form::Csv, Form::Json]) == Form::Json;
        let backend = self.backend.open()?;
        let mut output = OutputFile::create(&self.output, &[&self.model, &self.queries.queries])?;
        let model = Model::read_on(&self.model, &backend)?;
        let retriever = model.retriever().map_err(|error| error.at(self.model.as_path()))?;

        // Columns of `same` that are no attributes are read after those of `keep`.
        let mut compared = Vec::new();
        for name in &self.same {
            let name = &retriever.column(name)?.name;
            if retriever.is_beside_attributes(name) && !compared.contains(name) {
                compared.push(name.clone());
            }
        }
        let reader = self.queries.open_with(model.cases(), &compared)?;
        let (_, mut kept) = reader.passed_names();
        kept.truncate(kept.len() - compared.len());

        let names = retrieval_columns(model.cases(), &kept);
        let mut rows = Rows::named(&mut output, is_json, names)?;
        let count = (self.count as usize).min(model.cases().rows());
        for batch in batches(reader) {
            let batch = batch?;
            let (kept, compared) = batch.kept.split_at(kept.len());
            let asked = Table::new([batch.attributes.columns(), compared].concat())?;
            for part in (0..asked.rows()).collect::<Vec<_>>().chunks(ROWS_AT_ONCE.div_ceil(count)) {
                let lists = retriever
                    .nearest(&asked.select(part), count, &self.same, &Progress::default())
                    .map_err(self.queries.at_file())?;
                for (&query, list) in part.iter().zip(lists) {
                    for cells in retrieval_rows(model.cases(), (&batch.ids, query), &list) {
                        rows.write_cells(cells.chain(kept.iter().map(|column| column.text(query).into())))?;
                    }
                }
            }
            rows.flush()?;
        }
        rows.flush()?;
        drop(rows);
        output.commit()
    }
}
