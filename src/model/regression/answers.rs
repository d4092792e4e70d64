//! From estimates to the intervals that a user gets.

use serde::Serialize;

use super::{Regressor, Stored, working_labels};
use crate::Result;
use crate::cases::{Labels, Table, Values, extent};
use crate::error::refuse;
use crate::infer::{Estimate, Inference, Margins, interval_score};

/// The parts into which `held_out_predictions` divides the calibration cases.
const PARTS: usize = 5;

/// What a user should know about an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Nothing.
    Ok,
    /// The query has a number beyond the cases' range or a symbol that no case has.
    Outside,
    /// The cases contradict each other, so the uncalibrated credible set is empty.
    Empty,
}

crate::output::display_as_serialised!(Status);

/// The answer to one query, in the target's units.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prediction {
    /// The lower and the upper end, unless the status is [`Status::Empty`].
    pub interval: Option<[f64; 2]>,
    /// The best single value. For an empty set it lies midway between the crossed ends.
    pub point: f64,
    /// What to know about it.
    pub status: Status,
    /// The attributes, by their place, in which the query lies outside the cases.
    pub outside: Vec<usize>,
}

impl Prediction {
    /// Whether the interval holds a label.
    pub fn holds(&self, label: f64) -> bool {
        self.interval.is_some_and(|[lower, upper]| (lower..=upper).contains(&label))
    }

    /// The interval (Winkler) score for the true label: the width, plus 2 / (1 − confidence) times any miss.
    pub fn interval_score(&self, label: f64, confidence: f64) -> Option<f64> {
        self.interval.map(|interval| interval_score(interval, label, confidence))
    }
}

/// What a model derives once, for all its answers.
pub(super) struct Answers {
    /// The margin that each calibration case needed, and all of them in order.
    margins: Vec<f64>,
    sorted_margins: Margins,
    pub log_target: bool,
    /// Whether no case that answers queries has a negative label, so that no interval reaches below zero.
    pub never_negative: bool,
    /// Answers are rounded to so many decimals, which keeps a label that ties with a bound inside it.
    decimals: i32,
    extents: Vec<(f64, f64)>,
}

impl Answers {
    pub fn new(stored: &Stored) -> Result<Answers> {
        let (cases, log_target) = (&stored.cases, stored.settings.log_target);
        let (labels, working) = (cases.target.numeric_labels()?, working_labels(cases, log_target)?);
        let never_negative = stored.calibration.is_some() && stored.base_rows().iter().all(|&row| labels[row] >= 0.0);
        // No margin reaches a label that the floor at zero cuts off.
        let margin = |(&row, estimate): (&usize, &Estimate)| {
            if never_negative && labels[row] < 0.0 { f64::INFINITY } else { estimate.margin_for(working[row]) }
        };
        let margins: Vec<f64> =
            stored.calibration.iter().flat_map(|held| held.rows.iter().zip(&held.estimates)).map(margin).collect();
        let (least, most) = extent(labels);
        let resolution = 1e-6 * if log_target { least.min(most - least) } else { most - least };
        let decimals = -libm::log10(resolution.min(Labels::on_grid(labels).length(0.1))).floor() as i32;
        let extents = cases.attributes.columns().iter().map(|column| match &column.values {
            Values::Numbers(numbers) => extent(numbers),
            Values::Symbols(_) => (0.0, 0.0),
        });
        Ok(Answers {
            sorted_margins: Margins::new(margins.iter().copied()),
            margins,
            log_target,
            never_negative,
            decimals,
            extents: extents.collect(),
        })
    }

    /// A working value in the target's units.
    fn in_units(&self, working: f64) -> f64 {
        let value = if self.log_target { libm::exp(working).min(f64::MAX) } else { working };
        let value = if self.never_negative { value.max(0.0) } else { value };
        let power = libm::pow(10.0, f64::from(self.decimals.abs()));
        let rounded =
            if self.decimals >= 0 { (value * power).round() / power } else { (value / power).round() * power };
        // Adding zero turns −0 into 0.
        if rounded.is_finite() { rounded + 0.0 } else { value }
    }

    pub fn prediction(&self, estimate: &Estimate, margin: Option<f64>, outside: Vec<usize>) -> Prediction {
        let interval = match margin {
            Some(margin) => Some(estimate.widened(margin)),
            None => (estimate.lower <= estimate.upper).then_some([estimate.lower, estimate.upper]),
        };
        let status = match (interval, outside.is_empty()) {
            (None, _) => Status::Empty,
            (_, true) => Status::Ok,
            (_, false) => Status::Outside,
        };
        let interval = interval.map(|ends| ends.map(|end| self.in_units(end)));
        Prediction { interval, point: self.in_units(estimate.centre()), status, outside }
    }
}

impl Regressor {
    /// The margin of calibration at a level, or at the model's own; `None` for an uncalibrated model.
    pub(crate) fn margin(&self, confidence: Option<f64>) -> Result<Option<f64>> {
        if self.stored.calibration.is_none() {
            if confidence.is_some() {
                refuse!(
                    "this model is uncalibrated, so it has no level of confidence; train it without --uncalibrated"
                );
            }
            return Ok(None);
        }
        let confidence = confidence.unwrap_or(self.settings().confidence);
        let margin = self.answers.sorted_margins.margin(confidence)?;
        if margin.is_infinite() {
            refuse!(
                "a confidence of {confidence} would need negative labels, and too few cases have one; ask for less"
            );
        }
        Ok(Some(margin))
    }

    /// Answers queries, whose columns are found by name, at a level of confidence or else at the model's own.
    pub fn predict(&self, queries: &Table, confidence: Option<f64>) -> Result<Vec<Prediction>> {
        Ok(self.predict_levels(queries, &[confidence])?.remove(0))
    }

    /// Like [`Regressor::predict`] for each of some levels, at the cost of one.
    pub fn predict_levels(&self, queries: &Table, levels: &[Option<f64>]) -> Result<Vec<Vec<Prediction>>> {
        let margins = levels.iter().map(|&level| self.margin(level)).collect::<Result<Vec<_>>>()?;
        let queries = queries.arranged_like(&self.cases().attributes)?;
        let estimates = Inference::mean_estimates(&self.inferences, &queries);
        let at = |margin: Option<f64>| {
            estimates
                .iter()
                .enumerate()
                .map(|(row, estimate)| self.answers.prediction(estimate, margin, self.outside(&queries, row)))
                .collect()
        };
        Ok(margins.into_iter().map(at).collect())
    }

    pub(super) fn outside(&self, queries: &Table, row: usize) -> Vec<usize> {
        let columns = queries.columns().iter().zip(self.cases().attributes.columns()).zip(&self.answers.extents);
        let outside = columns.map(|((asked, known), &(least, most))| match (&asked.values, &known.values) {
            (Values::Symbols(asked), Values::Symbols(known)) => {
                asked.get(row).is_some_and(|name| !known.names.contains(name))
            }
            (Values::Numbers(numbers), _) => numbers[row] < least || numbers[row] > most,
            _ => false,
        });
        outside.enumerate().filter_map(|(attribute, outside)| outside.then_some(attribute)).collect()
    }

    /// The answers for the calibration cases, each with its true label. Each fifth of them is calibrated on the rest,
    /// so these show the confidence and width to expect of new queries. It is empty for an uncalibrated model, and if
    /// four fifths are too few for the level.
    pub fn held_out_predictions(&self, confidence: f64) -> Vec<(Prediction, f64)> {
        let (Some(held), Ok(labels)) = (&self.stored.calibration, self.cases().target.numeric_labels()) else {
            return Vec::new();
        };
        let margins = &self.answers.margins;
        let part = |part: usize| {
            let own = part * margins.len() / PARTS..(part + 1) * margins.len() / PARTS;
            let margin = Margins::new([&margins[..own.start], &margins[own.end..]].concat()).margin(confidence).ok()?;
            let answer = move |case: usize| {
                (self.answers.prediction(&held.estimates[case], Some(margin), Vec::new()), labels[held.rows[case]])
            };
            margin.is_finite().then(|| own.map(answer))
        };
        (0..PARTS).map(part).collect::<Option<Vec<_>>>().into_iter().flatten().flatten().collect()
    }
}
