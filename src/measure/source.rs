//! The ways in which a user names a measure.

use serde::{Deserialize, Serialize};

use super::{Measure, MeasureFile};
use crate::Result;
use crate::cases::Table;

/// A measure before it is bound to cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MeasureSource {
    /// [`Measure::uniform`].
    Uniform,
    /// [`Measure::euclidean`].
    Euclidean,
    /// One that was written out.
    Given(MeasureFile),
}

impl MeasureSource {
    /// The measure for the columns of `cases`.
    pub fn bind(&self, cases: &Table) -> Result<Measure> {
        match self {
            MeasureSource::Uniform => Ok(Measure::uniform(cases)),
            MeasureSource::Euclidean => Ok(Measure::euclidean(cases)),
            MeasureSource::Given(file) => file.bind(cases),
        }
    }
}
