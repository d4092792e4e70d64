//! The answers of any model, as rows of a table or with their explanations.

use serde::Serialize;
use serde_json::Value;

use super::class::{describe_class, explain_class};
use super::{Document, explain_interval};
use crate::cases::Table;
use crate::lid::{Answer, ClassExplanation};
use crate::model::{Explanation, Model, Prediction, Regressor};
use crate::{Progress, Result};

const CLASS_COLUMNS: [&str; 10] = [
    "class",
    "probability",
    "status",
    "support",
    "against",
    "class_counts",
    "explanation",
    "set",
    "outside",
    "probabilities",
];

/// The header for [`answer_rows`].
pub fn answer_columns(model: &Model, is_json: bool) -> &'static [&'static str] {
    match model {
        Model::Regression(_) => &["lower", "point", "upper", "status", "outside"],
        _ => &CLASS_COLUMNS[..CLASS_COLUMNS.len() - usize::from(!is_json)],
    }
}

/// Gives `each` the number of every query, and the cells of its answer.
pub fn answer_rows(
    model: &Model,
    queries: &Table,
    confidence: Option<f64>,
    is_json: bool,
    mut each: impl FnMut(usize, Vec<Value>) -> Result<()>,
) -> Result<()> {
    match model {
        Model::Regression(model) => {
            let answers = model.predict(queries, confidence)?;
            answers.iter().enumerate().try_for_each(|(row, answer)| each(row, interval_cells(model, answer)))
        }
        _ => {
            let answers = model.classify(queries, confidence)?;
            answers.iter().enumerate().try_for_each(|(row, answer)| each(row, class_cells(model, answer, is_json)))
        }
    }
}

fn interval_cells(model: &Regressor, answer: &Prediction) -> Vec<Value> {
    let cases = model.cases();
    let value = |number: f64| {
        if cases.target.holds_dates() { cases.target.number_text(number).into() } else { Value::from(number) }
    };
    let [lower, upper] = answer.interval.map_or([Value::Null, Value::Null], |ends| ends.map(value));
    let outside = cases.attributes.names_at(&answer.outside);
    vec![lower, value(answer.point), upper, answer.status.to_string().into(), outside.join("; ").into()]
}

fn class_cells(model: &Model, answer: &Answer, is_json: bool) -> Vec<Value> {
    let reason = answer.reason();
    let counts = if reason.counterexamples > 0 { answer.class_counts() } else { Vec::new() };
    let counts: Vec<String> = counts.iter().map(|(class, cases)| format!("{class}: {cases}")).collect();
    let mut cells = vec![
        reason.class.into(),
        rounded(answer.probability()),
        answer.status().into(),
        reason.endorsing.into(),
        reason.counterexamples.into(),
        counts.join("; ").into(),
        reason.term.to_string().into(),
        if is_json { answer.set().into() } else { answer.set().join("|").into() },
        model.cases().attributes.names_at(&answer.verdict().outside).join("; ").into(),
    ];
    if is_json {
        cells.push(
            answer.probabilities().into_iter().map(|(class, probability)| (class, rounded(probability))).collect(),
        );
    }
    cells
}

/// A probability with the digits that calibration could have told, and a few more so that they still sum to 1.
fn rounded(probability: f64) -> Value {
    format!("{probability:.8e}").parse().unwrap_or(probability).into()
}

/// Why a model of any kind gave an answer. It serialises as the explanation does.
#[derive(Clone, Debug, Serialize)]
pub struct Explained<'a>(Why<'a>);

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "they are made one at a time")]
enum Why<'a> {
    Interval {
        #[serde(flatten)]
        why: Explanation,
        #[serde(skip)]
        model: &'a Regressor,
    },
    Class {
        #[serde(flatten)]
        why: ClassExplanation<'a>,
        #[serde(skip)]
        model: &'a Model,
    },
}

impl Explained<'_> {
    /// The explanation in words.
    pub fn document(&self, title: String) -> Document {
        match &self.0 {
            Why::Interval { why, model } => explain_interval(title, model, why),
            Why::Class { why, model } => match model {
                Model::Classification(classifier) => explain_class(title, classifier, why),
                _ => describe_class(title, model.cases(), why),
            },
        }
    }
}

/// Gives `each` the number of every query and its explanation, one at a time, since each may list many cases.
pub fn explain_each(
    model: &Model,
    queries: &Table,
    confidence: Option<f64>,
    progress: &Progress,
    mut each: impl FnMut(usize, Explained) -> Result<()>,
) -> Result<()> {
    model.check_level(confidence)?;
    match model {
        Model::Regression(model) => {
            let mut explanations = model.explanations(queries, confidence, progress)?.enumerate();
            explanations.try_for_each(|(row, why)| each(row, Explained(Why::Interval { why: why?, model })))
        }
        Model::LearnedClasses(classifier) => {
            let mut explanations = classifier.explain(queries, confidence, progress)?.enumerate();
            explanations
                .try_for_each(|(row, why)| each(row, Explained(Why::Class { why, model })).and(progress.advance(0)))
        }
        Model::Classification(classifier) => {
            progress.expect(queries.rows() as u64);
            let mut explanations = classifier.explain_at(queries, 0..queries.rows(), confidence)?.enumerate();
            explanations
                .try_for_each(|(row, why)| each(row, Explained(Why::Class { why, model })).and(progress.advance(1)))
        }
    }
}
