//! The short summary of a model for a numeric target.

use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::facts::{Structure, facts_table, weight_shares, weights_table};
use super::retention::SinceTraining;
use crate::infer::{StandIn, cases_needed};
use crate::message::{Setting, message, spell_option};
use crate::model::{Prediction, RegressionMethod, Regressor, Role};
use crate::output::{count, level, listed, number, percent, quoted};
use crate::score::{ErrorFunction, ErrorValue};

/// What `train` prints, as text or JSON.
#[derive(Clone, Debug, Serialize)]
pub struct RegressionSummary {
    method: RegressionMethod,
    target: String,
    cases: usize,
    log_target: bool,
    adapted: bool,
    /// The cases that only repeat others.
    copies: usize,
    /// The cases whose labels lie far from all others.
    wild: Vec<Wild>,
    /// Whether a case's nearest neighbour predicts it far better than others do, though no groups or time are given.
    near_copies: bool,
    #[serde(flatten)]
    structure: Structure,
    calibrate_by: Option<Strata>,
    bins: Option<usize>,
    population: usize,
    generations: usize,
    error: ErrorFunction,
    /// The measure's error on the cases that it was learned from.
    error_value: Option<ErrorValue>,
    uniform_error_value: Option<ErrorValue>,
    calibration: Option<Expectation>,
    /// What was added and taken out since the training.
    #[serde(skip_serializing_if = "Option::is_none")]
    since_training: Option<SinceTraining>,
    weights: IndexMap<String, f64>,
    /// How its text writes a setting.
    #[serde(skip)]
    pub spell: fn(&Setting) -> String,
}

#[derive(Clone, Debug, Serialize)]
struct Wild {
    case: String,
    label: f64,
    counts_as: f64,
}

#[derive(Clone, Debug, Serialize)]
struct Strata {
    attribute: String,
    /// The values with too few calibration cases; none is the blank.
    too_few: BTreeSet<Option<String>>,
}

#[derive(Clone, Debug, Serialize)]
struct Expectation {
    confidence: f64,
    cases: usize,
    exact: bool,
    observed_confidence: Option<f64>,
    mean_width: Option<f64>,
    mean_absolute_error: Option<f64>,
}

/// Sums up a model.
pub fn summarise_regressor(model: &Regressor) -> RegressionSummary {
    let (settings, history) = (model.settings(), model.history());
    let all = model.cases();
    let labels = all.target.numeric_labels().unwrap_or_default();
    let calibration = model.calibration().map(|(cases, exact)| {
        let mut answers = model.held_out(settings.confidence);
        answers.retain(|(row, _)| model.stand_ins().iter().all(|wild| wild.row != *row));
        let mean = |of: fn(&Prediction, f64) -> f64| {
            (!answers.is_empty()).then(|| {
                answers.iter().map(|(row, answer)| of(answer, labels[*row])).sum::<f64>() / answers.len() as f64
            })
        };
        Expectation {
            confidence: settings.confidence,
            cases,
            exact,
            observed_confidence: mean(|answer, label| answer.holds(label).into()),
            mean_width: mean(|answer, _| answer.interval.map_or(0.0, |[lower, upper]| upper - lower)),
            mean_absolute_error: mean(|answer, label| (answer.point - label).abs()),
        }
    });
    let evolved = history.curve.last().map(|&(_, error)| error);
    let wild =
        |&StandIn { row, label }: &StandIn| Wild { case: all.name_of(row), label: labels[row], counts_as: label };
    RegressionSummary {
        method: settings.method,
        target: model.cases().target.name.clone(),
        cases: model.cases().rows(),
        log_target: model.log_target(),
        adapted: model.adapts(),
        copies: (0..model.cases().rows()).filter(|&row| model.role(row) == Role::Copy).count(),
        wild: model.stand_ins().iter().map(wild).collect(),
        near_copies: model.has_near_copies(),
        structure: Structure::of(all),
        calibrate_by: model.calibrated_by().map(|(column, too_few)| Strata { attribute: column.name.clone(), too_few }),
        bins: model.profile().map(|(bins, _)| bins.count()),
        population: settings.population,
        generations: settings.generations.unwrap_or(0),
        error: settings.error_function(),
        error_value: history.uniform_error.filter(|&uniform| Some(uniform) < evolved).or(evolved),
        uniform_error_value: history.uniform_error,
        calibration,
        since_training: model.upkeep().map(SinceTraining::of),
        weights: weight_shares(model.measure()),
        spell: spell_option,
    }
}

fn error_text(error: ErrorValue) -> String {
    match error {
        ErrorValue::Count(pairs) => count(pairs),
        ErrorValue::Real(real) => number(real),
    }
}

impl RegressionSummary {
    /// Its facts, each as a name and a text.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let mut method = vec![format!("{} for {} on {} cases", self.method, self.target, count(self.cases))];
        method.extend(self.bins.map(|bins| format!("{bins} bins")));
        method.extend((self.copies > 0).then(|| format!("less {} that repeat others", count(self.copies))));
        method.extend(self.log_target.then(|| "on a log scale".into()));
        method.extend(self.adapted.then(|| "with adapted labels".into()));
        let generations = count(self.generations);
        let search = match self.method {
            RegressionMethod::Weighted => format!("{generations} generations on short lists"),
            _ => format!("{generations} generations of {}", self.population),
        };
        let mut facts = vec![("Model", method.join(", ")), ("Search", search)];
        if let Some(error) = self.error_value {
            let rival = self.uniform_error_value.filter(|uniform| uniform.as_f64() > 0.0).map(|uniform| {
                format!(
                    ", {} below uniform's {}",
                    percent(1.0 - error.as_f64() / uniform.as_f64()),
                    error_text(uniform)
                )
            });
            facts.push(("Error", format!("{} {}{}", self.error, error_text(error), rival.unwrap_or_default())));
        }
        facts.extend(self.since_training.as_ref().map(SinceTraining::fact));
        let Some(expected) = &self.calibration else {
            facts.push(("Confidence", "none is promised: the intervals are uncalibrated".into()));
            return facts;
        };
        let (level, cases) = (level(expected.confidence), count(expected.cases));
        facts.push((
            "Confidence",
            match expected.exact {
                true => format!("at least {level}, calibrated on {cases} held-out cases"),
                false => format!("about {level}, calibrated by cross-fitting on {cases} cases"),
            },
        ));
        facts.extend(self.structure.scope(self.calibrate_by.as_ref().map(|strata| strata.attribute.as_str())));
        if let (Some(held), Some(width), Some(error)) =
            (expected.observed_confidence, expected.mean_width, expected.mean_absolute_error)
        {
            facts.push((
                "Expect",
                format!(
                    "mean width {}, {} of labels inside, point error {}",
                    number(width),
                    percent(held),
                    number(error)
                ),
            ));
        }
        facts.extend(self.cautions(expected.confidence).into_iter().map(|caution| ("Take care", caution)));
        facts
    }

    fn cautions(&self, confidence: f64) -> Vec<String> {
        let mut cautions = Vec::new();
        if !self.wild.is_empty() {
            let wild = |wild: &Wild| format!("{} ({} counts as {})", wild.case, wild.label, wild.counts_as);
            cautions.push(format!("a label far from all others: {}", listed(self.wild.iter().map(wild))));
        }
        if self.near_copies {
            let advice = message!("cases come in near copies or runs"; "for new groups use " [group] ", and for later cases " [time]);
            cautions.push(advice.spelled(self.spell));
        }
        let needed = cases_needed(confidence).unwrap_or_default();
        if self.structure.groups.as_ref().is_some_and(|groups| groups.count < needed) {
            cautions.push(format!(
                "this confidence needs {needed} groups, so intervals are only as wide as any case needed"
            ));
        }
        if let Some(Strata { attribute, too_few }) =
            self.calibrate_by.as_ref().filter(|strata| !strata.too_few.is_empty())
        {
            let values = listed(too_few.iter().map(|value| value.as_deref().map_or("blank".into(), quoted)));
            cautions.push(format!("too few cases calibrate {attribute} {values}, so those intervals span all labels"));
        }
        cautions
    }

    /// Each attribute's share of the weight.
    pub fn weights(&self) -> &IndexMap<String, f64> {
        &self.weights
    }
}

impl fmt::Display for RegressionSummary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", facts_table(self.facts()), weights_table(&self.weights))
    }
}
