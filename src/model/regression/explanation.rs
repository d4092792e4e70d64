//! What an explanation of an interval holds.

use indexmap::IndexMap;
use serde::Serialize;

use super::adjusted::Adjusted;
use super::answers::Prediction;
use crate::lid::Term;
use crate::model::learning::RegressionMethod;
use crate::model::support::Support;

/// The cases and sums behind one answer. With `log_target`, the sums for the ends are on the scale of the logarithm.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// How it was inferred.
    pub method: RegressionMethod,
    /// The answer.
    #[serde(flatten)]
    pub prediction: Prediction,
    /// Its level, if it is calibrated.
    pub confidence: Option<f64>,
    /// Whether the sums are logarithms.
    pub log_target: bool,
    /// How near the cases are, and how much they agree.
    pub support: Support,
    /// How much the model's answers depend on each attribute. These sum to 1.
    pub importances: Vec<f64>,
    /// The query's values, in the order of the model's attributes.
    pub values: Vec<Option<String>>,
    /// What the lower end is made of.
    pub lower: Sum,
    /// What the upper end is made of.
    pub upper: Sum,
    /// For CCBI, the case that sets the lower end and the one that sets the upper.
    pub bounding: Vec<Precedent>,
    /// For `weighted`, the cases with the most weight.
    pub carriers: Vec<Carrier>,
    /// The other cases that have any weight.
    pub other_carriers: usize,
    /// Those others as one.
    pub others: Option<Others>,
    /// The `point`, less the sum of each weight times its adjusted label. Beyond rounding it comes from a limit on
    /// answers or from `log_target`, with which the mean is geometric.
    pub averaging: f64,
    /// What the query shares with the `bounding` cases or the `carriers`: their anti-unifier, cut to the five most
    /// important attributes.
    pub shared_term: Term,
    /// The most similar cases.
    pub nearest: Vec<Precedent>,
}

/// The terms that add up to one end of an interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sum {
    /// The bounding case's label, or the weighted mean of the labels. A wild label counts as its stand-in.
    pub label: f64,
    /// The correction for how the query differs from those cases.
    pub adaptation: f64,
    /// The radius at the bounding case's similarity; negative for the lower end.
    pub radius: f64,
    /// What calibration adds to reach the confidence.
    pub calibration: f64,
    /// What keeps the ends from crossing, or from passing 0, 1 or 100 where no label does.
    pub limit: f64,
    /// Their sum.
    pub total: f64,
}

/// A case beside the query.
#[derive(Clone, Debug, Serialize)]
pub struct Precedent {
    /// Its row in [`Regressor::cases`](super::Regressor::cases).
    #[serde(skip)]
    pub row: usize,
    /// Its identifier, or its line in the file.
    pub id: String,
    /// Its label, in the target's units.
    pub label: f64,
    /// Its similarity to the query.
    pub similarity: f64,
    /// Its values, in the order of the model's attributes.
    pub values: Vec<Option<String>>,
    /// Each attribute's part of the similarity; they sum to it.
    pub shares: Vec<f64>,
    /// Its columns that are kept to be shown.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub kept: IndexMap<String, Option<String>>,
    /// How its label is adjusted to the query.
    #[serde(flatten)]
    pub adjusted: Adjusted,
}

/// The mean of the cases that have weight but are not listed.
#[derive(Clone, Debug, Serialize)]
pub struct Others {
    /// Their share of all the weight.
    pub weight: f64,
    /// Their mean label, and how it is adjusted.
    #[serde(flatten)]
    pub adjusted: Adjusted,
}

/// A case that carries weight.
#[derive(Clone, Debug, Serialize)]
pub struct Carrier {
    /// Its share of all the weight.
    pub weight: f64,
    /// Its label, or the logarithm of that.
    pub working_label: f64,
    /// The case.
    #[serde(flatten)]
    pub case: Precedent,
}
