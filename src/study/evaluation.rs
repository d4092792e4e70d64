//! One method and its baselines, on the same splits.

use std::io::Write;
use std::time::Instant;

use indexmap::IndexMap;
use serde::Serialize;

use super::schedule::run_all;
use super::statistics::{deviation, mean, scores};
use super::task::write_answers;
use super::{Answered, Named, Splits, Task, Trial};
use crate::error::refuse;
use crate::limits::{MAX_ANSWERS, MAX_TRAININGS};
use crate::score::Backend;
use crate::{Progress, Result};

/// What [`evaluate`] found. It serialises to the output of `evaluate --json`.
#[derive(Serialize)]
#[serde(bound = "")]
pub struct Evaluation<T: Task> {
    /// How the cases were divided.
    pub splits: Splits,
    /// The seed of each repeat.
    pub seeds: Vec<u64>,
    /// In the order in which they were given.
    pub methods: Vec<MethodQuality>,
    /// Those of the first method.
    #[serde(skip)]
    pub answers: Vec<Answered<T::Answer>>,
}

/// The held-out quality of one method.
#[derive(Debug, Serialize)]
pub struct MethodQuality {
    /// Its name.
    pub name: String,
    /// The metrics that are defined for it, by name.
    #[serde(flatten)]
    pub metrics: IndexMap<&'static str, Spread>,
    /// The mean time to train and answer on one split.
    pub seconds: f64,
}

/// A metric's mean and how it varies. A value that is undefined is NaN, and `null` in JSON.
#[derive(Debug, Serialize)]
pub struct Spread {
    /// The mean over all answers.
    pub mean: f64,
    /// The standard deviation between the splits.
    pub sd: f64,
    /// The standard deviation between the answers, over the root of the number of different cases answered.
    pub standard_error: f64,
    /// The mean of each split.
    pub splits: Vec<f64>,
}

/// Trains and tests each method on the same splits: every fold, for each seed.
pub fn evaluate<T: Task>(
    task: &T,
    methods: &[Named<T::Method>],
    splits: Splits,
    seeds: &[u64],
    backend: &Backend,
    progress: &Progress,
) -> Result<Evaluation<T>> {
    let (trainings, answers) = (seeds.len() * splits.folds(), seeds.len() * splits.test_cases());
    if trainings > MAX_TRAININGS || answers > MAX_ANSWERS {
        refuse!(
            "this would train {trainings} times for {answers} answers, and the limits are {MAX_TRAININGS} and \
             {MAX_ANSWERS}; use fewer folds or repeats"
        );
    }
    let runs: Vec<(u64, usize)> =
        seeds.iter().flat_map(|&seed| (0..splits.folds()).map(move |fold| (seed, fold))).collect();
    let work = |method: &T::Method| T::work(method, splits.training_cases());
    methods.iter().for_each(|named| progress.expect(work(&named.method).saturating_mul(runs.len() as u64)));

    let mut evaluation = Evaluation { splits, seeds: seeds.to_vec(), methods: Vec::new(), answers: Vec::new() };
    for Named { name, method } in methods {
        let run = |&(seed, fold): &(u64, usize)| {
            let trial = Trial::new(splits.split(seed, fold), seed, backend, progress, work(method));
            let start = Instant::now();
            let answers = trial.split.test.iter().zip(task.run(method, &trial)?.answers);
            let answers: Vec<_> = answers.map(|(&row, answer)| Answered { seed, fold, row, answer }).collect();
            trial.reach(1.0)?;
            Ok((start.elapsed().as_secs_f64(), answers))
        };
        let place = format!("{name} on {} training cases", splits.training_cases());
        let results = run_all(&runs, |_| splits.training_cases(), run).map_err(|error| error.at(place))?;
        let (seconds, answers): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        let metrics = spreads(task, method, &answers);
        evaluation.methods.push(MethodQuality { name: name.clone(), metrics, seconds: mean(seconds) });
        if evaluation.answers.is_empty() {
            evaluation.answers = answers.into_iter().flatten().collect();
        }
    }
    Ok(evaluation)
}

fn spreads<T: Task>(
    task: &T,
    method: &T::Method,
    splits: &[Vec<Answered<T::Answer>>],
) -> IndexMap<&'static str, Spread> {
    let of_split = |answers: &Vec<Answered<T::Answer>>| {
        scores(task, method, answers.iter().map(|answered| (answered.row, &answered.answer)))
    };
    let scores: Vec<Vec<Vec<f64>>> = splits.iter().map(of_split).collect();
    let spread = |metric: usize| {
        let all: Vec<f64> = scores.iter().flat_map(|split| &split[metric]).copied().collect();
        let mut counted = vec![false; task.ids().rows()];
        splits.iter().flatten().zip(&all).for_each(|(answered, score)| counted[answered.row] |= !score.is_nan());
        let cases = counted.iter().filter(|&&counted| counted).count() as f64;
        let splits: Vec<f64> = scores.iter().map(|split| mean(split[metric].iter().copied())).collect();
        Spread { standard_error: deviation(&all).0 / cases.sqrt(), mean: mean(all), sd: deviation(&splits).0, splits }
    };
    let spreads = T::METRICS.iter().enumerate().map(|(index, metric)| (metric.name, spread(index)));
    spreads.filter(|(_, spread)| !spread.mean.is_nan()).collect()
}

impl<T: Task> Evaluation<T> {
    /// Writes the first method's answers as CSV.
    pub fn write_answers(&self, task: &T, out: impl Write) -> std::io::Result<()> {
        write_answers(task, &self.answers, out)
    }
}
