//! Answers from similarities that the user computed. Nothing is learned: the training cases give the profile, and
//! calibration cross-fits it on them.

use std::collections::HashSet;
use std::sync::Arc;

use super::metrics::Answer;
use super::sets::CredibleAnswer;
use super::trial::Trial;
use crate::cases::{Cases, Labels};
use crate::error::refuse;
use crate::infer::{
    CaseBase, ClassCalibration, Credible, CredibleClasses, Effort, Estimate, Margins, Scope, Verdict, cases_needed,
    priors,
};
use crate::learn::Roles;
use crate::model::{Prediction, RegressionSettings, Status, solution_labels};
use crate::score::SuppliedMatrix;
use crate::{Progress, Result};

/// The answers to the calibration cases, each after its row.
type Blind<T> = Vec<(usize, T)>;

/// One split of the cases of a matrix.
pub struct MatrixRun<'a> {
    matrix: &'a SuppliedMatrix,
    cases: &'a Cases,
    settings: &'a RegressionSettings,
    trial: &'a Trial<'a>,
    /// The training cases, and what each of them does.
    training: Cases,
    roles: Roles,
}

impl<'a> MatrixRun<'a> {
    pub fn new(
        matrix: &'a SuppliedMatrix,
        cases: &'a Cases,
        settings: &'a RegressionSettings,
        trial: &'a Trial<'a>,
    ) -> Result<MatrixRun<'a>> {
        let mut training = cases.select(&trial.split.train);
        if training.attributes.is_nested() {
            training.attributes = matrix.cases(&trial.split.train)?;
        }
        let needed = cases_needed(settings.confidence)?;
        if !settings.uncalibrated && training.rows() < needed.max(3) {
            refuse!(
                "a confidence of {} needs at least {} cases", settings.confidence, needed.max(3);
                "add cases, lower " [confidence] ", or use " [uncalibrated] ", which promises nothing"
            );
        }
        let roles = match settings.uncalibrated {
            true => Roles::default(),
            false => Roles::for_pairs(&training, trial.seed, needed)?.without_validation(),
        };
        Ok(MatrixRun { matrix, cases, settings, trial, training, roles })
    }

    /// The rows of the matrix for some places among the training cases.
    fn rows(&self, places: &[usize]) -> Vec<usize> {
        places.iter().map(|&place| self.trial.split.train[place]).collect()
    }

    /// The answers to the calibration cases, and then those to the test cases. `answer` takes the
    /// rows of some cases, and those of some queries.
    fn blind_and_tested<T>(&self, answer: impl Fn(&[usize], &[usize]) -> Result<Vec<T>>) -> Result<(Blind<T>, Vec<T>)> {
        let known = |fold: Option<usize>| self.rows(&self.roles.known(&self.training, fold));
        let mut blind = Vec::new();
        for (fold, places) in self.roles.blind_parts() {
            self.trial.reach(0.0)?;
            let rows = self.rows(places);
            blind.extend(rows.iter().copied().zip(answer(&known(fold), &rows)?));
        }
        Ok((blind, answer(&known(None), &self.trial.split.test)?))
    }

    pub fn intervals(&self) -> Result<Vec<Answer>> {
        let RegressionSettings { confidence, uncalibrated, .. } = *self.settings;
        let labels = self.cases.target.numeric_labels()?;
        let progress = &Progress::default();
        let (blind, tested) = self.blind_and_tested(|known, queries| {
            let own = Labels::on_grid(&known.iter().map(|&row| labels[row]).collect::<Vec<_>>());
            let base = CaseBase::of_matrix(self.matrix, known, own, self.trial.backend)?;
            let mut credible = Credible::fit(base, Effort::Full, progress)?;
            if !uncalibrated {
                credible = credible.trimmed(confidence, Effort::Full, progress)?;
            }
            credible.estimates(&self.matrix.cases(queries)?, progress)
        })?;
        let groups =
            self.cases.group_keys().map(|keys| blind.iter().map(|&(row, _)| keys[row]).collect::<HashSet<_>>());
        let margins = Margins::new(blind.iter().map(|(row, estimate)| estimate.margin_for(labels[*row])));
        let margins = margins.in_groups(groups.map_or(blind.len(), |groups| groups.len()));
        let margin = (!uncalibrated).then(|| margins.margin(confidence)).transpose()?;

        // The margin comes from differences of labels, whose rounding must not push one that ties out of its interval.
        let noise = 1e-12 * labels.iter().fold(0.0, |most, label| label.abs().max(most));
        let answer = |estimate: Estimate| {
            let ends = margin.map_or([estimate.lower, estimate.upper], |margin| estimate.widened(margin + noise));
            let interval = (ends[0] <= ends[1]).then_some(ends);
            let status = if interval.is_some() { Status::Ok } else { Status::Empty };
            Answer::Interval(Prediction { interval, point: estimate.centre(), status, outside: Vec::new() }, confidence)
        };
        Ok(tested.into_iter().map(answer).collect())
    }

    pub fn sets(&self) -> Result<Vec<Answer>> {
        let RegressionSettings { confidence, uncalibrated, ref solution_similarity, .. } = *self.settings;
        let labels = solution_labels(self.cases, solution_similarity.as_ref())?;
        let solutions = labels.solutions().expect("they were made so");
        let progress = &Progress::default();
        let (blind, tested) = self.blind_and_tested(|known, queries| {
            let base = CaseBase::of_matrix(self.matrix, known, labels.select(known), self.trial.backend)?;
            CredibleClasses::fit(base, Effort::Full, progress)?.evidence(&self.matrix.cases(queries)?, progress)
        })?;
        let priors = priors(self.trial.split.train.iter().map(|&row| labels.steps()[row]), solutions.count());
        let calibration = ClassCalibration::fit(CredibleClasses::FIRST_ODDS, &blind, labels.steps(), &priors);
        let scope = Scope::new(self.cases, None, confidence)?;
        let margins = scope.margins(&calibration.checks, labels.steps(), solutions.count(), confidence);

        let verdicts = tested.iter().map(|evidence| {
            let verdict = Verdict::new(evidence, &calibration.odds, &priors);
            if uncalibrated { verdict.among(CredibleClasses::credible_set(evidence)) } else { verdict.within(&margins) }
        });
        let all: Arc<[u32]> = (0..solutions.count() as u32).collect();
        Ok(CredibleAnswer::all(solutions, &all, verdicts.collect()).map(Answer::Credible).collect())
    }
}

/// The class that most of some cases have, given nearest first. The nearer case settles a tie.
pub fn commonest(classes: &[f64]) -> f64 {
    let votes = |class: &&f64| classes.iter().filter(|other| other == class).count();
    *classes.iter().rev().max_by_key(votes).expect("there is a training case")
}
