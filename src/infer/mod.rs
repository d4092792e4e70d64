//! From a measure and cases to intervals.
//!
//! Everything here works on the *working* labels: the target or its logarithm.

mod adaptation;
mod calibration;
mod case_base;
mod credible;
mod inference;
mod weighted;

pub use adaptation::Adaptation;
pub use calibration::{Estimate, Margins, cases_needed, interval_score};
pub use case_base::{CaseBase, Known};
pub use credible::{Credible, Effort};
pub use inference::Inference;
pub use weighted::Weighted;
