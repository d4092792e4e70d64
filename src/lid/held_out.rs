//! Many splits of one set of cases, which is indexed once.

use rayon::prelude::*;

use super::answer::Answer;
use super::case_base::CaseBase;
use super::distances::Distances;
use super::settings::ClassifierSettings;
use super::solver::Solver;
use crate::cases::Cases;
use crate::{Progress, Result};

/// Answers some cases from others, as a [`Classifier`](super::Classifier) would that was fitted to those others alone.
#[derive(Debug)]
pub struct HeldOut(CaseBase);

impl HeldOut {
    /// Indexes the cases.
    pub fn new(cases: &Cases) -> Result<HeldOut> {
        CaseBase::new(cases).map(HeldOut)
    }

    /// The names of the classes, sorted.
    pub fn classes(&self) -> &[String] {
        &self.0.index.classes
    }

    /// The class of each case, as an index into [`classes`](Self::classes).
    pub fn labels(&self) -> &[u32] {
        &self.0.index.labels
    }

    /// Keeps the given rows for training.
    pub fn train_on(&self, rows: &[usize]) -> Fold {
        Fold(self.0.subset(rows.iter().copied()))
    }
}

/// The training cases of one split. Its methods take rows of the whole set as queries, and panic past its end.
#[derive(Debug)]
pub struct Fold(CaseBase);

impl Fold {
    /// Trains a classifier, and answers the given rows.
    pub fn classify(&self, settings: &ClassifierSettings, rows: &[usize]) -> Result<Vec<Answer>> {
        let rows: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
        let (solver, _) = Solver::train(&self.0, settings, &Progress::default())?;
        Ok(solver.answer(&self.0, settings, &self.0.index.cases, &rows))
    }

    /// The commonest class.
    pub fn majority_class(&self) -> u32 {
        self.0.finding(Vec::new(), &self.0.members).class
    }

    /// For each row, the class of the training case nearest by the `uniform` measure; the first, if several are.
    pub fn nearest_neighbour_classes(&self, rows: &[usize]) -> Vec<u32> {
        let index = &*self.0.index;
        let cases = Distances::new(&self.0);
        let classify = |&row: &usize| {
            let nearest = cases.nearest(&cases.of_query(&index.cases, row as u32, 0.5), 1);
            nearest.first().map_or(0, |&(_, row)| index.labels[row as usize])
        };
        rows.par_iter().map(classify).collect()
    }
}
