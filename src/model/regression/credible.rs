//! Training CCBI: a search for the model's measure and one for each fold, the choice of bins, and calibration.

use rayon::prelude::*;

use super::regressor::Regressor;
use super::stored::{Trained, working_labels};
use crate::cases::{Cases, Table};
use crate::infer::{
    CaseBase, Credible, Effort, Estimate, Inference, Known, Margins, StandIn, interval_score, stand_ins,
};
use crate::learn::{History, Roles, Search, all_but, in_mixed_order};
use crate::limits::MAX_BINS;
use crate::measure::MeasureFile;
use crate::model::learning::{
    Conclusion, CredibleRecipe, Patience, RegressionSettings, SearchCourse, calibration_cases,
};
use crate::score::{Backend, Bins};
use crate::{Progress, Result};

/// The pair evaluations of a default training.
const BUDGET: f64 = 3.5e11;
/// The nearest cases give the point if they miss by less than this share of what the sets' centres do.
const CLEARLY_BETTER: f64 = 0.8;

/// What one search learns from.
struct Lesson {
    /// The fold that it does not see.
    fold: Option<usize>,
    known: Known,
}

pub struct ForIntervals<'a> {
    cases: &'a Cases,
    labels: Vec<f64>,
    recipe: CredibleRecipe,
    roles: Roles,
    stand_ins: Vec<StandIn>,
    /// The bins of the evolution and then, unless those were given, coarser and finer ones.
    bin_choices: Vec<Bins>,
    /// The first gives the model's measure.
    lessons: Vec<Lesson>,
    backend: Backend,
}

impl CredibleRecipe {
    /// The cases at some rows, with an adaptation if that is wanted.
    fn known(&self, table: &Table, labels: &[f64], rows: &[usize]) -> Known {
        let known = Known::select(table, labels, rows);
        if self.adapt { known.adapted() } else { known }
    }
}

impl<'a> ForIntervals<'a> {
    pub fn course(cases: &'a Cases, recipe: CredibleRecipe, backend: &Backend) -> Result<SearchCourse<Self>> {
        let Some(confidence) = recipe.confidence else {
            return ForIntervals::in_file_order(cases, Roles::default(), recipe, backend);
        };
        let roles = Roles::for_pairs(cases, recipe.breeding.seed, calibration_cases(cases, confidence)?)?;
        let distinct = in_mixed_order(cases, &all_but(cases.rows(), &roles.copies));
        let stand_ins = stand_ins(&cases.attributes, cases.target.numeric_labels()?, &distinct, recipe.log_target);
        ForIntervals::with_roles(cases, roles, Roles::precedents, stand_ins, recipe, backend)
    }

    /// Its searches take the cases as they come, as those of the paper and of the first release do.
    pub fn in_file_order(
        cases: &'a Cases,
        roles: Roles,
        recipe: CredibleRecipe,
        backend: &Backend,
    ) -> Result<SearchCourse<Self>> {
        ForIntervals::with_roles(cases, roles, Roles::known, Vec::new(), recipe, backend)
    }

    fn with_roles(
        cases: &'a Cases,
        roles: Roles,
        rows_of_search: fn(&Roles, &Cases, Option<usize>) -> Vec<usize>,
        stand_ins: Vec<StandIn>,
        recipe: CredibleRecipe,
        backend: &Backend,
    ) -> Result<SearchCourse<Self>> {
        let table = &cases.attributes;
        let labels = working_labels(cases, &stand_ins, recipe.log_target)?;
        // Without held-out cases, the model's own measure is learned from all.
        let own = roles.held_out.is_empty().then_some(None);
        let folds: Vec<Option<usize>> = own.into_iter().chain((0..roles.folds.len()).map(Some)).collect();
        let lesson = |&fold: &Option<usize>| Lesson {
            fold,
            known: recipe.known(table, &labels, &rows_of_search(&roles, cases, fold)),
        };
        let lessons: Vec<Lesson> = folds.par_iter().map(lesson).collect();
        let sizes: Vec<usize> = lessons.iter().map(|lesson| lesson.known.labels.len()).collect();
        let per_root = match (recipe.adapt, sizes.len()) {
            (true, _) => 3,
            (false, 1) => 18,
            (false, _) => 8,
        };
        let distinct = table.select(&all_but(cases.rows(), &roles.copies));
        let evolution = recipe.evolution(&distinct, &sizes, Patience { per_root, budget: BUDGET })?;

        let evolved = evolution.bins.count();
        let mut counts = vec![evolved, evolved / 2, 2, evolved * 2, (evolved * 4).min(MAX_BINS)];
        counts.dedup();
        let bin_choices = match &recipe.bins {
            Some(bins) => vec![bins.clone()],
            None => counts.into_iter().map(Bins::equal).collect::<Result<_>>()?,
        };
        let own =
            ForIntervals { cases, labels, recipe, roles, stand_ins, bin_choices, lessons, backend: backend.clone() };
        SearchCourse::new(own, sizes.len(), evolution, backend, |own, place, evolution| {
            let known = &own.lessons[place].known;
            Search::new(known.table.clone(), &known.residuals(), evolution, &[place as u64, own.recipe.adapt.into()])
        })
    }

    /// For each choice of bins, the estimates of the folds' measures for their own folds. Their points are the
    /// nearest cases' mean labels.
    fn validate(&self, measures: &[&MeasureFile], confidence: f64, progress: &Progress) -> Result<Vec<Vec<Estimate>>> {
        let of_fold = |(lesson, measure, fold): (&Lesson, &MeasureFile, usize)| {
            let queries = self.cases.attributes.select(&self.roles.folds[fold]);
            let finest = self.bin_choices[self.bin_choices.len() - 1].clone();
            let fine = Credible::fit(
                CaseBase::new(lesson.known.clone(), measure, finest, &self.backend)?,
                Effort::Full,
                progress,
            )?;
            let means = fine.mean_labels(&queries, point_cases(&lesson.known), progress)?;
            let estimates = |bins: &Bins| {
                let credible = fine.with_bins(bins.clone(), progress)?;
                let sets = credible.trimmed(confidence, Effort::Full, progress)?.estimates(&queries, progress)?;
                Ok(sets.into_iter().zip(&means).map(|(set, &mean)| Estimate { point: Some(mean), ..set }).collect())
            };
            self.bin_choices.iter().map(estimates).collect::<Result<Vec<Vec<_>>>>()
        };
        let folds = self
            .lessons
            .par_iter()
            .zip(measures)
            .filter_map(|(lesson, &measure)| Some((lesson, measure, lesson.fold?)));
        let by_fold = folds.map(of_fold).collect::<Result<Vec<_>>>()?;
        let of_choice = |choice: usize| by_fold.iter().flat_map(|fold| fold[choice].iter().copied()).collect();
        Ok((0..self.bin_choices.len()).map(of_choice).collect())
    }

    /// Whether the points of estimates for the folds are clearly better than their centres, as with skewed labels.
    fn points_help(&self, estimates: &[Estimate]) -> bool {
        let checks = || estimates.iter().zip(self.roles.folds.iter().flatten().map(|&row| self.labels[row]));
        let misses = |point: fn(&Estimate) -> f64| checks().map(|(one, label)| (point(one) - label).abs()).sum::<f64>();
        misses(|one| one.point.unwrap_or(one.centre())) < CLEARLY_BETTER * misses(Estimate::centre)
    }

    /// The summed interval score of estimates for the folds, at this level or the highest that they can calibrate.
    fn score(&self, estimates: &[Estimate], confidence: f64) -> f64 {
        let checks = || estimates.iter().zip(self.roles.folds.iter().flatten().map(|&row| self.labels[row]));
        let confidence = confidence.min(estimates.len() as f64 / (estimates.len() + 1) as f64);
        let margins = Margins::new(checks().map(|(estimate, label)| estimate.margin_for(label)));
        let margin = margins.margin(confidence).unwrap_or(0.0);
        checks().map(|(estimate, label)| interval_score(estimate.widened(margin), label, confidence)).sum()
    }
}

/// The nearest cases that a point would come from.
fn point_cases(known: &Known) -> usize {
    known.labels.len().isqrt().min(100)
}

impl Conclusion for ForIntervals<'_> {
    type Model = Regressor;

    fn pairs(&self, effort: Effort) -> u64 {
        let Roles { folds, held_out, .. } = &self.roles;
        let base = self.labels.len() - held_out.len();
        let answers = (held_out.len() + folds.iter().map(Vec::len).sum::<usize>()) as u64 * base as u64;
        // Only calibration on held-out cases allows a hurry.
        if effort == Effort::Hurried && !held_out.is_empty() {
            return effort.pairs(base) + answers;
        }
        let choices = self.bin_choices.len() as u64;
        Effort::Full.pairs(base) + folds.len() as u64 * (1 + choices) * (base as u64).pow(2) + choices * answers
    }

    fn model(
        &self,
        mut found: Vec<(MeasureFile, History)>,
        settings: RegressionSettings,
        effort: Effort,
        progress: &Progress,
    ) -> Result<Regressor> {
        let (choice, mut cross_fitted) = match self.recipe.confidence {
            Some(confidence) if effort == Effort::Full => {
                let measures: Vec<&MeasureFile> = found.iter().map(|(measure, _)| measure).collect();
                let choices = self.validate(&measures, confidence, progress)?.into_iter().enumerate();
                let scored = choices.map(|choice| (self.score(&choice.1, confidence), choice));
                scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a choice").1
            }
            _ => (0, Vec::new()),
        };
        let (measure, history) = found.swap_remove(0);
        let known = self.recipe.known(&self.cases.attributes, &self.labels, &self.roles.precedents(self.cases, None));
        let base = CaseBase::new(known, &measure, self.bin_choices[choice].clone(), &self.backend)?;
        let mut credible = Credible::fit(base, effort, progress)?;
        if let Some(confidence) = self.recipe.confidence {
            credible = credible.trimmed(confidence, effort, progress)?;
        }
        if self.points_help(&cross_fitted) {
            credible.point_cases = Some(point_cases(&credible.base.known));
        } else {
            cross_fitted.iter_mut().for_each(|estimate| estimate.point = None);
        }
        let estimates = match &self.roles.held_out[..] {
            [] => cross_fitted,
            held_out => credible.estimates(&self.cases.attributes.select(held_out), progress)?,
        };
        let inference = Inference::Credible(credible);
        let trained = Trained {
            measure,
            log_target: self.recipe.log_target,
            inference,
            history,
            roles: self.roles.clone(),
            stand_ins: self.stand_ins.clone(),
            estimates,
        };
        Regressor::of(trained, settings, self.cases)
    }
}
