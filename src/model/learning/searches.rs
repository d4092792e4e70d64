//! Training `ccbi`: evolutionary searches on all pairs, one for the model's measure and one for each fold.

use rayon::prelude::*;

use super::course::{Course, State};
use super::recipe::CredibleRecipe;
use super::settings::RegressionSettings;
use crate::cases::Table;
use crate::infer::Effort;
use crate::learn::{Evolution, History, Search, Searches, usual_levels};
use crate::measure::MeasureFile;
use crate::score::{Backend, Bins, ErrorValue, Plan};
use crate::{Progress, Result};

const MIN_GENERATIONS: usize = 8;

/// How long a search runs unless the user says.
#[derive(Clone, Copy)]
pub struct Patience {
    /// The generations, as a multiple of the root of the number of cases. A longer search fits their noise.
    pub per_root: usize,
    /// The most pair evaluations of all searches, with up to eight attributes and before a race saves any.
    pub budget: f64,
}

impl CredibleRecipe {
    /// How to search, given the cases that are no copies, and the number of cases of each search.
    pub(in crate::model) fn evolution(&self, table: &Table, sizes: &[usize], patience: Patience) -> Result<Evolution> {
        let searched = |size: usize| size.min(self.sample.unwrap_or(usize::MAX));
        let pairs =
            self.breeding.offspring as f64 * sizes.iter().map(|&size| (searched(size) as f64).powi(2)).sum::<f64>();
        let affordable = (patience.budget / (table.columns().len().max(8) as f64 / 8.0) / pairs) as usize;
        let useful = searched(sizes[0]).isqrt() * patience.per_root;
        Ok(Evolution {
            breeding: self.breeding,
            init: self.init.clone(),
            sample: self.sample,
            bins: self.bins.clone().map_or_else(|| Bins::equal(sizes[0].isqrt().clamp(4, 32)), Ok)?,
            levels: usual_levels(table),
            generations: self.generations.unwrap_or(affordable.min(useful).max(MIN_GENERATIONS)),
        })
    }
}

/// What one kind of target adds to a [`SearchCourse`].
pub trait Conclusion: Send + Sync {
    type Model;

    /// As [`Course::pairs_to_finish`].
    fn pairs(&self, effort: Effort) -> u64;

    /// The model, from what each search has `found`.
    fn model(
        &self,
        found: Vec<(MeasureFile, History)>,
        settings: RegressionSettings,
        effort: Effort,
        progress: &Progress,
    ) -> Result<Self::Model>;
}

pub struct SearchCourse<C> {
    searches: Searches,
    conclusion: C,
}

impl<C: Conclusion> SearchCourse<C> {
    /// `search` makes each of so many searches.
    pub fn new(
        conclusion: C,
        count: usize,
        evolution: Evolution,
        backend: &Backend,
        search: impl Fn(&C, usize, &Evolution) -> Result<Search> + Sync,
    ) -> Result<Self> {
        // Collected whole first, so that the error is the same on any number of threads.
        let searches: Vec<_> = (0..count).into_par_iter().map(|place| search(&conclusion, place, &evolution)).collect();
        let searches = searches.into_iter().collect::<Result<_>>()?;
        Ok(SearchCourse { searches: Searches::new(searches, evolution, backend), conclusion })
    }
}

impl<C: Conclusion> Course<C::Model> for SearchCourse<C> {
    fn generation(&self) -> usize {
        self.searches.state().generation
    }

    fn generations(&self) -> usize {
        self.searches.generations()
    }

    fn least_error(&self) -> Option<ErrorValue> {
        self.searches.least_error()
    }

    fn plan(&self) -> Result<Plan> {
        self.searches.plan()
    }

    fn pairs_left(&self) -> u64 {
        self.searches.pairs_left()
    }

    fn pairs_to_finish(&self, effort: Effort) -> u64 {
        self.conclusion.pairs(effort)
    }

    fn step(&mut self, progress: &Progress) -> Result<()> {
        self.searches.step(progress)
    }

    fn state(&self) -> State {
        State::Searches(self.searches.state().clone())
    }

    fn restore(&mut self, state: State) -> bool {
        let State::Searches(state) = state else { return false };
        self.searches.restore(state)
    }

    fn finish(&self, settings: RegressionSettings, effort: Effort, progress: &Progress) -> Result<C::Model> {
        self.conclusion.model(self.searches.best(progress)?, settings, effort, progress)
    }
}
