//! One evolutionary search on some cases.

use std::sync::Arc;

use rand::RngExt;

use super::evolution::{Breeding, Generation, Heat, Population, Space, is_raced, raced_pairs};
use crate::cases::{Labels, Table};
use crate::measure::{Measure, MeasureFile, MeasureSource};
use crate::message::message;
use crate::random::stream;
use crate::score::{Backend, Bins, CpuScorer, ErrorValue, Problem, Scorer, Wanted};
use crate::{Error, Progress, Result};

/// A sample serves so many generations; then the survivors are scored anew on the next.
const GENERATIONS_PER_SAMPLE: usize = 10;

/// What all searches of a training share.
#[derive(Clone, Debug)]
pub struct Evolution {
    pub breeding: Breeding,
    /// The measure to start from, in place of the knowledge-poor one.
    pub init: Option<MeasureSource>,
    /// Each generation is scored on at most so many cases.
    pub sample: Option<usize>,
    pub bins: Bins,
    /// The most levels of a numeric attribute.
    pub levels: usize,
    pub generations: usize,
}

pub struct Search {
    pub table: Arc<Table>,
    pub space: Space,
    breeding: Breeding,
    sample: Option<usize>,
    whole: Arc<Problem>,
    current: Option<Epoch>,
}

/// The generations that are scored on the same cases.
struct Epoch {
    number: usize,
    problem: Arc<Problem>,
    scorer: Box<dyn Scorer>,
    heat: Option<Heat>,
}

impl Search {
    /// `name` tells its random numbers from those of the other searches.
    pub fn new(table: Arc<Table>, labels: &[f64], evolution: &Evolution, name: &[u64]) -> Result<Search> {
        Search::on(table, Labels::on_grid(labels), labels, evolution, name)
    }

    /// The same for labels that are solutions.
    pub fn of_solutions(table: Arc<Table>, labels: Labels, evolution: &Evolution, name: &[u64]) -> Result<Search> {
        let names = labels.solutions().map_or(&[][..], |solutions| &solutions.names);
        let number = |&place: &u32| names[place as usize].parse::<i32>().map_or(place.into(), f64::from);
        let numbers: Vec<f64> = labels.steps().iter().map(number).collect();
        Search::on(table, labels, &numbers, evolution, name)
    }

    /// The `numbers` only suggest which symbols of an attribute are alike.
    fn on(table: Arc<Table>, labels: Labels, numbers: &[f64], evolution: &Evolution, name: &[u64]) -> Result<Search> {
        let init = match &evolution.init {
            Some(init) => Some(init.bind(&table)?.open_to_queries(&table)),
            None => (evolution.generations == 0).then(|| Measure::uniform(&table)),
        };
        let space = Space::new(&table, numbers, evolution.levels, init.as_ref());
        let start = Population::default().best(&space);
        let whole = Arc::new(Problem::new(&table, labels, evolution.bins.clone(), Some(&start)));
        start.quantise(&whole.cases)?;
        let breeding = Breeding { seed: stream(evolution.breeding.seed, name).random(), ..evolution.breeding };
        let sample = evolution.sample.filter(|&sample| sample < table.rows());
        Ok(Search { table, space, breeding, sample, whole, current: None })
    }

    /// The number of cases that a generation is scored on.
    pub fn size(&self) -> usize {
        self.sample.unwrap_or(self.whole.size())
    }

    fn is_raced(&self) -> bool {
        // A heat takes the cases near the ends of their intervals, which sets of solutions do not have.
        self.whole.grid.solutions().is_none() && is_raced(self.breeding.error, self.size(), self.breeding.offspring)
    }

    /// The pair evaluations of one generation.
    pub fn pairs(&self) -> u64 {
        if self.is_raced() {
            return raced_pairs(self.size(), self.breeding.offspring);
        }
        (self.size() as u64).pow(2).saturating_mul(self.breeding.offspring as u64)
    }

    pub fn wanted(&self) -> Wanted {
        Wanted::of(&[self.breeding.error])
    }

    pub fn is_sampled(&self) -> bool {
        self.sample.is_some()
    }

    fn epoch(&self, generation: usize) -> usize {
        if self.is_sampled() { generation / GENERATIONS_PER_SAMPLE } else { 0 }
    }

    /// The cases on which a generation is scored.
    pub fn problem(&self, generation: usize) -> Arc<Problem> {
        let Some(size) = self.sample else { return self.whole.clone() };
        let mut random = stream(self.breeding.seed, &[self.epoch(generation) as u64]);
        Arc::new(self.whole.sample(size, |choices| random.random_range(0..choices)))
    }

    /// Scores one generation. The backend is chosen for `evaluations` measures in all.
    pub fn advance(
        &mut self,
        parents: &Population,
        generation: usize,
        backend: &Backend,
        evaluations: usize,
        progress: &Progress,
    ) -> Result<Population> {
        let number = self.epoch(generation);
        let is_raced = self.is_raced();
        let Epoch { problem, scorer, heat, .. } = match self.current.take().filter(|epoch| epoch.number == number) {
            Some(epoch) => self.current.insert(epoch),
            None => {
                let problem = self.problem(generation);
                let scorer = backend.scorer(problem.clone(), self.wanted(), evaluations)?;
                self.current.insert(Epoch { number, problem, scorer, heat: None })
            }
        };
        let (breeding, space) = (&self.breeding, &self.space);
        if is_raced {
            let leader = Arc::new(parents.best(space).quantise(&problem.cases)?);
            if heat.as_ref().is_none_or(|heat| heat.leader != leader) {
                *heat = Some(Heat::new(leader, problem, &mut **scorer, backend, breeding.offspring, progress)?);
            }
        }
        let rescore = self.sample.is_some() && generation.is_multiple_of(GENERATIONS_PER_SAMPLE);
        Generation { breeding, space, problem, scorer: &mut **scorer, heat: heat.as_mut(), progress }
            .advance(parents, generation, rescore)
    }

    pub fn best(&self, population: &Population) -> MeasureFile {
        population.best(&self.space).to_file(&self.table)
    }

    fn error_on_cpu(&self, problem: Arc<Problem>, measure: &Measure, progress: &Progress) -> Result<ErrorValue> {
        let measures = [measure.quantise(&problem.cases)?];
        let summaries = CpuScorer::new(problem.clone()).summarise(&measures, self.wanted(), progress)?;
        Ok(summaries[0].error(self.breeding.error, &problem))
    }

    /// The error of `uniform` itself. The first population has it only with its numbers moved to the nearest levels.
    pub fn uniform_error(&self, progress: &Progress) -> Result<ErrorValue> {
        let problem = Problem::new(&self.table, self.whole.grid.clone(), self.whole.bins.clone(), None);
        self.error_on_cpu(Arc::new(problem), &Measure::uniform(&self.table), progress)
    }

    /// Fails unless the CPU gives the winner of `generation` the error that it was chosen for.
    pub fn verify(&self, population: &Population, generation: usize, progress: &Progress) -> Result<()> {
        let Some(claimed) = population.least_error() else { return Ok(()) };
        let found = self.error_on_cpu(self.problem(generation), &population.best(&self.space), progress)?;
        if found != claimed {
            return Err(Error::Gpu(message!(
                "the GPU gave the best measure a {} of {claimed}, but the CPU gives {found}, so the GPU or its \
                 driver cannot be trusted",
                self.breeding.error;
                "use " [backend = "cpu"]
            )));
        }
        Ok(())
    }
}
