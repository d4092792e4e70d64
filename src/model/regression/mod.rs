//! Models for a numeric target.

mod answers;
mod assembly;
mod explain;
mod plan;
mod run;
mod settings;
mod training;

use std::sync::Arc;

use answers::Answers;
pub use answers::{Prediction, Status};
pub use explain::{Carrier, Explanation, Precedent, Sum};
use serde::{Deserialize, Serialize};
pub use settings::{RegressionMethod, RegressionSettings};
pub use training::Training;

use crate::Result;
use crate::cases::{Cases, Labels, Table};
use crate::error::refuse;
use crate::infer::{Adaptation, CaseBase, Credible, Estimate, Weighted};
use crate::measure::MeasureFile;
use crate::output::quoted;
use crate::score::{Bins, ErrorValue};

/// Gives intervals for a numeric target. It holds its training cases.
pub struct Regressor {
    stored: Stored,
    inferences: Vec<Inference>,
    answers: Answers,
}

/// A [`Regressor`] as it is saved.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stored {
    /// With the generations that were really done.
    settings: RegressionSettings,
    members: Vec<Member>,
    adaptation: Option<Arc<Adaptation>>,
    history: History,
    calibration: Option<Calibration>,
    cases: Cases,
}

/// One measure, and what was fitted to it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Member {
    measure: MeasureFile,
    adapted: bool,
    fitted: Fitted,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
enum Fitted {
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
struct Calibration {
    /// Whether the model itself made them, and does not use these cases; otherwise they were cross-fitted.
    held_out: bool,
    rows: Vec<usize>,
    estimates: Vec<Estimate>,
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

enum Inference {
    Credible(Credible),
    Weighted(Weighted),
}

impl Inference {
    fn base(&self) -> &CaseBase {
        match self {
            Inference::Credible(credible) => &credible.base,
            Inference::Weighted(weighted) => &weighted.base,
        }
    }

    fn estimates(&self, queries: &Table) -> Vec<Estimate> {
        match self {
            Inference::Credible(credible) => credible.estimates(queries),
            Inference::Weighted(weighted) => weighted.estimates(queries),
        }
    }

    fn mean_estimates(inferences: &[Inference], queries: &Table) -> Vec<Estimate> {
        let all: Vec<Vec<Estimate>> = inferences.iter().map(|inference| inference.estimates(queries)).collect();
        (0..queries.rows()).map(|query| Estimate::mean(all.iter().map(|estimates| estimates[query]))).collect()
    }
}

impl Member {
    fn new(measure: MeasureFile, inference: &Inference) -> Member {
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

/// The labels that inference works on.
fn working_labels(cases: &Cases, log_target: bool) -> Result<Vec<f64>> {
    let labels = cases.target.numeric_labels()?;
    if let Some(row) = labels.iter().position(|&label| log_target && label <= 0.0) {
        refuse!(
            "{} {}: the target {} is {}, which has no logarithm; correct that case, or leave out --log-target",
            cases.ids.name,
            cases.ids.text(row).unwrap_or_default().escape_debug(),
            quoted(&cases.target.name),
            labels[row]
        );
    }
    Ok(labels.iter().map(|&label| if log_target { libm::log(label) } else { label }).collect())
}

/// The rows that answer queries: all but the rising rows `held_out`.
fn base_rows(cases: usize, held_out: &[usize]) -> Vec<usize> {
    (0..cases).filter(|row| held_out.binary_search(row).is_err()).collect()
}

impl Stored {
    fn base_rows(&self) -> Vec<usize> {
        let held_out = self.calibration.as_ref().filter(|calibration| calibration.held_out);
        base_rows(self.cases.rows(), held_out.map_or(&[], |calibration| &calibration.rows))
    }
}

impl Regressor {
    pub(super) fn from_stored(stored: Stored) -> Result<Regressor> {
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

    fn with_inferences(stored: Stored, inferences: Vec<Inference>) -> Result<Regressor> {
        Ok(Regressor { answers: Answers::new(&stored)?, stored, inferences })
    }

    pub(super) fn stored(&self) -> &Stored {
        &self.stored
    }

    /// The cases that it was trained on, those held out for calibration included.
    pub fn cases(&self) -> &Cases {
        &self.stored.cases
    }

    /// The settings that it was trained with, and the generations that were really done.
    pub fn settings(&self) -> &RegressionSettings {
        &self.stored.settings
    }

    /// Its measures: one for CCBI, and for `weighted` those whose answers it averages.
    pub fn measures(&self) -> impl ExactSizeIterator<Item = &MeasureFile> {
        self.stored.members.iter().map(|member| &member.measure)
    }

    /// How its first measure was found.
    pub fn history(&self) -> &History {
        &self.stored.history
    }

    /// How many of its measures work on adapted labels.
    pub fn adapted_measures(&self) -> usize {
        self.stored.members.iter().filter(|member| member.adapted).count()
    }

    /// For CCBI, the bins of the profile and their radii, in the units of the target or of its logarithm.
    pub fn profile(&self) -> Option<(&Bins, &[f64])> {
        match &self.stored.members[0].fitted {
            Fitted::Profile { bins, radii, .. } => Some((bins, radii)),
            Fitted::Errors(_) => None,
        }
    }

    /// The rows of [`Regressor::cases`] that answer queries, each with the label that the first measure works on: the
    /// target or its logarithm, less the adaptation's value.
    pub fn case_base(&self) -> Vec<(usize, f64)> {
        let grid = &self.inferences[0].base().problem.grid;
        self.stored.base_rows().into_iter().zip(grid.steps().iter().map(|&steps| grid.value(steps.into()))).collect()
    }

    /// For a calibrated model, the number of cases that it was calibrated on, and whether they were held out from all
    /// else, which makes its confidence exact.
    pub fn calibration(&self) -> Option<(usize, bool)> {
        self.stored.calibration.as_ref().map(|calibration| (calibration.rows.len(), calibration.held_out))
    }
}
