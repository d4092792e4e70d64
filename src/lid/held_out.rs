//! Many splits of one set of cases, which is indexed once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

use super::answer::Answer;
use super::calibration::Trial;
use super::case_base::CaseBase;
use super::case_set::CaseSet;
use super::distances::Distances;
use super::settings::ClassifierSettings;
use super::solver::Solver;
use crate::cases::Cases;
use crate::infer::{ClassCalibration, Evidence, Odds, Scope, Verdict, cases_needed, strata};
use crate::learn::{Roles, candidates};
use crate::{Progress, Result};

/// Distances that differ by less are equal but for rounding.
const TIE: f32 = 1e-6;

/// Settings with the support that they came to, and their calibration.
type Calibrated = (ClassifierSettings, ClassCalibration);

/// Answers some cases from others, as a [`Classifier`](super::Classifier) would that was fitted to those others alone.
#[derive(Debug)]
pub struct HeldOut {
    base: CaseBase,
    /// The rows that can calibrate, and the copies.
    candidates: OnceLock<(Vec<usize>, Vec<usize>)>,
    /// For leaving one out, by the settings that were asked for.
    on_all: Mutex<Vec<(ClassifierSettings, Calibrated)>>,
}

impl HeldOut {
    /// Indexes the cases.
    pub fn new(cases: &Cases) -> Result<HeldOut> {
        Ok(HeldOut { base: CaseBase::new(cases)?, candidates: OnceLock::new(), on_all: Mutex::default() })
    }

    /// The names of the classes, sorted.
    pub fn classes(&self) -> &[String] {
        &self.base.index.classes
    }

    /// The class of each case, as an index into [`classes`](Self::classes).
    pub fn labels(&self) -> &[u32] {
        &self.base.index.labels
    }

    /// Keeps the given rows for training.
    pub fn train_on(&self, rows: &[usize]) -> Fold {
        Fold(self.base.subset(rows.iter().copied()))
    }

    /// Trains a classifier on some rows of the `cases`, which are those that were indexed, and answers others. The
    /// queries are drawn like the cases, so none gets a margin of its own for its blanks.
    pub fn classify(
        &self,
        cases: &Cases,
        settings: &ClassifierSettings,
        train: &[usize],
        test: &[usize],
    ) -> Result<Vec<Answer>> {
        let Fold(base) = self.train_on(train);
        let scope = Scope::new(cases, settings.calibrate_by.as_deref(), settings.confidence)?;
        let (settings, calibration) = if train.len() + 1 == cases.rows() {
            self.calibrated_on_all(cases, settings)
        } else {
            self.calibrated(cases, &base, settings)
        }?;
        let (solver, _) = Solver::train(&base, &settings, &Progress::default())?;
        let rows: Vec<u32> = test.iter().map(|&row| row as u32).collect();
        let decisions = solver.decide(&base, &settings, &base.index.cases, &rows);

        let priors = base.priors();
        let distinct = 1.0 - self.candidates(cases).1.len() as f64 / cases.rows() as f64;
        let stratum = strata(&cases.attributes, scope.attribute);
        let mut by_stratum = HashMap::new();
        let mut by_term = foldhash::HashMap::default();
        let mut answers = Vec::with_capacity(test.len());
        for (decision, &row) in decisions.into_iter().zip(test) {
            let margins = by_stratum.entry(stratum(row)).or_insert_with(|| {
                let checks = scope.checks(cases, &calibration.checks, stratum(row));
                scope.margins(&checks, self.labels(), priors.len(), settings.confidence)
            });
            let judge = || {
                Arc::new(
                    Verdict::new(&decision.evidence(&priors, distinct), &calibration.odds, &priors).within(margins),
                )
            };
            // Many queries reach one term, and all that it alone decides are alike.
            let verdict = match &decision.ballots[..] {
                [only] => by_term.entry((Arc::as_ptr(&only.finding), stratum(row))).or_insert_with(judge).clone(),
                _ => judge(),
            };
            answers.push(Answer::new(&base.index, decision, verdict));
        }
        Ok(answers)
    }

    fn candidates(&self, cases: &Cases) -> &(Vec<usize>, Vec<usize>) {
        self.candidates.get_or_init(|| candidates(cases, 0))
    }

    fn calibrated(&self, cases: &Cases, base: &CaseBase, settings: &ClassifierSettings) -> Result<Calibrated> {
        let needed = cases_needed(settings.confidence)?;
        let (rows, copies) = self.candidates(cases);
        let mut is_member = vec![false; cases.rows()];
        base.members.positions().for_each(|position| is_member[base.index.rows[position as usize] as usize] = true);
        let rows = rows.iter().copied().filter(|&row| is_member[row]).collect();
        let roles = Roles::for_terms(cases, rows, copies.clone(), settings.seed, needed);
        let trial = Trial { cases, base, roles, progress: &Progress::default() };
        let settings = trial.with_support(settings)?;
        let calibration = trial.calibration(&settings)?.classes;
        Ok((settings, calibration))
    }

    /// Leaving one out would calibrate as often as there are cases, each time with nearly the same result.
    fn calibrated_on_all(&self, cases: &Cases, settings: &ClassifierSettings) -> Result<Calibrated> {
        let kept = || self.on_all.lock().expect("a vector's methods do not panic");
        if let Some((_, found)) = kept().iter().find(|(asked, _)| asked == settings) {
            return Ok(found.clone());
        }
        let found = self.calibrated(cases, &self.base, settings)?;
        kept().push((settings.clone(), found.clone()));
        Ok(found)
    }
}

/// The training cases of one split. Its methods take rows of the whole set as queries, and panic past its end.
#[derive(Debug)]
pub struct Fold(CaseBase);

impl Fold {
    /// The commonest class, with each class's share as its probability.
    pub fn majority_class(&self) -> Verdict {
        let answer = Some(self.0.finding(Vec::new(), &self.0.members).class);
        Verdict::new(&Evidence { answer, clues: Vec::new() }, &Odds::default(), &self.0.priors())
    }

    /// For each row, the class of the training case nearest by the `uniform` measure. If several are, they vote.
    pub fn nearest_neighbour_classes(&self, rows: &[usize]) -> Vec<u32> {
        let index = &*self.0.index;
        let cases = Distances::new(&self.0);
        let classify = |&row: &usize| {
            let distances = cases.of_query(&index.cases, row as u32, 0.5);
            let least = distances.iter().copied().fold(f32::INFINITY, f32::min);
            let nearest = cases.rows.iter().zip(&distances).filter(|&(_, &distance)| distance <= least + TIE);
            // The cases are in order of class, as a set needs them.
            self.0.finding(Vec::new(), &CaseSet::all(nearest.map(|(&row, _)| index.labels[row as usize]))).class
        };
        rows.par_iter().map(classify).collect()
    }
}
