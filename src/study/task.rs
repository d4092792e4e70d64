//! What a kind of task must provide to be evaluated and studied.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde::Serialize;

use super::Split;
use crate::cases::{Column, ReadOptions};
use crate::output::write_csv;
use crate::score::Backend;
use crate::{Progress, Result};

/// A measure of quality, which is a mean over the test cases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metric {
    /// Its name in JSON and CSV.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// Whether it is a share, and so shown as a percentage.
    pub is_share: bool,
    /// Whether a report tabulates its change from each baseline.
    pub is_compared: bool,
    /// Whether a report plots it against generations and cases.
    pub is_plotted: bool,
}

/// A method, with its name in tables.
#[derive(Clone, Debug)]
pub struct Named<M> {
    /// The name.
    pub name: String,
    /// The method.
    pub method: M,
}

/// A set of cases, and the methods that can be trained on some of them to answer others.
pub trait Task: Sized + Sync {
    /// A way to answer. It serialises to an object with every setting that can change an answer.
    type Method: Clone + Serialize + Send + Sync;
    /// What a method gives for one test case.
    type Answer: Send + Sync;

    /// The value of `task` in a study file.
    const KIND: &'static str;
    /// What [`Task::scores`] gives.
    const METRICS: &'static [Metric];
    /// The header for [`Task::cells`].
    const COLUMNS: &'static [&'static str];

    /// Reads a data set of a study, with notes on what was decided.
    fn read(path: &Path, options: ReadOptions) -> Result<(Self, Vec<String>)>;

    /// Checks the settings that a study file in `folder` gives to one method.
    fn method(settings: toml::Table, folder: &Path) -> Result<Self::Method>;

    /// What a method is compared with.
    fn baselines(method: &Self::Method) -> Vec<Named<Self::Method>>;

    /// What names each case; it has a row for each.
    fn ids(&self) -> &Column;

    /// A digest of the cases.
    fn checksum(&self) -> String;

    /// A rough cost of one run, to weigh its progress against that of others.
    fn work(method: &Self::Method, training_cases: usize) -> u64;

    /// Trains on the training cases of a split alone, and answers its test cases.
    fn run(&self, method: &Self::Method, trial: &Trial) -> Result<Outcome<Self::Answer>>;

    /// Each metric's value for the answer to one case; NaN leaves the case out of that metric.
    fn scores(&self, method: &Self::Method, row: usize, answer: &Self::Answer) -> Vec<f64>;

    /// The answer to one case, with its true label, as a row of CSV.
    fn cells(&self, row: usize, answer: &Self::Answer) -> Vec<String>;
}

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
    pub(super) fn new(split: Split, seed: u64, backend: &'a Backend, progress: &'a Progress, work: u64) -> Trial<'a> {
        Trial { split, seed, curve: false, backend, progress, work, reported: AtomicU64::new(0) }
    }

    /// Tells what share of the run is done, and fails if it should stop.
    pub fn reach(&self, share: f64) -> Result<()> {
        let done = (share * self.work as f64) as u64;
        self.progress.advance(done.saturating_sub(self.reported.fetch_max(done, Relaxed)))
    }
}

/// What one run gives.
pub struct Outcome<A> {
    /// One for each test case.
    pub answers: Vec<A>,
    /// The answers after some of the generations.
    pub curve: Vec<(usize, Vec<A>)>,
    /// The time that went into the curve, which is no part of the run's.
    pub curve_time: Duration,
    /// Further columns of `results.csv`, such as the backend.
    pub details: Vec<(&'static str, String)>,
}

impl<A> From<Vec<A>> for Outcome<A> {
    /// The outcome of a method that runs on the CPU and has no curve.
    fn from(answers: Vec<A>) -> Outcome<A> {
        Outcome { answers, curve: Vec::new(), curve_time: Duration::ZERO, details: vec![("backend", "cpu".into())] }
    }
}

/// An answer, and where it was given.
pub struct Answered<A> {
    /// The seed of the repeat.
    pub seed: u64,
    /// The fold, from 0.
    pub fold: usize,
    /// The case's row, from 0.
    pub row: usize,
    /// The answer.
    pub answer: A,
}

/// Writes answers as CSV, with rows and folds counted from 1.
pub(super) fn write_answers<T: Task>(
    task: &T,
    answers: &[Answered<T::Answer>],
    out: impl Write,
) -> std::io::Result<()> {
    let header = ["seed", "fold", "row", "id"].iter().chain(T::COLUMNS).map(|&name| name.to_owned()).collect();
    let rows = answers.iter().map(|Answered { seed, fold, row, answer }| {
        let id = task.ids().text(*row).unwrap_or_default();
        [vec![seed.to_string(), (fold + 1).to_string(), (row + 1).to_string(), id], task.cells(*row, answer)].concat()
    });
    write_csv(std::iter::once(header).chain(rows), out)
}
