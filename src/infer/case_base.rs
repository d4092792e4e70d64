//! Cases, ready to be compared with queries under one measure.

use std::sync::Arc;

use super::Adaptation;
use crate::Result;
use crate::cases::{Labels, Table};
use crate::measure::{FixedMeasure, Measure, MeasureFile, Probe};
use crate::score::{Bins, CpuScorer, Problem};

/// What both kinds of inference start from. A *case* here is a place in the order of the residuals.
pub struct CaseBase {
    pub table: Arc<Table>,
    pub adaptation: Option<Arc<Adaptation>>,
    pub measure: Measure,
    pub fixed: Arc<FixedMeasure>,
    /// Its labels are the residuals: the working labels, less the adaptation's value if there is one.
    pub problem: Arc<Problem>,
    pub scorer: CpuScorer,
}

impl CaseBase {
    pub fn new(
        table: Arc<Table>,
        labels: &[f64],
        measure: &MeasureFile,
        adaptation: Option<Arc<Adaptation>>,
        bins: Bins,
    ) -> Result<CaseBase> {
        let measure = measure.bind(&table)?;
        let residuals = Labels::on_grid(&Adaptation::residuals(adaptation.as_deref(), &table, labels));
        let problem = Arc::new(Problem::new(&table, residuals, bins, Some(&measure)));
        let (fixed, scorer) = (Arc::new(measure.quantise(&problem.cases)?), CpuScorer::new(problem.clone()));
        Ok(CaseBase { table, adaptation, measure, fixed, problem, scorer })
    }

    pub fn residuals(&self) -> Vec<f64> {
        self.problem.ranks.labels.iter().map(|&steps| self.problem.grid.value(steps.into())).collect()
    }

    /// What adaptation adds to every residual for each query.
    pub fn offsets(&self, queries: &Table) -> Vec<f64> {
        self.adaptation.as_ref().map_or_else(|| vec![0.0; queries.rows()], |adaptation| adaptation.values(queries))
    }

    pub fn probes(&self, queries: &Table) -> Vec<Vec<Probe>> {
        self.measure.probes(&self.fixed, &self.table, queries)
    }

    /// The result of `each` for every query's number and its similarities to the cases.
    pub fn map_rows<T: Send>(&self, probes: &[Vec<Probe>], each: impl Fn(usize, &[u16]) -> T + Sync) -> Vec<T> {
        self.scorer.map_rows(&self.fixed, probes, each)
    }
}
