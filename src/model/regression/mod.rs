//! Models for a numeric target.

mod answers;
mod calibration;
mod checks;
mod credible;
mod drift;
mod explain;
mod regressor;
mod start;
mod stored;
#[cfg(test)]
mod tests;
mod weighted;

pub use answers::{Prediction, Status};
pub use explain::{Carrier, Explanation, Precedent, Sum};
pub use regressor::Regressor;
pub(super) use stored::{Fitted, Stored};
pub(super) use weighted::ForNumbers;
