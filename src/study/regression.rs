//! Intervals for a numeric target, as a task.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::file::convert;
use super::neighbours::nearest_means;
use super::{Metric, Named, Outcome, Protocol, Task, Trial};
use crate::cases::{Cases, Column, LabelKind, ReadOptions, Table, read_cases};
use crate::error::refuse;
use crate::measure::MeasureSource;
use crate::model::{Prediction, RegressionMethod, RegressionSettings, Training, checksum, read_measures};
use crate::output::csv_number;
use crate::score::{BackendChoice, ErrorFunction, cpu};
use crate::{Error, Progress, Result};

/// The baselines are k-nearest-neighbour regression for k up to this.
const MOST_NEIGHBOURS: usize = 9;
/// The most points of a learning curve.
const CURVE_POINTS: u32 = 12;

/// Cases with a numeric target.
pub struct Regression {
    cases: Cases,
    labels: Vec<f64>,
}

/// A way to predict a number.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "a study has few")]
pub enum RegressionContender {
    /// A model that gives intervals.
    Intervals(RegressionSettings),
    /// The mean label of the nearest cases under `euclidean`.
    Neighbours {
        /// How many, at least 1.
        neighbours: usize,
    },
}

/// What a [`RegressionContender`] gives for one case.
#[derive(Clone, Debug, PartialEq)]
pub enum RegressionAnswer {
    /// An interval and a point.
    Interval(Prediction),
    /// Only a point.
    Point(f64),
}

impl Regression {
    /// Checks that the target is numeric.
    pub fn new(cases: Cases) -> Result<Regression> {
        Ok(Regression { labels: cases.target.numeric_labels()?.to_vec(), cases })
    }

    /// Training cases and separate test cases, with the protocol that keeps them apart.
    pub fn with_test(train: &Cases, test: &Cases) -> Result<(Regression, Protocol)> {
        let cases = Cases::with_ids(
            train.attributes.followed_by(&[&test.attributes])?,
            train.target.followed_by(&[&test.target]),
            train.ids.followed_by(&[&test.ids]),
        )?;
        Ok((Regression::new(cases)?, Protocol::Given(train.rows())))
    }
}

impl Task for Regression {
    type Method = RegressionContender;
    type Answer = RegressionAnswer;

    const KIND: &'static str = "regression";
    const METRICS: &'static [Metric] = &[
        Metric { name: "confidence", title: "Confidence", is_share: true, is_compared: true, is_plotted: true },
        Metric { name: "imprecision", title: "Imprecision", is_share: false, is_compared: true, is_plotted: true },
        Metric { name: "empty", title: "Empty sets", is_share: true, is_compared: false, is_plotted: false },
        Metric { name: "point_error", title: "Point error", is_share: false, is_compared: false, is_plotted: true },
        Metric {
            name: "interval_score",
            title: "Interval score",
            is_share: false,
            is_compared: true,
            is_plotted: false,
        },
    ];
    const COLUMNS: &'static [&'static str] = &["label", "lower", "point", "upper", "status"];

    fn read(path: &Path, options: ReadOptions) -> Result<(Regression, Vec<String>)> {
        let reading = read_cases(path, &ReadOptions { labels: LabelKind::Numbers, ..options })?;
        Ok((Regression::new(reading.cases)?, reading.notes))
    }

    fn method(mut settings: toml::Table, folder: &Path) -> Result<RegressionContender> {
        if let Some(edges) = settings.remove("bin-edges")
            && (!edges.is_array() || settings.insert("bins".into(), edges).is_some())
        {
            refuse!("`bin-edges` is a list such as [0.5, 0.8], and takes the place of `bins`; give one of them");
        }
        let init = settings.remove("init").map(|init| match init.as_str() {
            Some(name) => {
                MeasureSource::baseline(name).map_or_else(|| Ok(read_measures(folder.join(name))?.remove(0)), Ok)
            }
            None => refuse!("`init` is \"uniform\", \"euclidean\", or the path of a measure or a model"),
        });
        let init = init.transpose()?;
        let settings = convert(settings, &["bin-edges", "max-train", "name"])?;
        let mut settings = RegressionSettings { init, ..settings };
        settings.check()?;
        if settings.error == Some(ErrorFunction::WeightedLoo) {
            refuse!("weighted-loo is no error of ccbi; write method = \"weighted\"");
        }
        settings.error = (settings.method == RegressionMethod::Ccbi).then(|| settings.error_function());
        Ok(RegressionContender::Intervals(settings))
    }

    /// CCBI with the method's way of inference and a knowledge-poor measure, and nearest neighbours.
    fn baselines(method: &RegressionContender) -> Vec<Named<RegressionContender>> {
        let RegressionContender::Intervals(settings) = method else { return Vec::new() };
        let &RegressionSettings { ref bins, confidence, uncalibrated, adapt, log_target, .. } = settings;
        let inference = RegressionSettings {
            bins: bins.clone(),
            confidence,
            uncalibrated,
            adapt,
            log_target,
            ..Default::default()
        };
        let measures = [("euclidean", MeasureSource::Euclidean), ("uniform", MeasureSource::Uniform)];
        let credible = measures.map(|(name, measure)| {
            let settings = RegressionSettings { init: Some(measure), generations: Some(0), ..inference.clone() };
            Named { name: name.into(), method: RegressionContender::Intervals(settings) }
        });
        let nearest = (1..=MOST_NEIGHBOURS).map(|neighbours| Named {
            name: format!("knn-{neighbours}"),
            method: RegressionContender::Neighbours { neighbours },
        });
        credible.into_iter().chain(nearest).collect()
    }

    fn ids(&self) -> &Column {
        &self.cases.ids
    }

    fn checksum(&self) -> String {
        checksum(&self.cases)
    }

    fn work(method: &RegressionContender, training_cases: usize) -> u64 {
        let cases = training_cases as u64;
        let RegressionContender::Intervals(settings) = method else { return cases * cases };
        let scored = cases.min(settings.sample.map_or(u64::MAX, |sample| sample as u64));
        let measures = settings.generations.unwrap_or(100).saturating_mul(settings.population) as u64;
        // Breeding a measure costs about as much as scoring it on 200 cases.
        measures.saturating_mul(scored * scored + 200 * 200).saturating_add(cases * cases)
    }

    fn run(&self, method: &RegressionContender, trial: &Trial) -> Result<Outcome<RegressionAnswer>> {
        let (cases, queries) = (self.cases.select(&trial.split.train), self.cases.attributes.select(&trial.split.test));
        match method {
            RegressionContender::Intervals(settings) => {
                intervals(&cases, &queries, &RegressionSettings { seed: trial.seed, ..settings.clone() }, trial)
            }
            &RegressionContender::Neighbours { neighbours } => {
                let points = nearest_means(&cases, &queries, neighbours.min(cases.rows()))?;
                Ok(points.into_iter().map(RegressionAnswer::Point).collect::<Vec<_>>().into())
            }
        }
    }

    fn scores(&self, method: &RegressionContender, row: usize, answer: &RegressionAnswer) -> Vec<f64> {
        let (label, none) = (self.labels[row], f64::NAN);
        match (answer, method) {
            (RegressionAnswer::Interval(prediction), RegressionContender::Intervals(settings)) => {
                let Some([lower, upper]) = prediction.interval else { return vec![0.0, none, 1.0, none, none] };
                let score = prediction.interval_score(label, settings.confidence).unwrap_or(none);
                vec![prediction.holds(label).into(), upper - lower, 0.0, (prediction.point - label).abs(), score]
            }
            (RegressionAnswer::Point(point) | RegressionAnswer::Interval(Prediction { point, .. }), _) => {
                vec![none, none, none, (point - label).abs(), none]
            }
        }
    }

    fn cells(&self, row: usize, answer: &RegressionAnswer) -> Vec<String> {
        let (interval, point, status) = match answer {
            RegressionAnswer::Interval(answer) => (answer.interval, answer.point, answer.status.to_string()),
            RegressionAnswer::Point(point) => (None, *point, String::new()),
        };
        let [lower, upper] = interval.unwrap_or([f64::NAN; 2]);
        [self.labels[row], lower, point, upper].map(csv_number).into_iter().chain([status]).collect()
    }
}

fn intervals(
    cases: &Cases,
    queries: &Table,
    settings: &RegressionSettings,
    trial: &Trial,
) -> Result<Outcome<RegressionAnswer>> {
    let answer = |training: &mut Training| {
        let model = training.model()?;
        let answers: Vec<_> = model.predict(queries, None)?.into_iter().map(RegressionAnswer::Interval).collect();
        Ok::<_, Error>((answers, model.profile().map(|(bins, _)| bins.count())))
    };
    let mut training = Training::new(cases, settings, trial.backend)?;
    let generations = training.generations();
    let mut plan = (generations > 0).then(|| training.backend()).transpose()?;
    let marks = if trial.curve { curve_generations(generations) } else { Vec::new() };
    let (mut curve, mut curve_time) = (Vec::new(), Duration::ZERO);
    training.run(&Progress::default(), |training| {
        let (generation, start) = (training.generation(), Instant::now());
        if marks.contains(&generation) {
            curve.push((generation, answer(training)?.0));
            curve_time += start.elapsed();
        }
        trial.reach(generation as f64 / generations as f64)
    })?;
    // The CPU may have taken over from a faulty GPU.
    if plan.as_ref().is_some_and(|plan| plan.backend == BackendChoice::Gpu) {
        plan = Some(training.backend()?);
    }
    let (backend, hardware) =
        plan.map_or((BackendChoice::Cpu, cpu::description()), |plan| (plan.backend, plan.hardware));
    let (answers, bins) = answer(&mut training)?;
    let details = vec![
        ("generations_done", generations.to_string()),
        ("bins_used", bins.map(|bins| bins.to_string()).unwrap_or_default()),
        ("backend", backend.to_string()),
        ("hardware", hardware),
    ];
    Ok(Outcome { answers, curve, curve_time, details })
}

/// Generations from the first to the last, evenly spaced on a logarithmic scale.
fn curve_generations(generations: usize) -> Vec<usize> {
    let at =
        |point: u32| libm::pow(generations as f64, f64::from(point) / f64::from(CURVE_POINTS - 1)).round() as usize;
    (0..CURVE_POINTS).map(at).collect()
}
