//! From a measure and cases to intervals.
//!
//! Everything here works on the *working* labels: the target or its logarithm.

mod adaptation;
mod calibration;
mod case_base;
mod credible;
mod weighted;

pub use adaptation::Adaptation;
pub use calibration::{Estimate, Scores, cases_needed, interval_score};
pub use case_base::CaseBase;
pub use credible::Credible;
pub use weighted::Weighted;
