//! Does the runs of a study that have no result yet, and saves each as it ends.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::file::spell_key;
use super::results::{Folder, Row, succeeded};
use super::runs::{Run, Study};
use crate::error::refuse;
use crate::output::{csv_number, header, write_csv};
use crate::score::Backend;
use crate::study::metrics::{Answer, Answered};
use crate::study::schedule::run_all;
use crate::study::statistics::mean;
use crate::study::task::recalls;
use crate::study::trial::Trial;
use crate::{Error, Progress, Result};

/// The runs of a shard that a folder has no result for.
pub struct Pending<'a> {
    study: &'a Study,
    folder: &'a Folder<'a>,
    runs: Vec<&'a Run>,
    done: usize,
}

/// What all folds of a run gave.
struct Pooled {
    answers: Vec<Answered>,
    /// For each generation, how many folds were sampled at it, and their answers by row.
    curve: BTreeMap<usize, (usize, Vec<(usize, Answer)>)>,
    time: Duration,
    details: Vec<(&'static str, String)>,
}

impl Study {
    pub(super) fn rows(&self) -> Vec<Row> {
        self.runs.iter().map(|run| self.describe(run)).collect()
    }

    /// Copies the results that another folder has for this study, and counts them.
    pub fn merge(&self, other: &Path, into: &Folder) -> Result<usize> {
        into.merge(other, &self.rows())
    }

    /// Finds what is left to do. A run that failed is tried again.
    pub fn pending<'a>(&'a self, folder: &'a Folder) -> Result<Pending<'a>> {
        let (results, mut keys) = (folder.arrange(&self.rows())?, IndexSet::new());
        let distinct = self.runs.iter().zip(results).filter(|(run, _)| keys.insert(&run.key));
        // Neighbours differ only in their seed, so dealing them out in turn gives the shards like work.
        let own = distinct.skip(folder.shard.index).step_by(folder.shard.count);
        let (done, left): (Vec<_>, Vec<_>) = own.partition(|(_, result)| result.as_ref().is_some_and(succeeded));
        Ok(Pending { study: self, folder, runs: left.into_iter().map(|(run, _)| run).collect(), done: done.len() })
    }
}

impl Pending<'_> {
    /// The runs that are left.
    pub fn left(&self) -> usize {
        self.runs.len()
    }

    /// The runs of the shard that have a result already.
    pub fn done(&self) -> usize {
        self.done
    }

    /// Does the runs, and calls `after_each` with the reason if one failed. A failed run does not stop the others;
    /// a result that cannot be saved does.
    pub fn run(
        &self,
        backend: &Backend,
        progress: &Progress,
        after_each: impl Fn(Option<String>) + Sync,
    ) -> Result<()> {
        self.runs.iter().for_each(|run| progress.expect(self.work(run).saturating_mul(run.splits.folds() as u64)));
        let one = |run: &&Run| {
            let outcome = catch_unwind(AssertUnwindSafe(|| self.folds(run, backend, progress)));
            let outcome = outcome.unwrap_or_else(|_| refuse!("casebound has a fault"; "please report it"));
            let mut row = self.study.describe(run);
            row.insert("version".into(), env!("CARGO_PKG_VERSION").into());
            let problem = match outcome {
                Err(Error::Stopped) => return Err(Error::Stopped),
                Err(error) => {
                    let error = error.spelled(spell_key);
                    row.extend([("status".into(), "failed".into()), ("problem".into(), error.clone())]);
                    Some(format!("{}, {}, seed {}: {error}", row["data"], row["name"], run.seed))
                }
                Ok(pooled) => self.save(run, pooled, &mut row).map(|()| None)?,
            };
            self.folder.append(row)?;
            after_each(problem);
            Ok(())
        };
        run_all(&self.runs, |run| run.splits.training_cases(), one).map(drop)
    }

    fn work(&self, run: &Run) -> u64 {
        self.study.contenders[run.contender].method.work(run.splits.training_cases())
    }

    fn folds(&self, run: &Run, backend: &Backend, progress: &Progress) -> Result<Pooled> {
        let task = &self.study.data_of(run).task;
        let method = &self.study.contenders[run.contender].method;
        let mut pooled =
            Pooled { answers: Vec::new(), curve: BTreeMap::new(), time: Duration::ZERO, details: Vec::new() };
        for fold in 0..run.splits.folds() {
            let mut trial =
                Trial::new(run.splits.split(&task.cases, run.seed, fold), run.seed, backend, progress, self.work(run));
            trial.curve = self.study.curves;
            let start = Instant::now();
            let outcome = task.run(method, &trial)?;
            pooled.time += start.elapsed().saturating_sub(outcome.curve_time);
            trial.reach(1.0)?;
            let rows = || trial.split.test.iter().copied();
            let answers =
                rows().zip(outcome.answers).map(|(row, answer)| Answered { seed: run.seed, fold, row, answer });
            pooled.answers.extend(answers);
            for (generation, answers) in outcome.curve {
                let (folds, all) = pooled.curve.entry(generation).or_default();
                *folds += 1;
                all.extend(rows().zip(answers));
            }
            pooled.details = outcome.details;
        }
        pooled.curve.retain(|_, (folds, _)| *folds == run.splits.folds());
        Ok(pooled)
    }

    /// Writes a run's files, and completes its row.
    fn save(&self, run: &Run, pooled: Pooled, row: &mut Row) -> Result<()> {
        let task = &self.study.data_of(run).task;
        let means = |scores: Vec<Vec<f64>>| scores.into_iter().map(|scores| csv_number(mean(scores)));
        let names = || task.metrics().iter().map(|metric| metric.name.to_owned());
        self.save_splits(run)?;
        self.folder.write(Folder::part("predictions", &run.key), |file| task.write_answers(&pooled.answers, file))?;
        if !pooled.curve.is_empty() {
            let points = pooled.curve.iter().map(|(generation, (_, answers))| {
                let scores = task.scores(answers.iter().map(|(row, answer)| (*row, answer)));
                [generation.to_string()].into_iter().chain(means(scores)).collect()
            });
            let header = ["generation".to_owned()].into_iter().chain(names()).collect();
            self.folder
                .write(Folder::part("curves", &run.key), |file| write_csv([header].into_iter().chain(points), file))?;
        }
        let scores = task.scores(pooled.answers.iter().map(|answered| (answered.row, &answered.answer)));
        row.insert("status".into(), "ok".into());
        row.extend(names().zip(means(scores)));
        let recalls = task.confusion(&pooled.answers).as_ref().map(recalls).unwrap_or_default();
        if !recalls.is_empty() {
            row.insert("recall".into(), serde_json::json!(recalls).to_string());
        }
        row.insert("seconds".into(), format!("{:.6}", pooled.time.as_secs_f64()));
        row.insert("threads".into(), rayon::current_num_threads().to_string());
        row.extend(pooled.details.into_iter().map(|(column, cell)| (column.to_owned(), cell)));
        Ok(())
    }

    /// Lists each test case with its fold, and the training cases of each fold unless they are all the others.
    fn save_splits(&self, run: &Run) -> Result<()> {
        let name = Folder::part("splits", &run.split_key);
        let cases = &self.study.data_of(run).task.cases;
        let ids = &cases.ids;
        if self.folder.has(&name) {
            return Ok(());
        }
        let rows = (0..run.splits.folds()).flat_map(|fold| {
            let mut split = run.splits.split(cases, run.seed, fold);
            if run.splits.folds() > 1 && split.train.len() + split.test.len() == ids.rows() {
                split.train.clear();
            }
            let parts = split.train.into_iter().map(|row| ("train", row));
            parts.chain(split.test.into_iter().map(|row| ("test", row))).map(move |(part, row)| {
                vec![(fold + 1).to_string(), part.into(), (row + 1).to_string(), ids.text(row).unwrap_or_default()]
            })
        });
        let header = header(["fold", "part", "row", "id"]);
        self.folder.write(name, |file| write_csv([header].into_iter().chain(rows), file))
    }
}
