//! From a measure and cases to intervals and to sets of classes.
//!
//! Everything for numbers works on the *working* labels: the target or its logarithm.

mod adaptation;
mod calibration;
mod case_base;
mod classes;
mod comparables;
mod credible;
mod gaps;
mod inference;
mod market;
mod members;
mod near_copies;
mod outside;
mod recency;
mod rehearsal;
mod spread;
mod strata;
mod trend;
mod units;
mod weighted;
mod wild;

pub use adaptation::Adaptation;
pub use calibration::{Estimate, Margins, cases_needed, interval_score};
pub use case_base::{CaseBase, Known};
pub use classes::{
    Ballot, CLUES, Check as ClassCheck, ClassCalibration, CredibleClasses, Evidence, Odds, Priors, Referee, Scope,
    SolutionProfile, Verdict, Vote, VoteFit, priors,
};
pub use credible::{Credible, Effort};
pub use gaps::{Gap, Gaps};
pub use inference::Inference;
pub use near_copies::has_near_copies;
pub use outside::Familiar;
pub use recency::{Arrival, by_recency};
pub use rehearsal::{Answering, CHECKS, Cast, Rehearsals};
pub use strata::{Stratum, calibrating_attribute, strata};
pub use units::{Units, logarithms_help};
pub use weighted::{Carried, Weighted, WeightedFit};
pub use wild::{StandIn, far_rows, stand_ins};
