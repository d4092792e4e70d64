//! A model of any kind: training it, saving it and opening it.

use std::io::Write;
use std::path::Path;

use super::classes::{LearnedClassifier, StoredClasses};
use super::content::Content;
use super::envelope::{Envelope, seal};
use super::method::Method;
use super::migrate;
use super::options::Settings;
use super::regression::{Regressor, Stored};
use crate::cases::{Cases, LabelKind, Table};
use crate::error::refuse;
use crate::infer::{Verdict, cases_needed};
use crate::input::read_text;
use crate::lid::{Answer, Classifier};
use crate::limits::MAX_JSON_BYTES;
use crate::measure::MeasureFile;
use crate::output::OutputFile;
use crate::score::Backend;
use crate::{Progress, Result};

/// A trained model of any kind.
///
/// ```
/// use casebound::Progress;
/// use casebound::cases::{QueryOptions, QueryReader, ReadOptions, read_cases};
/// use casebound::model::{Model, RegressionSettings, Regressor};
/// use casebound::score::Backend;
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("servo.model.json");
/// let cases = read_cases("data/servo.csv", &ReadOptions::default())?.cases;
/// let settings = RegressionSettings { generations: Some(3), ..RegressionSettings::default() };
/// let trained = Regressor::train(&cases, &settings, &Backend::default(), &Progress::default())?;
/// trained.save(&path)?;
///
/// let Model::Regression(opened) = Model::read(&path)? else { panic!("it gives intervals") };
/// let mut answers = Vec::new();
/// for queries in QueryReader::open("data/servo.csv", &opened.cases().attributes, &QueryOptions::default())? {
///     answers.extend(opened.predict(&queries?.attributes, None)?);
/// }
/// assert_eq!(answers, trained.predict(&cases.attributes, None)?);
/// # Ok::<(), casebound::Error>(())
/// ```
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a program holds one or two")]
pub enum Model {
    /// Intervals for a numeric target.
    Regression(Regressor),
    /// Classes, by the LID family.
    Classification(Classifier),
    /// Classes, by a learned measure.
    LearnedClasses(LearnedClassifier),
}

impl Settings {
    /// What the target must be.
    pub(crate) fn labels(&self) -> LabelKind {
        match self {
            Settings::Regression(_) => LabelKind::Numbers,
            Settings::Classification(_) | Settings::LearnedClasses(_) => LabelKind::Classes,
        }
    }

    /// Refuses settings that make no sense, and a backend that their method would not use.
    pub(crate) fn check(&self, backend: &Backend) -> Result<()> {
        match self {
            Settings::Classification(settings) if !backend.is_for_cpu() => refuse!(
                "{} has no similarity measure to compute, and runs only on the CPU", settings.method;
                "leave out " [backend] " and " [adapter]
            ),
            Settings::Classification(settings) => settings.check(),
            Settings::Regression(settings) => settings.recipe_for_numbers().map(drop),
            Settings::LearnedClasses(settings) => settings.recipe_for_classes().map(drop),
        }
    }
}

impl Model {
    /// Trains by any method. [`Options::resolve`](super::Options::resolve) gives the settings.
    pub fn train(cases: Cases, settings: &Settings, backend: &Backend, progress: &Progress) -> Result<Model> {
        settings.check(backend)?;
        match settings {
            Settings::Regression(settings) => {
                Regressor::train(&cases, settings, backend, progress).map(Model::Regression)
            }
            Settings::Classification(settings) => {
                Classifier::train(cases, settings, progress).map(Model::Classification)
            }
            Settings::LearnedClasses(settings) => {
                LearnedClassifier::train(&cases, settings, backend, progress).map(Model::LearnedClasses)
            }
        }
    }

    /// The cases that it was trained on.
    pub fn cases(&self) -> &Cases {
        match self {
            Model::Regression(regressor) => regressor.cases(),
            Model::Classification(classifier) => classifier.cases(),
            Model::LearnedClasses(classifier) => classifier.cases(),
        }
    }

    /// Like [`Model::classify`], without the terms, which take time to find under a learned measure.
    pub fn verdicts(&self, queries: &Table, confidence: Option<f64>) -> Result<Vec<Verdict>> {
        match self {
            Model::LearnedClasses(classifier) => classifier.verdicts(queries, confidence, &Progress::default()),
            _ => Ok(self.classify(queries, confidence)?.iter().map(|answer| answer.verdict().clone()).collect()),
        }
    }

    /// The settings that it was trained with.
    pub fn settings(&self) -> Settings {
        match self {
            Model::Regression(regressor) => Settings::Regression(regressor.settings().clone()),
            Model::Classification(classifier) => Settings::Classification(classifier.settings().clone()),
            Model::LearnedClasses(classifier) => Settings::LearnedClasses(classifier.settings().clone()),
        }
    }

    /// Its learned measure. The LID family has none.
    pub fn measure(&self) -> Result<&MeasureFile> {
        match self {
            Model::Regression(regressor) => Ok(regressor.measure()),
            Model::LearnedClasses(classifier) => Ok(classifier.measure()),
            Model::Classification(classifier) => refuse!(
                "{} has no similarity measure", classifier.settings().method; "train with " [method = Method::Weighted]
            ),
        }
    }

    /// The names of its classes, sorted; none for a numeric target.
    pub fn classes(&self) -> &[String] {
        match self {
            Model::Regression(_) => &[],
            Model::Classification(classifier) => classifier.classes(),
            Model::LearnedClasses(classifier) => classifier.classes(),
        }
    }

    /// Answers queries with classes, whose sets have a level of confidence or else the model's own.
    pub fn classify(&self, queries: &Table, confidence: Option<f64>) -> Result<Vec<Answer>> {
        match self {
            Model::Regression(_) => refuse!("this model gives intervals, not classes"),
            Model::Classification(classifier) => classifier.classify_at(queries, confidence),
            Model::LearnedClasses(classifier) => classifier.classify(queries, confidence, &Progress::default()),
        }
    }

    /// Refuses a level of confidence that it cannot answer at.
    pub(crate) fn check_level(&self, confidence: Option<f64>) -> Result<()> {
        match self {
            Model::Regression(regressor) => regressor.level(confidence).map(drop),
            Model::LearnedClasses(classifier) => classifier.level(confidence).map(drop),
            Model::Classification(_) => confidence.map(cases_needed).transpose().map(drop),
        }
    }

    /// Writes the model as JSON. The same training gives the same bytes.
    pub fn write(&self, out: impl Write) -> std::io::Result<()> {
        match self {
            Model::Regression(regressor) => regressor.write(out),
            Model::Classification(classifier) => classifier.write(out),
            Model::LearnedClasses(classifier) => seal(&Content::<(), (), _>::LearnedClasses(&classifier.stored), out),
        }
    }

    /// Writes a model file, which appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::create(path, &[])?.save(|file| self.write(file))
    }

    /// Opens a model file of this release or of any earlier one.
    pub fn read(path: impl AsRef<Path>) -> Result<Model> {
        Model::read_on(path, &Backend::default())
    }

    /// Like [`Model::read`], for a model that answers on a given backend.
    pub fn read_on(path: impl AsRef<Path>, backend: &Backend) -> Result<Model> {
        let path = path.as_ref();
        // The text is dropped before the cases are prepared, which takes as much memory again.
        let content = content(&read_text(path, "a model", MAX_JSON_BYTES)?);
        content.and_then(|content| Model::of(content, backend)).map_err(|error| error.at(path))
    }

    /// Opens what [`Model::write`] wrote.
    pub fn from_json(json: &str) -> Result<Model> {
        Model::of(content(json)?, &Backend::default())
    }

    fn of(content: Content<Stored, Classifier, StoredClasses>, backend: &Backend) -> Result<Model> {
        match content {
            Content::Regression(stored) => Regressor::from_stored(stored, backend).map(Model::Regression),
            Content::Classification(classifier) => {
                Settings::Classification(classifier.settings().clone()).check(backend)?;
                Ok(Model::Classification(classifier))
            }
            Content::LearnedClasses(stored) => LearnedClassifier::new(stored, backend).map(Model::LearnedClasses),
        }
    }
}

fn content(json: &str) -> Result<Content<Stored, Classifier, StoredClasses>> {
    migrate::model(&Envelope::open(json, "model")?)
}

impl Regressor {
    fn write(&self, out: impl Write) -> std::io::Result<()> {
        seal(&Content::<_, (), ()>::Regression(&self.stored), out)
    }

    /// Like [`Model::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::create(path, &[])?.save(|file| self.write(file))
    }
}

impl Classifier {
    fn write(&self, out: impl Write) -> std::io::Result<()> {
        seal(&Content::<(), _, ()>::Classification(self), out)
    }

    /// Like [`Model::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::create(path, &[])?.save(|file| self.write(file))
    }
}
