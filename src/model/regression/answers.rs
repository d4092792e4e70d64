//! From estimates to the intervals that a user gets.

use serde::Serialize;

use super::stored::{Stored, working_labels};
use crate::Result;
use crate::cases::{Labels, Table, Values, extent};
use crate::error::refuse;
use crate::infer::{Estimate, Margins, interval_score};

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
#[derive(Clone)]
pub struct Answers {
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
        let cases = &stored.cases;
        let log_target = stored.log_target;
        let labels = cases.target.numeric_labels()?;
        let working = working_labels(cases, log_target)?;
        let never_negative = !stored.estimates.is_empty() && stored.base_rows().iter().all(|&row| labels[row] >= 0.0);
        // No margin reaches a label that the floor at zero cuts off.
        let margin = |(&row, estimate): (&usize, &Estimate)| {
            if never_negative && labels[row] < 0.0 { f64::INFINITY } else { estimate.margin_for(working[row]) }
        };
        let margins: Vec<f64> = stored.roles.calibrating().iter().zip(&stored.estimates).map(margin).collect();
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

    /// The margin of calibration at a level; `None` for an uncalibrated model, which takes no level.
    pub fn margin(&self, asked: Option<f64>, usual: f64) -> Result<Option<f64>> {
        if self.margins.is_empty() {
            if asked.is_some() {
                refuse!("this model is uncalibrated, so it has no level of confidence"; "train it without " [uncalibrated]);
            }
            return Ok(None);
        }
        let confidence = asked.unwrap_or(usual);
        let margin = self.sorted_margins.margin(confidence)?;
        if margin.is_infinite() {
            refuse!(
                "a confidence of {confidence} would need negative labels, and too few cases have one"; "ask for less"
            );
        }
        Ok(Some(margin))
    }

    /// The attributes in which a query lies outside the `cases`.
    pub fn outside(&self, cases: &Table, queries: &Table, row: usize) -> Vec<usize> {
        let columns = queries.columns().iter().zip(cases.columns()).zip(&self.extents);
        let outside = columns.map(|((asked, known), &(least, most))| match (&asked.values, &known.values) {
            (Values::Symbols(asked), Values::Symbols(known)) => {
                asked.get(row).is_some_and(|name| !known.names.contains(name))
            }
            (Values::Numbers(numbers), _) => numbers[row] < least || numbers[row] > most,
            _ => false,
        });
        outside.enumerate().filter_map(|(attribute, outside)| outside.then_some(attribute)).collect()
    }

    /// See [`Regressor::held_out_predictions`](super::Regressor::held_out_predictions).
    pub fn held_out(&self, stored: &Stored, confidence: f64) -> Option<Vec<(Prediction, f64)>> {
        let labels = stored.cases.target.numeric_labels().ok()?;
        let rows = stored.roles.calibrating();
        let mut answers = Vec::with_capacity(rows.len());
        for part in 0..PARTS {
            let own = part * rows.len() / PARTS..(part + 1) * rows.len() / PARTS;
            let others = Margins::new([&self.margins[..own.start], &self.margins[own.end..]].concat());
            let margin = others.margin(confidence).ok().filter(|margin| margin.is_finite())?;
            answers.extend(
                own.map(|case| {
                    (self.prediction(&stored.estimates[case], Some(margin), Vec::new()), labels[rows[case]])
                }),
            );
        }
        Some(answers)
    }
}
