//! An answer from a short list: each case's weight and adjustment, and the clues to how far off it may be.

use std::array::from_fn;

use super::spread::Clues;
use crate::learn::lists::{Additive, Masses, Places, Row, Rule, Surface, distance, dot, read, seated, weights};

/// The cases as one rule sees them. Labels and adjustments are in [`Units`](super::Units).
pub struct Precedents<'a> {
    pub rule: &'a Rule,
    /// The distance that a similarity of 0 stands for.
    pub reach: f32,
    pub places: &'a Places,
    pub labels: &'a [f32],
    /// The additive adjustment's value at each case. A label is moved by the query's value less this.
    pub offsets: &'a [f32],
    /// That adjustment's term for each attribute that hardly a case lacks.
    pub complete_terms: &'a [Term],
    /// What that adjustment cannot know about a query.
    pub ignorance: &'a Additive,
}

/// An attribute, and its term's height at each slot.
#[derive(Clone)]
pub struct Term {
    pub attribute: usize,
    pub heights: Vec<f32>,
}

/// The terms of an adjustment, of which a `share` is applied, for the attributes that under a tenth of the cases lack.
pub fn complete_terms(additive: &Additive, share: f32, masses: &Masses) -> Vec<Term> {
    let is_complete = |masses: &[f32]| 10.0 * masses[masses.len() - 1] < masses.iter().sum();
    let complete = additive.effects.iter().enumerate().filter(|&(attribute, _)| is_complete(&masses[attribute]));
    let term = |(attribute, effect): (usize, &Vec<f32>)| Term {
        attribute,
        heights: effect.iter().map(|height| share * height).collect(),
    };
    complete.map(term).collect()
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
        let (rows, distances): (Vec<usize>, Vec<f32>) =
            list.map(|(row, similarity)| (row, distance(similarity, self.reach))).unzip();
        let offset = offset + self.offset_of_blanks(queries, query, &rows);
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
        // Where blanks make most of the distance, it only says what this rule charges for them. A spread that learned
        // that from the members would misjudge their mean.
        let is_blurred = 2.0 * self.distance_of_blanks(queries, query) > distances[0];
        let [log_doubt, log_distance] = if is_blurred { [f32::NAN; 2] } else { [doubt, distances[0]].map(log) };
        let clues = [log(roughness * doubt), log(scatter), log_doubt, log_distance, log(ignorance), estimate, shift];
        Comparables { rows, weights, adjusted, clues }
    }

    /// How far its blanks alone put a query from every case.
    fn distance_of_blanks(&self, queries: &Places, query: usize) -> f32 {
        let attributes = self.rule.scales.iter().zip(queries);
        let blank = attributes.filter(|(scale, places)| places[query] as usize + 1 == scale.positions.len());
        blank.map(|(scale, _)| scale.missing).sum()
    }

    /// The cases teach little about a blank that they rarely have. It counts as the mean of the list, which resembles
    /// the query in the attributes that go with the blank one.
    fn offset_of_blanks(&self, queries: &Places, query: usize, rows: &[usize]) -> f32 {
        self.sums_for_blanks(queries, query, rows).map(|(_, sum)| sum).sum::<f32>() / rows.len() as f32
    }

    /// Each attribute that such a blank is in, with the sum of its term over the list.
    pub fn sums_for_blanks(
        &self,
        queries: &Places,
        query: usize,
        rows: &[usize],
    ) -> impl Iterator<Item = (usize, f32)> {
        let is_blank = move |term: &&Term| queries[term.attribute][query] as usize + 1 == term.heights.len();
        let sum =
            |term: &Term| rows.iter().map(|&row| read(&term.heights, self.places[term.attribute][row])).sum::<f32>();
        self.complete_terms.iter().filter(is_blank).map(move |term| (term.attribute, sum(term)))
    }
}
