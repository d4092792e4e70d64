//! Cases on a backend, ready to be compared with queries under one measure.

use std::sync::Arc;

use super::Adaptation;
use crate::cases::{Labels, Table};
use crate::measure::{FixedMeasure, Measure, MeasureFile, ONE};
use crate::score::{Backend, Bins, Neighbour, Probes, Problem, Reach, Scorer, SuppliedMatrix, Wanted};
use crate::{Progress, Result};

/// Solved cases, as inference sees them.
#[derive(Clone)]
pub struct Known {
    pub table: Arc<Table>,
    /// The working labels.
    pub labels: Arc<[f64]>,
    pub adaptation: Option<Arc<Adaptation>>,
}

impl Known {
    /// Some of the cases, with no adaptation.
    pub fn select(table: &Table, labels: &[f64], rows: &[usize]) -> Known {
        Known {
            table: table.select(rows).into(),
            labels: rows.iter().map(|&row| labels[row]).collect(),
            adaptation: None,
        }
    }

    /// Cases that are only compared. A case's place is then its row.
    pub fn unlabelled(table: Table) -> Known {
        Known { labels: vec![0.0; table.rows()].into(), table: table.into(), adaptation: None }
    }

    /// The same cases, with an adaptation that is fitted to them.
    pub fn adapted(&self) -> Known {
        Known { adaptation: Some(Adaptation::fit(&self.table, &self.labels).into()), ..self.clone() }
    }

    /// The adaptation's value for each of some rows, or 0 if there is none.
    pub fn offsets(&self, rows: &Table) -> Vec<f64> {
        self.adaptation.as_ref().map_or_else(|| vec![0.0; rows.rows()], |adaptation| adaptation.values(rows))
    }

    /// The labels, less the adaptation's values.
    pub fn residuals(&self) -> Vec<f64> {
        self.labels.iter().zip(self.offsets(&self.table)).map(|(label, offset)| label - offset).collect()
    }
}

/// What every inference starts from, and the one way to the nearest cases. A *case* here is a place in the order of
/// the residuals, and `problem.rows` gives its row.
#[derive(Clone)]
pub struct CaseBase {
    pub known: Known,
    pub measure: Measure,
    pub fixed: Arc<FixedMeasure>,
    /// Its labels are the residuals, or solutions.
    pub problem: Arc<Problem>,
    pub backend: Backend,
    pub scorer: Arc<dyn Scorer>,
}

impl CaseBase {
    pub fn new(known: Known, measure: &MeasureFile, bins: Bins, backend: &Backend) -> Result<CaseBase> {
        let labels = Labels::on_grid(&known.residuals());
        CaseBase::with_labels(known, labels, measure, bins, backend)
    }

    /// For cases whose `labels` are solutions.
    pub fn of_solutions(
        table: Table,
        labels: Labels,
        measure: &MeasureFile,
        bins: Bins,
        backend: &Backend,
    ) -> Result<CaseBase> {
        CaseBase::with_labels(Known::unlabelled(table), labels, measure, bins, backend)
    }

    fn with_labels(known: Known, labels: Labels, measure: &MeasureFile, bins: Bins, backend: &Backend) -> Result<Self> {
        let measure = measure.bind(&known.table)?;
        let problem = Problem::new(&known.table, labels, bins, Some(&measure));
        let fixed = measure.quantise(&problem.cases)?.into();
        CaseBase::of_parts(known, measure, fixed, problem, backend)
    }

    /// Some of the cases of a ready matrix, with their own `labels`. Queries come from [`SuppliedMatrix::cases`].
    pub fn of_matrix(matrix: &SuppliedMatrix, rows: &[usize], labels: Labels, backend: &Backend) -> Result<CaseBase> {
        let known = Known { table: matrix.cases(rows)?.into(), labels: labels.values().into(), adaptation: None };
        let problem = Problem::new(&known.table, labels, matrix.bins.clone(), None);
        // Of the measure in real numbers, only the way from a symbol to its probe is used.
        let measure = Measure::uniform(&known.table);
        CaseBase::of_parts(known, measure, matrix.measure.clone(), problem, backend)
    }

    fn of_parts(
        known: Known,
        measure: Measure,
        fixed: Arc<FixedMeasure>,
        problem: Problem,
        backend: &Backend,
    ) -> Result<CaseBase> {
        let problem = Arc::new(problem);
        let scorer = backend.scorer(problem.clone(), Wanted::of(&[]), 0)?.into();
        Ok(CaseBase { known, measure, fixed, problem, backend: backend.clone(), scorer })
    }

    pub fn with_bins(&self, bins: Bins) -> Result<CaseBase> {
        let problem = Arc::new(self.problem.with_bins(bins));
        let scorer = self.backend.scorer(problem.clone(), Wanted::of(&[]), 0)?.into();
        Ok(CaseBase { problem, scorer, ..self.clone() })
    }

    /// Some rows of these cases, under the same measure.
    pub fn among(&self, rows: &[usize]) -> Result<CaseBase> {
        let Known { table, labels, adaptation } = &self.known;
        let known = Known { adaptation: adaptation.clone(), ..Known::select(table, labels, rows) };
        let labels = match self.problem.grid.solutions() {
            Some(_) => self.problem.grid.select(rows),
            None => Labels::on_grid(&known.residuals()),
        };
        CaseBase::with_labels(known, labels, &self.measure.to_file(table), self.problem.bins.clone(), &self.backend)
    }

    /// Queries that have the columns of the cases, as the backend takes them.
    pub fn probes(&self, queries: &Table) -> Probes {
        Probes::outside(self.measure.probes(&self.fixed, &self.known.table, queries))
    }

    /// Some of the cases as queries, each left out of its own answer.
    pub fn own_probes(&self, cases: impl IntoIterator<Item = usize>) -> Probes {
        Probes::of_cases(&self.problem, &self.fixed, cases)
    }

    pub fn nearest(&self, queries: &Probes, reach: Reach, progress: &Progress) -> Result<Vec<Vec<Neighbour>>> {
        self.scorer.nearest(&self.fixed, queries, reach, progress)
    }

    /// The similarity of one query to each case.
    pub fn similarities(&self, query: &Table, progress: &Progress) -> Result<Vec<u16>> {
        let all = self.nearest(&self.probes(query), Reach::Within(ONE + 1), progress)?;
        Ok(all[0].iter().map(|neighbour| neighbour.similarity).collect())
    }
}
