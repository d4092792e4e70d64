//! Models for a numeric target.

mod answers;
mod assembly;
mod explain;
mod recipe;
mod regressor;
mod settings;
mod stored;
#[cfg(test)]
mod tests;
mod training;

pub use answers::{Prediction, Status};
pub use explain::{Carrier, Explanation, Precedent, Sum};
pub use regressor::Regressor;
pub use settings::{RegressionMethod, RegressionSettings};
pub(super) use stored::{Member, Stored};
pub use training::Training;
