//! What a model has learned.

mod classes;
mod confidence;
mod locals;
mod pairs;
mod space;

use std::fmt;

pub use classes::{ClassInspection, reliability};
use confidence::Confidence;
use pairs::{BinPairs, Pairs};
use serde::Serialize;

use super::plot::{self, Axis, Layout, Mark, Panel, Pen};
use super::regression::{RegressionSummary, summarise_regressor};
use super::{Document, Figure};
use crate::learn::History;
use crate::measure::MeasureFile;
use crate::model::Regressor;
use crate::score::ErrorValue;
use crate::{Progress, Result};

/// What `inspect` shows of a [`Regressor`]. It prints as text, and serialises to the output of `inspect --json`.
#[derive(Serialize)]
pub struct Inspection<'a> {
    #[serde(skip)]
    model: &'a Regressor,
    #[serde(flatten)]
    summary: RegressionSummary,
    profile: Option<Vec<BinPairs>>,
    learning_curve: &'a [(usize, ErrorValue)],
    observed_confidence: Option<Confidence>,
    measure: &'a MeasureFile,
    #[serde(skip)]
    pairs: Pairs,
}

/// Inspects a model, which compares all pairs of its cases.
pub fn inspect_regressor<'a>(model: &'a Regressor, progress: &Progress) -> Result<Inspection<'a>> {
    let measure = model.measure();
    let pairs = Pairs::new(model, measure, progress)?;
    Ok(Inspection {
        model,
        summary: summarise_regressor(model),
        profile: model.profile().map(|_| pairs.bins.clone()),
        learning_curve: &model.history().curve,
        observed_confidence: Confidence::of(model),
        measure,
        pairs,
    })
}

impl Inspection<'_> {
    /// The sections of its page. This compares all pairs again, under the measure that training started from.
    pub fn sections(&self, progress: &Progress) -> Result<Vec<Document>> {
        let (model, history) = (self.model, self.model.history());
        let mut overview = Document::new("Overview");
        overview.facts(self.summary.facts());
        overview.figure(locals::weights(self.summary.weights()));
        if let Some(figure) = learning_curve(model, history) {
            overview.figure(figure);
        }
        let before = (!history.curve.is_empty()).then(|| Pairs::new(model, &history.start, progress)).transpose()?;
        let mut space = Document::new("Similarity space");
        space.figure(space::figure(model, before.as_ref(), &self.pairs));
        if let Some(bins) = &self.profile {
            space.heading("The pair of cases that sets each radius");
            space::add_radii(model, bins, &mut space);
        }
        let confidence = self.observed_confidence.as_ref().map(|confidence| confidence.section(model));
        Ok([overview, locals::section(&model.cases().attributes, self.measure)?, space]
            .into_iter()
            .chain(confidence)
            .collect())
    }
}

impl fmt::Display for Inspection<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.summary)?;
        if let Some(bins) = &self.profile {
            let mut profile = Document::new("Profile");
            space::add_radii(self.model, bins, &mut profile);
            write!(out, "\n{}", profile.text())?;
        }
        self.observed_confidence
            .iter()
            .try_for_each(|observed| write!(out, "\n{}", observed.section(self.model).text()))
    }
}

fn learning_curve(model: &Regressor, history: &History) -> Option<Figure> {
    let last = model.settings().generations.filter(|&last| last > 1 && !history.curve.is_empty())? as f64;
    let ends = history.curve.iter().skip(1).map(|&(generation, _)| generation as f64).chain([last]);
    let steps = history.curve.iter().zip(ends);
    let steps = steps.flat_map(|(&(start, error), end)| [[start as f64, error.as_f64()], [end, error.as_f64()]]);
    let mut marks = vec![Mark::Line(Pen::series(0), steps.collect())];
    let mut legend = vec![("best measure".to_owned(), Pen::series(0))];
    if let Some(uniform) = history.uniform_error {
        marks.push(Mark::Line(Pen::reference(0), vec![[1.0, uniform.as_f64()], [last, uniform.as_f64()]]));
        legend.push(("uniform".into(), Pen::reference(0)));
    }
    let (x, y) =
        (Axis::linear("Generation").between(0.0, last), Axis::linear(model.settings().error_function().to_string()));
    let caption = "The error on the training cases. For the quality on new ones, use casebound evaluate.";
    let panel = Panel { title: "Learning curve".into(), x, y, marks };
    Some(plot::figure("learning curve", caption.into(), Layout { columns: 1, panel: [500, 280] }, &[panel], &legend))
}
