//! What is trained, saved and asked.

mod file;
mod regression;

pub(crate) use file::checksum;
pub use file::{FORMAT, read_measures};
pub use regression::*;

use crate::lid::Classifier;

/// A trained model of any kind.
#[allow(clippy::large_enum_variant, reason = "a program holds one or two")]
pub enum Model {
    /// Intervals for a numeric target.
    Regression(Regressor),
    /// Explained classes.
    Classification(Classifier),
}
