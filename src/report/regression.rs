//! The short summary of a model for a numeric target.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use crate::model::{RegressionMethod, Regressor, Role};
use crate::output::{count, level, number, percent, table};
use crate::score::{ErrorFunction, ErrorValue};

/// The attributes that the text names; the JSON has all.
const SHOWN_WEIGHTS: usize = 15;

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
    bins: Option<usize>,
    population: usize,
    generations: usize,
    error: ErrorFunction,
    /// The measure's error on the cases that it was learned from.
    error_value: Option<ErrorValue>,
    uniform_error_value: Option<ErrorValue>,
    calibration: Option<Expectation>,
    weights: IndexMap<String, f64>,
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
    let locals = &model.measure().attributes;
    let total: f64 = locals.values().map(|local| local.weight).sum();
    let weights = locals.iter().map(|(name, local)| (name.clone(), local.weight / total)).collect();
    let calibration = model.calibration().map(|(cases, exact)| {
        let answers = model.held_out_predictions(settings.confidence);
        let mean = |of: fn(&crate::model::Prediction, f64) -> f64| {
            (!answers.is_empty())
                .then(|| answers.iter().map(|(answer, label)| of(answer, *label)).sum::<f64>() / answers.len() as f64)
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
    RegressionSummary {
        method: settings.method,
        target: model.cases().target.name.clone(),
        cases: model.cases().rows(),
        log_target: model.log_target(),
        adapted: model.adapts(),
        copies: (0..model.cases().rows()).filter(|&row| model.role(row) == Role::Copy).count(),
        bins: model.profile().map(|(bins, _)| bins.count()),
        population: settings.population,
        generations: settings.generations.unwrap_or(0),
        error: settings.error_function(),
        error_value: history.uniform_error.filter(|&uniform| Some(uniform) < evolved).or(evolved),
        uniform_error_value: history.uniform_error,
        calibration,
        weights,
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
        facts
    }

    /// Each attribute's share of the weight.
    pub fn weights(&self) -> &IndexMap<String, f64> {
        &self.weights
    }
}

impl fmt::Display for RegressionSummary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let facts: Vec<Vec<String>> = self.facts().into_iter().map(|(name, text)| vec![name.into(), text]).collect();
        let mut weights: Vec<(&String, &f64)> = self.weights.iter().collect();
        weights.sort_by(|a, b| b.1.total_cmp(a.1));
        let bar = |weight: f64| "█".repeat((24.0 * weight / weights[0].1).round() as usize);
        let rows =
            weights.iter().take(SHOWN_WEIGHTS).map(|&(name, &weight)| vec![name.clone(), percent(weight), bar(weight)]);
        write!(out, "{}\nWeights\n{}", table("", "<", &facts), table("  ", "<><", &rows.collect::<Vec<_>>()))?;
        match weights.len().saturating_sub(SHOWN_WEIGHTS) {
            0 => Ok(()),
            more => writeln!(out, "  and {more} more"),
        }
    }
}
