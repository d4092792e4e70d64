//! Promised against observed confidence, on the cases that a model was calibrated on.

use serde::Serialize;

use crate::model::{Prediction, Regressor};
use crate::output::{count, number, percent, with_header};
use crate::report::plot::{self, Axis, Layout, Mark, Panel, Pen};
use crate::report::{Document, Figure};

const LEVELS: [f64; 7] = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];
const MOST_BANDS: usize = 5;
/// Fewer cases than this say next to nothing about a band.
const CASES_PER_BAND: usize = 20;

#[derive(Serialize)]
pub struct Confidence {
    /// All cases, at each level that they are enough for.
    levels: Vec<Observed>,
    /// The model's own level, on equal parts of the cases in the order of their point predictions.
    bands: Vec<Observed>,
}

#[derive(Serialize)]
struct Observed {
    promised: f64,
    observed: f64,
    /// Wilson's 95% interval for the observed share.
    interval: [f64; 2],
    cases: usize,
    mean_width: f64,
    /// The least and the greatest point prediction.
    points: [f64; 2],
}

impl Observed {
    /// The answers are in the order of their points.
    fn of(promised: f64, answers: &[(Prediction, f64)]) -> Option<Observed> {
        let points = [answers.first()?.0.point, answers.last()?.0.point];
        let cases = answers.len() as f64;
        let observed = answers.iter().filter(|(answer, label)| answer.holds(*label)).count() as f64 / cases;
        let widths = answers.iter().filter_map(|(answer, _)| answer.interval).map(|[lower, upper]| upper - lower);
        let pull = 1.96 * 1.96 / cases;
        let reach = (pull * (observed * (1.0 - observed) + pull / 4.0)).sqrt();
        let interval = [-reach, reach].map(|reach| ((observed + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0));
        Some(Observed {
            promised,
            observed,
            interval,
            cases: answers.len(),
            mean_width: widths.sum::<f64>() / cases,
            points,
        })
    }

    fn marks(&self, x: f64) -> [Mark; 2] {
        let pen = Pen::series(0);
        [Mark::Line(pen, self.interval.map(|y| [x, y]).to_vec()), Mark::Dots(pen.colour, vec![[x, self.observed]])]
    }
}

impl Confidence {
    /// None for an uncalibrated model, and for one with too few cases.
    pub fn of(model: &Regressor) -> Option<Confidence> {
        let answers = |level: f64| {
            let mut answers = model.held_out_predictions(level);
            answers.sort_by(|a, b| a.0.point.total_cmp(&b.0.point));
            answers
        };
        let levels: Vec<Observed> = LEVELS.iter().filter_map(|&level| Observed::of(level, &answers(level))).collect();
        let (level, own) = (model.settings().confidence, answers(model.settings().confidence));
        let count = (own.len() / CASES_PER_BAND).clamp(1, MOST_BANDS);
        let band = |band: usize| Observed::of(level, &own[band * own.len() / count..(band + 1) * own.len() / count]);
        (!levels.is_empty()).then(|| Confidence { levels, bands: (0..count).filter_map(band).collect() })
    }

    fn figure(&self, level: f64) -> Figure {
        let promise = |line: [[f64; 2]; 2]| [Mark::Line(Pen::reference(0), line.to_vec())].into_iter();
        let overall = Panel {
            title: "At each level".into(),
            x: Axis::percent("Promised confidence"),
            y: Axis::percent("Observed confidence"),
            marks: promise([[0.45; 2], [1.0; 2]])
                .chain(self.levels.iter().flat_map(|one| one.marks(one.promised)))
                .collect(),
        };
        let bands = self.bands.iter().enumerate().flat_map(|(band, one)| one.marks(band as f64));
        let by_band = Panel {
            title: format!("By band of the prediction, at {}", percent(level)),
            x: Axis::names("Point prediction, up to", self.bands.iter().map(|band| number(band.points[1])).collect()),
            y: Axis::percent("Observed confidence"),
            marks: promise([[-0.5, level], [self.bands.len() as f64 - 0.5, level]]).chain(bands).collect(),
        };
        let panels = if self.bands.is_empty() { vec![overall] } else { vec![overall, by_band] };
        let legend =
            [("observed, with its 95% interval".into(), Pen::series(0)), ("promised".into(), Pen::reference(0))];
        let caption = "The share of true labels inside the intervals.".into();
        plot::figure("confidence", caption, Layout { columns: 2, panel: [500, 320] }, &panels, &legend)
    }

    pub fn section(&self, model: &Regressor) -> Document {
        let mut document = Document::new("Promised and observed confidence");
        document.figure(self.figure(model.settings().confidence));
        let row = |name: String, one: &Observed| {
            vec![name, count(one.cases), percent(one.promised), percent(one.observed), number(one.mean_width)]
        };
        let band = |one: &Observed| row(format!("{} to {}", number(one.points[0]), number(one.points[1])), one);
        let header = ["Point prediction", "Cases", "Promised", "Observed", "Mean width"];
        let rows = self.levels.iter().map(|one| row("any".into(), one)).chain(self.bands.iter().map(band));
        document.table("<>", with_header(header, rows));
        document
            .paragraph("These are the calibration cases; each fifth is answered with the margin of the other four.");
        document.paragraph("The promise is for all queries together, so a band may fall below it.");
        document
    }
}
