//! A query and its nearest cases, and the surface *f* that kriging lays through those cases' labels.
//!
//! ```text
//! seat 0       the query
//! seats 1...   its cases, nearest first; seats beyond `count` are empty and hold zeros in every result
//!
//! f(x)         = level + Σ bump(j) × likeness(x, j),   likeness = 1 ÷ (1 + distance)
//! estimate     = Σ weight(i) × (label(i) + f(query) − f(i))  =  Σ influence(i) × label(i)
//! ```
//!
//! Weights are never negative. Influences can be; they only serve to compute the estimate and its slopes. As the
//! nugget grows the surface flattens, and the influences become the weights.

use std::array::from_fn;

use serde::{Deserialize, Deserializer, Serialize};

use super::axis::{Places, deposit, read};

const SEATS: usize = 32;
/// The cases of a list.
pub const LIST: usize = SEATS - 1;
/// How fast a case's weight falls with its distance. Learning sets the size of the distances.
pub const SHARPNESS: f32 = 2.0;
/// A number for each seat. Loops over whole rows are vectorised, with the same result for any width.
pub type Row = [f32; SEATS];

/// One attribute's part of the distance: the gap between two positions, plus `unequal` if there is any.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Scale {
    /// One for each slot, with NaN for the blank.
    #[serde(deserialize_with = "null_as_nan")]
    pub positions: Vec<f32>,
    pub unequal: f32,
    /// The distance when either value is blank.
    pub missing: f32,
}

fn null_as_nan<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<f32>, D::Error> {
    Ok(Vec::<Option<f32>>::deserialize(json)?.into_iter().map(|number| number.unwrap_or(f32::NAN)).collect())
}

/// One attribute's values at the seats.
struct Seated {
    places: Row,
    /// Positions less the query's. A blank lies at the query's position, but at the end of a `spur` of its own. That
    /// keeps the distances to the query as the measure has them, and the likenesses positive definite.
    offsets: Row,
    spurs: Row,
    unequal: f32,
}

impl Seated {
    fn new(scale: &Scale, places: Row) -> Seated {
        let positions: Row = from_fn(|seat| read(&scale.positions, places[seat]));
        let offsets: Row = from_fn(|seat| positions[seat] - positions[0]);
        let spurs = from_fn(|seat| only(offsets[seat].is_nan() && (seat == 0 || !offsets[0].is_nan()), scale.missing));
        Seated { places, offsets: offsets.map(|offset| only(!offset.is_nan(), offset)), spurs, unequal: scale.unequal }
    }

    /// The distances from one seat, without the spurs.
    #[inline(always)]
    fn gaps(&self, from: usize) -> Row {
        let gaps: Row = from_fn(|seat| (self.offsets[seat] - self.offsets[from]).abs());
        if self.unequal == 0.0 { gaps } else { from_fn(|seat| gaps[seat] + only(gaps[seat] > 0.0, self.unequal)) }
    }

    /// Whether all seats have one position, as they mostly do for a rare trait.
    fn is_flat(&self) -> bool {
        dot(&self.offsets, &self.offsets) == 0.0
    }
}

pub struct Surface {
    attributes: Vec<Seated>,
    /// 1 at the cases' seats.
    cases: Row,
    count: usize,
    /// From the query.
    pub distances: Row,
    likeness: [Row; SEATS],
    nugget: f32,
    /// The likenesses among the cases, with the nugget on their diagonal, are L D Lᵀ. These are L's columns and D.
    columns: [Row; SEATS],
    pivots: Row,
    /// The solution for labels that are all 1.
    of_ones: Row,
}

/// The slopes of a loss with respect to what a [`Surface`] is made of. Those of `positions` are by slot.
pub struct Slopes {
    pub scales: Vec<Scale>,
    pub nugget: f32,
}

impl Surface {
    /// `list` has at least one case, and fewer than [`SEATS`].
    pub fn new(scales: &[Scale], nugget: f32, cases: &Places, list: &[usize], queries: &Places, query: usize) -> Self {
        let seat = |((scale, cases), queries): ((&Scale, &Vec<f32>), &Vec<f32>)| {
            let mut places = [queries[query]; SEATS];
            places[1..].iter_mut().zip(list).for_each(|(place, &case)| *place = cases[case]);
            Seated::new(scale, places)
        };
        let attributes: Vec<Seated> = scales.iter().zip(cases).zip(queries).map(seat).collect();
        let varying: Vec<&Seated> = attributes.iter().filter(|attribute| !attribute.is_flat()).collect();
        let mut spurs = [0.0; SEATS];
        attributes.iter().for_each(|attribute| add(&mut spurs, 1.0, &attribute.spurs));

        let count = list.len() + 1;
        let zeros = [0.0; SEATS];
        let mut surface = Surface {
            attributes: Vec::new(),
            cases: from_fn(|seat| f32::from(seat > 0 && seat < count)),
            count,
            distances: zeros,
            likeness: [zeros; SEATS],
            nugget,
            columns: [zeros; SEATS],
            pivots: zeros,
            of_ones: zeros,
        };
        for from in (0..count).rev() {
            let mut distances: Row = from_fn(|seat| spurs[seat] + spurs[from]);
            for attribute in &varying {
                add(&mut distances, 1.0, &attribute.gaps(from));
            }
            surface.likeness[from] = from_fn(|seat| 1.0 / (1.0 + distances[seat]));
            surface.likeness[from][from] = 1.0;
            surface.distances = distances;
        }
        surface.attributes = attributes;
        surface.factorise();
        surface.of_ones = surface.solve(surface.cases);
        surface
    }

    fn factorise(&mut self) {
        for seat in 1..self.count {
            let mut rest = self.likeness[seat];
            for (column, pivot) in self.columns[1..seat].iter().zip(&self.pivots[1..]) {
                add(&mut rest, -column[seat] * pivot, column);
            }
            self.pivots[seat] = rest[seat].max(0.0) + self.nugget;
            let inverse = 1.0 / self.pivots[seat];
            let later = seat as i32 + 1..self.count as i32;
            self.columns[seat] = from_fn(|other| only(later.contains(&(other as i32)), rest[other] * inverse));
        }
    }

    fn solve(&self, given: Row) -> Row {
        let mut solution: Row = from_fn(|seat| given[seat] * self.cases[seat]);
        for seat in 1..self.count {
            let known = solution[seat];
            add(&mut solution, -known, &self.columns[seat]);
        }
        for seat in (1..self.count).rev() {
            solution[seat] = solution[seat] / self.pivots[seat] - dot(&self.columns[seat], &solution);
        }
        solution
    }

    /// The solution for `given` less the one constant with which it sums to `total`.
    fn solve_to(&self, total: f32, given: Row) -> Row {
        let mut solution = self.solve(given);
        let lack = total - dot(&solution, &self.cases);
        add(&mut solution, lack / dot(&self.of_ones, &self.cases), &self.of_ones);
        solution
    }

    pub fn bumps(&self, labels: &Row) -> Row {
        self.solve_to(0.0, *labels)
    }

    pub fn influences(&self, weights: &Row) -> Row {
        self.solve_to(1.0, from_fn(|seat| self.likeness[0][seat] + self.nugget * weights[seat]))
    }

    /// The variance that the surface expects of the estimate's error, in nuggets.
    pub fn doubt(&self, influences: &Row) -> f32 {
        let mut signed = *influences;
        signed[0] = -1.0;
        let shape: f32 = (0..self.count).map(|seat| signed[seat] * dot(&self.likeness[seat], &signed)).sum();
        dot(&signed, &signed) + shape.max(0.0) / self.nugget
    }

    /// f(query) − f(case) for each seat.
    pub fn adjustments(&self, bumps: &Row) -> Row {
        let heights: Row = from_fn(|seat| dot(bumps, &self.likeness[seat]));
        heights.map(|height| heights[0] - height)
    }

    /// Adds to `slopes`, given a loss's slope with respect to each influence. This is all that the kind of target
    /// decides. The weights must be those that [`weights`] gives for `distances`.
    pub fn add_slopes(&self, weights: &Row, influences: &Row, pulls: &Row, slopes: &mut Slopes) {
        let bumps = self.bumps(pulls);
        let mean_bump = dot(weights, &bumps);
        let by_exponent: Row = from_fn(|seat| self.nugget * weights[seat] * (bumps[seat] - mean_bump));
        slopes.nugget += mean_bump - dot(influences, &bumps);

        let mut signed = *influences;
        signed[0] = -1.0;
        let mut by_distance: [Row; SEATS] = from_fn(|from| {
            let likeness = &self.likeness[from];
            from_fn(|seat| likeness[seat] * likeness[seat] * (signed[from] * bumps[seat] + bumps[from] * signed[seat]))
        });
        add(&mut by_distance[0], -SHARPNESS, &by_exponent);
        (1..SEATS).for_each(|seat| by_distance[seat][0] = by_distance[0][seat]);

        for (attribute, scale) in self.attributes.iter().zip(&mut slopes.scales).filter(|pair| !pair.0.is_flat()) {
            // For each seat, the sums over the seats that lie below it and above it.
            let mut sums = [[0.0; SEATS]; 2];
            for (row, &other) in by_distance.iter().zip(&attribute.offsets) {
                add(&mut sums[0], 1.0, &from_fn(|seat| only(other < attribute.offsets[seat], row[seat])));
                add(&mut sums[1], 1.0, &from_fn(|seat| only(other > attribute.offsets[seat], row[seat])));
            }
            scale.unequal += dot(&sums[0], &[1.0; SEATS]);
            for (seat, (below, above)) in sums[0].iter().zip(&sums[1]).enumerate().take(self.count) {
                let place = attribute.places[if attribute.spurs[seat] > 0.0 { 0 } else { seat }];
                deposit(&mut scale.positions, place, below - above);
            }
        }
    }
}

/// The cases' shares of an answer, which fall exponentially with their distances.
pub fn weights(distances: &[f32]) -> Row {
    let least = distances.iter().copied().fold(f32::MAX, f32::min);
    // The limit keeps subnormal numbers, which are slow, out of the later sums.
    let weights = seated(distances.iter().map(|distance| libm::expf((SHARPNESS * (least - distance)).max(-20.0))));
    let total = dot(&weights, &[1.0; SEATS]);
    weights.map(|weight| weight / total)
}

/// A row from a number for each case of a list.
pub fn seated(numbers: impl Iterator<Item = f32>) -> Row {
    let mut row = [0.0; SEATS];
    row[1..].iter_mut().zip(numbers).for_each(|(seat, number)| *seat = number);
    row
}

#[inline(always)]
pub fn dot(a: &Row, b: &Row) -> f32 {
    let mut lanes = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

#[inline(always)]
fn add(sum: &mut Row, factor: f32, more: &Row) {
    for seat in 0..SEATS {
        sum[seat] += factor * more[seat];
    }
}

/// The number or 0. An `if` here would keep the loops from being vectorised.
#[inline(always)]
fn only(wanted: bool, number: f32) -> f32 {
    f32::from_bits(number.to_bits() & u32::from(wanted).wrapping_neg())
}
