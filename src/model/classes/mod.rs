//! Models for classes that have a learned measure.

mod classifier;
mod credible;
mod exclusions;
mod inference;
mod retain;
mod start;
mod stored;
#[cfg(test)]
mod tests;
mod weighted;

pub use classifier::LearnedClassifier;
pub(crate) use inference::solution_labels;
pub(super) use stored::StoredClasses;
