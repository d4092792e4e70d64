//! Models for a numeric target.

mod answers;
mod calibration;
mod checks;
mod course;
mod credible;
mod drift;
mod explain;
mod outside;
mod recipe;
mod regressor;
mod rehearsal;
mod settings;
mod stored;
#[cfg(test)]
mod tests;
mod training;
mod weighted;

pub use answers::{Prediction, Status};
pub(super) use course::State;
pub use explain::{Carrier, Explanation, Precedent, Sum};
pub(super) use recipe::Recipe;
pub use regressor::Regressor;
pub use settings::{RegressionMethod, RegressionSettings};
pub(super) use stored::{Fitted, Stored};
pub use training::Training;
pub(super) use weighted::WeightedCourse;
