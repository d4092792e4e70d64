//! Models for classes that have a learned measure.

mod classifier;
mod retain;
mod stored;
#[cfg(test)]
mod tests;
mod weighted;

pub use classifier::LearnedClassifier;
pub(super) use stored::StoredClasses;
