//! The readers, on files as people write them.

mod dialects;
pub mod nested;
mod queries;
mod reading;
