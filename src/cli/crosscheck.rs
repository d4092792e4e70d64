//! `casebound crosscheck`: do all backends give the same integers?

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::backend::BackendArgs;
use super::console::{print, print_json, with_bar};
use super::input::DataArgs;
use super::method::{BinArgs, SolutionArgs};
use crate::cases::LabelKind;
use crate::diagnose::{Population, crosscheck};
use crate::measure::Origin;
use crate::model::read_measures;
use crate::random::DEFAULT_SEED;
use crate::report::diagnosis::describe_crosscheck;
use crate::{Progress, Result};

const EXAMPLES: &str = "Examples:
  casebound crosscheck data/auto-mpg.csv
  casebound crosscheck data/abalone.csv --backend gpu --population 64 --bins 256";

/// Score one population on every backend, and fail on any difference
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct CrosscheckArgs {
    /// The measures to score [default: a seeded population of every kind]
    #[arg(long, value_name = "FILE")]
    measures: Option<PathBuf>,
    /// The size of the seeded population
    #[arg(long, value_name = "N", default_value_t = 12, conflicts_with = "measures", value_parser = value_parser!(u16).range(1..))]
    population: u16,
    /// Decides the population
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bins: BinArgs,
    #[command(flatten)]
    solutions: SolutionArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

impl CrosscheckArgs {
    pub fn run(&self) -> Result<()> {
        let (gpu, bins) = (self.backend.any_gpu()?, self.bins.bins());
        let similarity = self.solutions.read()?;
        let cases = self.data.read(LabelKind::Any)?;
        let labels = cases.labels_under(similarity.as_ref()).map_err(self.data.at_file())?;
        let population = match self.measures.as_deref() {
            Some(file) => {
                let sources = read_measures(file)?;
                Population::Given(
                    Origin { file: Some(file), measures: sources.len() }.bind(&sources, &cases.attributes)?,
                )
            }
            None => Population::Seeded(self.population.into()),
        };
        let progress = Progress::default();
        let report = with_bar("cross-checking", &progress, |_| {
            crosscheck(&cases.attributes, &labels, &bins, population, self.seed, gpu.as_ref(), &progress)
        });
        let report = report.map_err(self.data.at_file())?;
        if self.json { print_json(&report) } else { print(describe_crosscheck(&report)) }.and(report.verdict())
    }
}
