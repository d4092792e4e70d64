//! Fits an additive model, which chooses its own smoothness.
//!
//! An attribute's effect is a sum of *waves* that are orthonormal over the cases, so each wave's coefficient can be
//! shrunk on its own. How far is estimated from the coefficients of its *family*, which silences useless attributes.

use super::axis::{Axis, Places, deposit, mean, read};
use super::clusters::Clusters;

pub struct Effort {
    pub sweeps: usize,
    /// The noise is taken to be this many times what it seems.
    pub caution: f32,
}

/// A model that is being fitted to some rows.
#[derive(Clone)]
pub struct Backfit<'a> {
    places: &'a Places,
    clusters: &'a Clusters,
    /// For each attribute, how many other rows of a group share a row's value.
    repeats: Vec<f32>,
    families: Vec<Vec<Vec<Wave>>>,
    pub constant: f32,
    pub effects: Vec<Vec<f32>>,
    pub fitted: Vec<f32>,
}

impl<'a> Backfit<'a> {
    pub fn new(axes: &[&Axis], places: &'a Places, clusters: &'a Clusters) -> Backfit<'a> {
        Backfit {
            places,
            clusters,
            repeats: places.iter().map(|places| clusters.companions() * clusters.correlation(places)).collect(),
            families: axes.iter().zip(places).map(|(axis, places)| families(axis, places)).collect(),
            constant: 0.0,
            effects: axes.iter().map(|axis| vec![0.0; axis.blank() + 1]).collect(),
            fitted: vec![0.0; places[0].len()],
        }
    }

    /// Moves each attribute's effect in turn towards the `wanted` change of each row. `sweep` counts from 1.
    pub fn sweep(&mut self, effort: &Effort, sweep: usize, wanted: Vec<f32>) {
        // Short steps at first keep an early attribute from taking what it shares with later ones.
        let stride = sweep as f32 / effort.sweeps as f32;
        let shift = mean(wanted.iter().copied());
        let mut left: Vec<f32> = wanted.iter().map(|change| change - shift).collect();
        let noise = effort.caution * mean(left.iter().map(|change| change * change)) + 1e-12;
        let shared = self.clusters.correlation(&left);
        self.constant += shift;
        let attributes = self.families.iter_mut().zip(&mut self.effects).zip(self.places).zip(&self.repeats);
        for (((families, effect), places), repeats) in attributes {
            // Moulton's factor: where a group shares both the attribute and the error, its rows say one thing.
            let noise = noise * (1.0 + repeats * shared);
            let mut sums = vec![0.0; effect.len()];
            places.iter().zip(&left).for_each(|(&place, &left)| deposit(&mut sums, place, left));
            let mut change = vec![0.0; effect.len()];
            families.iter_mut().for_each(|family| refit(family, &sums, noise, stride, &mut change));
            places.iter().zip(&mut left).for_each(|(&place, left)| *left -= read(&change, place));
            effect.iter_mut().zip(change).for_each(|(height, change)| *height += change);
        }
        self.fitted.iter_mut().zip(wanted).zip(left).for_each(|((fitted, wanted), left)| *fitted += wanted - left);
    }
}

#[derive(Clone)]
struct Wave {
    /// Its heights, from the slot `first` on.
    heights: Vec<f32>,
    first: usize,
    /// The variance of its coefficient, as a multiple of its family's.
    prior: f32,
    coefficient: f32,
}

/// Symbols are one family. A number has three: its straight line, its bends and its blank.
fn families(axis: &Axis, places: &[f32]) -> Vec<Vec<Wave>> {
    let masses = axis.masses(places);
    let alone = |first: usize| {
        let mass = masses[first];
        (mass > 0.0).then(|| Wave { heights: vec![1.0 / mass.sqrt()], first, prior: mass, coefficient: 0.0 })
    };
    let Axis::Knots(knots) = axis else { return vec![(0..masses.len()).filter_map(alone).collect()] };

    // A constant, a line and ever faster cosines, each less its likeness to those before. One more case at every
    // knot keeps them small at a knot that these rows do not reach.
    let count = knots.len();
    let product = |a: &[f32], b: &[f32]| (0..count).map(|slot| (masses[slot] + 1.0) * a[slot] * b[slot]).sum::<f32>();
    let mut waves: Vec<Wave> = Vec::new();
    for order in 0..count {
        let height = |slot: usize| match order {
            0 => 1.0,
            1 => ((knots[slot] - knots[0]) / (knots[count - 1] - knots[0])) as f32,
            _ => libm::cosf(std::f32::consts::PI * (order - 1) as f32 * (slot as f32 + 0.5) / count as f32),
        };
        let mut heights: Vec<f32> = (0..count).map(height).collect();
        let whole = product(&heights, &heights);
        for earlier in &waves {
            let likeness = product(&heights, &earlier.heights);
            heights.iter_mut().zip(&earlier.heights).for_each(|(height, other)| *height -= likeness * other);
        }
        let rest = product(&heights, &heights);
        if rest > 1e-4 * whole {
            heights.iter_mut().for_each(|height| *height /= rest.sqrt());
            waves.push(Wave { heights, first: 0, prior: 1.0 / (order * order).max(1) as f32, coefficient: 0.0 });
        }
    }
    let mut waves = waves.into_iter().skip(1);
    vec![waves.next().into_iter().collect(), waves.collect(), alone(count).into_iter().collect()]
}

/// Moves a family towards its best fit to some sums by slot, and adds that move to `change`.
fn refit(family: &mut [Wave], sums: &[f32], noise: f32, stride: f32, change: &mut [f32]) {
    let pull = |wave: &Wave| wave.heights.iter().zip(&sums[wave.first..]).map(|(a, b)| a * b).sum::<f32>();
    let unshrunk: Vec<f32> = family.iter().map(|wave| wave.coefficient + pull(wave)).collect();
    let variance = likeliest_variance(family, &unshrunk, noise);
    for (wave, unshrunk) in family.iter_mut().zip(unshrunk) {
        let signal = variance * wave.prior;
        let step = stride * (unshrunk * signal / (signal + noise) - wave.coefficient);
        wave.coefficient += step;
        change[wave.first..].iter_mut().zip(&wave.heights).for_each(|(sum, height)| *sum += step * height);
    }
}

/// Fisher scoring from above, for coefficients whose variances are `noise` + the result × their priors.
fn likeliest_variance(family: &[Wave], unshrunk: &[f32], noise: f32) -> f32 {
    let guesses = || family.iter().zip(unshrunk).map(|(wave, size)| (wave.prior, (size * size - noise) / wave.prior));
    let mut variance = guesses().fold(0.0f32, |most, (_, guess)| most.max(guess));
    for _ in 0..5 {
        let mut sum = 0.0;
        let mut total = f32::MIN_POSITIVE;
        for (prior, guess) in guesses() {
            let precision = prior * noise / (variance * prior + noise);
            sum += precision * precision * guess;
            total += precision * precision;
        }
        variance = (sum / total).max(0.0);
    }
    variance
}
