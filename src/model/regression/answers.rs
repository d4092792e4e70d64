//! From estimates to the intervals that a user gets.

use serde::Serialize;

use super::stored::{Stored, tame_labels};
use crate::Result;
use crate::cases::{Labels, extent};
use crate::infer::{Estimate, interval_score};

/// The most that a share or a percentage can be. Labels are such if none is more, and one is at least this share of it.
const CEILINGS: [f64; 2] = [1.0, 100.0];
const NEAR_CEILING: f64 = 0.75;

/// What a user should know about an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Nothing.
    Ok,
    /// The query has a number beyond the cases' range, a symbol that the measure does not know, a blank where no case has
    /// one, or a value of `calibrate_by` that too few cases have.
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

/// What calibration does to one query's estimate.
#[derive(Clone, Copy, Debug)]
pub struct Widening {
    pub margin: f64,
    /// Whether too few cases are like the query, so that its interval must also hold all labels.
    pub spans_labels: bool,
}

/// What a model derives once, for all its answers.
#[derive(Clone)]
pub struct Answers {
    pub log_target: bool,
    /// No answer passes these, in the target's units.
    limits: [f64; 2],
    /// The least and the greatest working label, but for wild ones.
    labels: [f64; 2],
    /// Answers are rounded to so many decimals, which keeps a label that ties with a bound inside it.
    decimals: i32,
}

/// The limits that the labels of the cases that answer queries plainly keep: 0 and, for shares, 1 or 100.
fn limits(stored: &Stored, labels: &[f64]) -> [f64; 2] {
    let rows = stored.roles.known(&stored.cases, None);
    let extent_of = |rows: &[usize]| extent(&rows.iter().map(|&row| labels[row]).collect::<Vec<_>>());
    let (least, most) = extent_of(&rows);
    if stored.estimates.is_empty() || least < 0.0 {
        return [f64::NEG_INFINITY, f64::INFINITY];
    }
    // Labels that have come near a ceiling only lately may well be on their way through it.
    let has_past = stored.cases.time.is_some() && !stored.roles.folds.is_empty();
    let reached = if has_past { extent_of(&stored.roles.known(&stored.cases, Some(0))).1 } else { most };
    let ceiling = CEILINGS.into_iter().find(|&ceiling| most <= ceiling && reached >= NEAR_CEILING * ceiling);
    [0.0, ceiling.unwrap_or(f64::INFINITY)]
}

impl Answers {
    pub fn new(stored: &Stored) -> Result<Answers> {
        let log_target = stored.log_target;
        let labels = tame_labels(&stored.cases, &stored.stand_ins)?;
        let (least, most) = extent(&labels);
        let resolution = 1e-6 * if log_target { least.min(most - least) } else { most - least };
        let decimals = -libm::log10(resolution.min(Labels::on_grid(&labels).length(0.1))).floor() as i32;
        let answers = Answers { log_target, limits: limits(stored, &labels), labels: [least, most], decimals };
        Ok(Answers { labels: answers.labels.map(|label| answers.working(label)), ..answers })
    }

    fn working(&self, value: f64) -> f64 {
        if self.log_target { libm::log(value.max(0.0)) } else { value }
    }

    /// A label on the working scale, if an interval can reach it.
    pub fn reachable(&self, label: f64) -> Option<f64> {
        Some(self.working(label))
            .filter(|working| working.is_finite() && (self.limits[0]..=self.limits[1]).contains(&label))
    }

    /// A working value within the limits.
    pub fn limited(&self, working: f64) -> f64 {
        working.max(self.working(self.limits[0])).min(self.working(self.limits[1]))
    }

    /// A working value in the target's units.
    fn in_units(&self, working: f64) -> f64 {
        let value = if self.log_target { libm::exp(working).min(f64::MAX) } else { working };
        let value = value.clamp(self.limits[0], self.limits[1]);
        let power = libm::pow(10.0, f64::from(self.decimals.abs()));
        let rounded =
            if self.decimals >= 0 { (value * power).round() / power } else { (value / power).round() * power };
        // Adding zero turns −0 into 0.
        if rounded.is_finite() { rounded + 0.0 } else { value }
    }

    /// The working ends of an interval, before the limits. They cross if an uncalibrated set is empty.
    pub fn ends(&self, estimate: &Estimate, widening: Option<Widening>) -> [f64; 2] {
        let Some(widening) = widening else { return [estimate.lower, estimate.upper] };
        let [lower, upper] = estimate.widened(widening.margin);
        if widening.spans_labels { [lower.min(self.labels[0]), upper.max(self.labels[1])] } else { [lower, upper] }
    }

    pub fn prediction(&self, estimate: &Estimate, widening: Option<Widening>, outside: Vec<usize>) -> Prediction {
        let [lower, upper] = self.ends(estimate, widening);
        let interval = (lower <= upper).then(|| [lower, upper].map(|end| self.in_units(end)));
        let status = match (interval, outside.is_empty()) {
            (None, _) => Status::Empty,
            (_, true) => Status::Ok,
            (_, false) => Status::Outside,
        };
        let point = estimate.point.map_or(estimate.centre(), |point| point.max(lower).min(upper));
        Prediction { interval, point: self.in_units(point), status, outside }
    }
}
