//! From a measure and cases to intervals.
//!
//! Everything here works on the *working* labels: the target or its logarithm.

mod adaptation;
mod calibration;
mod case_base;
mod comparables;
mod credible;
mod gaps;
mod inference;
mod market;
mod members;
mod near_copies;
mod recency;
mod spread;
mod trend;
mod units;
mod weighted;
mod wild;

pub use adaptation::Adaptation;
pub use calibration::{Estimate, Margins, cases_needed, interval_score};
pub use case_base::{CaseBase, Known};
pub use credible::{Credible, Effort};
pub use gaps::{Gap, Gaps};
pub use inference::Inference;
pub use near_copies::has_near_copies;
pub use recency::{Arrival, recency_weights};
pub use units::{Units, logarithms_help};
pub use weighted::{Carried, Weighted, WeightedFit};
pub use wild::{StandIn, far_rows, stand_ins};
