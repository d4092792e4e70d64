//! The step of evolution that a member starts with: offspring with other weights, scored on its lists.

use std::f32::consts::LN_2;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::member::{Gene, Member};
use super::surface::SHARPNESS;
use super::target::{Example, Target};
use crate::Result;
use crate::measure::{FixedMeasure, ONE};
use crate::random::Random;
use crate::score::weights::HALVING_BITS;
use crate::score::{Problem, Scorer, ShortList, Weighting, least};

/// The lists on which a member's population is scored.
const POPULATION_LISTS: usize = 128;
/// The deviation of the logarithm of the factor by which an offspring changes each weight.
const OFFSPRING_STEP: f32 = 0.5;
/// A miss of one unit is so many steps for the backend.
const STEPS_PER_UNIT: f32 = 1024.0;

pub struct Population<'a> {
    /// With the parent.
    pub size: usize,
    pub mutation: f32,
    /// The parent, and the distance that a similarity of 0 stands for under it.
    pub measure: &'a FixedMeasure,
    pub reach: f32,
    pub problem: &'a Problem,
    pub scorer: &'a dyn Scorer,
}

impl Population<'_> {
    /// Moves the genes of the weights to the mean of the best quarter.
    pub fn select<T: Target>(
        &self,
        member: &Member<T>,
        target: &T,
        examples: &[Example],
        random: &mut Random,
        genes: &mut [Gene],
    ) -> Result<()> {
        let list = |example @ (query, cases): &Example| {
            let misses = target.misses(&member.trend, example);
            let misses = misses[1..=cases.len()].iter().map(|miss| (miss * STEPS_PER_UNIT) as i16).collect();
            ShortList { query: *query, cases: cases.clone(), misses }
        };
        let lists: Vec<ShortList> = examples.iter().take(POPULATION_LISTS).map(list).collect();

        // Each individual is a change of every weight's logarithm.
        let weight_genes = member.first.weight_genes();
        let mut individuals = vec![vec![0.0; weight_genes.len()]; self.size];
        for change in individuals.iter_mut().skip(1).flatten() {
            *change = OFFSPRING_STEP * self.mutation * random.sample::<f32, _>(StandardNormal);
        }
        // With this factor on all losses, the backend's weights fall as fast as those of an answer do.
        let unchanged = 256.0 * SHARPNESS * self.reach / LN_2 * (1 << HALVING_BITS) as f32 / ONE as f32;
        let weighting =
            |changes: &Vec<f32>| changes.iter().map(|&change| (unchanged * libm::expf(change)) as u16).collect();
        let weightings: Vec<Weighting> = individuals.iter().map(weighting).collect();

        let errors = self.scorer.list_errors(self.problem, self.measure, &lists, &weightings)?;
        let best = least(errors.into_iter().zip(0..self.size), self.size.div_ceil(4));
        for (attribute, &gene) in weight_genes.iter().enumerate() {
            genes[gene].value +=
                best.iter().map(|&(_, one)| individuals[one][attribute]).sum::<f32>() / best.len() as f32;
        }
        Ok(())
    }
}
