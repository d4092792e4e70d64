//! Promised against observed confidence, on the cases that a model was calibrated on.

use serde::Serialize;

use crate::cases::Cases;
use crate::model::{Prediction, Regressor};
use crate::output::{count, number, percent, with_header};
use crate::report::breakdown::add_breakdowns;
use crate::report::plot::{self, Axis, Layout, Mark, Panel, Pen};
use crate::report::{Document, Figure};
use crate::study::{Breakdown, Held, Tested, breakdowns};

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
    /// The model's own level, over time and for each symbol of the heavy attributes.
    breakdowns: Vec<Breakdown>,
}

#[derive(Serialize)]
struct Observed {
    promised: f64,
    #[serde(flatten)]
    held: Held,
    /// The least and the greatest point prediction.
    points: [f64; 2],
}

impl Observed {
    /// The answers are in the order of their points.
    fn of(promised: f64, cases: &Cases, answers: &[Tested]) -> Option<Observed> {
        let points = [answers.first()?.1.point, answers.last()?.1.point];
        Some(Observed { promised, held: Held::of(cases, answers), points })
    }

    fn marks(&self, x: f64) -> [Mark; 2] {
        let pen = Pen::series(0);
        [
            Mark::Line(pen, self.held.interval.map(|y| [x, y]).to_vec()),
            Mark::Dots(pen.colour, vec![[x, self.held.observed]]),
        ]
    }
}

fn by_point(answers: &[(usize, Prediction)]) -> Vec<Tested<'_>> {
    let mut answers: Vec<Tested> = answers.iter().map(|(row, answer)| (*row, answer)).collect();
    answers.sort_by(|a, b| a.1.point.total_cmp(&b.1.point));
    answers
}

impl Confidence {
    /// None for an uncalibrated model, and for one with too few cases.
    pub fn of(model: &Regressor) -> Option<Confidence> {
        let cases = model.cases();
        let at_level = |level: f64| Observed::of(level, cases, &by_point(&model.held_out(level)));
        let levels: Vec<Observed> = LEVELS.into_iter().filter_map(at_level).collect();
        let level = model.settings().confidence;
        let own = model.held_out(level);
        let own = by_point(&own);
        let count = (own.len() / CASES_PER_BAND).clamp(1, MOST_BANDS);
        let band =
            |band: usize| Observed::of(level, cases, &own[band * own.len() / count..(band + 1) * own.len() / count]);
        let breakdowns = breakdowns(cases, &own, &model.case_base().measure.weights(), model.settings());
        (!levels.is_empty()).then(|| Confidence { levels, bands: (0..count).filter_map(band).collect(), breakdowns })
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
            vec![
                name,
                count(one.held.cases),
                percent(one.promised),
                percent(one.held.observed),
                number(one.held.mean_width),
            ]
        };
        let band = |one: &Observed| row(format!("{} to {}", number(one.points[0]), number(one.points[1])), one);
        let header = ["Point prediction", "Cases", "Promised", "Observed", "Mean width"];
        let rows = self.levels.iter().map(|one| row("any".into(), one)).chain(self.bands.iter().map(band));
        document.table("<>", with_header(header, rows));
        let others = if model.cases().time.is_some() { "earlier ones" } else { "others" };
        document.paragraph(format!(
            "These are the calibration cases; each part is answered with the margin of the {others}."
        ));
        document.paragraph("The promise is for all queries together, so a band may fall below it.");
        add_breakdowns(&mut document, &self.breakdowns);
        document
    }
}
