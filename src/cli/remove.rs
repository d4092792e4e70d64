//! `casebound remove`: takes cases out of a model.

use clap::Args;

use super::changing::ChangingArgs;
use super::console::with_bar;
use crate::output::{count, counted};
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound remove sales.model.json P-1042 P-2210
  casebound remove abalone.model.json 17 -o smaller.model.json";

/// Take cases out of a model, with its measure unchanged
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct RemoveArgs {
    #[command(flatten)]
    changing: ChangingArgs,
    /// The names that `retrieve` gives them: their --id, or else their line
    #[arg(value_name = "CASE", required = true, allow_negative_numbers = true)]
    cases: Vec<String>,
}

impl RemoveArgs {
    pub fn run(&self) -> Result<()> {
        self.changing.change(&[], |model| {
            let progress = Progress::default();
            let smaller = with_bar("removing", &progress, |_| model.remove(&self.cases, &progress))
                .map_err(|error| error.at(self.changing.model.as_path()))?;
            let left = smaller.cases().rows();
            let removed = counted(model.cases().rows() - left, "case");
            Ok((smaller, format!("Removed {removed}, which leaves {}.\n", count(left))))
        })
    }
}
