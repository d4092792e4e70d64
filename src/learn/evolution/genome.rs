//! What is inherited, and how it is crossed and mutated.

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::random::Random;

const REACH_LIMITS: [f64; 2] = [0.03, 2.0];
const BEND_LIMITS: [f64; 2] = [0.05, 20.0];
const STRETCH_LIMITS: [f64; 2] = [0.04, 25.0];

/// One gene for each attribute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Genome {
    pub genes: Vec<Gene>,
}

/// How one attribute departs from the starting measure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gene {
    pub weight: f64,
    pub missing: f64,
    /// Widens the function.
    pub reach: f64,
    /// Above 1 the function falls sooner, and below 1 later.
    pub bend: f64,
    /// 0 takes differences between values, and 1 between ranks.
    pub rank: f64,
    /// Widens each piece of the scale.
    pub stretches: Vec<f64>,
    /// The similarities of the listed symbols, row by row.
    pub table: Vec<f64>,
}

/// What can vary in a gene besides its weight and the scale that it may have.
pub struct Parts<'a> {
    pub function: bool,
    /// A table that the labels suggest.
    pub alike: &'a [f64],
    pub missing: bool,
}

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

/// Multiplies by a log-normal factor, within limits.
fn rescale(value: &mut f64, step: f64, [least, most]: [f64; 2], random: &mut Random) {
    *value = (*value * libm::exp(step * normal(random))).clamp(least, most);
}

/// Adds normal noise to a number from 0 to 1.
fn shift(value: &mut f64, step: f64, random: &mut Random) {
    *value = (*value + step * normal(random)).clamp(0.0, 1.0);
}

impl Gene {
    pub fn neutral(weight: f64, missing: f64) -> Gene {
        Gene { weight, missing, reach: 1.0, bend: 1.0, rank: 0.0, stretches: Vec::new(), table: Vec::new() }
    }

    /// Moves a share of the way to another gene. Every limit on a gene is an interval, so the result keeps them.
    fn blend(&mut self, other: &Gene, share: f64) {
        let own = [&mut self.weight, &mut self.missing, &mut self.reach, &mut self.bend, &mut self.rank];
        let own = own.into_iter().chain(&mut self.stretches).chain(&mut self.table);
        let others = [&other.weight, &other.missing, &other.reach, &other.bend, &other.rank];
        for (own, other) in own.zip(others.into_iter().chain(&other.stretches).chain(&other.table)) {
            *own += share * (other - *own);
        }
    }

    /// A factor suits a weight of any size, and the small sum lets one at zero come back.
    fn mutate_weight(&mut self, step: f64, mean_weight: f64, random: &mut Random) {
        rescale(&mut self.weight, step, [0.0, f64::MAX], random);
        self.weight = (self.weight + 0.2 * step * mean_weight * normal(random)).max(0.0);
    }

    fn mutate_shape(&mut self, parts: &Parts, step: f64, random: &mut Random) {
        if parts.function {
            if random.random() {
                rescale(&mut self.reach, step * 0.7, REACH_LIMITS, random);
            }
            if random.random() {
                rescale(&mut self.bend, step, BEND_LIMITS, random);
            }
        }
        if self.stretches.len() > 1 {
            if random.random() {
                shift(&mut self.rank, step * 0.4, random);
            }
            if random.random() {
                self.stretches.iter_mut().for_each(|stretch| rescale(stretch, step * 0.7, STRETCH_LIMITS, random));
            }
        }
        if parts.missing && random.random() {
            shift(&mut self.missing, step * 0.3, random);
        }
        self.mutate_table(parts.alike, step, random);
    }

    /// Either leans the whole table towards what the labels suggest, or moves one symbol's row and column together.
    /// The diagonal stays, and a symmetric table stays symmetric.
    fn mutate_table(&mut self, alike: &[f64], step: f64, random: &mut Random) {
        let size = self.table.len().isqrt();
        if size < 2 {
            return;
        }
        let lean = random.random_bool(0.25).then(|| 0.5 * step * normal(random));
        let moved = random.random_range(0..size);
        for (row, column) in (0..size).flat_map(|row| (0..row).map(move |column| (row, column))) {
            let noise =
                if lean.is_none() && (row == moved || column == moved) { 0.3 * step * normal(random) } else { 0.0 };
            for cell in [row * size + column, column * size + row] {
                let towards = lean.map_or(0.0, |lean| lean.min(1.0) * (alike[cell] - self.table[cell]));
                self.table[cell] = (self.table[cell] + towards + noise).clamp(0.0, 1.0);
            }
        }
    }
}

impl Genome {
    /// Either takes each attribute whole from one parent, or blends the two.
    pub fn crossed(&self, other: &Genome, random: &mut Random) -> Genome {
        let mut child = self.clone();
        let blend = random.random::<bool>().then(|| random.random::<f64>());
        for (gene, other) in child.genes.iter_mut().zip(&other.genes) {
            match blend {
                Some(share) => gene.blend(other, share),
                None if random.random() => gene.clone_from(other),
                None => {}
            }
        }
        child
    }

    /// Changes one attribute, and each other with the given chance.
    pub fn mutate(&mut self, parts: &[Parts], step: f64, chance: f64, weights_only: bool, random: &mut Random) {
        let count = self.genes.len();
        let mean_weight = self.total_weight() / count as f64;
        let certain = random.random_range(0..count);
        for (attribute, gene) in self.genes.iter_mut().enumerate() {
            if attribute != certain && !random.random_bool(chance) {
                continue;
            }
            if weights_only || random.random_bool(0.6) {
                gene.mutate_weight(step, mean_weight, random);
            }
            if !weights_only {
                gene.mutate_shape(&parts[attribute], step, random);
            }
        }
        // A mean of 1 keeps the weights of any two genomes comparable for crossing. Crossing or mutation can leave no
        // weight at all, which is no measure.
        let total = self.total_weight();
        for gene in &mut self.genes {
            gene.weight = if total.is_normal() { gene.weight / total * count as f64 } else { 1.0 };
        }
    }

    fn total_weight(&self) -> f64 {
        self.genes.iter().map(|gene| gene.weight).sum()
    }

    /// Widens or narrows every function together, which moves all similarities against the bins.
    pub fn zoom(&mut self, step: f64, random: &mut Random) {
        let factor = libm::exp(step * normal(random));
        self.genes
            .iter_mut()
            .for_each(|gene| gene.reach = (gene.reach * factor).clamp(REACH_LIMITS[0], REACH_LIMITS[1]));
    }
}

#[cfg(test)]
mod tests {
    use crate::learn::Space;
    use crate::random::stream;
    use crate::score::samples::Recipe;

    #[test]
    fn parents_that_weigh_different_attributes_have_children_with_weight() {
        let (cases, labels) = Recipe::continuous(10, 2).cases(1);
        let space = Space::new(&cases, &labels, 32, None);
        let [mut first, mut second] = [space.start().clone(), space.start().clone()];
        (first.genes[0].weight, second.genes[1].weight) = (0.0, 0.0);
        for seed in 0..200 {
            let random = &mut stream(seed, &[]);
            let mut child = first.crossed(&second, random);
            child.mutate(&space.parts(), 2.5, 0.1, false, random);
            assert!((child.total_weight() - 2.0).abs() < 1e-12, "seed {seed}");
        }
    }
}
