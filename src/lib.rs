//! Case-based inference with evolved similarity measures.

#![warn(missing_docs)]

pub mod cases;
pub mod diagnose;
mod error;
#[allow(missing_docs)]
pub mod evolve;
mod infer;
pub mod lid;
pub mod limits;
pub mod measure;
pub mod model;
pub mod output;
mod progress;
mod random;
pub mod report;
pub mod score;
pub mod study;

pub use error::{Error, Result};
pub use progress::Progress;
