//! The searches of one training. They move in step, so all can stop, be saved or give their measures at any point.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::evolution::{Population, retyped};
use super::search::{Evolution, Search};
use crate::measure::{Measure, MeasureFile};
use crate::score::{Backend, ErrorFunction, ErrorValue, Plan};
use crate::{Progress, Result};

/// All that changes from one generation to the next, and so all that a checkpoint needs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchesState {
    pub generation: usize,
    pub populations: Vec<Population>,
    /// For each search, the generations that changed its least error, with that error.
    curves: Vec<Vec<(usize, ErrorValue)>>,
    uniform_error: Option<ErrorValue>,
}

/// How a measure was found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct History {
    /// The measure that the search started from.
    pub start: MeasureFile,
    /// The generations that changed the least error, with that error.
    pub curve: Vec<(usize, ErrorValue)>,
    /// The error of `uniform` on the same cases, where it was a rival.
    pub uniform_error: Option<ErrorValue>,
}

impl History {
    /// Gives each error the type that its function has. JSON does not tell a whole real number from a count.
    pub fn retype(&mut self, function: ErrorFunction) {
        let errors = self.curve.iter_mut().map(|(_, error)| error).chain(&mut self.uniform_error);
        errors.for_each(|error| *error = retyped(*error, function));
    }
}

impl SearchesState {
    /// Like [`History::retype`].
    pub fn retype(&mut self, function: ErrorFunction) {
        self.populations.iter_mut().for_each(|population| population.retype(function));
        let errors = self.curves.iter_mut().flatten().map(|(_, error)| error).chain(&mut self.uniform_error);
        errors.for_each(|error| *error = retyped(*error, function));
    }
}

pub struct Searches {
    searches: Vec<Search>,
    evolution: Evolution,
    backend: Backend,
    state: SearchesState,
}

impl Searches {
    pub fn new(searches: Vec<Search>, evolution: Evolution, backend: &Backend) -> Searches {
        let state = SearchesState {
            populations: vec![Population::default(); searches.len()],
            curves: vec![Vec::new(); searches.len()],
            ..SearchesState::default()
        };
        Searches { searches, evolution, backend: backend.clone(), state }
    }

    pub fn state(&self) -> &SearchesState {
        &self.state
    }

    /// Carries on from a state, unless it cannot be one of these searches.
    pub fn restore(&mut self, state: SearchesState) -> bool {
        let fits = state.populations.len() == self.searches.len()
            && state.populations.iter().zip(&self.searches).all(|(population, search)| population.fits(&search.space))
            && state.curves.len() == self.searches.len()
            && state.generation <= self.generations();
        if fits {
            self.state = state;
        }
        fits
    }

    pub fn generations(&self) -> usize {
        self.evolution.generations
    }

    /// The first search's least error so far.
    pub fn least_error(&self) -> Option<ErrorValue> {
        self.state.populations[0].least_error()
    }

    /// The pair evaluations that are still to do.
    pub fn pairs_left(&self) -> u64 {
        let generation = self.searches.iter().map(Search::pairs).fold(0, u64::saturating_add);
        generation.saturating_mul((self.generations() - self.state.generation) as u64)
    }

    /// The work of all generations, in measures that are scored on all of a search's cases.
    fn evaluations(&self) -> usize {
        let each = self.searches.iter().map(|search| (search.pairs() / (search.size() as u64).pow(2)) as usize);
        self.generations().saturating_mul(each.sum())
    }

    /// The backend that the searches get, and why.
    pub fn plan(&self) -> Result<Plan> {
        self.backend.plan(&self.searches[0].problem(0), self.searches[0].wanted(), self.evaluations())
    }

    /// Whether `uniform` itself competes with what the first search finds.
    fn has_rival(&self) -> bool {
        self.evolution.init.is_none() && !self.searches[0].is_sampled()
    }

    /// One generation of every search. If it fails, nothing has changed.
    pub fn step(&mut self, progress: &Progress) -> Result<()> {
        progress.advance(0)?;
        let generation = self.state.generation;
        let evaluations = self.evaluations();
        let searches = self.searches.par_iter_mut().zip(&self.state.populations);
        let populations = searches
            .map(|(search, parents)| search.advance(parents, generation, &self.backend, evaluations, progress))
            .collect::<Result<_>>()?;
        if generation == 0 && self.has_rival() {
            self.state.uniform_error = Some(self.searches[0].uniform_error(progress)?);
        }
        self.state.populations = populations;
        self.state.generation += 1;
        for (curve, population) in self.state.curves.iter_mut().zip(&self.state.populations) {
            let changed = population.least_error().filter(|&error| curve.last().is_none_or(|last| last.1 != error));
            curve.extend(changed.map(|error| (generation + 1, error)));
        }
        Ok(())
    }

    /// Each search's best measure so far. What a GPU chose is first scored again on the CPU.
    pub fn best(&self, progress: &Progress) -> Result<Vec<(MeasureFile, History)>> {
        let SearchesState { generation, populations, curves, uniform_error } = &self.state;
        let mut found = Vec::new();
        for ((search, population), curve) in self.searches.iter().zip(populations).zip(curves) {
            if self.backend.used_gpu() {
                search.verify(population, generation.saturating_sub(1), progress)?;
            }
            let start = search.best(&Population::default());
            found.push((search.best(population), History { start, curve: curve.clone(), uniform_error: None }));
        }
        let (measure, history) = &mut found[0];
        history.uniform_error = *uniform_error;
        if uniform_error.is_some() && *uniform_error < self.least_error() {
            let table = &self.searches[0].table;
            *measure = Measure::uniform(table).to_file(table);
        }
        Ok(found)
    }
}
