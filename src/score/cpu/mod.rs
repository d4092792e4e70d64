//! The SIMD backend.
//!
//! The vector lanes hold 32 queries of one measure, so a single measure runs as fast as a population, and prediction
//! uses the same kernels. Only `nearest` has the cases in the lanes.
//! Every function that touches a vector is inlined into one that has the processor's features.

#![allow(clippy::needless_range_loop, reason = "one index walks several arrays of registers")]

mod bounds;
mod chunk;
mod histogram;
mod index;
mod layout;
mod losses;
mod nearest;
mod part;
mod passes;
mod pci;
mod per_case;
mod prepared;
mod profile;
mod queries;
mod scorer;
mod simd;
mod similarity;
mod solutions;
mod tally;
mod terms;
#[cfg(test)]
mod tests;
mod weighted;

pub use per_case::{CaseShare, SolutionSets};
pub use scorer::{CpuScorer, description};
pub use simd::SimdLevel;
#[cfg(feature = "gpu")]
pub use {solutions::summarise_tallies, tally::Tally};
