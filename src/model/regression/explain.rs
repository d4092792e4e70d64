//! Why a query got its interval.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Prediction, RegressionMethod, Regressor};
use crate::cases::Table;
use crate::infer::{CaseBase, Estimate, Inference, Weighted};
use crate::lid::{Term, shared_term};
use crate::measure::{ONE, Probe};
use crate::score::least;
use crate::{Progress, Result};

/// The cases that are listed by weight; the rest are summed.
const CARRIERS: usize = 8;
const PRECEDENTS: usize = 3;

/// The cases and sums behind one answer. With `log_target`, every sum is on the scale of the logarithm.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// How it was inferred.
    pub method: RegressionMethod,
    /// The answer.
    #[serde(flatten)]
    pub prediction: Prediction,
    /// Its level, if it is calibrated.
    pub confidence: Option<f64>,
    /// Whether the sums are logarithms.
    pub log_target: bool,
    /// The query's values, in the order of the model's attributes.
    pub values: Vec<Option<String>>,
    /// What the lower end is made of.
    pub lower: Sum,
    /// What the upper end is made of.
    pub upper: Sum,
    /// For CCBI, the case that sets the lower end and the one that sets the upper.
    pub bounding: Vec<Precedent>,
    /// For `weighted`, the cases with the most weight.
    pub carriers: Vec<Carrier>,
    /// The other cases that have any weight.
    pub other_carriers: usize,
    /// All that the query shares with the `bounding` cases or the `carriers`: their anti-unifier.
    pub shared_term: Term,
    /// The most similar cases.
    pub nearest: Vec<Precedent>,
}

/// The terms that add up to one end of an interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sum {
    /// The bounding case's label, or the weighted mean of the labels.
    pub label: f64,
    /// The correction for how the query differs from those cases.
    pub adaptation: f64,
    /// The radius at the bounding case's similarity; negative for the lower end.
    pub radius: f64,
    /// What calibration adds to reach the confidence.
    pub calibration: f64,
    /// What keeps the ends from crossing, or from falling below zero where no label does.
    pub limit: f64,
    /// Their sum.
    pub total: f64,
}

/// A case beside the query.
#[derive(Clone, Debug, Serialize)]
pub struct Precedent {
    /// Its row in [`Regressor::cases`].
    #[serde(skip)]
    pub row: usize,
    /// Its identifier, or its line in the file.
    pub id: String,
    /// Its label, in the target's units.
    pub label: f64,
    /// Its similarity to the query, as a mean over the model's measures.
    pub similarity: f64,
    /// Its values, in the order of the model's attributes.
    pub values: Vec<Option<String>>,
    /// Each attribute's part of the similarity; they sum to it.
    pub shares: Vec<f64>,
}

/// A case that carries weight.
#[derive(Clone, Debug, Serialize)]
pub struct Carrier {
    /// Its share of all the weight.
    pub weight: f64,
    /// Its label, or the logarithm of that.
    pub working_label: f64,
    /// The case.
    #[serde(flatten)]
    pub case: Precedent,
}

/// What one measure makes of a query.
struct View<'a> {
    base: &'a CaseBase,
    probes: Vec<Vec<Probe>>,
    similarities: Vec<u16>,
    /// For each row of the case base, its place among the similarities.
    places: &'a [usize],
    /// The adaptation's value for the query, and for each row of the case base.
    offset: f64,
    offsets: &'a [f64],
}

impl View<'_> {
    /// The weights, less the shortfall from 1 in proportion to each attribute's loss.
    fn shares(&self, row: usize) -> impl Iterator<Item = f64> {
        let CaseBase { fixed, problem, measure, .. } = self.base;
        let case = self.places[row];
        let loss = |attribute: usize| {
            let probe = fixed.locals[attribute].probe(problem.cases.columns[attribute].codes[case]);
            f64::from(fixed.loss(attribute, self.probes[attribute][0], probe))
        };
        let losses: Vec<f64> = (0..fixed.locals.len()).map(loss).collect();
        let scale = (1.0 - self.similarity(row)) / losses.iter().sum::<f64>().max(1.0);
        measure.weights().into_iter().zip(losses).map(move |(weight, loss)| weight - scale * loss)
    }

    /// What adaptation adds to the label of a row.
    fn adjustment(&self, row: usize) -> f64 {
        self.offset - self.offsets[row]
    }

    fn similarity(&self, row: usize) -> f64 {
        f64::from(self.similarities[self.places[row]]) / f64::from(ONE)
    }
}

/// The rows with the greatest values, none of them negative, greatest first.
fn greatest(values: &[f64], count: usize) -> impl Iterator<Item = usize> {
    let keys = values.iter().enumerate().map(|(row, value)| (Reverse(value.to_bits()), row));
    least(keys, count).into_iter().map(|(_, row)| row)
}

struct Explainer<'a> {
    model: &'a Regressor,
    /// For each row of the case base, its row among all cases.
    rows: Vec<usize>,
    labels: &'a [f64],
    /// For each measure, the `places` and the `offsets` of its views.
    places: Vec<Vec<usize>>,
    offsets: Vec<Vec<f64>>,
    margin: Option<f64>,
    confidence: Option<f64>,
    progress: &'a Progress,
}

impl Regressor {
    /// Answers queries like [`Regressor::predict`], and says why.
    pub fn explain(&self, queries: &Table, confidence: Option<f64>) -> Result<Vec<Explanation>> {
        self.explanations(queries, confidence, &Progress::default())?.collect()
    }

    /// The same as a job that can be watched and stopped. Each explanation is made only when it is taken.
    pub(crate) fn explanations<'a>(
        &'a self,
        queries: &Table,
        confidence: Option<f64>,
        progress: &'a Progress,
    ) -> Result<impl Iterator<Item = Result<Explanation>> + use<'a>> {
        let margin = self.margin(confidence)?;
        let queries = queries.arranged_like(&self.cases().attributes)?;
        let bases = || self.inferences.iter().map(Inference::base);
        let places = bases().map(|base| {
            let mut places = vec![0; base.problem.size()];
            base.problem.rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
            places
        });
        let explainer = Explainer {
            model: self,
            rows: self.base_rows(),
            labels: self.cases().target.numeric_labels()?,
            places: places.collect(),
            offsets: bases().map(|base| base.known.offsets(&base.known.table)).collect(),
            margin,
            confidence: margin.map(|_| confidence.unwrap_or(self.settings().confidence)),
            progress,
        };
        progress.expect(2 * self.pairs_for(queries.rows()));
        let estimates = Inference::mean_estimates(&self.inferences, &queries, progress)?.into_iter().enumerate();
        Ok(estimates.map(move |(row, estimate)| explainer.explain(&queries.select(&[row]), estimate)))
    }
}

impl Explainer<'_> {
    fn explain(&self, query: &Table, estimate: Estimate) -> Result<Explanation> {
        let Explainer { model, margin, confidence, .. } = *self;
        let answers = &model.answers;
        let mut views = Vec::new();
        for ((inference, places), offsets) in model.inferences.iter().zip(&self.places).zip(&self.offsets) {
            let base = inference.base();
            let probes = base.measure.probes(&base.fixed, &base.known.table, query);
            let similarities = base.similarities(query, self.progress)?;
            views.push(View { base, probes, similarities, places, offset: base.known.offsets(query)[0], offsets });
        }
        let working = |row: usize| model.case_base().known.labels[row];

        let (mut bounding, mut carriers, mut other_carriers) = (Vec::new(), Vec::new(), 0);
        let (labels, adaptations, radii, trim) = if let [Inference::Credible(credible)] = &model.inferences[..] {
            let (view, radii) = (&views[0], credible.radii());
            let cases = credible.bounding_cases(&view.similarities);
            let rows = cases.map(|case| view.base.problem.rows[case]);
            bounding.extend(rows.map(|row| self.precedent(&views, row)));
            let [lower, upper] = cases.map(|case| radii[view.base.problem.bins.of(view.similarities[case].into())]);
            (rows.map(working), rows.map(|row| view.adjustment(row)), [-lower, upper], credible.trim)
        } else {
            let mut weights = vec![0.0; self.rows.len()];
            let mut adaptation = 0.0;
            for view in &views {
                let near = view.base.nearest(&view.base.probes(query), Weighted::REACH, &Progress::default())?;
                for (case, weight) in Weighted::weights(&near[0]) {
                    let (row, weight) = (view.base.problem.rows[case], weight / views.len() as f64);
                    weights[row] += weight;
                    adaptation += weight * view.adjustment(row);
                }
            }
            let heaviest = greatest(&weights, CARRIERS).filter(|&row| weights[row] > 0.0);
            carriers.extend(heaviest.map(|row| Carrier {
                weight: weights[row],
                working_label: working(row),
                case: self.precedent(&views, row),
            }));
            other_carriers = weights.iter().filter(|&&weight| weight > 0.0).count() - carriers.len();
            (
                [weights.iter().enumerate().map(|(row, weight)| weight * working(row)).sum(); 2],
                [adaptation; 2],
                [0.0; 2],
                [0.0; 2],
            )
        };

        let ends = [estimate.lower, estimate.upper];
        let widened = margin.map_or(ends, |margin| estimate.widened(margin));
        let [lower, upper] = [0, 1].map(|end| {
            let margin = margin.map_or(0.0, |margin| margin * [-estimate.below, estimate.above][end]);
            let total =
                if answers.never_negative && !answers.log_target { widened[end].max(0.0) } else { widened[end] };
            Sum {
                label: labels[end],
                adaptation: adaptations[end],
                radius: radii[end],
                calibration: trim[end] + margin,
                limit: total - (ends[end] + margin),
                total,
            }
        });
        let similarities: Vec<f64> =
            (0..self.rows.len()).map(|row| views.iter().map(|view| view.similarity(row)).sum()).collect();
        let behind: Vec<_> =
            bounding.iter().chain(carriers.iter().map(|carrier| &carrier.case)).map(|case| case.row).collect();
        Ok(Explanation {
            method: model.settings().method,
            prediction: answers.prediction(&estimate, margin, answers.outside(&model.cases().attributes, query, 0)),
            confidence,
            log_target: answers.log_target,
            values: query.columns().iter().map(|column| column.text(0)).collect(),
            lower,
            upper,
            bounding,
            carriers,
            other_carriers,
            shared_term: shared_term(query, 0, &model.cases().attributes, &behind)?,
            nearest: greatest(&similarities, PRECEDENTS).map(|row| self.precedent(&views, row)).collect(),
        })
    }

    fn precedent(&self, views: &[View], base_row: usize) -> Precedent {
        let (cases, row, count) = (self.model.cases(), self.rows[base_row], views.len() as f64);
        let mut shares = vec![0.0; cases.attributes.columns().len()];
        for view in views {
            shares.iter_mut().zip(view.shares(base_row)).for_each(|(share, more)| *share += more / count);
        }
        Precedent {
            row,
            id: cases.ids.text(row).unwrap_or_default(),
            label: self.labels[row],
            similarity: views.iter().map(|view| view.similarity(base_row)).sum::<f64>() / count,
            values: cases.attributes.columns().iter().map(|column| column.text(row)).collect(),
            shares,
        }
    }
}
