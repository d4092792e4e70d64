//! All that is learned about answering, and the genes through which learning changes it.

use serde::{Deserialize, Serialize};

use super::axis::{Axis, mean, root_mean_square};
use super::surface::{Scale, Slopes};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rule {
    /// The distance, attribute by attribute.
    pub scales: Vec<Scale>,
    /// The noise of a label, as a multiple of the variance of the surface.
    pub nugget: f32,
    /// The share of the additive model's adjustments that is applied.
    pub share: f32,
}

/// The genes that come first. After them each attribute has one for its weight and then one for each slot.
/// All but `SHARE` are logarithms of factors, and all start at 0.
const NUGGET: usize = 0;
const SHARE: usize = 1;
const ALL_WEIGHTS: usize = 2;
const COMMON_GENES: usize = 3;
/// Among the genes of a symbolic attribute's slots, that of the gap between its two lowest symbols.
const FIRST_GAP: usize = 2;

/// A blank is as far from any value as this many times the values' mean deviation.
const MISSING: f32 = 2.5;

/// How one gene learns.
#[derive(Clone, Copy)]
pub struct Pace {
    pub speed: f32,
    /// The precision of its prior, in cases.
    pub penalty: f32,
}

impl Rule {
    /// Unless the weights are `given`, it weighs the attributes by the sizes of their additive effects. Each then gets
    /// some weight, since it may act only together with another.
    pub fn first(axes: &[&Axis], masses: &[Vec<f32>], effects: &[Vec<f32>], given: Option<&[f32]>) -> Rule {
        let sizes: Vec<f32> =
            effects.iter().zip(masses).map(|(effect, masses)| root_mean_square(effect, masses)).collect();
        let usual = mean(sizes.iter().copied()) + 1e-9;
        let weights: Vec<f32> = sizes.iter().map(|size| libm::powf(size / usual + 0.1, 0.7)).collect();
        let weights = given.unwrap_or(&weights);
        let total: f32 = weights.iter().sum();
        let scale = |index: usize| first_scale(axes[index], &masses[index], &effects[index], weights[index] / total);
        Rule { scales: (0..axes.len()).map(scale).collect(), nugget: 0.1, share: 1.0 }
    }

    pub fn genes(&self) -> usize {
        COMMON_GENES + self.scales.iter().map(|scale| 1 + scale.positions.len()).sum::<usize>()
    }

    /// One for each gene. `weights_only` keeps the shape of every scale.
    pub fn paces(&self, axes: &[&Axis], weights_only: bool, keeps_share: bool, spaces_symbols: bool) -> Vec<Pace> {
        let mut paces = vec![Pace { speed: 1.0, penalty: 0.3 }; COMMON_GENES];
        paces[SHARE] = Pace { speed: if keeps_share { 0.0 } else { 0.3 }, penalty: 1.0 };
        for axis in axes {
            paces.push(Pace { speed: 1.0, penalty: 1.0 });
            let shape = Pace { speed: if weights_only { 0.0 } else { 1.0 }, penalty: 3.0 };
            let is_still = |slot: usize| matches!(axis, Axis::Symbols(_)) && slot >= FIRST_GAP && !spaces_symbols;
            paces.extend(
                (0..=axis.blank()).map(|slot| if is_still(slot) { Pace { speed: 0.0, ..shape } } else { shape }),
            );
        }
        paces
    }

    /// A number's genes stretch the gap below each knot. A symbol's first two stretch its positions and `unequal`,
    /// and each of the others one gap.
    pub fn varied(&self, axes: &[&Axis], masses: &[Vec<f32>], genes: &[f32]) -> Rule {
        let mut rule = self.clone();
        rule.nugget = (rule.nugget * libm::expf(genes[NUGGET])).max(0.002);
        rule.share += genes[SHARE];
        let mut rest = &genes[COMMON_GENES..];
        for (((scale, first), axis), masses) in rule.scales.iter_mut().zip(&self.scales).zip(axes).zip(masses) {
            let own = rest.split_off(..=scale.positions.len()).expect("there is a gene for each slot");
            let factor = |slot: usize| libm::expf(genes[ALL_WEIGHTS] + own[0] + own[1 + slot]);
            if let Axis::Knots(knots) = axis {
                for knot in 1..knots.len() {
                    let gap = first.positions[knot] - first.positions[knot - 1];
                    scale.positions[knot] = scale.positions[knot - 1] + gap * factor(knot);
                }
            } else {
                let stretch = factor(0);
                scale.positions.iter_mut().for_each(|position| *position *= stretch);
                let mut growth = 0.0;
                for (gap, pair) in rising(&first.positions).windows(2).enumerate() {
                    let more = libm::expf(own[1 + FIRST_GAP + gap]) - 1.0;
                    growth += stretch * more * (first.positions[pair[1]] - first.positions[pair[0]]);
                    scale.positions[pair[1]] += growth;
                }
                scale.unequal *= factor(1);
            }
            scale.missing = MISSING * deviation(&scale.positions, masses) + scale.unequal;
        }
        rule
    }

    /// The place of each attribute's weight among the genes.
    pub fn weight_genes(&self) -> Vec<usize> {
        let mut next = COMMON_GENES;
        self.scales
            .iter()
            .map(|scale| {
                let own = next;
                next += 1 + scale.positions.len();
                own
            })
            .collect()
    }

    /// Whether a stored rule can be one over these axes.
    pub fn fits(&self, axes: &[Axis]) -> bool {
        self.nugget > 0.0
            && self.scales.iter().map(|scale| scale.positions.len()).eq(axes.iter().map(|axis| axis.blank() + 1))
    }

    pub fn no_slopes(&self) -> Slopes {
        let zeros = |scale: &Scale| Scale { positions: vec![0.0; scale.positions.len()], unequal: 0.0, missing: 0.0 };
        Slopes { scales: self.scales.iter().map(zeros).collect(), nugget: 0.0 }
    }

    /// The slopes with respect to the genes from which [`Rule::varied`] made this rule.
    pub fn gradient(&self, axes: &[&Axis], slopes: &Slopes, by_share: f32) -> Vec<f32> {
        let mut gradient = vec![0.0; COMMON_GENES];
        gradient[NUGGET] = slopes.nugget * self.nugget;
        gradient[SHARE] = by_share;
        for ((scale, slopes), axis) in self.scales.iter().zip(&slopes.scales).zip(axes) {
            let mut own = vec![0.0; scale.positions.len()];
            if let Axis::Knots(knots) = axis {
                let mut beyond = 0.0;
                for knot in (1..knots.len()).rev() {
                    beyond += slopes.positions[knot];
                    own[knot] = beyond * (scale.positions[knot] - scale.positions[knot - 1]);
                }
            } else {
                own[0] = (0..axis.blank()).map(|slot| slopes.positions[slot] * scale.positions[slot]).sum();
                own[1] = slopes.unequal * scale.unequal;
            }
            let by_weight: f32 = own.iter().sum();
            if let Axis::Symbols(_) = axis {
                let mut beyond = 0.0;
                for (gap, pair) in rising(&scale.positions).windows(2).enumerate().rev() {
                    beyond += slopes.positions[pair[1]];
                    own[FIRST_GAP + gap] = beyond * (scale.positions[pair[1]] - scale.positions[pair[0]]);
                }
            }
            gradient[ALL_WEIGHTS] += by_weight;
            gradient.push(by_weight);
            gradient.extend(own);
        }
        gradient
    }

    /// Sizes get geometric means. They can differ severalfold between members, and the largest must not decide.
    pub fn mean(rules: &[Rule]) -> Rule {
        let geometric = |of: &dyn Fn(&Rule) -> f32| libm::expf(mean(rules.iter().map(|rule| libm::logf(of(rule)))));
        let scale = |index: usize| {
            let size = |rule: &Rule| rule.scales[index].missing.max(1e-20);
            let missing = geometric(&size);
            let over = |of: &dyn Fn(&Scale) -> f32| {
                missing * mean(rules.iter().map(|rule| of(&rule.scales[index]) / size(rule)))
            };
            let slots = 0..rules[0].scales[index].positions.len();
            let positions = slots.map(|slot| over(&|scale| scale.positions[slot])).collect();
            Scale { positions, unequal: over(&|scale| scale.unequal), missing }
        };
        Rule {
            scales: (0..rules[0].scales.len()).map(scale).collect(),
            nugget: geometric(&|rule| rule.nugget),
            share: mean(rules.iter().map(|rule| rule.share)),
        }
    }
}

/// The slots of a scale but the blank, from the lowest position up.
fn rising(positions: &[f32]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..positions.len() - 1).collect();
    order.sort_by(|&a, &b| positions[a].total_cmp(&positions[b]));
    order
}

/// Numbers start halfway between their values and their ranks. Symbols lie in the order of their effects.
fn first_scale(axis: &Axis, masses: &[f32], effect: &[f32], weight: f32) -> Scale {
    let mut positions = vec![0.0; axis.blank() + 1];
    let mut unequal = 0.0;
    if let Axis::Knots(knots) = axis {
        for knot in 1..knots.len() {
            let gap = (knots[knot] - knots[knot - 1]) / (knots[knots.len() - 1] - knots[0]);
            positions[knot] = positions[knot - 1] + gap.sqrt() as f32;
        }
    } else {
        let mut order: Vec<usize> = (0..axis.blank()).collect();
        order.sort_by(|&a, &b| effect[a].total_cmp(&effect[b]));
        order.iter().enumerate().for_each(|(rank, &slot)| positions[slot] = rank as f32);
        unequal = 0.5 * weight;
    }
    positions[axis.blank()] = f32::NAN;
    // A rare trait has almost no deviation, and must not take the whole range of the integers for that.
    let range = positions.iter().copied().fold(1e-9, f32::max);
    let stretch = weight / deviation(&positions, masses).max(0.1 * range);
    positions.iter_mut().for_each(|position| *position *= stretch);
    Scale { positions, unequal, missing: 0.0 }
}

/// The mean distance of a function from its mean, over the rows at which it is a number.
fn deviation(heights: &[f32], masses: &[f32]) -> f32 {
    let present = || heights.iter().zip(masses).filter(|(height, _)| !height.is_nan());
    let total = present().map(|(_, mass)| mass).sum::<f32>().max(1.0);
    let centre = present().map(|(height, mass)| height * mass).sum::<f32>() / total;
    present().map(|(height, mass)| (height - centre).abs() * mass).sum::<f32>() / total
}
