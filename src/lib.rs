//! Case-based inference with evolved similarity measures.

#![warn(missing_docs)]

pub mod cases;
mod error;
pub mod lid;
pub mod limits;
pub mod measure;
pub mod output;
mod progress;
pub mod score;

pub use error::{Error, Result};
pub use progress::Progress;
