//! Either kind of inference.

use super::{CaseBase, Credible, Estimate, Weighted};
use crate::cases::Table;

/// One measure, fitted to its cases.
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

    pub fn estimates(&self, queries: &Table) -> Vec<Estimate> {
        match self {
            Inference::Credible(credible) => credible.estimates(queries),
            Inference::Weighted(weighted) => weighted.estimates(queries),
        }
    }

    pub fn mean_estimates(inferences: &[Inference], queries: &Table) -> Vec<Estimate> {
        let all: Vec<Vec<Estimate>> = inferences.iter().map(|inference| inference.estimates(queries)).collect();
        (0..queries.rows()).map(|query| Estimate::mean(all.iter().map(|estimates| estimates[query]))).collect()
    }
}
