//! The ways in which a user names a measure.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Measure, MeasureFile};
use crate::cases::Table;
use crate::{Error, Result};

/// A measure before it is bound to cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MeasureSource {
    /// One minus the mean distance, where each attribute's distance runs from 0 to 1 over its range in the cases.
    Uniform,
    /// One minus the root mean square of those distances.
    Euclidean,
    /// One that was written out.
    Given(MeasureFile),
}

impl From<MeasureFile> for MeasureSource {
    fn from(file: MeasureFile) -> MeasureSource {
        MeasureSource::Given(file)
    }
}

impl MeasureSource {
    /// The measure that the word `uniform` or `euclidean` names, in any letter case.
    pub(crate) fn baseline(word: &str) -> Option<MeasureSource> {
        match word.to_lowercase().as_str() {
            "uniform" => Some(MeasureSource::Uniform),
            "euclidean" => Some(MeasureSource::Euclidean),
            _ => None,
        }
    }

    /// The measure for the columns of `cases`.
    pub(crate) fn bind(&self, cases: &Table) -> Result<Measure> {
        cases.check_flat()?;
        match self {
            MeasureSource::Uniform => Ok(Measure::uniform(cases)),
            MeasureSource::Euclidean => Ok(Measure::euclidean(cases)),
            MeasureSource::Given(file) => file.bind(cases),
        }
    }
}

/// Where a batch of measures comes from, so that a message can say which of them is at fault.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub file: Option<&'a Path>,
    pub measures: usize,
}

impl Origin<'_> {
    pub fn bind(self, sources: &[MeasureSource], cases: &Table) -> Result<Vec<Measure>> {
        self.all(0, sources.iter().map(|source| source.bind(cases)))
    }

    /// The results for the measures from index `first` on, or else the first error with its place.
    pub fn all<T>(self, first: usize, results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let place = |error: Error, index: usize| {
            let error =
                if self.measures > 1 { error.at(format!("measure {} of {}", index + 1, self.measures)) } else { error };
            if let Some(file) = self.file { error.at(file) } else { error }
        };
        results.into_iter().zip(first..).map(|(result, index)| result.map_err(|error| place(error, index))).collect()
    }
}
