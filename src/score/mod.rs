//! The batch evaluator: every error of a whole population of measures, in the same integers on every backend.
//!
//! Start at [`Evaluator`], or at [`SimilarityMatrix`] for the similarities themselves.

mod backend;
mod bins;
pub(crate) mod cpu;
mod errors;
mod evaluator;
#[cfg(feature = "gpu")]
mod gpu;
mod lists;
mod matrix;
#[cfg(feature = "cli")]
pub(crate) mod matrix_file;
mod problem;
mod queries;
mod ranks;
mod reference;
pub(crate) mod samples;
mod scorer;
mod supplied;
#[cfg(test)]
mod tests;
pub(crate) mod weights;

pub(crate) use backend::{Adapter, AdapterKind, Plan};
pub use backend::{Backend, BackendChoice};
pub use bins::Bins;
pub(crate) use cpu::CpuScorer;
pub use cpu::{CaseShare, SolutionSets};
pub use errors::{ErrorFunction, ErrorValue};
pub(crate) use errors::{Summary, Wanted};
pub use evaluator::{Evaluator, ScoreSettings, Scores};
pub(crate) use lists::{ShortList, Weighting};
pub use matrix::SimilarityMatrix;
pub(crate) use problem::Problem;
pub(crate) use queries::{Neighbour, Probes, Reach, least};
pub(crate) use reference::ReferenceScorer;
pub(crate) use scorer::Scorer;
pub(crate) use supplied::SuppliedMatrix;
