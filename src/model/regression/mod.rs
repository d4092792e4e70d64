//! Models for a numeric target.

mod adjusted;
mod answers;
mod calibration;
mod checks;
mod credible;
mod drift;
mod explain;
mod explanation;
mod regressor;
mod retain;
mod start;
mod stored;
#[cfg(test)]
mod tests;
mod weighted;

pub use adjusted::Adjusted;
pub use answers::{Prediction, Status};
pub use explanation::{Carrier, Explanation, Others, Precedent, Sum};
pub use regressor::Regressor;
pub(super) use stored::{Fitted, Stored};
pub(super) use weighted::ForNumbers;
