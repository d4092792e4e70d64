//! The options of every command that trains, and those of the commands that only score.

use std::path::PathBuf;

use clap::Args;

use super::console::note;
use super::ending::wrong_call;
use crate::Result;
use crate::cases::LabelKind;
use crate::measure::{MeasureSource, SolutionSimilarity};
use crate::model::{Options, bin_edges, equal_bins, read_measures};
use crate::score::Bins;

#[derive(Args, Debug)]
pub struct MethodArgs {
    #[command(flatten)]
    options: Options,
    /// Start from this measure: a measure file, a model, uniform or euclidean
    #[arg(long, value_name = "MEASURE", help_heading = "Learning the measure")]
    pub init: Option<PathBuf>,
    /// ccbi: how alike two labels are, as JSON with a table or points; answers are then sets of labels
    #[arg(long, value_name = "FILE", help_heading = "Intervals and sets")]
    solution_similarity: Option<PathBuf>,
}

impl MethodArgs {
    /// The checked options, and what they need the target to be.
    pub fn options(&self) -> Result<(Options, LabelKind)> {
        let options = Options {
            init: self.init.as_deref().map(first_measure).transpose()?,
            solution_similarity: self.solution_similarity.as_ref().map(SolutionSimilarity::read).transpose()?,
            ..self.options.clone()
        };
        let labels = options.labels().unwrap_or_else(|error| wrong_call(error));
        Ok((options, labels))
    }

    /// The files that the options name, which no output may replace.
    pub fn inputs(&self) -> impl Iterator<Item = &std::path::Path> {
        self.init.iter().chain(&self.solution_similarity).map(PathBuf::as_path)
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
pub struct SolutionArgs {
    /// How alike two labels are: JSON with a table or points [default: numbers by their difference, classes if equal]
    #[arg(long, value_name = "FILE")]
    solution_similarity: Option<PathBuf>,
}

impl SolutionArgs {
    pub fn read(&self) -> Result<Option<SolutionSimilarity>> {
        self.solution_similarity.as_ref().map(SolutionSimilarity::read).transpose()
    }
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
