//! A numeric attribute on a scale that evolves, and the levels that its values are rounded to.

use std::sync::Arc;

use super::genome::Gene;
use crate::cases::{extent, quantile, sorted_present};
use crate::measure::{Axis, Curve};

/// Levels beyond the cases' range, as shares of it, so that an outlying query is less similar than one at the edge.
const OUTER_LEVELS: [f64; 4] = [0.0625, 0.2, 0.5, 1.0];
/// Where a scale can bend; closer together in the tails, where skewed attributes need it.
const KNOT_QUANTILES: [f64; 11] = [0.0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 1.0];

/// Each piece between two knots has a share of the range and of the cases.
pub struct Scaled {
    levels: Arc<[f64]>,
    knots: Vec<f64>,
    case_shares: Vec<f64>,
}

impl Scaled {
    /// `None` for numbers that have no range to scale.
    pub fn new(numbers: &[f64], level_count: usize) -> Option<Scaled> {
        let sorted = sorted_present(numbers);
        let (least, most) = extent(&sorted);
        let range = most - least;
        let rank = |number: f64| {
            (sorted.partition_point(|&other| other < number) + sorted.partition_point(|&other| other <= number)) as f64
        };
        let (first_rank, last_rank) = (rank(least), rank(most));
        let share = |number: f64| (rank(number) - first_rank) / (last_rank - first_rank);
        let mut distinct = sorted.clone();
        distinct.dedup();
        if distinct.len() < 2 || least - range * OUTER_LEVELS[0] >= least || most + range * OUTER_LEVELS[0] <= most {
            return None;
        }

        // Evenly spaced half by value and half by rank, so that the levels suit either scale.
        let spaced = |count: usize| {
            let blended = |number: f64| (share(number) + (number - least) / range) / 2.0;
            let at =
                |step: usize| distinct.partition_point(|&number| blended(number) < step as f64 / (count - 1) as f64);
            let mut chosen: Vec<f64> = (0..count).map(|step| distinct[at(step).min(distinct.len() - 1)]).collect();
            chosen.dedup();
            chosen
        };
        let inner = if distinct.len() <= level_count {
            distinct.clone()
        } else {
            // Gaps in the values make some steps fall together, which leaves room for more.
            (4..=8)
                .rev()
                .map(|quarters| spaced(level_count * quarters / 4))
                .find(|chosen| chosen.len() <= level_count)?
        };
        let below = OUTER_LEVELS.iter().rev().map(|share| least - share * range);
        let mut levels: Vec<f64> =
            below.chain(inner).chain(OUTER_LEVELS.iter().map(|share| most + share * range)).collect();
        levels.dedup();

        let mut knots: Vec<f64> = KNOT_QUANTILES.map(|share| quantile(&sorted, share)).to_vec();
        knots.dedup();
        let case_shares = knots.windows(2).map(|piece| share(piece[1]) - share(piece[0])).collect();
        Some(Scaled { levels: levels.into(), knots, case_shares })
    }

    pub fn pieces(&self) -> usize {
        self.case_shares.len()
    }

    /// The axis that a gene stands for.
    pub fn axis(&self, gene: &Gene) -> Axis {
        Axis::Numbers { levels: Some(self.levels.clone()), scale: Some(self.scale(gene)) }
    }

    /// Positions from 0 to 1 over the cases' range, and straight on for as far again on both sides.
    fn scale(&self, gene: &Gene) -> Curve {
        let Scaled { knots, case_shares, .. } = self;
        let (least, most) = (knots[0], knots[knots.len() - 1]);
        let range = most - least;
        let mut points = Vec::with_capacity(knots.len() + 2);
        points.extend([[least - range, 0.0], [least, 0.0]]);
        let mut position = 0.0;
        for ((piece, case_share), stretch) in knots.windows(2).zip(case_shares).zip(&gene.stretches) {
            position += stretch * ((1.0 - gene.rank) * (piece[1] - piece[0]) / range + gene.rank * case_share);
            points.push([piece[1], position]);
        }
        points.iter_mut().for_each(|point| point[1] /= position);
        points[0][1] = -1.0;
        points.push([most + range, 2.0]);
        Curve::through(points)
    }
}
