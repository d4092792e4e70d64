//! From the measures of the searches to the inferences of a model: the choices that validation makes, and calibration.

use rayon::prelude::*;

use super::recipe::{Adapt, Plan, Recipe, Way};
use crate::cases::Table;
use crate::infer::{CaseBase, Credible, Effort, Estimate, Inference, Known, Margins, Weighted, interval_score};
use crate::learn::History;
use crate::limits::MAX_BINS;
use crate::measure::MeasureFile;
use crate::score::{Backend, Bins};
use crate::{Progress, Result};

/// An average of both kinds of search is the steadier choice, so one kind alone must beat it clearly.
const AVERAGE_BONUS: f64 = 0.95;

/// What one search learns from.
pub struct Lesson {
    /// The fold that it does not see.
    pub fold: Option<usize>,
    pub known: Known,
}

/// One search's result.
pub struct Learned<'a> {
    pub lesson: &'a Lesson,
    pub measure: MeasureFile,
    pub history: History,
}

/// The parts of a model.
pub struct Assembled<'a> {
    pub members: Vec<(&'a Learned<'a>, Inference)>,
    /// For the rows that calibrate.
    pub estimates: Vec<Estimate>,
}

pub struct Assembly<'a> {
    pub table: &'a Table,
    pub labels: &'a [f64],
    pub recipe: &'a Recipe,
    pub plan: &'a Plan,
    pub effort: Effort,
    pub backend: &'a Backend,
    pub progress: &'a Progress,
}

impl Assembly<'_> {
    /// The pair evaluations that [`Assembly::finish`] takes, at most.
    pub fn pairs(&self) -> u64 {
        let roles = &self.plan.roles;
        let base = self.labels.len() - roles.held_out.len();
        let square = |cases: usize| (cases as u64).pow(2);
        let answers = (roles.held_out.len() + roles.folds.concat().len()) as u64 * base as u64;
        let folds = roles.folds.len() as u64;
        match self.recipe.way {
            Way::Paper { .. } => square(base),
            Way::Credible { .. } if self.effort == Effort::Hurried => self.effort.pairs(base) + answers,
            Way::Credible { .. } => {
                let choices = self.bin_choices().map_or(1, |choices| choices.len() as u64);
                self.effort.pairs(base) + folds * (1 + choices) * square(base) + choices * answers
            }
            Way::Weighted { .. } => self.recipe.adapt.searches().len() as u64 * (2 * folds * square(base) + answers),
        }
    }

    pub fn finish<'a>(&self, learned: &'a [Learned<'a>]) -> Result<Assembled<'a>> {
        let roles = &self.plan.roles;
        let known = Known::select(self.table, self.labels, &roles.known(self.labels.len(), None));
        let first = || if self.recipe.adapt == Adapt::Always { known.adapted() } else { known.clone() };
        let (members, cross_fitted) = match &self.recipe.way {
            Way::Paper { bins } => {
                let base = CaseBase::new(first(), &learned[0].measure, bins.clone(), self.backend)?;
                (
                    vec![(&learned[0], Inference::Credible(Credible::fit(base, Effort::Full, self.progress)?))],
                    Vec::new(),
                )
            }
            &Way::Credible { confidence, .. } => {
                let (bins, estimates) = self.choose_bins(learned, confidence)?;
                let base = CaseBase::new(first(), &learned[0].measure, bins, self.backend)?;
                let credible = Credible::fit(base, self.effort, self.progress)?;
                let trimmed = credible.trimmed(confidence, self.effort, self.progress)?;
                (vec![(&learned[0], Inference::Credible(trimmed))], estimates)
            }
            &Way::Weighted { confidence } => {
                let (adapt, estimates) = self.choose_adaptation(learned, confidence)?;
                let adapted = if adapt == Adapt::Never { known.clone() } else { known.adapted() };
                let chosen = learned.par_iter().filter(|one| adapt.searches().contains(&one.is_adapted()));
                let members = chosen.map(|one| {
                    let known = if one.is_adapted() { &adapted } else { &known };
                    Ok((one, Inference::Weighted(self.weighted(known, one)?)))
                });
                (members.collect::<Result<_>>()?, estimates)
            }
        };
        if roles.held_out.is_empty() {
            return Ok(Assembled { members, estimates: cross_fitted });
        }
        let inferences: Vec<Inference> = members.iter().map(|(_, inference)| inference.clone()).collect();
        let estimates = Inference::mean_estimates(&inferences, &self.table.select(&roles.held_out), self.progress)?;
        Ok(Assembled { members, estimates })
    }

    fn weighted(&self, known: &Known, learned: &Learned) -> Result<Weighted> {
        Weighted::fit(CaseBase::new(known.clone(), &learned.measure, Bins::default(), self.backend)?, self.progress)
    }

    /// The bins of the evolution and, unless those were given, coarser and finer ones.
    fn bin_choices(&self) -> Result<Vec<Bins>> {
        if let Way::Credible { bins: Some(bins), .. } = &self.recipe.way {
            return Ok(vec![bins.clone()]);
        }
        let evolved = self.plan.evolution.bins.count();
        let mut counts = vec![evolved, evolved / 2, 2, evolved * 2, (evolved * 4).min(MAX_BINS)];
        counts.dedup();
        counts.into_iter().map(Bins::equal).collect()
    }

    /// The bins that validate best, and their estimates for the folds.
    fn choose_bins(&self, learned: &[Learned], confidence: f64) -> Result<(Bins, Vec<Estimate>)> {
        if self.effort == Effort::Hurried {
            return Ok((self.plan.evolution.bins.clone(), Vec::new()));
        }
        let choices = self.bin_choices()?;
        let by_fold = self.validate(learned, |one, queries| {
            let finest = choices[choices.len() - 1].clone();
            let base = CaseBase::new(one.lesson.known.clone(), &one.measure, finest, self.backend)?;
            let fine = Credible::fit(base, Effort::Full, self.progress)?;
            let estimates = |bins: &Bins| {
                let credible = fine.with_bins(bins.clone(), self.progress)?;
                credible.trimmed(confidence, Effort::Full, self.progress)?.estimates(queries, self.progress)
            };
            choices.iter().map(estimates).collect::<Result<Vec<_>>>()
        })?;
        let of_choice = |choice: usize| by_fold.iter().flat_map(|fold| fold[choice].iter().copied()).collect();
        let rivals = choices.iter().enumerate().map(|(choice, bins)| (bins.clone(), of_choice(choice), 1.0));
        Ok(self.best(rivals, confidence))
    }

    /// The mean of both kinds of search, or either alone, and its estimates for the folds.
    fn choose_adaptation(&self, learned: &[Learned], confidence: f64) -> Result<(Adapt, Vec<Estimate>)> {
        let all = self.validate(learned, |one, queries| {
            self.weighted(&one.lesson.known, one)?.estimates(queries, self.progress)
        })?;
        if self.recipe.adapt != Adapt::Both {
            return Ok((self.recipe.adapt, all.concat()));
        }
        let [plain, adapted]: [Vec<Estimate>; 2] =
            [0, 1].map(|kind| all.chunks(2).flat_map(|fold| fold[kind].clone()).collect());
        let both = plain.iter().zip(&adapted).map(|(&a, &b)| Estimate::mean([a, b].into_iter())).collect();
        Ok(self.best(
            [(Adapt::Both, both, AVERAGE_BONUS), (Adapt::Never, plain, 1.0), (Adapt::Always, adapted, 1.0)],
            confidence,
        ))
    }

    /// What `answer` makes of each search that has a fold, and of that fold's cases.
    fn validate<T: Send>(
        &self,
        learned: &[Learned],
        answer: impl Fn(&Learned, &Table) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let validated = learned.par_iter().filter_map(|one| Some((one, &self.plan.roles.folds[one.lesson.fold?])));
        validated.map(|(one, rows)| answer(one, &self.table.select(rows))).collect()
    }

    /// The rival whose estimates for the folds have the least interval score, times its factor. The level is the one
    /// asked for, or the highest that these cases can calibrate.
    fn best<T>(
        &self,
        rivals: impl IntoIterator<Item = (T, Vec<Estimate>, f64)>,
        confidence: f64,
    ) -> (T, Vec<Estimate>) {
        let labels: Vec<f64> = self.plan.roles.folds.iter().flatten().map(|&row| self.labels[row]).collect();
        let confidence = confidence.min(labels.len() as f64 / (labels.len() + 1) as f64);
        let scored = rivals.into_iter().map(|(rival, estimates, factor)| {
            let checks = || estimates.iter().zip(labels.iter().copied());
            let margins = Margins::new(checks().map(|(estimate, label)| estimate.margin_for(label)));
            let margin = margins.margin(confidence).unwrap_or(0.0);
            let score: f64 =
                checks().map(|(estimate, label)| interval_score(estimate.widened(margin), label, confidence)).sum();
            (score * factor, (rival, estimates))
        });
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a rival").1
    }
}

impl Learned<'_> {
    fn is_adapted(&self) -> bool {
        self.lesson.known.adaptation.is_some()
    }
}
