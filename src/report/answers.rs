//! The answers of any model, as rows of a table or with their explanations.

use serde::Serialize;
use serde_json::Value;

use super::class::{explain_class, explain_set, explain_vote};
use super::{Document, explain_interval};
use crate::cases::Table;
use crate::error::refuse;
use crate::lid::{Answer, ClassExplanation};
use crate::model::{Explanation, Model, Prediction, Regressor, Support};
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
        if is_json { answer.probability() } else { rounded(answer.probability()) }.into(),
        answer.status().into(),
        reason.endorsing.into(),
        reason.counterexamples.into(),
        counts.join("; ").into(),
        reason.term.to_string().into(),
        if is_json { answer.set().into() } else { answer.set().join("|").into() },
        model.cases().attributes.names_at(&answer.verdict().outside).join("; ").into(),
    ];
    if is_json {
        cells.push(answer.probabilities().into_iter().collect());
    }
    cells
}

/// A probability with no more digits than a reader can use.
fn rounded(probability: f64) -> f64 {
    format!("{probability:.5e}").parse().unwrap_or(probability)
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
        #[serde(skip_serializing_if = "Option::is_none")]
        support: Option<Support>,
        #[serde(skip)]
        comparables: usize,
        #[serde(skip)]
        model: &'a Model,
    },
}

impl Explained<'_> {
    /// The explanation in words.
    pub fn document(&self, title: String) -> Document {
        match &self.0 {
            Why::Interval { why, model } => explain_interval(title, model, why),
            Why::Class { why, model: Model::Classification(classifier), .. } => explain_class(title, classifier, why),
            Why::Class { why, model, comparables, .. } if why.exclusions.is_some() => {
                explain_set(title, model, why, *comparables)
            }
            Why::Class { why, model, support, comparables } => explain_vote(title, model, why, *support, *comparables),
        }
    }
}

/// Gives `each` the number of every query and its explanation, one at a time, since each may list many cases.
/// Each shows so many `comparables`; [`COMPARABLES`](crate::model::COMPARABLES) is the usual number.
pub fn explain_each(
    model: &Model,
    queries: &Table,
    confidence: Option<f64>,
    comparables: usize,
    progress: &Progress,
    mut each: impl FnMut(usize, Explained) -> Result<()>,
) -> Result<()> {
    model.check_level(confidence)?;
    if comparables == 0 {
        refuse!("an explanation needs at least one comparable");
    }
    match model {
        Model::Regression(model) => {
            let mut explanations = model.explanations(queries, confidence, comparables, progress)?.enumerate();
            explanations.try_for_each(|(row, why)| each(row, Explained(Why::Interval { why: why?, model })))
        }
        Model::LearnedClasses(classifier) => {
            let has_vote = classifier.credible().is_none();
            let usual_matches = has_vote.then(|| classifier.usual_matches(progress)).transpose()?;
            classifier.explain(queries, confidence, progress)?.enumerate().try_for_each(|(row, why)| {
                let support = usual_matches.as_ref().map(|usual| usual.of_vote(&why));
                each(row, Explained(Why::Class { why, support, comparables, model })).and(progress.advance(0))
            })
        }
        Model::Classification(classifier) => {
            progress.expect(queries.rows() as u64);
            let explanations = classifier.explain_at(queries, 0..queries.rows(), confidence, comparables)?;
            explanations.enumerate().try_for_each(|(row, why)| {
                each(row, Explained(Why::Class { why, support: None, comparables, model })).and(progress.advance(1))
            })
        }
    }
}
