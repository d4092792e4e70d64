//! The ridge regression that fits an adaptation.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::cases::{Column, Table, Values, sorted_present};
use crate::measure::Curve;

const MAX_ITERATIONS: usize = 200;
/// How far past the cases, in ranges, the straight line carries on.
const EXTRAPOLATION: f64 = 1.0;

/// One attribute's term of the fitted function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Effect {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<Curve>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub symbols: IndexMap<String, f64>,
    pub missing: f64,
}

/// The sparse design matrix. Coefficient 0 is the constant.
pub struct Design {
    terms: Vec<Term>,
    pub width: usize,
}

/// One attribute's coefficients, from `first`: its slope, the offset of a missing value, one for each knot or symbol,
/// and a spare so that every cell has a next.
struct Term {
    first: usize,
    count: usize,
    knots: Vec<f64>,
    mean: f64,
    deviation: f64,
    cells: Vec<Cell>,
}

/// A value as its standard score, and its place between one coefficient and the next.
#[derive(Clone, Copy)]
struct Cell {
    score: f32,
    index: u32,
    fraction: f32,
}

impl Term {
    fn new(column: &Column, first: usize) -> Term {
        let at = |index: usize| Cell { score: 0.0, index: (first + index) as u32, fraction: 0.0 };
        let numbers = match &column.values {
            Values::Numbers(numbers) => numbers,
            Values::Symbols(symbols) => {
                let count = symbols.names.len();
                let cells =
                    symbols.codes.iter().map(|&code| at(if (code as usize) < count { 2 + code as usize } else { 1 }));
                return Term {
                    first,
                    count: count + 3,
                    knots: Vec::new(),
                    mean: 0.0,
                    deviation: 0.0,
                    cells: cells.collect(),
                };
            }
        };
        let sorted = sorted_present(numbers);
        let pieces = (sorted.len().isqrt() / 3).clamp(2, 16);
        let mut knots: Vec<f64> =
            (0..=pieces).filter_map(|knot| sorted.get(knot * sorted.len().checked_sub(1)? / pieces)).copied().collect();
        knots.dedup();
        let mean = sorted.iter().sum::<f64>() / sorted.len() as f64;
        let deviation =
            (sorted.iter().map(|number| (number - mean) * (number - mean)).sum::<f64>() / sorted.len() as f64).sqrt();
        if knots.len() < 2 || !deviation.is_normal() {
            knots.clear();
        }
        let cell = |&number: &f64| {
            if number.is_nan() || knots.is_empty() {
                return at(if number.is_nan() { 1 } else { 2 });
            }
            let piece = knots.partition_point(|&knot| knot <= number).clamp(1, knots.len() - 1) - 1;
            let fraction = ((number - knots[piece]) / (knots[piece + 1] - knots[piece])) as f32;
            Cell { score: ((number - mean) / deviation) as f32, fraction, ..at(2 + piece) }
        };
        Term { first, count: knots.len().max(1) + 3, cells: numbers.iter().map(cell).collect(), knots, mean, deviation }
    }

    /// Adds the gradient of its penalty: little on the slope, more on offsets, and most on steps between knots.
    fn penalise(&self, penalty: f64, coefficients: &[f64], gradient: &mut [f64]) {
        let (own, gradient) = (&coefficients[self.first..][..self.count], &mut gradient[self.first..][..self.count]);
        let ridge = if self.knots.is_empty() { 0.3 } else { 0.05 };
        gradient[0] += penalty * 0.1 * own[0];
        gradient[1] += penalty * own[1];
        (2..self.count).for_each(|index| gradient[index] += penalty * ridge * own[index]);
        for index in 3..2 + self.knots.len() {
            let step = penalty * (own[index] - own[index - 1]);
            gradient[index] += step;
            gradient[index - 1] -= step;
        }
    }

    fn effect(&self, column: &Column, coefficients: &[f64]) -> Effect {
        let own = &coefficients[self.first..][..self.count];
        let points = self.knots.first().zip(self.knots.last()).and_then(|(&least, &most)| {
            let beyond = (most - least) * EXTRAPOLATION;
            let knots = self.knots.iter().copied().zip(&own[2..]);
            let knots = [(least - beyond, &own[2])]
                .into_iter()
                .chain(knots)
                .chain([(most + beyond, &own[1 + self.knots.len()])]);
            let mut points: Vec<[f64; 2]> =
                knots.map(|(x, bend)| [x, bend + own[0] * (x - self.mean) / self.deviation]).collect();
            points.dedup_by_key(|point| point[0]);
            Curve::try_from(points).ok()
        });
        match &column.values {
            Values::Symbols(symbols) => Effect {
                points,
                symbols: symbols.names.iter().cloned().zip(own[2..].iter().copied()).collect(),
                missing: own[1],
            },
            // A constant number has its coefficient, which only its difference from a missing one shows.
            Values::Numbers(_) => Effect {
                missing: own[1] - if points.is_none() { own[2] } else { 0.0 },
                points,
                symbols: IndexMap::new(),
            },
        }
    }
}

impl Design {
    pub fn new(cases: &Table) -> Design {
        let mut design = Design { terms: Vec::new(), width: 1 };
        for column in cases.columns() {
            let term = Term::new(column, design.width);
            design.width += term.count;
            design.terms.push(term);
        }
        design
    }

    /// What some coefficients say about each attribute of the cases that this was made for.
    pub(super) fn effects(&self, cases: &Table, coefficients: &[f64]) -> Vec<Effect> {
        self.terms.iter().zip(cases.columns()).map(|(term, column)| term.effect(column, coefficients)).collect()
    }

    pub fn times(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut values = vec![coefficients[0]; self.terms[0].cells.len()];
        for term in &self.terms {
            let slope = coefficients[term.first];
            for (value, cell) in values.iter_mut().zip(&term.cells) {
                let (here, next) = (coefficients[cell.index as usize], coefficients[cell.index as usize + 1]);
                *value += slope * f64::from(cell.score) + here + f64::from(cell.fraction) * (next - here);
            }
        }
        values
    }

    /// The transposed design times the kept `values`, plus the penalty's gradient at `coefficients`.
    fn gradient(&self, mut values: Vec<f64>, kept: &[f64], penalty: f64, coefficients: &[f64]) -> Vec<f64> {
        values.iter_mut().zip(kept).for_each(|(value, kept)| *value *= kept);
        let mut gradient = vec![0.0; self.width];
        gradient[0] = values.iter().sum();
        for term in &self.terms {
            let mut slope = 0.0;
            for (value, cell) in values.iter().zip(&term.cells) {
                slope += value * f64::from(cell.score);
                gradient[cell.index as usize] += value * f64::from(1.0 - cell.fraction);
                gradient[cell.index as usize + 1] += value * f64::from(cell.fraction);
            }
            gradient[term.first] = slope;
            term.penalise(penalty, coefficients, &mut gradient);
        }
        gradient
    }

    /// Conjugate gradients, since their time and memory stay linear however many symbols and attributes there are.
    pub fn solve(&self, labels: &[f64], keep: impl Fn(usize) -> bool, penalty: f64, coefficients: &mut [f64]) {
        let kept: Vec<f64> = (0..labels.len()).map(|row| f64::from(keep(row))).collect();
        let (count, dot) =
            (labels.len() as f64, |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>());
        let mean = labels.iter().sum::<f64>() / count;
        let variation: f64 = labels.iter().map(|label| (label - mean) * (label - mean)).sum();
        // About the diagonal of the normal equations.
        let mut sizes = self.gradient(vec![1.0; labels.len()], &kept, 0.0, coefficients);
        self.terms.iter().for_each(|term| sizes[term.first] = count);
        sizes[0] = count;
        let scaled = |gradient: &[f64]| {
            gradient.iter().zip(&sizes).map(|(slope, size)| slope / (size + penalty)).collect::<Vec<_>>()
        };

        coefficients[0] += mean - self.times(coefficients).iter().sum::<f64>() / count;
        let misses = self.times(coefficients).iter().zip(labels).map(|(fitted, label)| fitted - label).collect();
        let mut gradient = self.gradient(misses, &kept, penalty, coefficients);
        let mut direction = scaled(&gradient);
        let mut size = dot(&gradient, &direction);
        for _ in 0..MAX_ITERATIONS {
            let change = self.gradient(self.times(&direction), &kept, penalty, &direction);
            let step = size / dot(&direction, &change);
            if size <= 1e-6 * variation || !step.is_finite() {
                break;
            }
            coefficients
                .iter_mut()
                .zip(&direction)
                .for_each(|(coefficient, direction)| *coefficient -= step * direction);
            gradient.iter_mut().zip(&change).for_each(|(slope, change)| *slope -= step * change);
            let next = scaled(&gradient);
            let before = std::mem::replace(&mut size, dot(&gradient, &next));
            direction.iter_mut().zip(next).for_each(|(direction, next)| *direction = next + size / before * *direction);
        }
    }
}
