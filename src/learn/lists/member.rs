//! One of the rules that learn side by side. It is blind to one fold of the cases.

use serde::{Deserialize, Serialize};

use super::clusters::Clusters;
use super::rule::{Pace, Rule};
use super::surface::{Surface, weights};
use super::target::{Example, Ground, Target};
use crate::learn::spread_evenly;

/// More cases than this do not improve an additive model.
const ADDITIVE_CASES: usize = 100_000;

/// A longer or bolder training than the usual must not take a factor beyond what a float can hold.
const MAX_GENE: f32 = 8.0;

/// One learned number, with the running means that Adam keeps of its slope.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Gene {
    pub value: f32,
    mean_slope: f32,
    mean_square: f32,
}

impl Gene {
    /// One step of Adam; `step` counts from 0 over the whole training.
    pub fn descend(&mut self, slope: f32, pace: Pace, cases: usize, step: usize, rate: f32) {
        // Running means, which are plain means over the first steps.
        let [of_slope, of_square] = [0.3f32, 0.05].map(|share| share.max(1.0 / (step + 1) as f32));
        let slope = slope + pace.penalty / cases as f32 * self.value;
        self.mean_slope += of_slope * (slope - self.mean_slope);
        self.mean_square += of_square * (slope * slope - self.mean_square);
        self.value -= rate * pace.speed * self.mean_slope / (self.mean_square.sqrt() + 5e-4);
        self.value = self.value.clamp(-MAX_GENE, MAX_GENE);
    }
}

pub struct Member<T: Target> {
    /// Whether it may see each case.
    pub sees: Vec<bool>,
    pub trend: T::Trend,
    pub first: Rule,
}

impl<T: Target> Member<T> {
    pub fn new(
        ground: &Ground,
        target: &T,
        unseen: &[usize],
        groups: Option<&[u64]>,
        given_weights: Option<&[f32]>,
    ) -> Self {
        let mut sees = vec![true; ground.places[0].len()];
        unseen.iter().for_each(|&case| sees[case] = false);
        let seen: Vec<usize> = (0..sees.len()).filter(|&case| sees[case]).collect();
        let seen = spread_evenly(&seen, ADDITIVE_CASES);
        let trend = target.trend(ground, &seen, &Clusters::new(groups, &seen));
        let first = Rule::first(&ground.axes(), &ground.masses, &target.effects(ground, &trend), given_weights);
        Member { sees, trend, first }
    }

    pub fn rule(&self, ground: &Ground, genes: &[Gene]) -> Rule {
        let values: Vec<f32> = genes.iter().map(|gene| gene.value).collect();
        self.first.varied(&ground.axes(), &ground.masses, &values)
    }

    /// The gradient of the examples' mean loss with respect to the genes, and the sum of their errors' sizes.
    pub fn gradient(&self, ground: &Ground, target: &T, rule: &Rule, examples: &[Example]) -> (Vec<f32>, f32) {
        let mut slopes = rule.no_slopes();
        let mut by_share = 0.0;
        let mut errors = 0.0;
        for example @ (query, list) in examples {
            let surface = Surface::new(&rule.scales, rule.nugget, &ground.places, list, &ground.places, *query);
            let weights = weights(&surface.distances[1..=list.len()]);
            let influences = surface.influences(&weights);
            let judgement = target.judge(&self.trend, rule.share, example, &influences);
            surface.add_slopes(&weights, &influences, &judgement.pulls, &mut slopes);
            by_share += judgement.by_share;
            errors += judgement.error;
        }
        let gradient = rule.gradient(&ground.axes(), &slopes, by_share);
        (gradient.iter().map(|sum| sum / examples.len() as f32).collect(), errors)
    }
}

#[cfg(test)]
mod tests {
    use super::super::axis::{Axis, masses_of, places};
    use super::super::{Classes, Numbers};
    use super::*;
    use crate::cases::Table;
    use crate::infer::Units;
    use crate::score::samples::Recipe;

    /// `loss` turns the error of one example into what its slopes are of.
    fn check_gradient<T: Target>(table: &Table, target: T, loss: impl Fn(&T::Trend, f64) -> f64) {
        let axes: Vec<Axis> = table.columns().iter().map(Axis::new).collect();
        let places = places(&axes, table, table);
        let masses = masses_of(&axes, &places);
        let ground = Ground { axes, places, masses };
        let member = Member::new(&ground, &target, &[], None, None);
        let examples: Vec<Example> = (0..20).map(|query| (query, (20 + query..45 + query).collect())).collect();
        let loss = |genes: &[Gene]| {
            let rule = member.rule(&ground, genes);
            let errors = examples.chunks(1).map(|one| member.gradient(&ground, &target, &rule, one).1);
            errors.map(|error| loss(&member.trend, error.into())).sum::<f64>() / examples.len() as f64
        };

        let start = vec![Gene::default(); member.first.genes()];
        let (gradient, _) = member.gradient(&ground, &target, &member.rule(&ground, &start), &examples);
        assert!(gradient.iter().filter(|slope| slope.abs() > 5e-3).count() > 5, "{gradient:?}");
        for (gene, &slope) in gradient.iter().enumerate() {
            let [below, above] = [-0.02, 0.02].map(|step| {
                let mut genes = start.clone();
                genes[gene].value = step;
                loss(&genes)
            });
            let found = (above - below) / 0.04;
            assert!((found - f64::from(slope)).abs() < 5e-4 + 0.02 * found.abs(), "gene {gene}: {slope} for {found}");
        }
    }

    #[test]
    fn the_gradient_is_that_of_finite_differences() {
        let (table, labels) = Recipe { symbolic: 1, ..Recipe::continuous(120, 2) }.cases(1);
        let numbers = Units::new(&labels).numbers(&labels);
        let labels = numbers.iter().map(|&number| u32::from(number > -0.5) + u32::from(number > 0.5)).collect();
        check_gradient(&table, Classes { labels, count: 3 }, |trend, error| error / 4.0 / f64::from(trend.variance));
        check_gradient(&table, Numbers(numbers), |trend, error| {
            16.0 * (1.0 + (error / f64::from(trend.unit)).powi(2) / 16.0).sqrt()
        });
    }
}
