//! Additive models: for the adaptation, for the spread, and for the odds of classes.

use serde::{Deserialize, Serialize};

use super::axis::{Axis, Masses, Places, mean, mean_heights, read, root_mean_square, typical_size};
use super::backfit::{Backfit, Effort};
use super::clusters::Clusters;

const LABELS: Effort = Effort { sweeps: 20, caution: 2.0 };
const SIZES: Effort = Effort { sweeps: 8, caution: 1.5 };
const SKEWS: Effort = Effort { sweeps: 6, caution: 2.0 };

/// A rare class has hardly any curvature, and its steps would be too long.
const LEAST_CURVATURE: f32 = 0.05;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Additive {
    pub constant: f32,
    /// For each attribute, a height for each slot.
    pub effects: Vec<Vec<f32>>,
}

impl From<Backfit<'_>> for Additive {
    fn from(Backfit { constant, effects, .. }: Backfit) -> Additive {
        Additive { constant, effects }
    }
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

    /// Fits each class's log odds, by the log loss.
    pub fn of_classes(
        axes: &[&Axis],
        places: &Places,
        labels: &[u32],
        count: usize,
        clusters: &Clusters,
    ) -> Vec<Additive> {
        let mut fits = vec![Backfit::new(axes, places, clusters); count];
        let mut sizes = vec![0.5; count];
        labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
        for (fit, size) in fits.iter_mut().zip(sizes) {
            fit.constant = libm::logf(size);
            fit.fitted.fill(fit.constant);
        }
        // Only differences count, so of two classes one can stand still.
        let moving = if count == 2 { 1 } else { count };
        let mut shares = vec![0.0; labels.len() * count];
        for sweep in 1..=LABELS.sweeps {
            for (row, shares) in shares.chunks_mut(count).enumerate() {
                shares.iter_mut().zip(&fits).for_each(|(share, fit)| *share = fit.fitted[row]);
                softmax(shares);
            }
            for (class, fit) in fits.iter_mut().enumerate().take(moving) {
                let own = || shares[class..].iter().step_by(count);
                // One curvature for all rows, near that of the doubtful ones.
                let curvatures = || own().map(|share| share * (1.0 - share));
                let curvature = curvatures().map(|bend| bend * bend).sum::<f32>() / (curvatures().sum::<f32>() + 1e-6);
                let curvature = curvature.max(LEAST_CURVATURE);
                let wanted =
                    own().zip(labels).map(|(share, &label)| (f32::from(label as usize == class) - share) / curvature);
                fit.sweep(&LABELS, sweep, wanted.collect());
            }
        }
        fits.into_iter().map(Additive::from).collect()
    }

    /// Backfits from 0. `wanted` turns the rows' fitted values into the changes that the loss asks for.
    fn fit(
        axes: &[&Axis],
        places: &Places,
        clusters: &Clusters,
        effort: Effort,
        wanted: impl Fn(&[f32]) -> Vec<f32>,
    ) -> Self {
        let mut fit = Backfit::new(axes, places, clusters);
        for sweep in 1..=effort.sweeps {
            fit.sweep(&effort, sweep, wanted(&fit.fitted));
        }
        fit.into()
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

/// Turns log odds into shares.
pub fn softmax(odds: &mut [f32]) {
    let most = odds.iter().copied().fold(f32::MIN, f32::max);
    odds.iter_mut().for_each(|odds| *odds = libm::expf((*odds - most).max(-20.0)));
    let total: f32 = odds.iter().sum();
    odds.iter_mut().for_each(|odds| *odds /= total);
}
