//! How a classifier did on the cases that it was calibrated on.

use serde::Serialize;

use super::facts::{Fact, Structure};
use super::retention::SinceTraining;
use crate::cases::Cases;
use crate::infer::{Answering, ClassCheck, Evidence, Referee, cases_needed};
use crate::learn::Upkeep;
use crate::output::{count, level, percent};

/// The equal parts of the checks in a reliability diagram.
const MOST_BANDS: usize = 10;
/// Fewer checks than this say next to nothing about a band.
const CHECKS_PER_BAND: usize = 30;

#[derive(Clone, Debug, Serialize)]
pub struct HeldOutQuality {
    cases: usize,
    accuracy: f64,
    /// That of always answering the commonest class.
    majority_accuracy: f64,
    /// The mean probability of the answers.
    mean_probability: f64,
    confidence: f64,
    /// The same for the checks in order of their probability, in equal parts.
    pub reliability: Vec<Band>,
    #[serde(flatten)]
    structure: Structure,
    #[serde(skip_serializing_if = "Option::is_none")]
    since_training: Option<SinceTraining>,
    #[serde(skip)]
    calibrate_by: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Band {
    pub cases: usize,
    pub probability: f64,
    pub accuracy: f64,
}

impl Band {
    fn of(checks: &[ClassCheck]) -> Band {
        let cases = checks.len();
        let probability = checks.iter().map(|check| f64::from(check.of_answer)).sum::<f64>() / cases as f64;
        Band {
            cases,
            probability,
            accuracy: checks.iter().filter(|check| check.is_right).count() as f64 / cases as f64,
        }
    }
}

impl HeldOutQuality {
    pub fn new<A: Answering<Answer = Evidence>>(
        cases: &Cases,
        labels: &[u32],
        referee: &Referee<A>,
        confidence: f64,
        upkeep: Option<&Upkeep>,
    ) -> HeldOutQuality {
        let mut checks = referee.calibration.checks.clone();
        checks.sort_by(|a, b| a.of_answer.total_cmp(&b.of_answer));
        let all = Band::of(&checks);
        let bands = (all.cases / CHECKS_PER_BAND).clamp(1, MOST_BANDS).min(all.cases);
        let band = |band: usize| Band::of(&checks[band * all.cases / bands..(band + 1) * all.cases / bands]);
        let mut sizes = vec![0usize; labels.iter().max().map_or(0, |&last| last as usize + 1)];
        labels.iter().for_each(|&label| sizes[label as usize] += 1);
        let commonest = (0..sizes.len()).max_by_key(|&class| sizes[class]);
        let of_commonest = checks.iter().filter(|check| Some(labels[check.row] as usize) == commonest).count();
        let attribute = referee.scope.attribute.map(|attribute| &cases.attributes.columns()[attribute]);
        HeldOutQuality {
            cases: all.cases,
            accuracy: all.accuracy,
            majority_accuracy: of_commonest as f64 / all.cases as f64,
            mean_probability: all.probability,
            confidence,
            reliability: (0..bands).map(band).collect(),
            structure: Structure::of(cases),
            since_training: upkeep.map(SinceTraining::of),
            calibrate_by: attribute
                .or(referee.scope.is_by_class.then_some(&cases.target))
                .map(|column| column.name.clone()),
        }
    }

    pub fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::from_iter(self.since_training.as_ref().map(SinceTraining::fact));
        let (cases, level) = (count(self.cases), level(self.confidence));
        if self.cases > 0 {
            let [own, majority] = [self.accuracy, self.majority_accuracy].map(percent);
            facts.push((
                "Expect",
                format!("{own} right on {cases} held-out cases, where the majority class has {majority}"),
            ));
        }
        let needed = cases_needed(self.confidence).unwrap_or_default();
        facts.push(match self.cases < needed {
            true => ("Confidence", format!("{level} needs {needed} held-out cases, so each set has all classes")),
            false => ("Confidence", format!("about {level} for the sets of classes")),
        });
        facts.extend(self.structure.scope(self.calibrate_by.as_deref()));
        if self.accuracy < self.majority_accuracy {
            facts.push(("Take care", "it is right less often than the majority class".into()));
        }
        facts
    }
}
