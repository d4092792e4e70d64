//! `casebound add`: answers solved cases, and then retains them.

use clap::Args;

use super::changing::ChangingArgs;
use super::console::with_bar;
use super::input::SolvedArgs;
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound add sales.model.json this-week.csv
  casebound add sales.model.json this-week.csv -o trial.model.json --json";

/// Retain solved cases in a model, with its measure unchanged
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct AddArgs {
    #[command(flatten)]
    changing: ChangingArgs,
    #[command(flatten)]
    solved: SolvedArgs,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl AddArgs {
    pub fn run(&self) -> Result<()> {
        self.changing.change(&[&self.solved.cases], |model| {
            let cases = self.solved.read(model.cases())?;
            let progress = Progress::default();
            let (model, retention) =
                with_bar("adding", &progress, |_| model.add(&cases, &progress)).map_err(self.solved.at_file())?;
            Ok((model, if self.json { format!("{}\n", serde_json::json!(retention)) } else { retention.to_string() }))
        })
    }
}
