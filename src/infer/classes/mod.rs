//! From what a method found to calibrated probabilities and sets of classes. Every method for classes ends here.
//!
//! ```text
//! Evidence ──odds──▶ probabilities ──thresholds──▶ Verdict
//! a few clues        fitted on the *checks*: cases that were answered without their own labels
//! for each class
//! ```

mod calibration;
mod credible;
mod odds;
mod profile;
mod referee;
mod verdict;
mod vote;

pub use calibration::{Check, ClassCalibration, Scope};
pub use credible::CredibleClasses;
pub use odds::{CLUES, Evidence, Odds, Priors, priors};
pub use profile::SolutionProfile;
pub use referee::Referee;
pub use verdict::Verdict;
pub use vote::{Ballot, Vote, VoteFit};
