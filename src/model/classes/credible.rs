//! Training `ccbi` for classes, or for any solutions with a similarity.

use std::sync::Arc;

use super::classifier::LearnedClassifier;
use super::inference::solution_labels;
use super::stored::{FittedClasses, StoredClasses};
use crate::cases::{Cases, Labels};
use crate::infer::{CaseBase, ClassCalibration, CredibleClasses, Effort, SolutionProfile, priors};
use crate::learn::{History, Roles, Search, all_but};
use crate::measure::{MeasureFile, SolutionSimilarity};
use crate::model::learning::{Conclusion, CredibleRecipe, Patience, RegressionSettings, SearchCourse};
use crate::score::{Backend, Bins};
use crate::{Progress, Result};

/// A pair costs more than it does for numbers, and no race saves any.
const PATIENCE: Patience = Patience { per_root: 4, budget: 1e11 };

pub struct ForSolutions<'a> {
    cases: &'a Cases,
    labels: Labels,
    roles: Roles,
    /// The rows of each search: first those that answer queries, and then those that each fold may see.
    lessons: Vec<Vec<usize>>,
    bins: Bins,
    backend: Backend,
}

impl<'a> ForSolutions<'a> {
    /// At least `needed` cases calibrate, unless the recipe has no confidence.
    pub fn course(
        cases: &'a Cases,
        recipe: &CredibleRecipe,
        similarity: Option<&SolutionSimilarity>,
        needed: usize,
        backend: &Backend,
    ) -> Result<SearchCourse<Self>> {
        let labels = solution_labels(cases, similarity)?;
        let roles = match recipe.confidence {
            Some(_) => Roles::for_pairs(cases, recipe.breeding.seed, needed)?.without_validation(),
            None => Roles::default(),
        };
        let folds = [None].into_iter().chain((0..roles.folds.len()).map(Some));
        let lessons: Vec<Vec<usize>> = folds.map(|fold| roles.precedents(cases, fold)).collect();
        let sizes: Vec<usize> = lessons.iter().map(Vec::len).collect();
        let distinct = cases.attributes.select(&all_but(cases.rows(), &roles.copies));
        let evolution = recipe.evolution(&distinct, &sizes, PATIENCE)?;

        let own =
            ForSolutions { cases, labels, roles, lessons, bins: evolution.bins.clone(), backend: backend.clone() };
        SearchCourse::new(own, sizes.len(), evolution, backend, |own, place, evolution| {
            let rows = &own.lessons[place];
            Search::of_solutions(
                cases.attributes.select(rows).into(),
                own.labels.select(rows),
                evolution,
                &[place as u64],
            )
        })
    }
}

/// The search whose measure never saw a fold, or the held-out cases.
fn search_for(fold: Option<usize>) -> usize {
    fold.map_or(0, |fold| fold + 1)
}

/// The parts of a model that depend on its measure.
struct Candidate {
    measure: MeasureFile,
    profile: Arc<SolutionProfile>,
    calibration: ClassCalibration,
}

impl Candidate {
    fn log_loss(&self) -> f64 {
        self.calibration.checks.iter().map(|check| -libm::log(check.of_truth.into())).sum()
    }
}

impl ForSolutions<'_> {
    /// There is a measure for each lesson.
    fn candidate(&self, measures: Vec<&MeasureFile>, effort: Effort, progress: &Progress) -> Result<Candidate> {
        let ForSolutions { cases, labels, roles, backend, .. } = self;
        let fit = |(rows, &measure): (&Vec<usize>, _)| {
            let base = CaseBase::of_solutions(
                cases.attributes.select(rows),
                labels.select(rows),
                measure,
                self.bins.clone(),
                backend,
            )?;
            CredibleClasses::fit(base, effort, progress)
        };
        let fitted = self.lessons.iter().zip(&measures).map(fit).collect::<Result<Vec<_>>>()?;
        let mut answered = Vec::new();
        for (fold, rows) in roles.blind_parts() {
            let evidence = fitted[search_for(fold)].evidence(&cases.attributes.select(rows), progress)?;
            answered.extend(rows.iter().copied().zip(evidence));
        }
        let priors = priors(labels.steps().iter().copied(), fitted[0].solutions().count());
        let calibration = ClassCalibration::fit(CredibleClasses::FIRST_ODDS, &answered, labels.steps(), &priors);
        Ok(Candidate { measure: measures[0].clone(), profile: fitted[0].profile.clone(), calibration })
    }

    fn is_calibrated(&self) -> bool {
        self.roles.blind_parts().next().is_some()
    }
}

impl Conclusion for ForSolutions<'_> {
    type Model = LearnedClassifier;

    fn pairs(&self, effort: Effort) -> u64 {
        let size = |search: usize| self.lessons[search].len();
        let profiles = (0..self.lessons.len()).map(|search| (SolutionProfile::queries(size(search), effort), search));
        let checks = self.roles.blind_parts().map(|(fold, rows)| (rows.len(), search_for(fold)));
        let each: u64 = profiles.chain(checks).map(|(queries, search)| queries as u64 * size(search) as u64).sum();
        if self.is_calibrated() { 2 * each } else { each }
    }

    fn model(
        &self,
        mut found: Vec<(MeasureFile, History)>,
        settings: RegressionSettings,
        effort: Effort,
        progress: &Progress,
    ) -> Result<LearnedClassifier> {
        let mut best = self.candidate(found.iter().map(|(measure, _)| measure).collect(), effort, progress)?;
        // The errors see only each bin's worst pair. With many classes, a measure can lower them by setting a few
        // classes apart, and blur all the others.
        if self.is_calibrated() && settings.generations != Some(0) {
            let start = self.candidate(found.iter().map(|(_, history)| &history.start).collect(), effort, progress)?;
            if start.log_loss() < best.log_loss() {
                best = start;
            }
        }
        let stored = StoredClasses {
            settings,
            measure: best.measure,
            fitted: FittedClasses::Profile(best.profile),
            history: found.swap_remove(0).1,
            roles: self.roles.clone(),
            calibration: best.calibration,
            upkeep: None,
            cases: self.cases.clone(),
        };
        LearnedClassifier::new(stored, &self.backend)
    }
}
