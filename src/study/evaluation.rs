//! One method and its baselines, on the same splits.

use std::collections::BTreeMap;
use std::io::Write;
use std::time::Instant;

use indexmap::IndexMap;
use serde::Serialize;

use super::approach::Approach;
use super::breakdown::{Breakdown, Tested, breakdowns};
use super::metrics::{Answer, Answered, Metric};
use super::schedule::run_all;
use super::statistics::{deviation, mean};
use super::task::{Confusion, Task, recalls};
use super::trial::Trial;
use crate::cases::Cases;
use crate::error::refuse;
use crate::learn::{Protocol, Splits};
use crate::limits::{MAX_ANSWERS, MAX_TRAININGS};
use crate::model::Settings;
use crate::score::Backend;
use crate::{Progress, Result};

/// How [`evaluate`] tests a method.
#[derive(Clone, Copy, Debug)]
pub struct EvaluationPlan {
    /// How the cases are divided; ten folds by default.
    pub protocol: Protocol,
    /// How often all is done. Each repeat takes the next seed, for its split and for its training.
    pub repeats: u16,
    /// Whether the baselines are tested too.
    pub baselines: bool,
}

impl Default for EvaluationPlan {
    fn default() -> EvaluationPlan {
        EvaluationPlan { protocol: Protocol::default(), repeats: 1, baselines: true }
    }
}

/// What [`evaluate`] found. It serialises to the output of `evaluate --json`.
#[derive(Debug, Serialize)]
pub struct Evaluation {
    /// How the cases were divided.
    pub splits: Splits,
    /// The seed of each repeat.
    pub seeds: Vec<u64>,
    /// The method, and then its baselines.
    pub methods: Vec<MethodQuality>,
    /// For classes, that of the method over all splits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confusion: Option<Confusion>,
    /// For classes, the share of each one's cases that the method got right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recall: Option<BTreeMap<String, f64>>,
    /// For intervals, how the method's did over time and for each symbol of the heavy attributes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub breakdowns: Vec<Breakdown>,
    #[serde(skip)]
    task: Task,
    #[serde(skip)]
    answers: Vec<Answered>,
}

/// The held-out quality of one method.
#[derive(Clone, Debug, Serialize)]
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
#[derive(Clone, Debug, Serialize)]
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

/// Trains and tests a method and its baselines on the same splits.
///
/// ```
/// use casebound::Progress;
/// use casebound::cases::{ReadOptions, read_cases};
/// use casebound::model::Options;
/// use casebound::score::Backend;
/// use casebound::study::{EvaluationPlan, evaluate};
///
/// let cases = read_cases("data/iris.csv", &ReadOptions::default())?.cases;
/// let settings = Options::default().resolve(&cases)?;
/// let found = evaluate(cases, &settings, &EvaluationPlan::default(), &Backend::default(), &Progress::default())?;
/// assert!(found.methods[0].metrics["accuracy"].mean > 0.9);
/// # Ok::<(), casebound::Error>(())
/// ```
pub fn evaluate(
    cases: Cases,
    settings: &Settings,
    plan: &EvaluationPlan,
    backend: &Backend,
    progress: &Progress,
) -> Result<Evaluation> {
    settings.check(backend)?;
    let task = Task::new(cases, settings.labels())?;
    let method = Approach::Trained(settings.clone());
    let baselines = if plan.baselines { method.baselines() } else { Vec::new() };
    let name = settings.options().method.map(|method| method.to_string()).unwrap_or_default();
    compare(task, settings, [vec![(name, method)], baselines].concat(), plan, backend, progress)
}

/// Tests some approaches on the same splits. The first is the method that has these `settings`.
pub(super) fn compare(
    task: Task,
    settings: &Settings,
    approaches: Vec<(String, Approach)>,
    plan: &EvaluationPlan,
    backend: &Backend,
    progress: &Progress,
) -> Result<Evaluation> {
    let splits = Splits::new(plan.protocol, &task.cases)?;
    let seed = settings.options().seed.unwrap_or_default();
    let seeds: Vec<u64> = (0..plan.repeats.max(1)).map(|repeat| seed.wrapping_add(repeat.into())).collect();
    let (trainings, answers) = (seeds.len() * splits.folds(), seeds.len() * splits.test_cases());
    if trainings > MAX_TRAININGS || answers > MAX_ANSWERS {
        refuse!(
            "this would train {trainings} times for {answers} answers, and the limits are {MAX_TRAININGS} and \
             {MAX_ANSWERS}";
            "use fewer folds or repeats"
        );
    }
    let runs: Vec<(u64, usize)> =
        seeds.iter().flat_map(|&seed| (0..splits.folds()).map(move |fold| (seed, fold))).collect();
    let work = |approach: &Approach| approach.work(splits.training_cases());
    approaches.iter().for_each(|(_, approach)| progress.expect(work(approach).saturating_mul(runs.len() as u64)));

    let mut methods = Vec::new();
    let mut own_answers = Vec::new();
    let mut weights = vec![0.0; task.cases.attributes.columns().len()];
    for (name, approach) in approaches {
        let run = |&(seed, fold): &(u64, usize)| {
            let trial = Trial::new(splits.split(&task.cases, seed, fold), seed, backend, progress, work(&approach));
            let start = Instant::now();
            let outcome = task.run(&approach, &trial)?;
            let answers = trial.split.test.iter().zip(outcome.answers);
            let answers: Vec<_> = answers.map(|(&row, answer)| Answered { seed, fold, row, answer }).collect();
            trial.reach(1.0)?;
            Ok((start.elapsed().as_secs_f64(), answers, outcome.weights))
        };
        let place = format!("{name} on {} training cases", splits.training_cases());
        let results = run_all(&runs, |_| splits.training_cases(), run).map_err(|error| error.at(place))?;
        let (seconds, answers, learned): (Vec<_>, Vec<_>, Vec<_>) = results.into_iter().collect();
        methods.push(MethodQuality { name, metrics: spreads(&task, &answers), seconds: mean(seconds) });
        if own_answers.is_empty() {
            own_answers = answers.into_iter().flatten().collect();
            learned.iter().for_each(|own| weights.iter_mut().zip(own).for_each(|(sum, weight)| *sum += weight));
        }
    }
    let breakdowns = match settings {
        Settings::Regression(settings) => breakdowns(&task.cases, &intervals(&own_answers), &weights, settings),
        _ => Vec::new(),
    };
    let confusion = task.confusion(&own_answers);
    Ok(Evaluation {
        splits,
        seeds,
        methods,
        recall: confusion.as_ref().map(recalls),
        confusion,
        breakdowns,
        task,
        answers: own_answers,
    })
}

fn intervals(answers: &[Answered]) -> Vec<Tested<'_>> {
    let intervals = answers.iter().filter_map(|Answered { row, answer, .. }| match answer {
        Answer::Interval(prediction, _) => Some((*row, prediction)),
        _ => None,
    });
    intervals.collect()
}

fn spreads(task: &Task, splits: &[Vec<Answered>]) -> IndexMap<&'static str, Spread> {
    let scores = task.scores(splits.iter().flatten().map(|answered| (answered.row, &answered.answer)));
    let spread = |metric: usize| {
        let all = scores[metric].clone();
        let mut counted = vec![false; task.cases.rows()];
        splits.iter().flatten().zip(&all).for_each(|(answered, score)| counted[answered.row] |= !score.is_nan());
        let cases = counted.iter().filter(|&&counted| counted).count() as f64;
        let mut rest = all.iter().copied();
        let splits: Vec<f64> = splits.iter().map(|split| mean(rest.by_ref().take(split.len()))).collect();
        Spread { standard_error: deviation(&all).0 / cases.sqrt(), mean: mean(all), sd: deviation(&splits).0, splits }
    };
    let spreads = task.metrics().iter().enumerate().map(|(index, metric)| (metric.name, spread(index)));
    spreads.filter(|(_, spread)| !spread.mean.is_nan()).collect()
}

impl Evaluation {
    /// Writes the method's answer to each test case as CSV.
    pub fn write_answers(&self, out: impl Write) -> std::io::Result<()> {
        self.task.write_answers(&self.answers, out)
    }

    pub(crate) fn metrics(&self) -> &'static [Metric] {
        self.task.metrics()
    }
}
