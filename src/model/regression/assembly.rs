//! From the measures of the searches to a model: the choices that validation makes, and calibration.

use std::sync::Arc;

use rayon::prelude::*;

use super::plan::{Fold, Plan};
use super::stored::{Calibration, Member, base_rows};
use super::{History, RegressionMethod, RegressionSettings, Regressor, Stored};
use crate::Result;
use crate::cases::{Cases, Table};
use crate::infer::{Adaptation, CaseBase, Credible, Estimate, Inference, Margins, Weighted, interval_score};
use crate::limits::MAX_BINS;
use crate::measure::MeasureFile;
use crate::score::Bins;

/// An average of both kinds of search is the steadier choice, so one kind alone must beat it clearly.
const AVERAGE_BONUS: f64 = 0.95;

/// One search's result, and the cases that it came from.
pub struct Learned<'a> {
    pub fold: &'a Fold,
    pub table: Arc<Table>,
    pub labels: &'a [f64],
    pub adaptation: Option<Arc<Adaptation>>,
    pub measure: MeasureFile,
    pub history: History,
}

pub struct Assembly<'a> {
    pub cases: &'a Cases,
    pub labels: &'a [f64],
    pub settings: RegressionSettings,
    pub plan: &'a Plan,
    pub learned: Vec<Learned<'a>>,
}

/// A way to use the searches' results, and the estimates that it gives for the validation cases, fold by fold.
struct Choice {
    bins: Bins,
    adapted: &'static [bool],
    estimates: Vec<Estimate>,
}

impl Assembly<'_> {
    pub fn finish(self) -> Result<Regressor> {
        let rows: Vec<usize> = self.plan.folds.iter().flat_map(|fold| fold.validation.iter().copied()).collect();
        let choices = self.choices()?.into_iter().map(|choice| (self.loss(&choice, &rows), choice));
        let (_, choice) = choices.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a choice");

        let base = base_rows(self.cases.rows(), &self.plan.held_out);
        let table = Arc::new(self.cases.attributes.select(&base));
        let labels: Vec<f64> = base.iter().map(|&row| self.labels[row]).collect();
        let adaptation = choice.adapted.contains(&true).then(|| Arc::new(Adaptation::fit(&table, &labels)));
        let chosen = self.learned.iter().filter(|learned| choice.adapted.contains(&learned.adaptation.is_some()));
        let chosen: Vec<&Learned> =
            chosen.take(if self.settings.method == RegressionMethod::Ccbi { 1 } else { usize::MAX }).collect();
        let inferences = chosen.par_iter().map(|learned| {
            let adaptation = adaptation.clone().filter(|_| learned.adaptation.is_some());
            self.fit(CaseBase::new(table.clone(), &labels, &learned.measure, adaptation, choice.bins.clone())?)
        });
        let inferences: Vec<Inference> = inferences.collect::<Result<_>>()?;

        let calibration = if self.settings.uncalibrated {
            None
        } else if self.plan.held_out.is_empty() {
            Some(Calibration { held_out: false, rows, estimates: choice.estimates })
        } else {
            let estimates = Inference::mean_estimates(&inferences, &self.cases.attributes.select(&self.plan.held_out));
            Some(Calibration { held_out: true, rows: self.plan.held_out.clone(), estimates })
        };
        let members =
            chosen.iter().zip(&inferences).map(|(learned, inference)| Member::new(learned.measure.clone(), inference));
        let stored = Stored {
            members: members.collect(),
            history: chosen[0].history.clone(),
            settings: self.settings,
            adaptation,
            calibration,
            cases: self.cases.clone(),
        };
        Regressor::with_inferences(stored, inferences)
    }

    fn fit(&self, base: CaseBase) -> Result<Inference> {
        Ok(match self.settings.method {
            RegressionMethod::Ccbi if self.settings.uncalibrated => Inference::Credible(Credible::fit(base)?),
            RegressionMethod::Ccbi => Inference::Credible(Credible::fit(base)?.trimmed(self.settings.confidence)),
            RegressionMethod::Weighted => Inference::Weighted(Weighted::fit(base)?),
        })
    }

    /// For CCBI, coarser and finer bins than it evolved on. For `weighted`, the mean of both kinds of search, or either.
    fn choices(&self) -> Result<Vec<Choice>> {
        let (bins, adapted) = (&self.plan.bins, self.plan.adapted);
        let choice = |bins: &Bins, adapted: &'static [bool]| {
            Ok(Choice { estimates: self.validate(bins, adapted[0])?, bins: bins.clone(), adapted })
        };
        if adapted.len() > 1 {
            let [plain, with] = [choice(bins, &[false])?, choice(bins, &[true])?];
            let both = plain.estimates.iter().zip(&with.estimates).map(|(&a, &b)| Estimate::mean([a, b].into_iter()));
            return Ok(vec![Choice { bins: bins.clone(), adapted, estimates: both.collect() }, plain, with]);
        }
        if self.settings.method == RegressionMethod::Weighted
            || self.settings.uncalibrated
            || self.settings.bins.is_some()
        {
            return Ok(vec![choice(bins, adapted)?]);
        }
        let mut counts = vec![bins.count(), bins.count() / 2, 2, bins.count() * 2, (bins.count() * 4).min(MAX_BINS)];
        counts.dedup();
        counts.into_iter().map(|count| choice(&Bins::equal(count)?, adapted)).collect()
    }

    fn validate(&self, bins: &Bins, adapted: bool) -> Result<Vec<Estimate>> {
        let searches = self
            .learned
            .par_iter()
            .filter(|learned| learned.adaptation.is_some() == adapted && !learned.fold.validation.is_empty());
        let estimates = searches.map(|learned| {
            let base = CaseBase::new(
                learned.table.clone(),
                learned.labels,
                &learned.measure,
                learned.adaptation.clone(),
                bins.clone(),
            )?;
            Ok(self.fit(base)?.estimates(&self.cases.attributes.select(&learned.fold.validation)))
        });
        Ok(estimates.collect::<Result<Vec<_>>>()?.concat())
    }

    /// The summed interval score at the level asked for, or at the highest that these cases can calibrate.
    fn loss(&self, choice: &Choice, rows: &[usize]) -> f64 {
        let checks = || choice.estimates.iter().zip(rows.iter().map(|&row| self.labels[row]));
        let confidence = self.settings.confidence.min(rows.len() as f64 / (rows.len() + 1) as f64);
        let margin = Margins::new(checks().map(|(estimate, label)| estimate.margin_for(label)))
            .margin(confidence)
            .unwrap_or(0.0);
        let loss: f64 =
            checks().map(|(estimate, label)| interval_score(estimate.widened(margin), label, confidence)).sum();
        if choice.adapted.len() > 1 { loss * AVERAGE_BONUS } else { loss }
    }
}
