//! The readers, on files as people write them.

mod dialects;
mod formats;
pub mod nested;
mod queries;
mod reading;
mod types;
