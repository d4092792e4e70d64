//! Case-based inference with evolved similarity measures.

#![warn(missing_docs)]

pub mod cases;
mod error;

pub use error::{Error, Result};
