//! The options of every command that trains, and the bins of those that only score.

use std::path::PathBuf;

use clap::Args;

use super::console::note;
use super::ending::wrong_call;
use crate::Result;
use crate::cases::LabelKind;
use crate::measure::MeasureSource;
use crate::model::{Options, bin_edges, equal_bins, read_measures};
use crate::score::Bins;

#[derive(Args, Debug)]
pub struct MethodArgs {
    #[command(flatten)]
    options: Options,
    /// Start from this measure: a measure file, a model, uniform or euclidean
    #[arg(long, value_name = "MEASURE", help_heading = "Learning the measure")]
    pub init: Option<PathBuf>,
}

impl MethodArgs {
    /// The checked options, and what they need the target to be.
    pub fn options(&self) -> Result<(Options, LabelKind)> {
        let options = Options { init: self.init.as_deref().map(first_measure).transpose()?, ..self.options.clone() };
        let labels = options.labels().unwrap_or_else(|error| wrong_call(error));
        Ok((options, labels))
    }
}

/// The measure in a file, for an option that takes one.
pub fn first_measure(path: &std::path::Path) -> Result<MeasureSource> {
    let mut measures = read_measures(path)?;
    if measures.len() > 1 {
        note(format!("{} has {} measures; this takes the first", path.display(), measures.len()));
    }
    Ok(measures.swap_remove(0))
}

#[derive(Args, Clone, Debug)]
pub struct BinArgs {
    /// Equal intervals of the similarity profile, 1 to 256 [default: 15]
    #[arg(long, value_name = "N", value_parser = equal_bins)]
    bins: Option<Bins>,
    /// Unequal intervals, by their rising edges between 0 and 1
    #[arg(long, value_name = "E,…", value_parser = bin_edges, conflicts_with = "bins")]
    bin_edges: Option<Bins>,
}

impl BinArgs {
    pub fn bins(&self) -> Bins {
        self.bins.clone().or(self.bin_edges.clone()).unwrap_or_default()
    }
}
