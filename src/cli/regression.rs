//! The options of every command that trains for a numeric target.

use std::path::{Path, PathBuf};

use clap::Args;

use super::wrong_call;
use crate::Result;
use crate::model::{RegressionMethod, RegressionSettings, read_measures};
use crate::score::{Bins, ErrorFunction};

const INTERVALS: &str = "Intervals (numeric target)";
const EVOLUTION: &str = "Evolution (numeric target)";

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct BinArgs {
    /// Equal intervals of the similarity profile, 1 to 256 [default: 15; with calibration, chosen from the data]
    #[arg(long, value_name = "N", help_heading = INTERVALS)]
    bins: Option<usize>,
    /// Unequal intervals, by their rising edges between 0 and 1
    #[arg(long, value_name = "E,…", value_delimiter = ',', conflicts_with = "bins", help_heading = INTERVALS)]
    bin_edges: Option<Vec<f64>>,
}

impl BinArgs {
    pub fn bins(&self) -> Option<Bins> {
        let bins = self.bins.map(Bins::equal).or(self.bin_edges.as_deref().map(Bins::with_edges));
        bins.map(|bins| bins.unwrap_or_else(|error| wrong_call(error)))
    }
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct RegressionArgs {
    /// The share of true values that the intervals must hold [default: 0.9]
    #[arg(long, value_name = "P", value_parser = confidence, help_heading = INTERVALS)]
    confidence: Option<f64>,
    /// The paper's inference, on all cases, with no promise about confidence
    #[arg(long, conflicts_with = "confidence", help_heading = INTERVALS)]
    uncalibrated: bool,
    /// Correct each case's label for how it differs from the query
    #[arg(long, help_heading = INTERVALS)]
    adapt: bool,
    /// Work on the logarithm of the target, as suits prices; answers keep its units
    #[arg(long, help_heading = INTERVALS)]
    log_target: bool,
    #[command(flatten)]
    bins: BinArgs,

    /// What evolution lowers for ccbi [default: pci-loo]
    #[arg(long, ignore_case = true, help_heading = EVOLUTION)]
    error: Option<ErrorFunction>,
    /// Offspring in each generation [default: 64]
    #[arg(long, value_name = "N", help_heading = EVOLUTION)]
    population: Option<usize>,
    /// Generations to run; 0 keeps the starting measure [default: fewer for more cases]
    #[arg(long, value_name = "N", help_heading = EVOLUTION)]
    generations: Option<usize>,
    /// Multiplies the step of every mutation [default: 1]
    #[arg(long, value_name = "FACTOR", help_heading = EVOLUTION, hide_short_help = true)]
    mutation: Option<f64>,
    /// Start from this measure: a measure file, a model, uniform or euclidean
    #[arg(long, value_name = "MEASURE", help_heading = EVOLUTION)]
    init: Option<PathBuf>,
    /// Evolve only the weights
    #[arg(long, help_heading = EVOLUTION)]
    weights_only: bool,
    /// Evolve on changing subsets of N cases, and fit the final profile on all
    #[arg(long, value_name = "N", help_heading = EVOLUTION)]
    sample: Option<usize>,
}

/// Parses a level of confidence.
pub fn confidence(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&share| share > 0.0 && share < 1.0)
        .ok_or("give a share between 0 and 1, such as 0.9 for 90%")
}

/// For a command that was given a classifier.
pub fn refuse_confidence(confidence: Option<f64>) {
    if confidence.is_some() {
        wrong_call("--confidence is for intervals, and this model gives classes; drop it");
    }
}

impl RegressionArgs {
    /// The file that `--init` names.
    pub fn init_path(&self) -> Option<&Path> {
        self.init.as_deref()
    }

    pub fn settings(&self, method: RegressionMethod, seed: u64) -> Result<RegressionSettings> {
        let default = RegressionSettings::default();
        let settings = RegressionSettings {
            method,
            error: self.error,
            bins: self.bins.bins(),
            confidence: self.confidence.unwrap_or(default.confidence),
            uncalibrated: self.uncalibrated,
            adapt: self.adapt,
            log_target: self.log_target,
            population: self.population.unwrap_or(default.population),
            generations: self.generations,
            mutation: self.mutation.unwrap_or(default.mutation),
            init: self.init_path().map(read_measures).transpose()?.map(|mut measures| measures.swap_remove(0)),
            weights_only: self.weights_only,
            sample: self.sample,
            seed,
        };
        settings.check().unwrap_or_else(|error| wrong_call(error));
        Ok(settings)
    }
}
