//! Either kind of inference.

use super::{Answering, CaseBase, Credible, Estimate, Weighted};
use crate::cases::Table;
use crate::{Progress, Result};

/// One measure, fitted to its cases.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a model has one")]
pub enum Inference {
    Credible(Credible),
    Weighted(Weighted),
}

impl Inference {
    pub fn base(&self) -> &CaseBase {
        match self {
            Inference::Credible(credible) => &credible.base,
            Inference::Weighted(weighted) => &weighted.base,
        }
    }

    /// How much answers depend on each attribute: the mean of its shares in the measure and in the adaptation.
    pub fn importances(&self) -> Vec<f64> {
        let CaseBase { known, measure, .. } = self.base();
        let sizes = match self {
            Inference::Credible(_) => known.adaptation.as_ref().map(|own| own.sizes(&known.table)).unwrap_or_default(),
            Inference::Weighted(weighted) => weighted.effect_sizes.clone(),
        };
        let total: f64 = sizes.iter().sum();
        let mut shares = measure.weights();
        if total.is_normal() {
            shares.iter_mut().zip(sizes).for_each(|(share, size)| *share = share.midpoint(size / total));
        }
        shares
    }

    pub fn estimates(&self, queries: &Table, progress: &Progress) -> Result<Vec<Estimate>> {
        match self {
            Inference::Credible(credible) => credible.estimates(queries, progress),
            Inference::Weighted(weighted) => weighted.estimates(queries, progress),
        }
    }
}

impl Answering for Inference {
    type Answer = Estimate;

    fn among(&self, rows: &[usize]) -> Result<Inference> {
        match self {
            Inference::Credible(credible) => credible.among(rows).map(Inference::Credible),
            Inference::Weighted(weighted) => weighted.among(rows).map(Inference::Weighted),
        }
    }

    fn answers(&self, queries: &Table, progress: &Progress) -> Result<Vec<Estimate>> {
        progress.expect(queries.rows() as u64 * self.base().problem.size() as u64);
        self.estimates(queries, progress)
    }
}
