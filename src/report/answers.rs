//! The answers of any model, as rows of a table or with their explanations.

use serde::Serialize;
use serde_json::Value;

use super::{Document, explain_class, explain_interval};
use crate::cases::Table;
use crate::error::refuse;
use crate::lid::{Answer, ClassExplanation, Classifier};
use crate::model::{Explanation, Model, Prediction, Regressor};
use crate::{Progress, Result};

/// The header for [`answer_rows`].
pub fn answer_columns(model: &Model) -> &'static [&'static str] {
    match model {
        Model::Regression(_) => &["lower", "point", "upper", "status", "outside"],
        Model::Classification(_) => {
            &["class", "probability", "status", "support", "against", "class_counts", "explanation"]
        }
    }
}

/// Gives `each` the number of every query, and the cells of its answer.
pub fn answer_rows(
    model: &Model,
    queries: &Table,
    confidence: Option<f64>,
    mut each: impl FnMut(usize, Vec<Value>) -> Result<()>,
) -> Result<()> {
    match model {
        Model::Regression(model) => {
            let answers = model.predict(queries, confidence)?;
            answers.iter().enumerate().try_for_each(|(row, answer)| each(row, interval_cells(model, answer)))
        }
        Model::Classification(model) => {
            let answers = model.classify(queries)?;
            answers.iter().enumerate().try_for_each(|(row, answer)| each(row, class_cells(answer)))
        }
    }
}

fn interval_cells(model: &Regressor, answer: &Prediction) -> Vec<Value> {
    let cases = model.cases();
    let value = |number: f64| {
        if cases.target.holds_dates() { cases.target.number_text(number).into() } else { Value::from(number) }
    };
    let [lower, upper] = answer.interval.map_or([Value::Null, Value::Null], |ends| ends.map(value));
    let outside: Vec<&str> =
        answer.outside.iter().map(|&place| cases.attributes.columns()[place].name.as_str()).collect();
    vec![lower, value(answer.point), upper, answer.status.to_string().into(), outside.join("; ").into()]
}

fn class_cells(answer: &Answer) -> Vec<Value> {
    let reason = answer.reason();
    let counts = if reason.counterexamples > 0 { answer.class_counts() } else { Vec::new() };
    let counts: Vec<String> = counts.iter().map(|(class, cases)| format!("{class}: {cases}")).collect();
    vec![
        reason.class.into(),
        answer.probabilities()[0].1.into(),
        answer.status().into(),
        reason.endorsing.into(),
        reason.counterexamples.into(),
        counts.join("; ").into(),
        reason.term.to_string().into(),
    ]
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
        model: &'a Classifier,
    },
}

impl Explained<'_> {
    /// The explanation in words.
    pub fn document(&self, title: String) -> Document {
        match &self.0 {
            Why::Interval { why, model } => explain_interval(title, model, why),
            Why::Class { why, model } => explain_class(title, model, why),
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
        Model::Classification(model) => {
            progress.expect(queries.rows() as u64);
            let mut explanations = model.explain(queries, 0..queries.rows())?.enumerate();
            explanations
                .try_for_each(|(row, why)| each(row, Explained(Why::Class { why, model })).and(progress.advance(1)))
        }
    }
}
