//! A regressor in a model file. Its parts are checked against each other on loading.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::cases::{Cases, Labels};
use crate::error::refuse;
use crate::infer::{Adaptation, CaseBase, Credible, Estimate, Inference, Known, StandIn, Weighted, WeightedFit};
use crate::learn::{History, Roles};
use crate::measure::MeasureFile;
use crate::model::learning::RegressionSettings;
use crate::output::quoted;
use crate::score::{Backend, Bins};

/// A [`Regressor`](super::Regressor) as it is saved.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Stored {
    /// With the generations that were really done.
    pub settings: RegressionSettings,
    pub measure: MeasureFile,
    /// Whether it works on logarithms, which the settings may have left open.
    pub log_target: bool,
    pub fitted: Fitted,
    pub history: History,
    pub roles: Roles,
    /// For the wild labels, in the order of the rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stand_ins: Vec<StandIn>,
    /// For the rows that calibrate, from a measure that never saw them. An uncalibrated model has none.
    pub estimates: Vec<Estimate>,
    pub cases: Cases,
}

/// The parts of a model, but for its settings and its cases.
pub struct Trained {
    pub measure: MeasureFile,
    pub log_target: bool,
    pub inference: Inference,
    pub history: History,
    pub roles: Roles,
    pub stand_ins: Vec<StandIn>,
    /// For the rows that calibrate.
    pub estimates: Vec<Estimate>,
}

/// What was fitted to the measure.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", rename_all_fields = "kebab-case")]
pub enum Fitted {
    Profile {
        bins: Bins,
        radii: Vec<f64>,
        trim: [f64; 2],
        adaptation: Option<Arc<Adaptation>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        point_cases: Option<usize>,
    },
    Weighted(Box<WeightedFit>),
}

/// The labels, with each wild one's stand-in.
pub fn tame_labels(cases: &Cases, stand_ins: &[StandIn]) -> Result<Vec<f64>> {
    cases.attributes.check_flat()?;
    let mut labels = cases.target.numeric_labels()?.to_vec();
    stand_ins.iter().for_each(|stand_in| labels[stand_in.row] = stand_in.label);
    Ok(labels)
}

/// The labels that inference works on.
pub fn working_labels(cases: &Cases, stand_ins: &[StandIn], log_target: bool) -> Result<Vec<f64>> {
    let labels = tame_labels(cases, stand_ins)?;
    if let Some(row) = labels.iter().position(|&label| log_target && label <= 0.0) {
        refuse!(
            at cases.name_of(row),
            "the target {} is {}, which has no logarithm", quoted(&cases.target.name), labels[row];
            "correct that case, or leave out " [log_target]
        );
    }
    Ok(labels.iter().map(|&label| if log_target { libm::log(label) } else { label }).collect())
}

impl Stored {
    pub fn of(trained: Trained, settings: RegressionSettings, cases: Cases) -> (Stored, Inference) {
        let Trained { measure, log_target, inference, history, roles, stand_ins, estimates } = trained;
        let fitted = match &inference {
            Inference::Credible(credible) => Fitted::Profile {
                bins: credible.base.problem.bins.clone(),
                radii: credible.radii(),
                trim: credible.trim,
                adaptation: credible.base.known.adaptation.clone(),
                point_cases: credible.point_cases,
            },
            Inference::Weighted(weighted) => Fitted::Weighted(weighted.fit.clone().into()),
        };
        (Stored { settings, measure, log_target, fitted, history, roles, stand_ins, estimates, cases }, inference)
    }

    /// The rows that answer queries, in the order of the case base.
    pub fn base_rows(&self) -> Vec<usize> {
        self.roles.precedents(&self.cases, None)
    }

    /// Puts the cases on a backend.
    pub fn inference(&self, backend: &Backend) -> Result<Inference> {
        let Stored { measure, fitted, roles, stand_ins, estimates, cases, .. } = self;
        let adaptation = if let Fitted::Profile { adaptation, .. } = fitted { adaptation.clone() } else { None };
        let parts_fit = roles.fit(cases.rows())
            && roles.held_out.len() + roles.copies.len() + 2 <= cases.rows()
            && roles.calibrating().len() == estimates.len()
            && stand_ins.iter().all(|stand_in| stand_in.row < cases.rows())
            && !matches!(fitted, Fitted::Profile { point_cases: Some(0), .. })
            && adaptation.iter().all(|adaptation| adaptation.attributes() == cases.attributes.columns().len());
        if !parts_fit {
            refuse!("the parts of this model do not fit together"; "train it again");
        }
        let labels = working_labels(cases, stand_ins, self.log_target)?;
        Labels::check_range(&cases.target.name, &labels)?;
        let known = Known { adaptation, ..Known::select(&cases.attributes, &labels, &self.base_rows()) };
        let base = |bins: Bins| CaseBase::new(known, measure, bins, backend);
        match fitted {
            Fitted::Profile { bins, radii, trim, point_cases, .. } => {
                let mut credible = Credible::with_radii(base(bins.clone())?, radii, *trim)?;
                credible.point_cases = *point_cases;
                Ok(Inference::Credible(credible))
            }
            Fitted::Weighted(fit) => Weighted::new(base(Bins::default())?, (**fit).clone()).map(Inference::Weighted),
        }
    }
}
