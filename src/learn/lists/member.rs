//! One of the rules that learn side by side. It is blind to one fold of the cases.

use serde::{Deserialize, Serialize};

use super::additive::Additive;
use super::axis::{Axis, Masses, Places, pick, select, typical_size};
use super::clusters::Clusters;
use super::rule::{Pace, Rule};
use super::surface::{Row, Surface, dot, seated, weights};
use crate::learn::spread_evenly;

/// More cases than this do not improve an additive model.
const ADDITIVE_CASES: usize = 100_000;

/// A longer or bolder training than the usual must not take a factor beyond what a float can hold.
const MAX_GENE: f32 = 8.0;

/// The cases, as all members see them.
pub struct Ground {
    pub axes: Vec<Axis>,
    pub places: Places,
    pub masses: Masses,
    /// With a median of 0 and a median size of 1.
    pub labels: Vec<f32>,
}

impl Ground {
    pub fn axes(&self) -> Vec<&Axis> {
        self.axes.iter().collect()
    }
}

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

/// A case as a query, with its nearest other cases.
pub type Example = (usize, Vec<usize>);

pub struct Member {
    /// Whether it may see each case.
    pub sees: Vec<bool>,
    pub additive: Additive,
    /// The additive model's value at every case.
    pub fitted: Vec<f32>,
    /// The typical size of that model's errors.
    pub unit: f32,
    pub first: Rule,
}

impl Member {
    pub fn new(ground: &Ground, unseen: &[usize], groups: Option<&[u64]>, given_weights: Option<&[f32]>) -> Member {
        let Ground { places, masses, labels, .. } = ground;
        let mut sees = vec![true; labels.len()];
        unseen.iter().for_each(|&case| sees[case] = false);
        let seen: Vec<usize> = (0..labels.len()).filter(|&case| sees[case]).collect();
        let seen = spread_evenly(&seen, ADDITIVE_CASES);

        let additive = Additive::of_labels(
            &ground.axes(),
            &select(places, &seen),
            &pick(labels, &seen),
            &Clusters::new(groups, &seen),
        );
        let fitted: Vec<f32> = (0..labels.len()).map(|case| additive.at(places, case)).collect();
        let unit = typical_size(&seen.iter().map(|&case| labels[case] - fitted[case]).collect::<Vec<_>>());
        let first = Rule::first(&ground.axes(), masses, &additive.effects, given_weights);
        Member { sees, additive, fitted, unit, first }
    }

    pub fn rule(&self, ground: &Ground, genes: &[Gene]) -> Rule {
        let values: Vec<f32> = genes.iter().map(|gene| gene.value).collect();
        self.first.varied(&ground.axes(), &ground.masses, &values)
    }

    /// The gradient of the examples' mean loss with respect to the genes, and the sum of their errors' sizes.
    pub fn gradient(&self, ground: &Ground, rule: &Rule, examples: &[Example]) -> (Vec<f32>, f32) {
        let mut slopes = rule.no_slopes();
        let mut by_share = 0.0;
        let mut errors = 0.0;
        for (query, list) in examples {
            let surface = Surface::new(&rule.scales, rule.nugget, &ground.places, list, &ground.places, *query);
            let weights = weights(&surface.distances[1..=list.len()]);
            let influences = surface.influences(&weights);
            let (misses, changes) = self.misses(&ground.labels, rule.share, *query, list);
            // The loss is the square of an error up to about 4 units, and then straight.
            let error = dot(&influences, &misses);
            let slope = error / (1.0 + error * error / 16.0).sqrt();
            surface.add_slopes(&weights, &influences, &misses.map(|miss| slope * miss), &mut slopes);
            by_share += slope * dot(&influences, &changes);
            errors += error.abs() * self.unit;
        }
        let gradient = rule.gradient(&ground.axes(), &slopes, by_share);
        (gradient.iter().map(|sum| sum / examples.len() as f32).collect(), errors)
    }

    /// How far each adjusted label of a list lies from the query's, and the whole additive adjustment; both in units.
    pub fn misses(&self, labels: &[f32], share: f32, query: usize, list: &[usize]) -> (Row, Row) {
        let changes = seated(list.iter().map(|&case| (self.fitted[query] - self.fitted[case]) / self.unit));
        let gaps = seated(list.iter().map(|&case| (labels[case] - labels[query]) / self.unit));
        // The limit keeps a wild label from drowning a whole batch.
        (std::array::from_fn(|seat| (gaps[seat] + share * changes[seat]).clamp(-20.0, 20.0)), changes)
    }
}

#[cfg(test)]
mod tests {
    use super::super::axis::{masses_of, places};
    use super::*;
    use crate::infer::Units;
    use crate::score::samples::Recipe;

    #[test]
    fn the_gradient_is_that_of_finite_differences() {
        let (table, labels) = Recipe { symbolic: 1, ..Recipe::continuous(120, 2) }.cases(1);
        let axes: Vec<Axis> = table.columns().iter().map(Axis::new).collect();
        let places = places(&axes, &table, &table);
        let masses = masses_of(&axes, &places);
        let ground = Ground { axes, places, masses, labels: Units::new(&labels).numbers(&labels) };
        let member = Member::new(&ground, &[], None, None);
        let examples: Vec<Example> = (0..20).map(|query| (query, (20 + query..45 + query).collect())).collect();
        let loss = |genes: &[Gene]| {
            let rule = member.rule(&ground, genes);
            let errors = examples.chunks(1).map(|one| f64::from(member.gradient(&ground, &rule, one).1 / member.unit));
            errors.map(|error| 16.0 * (1.0 + error * error / 16.0).sqrt()).sum::<f64>() / examples.len() as f64
        };

        let start = vec![Gene::default(); member.first.paces(false, false).len()];
        let (gradient, _) = member.gradient(&ground, &member.rule(&ground, &start), &examples);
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
}
