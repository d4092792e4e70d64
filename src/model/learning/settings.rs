//! The choices that training a measure offers.

use serde::{Deserialize, Serialize};

use crate::measure::{MeasureSource, SolutionSimilarity};
use crate::random::DEFAULT_SEED;
use crate::score::{Bins, ErrorFunction};

/// How an answer is inferred from similar cases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RegressionMethod {
    /// `Weighted`, unless a setting is given that only `Ccbi` has. A trained model names the one that it took.
    #[default]
    Auto,
    /// Credible case-based inference: two cases bound the label.
    Ccbi,
    /// The weighted mean of the nearest cases' adjusted labels, with a learned spread; for classes, their vote.
    Weighted,
}

crate::output::display_as_serialised!(RegressionMethod);

/// Everything besides the cases that decides a [`Regressor`](crate::model::Regressor) or a
/// [`LearnedClassifier`](crate::model::LearnedClassifier).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RegressionSettings {
    /// How intervals are inferred.
    pub method: RegressionMethod,
    /// What evolution lowers for CCBI; `pci-loo` unless given.
    pub error: Option<ErrorFunction>,
    /// The bins of CCBI's profile. Unless given they are 15 without calibration, and chosen from the data with it.
    pub bins: Option<Bins>,
    /// For CCBI on classes, how alike two of them are. Without it they are alike only if they are equal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solution_similarity: Option<SolutionSimilarity>,
    /// The share of true labels that the intervals, or the sets of classes, must hold.
    pub confidence: f64,
    /// An attribute, or a target of classes, within each of whose values the confidence must hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibrate_by: Option<String>,
    /// Use the paper's inference on all cases, with no promise about confidence.
    pub uncalibrated: bool,
    /// Correct each case's label for how it differs from the query. Without this `weighted` learns how much.
    pub adapt: bool,
    /// Infer the logarithm of the target; answers are still in its units. Without this `weighted` decides by validation.
    pub log_target: bool,
    /// The offspring of each generation; for `weighted`, of the first.
    pub population: usize,
    /// Unless given, it depends on the method and the cases. With 0 the starting measure is used as it is.
    pub generations: Option<usize>,
    /// Multiplies the step of every mutation.
    pub mutation: f64,
    /// The measure to start from, in place of the knowledge-poor one.
    pub init: Option<MeasureSource>,
    /// Learn the weights, and leave functions and tables as they start.
    pub weights_only: bool,
    /// Learn on changing subsets of so many cases.
    pub sample: Option<usize>,
    /// Decides the splits and the evolution.
    pub seed: u64,
}

impl Default for RegressionSettings {
    fn default() -> RegressionSettings {
        RegressionSettings {
            method: RegressionMethod::Auto,
            error: None,
            bins: None,
            solution_similarity: None,
            confidence: 0.9,
            calibrate_by: None,
            uncalibrated: false,
            adapt: false,
            log_target: false,
            population: 64,
            generations: None,
            mutation: 1.0,
            init: None,
            weights_only: false,
            sample: None,
            seed: DEFAULT_SEED,
        }
    }
}

impl RegressionSettings {
    /// The error that evolution lowers.
    pub(crate) fn error_function(&self) -> ErrorFunction {
        match self.method {
            RegressionMethod::Weighted => ErrorFunction::WeightedLoo,
            _ => self.error.unwrap_or_default(),
        }
    }
}
