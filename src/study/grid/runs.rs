//! A checked study: its data sets, methods and seeds, and the runs that they make.

use std::path::{Path, PathBuf};

use super::contenders::{Contender, contenders, settings_text};
use super::file::StudyFile;
use super::results::{FORMAT, Row};
use crate::cases::{ReadOptions, Reading, Values, read_file};
use crate::error::refuse;
use crate::learn::Splits;
use crate::limits::{MAX_RUNS, MAX_TRAININGS};
use crate::message::Place;
use crate::model::{RegressionMethod, Settings, fingerprint, solution_labels};
use crate::output::quoted;
use crate::score::Backend;
use crate::study::approach::Approach;
use crate::study::metrics::Metric;
use crate::study::task::Task;
use crate::{Message, Result};

/// A part of every key. It is the first version whose results are still those of this one, so that a new release
/// keeps the rows of a study.
const RESULTS_SINCE: &str = "0.1.0";

/// A grid of runs, with its data read.
pub struct Study {
    pub(super) title: String,
    task: String,
    pub(super) data: Vec<DataSet>,
    pub(super) cells: Vec<Cell>,
    pub(super) contenders: Vec<Contender>,
    pub(super) seeds: Vec<u64>,
    pub(super) curves: bool,
    /// By cell, then by contender, then by seed.
    pub(super) runs: Vec<Run>,
    pub(super) inputs: Vec<PathBuf>,
    notes: Vec<Message>,
}

pub(super) struct DataSet {
    pub name: String,
    pub task: Task,
    checksum: String,
}

/// A data set at one training size. All methods get its splits.
pub(super) struct Cell {
    pub data: usize,
    pub splits: Splits,
}

/// One method on all folds of one repeat.
pub(super) struct Run {
    pub cell: usize,
    pub contender: usize,
    pub seed: u64,
    pub splits: Splits,
    /// A digest of all that decides its result. Names are no part of it, so two runs can share one.
    pub key: String,
    /// The same for its splits.
    pub split_key: String,
}

/// A digest of a method's settings and, once its results have changed, of its revision.
fn method_key(approach: &Approach) -> String {
    match approach {
        Approach::Trained(Settings::Regression(settings)) if settings.method == RegressionMethod::Weighted => {
            fingerprint(&(approach, 3))
        }
        Approach::Trained(Settings::Regression(settings)) if !settings.uncalibrated => fingerprint(&(approach, 2)),
        Approach::Trained(Settings::Classification(_)) | Approach::NearestNeighbour | Approach::MajorityClass => {
            fingerprint(&(approach, 2))
        }
        _ => fingerprint(approach),
    }
}

/// Whether every data set has a target of two values that `train` would take as classes.
fn has_two_classes(file: &StudyFile) -> bool {
    let target = |table| -> Result<Values> {
        let entry = file.data_entry(table)?;
        let options = ReadOptions { two_numbers_are_classes: true, ..entry.options };
        Ok(read_file(&entry.path, &options)?.cases.target.values)
    };
    file.data.iter().all(|table| matches!(target(table), Ok(Values::Symbols(classes)) if classes.names.len() == 2))
}

impl Study {
    /// Reads the data sets, and refuses whatever is wrong with the file before any run starts.
    pub fn new(file: &StudyFile) -> Result<Study> {
        let of_classes = file.as_classification().filter(|file| contenders(file).is_ok() && has_two_classes(file));
        Study::checked(of_classes.as_ref().unwrap_or(file)).map_err(|error| error.at(Place::file(&file.path)))
    }

    fn checked(file: &StudyFile) -> Result<Study> {
        let stem = || file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut study = Study {
            title: file.title.clone().unwrap_or_else(stem),
            task: file.task().into(),
            data: Vec::new(),
            cells: Vec::new(),
            contenders: contenders(file)?,
            seeds: file.seeds()?,
            curves: file.curves.unwrap_or(true),
            runs: Vec::new(),
            inputs: vec![file.path.clone()],
            notes: Vec::new(),
        };
        for (index, table) in file.data.iter().enumerate() {
            study.add_data(file, table).map_err(|error| error.at(format!("[[data]] {}", index + 1)))?;
        }
        study.runs = study.plan_runs()?;
        Ok(study)
    }

    fn add_data(&mut self, file: &StudyFile, table: &toml::Table) -> Result<()> {
        let entry = file.data_entry(table)?;
        if self.data.iter().any(|other| other.name == entry.name) {
            refuse!("another data set is called {}", quoted(&entry.name); "give this one a `name`");
        }
        let Reading { cases, notes } = read_file(&entry.path, &ReadOptions { labels: file.labels(), ..entry.options })?;
        let mut task = Task::new(cases, file.labels())?;
        if let Some(similarity) = entry.solution_similarity {
            solution_labels(&task.cases, Some(&similarity))?;
            task.solution_similarity = Some(similarity);
        }
        let whole = Splits::new(entry.protocol, &task.cases)?;
        for size in entry.sizes.unwrap_or_else(|| vec![whole.training_cases()]) {
            self.cells.push(Cell { data: self.data.len(), splits: whole.with_training(size)? });
        }
        let each = self.contenders.len() * self.seeds.len();
        let (runs, folds) = (self.cells.len() * each, self.cells.iter().map(|cell| cell.splits.folds()).sum::<usize>());
        if runs > MAX_RUNS || folds.saturating_mul(each) > MAX_TRAININGS {
            refuse!(
                "this brings the study to {runs} runs and {} trainings, and the limits are {MAX_RUNS} and \
                 {MAX_TRAININGS}",
                folds.saturating_mul(each);
                "use fewer methods, sizes, folds or repeats"
            );
        }
        self.notes.extend(notes);
        self.inputs.push(entry.path);
        self.data.push(DataSet { name: entry.name, checksum: task.fingerprint(), task });
        Ok(())
    }

    fn plan_runs(&self) -> Result<Vec<Run>> {
        let methods: Vec<String> = self.contenders.iter().map(|contender| method_key(&contender.method)).collect();
        let mut runs = Vec::new();
        for (cell, Cell { data, splits }) in self.cells.iter().enumerate() {
            for (contender, Contender { max_train, name, is_baseline, .. }) in self.contenders.iter().enumerate() {
                let size = splits.training_cases().min(max_train.unwrap_or(usize::MAX));
                let splits = splits.with_training(size).map_err(|error| error.at(quoted(name)))?;
                runs.extend(self.seeds.iter().map(|&seed| {
                    let split_key = fingerprint(&(FORMAT, RESULTS_SINCE, &self.data[*data].checksum, splits, seed));
                    let key = fingerprint(&(&split_key, &self.task, &methods[contender], self.curves && !is_baseline));
                    Run { cell, contender, seed, splits, key, split_key }
                }));
            }
        }
        Ok(runs)
    }

    pub(super) fn metrics(&self) -> &'static [Metric] {
        self.data[0].task.metrics()
    }

    /// Refuses a backend that a method would not use.
    pub fn check(&self, backend: &Backend) -> Result<()> {
        self.contenders.iter().try_for_each(|contender| match &contender.method {
            Approach::Trained(settings) => settings.check(backend),
            _ => Ok(()),
        })
    }

    /// What was decided while the data sets were read.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// The study file and the data sets, which no output may replace.
    pub fn inputs(&self) -> Vec<&Path> {
        self.inputs.iter().map(PathBuf::as_path).collect()
    }

    pub(super) fn data_of(&self, run: &Run) -> &DataSet {
        &self.data[self.cells[run.cell].data]
    }

    /// A run's row before it starts, with empty cells for its results.
    pub(super) fn describe(&self, run: &Run) -> Row {
        let (data, contender) = (self.data_of(run), &self.contenders[run.contender]);
        let columns = [
            ("format", FORMAT.to_string()),
            ("key", run.key.clone()),
            ("task", self.task.clone()),
            ("data", data.name.clone()),
            ("name", contender.name.clone()),
            ("role", if contender.is_baseline { "baseline" } else { "method" }.into()),
            ("size", self.cells[run.cell].splits.training_cases().to_string()),
            ("train", run.splits.training_cases().to_string()),
            ("test", run.splits.test_cases().to_string()),
            ("folds", run.splits.folds().to_string()),
            ("seed", run.seed.to_string()),
            ("split", run.split_key.clone()),
            ("data_checksum", data.checksum.clone()),
            ("version", String::new()),
        ];
        let settings = settings_text(&contender.method).into_iter().filter(|(key, _)| key != "seed");
        let settings = settings.map(|(key, value)| {
            let is_taken = self.metrics().iter().any(|metric| metric.name == key);
            (format!("{}{}", if is_taken { "asked_" } else { "" }, key.replace('-', "_")), value)
        });
        let results = ["status", "problem"].into_iter().chain(self.metrics().iter().map(|metric| metric.name));
        let results = results.chain(["seconds", "threads", "backend"]).map(|column| (column.to_owned(), String::new()));
        columns.into_iter().map(|(name, text)| (name.to_owned(), text)).chain(settings).chain(results).collect()
    }
}
