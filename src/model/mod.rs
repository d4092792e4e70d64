//! What is trained, saved and asked.

mod file;
mod regression;

pub use file::{FORMAT, read_measures};
pub use regression::*;

use crate::cases::Table;

/// A trained model of any kind.
pub enum Model {
    /// Intervals for a numeric target.
    Regression(Regressor),
}

impl Model {
    /// The attributes of its cases, which queries must have too.
    pub fn attributes(&self) -> &Table {
        match self {
            Model::Regression(regressor) => &regressor.cases().attributes,
        }
    }
}
