//! A study as it is written in TOML.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, Value};

use crate::cases::{LabelKind, ReadOptions};
use crate::error::refuse;
use crate::input::read_text;
use crate::learn::Protocol;
use crate::limits::{MAX_RUNS, MAX_STUDY_BYTES};
use crate::measure::{MeasureSource, SolutionSimilarity};
use crate::message::{Place, remedy};
use crate::model::{Options, Settings, read_measures};
use crate::random::DEFAULT_SEED;
use crate::score::ErrorFunction;
use crate::study::approach::Approach;
use crate::{Error, Message, Result, Setting};

/// A study file whose own keys are known. [`Study::new`](super::Study::new) checks the settings of its methods.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct StudyFile {
    #[serde(skip)]
    pub(super) path: PathBuf,
    task: Option<String>,
    pub(super) title: Option<String>,
    repeats: Option<usize>,
    seed: Option<u64>,
    seeds: Option<Vec<u64>>,
    split: Option<String>,
    folds: Option<usize>,
    #[serde(default)]
    loo: bool,
    sizes: Option<Vec<usize>>,
    pub(super) baselines: Option<Vec<String>>,
    pub(super) curves: Option<bool>,
    #[serde(default)]
    pub(super) data: Vec<Table>,
    #[serde(default)]
    pub(super) settings: Table,
    #[serde(default)]
    pub(super) method: Vec<Table>,
}

/// The keys of a `[[data]]` table besides those of [`ReadOptions`].
#[derive(Deserialize)]
struct DataKeys {
    path: PathBuf,
    name: Option<String>,
    split: Option<String>,
    folds: Option<usize>,
    #[serde(default)]
    loo: bool,
    sizes: Option<Vec<usize>>,
}

const SOLUTIONS: &str = "solution-similarity";
const DATA_KEYS: [&str; 7] = ["path", "name", "split", "folds", "loo", "sizes", SOLUTIONS];

/// The keys of [`ReadOptions`] that `[settings]` may give for all data sets.
pub(super) const SHARED_DATA_KEYS: [&str; 2] = ["group", "time"];

/// One `[[data]]` table, with what it leaves out taken from the top of the file.
pub(super) struct DataEntry {
    pub name: String,
    pub path: PathBuf,
    pub protocol: Protocol,
    pub sizes: Option<Vec<usize>>,
    pub options: ReadOptions,
    pub solution_similarity: Option<SolutionSimilarity>,
}

/// A TOML value as a type, or what is wrong with it and under which key. `other_keys` were taken out before, and are
/// offered too in place of an unknown one.
pub(super) fn convert<T: serde::de::DeserializeOwned>(value: impl Into<Value>, other_keys: &[&str]) -> Result<T> {
    value.into().try_into().map_err(|cause: toml::de::Error| {
        let mut message = cause.to_string().lines().collect::<Vec<_>>().join(" ");
        if message.starts_with("unknown field") && message == cause.message() {
            message.extend(other_keys.iter().map(|key| format!(", `{key}`")));
        }
        Error::Input(message.into())
    })
}

/// A setting as a study has it: a key of its file, or for the hardware an option of the command.
pub fn spell_key(Setting { name, value }: &Setting) -> String {
    let key = name.replace('_', "-");
    let value = value.as_ref().map(|value| value.trim_matches('\''));
    let (key, is_list) = match *name {
        "backend" | "adapter" => return format!("--{key} {}", value.unwrap_or_default()).trim_end().into(),
        "encoding" | "separator" | "header" | "skip" | "decimal" | "date_order" => {
            (format!("dialect.{key}"), *name == "skip")
        }
        _ => (key, ["ignore", "include", "symbolic", "missing", "not_missing"].contains(name)),
    };
    let value = match (*name, value) {
        (_, None) => return format!("`{key}`"),
        ("header", Some(value)) => (value == "yes").to_string(),
        ("skip", Some(line)) => line.to_owned(),
        (_, Some(value)) => format!("{value:?}"),
    };
    if is_list { format!("`{key} = [{value}]`") } else { format!("`{key} = {value}`") }
}

fn protocol(split: Option<&str>, folds: Option<usize>, loo: bool) -> Result<Option<Protocol>> {
    let given = [split.map(str::parse).transpose()?, folds.map(Protocol::Folds), loo.then_some(Protocol::LeaveOneOut)];
    if given.iter().flatten().count() > 1 {
        refuse!("`split`, `folds` and `loo` exclude each other"; "keep one");
    }
    Ok(given.into_iter().flatten().next())
}

impl StudyFile {
    /// Reads a study file.
    pub fn read(path: &Path) -> Result<StudyFile> {
        let text = read_text(path, "a study file", MAX_STUDY_BYTES)?;
        let file: StudyFile = toml::from_str(&text).map_err(|cause| {
            let line =
                cause.span().map_or(0, |span| text.as_bytes()[..span.start].split(|&byte| byte == b'\n').count());
            let remedy = match cause.message() {
                message if message.starts_with("unknown field") => {
                    remedy!("a method's settings go under [settings] or [[method]]")
                }
                "invalid type: map, expected a sequence" => {
                    remedy!("write [[data]] and [[method]] with double brackets")
                }
                _ => Vec::new(),
            };
            Error::Input(Message { remedy, ..cause.message().into() }).at(Place::Line(line)).at(path)
        })?;
        if file.data.is_empty() {
            refuse!(at path, "it has no data set"; "add a line [[data]], and below it path = \"cases.csv\"");
        }
        if !["regression", "classification"].contains(&file.task()) {
            refuse!(at path, "there is no task '{}'", file.task(); "write task = \"regression\" or \"classification\"");
        }
        Ok(StudyFile { path: path.to_owned(), ..file })
    }

    /// The kind of its data sets and methods.
    pub(super) fn task(&self) -> &str {
        let mut tables = self.data.iter().chain(&self.method).chain([&self.settings]);
        let usual = if tables.any(|table| table.contains_key(SOLUTIONS)) { "classification" } else { "regression" };
        self.task.as_deref().unwrap_or(usual)
    }

    /// Takes a solution similarity out of a table, which has it as the path of a file or written out.
    fn take_solution_similarity(&self, table: &mut Table) -> Result<Option<SolutionSimilarity>> {
        let read = |value: Value| match value {
            _ if self.labels() != LabelKind::Classes => {
                refuse!("labels that have a solution similarity are classes"; "write task = \"classification\"")
            }
            Value::String(name) => SolutionSimilarity::read(self.folder().join(name)),
            written => convert(written, &[]).map_err(|error| error.at(format!("`{SOLUTIONS}`"))),
        };
        table.remove(SOLUTIONS).map(read).transpose()
    }

    /// The same study as one of classes, unless it names its task.
    pub(super) fn as_classification(&self) -> Option<StudyFile> {
        self.task.is_none().then(|| StudyFile { task: Some("classification".into()), ..self.clone() })
    }

    pub(super) fn labels(&self) -> LabelKind {
        if self.task() == "regression" { LabelKind::Numbers } else { LabelKind::Classes }
    }

    /// Checks the settings that it gives to one method.
    pub(super) fn approach(&self, mut table: Table) -> Result<Approach> {
        let init = match table.remove("init") {
            None => None,
            Some(Value::String(name)) => match MeasureSource::baseline(&name) {
                None => Some(read_measures(self.folder().join(name))?.remove(0)),
                baseline => baseline,
            },
            Some(_) => refuse!("`init` is \"uniform\", \"euclidean\", or the path of a measure or a model"),
        };
        if table.get("bin-edges").is_some_and(|edges| !edges.is_array()) {
            refuse!("`bin-edges` is a list such as [0.5, 0.8]");
        }
        let solution_similarity = self.take_solution_similarity(&mut table)?;
        let options = Options { init, solution_similarity, ..convert(table, &["max-train", "name"])? };
        let mut settings = options.resolve_for(self.labels())?;
        // A row of results names the error, even where it is the default.
        if let Settings::Regression(settings) | Settings::LearnedClasses(settings) = &mut settings {
            settings.error = Some(settings.error_function()).filter(|error| ErrorFunction::CCBI.contains(error));
        }
        Ok(Approach::Trained(settings))
    }

    /// What its paths are relative to.
    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(super) fn seeds(&self) -> Result<Vec<u64>> {
        let seeds = match (&self.seeds, self.repeats.unwrap_or(1)) {
            (Some(_), _) if self.seed.is_some() || self.repeats.is_some() => {
                refuse!("`seeds` takes the place of `seed` and `repeats`"; "keep one or the other")
            }
            (Some(seeds), _) => seeds.clone(),
            (None, repeats) if repeats > MAX_RUNS => refuse!("{repeats} repeats pass the limit of {MAX_RUNS} runs"),
            (None, repeats) => {
                (0..repeats as u64).map(|repeat| self.seed.unwrap_or(DEFAULT_SEED).wrapping_add(repeat)).collect()
            }
        };
        if seeds.is_empty() || seeds.iter().collect::<indexmap::IndexSet<_>>().len() < seeds.len() {
            refuse!("a study needs at least one repeat, and no seed twice");
        }
        Ok(seeds)
    }

    pub(super) fn data_entry(&self, table: &Table) -> Result<DataEntry> {
        let (mut own, mut reading): (Table, Table) =
            table.clone().into_iter().partition(|(key, _)| DATA_KEYS.contains(&key.as_str()));
        for (key, value) in self.settings.iter().filter(|(key, _)| SHARED_DATA_KEYS.contains(&key.as_str())) {
            reading.entry(key).or_insert(value.clone());
        }
        let options = convert(reading, &DATA_KEYS)?;
        let solution_similarity = self.take_solution_similarity(&mut own)?;
        let DataKeys { path, name, split, folds, loo, sizes } = convert(own, &[])?;
        let usual = protocol(self.split.as_deref(), self.folds, self.loo)?;
        let sizes = sizes.or_else(|| self.sizes.clone());
        if sizes.as_ref().is_some_and(|sizes| sizes.is_empty() || !sizes.is_sorted_by(|a, b| a < b)) {
            refuse!("`sizes` must be one or more rising numbers, such as [50, 100, 200]");
        }
        Ok(DataEntry {
            name: name.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned()),
            path: self.folder().join(path),
            protocol: protocol(split.as_deref(), folds, loo)?.or(usual).unwrap_or_default(),
            sizes,
            options,
            solution_similarity,
        })
    }
}
