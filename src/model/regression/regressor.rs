//! A trained model for a numeric target, and what it can be asked.

use std::collections::BTreeSet;

use super::answers::{Answers, Prediction, Widening};
use super::calibration::Calibration;
use super::stored::{Fitted, Stored, Trained};
use crate::cases::{Cases, Column, Table};
use crate::error::refuse;
use crate::infer::{CaseBase, Estimate, Familiar, Inference, StandIn, has_near_copies, strata};
use crate::learn::{History, Role, Upkeep};
use crate::measure::MeasureFile;
use crate::model::learning::RegressionSettings;
use crate::score::{Backend, Bins};
use crate::{Progress, Result};

/// Gives intervals for a numeric target, on the backend that it was trained or opened with. It holds its training
/// cases. The [crate's first page](crate) has an example.
#[derive(Clone)]
pub struct Regressor {
    pub(in crate::model) stored: Stored,
    pub(super) inference: Inference,
    pub(super) answers: Answers,
    calibration: Option<Calibration>,
    familiar: Familiar,
}

impl Regressor {
    pub(super) fn new(stored: Stored, inference: Inference) -> Result<Regressor> {
        let answers = Answers::new(&stored)?;
        let calibration = Calibration::new(&stored, &inference, &answers)?;
        let Stored { cases, roles, .. } = &stored;
        // Where cases are held out, the measure is that of the first fold's search.
        let learned = (!roles.held_out.is_empty() && !roles.folds.is_empty())
            .then(|| cases.attributes.select(&roles.known(cases, Some(0))));
        let familiar = Familiar::new(cases, &inference.base().known.table, learned.as_ref())
            .knowing_only(stored.learned_symbols());
        Ok(Regressor { stored, inference, answers, calibration, familiar })
    }

    pub(super) fn of(trained: Trained, settings: RegressionSettings, cases: &Cases) -> Result<Regressor> {
        let (stored, inference) = Stored::of(trained, settings, cases.clone());
        Regressor::new(stored, inference)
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
        let levels = levels.iter().map(|&level| self.level(level)).collect::<Result<Vec<_>>>()?;
        let queries = queries.arranged_like(&self.cases().attributes)?;
        progress.expect(self.pairs_for(queries.rows()));
        let estimates = self.inference.estimates(&queries, progress)?;
        let at = |level: &Option<f64>| {
            let answers = self.answer(&queries, &estimates, *level, progress)?;
            Ok(answers.into_iter().map(|(prediction, _)| prediction).collect())
        };
        levels.iter().map(at).collect()
    }

    /// Turns the estimates for some queries into answers, each with what calibration did to it.
    pub(super) fn answer(
        &self,
        queries: &Table,
        estimates: &[Estimate],
        level: Option<f64>,
        progress: &Progress,
    ) -> Result<Vec<(Prediction, Option<Widening>)>> {
        let calibrated = self.calibration.as_ref().zip(level);
        let widenings = calibrated
            .map(|(own, level)| own.widenings(&self.stored, &self.inference, &self.familiar, queries, level, progress));
        let widenings = widenings.transpose()?;
        let thin = self.thin(queries, level);
        let answer = |(row, estimate): (usize, &Estimate)| {
            let mut outside = self.familiar.outside(queries, row);
            outside.extend(thin(row));
            outside.sort_unstable();
            outside.dedup();
            let widening = widenings.as_ref().map(|widenings| widenings[row]);
            (self.answers.prediction(estimate, widening, outside), widening)
        };
        Ok(estimates.iter().enumerate().map(answer).collect())
    }

    /// Gives the attribute of `calibrate_by` for each row whose value in it has too few calibration cases for a level.
    fn thin(&self, table: &Table, level: Option<f64>) -> impl Fn(usize) -> Option<usize> {
        let attribute = self.calibration.as_ref().and_then(|calibration| calibration.attribute);
        let stratum = strata(table, attribute);
        let calibrated = self.calibration.as_ref().zip(level);
        move |row| attribute.filter(|_| calibrated.is_some_and(|(own, level)| own.is_thin(stratum(row), level)))
    }

    /// The attribute of `calibrate_by`, and its values that too few calibration cases have for the model's level.
    pub(crate) fn calibrated_by(&self) -> Option<(&Column, BTreeSet<Option<String>>)> {
        let table = &self.cases().attributes;
        let column = &table.columns()[self.calibration.as_ref()?.attribute?];
        let thin = self.thin(table, Some(self.settings().confidence));
        Some((column, (0..table.rows()).filter(|&row| thin(row).is_some()).map(|row| column.text(row)).collect()))
    }

    /// The pair evaluations that answer so many queries.
    pub(super) fn pairs_for(&self, queries: usize) -> u64 {
        self.case_base().problem.size() as u64 * queries as u64
    }

    /// The level that is asked for, or else the model's own, if it can be given; `None` for an uncalibrated model.
    pub(crate) fn level(&self, asked: Option<f64>) -> Result<Option<f64>> {
        let level = asked.unwrap_or(self.settings().confidence);
        match (&self.calibration, asked) {
            (Some(calibration), _) => calibration.margin(level).map(|_| Some(level)),
            (None, None) => Ok(None),
            (None, Some(_)) => {
                refuse!("this model is uncalibrated, so it has no level of confidence"; "train it without " [uncalibrated])
            }
        }
    }

    /// The answers for the calibration cases, each with its true label. Each part of them is calibrated on the rest or,
    /// with a time, on the earlier ones. So these show the confidence and width to expect of new queries. It is empty
    /// for an uncalibrated model, and if the rest are too few for the level.
    pub fn held_out_predictions(&self, confidence: f64) -> Vec<(Prediction, f64)> {
        let labels = self.cases().target.numeric_labels().unwrap_or_default();
        self.held_out(confidence).into_iter().map(|(row, prediction)| (prediction, labels[row])).collect()
    }

    /// The same answers, each after its row.
    pub(crate) fn held_out(&self, confidence: f64) -> Vec<(usize, Prediction)> {
        let checks = self.calibration.iter().flat_map(|calibration| calibration.held_out(&self.stored, confidence));
        checks
            .map(|(check, widening)| (check.row, self.answers.prediction(&check.estimate, Some(widening), Vec::new())))
            .collect()
    }

    /// The stand-ins for the labels that lie far from all others.
    pub(crate) fn stand_ins(&self) -> &[StandIn] {
        &self.stored.stand_ins
    }

    /// Whether its promise would be false for new groups, because its cases come in near copies that it was not told of.
    pub(crate) fn has_near_copies(&self) -> bool {
        let is_at_risk = self.calibration.is_some() && self.cases().are_exchangeable();
        is_at_risk && has_near_copies(self.case_base(), &Progress::default()).unwrap_or(false)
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
        Upkeep::role(self.upkeep(), &self.stored.roles, row)
    }

    /// What was added and taken out since the training, if anything was.
    pub(crate) fn upkeep(&self) -> Option<&Upkeep> {
        self.stored.upkeep.as_ref()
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
        (!estimates.is_empty()).then_some((estimates.len(), !roles.held_out.is_empty() && roles.retained.is_empty()))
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
