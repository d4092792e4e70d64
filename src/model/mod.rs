//! What is trained, saved and asked.

mod file;
mod measures;
mod regression;

pub(crate) use file::checksum;
pub use measures::read_measures;
pub use regression::{
    Carrier, Explanation, Precedent, Prediction, RegressionMethod, RegressionSettings, Regressor, Status, Sum,
};
pub(crate) use regression::{History, Training};

use crate::lid::Classifier;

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
#[allow(clippy::large_enum_variant, reason = "a program holds one or two")]
pub enum Model {
    /// Intervals for a numeric target.
    Regression(Regressor),
    /// Explained classes.
    Classification(Classifier),
}
