//! A regressor in a model file. Its parts are checked against each other on loading.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::cases::{Cases, Labels};
use crate::error::refuse;
use crate::infer::{Adaptation, CaseBase, Credible, Estimate, Inference, Known, StandIn, Weighted, WeightedFit};
use crate::learn::{History, Roles, Upkeep};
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upkeep: Option<Upkeep>,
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

impl Fitted {
    pub fn of(inference: &Inference) -> Fitted {
        match inference {
            Inference::Credible(credible) => Fitted::Profile {
                bins: credible.base.problem.bins.clone(),
                radii: credible.radii(),
                trim: credible.trim,
                adaptation: credible.base.known.adaptation.clone(),
                point_cases: credible.point_cases,
            },
            Inference::Weighted(weighted) => Fitted::Weighted(weighted.fit.clone().into()),
        }
    }
}

impl Stored {
    pub fn of(trained: Trained, settings: RegressionSettings, cases: Cases) -> (Stored, Inference) {
        let Trained { measure, log_target, inference, history, roles, stand_ins, estimates } = trained;
        let fitted = Fitted::of(&inference);
        let upkeep = None;
        (
            Stored { settings, measure, log_target, fitted, history, roles, stand_ins, estimates, upkeep, cases },
            inference,
        )
    }

    /// Each attribute's symbols at the training, if the cases have changed since.
    pub fn learned_symbols(&self) -> &[Vec<String>] {
        Upkeep::learned_symbols(self.upkeep.as_ref())
    }

    /// The rows that answer queries, in the order of the case base.
    pub fn base_rows(&self) -> Vec<usize> {
        self.roles.precedents(&self.cases, None)
    }

    /// Puts the cases that answer queries on a backend.
    pub fn case_base(&self, bins: Bins, backend: &Backend) -> Result<CaseBase> {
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
        let rows = self.base_rows();
        let known = Known {
            table: cases.attributes.select(&rows).with_symbols_first(self.learned_symbols()).into(),
            labels: rows.iter().map(|&row| labels[row]).collect(),
            adaptation,
        };
        CaseBase::new(known, measure, bins, backend)
    }

    pub fn inference(&self, backend: &Backend) -> Result<Inference> {
        let base = |bins: Bins| self.case_base(bins, backend);
        match &self.fitted {
            Fitted::Profile { bins, radii, trim, point_cases, .. } => {
                let mut credible = Credible::with_radii(base(bins.clone())?, radii, *trim)?;
                credible.point_cases = *point_cases;
                Ok(Inference::Credible(credible))
            }
            Fitted::Weighted(fit) => {
                let weighted = Weighted::new(base(Bins::default())?, (**fit).clone())?;
                Ok(Inference::Weighted(match self.cases.time_attribute().filter(|_| self.upkeep.is_some()) {
                    Some(time) => weighted.following_the_market(time),
                    None => weighted,
                }))
            }
        }
    }
}
