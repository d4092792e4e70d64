//! A regressor in a model file. Its parts are checked against each other on loading.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{RegressionSettings, Regressor, working_labels};
use crate::Result;
use crate::cases::{Cases, Labels};
use crate::error::refuse;
use crate::infer::{Adaptation, CaseBase, Credible, Estimate, Inference, Weighted};
use crate::measure::MeasureFile;
use crate::score::{Bins, ErrorValue};

/// A [`Regressor`] as it is saved.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stored {
    /// With the generations that were really done.
    pub settings: RegressionSettings,
    pub members: Vec<Member>,
    pub adaptation: Option<Arc<Adaptation>>,
    pub history: History,
    pub calibration: Option<Calibration>,
    pub cases: Cases,
}

/// One measure, and what was fitted to it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub measure: MeasureFile,
    pub adapted: bool,
    pub fitted: Fitted,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum Fitted {
    Profile {
        bins: Bins,
        radii: Vec<f64>,
        trim: [f64; 2],
    },
    /// Leave-one-out errors, in the order of the cases' residuals.
    Errors(Vec<f64>),
}

/// Estimates for cases that their measure never saw.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Calibration {
    /// Whether the model itself made them, and does not use these cases; otherwise they were cross-fitted.
    pub held_out: bool,
    pub rows: Vec<usize>,
    pub estimates: Vec<Estimate>,
}

/// How the first measure of a model was found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct History {
    /// The measure that evolution started from.
    pub start: MeasureFile,
    /// The generations that changed the least error, with that error.
    pub curve: Vec<(usize, ErrorValue)>,
    /// The error of `uniform` on the same cases, where it was a rival.
    pub uniform_error: Option<ErrorValue>,
}

impl Member {
    pub fn new(measure: MeasureFile, inference: &Inference) -> Member {
        let fitted = match inference {
            Inference::Credible(credible) => Fitted::Profile {
                bins: credible.base.problem.bins.clone(),
                radii: credible.radii(),
                trim: credible.trim,
            },
            Inference::Weighted(weighted) => Fitted::Errors(weighted.errors().to_vec()),
        };
        Member { measure, adapted: inference.base().adaptation.is_some(), fitted }
    }
}

/// The rows that answer queries: all but the rising rows `held_out`.
pub fn base_rows(cases: usize, held_out: &[usize]) -> Vec<usize> {
    (0..cases).filter(|row| held_out.binary_search(row).is_err()).collect()
}

impl Stored {
    pub fn base_rows(&self) -> Vec<usize> {
        let held_out = self.calibration.as_ref().filter(|calibration| calibration.held_out);
        base_rows(self.cases.rows(), held_out.map_or(&[], |calibration| &calibration.rows))
    }
}

impl Regressor {
    pub(in crate::model) fn from_stored(stored: Stored) -> Result<Regressor> {
        let Stored { settings, members, adaptation, calibration, cases, .. } = &stored;
        settings.check()?;
        let labels = working_labels(cases, settings.log_target)?;
        Labels::new(&cases.target.name, &labels)?;
        let rows = stored.base_rows();
        let calibration_fits = calibration.as_ref().is_none_or(|Calibration { rows, estimates, .. }| {
            rows.len() == estimates.len() && rows.iter().all(|&row| row < cases.rows())
        });
        let adaptation_fits =
            adaptation.as_ref().is_none_or(|adaptation| adaptation.attributes() == cases.attributes.columns().len());
        if members.is_empty() || rows.len() < 2 || !calibration_fits || !adaptation_fits {
            refuse!("the parts of this model do not fit together; train it again");
        }
        let table = Arc::new(cases.attributes.select(&rows));
        let labels: Vec<f64> = rows.iter().map(|&row| labels[row]).collect();
        let inference = |member: &Member| {
            let adaptation = adaptation.clone().filter(|_| member.adapted);
            let base = |bins: Bins| CaseBase::new(table.clone(), &labels, &member.measure, adaptation, bins);
            Ok(match &member.fitted {
                Fitted::Profile { bins, radii, trim } => {
                    Inference::Credible(Credible::with_radii(base(bins.clone())?, radii, *trim)?)
                }
                Fitted::Errors(errors) => {
                    Inference::Weighted(Weighted::with_errors(base(Bins::default())?, errors.clone())?)
                }
            })
        };
        let inferences = members.iter().map(inference).collect::<Result<_>>()?;
        Regressor::with_inferences(stored, inferences)
    }
}
