//! Models for a numeric target.

mod answers;
mod assembly;
mod explain;
mod plan;
mod run;
mod settings;
mod stored;
#[cfg(test)]
mod tests;
mod training;

use answers::Answers;
pub use answers::{Prediction, Status};
pub use explain::{Carrier, Explanation, Precedent, Sum};
pub use settings::{RegressionMethod, RegressionSettings};
use stored::Fitted;
pub use stored::{History, Stored};
pub use training::Training;

use crate::Result;
use crate::cases::Cases;
use crate::error::refuse;
use crate::infer::Inference;
use crate::measure::MeasureFile;
use crate::output::quoted;
use crate::score::Bins;

/// Gives intervals for a numeric target. It holds its training cases. The [crate's first page](crate) has an example.
pub struct Regressor {
    stored: Stored,
    inferences: Vec<Inference>,
    answers: Answers,
}

/// The labels that inference works on.
fn working_labels(cases: &Cases, log_target: bool) -> Result<Vec<f64>> {
    let labels = cases.target.numeric_labels()?;
    if let Some(row) = labels.iter().position(|&label| log_target && label <= 0.0) {
        refuse!(
            "{} {}: the target {} is {}, which has no logarithm; correct that case, or leave out --log-target",
            cases.ids.name,
            cases.ids.text(row).unwrap_or_default().escape_debug(),
            quoted(&cases.target.name),
            labels[row]
        );
    }
    Ok(labels.iter().map(|&label| if log_target { libm::log(label) } else { label }).collect())
}

impl Regressor {
    fn with_inferences(stored: Stored, inferences: Vec<Inference>) -> Result<Regressor> {
        Ok(Regressor { answers: Answers::new(&stored)?, stored, inferences })
    }

    pub(super) fn stored(&self) -> &Stored {
        &self.stored
    }

    /// The cases that it was trained on, those held out for calibration included.
    pub fn cases(&self) -> &Cases {
        &self.stored.cases
    }

    /// The settings that it was trained with, and the generations that were really done.
    pub fn settings(&self) -> &RegressionSettings {
        &self.stored.settings
    }

    /// Its measures: one for CCBI, and for `weighted` those whose answers it averages.
    pub fn measures(&self) -> impl ExactSizeIterator<Item = &MeasureFile> {
        self.stored.members.iter().map(|member| &member.measure)
    }

    /// How its first measure was found.
    pub(crate) fn history(&self) -> &History {
        &self.stored.history
    }

    /// How many of its measures work on adapted labels.
    pub(crate) fn adapted_measures(&self) -> usize {
        self.stored.members.iter().filter(|member| member.adapted).count()
    }

    /// For CCBI, the bins of the profile and their radii, in the units of the target or of its logarithm.
    pub fn profile(&self) -> Option<(&Bins, &[f64])> {
        match &self.stored.members[0].fitted {
            Fitted::Profile { bins, radii, .. } => Some((bins, radii)),
            Fitted::Errors(_) => None,
        }
    }

    /// The rows of [`Regressor::cases`] that answer queries, each with the label that the first measure works on: the
    /// target or its logarithm, less the adaptation's value.
    pub(crate) fn case_base(&self) -> Vec<(usize, f64)> {
        let grid = &self.inferences[0].base().problem.grid;
        self.stored.base_rows().into_iter().zip(grid.steps().iter().map(|&steps| grid.value(steps.into()))).collect()
    }

    /// For a calibrated model, the number of cases that it was calibrated on, and whether they were held out from all
    /// else, which makes its confidence exact.
    pub(crate) fn calibration(&self) -> Option<(usize, bool)> {
        self.stored.calibration.as_ref().map(|calibration| (calibration.rows.len(), calibration.held_out))
    }
}
