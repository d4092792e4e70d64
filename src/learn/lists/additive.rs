//! An additive model that chooses its own smoothness, for the adaptation and for the spread.
//!
//! An attribute's effect is a sum of *waves* that are orthonormal over the cases, so each wave's coefficient can be
//! shrunk on its own. How far is estimated from the coefficients of its *family*, which silences useless attributes.

use serde::{Deserialize, Serialize};

use super::axis::{Axis, Masses, Places, deposit, mean, mean_heights, read, root_mean_square, typical_size};
use super::clusters::Clusters;

struct Effort {
    sweeps: usize,
    /// The noise is taken to be this many times what it seems.
    caution: f32,
}

const LABELS: Effort = Effort { sweeps: 20, caution: 2.0 };
const SIZES: Effort = Effort { sweeps: 8, caution: 1.5 };
const SKEWS: Effort = Effort { sweeps: 6, caution: 2.0 };

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Additive {
    pub constant: f32,
    /// For each attribute, a height for each slot.
    pub effects: Vec<Vec<f32>>,
}

impl Additive {
    /// Fits labels whose median is about 0, by Huber's loss.
    pub fn of_labels(axes: &[&Axis], places: &Places, labels: &[f32], clusters: &Clusters) -> Additive {
        Additive::fit(axes, places, clusters, LABELS, |fitted| {
            let residuals: Vec<f32> = labels.iter().zip(fitted).map(|(label, fitted)| label - fitted).collect();
            let limit = 2.5 * typical_size(&residuals);
            residuals.iter().map(|residual| residual.clamp(-limit, limit)).collect()
        })
    }

    /// Fits the logarithm of the errors' mean size, by a gamma loss that limits the pull of each.
    pub fn of_sizes(axes: &[&Axis], places: &Places, errors: &[f32], clusters: &Clusters) -> Additive {
        let unit = typical_size(errors);
        let mut model = Additive::fit(axes, places, clusters, SIZES, |fitted| {
            let ratios = errors.iter().zip(fitted).map(|(error, &fitted)| error.abs() / unit * libm::expf(-fitted));
            ratios.map(|ratio| 0.7 * (ratio.min(8.0) - 1.0)).collect()
        });
        model.constant += libm::logf(unit);
        model
    }

    /// Fits the logarithm of the factor by which errors of a mean size of 1 reach farther up, and less far down. At
    /// that factor, as much of them lies beyond one side as beyond the other.
    pub fn of_skews(axes: &[&Axis], places: &Places, errors: &[f32], clusters: &Clusters) -> Additive {
        Additive::fit(axes, places, clusters, SKEWS, |fitted| {
            let beyond = |(&error, &fitted): (&f32, &f32)| {
                let reach = error.abs() * libm::expf(-fitted * error.signum());
                error.signum() * (reach - 1.5).clamp(0.0, 1.5)
            };
            errors.iter().zip(fitted).map(beyond).collect()
        })
    }

    /// Backfits from 0. `wanted` turns the rows' fitted values into the changes that the loss asks for.
    fn fit(
        axes: &[&Axis],
        places: &Places,
        clusters: &Clusters,
        effort: Effort,
        wanted: impl Fn(&[f32]) -> Vec<f32>,
    ) -> Self {
        let mut families: Vec<_> = axes.iter().zip(places).map(|(axis, places)| families(axis, places)).collect();
        let mut effects: Vec<_> = axes.iter().map(|axis| vec![0.0; axis.blank() + 1]).collect();
        let mut constant = 0.0;
        let mut fitted = vec![0.0; places[0].len()];
        let repeats: Vec<f32> =
            places.iter().map(|places| clusters.companions() * clusters.correlation(places)).collect();
        for sweep in 1..=effort.sweeps {
            // Short steps at first keep an early attribute from taking what it shares with later ones.
            let stride = sweep as f32 / effort.sweeps as f32;
            let wanted = wanted(&fitted);
            let shift = mean(wanted.iter().copied());
            let mut left: Vec<f32> = wanted.iter().map(|change| change - shift).collect();
            let noise = effort.caution * mean(left.iter().map(|change| change * change)) + 1e-12;
            let shared = clusters.correlation(&left);
            constant += shift;
            for (((families, effect), places), repeats) in
                families.iter_mut().zip(&mut effects).zip(places).zip(&repeats)
            {
                // Moulton's factor: where a group shares both the attribute and the error, its rows say one thing.
                let noise = noise * (1.0 + repeats * shared);
                let mut sums = vec![0.0; effect.len()];
                places.iter().zip(&left).for_each(|(&place, &left)| deposit(&mut sums, place, left));
                let mut change = vec![0.0; effect.len()];
                families.iter_mut().for_each(|family| refit(family, &sums, noise, stride, &mut change));
                places.iter().zip(&mut left).for_each(|(&place, left)| *left -= read(&change, place));
                effect.iter_mut().zip(change).for_each(|(height, change)| *height += change);
            }
            fitted.iter_mut().zip(wanted).zip(left).for_each(|((fitted, wanted), left)| *fitted += wanted - left);
        }
        Additive { constant, effects }
    }

    pub fn mean(models: &[&Additive]) -> Additive {
        let effect = |term: usize| mean_heights(models.iter().map(|model| &model.effects[term][..]).collect());
        let constant = mean(models.iter().map(|model| model.constant));
        Additive { constant, effects: (0..models[0].effects.len()).map(effect).collect() }
    }

    /// Whether a stored model can be one over these axes.
    pub fn fits<'a>(&self, axes: impl Iterator<Item = &'a Axis>) -> bool {
        self.effects.iter().map(Vec::len).eq(axes.map(|axis| axis.blank() + 1))
    }

    /// A mean in which each model counts by its `masses`, so one that never saw a symbol has no say in its effect.
    pub fn pooled(models: &[&Additive], masses: &[Masses]) -> Additive {
        let mut pooled = Additive::mean(models);
        for (term, effect) in pooled.effects.iter_mut().enumerate() {
            for (slot, height) in effect.iter_mut().enumerate() {
                let votes = || masses.iter().map(|masses| masses[term][slot] + 1e-3);
                let sum: f32 = models.iter().zip(votes()).map(|(model, vote)| vote * model.effects[term][slot]).sum();
                *height = sum / votes().sum::<f32>();
            }
        }
        pooled
    }

    /// The variance of what it cannot know, because a symbol is rare or new among the rows with these `masses`.
    pub fn ignorance(&self, axes: &[Axis], masses: &Masses) -> Additive {
        let term = |((axis, masses), effect): ((&Axis, &Vec<f32>), &Vec<f32>)| {
            let size = if let Axis::Symbols(_) = axis { root_mean_square(effect, masses) } else { 0.0 };
            masses.iter().map(|mass| size * size * libm::exp2f(-2.0 * mass)).collect()
        };
        Additive { constant: 0.0, effects: axes.iter().zip(masses).zip(&self.effects).map(term).collect() }
    }

    pub fn at(&self, places: &Places, row: usize) -> f32 {
        self.constant + self.effects.iter().zip(places).map(|(effect, places)| read(effect, places[row])).sum::<f32>()
    }
}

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
