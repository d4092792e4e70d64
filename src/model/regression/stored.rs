//! A regressor in a model file. Its parts are checked against each other on loading.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::settings::RegressionSettings;
use crate::Result;
use crate::cases::{Cases, Labels};
use crate::error::refuse;
use crate::infer::{Adaptation, CaseBase, Credible, Estimate, Inference, Known, Weighted};
use crate::learn::{History, Roles};
use crate::measure::MeasureFile;
use crate::output::quoted;
use crate::score::{Backend, Bins};

/// A [`Regressor`](super::Regressor) as it is saved.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stored {
    /// With the generations that were really done.
    pub settings: RegressionSettings,
    pub members: Vec<Member>,
    pub adaptation: Option<Arc<Adaptation>>,
    /// That of the first measure.
    pub history: History,
    pub roles: Roles,
    /// For the rows that calibrate, from a measure that never saw them. An uncalibrated model has none.
    pub estimates: Vec<Estimate>,
    pub cases: Cases,
}

/// One measure, and what was fitted to it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub measure: MeasureFile,
    pub adapted: bool,
    pub fitted: Fitted,
}

#[derive(Clone, Serialize, Deserialize)]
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
        Member { measure, adapted: inference.base().known.adaptation.is_some(), fitted }
    }
}

/// The labels that inference works on.
pub fn working_labels(cases: &Cases, log_target: bool) -> Result<Vec<f64>> {
    cases.attributes.check_flat()?;
    let labels = cases.target.numeric_labels()?;
    if let Some(row) = labels.iter().position(|&label| log_target && label <= 0.0) {
        refuse!(
            at format!("{} {}", cases.ids.name, cases.ids.text(row).unwrap_or_default().escape_debug()),
            "the target {} is {}, which has no logarithm", quoted(&cases.target.name), labels[row];
            "correct that case, or leave out " [log_target]
        );
    }
    Ok(labels.iter().map(|&label| if log_target { libm::log(label) } else { label }).collect())
}

impl Stored {
    /// The rows that answer queries.
    pub fn base_rows(&self) -> Vec<usize> {
        self.roles.known(self.cases.rows(), None)
    }

    /// Puts the cases on a backend, once for each measure.
    pub fn inferences(&self, backend: &Backend) -> Result<Vec<Inference>> {
        let Stored { settings, members, adaptation, roles, estimates, cases, .. } = self;
        let labels = working_labels(cases, settings.log_target)?;
        Labels::new(&cases.target.name, &labels)?;
        let attributes = cases.attributes.columns().len();
        let parts_fit = !members.is_empty()
            && roles.fit(cases.rows())
            && roles.held_out.len() + 2 <= cases.rows()
            && roles.calibrating().len() == estimates.len()
            && adaptation.as_ref().is_none_or(|adaptation| adaptation.attributes() == attributes);
        if !parts_fit {
            refuse!("the parts of this model do not fit together"; "train it again");
        }
        let plain = Known::select(&cases.attributes, &labels, &self.base_rows());
        let inference = |member: &Member| {
            let known = Known { adaptation: adaptation.clone().filter(|_| member.adapted), ..plain.clone() };
            let base = |bins: Bins| CaseBase::new(known, &member.measure, bins, backend);
            Ok(match &member.fitted {
                Fitted::Profile { bins, radii, trim } => {
                    Inference::Credible(Credible::with_radii(base(bins.clone())?, radii, *trim)?)
                }
                Fitted::Errors(errors) => {
                    Inference::Weighted(Weighted::with_errors(base(Bins::default())?, errors.clone())?)
                }
            })
        };
        members.iter().map(inference).collect()
    }
}
