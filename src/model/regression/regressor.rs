//! A trained model for a numeric target, and what it can be asked.

use super::answers::{Answers, Prediction};
use super::settings::RegressionSettings;
use super::stored::{Fitted, Stored};
use crate::cases::{Cases, Table};
use crate::infer::{CaseBase, Inference};
use crate::learn::{History, Role};
use crate::measure::MeasureFile;
use crate::score::{Backend, Bins};
use crate::{Progress, Result};

/// Gives intervals for a numeric target, on the backend that it was trained or opened with. It holds its training
/// cases. The [crate's first page](crate) has an example.
#[derive(Clone)]
pub struct Regressor {
    pub(in crate::model) stored: Stored,
    pub(super) inference: Inference,
    pub(super) answers: Answers,
}

impl Regressor {
    pub(super) fn new(stored: Stored, inference: Inference) -> Result<Regressor> {
        Ok(Regressor { answers: Answers::new(&stored)?, stored, inference })
    }

    pub(in crate::model) fn from_stored(mut stored: Stored, backend: &Backend) -> Result<Regressor> {
        stored.history.retype(stored.settings.error_function());
        let inference = stored.inference(backend)?;
        Regressor::new(stored, inference)
    }

    /// Answers queries, whose columns are found by name, at a level of confidence or else at the model's own.
    pub fn predict(&self, queries: &Table, confidence: Option<f64>) -> Result<Vec<Prediction>> {
        Ok(self.predict_levels(queries, &[confidence])?.remove(0))
    }

    /// Like [`Regressor::predict`] for each of some levels, at the cost of one.
    pub fn predict_levels(&self, queries: &Table, levels: &[Option<f64>]) -> Result<Vec<Vec<Prediction>>> {
        self.predict_watched(queries, levels, &Progress::default())
    }

    /// Like [`Regressor::predict_levels`], as a job that can be watched and stopped.
    pub fn predict_watched(
        &self,
        queries: &Table,
        levels: &[Option<f64>],
        progress: &Progress,
    ) -> Result<Vec<Vec<Prediction>>> {
        let margins = levels.iter().map(|&level| self.margin(level)).collect::<Result<Vec<_>>>()?;
        let known = &self.cases().attributes;
        let queries = queries.arranged_like(known)?;
        progress.expect(self.pairs_for(queries.rows()));
        let estimates = self.inference.estimates(&queries, progress)?;
        let at = |margin: Option<f64>| {
            let answer =
                |(row, estimate)| self.answers.prediction(estimate, margin, self.answers.outside(known, &queries, row));
            estimates.iter().enumerate().map(answer).collect()
        };
        Ok(margins.into_iter().map(at).collect())
    }

    /// The pair evaluations that answer so many queries.
    pub(super) fn pairs_for(&self, queries: usize) -> u64 {
        self.case_base().problem.size() as u64 * queries as u64
    }

    /// The margin of calibration at a level, or at the model's own; `None` for an uncalibrated model.
    pub(crate) fn margin(&self, confidence: Option<f64>) -> Result<Option<f64>> {
        self.answers.margin(confidence, self.settings().confidence)
    }

    /// The answers for the calibration cases, each with its true label. Each fifth of them is calibrated on the rest,
    /// so these show the confidence and width to expect of new queries. It is empty for an uncalibrated model, and if
    /// four fifths are too few for the level.
    pub fn held_out_predictions(&self, confidence: f64) -> Vec<(Prediction, f64)> {
        self.answers.held_out(&self.stored, confidence).unwrap_or_default()
    }

    /// The cases that it was trained on, those held out for calibration included.
    pub fn cases(&self) -> &Cases {
        &self.stored.cases
    }

    /// The settings that it was trained with, and the generations that were really done.
    pub fn settings(&self) -> &RegressionSettings {
        &self.stored.settings
    }

    /// Its similarity measure.
    pub fn measure(&self) -> &MeasureFile {
        &self.stored.measure
    }

    /// That measure as a list of one, for calls that take a batch.
    pub fn measures(&self) -> impl ExactSizeIterator<Item = &MeasureFile> {
        std::iter::once(self.measure())
    }

    /// Whether it works on the logarithm of the target.
    pub fn log_target(&self) -> bool {
        self.stored.log_target
    }

    /// How its measure was found.
    pub(crate) fn history(&self) -> &History {
        &self.stored.history
    }

    /// Whether it corrects labels for how a case differs from the query.
    pub(crate) fn adapts(&self) -> bool {
        !matches!(self.stored.fitted, Fitted::Profile { adaptation: None, .. })
    }

    /// For CCBI, the bins of the profile and their radii, in the units of the target or of its logarithm.
    pub fn profile(&self) -> Option<(&Bins, &[f64])> {
        match &self.stored.fitted {
            Fitted::Profile { bins, radii, .. } => Some((bins, radii)),
            Fitted::Weighted(_) => None,
        }
    }

    /// What a row of [`Regressor::cases`] did in the training.
    pub fn role(&self, row: usize) -> Role {
        self.stored.roles.of(row)
    }

    /// The rows of [`Regressor::cases`] that answer queries.
    pub(crate) fn base_rows(&self) -> Vec<usize> {
        self.stored.base_rows()
    }

    /// Those cases, under the measure.
    pub(crate) fn case_base(&self) -> &CaseBase {
        self.inference.base()
    }

    /// For a calibrated model, the number of cases that it was calibrated on, and whether they were held out from all
    /// else, which makes its confidence exact.
    pub(crate) fn calibration(&self) -> Option<(usize, bool)> {
        let Stored { estimates, roles, .. } = &self.stored;
        (!estimates.is_empty()).then_some((estimates.len(), !roles.held_out.is_empty()))
    }
}

impl std::fmt::Debug for Regressor {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Regressor")
            .field("settings", self.settings())
            .field("cases", &self.cases().rows())
            .finish_non_exhaustive()
    }
}
