//! Why a query got its interval.

use serde::Serialize;

use super::{Prediction, RegressionMethod, Regressor};
use crate::Result;
use crate::cases::Table;
use crate::infer::{CaseBase, Estimate, Inference, Weighted};
use crate::lid::{Term, shared_term};
use crate::measure::{ONE, Probe};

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
}

impl View<'_> {
    /// The weights, less the shortfall from 1 in proportion to each attribute's loss.
    fn shares(&self, row: usize) -> impl Iterator<Item = f64> {
        let (CaseBase { fixed, problem, measure, .. }, case) = (self.base, self.places[row]);
        let loss = |attribute: usize| {
            let probe = fixed.locals[attribute].probe(problem.cases.columns[attribute].codes[case]);
            f64::from(fixed.loss(attribute, self.probes[attribute][0], probe))
        };
        let losses: Vec<f64> = (0..fixed.locals.len()).map(loss).collect();
        let scale = (1.0 - self.similarity(row)) / losses.iter().sum::<f64>().max(1.0);
        measure.weights().into_iter().zip(losses).map(move |(weight, loss)| weight - scale * loss)
    }

    fn similarity(&self, row: usize) -> f64 {
        f64::from(self.similarities[self.places[row]]) / f64::from(ONE)
    }
}

/// The rows with the greatest values, greatest first.
fn greatest(values: &[f64], count: usize) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..values.len()).collect();
    let order = |a: &usize, b: &usize| values[*b].total_cmp(&values[*a]).then(a.cmp(b));
    if count < rows.len() {
        rows.select_nth_unstable_by(count, order);
        rows.truncate(count);
    }
    rows.sort_by(order);
    rows
}

struct Explainer<'a> {
    model: &'a Regressor,
    /// For each row of the case base, its row among all cases.
    rows: Vec<usize>,
    labels: &'a [f64],
    places: Vec<Vec<usize>>,
}

impl Regressor {
    /// Answers queries like [`Regressor::predict`], and says why.
    pub fn explain(&self, queries: &Table, confidence: Option<f64>) -> Result<Vec<Explanation>> {
        let margin = self.margin(confidence)?;
        let queries = queries.arranged_like(&self.cases().attributes)?;
        let places = self.inferences.iter().map(|inference| {
            let rows = &inference.base().problem.rows;
            let mut places = vec![0; rows.len()];
            rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
            places
        });
        let labels = self.cases().target.numeric_labels()?;
        let explainer = Explainer { model: self, rows: self.stored.base_rows(), labels, places: places.collect() };
        let confidence = margin.map(|_| confidence.unwrap_or(self.settings().confidence));
        let estimates = Inference::mean_estimates(&self.inferences, &queries).into_iter().enumerate();
        estimates
            .map(|(row, estimate)| explainer.explain(&queries.select(&[row]), estimate, margin, confidence))
            .collect()
    }
}

impl Explainer<'_> {
    fn explain(
        &self,
        query: &Table,
        estimate: Estimate,
        margin: Option<f64>,
        confidence: Option<f64>,
    ) -> Result<Explanation> {
        let (model, answers) = (self.model, &self.model.answers);
        let views = model.inferences.iter().zip(&self.places).map(|(inference, places)| {
            let (base, probes) = (inference.base(), inference.base().probes(query));
            View { base, similarities: base.map_rows(&probes, |_, row| row.to_vec()).remove(0), probes, places }
        });
        let views: Vec<View> = views.collect();
        let working = |row: usize| {
            if answers.log_target { libm::log(self.labels[self.rows[row]]) } else { self.labels[self.rows[row]] }
        };

        let (mut bounding, mut carriers, mut other_carriers) = (Vec::new(), Vec::new(), 0);
        let (labels, radii, trim) = if let [Inference::Credible(credible)] = &model.inferences[..] {
            let (view, radii) = (&views[0], credible.radii());
            let cases = credible.bounding_cases(&view.similarities);
            let rows = cases.map(|case| view.base.problem.rows[case]);
            bounding.extend(rows.map(|row| self.precedent(&views, row)));
            let [lower, upper] = cases.map(|case| radii[view.base.problem.bins.of(view.similarities[case].into())]);
            (rows.map(working), [-lower, upper], credible.trim)
        } else {
            let mut weights = vec![0.0; self.rows.len()];
            for view in &views {
                for (case, weight) in Weighted::weights(&view.similarities, None) {
                    weights[view.base.problem.rows[case]] += weight / views.len() as f64;
                }
            }
            let heaviest = greatest(&weights, CARRIERS).into_iter().filter(|&row| weights[row] > 0.0);
            carriers.extend(heaviest.map(|row| Carrier {
                weight: weights[row],
                working_label: working(row),
                case: self.precedent(&views, row),
            }));
            other_carriers = weights.iter().filter(|&&weight| weight > 0.0).count() - carriers.len();
            ([weights.iter().enumerate().map(|(row, weight)| weight * working(row)).sum(); 2], [0.0; 2], [0.0; 2])
        };

        let ends = [estimate.lower, estimate.upper];
        let widened = margin.map_or(ends, |margin| estimate.widened(margin));
        let [lower, upper] = [0, 1].map(|end| {
            let margin = margin.map_or(0.0, |margin| margin * [-estimate.below, estimate.above][end]);
            let total =
                if answers.never_negative && !answers.log_target { widened[end].max(0.0) } else { widened[end] };
            let adaptation =
                if model.adapted_measures() > 0 { ends[end] - trim[end] - labels[end] - radii[end] } else { 0.0 };
            Sum {
                label: labels[end],
                adaptation,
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
            prediction: answers.prediction(&estimate, margin, model.outside(query, 0)),
            confidence,
            log_target: answers.log_target,
            values: query.columns().iter().map(|column| column.text(0)).collect(),
            lower,
            upper,
            bounding,
            carriers,
            other_carriers,
            shared_term: shared_term(query, 0, &model.cases().attributes, &behind)?,
            nearest: greatest(&similarities, PRECEDENTS).into_iter().map(|row| self.precedent(&views, row)).collect(),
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
