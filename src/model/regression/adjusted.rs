//! A label's adjustments in the target's own units.

use serde::Serialize;

/// How a label is adjusted to a query. `counts_as`, the `adjustments` and the `local_adjustment` add up to
/// `adjusted_label`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Adjusted {
    /// The label, or the stand-in for a wild one.
    pub counts_as: f64,
    /// What each attribute adds. With `log_target` the whole change is shared out in proportion to the logarithms of
    /// the `factors`, so that no attribute goes first.
    pub adjustments: Vec<f64>,
    /// What `weighted` adds for what the labels around the query show beyond that.
    pub local_adjustment: f64,
    /// With `log_target`, the factor by which each attribute multiplies the label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub factors: Option<Vec<f64>>,
    /// With `log_target`, that of the local adjustment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_factor: Option<f64>,
    /// The result.
    pub adjusted_label: f64,
}

/// The same on the scale of the working labels, where means are taken.
#[derive(Clone)]
pub struct Working {
    pub label: f64,
    pub terms: Vec<f64>,
    pub local: f64,
}

impl Working {
    /// The label with the attributes' adjustments alone.
    pub fn adapted(&self) -> f64 {
        self.label + self.terms.iter().sum::<f64>()
    }

    /// The mean of one or more, each after its weight.
    pub fn mean(all: &[(f64, Working)]) -> Working {
        let total: f64 = all.iter().map(|(weight, _)| weight).sum();
        let mean = |of: &dyn Fn(&Working) -> f64| all.iter().map(|(weight, one)| weight * of(one)).sum::<f64>() / total;
        let terms = (0..all[0].1.terms.len()).map(|attribute| mean(&|one| one.terms[attribute])).collect();
        Working { label: mean(&|one| one.label), terms, local: mean(&|one| one.local) }
    }

    pub fn in_units(&self, log_target: bool) -> Adjusted {
        let change = self.terms.iter().sum::<f64>() + self.local;
        let value = |working: f64| if log_target { libm::exp(working) } else { working };
        let amount_per_term = match log_target {
            false => 1.0,
            true if change == 0.0 => value(self.label),
            true => value(self.label) * libm::expm1(change) / change,
        };
        Adjusted {
            counts_as: value(self.label),
            adjustments: self.terms.iter().map(|term| term * amount_per_term).collect(),
            local_adjustment: self.local * amount_per_term,
            factors: log_target.then(|| self.terms.iter().copied().map(value).collect()),
            local_factor: log_target.then(|| value(self.local)),
            adjusted_label: value(self.label + change),
        }
    }
}
