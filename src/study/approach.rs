//! The methods and the baselines that are compared.

use serde::Serialize;

use crate::lid::{ClassifierMethod, ClassifierSettings, Vote};
use crate::measure::MeasureSource;
use crate::model::{RegressionMethod, RegressionSettings, Settings};

/// The baselines are k-nearest-neighbour regression for k up to this.
const MOST_NEIGHBOURS: usize = 9;

/// A way to answer. It serialises to an object with every setting that can change an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "method")]
#[allow(clippy::large_enum_variant, reason = "a study has few")]
pub enum Approach {
    /// The commonest class of the training cases.
    MajorityClass,
    /// The class of the nearest case under `uniform`.
    NearestNeighbour,
    /// CCBI under the task's matrix.
    Matrix { settings: RegressionSettings },
    /// The mean label or the commonest class of so many nearest cases under the task's matrix.
    MatrixNeighbours { count: usize },
    /// The mean label of so many nearest cases under `euclidean`.
    #[serde(untagged)]
    Neighbours { neighbours: usize },
    #[serde(untagged)]
    Trained(Settings),
}

/// CCBI with a method's way of inference and each knowledge-poor measure. `kind` is the kind of target.
fn knowledge_poor(settings: &RegressionSettings, kind: fn(RegressionSettings) -> Settings) -> [(String, Approach); 2] {
    [("euclidean", MeasureSource::Euclidean), ("uniform", MeasureSource::Uniform)].map(|(name, measure)| {
        let poor = RegressionSettings {
            method: RegressionMethod::Ccbi,
            bins: settings.bins.clone(),
            solution_similarity: settings.solution_similarity.clone(),
            confidence: settings.confidence,
            calibrate_by: settings.calibrate_by.clone(),
            uncalibrated: settings.uncalibrated,
            adapt: settings.adapt,
            log_target: settings.log_target,
            init: Some(measure),
            generations: Some(0),
            ..RegressionSettings::default()
        };
        (name.into(), Approach::Trained(kind(poor)))
    })
}

impl Approach {
    /// What a method is compared with, each with its name.
    pub fn baselines(&self) -> Vec<(String, Approach)> {
        let mut baselines = Vec::new();
        match self {
            Approach::Trained(Settings::Regression(settings)) => {
                baselines.extend(knowledge_poor(settings, Settings::Regression));
                baselines.extend(
                    (1..=MOST_NEIGHBOURS).map(|k| (format!("knn-{k}"), Approach::Neighbours { neighbours: k })),
                );
            }
            Approach::Trained(Settings::Classification(settings)) => {
                if settings.method == ClassifierMethod::Committee && settings.vote == Vote::Endorsed {
                    let plain = ClassifierSettings { vote: Vote::Plain, ..settings.clone() };
                    baselines.push(("plain-vote".into(), Approach::Trained(Settings::Classification(plain))));
                }
                baselines.push(("nearest-neighbour".into(), Approach::NearestNeighbour));
                baselines.push(("majority-class".into(), Approach::MajorityClass));
            }
            Approach::Trained(Settings::LearnedClasses(settings)) => {
                if settings.method == RegressionMethod::Ccbi {
                    baselines.extend(knowledge_poor(settings, Settings::LearnedClasses));
                }
                baselines.push(("nearest-neighbour".into(), Approach::NearestNeighbour));
                baselines.push(("majority-class".into(), Approach::MajorityClass));
            }
            _ => {}
        }
        baselines
    }

    /// A rough cost of one run, in comparisons of two cases, to weigh its progress against that of others.
    pub fn work(&self, training_cases: usize) -> u64 {
        let cases = training_cases as u64;
        match self {
            Approach::Trained(Settings::Regression(settings) | Settings::LearnedClasses(settings)) => {
                let scored = cases.min(settings.sample.map_or(u64::MAX, |sample| sample as u64));
                let measures = settings.generations.unwrap_or(100).saturating_mul(settings.population) as u64;
                // Breeding a measure costs about as much as scoring it on 200 cases.
                measures.saturating_mul(scored * scored + 200 * 200).saturating_add(cases * cases)
            }
            Approach::Trained(Settings::Classification(settings)) if settings.method != ClassifierMethod::Antiunify => {
                1000 * cases
            }
            Approach::Matrix { .. } => cases * cases,
            Approach::MajorityClass => cases,
            _ => cases * cases / 10,
        }
    }
}
