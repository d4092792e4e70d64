//! Models for a numeric target.

mod adjusted;
mod answers;
mod calibration;
mod checks;
mod course;
mod credible;
mod drift;
mod explain;
mod explanation;
mod outside;
mod recipe;
mod regressor;
mod rehearsal;
mod retain;
mod settings;
mod stored;
#[cfg(test)]
mod tests;
mod training;
mod weighted;

pub use adjusted::Adjusted;
pub use answers::{Prediction, Status};
pub(super) use course::State;
pub use explanation::{Carrier, Explanation, Others, Precedent, Sum};
pub(super) use recipe::Recipe;
pub use regressor::Regressor;
pub use settings::{RegressionMethod, RegressionSettings};
pub(super) use stored::{Fitted, Stored};
pub use training::Training;
pub(super) use weighted::WeightedCourse;
