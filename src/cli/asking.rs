//! The options of every command that asks a model.

use std::path::PathBuf;

use clap::Args;

use super::backend::BackendArgs;
use super::input::QueryArgs;
use crate::Result;
use crate::cases::QueryReader;
use crate::model::Model;
use crate::output::OutputFile;

#[derive(Args, Debug)]
pub struct AskingArgs {
    /// A model that `train` saved
    model: PathBuf,
    /// Another level than the model was trained for
    #[arg(long, value_name = "P", value_parser = confidence)]
    pub confidence: Option<f64>,
    #[command(flatten)]
    pub queries: QueryArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

fn confidence(text: &str) -> Result<f64, &'static str> {
    let level = text.parse().ok().filter(|&share| share > 0.0 && share < 1.0);
    level.ok_or("give a share between 0 and 1, such as 0.9 for 90%")
}

impl AskingArgs {
    /// Opens the output, the model and the queries, in the order that finds a mistake soonest.
    pub fn open(&self, output: &std::path::Path) -> Result<(OutputFile, Model, QueryReader)> {
        let backend = self.backend.open()?;
        let output = OutputFile::create(output, &[&self.model, &self.queries.queries])?;
        let model = Model::read_on(&self.model, &backend)?;
        model.check_level(self.confidence).map_err(|error| error.at(self.model.as_path()))?;
        let reader = self.queries.open(model.cases())?;
        Ok((output, model, reader))
    }
}
