//! What a model for classes has learned, and how true its probabilities are.

use std::fmt;

use serde::Serialize;

use super::locals;
use crate::Result;
use crate::measure::MeasureFile;
use crate::model::LearnedClassifier;
use crate::output::{count, percent, with_header};
use crate::report::Document;
use crate::report::held_out::{Band, HeldOutQuality};
use crate::report::learned_classes::LearnedSummary;
use crate::report::plot::{self, Axis, Layout, Mark, Panel, Pen};
use crate::study::share_interval;

/// What `inspect` shows of a [`LearnedClassifier`]. It prints as text, and serialises to the output of `inspect --json`.
#[derive(Serialize)]
pub struct ClassInspection<'a> {
    #[serde(skip)]
    model: &'a LearnedClassifier,
    #[serde(flatten)]
    summary: LearnedSummary<'a>,
    measure: &'a MeasureFile,
}

impl ClassInspection<'_> {
    pub fn new(model: &LearnedClassifier) -> ClassInspection<'_> {
        ClassInspection { model, summary: LearnedSummary::new(model), measure: model.measure() }
    }

    /// The sections of its page.
    pub fn sections(&self) -> Result<Vec<Document>> {
        let mut overview = Document::new("Overview");
        overview.facts(self.summary.facts());
        overview.figure(locals::weights(&self.summary.weights));
        let locals = locals::section(&self.model.cases().attributes, self.measure)?;
        Ok([overview, locals].into_iter().chain(self.reliability()).collect())
    }

    fn reliability(&self) -> Option<Document> {
        (!self.model.settings().uncalibrated).then(|| reliability(&self.summary.held_out))
    }
}

impl fmt::Display for ClassInspection<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.summary)?;
        self.reliability().iter().try_for_each(|section| write!(out, "\n{}", section.text()))
    }
}

/// The answers' probabilities against how often they were right.
pub fn reliability(quality: &HeldOutQuality) -> Document {
    let bands = &quality.reliability;
    let pen = Pen::series(0);
    let lowest = bands.iter().map(|band| band.probability.min(band.accuracy)).fold(0.9, f64::min);
    let mut marks = vec![Mark::Line(Pen::reference(0), vec![[lowest; 2], [1.0; 2]])];
    for &Band { cases, probability, accuracy } in bands {
        marks.push(Mark::Line(pen, share_interval(accuracy, cases).map(|end| [probability, end]).to_vec()));
        marks.push(Mark::Dots(pen.colour, vec![[probability, accuracy]]));
    }
    let (x, y) = (Axis::percent("Probability of the answer"), Axis::percent("Answers that were right"));
    let panel = Panel { title: "Reliability".into(), x, y, marks };
    let legend = [("observed, with its 95% interval".into(), pen), ("promised".into(), Pen::reference(0))];
    let caption = "Each point is an equal part of the held-out cases.".into();

    let mut document = Document::new("Promised and observed probability");
    document.figure(plot::figure("reliability", caption, Layout { columns: 1, panel: [500, 380] }, &[panel], &legend));
    let rows = bands.iter().map(|band| vec![count(band.cases), percent(band.probability), percent(band.accuracy)]);
    document.table(">", with_header(["Cases", "Mean probability", "Right"], rows));
    document.paragraph("These are the calibration cases, each answered without its own label.");
    document
}
