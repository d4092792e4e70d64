//! Either kind of inference.

use super::{CaseBase, Credible, Estimate, Weighted};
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

    pub fn estimates(&self, queries: &Table, progress: &Progress) -> Result<Vec<Estimate>> {
        match self {
            Inference::Credible(credible) => credible.estimates(queries, progress),
            Inference::Weighted(weighted) => weighted.estimates(queries, progress),
        }
    }
}
