//! Training `ccbi` for classes, or for any solutions with a similarity.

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

impl Conclusion for ForSolutions<'_> {
    type Model = LearnedClassifier;

    fn pairs(&self, effort: Effort) -> u64 {
        let profiles =
            self.lessons.iter().map(|rows| SolutionProfile::queries(rows.len(), effort) as u64 * rows.len() as u64);
        let checks = self
            .roles
            .blind_parts()
            .map(|(fold, rows)| rows.len() as u64 * self.lessons[search_for(fold)].len() as u64);
        profiles.chain(checks).sum()
    }

    fn model(
        &self,
        mut found: Vec<(MeasureFile, History)>,
        settings: RegressionSettings,
        effort: Effort,
        progress: &Progress,
    ) -> Result<LearnedClassifier> {
        let ForSolutions { cases, labels, roles, backend, .. } = self;
        let fit = |(rows, (measure, _)): (&Vec<usize>, &(MeasureFile, History))| {
            let base = CaseBase::of_solutions((&cases.attributes, labels), rows, measure, self.bins.clone(), backend)?;
            CredibleClasses::fit(base, effort, progress)
        };
        let fitted = self.lessons.iter().zip(&found).map(fit).collect::<Result<Vec<_>>>()?;
        let mut answered = Vec::new();
        for (fold, rows) in roles.blind_parts() {
            let evidence = fitted[search_for(fold)].evidence(&cases.attributes.select(rows), progress)?;
            answered.extend(rows.iter().copied().zip(evidence));
        }
        let priors = priors(labels.steps().iter().copied(), fitted[0].solutions().count());
        let (measure, history) = found.swap_remove(0);
        let stored = StoredClasses {
            settings,
            measure,
            fitted: FittedClasses::Profile(fitted[0].profile.clone()),
            history,
            roles: roles.clone(),
            calibration: ClassCalibration::fit(CredibleClasses::FIRST_ODDS, &answered, labels.steps(), &priors),
            cases: (*cases).clone(),
        };
        LearnedClassifier::new(stored, backend)
    }
}
