//! The evolutionary search for a measure. It knows the backends only as a [`Scorer`].
//!
//! Each offspring draws from a random stream named by the seed, its generation and its place, so the result depends
//! on neither threads nor backend, and a [`Population`] is all that a checkpoint needs.

mod genome;
mod race;
mod scaled;
mod space;

use genome::Genome;
pub use race::{Heat, is_raced, raced_pairs};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use space::{Space, usual_levels};

use crate::measure::Measure;
use crate::random::{Random, stream};
use crate::score::{ErrorFunction, ErrorValue, Problem, Scorer, Wanted};
use crate::{Progress, Result};

const OFFSPRING_PER_SURVIVOR: usize = 3;
const CROSSOVER_CHANCE: f64 = 0.6;
const ZOOM_CHANCE: f64 = 0.3;
/// Steps run from this down by a factor of e to the power of the span.
const LARGEST_STEP: f64 = 2.5;
const STEP_SPAN: f64 = 3.0;

/// How offspring are made and judged.
#[derive(Clone, Copy, Debug)]
pub struct Breeding {
    pub error: ErrorFunction,
    /// The offspring of each generation.
    pub offspring: usize,
    /// Multiplies every mutation's step.
    pub mutation: f64,
    pub weights_only: bool,
    pub seed: u64,
}

/// The survivors, best first. It is empty before the first generation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Population {
    survivors: Vec<(Genome, ErrorValue)>,
}

impl Population {
    /// The best measure so far; at first, the starting one.
    pub fn best(&self, space: &Space) -> Measure {
        space.measure(self.survivors.first().map_or(space.start(), |(genome, _)| genome))
    }

    /// Whether its genomes have the parts that those of a space have.
    pub fn fits(&self, space: &Space) -> bool {
        let sizes = |genome: &Genome| -> Vec<_> {
            genome.genes.iter().map(|gene| (gene.stretches.len(), gene.table.len())).collect()
        };
        self.survivors.iter().all(|(genome, _)| sizes(genome) == sizes(space.start()))
    }

    /// The best measure's error, once there is one.
    pub fn least_error(&self) -> Option<ErrorValue> {
        self.survivors.first().map(|&(_, error)| error)
    }

    /// Gives each error the type that its function has. JSON does not tell a whole real number from a count.
    pub fn retype(&mut self, function: ErrorFunction) {
        self.survivors.iter_mut().for_each(|(_, error)| *error = retyped(*error, function));
    }

    /// The fitter of two survivors.
    fn parent(&self, random: &mut Random) -> &Genome {
        let [a, b] = [(); 2].map(|()| random.random_range(0..self.survivors.len()));
        &self.survivors[a.min(b)].0
    }
}

/// An error that was read back, with the type that its function has.
pub fn retyped(error: ErrorValue, function: ErrorFunction) -> ErrorValue {
    let is_count = matches!(function, ErrorFunction::Pii | ErrorFunction::Pci | ErrorFunction::PciLoo);
    if is_count { error } else { ErrorValue::Real(error.as_f64()) }
}

/// One step of a search, on one set of cases.
pub struct Generation<'a> {
    pub breeding: &'a Breeding,
    pub space: &'a Space,
    pub problem: &'a Problem,
    pub scorer: &'a mut dyn Scorer,
    /// Without one, every offspring is scored on all the cases.
    pub heat: Option<&'a mut Heat>,
    pub progress: &'a Progress,
}

impl Generation<'_> {
    /// The survivors among `parents` and their offspring. With `rescore`, the cases have changed since the parents
    /// were scored.
    pub fn advance(&mut self, parents: &Population, number: usize, rescore: bool) -> Result<Population> {
        let Generation { breeding, space, problem, .. } = *self;
        let (kept, rescored) =
            if rescore { (&[][..], &parents.survivors[..]) } else { (&parents.survivors[..], &[][..]) };
        let individuals = (0..breeding.offspring + rescored.len()).into_par_iter().with_min_len(8).map(|place| {
            let genome = match place.checked_sub(breeding.offspring) {
                Some(parent) => rescored[parent].0.clone(),
                None => offspring(
                    breeding,
                    space,
                    parents,
                    place,
                    &mut stream(breeding.seed, &[number as u64, place as u64]),
                ),
            };
            Ok((space.measure(&genome).quantise(&problem.cases)?, genome))
        });
        // A given measure near the limit of steepness can have offspring beyond it; they are not born.
        let (mut measures, mut genomes): (Vec<_>, Vec<_>) = individuals.filter_map(Result::<_>::ok).unzip();
        if let Some(heat) = &mut self.heat {
            let born = measures.len() - rescored.len();
            let finalists = heat.finalists(&measures[..born], breeding.error, self.progress)?;
            // The starting measure and the parents need no heat, so the best is never lost.
            let is_start = |place: usize| place == 0 && parents.survivors.is_empty();
            let goes_on = |place: &usize| finalists.contains(place) || is_start(*place) || *place >= born;
            let entrants = measures.into_iter().zip(genomes).enumerate();
            (measures, genomes) = entrants.filter(|(place, _)| goes_on(place)).map(|(_, entrant)| entrant).unzip();
        }
        let summaries = self.scorer.summarise(&measures, Wanted::of(&[breeding.error]), self.progress)?;

        // Offspring come first, so that they win ties and the search can drift across a plateau.
        let scored = genomes.into_iter().zip(summaries.iter().map(|summary| summary.error(breeding.error, problem)));
        let mut survivors: Vec<_> = scored.chain(kept.iter().cloned()).collect();
        survivors.sort_by(|a, b| a.1.partial_cmp(&b.1).expect("errors are finite"));
        survivors.dedup_by(|a, b| a.1 == b.1);
        survivors.truncate(breeding.offspring.div_ceil(OFFSPRING_PER_SURVIVOR));
        Ok(Population { survivors })
    }
}

fn offspring(breeding: &Breeding, space: &Space, parents: &Population, place: usize, random: &mut Random) -> Genome {
    let first = parents.survivors.is_empty();
    let mut child = if first { space.start().clone() } else { parents.parent(random).clone() };
    if first && place == 0 {
        return child;
    }
    if !first && random.random_bool(CROSSOVER_CHANCE) {
        child = child.crossed(parents.parent(random), random);
    }
    // The errors are rugged at every scale, so steps of all sizes are tried throughout.
    let step = if first { 1.0 } else { LARGEST_STEP * libm::exp(-STEP_SPAN * random.random::<f64>()) };
    // Most offspring differ in one or two attributes, and a few in many.
    let chance = if first { 1.0 } else { libm::pow(random.random(), 3.0) };
    child.mutate(&space.parts(), step * breeding.mutation, chance, breeding.weights_only, random);
    if !breeding.weights_only && (first || random.random_bool(ZOOM_CHANCE)) {
        child.zoom(0.5 * step * breeding.mutation, random);
    }
    child
}

/// The measures that a search would start with.
pub fn first_generation(space: &Space, count: usize, seed: u64) -> Vec<Measure> {
    let breeding =
        Breeding { error: ErrorFunction::default(), offspring: count, mutation: 1.0, weights_only: false, seed };
    let born = |place: usize| {
        offspring(&breeding, space, &Population::default(), place, &mut stream(seed, &[0, place as u64]))
    };
    (0..count).map(|place| space.measure(&born(place))).collect()
}
