//! One run of a method: what it is given, and what it gives.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::metrics::Answer;
use super::sets::CredibleAnswer;
use crate::cases::{Cases, Table};
use crate::learn::Split;
use crate::model::{LearnedClassifier, RegressionSettings, Regressor, Training};
use crate::score::{Backend, BackendChoice, cpu};
use crate::{Progress, Result};

/// The most points of a learning curve.
const CURVE_POINTS: u32 = 12;

/// What one run of a method is given.
pub struct Trial<'a> {
    /// The cases to learn from and to answer.
    pub split: Split,
    /// It replaces the method's own.
    pub seed: u64,
    /// Whether a learning curve is wanted.
    pub curve: bool,
    /// Where measures are scored.
    pub backend: &'a Backend,
    progress: &'a Progress,
    work: u64,
    reported: AtomicU64,
}

impl<'a> Trial<'a> {
    pub fn new(split: Split, seed: u64, backend: &'a Backend, progress: &'a Progress, work: u64) -> Trial<'a> {
        Trial { split, seed, curve: false, backend, progress, work, reported: AtomicU64::new(0) }
    }

    /// Tells what share of the run is done, and fails if it should stop.
    pub fn reach(&self, share: f64) -> Result<()> {
        let done = (share * self.work as f64) as u64;
        self.progress.advance(done.saturating_sub(self.reported.fetch_max(done, Relaxed)))
    }
}

/// What one run gives.
pub struct Outcome {
    /// One for each test case.
    pub answers: Vec<Answer>,
    /// The answers after some of the generations.
    pub curve: Vec<(usize, Vec<Answer>)>,
    /// The time that went into the curve, which is no part of the run's.
    pub curve_time: Duration,
    /// Each attribute's share of the weight, if a measure was learned.
    pub weights: Vec<f64>,
    /// Further columns of `results.csv`, such as the backend.
    pub details: Vec<(&'static str, String)>,
}

impl From<Vec<Answer>> for Outcome {
    /// The outcome of a method that runs on the CPU and has no curve.
    fn from(answers: Vec<Answer>) -> Outcome {
        Outcome {
            answers,
            curve: Vec::new(),
            curve_time: Duration::ZERO,
            weights: Vec::new(),
            details: vec![("backend", "cpu".into())],
        }
    }
}

/// Trains a regressor and answers the queries.
pub fn intervals(cases: &Cases, queries: &Table, settings: &RegressionSettings, trial: &Trial) -> Result<Outcome> {
    trained(Training::new(cases, settings, trial.backend)?, trial, |model: Regressor| {
        let predictions = model.predict(queries, None)?.into_iter();
        let answers: Vec<_> = predictions.map(|prediction| Answer::Interval(prediction, settings.confidence)).collect();
        let bins = model.profile().map(|(bins, _)| bins.count().to_string()).unwrap_or_default();
        Ok(Outcome {
            weights: model.case_base().measure.weights(),
            details: vec![("bins_used", bins)],
            ..answers.into()
        })
    })
}

/// The same for classes. `classes` has the index of each that the cases have among those of the whole set.
pub fn learned_classes(
    cases: &Cases,
    classes: Arc<[u32]>,
    queries: &Table,
    settings: &RegressionSettings,
    trial: &Trial,
) -> Result<Outcome> {
    trained(Training::of_classes(cases, settings, trial.backend)?, trial, |model: LearnedClassifier| {
        let progress = &Progress::default();
        let answers: Vec<_> = match model.credible() {
            Some(credible) => {
                let verdicts = model.verdicts(queries, None, progress)?;
                CredibleAnswer::all(credible.solutions(), &classes, verdicts).map(Answer::Credible).collect()
            }
            None => {
                let answers = model.classify(queries, None, progress)?.into_iter();
                answers.map(|answer| Answer::Explained(answer, classes.clone())).collect()
            }
        };
        Ok(Outcome { weights: model.case_base().measure.weights(), details: Vec::new(), ..answers.into() })
    })
}

/// Runs a training and asks its model, on the way too if a curve is wanted.
fn trained<Model>(
    mut training: Training<Model>,
    trial: &Trial,
    ask: impl Fn(Model) -> Result<Outcome>,
) -> Result<Outcome> {
    let answer = |training: &Training<Model>| ask(training.model(&Progress::default())?);
    let generations = training.generations();
    let mut plan = (generations > 0).then(|| training.backend()).transpose()?;
    let marks = if trial.curve { curve_generations(generations) } else { Vec::new() };
    let mut curve = Vec::new();
    let mut curve_time = Duration::ZERO;
    training.run(&Progress::default(), |training| {
        let generation = training.generation();
        let start = Instant::now();
        if marks.contains(&generation) {
            curve.push((generation, answer(training)?.answers));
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
    let outcome = answer(&training)?;
    let mut details = vec![("generations_done", generations.to_string())];
    details.extend(outcome.details);
    details.extend([("backend", backend.to_string()), ("hardware", hardware)]);
    Ok(Outcome { curve, curve_time, details, ..outcome })
}

/// Generations from the first to the last, evenly spaced on a logarithmic scale.
fn curve_generations(generations: usize) -> Vec<usize> {
    let at =
        |point: u32| libm::pow(generations as f64, f64::from(point) / f64::from(CURVE_POINTS - 1)).round() as usize;
    (0..CURVE_POINTS).map(at).collect()
}
