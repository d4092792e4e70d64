//! One evolutionary search on the cases of one fold.

use std::sync::Arc;

use rand::RngExt;

use super::RegressionSettings;
use super::plan::Plan;
use crate::cases::{Labels, Table};
use crate::evolve::{Generation, Population, Search, Space};
use crate::infer::Adaptation;
use crate::measure::{Measure, MeasureFile};
use crate::random::stream;
use crate::score::{Backend, CpuScorer, ErrorValue, Problem, Scorer, Wanted};
use crate::{Error, Progress, Result};

/// With `--sample`, a subset serves so many generations; then the survivors are scored anew on the next.
const GENERATIONS_PER_SAMPLE: usize = 10;

pub struct Run {
    /// Its place among the plan's folds.
    pub fold: usize,
    pub table: Arc<Table>,
    pub labels: Vec<f64>,
    pub adaptation: Option<Arc<Adaptation>>,
    space: Space,
    search: Search,
    sample: Option<usize>,
    whole: Arc<Problem>,
    /// The sample that the scorer holds, if any, and the scorer.
    current: Option<(usize, Arc<Problem>, Box<dyn Scorer>)>,
}

impl Run {
    pub fn new(
        all: &Table,
        labels: &[f64],
        plan: &Plan,
        (fold, adapted): (usize, bool),
        settings: &RegressionSettings,
    ) -> Result<Run> {
        let rows = &plan.folds[fold].train;
        let (table, labels) = (all.select(rows), rows.iter().map(|&row| labels[row]).collect::<Vec<_>>());
        let adaptation = adapted.then(|| Arc::new(Adaptation::fit(&table, &labels)));
        let residuals = Adaptation::residuals(adaptation.as_deref(), &table, &labels);
        let init = settings
            .init
            .as_ref()
            .map(|init| Ok::<_, Error>(init.bind(&table)?.open_to_queries(&table)))
            .transpose()?;
        let init = init.or_else(|| (plan.generations == 0).then(|| Measure::uniform(&table)));
        let space = Space::new(&table, &residuals, plan.levels, init.as_ref());
        let start = Population::default().best(&space);
        let whole = Problem::new(&table, Labels::on_grid(&residuals), plan.bins.clone(), Some(&start));
        start.quantise(&whole.cases)?;
        let search = Search {
            error: settings.error_function(),
            offspring: settings.population,
            mutation: settings.mutation,
            weights_only: settings.weights_only,
            seed: stream(settings.seed, &[fold as u64, u64::from(adapted)]).random(),
        };
        let sample = settings.sample.filter(|&sample| sample < rows.len());
        Ok(Run {
            fold,
            table: Arc::new(table),
            labels,
            adaptation,
            space,
            search,
            sample,
            whole: Arc::new(whole),
            current: None,
        })
    }

    pub fn wanted(&self) -> Wanted {
        Wanted::of(&[self.search.error])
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
        let mut random = stream(self.search.seed, &[self.epoch(generation) as u64]);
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
        let epoch = self.epoch(generation);
        let (_, problem, scorer) = match self.current.take().filter(|current| current.0 == epoch) {
            Some(current) => self.current.insert(current),
            None => {
                let problem = self.problem(generation);
                let scorer = backend.scorer(problem.clone(), self.wanted(), evaluations)?;
                self.current.insert((epoch, problem, scorer))
            }
        };
        let rescore = self.sample.is_some() && generation.is_multiple_of(GENERATIONS_PER_SAMPLE);
        Generation { search: &self.search, space: &self.space, problem, scorer: &mut **scorer, progress }
            .advance(parents, generation, rescore)
    }

    pub fn best(&self, population: &Population) -> MeasureFile {
        population.best(&self.space).to_file(&self.table)
    }

    fn error_on_cpu(&self, problem: Arc<Problem>, measure: &Measure, progress: &Progress) -> Result<ErrorValue> {
        let measures = [measure.quantise(&problem.cases)?];
        let summaries = CpuScorer::new(problem.clone()).summarise(&measures, self.wanted(), progress)?;
        Ok(summaries[0].error(self.search.error, &problem))
    }

    /// The error of `uniform` itself. The first population has it only with its numbers moved to the nearest levels.
    pub fn uniform_error(&self, progress: &Progress) -> Result<ErrorValue> {
        let problem = Problem::new(&self.table, self.whole.grid.clone(), self.whole.bins.clone(), None);
        self.error_on_cpu(Arc::new(problem), &Measure::uniform(&self.table), progress)
    }

    /// Fails unless the CPU gives the winner of `generation` the error that it was chosen for.
    pub fn verify(&self, population: &Population, generation: usize) -> Result<()> {
        let Some(claimed) = population.least_error() else { return Ok(()) };
        let found = self.error_on_cpu(self.problem(generation), &population.best(&self.space), &Progress::default())?;
        if found != claimed {
            return Err(Error::Gpu(format!(
                "the GPU gave the best measure a {} of {claimed}, but the CPU gives {found}, so the GPU or its driver \
                 cannot be trusted; use --backend cpu",
                self.search.error
            )));
        }
        Ok(())
    }
}
