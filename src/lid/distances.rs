//! The distance from a query to every case, for the nearest-neighbour baseline and the anti-unification shortlist.
//!
//! A similarity measure compares single values. This distance also compares sets of values, as nested cases have them.

use fearless_simd::{Level, dispatch};

use super::case_base::CaseBase;
use super::descriptions::Descriptions;
use crate::score::least;

/// A number is rare if fewer than one case in so many has it.
const RARE: usize = 8;

/// One feature of all the cases.
enum Axis {
    /// No case has it, so it tells none from another.
    Unused,
    /// The cases that have any symbol, and those that have each.
    Symbols { known: Vec<u32>, with: Vec<Vec<u32>> },
    /// Each case's smallest and largest number as a share of the cases' range, or NaN.
    Numbers { scale: Scale, least: Vec<f32>, most: Vec<f32> },
    /// The same for only the `known` cases, where those are few.
    RareNumbers { scale: Scale, known: Vec<u32>, least: Vec<f32>, most: Vec<f32> },
}

struct Scale {
    low: f64,
    high: f64,
}

impl Scale {
    fn share(&self, number: f64) -> f32 {
        // Halves cannot overflow.
        let span = (self.high / 2.0 - self.low / 2.0).max(f64::MIN_POSITIVE);
        ((number / 2.0 - self.low / 2.0) / span).clamp(-2.0, 3.0) as f32
    }
}

/// The members of a case base, column by column.
pub(super) struct Distances {
    /// The row of each case, in order of class.
    pub rows: Vec<u32>,
    axes: Vec<Axis>,
}

impl Distances {
    pub fn new(base: &CaseBase) -> Distances {
        let cases = &base.index.cases;
        let rows: Vec<u32> = base.members.positions().map(|position| base.index.rows[position as usize]).collect();
        let mut having = vec![Vec::new(); cases.features.len()];
        for (at, &row) in (0u32..).zip(&rows) {
            for &atom in cases.row(row) {
                let known = &mut having[base.index.features_by_atom[atom as usize] as usize];
                if known.last() != Some(&at) {
                    known.push(at);
                }
            }
        }
        let axis = |(feature, known): (u32, Vec<u32>)| {
            let values = |at: u32| cases.values(rows[at as usize], feature);
            if known.is_empty() {
                Axis::Unused
            } else if let Some(symbols) = &cases.features[feature as usize].symbols {
                let mut with = vec![Vec::new(); symbols.len()];
                known.iter().for_each(|&at| values(at).symbols().for_each(|symbol| with[symbol as usize].push(at)));
                Axis::Symbols { known, with }
            } else {
                let is_rare = RARE * known.len() < rows.len();
                let listed = if is_rare { known.clone() } else { (0..rows.len() as u32).collect() };
                let extremes: Vec<_> =
                    listed.into_iter().map(|at| values(at).extremes().unwrap_or((f64::NAN, f64::NAN))).collect();
                let low = extremes.iter().map(|own| own.0).fold(f64::INFINITY, f64::min);
                let scale = Scale { low, high: extremes.iter().map(|own| own.1).fold(low, f64::max) };
                let (least, most) = extremes.iter().map(|own| (scale.share(own.0), scale.share(own.1))).unzip();
                if is_rare {
                    Axis::RareNumbers { scale, known, least, most }
                } else {
                    Axis::Numbers { scale, least, most }
                }
            }
        };
        Distances { axes: (0..).zip(having).map(axis).collect(), rows }
    }

    /// The `count` nearest cases by these distances, each as its distance and its row; among equals, the earlier.
    pub fn nearest(&self, distances: &[f32], count: usize) -> Vec<(f32, u32)> {
        // Flipping these bits makes the order of the integers that of the floats, and flipping them again undoes it.
        let flipped = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
        let keys = distances.iter().zip(&self.rows).map(|(distance, &row)| (flipped(distance.to_bits() as i32), row));
        least(keys, count).into_iter().map(|(key, row)| (f32::from_bits(flipped(key) as u32), row)).collect()
    }

    /// The sum over the query's features of a difference from 0 to 1, up to a constant. A case that lacks the feature
    /// differs by `unknown`. With `unknown` 1, a case that shares all that another shares with the query is no farther.
    pub fn of_query(&self, queries: &Descriptions, query: u32, unknown: f32) -> Vec<f32> {
        let mut distances = vec![0.0; self.rows.len()];
        for (feature, axis) in (0..).zip(&self.axes) {
            let own = queries.values(query, feature);
            match (axis, own.extremes()) {
                (Axis::Unused, _) | (_, None) => {}
                (Axis::Symbols { known, with }, _) => {
                    if unknown < 1.0 && known.len() < distances.len() {
                        known.iter().for_each(|&case| distances[case as usize] += 1.0 - unknown);
                    }
                    let share = 1.0 / own.atoms.len() as f32;
                    for cases in own.symbols().filter_map(|symbol| with.get(symbol as usize)) {
                        cases.iter().for_each(|&case| distances[case as usize] -= share);
                    }
                }
                (Axis::Numbers { scale, least, most }, Some((own_least, own_most))) => {
                    let own = (scale.share(own_least), scale.share(own_most));
                    dispatch!(Level::new(), _simd => add_gaps(&mut distances, least, most, own, unknown));
                }
                (Axis::RareNumbers { scale, known, least, most }, Some((own_least, own_most))) => {
                    let mut gaps = vec![-unknown; known.len()];
                    add_gaps(&mut gaps, least, most, (scale.share(own_least), scale.share(own_most)), unknown);
                    known.iter().zip(gaps).for_each(|(&case, gap)| distances[case as usize] += gap);
                }
            }
        }
        distances
    }
}

/// Adds how far each case falls short of the query's extremes: for single numbers, the size of their difference.
#[inline(always)]
fn add_gaps(distances: &mut [f32], least: &[f32], most: &[f32], own: (f32, f32), unknown: f32) {
    for ((distance, least), most) in distances.iter_mut().zip(least).zip(most) {
        let gap = (least - own.0).max(0.0) + (own.1 - most).max(0.0);
        *distance += if least.is_nan() { unknown } else { gap.min(1.0) };
    }
}
