//! What is trained, saved and asked.

mod file;
mod measures;
mod regression;

pub(crate) use file::checksum;
pub use measures::read_measures;
pub use regression::{
    Carrier, Explanation, Precedent, Prediction, RegressionMethod, RegressionSettings, Regressor, Status, Sum,
};
pub(crate) use regression::{History, Training};

use crate::lid::Classifier;

/// A trained model of any kind.
#[allow(clippy::large_enum_variant, reason = "a program holds one or two")]
pub enum Model {
    /// Intervals for a numeric target.
    Regression(Regressor),
    /// Explained classes.
    Classification(Classifier),
}
