//! An answer from a short list: each case's weight and adjustment, and the clues to how far off it may be.

use std::array::from_fn;

use super::spread::Clues;
use crate::learn::lists::{Additive, Places, Row, Rule, Surface, dot, seated, weights};
use crate::measure::ONE;

/// The cases as one rule sees them. Labels and adjustments are in [`Units`](super::Units).
pub struct Precedents<'a> {
    pub rule: &'a Rule,
    /// The distance that a similarity of 0 stands for.
    pub reach: f32,
    pub places: &'a Places,
    pub labels: &'a [f32],
    /// The additive adjustment's value at each case. A label is moved by the query's value less this.
    pub offsets: &'a [f32],
    /// What that adjustment cannot know about a query.
    pub ignorance: &'a Additive,
}

/// What a list says about its query. The rows of numbers are by seat.
pub struct Comparables {
    pub rows: Vec<usize>,
    weights: Row,
    /// Each label, with both of its adjustments.
    adjusted: Row,
    pub clues: Clues,
}

impl Comparables {
    /// Each case's row, its weight and its adjusted label. The weights sum to 1.
    pub fn each(&self) -> impl Iterator<Item = (usize, f64, f32)> {
        let total: f64 = self.weights.iter().copied().map(f64::from).sum();
        self.rows
            .iter()
            .zip(1..)
            .map(move |(&row, seat)| (row, f64::from(self.weights[seat]) / total, self.adjusted[seat]))
    }

    pub fn estimate(&self) -> f32 {
        dot(&self.weights, &self.adjusted)
    }
}

impl Precedents<'_> {
    /// Answers one of the `queries`, whose additive value is `offset`, from rows with their similarities, best first.
    pub fn compare(
        &self,
        queries: &Places,
        query: usize,
        offset: f32,
        list: impl Iterator<Item = (usize, u16)>,
    ) -> Comparables {
        let Rule { scales, nugget, .. } = self.rule;
        let distance = |similarity: u16| self.reach * (ONE - u32::from(similarity)) as f32 / ONE as f32;
        let (rows, distances): (Vec<usize>, Vec<f32>) =
            list.map(|(row, similarity)| (row, distance(similarity))).unzip();
        let weights = weights(&distances);
        let surface = Surface::new(scales, *nugget, self.places, &rows, queries, query);
        let moved = seated(rows.iter().map(|&row| self.labels[row] + offset - self.offsets[row]));
        let bumps = surface.bumps(&moved);
        let local = surface.adjustments(&bumps);
        let adjusted: Row = from_fn(|seat| moved[seat] + local[seat]);
        let estimate = dot(&weights, &adjusted);

        // The clues: five sizes, the estimate, and how far the adjustments moved it.
        let doubt = surface.doubt(&surface.influences(&weights)).sqrt();
        let roughness = nugget * dot(&weights, &bumps.map(f32::abs));
        let scatter = dot(&weights, &moved.map(|label| (label - estimate).abs()));
        let shift = estimate - dot(&weights, &seated(rows.iter().map(|&row| self.labels[row])));
        let log = |size: f32| libm::logf(size + 1e-3);
        let ignorance = self.ignorance.at(queries, query).sqrt();
        let clues =
            [log(roughness * doubt), log(scatter), log(doubt), log(distances[0]), log(ignorance), estimate, shift];
        Comparables { rows, weights, adjusted, clues }
    }
}
